package analysis

import (
	"slices"

	"assay/internal/set"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/result"
)

// Analysis is what a run found.
type Analysis struct {
	Graph *graph.Graph
	// Cells holds one for each of the plan's.
	Cells     []Cell
	Verdicts  []result.Verdict
	Headlines []Headline
	// Comparisons sets each cell against the first on each axis. Ablations sets each
	// variant against the full pipeline, and LeakEffects each leaking cell against
	// the one that differs in leak options alone. Pairs sets every method against every other.
	Comparisons, Ablations, LeakEffects, Pairs []Comparison
	// Rankings holds one for each experiment that crosses methods with data sets.
	Rankings        []*Ranking
	Notes, Failures []result.Warning
	// BadInput is set if nothing finished, and the config or the data is the cause.
	BadInput bool

	series  map[seriesKey]*Series
	columns map[*plan.Experiment][]Column
}

// Cell is what one cell found.
type Cell struct {
	*plan.Cell
	Series      []*Series
	ClassScores []ClassScores
	Leaks       []string
	Synthetic   bool
	// Failed counts the trials that did not finish.
	Failed int
	// Needed says why the pipeline cannot run without an ablated stage. Such a cell
	// has no results, and is not a failure.
	Needed string
}

// New analyses a graph whose nodes all have their Records.
func New(g *graph.Graph) *Analysis {
	a := &Analysis{Graph: g, series: map[seriesKey]*Series{}, columns: map[*plan.Experiment][]Column{}, BadInput: true}
	var notes, failures warningSet
	for _, c := range g.Plan.Cells {
		cell := Cell{Cell: c, Needed: explainUnrunnable(g, c)}
		if cell.Needed != "" {
			a.Cells = append(a.Cells, cell)
			continue
		}
		a.collectSeries(&cell, &notes)
		label := c.Label()
		for _, t := range g.Trials[c.Index] {
			f := t.Failure()
			a.BadInput = a.BadInput && f != nil && f.Input
			if f != nil {
				cell.Failed++
				for _, message := range f.Messages {
					failures.add(f.Stage, message, label, 1)
				}
			}
			for _, s := range c.Stages {
				if r := t.CompletedRecord(s); r != nil {
					cell.Leaks, cell.Synthetic = set.Union(cell.Leaks, r.Leaks...), cell.Synthetic || r.Synthetic
					for _, note := range r.Report.Notes {
						notes.add(s.Name, note, label, 1)
					}
				}
			}
		}
		a.Cells = append(a.Cells, cell)
	}
	a.Notes, a.Failures = notes.all, failures.all
	a.buildComparisons()
	for _, e := range g.Plan.Experiments {
		if r := a.rankMethods(e); r != nil {
			a.Rankings = append(a.Rankings, r)
		}
	}
	a.evaluateClaims()
	a.Headlines = a.buildHeadlines()
	return a
}

// explainUnrunnable returns a Cell's Needed.
func explainUnrunnable(g *graph.Graph, c *plan.Cell) string {
	if c.Needed != nil {
		return c.Needed.Error()
	}
	if f := g.Trials[c.Index][0].Failure(); c.Optional && f != nil && f.Input {
		return f.Error()
	}
	return ""
}

// warningSet merges equal texts from many trials.
type warningSet struct {
	all   []result.Warning
	index map[[2]string]int
}

func (s *warningSet) add(stage, text, cell string, trialCount int) {
	if s.index == nil {
		s.index = map[[2]string]int{}
	}
	i, ok := s.index[[2]string{stage, text}]
	if !ok {
		i = len(s.all)
		s.index[[2]string{stage, text}], s.all = i, append(s.all, result.Warning{Stage: stage, Text: text})
	}
	warning := &s.all[i]
	warning.Trials += trialCount
	if cell != "" && (len(warning.Cells) == 0 || warning.Cells[len(warning.Cells)-1] != cell) {
		warning.Cells = append(warning.Cells, cell)
	}
}

// HasLeaks reports whether any cell has the leak mark.
func (a *Analysis) HasLeaks() bool {
	return slices.ContainsFunc(a.Cells, func(c Cell) bool { return len(c.Leaks) > 0 })
}

// HasSyntheticData reports whether any cell ran on generated data.
func (a *Analysis) HasSyntheticData() bool {
	return slices.ContainsFunc(a.Cells, func(c Cell) bool { return c.Synthetic })
}
