package tree

import (
	"context"
	"fmt"
	"math"
	"slices"

	"assay/learn"
)

const (
	// MaxRows keeps row counts exact in single precision.
	MaxRows = 1 << 24
	// maxTarget keeps squared errors finite.
	maxTarget = 1e140
	// minRelativeWeight keeps products of weights above zero in single precision.
	minRelativeWeight = 1e-9
)

// Data is a training set.
type Data struct {
	// X holds finite values, or NaN for a missing one.
	X learn.Matrix
	// Y holds class indices below Classes, or values if Classes is 0.
	Y       []float64
	Classes int
	// Weights holds a positive weight for each row, or is nil. Only their ratios matter.
	Weights []float64
	// CategoryCounts is nonzero for each column that holds category indices. It may be nil.
	CategoryCounts []int
}

// DataError describes data that trees cannot learn from.
type DataError string

func (e DataError) Error() string { return string(e) }

// Validate returns a DataError if d exceeds a limit.
func (d Data) Validate() error {
	if d.X.Rows == 0 || d.X.Cols == 0 {
		return DataError(fmt.Sprintf("trees need at least one row and one feature, got %d x %d", d.X.Rows, d.X.Cols))
	}
	if d.X.Rows > MaxRows {
		return DataError(fmt.Sprintf("trees learn from at most %d rows, got %d; train on a sample", MaxRows, d.X.Rows))
	}
	if i := slices.IndexFunc(d.Y, func(v float64) bool { return math.Abs(v) > maxTarget }); i >= 0 {
		return DataError(fmt.Sprintf("target value %g exceeds %g in magnitude; if it is a code for a missing value, remove it", d.Y[i], maxTarget))
	}
	return nil
}

// NormalizeWeights returns d.Weights scaled to a mean of 1, or nil if there are none.
func (d Data) NormalizeWeights() []float64 {
	if len(d.Weights) == 0 {
		return nil
	}
	largest, total := slices.Max(d.Weights), 0.0
	weights := make([]float64, len(d.Weights))
	for i, weight := range d.Weights {
		weights[i] = max(weight/largest, minRelativeWeight)
		total += weights[i]
	}
	mean := total / float64(len(weights))
	for i := range weights {
		weights[i] /= mean
	}
	return weights
}

// features describes the columns of a training set.
type features struct {
	// Ensemble has no trees. It maps values to keys.
	Ensemble
	rowCount, columnCount int
	// hasMissing is set for each numeric column that has a missing value.
	hasMissing []bool
}

func newFeatures(ctx context.Context, d Data) (*features, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	f := &features{rowCount: d.X.Rows, columnCount: d.X.Cols, hasMissing: make([]bool, d.X.Cols)}
	f.CategoryCodes = fitCategoryCodes(d)
	var err error
	f.Axes, err = fitAxes(ctx, d.X)
	return f, err
}

// NewEnsemble returns an empty Ensemble for trees that are grown on these features.
func (f *features) NewEnsemble(outputs int, votes bool) Ensemble {
	return Ensemble{Axes: f.Axes, CategoryCodes: f.CategoryCodes, Outputs: outputs, Votes: votes}
}
