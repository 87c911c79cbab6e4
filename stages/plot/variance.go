package plot

import (
	"slices"

	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[varianceKind]("variance", "Each principal component's fraction of the variance, and the cumulative fraction, from pca.")
}

type varianceKind struct {
	SourceOption
	SeriesOption
	PanelsOption
}

func (*varianceKind) traits() kindTraits {
	return kindTraits{table: "variance", producers: []string{"pca"}, overlayKey: hashNothing}
}

func (*varianceKind) draw(s *selection) ([]figure.Figure, error) {
	x := figure.Axis{Label: s.Translate("Principal component"), Integer: true}
	y := figure.Axis{Label: s.Translate("Explained variance (%)"), Include: []float64{100}}
	return s.drawCurves(s.Translate("The variance of each principal component, and the cumulative variance."), x, y, func(c *cell, t *table.Table) []figure.Series {
		cells := s.listPanelCells(c.panel)
		offset, width := computeDodge(slices.Index(cells, c), len(cells))
		bars := figure.Series{Shape: figure.Bars, Width: width, Y: toPercent(getNumbers(t, "share"))}
		for _, v := range getNumbers(t, "component") {
			bars.X = append(bars.X, v+offset)
		}
		total := figure.Series{Shape: figure.LinePoints, X: bars.X, Y: toPercent(getNumbers(t, "cumulative"))}
		bars, total = s.styleSeries(c, s.Translate("each component"), bars), s.styleSeries(c, s.Translate("cumulative"), total)
		if len(s.series) == 1 {
			total.Style, total.Dash = 1, figure.Solid
		}
		return []figure.Series{bars, total}
	})
}
