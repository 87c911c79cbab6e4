package plot

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/internal/message"
	"assay/learn/metric"
	"assay/learn/stats"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

// summarize returns a metric's mean and 95% interval, as summary.csv has them.
func (c *cell) summarize(metricName string) stats.Summary {
	summary := stats.Summarize(c.listValues(metricName), 0)
	if series := c.FindSeries(c.source[0].Name, metricName); series != nil {
		summary.Low, summary.High = series.Low, series.High
	}
	return summary
}

// formatMetricLabel names a metric on an axis, with its unit.
func (s *selection) formatMetricLabel(c *cell) string {
	m := metric.ByName(c.metric)
	switch {
	case c.metric == secondsMetric:
		return s.Translatef("Compute time of %s (s)", c.source[0].Name)
	case m == nil:
		return formatIdentifier(c.metric)
	case m.TargetUnits:
		return appendUnit(capitalize(s.Translate(m.Label)), c.target.Unit)
	}
	return capitalize(s.Translate(m.Label))
}

// hashMetricScale lets any data sets share a metric that has no unit.
func hashMetricScale(c *cell) uint64 {
	if m := metric.ByName(c.metric); m != nil && m.TargetUnits {
		return hashTarget(c)
	}
	return hashColumns(&table.Column{Name: c.metric})
}

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// formatIdentifier turns an identifier into a label.
func formatIdentifier(name string) string { return capitalize(strings.ReplaceAll(name, "_", " ")) }

// metricAxis positions the values of the matrix axis along x.
type metricAxis struct {
	figure.Axis
	positions []float64
	isNumeric bool
	// dodgedSeries holds the series that are drawn side by side at each named position.
	dodgedSeries []int
}

// newMetricAxis uses a numeric axis if that is allowed and every value is a number. A
// position that carries a mark's symbol needs its name.
func (s *selection) newMetricAxis(allowNumbers bool) metricAxis {
	a := metricAxis{Axis: figure.Axis{Label: s.axis, Integer: true}, isNumeric: allowNumbers && len(s.values) > 1}
	for _, value := range s.positions {
		v, ok := parseNumber(value)
		a.positions, a.isNumeric = append(a.positions, v), a.isNumeric && ok
		a.Integer = a.Integer && v == math.Trunc(v)
	}
	if a.isNumeric {
		if strings.HasSuffix(s.values[0], "%") {
			a.Label = appendUnit(s.axis, "%")
		}
		low, high := slices.Min(a.positions), slices.Max(a.positions)
		a.Log = low > 0 && high >= 50*low
		return a
	}
	a.Axis, a.positions = figure.Axis{Names: s.positions}, figure.NewSequence(0, len(s.positions))
	if _, ok := parseNumber(s.values[0]); ok {
		a.Label = s.axis
	}
	for _, c := range s.cells {
		a.dodgedSeries = append(a.dodgedSeries, c.series)
	}
	slices.Sort(a.dodgedSeries)
	a.dodgedSeries = slices.Compact(a.dodgedSeries)
	return a
}

func (a metricAxis) locateCell(c *cell) float64 {
	if a.isNumeric {
		return a.positions[c.x]
	}
	offset, _ := computeDodge(slices.Index(a.dodgedSeries, c.series), len(a.dodgedSeries))
	return a.positions[c.x] + offset
}

