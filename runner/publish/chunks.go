package publish

import (
	"context"
	"io"
	"iter"

	"assay/runner/report"
	"assay/table"
	"assay/table/csv"
)

// chunkRows is the length from which a long table is built and written in parts.
const chunkRows = 1 << 15

// chunks yields a table as one or more parts that have the same columns. It can be iterated again.
type chunks = iter.Seq[*table.Table]

func singleChunk(t *table.Table) chunks {
	return func(yield func(*table.Table) bool) { yield(t) }
}

// sheet is a table of the result folder. Its Table is the first chunk.
type sheet struct {
	report.Sheet
	chunks   chunks
	needsBOM bool
}

// measure builds each chunk once, to find what must be known before the first is written.
func (s *sheet) measure() {
	for chunk := range s.chunks {
		if s.Table == nil {
			s.Table = chunk
		}
		s.RowCount += chunk.Len()
		s.needsBOM = s.needsBOM || csv.NeedsBOM(chunk)
	}
	if s.RowCount == s.Len() {
		s.chunks = singleChunk(s.Table)
	}
}

func (s *sheet) writeCSV(ctx context.Context, w io.Writer) error {
	s.measure()
	out := csv.NewWriter(w)
	out.BOM = s.needsBOM
	for chunk := range s.chunks {
		if err := out.WriteParallel(ctx, chunk); err != nil {
			return err
		}
	}
	return nil
}
