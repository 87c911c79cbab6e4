package boost

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/tree"
)

// problem is what the trainers of all folds share.
type problem struct {
	Options
	rowCount, columnCount int
	weights               []float64 // With a mean of 1, or nil.
	loss                  loss
	booster               *tree.Booster
}

func (p *problem) weight(row uint32) float64 {
	if p.weights == nil {
		return 1
	}
	return p.weights[row]
}

// trainer boosts on some rows, and keeps the scores of all rows.
type trainer struct {
	*problem
	rows []uint32
	base []float64
	// scores and gradients have a row per output and a column per example. The gradients
	// are unweighted, and always belong to the current scores.
	scores, gradients learn.Matrix
	outputs           []outputState
	samplers          []sampler // By worker.
}

// outputState is the state of the sequence of trees for one output.
type outputState struct {
	rng rand.PCG
	// gradientThreshold is the magnitude below which a row may be skipped, or 0.
	gradientThreshold float64
	lastTree          tree.Grown
}

// newTrainer returns a trainer for the given rows, or for all if rows is nil.
func (p *problem) newTrainer(rows []int, seed uint64) *trainer {
	t := &trainer{problem: p}
	for _, row := range rows {
		t.rows = append(t.rows, uint32(row))
	}
	if rows == nil {
		t.rows = make([]uint32, p.rowCount)
		for row := range t.rows {
			t.rows[row] = uint32(row)
		}
	}
	t.base = p.loss.computeBase(t.rows, p.weight)
	t.scores, t.gradients = learn.NewMatrix(len(t.base), p.rowCount), learn.NewMatrix(len(t.base), p.rowCount)
	t.outputs = make([]outputState, len(t.base))
	for output, base := range t.base {
		t.outputs[output].rng.Seed(seed, learn.Mix(uint64(output)))
		scores := t.scores.Row(output)
		for i := range scores {
			scores[i] = base
		}
	}
	for start := 0; start < p.rowCount; start += chunkRows {
		p.loss.computeGradients(t.gradients, t.scores, start, min(start+chunkRows, p.rowCount))
	}
	return t
}

// runRound grows one tree per output.
func (t *trainer) runRound(ctx context.Context) error {
	if t.samplers == nil {
		t.samplers = make([]sampler, min(len(t.outputs), par.Limit(ctx)))
	}
	err := par.For(ctx, len(t.outputs), func(worker, output int) (err error) {
		sample := t.samplers[worker].drawSample(t, output)
		t.outputs[output].lastTree, err = t.booster.Grow(ctx, sample, t.scores.Row(output))
		return err
	})
	if err != nil {
		return err
	}
	return par.Chunks(ctx, t.rowCount, 8*chunkRows, func(_, start, end int) error {
		for ; start < end; start += chunkRows {
			t.loss.computeGradients(t.gradients, t.scores, start, min(start+chunkRows, end))
		}
		return nil
	})
}

// sumLoss returns the weighted loss of the given rows at the current scores.
func (t *trainer) sumLoss(rows []int) (sum float64) {
	for _, row := range rows {
		sum += float64(t.weight(uint32(row)) * t.loss.evaluateRow(t.gradients, t.scores, row))
	}
	return sum
}

// sampler is the scratch space for one tree's tree.Sample.
type sampler struct {
	rows                []uint32
	gradients, hessians []float64
	columns             []int
}

// samplingVariance bounds the variance that skipping rows adds to a sum of gradients, as a
// fraction of the variance that the sum has from the draw of the training set.
const samplingVariance = 0.25

