package plot

import (
	"slices"

	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[roundsKind]("rounds", "The fraction of rows labelled and the confidence threshold by round, from co-train.")
}

type roundsKind struct {
	SourceOption
	SeriesOption
	PanelsOption
}

func (*roundsKind) traits() kindTraits {
	return kindTraits{table: "rounds", producers: []string{"co-train"}, overlayKey: hashNothing}
}

func (*roundsKind) draw(s *selection) ([]figure.Figure, error) {
	x := figure.Axis{Label: s.Translate("Round"), Integer: true}
	y := figure.Axis{Label: s.Translate("Fraction or threshold"), Include: []float64{0, 1}}
	caption := s.Translate("The fraction of the unlabelled rows that co-training had labelled, and any confidence threshold, by round.")
	return s.drawCurves(caption, x, y, func(c *cell, t *table.Table) []figure.Series {
		if kept := t.Column("kept"); kept != nil && slices.Contains(listTexts(kept), "no") {
			s.addNote(s.Translate("It includes rounds that the guard then dropped."))
		}
		series := figure.Series{Shape: figure.LinePoints, Dash: figure.Solid, X: getNumbers(t, "round"), Y: getNumbers(t, "share")}
		out := []figure.Series{s.styleSeries(c, s.Translate("fraction labelled"), series)}
		series.Y, series.Dash = getNumbers(t, "threshold"), figure.Dashed
		if slices.ContainsFunc(series.Y, isFinite) {
			out = append(out, s.styleSeries(c, s.Translate("threshold"), series))
		}
		return out
	})
}
