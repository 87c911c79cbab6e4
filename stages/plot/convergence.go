package plot

import (
	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[convergenceKind]("convergence", "The best score by iteration, from tune.")
}

type convergenceKind struct {
	SourceOption
	SeriesOption
	PanelsOption
	LogOption
}

func (*convergenceKind) traits() kindTraits {
	return kindTraits{table: "convergence", producers: []string{"tune"}, overlayKey: hashNothing}
}

func (*convergenceKind) draw(s *selection) ([]figure.Figure, error) {
	x, y := figure.Axis{Label: s.Translate("Iteration"), Integer: true}, figure.Axis{Label: s.Translate("Best score")}
	if best := s.cells[0].getSourceTable(s.table).Column("best"); best != nil {
		y.Label = appendUnit(y.Label, best.Unit)
	}
	return s.drawCurves(s.Translate("The best score that the search had found, by iteration."), x, y, func(c *cell, t *table.Table) []figure.Series {
		iterations := getNumbers(t, "iteration")
		curves := []figure.Series{s.styleSeries(c, "", figure.Series{X: iterations, Y: getNumbers(t, "best")})}
		if t.Column("random") != nil {
			curves = append(curves, s.styleSeries(c, s.Translate("random search"), figure.Series{X: iterations, Y: getNumbers(t, "random"), Dash: figure.Dotted}))
		}
		return curves
	})
}
