package plot

import (
	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[precisionRecallKind]("precision-recall", "Precision against recall with the average precision (AP), for the same classes as roc.")
}

type precisionRecallKind struct {
	confidenceCollector
	SeriesOption
	PanelsOption
}

func (*precisionRecallKind) traits() kindTraits {
	return kindTraits{needsPrediction: true, task: table.Classification, overlayKey: hashBinaryTarget}
}

func (*precisionRecallKind) draw(s *selection) ([]figure.Figure, error) {
	template := figure.Panel{X: figure.Axis{Label: s.Translate("Recall")}, Y: figure.Axis{Label: s.Translate("Precision")}, AnnotationCorner: figure.BottomLeft}
	caption := s.Translatef("Precision-recall curves on %s. AP is the average precision.", s.describeTestRows())
	return s.drawRankingCurves(caption, template, func(points []operatingPoint) (curve figure.Series) {
		// The curve is a step function, since precision is not linear between thresholds.
		previousRecall, area := 0.0, 0.0
		for _, p := range points {
			recall, precision := p.truePositives/points[len(points)-1].truePositives, p.truePositives/(p.truePositives+p.falsePositives)
			curve.X, curve.Y = append(curve.X, previousRecall, recall), append(curve.Y, precision, precision)
			area, previousRecall = area+float64((recall-previousRecall)*precision), recall
		}
		curve.Annotation = "AP = " + formatFloat(area, 'f', 3)
		return curve
	})
}
