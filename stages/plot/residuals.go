package plot

import (
	"gonum.org/v1/gonum/floats"

	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[residualsKind]("residuals", "Actual minus predicted values, against predicted values.")
}

type residualsKind struct {
	predictionCollector
	SeriesOption
	PanelsOption
}

func (*residualsKind) traits() kindTraits {
	return kindTraits{needsPrediction: true, task: table.Regression, overlayKey: hashTarget}
}

func (*residualsKind) draw(s *selection) ([]figure.Figure, error) {
	f := s.buildFigure(s.Translatef("Residuals against predicted %s on %s.", s.cells[0].target.Name, s.describeTestRows()), func(cells []*cell) figure.Panel {
		target := cells[0].target
		panel := figure.Panel{
			X:      figure.Axis{Label: s.Translatef("Predicted %s", newColumnAxis(target).Label)},
			Y:      figure.Axis{Label: appendUnit(s.Translate("Actual − predicted"), target.Unit)},
			Series: []figure.Series{{Shape: figure.ReferenceLine, Style: figure.Grey, Y: []float64{0}}},
		}
		for _, c := range cells {
			predicted, residuals := c.poolColumn(predictedColumn).Values, c.poolColumn(actualColumn).Values
			floats.Sub(residuals, predicted)
			panel.Series = append(panel.Series, s.styleSeries(c, "", figure.Series{Shape: figure.Points, X: predicted, Y: residuals}))
		}
		return panel
	})
	f.ShareX = f.ShareY
	return []figure.Figure{f}, nil
}
