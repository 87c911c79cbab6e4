package model

import (
	"cmp"
	"context"
	"math"

	"assay/learn"
	"assay/runner/stage"
	"assay/table"
)

// deviationInput collects the features of every batch for a stage.Probabilistic model, whose
// standard deviations cost much less in one call than in many. It is nil for any other model.
type deviationInput struct {
	predictor *stage.Predictor
	x         learn.Matrix
}

func newDeviationInput(predictor *stage.Predictor, rowCount int) *deviationInput {
	if _, ok := predictor.Model.Value.(stage.Probabilistic); !ok {
		return nil
	}
	return &deviationInput{predictor, learn.NewMatrix(rowCount, len(predictor.Features))}
}

// setRows stores row k of x as row offset + rows[k].
func (in *deviationInput) setRows(x learn.Matrix, offset int, rows []int) {
	for k := 0; in != nil && k < len(rows); k++ {
		copy(in.x.Row(offset+rows[k]), x.Row(k))
	}
}

// computeColumns returns the column standard_deviation, which is missing where predicted is.
func (in *deviationInput) computeColumns(ctx context.Context, predicted []float64) ([]*table.Column, error) {
	if in == nil {
		return nil, nil
	}
	values, err := in.predictor.Model.Value.(stage.Probabilistic).PredictStandardDeviation(ctx, in.x)
	for i := range values {
		values[i] /= cmp.Or(in.predictor.Scale.Factor, 1)
		if math.IsNaN(predicted[i]) {
			values[i] = math.NaN()
		}
	}
	return []*table.Column{{Name: "standard_deviation", Unit: in.predictor.Unit, Values: values}}, err
}
