package csv

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strconv"

	"assay/table"
	"assay/table/internal/charset"
	"assay/table/internal/grid"
)

// Options says what is known of a file. Whatever is left empty is detected from it.
type Options struct {
	Encoding charset.Charset
	// Delimiter is a key of Delimiters.
	Delimiter string
	// Point is the decimal mark.
	Point byte
	grid.Options
	// Size is about how many bytes there are, so that the columns are allocated once.
	Size int64
}

// Read reads delimited text, on as many cores as ctx has idle.
func Read(ctx context.Context, r io.Reader, o Options) (*table.Raw, error) {
	in := &source{r: o.Encoding.Decode(r), size: o.Size}
	head, err := in.readHead(o.SampleRows())
	if err != nil {
		return nil, err
	}
	s := detectDialect(head, o)
	if err := s.checkRows(head, o.Encoding); err != nil {
		return nil, err
	}
	layout, err := o.Find(s.rows)
	if err != nil {
		return nil, err
	}
	raw := layout.Raw()
	raw.Point = o.Point
	if raw.Point == 0 {
		raw.Point = detectDecimalMark(s.rows[layout.Skip:], s.delimiter)
	}
	for name, delimiter := range Delimiters {
		if delimiter == s.delimiter {
			raw.Describe("delimiter", name)
		}
	}
	raw.Describe("decimal", map[byte]string{'.': "point", ',': "comma"}[raw.Point])
	if firstLine := s.starts[0].line; firstLine > 1 && isCommentLine(head) {
		raw.Describe("comments", "lines 1 to "+strconv.Itoa(firstLine-1))
	}
	start := s.starts[layout.Skip]
	in.dialect, in.columns, in.line = s.dialect, len(raw.Columns), start.line
	in.pending = in.pending[min(start.offset, len(in.pending)):]
	return raw, readBody(ctx, in, raw, o.Encoding)
}

// checkRows rejects garbled text in the sampled rows, and an error in the first.
func (s sample) checkRows(head []byte, encoding charset.Charset) error {
	end := s.starts[len(s.starts)-1]
	if len(s.rows) == 0 {
		end.offset = len(head)
	}
	for i, line := range slices.Collect(bytes.SplitSeq(head[:end.offset], []byte{s.eol})) {
		if i+1 < s.starts[0].line { // A skipped comment.
			continue
		}
		if err := encoding.Check(line, i+1); err != nil {
			return err
		}
	}
	for p := s.starts[0].offset; len(s.rows) == 0 && p < len(head); {
		c, err := s.readCell(head, p)
		if err != nil {
			return table.Errorf("line %d: %w", end.line, err)
		}
		p = c.next
	}
	return nil
}
