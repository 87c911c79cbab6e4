package neural

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"assay/internal/par"
	"assay/learn/optimize"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// ErrDiverged reports a training loss that is not finite.
var ErrDiverged = errors.New("the training loss is not finite")

// MLPOptions configures FitMLP.
type MLPOptions struct {
	// Layers holds the number of units in each hidden layer.
	Layers     []int
	Activation Activation
	// UsesLBFGS selects full-batch L-BFGS, whose iterations count as epochs, and otherwise Adam.
	UsesLBFGS bool
	// L2/2 times the squared weights is added to the mean loss.
	L2 float64
	// Rate and BatchSize apply to Adam.
	Rate      float64
	BatchSize int
	MaxEpochs int
	// EarlyStopping is the number of epochs without a lower held-out loss after which training
	// stops. With 0, or with no folds, all rows are trained on for MaxEpochs.
	EarlyStopping int
}

// FitMLP trains a multilayer perceptron, and returns the training loss of each epoch that the
// network results from. With early stopping, Adam keeps its best weights on the first fold.
// L-BFGS, which is for small tables, finds the best epoch count on every fold, and then trains
// on all rows for the median.
func FitMLP(ctx context.Context, data supervised.Data, o MLPOptions, rng *rand.Rand) (*Network, []float64, error) {
	standardizer, targets := data.FitStandardizer(false), data.EncodeTargets()
	t := &trainer{MLPOptions: o, architecture: architecture{slices.Concat([]int{data.X.Cols}, o.Layers, []int{targets.Values.Cols}), o.Activation, targets.Decoder}}
	t.all = examples{standardizer.Apply(data.X), targets.Values.Data, targets.Weights}
	if data.ClassCount > 0 {
		t.all.targets = data.Y
	}
	if o.EarlyStopping > 0 {
		t.folds = data.Folds
	}
	parameters := t.drawParameters(rng)
	var losses []float64
	if o.UsesLBFGS {
		losses = t.trainLBFGS(ctx, parameters)
	} else {
		losses = t.trainAdam(ctx, parameters, rng)
	}
	if sum := vec.Sum(losses) + vec.Dot(parameters, parameters); sum-sum != 0 {
		return nil, nil, ErrDiverged
	}
	network := t.viewAsNetwork(parameters)
	network.Standardizer = standardizer
	return network, losses, ctx.Err()
}

type trainer struct {
	MLPOptions
	architecture
	all   examples
	folds []supervised.Fold
}

// monitor follows the loss on held-out rows.
type monitor struct {
	evaluator *evaluator
	heldOut   examples
	bestLoss  float64
	bestEpoch int
}

func (t *trainer) newMonitor(fold supervised.Fold) *monitor {
	return &monitor{evaluator: newEvaluator(t.architecture), heldOut: t.all.takeRows(fold.HeldOut), bestLoss: math.Inf(1)}
}

// recordEpoch returns the number of epochs since the held-out loss was least.
func (m *monitor) recordEpoch(ctx context.Context, epoch int, parameters []float64) int {
	const minGain = 1e-3
	if loss := m.evaluator.computeLoss(ctx, m.evaluator.viewAsNetwork(parameters), nil, m.heldOut); loss < m.bestLoss*(1-minGain) {
		m.bestLoss, m.bestEpoch = loss, epoch
	}
	return epoch - m.bestEpoch
}

func (t *trainer) trainLBFGS(ctx context.Context, parameters []float64) (losses []float64) {
	minimize := func(x []float64, data examples, epochCount int, shouldStop func(epoch int, x []float64, loss float64) bool) {
		objective := newEvaluator(t.architecture).newObjective(ctx, t.L2)
		optimize.LBFGS{
			Objective:  func(x, gradient []float64) float64 { return objective(x, gradient, data) },
			ShouldStop: shouldStop, MaxIterations: epochCount, GradientTolerance: 1e-6,
		}.Minimize(ctx, x)
	}
	epochCount, bestEpochs := t.MaxEpochs, make([]int, len(t.folds))
	// The only error is ctx.Err, which FitMLP returns.
	_ = par.For(ctx, len(t.folds), func(_, f int) error {
		m := t.newMonitor(t.folds[f])
		minimize(slices.Clone(parameters), t.all.takeRows(t.folds[f].TrainingRows(t.all.z.Rows)), t.MaxEpochs, func(epoch int, x []float64, _ float64) bool {
			return m.recordEpoch(ctx, epoch, x) >= t.EarlyStopping
		})
		bestEpochs[f] = m.bestEpoch
		return nil
	})
	if len(bestEpochs) > 0 {
		slices.Sort(bestEpochs)
		epochCount = max(bestEpochs[len(bestEpochs)/2], 1)
	}
	minimize(parameters, t.all, epochCount, func(_ int, _ []float64, loss float64) bool {
		losses = append(losses, loss)
		return false
	})
	return losses
}

// trainAdam leaves in parameters a moving average of the iterates over about one epoch, which
// removes most of the noise of the last batches.
func (t *trainer) trainAdam(ctx context.Context, parameters []float64, rng *rand.Rand) (losses []float64) {
	var fold supervised.Fold
	if len(t.folds) > 0 {
		fold = t.folds[0]
	}
	rows, m := fold.TrainingRows(t.all.z.Rows), t.newMonitor(fold)
	objective, optimizer := newEvaluator(t.architecture).newObjective(ctx, t.L2), newAdam(parameters, t.Rate)
	batch, gradient := t.all.takeRows(rows[:min(t.BatchSize, len(rows))]), make([]float64, len(parameters))
	averagingRate := min(2*float64(t.BatchSize)/float64(len(rows)), 1)
	for epoch := 1; epoch <= t.MaxEpochs && ctx.Err() == nil; epoch++ {
		rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		loss := 0.0
		for indices := range slices.Chunk(rows, t.BatchSize) {
			for k, i := range indices {
				copy(batch.z.Row(k), t.all.z.Row(i))
				batch.targets[k], batch.weights[k] = t.all.targets[i], t.all.weights[i]
			}
			loss += objective(optimizer.current, gradient, batch.sliceRows(0, len(indices))) * float64(len(indices)) / float64(len(rows))
			optimizer.update(gradient, averagingRate)
		}
		losses = append(losses, loss)
		staleCount := 0
		if len(t.folds) > 0 {
			staleCount = m.recordEpoch(ctx, epoch, optimizer.average)
		}
		if staleCount == 0 {
			copy(parameters, optimizer.average)
		} else if staleCount >= t.EarlyStopping {
			break
		}
	}
	if m.bestEpoch > 0 {
		return losses[:m.bestEpoch]
	}
	return losses
}
