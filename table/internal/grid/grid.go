// Package grid finds the header in the first rows of a sheet or a delimited file, and
// reads the table in a sheet.
package grid

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay/table"
	"assay/table/number"
)

// Row is a row that is not empty, with its cells trimmed.
type Row struct {
	// Line counts from 1.
	Line  int
	Cells []string
	// IsFirstQuoted is set if a text file has quotes around the first cell.
	IsFirstQuoted bool
	// isMergedUp is set if a cell is merged with the one above it.
	isMergedUp bool
}

// getCell returns cell j, or "" if the row has none.
func (r Row) getCell(j int) string {
	if j < 0 || j >= len(r.Cells) {
		return ""
	}
	return r.Cells[j]
}

// Span returns the count of cells up to the last that is not empty.
func (r Row) Span() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1] == "" {
		n--
	}
	return n
}

func (r Row) countFilled() int {
	n := 0
	for _, cell := range r.Cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func isNumber(cell string) bool {
	_, _, point := number.ParseLoosely(cell, '.')
	return point || strings.Contains(cell, ",") && number.Mark(cell) == ','
}

func (r Row) hasNumber() bool { return slices.ContainsFunc(r.Cells, isNumber) }

// Options says what is known of the layout.
type Options struct {
	// Header is the line that holds the names, or 0 to look for it.
	Header int
	// Names replaces the header's names. If Header is 0, there is no header.
	Names []string
	// Units says that a row of units follows the names.
	Units bool
}

// SampleRows returns how many rows Find should be given.
func (o Options) SampleRows() int { return o.Header + 200 }

// Layout is where a table starts, and what its columns are called.
type Layout struct {
	Names, Units []string
	// Header is the line of the names, or 0.
	Header int
	// Skip counts the given rows that come before the data.
	Skip int
	// startLine is the table's first line, if it was found under a title.
	startLine int
	// lastHeaderLine is set for a header of several rows, and widthLine for a row of column widths.
	lastHeaderLine, widthLine int
}

// Raw returns the table, with no cells yet.
func (l Layout) Raw() *table.Raw {
	raw := &table.Raw{Columns: make([]*table.Cells, len(l.Names))}
	for j, name := range l.Names {
		raw.Columns[j] = &table.Cells{Name: name}
		if j < len(l.Units) {
			raw.Columns[j].Unit = strings.Trim(l.Units[j], "()[]（）")
		}
	}
	if l.Header > 0 {
		raw.Describe("header", "line "+strconv.Itoa(l.Header))
	}
	if l.startLine > 0 {
		raw.Notes = append(raw.Notes, fmt.Sprintf("The table is taken to start in line %d, and what is above for a title. `header` gives another line.", l.startLine))
	}
	if l.lastHeaderLine > 0 {
		raw.Notes = append(raw.Notes, fmt.Sprintf("The column names are taken from lines %d to %d.", l.Header, l.lastHeaderLine))
	}
	if l.widthLine > 0 {
		raw.Notes = append(raw.Notes, fmt.Sprintf("Line %d gives the columns' widths, and is left out.", l.widthLine))
	}
	return raw
}

// Find returns the layout of a table that starts with the given rows.
func (o Options) Find(rows []Row) (Layout, error) {
	if len(rows) == 0 {
		return Layout{}, table.Errorf("there is no table: the file is empty")
	}
	if o.Names == nil {
		rows = alignHeader(rows)
	}
	var l Layout
	first := findTableStart(rows)
	if o.Header > 0 {
		first = slices.IndexFunc(rows, func(r Row) bool { return r.Line == o.Header })
		if first < 0 {
			return l, table.Errorf("`header` is %d, but that line is empty or past the end", o.Header)
		}
	}
	last := first
	if o.Names == nil {
		first, last = o.findHeaderRows(rows, first)
	}
	if o.Header == 0 && o.Names == nil && last == first && first+1 < len(rows) && isData(rows[first], rows[first+1]) {
		return l, table.Errorf("line %d holds numbers where the column names should be; if there is no header, list the columns under `names`, and if those are the names, say `header: %[1]d`", rows[first].Line)
	}
	if first > 0 && o.Header == 0 {
		l.startLine = rows[first].Line
	}
	width := rows[first].Span()
	for _, r := range rows[first:] {
		width = max(width, min(r.Span(), len(rows[first].Cells)))
	}
	l.Names, l.Skip = slices.Clone(rows[first].Cells[:width]), first
	if o.Header > 0 || o.Names == nil {
		l.Header, l.Skip = rows[first].Line, last+1
		l.Names[0] = strings.TrimPrefix(l.Names[0], "# ") // As NumPy writes a header.
	}
	if last > first {
		l.Names, l.Units = joinHeaderRows(rows[first:last+1], width)
		l.lastHeaderLine = rows[last].Line
	}
	if l.Header > 0 && l.Skip < len(rows) && isWidthRow(rows[l.Skip]) && !o.Units {
		l.widthLine = rows[l.Skip].Line
		l.Skip++
	}
	if o.Names != nil {
		if len(o.Names) < width || len(o.Names) > len(rows[first].Cells) {
			return l, table.Errorf("`names` lists %d columns, but line %d has %d", len(o.Names), rows[first].Line, width)
		}
		l.Names = o.Names
	}
	if o.Units && l.Skip < len(rows) {
		l.Units = rows[l.Skip].Cells
		l.Skip++
	}
	return l, table.CheckSize(0, len(l.Names))
}

// findTableStart returns the first row that is not a title or a comment.
func findTableStart(rows []Row) int {
	fills, spans := make([]int, len(rows)), make([]int, len(rows))
	for i, r := range rows {
		fills[i], spans[i] = r.countFilled(), r.Span()
		if r.Cells[0] == "" { // A header often gives the column of row names no name.
			fills[i]++
		}
	}
	// A row of widths follows the names, whatever is above them.
	if i := slices.IndexFunc(rows, isWidthRow); i > 0 && !slices.ContainsFunc(rows[:i], func(r Row) bool { return r.hasNumber() && !isComment(r) }) {
		return i - 1
	}
	usualFill, usualSpan := findLateMedian(fills), findLateMedian(spans)
	first := -1
	for i, r := range rows {
		if 2*fills[i] <= usualFill || len(r.Cells) < usualSpan {
			continue
		}
		if first >= 0 && r.hasNumber() {
			break
		}
		// A fuller row of words just above the numbers shows that the earlier one was a title.
		fuller := first >= 0 && fills[i] > fills[first] && i+1 < len(rows) && rows[i+1].hasNumber()
		if first < 0 || fuller || isComment(rows[first]) && i+1 < len(rows) && rows[i+1].hasNumber() {
			first = i
		}
	}
	first = max(first, 0)
	return first + countMetadataRows(rows[first:])
}

// countMetadataRows returns the number of rows before the names, where those rows hold numbers
// and are wider than the table, as a station's coordinates or a logger's settings are. Else it is 0.
func countMetadataRows(rows []Row) int {
	width := rows[len(rows)-1].Span()
	header := slices.IndexFunc(rows, func(r Row) bool { return r.Span() <= width && (r.hasNumber() || r.countFilled() == width) })
	if header < 0 || rows[header].hasNumber() || !rows[len(rows)-1].hasNumber() ||
		!slices.ContainsFunc(rows[:header], Row.hasNumber) || slices.ContainsFunc(rows[header:], func(r Row) bool { return r.Span() > width }) {
		return 0
	}
	return header
}

func isComment(r Row) bool { return len(r.Cells[0]) > 1 && r.Cells[0][0] == '#' }

// findLateMedian returns the middle of the later half of values, where titles are unlikely.
func findLateMedian(values []int) int {
	sorted := slices.Sorted(slices.Values(values[len(values)/2:]))
	return sorted[(len(sorted)-1)/2]
}

// isData reports whether r has a number wherever the next row has one.
func isData(r, next Row) bool {
	both := 0
	for j, cell := range next.Cells[:min(len(next.Cells), len(r.Cells))] {
		if isNumber(cell) && r.Cells[j] != "" {
			both++
			if !isNumber(r.Cells[j]) {
				return false
			}
		}
	}
	return both > 0
}
