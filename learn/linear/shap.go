package linear

import (
	"context"

	"assay/learn"
	"assay/learn/vec"
)

// ComputeScores implements shap.Scorer. It evaluates the model's Equation.
func (m *Model) ComputeScores(ctx context.Context, x learn.Matrix) (learn.Matrix, error) {
	e := m.Equation()
	scores, centered := learn.NewMatrix(x.Rows, len(e.ValueAtMean)), make([]float64, x.Cols)
	for i := range x.Rows {
		copy(centered, x.Row(i))
		vec.AddScaled(centered, -1, e.Mean)
		for k, value := range e.ValueAtMean {
			scores.Row(i)[k] = value + vec.Dot(e.Coefficients.Row(k), centered)
		}
	}
	return scores, ctx.Err()
}
