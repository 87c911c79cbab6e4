package reshape

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"assay/internal/par"
	"assay/internal/set"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Aggregate]("aggregate", "Merges the rows that share a key into one, within each group: repeated depths, replicates, or the days of a week or month. "+
		"The merged row has the number and position of its first row. It stands before the split.", dataset.RowCountMetric)
	stage.RegisterFitted[aggregation]("aggregation")
	stage.RegisterFitted[dateRounding]("date-rounding")
}

var aggregateStats = []string{"mean", "sum", "median", "first", "count"}

// Aggregate is the options of the aggregate stage.
type Aggregate struct {
	By       []string           `opt:"by" doc:"The key columns, beside the one with the group role. By default, the order, or else the id, or else every column, which removes exact copies."`
	Every    string             `opt:"every" oneof:"day week month year" doc:"Replace the dates in the key by the start of this period. A week starts on Monday."`
	Stat     string             `opt:"stat" default:"mean" oneof:"mean sum median first count" doc:"How numbers are merged. Text, dates, the id and a target of classes take their first value."`
	Stats    config.Map[string] `opt:"stats" doc:"Another statistic for some columns, as in {rain: sum}."`
	MinCount int                `opt:"min_count" min:"1" doc:"The fewest values that give a mean, median or sum. By default one, but a sum needs every value of its rows and period."`
	Count    string             `opt:"count" doc:"The name of a new column with the number of rows that were merged. It is not a feature."`
}

// Traits implements stage.TraitsProvider.
func (*Aggregate) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Check implements config.Checker.
func (o *Aggregate) Check() error {
	var errs []error
	for _, entry := range o.Stats {
		if !slices.Contains(aggregateStats, entry.Value) {
			errs = append(errs, stage.Errorf("stats."+entry.Key, "expected one of %s, got %q", dataset.FormatNames(aggregateStats), entry.Value))
		}
	}
	return errors.Join(errs...)
}

// Stateless implements stage.Stateless.
func (*Aggregate) Stateless() bool { return true }

// Structural implements stage.Structural.
func (*Aggregate) Structural() {}

// Outline implements stage.Outliner.
func (o *Aggregate) Outline(d *table.Dataset) (*table.Dataset, error) {
	return dataset.OutlineByFit(o, d)
}

// Fit implements stage.Fitter.
func (o *Aggregate) Fit(_ *stage.Env, train table.Training) (stage.Transform, error) {
	d := train.Dataset
	if d.Partition.By != "" {
		return nil, stage.Errorf("", "aggregate could merge training rows with test rows; put it before the split")
	}
	t := &aggregation{Period: o.Every, MinCount: o.MinCount, Count: o.Count}
	keysErr := o.resolveKeys(d, t)
	stated, errs := map[string]string{}, []error{keysErr}
	isKey := set.Of(t.Keys)
	for _, entry := range o.Stats {
		c, err := stage.Column(d, "stats."+entry.Key, entry.Key)
		switch {
		case err != nil:
			errs = append(errs, err)
		case isKey[c.Name]:
			errs = append(errs, stage.Errorf("stats."+entry.Key, "column %q is part of the key", c.Name))
		case c.Kind != table.Number && entry.Value != "first" && entry.Value != "count":
			errs = append(errs, stage.Errorf("stats."+entry.Key, "%s needs numbers, but column %q holds %s", entry.Value, c.Name, c.Kind))
		default:
			stated[c.Name] = entry.Value
		}
	}
	if o.Count != "" && d.Column(o.Count) != nil {
		errs = append(errs, stage.Errorf("count", "there is a column %q already", o.Count))
	}
	for _, c := range d.Columns {
		column := aggregateColumn{Name: c.Name, Stat: o.Stat}
		switch {
		case isKey[c.Name]:
			continue
		case stated[c.Name] != "":
			column.Stat = stated[c.Name]
		case c.Kind != table.Number || c.Name == d.ID || c.Name == d.Target && d.Task == table.Classification || isRowNumber(d, c.Name):
			column.Stat, column.ReportsConflicts = "first", c.Name == d.Target || c.Kind == table.Text && c.Name != d.ID
		case c.Name == d.Order:
			column.Stat = "mean"
		}
		t.Columns = append(t.Columns, column)
	}
	return t, errors.Join(errs...)
}

