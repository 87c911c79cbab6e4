package grid

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"assay/table"
	"assay/table/internal/pick"
)

// WorkbookOptions says how to read a workbook. All may be empty.
type WorkbookOptions struct {
	// Sheet is a name, or a number from 1. Without it, the first visible sheet with a table is read.
	Sheet string
	// Point is the decimal mark of numbers that are stored as text.
	Point byte
	Options
}

// Workbook lists the sheets of a file, which are parsed on demand.
type Workbook struct {
	Names, VisibleNames []string
	ParseSheet          func(ctx context.Context, name string) (Sheet, error)
}

// ReadTable reads the sheet that o selects.
func (b Workbook) ReadTable(ctx context.Context, o WorkbookOptions) (*table.Raw, error) {
	candidates := b.VisibleNames
	if o.Sheet != "" {
		i, err := pick.Sheet(o.Sheet, b.Names)
		if err != nil {
			return nil, err
		}
		candidates = b.Names[i : i+1]
	}
	raw, name, err := b.readFirstTable(ctx, candidates, o)
	if err != nil {
		return nil, table.Errorf("sheet %q: %w", name, err)
	} else if raw == nil {
		return nil, table.Errorf("there is no table in [%s]; the workbook's sheets are [%s]", strings.Join(candidates, ", "), strings.Join(b.Names, ", "))
	}
	raw.Describe("sheet", name)
	if len(b.Names) > 1 {
		raw.Describe("sheets", strings.Join(b.Names, ", "))
	}
	if len(candidates) > 1 {
		raw.Notes = append(raw.Notes, fmt.Sprintf("The workbook has %d sheets, and %q is read. `sheet` picks another.", len(b.Names), name))
	}
	return raw, nil
}

// readFirstTable reads the first sheet with rows in several columns, which a cover sheet
// seldom has, or else the first that is not empty.
func (b Workbook) readFirstTable(ctx context.Context, names []string, o WorkbookOptions) (found *table.Raw, foundIn string, err error) {
	for _, name := range names {
		sheet, err := b.ParseSheet(ctx, name)
		if err != nil {
			return nil, name, err
		}
		raw, err := o.ReadSheet(ctx, sheet, o.Point)
		if err != nil || raw != nil && len(raw.Columns) > 1 && len(raw.Columns[0].Values) > 0 {
			return raw, name, err
		}
		if found == nil {
			found, foundIn = raw, name
		}
	}
	return found, foundIn, nil
}

// UnixDay is Excel's number for 1 January 1970.
const UnixDay = 25569

var (
	// dateFormats lists the built-in formats that show a day, the East Asian ones included.
	dateFormats = []int{14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58}
	// formatLiterals matches the parts of a format code that are not placeholders.
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)
)

// FindDateStyles reports which styles show a date, given each one's number format, and the
// codes of the formats that the workbook defines.
func FindDateStyles(styleFormats []int, customCodes map[int]string) []bool {
	isDate := map[int]bool{}
	for _, id := range dateFormats {
		isDate[id] = true
	}
	for id, code := range customCodes {
		isDate[id] = strings.ContainsAny(formatLiterals.ReplaceAllString(code, ""), "yYdD") && !strings.EqualFold(code, "standard")
	}
	styles := make([]bool, len(styleFormats))
	for i, id := range styleFormats {
		styles[i] = isDate[id]
	}
	return styles
}

// FormatSerialDate returns Excel's count of days in ISO 8601, if it is a valid date.
func FormatSerialDate(days float64, isFrom1904 bool) (text string, ok bool) {
	const lastDay = 2958466 // After 31 December 9999.
	switch {
	case !(0 <= days && days < lastDay):
		return "", false
	case isFrom1904:
		days += 1462
	case days < 61: // Excel counts a 29 February 1900.
		days++
	}
	return table.FormatTime((days - UnixDay) * table.Day), true
}
