package crossval

import (
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/conformal"
	"assay/learn/fold"
	"assay/runner/stage"
	"assay/table"
)

const (
	residualFolds = 5
	// backtestFolds is the number of origins behind a forecast's intervals.
	backtestFolds = 3
	// sufficientResiduals of independent rows determine a 90% quantile to about 1.5 points
	// of coverage, so further folds are not worth their time.
	sufficientResiduals = 400
	// maxResidualTrainingRows bounds the cost of a fold. A model of fewer rows errs slightly
	// more, so the intervals stay on the safe side.
	maxResidualTrainingRows = 30_000
)

// Residuals cross-validates the history's steps and then the regression learner, with its postprocessors, on the
// training rows, and returns absolute errors that represent new rows, in ascending order.
// If rows are related, those are the rows of a new group or a new long block. Each fold
// repeats any tuning. A forecast's are the errors of a backtest over the later half of its rows.
// Options that leak are disabled, or the errors would be too small.
func Residuals(env *stage.Env, history *stage.History, learner stage.Step) ([]float64, error) {
	training := history.Split.Training().Clone()
	training.Partition.By, training.Partition.Block = chooseUnit(training), 0
	foldCount := residualFolds
	if training.Forecast != nil {
		foldCount = backtestFolds
	}
	partitions, err := splitDataset(env, training, foldCount)
	if err != nil {
		return nil, err
	}
	unit := training.Partition.By
	for i, heldOutCount := 0, 0; i < len(partitions); i++ {
		partitions[i].Partition = history.Split.Partition // A tuner's own folds follow the split.
		heldOutCount += len(partitions[i].Where(table.Test))
		if unit == "random" && heldOutCount >= sufficientResiduals {
			partitions = partitions[:i+1]
		}
	}
	steps := append(slices.Clone(history.Steps), learner)
	for i := range steps {
		if steps[i], err = steps[i].DisableLeakOptions(); err != nil {
			return nil, err
		}
	}
	steps, learner = steps[:len(history.Steps)], steps[len(history.Steps)]
	residuals, groups := make([][]float64, len(partitions)), make([][]float64, len(partitions))
	err = par.For(env.Context(), len(partitions), func(_, i int) error {
		foldEnv, isRequired := env.Branch(i)
		if !isRequired {
			return nil
		}
		limitLabelledRows(partitions[i], maxResidualTrainingRows)
		foldHistory := &stage.History{Split: partitions[i], Steps: steps}
		d, _, err := foldHistory.Replay(foldEnv.Sub(refitStream))
		if err != nil {
			return err
		}
		fitted, err := learner.Fit(foldEnv, stage.Data{Dataset: d}, foldHistory)
		for k := 0; k < len(learner.Postprocessors) && err == nil; k++ {
			fitted, err = learner.Postprocessors[k].Fit(foldEnv, stage.Data{Dataset: d, Prediction: fitted.Prediction}, nil)
		}
		if err != nil {
			return err
		}
		rows, predicted := fitted.Prediction.Align(d)
		groups[i], _ = d.GroupAndOrder(rows)
		residuals[i], _, err = d.Targets(rows, nil)
		for j, actual := range residuals[i] {
			residuals[i][j] = math.Abs(actual - predicted.Y[j])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	pooled := slices.Concat(residuals...)
	switch {
	case unit == "random":
		slices.Sort(pooled)
		return pooled, nil
	case training.Forecast != nil:
		slices.Sort(pooled)
		return conformal.Thin(pooled), nil
	case unit == "group":
		residuals = nil
		for _, rows := range fold.Runs(slices.Concat(groups...)) {
			residuals = append(residuals, learn.Take(pooled, rows))
		}
	}
	return conformal.CombineUnits(residuals), nil
}

// limitLabelledRows hides all labels but at most limit, spread evenly. d owns its Rows.
func limitLabelledRows(d *table.Dataset, limit int) {
	labelled := d.Where(table.Labelled)
	for _, row := range labelled {
		d.Rows[row].Role = table.Unlabelled
	}
	for _, index := range learn.SpacedIndices(len(labelled), limit) {
		d.Rows[labelled[index]].Role = table.Labelled
	}
}

// chooseUnit returns the fold method that holds out what new rows will be: later times,
// other groups, other stretches of the order or, if rows are unrelated, other rows.
func chooseUnit(d *table.Dataset) string {
	group, order := d.GroupAndOrder(d.Where(table.Labelled))
	switch {
	case d.Forecast != nil:
		return "time"
	case d.Partition.Independent:
		return "random"
	case d.Partition.By == "time":
		return "time"
	case d.Partition.By != "block" && len(fold.Runs(group)) > 1:
		return "group"
	case order != nil:
		return "block"
	}
	return "random"
}
