package plot

import (
	"slices"

	"assay/runner/figure"
)

func init() {
	registerKind[subsetsKind]("subsets", "Each subset's score by its size, and whether it is separable, from an exhaustive attribute-reduce.")
}

type subsetsKind struct {
	Y string `opt:"y" doc:"The column of the stage's table to draw. The default is score."`
	SourceOption
	PanelsOption
}

func (*subsetsKind) traits() kindTraits {
	return kindTraits{table: "subsets", producers: []string{"attribute-reduce"}}
}

func (k *subsetsKind) draw(s *selection) ([]figure.Figure, error) {
	name, err := s.chooseColumn(k.Y, "score")
	if err != nil {
		return nil, err
	}
	s.noteFirstTrial()
	label := formatIdentifier(name)
	if name == "score" {
		label = s.Translate("Score")
	}
	f := s.buildFigure(s.Translate("Every subset of the features, by its size."), func(cells []*cell) figure.Panel {
		t := cells[0].getSourceTable(s.table)
		sizes, values := getNumbers(t, "size"), getNumbers(t, name)
		series := []figure.Series{
			{Shape: figure.Points},
			{Label: s.Translate("Not linearly separable"), Shape: figure.Points, Style: figure.Grey, Dash: figure.Dashed},
			{Label: s.Translate("Linearly separable"), Shape: figure.Points, Style: 1},
		}
		// Subsets of one size are offset horizontally, or equal scores would hide each other.
		total, seen := map[float64]int{}, map[float64]int{}
		for _, size := range sizes {
			total[size]++
		}
		for i, size := range sizes {
			points := &series[1+slices.Index([]string{"no", "yes"}, getText(t, "separable", i))]
			offset, _ := computeDodge(seen[size], total[size])
			points.X, points.Y = append(points.X, size+offset*min(0.9, float64(total[size])/8)), append(points.Y, values[i])
			seen[size]++
		}
		return figure.Panel{
			X:      figure.Axis{Label: s.Translate("Features in the subset"), Integer: true},
			Y:      figure.Axis{Label: appendUnit(label, t.Column(name).Unit)},
			Series: slices.DeleteFunc(series, func(s figure.Series) bool { return len(s.X) == 0 }),
		}
	})
	return []figure.Figure{f}, nil
}
