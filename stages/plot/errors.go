package plot

import (
	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[errorsKind]("errors", "Training errors by epoch, from perceptron.")
}

type errorsKind struct {
	SourceOption
	SeriesOption
	PanelsOption
	LogOption
}

func (*errorsKind) traits() kindTraits {
	return kindTraits{table: "errors", producers: []string{"perceptron"}, overlayKey: hashNothing}
}

func (*errorsKind) draw(s *selection) ([]figure.Figure, error) {
	x := figure.Axis{Label: s.Translate("Epoch"), Integer: true}
	y := figure.Axis{Label: s.Translate("Training errors"), Integer: true, Include: []float64{0}}
	return s.drawCurves(s.Translate("The perceptron's errors on the training rows, by epoch."), x, y, func(c *cell, t *table.Table) []figure.Series {
		return []figure.Series{s.styleSeries(c, "", figure.Series{Dash: figure.Solid, X: getNumbers(t, "epoch"), Y: getNumbers(t, "errors")})}
	})
}
