package model

import (
	"math"
	"sync"

	"assay/table"
)

// textColumnBuilder builds a text column. Few rows have a value, and few values
// differ. Goroutines may work on separate rows.
type textColumnBuilder struct {
	values []float64
	mu     sync.Mutex
	levels []string
	codes  map[string]float64
}

func newTextColumnBuilder(rows int) *textColumnBuilder {
	r := &textColumnBuilder{values: make([]float64, rows), codes: map[string]float64{}}
	for i := range r.values {
		r.values[i] = math.NaN()
	}
	return r
}

func (r *textColumnBuilder) isSet(row int) bool { return !math.IsNaN(r.values[row]) }

func (r *textColumnBuilder) setText(row int, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	code, ok := r.codes[text]
	if !ok {
		code = float64(len(r.levels))
		r.codes[text], r.levels = code, append(r.levels, text)
	}
	r.values[row] = code
}

// setLists gives each row from lo onwards its list, unless that is empty.
func (r *textColumnBuilder) setLists(lo int, lists []nameList) {
	for i, list := range lists {
		if list.count > 0 {
			r.setText(lo+i, list.text)
		}
	}
}

// buildColumn numbers the levels in the order of the rows, and not that of the goroutines,
// since a LAS file shows the numbers.
func (r *textColumnBuilder) buildColumn(name string) *table.Column {
	c := &table.Column{Name: name, Kind: table.Text, Values: r.values}
	renumbered := make([]int, len(r.levels)) // One more than each level's new code.
	for i, code := range r.values {
		if math.IsNaN(code) {
			continue
		}
		if renumbered[int(code)] == 0 {
			c.Levels = append(c.Levels, r.levels[int(code)])
			renumbered[int(code)] = len(c.Levels)
		}
		c.Values[i] = float64(renumbered[int(code)] - 1)
	}
	return c
}

// maxListedNames keeps a row's flag short.
const maxListedNames = 3

type nameList struct {
	text  string
	count int
}

func (l *nameList) addName(name string) {
	l.count++
	switch {
	case l.count == 1:
		l.text = name
	case l.count <= maxListedNames:
		l.text += ", " + name
	case l.count == maxListedNames+1:
		l.text += " and more"
	}
}
