package plot

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/learn/fold"
	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[predictedKind]("predicted", "Actual and predicted values or classes, by the order column, the id or the sample's position.")
}

type predictedKind struct {
	predictionCollector
	SeriesOption
	PanelsOption
	LogOption
}

func (*predictedKind) traits() kindTraits {
	return kindTraits{needsPrediction: true, overlayKey: hashSamples}
}

// computeOrder returns the indexes of the pooled rows, sorted by their order column or
// else by their position in the data.
func (c *cell) computeOrder() []int {
	key := c.poolColumn(sampleColumn)
	if key.Name == "" || key.Kind == table.Text {
		key = c.poolColumn(rowColumn)
	}
	order := fold.Sequence(key.Len())
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(key.Values[a], key.Values[b]) })
	return order
}

func hashSamples(c *cell) uint64 {
	order := c.computeOrder()
	actual := c.poolColumn(actualColumn).Take(order)
	if actual.Kind == table.Text {
		actual = table.Strings("", listTexts(actual))
	}
	return hashColumns(c.target, c.poolColumn(rowColumn).Take(order), actual)
}

// maxNamedSamples is the most samples that are labelled by their ids.
const maxNamedSamples = 40

// newSampleAxis returns the axis for the sorted samples, and a series that has their positions.
func (s *selection) newSampleAxis(sample *table.Column) (figure.Axis, figure.Series) {
	series := figure.Series{Shape: figure.LinePoints}
	switch {
	case sample.Name != "" && sample.Kind != table.Text:
		series.X = sample.Values
		if sample.Len() > maxNamedSamples {
			series.Shape = figure.Points // A line would cross the intervals that were not tested.
		}
		return newColumnAxis(sample), series
	case sample.Name != "" && sample.Len() <= maxNamedSamples:
		series.X = figure.NewSequence(0, sample.Len())
		return figure.Axis{Label: sample.Name, Names: listTexts(sample)}, series
	}
	series.X = figure.NewSequence(1, sample.Len())
	return figure.Axis{Label: s.Translate("Test sample"), Integer: true}, series
}

func (*predictedKind) draw(s *selection) ([]figure.Figure, error) {
	classes := listClasses(s.cells...)
	f := s.buildFigure(s.Translatef("Actual and predicted %s on %s.", s.cells[0].target.Name, s.describeTestRows()), func(cells []*cell) figure.Panel {
		first := cells[0]
		x, template := s.newSampleAxis(first.poolColumn(sampleColumn).Take(first.computeOrder()))
		panel := figure.Panel{X: x, Y: newColumnAxis(first.target)}
		if first.folds[0].Columns[actualColumn].Kind == table.Text {
			template.Shape, panel.Y.Names = figure.Points, s.listPredictedNames(classes, s.cells)
		}
		newSeries := func(c *cell, column, index int) figure.Series {
			values, series := c.poolColumn(column).Take(c.computeOrder()), template
			series.Y = values.Values
			if values.Kind == table.Text { // Each series has its own offset within a class.
				offset, _ := computeDodge(index, len(cells)+1)
				series.Y = encodeClasses(values, classes)
				floats.AddConst(-offset/2, series.Y)
			}
			return series
		}
		actual := newSeries(first, actualColumn, 0)
		actual.Label, actual.Style = s.Translate("Actual"), figure.Black
		panel.Series = append(panel.Series, actual)
		for i, c := range cells {
			predicted := s.styleSeries(c, "", newSeries(c, predictedColumn, i+1))
			if predicted.Label == "" {
				predicted.Label, predicted.Style = s.Translate("Predicted"), 1
			}
			panel.Series = append(panel.Series, predicted)
		}
		return panel
	})
	if names := f.Panels[0].Y.Names; len(names) > 0 {
		f.Height = float64(max(len(names)*12*(1+len(s.listPanelCells(0))), 100))
	}
	return []figure.Figure{f}, nil
}
