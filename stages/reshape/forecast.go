package reshape

import (
	"errors"
	"math"
	"slices"

	"assay/internal/set"
	"assay/learn"
	"assay/learn/rolling"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Forecast]("forecast", "Makes the target its own value some steps later, in the same group. "+
		"A forecast is issued on each date where the target has a value. Its present and past values become features, "+
		"the split goes by time, and evaluate adds persistence and climatology. The new target is named like score_ahead.")
	stage.RegisterFitted[forecasting]("forecasting")
}

// Forecast is the options of the forecast stage.
type Forecast struct {
	Horizon int     `opt:"horizon" required:"yes" axis:"horizon" min:"1" max:"10000" doc:"How many steps ahead. A list gives each horizon its own model, on the matrix axis horizon."`
	Step    string  `opt:"step" doc:"hour, day, week, month or year, or a length in the order column's units, in days for dates. By default, the usual distance between the target's values."`
	Change  bool    `opt:"change" doc:"Learn the change from the value on the issue date, and not the level. Predictions and scores are still of the level."`
	Period  float64 `opt:"period" above:"0" doc:"The length of the seasonal cycle, in the order column's units, in days for dates. Dates have a year by default, and also a day if the step is shorter. Numbers have none."`
}

var namedSteps = map[string]table.Step{
	"hour": {Length: table.Day / 24}, "day": {Length: table.Day}, "week": {Length: 7 * table.Day}, "month": {Months: 1}, "year": {Months: 12},
}

// Traits implements stage.TraitsProvider.
func (*Forecast) Traits() stage.Traits { return stage.Traits{Deterministic: true, InspectsRows: true} }

// Check implements config.Checker.
func (o *Forecast) Check() error {
	if _, isNamed := namedSteps[o.Step]; isNamed || o.Step == "" {
		return nil
	}
	if length, err := config.ParseNumber(o.Step); err != nil || !(length > 0) {
		return stage.Errorf("step", "expected hour, day, week, month, year or a number > 0, got %q", o.Step)
	}
	return nil
}

// Stateless implements stage.Stateless.
func (*Forecast) Stateless() bool { return true }

// Structural implements stage.Structural.
func (*Forecast) Structural() {}

// Outline implements stage.Outliner.
func (o *Forecast) Outline(d *table.Dataset) (*table.Dataset, error) {
	return dataset.OutlineByFit(o, d)
}

// Fit implements stage.Fitter.
func (o *Forecast) Fit(_ *stage.Env, train table.Training) (stage.Transform, error) {
	d := train.Dataset
	observed, order := d.Column(d.Target), d.Column(d.Order)
	switch {
	case d.Forecast != nil:
		return nil, stage.Errorf("", "the rows are a forecast already; for several horizons, list them in one stage, as in horizon: [1, 4]")
	case d.Partition.By != "":
		return nil, stage.Errorf("", "the split must know the horizon, so put this stage before it")
	case observed == nil || order == nil:
		return nil, stage.Errorf("", "a forecast needs a `target` and an `order`, which is the date; name them in a load or columns stage")
	case o.Change && d.Task == table.Classification && (d.TaskStated || d.Len() > 0):
		return nil, stage.Errorf("change", "the target %q holds classes, which have no change; if it is a quantity, say `task: regression` beside `target`", d.Target)
	}
	step, err := o.resolveStep(d)
	if err != nil {
		return nil, err
	}
	t := &forecasting{Target: dataset.UniqueColumnName(d.Target+"_ahead", &d.Table), Forecast: table.Forecast{
		Observed: d.Target, Persistence: dataset.UniqueColumnName(d.Target+"_persistence", &d.Table),
		Group: d.Group, IssueDate: d.Order, TargetDate: dataset.UniqueColumnName(table.TargetDateColumn, &d.Table),
		Horizon: o.Horizon, Step: step, Periods: table.ListPeriods(order, step, o.Period), Change: o.Change,
	}}
	for _, name := range set.Intersection(d.Known, d.Features) {
		t.Known = append(t.Known, knownColumn{name, dataset.UniqueColumnName(name+"_ahead", &d.Table)})
	}
	return t, nil
}

func (o *Forecast) resolveStep(d *table.Dataset) (table.Step, error) {
	order := d.Column(d.Order)
	step, isNamed := namedSteps[o.Step]
	switch {
	case d.Len() == 0: // The kind of a derived order may not be known yet.
		return step, nil
	case isNamed && order.Kind != table.Time:
		return step, stage.Errorf("step", "%s needs dates, but column %q holds numbers; give a length in its units, or derive a date with date(year, month, day)", o.Step, order.Name)
	case isNamed:
		return step, nil
	case o.Step != "":
		step.Length, _ = config.ParseNumber(o.Step) // Check has parsed it.
		if order.Kind == table.Time {
			step.Length *= table.Day
		}
		return step, nil
	}
	step = table.InferStep(order, table.SortSeries(d.Column(d.Group), order, d.Column(d.Target)))
	if step == (table.Step{}) {
		return step, table.Errorf("no series has values of %q at two different values of %q, so there is nothing to forecast", d.Target, d.Order)
	}
	return step, nil
}

type forecasting struct {
	Forecast table.Forecast `cbor:"Forecast"`
	// Target names the new target. It is empty in a saved model, which makes none.
	Target string        `cbor:"Target,omitempty"`
	Known  []knownColumn `cbor:"Known,omitempty"`
}

// knownColumn is a column that is known in advance, and the name of its value on the target date.
type knownColumn struct {
	Source string `cbor:"Source"`
	Name   string `cbor:"Name"`
}

// Traits implements stage.TraitsProvider.
func (*forecasting) Traits() stage.Traits { return stage.Traits{ReadsTarget: true} }

