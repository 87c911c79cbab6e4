package analysis

import (
	"slices"

	"assay/internal/set"
	"assay/runner/figure"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/result"
	"assay/runner/stage"
)

// Illustration is a figure, and where it comes from.
type Illustration struct {
	Experiment, Stage string
	figure.Figure
}

// BuildFigures returns the figures of every stage.Illustrator and of any ablation, and
// the failures of those that gave none.
func (a *Analysis) BuildFigures() (all []Illustration, failures []result.Warning) {
	for _, e := range a.Graph.Plan.Experiments {
		for _, c := range a.listFigureJobs(e) {
			figures, err := c.illustrate()
			if err != nil {
				failures = append(failures, result.Warning{Stage: c.stage.Name, Text: c.stage.Locate(err).Error()})
			}
			for _, f := range figures {
				all = append(all, Illustration{e.Name, c.stage.Name, f})
			}
		}
		if f, ok := a.buildAblationFigure(e); ok {
			all = append(all, Illustration{e.Name, plan.AblationAxis, f})
		}
	}
	for _, r := range a.Rankings {
		all = append(all, Illustration{r.Experiment.Name, "ranks", r.buildFigure(a.Graph.Plan.Language)})
	}
	return all, failures
}

// figureJob is an Illustrator, and the cells in which it has the same options.
type figureJob struct {
	stage   *plan.Stage
	results stage.Results
}

func (c *figureJob) illustrate() (figures []figure.Figure, err error) {
	defer graph.RecoverPanic(&err)
	return c.stage.Options.(stage.Illustrator).Illustrate(&c.results)
}

func (a *Analysis) listFigureJobs(e *plan.Experiment) []*figureJob {
	p := a.Graph.Plan
	// Ablated cells would crowd the config's own figures, and have one to themselves.
	axes := slices.DeleteFunc(slices.Clone(e.Axes), func(axis int) bool { return p.Axes[axis] == plan.AblationAxis })
	var all []*figureJob
	byOptions := map[[2]string]*figureJob{}
	for _, c := range e.Cells {
		for _, s := range c.Stages {
			if !s.IsIllustrator() || p.Ablated(c) {
				continue
			}
			cell, ok := a.collectCell(c, s)
			if !ok {
				continue
			}
			key := [2]string{s.Name, string(s.Resolved)}
			if byOptions[key] == nil {
				byOptions[key] = &figureJob{stage: s, results: stage.Results{Language: p.Language}}
				all = append(all, byOptions[key])
				for _, axis := range axes {
					byOptions[key].results.Axes = append(byOptions[key].results.Axes, p.Axes[axis])
				}
			}
			for _, axis := range axes {
				cell.Values = append(cell.Values, c.Values[axis])
			}
			byOptions[key].results.Cells = append(byOptions[key].results.Cells, cell)
		}
	}
	written := p.Stages.Names()
	slices.SortStableFunc(all, func(a, b *figureJob) int {
		return slices.Index(written, a.stage.Name) - slices.Index(written, b.stage.Name)
	})
	return all
}

// collectCell gathers what s and the stages before it reported, in the trials in which none
// failed. The first repeat must have such a trial, since s runs only there.
func (a *Analysis) collectCell(c *plan.Cell, s *plan.Stage) (cell stage.Cell, ok bool) {
	upstream := s.Upstream()
	for _, t := range a.Graph.Trials[c.Index] {
		if slices.ContainsFunc(upstream, func(u *plan.Stage) bool { return t.Nodes[u.Index] != nil && t.CompletedRecord(u) == nil }) {
			cell.FailedTrials++
			continue
		}
		trial := stage.Trial{Repeat: t.Repeat, Fold: t.Fold}
		for _, u := range upstream {
			if t.Nodes[u.Index] == nil {
				continue
			}
			r := t.CompletedRecord(u)
			cell.Leaks, cell.Synthetic = set.Union(cell.Leaks, r.Leaks...), cell.Synthetic || r.Synthetic
			trial.Stages = append(trial.Stages, stage.Reported{Name: u.Name, Use: u.Use, Seconds: r.Seconds, Report: &r.Report})
		}
		cell.Trials = append(cell.Trials, trial)
	}
	for _, series := range a.Cells[c.Index].Series {
		cell.Series = append(cell.Series, stage.Series{Stage: series.Stage, Metric: series.Name, Values: series.Values, Low: series.Low, High: series.High})
	}
	return cell, len(cell.Trials) > 0 && cell.Trials[0].Repeat == 1
}

// maxIntervals is the most that stay legible in one figure.
const maxIntervals = 60

func (a *Analysis) buildAblationFigure(e *plan.Experiment) (figure.Figure, bool) {
	ablations := slices.DeleteFunc(a.SelectPrimary(a.Ablations), func(c Comparison) bool { return c.Subject.Cell.Experiment != e })
	if len(ablations) == 0 {
		return figure.Figure{}, false
	}
	language := a.Graph.Plan.Language
	var labels, marks []string
	var mean, low, high []float64
	for _, c := range ablations[:min(len(ablations), maxIntervals)] {
		values := c.Subject.Cell.Values
		if e.Name != "" {
			values = values[1:]
		}
		label := plan.Label(values)
		if c.Leak() != "" {
			label, marks = language.Translatef("%s (leak)", label), set.Union(marks, language.Translatef("Leak: %s.", c.Leak()))
		}
		if c.Subject.Synthetic {
			marks = set.Union(marks, language.Translate("Synthetic data"))
		}
		labels, mean, low, high = append(labels, label), append(mean, c.Mean), append(low, c.Low), append(high, c.High)
	}
	metric := ablations[0].Subject.Metric
	axisLabel := language.Translatef("Change in %s", metric.Name)
	switch metric.Better {
	case stage.Higher:
		axisLabel = language.Translatef("Change in %s (higher is better)", metric.Name)
	case stage.Lower:
		axisLabel = language.Translatef("Change in %s (lower is better)", metric.Name)
	case stage.Neutral:
	}
	f := figure.NewIntervalPlot("", axisLabel, labels, mean, low, high)
	f.Marks, f.Caption = marks, language.Translate("Each variant minus the full pipeline, with its 95% interval.")
	if len(ablations) > maxIntervals {
		f.Caption = language.JoinSentences(f.Caption, language.Translatef("These are the first %d of %d, which tables/ablation.csv lists.", maxIntervals, len(ablations)))
	}
	return f, true
}
