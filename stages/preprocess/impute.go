package preprocess

import (
	"errors"
	"math"
	"slices"

	"assay/internal/set"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Impute]("impute", "Drops the rows that have missing values, or fills the values in from the training rows. "+
		"It never fills the target.", dataset.RowCountMetric)
	stage.RegisterFitted[imputeDrop]("impute-drop")
	stage.RegisterFitted[imputeFill]("impute-fill")
}

// Impute is the options of the impute stage.
type Impute struct {
	Method  string   `opt:"method" default:"median" oneof:"drop median mean" doc:"Only drop may stand before a split. The others fill a text column with its most frequent value."`
	Columns []string `opt:"columns" doc:"The columns to look at. By default, the features."`
}

// Traits implements stage.TraitsProvider.
func (*Impute) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Stateless implements stage.Stateless.
func (o *Impute) Stateless() bool { return o.Method == "drop" }

// Structural implements stage.Structural. No learner takes missing values.
func (*Impute) Structural() {}

// Outline implements stage.Outliner.
func (o *Impute) Outline(d *table.Dataset) (*table.Dataset, error) {
	_, err := o.selectColumns(d)
	return d, err
}

func (o *Impute) selectColumns(d *table.Dataset) ([]*table.Column, error) {
	columns, err := dataset.SelectColumns(d, o.Columns, table.Number, table.Text, table.Time)
	if !o.Stateless() && slices.Contains(columns, d.Column(d.Target)) {
		err = errors.Join(err, stage.Errorf("columns", "%q is the target, which is never filled; rows that lack it are unlabelled, and method: drop removes them", d.Target))
	}
	return columns, err
}

// Fit implements stage.Fitter.
func (o *Impute) Fit(_ *stage.Env, train table.Training) (stage.Transform, error) {
	columns, err := o.selectColumns(train.Dataset)
	if err != nil {
		return nil, err
	}
	if o.Stateless() {
		return &imputeDrop{Columns: table.New(columns...).Names()}, nil
	}
	// Every column gets a value, since other rows may lack what these all have.
	t := &imputeFill{}
	var empty []string
	for _, c := range columns {
		values := slices.DeleteFunc(slices.Clone(c.Values), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
		fill := imputeValue{Column: c.Name}
		switch {
		case len(values) == 0:
			empty = append(empty, c.Name)
		case c.Kind == table.Text:
			fill.Text = findMode(values, c.Levels)
		case o.Method == "mean":
			for _, v := range values {
				fill.Number += v
			}
			fill.Number /= float64(len(values))
		default:
			slices.Sort(values)
			fill.Number = float64(values[(len(values)-1)/2]/2) + float64(values[len(values)/2]/2)
		}
		t.Values = append(t.Values, fill)
	}
	if empty != nil {
		return nil, table.Errorf("the training rows have no value to fill from in %s; list such columns under drop", dataset.FormatNames(empty))
	}
	return t, nil
}

// findMode returns the most frequent level, and of several the first in text order.
func findMode(codes []float64, levels []string) string {
	counts, best := make([]int, len(levels)), 0
	for _, code := range codes {
		counts[int(code)]++
	}
	for i, n := range counts {
		if n > counts[best] || n == counts[best] && levels[i] < levels[best] {
			best = i
		}
	}
	return levels[best]
}

type imputeDrop struct {
	Columns []string `cbor:"Columns"`
}

// Traits implements stage.TraitsProvider.
func (*imputeDrop) Traits() stage.Traits {
	return stage.Traits{RowIndependent: true, ReadsTarget: true}
}

func (t *imputeDrop) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	hasMissing, sparsest, maxMissing := make([]bool, d.Len()), "", 0
	var incompleteColumns []string
	for _, name := range t.Columns {
		c, err := dataset.FindColumn(d, name)
		if err != nil {
			return nil, err
		}
		n := 0
		for row := range c.Values {
			if c.Missing(row) {
				hasMissing[row], n = true, n+1
			}
		}
		// Rows with no target are not test rows, so dropping them chooses nothing.
		if n > 0 && name != d.Target {
			incompleteColumns = append(incompleteColumns, name)
		}
		if n > maxMissing {
			sparsest, maxMissing = name, n
		}
	}
	rows := dataset.RowsWhere(d.Len(), func(row int) bool { return !hasMissing[row] })
	if maxMissing > 0 && len(rows) == 0 {
		return nil, table.Errorf("no row is complete: %q alone is missing in %d of %d; list such columns under drop", sparsest, maxMissing, d.Len())
	} else if maxMissing > 0 {
		env.Notef("%d of %d rows were dropped for missing values. %s lacks the most.", d.Len()-len(rows), d.Len(), sparsest)
	}
	return dataset.FilterRows(env, d, rows, incompleteColumns), nil
}

func (*imputeDrop) Narrow(required []string) (stage.Transform, []string) { return nil, required }

type imputeFill struct {
	Values []imputeValue `cbor:"Values"`
}

type imputeValue struct {
	Column string  `cbor:"Column"`
	Number float64 `cbor:"Number"`
	Text   string  `cbor:"Text"` // Set for a Text column.
}

// Traits implements stage.TraitsProvider.
func (*imputeFill) Traits() stage.Traits {
	return stage.Traits{RowIndependent: true, ReadsTarget: true}
}

func (t *imputeFill) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	var filled []table.Derived
	var names []string
	index := table.NewIndex(&d.Table)
	for _, fill := range t.Values {
		c, err := index.Find(fill.Column)
		if err != nil {
			return nil, table.Errorf("%w", err)
		}
		if !slices.ContainsFunc(c.Values, math.IsNaN) {
			continue
		}
		if fill.Text == "" && c.Kind == table.Text {
			return nil, table.Errorf("column %q holds text, not numbers", c.Name)
		}
		filled, names = append(filled, table.Derived{Column: fill.fillColumn(c), From: []string{c.Name}}), append(names, c.Name)
	}
	if filled != nil {
		env.Notef("Missing values were filled in %s.", dataset.FormatNames(names))
	}
	env.Metric(dataset.RowCountMetric.Name, float64(d.Len()))
	return d.With(filled...), nil
}

func (fill imputeValue) fillColumn(c *table.Column) *table.Column {
	out, value := *c, fill.Number
	if fill.Text != "" {
		out = *c.AsText()
		out.Levels = set.Union(out.Levels, fill.Text)
		value = float64(slices.Index(out.Levels, fill.Text))
	}
	out.Values, out.Styles = slices.Clone(out.Values), nil
	for row, v := range out.Values {
		if math.IsNaN(v) {
			out.Values[row] = value
		}
	}
	return &out
}

func (t *imputeFill) Narrow(required []string) (stage.Transform, []string) {
	isRequired := set.Of(required)
	values := slices.DeleteFunc(slices.Clone(t.Values), func(fill imputeValue) bool { return !isRequired[fill.Column] })
	if len(values) == 0 {
		return nil, required
	}
	return &imputeFill{values}, required
}
