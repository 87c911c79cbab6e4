package evaluate

import (
	"assay/learn"
	"assay/learn/metric"
	"assay/stages/internal/scoring"
	"assay/table"
)

// buildEvaluation returns what the runner needs to pool this trial with others, and to resample it.
func (t *testSet) buildEvaluation(predictors []metric.Predictor) *metric.Evaluation {
	e := &metric.Evaluation{Truth: t.truth, Classes: t.classes, Predictors: predictors, Units: t.findUnits()}
	target := t.data.Column(t.data.Target)
	for i, row := range t.data.Rows {
		if row.Role == table.Test || row.Role == table.Excluded || row.Synthetic() || target.Missing(i) {
			continue
		}
		e.TrainCount++
		if row.Role == table.Labelled {
			e.LabelledCount++
		}
	}
	e.Compact(t.metrics)
	return e
}

func (t *testSet) findUnits() metric.Units {
	group, order := t.data.GroupAndOrder(t.rows)
	return scoring.FindUnits(t.data.Partition, learn.Take(t.data.Rows, t.rows), group, order)
}