func (o *Aggregate) resolveKeys(d *table.Dataset, t *aggregation) (err error) {
	switch {
	case len(o.By) > 0:
		t.Keys, err = stage.Columns(d, "by", o.By)
	case d.Order != "" && !isRowNumber(d, d.Order):
		t.Keys = []string{d.Order}
	case d.ID != "":
		t.Keys = []string{d.ID}
	default:
		t.Keys, t.MatchesMissing = slices.DeleteFunc(d.Names(), func(name string) bool { return isRowNumber(d, name) }), true
	}
	if d.Group != "" {
		t.Keys = set.Union(t.Keys, d.Group)
	}
	if err != nil || o.Every == "" {
		return err
	}
	dates := slices.DeleteFunc(slices.Clone(t.Keys), func(name string) bool { return d.Column(name).Kind != table.Time })
	if len(dates) != 1 || t.MatchesMissing {
		return stage.Errorf("every", "every: %s needs one column of dates under `by` or in the order role, got %d", o.Every, len(dates))
	}
	t.DateKey = dates[0]
	return nil
}

type aggregation struct {
	Keys []string `cbor:"Keys"`
	// MatchesMissing makes missing keys equal. Otherwise a row that has one stays on its own.
	MatchesMissing bool `cbor:"MatchesMissing"`
	// DateKey is the key that is rounded down to a Period.
	DateKey  string            `cbor:"DateKey"`
	Period   string            `cbor:"Period"`
	Columns  []aggregateColumn `cbor:"Columns"`
	MinCount int               `cbor:"MinCount"`
	Count    string            `cbor:"Count"`
	// KeepsRows gives every row its bucket's values and Row.ID, as prediction requires.
	KeepsRows bool `cbor:"KeepsRows"`
}

type aggregateColumn struct {
	Name             string `cbor:"Name"`
	Stat             string `cbor:"Stat"`
	ReportsConflicts bool   `cbor:"ReportsConflicts"`
}

// Traits implements stage.TraitsProvider.
func (*aggregation) Traits() stage.Traits { return stage.Traits{ReadsTarget: true} }

