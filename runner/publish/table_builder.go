package publish

import (
	"cmp"
	"math"
	"slices"

	"assay/table"
)

// tableBuilder builds a table one value at a time, in the order of its columns.
type tableBuilder struct {
	table.Table
	levels []map[string]float64
	next   int
}

// newTableBuilder starts a table with a column for each axis, and then the named ones.
func newTableBuilder(axes []string, names ...string) *tableBuilder {
	r := &tableBuilder{}
	for _, name := range slices.Concat(axes, names) {
		r.Columns, r.levels = append(r.Columns, &table.Column{Name: name}), append(r.levels, map[string]float64{"": math.NaN()})
	}
	return r
}

func (r *tableBuilder) reserveRows(rowCount int) *tableBuilder {
	for _, c := range r.Columns {
		c.Values = slices.Grow(c.Values, rowCount)
	}
	return r
}

func (r *tableBuilder) addNumbers(values ...float64) *tableBuilder {
	for _, v := range values {
		c := r.Columns[r.next]
		c.Values = append(c.Values, v)
		r.next++
		if r.next == len(r.Columns) {
			r.next = 0
		}
	}
	return r
}

func (r *tableBuilder) addText(texts ...string) *tableBuilder {
	for _, s := range texts {
		c := r.Columns[r.next]
		code, ok := r.levels[r.next][s]
		c.Kind = table.Text
		if !ok {
			code = float64(len(c.Levels))
			r.levels[r.next][s], c.Levels = code, append(c.Levels, s)
		}
		r.addNumbers(code)
	}
	return r
}

// addFlag adds "yes", or a missing value.
func (r *tableBuilder) addFlag(set bool) *tableBuilder {
	if set {
		return r.addText("yes")
	}
	return r.addText("")
}

// formatMissingAsNaN writes NaN for a column's missing values, which would be empty.
func (r *tableBuilder) formatMissingAsNaN(name string) {
	c := r.Column(name)
	if !slices.ContainsFunc(c.Values, math.IsNaN) {
		return
	}
	texts := make([]string, c.Len())
	for i := range texts {
		texts[i] = cmp.Or(c.String(i), "NaN")
	}
	*c = *table.Strings(name, texts)
}

// dropEmptyColumns removes those of the named columns that hold nothing.
func (r *tableBuilder) dropEmptyColumns(names ...string) {
	r.Columns = slices.DeleteFunc(r.Columns, func(c *table.Column) bool {
		return slices.Contains(names, c.Name) && len(c.Levels) == 0
	})
}
