package analysis

import (
	"slices"
	"strconv"
	"strings"

	"assay/runner/config"
	"assay/runner/plan"
	"assay/runner/stage"
)

// maxPairedMethods is the longest axis on which all pairs are compared.
const maxPairedMethods = 20

// compareCells compares the scores that two cells both have.
func (a *Analysis) compareCells(subject, against *plan.Cell, axis string) []Comparison {
	var comparisons []Comparison
	for _, s := range a.Cells[subject.Index].Series {
		if other := a.FindSeries(against, s.Stage, s.Name); other != nil && s.IsScore() {
			c := compareSeries(s, other)
			c.Axis = axis
			comparisons = append(comparisons, c)
		}
	}
	return comparisons
}

func (a *Analysis) buildComparisons() {
	p := a.Graph.Plan
	ablation := slices.Index(p.Axes, plan.AblationAxis)
	for _, e := range p.Experiments {
		var full []*plan.Cell
		for _, c := range e.Cells {
			if p.Ablated(c) {
				a.Ablations = append(a.Ablations, a.compareCells(c, p.Neighbour(c, ablation, plan.Full), plan.AblationAxis)...)
				continue
			}
			full = append(full, c)
			for _, axis := range e.Axes {
				if first := p.Neighbour(c, axis, e.Cells[0].Values[axis]); first != c {
					a.Comparisons = append(a.Comparisons, a.compareCells(c, first, p.Axes[axis])...)
				}
			}
		}
		a.compareLeaks(full)
		for _, axis := range e.Axes {
			a.compareAllPairs(full, axis)
		}
	}
	a.Comparisons, a.LeakEffects = slices.DeleteFunc(a.Comparisons, isUnpaired), slices.DeleteFunc(a.LeakEffects, isUnpaired)
	type family struct {
		scope               any
		axis, stage, metric string
	}
	for _, comparisons := range [][]Comparison{a.Comparisons, a.LeakEffects} {
		adjustFamilies(comparisons, func(i int) family {
			c := &comparisons[i]
			return family{c.Subject.Cell.Experiment, c.Axis, c.Subject.Stage, c.Subject.Name}
		})
	}
	adjustFamilies(a.Ablations, func(i int) family {
		c := &a.Ablations[i]
		return family{c.Against.Cell, "", c.Subject.Stage, c.Subject.Name}
	})
}

func isUnpaired(c Comparison) bool { return !c.Paired }

// ListAxisValues returns the distinct values that cells have on an axis, in order.
func ListAxisValues(cells []*plan.Cell, axis int) (values []string) {
	seen := map[string]bool{}
	for _, c := range cells {
		if v := c.Values[axis]; !seen[v] {
			seen[v], values = true, append(values, v)
		}
	}
	return values
}

// compareAllPairs compares every two methods on an axis, for each value of the other
// axes. An axis of numbers is a sweep of one option, and not a list of methods.
func (a *Analysis) compareAllPairs(cells []*plan.Cell, axis int) {
	p, methods := a.Graph.Plan, ListAxisValues(cells, axis)
	isName := func(value string) bool {
		_, err := config.ParseNumber(value)
		return err != nil
	}
	if len(methods) < 3 || len(methods) > maxPairedMethods || !slices.ContainsFunc(methods, isName) {
		return
	}
	for _, c := range cells {
		if c.Values[axis] != methods[0] {
			continue
		}
		var pairs []Comparison
		for i, subject := range methods {
			for _, against := range methods[:i] {
				pairs = append(pairs, a.compareCells(p.Neighbour(c, axis, subject), p.Neighbour(c, axis, against), p.Axes[axis])...)
			}
		}
		pairs = slices.DeleteFunc(pairs, isUnpaired)
		adjustFamilies(pairs, func(i int) Column { return pairs[i].Subject.column() })
		a.Pairs = append(a.Pairs, pairs...)
	}
}

func (a *Analysis) compareLeaks(cells []*plan.Cell) {
	if !slices.ContainsFunc(cells, func(c *plan.Cell) bool { return len(a.Cells[c.Index].Leaks) > 0 }) {
		return
	}
	leakFree, stageKeys := map[string]*plan.Cell{}, map[*plan.Declared]string{}
	for _, c := range slices.Backward(cells) {
		if len(a.Cells[c.Index].Leaks) == 0 {
			leakFree[buildLeakFreeKey(c, stageKeys)] = c
		}
	}
	for _, c := range cells {
		if control := leakFree[buildLeakFreeKey(c, stageKeys)]; control != nil && len(a.Cells[c.Index].Leaks) > 0 {
			a.LeakEffects = append(a.LeakEffects, a.compareCells(c, control, "")...)
		}
	}
}

// buildLeakFreeKey identifies a cell's pipeline without its leak options. stageKeys caches each stage's part.
func buildLeakFreeKey(c *plan.Cell, stageKeys map[*plan.Declared]string) string {
	var b strings.Builder
	b.WriteString(strconv.FormatInt(c.Seed, 10))
	for _, s := range c.Stages {
		if _, ok := stageKeys[s.Declared]; !ok {
			stageKeys[s.Declared] = string(s.Resolved)
			if step, err := s.DisableLeakOptions(); err == nil {
				resolved, _ := stage.Parts().Encode(step.Options).MarshalJSON() // A Node always encodes.
				stageKeys[s.Declared] = string(resolved)
			}
		}
		b.WriteString("\n" + s.Name + stageKeys[s.Declared])
		for _, f := range s.Files {
			b.WriteString(string(f.Path))
		}
		for _, from := range s.From {
			b.WriteString(" " + from.Name)
		}
	}
	return b.String()
}
