package evaluate

import (
	"slices"

	"assay/learn"
	"assay/learn/metric"
	"assay/runner/stage"
	"assay/table"
)

// listPredictors returns the model's predictions, and those that it is compared with.
func (t *testSet) listPredictors(baselineBy string) ([]metric.Predictor, error) {
	p := t.prediction
	predictors := []metric.Predictor{
		{Prediction: p.Prediction},
		{Prefix: stage.Baseline, Constant: true, Prediction: learn.Prediction{Y: []float64{p.BaselinePrediction}}},
	}
	if baselineBy != "" || t.usesConfidence() {
		labelled := slices.DeleteFunc(t.data.Where(table.Labelled), func(r int) bool { return t.data.Rows[r].Synthetic() })
		y, _, err := t.data.Targets(labelled, p.Classes)
		if err != nil {
			return nil, err
		}
		// With one key for all rows, the confidences are the classes' frequencies.
		predictors[1].Confidence = metric.Lookup(make([]float64, len(y)), y, []float64{0}, len(p.Classes), p.BaselinePrediction).Confidence
		if baselineBy != "" {
			column, err := stage.Column(t.data, "baseline_by", baselineBy)
			if err != nil {
				return nil, err
			}
			lookup := metric.Lookup(learn.Take(column.Values, labelled), y, learn.Take(column.Values, t.rows), len(p.Classes), p.BaselinePrediction)
			predictors = append(predictors, metric.Predictor{Prefix: stage.BaselineBy, Prediction: lookup})
		}
	}
	if p.Supervised != nil {
		predictors = append(predictors, metric.Predictor{Prefix: stage.Supervised, Prediction: *p.Supervised})
	}
	if t.data.Forecast != nil {
		references, err := t.listForecastPredictors()
		return append(predictors, references...), err
	}
	return predictors, nil
}

func (t *testSet) usesConfidence() bool {
	return slices.ContainsFunc(t.metrics, func(m *metric.Metric) bool { return m.Confidence })
}
