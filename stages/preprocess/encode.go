package preprocess

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"assay/internal/set"
	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Encode]("encode", "Turns categories into numbers. A missing value stays missing. "+
		"If every column's levels are stated, it learns nothing and may stand before a split.")
	stage.RegisterFitted[encoding]("encoding")
}

const maxEncodedValues = 2_000_000_000

// Encode is the options of the encode stage.
type Encode struct {
	Method    string               `opt:"method" default:"one-hot" oneof:"one-hot ordinal" doc:"one-hot makes a column of 0 and 1 for each level, named like rock=shale. ordinal replaces the levels with 0, 1, 2 and so on."`
	Columns   []string             `opt:"columns" doc:"The columns to encode, beside those under levels. Without either, the features that hold text."`
	Levels    config.Map[[]string] `opt:"levels" doc:"Columns and their levels, in order. Other columns get the levels of their training rows, sorted."`
	Unseen    string               `opt:"unseen" oneof:"error ignore" doc:"What a value that is not a level does. ignore gives it 0 in every one-hot column, or the ordinal -1. By default, error where levels are stated and ignore where they are learnt."`
	MaxLevels int                  `opt:"max_levels" default:"100" min:"1" max:"10000" doc:"The most levels that may be learnt for one column."`
}

// Traits implements stage.TraitsProvider.
func (*Encode) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Check implements config.Checker.
func (o *Encode) Check() error {
	var errs []error
	for _, stated := range o.Levels {
		if in := set.Of(stated.Value); len(in) == 0 || len(in) < len(stated.Value) || in[""] {
			errs = append(errs, stage.Errorf("levels."+stated.Key, "list at least one level, each once, and no empty one; got %q", stated.Value))
		}
	}
	return errors.Join(errs...)
}

// Stateless implements stage.Stateless.
func (o *Encode) Stateless() bool {
	unstated := o.Columns
	for _, stated := range o.Levels {
		unstated = set.Difference(unstated, stated.Key)
	}
	return len(o.Levels) > 0 && len(unstated) == 0
}

// Structural implements stage.Structural. No learner takes text.
func (*Encode) Structural() {}

// Outline implements stage.Outliner. Any level of the file could be learnt.
func (o *Encode) Outline(d *table.Dataset) (*table.Dataset, error) {
	t, err := o.newEncoding(d, func(c *table.Column) ([]string, error) {
		return c.Levels[:min(len(c.Levels), 10*o.MaxLevels)], nil
	})
	if err != nil {
		return nil, err
	}
	return t.Apply(stage.NewEnv(context.Background(), 0, nil), d)
}

// Fit implements stage.Fitter.
func (o *Encode) Fit(_ *stage.Env, train table.Training) (stage.Transform, error) {
	return o.newEncoding(train.Dataset, func(c *table.Column) ([]string, error) {
		c = c.AsText()
		used := make([]bool, len(c.Levels))
		var levels []string
		for _, code := range c.Values {
			if !math.IsNaN(code) && !used[int(code)] {
				used[int(code)], levels = true, append(levels, c.Levels[int(code)])
			}
		}
		if len(levels) == 0 {
			return nil, table.Errorf("column %q has no value in the training rows; list it under drop", c.Name)
		} else if len(levels) > o.MaxLevels {
			return nil, table.Errorf("column %q has %d levels, and max_levels is %d; if it names the rows, make it the id or list it under drop",
				c.Name, len(levels), o.MaxLevels)
		}
		table.SortNames(levels)
		return levels, nil
	})
}

