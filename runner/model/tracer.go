package model

import (
	"cmp"
	"slices"

	"assay/internal/set"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/stage"
	"assay/table"
)

// tracer follows columns back through a trial, and collects what produces them.
type tracer struct {
	trial *graph.Trial
	// The trace ends at stop, if that is set.
	stop           *plan.Stage
	requiredAtStop []string
	// At a stage.Stacker, the trace follows the input that is or reads via, or else the first.
	via *plan.Stage
	// retuned replaces the last transforms.
	retuned []stage.Saved[stage.Transform]

	transforms  []stage.Saved[stage.Transform]
	inputs      []*table.Column
	inputRanges []graph.Range
	source      *plan.Stage
}

func (t *tracer) getColumns(s *plan.Stage) *table.Table {
	return table.New(t.trial.CompletedRecord(s).Schema.Columns...)
}

// traceColumns collects what it takes for the required columns to be in the output of s.
func (t *tracer) traceColumns(s *plan.Stage, required []string) {
	switch {
	case s == t.stop:
		t.requiredAtStop = required
	case len(required) == 0:
	case s.Kind == stage.KindSource:
		t.addInputs(s, required)
	case stacksRows(s):
		t.traceStacker(s, required)
	case s.Kind == stage.KindCombiner:
		// A new file holds the columns of every input. Each is produced as in the first
		// input that has it.
		for _, input := range s.Inputs {
			available := t.getColumns(input)
			isAbsent := func(name string) bool { return available.Column(name) == nil }
			t.traceColumns(input, slices.DeleteFunc(slices.Clone(required), isAbsent))
			required = slices.DeleteFunc(slices.Clone(required), func(name string) bool { return !isAbsent(name) })
		}
		t.addInputs(s, required)
	default:
		transform, needs := t.pruneTransform(s, required)
		t.traceColumns(s.Inputs[0], needs)
		if transform != nil {
			t.transforms = append(t.transforms, stage.Saved[stage.Transform]{Value: transform})
		}
	}
}

// traceStacker follows one input of s, since a new row belongs to one.
func (t *tracer) traceStacker(s *plan.Stage, required []string) {
	i := slices.Index(s.Inputs, t.via)
	if i < 0 {
		i = max(0, slices.IndexFunc(s.Inputs, func(input *plan.Stage) bool { return slices.Contains(input.Upstream(), t.via) }))
	}
	available, stacked := t.getColumns(s.Inputs[i]), t.getColumns(s)
	adapter := &columnAdapter{}
	var traced, absent []string
	for _, name := range required {
		c, err := available.Find(name)
		if err != nil {
			absent = append(absent, name)
			continue
		}
		traced = append(traced, c.Name)
		if to := stacked.Column(name); to != nil && (c.Name != name || c.Unit != to.Unit) {
			adapter.Columns = append(adapter.Columns, adaptedColumn{From: c.Name, Name: name, Unit: to.Unit})
		}
	}
	branch := &tracer{trial: t.trial, via: t.via}
	branch.traceColumns(s.Inputs[i], traced)
	t.source = cmp.Or(t.source, branch.source)
	if branch.transforms == nil { // The raw columns can be matched to the stacked ones directly.
		t.addInputs(s, required)
		return
	}
	t.appendInputs(branch.inputs, branch.inputRanges)
	t.transforms = append(t.transforms, branch.transforms...)
	if adapter.Columns != nil {
		t.transforms = append(t.transforms, stage.Saved[stage.Transform]{Value: adapter})
	}
	t.addInputs(s, absent)
}

// addInputs requires a new file to have the named columns of the output of s.
func (t *tracer) addInputs(s *plan.Stage, names []string) {
	available := table.NewIndex(t.getColumns(s))
	var columns []*table.Column
	for _, name := range names {
		if c := available.Column(name); c != nil {
			columns = append(columns, c)
		} else if name == table.RowNumberColumn { // A later stage numbered the rows, as predict will.
			columns = append(columns, table.Numbers(name, nil))
		}
	}
	t.appendInputs(columns, t.trial.CompletedRecord(s).Schema.Ranges)
	t.source = cmp.Or(t.source, s)
}

// appendInputs adds the columns that are not yet inputs, each with its range if it has one.
func (t *tracer) appendInputs(columns []*table.Column, ranges []graph.Range) {
	isInput, rangeByName := set.Of(table.New(t.inputs...).Names()), make(map[string]graph.Range, len(ranges))
	for _, r := range ranges {
		rangeByName[r.Column] = r
	}
	for _, c := range columns {
		if isInput[c.Name] {
			continue
		}
		isInput[c.Name], t.inputs = true, append(t.inputs, c)
		if r, ok := rangeByName[c.Name]; ok {
			t.inputRanges = append(t.inputRanges, r)
		}
	}
}

// pruneTransform returns the part of the transform of s that produces the required columns,
// or nil, and the columns that it needs.
func (t *tracer) pruneTransform(s *plan.Stage, required []string) (stage.Transform, []string) {
	saved := t.trial.CompletedRecord(s).Fitted.Transform
	if saved == nil {
		return nil, required
	}
	if last := len(t.retuned) - 1; last >= 0 {
		saved, t.retuned = &t.retuned[last], t.retuned[:last]
	}
	if narrower, ok := saved.Value.(stage.Narrower); ok {
		return narrower.Narrow(required)
	}
	// It may read any feature, and passes on the rest.
	input := t.trial.CompletedRecord(s.Inputs[0]).Schema
	return saved.Value, set.Union(slices.Clone(input.Roles.Features), set.Intersection(table.New(input.Columns...).Names(), required)...)
}
