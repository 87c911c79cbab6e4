package figure

import (
	"cmp"

	"gonum.org/v1/plot/vg"

	"assay/internal/message"
)

// DefaultDPI is the resolution of raster formats unless Settings has another.
const DefaultDPI = 300

// Layout is the options that fit a figure to a journal's page. A zero field is unset.
type Layout struct {
	Width    float64 `opt:"width" min:"40" max:"500" doc:"The width of the figure in millimetres. By default 120, or 180 with several columns of panels."`
	FontSize float64 `opt:"font_size" min:"5" max:"24" doc:"The size of tick labels and legends in points, by default 8. Other text, lines and markers scale with it."`
	Letters  *bool   `opt:"letters" doc:"Label the panels (a), (b) and so on."`
}

// withDefaults fills the unset fields of l from defaults.
func (l Layout) withDefaults(defaults Layout) Layout {
	return Layout{cmp.Or(l.Width, defaults.Width), cmp.Or(l.FontSize, defaults.FontSize), cmp.Or(l.Letters, defaults.Letters)}
}

// Settings applies to every figure that a Painter draws. The zero value is valid.
type Settings struct {
	// Font is the path of a font file, the name of an installed family, or empty.
	Font     string
	Language message.Language
	DPI      int
	// Layout holds the defaults for Figure.Layout.
	Layout Layout
}

// geometry maps page coordinates to an output file.
type geometry struct {
	// width and height are in page units, in which tick labels have the size tickSize.
	width, height vg.Length
	// zoom is the length of a page unit in points.
	zoom float64
	dpi  int
}
