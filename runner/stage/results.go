package stage

import "assay/internal/message"

// Results is what the trials of one experiment reported.
type Results struct {
	// Axes names the experiment's matrix axes.
	Axes []string
	// Cells holds those in which a trial finished and in which the stage asking is not skipped.
	Cells []Cell
	// Language is the language for built-in labels and captions.
	Language message.Language
}

// Cell is one combination of the matrix.
type Cell struct {
	// Values holds its value on each of the Axes.
	Values []string
	// Leaks and Synthetic describe the input of the stage asking.
	Leaks     []string
	Synthetic bool
	// Trials holds those that finished, in order of repeat, then fold.
	Trials []Trial
	// FailedTrials counts those that are not in Trials, because this stage or an earlier one failed.
	FailedTrials int
	// Series holds the cell's metrics, as summary.csv has them.
	Series []Series
}

// Series is a metric in a Cell.
type Series struct {
	Stage, Metric string
	// Values holds a score for each repeat, pooled over its folds. For a metric that
	// is not pooled it holds a value for each trial.
	Values []float64
	// Low and High bound the mean.
	Low, High float64
}

// FindSeries returns the Series of a stage's metric, or nil.
func (c *Cell) FindSeries(stageName, metric string) *Series {
	for i, s := range c.Series {
		if s.Stage == stageName && s.Metric == metric {
			return &c.Series[i]
		}
	}
	return nil
}

// Trial is one repeat and fold of a Cell. Both count from 1.
type Trial struct {
	Repeat, Fold int
	// Stages holds the stages upstream of the one asking, in order, and then that
	// one. A stage that runs for the first repeat only is absent from the others.
	Stages []Reported
}

// Reported is what a stage reported in a Trial.
type Reported struct {
	// Name is the stage's name in the config, and Use its registered name.
	Name, Use string
	// Seconds is its compute time.
	Seconds float64
	*Report
}
