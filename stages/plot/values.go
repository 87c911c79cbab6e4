package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/learn/fold"
	"assay/runner/config"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

// nameIndex numbers names in order of first appearance.
type nameIndex struct {
	names   []string
	indexes map[string]int
}

// add returns the index of name, which it appends if it is new.
func (n *nameIndex) add(name string) int {
	i, ok := n.indexes[name]
	if !ok {
		if n.indexes == nil {
			n.indexes = map[string]int{}
		}
		i = len(n.names)
		n.indexes[name], n.names = i, append(n.names, name)
	}
	return i
}

// sorted returns the names, renumbered in the order that classes have.
func (n *nameIndex) sorted() *nameIndex {
	names, out := slices.Clone(n.names), &nameIndex{}
	table.SortNames(names)
	for _, name := range names {
		out.add(name)
	}
	return out
}

// getNumbers returns a column's values, or nil if t has no such column.
func getNumbers(t *table.Table, name string) []float64 {
	if c := t.Column(name); c != nil {
		return c.Values
	}
	return nil
}

// getText returns a table value as text, or "" if t has no such column.
func getText(t *table.Table, name string, row int) string {
	if c := t.Column(name); c != nil {
		return c.String(row)
	}
	return ""
}

func listTexts(c *table.Column) []string {
	out := make([]string, c.Len())
	for i := range out {
		out[i] = c.String(i)
	}
	return out
}

// findNumericColumn finds the column of numbers or times that the option at path names.
func findNumericColumn(d *table.Dataset, path, name string) (*table.Column, error) {
	c, err := stage.Column(d, path, name)
	if err == nil && c.Kind == table.Text {
		return nil, stage.Errorf(path, "column %q holds text, but this plot needs numbers", c.Name)
	}
	return c, err
}

// findNumericColumns finds the columns that the option `columns` lists. If names is nil,
// it returns the features that hold numbers.
func findNumericColumns(d *table.Dataset, names []string) (columns []*table.Column, err error) {
	if names == nil {
		for _, name := range d.Features {
			if c := d.Column(name); c.Kind == table.Number {
				columns = append(columns, c)
			}
		}
		return columns, nil
	}
	if _, err := stage.Columns(d, "columns", names); err != nil {
		return nil, err
	}
	for i, name := range names {
		c, err := findNumericColumn(d, "columns."+strconv.Itoa(i), name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, nil
}

// checkColumnCount rejects a list of columns that one figure cannot show.
func checkColumnCount(count, limit int) error {
	if count > limit {
		return stage.Errorf("columns", "%d columns are too many for one figure; name at most %d, and the rest in another plot", count, limit)
	}
	return nil
}

func newColumnAxis(c *table.Column) figure.Axis {
	return figure.Axis{Label: appendUnit(c.Name, c.Unit), Time: c.Kind == table.Time}
}

// parseNumber reads a value of a matrix axis as a number. It may end in a per cent sign.
func parseNumber(value string) (float64, bool) {
	v, err := config.ParseNumber(strings.TrimSuffix(value, "%"))
	return v, err == nil && isFinite(v)
}

// formatFloat applies strconv.FormatFloat, with a typographic minus sign and no negative zero.
func formatFloat(v float64, format byte, precision int) string {
	text := strconv.FormatFloat(v, format, precision, 64)
	if strings.Trim(text, "-0.") == "" {
		text = strings.TrimPrefix(text, "-")
	}
	return strings.ReplaceAll(text, "-", "−")
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// sortFinite returns a sorted copy of the finite values.
func sortFinite(values []float64) []float64 {
	out := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !isFinite(v) })
	slices.Sort(out)
	return out
}

// rankDescending returns the indexes of the limit greatest values, the greatest first.
func rankDescending(values []float64, limit int) []int {
	order := fold.Sequence(len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order[:min(limit, len(order))]
}

// sampleIndexes returns at most limit evenly spaced indexes below count.
func sampleIndexes(count, limit int) []int {
	indexes := fold.Sequence(min(count, limit))
	for i := range indexes {
		indexes[i] = int(int64(i) * int64(count) / int64(len(indexes)))
	}
	return indexes
}

func toPercent(fractions []float64) []float64 {
	out := make([]float64, len(fractions))
	for i, v := range fractions {
		out[i] = 100 * v
	}
	return out
}

// computeDodge returns the offset and the width of the i-th of n items at one position.
func computeDodge(i, n int) (offset, width float64) {
	width = 0.76 / float64(n)
	return (float64(i) - float64(n-1)/2) * width, width
}

// point is a position in a diagram that has no visible axes.
type point struct{ x, y float64 }

func (p point) addScaled(q point, factor float64) point {
	return point{p.x + q.x*factor, p.y + q.y*factor}
}

// appendPolyline adds a line to s that is not connected to the next.
func appendPolyline(s *figure.Series, points ...point) {
	for _, p := range points {
		s.X, s.Y = append(s.X, p.x), append(s.Y, p.y)
	}
	s.X, s.Y = append(s.X, math.NaN()), append(s.Y, math.NaN())
}

// fitDiagram gives both axes one scale, for panels whose ranges are their Include.
func fitDiagram(f figure.Figure) figure.Figure {
	x, y := f.Panels[0].X.Include, f.Panels[0].Y.Include
	f.Aspect, f.Columns = (y[1]-y[0])/(x[1]-x[0]), min(len(f.Panels), 2)
	return f
}

// makeSquare makes the panels square, and a single one as wide as a journal's column.
func makeSquare(f figure.Figure) figure.Figure {
	f.Aspect = 1
	if len(f.Panels) == 1 {
		f.Width = 270
	}
	return f
}
