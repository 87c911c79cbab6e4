// Package shap divides a model's outputs among groups of its inputs by their Shapley values
// (Lundberg and Lee, 2017).
package shap

import (
	"context"

	"assay/learn"
)

// Explanation holds SHAP values. For each row and output, Base plus the values of all
// groups equals the output.
type Explanation struct {
	// Base holds each output's expected value.
	Base []float64
	// Values has a row per explained row, and the columns of all groups for each output in turn.
	Values learn.Matrix
	// Classes holds the class of each output. It is nil for a regression.
	Classes []int
	// IsLogit is set if the outputs of classes are logits instead of probabilities.
	IsLogit bool
}

// NewExplanation returns an Explanation of zeros.
func NewExplanation(rowCount, outputCount, groupCount int) Explanation {
	return Explanation{Base: make([]float64, outputCount), Values: learn.NewMatrix(rowCount, outputCount*groupCount)}
}

// At returns the values of all groups for one row and output.
func (e Explanation) At(row, output int) []float64 {
	groupCount := e.Values.Cols / len(e.Base)
	return e.Values.Row(row)[output*groupCount:][:groupCount]
}

// Explainer is a model that computes its own exact SHAP values.
type Explainer interface {
	// Explain treats the columns of x that have the same entry in groups as one input.
	Explain(ctx context.Context, x learn.Matrix, groups []int, groupCount int) (Explanation, error)
}

// Scorer is a classifier whose logits are simpler to explain than its probabilities.
type Scorer interface {
	// ComputeScores returns a column per class, or the predicted values of a regression.
	ComputeScores(ctx context.Context, x learn.Matrix) (learn.Matrix, error)
}
