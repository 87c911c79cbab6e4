package reshape

import (
	"errors"
	"fmt"
	"slices"

	"assay/internal/set"
	"assay/learn/fold"
	"assay/learn/rolling"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Window]("window", "Adds rolling statistics over days or rows, within each group. "+
		"By default a window ends on its own row, and is missing unless it is complete. "+
		"The columns are named like rain_mean_30.", dataset.RowCountMetric)
	stage.RegisterFitted[windowing]("windowing")
}

// Window is the options of the window stage. It is a Fitter so that what is saved
// names the columns that the roles stood for.
type Window struct {
	Days     []int    `opt:"days" min:"1" max:"10000" doc:"The windows' lengths in calendar days, for data with one row a day."`
	Rows     []int    `opt:"rows" min:"1" max:"10000" doc:"The windows' lengths in rows, in place of days."`
	Stats    []string `opt:"stats" default:"[mean]" oneof:"mean max min median sum std slope" doc:"The statistics of each window. slope is the least-squares change per unit of the order, or per day."`
	Align    string   `opt:"align" default:"end" oneof:"end center" doc:"Where the row is in its window. Along time, center reads the future and sets the leak mark."`
	MinCount int      `opt:"min_count" min:"1" max:"10000" doc:"The fewest values that give a result, so that a window may hold missing values, gaps or the end of a series. By default, its length."`
	SeriesOptions
	At      string `opt:"at" doc:"Keep only the rows where this column has a value and every window gives a result."`
	KeepRaw bool   `opt:"keep_raw" default:"true" doc:"Whether the summarised columns remain features."`
}

// Traits implements stage.TraitsProvider.
func (*Window) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Check implements config.Checker.
func (o *Window) Check() error {
	lengths := slices.Concat(o.Days, o.Rows)
	switch {
	case (len(o.Days) == 0) == (len(o.Rows) == 0):
		return stage.Errorf("", "give the windows' lengths as either `days` or `rows`, as in days: [30, 90]")
	case len(o.Stats) == 0:
		return stage.Errorf("stats", "the list is empty")
	case o.MinCount > slices.Max(lengths):
		return stage.Errorf("min_count", "it must be at most the longest window, %d, got %d", slices.Max(lengths), o.MinCount)
	case slices.Min(lengths) == 1 && (slices.Contains(o.Stats, "std") || slices.Contains(o.Stats, "slope")):
		return stage.Errorf("stats", "std and slope need a window of at least 2, got 1")
	}
	return nil
}

// Stateless implements stage.Stateless.
func (*Window) Stateless() bool { return true }

// Structural implements stage.Structural.
func (*Window) Structural() {}

// Outline implements stage.Outliner.
func (o *Window) Outline(d *table.Dataset) (*table.Dataset, error) { return dataset.OutlineByFit(o, d) }

// Fit implements stage.Fitter.
func (o *Window) Fit(_ *stage.Env, train table.Training) (stage.Transform, error) {
	d, countOption, lengths := train.Dataset, "rows", o.Rows
	if len(o.Days) > 0 {
		countOption, lengths = "days", o.Days
	}
	axis, columns, axisErr := o.resolveAxis(d, countOption)
	at, atErr := resolveColumn(d, "at", o.At)
	if err := errors.Join(axisErr, atErr, checkOutputCount(len(columns)*len(lengths)*len(o.Stats))); err != nil {
		return nil, err
	}
	t := &windowing{seriesAxis: axis, At: at, KeepRaw: o.KeepRaw}
	var outputs []string
	for _, c := range columns {
		if o.Columns == nil && c.Name == at {
			continue
		}
		if c.Kind != table.Number {
			return nil, stage.Errorf("columns", "column %q holds %s, not numbers", c.Name, c.Kind)
		}
		source := windowSource{Name: c.Name}
		for _, length := range lengths {
			for _, stat := range o.Stats {
				w := rolling.Window{Stat: rolling.Stat(stat), Length: length, Centered: o.Align == "center", MinCount: o.MinCount}
				source.Windows, outputs = append(source.Windows, w), append(outputs, source.formatOutputName(w))
			}
		}
		t.Sources = append(t.Sources, source)
	}
	return t, checkOutputNames(d, outputs)
}

