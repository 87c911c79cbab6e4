package xls

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"assay/table"
	"assay/table/internal/grid"
)

// maxColumns is the width of a BIFF8 sheet. It has 65,536 rows.
const maxColumns = 256

var errorValues = map[byte]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0f: "#VALUE!", 0x17: "#REF!", 0x1d: "#NAME?", 0x24: "#NUM!", 0x2a: "#N/A"}

type cellPosition struct{ row, column int }

type sheetParser struct {
	*workbook
	*recordReader
	rows   map[int][]string
	merges []grid.Range
	// lastFormula is the cell that a String record belongs to, if hasFormula is set.
	lastFormula cellPosition
	hasFormula  bool
	// isCalculated is set by a formula's result, or by the row index that spreadsheet
	// programs write, and that libraries which cannot calculate do not.
	isCalculated bool
}

func (b *workbook) parseSheet(ctx context.Context, name string) (grid.Sheet, error) {
	start := min(b.sheetOffsets[name], len(b.stream))
	p := &sheetParser{workbook: b, recordReader: &recordReader{stream: b.stream, offset: start}, rows: map[int][]string{}}
	if p.nextRecord() != bofRecord {
		return grid.Sheet{}, newCorruptError("no sheet starts at byte %d", start)
	}
	for depth := 1; depth > 0 && p.err == nil; { // An embedded chart has a BOF and an EOF of its own.
		switch recordType := p.nextRecord(); {
		case recordType == bofRecord:
			depth++
		case recordType == eofRecord:
			depth--
		case depth == 1:
			p.parseRecord(recordType)
		}
	}
	b.unparsedBytes -= p.offset - start
	switch {
	case p.err != nil || ctx.Err() != nil:
		return grid.Sheet{}, cmp.Or(ctx.Err(), p.err)
	case b.unparsedBytes < 0:
		return grid.Sheet{}, newCorruptError("the sheet at byte %d overlaps another", start)
	case p.hasFormula && !p.isCalculated:
		return grid.Sheet{}, table.Errorf("the formula in cell %s has no saved result; open the workbook in Excel and save it",
			grid.FormatCellName(p.lastFormula.column, p.lastFormula.row+1))
	}
	sheet := grid.Sheet{Merges: p.merges}
	for _, row := range slices.Sorted(maps.Keys(p.rows)) {
		sheet.Rows = append(sheet.Rows, grid.Row{Line: row + 1, Cells: p.rows[row]})
	}
	return sheet, nil
}

func (p *sheetParser) parseRecord(recordType int) {
	switch recordType {
	case numberRecord, rkRecord, labelSSTRecord, labelRecord, rStringRecord, boolErrRecord, formulaRecord:
		cell := cellPosition{p.readInt(2), p.readInt(2)}
		style := p.readInt(2)
		p.storeCell(cell, p.readCell(recordType, cell, style))
	case mulRKRecord:
		const entrySize = 6
		for cell := (cellPosition{p.readInt(2), p.readInt(2)}); len(p.body) >= entrySize; cell.column++ {
			style := p.readInt(2)
			p.storeCell(cell, p.formatNumber(p.readRK(), style))
		}
	case stringRecord:
		if p.hasFormula {
			p.storeCell(p.lastFormula, p.readString(2))
		}
	case mergeCellsRecord:
		for count := p.readInt(2); count > 0 && p.hasMore(); count-- {
			p.merges = append(p.merges, grid.Range{Top: p.readInt(2) + 1, Bottom: p.readInt(2) + 1, Left: p.readInt(2), Right: p.readInt(2)})
		}
	case dbCellRecord:
		p.isCalculated = true
	}
}

// readCell returns the value that follows a cell's position and style, as text.
func (p *sheetParser) readCell(recordType int, cell cellPosition, style int) string {
	switch recordType {
	case numberRecord:
		return p.formatNumber(math.Float64frombits(p.readUint(8)), style)
	case rkRecord:
		return p.formatNumber(p.readRK(), style)
	case labelSSTRecord:
		i := p.readInt(4)
		if i < len(p.sharedStrings) {
			return p.sharedStrings[i]
		}
		p.err = newCorruptError("cell %s refers to shared string %d of %d", grid.FormatCellName(cell.column, cell.row+1), i, len(p.sharedStrings))
		return ""
	case boolErrRecord:
		value := p.readByte()
		return formatBoolOrError(value, p.readByte() != 0)
	case formulaRecord:
		p.lastFormula, p.hasFormula = cell, true
		return p.readFormulaResult(style)
	}
	return p.readString(2)
}

// readFormulaResult reads a float64, or another type of result that is encoded as a NaN.
func (p *sheetParser) readFormulaResult(style int) string {
	const booleanResult, errorResult, emptyResult = 1, 2, 3
	bits := p.readUint(8)
	isNumber, resultType := bits>>48 != 0xffff, byte(bits)
	p.isCalculated = p.isCalculated || isNumber || resultType != emptyResult
	switch {
	case isNumber:
		return p.formatNumber(math.Float64frombits(bits), style)
	case resultType == booleanResult || resultType == errorResult:
		return formatBoolOrError(byte(bits>>16), resultType == errorResult)
	}
	return "" // A String record follows with any text.
}

func formatBoolOrError(value byte, isError bool) string {
	if isError {
		return cmp.Or(errorValues[value], "#N/A")
	}
	return strconv.Itoa(int(min(value, 1)))
}

func (p *sheetParser) formatNumber(v float64, style int) string {
	if style < len(p.isDateStyle) && p.isDateStyle[style] {
		if text, ok := grid.FormatSerialDate(v, p.isFrom1904); ok {
			return text
		}
	}
	return table.FormatNumber(v)
}

func (p *sheetParser) storeCell(cell cellPosition, text string) {
	if cell.column >= maxColumns {
		p.err = newCorruptError("row %d has a cell in column %d of %d", cell.row+1, cell.column+1, maxColumns)
	}
	if text == "" || p.err != nil {
		return
	}
	cells := p.rows[cell.row]
	cells = append(cells, make([]string, max(cell.column+1-len(cells), 0))...)
	cells[cell.column], p.rows[cell.row] = text, cells
}
