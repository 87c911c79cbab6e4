// Package validation turns a learner's examples into data with folds, for the learners that
// choose their own hyperparameters.
package validation

import (
	"slices"

	"assay/learn/fold"
	"assay/learn/supervised"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

// FoldCount is the number of folds for which the dense learners ask.
const FoldCount = 5

// NewData returns the labelled rows, with no folds.
func NewData(train *stage.Examples) supervised.Data {
	return supervised.Data{X: train.X, Y: train.Y, ClassCount: len(train.Classes), Weights: train.Weights, IndependentRows: areIndependent(train)}
}

// NewClosedFormData is NewData with folds only if leave-one-out would separate related rows.
func NewClosedFormData(env *stage.Env, train *stage.Examples) supervised.Data {
	if areIndependent(train) {
		return NewData(train)
	}
	return NewFoldedData(env, train, FoldCount)
}

// NewFoldedData is NewData with up to foldCount folds that keep related rows together. They do
// not depend on env's seed. Rows that cannot be divided as the split was, such as those of a
// single group, are cut into consecutive blocks.
func NewFoldedData(env *stage.Env, train *stage.Examples, foldCount int) supervised.Data {
	data, n := NewData(train), len(train.Y)
	heldOut, err := crossval.Split(stage.NewEnv(env.Context(), 0, nil), train, foldCount)
	if err != nil {
		heldOut = fold.Split(fold.Rows{N: n}, "position", 0, foldCount, nil)
	}
	for _, rows := range heldOut {
		training := crossval.TrainingRows(train, rows)
		if len(training) > 0 {
			// What is neither held out nor trained on is excluded.
			excluded := supervised.Fold{HeldOut: rows, Excluded: training}.TrainingRows(n)
			data.Folds = append(data.Folds, supervised.Fold{HeldOut: rows, Excluded: excluded})
		}
	}
	return data
}

func areIndependent(train *stage.Examples) bool {
	isRelated := func(row table.Row) bool { return row.Cluster != 0 || row.Synthetic() }
	isRandom := train.Partition.By == "random" || train.Group == nil && train.Order == nil
	return isRandom && !slices.ContainsFunc(train.Rows, isRelated)
}
