package csv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/internal/par"
	"assay/internal/plural"
	"assay/table"
	"assay/table/internal/charset"
	"assay/table/internal/clean"
	"assay/table/number"
)

// parser is one worker. Its texts are numbered its own way until the end.
type parser struct {
	dialect
	out      number.Row
	encoding charset.Charset
	texts    []table.Cells
}

// readBody fills raw's columns from the rest of the stream.
func readBody(ctx context.Context, in *source, raw *table.Raw, encoding charset.Charset) error {
	workers := par.Limit(ctx)
	if in.ended {
		workers = 1
	}
	parsers := make([]*parser, workers)
	err := par.For(ctx, workers, func(_, i int) error {
		p := &parser{dialect: in.dialect, encoding: encoding, texts: make([]table.Cells, in.columns)}
		// Seen is written for every cell, so it gets enough capacity to share no cache line.
		p.out = number.Row{Point: cmp.Or(raw.Point, '.'), Delimiter: in.delimiter, EOL: in.eol, Seen: make([]number.Style, in.columns, in.columns+64)}
		parsers[i] = p
		for b, text := in.nextBlock(nil); b != nil && ctx.Err() == nil; b, text = in.nextBlock(text) {
			b.parser, b.err = p, p.parseBlock(b, text)
			if b.err != nil {
				in.stopReading()
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	rows := 0
	var footnoteLines []int
	for _, b := range in.blocks {
		if b.err != nil {
			return b.err
		}
		rows, footnoteLines = rows+b.rows, append(footnoteLines, b.footnoteLines...)
	}
	if footnoteLines != nil {
		raw.Notes = append(raw.Notes, fmt.Sprintf("Notes are left out: %s, from line %d.", plural.Count(len(footnoteLines), "line"), footnoteLines[0]))
	}
	blocks := in.blocks
	raw.Where = func(row int) string { return "line " + strconv.Itoa(findLine(blocks, row)) }
	if rows == 0 {
		return nil
	}
	combined := blocks[0].slab
	if combined.rows < rows {
		combined = newSlab(rows, in.columns)
	}
	return par.For(ctx, in.columns, func(_, j int) error {
		gatherColumn(raw.Columns[j], j, blocks, parsers, combined, rows)
		return nil
	})
}

// gatherColumn makes column j of the blocks one run in whole. Where there were no empty rows
// and one slab was enough, its cells are in place already.
func gatherColumn(c *table.Cells, j int, blocks []*block, parsers []*parser, combined *slab, rows int) {
	start := j * combined.rows
	c.Values = combined.values[start : start+rows : start+rows]
	offsets := make([]float64, len(parsers))
	for i, p := range parsers {
		if p.out.Seen[j] != 0 {
			c.Styles = combined.styles[start : start+rows : start+rows]
		}
		offsets[i], c.Texts = float64(len(c.Texts)), append(c.Texts, p.texts[j].Texts...)
	}
	at := 0
	for _, b := range blocks {
		if from := j*b.slab.rows + b.first; b.slab != combined || b.first != at {
			copy(c.Values[at:], b.slab.values[from:from+b.rows])
			if c.Styles != nil {
				copy(c.Styles[at:], b.slab.styles[from:from+b.rows])
			}
		}
		if offset := offsets[slices.Index(parsers, b.parser)]; offset > 0 {
			for i := at; i < at+b.rows; i++ {
				if c.Styles[i] == number.Reserved {
					c.Values[i] += offset
				}
			}
		}
		at += b.rows
	}
}

func findLine(blocks []*block, row int) int {
	for ; row >= blocks[0].rows; blocks = blocks[1:] {
		row -= blocks[0].rows
	}
	line := 0
	for _, known := range blocks[0].lines {
		if known.row <= row {
			line = known.line + row - known.row
		}
	}
	return line
}

// parseBlock reads text, which ends with a line end, into b's rows.
func (p *parser) parseBlock(b *block, text []byte) error {
	line := b.lines[0].line
	p.out.Values, p.out.Styles, p.out.Stride = b.slab.values, b.slab.styles, b.slab.rows
	for at := 0; at < len(text); {
		next, lines, filled, err := p.parseRecord(text, at, line, b.first+b.rows)
		if err != nil {
			length := bytes.IndexByte(text[at:], p.eol)
			if !p.isFootnote(text[at : at+length]) {
				return err
			}
			for j := range p.texts {
				p.out.Styles[j*p.out.Stride+b.first+b.rows] = 0 // The next record reuses the row.
			}
			next, lines, b.footnoteLines = at+length+1, 1, append(b.footnoteLines, line)
		}
		at, line = next, line+lines
		if filled {
			b.rows++
		}
		if lines > 1 || !filled {
			if last := len(b.lines) - 1; b.lines[last].row == b.rows {
				b.lines = b.lines[:last]
			}
			b.lines = append(b.lines, rowLine{b.rows, line})
		}
	}
	return nil
}

// parseRecord reads the record at text[at:] into a row, unless all its cells are empty.
func (p *parser) parseRecord(text []byte, at, line, row int) (next, lines int, filled bool, err error) {
	columns := len(p.texts)
	j := 0
	for last := false; !last; j++ {
		if p.out.Point != p.delimiter && (filled || j == 0) {
			j, at, last = p.out.Scan(text, at, row, j)
			filled = j > 0
			if last {
				break
			}
		}
		c, err := p.readCell(text, at)
		if err != nil {
			return 0, 0, false, table.Errorf("line %d: %w", line+lines, err)
		}
		at, last, lines = c.next, c.last, lines+c.breaks
		switch {
		case len(c.text) == 0 && p.delimiter == ' ' && !c.quoted: // Only the spaces before the line end.
			j--
		case len(c.text) == 0:
			if filled && j < columns {
				p.out.Set(row, j, math.NaN(), 0)
			}
		case j >= columns:
			return 0, 0, false, table.Errorf("line %d has more cells than the header's %d; put quotes around a cell that holds the delimiter, or give the line of the names as `header`", line, columns)
		default:
			for k := 0; !filled && k < j; k++ {
				p.out.Set(row, k, math.NaN(), 0)
			}
			filled = true
			if p.storeCell(c.text, row, j) {
				if err := p.encoding.Check(c.text, line); err != nil {
					return 0, 0, false, err
				}
			}
		}
	}
	if filled && j < columns {
		return 0, 0, false, table.Errorf("line %d has %d of the header's %d cells; complete it with delimiters, or delete it if it is a note", line, j, columns)
	}
	return at, lines + 1, filled, nil
}

// storeCell sets cell j of a row, and reports whether it is a new text.
func (p *parser) storeCell(text []byte, row, j int) bool {
	known := len(p.texts[j].Texts)
	v, style, ok := number.Parse(text, p.out.Point)
	if !ok {
		v, style = p.texts[j].Code(text), number.Reserved
	}
	p.out.Set(row, j, v, style)
	return len(p.texts[j].Texts) > known
}

// isFootnote reports whether a line that is not a valid record is a comment or a note.
func (p *parser) isFootnote(line []byte) bool {
	if !utf8.Valid(line) || bytes.Count(line, []byte(`"`))%2 != 0 {
		return false
	}
	text := strings.Trim(string(table.Trim(line)), `"`)
	return clean.IsFootnote(text) || p.delimiter != ' ' && bytes.IndexByte(line, p.delimiter) < 0 && clean.IsSentence(text) && strings.IndexFunc(text, unicode.IsLetter) == 0
}
