package plot

import (
	"slices"

	"assay/learn"
	"assay/runner/figure"
)

func init() {
	registerKind[dependenceKind]("dependence", "The partial dependence of the prediction on each leading feature, with a line for each fold, from explain.")
}

type dependenceKind struct {
	FeatureOptions
	SourceOption
}

func (*dependenceKind) traits() kindTraits {
	return kindTraits{table: "dependence", producers: []string{"explain"}, panelPerColumn: true}
}

func (k *dependenceKind) draw(s *selection) ([]figure.Figure, error) {
	features, panels := s.buildDependencePanels(s.cells[0])
	effects := make([]float64, len(panels))
	for i, panel := range panels {
		for _, series := range panel.Series {
			if sorted := sortFinite(series.Y); len(sorted) > 0 {
				effects[i] += sorted[len(sorted)-1] - sorted[0]
			}
		}
	}
	order := rankDescending(effects, len(effects))
	indexes, err := k.chooseFeatures(s, learn.Take(features, order))
	if err != nil {
		return nil, err
	}
	if len(s.cells[0].listSourceTables(s.table)) > 1 {
		s.addNote(s.Translate("Each fold's model is drawn separately."))
	}
	caption := s.Translate("Partial dependence: the mean prediction on the test rows when one feature is set to each value.")
	f := figure.Figure{Caption: caption, ShareY: true, Panels: learn.Take(panels, learn.Take(order, indexes))}
	categoryCount := 0
	for _, panel := range f.Panels {
		categoryCount = max(categoryCount, len(panel.X.Names))
	}
	if categoryCount > 12 { // Wider panels have space for every category's name.
		f.Width, f.Columns = 510, min(max(40/categoryCount, 1), 2)
	}
	return []figure.Figure{f}, nil
}

// buildDependencePanels returns a panel for each feature, with a series for each fold and class.
func (s *selection) buildDependencePanels(c *cell) (features []string, panels []figure.Panel) {
	classes, tables := s.listExplainedClasses(), c.listSourceTables(s.table)
	y := figure.Axis{Label: s.Translatef("Predicted %s", newColumnAxis(c.target).Label)}
	if classes[0] != "" {
		y.Label = s.Translate("Mean predicted probability")
	}
	var names nameIndex
	var categories []nameIndex
	for _, t := range tables {
		seriesIndexes, featureValues := map[[2]int]int{}, getNumbers(t, "feature_value")
		for row, prediction := range getNumbers(t, "prediction") {
			class := slices.Index(classes, getText(t, "class", row))
			if class < 0 {
				continue
			}
			feature := names.add(getText(t, "feature", row))
			if feature == len(panels) {
				panels, categories = append(panels, figure.Panel{X: figure.Axis{Label: names.names[feature]}, Y: y}), append(categories, nameIndex{})
			}
			panel, key := &panels[feature], [2]int{feature, class}
			if _, exists := seriesIndexes[key]; !exists {
				series := newClassSeries(c.labels, c.target.Name, classes[class], class)
				series.Dash = figure.Solid
				if len(tables) > 1 {
					series.LineWidth = 0.7
				}
				seriesIndexes[key], panel.Series = len(panel.Series), append(panel.Series, series)
			}
			series, x := &panel.Series[seriesIndexes[key]], featureValues[row]
			if category := getText(t, "category", row); category != "" {
				x = float64(categories[feature].add(category))
				series.Shape, panel.X.Names = figure.Points, categories[feature].names
			}
			series.X, series.Y = append(series.X, x), append(series.Y, prediction)
		}
	}
	return names.names, panels
}
