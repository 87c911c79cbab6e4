package reshape

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"assay/internal/par"
	"assay/internal/set"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Shift]("shift", "Adds the values of neighbouring rows, or the change from them, within each group. "+
		"A positive count looks back, to an earlier date or a smaller depth, and gives GR_lag_1. A negative one looks ahead and gives GR_lead_1, "+
		"which along time sets the leak mark. Where there is no such row, the result is missing.")
	stage.RegisterFitted[shifting]("shifting")
}

// Shift is the options of the shift stage.
type Shift struct {
	Rows   []int    `opt:"rows" min:"-10000" max:"10000" doc:"The lags in rows. A gap counts as the rows that it lacks."`
	Days   []int    `opt:"days" min:"-10000" max:"10000" doc:"The lags in calendar days, for daily or weekly data."`
	Months []int    `opt:"months" min:"-10000" max:"10000" doc:"The lags in calendar months, for data with at most one row a month."`
	Stats  []string `opt:"stats" default:"[value]" oneof:"value diff gradient" doc:"value is the neighbour's. diff is the later value minus the earlier, named like GR_diff_lag_1. gradient divides that by their distance in the order."`
	SeriesOptions
	KeepRaw bool `opt:"keep_raw" default:"true" doc:"Whether the shifted columns remain features."`
}

// Traits implements stage.TraitsProvider.
func (*Shift) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// selectLags returns the one option that lists lags, and the lags.
func (o *Shift) selectLags() (option string, lags []int) {
	switch {
	case len(o.Days) > 0:
		return "days", o.Days
	case len(o.Months) > 0:
		return "months", o.Months
	}
	return "rows", o.Rows
}

// Check implements config.Checker.
func (o *Shift) Check() error {
	option, lags := o.selectLags()
	switch {
	case len(lags) == 0 || len(lags) < len(o.Rows)+len(o.Days)+len(o.Months):
		return stage.Errorf("", "give the lags as one of `rows`, `days` and `months`, as in rows: [1, -1]")
	case slices.Contains(lags, 0):
		return stage.Errorf(option, "a lag must not be 0, which is the column itself")
	case len(o.Stats) == 0:
		return stage.Errorf("stats", "the list is empty")
	}
	return nil
}

// Stateless implements stage.Stateless.
func (*Shift) Stateless() bool { return true }

// Structural implements stage.Structural.
func (*Shift) Structural() {}

// Outline implements stage.Outliner.
func (o *Shift) Outline(d *table.Dataset) (*table.Dataset, error) { return dataset.OutlineByFit(o, d) }

// Fit implements stage.Fitter.
func (o *Shift) Fit(_ *stage.Env, train table.Training) (stage.Transform, error) {
	option, lags := o.selectLags()
	axis, columns, err := o.resolveAxis(train.Dataset, option)
	if err := errors.Join(err, checkOutputCount(len(columns)*len(lags)*len(o.Stats))); err != nil {
		return nil, err
	}
	t := &shifting{seriesAxis: axis, KeepRaw: o.KeepRaw, RequiresMatch: true}
	var names []string
	for _, c := range columns {
		for _, lag := range lags {
			for _, stat := range o.Stats {
				if stat != "value" && c.Kind != table.Number {
					return nil, stage.Errorf("columns", "%s needs numbers, but column %q holds %s", stat, c.Name, c.Kind)
				}
				output := shiftOutput{Source: c.Name, Stat: stat, Lag: lag}
				t.Outputs, names = append(t.Outputs, output), append(names, output.formatName())
			}
		}
	}
	return t, checkOutputNames(train.Dataset, names)
}

type shifting struct {
	Outputs []shiftOutput `cbor:"Outputs"`
	seriesAxis
	KeepRaw bool `cbor:"KeepRaw"`
	// RequiresMatch makes a lag that no row has an error. Prediction clears it.
	RequiresMatch bool `cbor:"RequiresMatch,omitempty"`
}

type shiftOutput struct {
	Source string `cbor:"Source"`
	Stat   string `cbor:"Stat"`
	Lag    int    `cbor:"Lag"`
}

func (o shiftOutput) formatName() string {
	prefix := o.Source
	if o.Stat != "value" {
		prefix += "_" + o.Stat
	}
	if o.Lag < 0 {
		return fmt.Sprintf("%s_lead_%d", prefix, -o.Lag)
	}
	return fmt.Sprintf("%s_lag_%d", prefix, o.Lag)
}

// Traits implements stage.TraitsProvider.
func (*shifting) Traits() stage.Traits { return stage.Traits{ReadsTarget: true} }

func (t *shifting) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	series, err := t.bindSeries(env, d)
	if err != nil {
		return nil, err
	}
	if err := checkOutputSize(d, d.Len(), len(t.Outputs)); err != nil {
		return nil, err
	}
	neighbours := map[int][]int{}
	for _, o := range t.Outputs {
		if neighbours[o.Lag] != nil {
			continue
		}
		neighbours[o.Lag] = series.FindLagged(o.Lag)
		if t.RequiresMatch && d.Len() > 0 && slices.Max(neighbours[o.Lag]) < 0 {
			return nil, table.Errorf("no row has a neighbour at a lag of %d; a lag must be a multiple of the series' step, and shorter than the series", o.Lag)
		}
	}
	index, outputs := table.NewIndex(&d.Table), make([]table.Derived, len(t.Outputs))
	err = par.For(env.Context(), len(outputs), func(_, j int) error {
		o := t.Outputs[j]
		source, err := index.Find(o.Source)
		if err != nil {
			return table.Errorf("%w", err)
		} else if o.Stat != "value" && source.Kind != table.Number {
			return table.Errorf("column %q holds %s, not numbers", source.Name, source.Kind)
		}
		outputs[j] = o.compute(source, neighbours[o.Lag], series)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.addOutputs(d, outputs, t.KeepRaw), nil
}

func (o shiftOutput) compute(source *table.Column, neighbours []int, series boundSeries) table.Derived {
	out := table.Derived{Column: source.Take(neighbours), From: []string{source.Name}, Extent: series.computeExtent(-o.Lag, -o.Lag)}
	out.Name = o.formatName()
	if o.Stat == "value" {
		return out
	}
	out.Styles, out.Extent = nil, out.Extent.Union(table.Extent{})
	isGradient, divisor := o.Stat == "gradient", math.Copysign(1, float64(o.Lag))
	if isGradient {
		out.Unit, divisor = series.formatRateUnit(source), float64(o.Lag)
	}
	for row, neighbour := range neighbours {
		if isGradient && series.order != nil && neighbour >= 0 {
			divisor = series.order[row] - series.order[neighbour]
		}
		out.Values[row] = (source.Values[row]-out.Values[row])/divisor + 0 // Never -0.
	}
	return out
}

func (t *shifting) Narrow(required []string) (stage.Transform, []string) {
	pruned, isRequired := &shifting{seriesAxis: t.seriesAxis, KeepRaw: t.KeepRaw}, set.Of(required)
	var outputs, inputs []string
	for _, o := range t.Outputs {
		if name := o.formatName(); isRequired[name] {
			pruned.Outputs, outputs, inputs = append(pruned.Outputs, o), append(outputs, name), append(inputs, o.Source)
		}
	}
	if outputs == nil {
		return nil, required
	}
	return pruned, t.replaceRequired(required, outputs, inputs)
}
