package table

import (
	"math"
	"slices"

	"assay/table/number"
)

// Stack puts tables one below another, matching columns by their exact names. A
// table that lacks a column gives it missing cells. A column whose kinds differ
// becomes Text.
func Stack(tables ...*Table) *Table {
	if len(tables) == 1 {
		return New(tables[0].Columns...)
	}
	var names []string
	parts, lengths := map[string][]*Column{}, make([]int, len(tables))
	for i, t := range tables {
		lengths[i] = t.Len()
		for _, c := range t.Columns {
			if parts[c.Name] == nil {
				names, parts[c.Name] = append(names, c.Name), make([]*Column, len(tables))
			}
			parts[c.Name][i] = c
		}
	}
	out := &Table{}
	for _, name := range names {
		out.Columns = append(out.Columns, stackColumn(name, parts[name], lengths))
	}
	return out
}

func stackColumn(name string, parts []*Column, lengths []int) *Column {
	var out *Column
	for _, c := range parts {
		switch {
		case c == nil:
		case out == nil:
			out = &Column{Name: name, Unit: c.Unit, Kind: c.Kind}
		case c.Kind != out.Kind:
			out.Kind = Text
		}
	}
	StackInto(out, parts, lengths)
	return out
}

// StackInto fills out, which has a kind but no cells yet, with parts one below another.
// A nil part gives as many missing cells as its entry in lengths. Unless out is Text,
// each part has its kind or is all missing. The capacity of out.Values is used if it suffices.
func StackInto(out *Column, parts []*Column, lengths []int) {
	total := 0
	for _, n := range lengths {
		total += n
	}
	out.Values = slices.Grow(out.Values[:0], total)[:total]
	at, levels := 0, map[string]float64{}
	for i, c := range parts {
		values := out.Values[at : at+lengths[i]]
		switch {
		case c == nil:
			for j := range values {
				values[j] = math.NaN()
			}
		case out.Kind == Text:
			out.recodeLevels(values, c.AsText(), levels)
		default:
			copy(values, c.Values)
			if c.Styles != nil && out.Styles == nil {
				out.Styles = make([]number.Style, total)
			}
			if c.Styles != nil {
				copy(out.Styles[at:at+lengths[i]], c.Styles)
			}
		}
		at += lengths[i]
	}
}

// recodeLevels fills values with the cells of from, as indices into c's levels.
func (c *Column) recodeLevels(values []float64, from *Column, levels map[string]float64) {
	codes := make([]float64, len(from.Levels))
	for k, level := range from.Levels {
		code, ok := levels[level]
		if !ok {
			code = float64(len(c.Levels))
			levels[level], c.Levels = code, append(c.Levels, level)
		}
		codes[k] = code
	}
	for j, v := range from.Values {
		values[j] = v
		if !math.IsNaN(v) {
			values[j] = codes[int(v)]
		}
	}
}
