package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/scale"
	"assay/learn/supervised"
	"assay/learn/vec"
)

const (
	// maxSearchRows bounds the sample on which FitRidge chooses hyperparameters.
	maxSearchRows = 1500
	// MaxExactRows is the largest row count that is solved exactly by default. It takes 288 MB.
	MaxExactRows = 6000
)

// Model is a weighted sum of kernels around Centers, which are standardized rows.
type Model struct {
	Standardizer scale.Standardizer `cbor:"Standardizer"`
	Centers      learn.Matrix       `cbor:"Centers"`
	Kernel       Kernel             `cbor:"Kernel"`
	Readout      supervised.Readout `cbor:"Readout"`
}

// Width returns the number of scores per row.
func (m *Model) Width() int { return m.Readout.Width() }

// Predict returns a prediction for each row of x.
func (m *Model) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	scores, err := m.ComputeScores(ctx, x)
	if err != nil {
		return learn.Prediction{}, err
	}
	return m.Readout.Decoder.Decode(scores), nil
}

// ComputeScores returns the undecoded scores of each row of x.
func (m *Model) ComputeScores(ctx context.Context, x learn.Matrix) (learn.Matrix, error) {
	if weights := m.Readout.Weights; weights.Cols != m.Centers.Rows || len(weights.Data) != weights.Rows*weights.Cols {
		return learn.Matrix{}, fmt.Errorf("invalid model: %d weights for %d scores of %d centres", len(weights.Data), weights.Rows, m.Centers.Rows)
	}
	// Each worker reuses one buffer, since the page faults of a new one cost more than filling it.
	const batchSize = 96
	scores, buffers := learn.NewMatrix(x.Rows, m.Width()), make([]learn.Matrix, par.Limit(ctx))
	err := par.Chunks(ctx, x.Rows, batchSize, func(worker, lo, hi int) error {
		if buffers[worker].Rows < hi-lo {
			buffers[worker] = learn.NewMatrix(hi-lo, m.Centers.Rows)
		}
		values := buffers[worker].Slice(0, hi-lo)
		m.Kernel.fillMatrix(ctx, values, m.Standardizer.Apply(x.Slice(lo, hi)), m.Centers)
		m.Readout.ComputeScores(ctx, scores.Slice(lo, hi), values)
		return nil
	})
	return scores, err
}

// RidgeOptions configures FitRidge.
type RidgeOptions struct {
	// A Kernel.Gamma or L2 of 0 is chosen by held-out loss.
	Kernel Kernel
	L2     float64
	// KeepScale leaves the features' scales as they are.
	KeepScale bool
	// FeatureFactors, if not nil, multiplies the standardized features.
	FeatureFactors []float64
	// Rank bounds the number of centres. 0 chooses it from the row count.
	Rank int
}

// FitRidge returns a kernel ridge model and its penalty. With more rows than the rank, it
// uses the Nyström approximation.
func FitRidge(ctx context.Context, data supervised.Data, o RidgeOptions) (model *Model, l2 float64, err error) {
	model = &Model{Standardizer: data.FitStandardizer(o.KeepScale).WithFactors(o.FeatureFactors), Kernel: o.Kernel}
	data.X = model.Standardizer.Apply(data.X)
	model.Centers, l2 = data.X, o.L2
	targets, rank := data.EncodeTargets(), cmp.Or(o.Rank, chooseRank(data.X.Rows))
	if o.Kernel.Gamma == 0 || l2 == 0 || data.ClassCount > 0 {
		sampleSize := maxSearchRows
		if o.Kernel.Gamma != 0 && l2 != 0 {
			sampleSize /= 2 // Only the probabilities' scale is estimated.
		}
		sample := data.Subsample(sampleSize)
		solution, err := NewSolver(sample).Search(ctx, ComputeDistances(ctx, sample.X, o.Kernel.Kind), o.Kernel, l2)
		if err != nil {
			return nil, 0, err
		}
		model.Kernel, model.Readout, l2 = solution.Kernel, solution.Readout, solution.L2
		if data.X.Rows <= min(sampleSize, rank) {
			return model, l2, nil
		}
		if data.ClassCount > 0 {
			targets.Decoder = solution.Readout.Decoder
		}
	}
	if data.X.Rows > rank {
		model.Centers = data.X.TakeRows(learn.SpacedIndices(data.X.Rows, rank))
		return model, l2, model.fitNystrom(ctx, data.X, targets, l2)
	}
	distances := ComputeDistances(ctx, data.X, o.Kernel.Kind).Matrix
	system, err := solveSystem(ctx, distances, distances, model.Kernel, l2, targets)
	if err != nil {
		return nil, 0, err
	}
	model.Readout = system.readout
	return model, l2, nil
}

