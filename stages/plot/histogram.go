package plot

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"assay/learn"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	registerKind[histogramKind]("histogram", "The distribution of each column, coloured by class.")
}

type histogramKind struct {
	Columns []string `opt:"columns" doc:"The columns to draw, at most 12. The default is the first features."`
	Bins    int      `opt:"bins" min:"1" max:"200" doc:"The number of bins. The default grows with the number of rows."`
	Log     []string `opt:"log" doc:"The columns to draw on a log scale."`
	ClassOption
}

// Check implements config.Checker.
func (k *histogramKind) Check() error { return checkColumnCount(len(k.Columns), maxPanels) }

func (*histogramKind) traits() kindTraits { return kindTraits{panelPerColumn: true} }

func (k *histogramKind) collect(env *stage.Env, in stage.Data) (*table.Table, error) {
	class, classErr := k.findClassColumn(in.Dataset)
	columns, columnsErr := findNumericColumns(in.Dataset, k.Columns)
	logNames, logErr := stage.Columns(in.Dataset, "log", k.Log)
	isLog := make([]bool, len(columns))
	for i, c := range columns {
		isLog[i] = slices.Contains(logNames, c.Name)
	}
	reportColumnCount(env, len(columns))
	env.Private(scalesTable, table.New(table.Booleans("log", isLog)))
	return table.New(slices.Insert(columns[:min(len(columns), maxPanels)], 0, class)...), errors.Join(classErr, columnsErr, logErr)
}

func (k *histogramKind) draw(s *selection) ([]figure.Figure, error) {
	s.noteFirstTrial()
	columns, isLog := s.cells[0].folds[0].Columns, getNumbers(s.cells[0].report.Table(scalesTable), "log")
	classes, members := s.newClassPalette().groupRows(columns[0])
	f := figure.Figure{Caption: s.Translate("The distribution of each column, over all rows.")}
	omittedCount := 0
	for i, column := range columns[1:] {
		panel := figure.Panel{X: newColumnAxis(column), Y: figure.Axis{Label: s.Translate("Rows"), Integer: true, Include: []float64{0}}}
		panel.X.Log = isLog[i] != 0
		isOffScale := func(v float64) bool { return !(math.Abs(v) < 1e150) || panel.X.Log && v < 1e-150 }
		values := slices.DeleteFunc(slices.Clone(column.Values), isOffScale)
		omittedCount += column.Len() - len(values)
		if len(values) > 0 {
			edges := computeBinEdges(values, k.Bins, panel.X.Log)
			for class, series := range classes {
				counts := countByBin(slices.DeleteFunc(learn.Take(column.Values, members[class]), isOffScale), edges)
				panel.Series = append(panel.Series, newHistogramSeries(series, edges, counts, len(classes) > 1))
			}
		}
		f.Panels = append(f.Panels, panel)
	}
	if omittedCount > 0 {
		s.addNote(s.Translatef("Left out as missing or off the scale: %s.", s.TranslateCount(omittedCount, "value")))
	}
	s.noteColumnLimit(s.cells[0].report, len(f.Panels))
	return []figure.Figure{f}, nil
}

// countByBin counts values. A bin holds its lower edge, and the last one its upper edge too.
func countByBin(values, edges []float64) []float64 {
	counts := make([]float64, len(edges)-1)
	for _, v := range values {
		bin, isOnEdge := slices.BinarySearch(edges, v)
		if !isOnEdge {
			bin--
		}
		counts[min(max(bin, 0), len(counts)-1)]++
	}
	return counts
}

// newHistogramSeries gives bars, or their outline where classes would hide each other.
func newHistogramSeries(s figure.Series, edges, counts []float64, outline bool) figure.Series {
	if !outline {
		s.Shape, s.X, s.To, s.Y = figure.Bars, edges[:len(counts)], edges[1:], counts
		return s
	}
	heights := slices.Concat([]float64{0}, counts, []float64{0})
	for i, edge := range edges {
		s.X, s.Y = append(s.X, edge, edge), append(s.Y, heights[i], heights[i+1])
	}
	return s
}

// computeBinEdges divides the range of values evenly. By default it follows Rice's rule,
// and keeps integers in the middle of bins that each hold equally many.
func computeBinEdges(values []float64, bins int, log bool) []float64 {
	lo, hi := slices.Min(values), slices.Max(values)
	if log {
		lo, hi = math.Log10(lo), math.Log10(hi)
	}
	n := cmp.Or(bins, min(int(math.Ceil(2*math.Cbrt(float64(len(values))))), 60))
	allIntegers := !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) || math.Abs(v) > 1e15 })
	if allIntegers && bins == 0 && !log {
		width := math.Ceil((hi - lo + 1) / float64(n))
		n = int(math.Ceil((hi - lo + 1) / width))
		lo, hi = lo-0.5, lo-0.5+width*float64(n)
	} else if lo == hi {
		n, lo, hi = 1, lo-0.5, hi+0.5
	}
	edges := make([]float64, n+1)
	for i := range edges {
		edges[i] = lo + (hi-lo)*float64(i)/float64(n)
		if log {
			edges[i] = math.Pow(10, edges[i])
		}
	}
	return edges
}
