// Package supervised holds what the dense learners share: training data with its validation
// folds, the encoding of targets, and the linear readout that turns features into predictions.
package supervised

import (
	"math"
	"slices"

	"assay/learn"
	"assay/learn/scale"
	"assay/learn/vec"
)

// Data is at least one labelled row. All values are finite.
type Data struct {
	X learn.Matrix
	Y []float64
	// ClassCount is 0 for regression. A class may have no row.
	ClassCount int
	// Weights is nil for unweighted rows. Only their ratios matter.
	Weights []float64
	// Folds is for choosing hyperparameters. With none, a learner that has no closed form for
	// leave-one-out uses fixed defaults.
	Folds []Fold
	// IndependentRows lets a learner use leave-one-out although there are Folds.
	IndependentRows bool
}

// Fold lists rows to predict from the others. No row is held out by two folds.
type Fold struct {
	HeldOut []int
	// Excluded rows are neither trained on nor predicted, as those synthesized from held-out rows.
	Excluded []int
}

// RemovedRows returns the held-out rows followed by the excluded ones.
func (f Fold) RemovedRows() []int { return slices.Concat(f.HeldOut, f.Excluded) }

// TrainingRows returns the rows below rowCount that the fold trains on.
func (f Fold) TrainingRows(rowCount int) []int {
	isRemoved := make([]bool, rowCount)
	for _, i := range f.RemovedRows() {
		isRemoved[i] = true
	}
	var rows []int
	for i, removed := range isRemoved {
		if !removed {
			rows = append(rows, i)
		}
	}
	return rows
}

// UsesLeaveOneOut reports whether closed-form validation holds out single rows.
func (d Data) UsesLeaveOneOut() bool { return d.IndependentRows || len(d.Folds) == 0 }

// TakeRows keeps the given rows. It drops a fold that is left with nothing to predict or to train on.
func (d Data) TakeRows(rows []int) Data {
	newIndex := slices.Repeat([]int{-1}, d.X.Rows)
	for k, i := range rows {
		newIndex[i] = k
	}
	renumber := func(old []int) []int {
		return slices.DeleteFunc(learn.Take(newIndex, old), func(i int) bool { return i < 0 })
	}
	out := Data{X: d.X.TakeRows(rows), Y: learn.Take(d.Y, rows), ClassCount: d.ClassCount, Weights: learn.Take(d.Weights, rows), IndependentRows: d.IndependentRows}
	for _, f := range d.Folds {
		kept := Fold{renumber(f.HeldOut), renumber(f.Excluded)}
		if len(kept.HeldOut) > 0 && len(kept.HeldOut)+len(kept.Excluded) < len(rows) {
			out.Folds = append(out.Folds, kept)
		}
	}
	return out
}

// Subsample keeps at most limit rows, spread evenly over the data.
func (d Data) Subsample(limit int) Data {
	if d.X.Rows <= limit {
		return d
	}
	return d.TakeRows(learn.SpacedIndices(d.X.Rows, limit))
}

// NormalizeWeights returns a weight for each row, with a mean of 1.
func (d Data) NormalizeWeights() []float64 {
	if d.Weights == nil {
		return slices.Repeat([]float64{1}, len(d.Y))
	}
	weights, largest := make([]float64, len(d.Y)), slices.Max(d.Weights)
	for i, w := range d.Weights {
		weights[i] = max(w/largest, 1e-100)
	}
	vec.Scale(weights, float64(len(weights))/vec.Sum(weights))
	return weights
}

// FitStandardizer returns the map of the features to a mean of 0 and, unless keepScale is
// set, a standard deviation of 1.
func (d Data) FitStandardizer(keepScale bool) scale.Standardizer {
	s := scale.FitStandardizer(d.X, d.NormalizeWeights())
	if keepScale {
		return s.WithoutScaling()
	}
	return s
}

// ComputePriors returns each class's fraction of the weight.
func (d Data) ComputePriors() []float64 {
	priors := make([]float64, d.ClassCount)
	for i, w := range d.NormalizeWeights() {
		priors[int(d.Y[i])] += w / float64(len(d.Y))
	}
	return priors
}

// Targets is what a least-squares learner fits.
type Targets struct {
	// Values has a row per example: the standardized quantity, or an indicator for each class.
	Values learn.Matrix
	// Weights has a mean of 1.
	Weights []float64
	Decoder Decoder
}

// EncodeTargets returns the Targets of d.
func (d Data) EncodeTargets() Targets {
	t := Targets{Weights: d.NormalizeWeights()}
	if d.ClassCount > 0 {
		t.Values, t.Decoder = learn.NewMatrix(len(d.Y), d.ClassCount), Decoder{Scale: 1, IsClassifier: true}
		for i, class := range d.Y {
			t.Values.Row(i)[int(class)] = 1
		}
		return t
	}
	column := learn.Matrix{Rows: len(d.Y), Cols: 1, Data: d.Y}
	s := scale.FitStandardizer(column, t.Weights)
	t.Values, t.Decoder = s.Apply(column), Decoder{Offset: s.Mean[0]}
	if s.Factor[0] != 0 {
		t.Decoder.Scale = 1 / s.Factor[0]
	}
	return t
}

// NewHeldOutScores returns a matrix in the shape of Values, in which NaN marks the rows that
// no fold has predicted.
func (t Targets) NewHeldOutScores() learn.Matrix {
	return learn.Matrix{Rows: t.Values.Rows, Cols: t.Values.Cols, Data: slices.Repeat([]float64{math.NaN()}, len(t.Values.Data))}
}

// ComputeLoss returns the weighted mean squared error of held-out scores, or +Inf if there are none.
func (t Targets) ComputeLoss(heldOut learn.Matrix) float64 {
	var sum, total float64
	for i, w := range t.Weights {
		if math.IsNaN(heldOut.Row(i)[0]) {
			continue
		}
		total += w
		for k, score := range heldOut.Row(i) {
			residual := score - t.Values.Row(i)[k]
			sum += float64(w * residual * residual)
		}
	}
	if !(sum/total >= 0) {
		return math.Inf(1)
	}
	return sum / total
}

// FindLeastLoss returns the index of the first held-out scores with the least loss.
func (t Targets) FindLeastLoss(candidates []learn.Matrix) int {
	losses := make([]float64, len(candidates))
	for c, heldOut := range candidates {
		losses[c] = t.ComputeLoss(heldOut)
	}
	return slices.Index(losses, slices.Min(losses))
}
