package csv

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"assay/internal/hugepage"
	"assay/table"
	"assay/table/number"
)

const (
	// blockBytes keeps a block in a core's own cache between reading and parsing.
	blockBytes = 256 << 10
	// maxRecordBytes bounds the search for the end of a record.
	maxRecordBytes = 64 << 20
)

// source cuts a stream into blocks of complete records, and gives each block its rows in
// the table. So the workers parse directly into the columns, and no more of the text is in
// memory than a block each.
type source struct {
	sync.Mutex
	dialect
	r       io.Reader
	size    int64 // The expected bytes, or 0.
	columns int

	pending []byte // Read, but not yet in a block.
	ended   bool
	read    int64
	line    int
	rows    int
	slab    *slab
	blocks  []*block
}

// slab is storage for rows, one column after another.
type slab struct {
	values     []float64
	styles     []number.Style // Its pages cost nothing until one is written.
	rows, used int
}

func newSlab(rows, columns int) *slab {
	rows |= 8 // So that the columns do not fall into the same cache sets.
	return &slab{values: hugepage.MakeSlice[float64](rows * columns), styles: hugepage.MakeSlice[number.Style](rows * columns), rows: rows}
}

// block is a run of complete records.
type block struct {
	slab        *slab
	first, rows int // Its rows in the slab.
	parser      *parser
	// lines gives the line of the first row, and of each that is not on the line after the last.
	lines []rowLine
	// footnoteLines lists the lines that were skipped as notes.
	footnoteLines []int
	err           error
}

type rowLine struct{ row, line int }

// fillBuffer reads on until b has n bytes or the stream ends.
func (s *source) fillBuffer(b []byte, n int) ([]byte, error) {
	if s.size > s.read {
		n = int(min(int64(n), int64(len(b))+s.size-s.read+1))
	}
	b = slices.Grow(b, max(n-len(b), 0)+1)
	for len(b) < n && !s.ended {
		actual, err := s.r.Read(b[len(b):n])
		b, s.read, s.ended = b[:len(b)+actual], s.read+int64(actual), err == io.EOF
		if err != nil && !s.ended {
			return nil, err
		}
	}
	return b, nil
}

// readHead returns complete lines from the start: about as many as asked for, if they are short.
func (s *source) readHead(lines int) ([]byte, error) {
	for n := 32 << 10; ; n *= 2 {
		var err error
		if s.pending, err = s.fillBuffer(s.pending, n); err != nil {
			return nil, err
		}
		eol := detectLineEnd(s.pending)
		if s.ended {
			return append(s.pending, eol), nil
		}
		found := bytes.Count(s.pending, []byte{eol})
		rowCount := found - skipComments(s.pending, position{line: 1}, eol).line
		isAllComments := holdsOnlyComments(s.pending, eol)
		if !isAllComments && (rowCount >= lines || rowCount >= 8 && n >= 1<<20) {
			return s.pending[:bytes.LastIndexByte(s.pending, eol)+1], nil
		}
		if n >= maxRecordBytes {
			return nil, newRowLimitError(found + 1)
		}
	}
}

func newRowLimitError(line int) error {
	return table.Errorf("line %d: the row is over the limit of %d MiB; look for a quote that is never closed", line, maxRecordBytes>>20)
}

// nextBlock returns the next block and its text, for which it reuses buffer. The block is
// nil at the end. An error ends the stream, and is left in a block of its own.
func (s *source) nextBlock(buffer []byte) (*block, []byte) {
	s.Lock()
	defer s.Unlock()
	if s.ended && len(s.pending) == 0 {
		return nil, nil
	}
	b := &block{lines: []rowLine{{0, s.line}}}
	s.blocks = append(s.blocks, b)
	text, err := s.readRecords(buffer)
	if err == nil {
		err = s.allocateRows(b, text)
	}
	if err != nil {
		b.err, s.ended, s.pending = err, true, nil
		return nil, nil
	}
	return b, text
}

// stopReading ends the stream early.
func (s *source) stopReading() {
	s.Lock()
	defer s.Unlock()
	s.ended, s.pending = true, nil
}

func (s *source) readRecords(buffer []byte) (text []byte, err error) {
	text = append(buffer[:0], s.pending...)
	for n := len(text) + max(blockBytes, 512*s.columns); n <= maxRecordBytes; n *= 2 {
		if !s.ended {
			if text, err = s.fillBuffer(text, n); err != nil {
				return nil, err
			}
		}
		if s.ended {
			s.pending = nil
			return append(text, s.eol), nil
		}
		if end := s.measureCompleteRecords(text); end > 0 {
			s.pending = append(s.pending[:0], text[end:]...)
			return text[:end], nil
		}
	}
	return nil, newRowLimitError(s.line)
}

// allocateRows reserves storage for the most rows that text can hold.
func (s *source) allocateRows(b *block, text []byte) error {
	lines := bytes.Count(text, []byte{s.eol})
	rows := min(lines, len(text)/s.columns+1)
	s.line, s.rows = s.line+lines, s.rows+rows
	if err := table.CheckSize(s.rows, s.columns); err != nil {
		return err
	}
	if s.slab == nil || s.slab.used+rows > s.slab.rows {
		more := s.rows / 2
		if left := s.size - s.read; s.ended {
			more = 0
		} else if left > 0 {
			more = int(1.125 * float64(rows) * float64(left+int64(len(s.pending))) / float64(len(text)))
		}
		s.slab = newSlab(rows+min(more, table.MaxCells/s.columns-s.rows), s.columns)
	}
	b.slab, b.first = s.slab, s.slab.used
	s.slab.used += rows
	return nil
}
