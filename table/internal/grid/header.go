package grid

import (
	"regexp"
	"slices"
	"strings"

	"assay/internal/set"
	"assay/table/number"
)

const maxHeaderRows = 4

var (
	// widthPattern matches a cell of the row under the names in a USGS RDB file.
	widthPattern = regexp.MustCompile(`^\d{1,4}[sdn]$`)
	// unitPattern matches the lower cell of a header such as Ca over mg/L.
	unitPattern = regexp.MustCompile(`^[(\[（].*[)\]）]$|[/%°℃]|^[a-zµμ]{1,4}$`)
)

// findHeaderRows returns the indexes of the first and the last row of a header that
// includes rows[first]. If the header's line is stated, only merged cells extend it.
func (o Options) findHeaderRows(rows []Row, first int) (top, bottom int) {
	top = first
	for o.Header == 0 && top > 0 && rows[top].isMergedUp {
		top--
	}
	if o.Header == 0 && top == first && top > 0 && o.isSplitHeader(rows[top-1:]) {
		return top - 1, top
	}
	bottom = top
	for bottom+1 < len(rows) && rows[bottom+1].isMergedUp {
		bottom++
	}
	if bottom == top && o.Header == 0 && o.isSplitHeader(rows[top:]) {
		bottom++
	}
	if o.Units && bottom > top && bottom+1 < len(rows) && rows[bottom+1].hasNumber() {
		bottom-- // The last of the rows holds the units.
	}
	if rows[top].hasNumber() || bottom-top >= maxHeaderRows {
		return first, first
	}
	return top, bottom
}

// isSplitHeader reports whether rows starts with a row of group names and a row of the
// names within the groups, which is how merged header cells are saved as text.
func (o Options) isSplitHeader(rows []Row) bool {
	if o.Units && len(rows) > 2 {
		rows = slices.Concat(rows[:2], rows[3:min(4, len(rows))])
	}
	if len(rows) < 3 || rows[0].hasNumber() || rows[1].hasNumber() || rows[0].countFilled() < 2 || rows[1].Line != rows[0].Line+1 || isComment(rows[0]) {
		return false
	}
	upper, lower, data := rows[0], rows[1], rows[2]
	hasGroup, needsUpper, seen := false, false, map[string]bool{}
	for j, name := range lower.Cells {
		continuesGroup := j > 0 && (upper.getCell(j) == "" || upper.getCell(j) == upper.getCell(j-1))
		hasGroup = hasGroup || continuesGroup && name != "" && isNumber(data.getCell(j))
		needsUpper = needsUpper || name == "" && upper.getCell(j) != "" || seen[name]
		seen[name] = name != ""
	}
	return hasGroup && needsUpper
}

// joinHeaderRows names each column after its lowest header cell. Names that would repeat
// get their groups as a prefix, as in Ca_mean.
func joinHeaderRows(rows []Row, width int) (names, units []string) {
	names, units = make([]string, width), make([]string, width)
	paths, counts := make([][]string, width), map[string]int{}
	groups := make([]string, len(rows))
	for j := range width {
		lowest := len(rows) - 1
		for lowest >= 0 && rows[lowest].getCell(j) == "" {
			lowest--
		}
		for i, r := range rows[:lowest+1] {
			if cell := r.getCell(j); cell != "" && cell != groups[i] {
				groups[i] = cell
				clear(groups[i+1:])
			}
		}
		paths[j] = slices.DeleteFunc(slices.Clone(groups[:lowest+1]), func(cell string) bool { return cell == "" })
		if n := len(paths[j]); n > 1 && unitPattern.MatchString(paths[j][n-1]) && isSingleColumnGroup(rows[:lowest+1], j) {
			units[j], paths[j] = paths[j][n-1], paths[j][:n-1]
		}
		if n := len(paths[j]); n > 0 {
			names[j] = paths[j][n-1]
			counts[names[j]]++
		}
	}
	for j, name := range names {
		if counts[name] > 1 {
			names[j] = strings.Join(paths[j], "_")
		}
	}
	return names, units
}

// isSingleColumnGroup reports whether the cell above the last row's belongs to column j alone.
func isSingleColumnGroup(rows []Row, j int) bool {
	upper, lower := rows[len(rows)-2], rows[len(rows)-1]
	name, next := upper.getCell(j), upper.getCell(j+1)
	return name != "" && name != upper.getCell(j-1) && name != next && (next != "" || lower.getCell(j+1) == "")
}

// isWidthRow reports whether r gives each column's width and type, as in 5s 15s 10d.
func isWidthRow(r Row) bool {
	return len(r.Cells) > 1 && !slices.ContainsFunc(r.Cells, func(cell string) bool { return !widthPattern.MatchString(cell) })
}

// alignHeader corrects a header whose cell count is off by one by convention: R's
// write.table gives the row names no name, and NumPy starts the header with a #.
func alignHeader(rows []Row) []Row {
	i := slices.IndexFunc(rows, func(r Row) bool { return !strings.HasPrefix(r.Cells[0], "#") })
	if i < 0 || !rows[len(rows)-1].hasNumber() {
		return rows
	}
	rows = slices.Clone(rows)
	if i > 0 && rows[i-1].Cells[0] == "#" && len(rows[i-1].Cells) == len(rows[i].Cells)+1 && rows[i].hasNumber() {
		rows[i-1].Cells = rows[i-1].Cells[1:]
		return rows
	}
	header, data := rows[i], rows[i+1:]
	if len(data) == 0 || len(header.Cells) < 2 || header.countFilled() < len(header.Cells) || header.hasNumber() || !data[0].hasNumber() {
		return rows
	}
	rowNames, hasLastCell := make([]string, len(data)), false
	for k, r := range data {
		// Other numbers in the first cell suggest an unquoted decimal comma.
		v, _, numeric := number.Parse([]byte(r.Cells[0]), '.')
		if len(r.Cells) != len(header.Cells)+1 || numeric && !r.IsFirstQuoted && v != float64(k+1) {
			return rows
		}
		rowNames[k], hasLastCell = r.Cells[0], hasLastCell || r.Span() == len(r.Cells)
	}
	if hasLastCell && len(set.Of(rowNames)) == len(rowNames) {
		rows[i].Cells = slices.Concat([]string{""}, header.Cells)
	}
	return rows
}
