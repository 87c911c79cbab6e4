package plot

import (
	"math"
	"slices"

	"assay/learn/stats"
	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[calibrationKind]("calibration", "Observed frequency against predicted probability, with the expected calibration error (ECE). With more than two classes, it is that of the most probable class.")
}

type calibrationKind struct {
	Bins int `opt:"bins" default:"10" min:"2" max:"100" doc:"The number of bins, which hold equally many rows."`
	confidenceCollector
	SeriesOption
	PanelsOption
}

func (*calibrationKind) traits() kindTraits {
	return kindTraits{needsPrediction: true, task: table.Classification, overlayKey: hashCalibrationScope}
}

func isBinary(c *cell) bool { return len(listClasses(c).names) == 2 }

// hashCalibrationScope separates binary cells from others, since their axes differ in meaning.
func hashCalibrationScope(c *cell) uint64 {
	return hashColumns(c.target, table.Booleans("", []bool{isBinary(c)}))
}

func (k *calibrationKind) draw(s *selection) ([]figure.Figure, error) {
	caption := s.Translatef("Calibration on %s, in bins of equally many rows. A calibrated model lies on the line. ECE is the expected calibration error.", s.describeTestRows())
	f := s.buildFigure(caption, func(cells []*cell) figure.Panel {
		panel := figure.Panel{
			X:      figure.Axis{Label: s.Translate("Mean predicted probability"), Include: []float64{0, 1}},
			Y:      figure.Axis{Label: s.Translate("Observed frequency"), Include: []float64{0, 1}},
			Series: []figure.Series{{Shape: figure.Diagonal, Style: figure.Grey, Dash: figure.Dotted}},
		}
		for _, c := range cells {
			var rows []scoredRow
			if isBinary(c) {
				positive := listClasses(c).names[1]
				rows = c.listScoredRows(positive)
				s.notePositiveClass(c, positive)
			} else {
				rows = c.listTopClassRows()
				s.addNote(s.Translate("Each row counts with its most probable class."))
			}
			panel.Series = append(panel.Series, s.styleSeries(c, "", computeCalibration(rows, k.Bins)))
		}
		return panel
	})
	f.ShareX, f.ShareY = true, true
	return []figure.Figure{makeSquare(f)}, nil
}

// listTopClassRows scores each test row by its highest confidence. It is positive if that
// class is the actual one.
func (c *cell) listTopClassRows() (rows []scoredRow) {
	for i, class := range listClasses(c).names {
		for j, row := range c.listScoredRows(class) {
			if i == 0 {
				rows = append(rows, row)
			} else if row.score > rows[j].score {
				rows[j] = row
			}
		}
	}
	return rows
}

// computeCalibration bins the rows at quantiles of their scores, as scikit-learn's
// calibration_curve does with strategy="quantile". Equal scores share a bin.
func computeCalibration(rows []scoredRow, binCount int) figure.Series {
	curve := figure.Series{Shape: figure.LinePoints, Dash: figure.Solid}
	rows = slices.DeleteFunc(rows, func(row scoredRow) bool { return !isFinite(row.score) })
	if len(rows) == 0 {
		return curve
	}
	scores := make([]float64, len(rows))
	for i, row := range rows {
		scores[i] = row.score
	}
	slices.Sort(scores)
	var innerEdges []float64
	for i := 1; i < binCount; i++ {
		innerEdges = append(innerEdges, stats.Quantile(scores, float64(i)/float64(binCount)))
	}
	bins := make([]struct{ count, score, positive float64 }, binCount)
	for _, row := range rows {
		i, _ := slices.BinarySearch(innerEdges, row.score)
		bins[i].count++
		bins[i].score += row.score
		if row.isPositive {
			bins[i].positive++
		}
	}
	totalError := 0.0
	for _, bin := range bins {
		if bin.count > 0 {
			curve.X, curve.Y = append(curve.X, bin.score/bin.count), append(curve.Y, bin.positive/bin.count)
			totalError += math.Abs(bin.positive - bin.score)
		}
	}
	curve.Annotation = "ECE = " + formatFloat(totalError/float64(len(rows)), 'f', 3)
	return curve
}
