package plot

import (
	"errors"

	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	registerKind[scatterKind]("scatter", "Two columns against each other, coloured by class.")
}

type scatterKind struct {
	X string `opt:"x" required:"yes" doc:"The column along the horizontal axis."`
	Y string `opt:"y" required:"yes" doc:"The column along the vertical axis."`
	ClassOption
	LogOption
	PanelsOption
}

func (*scatterKind) traits() kindTraits { return kindTraits{} }

func (k *scatterKind) collect(_ *stage.Env, in stage.Data) (*table.Table, error) {
	class, classErr := k.findClassColumn(in.Dataset)
	x, xErr := findNumericColumn(in.Dataset, "x", k.X)
	y, yErr := findNumericColumn(in.Dataset, "y", k.Y)
	return table.New(class, x, y), errors.Join(xErr, yErr, classErr)
}

func (*scatterKind) draw(s *selection) ([]figure.Figure, error) {
	s.noteFirstTrial()
	colors, first := s.newClassPalette(), s.cells[0].folds[0].Columns
	f := s.buildFigure(s.Translatef("%s against %s, for all rows.", first[2].Name, first[1].Name), func(cells []*cell) figure.Panel {
		c := cells[0].folds[0].Columns
		return figure.Panel{X: newColumnAxis(c[1]), Y: newColumnAxis(c[2]), Series: colors.listPointSeries(c[0], c[1].Values, c[2].Values)}
	})
	f.ShareY = false
	return []figure.Figure{f}, nil
}
