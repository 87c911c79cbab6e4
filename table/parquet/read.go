// Package parquet reads the flat columns of an Apache Parquet file.
package parquet

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/parquet-go/parquet-go"

	"assay/internal/par"
	"assay/table"
)

// Read reads a file, a column on each idle core. It leaves out lists, maps and
// structs, and the unnamed index that pandas adds.
func Read(ctx context.Context, r *io.SectionReader, maxUncompressedSize int64) (*table.Raw, error) {
	f, err := parquet.OpenFile(r, r.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, wrapCorruptError(err)
	}
	raw := &table.Raw{Point: '.'}
	var leaves []*parquet.Column
	for _, c := range f.Root().Columns() {
		if !c.Leaf() || c.Repeated() || strings.HasPrefix(c.Name(), "__index_level_") {
			raw.Notes = append(raw.Notes, fmt.Sprintf("Column %q is left out, since it is nested or is the index of a pandas frame.", c.Name()))
			continue
		}
		leaves, raw.Columns = append(leaves, c), append(raw.Columns, &table.Cells{Name: strings.TrimSpace(c.Name())})
	}
	rows := int(max(f.NumRows(), 0))
	if err := table.CheckSize(rows, len(leaves)); err != nil {
		return nil, err
	}
	var uncompressedSize int64
	for _, group := range f.Metadata().RowGroups {
		uncompressedSize += min(max(group.TotalByteSize, 0), maxUncompressedSize+1)
		if uncompressedSize > maxUncompressedSize {
			return nil, table.Errorf("the uncompressed size exceeds the limit of %d bytes; keep fewer rows or columns", maxUncompressedSize)
		}
	}
	annotations, indexes := readMetadata(f)
	err = par.For(ctx, len(leaves), func(_, j int) error {
		c := raw.Columns[j]
		c.Values = make([]float64, 0, min(int64(rows), r.Size()))
		if err := readColumn(ctx, leaves[j], annotations[leaves[j].Name()], c, rows); err != nil {
			return wrapCorruptError(fmt.Errorf("column %q: %w", c.Name, err))
		}
		return nil
	})
	// A column has confirmed the row count, which a corrupt file could overstate.
	if err == nil && len(leaves) > 0 && len(indexes) == 1 {
		raw.Columns = append(raw.Columns, indexes[0].newColumn(rows))
	}
	return raw, err
}

func wrapCorruptError(err error) error {
	return table.Errorf("cannot read it as Parquet (%w); write or copy it again", err)
}

func readColumn(ctx context.Context, leaf *parquet.Column, a annotation, c *table.Cells, rows int) error {
	appendValue := newAppender(leaf.Type(), a, c)
	pages := leaf.Pages()
	defer func() { _ = pages.Close() }()
	buffer := make([]parquet.Value, 1024)
	for {
		page, err := pages.ReadPage()
		if err == io.EOF {
			break
		} else if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for values, n := page.Values(), 0; err == nil && len(c.Values) <= rows; {
			n, err = values.ReadValues(buffer)
			for _, v := range buffer[:n] {
				if v.IsNull() {
					c.AddNumber(math.NaN(), 0)
				} else {
					appendValue(v)
				}
			}
		}
		parquet.Release(page)
		if err != nil && err != io.EOF {
			return err
		}
	}
	if len(c.Values) != rows {
		return fmt.Errorf("%d values for %d rows", len(c.Values), rows)
	}
	return nil
}
