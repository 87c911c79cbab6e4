package plot

import (
	"gonum.org/v1/gonum/integrate"

	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[rocKind]("roc", "ROC curves with their AUC: of the later class in sorted order if there are two, and else of each class against the rest.")
}

type rocKind struct {
	confidenceCollector
	SeriesOption
	PanelsOption
}

func (*rocKind) traits() kindTraits {
	return kindTraits{needsPrediction: true, task: table.Classification, overlayKey: hashBinaryTarget}
}

func (*rocKind) draw(s *selection) ([]figure.Figure, error) {
	template := figure.Panel{
		X: figure.Axis{Label: s.Translate("False positive rate")}, Y: figure.Axis{Label: s.Translate("True positive rate")},
		Series:           []figure.Series{{Shape: figure.Diagonal, Style: figure.Grey, Dash: figure.Dotted}},
		AnnotationCorner: figure.BottomRight,
	}
	return s.drawRankingCurves(s.Translatef("ROC curves on %s.", s.describeTestRows()), template, func(points []operatingPoint) figure.Series {
		curve, total := figure.Series{X: []float64{0}, Y: []float64{0}}, points[len(points)-1]
		for _, p := range points {
			curve.X, curve.Y = append(curve.X, p.falsePositives/total.falsePositives), append(curve.Y, p.truePositives/total.truePositives)
		}
		curve.Annotation = "AUC = " + formatFloat(integrate.Trapezoidal(curve.X, curve.Y), 'f', 3)
		return curve
	})
}