// newEncoding selects the columns, and calls fitLevels for the levels that are not stated.
func (o *Encode) newEncoding(d *table.Dataset, fitLevels func(*table.Column) ([]string, error)) (*encoding, error) {
	var columns []*table.Column
	var err error
	if o.Columns != nil || len(o.Levels) == 0 {
		columns, err = dataset.SelectColumns(d, o.Columns, table.Text)
	}
	errs, stated := []error{err}, map[*table.Column][]string{}
	for _, entry := range o.Levels {
		c, err := stage.Column(d, "levels."+entry.Key, entry.Key)
		errs, stated[c] = append(errs, err), entry.Value
		if err == nil && !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	t, taken := &encoding{Ordinal: o.Method == "ordinal"}, set.Of(d.Names())
	for _, c := range columns {
		code := encodeColumn{Name: c.Name, Levels: stated[c], Strict: o.Unseen == "error" || o.Unseen == "" && stated[c] != nil}
		if c.Name == d.Target {
			errs = append(errs, stage.Errorf("", "%q is the target, and classes need no encoding", c.Name))
		} else if code.Levels == nil {
			code.Levels, err = fitLevels(c)
			errs = append(errs, err)
		}
		for _, level := range code.Levels {
			if !t.Ordinal && taken[code.formatOutputName(level)] {
				errs = append(errs, table.Errorf("there is a column %q already", code.formatOutputName(level)))
			}
		}
		t.Columns = append(t.Columns, code)
	}
	return t, errors.Join(errs...)
}

type encoding struct {
	Ordinal bool           `cbor:"Ordinal"`
	Columns []encodeColumn `cbor:"Columns"`
}

type encodeColumn struct {
	Name   string   `cbor:"Name"`
	Levels []string `cbor:"Levels"`
	// Strict makes a value that is not a level an error.
	Strict bool `cbor:"Strict"`
	// Lenient makes it a missing value, so that a prediction loses that row only.
	Lenient bool `cbor:"Lenient,omitempty"`
}

func (e encodeColumn) formatOutputName(level string) string { return e.Name + "=" + level }

// Traits implements stage.TraitsProvider.
func (*encoding) Traits() stage.Traits { return stage.Traits{RowIndependent: true, ReadsTarget: true} }

func (t *encoding) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	var derived []table.Derived
	for _, e := range t.Columns {
		codes, err := e.computeCodes(env, d)
		if err != nil {
			return nil, err
		}
		if t.Ordinal {
			derived = append(derived, table.Derived{Column: codes, From: []string{codes.Name}})
			continue
		}
		if (len(derived)+len(e.Levels))*d.Len() > maxEncodedValues {
			return nil, table.Errorf("one-hot columns for %q would exceed the limit of %d values; use method: ordinal", e.Name, maxEncodedValues)
		}
		if err := table.CheckMemory("the table and its one-hot columns", d.Size()+(len(derived)+len(e.Levels))*d.Len()); err != nil {
			return nil, err
		}
		for i, level := range e.Levels {
			indicator := make([]float64, d.Len())
			for row, code := range codes.Values {
				if code == float64(i) {
					indicator[row] = 1
				} else if math.IsNaN(code) {
					indicator[row] = code
				}
			}
			derived = append(derived, table.Derived{Column: table.Numbers(e.formatOutputName(level), indicator), From: []string{codes.Name}})
		}
	}
	if t.Ordinal {
		return d.With(derived...), nil
	}
	return dataset.ExpandColumns(d, derived, false), nil
}

// computeCodes returns each value's position among the levels, or -1.
func (e encodeColumn) computeCodes(env *stage.Env, d *table.Dataset) (*table.Column, error) {
	c, err := dataset.FindColumn(d, e.Name)
	if err != nil {
		return nil, err
	}
	numeric := c.Kind == table.Number
	c = c.AsText()
	byText, byValue := make(map[string]int, len(e.Levels)), map[float64]int{}
	for i, level := range e.Levels {
		byText[level] = i + 1
		if v, err := strconv.ParseFloat(level, 64); err == nil {
			byValue[v] = i + 1
		}
	}
	recode := make([]float64, len(c.Levels))
	for i, level := range c.Levels {
		position := byText[level]
		if v, err := strconv.ParseFloat(level, 64); position == 0 && numeric && err == nil {
			position = byValue[v] // One file's 2 is another's 2.000.
		}
		recode[i] = float64(position - 1)
		if position == 0 && e.Lenient {
			recode[i] = math.NaN()
		}
	}
	codes, unseen := slices.Clone(c.Values), false
	for row, v := range codes {
		if math.IsNaN(v) {
			continue
		}
		codes[row] = recode[int(v)]
		if codes[row] < 0 && e.Strict {
			return nil, table.Errorf("%q in row %d is not a level of column %q, and `unseen: ignore` is not set%s",
				c.String(row), d.Rows[row].ID, c.Name, suggest.Hint(c.String(row), e.Levels))
		}
		unseen = unseen || codes[row] < 0
	}
	if unseen {
		env.Notef("Column %s has values that are not among its levels. They are encoded as none of them.", c.Name)
	}
	return table.Numbers(c.Name, codes), nil
}

// Narrow keeps all the levels of a column, so that the unused ones are not taken for unseen.
func (t *encoding) Narrow(required []string) (stage.Transform, []string) {
	pruned, isRequired := &encoding{Ordinal: t.Ordinal}, set.Of(required)
	for _, e := range t.Columns {
		outputs := []string{e.Name}
		if !t.Ordinal {
			outputs = nil
			for _, level := range e.Levels {
				outputs = append(outputs, e.formatOutputName(level))
			}
		}
		if slices.ContainsFunc(outputs, func(name string) bool { return isRequired[name] }) {
			e.Strict, e.Lenient = false, e.Strict || e.Lenient
			pruned.Columns, required = append(pruned.Columns, e), set.Union(set.Difference(required, outputs...), e.Name)
		}
	}
	if pruned.Columns == nil {
		return nil, required
	}
	return pruned, required
}
