package plot

import (
	"math"
	"slices"
	"strings"

	"assay/learn"
	"assay/learn/metric"
	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[parityKind]("parity", "Predicted against actual values, with R² and RMSE.")
}

type parityKind struct {
	predictionCollector
	SeriesOption
	PanelsOption
	LogOption
}

func (*parityKind) traits() kindTraits {
	return kindTraits{needsPrediction: true, task: table.Regression, overlayKey: hashTarget}
}

func (*parityKind) draw(s *selection) ([]figure.Figure, error) {
	caption := s.Translatef("Predicted against actual %s on %s. A perfect prediction lies on the line.", s.cells[0].target.Name, s.describeTestRows())
	f := s.buildFigure(caption, func(cells []*cell) figure.Panel {
		label := newColumnAxis(cells[0].target).Label
		panel := figure.Panel{X: figure.Axis{Label: s.Translatef("Actual %s", label)}, Y: figure.Axis{Label: s.Translatef("Predicted %s", label)}}
		panel.Series = []figure.Series{{Shape: figure.Diagonal, Style: figure.Grey}}
		for _, c := range cells {
			series := figure.Series{Shape: figure.Points, X: c.poolColumn(actualColumn).Values, Y: c.poolColumn(predictedColumn).Values}
			series.Annotation = formatFit(series.X, series.Y)
			panel.Series = append(panel.Series, s.styleSeries(c, "", series))
			if all := sortFinite(slices.Concat(series.X, series.Y)); len(all) > 0 {
				panel.X.Include = append(panel.X.Include, all[0], all[len(all)-1])
			}
		}
		panel.Y.Include = panel.X.Include
		return panel
	})
	f.ShareX = f.ShareY
	return []figure.Figure{makeSquare(f)}, nil
}

// formatFit returns R² and RMSE as evaluate computes them, without one that is undefined.
func formatFit(actual, predicted []float64) string {
	scorer := metric.NewScorer(actual, 0)
	var parts []string
	if r2 := scorer.Score(metric.ByName("r2"), learn.Prediction{Y: predicted}); isFinite(r2) {
		parts = append(parts, "R² = "+formatFloat(r2, 'f', 3))
	}
	if rmse := scorer.Score(metric.ByName("rmse"), learn.Prediction{Y: predicted}); isFinite(rmse) {
		parts = append(parts, "RMSE = "+formatSignificant(rmse))
	}
	return strings.Join(parts, ", ")
}

// formatSignificant keeps three significant digits, and all the digits of an integer part.
func formatSignificant(v float64) string {
	if exponent := math.Floor(math.Log10(math.Abs(v))); exponent >= -4 && exponent < 7 {
		return formatFloat(v, 'f', max(2-int(exponent), 0))
	}
	return formatFloat(v, 'g', 3)
}