type windowing struct {
	Sources []windowSource `cbor:"Sources"`
	seriesAxis
	At      string `cbor:"At"`
	KeepRaw bool   `cbor:"KeepRaw"`
}

type windowSource struct {
	Name    string           `cbor:"Name"`
	Windows []rolling.Window `cbor:"Windows"`
}

func (s windowSource) formatOutputName(w rolling.Window) string {
	return fmt.Sprintf("%s_%s_%d", s.Name, w.Stat, w.Length)
}

// Traits implements stage.TraitsProvider.
func (*windowing) Traits() stage.Traits { return stage.Traits{ReadsTarget: true} }

func (t *windowing) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	series, err := t.bindSeries(env, d)
	if err != nil {
		return nil, err
	}
	var inputs []rolling.Column
	var outputs []table.Derived
	for _, s := range t.Sources {
		c, err := dataset.FindColumn(d, s.Name)
		if err != nil {
			return nil, err
		} else if c.Kind != table.Number {
			return nil, table.Errorf("column %q holds %s, not numbers", c.Name, c.Kind)
		}
		inputs = append(inputs, rolling.Column{Values: c.Values, Windows: s.Windows})
		for _, w := range s.Windows {
			if w.Length < 1 || w.Length > rolling.MaxReach {
				return nil, table.Errorf("invalid model: window length %d is not from 1 to %d", w.Length, rolling.MaxReach)
			}
			output := &table.Column{Name: s.formatOutputName(w), Unit: c.Unit}
			if w.Stat == rolling.Slope {
				output.Unit = series.formatRateUnit(c)
			}
			outputs = append(outputs, table.Derived{Column: output, From: []string{c.Name}, Extent: series.computeExtent(w.Lead()-w.Length+1, w.Lead())})
		}
	}
	rows, err := t.selectRows(env, d, series.Series, inputs)
	if err != nil {
		return nil, err
	}
	if err := checkOutputSize(d, len(rows), len(outputs)); err != nil {
		return nil, err
	}
	results, err := series.Compute(env.Context(), inputs, rows)
	if err != nil {
		return nil, err
	}
	for i, values := range slices.Concat(results...) {
		outputs[i].Values = values
	}
	return t.addOutputs(dataset.KeepRows(env, d, rows), outputs, t.KeepRaw), nil
}

// selectRows returns the rows to keep.
func (t *windowing) selectRows(env *stage.Env, d *table.Dataset, series *rolling.Series, inputs []rolling.Column) ([]int, error) {
	if t.At == "" {
		return fold.Sequence(d.Len()), nil
	}
	at, err := dataset.FindColumn(d, t.At)
	if err != nil {
		return nil, err
	}
	isComplete, incompleteCount := series.FindComplete(inputs), 0
	rows := dataset.RowsWhere(d.Len(), func(row int) bool {
		if !at.Missing(row) && !isComplete[row] {
			incompleteCount++
		}
		return !at.Missing(row) && isComplete[row]
	})
	if incompleteCount > 0 && len(rows) == 0 {
		longest := slices.MaxFunc(inputs[0].Windows, func(a, b rolling.Window) int { return a.Length - b.Length })
		return nil, table.Errorf("no row with a value in %q has a complete window of %d; check the lengths, the step and the columns' missing values, or give a `min_count`", at.Name, longest.Length)
	} else if incompleteCount > 0 {
		env.Notef("%d of the %d rows with a value in %s were dropped because a window is incomplete.", incompleteCount, incompleteCount+len(rows), at.Name)
	}
	return rows, nil
}

func (t *windowing) Narrow(required []string) (stage.Transform, []string) {
	pruned, isRequired := *t, set.Of(required)
	pruned.Sources, pruned.At = nil, ""
	var outputs, inputs []string
	for _, s := range t.Sources {
		kept := windowSource{Name: s.Name}
		for _, w := range s.Windows {
			if name := s.formatOutputName(w); isRequired[name] {
				kept.Windows, outputs = append(kept.Windows, w), append(outputs, name)
			}
		}
		if kept.Windows != nil {
			pruned.Sources, inputs = append(pruned.Sources, kept), append(inputs, s.Name)
		}
	}
	if outputs == nil {
		return nil, required
	}
	return &pruned, t.replaceRequired(required, outputs, inputs)
}
