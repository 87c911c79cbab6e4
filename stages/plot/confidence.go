package plot

import (
	"cmp"
	"slices"

	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

// confidenceCollector is a predictionCollector that adds each class's confidence.
type confidenceCollector struct{}

func (confidenceCollector) collect(env *stage.Env, in stage.Data) (*table.Table, error) {
	t, err := predictionCollector{}.collect(env, in)
	if err != nil {
		return nil, err
	}
	_, prediction := in.Prediction.Align(in.Dataset)
	for class := range prediction.Confidence.Cols {
		t.Columns = append(t.Columns, table.Numbers(prediction.Classes[class], prediction.Confidence.TakeCols([]int{class}).Data))
	}
	return t, nil
}

// hashBinaryTarget separates cells with more than two classes, since each has a curve per class.
func hashBinaryTarget(c *cell) uint64 {
	if len(listClasses(c).names) > 2 {
		return hashColumns(table.Strings("", c.Values))
	}
	return hashTarget(c)
}

// scoredRow is a test row, with the model's confidence in one class.
type scoredRow struct {
	score      float64
	isPositive bool
}

func (c *cell) listScoredRows(class string) (rows []scoredRow) {
	for _, t := range c.folds {
		scores := getNumbers(table.New(t.Columns[firstConfidenceColumn:]...), class)
		if scores == nil { // This fold's model does not know the class.
			scores = make([]float64, t.Len())
		}
		for i, score := range scores {
			rows = append(rows, scoredRow{score, t.Columns[actualColumn].String(i) == class})
		}
	}
	return rows
}

// operatingPoint counts the rows whose score reaches a threshold.
type operatingPoint struct{ truePositives, falsePositives float64 }

// listOperatingPoints returns a point for each distinct score, in descending order. It
// returns nil unless every score is finite and there are positive and negative rows.
func listOperatingPoints(rows []scoredRow) (points []operatingPoint) {
	slices.SortStableFunc(rows, func(a, b scoredRow) int { return cmp.Compare(b.score, a.score) })
	var total operatingPoint
	for i, row := range rows {
		if !isFinite(row.score) {
			return nil
		}
		if row.isPositive {
			total.truePositives++
		} else {
			total.falsePositives++
		}
		if i+1 == len(rows) || rows[i+1].score != row.score {
			points = append(points, total)
		}
	}
	if total.truePositives == 0 || total.falsePositives == 0 {
		return nil
	}
	return points
}

func (s *selection) notePositiveClass(c *cell, class string) {
	s.addNote(s.Translatef("The positive class is %s.", findClassLabel(c.labels, class).Name))
}

// drawRankingCurves draws a curve for the later of two classes, or else for each class
// against the rest. Each panel starts as template.
func (s *selection) drawRankingCurves(caption string, template figure.Panel, computeCurve func([]operatingPoint) figure.Series) ([]figure.Figure, error) {
	template.X.Include, template.Y.Include = []float64{0, 1}, []float64{0, 1}
	allClasses := listClasses(s.cells...)
	var undefined nameIndex
	f := s.buildFigure(caption, func(cells []*cell) figure.Panel {
		panel := template
		panel.Series = slices.Clone(template.Series)
		for _, c := range cells {
			classes := listClasses(c).names
			if len(classes) == 2 {
				classes = classes[1:]
				s.notePositiveClass(c, classes[0])
			} else {
				s.addNote(s.Translate("Each class is set against the rest."))
			}
			if len(classes) > maxClasses {
				s.addNote(s.Translatef("Only the first %d classes are drawn.", maxClasses))
			}
			for _, class := range classes[:min(len(classes), maxClasses)] {
				points := listOperatingPoints(c.listScoredRows(class))
				if points == nil {
					undefined.add(findClassLabel(c.labels, class).Name)
					continue
				}
				curve := s.styleSeries(c, "", computeCurve(points))
				if len(classes) > 1 {
					style := newClassSeries(c.labels, "", class, allClasses.indexes[class])
					curve.Label, curve.Style, curve.Color = style.Label, style.Style, style.Color
				}
				if len(s.panels) == 1 && curve.Label != "" { // With one panel, the legend can give the score.
					curve.Label, curve.Annotation = curve.Label+", "+curve.Annotation, ""
				}
				panel.Series = append(panel.Series, curve)
			}
		}
		return panel
	})
	if len(undefined.names) > 0 {
		s.addNote(s.Translatef("There is no curve where all test rows or none have the class: %s.", joinNonEmpty(", ", undefined.names...)))
	}
	f.ShareX, f.ShareY = true, true
	return []figure.Figure{makeSquare(f)}, nil
}
