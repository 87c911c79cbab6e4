package xlsx

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"assay/table"
	"assay/table/internal/grid"
)

// Sheet is a table, and the name that its sheet should have.
type Sheet struct {
	Name  string
	Table *table.Table
}

// Write writes a workbook. Text is never taken for a formula, and numbers are rounded to
// the 15 digits that Excel keeps. Names are changed as far
// as Excel's rules require, and a table with more rows than a sheet holds goes on in
// further sheets.
func Write(w io.Writer, sheets ...Sheet) error { return writeSheets(w, sheets, excelize.TotalRows-1) }

func writeSheets(w io.Writer, sheets []Sheet, sheetRows int) error {
	b := &workbook{File: excelize.NewFile(), taken: map[string]bool{"history": true}, styles: map[string]int{}}
	defer func() { _ = b.Close() }()
	for _, s := range sheets {
		for lo := 0; lo == 0 || lo < s.Table.Len(); lo += sheetRows {
			if err := b.addSheet(s, lo, min(lo+sheetRows, s.Table.Len())); err != nil {
				return fmt.Errorf("writing sheet %q: %w", s.Name, err)
			}
		}
	}
	return b.Write(w)
}

type workbook struct {
	*excelize.File
	sheets int
	taken  map[string]bool // Names, in lower case. Excel reserves "History".
	styles map[string]int  // By number format.
	err    error
}

func (b *workbook) addSheet(s Sheet, lo, hi int) (err error) {
	name := b.makeSheetName(s.Name)
	b.sheets++
	if b.sheets == 1 {
		err = b.SetSheetName(b.GetSheetName(0), name)
	} else {
		_, err = b.NewSheet(name)
	}
	if err != nil {
		return err
	}
	out, err := b.NewStreamWriter(name)
	if err != nil {
		return err
	}
	row := make([]any, len(s.Table.Columns))
	for j, c := range s.Table.Columns {
		row[j] = c.Name
		if c.Kind == table.Time { // A date that does not fit shows as ####.
			err = cmp.Or(err, out.SetColWidth(j+1, j+1, 20))
		}
	}
	err = cmp.Or(err, out.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}), out.SetRow("A1", row))
	for i := lo; i < hi && err == nil; i++ {
		for j, c := range s.Table.Columns {
			row[j] = b.convertCell(c, i)
		}
		err = out.SetRow(fmt.Sprint("A", i-lo+2), row)
	}
	return cmp.Or(err, b.err, out.Flush())
}

// makeSheetName returns a valid name that no other sheet has.
func (b *workbook) makeSheetName(requested string) string {
	base := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`:\/?*[]'`, r) || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, cmp.Or(strings.TrimSpace(requested), "Sheet"))
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprintf(" (%d)", n) {
		runes := []rune(base)
		for len(utf16.Encode(runes))+len(suffix) > excelize.MaxSheetNameLength {
			runes = runes[:min(len(runes)-1, excelize.MaxSheetNameLength)]
		}
		if name := string(runes) + suffix; !b.taken[strings.ToLower(name)] {
			b.taken[strings.ToLower(name)] = true
			return name
		}
	}
}

func (b *workbook) convertCell(c *table.Column, i int) any {
	v := c.Values[i]
	switch days := v/86400 + grid.UnixDay; {
	case math.IsNaN(v):
		return nil
	case c.Kind == table.Text, math.IsInf(v, 0), c.Kind == table.Time && days < 61:
		return c.String(i)
	case c.Kind == table.Time && days == math.Trunc(days):
		return b.formatCell(days, "yyyy-mm-dd")
	case c.Kind == table.Time:
		return b.formatCell(days, "yyyy-mm-dd hh:mm:ss")
	case c.Style(i) == 0:
		return v
	}
	text := c.String(i)
	integerPart, fraction, _ := strings.Cut(text, ".")
	switch {
	case len(integerPart) > 1 && integerPart[0] == '0' && fraction == "": // A name, such as 0050.
		return text
	case fraction == "" || strings.ContainsAny(fraction, "eE"):
		return v
	}
	return b.formatCell(v, "0."+strings.Repeat("0", min(len(fraction), 30)))
}

func (b *workbook) formatCell(v float64, format string) excelize.Cell {
	id, ok := b.styles[format]
	if !ok {
		var err error
		id, err = b.NewStyle(&excelize.Style{CustomNumFmt: &format})
		b.styles[format], b.err = id, cmp.Or(b.err, err)
	}
	return excelize.Cell{StyleID: id, Value: v}
}
