package figure

import (
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// annotationBox lists the annotations of a panel's series in a corner of its frame.
type annotationBox struct {
	series   []Series
	bounds   vg.Rectangle
	fontSize vg.Length
	// keyWidth is the space for the swatch before each line. A single line has none.
	keyWidth vg.Length
}

func (a plotArea) layoutAnnotations() annotationBox {
	box := annotationBox{series: slices.DeleteFunc(slices.Clone(a.Series), func(s Series) bool { return s.Annotation == "" })}
	var textWidth vg.Length // At a font size of 1.
	for _, s := range box.series {
		textWidth = max(textWidth, a.typesetter.measureWidth(sanitizeText(s.Annotation), 1))
	}
	if textWidth == 0 {
		return annotationBox{}
	}
	if len(box.series) > 1 {
		box.keyWidth = 3 + 8
		if box.series[0].Shape != Points {
			box.keyWidth = 3 + swatchWidth
		}
	}
	const inset = 3
	frame, textHeight := a.Size(), lineHeight*vg.Length(len(box.series))
	box.fontSize = max(min(smallSize, (frame.X-2*inset-box.keyWidth)/textWidth, (frame.Y-2*inset)/textHeight), 1)
	size := vg.Point{X: box.keyWidth + textWidth*box.fontSize, Y: textHeight * box.fontSize}
	origin := vg.Point{X: a.Min.X + inset, Y: a.Min.Y + inset}
	switch a.AnnotationCorner {
	case TopLeft:
		origin.Y = a.Max.Y - inset - size.Y
	case BottomRight:
		origin.X = a.Max.X - inset - size.X
	case BottomLeft:
	}
	box.bounds = vg.Rectangle{Min: origin, Max: origin.Add(size)}
	return box
}

// drawAnnotationBackground hides the grid behind the annotations. The data are drawn after it.
func (a plotArea) drawAnnotationBackground(box annotationBox) {
	if len(box.series) > 0 {
		padding := vg.Point{X: 1.5, Y: 1}
		corners := listCorners(box.bounds.Min.Sub(padding), box.bounds.Max.Add(padding))
		a.FillPolygon(white, corners)
		if box.keyWidth > 0 { // Without an outline, a swatch could be read as a data point.
			a.StrokeLines(newThinLine(Series{Style: LightGrey}.color()), closePath(corners))
		}
	}
}

func (a plotArea) drawAnnotations(box annotationBox) {
	style := a.typesetter.newStyle(box.fontSize, text.XLeft, text.YCenter)
	for i, s := range box.series {
		y := box.bounds.Max.Y - (vg.Length(i)+0.5)*box.fontSize*lineHeight
		if box.keyWidth > 0 {
			drawSwatch(a.typesetter.surface, s, vg.Point{X: box.bounds.Min.X + (box.keyWidth-3)/2, Y: y})
		}
		a.FillText(style, vg.Point{X: box.bounds.Min.X + box.keyWidth, Y: y}, sanitizeText(s.Annotation))
	}
}