// groupBySeries groups a panel's cells by series, each in order along x.
func (a metricAxis) groupBySeries(cells []*cell) (groups [][]*cell) {
	slices.SortStableFunc(cells, func(c, d *cell) int {
		return cmp.Or(c.series-d.series, cmp.Compare(a.positions[c.x], a.positions[d.x]))
	})
	for i, c := range cells {
		if i == 0 || c.series != cells[i-1].series {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
	}
	return groups
}

// newMeanSeries returns the means and intervals of each cell's metric, under a prefix.
func (a metricAxis) newMeanSeries(cells []*cell, prefix string) figure.Series {
	series := figure.Series{Shape: figure.Points}
	if a.isNumeric {
		series.Shape, series.Dash = figure.LinePoints, figure.Solid
	}
	for _, c := range cells {
		summary := c.summarize(prefix + c.metric)
		if m := metric.ByName(c.metric); m != nil {
			summary.Low, summary.High = max(summary.Low, m.Min), min(summary.High, m.Max)
		}
		series.X, series.Y = append(series.X, a.locateCell(c)), append(series.Y, summary.Mean)
		series.Low, series.High = append(series.Low, summary.Low), append(series.High, summary.High)
	}
	return series
}

// companions are the metrics that evaluate reports for comparison.
var companions = []struct {
	prefix, label string
	style         figure.Style
	dash          figure.Dash
}{
	{stage.Supervised, message.Mark("labelled rows alone"), figure.Black, figure.Dashed},
	{stage.Baseline, message.Mark("trivial baseline"), figure.Grey, figure.Dotted},
	{stage.BaselineBy, message.Mark("lookup baseline"), figure.Grey, figure.Dashed},
	{stage.Persistence, message.Mark("persistence"), figure.Black, figure.Dotted},
	{stage.Climatology, message.Mark("climatology"), figure.Grey, figure.Solid},
}

// isOffScale reports whether a reference line at level would flatten the figure's curves.
func (s *selection) isOffScale(level float64) bool {
	low, high := math.Inf(1), math.Inf(-1)
	for _, c := range s.cells {
		for _, v := range c.listValues(c.metric) {
			low, high = min(low, v), max(high, v)
		}
	}
	return high > low && max(low-level, level-high) > 4*(high-low)
}

// listCompanionSeries returns the companions' means. One that is equal for all of a panel's
// series is drawn once, in a neutral colour.
func (s *selection) listCompanionSeries(a metricAxis, panelCells []*cell) (out []figure.Series) {
	for _, companion := range companions {
		means, meanByX, isShared := map[*cell]float64{}, map[int]float64{}, true
		var cells []*cell
		for _, c := range panelCells {
			mean := c.summarize(companion.prefix + c.metric).Mean
			if math.IsNaN(mean) {
				continue
			}
			if other, seen := meanByX[c.x]; seen && other != mean {
				isShared = false
			}
			cells, means[c], meanByX[c.x] = append(cells, c), mean, mean
		}
		label := s.Translate(companion.label)
		series := figure.Series{Label: capitalize(label), Shape: figure.Points, Style: companion.style, Dash: companion.dash}
		if a.isNumeric {
			series.Shape = figure.Line
		}
		switch {
		case len(cells) == 0:
		case len(cells) == len(panelCells) && !slices.ContainsFunc(cells, func(c *cell) bool { return means[c] != means[cells[0]] }):
			series.Shape, series.Y = figure.ReferenceLine, []float64{means[cells[0]]}
			if a.isNumeric && s.isOffScale(series.Y[0]) {
				series.Label, series.Y = s.Translatef("%s: %.3g, off the scale", series.Label, series.Y[0]), nil
			}
			out = append(out, series)
		case isShared && a.isNumeric:
			slices.SortStableFunc(cells, func(c, d *cell) int { return cmp.Compare(a.positions[c.x], a.positions[d.x]) })
			for _, c := range slices.CompactFunc(cells, func(c, d *cell) bool { return c.x == d.x }) {
				series.X, series.Y = append(series.X, a.positions[c.x]), append(series.Y, means[c])
			}
			out = append(out, series)
		default:
			for _, group := range a.groupBySeries(cells) {
				own := series
				if a.isNumeric {
					own = s.styleSeries(group[0], label, series)
				}
				for _, c := range group {
					own.X, own.Y = append(own.X, a.locateCell(c)), append(own.Y, means[c])
				}
				out = append(out, own)
			}
		}
	}
	return out
}

// drawAlong draws each series' cells along the axis, and then the companions.
func (s *selection) drawAlong(a metricAxis, explanation string, drawSeries func(cells []*cell) []figure.Series) ([]figure.Figure, error) {
	f := s.buildFigure(s.JoinSentences(s.describeMetric(), explanation), func(cells []*cell) figure.Panel {
		panel := figure.Panel{X: a.Axis, Y: figure.Axis{Label: s.formatMetricLabel(cells[0])}, Transposed: !a.isNumeric}
		groups := a.groupBySeries(cells)
		for i, group := range groups {
			for _, series := range drawSeries(group) {
				if a.isNumeric {
					offset, _ := computeDodge(i, len(groups))
					series.Offset += offset * min(4*float64(len(groups)), 20)
				}
				panel.Series = append(panel.Series, series)
			}
		}
		panel.Series = append(panel.Series, s.listCompanionSeries(a, cells)...)
		return panel
	})
	f.ShareX = true
	if !a.isNumeric {
		f.Height = float64(max(len(a.positions)*max(12*len(a.dodgedSeries)+8, 24), 50))
	}
	return []figure.Figure{f}, nil
}

// describeMetric returns the first sentence of a caption, and notes undefined values.
func (s *selection) describeMetric() string {
	minCount, maxCount, undefinedCount := math.MaxInt, 0, 0
	for _, c := range s.cells {
		minCount, maxCount = min(minCount, len(c.source)), max(maxCount, len(c.source))
		if slices.ContainsFunc(c.listValues(c.metric), math.IsNaN) {
			undefinedCount++
		}
	}
	if undefinedCount > 0 {
		s.addNote(s.Translatef("It is undefined in some trials of %s.", s.TranslateCount(undefinedCount, "cell")))
	}
	trials := s.TranslateCount(maxCount, "trial")
	if minCount < maxCount {
		trials = s.Translatef("%d to %s", minCount, trials)
	}
	if s.axis == "" {
		return s.Translatef("%s, over %s.", s.formatMetricLabel(s.cells[0]), trials)
	}
	return s.Translatef("%s by %s, over %s.", s.formatMetricLabel(s.cells[0]), s.axis, trials)
}
