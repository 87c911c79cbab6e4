package plot

import (
	"cmp"

	"gonum.org/v1/gonum/stat"

	"assay/learn"
	"assay/learn/metric"
	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[importanceKind]("importance", "The leading features, averaged over all folds, from explain or a tree learner.")
}

type importanceKind struct {
	Y   string `opt:"y" doc:"The column of the stage's table to draw, such as splits. The default is importance or gain."`
	Top int    `opt:"top" default:"20" min:"1" max:"60" doc:"How many features to show."`
	SourceOption
	PanelsOption
	LogOption
}

func (*importanceKind) traits() kindTraits {
	return kindTraits{table: "importance", producers: []string{"explain", "random-forest", "extra-trees", "decision-tree", "gradient-boosting"}}
}

func (k *importanceKind) draw(s *selection) ([]figure.Figure, error) {
	column, err := s.chooseColumn(k.Y, "importance", "gain")
	if err != nil {
		return nil, err
	}
	f := s.buildFigure(s.Translate("The importance of the features."), func(cells []*cell) figure.Panel {
		tables := cells[0].listSourceTables(s.table)
		features, bars := averageImportance(tables, column)
		switch {
		case len(tables) > 1:
			s.addNote(s.Translatef("Bars are means over %s, and whiskers give one standard deviation.", s.TranslateCount(len(tables), "fold")))
		case column == "importance" && tables[0].Column("low") != nil:
			bars.Low, bars.High = getNumbers(tables[0], "low"), getNumbers(tables[0], "high")
			s.addNote(s.Translate("Whiskers give 95% intervals."))
		}
		order := rankDescending(bars.Y, k.Top)
		s.noteTopFeatures(len(order), len(features))
		bars.Shape, bars.X, bars.Y = figure.Bars, figure.NewSequence(0, len(order)), learn.Take(bars.Y, order)
		if bars.Low != nil {
			bars.Style, bars.Low, bars.High = 5, learn.Take(bars.Low, order), learn.Take(bars.High, order)
		}
		return figure.Panel{
			Transposed: true, Series: []figure.Series{bars},
			X: figure.Axis{Names: learn.Take(features, order)}, Y: figure.Axis{Label: appendUnit(s.formatImportanceLabel(cells[0], column), tables[0].Column(column).Unit)},
		}
	})
	f.Columns = min(len(f.Panels), 2)
	return []figure.Figure{f}, nil
}

func (s *selection) formatImportanceLabel(c *cell, column string) string {
	if t := c.getSourceTable("importance-metric"); t != nil && t.Len() > 0 && column == "importance" {
		switch m := metric.ByName(getText(t, "metric", 0)); {
		case m == nil || m.Signed:
		case m.Higher:
			return s.Translatef("Decrease in %s when shuffled", s.Translate(m.Label))
		default:
			return s.Translatef("Increase in %s when shuffled", s.Translate(m.Label))
		}
	}
	return cmp.Or(map[string]string{
		"importance": s.Translate("Importance"), "gain": s.Translate("Fraction of the gain"), "splits": s.Translate("Number of splits"),
	}[column], formatIdentifier(column))
}

// averageImportance returns each feature's mean over the tables, with whiskers of one
// standard deviation if there are several. A feature that a fold lacks counts as 0 there.
func averageImportance(tables []*table.Table, column string) (features []string, bars figure.Series) {
	var names nameIndex
	var byFeature [][]float64
	for i, t := range tables {
		for row, value := range getNumbers(t, column) {
			feature := names.add(getText(t, "feature", row))
			if feature == len(byFeature) {
				byFeature = append(byFeature, make([]float64, len(tables)))
			}
			byFeature[feature][i] = value
		}
	}
	for _, values := range byFeature {
		mean, deviation := stat.MeanStdDev(values, nil)
		bars.Y = append(bars.Y, mean)
		if len(tables) > 1 {
			bars.Low, bars.High = append(bars.Low, mean-deviation), append(bars.High, mean+deviation)
		}
	}
	return names.names, bars
}
