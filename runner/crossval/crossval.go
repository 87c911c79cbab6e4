// Package crossval cross-validates within the training rows. Tuning, feature selection,
// the co-training guard, ensembles and prediction intervals all use it.
//
// Folds follow the split's own method, so related rows stay together. Each fold refits
// the stages between the split and the learner on its own training rows, however deeply
// the learner is nested. No synthetic row is held out, and none that was made from a
// held-out row is trained on. Nor is a row that the split's fold.Embargo covers: one within
// its gap, or whose window or target overlaps the held-out period. The folds of a forecast
// have a rolling origin.
package crossval

import (
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/fold"
	"assay/runner/stage"
	"assay/table"
)

// The indices of the sub-environments that this package uses. Those from 0 are the folds'.
const (
	refitStream = -1
	splitStream = -2
)

// Fold is rows to train on, and rows to score the result on.
type Fold struct {
	Train   *stage.Examples
	HeldOut stage.Holdout
}

// Folds returns k folds of ex, or fewer if there are fewer rows, groups or blocks. They
// depend on env's seed alone, so every call with one env gives the same rows.
func Folds(env *stage.Env, ex *stage.Examples, k int) ([]Fold, error) {
	return FoldsWithSteps(env, ex, k, ex.Upstream())
}

// FoldsWithSteps is Folds with a variation of ex.Upstream.
func FoldsWithSteps(env *stage.Env, ex *stage.Examples, k int, steps []stage.Step) ([]Fold, error) {
	builders, err := Builders(env, ex, k, steps)
	if err != nil {
		return nil, err
	}
	folds := make([]Fold, len(builders))
	for i, build := range builders {
		if folds[i], err = build(); err != nil {
			return nil, err
		}
	}
	return folds, nil
}

// Builders is FoldsWithSteps for a caller that does not need every fold in memory at once.
func Builders(env *stage.Env, ex *stage.Examples, k int, steps []stage.Step) ([]func() (Fold, error), error) {
	var builders []func() (Fold, error)
	var source *table.Dataset
	if len(steps) > 0 || ex.LeakedTest != nil { // Rebuilding replaces LeakedTest by the held-out rows.
		source = ex.Source()
	}
	if source == nil {
		heldOut, err := Split(env, ex, k)
		for _, rows := range heldOut {
			builders = append(builders, func() (Fold, error) { return HoldOut(ex, rows), nil })
		}
		return builders, err
	}
	partitions, err := splitDataset(env, source, k)
	for _, partition := range partitions {
		builders = append(builders, func() (Fold, error) { return rebuild(env, ex, partition, steps) })
	}
	return builders, err
}

// LeakedFold returns the fold that holds out ex.LeakedTest, under a variation of ex.Upstream.
func LeakedFold(env *stage.Env, ex *stage.Examples, steps []stage.Step) (Fold, error) {
	if source := ex.LeakedSource(); source != nil {
		return rebuild(env, ex, source, steps)
	}
	return Fold{ex, *ex.LeakedTest}, nil
}

func rebuild(env *stage.Env, ex *stage.Examples, partition *table.Dataset, steps []stage.Step) (Fold, error) {
	train, heldOut, err := ex.Rebuild(env.Sub(refitStream), &stage.History{Split: partition, Steps: steps})
	if err != nil {
		return Fold{}, err
	}
	return Fold{train, *heldOut}, nil
}

// Split returns, for each of up to k folds, the indices of the labelled rows that it holds out.
func Split(env *stage.Env, ex *stage.Examples, k int) ([][]int, error) {
	var realRows []int
	for i := range ex.Y {
		if ex.Rows == nil || !ex.Rows[i].Synthetic() {
			realRows = append(realRows, i)
		}
	}
	rows := fold.Rows{N: len(realRows), Group: learn.Take(ex.Group, realRows), Order: learn.Take(ex.Order, realRows)}
	rows.Cluster = table.ClusterIDs(learn.Take(ex.Rows, realRows))
	if ex.Task == table.Classification {
		rows.Class = learn.Take(ex.Y, realRows)
	}
	var heldOut [][]int
	var err error
	if embargo := ex.Partition.Embargo; embargo.Forward {
		heldOut, err = fold.SplitForward(rows, embargo.Before, k)
	} else {
		heldOut, err = fold.SplitInner(rows, ex.Partition.By, ex.Partition.Block, k, env.Sub(splitStream).Rand())
	}
	if err != nil {
		return nil, table.Errorf("cannot make %d folds of the %d labelled rows: %w", k, len(realRows), err)
	}
	for i := range heldOut {
		heldOut[i] = learn.Take(realRows, heldOut[i])
	}
	return heldOut, nil
}

