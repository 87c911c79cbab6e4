package plot

import (
	"cmp"
	"slices"

	"assay/internal/suggest"
	"assay/runner/figure"
	"assay/runner/stage"
)

func init() {
	registerKind[shapDependenceKind]("shap-dependence", "Each leading feature's SHAP values against its own values, from explain.")
}

type shapDependenceKind struct {
	FeatureOptions
	SourceOption
}

// FeatureOptions is for kinds that draw a panel for each explained feature.
type FeatureOptions struct {
	Columns []string `opt:"columns" doc:"The features to draw, at most 12. The default is those with the largest effect."`
	Top     int      `opt:"top" default:"6" min:"1" max:"12" doc:"How many features to draw, unless columns names them."`
}

// Check implements config.Checker.
func (o *FeatureOptions) Check() error { return checkColumnCount(len(o.Columns), maxPanels) }

// chooseFeatures returns the indexes in ranked of the features to draw.
func (o *FeatureOptions) chooseFeatures(s *selection, ranked []string) (indexes []int, err error) {
	names := o.Columns
	if names == nil {
		names = ranked[:min(len(ranked), o.Top)]
		s.noteTopFeatures(len(names), len(ranked))
	}
	for _, name := range names {
		index := slices.Index(ranked, name)
		if index < 0 {
			return nil, stage.Errorf("columns", "stage %s has no values to draw for %q%s", s.cells[0].source[0].Name, name, suggest.Hint(name, ranked))
		}
		indexes = append(indexes, index)
	}
	return indexes, nil
}

func (*shapDependenceKind) traits() kindTraits {
	return kindTraits{table: "shap", producers: []string{"explain"}, panelPerColumn: true}
}

func (k *shapDependenceKind) draw(s *selection) (figures []figure.Figure, err error) {
	c := s.cells[0]
	figures = s.drawPerClass(func(class string) figure.Figure {
		numeric := slices.DeleteFunc(c.poolContributions(class), func(f contributions) bool { return !slices.ContainsFunc(f.featureValues, isFinite) })
		var names []string
		for _, f := range numeric {
			names = append(names, f.feature)
		}
		indexes, chooseErr := k.chooseFeatures(s, names)
		err = cmp.Or(err, chooseErr)
		f := figure.Figure{Caption: s.Translate("SHAP values against the feature's own values, on the test rows."), ShareY: true}
		for _, i := range indexes {
			f.Panels = append(f.Panels, figure.Panel{X: figure.Axis{Label: names[i]}, Y: s.newSHAPAxis(c), Series: []figure.Series{
				{Shape: figure.ReferenceLine, Style: figure.Grey, Y: []float64{0}},
				{Shape: figure.Points, X: numeric[i].featureValues, Y: numeric[i].shapValues},
			}})
		}
		return f
	})
	return figures, err
}
