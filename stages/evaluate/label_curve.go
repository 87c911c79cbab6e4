package evaluate

import (
	"assay/learn/metric"
	"assay/runner/stage"
	"assay/table"
)

// buildLabelCurve scores the checkpoints of an active learner.
func (e *Evaluate) buildLabelCurve(env *stage.Env, in stage.Data) (*table.Table, error) {
	curve := in.Prediction.Curve
	labellings, labelCounts := make([]string, len(curve)), make([]int, len(curve))
	var scores []*table.Column
	for i, checkpoint := range curve {
		// An earlier model may know fewer classes, so each has a testSet of its own.
		t, err := e.newTestSet(env, stage.Data{Dataset: in.Dataset, Prediction: checkpoint.Prediction})
		if err != nil {
			return nil, err
		}
		labellings[i], labelCounts[i] = "chosen", checkpoint.LabelCount
		if checkpoint.IsRandom {
			labellings[i] = "random"
		}
		scorer := metric.NewScorer(t.truth.Actual, len(t.classes))
		scorer.Truth = t.truth
		for j, m := range t.metrics {
			if i == 0 {
				scores = append(scores, table.Numbers(m.Name, make([]float64, len(curve))))
			}
			scores[j].Values[i] = scorer.Score(m, t.prediction.Prediction)
		}
	}
	return table.New(append([]*table.Column{table.Strings("labelling", labellings), table.Ints("labels", labelCounts)}, scores...)...), nil
}