// chooseRank keeps the Nyström approximation's rowCount * rank² operations near a constant.
func chooseRank(rowCount int) int {
	const operationBudget, minRank, maxRank = 3e11, 1000, 4000
	if rowCount <= MaxExactRows {
		return rowCount
	}
	return min(max(int(math.Sqrt(operationBudget/float64(rowCount))), minRank), maxRank)
}

// fitNystrom solves (Cᵀ W C + l2 K) weights = Cᵀ W y, where C is the centred kernel between
// the rows and the centres, and K is that among the centres. It never holds the whole of C.
func (m *Model) fitNystrom(ctx context.Context, z learn.Matrix, targets supervised.Targets, l2 float64) error {
	const batchSize = 960
	rank, width, total := m.Centers.Rows, targets.Values.Cols, float64(z.Rows)
	normal := m.Kernel.computeMatrix(ctx, m.Centers, m.Centers)
	// Shifting by an estimate of the mean avoids cancellation in the exact centring below.
	shift, mean := make([]float64, rank), make([]float64, rank)
	for i := range rank {
		vec.AddScaled(shift, 1/float64(rank), normal.Row(i))
	}
	vec.Scale(normal.Data, l2)
	centered := scale.FitStandardizer(targets.Values, targets.Weights).WithoutScaling()
	m.Readout = supervised.Readout{Weights: learn.NewMatrix(width, rank), Bias: centered.Mean, Decoder: targets.Decoder}
	for lo := 0; lo < z.Rows && ctx.Err() == nil; lo += batchSize {
		hi := min(lo+batchSize, z.Rows)
		features, y := m.Kernel.computeMatrix(ctx, z.Slice(lo, hi), m.Centers), centered.Apply(targets.Values.Slice(lo, hi))
		for i, w := range targets.Weights[lo:hi] {
			vec.AddScaled(features.Row(i), -1, shift)
			vec.AddScaled(mean, w/total, features.Row(i))
			vec.Scale(features.Row(i), math.Sqrt(w))
			vec.Scale(y.Row(i), math.Sqrt(w))
		}
		vec.AddLowerGram(ctx, normal, vec.ViewOf(features).T())
		vec.AddProduct(ctx, m.Readout.Weights, vec.ViewOf(y).T(), vec.ViewOf(features))
	}
	for i, v := range mean {
		vec.AddScaled(normal.Row(i), -total*v, mean)
	}
	factor, err := factorWithJitter(ctx, normal)
	if err != nil {
		return err
	}
	factor.SolveRows(m.Readout.Weights)
	vec.AddScaled(mean, 1, shift)
	for k := range width {
		m.Readout.Bias[k] -= vec.Dot(mean, m.Readout.Weights.Row(k))
	}
	return nil
}

// factorWithJitter factors a positive semidefinite matrix, after adding to its diagonal the
// least multiple of its trace that outweighs rounding error.
func factorWithJitter(ctx context.Context, a learn.Matrix) (factor vec.Cholesky, err error) {
	trace := 1e-200
	for i := range a.Rows {
		trace += math.Abs(a.Row(i)[i])
	}
	for jitter := 1e-14; jitter < 1; jitter *= 100 {
		shifted := vec.ViewOf(a).Clone()
		for i := range a.Rows {
			shifted.Row(i)[i] += float64(jitter * trace)
		}
		factor, err = vec.FactorCholesky(ctx, shifted)
		if !errors.Is(err, vec.ErrNotPositiveDefinite) {
			break
		}
	}
	return factor, err
}
