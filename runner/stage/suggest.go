package stage

import (
	"cmp"
	"context"
	"math"

	"assay/learn/active"
)

// SuggestRows returns the count candidates that are most worth labelling. It fills in what the
// model says of problem.X.
func (p *Predictor) SuggestRows(ctx context.Context, problem active.Problem, count int) (selections []active.Selection, err error) {
	problem.CategoryCounts = (&Examples{Levels: p.Levels}).CategoryCounts()
	if problem.Prediction, err = p.Predict(ctx, problem.X); err != nil {
		return nil, err
	}
	if model, ok := p.Model.Value.(Probabilistic); ok && len(p.Classes) == 0 {
		if problem.StandardDeviations, err = model.PredictStandardDeviation(ctx, problem.X); err != nil {
			return nil, err
		}
		for i := range problem.StandardDeviations {
			problem.StandardDeviations[i] /= math.Abs(cmp.Or(p.Scale.Factor, 1))
		}
	}
	return active.Select(ctx, problem, count)
}
