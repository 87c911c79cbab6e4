package plot

import (
	"fmt"
	"slices"
	"strings"
)

// syntheticMark stands for generated data among the reasons for a leak mark.
const syntheticMark = "\x00synthetic"

// listMarks returns the reasons why the cell's results may mislead.
func (c *cell) listMarks() []string {
	if c.Synthetic {
		return append(slices.Clip(c.Leaks), syntheticMark)
	}
	return c.Leaks
}

// addMarks writes the selection's footnotes. One that holds for only some panels, series
// or positions has a symbol, which their labels get too. One that cuts across
// those names its cells.
func (s *selection) addMarks(l *layout) {
	var reasons nameIndex
	for _, c := range s.cells {
		for _, reason := range c.listMarks() {
			reasons.add(reason)
		}
	}
	// Leaks that hold for the same cells share a footnote.
	var sets nameIndex
	var notes [][]string
	for _, reason := range reasons.names {
		has := make([]bool, len(s.cells))
		for i, c := range s.cells {
			has[i] = slices.Contains(c.listMarks(), reason)
		}
		i := sets.add(fmt.Sprint(reason == syntheticMark, has))
		if i == len(notes) {
			notes = append(notes, nil)
		}
		notes[i] = append(notes[i], reason)
	}

	symbols := 0
	for _, reasons := range notes {
		text := s.Translatef("Leak: %s.", strings.Join(reasons, "; "))
		if reasons[0] == syntheticMark {
			text = s.Translate("Synthetic: the data are generated, not measured.")
		}
		hasMark := func(c *cell) bool { return slices.Contains(c.listMarks(), reasons[0]) }
		marked := slices.DeleteFunc(slices.Clone(s.cells), func(c *cell) bool { return !hasMark(c) })
		symbol := strings.Repeat([]string{"†", "‡", "§", "¶"}[symbols%4], 1+symbols/4)
		switch {
		case len(marked) == len(s.cells):
		case appendSymbol(s.cells, s.panels, func(c *cell) int { return c.panel }, hasMark, symbol),
			appendSymbol(s.cells, s.series, func(c *cell) int { return c.series }, hasMark, symbol),
			appendSymbol(s.cells, s.positions, func(c *cell) int { return c.x }, hasMark, symbol):
			text, symbols = symbol+" "+text, symbols+1
		default:
			text = s.JoinSentences(text, s.Translatef("This holds for %s.", strings.Join(l.describeCells(marked, s.cells), "; ")))
		}
		s.marks = append(s.marks, text)
	}
}

// describeCells names some of a figure's cells, by as few axes as distinguish them.
func (l *layout) describeCells(some, all []*cell) (names []string) {
	rest := slices.DeleteFunc(slices.Clone(all), func(c *cell) bool { return slices.Contains(some, c) })
	axes := slices.Concat(l.x, l.series, l.panels)
	for i := len(axes) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(axes), i, i+1); len(groupCells(some, fewer))+len(groupCells(rest, fewer)) == len(groupCells(all, fewer)) {
			axes = fewer
		}
	}
	for _, same := range groupCells(some, axes) {
		names = append(names, l.formatLabel(same[0], axes))
	}
	return names
}

// appendSymbol adds symbol to the names of the indexes whose cells have a mark. It does
// nothing, and returns false, if some index has cells both with and without.
func appendSymbol(cells []*cell, names []string, getIndex func(*cell) int, hasMark func(*cell) bool, symbol string) bool {
	marked := map[int]bool{}
	for _, c := range cells {
		if previous, seen := marked[getIndex(c)]; seen && previous != hasMark(c) {
			return false
		}
		marked[getIndex(c)] = hasMark(c)
	}
	for i := range names {
		if marked[i] {
			names[i] += " " + symbol
		}
	}
	return true
}
