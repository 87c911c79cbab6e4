package plot

import (
	"assay/runner/figure"
)

func init() {
	registerKind[classesKind]("classes", "Class counts before and after balancing, from smote-tomek.")
}

type classesKind struct {
	SourceOption
	PanelsOption
	LogOption
}

func (*classesKind) traits() kindTraits {
	return kindTraits{table: "classes", tableColumn: "oversampled", producers: []string{"smote-tomek"}}
}

func (*classesKind) draw(s *selection) ([]figure.Figure, error) {
	s.noteFirstTrial()
	steps := []struct {
		column, label string
		style         figure.Style
	}{
		{"before", s.Translate("Before"), figure.Grey},
		{"oversampled", s.Translate("After SMOTE"), 5},
		{"after", s.Translate("After removing Tomek links"), 0},
	}
	f := s.buildFigure(s.Translate("The labelled rows of each class, before and after balancing."), func(cells []*cell) figure.Panel {
		t := cells[0].getSourceTable(s.table)
		panel := figure.Panel{
			X: figure.Axis{Label: s.Translate("Class"), Names: listClassNames(cells[0].labels, listTexts(t.Column("class")))},
			Y: figure.Axis{Label: s.Translate("Rows"), Integer: true},
		}
		for i, step := range steps {
			offset, width := computeDodge(i, len(steps))
			bars := figure.Series{Label: step.label, Shape: figure.Bars, Style: step.style, Width: width, Y: getNumbers(t, step.column)}
			for class := range bars.Y {
				bars.X = append(bars.X, float64(class)+offset)
			}
			panel.Series = append(panel.Series, bars)
		}
		return panel
	})
	return []figure.Figure{f}, nil
}
