package learner

import (
	"errors"
	"math"
	"slices"

	"assay/learn/tree"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

// featureAmount is a count or a fraction of the features. It is text because 1 and 1.0 differ.
type featureAmount string

// maxFeatureAmount keeps a count within an int.
const maxFeatureAmount = 1e9

func (a featureAmount) check() error {
	if a == "" {
		return nil
	}
	if v, err := config.ParseNumber(string(a)); err != nil || v < 0 || v > maxFeatureAmount || v > 1 && config.IsFraction(string(a), v) {
		return stage.Errorf("features", "expected a count such as 8 or a fraction such as 0.5 or 50%%, got %q", a)
	}
	return nil
}

// resolveCount returns the number of features out of total, or defaultCount for an amount of 0.
func (a featureAmount) resolveCount(env *stage.Env, total, defaultCount int) int {
	v, _ := config.ParseNumber(string(a))
	switch {
	case v == 0:
		return defaultCount
	case config.IsFraction(string(a), v):
		return max(1, int(v*float64(total)))
	case math.Round(v) > float64(total):
		env.Notef("`features` is %s, but there are only %d, so all of them are used.", a, total)
	}
	return int(min(math.Round(v), float64(total)))
}

func newTreeTraits(weights *ClassWeights, isDeterministic bool) stage.Traits {
	return stage.Traits{Tasks: weights.supportedTasks(), Deterministic: isDeterministic, MissingValues: true, Categories: true, SampleWeights: true}
}

func newTreeData(train *stage.Examples, classWeights *ClassWeights) (tree.Data, error) {
	weights, err := classWeights.computeRowWeights(train)
	return tree.Data{X: train.X, Y: train.Y, Classes: len(train.Classes), Weights: weights, CategoryCounts: train.CategoryCounts()}, err
}

// wrapTreeError classifies a tree.DataError as an error in the data.
func wrapTreeError(err error) error {
	if errors.As(err, new(tree.DataError)) {
		return table.Errorf("%w", err)
	}
	return err
}

// reportImportance reports each feature's number of splits, and its fraction of the gain.
func reportImportance(env *stage.Env, features []string, m tree.Importance) {
	if env.DiscardsReports() {
		return
	}
	if slices.Max(m.Splits) == 0 {
		env.Notef("No tree made a split, so every row gets the same prediction.")
	}
	env.Detail("importance", table.New(table.Strings("feature", features), table.Ints("splits", m.Splits), table.Numbers("gain", tree.NormalizeGains(m.Gain))))
}