func (s *sampler) drawSample(t *trainer, output int) tree.Sample {
	if s.rows == nil {
		s.rows, s.gradients, s.hessians = make([]uint32, len(t.rows)), make([]float64, len(t.rows)), make([]float64, len(t.rows))
	}
	state, gradients := &t.outputs[output], t.gradients.Row(output)
	rows := t.rows
	if t.Subsample < 1 {
		rows = selectUniformly(s.rows, rows, t.Subsample, state.rng.Uint64())
	}
	if state.gradientThreshold > 0 {
		rows = selectByGradient(s.rows, rows, gradients, t.weights, state.gradientThreshold, uint32(state.rng.Uint64()))
	}
	sample := tree.Sample{Rows: rows, Gradients: s.gradients[:len(rows)], Hessians: s.hessians[:len(rows)]}
	for i, row := range rows {
		sample.Gradients[i] = gradients[row]
	}
	t.loss.computeHessians(sample.Hessians, sample.Gradients)
	if t.weights != nil {
		for i, row := range rows {
			sample.Gradients[i] *= t.weights[row]
			sample.Hessians[i] *= t.weights[row]
		}
	}
	if t.SampleGradients {
		state.gradientThreshold = reweightSample(sample.Gradients, sample.Hessians, state.gradientThreshold)
	}
	if t.Features < t.columnCount {
		sample.Columns = s.drawColumns(t.columnCount, t.Features, rand.New(&state.rng))
	}
	if loss, ok := t.loss.(pinballLoss); ok {
		sample.ComputeLeafValue = func(indices []uint32) float64 {
			residuals := make([]weightedValue, len(indices))
			for i, index := range indices {
				row := rows[index]
				residuals[i] = weightedValue{loss.y[row] - t.scores.Data[row], t.weight(row)}
			}
			return selectQuantile(residuals, loss.quantile)
		}
	}
	return sample
}

func (s *sampler) drawColumns(columnCount, drawCount int, rng *rand.Rand) []int {
	s.columns = s.columns[:0]
	for column := range columnCount {
		s.columns = append(s.columns, column)
	}
	for i := range drawCount {
		j := i + rng.IntN(columnCount-i)
		s.columns[i], s.columns[j] = s.columns[j], s.columns[i]
	}
	slices.Sort(s.columns[:drawCount])
	return s.columns[:drawCount]
}

// selectUniformly copies each row to out with the given probability, and returns those copied.
func selectUniformly(out, rows []uint32, probability float64, state uint64) []uint32 {
	const multiplier, increment = 6364136223846793005, 1442695040888963407 // Knuth's MMIX generator.
	limit, count := uint64(probability*(1<<32)), uint64(0)
	for _, row := range rows {
		state = state*multiplier + increment
		out[count] = row
		count += (state>>32 - limit) >> 63
	}
	return out[:count]
}

// selectByGradient copies each row to out, which may be rows, with a probability of its
// weighted gradient's magnitude over threshold (Ibragimov and Gusev, 2019). It is
// systematic sampling from a random phase, so a row needs no random number.
func selectByGradient(out, rows []uint32, gradients, weights []float64, threshold float64, phase uint32) []uint32 {
	scale, cumulative := (1<<32)/threshold, int64(phase)
	if weights == nil {
		for _, row := range rows {
			out[cumulative>>32] = row
			cumulative += min(int64(math.Abs(gradients[row])*scale), 1<<32)
		}
	} else {
		for _, row := range rows {
			out[cumulative>>32] = row
			cumulative += min(int64(math.Abs(gradients[row]*weights[row])*scale), 1<<32)
		}
	}
	return out[:cumulative>>32]
}

// reweightSample divides each row's derivatives by the probability that selectByGradient
// gave it. It returns the threshold for the next round.
//
// Skipping adds at most threshold * Σ|g| to the variance of Σg, which is about Σg².
func reweightSample(gradients, hessians []float64, threshold float64) float64 {
	// Weights are at most tree.MaxRows, so with this floor selectByGradient cannot overflow.
	const minThreshold = 1.0 / 64
	var magnitudes, squares float64
	hessians = hessians[:len(gradients)]
	for i, g := range gradients {
		magnitude := math.Abs(g) + math.SmallestNonzeroFloat32
		// The bits of positive floats have the same order, and an integer max has no branch.
		scaled := math.Float64frombits(max(math.Float64bits(magnitude), math.Float64bits(threshold)))
		factor := scaled / magnitude
		gradients[i], hessians[i] = g*factor, hessians[i]*factor
		magnitudes, squares = magnitudes+scaled, squares+float64(scaled*magnitude)
	}
	if len(gradients) == 0 {
		return 0
	}
	return max(samplingVariance*squares/magnitudes, minThreshold)
}
