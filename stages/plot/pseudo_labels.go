package plot

import (
	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[pseudoLabelsKind]("pseudo-labels", "The fraction of each round's pseudo-labels that is correct, from evaluate after co-train.")
}

type pseudoLabelsKind struct {
	SourceOption
	SeriesOption
	PanelsOption
}

func (*pseudoLabelsKind) traits() kindTraits {
	return kindTraits{table: "pseudo-labels", producers: []string{"evaluate"}, overlayKey: hashNothing}
}

func (*pseudoLabelsKind) draw(s *selection) ([]figure.Figure, error) {
	x := figure.Axis{Label: s.Translate("Round"), Integer: true}
	y := figure.Axis{Label: s.Translate("Correct pseudo-labels (%)"), Include: []float64{100}}
	return s.drawCurves(s.Translate("The percentage of each round's pseudo-labels that match the hidden labels."), x, y, func(c *cell, t *table.Table) []figure.Series {
		correct := toPercent(getNumbers(t, "right"))
		for i, count := range getNumbers(t, "labels") {
			correct[i] /= count
		}
		return []figure.Series{s.styleSeries(c, "", figure.Series{Shape: figure.LinePoints, X: getNumbers(t, "round"), Y: correct})}
	})
}
