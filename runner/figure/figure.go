// Package figure describes figures as plain data, and draws them with gonum/plot.
package figure

import "image/color"

// Figure is a drawing, as plain exported data. Equal Figures give equal files.
type Figure struct {
	// Name distinguishes it from the other figures of its stage. It may be empty, and
	// may hold any text: the runner makes a file name of it.
	Name string
	// Caption says what is shown, in a sentence. It is not drawn.
	Caption string
	// Marks are printed on the figure, such as the reasons for a leak mark.
	Marks []string
	Title string

	// Panels fill a grid row by row. Columns is its width, or 0 to have one chosen.
	Panels  []Panel
	Columns int
	// ShareX and ShareY give that axis one range in every panel.
	ShareX, ShareY bool
	// Width is the whole figure's and Height each panel's, in points. Aspect is a
	// panel's height over its width, in place of Height. Any may be 0.
	Width, Height, Aspect float64
	// Layout holds the user's options. Its Width takes precedence over the figure's.
	Layout   Layout
	ColorBar *ColorBar `cbor:",omitempty"`
}

// ColorBar is the legend of a Colormap. It is drawn below the panels.
type ColorBar struct {
	Label    string
	Colormap Colormap
	// Ticks are spaced evenly from one end to the other.
	Ticks []string
}

// Panel is a pair of axes and what is drawn on them.
type Panel struct {
	Title string
	// X gives positions and Y values.
	X, Y Axis
	// Transposed runs X down the left side, and Y from left to right.
	Transposed bool
	// Track gives a Transposed panel the frame and header of a well log.
	Track bool
	// RelativeWidth scales the width of the panel's column. 0 means 1.
	RelativeWidth float64
	Heatmap       *Heatmap
	Series        []Series
	Texts         []Text
	// AnnotationCorner is where the annotations of the series are listed.
	AnnotationCorner Corner
}

// Corner is a corner of a panel's frame.
type Corner uint8

// The corners.
const (
	TopLeft Corner = iota
	BottomLeft
	BottomRight
)

// Axis says how one coordinate is shown.
type Axis struct {
	// Label includes the unit, if there is one.
	Label string
	// Names, if any, label the positions 0, 1, ... in place of numbers.
	Names []string
	// Log is ignored if no value is positive.
	Log     bool
	Reverse bool
	// Integer keeps the ticks on integers.
	Integer bool
	// Time labels the ticks as dates, given seconds since 1970 in UTC.
	Time   bool
	Hidden bool
	// Include lists values that the range must cover, in addition to the data.
	Include []float64
	// Limits, if set, is the exact range in ascending order. Data beyond it are drawn at the frame.
	Limits []float64 `cbor:",omitempty"`
	// Tight leaves no margin around the range.
	Tight bool
}

// Shape is the way that a Series is drawn.
type Shape uint8

// The shapes.
const (
	Line Shape = iota
	Points
	LinePoints    // Points on a line.
	Bars          // From 0 to Y.
	Boxes         // X and Y give single values beside the Boxes.
	ReferenceLine // A line across the panel at each Y.
	Diagonal      // The line on which Y equals X.
	Band          // The area between Low and High.
)

// Style picks a colour, with a marker and a dash of its own. Styles count from 0.
type Style int

// The styles without a hue.
const (
	Black Style = -1 - iota
	Grey
	LightGrey
)

// Dash replaces the dash of a Style.
type Dash uint8

// The dashes. Dashed and Dotted also make markers hollow.
const (
	Solid Dash = iota + 1
	Dashed
	Dotted
)

// Series is data drawn in one way. A NaN leaves a gap. So does a value that the
// axis cannot show, and the figure then says so.
type Series struct {
	// Label is its entry in the legend, which all panels share. It may be empty.
	Label string
	Shape Shape
	Style Style
	Dash  Dash `cbor:",omitempty"`
	// Color, unless it is zero, replaces the colour of the Style.
	Color color.NRGBA
	// LineWidth, unless it is zero, replaces the width of a line, in points.
	LineWidth float64 `cbor:",omitempty"`
	// Annotation is a line of text inside the panel, such as the series' score.
	Annotation string `cbor:",omitempty"`
	// Axis, in a Track, gives the series a value axis of its own.
	Axis *Axis `cbor:",omitempty"`
	X, Y []float64
	// ColorValues, if given, colours each of the Points through BlueToRed, or grey for NaN.
	ColorValues []float64 `cbor:",omitempty"`
	// Low and High, if given, give each Y whiskers.
	Low, High []float64 `cbor:",omitempty"`
	// Width is that of Bars and Boxes in units of X, or 0 for the default.
	Width float64 `cbor:",omitempty"`
	// Offset moves the series to the right by so many points, clear of others at the same X.
	Offset float64 `cbor:",omitempty"`
	// To, if given, makes each of the Bars reach from X to To, in place of Width.
	To    []float64 `cbor:",omitempty"`
	Boxes []Box     `cbor:",omitempty"`
}

// Box is a box and its whiskers.
type Box struct{ X, Low, Q1, Median, Q3, High float64 }

// Heatmap is a grid of shaded cells. Cell [i][j] lies at X = i and Y = j.
type Heatmap struct {
	// Values run from 0 to 1. A cell with NaN is empty.
	Values   [][]float64
	Colormap Colormap
	// Text is printed in the cells, if it fits.
	Text [][]string
}

// Text is a label centred on a point, rotated anticlockwise by Degrees.
type Text struct {
	X, Y, Degrees float64
	Text          string
	Small         bool
}

// NewIntervalPlot returns a plot of each label's mean and interval, against a zero line.
func NewIntervalPlot(title, xLabel string, labels []string, mean, low, high []float64) Figure {
	return Figure{Title: title, Panels: []Panel{{
		Transposed: true,
		X:          Axis{Names: labels},
		Y:          Axis{Label: xLabel},
		Series: []Series{
			{Shape: ReferenceLine, Style: Grey, Dash: Dashed, Y: []float64{0}},
			{Shape: Points, X: NewSequence(0, len(mean)), Y: mean, Low: low, High: high},
		},
	}}}
}

// NewTrendPlot returns a line chart over labelled ticks. Each series needs only a Label
// and a Y for each tick, with NaN where it has none, and may have Low and High.
func NewTrendPlot(title, xLabel, yLabel string, ticks []string, series ...Series) Figure {
	panel := Panel{X: Axis{Label: xLabel, Names: ticks}, Y: Axis{Label: yLabel}}
	for i, s := range series {
		s.Shape, s.Style, s.X = LinePoints, Style(i), NewSequence(0, len(s.Y))
		panel.Series = append(panel.Series, s)
	}
	return Figure{Title: title, Panels: []Panel{panel}}
}

// NewSequence returns n integers, from first upwards.
func NewSequence(first, n int) []float64 {
	out := make([]float64, n)
	for i := range out {
		out[i] = float64(first + i)
	}
	return out
}
