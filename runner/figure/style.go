package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var dashes = [][]vg.Length{nil, {5, 2}, {1.3, 1.7}, {6, 1.7, 1.3, 1.7}, {9, 2.5}, {3, 3}, {5, 1.5, 1.2, 1.5, 1.2, 1.5}}

func (s Series) lineStyle() draw.LineStyle {
	style := draw.LineStyle{Color: s.color(), Width: 1.2}
	if s.Style < 0 {
		style.Width = 0.8
	} else {
		style.Dashes = dashes[int(s.Style)%len(dashes)]
	}
	if s.LineWidth > 0 {
		style.Width = vg.Length(s.LineWidth)
	}
	if s.Dash != 0 {
		style.Dashes = dashes[int(s.Dash-Solid)%len(dashes)]
	}
	return style
}

func newThinLine(c color.Color) draw.LineStyle { return draw.LineStyle{Color: c, Width: 0.6} }

// markerRadius suits a few dozen points.
const markerRadius vg.Length = 2.5

// buildMarker returns the outline of the series' marker.
func (s Series) buildMarker(radius vg.Length) vg.Path {
	shapes := []struct {
		corners                int
		rotation, outer, inner float64
	}{
		{0, 0, 1, 1}, {4, 0.125, 1.25, 1.25}, {3, 0, 1.4, 1.4}, {4, 0, 1.3, 1.3}, {3, 0.5, 1.4, 1.4}, {10, 0, 1.55, 0.72}, {8, 0.125, 1.55, 0.62},
	}
	shape := shapes[max(int(s.Style), 0)%len(shapes)]
	newRing := func(radius vg.Length, direction float64) (path vg.Path) {
		if shape.corners == 0 {
			return newCircle(radius, vg.Length(direction))
		}
		corners := make([]vg.Point, shape.corners)
		for i := range corners {
			distance := radius * vg.Length([]float64{shape.outer, shape.inner}[i%2])
			corners[i] = rotatePoint(vg.Point{Y: distance}, 2*math.Pi*(shape.rotation+direction*float64(i)/float64(shape.corners)))
		}
		return newPolygon(corners...)
	}
	if s.Dash > Solid {
		return slices.Concat(newRing(radius, 1), newRing(radius*0.62, -1))
	}
	return newRing(radius, 1)
}

// newCircle runs anticlockwise if direction is 1, and clockwise if it is -1.
func newCircle(radius, direction vg.Length) (path vg.Path) {
	const control = 0.5523 // Makes a cubic curve a quarter circle.
	from := vg.Point{X: radius}
	path.Move(from)
	for range 4 {
		to := vg.Point{X: -from.Y * direction, Y: from.X * direction}
		path.CubeTo(from.Add(to.Scale(control)), to.Add(from.Scale(control)), to)
		from = to
	}
	path.Close()
	return path
}

func newPolygon(corners ...vg.Point) (path vg.Path) {
	path.Move(corners[0])
	for _, p := range corners[1:] {
		path.Line(p)
	}
	path.Close()
	return path
}

// listCorners returns the corners of the rectangle with a diagonal from a to b,
// anticlockwise.
func listCorners(a, b vg.Point) []vg.Point {
	left, right, bottom, top := min(a.X, b.X), max(a.X, b.X), min(a.Y, b.Y), max(a.Y, b.Y)
	return []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}}
}

func closePath(corners []vg.Point) []vg.Point { return append(corners, corners[0]) }
