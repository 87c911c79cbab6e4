// Package analysis turns a computed graph into summaries, comparisons and verdicts.
package analysis

import (
	"math"
	"slices"
	"strings"

	"assay/internal/set"
	"assay/learn/metric"
	"assay/learn/stats"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/stage"
)

// Series is a metric's values in a cell.
type Series struct {
	plan.Measure
	// Values holds a value for each repeat if the Series is pooled, else for each trial.
	Values []float64
	stats.Summary
	// Estimate is the mean with the error that Low and High come from, and Basis says what that covers.
	Estimate stats.Estimate
	Basis    Basis
	// Trials holds the trials that reported the metric.
	Trials    []*graph.Trial
	Leaks     []string
	Synthetic bool

	// trialValues and testRows hold an entry for each of Trials. testRows is nil before a split.
	trialValues []float64
	testRows    []*graph.TestRows
	// sharesTrials is set if Trials and testRows are a prefix of another Series'.
	sharesTrials bool
	// pooled is nil unless the stage reported the predictions behind the metric.
	pooled *pooledScore
}

// JoinLeaks joins the reasons for a leak mark, as every table gives them.
func JoinLeaks(reasons []string) string { return strings.Join(reasons, "; ") }

// BestAndWorst returns the best and the worst value. For a neutral metric they are the
// greatest and the least.
func (s *Series) BestAndWorst() (best, worst float64) {
	if s.Better == stage.Lower {
		return s.Min, s.Max
	}
	return s.Max, s.Min
}

// TrialMean returns the mean of the trials' own values, without pooling.
func (s *Series) TrialMean() float64 { return stats.EstimateMean(s.trialValues, 0).Mean }

// IsScore reports whether the Series says how good predictions for test rows are, in a known direction.
func (s *Series) IsScore() bool {
	_, isJudge := s.Cell.Stage(s.Stage).Options.(stage.Judge)
	return isJudge && s.Better != stage.Neutral
}

// Definition returns the metric that the Series holds, or nil if it is not pooled.
func (s *Series) Definition() *metric.Metric {
	if s.pooled == nil {
		return nil
	}
	return s.pooled.metric
}

// addTrial shares the storage of sibling, another Series of the reporter or nil, while both have the same trials.
func (s *Series) addTrial(t *graph.Trial, reporter *plan.Stage, value float64, sibling *Series) {
	r := t.Nodes[reporter.Index].Record
	s.trialValues = append(s.trialValues, value)
	if count := len(s.Trials); sibling != nil && len(sibling.Trials) > count && sibling.Trials[count] == t && (count == 0 || s.sharesTrials) {
		s.Trials, s.testRows, s.sharesTrials = sibling.Trials[:count+1:count+1], sibling.testRows[:count+1:count+1], true
	} else {
		s.Trials, s.testRows, s.sharesTrials = append(s.Trials, t), append(s.testRows, findTestRows(t, reporter)), false
	}
	s.Leaks, s.Synthetic = set.Union(s.Leaks, r.Leaks...), s.Synthetic || r.Synthetic
}

// summarize sets Values and what follows from them. pool may be nil.
func (s *Series) summarize(pool *stagePool) {
	s.Values = s.trialValues
	if pool != nil {
		pool.attach(s)
	}
	s.Summary = stats.Summarize(s.Values, 0)
	if s.pooled == nil {
		s.Estimate, s.Basis = estimateOverSplits(s.Values, s.testRows)
		s.Low, s.High = s.Estimate.Interval(stats.Alpha)
		return
	}
	s.Estimate, s.Basis = s.pooled.jackknife.Estimate(), Basis{Units: s.pooled.units.Kind, Seeds: s.N > 1}
	low, high := s.Estimate.Interval(stats.Alpha)
	s.Low, s.High = max(low, s.pooled.metric.Min), min(high, s.pooled.metric.Max)
}

// listRepeats returns the repeats that reported the metric, and its value in each.
func (s *Series) listRepeats() (repeats []int, values []float64) {
	start := 0
	for i, t := range s.Trials {
		if i+1 == len(s.Trials) || s.Trials[i+1].Repeat != t.Repeat {
			repeats, values = append(repeats, t.Repeat), append(values, stats.EstimateMean(s.trialValues[start:i+1], 0).Mean)
			start = i + 1
		}
	}
	if s.pooled != nil {
		return repeats, s.Values
	}
	return repeats, values
}

// listRandomStages names the stages whose random streams reach the metric.
func (s *Series) listRandomStages() (names []string) {
	stages := s.Cell.Stages
	if s.Stage != "" {
		stages = s.Cell.Stage(s.Stage).Upstream()
	}
	for _, upstream := range stages {
		if upstream.Random {
			names = append(names, upstream.Name)
		}
	}
	return names
}

// estimateOverSeeds returns the mean with its error from the seeds alone.
func (s *Series) estimateOverSeeds() stats.Estimate {
	_, values := s.listRepeats()
	estimate := stats.EstimateMean(values, 0)
	if len(values) == 1 && s.listRandomStages() == nil && s.Name != plan.Seconds {
		estimate.StandardError = 0
	}
	return estimate
}

