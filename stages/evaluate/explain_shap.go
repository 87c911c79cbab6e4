package evaluate

import (
	"assay/learn/vec"
	"assay/runner/explain"
	"assay/runner/stage"
	"assay/table"
)

const (
	// sampledPredictionBudget is the number of predictions per fold that sampled SHAP values
	// take by default, unless that would leave fewer than minSampledRows rows.
	sampledPredictionBudget = 500_000
	minSampledRows          = 20
	// maxSHAPValues bounds the rows of one fold's table.
	maxSHAPValues = 20_000_000
)

func (x *explanation) reportSHAP(e *explain.Explainer) error {
	limit := x.Rows
	if limit == 0 {
		limit = defaultExplainedRows
		if !e.HasTreeSHAP() {
			limit = min(limit, max(sampledPredictionBudget/(2*x.Samples*len(e.Inputs)), minSampledRows))
		}
	}
	rows := x.sampleTestRows(limit)
	if count := len(rows) * len(e.Inputs) * max(len(x.prediction.Classes), 1); count > maxSHAPValues {
		return stage.Errorf("rows", "%d rows would give %d SHAP values, and the limit is %d; lower `rows`", len(rows), count, maxSHAPValues)
	}
	values, method, err := e.ComputeSHAP(x.env.Context(), rows, x.trainingRows, x.Samples, x.env.Sub(0).Rand().Uint64())
	if err != nil {
		return err
	}
	if len(rows) < len(x.testRows) {
		x.env.Notef("SHAP values are for %d evenly spaced test rows. Raise `rows` for more.", len(rows))
	}
	if method == explain.Sampled {
		x.env.Notef("SHAP values are estimates from %d random feature orders per row.", x.Samples)
	}
	scale := "value"
	if values.IsLogit {
		scale = "logit"
	} else if values.Classes != nil {
		scale = "probability"
	}
	contributions := x.newClassTable(table.Numbers("row", nil), newTextColumn("feature", listInputNames(e)), table.Numbers("value", nil), table.Numbers("feature_value", nil))
	totals := x.newClassTable(table.Numbers("row", nil), table.Numbers("base", nil), table.Numbers("prediction", nil), newTextColumn("scale", []string{scale}))
	for i, row := range rows {
		id := float64(x.input.Rows[row].ID)
		for output, base := range values.Base {
			class := 0.0
			if values.Classes != nil {
				class = float64(values.Classes[output])
			}
			for input, value := range values.At(i, output) {
				appendRow(contributions, id, float64(input), value, getNumber(e.Inputs[input], row), class)
			}
			appendRow(totals, id, base, base+vec.Sum(values.At(i, output)), 0, class)
		}
	}
	x.env.Detail("shap", contributions)
	x.env.Detail("shap-totals", totals)
	return nil
}