func (t *forecasting) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	f := &t.Forecast
	observed, observedErr := dataset.FindColumn(d, f.Observed)
	order, orderErr := dataset.FindColumn(d, f.IssueDate)
	if err := errors.Join(observedErr, orderErr); err != nil {
		return nil, err
	}
	targetDates := &table.Column{Name: f.TargetDate, Unit: order.Unit, Kind: order.Kind, Values: make([]float64, d.Len())}
	for row, v := range order.Values {
		targetDates.Values[row] = f.Step.Advance(v, f.Horizon)
	}
	columns := []table.Derived{{Column: observed.Renamed(f.Persistence), From: []string{observed.Name}}, {Column: targetDates, From: []string{order.Name}}}
	group := d.Column(f.Group)
	for _, known := range t.Known {
		source, err := dataset.FindColumn(d, known.Source)
		if err != nil {
			return nil, err
		}
		columns = append(columns, t.readAhead(source, known.Name, table.SortSeries(group, order, order), order, targetDates))
	}
	series := table.SortSeries(group, order, observed)
	if err := checkDistinctDates(d, order, series); err != nil {
		return nil, err
	}
	if t.Target == "" {
		return d.With(columns...), nil
	}
	target := t.readAhead(observed, t.Target, series, order, targetDates)
	if d.Len() > 0 && target.AllMissing() {
		return nil, table.Errorf("no value of %q has another %s later; the horizon must be shorter than the series, and a multiple of its step",
			f.Observed, f.Step.Format(order, f.Horizon))
	}
	env.Notef("One step of the forecast is %s.", f.Step.Format(order, 1))
	return t.assignRoles(d, append(columns, target)), nil
}

// readAhead returns the value of source on each row's target date, within each series.
func (t *forecasting) readAhead(source *table.Column, name string, series [][]int, order, targetDates *table.Column) table.Derived {
	later, lead := slices.Repeat([]int{-1}, order.Len()), math.SmallestNonzeroFloat64
	for _, rows := range series {
		dates := learn.Take(order.Values, rows)
		for i, row := range rows {
			// The candidates are the later rows on each side of the target date.
			date, bestDistance := targetDates.Values[row], math.Inf(1)
			next, _ := slices.BinarySearch(dates, date)
			for k := max(next-1, i+1); k <= min(next, len(rows)-1); k++ {
				if distance := math.Abs(dates[k] - date); distance < bestDistance && t.Forecast.Step.Matches(dates[k], date) {
					later[row], bestDistance, lead = rows[k], distance, max(lead, dates[k]-dates[i])
				}
			}
		}
	}
	return table.Derived{Column: source.Take(later).Renamed(name), From: []string{source.Name}, Extent: table.Extent{Earliest: lead, Latest: lead}}
}

func checkDistinctDates(d *table.Dataset, order *table.Column, series [][]int) error {
	for _, rows := range series {
		for i := 1; i < len(rows); i++ {
			if order.Values[rows[i]] == order.Values[rows[i-1]] {
				return new(seriesAxis).newDuplicateError(d, order, &rolling.DuplicateError{First: rows[i-1], Second: rows[i]})
			}
		}
	}
	return nil
}

// assignRoles adds the columns and makes the last the target. The old target and its
// relatives become features, unless they read later rows.
func (t *forecasting) assignRoles(d *table.Dataset, columns []table.Derived) *table.Dataset {
	f, wasRelated := &t.Forecast, d.RelatedToTarget()
	unavailable := slices.Concat(d.Dropped, d.Features, []string{d.ID, d.Group, d.Order, d.Weight})
	added := slices.DeleteFunc(set.Difference(d.Names(), unavailable...), func(name string) bool {
		isHistory := name == f.Observed || slices.Contains(d.Sources[name], f.Observed)
		return !wasRelated(name) || d.Named != nil && !isHistory
	})
	for _, known := range t.Known {
		added = append(added, known.Name)
	}
	unlabelled := d.Clone()
	unlabelled.Target = ""
	out := unlabelled.With(columns...)
	if len(d.Offsets.BySource) == 0 {
		out.Offsets.Order = d.Order
	}
	roles := d.Roles
	roles.Target, roles.Forecast, roles.TaskStated = t.Target, f, d.TaskStated || d.Len() > 0
	roles.Named = slices.DeleteFunc(slices.Concat(d.Features, added), func(name string) bool { return slices.Contains(added, name) && out.ReadsLaterRows(name) })
	roles.Dropped = append(slices.Clip(d.Dropped), f.Persistence, f.TargetDate)
	out = out.WithRoles(roles)
	if d.Named == nil {
		out.Named = nil
	}
	if readers := slices.DeleteFunc(slices.Clone(out.Features), func(name string) bool { return !out.ReadsLaterRows(name) }); len(readers) > 0 {
		return out.WithLeaks("later times are read by " + dataset.FormatNames(readers))
	}
	return out
}

func (t *forecasting) Narrow(required []string) (stage.Transform, []string) {
	f := t.Forecast
	pruned, outputs, inputs := &forecasting{Forecast: f}, []string{f.Persistence, f.TargetDate}, []string{f.Observed, f.Group, f.IssueDate}
	if slices.Contains(required, t.Target) { // Such a model has the leak mark.
		pruned.Known = append(pruned.Known, knownColumn{f.Observed, t.Target})
		outputs = append(outputs, t.Target)
	}
	for _, known := range t.Known {
		if slices.Contains(required, known.Name) {
			pruned.Known, outputs, inputs = append(pruned.Known, known), append(outputs, known.Name), append(inputs, known.Source)
		}
	}
	if len(set.Intersection(required, outputs)) == 0 {
		return nil, required
	}
	return pruned, set.Union(set.Difference(required, outputs...), set.Difference(inputs, "")...)
}
