package runner

import (
	"encoding/json/v2"
	"reflect"
	"slices"
	"strings"

	"assay/internal/set"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/result"
)

// DryRunEntry says what a run would do with one stage of one experiment.
type DryRunEntry struct {
	Experiment string   `json:"experiment,omitempty"`
	Stage      string   `json:"stage"`
	Uses       []string `json:"use"`
	From       []string `json:"from,omitempty"`
	// Nodes counts its distinct computations, and Pending those that are not cached.
	Nodes   int      `json:"nodes"`
	Pending int      `json:"pending"`
	Why     []string `json:"why,omitempty"`
}

// DryRun lists the stages, and explains any work by how the job differs from the
// last run of its name. Call it before Check, which computes the sources.
func (j *Job) DryRun() []*DryRunEntry {
	p := j.Graph.Plan
	last, _, _ := result.Find(result.BaseDirectory(j.options.Out, p.Name), j.options.Out, p.Profile) // There may be none.
	previousCells := map[string]*result.Cell{}
	if last != nil {
		for i, c := range last.Cells {
			previousCells[plan.Label(c.Values)] = &last.Cells[i]
		}
	}
	var all []*DryRunEntry
	for _, e := range p.Experiments {
		byName, seen, first := map[string]*DryRunEntry{}, map[*graph.Node]bool{}, len(all)
		for _, c := range e.Cells {
			for _, s := range c.Stages {
				f := byName[s.Name]
				if f == nil {
					f = &DryRunEntry{Experiment: e.Name, Stage: s.Name}
					byName[s.Name], all = f, append(all, f)
				}
				f.Uses = set.Union(f.Uses, s.Use)
				for _, from := range s.From {
					f.From = set.Union(f.From, from.Name)
				}
				for _, t := range j.Graph.Trials[c.Index] {
					if n := t.Nodes[s.Index]; n != nil && !seen[n] {
						seen[n] = true
						f.Nodes++
						if n.Record == nil {
							f.Pending, f.Why = f.Pending+1, set.Union(f.Why, j.explainRerun(t, s, last, previousCells[c.Label()]))
						}
					}
				}
			}
		}
		declarationOrder := p.Stages.Names()
		slices.SortStableFunc(all[first:], func(a, b *DryRunEntry) int {
			return slices.Index(declarationOrder, a.Stage) - slices.Index(declarationOrder, b.Stage)
		})
	}
	return all
}

func (j *Job) explainRerun(t *graph.Trial, s *plan.Stage, last *result.Folder, cell *result.Cell) string {
	switch {
	case last == nil:
		return "no earlier run"
	case last.Build.ID != j.buildID:
		return "the program changed"
	case slices.ContainsFunc(s.Inputs, func(input *plan.Stage) bool { return t.Nodes[input.Index].Record == nil }):
		return "its input reruns"
	case cell == nil:
		return "a new cell"
	}
	i := slices.IndexFunc(cell.Stages, func(old result.Stage) bool { return old.Name == s.Name })
	if i < 0 {
		return "a new stage"
	}
	if changed := diffOptions(cell.Stages[i].Options, s.Resolved); len(changed) > 0 {
		return "options changed: " + strings.Join(changed, ", ")
	}
	for _, f := range s.Files {
		isNew := func(at graph.FileLocation) bool {
			return !slices.ContainsFunc(last.Data, func(d result.Data) bool { return d.Checksum == at.Checksum })
		}
		at := j.Graph.Files[f]
		if at.Matches == nil && isNew(at) || at.Matches != nil && (slices.ContainsFunc(at.Matches, isNew) || len(last.Data) > len(j.Data)) {
			return "the data changed"
		}
	}
	switch {
	case !slices.EqualFunc(cell.Stages[i].From, s.From, func(name string, from *plan.Stage) bool { return name == from.Name }):
		return "it reads another stage"
	case cell.Seed != t.Cell.Seed:
		return "the seed changed"
	case t.Repeat > cell.Repeats:
		return "more repeats"
	}
	return "not in the cache"
}

func diffOptions(before, after []byte) []string {
	var a, b map[string]any
	if json.Unmarshal(before, &a) != nil || json.Unmarshal(after, &b) != nil {
		return nil
	}
	var changed []string
	for _, options := range []map[string]any{a, b} {
		for name := range options {
			if !reflect.DeepEqual(a[name], b[name]) {
				changed = set.Union(changed, name)
			}
		}
	}
	slices.Sort(changed)
	return changed
}
