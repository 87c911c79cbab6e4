package grid

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"assay/table"
	"assay/table/number"
)

// Sheet is the cells of a spreadsheet, as text. Numbers have a decimal point, and dates
// are in ISO 8601.
type Sheet struct {
	// Rows holds the rows that are not empty, in order of Line. Cells[0] is in column A.
	Rows   []Row
	Merges []Range
}

// Range is a rectangle of merged cells, with its bounds included. Top and Bottom are
// values of Row.Line, and Left and Right are indexes of Row.Cells.
type Range struct{ Top, Left, Bottom, Right int }

// FormatCellName returns a name such as B7, for an index of Row.Cells and a Row.Line.
func FormatCellName(column, line int) string {
	name := strconv.Itoa(line)
	for n := column + 1; n > 0; n = (n - 1) / 26 {
		name = string(rune('A'+(n-1)%26)) + name
	}
	return name
}

// ReadSheet returns the table in a sheet, or nil if the sheet is empty. point is the
// decimal mark of numbers that are stored as text, or 0. It modifies the sheet's rows.
func (o Options) ReadSheet(ctx context.Context, s Sheet, point byte) (*table.Raw, error) {
	if len(s.Rows) == 0 {
		return nil, nil
	}
	head, left := s.alignHead(o.SampleRows())
	layout, err := o.Find(head)
	if err != nil {
		return nil, err
	}
	raw, rows := layout.Raw(), s.Rows[layout.Skip:]
	if err := table.CheckSize(len(rows), len(raw.Columns)); err != nil {
		return nil, err
	}
	if err := fillMerges(rows, s.Merges, left+len(raw.Columns)); err != nil {
		return nil, err
	}
	lines := make([]int32, len(rows))
	for i, r := range rows {
		lines[i] = int32(r.Line)
		if err := cmp.Or(ctx.Err(), appendRow(raw.Columns, r, left)); err != nil {
			return nil, err
		}
	}
	raw.Point, raw.Where = point, func(row int) string { return "sheet row " + strconv.Itoa(int(lines[row])) }
	return raw, nil
}

// alignHead returns the first rows at equal length, from the leftmost column that they use.
func (s Sheet) alignHead(rowCount int) (head []Row, left int) {
	head = slices.Clone(s.Rows[:min(rowCount, len(s.Rows))])
	left, right := math.MaxInt, 0
	for _, r := range head {
		left, right = min(left, max(slices.IndexFunc(r.Cells, func(cell string) bool { return cell != "" }), 0)), max(right, r.Span(), 1)
	}
	for i, r := range head {
		head[i].Cells = make([]string, right-left)
		copy(head[i].Cells, r.Cells[left:])
	}
	for _, m := range s.Merges {
		for i := findLine(head, m.Top+1); i < len(head) && head[i].Line <= m.Bottom; i++ {
			head[i].isMergedUp = true
		}
	}
	return head, left
}

// findLine returns the index of the first row at or after a line.
func findLine(rows []Row, line int) int {
	i, _ := slices.BinarySearchFunc(rows, line, func(r Row, line int) int { return cmp.Compare(r.Line, line) })
	return i
}

// fillMerges copies the value of each merged range to its other cells, up to width.
func fillMerges(rows []Row, merges []Range, width int) error {
	remaining := len(rows) * width
	for _, m := range merges {
		top := findLine(rows, m.Top)
		if top == len(rows) || rows[top].Line != m.Top || m.Left < 0 || m.Left >= min(width, len(rows[top].Cells)) {
			continue
		}
		value, right := rows[top].Cells[m.Left], min(m.Right+1, width)
		isCaption := m.Right > m.Left && rows[top].countFilled() == 1
		for i := top; value != "" && !isCaption && right > m.Left && i < len(rows) && rows[i].Line <= m.Bottom; i++ {
			remaining -= right - m.Left
			if remaining < 0 {
				return table.Errorf("the merged range at %s overlaps others; save the file again", FormatCellName(m.Left, m.Top))
			}
			rows[i].Cells = append(rows[i].Cells, make([]string, max(right-len(rows[i].Cells), 0))...)
			for j := m.Left; j < right; j++ {
				rows[i].Cells[j] = value
			}
		}
	}
	return nil
}

// appendRow appends a row to columns, which start at the sheet's column left.
func appendRow(columns []*table.Cells, r Row, left int) error {
	for j, cell := range r.Cells {
		if cell != "" && (j < left || j >= left+len(columns)) {
			return table.Errorf("cell %s is outside the table's columns; delete it, or give its column a name", FormatCellName(j, r.Line))
		}
	}
	for j, c := range columns {
		text := []byte(r.getCell(left + j))
		// Excel stores 3e-8 as 2.9999999999999997E-8, which is no format to keep.
		if v, _, ok := number.Parse(text, '.'); ok && len(text) > 16 && bytes.IndexByte(text, '.') >= 0 {
			c.AddNumber(v, 0)
		} else {
			c.Add(text, '.')
		}
	}
	return nil
}