// TrainingRows returns the indices of the rows that a fold may train on while it holds
// out the given ones: all others, except those under the embargo, and synthetic rows
// that were made from held-out ones.
func TrainingRows(ex *stage.Examples, heldOut []int) []int {
	isHeldOut, heldOutIDs := make([]bool, len(ex.Y)), map[int32]bool{}
	hasSynthetic := slices.ContainsFunc(ex.Rows, table.Row.Synthetic)
	for _, i := range heldOut {
		isHeldOut[i] = true
		if hasSynthetic {
			heldOutIDs[ex.Rows[i].ID] = true
		}
	}
	isEmbargoed := findEmbargoedRows(ex, isHeldOut)
	rows := make([]int, 0, len(ex.Y)-len(heldOut))
	for i := range ex.Y {
		hasHeldOutParent := hasSynthetic && (heldOutIDs[ex.Rows[i].Parents[0]] || heldOutIDs[ex.Rows[i].Parents[1]])
		if !isHeldOut[i] && !isEmbargoed[i] && !hasHeldOutParent {
			rows = append(rows, i)
		}
	}
	return rows
}

// findEmbargoedRows applies the embargo of ex. As in the split, one that is not Forward is
// waived if it would leave too few rows.
func findEmbargoedRows(ex *stage.Examples, isHeldOut []bool) []bool {
	embargo := ex.Partition.Embargo
	isEmbargoed := embargo.FindRows(fold.Rows{N: len(ex.Y), Group: ex.Group, Order: ex.Order}, func(i int) bool { return isHeldOut[i] })
	trainingCount, embargoedCount := 0, 0
	for i, isCovered := range isEmbargoed {
		if isCovered {
			embargoedCount++
		}
		if !isHeldOut[i] {
			trainingCount++
		}
	}
	if !embargo.Forward && !fold.LeavesEnough(trainingCount, embargoedCount) {
		clear(isEmbargoed)
	}
	return isEmbargoed
}

// HoldOut returns the Fold that holds out the given labelled rows. It refits no earlier
// stage, which suits early stopping. To score or choose a model, use Folds.
func HoldOut(ex *stage.Examples, rows []int) Fold {
	part := ex.TakeRows(rows)
	for i, y := range part.Y {
		part.Y[i] = ex.Scale.Invert(y)
	}
	heldOut := stage.Holdout{X: part.X, Y: part.Y, Rows: part.Rows, Group: part.Group, Order: part.Order}
	train := ex.TakeRows(TrainingRows(ex, rows))
	train.InheritPrior(ex)
	return Fold{train, heldOut}
}

// splitDataset returns d, which has no test rows, once for each fold, with that fold's
// held-out rows as the test rows.
func splitDataset(env *stage.Env, d *table.Dataset, k int) ([]*table.Dataset, error) {
	labels, err := stage.NewLabels(d, nil)
	if err != nil {
		return nil, err
	}
	heldOut, err := Split(env, labels, k)
	labelled, partitions := d.Where(table.Labelled), make([]*table.Dataset, len(heldOut))
	for i, rows := range heldOut {
		partitions[i] = d.Clone()
		partitions[i].Rows = slices.Clone(d.Rows)
		isHeldOut := make([]bool, len(labelled))
		for _, row := range rows {
			isHeldOut[row], partitions[i].Rows[labelled[row]].Role = true, table.Test
		}
		for row, isEmbargoed := range findEmbargoedRows(labels, isHeldOut) {
			if isEmbargoed {
				partitions[i].Rows[labelled[row]].Role = table.Excluded
			}
		}
		if labels.Partition.Embargo.Forward {
			excludeLaterUnlabelledRows(partitions[i], slices.Min(learn.Take(labels.Order, rows)))
		}
	}
	return partitions, err
}

// excludeLaterUnlabelledRows keeps a fold from learning the features of its own future.
func excludeLaterUnlabelledRows(d *table.Dataset, start float64) {
	unlabelled := d.Where(table.Unlabelled)
	_, order := d.GroupAndOrder(unlabelled)
	for i, row := range unlabelled {
		if order[i] >= start {
			d.Rows[row].Role = table.Excluded
		}
	}
}

// TakeCols keeps the given features.
func (f Fold) TakeCols(columns []int) Fold {
	return Fold{f.Train.TakeCols(columns), *f.HeldOut.TakeCols(columns)}
}

// Predict trains learner on the fold and predicts its held-out rows, in the target's own units.
func (f Fold) Predict(env *stage.Env, learner stage.Learner) (learn.Prediction, error) {
	model, err := learner.Learn(env, f.Train)
	if err != nil {
		return learn.Prediction{}, err
	}
	predictor := stage.Predictor{Model: stage.Saved[stage.Model]{Value: model}, Scale: f.Train.Scale}
	return predictor.Predict(env.Context(), f.HeldOut.X)
}

// PredictOutOfFold returns the learner's predictions for the held-out rows of all folds,
// in the order of Targets.
func PredictOutOfFold(env *stage.Env, folds []Fold, learner stage.Learner) (learn.Prediction, error) {
	parts := make([]learn.Prediction, len(folds))
	err := par.For(env.Context(), len(folds), func(_, i int) (err error) {
		parts[i], err = folds[i].Predict(env.Sub(i), learner)
		return err
	})
	var all learn.Prediction
	for _, part := range parts {
		all = all.Append(part)
	}
	return all, err
}

// Targets returns the held-out targets of all folds, fold after fold.
func Targets(folds []Fold) []float64 {
	var targets []float64
	for _, f := range folds {
		targets = append(targets, f.HeldOut.Y...)
	}
	return targets
}