func (t *aggregation) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	index := table.NewIndex(&d.Table)
	b, err := t.assignBuckets(index, d.Len())
	if err != nil {
		return nil, err
	}
	outputs, notes := make([]table.Derived, len(t.Columns)), make([]string, len(t.Columns))
	err = par.For(env.Context(), len(outputs), func(_, j int) error {
		c, err := index.Find(t.Columns[j].Name)
		if err != nil {
			return table.Errorf("%w", err)
		}
		outputs[j].From = []string{c.Name}
		outputs[j].Column, notes[j], err = t.mergeColumn(t.Columns[j], c, b)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, note := range slices.DeleteFunc(notes, func(note string) bool { return note == "" }) {
		env.Notef("%s", note)
	}
	if b.periods != nil {
		outputs = append(outputs, table.Derived{Column: b.periods.Take(b.firstRows), From: []string{b.periods.Name}})
	}
	out := dataset.KeepRows(env, d, b.firstRows).Clone()
	if t.Count != "" {
		counts := make([]float64, len(b.firstRows))
		for i := range counts {
			counts[i] = float64(len(b.listRows(i)))
		}
		outputs, out.Dropped = append(outputs, table.Derived{Column: table.Numbers(t.Count, counts)}), set.Union(d.Dropped, t.Count)
	}
	out = out.With(outputs...)
	out.Features = set.Difference(out.Features, t.Count)
	if t.KeepsRows {
		return out.Take(b.bucketOfRow), nil
	}
	return out, nil
}

// mergeColumn returns a column's value in each bucket, and a note if the user should check it.
func (t *aggregation) mergeColumn(options aggregateColumn, c *table.Column, b *buckets) (out *table.Column, note string, err error) {
	if options.Stat == "first" {
		out, conflictCount := takeFirstValues(c, b)
		if options.ReportsConflicts && conflictCount > 0 {
			note = fmt.Sprintf("%s differs within %d of %d merged rows, which take its first value.", c.Name, conflictCount, out.Len())
		}
		return out, note, nil
	}
	out = &table.Column{Name: c.Name, Unit: c.Unit, Values: make([]float64, len(b.firstRows))}
	if options.Stat == "count" {
		out.Unit = ""
	} else if c.Kind != table.Number {
		return nil, "", table.Errorf("column %q holds %s, not numbers", c.Name, c.Kind)
	}
	var values []float64
	incompleteCount := 0
	for i := range out.Values {
		values = values[:0]
		for _, row := range b.listRows(i) {
			if !c.Missing(row) {
				values = append(values, c.Values[row])
			}
		}
		switch {
		case options.Stat == "count":
			out.Values[i] = float64(len(values))
		case len(values) < max(t.MinCount, 1):
			out.Values[i] = math.NaN()
		case options.Stat == "sum" && t.MinCount == 0 && len(values) < b.countExpectedRows(i):
			out.Values[i] = math.NaN()
			incompleteCount++
		default:
			out.Values[i] = computeStat(options.Stat, values)
		}
	}
	if incompleteCount > 0 {
		note = fmt.Sprintf("The sum of %s is missing in %d of %d rows, which lack some of their values. `min_count` accepts fewer.", c.Name, incompleteCount, out.Len())
	}
	return out, note, nil
}

// takeFirstValues returns each bucket's first value that is not missing, and counts the buckets that have others.
func takeFirstValues(c *table.Column, b *buckets) (out *table.Column, conflictCount int) {
	selected := slices.Clone(b.firstRows)
	for i := range selected {
		rows := b.listRows(i)
		if first := slices.IndexFunc(rows, func(row int) bool { return !c.Missing(row) }); first >= 0 {
			selected[i] = rows[first]
		}
		if slices.ContainsFunc(rows, func(row int) bool { return !c.Missing(row) && c.Values[row] != c.Values[selected[i]] }) {
			conflictCount++
		}
	}
	return c.Take(selected), conflictCount
}

// computeStat may reorder values, which must not be empty.
func computeStat(stat string, values []float64) float64 {
	if stat == "median" {
		slices.Sort(values)
		return float64(values[(len(values)-1)/2]/2) + float64(values[len(values)/2]/2)
	}
	total, isConstant := 0.0, true
	for _, v := range values {
		total, isConstant = total+v, isConstant && v == values[0]
	}
	switch {
	case stat == "sum":
		return total
	case isConstant: // Copies of a row must give its value exactly.
		return values[0]
	}
	return total / float64(len(values))
}

func (t *aggregation) Narrow(required []string) (stage.Transform, []string) {
	pruned, isRequired := *t, set.Of(required)
	pruned.KeepsRows = true
	pruned.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c aggregateColumn) bool { return !isRequired[c.Name] })
	switch {
	case len(pruned.Columns) > 0 || t.Count != "" && isRequired[t.Count]:
		return &pruned, set.Union(set.Difference(required, t.Count), t.Keys...)
	case t.DateKey != "" && isRequired[t.DateKey]:
		return &dateRounding{Column: t.DateKey, Period: t.Period}, required
	}
	return nil, required // Merging leaves the keys as they are.
}

// dateRounding is what remains of an aggregation when only its keys are required.
type dateRounding struct {
	Column string `cbor:"Column"`
	Period string `cbor:"Period"`
}

// Traits implements stage.TraitsProvider.
func (*dateRounding) Traits() stage.Traits { return stage.Traits{RowIndependent: true} }

func (t *dateRounding) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	dates, err := dataset.FindColumn(d, t.Column)
	if err != nil {
		return nil, err
	}
	return d.With(table.Derived{Column: roundToPeriods(dates, t.Period), From: []string{dates.Name}}), nil
}
