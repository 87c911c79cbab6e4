// Package boost learns gradient-boosted trees (Friedman, 2001) with a second-order
// objective (Chen and Guestrin, 2016).
package boost

import (
	"context"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/tree"
	"assay/learn/vec"
)

// Options have XGBoost's meanings, except where stated.
type Options struct {
	// Rounds is the number of rounds, or with EarlyStopping their maximum.
	Rounds int
	tree.Penalties
	// Bins is the maximum number of bins per column.
	Bins int
	// Quantile makes a regression minimise the pinball loss at that quantile. With 0 it
	// minimises squared error.
	Quantile float64
	// Subsample is the probability with which a tree learns from each row.
	Subsample float64
	// Features is the number of columns that each tree draws.
	Features int
	// SampleGradients lets a classification skip most rows whose gradient is small.
	SampleGradients bool
	EarlyStopping   EarlyStopping
	Seed            uint64
}

// EarlyStopping chooses the number of rounds by cross-validation. The model is then fitted
// on all rows.
type EarlyStopping struct {
	// Folds is empty for no early stopping.
	Folds []Fold
	// IdleRounds is the number of rounds without a lower held-out loss that ends the search.
	IdleRounds int
}

// Fold holds row indices. Train is ascending.
type Fold struct{ Train, HeldOut []int }

const (
	// minGain is the gain, on a target of unit variance, below which XGBoost sees only rounding error.
	minGain = 1e-6
	// maxLogitStep bounds a leaf's Newton step under log loss. The step of a rare class is
	// about the inverse of its probability, which overshoots by orders of magnitude.
	maxLogitStep = 8
	// minImprovement is the fall in held-out loss that counts as progress, relative to the
	// loss. Where outliers dominate the loss, it is relative to the fall so far.
	minImprovement = 1e-4
	chunkRows      = 1024
)

// Fit boosts trees. For classes it minimises log loss.
func Fit(ctx context.Context, d tree.Data, o Options) (*Model, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	p := &problem{Options: o, rowCount: d.X.Rows, columnCount: d.X.Cols, weights: d.NormalizeWeights()}
	m := &Model{Classes: d.Classes, Importance: tree.NewImportance(d.X.Cols)}
	gainUnit := 1.0
	switch {
	case d.Classes > 0:
		p.loss, m.Seen = newLogLoss(d.Y, d.Classes)
		p.MaxStep = maxLogitStep
	case o.Quantile > 0:
		p.loss = pinballLoss{d.Y, o.Quantile}
	default:
		loss := squaredLoss{d.Y}
		p.loss, gainUnit = loss, min(loss.computeVariance(), 1) // A target in small units is not rounding error.
	}
	p.MinGain = max(o.MinGain, minGain*gainUnit)
	p.SampleGradients = o.SampleGradients && d.Classes > 0
	var err error
	if p.booster, err = tree.NewBooster(ctx, d, o.Bins, p.Penalties); err != nil {
		return nil, err
	}
	rounds := o.Rounds
	if len(m.Seen) == 1 {
		rounds = 0
	} else if len(o.EarlyStopping.Folds) > 0 {
		if rounds, err = p.selectRounds(ctx); err != nil {
			return nil, err
		}
	}
	t := p.newTrainer(nil, o.Seed)
	m.Base, m.Ensemble = t.base, p.booster.NewEnsemble(len(t.base), false)
	for range rounds {
		if err := t.runRound(ctx); err != nil {
			return nil, err
		}
		for _, output := range t.outputs {
			m.Ensemble.AddTree(output.lastTree)
			m.Importance.AddTree(output.lastTree)
		}
	}
	return m, nil
}

// selectRounds boosts on all folds in step, and returns the number of rounds with the least
// total held-out loss.
func (p *problem) selectRounds(ctx context.Context) (int, error) {
	folds := p.EarlyStopping.Folds
	trainers, losses := make([]*trainer, len(folds)), make([]float64, len(folds))
	for i, fold := range folds {
		trainers[i] = p.newTrainer(fold.Train, learn.Mix(p.Seed+uint64(i)+1))
	}
	var bestLoss, firstLoss float64
	bestRounds := 1
	for round := 1; round <= min(p.Rounds, bestRounds+p.EarlyStopping.IdleRounds); round++ {
		err := par.For(ctx, len(folds), func(_, i int) error {
			err := trainers[i].runRound(ctx)
			losses[i] = trainers[i].sumLoss(folds[i].HeldOut)
			return err
		})
		if err != nil {
			return 0, err
		}
		total := vec.Sum(losses)
		if round == 1 {
			bestLoss, firstLoss = total, total
		}
		if total < bestLoss-float64(minImprovement*min(bestLoss, firstLoss-bestLoss)) {
			bestRounds, bestLoss = round, total
		}
	}
	return bestRounds, nil
}
