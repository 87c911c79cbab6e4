package explain

import (
	"context"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/shap"
	"assay/learn/vec"
	"assay/table"
)

// Method is how SHAP values were computed.
type Method string

// The methods. The first two are exact.
const (
	Trees    Method = "trees"
	Additive Method = "additive"
	Sampled  Method = "sampled"
)

// maxAdditiveBackground bounds the background rows of an additive model.
const maxAdditiveBackground = 20_000

// ComputeSHAP returns the SHAP values of rows, in the target's own units for a regression.
// With two classes it explains only the second. If it must sample, it takes at least pathCount
// paths per row, from at most that many of the background rows.
func (e *Explainer) ComputeSHAP(ctx context.Context, rows, background []int, pathCount int, seed uint64) (shap.Explanation, Method, error) {
	values, method, err := e.explainOutputs(ctx, rows, background, pathCount, seed)
	if err != nil || len(values.Classes) != 2 {
		return values, method, err
	}
	second := shap.NewExplanation(len(rows), 1, len(e.Inputs))
	second.Classes, second.IsLogit, second.Base[0] = values.Classes[1:], values.IsLogit, values.Base[1]
	for i := range rows {
		copy(second.At(i, 0), values.At(i, 1))
		if values.IsLogit {
			vec.AddScaled(second.At(i, 0), -1, values.At(i, 0))
		}
	}
	if values.IsLogit {
		second.Base[0] -= values.Base[0]
	}
	return second, method, nil
}

// SelectClass returns one row's values for a class, or for the output of a regression.
func SelectClass(values shap.Explanation, row, class int) []float64 {
	output := slices.Index(values.Classes, class)
	selected := slices.Clone(values.At(row, max(output, 0)))
	if values.Classes != nil && output < 0 { // The first of two classes mirrors the second.
		for i, v := range selected {
			selected[i] = 0 - v
		}
	}
	return selected
}

func (e *Explainer) explainOutputs(ctx context.Context, rows, background []int, pathCount int, seed uint64) (shap.Explanation, Method, error) {
	predictor := e.rowwise.Predictor
	if e.HasTreeSHAP() {
		values, err := e.explainTrees(ctx, predictor.Model.Value.(shap.Explainer), rows)
		return values, Trees, err
	}
	problem := shap.Problem{Evaluate: e.PredictOutputs, GroupCount: len(e.Inputs), Rows: rows}
	scorer, isLogit := predictor.Model.Value.(shap.Scorer)
	isLogit = isLogit && predictor.Task == table.Classification
	if isLogit {
		problem.Evaluate = func(ctx context.Context, sources [][]int) (learn.Matrix, error) {
			x, err := e.encodeRows(ctx, sources)
			if err != nil {
				return learn.Matrix{}, err
			}
			return scorer.ComputeScores(ctx, x)
		}
	}
	problem.Background = learn.Take(background, learn.SpacedIndices(len(background), maxAdditiveBackground))
	values, isAdditive, err := problem.ExplainAdditive(ctx)
	method := Additive
	if err == nil && !isAdditive {
		problem.Background, method = learn.Take(background, learn.SpacedIndices(len(background), pathCount)), Sampled
		cycleCount := (pathCount + len(problem.Background) - 1) / len(problem.Background)
		values, err = problem.ExplainBySampling(ctx, cycleCount*len(problem.Background), seed)
	}
	if predictor.Task == table.Classification {
		values.Classes, values.IsLogit = fold.Sequence(len(values.Base)), isLogit
	}
	return values, method, err
}

func (e *Explainer) explainTrees(ctx context.Context, model shap.Explainer, rows []int) (shap.Explanation, error) {
	x, err := e.encodeRows(ctx, e.KeepRows(rows))
	if err != nil {
		return shap.Explanation{}, err
	}
	values, err := model.Explain(ctx, x, e.featureInputs, len(e.Inputs))
	if scale := e.rowwise.Predictor.Scale; err == nil && scale.Factor != 0 {
		values.Base[0] = scale.Invert(values.Base[0])
		vec.Scale(values.Values.Data, 1/scale.Factor)
	}
	return values, err
}

// HasTreeSHAP reports whether the model computes its own SHAP values, which is fast.
func (e *Explainer) HasTreeSHAP() bool {
	_, ok := e.rowwise.Predictor.Model.Value.(shap.Explainer)
	return ok && e.featureInputs != nil
}
