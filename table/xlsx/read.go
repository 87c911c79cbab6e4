// Package xlsx reads a table from a sheet of an Excel workbook, and writes tables as sheets.
//
// Writing uses excelize. Reading does not, because its streaming reader exposes neither a
// cell's style nor merged ranges, and cannot tell a formula with no result from an empty cell.
package xlsx

import (
	"context"
	"io"

	"assay/table"
	"assay/table/internal/grid"
)

// MaxUnpacked is the most bytes that a workbook may unpack to.
const MaxUnpacked = 2 << 30

// Options says how to read a workbook.
type Options = grid.WorkbookOptions

// Read reads the values that a sheet stores, not the ones that it shows. A formula
// gives its last saved result, and is an error if it has none.
func Read(ctx context.Context, r *io.SectionReader, o Options) (*table.Raw, error) {
	b, err := openWorkbook(r)
	if err != nil {
		return nil, table.Errorf("cannot open it as an xlsx workbook (%v); save it again from Excel", err)
	}
	sheets := grid.Workbook{ParseSheet: b.parseSheet}
	for _, s := range b.Sheets {
		sheets.Names = append(sheets.Names, s.Name)
		if s.State == "" || s.State == "visible" {
			sheets.VisibleNames = append(sheets.VisibleNames, s.Name)
		}
	}
	return sheets.ReadTable(ctx, o)
}
