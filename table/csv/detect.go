package csv

import (
	"bytes"
	"slices"
	"strings"

	"assay/table"
	"assay/table/internal/grid"
	"assay/table/number"
)

// Delimiters maps the name of each delimiter to its character.
var Delimiters = map[string]byte{"tab": '\t', "semicolon": ';', "pipe": '|', "comma": ',', "space": ' '}

// sample is the first rows of a file under one dialect.
type sample struct {
	dialect
	rows []grid.Row
	// starts holds where each row starts, and then where the last one ends.
	starts []position
}

type position struct{ offset, line int }

// sampleRows splits the start of head, which ends with a line end. It stops at an error,
// which is left for the parser to report.
func (d dialect) sampleRows(head []byte, from position, rows int) sample {
	s := sample{dialect: d}
	at := from
	for at.offset < len(head) && len(s.rows) < rows {
		row, next := grid.Row{Line: at.line}, at
		for last := false; !last; {
			c, err := d.readCell(head, next.offset)
			if err != nil {
				s.starts = append(s.starts, at)
				return s
			}
			row.IsFirstQuoted = row.IsFirstQuoted || c.quoted && row.Cells == nil
			if len(row.Cells) <= 2*table.MaxColumns {
				row.Cells = append(row.Cells, string(c.text))
			}
			next, last = position{c.next, next.line + c.breaks}, c.last
		}
		if row.Span() > 0 {
			s.rows, s.starts = append(s.rows, row), append(s.starts, at)
		}
		at = position{next.offset, next.line + 1}
	}
	s.starts = append(s.starts, at)
	return s
}

// countConsistentRows returns how many rows have the most common count of cells above one.
func (s sample) countConsistentRows() int {
	counts, most := map[int]int{}, 0
	for _, r := range s.rows {
		if n := len(r.Cells); n > 1 {
			counts[n]++
			most = max(most, counts[n])
		}
	}
	return most
}

// detectDialect returns the first rows under the dialect that they fit best.
func detectDialect(head []byte, o Options) sample {
	d, from := dialect{Delimiters[o.Delimiter], detectLineEnd(head)}, position{line: 1}
	if line, _, _ := bytes.Cut(head, []byte{d.eol}); bytes.HasPrefix(line, []byte("sep=")) && len(bytes.TrimRight(line, "\r")) == 5 {
		from = (position{len(line) + 1, 2})
		if d.delimiter == 0 && bytes.ContainsAny(line[4:5], "\t;|, ") { // Excel's hint.
			d.delimiter = line[4]
		}
	}
	if o.Header == 0 {
		from = skipComments(head, from, d.eol)
	}
	if d.delimiter != 0 {
		return d.sampleRows(head, from, o.SampleRows())
	}
	// The comma comes last because it also stands within numbers and names.
	var best sample
	for _, d.delimiter = range []byte("\t;|,") {
		if bytes.IndexByte(head, d.delimiter) < 0 && d.delimiter != ',' {
			continue
		}
		if s := d.sampleRows(head, from, o.SampleRows()); best.starts == nil || s.countConsistentRows() > best.countConsistentRows() {
			best = s
		}
	}
	if 2*best.countConsistentRows() > len(best.rows) {
		return best
	}
	d.delimiter = ' '
	if s := d.sampleRows(head, from, o.SampleRows()); 2*s.countConsistentRows() > len(s.rows) && (len(best.rows) == 0 || endsWithNumbers(s.rows)) {
		return s
	}
	if best.countConsistentRows() == 0 {
		d.delimiter = ','
		return d.sampleRows(head, from, o.SampleRows())
	}
	return best
}

// endsWithNumbers tells columns that are separated by spaces from one column of phrases.
func endsWithNumbers(rows []grid.Row) bool {
	const maxFootnotes = 4
	return slices.ContainsFunc(rows[max(len(rows)-maxFootnotes-1, len(rows)/2):], func(r grid.Row) bool {
		return len(slices.DeleteFunc(slices.Clone(r.Cells), func(cell string) bool {
			_, _, ok := number.ParseLoosely(cell, '.')
			return !ok
		})) >= 2
	})
}

// detectLineEnd returns the byte that ends lines, which is a carriage return on old Macs.
func detectLineEnd(head []byte) byte {
	if bytes.Count(head, []byte("\r"))-bytes.Count(head, []byte("\r\n")) > bytes.Count(head, []byte("\n")) {
		return '\r'
	}
	return '\n'
}

// detectDecimalMark returns the mark that most of the numbers in rows show, or 0.
func detectDecimalMark(rows []grid.Row, delimiter byte) byte {
	var points, commas, ambiguous int
	for _, r := range rows {
		for _, cell := range r.Cells {
			if !strings.ContainsAny(cell, ".,") || points+commas > 1000 {
				continue
			}
			switch number.Mark(cell) {
			case '.':
				points++
			case ',':
				commas++
			default:
				if _, _, ok := number.Parse([]byte(cell), ','); ok {
					ambiguous++
				}
			}
		}
	}
	switch {
	case commas > points, points == 0 && ambiguous > 0 && delimiter == ';':
		return ','
	case points > 0:
		return '.'
	}
	return 0
}

// isCommentLine reports whether a line starts with a #, other than as in a sample named #12.
func isCommentLine(line []byte) bool {
	return len(line) > 0 && line[0] == '#' && (len(line) == 1 || line[1]-'0' > 9)
}

// holdsOnlyComments reports whether every line of text is a comment or is empty.
func holdsOnlyComments(text []byte, eol byte) bool {
	for line := range bytes.SplitSeq(text, []byte{eol}) {
		if !isCommentLine(line) && len(table.Trim(line)) > 0 {
			return false
		}
	}
	return true
}

// skipComments returns the position after the comment lines at from. If numbers follow
// them directly, the last may be the header, and is not skipped.
func skipComments(head []byte, from position, eol byte) position {
	at, lastComment := from, from
	for at.offset < len(head) {
		line, _, _ := bytes.Cut(head[at.offset:], []byte{eol})
		if isCommentLine(line) {
			lastComment = at
		} else if len(table.Trim(line)) > 0 {
			if !slices.ContainsFunc(bytes.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("\t;|, \r\"", r) }), isNumberField) {
				return at
			}
			return lastComment
		}
		at = position{at.offset + len(line) + 1, at.line + 1}
	}
	return from
}

func isNumberField(field []byte) bool {
	_, _, ok := number.Parse(field, '.')
	return ok
}
