package plot

import (
	"math"
	"slices"

	"assay/learn"
	"assay/learn/stats"
	"assay/runner/figure"
)

func init() {
	registerKind[shapKind]("shap", "A beeswarm of each leading feature's SHAP values, coloured by the feature's value, from explain.")
}

type shapKind struct {
	Top int `opt:"top" default:"15" min:"1" max:"40" doc:"How many features to show."`
	SourceOption
	PanelsOption
}

func (*shapKind) traits() kindTraits {
	return kindTraits{table: "shap", producers: []string{"explain"}, labelsByDirection: true}
}

// contributions is one feature's SHAP values, and its own value in the same rows.
type contributions struct {
	feature                   string
	shapValues, featureValues []float64
}

// poolContributions gathers the SHAP values for one class from all folds, and sorts the
// features by their mean absolute value.
func (c *cell) poolContributions(class string) []contributions {
	var names nameIndex
	var all []contributions
	var totals []float64
	for _, t := range c.listSourceTables("shap") {
		features, classes, featureValues := t.Column("feature"), t.Column("class"), getNumbers(t, "feature_value")
		for row, value := range getNumbers(t, "value") {
			if !isFinite(value) || classes != nil && classes.String(row) != class {
				continue
			}
			i := names.add(features.String(row))
			if i == len(all) {
				all, totals = append(all, contributions{feature: names.names[i]}), append(totals, 0)
			}
			featureValue := math.NaN()
			if featureValues != nil {
				featureValue = featureValues[row]
			}
			all[i].shapValues, all[i].featureValues = append(all[i].shapValues, value), append(all[i].featureValues, featureValue)
			totals[i] += math.Abs(value)
		}
	}
	return learn.Take(all, rankDescending(totals, len(all)))
}

// listExplainedClasses returns the classes in the cells' source tables: only the later of
// two, since the other mirrors it, and a single "" for a regression.
func (s *selection) listExplainedClasses() []string {
	var all nameIndex
	for _, c := range s.cells {
		for _, t := range c.listSourceTables(s.table) {
			for row := range t.Len() {
				all.add(getText(t, "class", row))
			}
		}
	}
	switch classes := all.sorted().names; len(classes) {
	case 0:
		return []string{""}
	case 2:
		return classes[1:]
	default:
		return classes
	}
}

// drawPerClass draws a figure for each explained class.
func (s *selection) drawPerClass(drawClass func(class string) figure.Figure) (figures []figure.Figure) {
	classes := s.listExplainedClasses()
	for _, class := range classes {
		f := drawClass(class)
		if len(classes) > 1 {
			f.Name = newClassSeries(s.cells[0].labels, s.cells[0].target.Name, class, 0).Label
		} else if class != "" {
			s.notePositiveClass(s.cells[0], class)
		}
		figures = append(figures, f)
	}
	return figures
}

func (s *selection) newSHAPAxis(c *cell) figure.Axis {
	return figure.Axis{Label: appendUnit(s.Translate("SHAP value"), c.target.Unit)}
}

// maxSwarmPoints is the most points that a feature has.
const maxSwarmPoints = 500

func (k *shapKind) draw(s *selection) ([]figure.Figure, error) {
	caption := s.Translate("SHAP values on the test rows. Each point is a row, and is grey if the feature's value is missing or not a number.")
	return s.drawPerClass(func(class string) figure.Figure {
		featureCount := 0
		f := s.buildFigure(caption, func(cells []*cell) figure.Panel {
			all := cells[0].poolContributions(class)
			top := all[:min(len(all), k.Top)]
			s.noteTopFeatures(len(top), len(all))
			featureCount = max(featureCount, len(top))
			return s.buildSwarmPanel(cells[0], top)
		})
		f.Columns, f.Height = min(len(f.Panels), 2), float64(max(20*featureCount, 60))
		f.ColorBar = &figure.ColorBar{Label: s.Translate("Feature value"), Colormap: figure.BlueToRed, Ticks: []string{s.Translate("Low"), s.Translate("High")}}
		return f
	}), nil
}

func (s *selection) buildSwarmPanel(c *cell, features []contributions) figure.Panel {
	panel := figure.Panel{Transposed: true, Y: s.newSHAPAxis(c)}
	panel.Series = []figure.Series{{Shape: figure.ReferenceLine, Style: figure.Grey, Y: []float64{0}}}
	low, high := 0.0, 0.0
	for _, f := range features {
		low, high = min(low, slices.Min(f.shapValues)), max(high, slices.Max(f.shapValues))
	}
	const binCount = 80
	for i, f := range features {
		rows := sampleIndexes(len(f.shapValues), maxSwarmPoints)
		if len(rows) < len(f.shapValues) {
			s.addNote(s.Translatef("At most %d evenly spaced rows are drawn.", maxSwarmPoints))
		}
		swarm := figure.Series{Shape: figure.Points, Y: learn.Take(f.shapValues, rows), ColorValues: scaleToColors(learn.Take(f.featureValues, rows))}
		swarm.X = stackPoints(swarm.Y, (high-low)/binCount, float64(i))
		panel.X.Names, panel.Series = append(panel.X.Names, f.feature), append(panel.Series, swarm)
	}
	return panel
}

// stackPoints returns positions around center, such that the values in one bin are stacked
// on alternate sides, and the height of a stack shows the density.
func stackPoints(values []float64, binWidth, center float64) []float64 {
	offsets, counts, maxOffset := make([]float64, len(values)), map[float64]int{}, 4.0
	for i, v := range values {
		bin := math.Round(v / max(binWidth, math.SmallestNonzeroFloat64))
		counts[bin]++
		offsets[i] = float64(counts[bin] / 2 * (1 - counts[bin]%2*2))
		maxOffset = max(maxOffset, offsets[i])
	}
	for i := range offsets {
		offsets[i] = center + 0.4*offsets[i]/maxOffset
	}
	return offsets
}

// scaleToColors maps the 5th to 95th percentile of values to the range from 0 to 1.
func scaleToColors(values []float64) []float64 {
	sorted := sortFinite(values)
	if len(sorted) == 0 {
		return values
	}
	low, high := stats.Quantile(sorted, 0.05), stats.Quantile(sorted, 0.95)
	if low == high {
		low, high = sorted[0], sorted[len(sorted)-1]
	}
	if low == high {
		low, high = low-1, high+1
	}
	for i, v := range values {
		values[i] = (v - low) / (high - low)
	}
	return values
}
