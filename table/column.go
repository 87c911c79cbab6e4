package table

import (
	"math"
	"slices"
	"time"

	"assay/learn/fold"
	"assay/table/number"
)

// Kind is the type of a column's cells.
type Kind uint8

// The kinds of column.
const (
	Number Kind = iota
	Text
	Time
)

// Day is the length of a day in a Time column's values.
const Day = 86400

func (k Kind) String() string { return [...]string{"number", "text", "time"}[k] }

// Column is a named list of cells of one kind. Tables share columns, so a column
// is never changed once it is in one.
type Column struct {
	Name string `cbor:"Name"`
	Unit string `cbor:"Unit"`
	Kind Kind   `cbor:"Kind"`
	// Values holds each cell: the number, the index into Levels, or the seconds
	// since 1970 in UTC. A missing cell is NaN.
	Values []float64 `cbor:"Values"`
	// Levels holds the distinct texts of a Text column. Some may be unused.
	Levels []string `cbor:"Levels"`
	// Styles says how a file formatted each cell of a Number column. It is nil if every
	// cell is in its shortest form.
	Styles []number.Style `cbor:"Styles,omitempty"`
}

// Numbers returns a column that holds values.
func Numbers(name string, values []float64) *Column {
	return &Column{Name: name, Values: values}
}

// Ints returns a column of integers.
func Ints[T ~int | ~int32](name string, values []T) *Column {
	c := &Column{Name: name, Values: make([]float64, len(values))}
	for i, v := range values {
		c.Values[i] = float64(v)
	}
	return c
}

// Booleans returns a text column of yes and no.
func Booleans(name string, values []bool) *Column {
	c := &Column{Name: name, Kind: Text, Values: make([]float64, len(values)), Levels: []string{"no", "yes"}}
	for i, v := range values {
		if v {
			c.Values[i] = 1
		}
	}
	return c
}

// Ordinals returns a column that counts from 1 to n.
func Ordinals(name string, n int) *Column { return Ints(name, fold.Sequence(n + 1)[1:]) }

// Strings returns a Text column, with levels in order of first appearance. An
// empty string is a missing cell.
func Strings(name string, cells []string) *Column {
	c := &Column{Name: name, Kind: Text, Values: make([]float64, len(cells))}
	index := map[string]float64{"": math.NaN()}
	for i, s := range cells {
		code, ok := index[s]
		if !ok {
			code = float64(len(c.Levels))
			index[s] = code
			c.Levels = append(c.Levels, s)
		}
		c.Values[i] = code
	}
	return c
}

// Len returns the number of cells.
func (c *Column) Len() int { return len(c.Values) }

// Missing reports whether cell i is empty.
func (c *Column) Missing(i int) bool { return math.IsNaN(c.Values[i]) }

// AllMissing reports whether every cell is missing. Such a column's kind is a guess.
func (c *Column) AllMissing() bool {
	return !slices.ContainsFunc(c.Values, func(v float64) bool { return !math.IsNaN(v) })
}

// String returns cell i as text, and "" for a missing cell. A number that was
// read from a file is formatted as it was there.
func (c *Column) String(i int) string {
	v := c.Values[i]
	switch {
	case math.IsNaN(v):
		return ""
	case c.Kind == Text:
		return c.Levels[int(v)]
	case c.Kind == Time:
		return FormatTime(v)
	}
	var scratch [32]byte
	return string(c.Style(i).Append(scratch[:0], v))
}

// Style returns how the number in cell i is formatted.
func (c *Column) Style(i int) number.Style {
	if len(c.Styles) != len(c.Values) {
		return 0
	}
	return c.Styles[i]
}

// Take copies the given cells, in the given order. Row -1 gives a missing cell.
func (c *Column) Take(rows []int) *Column {
	out := *c
	out.Values = make([]float64, len(rows))
	for i, r := range rows {
		if r < 0 {
			out.Values[i] = math.NaN()
		} else {
			out.Values[i] = c.Values[r]
		}
	}
	out.Styles = nil
	if c.Styles != nil && len(c.Styles) == len(c.Values) {
		out.Styles = make([]number.Style, len(rows))
		for i, r := range rows {
			if r >= 0 {
				out.Styles[i] = c.Styles[r]
			}
		}
	}
	return &out
}

// Renamed returns the column under another name.
func (c *Column) Renamed(name string) *Column {
	out := *c
	out.Name = name
	return &out
}

// AsText returns the column with each cell as the text that String gives.
func (c *Column) AsText() *Column {
	if c.Kind == Text {
		return c
	}
	cells := make([]string, c.Len())
	for i := range cells {
		cells[i] = c.String(i)
	}
	return Strings(c.Name, cells)
}

// FormatNumber returns the shortest text that reads back as v.
func FormatNumber(v float64) string {
	var scratch [32]byte
	return string(number.Style(0).Append(scratch[:0], v))
}

// FormatTime returns a Time cell in ISO 8601, without the time of day at midnight.
func FormatTime(seconds float64) string {
	t := time.UnixMilli(int64(math.Round(seconds * 1000))).UTC()
	if math.Mod(seconds, Day) == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02 15:04:05.999")
}
