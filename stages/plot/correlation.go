package plot

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"assay/learn"
	"assay/learn/fold"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	registerKind[correlationKind]("correlation", "A heatmap of the correlation between each pair of columns.")
}

type correlationKind struct {
	Columns []string `opt:"columns" doc:"The columns, at most 40. The default is the first features that hold numbers, and a regression's target."`
	Method  string   `opt:"method" default:"pearson" oneof:"pearson spearman" doc:"The coefficient. spearman correlates ranks."`
	PanelsOption
}

func (*correlationKind) traits() kindTraits {
	return kindTraits{labelsByDirection: true}
}

const maxCorrelationColumns = 40

// Check implements config.Checker.
func (k *correlationKind) Check() error {
	return checkColumnCount(len(k.Columns), maxCorrelationColumns)
}

// collect returns the correlation matrix.
func (k *correlationKind) collect(env *stage.Env, in stage.Data) (*table.Table, error) {
	columns, err := findNumericColumns(in.Dataset, k.Columns)
	if err != nil {
		return nil, err
	}
	var target []*table.Column
	if c := in.Column(in.Target); k.Columns == nil && c != nil && c.Kind == table.Number && in.Task == table.Regression {
		target = append(target, c)
	}
	reportColumnCount(env, len(columns)+len(target))
	columns = append(columns[:min(len(columns), maxCorrelationColumns-len(target))], target...)
	rows := slices.DeleteFunc(fold.Sequence(len(in.Rows)), func(row int) bool { return in.Rows[row].Synthetic() })
	matrix, values, orders := table.New(), make([][]float64, len(columns)), make([][]int, len(columns))
	for i, c := range columns {
		values[i] = learn.Take(c.Values, rows)
		matrix.Columns = append(matrix.Columns, table.Numbers(c.Name, make([]float64, len(columns))))
		if k.Method == "spearman" {
			orders[i] = rankDescending(values[i], len(rows))
		}
	}
	for i := range columns {
		for j := range i + 1 {
			r := computeCorrelation(values[i], values[j], orders[i], orders[j])
			matrix.Columns[i].Values[j], matrix.Columns[j].Values[i] = r, r
		}
	}
	return matrix, nil
}

// computeCorrelation uses the rows where both values are finite, as pandas does. Given the
// order of each column, it correlates their ranks.
func computeCorrelation(x, y []float64, xOrder, yOrder []int) float64 {
	isComplete := func(row int) bool { return isFinite(x[row]) && isFinite(y[row]) }
	rows := slices.DeleteFunc(fold.Sequence(len(x)), func(row int) bool { return !isComplete(row) })
	u, v := x, y
	if xOrder != nil {
		u, v = computeRanks(x, xOrder, isComplete), computeRanks(y, yOrder, isComplete)
	}
	u, v = learn.Take(u, rows), learn.Take(v, rows)
	if len(rows) < 2 || slices.Min(u) == slices.Max(u) || slices.Min(v) == slices.Max(v) {
		return math.NaN()
	}
	return stat.Correlation(u, v, nil)
}

// computeRanks ranks the included rows along order. Ties get their mean rank.
func computeRanks(values []float64, order []int, isIncluded func(row int) bool) []float64 {
	order = slices.DeleteFunc(slices.Clone(order), func(row int) bool { return !isIncluded(row) })
	ranks := make([]float64, len(values))
	for start, end := 0, 0; start < len(order); start = end {
		for end < len(order) && values[order[end]] == values[order[start]] {
			end++
		}
		for _, row := range order[start:end] {
			ranks[row] = float64(start+end+1) / 2
		}
	}
	return ranks
}

func (k *correlationKind) draw(s *selection) ([]figure.Figure, error) {
	s.noteFirstTrial()
	label := s.Translate("Pearson correlation")
	if k.Method == "spearman" {
		label = s.Translate("Spearman correlation")
	}
	columnCount := 0
	f := s.buildFigure(s.Translatef("%s of each pair of columns, over the rows that have both.", label), func(cells []*cell) figure.Panel {
		matrix, heatmap := cells[0].folds[0], &figure.Heatmap{Colormap: figure.Diverging}
		for _, column := range matrix.Columns {
			values, texts := make([]float64, column.Len()), make([]string, column.Len())
			for i, r := range column.Values {
				values[i] = (r + 1) / 2
				if isFinite(r) {
					texts[i] = formatFloat(r, 'f', 2)
				} else {
					s.addNote(s.Translate("A square is empty where a column does not vary."))
				}
			}
			heatmap.Values, heatmap.Text = append(heatmap.Values, values), append(heatmap.Text, texts)
		}
		columnCount = max(columnCount, len(matrix.Columns))
		s.noteColumnLimit(cells[0].report, len(matrix.Columns))
		return figure.Panel{Transposed: true, Heatmap: heatmap, X: figure.Axis{Names: matrix.Names()}, Y: figure.Axis{Names: matrix.Names()}}
	})
	f.ShareY, f.Aspect, f.Columns = false, 1, min(len(f.Panels), 2)
	if columnCount > 8 {
		f.Width, f.Columns = min(140+24*float64(columnCount), 510), 1
	}
	f.ColorBar = &figure.ColorBar{Label: label, Colormap: figure.Diverging, Ticks: []string{"−1", "−0.5", "0", "0.5", "1"}}
	return []figure.Figure{f}, nil
}
