package csv

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/internal/par"
	"assay/table"
	"assay/table/number"
)

// A Writer formats blocks of about blockValues cells, and holds at most batchBlocks of them.
const blockValues, batchBlocks = 8 << 10, 32

// Write writes t with a header, and with no byte order mark.
func Write(w io.Writer, t *table.Table) error { return NewWriter(w).Write(t) }

// WriteForExcel is Write, with a byte order mark if t needs one.
func WriteForExcel(w io.Writer, t *table.Table) error {
	out := NewWriter(w)
	out.BOM = NeedsBOM(t)
	return out.Write(t)
}

// NeedsBOM reports whether t or the other cells hold text outside ASCII, which Excel
// garbles unless the file starts with a byte order mark.
func NeedsBOM(t *table.Table, cells ...string) bool {
	wide := func(s string) bool { return strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) }
	return slices.ContainsFunc(cells, wide) || slices.ContainsFunc(t.Columns, func(c *table.Column) bool {
		return wide(c.Name) || slices.ContainsFunc(c.Levels, wide)
	})
}

// Writer writes tables that have the same columns under one header. Numbers keep
// their spelling, or else every digit. Text that a spreadsheet would run as a
// formula gets a leading apostrophe, which Read takes off again.
type Writer struct {
	// BOM starts the output with a byte order mark. See NeedsBOM.
	BOM bool

	w       io.Writer
	leading []string
	names   []string // Nil until the header is written.
	buffers [batchBlocks][]byte
}

// NewWriter returns a Writer whose rows start with the named columns, before each
// table's own.
func NewWriter(w io.Writer, leading ...string) *Writer { return &Writer{w: w, leading: leading} }

// Write appends t's rows, each after the given cells of the leading columns. The
// first call writes the header too. Nothing stays buffered when it returns.
func (w *Writer) Write(t *table.Table, leading ...string) error {
	return w.WriteParallel(par.Serial, t, leading...)
}

// WriteParallel is Write on as many cores as ctx has idle.
func (w *Writer) WriteParallel(ctx context.Context, t *table.Table, leading ...string) error {
	names := t.Names()
	if len(leading) != len(w.leading) || w.names != nil && !slices.Equal(names, w.names) {
		return fmt.Errorf("cannot write the columns %q after %d cells under the header %q", names, len(leading), slices.Concat(w.leading, w.names))
	}
	if w.names == nil {
		w.names = names
		var header []byte
		if w.BOM {
			header = []byte("\uFEFF")
		}
		if _, err := w.w.Write(endRow(appendCells(header, slices.Concat(w.leading, names)), len(header))); err != nil {
			return err
		}
	}
	prefix, blockRows := appendCells(nil, leading), 1+blockValues/max(len(names), 1)
	texts := make([]map[float64][]byte, par.Limit(ctx)*len(names))
	for first := 0; first < t.Len(); first += batchBlocks * blockRows {
		rowCount := min(batchBlocks*blockRows, t.Len()-first)
		err := par.Chunks(ctx, rowCount, blockRows, func(worker, lo, hi int) error {
			buffer := &w.buffers[lo/blockRows]
			*buffer = appendRows((*buffer)[:0], t, first+lo, first+hi, prefix, texts[worker*len(names):])
			return nil
		})
		for block := 0; block*blockRows < rowCount && err == nil; block++ {
			_, err = w.w.Write(w.buffers[block])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// appendRows appends rows lo to hi-1, each after prefix. texts holds a cache for each column.
func appendRows(out []byte, t *table.Table, lo, hi int, prefix []byte, texts []map[float64][]byte) []byte {
	for i := lo; i < hi; i++ {
		start := len(out)
		out = append(out, prefix...)
		for j, c := range t.Columns {
			switch v := c.Values[i]; {
			case math.IsNaN(v):
			case c.Kind == table.Number:
				out = c.Style(i).Append(out, v)
			default:
				out = appendCached(out, c, i, &texts[j])
			}
			out = append(out, ',')
		}
		out = endRow(out, start)
		if i == lo { // Growing by appends would allocate five times the size.
			out = slices.Grow(out, min(len(out)*(hi-lo)*9/8, 1<<20))
		}
	}
	return out
}

// appendCached appends a text or a time. It keeps the first few thousand that it
// meets, since most columns repeat a few.
func appendCached(out []byte, c *table.Column, i int, known *map[float64][]byte) []byte {
	if text, ok := (*known)[c.Values[i]]; ok {
		return append(out, text...)
	}
	start := len(out)
	out = appendText(out, c.String(i))
	if *known == nil {
		*known = map[float64][]byte{}
	}
	if len(*known) < 4096 {
		(*known)[c.Values[i]] = slices.Clone(out[start:])
	}
	return out
}

func appendCells(out []byte, cells []string) []byte {
	for _, cell := range cells {
		out = append(appendText(out, cell), ',')
	}
	return out
}

// endRow turns the comma after a row's last cell into a line end.
func endRow(out []byte, start int) []byte {
	if len(out)-start <= 1 { // Other programs would pass over an empty line.
		return append(out[:start], "\"\"\n"...)
	}
	out[len(out)-1] = '\n'
	return out
}

func appendText(out []byte, text string) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	// Where the list separator is a semicolon, Excel would start a cell after a bare one.
	if !strings.ContainsAny(text, ",\"\r\n;\t") {
		return append(out, text...)
	}
	return append(append(append(out, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// isFormula reports whether a spreadsheet could run text. Apostrophes before it are
// passed over, so that adding one can always be undone.
func isFormula(text string) bool {
	rest := strings.TrimLeft(text, "' ")
	if rest == "" || !strings.Contains("=+-@\t\r", rest[:1]) {
		return false
	}
	_, _, plain := number.Parse([]byte(rest), '.')
	return !plain
}
