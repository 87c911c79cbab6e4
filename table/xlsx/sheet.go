package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"assay/table"
	"assay/table/internal/grid"
)

// MaxSheetCells limits the cells of a sheet, counted from column A to each row's last value.
const MaxSheetCells = 100_000_000

// sheetParser collects a worksheet's cells and merged ranges from its XML.
type sheetParser struct {
	*workbookReader
	decoder *xml.Decoder
	sheet   grid.Sheet
	// line and column locate the last cell.
	line, column int
	cellCount    int
	// firstFormula names the first cell with a formula, and hasNonzeroResult is set if
	// any formula's result is not 0.
	firstFormula     string
	hasNonzeroResult bool
}

func (b *workbookReader) parseSheet(ctx context.Context, name string) (grid.Sheet, error) {
	r, err := b.openPart(b.sheetPaths[name])
	if err != nil {
		return grid.Sheet{}, err
	}
	defer func() { _ = r.Close() }()
	p := sheetParser{workbookReader: b, decoder: xml.NewDecoder(r)}
	for {
		token, err := p.decoder.Token()
		if err == io.EOF {
			break
		}
		if element, ok := token.(xml.StartElement); ok {
			err = cmp.Or(ctx.Err(), p.parseElement(element))
		}
		if err != nil {
			return grid.Sheet{}, err
		}
	}
	// XlsxWriter stores 0 for every formula, and asks for a calculation on opening.
	if b.Calculation.IsPending && p.firstFormula != "" && !p.hasNonzeroResult {
		return grid.Sheet{}, newFormulaError(p.firstFormula)
	}
	return p.sheet, nil
}

func newFormulaError(cellName string) error {
	return table.Errorf("cell %s has a formula with no saved result; open the workbook in Excel or LibreOffice, recalculate it and save it", cellName)
}

func getAttribute(element xml.StartElement, name string) string {
	if i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return element.Attr[i].Value
	}
	return ""
}

func (p *sheetParser) parseElement(element xml.StartElement) error {
	switch element.Name.Local {
	case "row":
		line, err := strconv.Atoi(cmp.Or(getAttribute(element, "r"), strconv.Itoa(p.line+1)))
		if err != nil || line < max(p.line, 1) || line > excelize.TotalRows {
			return table.Errorf("invalid row number %q after row %d; save the file again", getAttribute(element, "r"), p.line)
		}
		p.line, p.column = line, -1
	case "c":
		return p.parseCell(element)
	case "mergeCell":
		first, last, _ := strings.Cut(getAttribute(element, "ref"), ":")
		left, top, firstErr := excelize.CellNameToCoordinates(first)
		right, bottom, lastErr := excelize.CellNameToCoordinates(cmp.Or(last, first))
		p.sheet.Merges = append(p.sheet.Merges, grid.Range{Top: top, Left: left - 1, Bottom: bottom, Right: right - 1})
		return cmp.Or(firstErr, lastErr)
	}
	return nil
}

func (p *sheetParser) parseCell(element xml.StartElement) error {
	p.column++
	if reference := getAttribute(element, "r"); reference != "" {
		column, err := excelize.ColumnNameToNumber(strings.TrimRight(reference, "0123456789"))
		if err != nil {
			return err
		}
		p.column = column - 1
	}
	if p.line == 0 || p.column < 0 || p.column >= table.MaxColumns {
		return table.Errorf("cell %q is outside the sheet; save the file again", getAttribute(element, "r"))
	}
	var cell struct {
		Value   *string   `xml:"v"`
		Formula *struct{} `xml:"f"`
		Inline  richText  `xml:"is"`
	}
	if err := p.decoder.DecodeElement(&cell, &element); err != nil {
		return err
	}
	cellType, text := getAttribute(element, "t"), cell.Inline.String()
	if cell.Value != nil {
		text = cmp.Or(*cell.Value, text)
	}
	if cell.Formula != nil {
		if text == "" && (cell.Value == nil || cellType != "str") {
			return newFormulaError(grid.FormatCellName(p.column, p.line))
		}
		if p.firstFormula == "" {
			p.firstFormula = grid.FormatCellName(p.column, p.line)
		}
		p.hasNonzeroResult = p.hasNonzeroResult || text != "0"
	}
	switch {
	case text == "":
	case cellType == "s":
		i, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || i < 0 || i >= len(p.sharedStrings) {
			return table.Errorf("cell %s refers to shared string %q of %d; save the file again", grid.FormatCellName(p.column, p.line), text, len(p.sharedStrings))
		}
		text = p.sharedStrings[i]
	case cellType == "str":
		text = unescapeText(text)
	case cellType == "" || cellType == "n":
		text = p.convertDate(text, getAttribute(element, "s"))
	}
	return p.storeCell(string(table.Trim([]byte(text))))
}

// convertDate returns a number in ISO 8601 if its style shows a date, and else unchanged.
func (p *sheetParser) convertDate(text, style string) string {
	i, _ := strconv.Atoi(style) // An absent or empty style is style 0.
	if i < 0 || i >= len(p.isDateStyle) || !p.isDateStyle[i] {
		return text
	}
	days, err := strconv.ParseFloat(text, 64)
	if date, ok := grid.FormatSerialDate(days, p.Properties.Date1904); ok && err == nil {
		return date
	}
	return text
}

func (p *sheetParser) storeCell(text string) error {
	if text == "" {
		return nil
	}
	if rows := p.sheet.Rows; len(rows) == 0 || rows[len(rows)-1].Line != p.line {
		p.sheet.Rows = append(rows, grid.Row{Line: p.line})
	}
	row := &p.sheet.Rows[len(p.sheet.Rows)-1]
	added := max(p.column+1-len(row.Cells), 0)
	row.Cells = append(row.Cells, make([]string, added)...)
	row.Cells[p.column], p.cellCount = text, p.cellCount+added
	if p.cellCount > MaxSheetCells {
		return table.Errorf("row %d: the sheet exceeds the limit of %d million cells; save it as CSV", p.line, MaxSheetCells/1_000_000)
	}
	return nil
}