// findTestRows returns the test rows that reach a stage, or nil.
func findTestRows(t *graph.Trial, s *plan.Stage) *graph.TestRows {
	for ; s.Split != nil; s = s.Inputs[0] {
		if test := t.Nodes[s.Index].Record.Test; test != nil {
			return test
		}
	}
	return nil
}

func digestOf(test *graph.TestRows) uint64 {
	if test == nil {
		return 0
	}
	return test.Digest
}

// listSplits returns the distinct digests of the trials' test rows, in ascending order.
func (s *Series) listSplits() []uint64 {
	digests := make([]uint64, len(s.testRows))
	for i, test := range s.testRows {
		digests[i] = digestOf(test)
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// estimateOverSplits is the estimate for a metric that has no predictions to resample.
// Trials that share a split are averaged, so Nadeau and Bengio's correction counts
// distinct splits. On one split, the error covers the seeds only.
func estimateOverSplits(values []float64, testRows []*graph.TestRows) (stats.Estimate, Basis) {
	var splits [][]float64
	indexOf, testCount, trainCount := map[uint64]int{}, 0, 0
	for i, test := range testRows {
		index, seen := indexOf[digestOf(test)]
		if !seen {
			index = len(splits)
			indexOf[digestOf(test)], splits = index, append(splits, nil)
		}
		if !seen && test != nil {
			testCount, trainCount = testCount+test.Test, trainCount+test.Train
		}
		splits[index] = append(splits[index], values[i])
	}
	overall := stats.EstimateMean(values, 0)
	if len(splits) < 2 || trainCount == 0 {
		return overall, Basis{Seeds: true}
	}
	means := make([]float64, len(splits))
	for i, split := range splits {
		means[i] = stats.EstimateMean(split, 0).Mean
	}
	estimate := stats.EstimateMean(means, float64(testCount)/float64(trainCount))
	estimate.Mean = overall.Mean
	return estimate, Basis{Splits: true}
}

type seriesKey struct {
	cell          *plan.Cell
	stage, metric string
}

// collectSeries fills in a cell's Series, in order of stage and then of first report, and its ClassScores.
func (a *Analysis) collectSeries(c *Cell, notes *warningSet) {
	for _, s := range c.Stages {
		first := len(c.Series)
		for _, t := range a.Graph.Trials[c.Index] {
			r := t.CompletedRecord(s)
			if r == nil {
				continue
			}
			for _, m := range r.Report.Metrics {
				key := seriesKey{c.Cell, s.Name, m.Name}
				series := a.series[key]
				if series == nil {
					series = &Series{Measure: plan.Measure{Cell: c.Cell, Stage: s.Name, Metric: stage.Metric{Name: m.Name}}}
					series.trialValues = make([]float64, 0, c.Trials())
					if i := slices.IndexFunc(s.Metrics, func(d stage.Metric) bool { return d.Name == m.Name }); i >= 0 {
						series.Metric = s.Metrics[i]
					}
					a.series[key], c.Series = series, append(c.Series, series)
				}
				series.addTrial(t, s, m.Value, c.Series[first])
			}
		}
		pool := newStagePool(a.Graph.Trials[c.Index], s)
		for _, series := range c.Series[first:] {
			series.summarize(pool)
		}
		if pool == nil {
			continue
		}
		if pool.Classes != nil {
			c.ClassScores = append(c.ClassScores, pool.scoreClasses(s)...)
		}
		pool.addNotes(notes, c, s.Name, c.Series[first:])
	}
}

// FindSeries returns a cell's Series of a metric, or nil.
func (a *Analysis) FindSeries(c *plan.Cell, stageName, metric string) *Series {
	return a.series[seriesKey{c, stageName, metric}]
}

// MeanSeconds returns the mean compute time of a cell's trials, to the microsecond.
func (a *Analysis) MeanSeconds(c *plan.Cell) float64 {
	s := a.resolveMeasure(plan.Measure{Cell: c, Metric: stage.Metric{Name: plan.Seconds}})
	if s.N == 0 {
		return 0
	}
	return math.Round(s.Mean*1e6) / 1e6
}

// resolveMeasure is FindSeries, with run time as one more metric.
func (a *Analysis) resolveMeasure(m plan.Measure) *Series {
	if m.Name != plan.Seconds {
		return a.FindSeries(m.Cell, m.Stage, m.Name)
	}
	s, stages := &Series{Measure: m}, m.Cell.Stages
	if m.Stage != "" {
		stages = []*plan.Stage{m.Cell.Stage(m.Stage)}
	}
	for _, t := range a.Graph.Trials[m.Cell.Index] {
		var last *plan.Stage
		seconds := 0.0
		for _, timed := range stages {
			if r := t.CompletedRecord(timed); r != nil {
				last, seconds = timed, seconds+r.Seconds
			}
		}
		if last != nil {
			s.addTrial(t, last, seconds, nil)
		}
	}
	clear(s.testRows) // Run time is not a property of the test rows.
	s.summarize(nil)
	return s
}
