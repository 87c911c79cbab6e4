package evaluate

import (
	"cmp"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/fold"
	"assay/learn/metric"
	"assay/learn/stats"
	"assay/runner/explain"
	"assay/stages/internal/scoring"
	"assay/table"
)

const (
	// minShuffledRows is the number of test rows below which they take values from the training
	// rows too. Among very few rows, a shuffle often changes nothing.
	minShuffledRows = 20
	shuffledPrefix  = "shuffled_"
)

func (o *Explain) selectMetricName(task table.Task) string {
	if task == table.Classification {
		return cmp.Or(o.Metric, "accuracy")
	}
	return cmp.Or(o.Metric, "rmse")
}

func (o *Explain) resolveMetric(task table.Task) (*metric.Metric, error) {
	return scoring.ResolveMetric(task, "metric", o.selectMetricName(task))
}

// reportImportance reports permutation importance (Breiman, 2001), the most important first.
func (x *explanation) reportImportance(e *explain.Explainer) error {
	ctx, units := x.env.Context(), x.findUnits()
	if units.Kind == metric.GroupUnits && len(units.Keys) < stats.MinUnitCount {
		x.env.Notef("The test rows have fewer than %d groups, so the intervals of importance hold for those groups, not for new ones.", stats.MinUnitCount)
		units = metric.NewBlockUnits(table.RowIDs(learn.Take(x.data.Rows, x.rows)).Values)
	}
	unchanged, err := e.Predict(ctx, e.KeepRows(x.testRows))
	if err != nil {
		return err
	}
	donors := make([][]int, x.Shuffles) // All inputs share them, so that their differences are less noisy.
	for i := range donors {
		donors[i] = slices.Clone(x.testRows)
		if len(x.testRows) < minShuffledRows {
			donors[i] = slices.Concat(x.testRows, x.trainingRows)
		}
		fold.Shuffle(donors[i], x.env.Rand())
	}
	estimates := make([]stats.Estimate, len(e.Inputs))
	err = par.For(ctx, len(e.Inputs), func(_, input int) error {
		evaluations := make([][]*metric.Evaluation, x.Shuffles)
		for i := range evaluations {
			sources := e.KeepRows(x.testRows)
			sources[input] = donors[i][:len(x.testRows)]
			shuffled, err := e.Predict(ctx, sources)
			if err != nil {
				return err
			}
			predictors := []metric.Predictor{{Prediction: unchanged}, {Prefix: shuffledPrefix, Prediction: shuffled}}
			evaluations[i] = []*metric.Evaluation{{Truth: x.truth, Classes: x.classes, Predictors: predictors, Units: units}}
		}
		estimates[input] = estimateWorsening(metric.NewPool(evaluations), x.Shuffles, x.metrics[0])
		return nil
	})
	if err != nil {
		return err
	}
	order := fold.Sequence(len(estimates))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(estimates[b].Mean, estimates[a].Mean) })
	t := table.New(newTextColumn("feature", listInputNames(e)), table.Numbers("importance", nil), table.Numbers("low", nil), table.Numbers("high", nil))
	if x.metrics[0].TargetUnits {
		t.Columns[1].Unit = x.data.Column(x.data.Target).Unit
	}
	for _, input := range order {
		low, high := estimates[input].Interval(stats.Alpha)
		appendRow(t, float64(input), estimates[input].Mean, low, high)
	}
	if math.IsNaN(estimates[0].Mean) {
		x.env.Notef("Importance is undefined, because %s is undefined on the test rows. Choose another `metric`.", x.metrics[0].Name)
	}
	x.env.Detail("importance", t)
	x.env.Private("importance-metric", table.New(table.Strings("metric", []string{x.metrics[0].Name}))) // For the figure's axis.
	return nil
}

// estimateWorsening returns how much shuffling worsens m. Its error covers the draw of the
// test rows' independent units as well as the shuffles.
func estimateWorsening(pool *metric.Pool, shuffleCount int, m *metric.Metric) stats.Estimate {
	minuend, subtrahend := shuffledPrefix, ""
	if m.Higher {
		minuend, subtrahend = subtrahend, minuend
	}
	differences := make([]float64, shuffleCount)
	for i := range differences {
		differences[i] = pool.ScoreRepeat(i, minuend, m) - pool.ScoreRepeat(i, subtrahend, m)
	}
	jackknife := stats.Jackknife{
		Repeats: stats.EstimateMean(differences, 0), UnitSizes: pool.UnitSizes, Serial: pool.Units.Kind == metric.BlockUnits,
		LeaveOneOut: stats.SubtractPairs(pool.ScoreWithoutEachUnit(minuend, m), pool.ScoreWithoutEachUnit(subtrahend, m)),
	}
	estimate := jackknife.Estimate()
	estimate.Mean = jackknife.Repeats.Mean
	return estimate
}
