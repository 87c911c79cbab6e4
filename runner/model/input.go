package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/table"
	"assay/table/number"
)

// input is the columns of a raw table that a model needs, as its pipeline expects them.
type input struct {
	columns *table.Table
	// reasons says of each row why it cannot be predicted, if one of its values shows that.
	reasons *textColumnBuilder
	// absent has an error for each column that the table lacks. Its values are missing.
	absent   []error
	warnings []string
}

func (m *Model) matchInputs(raw *table.Table) (*input, error) {
	in := &input{columns: table.New(), reasons: newTextColumnBuilder(raw.Len())}
	var errs []error
	for _, expected := range m.Inputs {
		c, err := raw.Find(expected.Name)
		if err != nil {
			c = &table.Column{Kind: expected.Kind, Values: slices.Repeat([]float64{math.NaN()}, raw.Len())}
			lacking := table.Errorf("the model needs a column that the data lack: %w", err)
			if slices.Contains(m.Carried, expected.Name) {
				errs = append(errs, lacking) // Nothing can impute a group or an order.
			}
			in.absent = append(in.absent, lacking)
			in.warnings = append(in.warnings, fmt.Sprintf("%s is missing in every row: %v", expected.Name, err))
		}
		if c, err = in.convertColumn(c, expected); err != nil {
			errs = append(errs, err)
			continue
		}
		c = c.Renamed(expected.Name)
		c.Unit, in.columns.Columns = expected.Unit, append(in.columns.Columns, c)
	}
	return in, errors.Join(errs...)
}

// convertColumn returns c in the kind and the unit of the training column.
func (in *input) convertColumn(c, expected *table.Column) (*table.Column, error) {
	switch {
	case c.Kind == expected.Kind:
	case expected.Kind == table.Text:
		c = c.AsText()
	case expected.Kind == table.Number && c.Kind == table.Text:
		c = in.parseNumbers(c)
	default:
		return nil, table.Errorf("column %q holds %s, but held %s in training", c.Name, c.Kind, expected.Kind)
	}
	out, isConverted, err := c.ConvertUnit(expected.Unit)
	if err != nil {
		return nil, table.Errorf("column %q is in %s, but was in %s in training: %w", c.Name, c.Unit, expected.Unit, err)
	}
	if isConverted {
		in.warnings = append(in.warnings, fmt.Sprintf("%s was converted from %s to %s, its unit in training", c.Name, c.Unit, expected.Unit))
	}
	return out, nil
}

// parseNumbers reads a column in which some cells are not numbers. Only their rows are lost.
func (in *input) parseNumbers(c *table.Column) *table.Column {
	marks := map[byte]int{}
	for _, level := range c.Levels {
		marks[number.Mark(level)]++
	}
	point := byte('.')
	if marks[','] > marks['.'] {
		point = ','
	}
	values, reasons := make([]float64, len(c.Levels)), make([]string, len(c.Levels))
	for k, level := range c.Levels {
		var ok bool
		values[k], _, ok = number.ParseLoosely(level, point)
		if undecided := marks[point] == 0 && strings.Contains(level, ","); !ok || undecided { // 1,234 has two readings.
			values[k] = math.NaN()
			if !table.IsMissingToken(level) {
				reasons[k] = fmt.Sprintf("%s is %q, not a number", c.Name, level)
			}
		}
	}
	out := &table.Column{Name: c.Name, Unit: c.Unit, Values: slices.Clone(c.Values)}
	for i, code := range c.Values {
		if c.Missing(i) {
			continue
		}
		out.Values[i] = values[int(code)]
		if reason := reasons[int(code)]; reason != "" && !in.reasons.isSet(i) {
			in.reasons.setText(i, reason)
		}
	}
	return out
}

// explainMissing explains a feature that has no value in a row.
func (in *input) explainMissing(feature string, row int) string {
	suspects := in.columns.Columns
	if c := in.columns.Column(feature); c != nil {
		suspects = append([]*table.Column{c}, suspects...)
	}
	for _, c := range suspects {
		if c.Missing(row) {
			return c.Name + " is missing"
		} else if math.IsInf(c.Values[row], 0) {
			return c.Name + " is infinite"
		}
	}
	return feature + " cannot be computed: a window is incomplete, a formula is undefined or a category is new"
}
