package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// plotArea is a chart's frame on the page.
type plotArea struct {
	draw.Canvas
	*chart
	toX, toY func(float64) vg.Length
}

// project returns where a position and a value lie, if the axes can show them.
func (a plotArea) project(x, y float64) (vg.Point, bool) {
	if !a.x.contains(x) || !a.y.contains(y) {
		return vg.Point{}, false
	}
	x, y = min(max(x, a.x.min), a.x.max), min(max(y, a.y.min), a.y.max)
	if a.Transposed {
		x, y = y, x
	}
	return vg.Point{X: a.toX(x), Y: a.toY(y)}, true
}

// projectClamped is project for the end of a bar or an interval, which stops at the frame if
// the axis cannot show it.
func (a plotArea) projectClamped(x, y float64) (vg.Point, bool) {
	return a.project(x, min(max(y, a.y.min), a.y.max))
}

// isVisible reports whether any of the series' data can be drawn.
func (a plotArea) isVisible(s Series) bool {
	for i, x := range s.X {
		if _, ok := a.project(x, s.Y[i]); ok {
			return true
		}
	}
	return len(s.Boxes) > 0
}

func (a plotArea) drawSeries(s Series) {
	if toX := a.toX; s.Offset != 0 {
		a.toX = func(x float64) vg.Length { return toX(x) + vg.Length(s.Offset) }
	}
	line := s.lineStyle()
	if a.Track && s.LineWidth == 0 {
		line.Width = 0.7
	}
	switch s.Shape {
	case Line, LinePoints:
		runs := a.decimateLine(s.X, s.Y)
		var isolated []vg.Point
		for _, run := range runs {
			if len(run) == 1 {
				isolated = append(isolated, run[0])
			}
		}
		a.StrokeLines(line, slices.DeleteFunc(runs, func(run []vg.Point) bool { return len(run) == 1 })...)
		a.drawWhiskers(s)
		if s.Shape == LinePoints && len(s.X) <= maxSparsePoints {
			a.drawPoints(s)
		} else if len(isolated) > 0 {
			a.drawMarkers(s, isolated, min(computeMarkerRadius(len(s.X)), 2*line.Width))
		}
	case Points:
		a.drawWhiskers(s)
		a.drawPoints(s)
	case Bars:
		a.drawBars(s)
		s.Style, s.Color = Black, color.NRGBA{}
		a.drawWhiskers(s)
	case Boxes:
		a.drawBoxes(s)
	case Band:
		a.drawBand(s)
	case ReferenceLine:
		for _, y := range s.Y {
			a.drawSegment(line, a.x.min, y, a.x.max, y)
		}
	case Diagonal:
		if lo, hi := max(a.x.min, a.y.min), min(a.x.max, a.y.max); lo < hi {
			a.drawSegment(line, lo, lo, hi, hi)
		}
	}
}

// drawBand fills each run of the series. Its edges have their gaps in the same rows.
func (a plotArea) drawBand(s Series) {
	lower, upper := a.decimateLine(s.X, s.Low), a.decimateLine(s.X, s.High)
	for i := range min(len(lower), len(upper)) {
		slices.Reverse(upper[i])
		a.FillPolygon(mixColors(white, s.color(), boxTint), slices.Concat(lower[i], upper[i]))
	}
}

func (a plotArea) drawSegment(style draw.LineStyle, x0, y0, x1, y1 float64) {
	from, ok := a.project(x0, y0)
	if to, otherOK := a.project(x1, y1); ok && otherOK {
		a.StrokeLines(style, []vg.Point{from, to})
	}
}

// maxSparsePoints is the most points that a line has markers or whiskers for.
const maxSparsePoints = 200

// computeMarkerRadius shrinks markers as they get many.
func computeMarkerRadius(n int) vg.Length {
	return max(min(markerRadius, markerRadius*vg.Length(math.Sqrt(math.Sqrt(60/float64(max(n, 1)))))), 0.9)
}

func (a plotArea) projectPoints(s Series) (at []vg.Point) {
	for i, x := range s.X {
		if p, ok := a.project(x, s.Y[i]); ok {
			at = append(at, p)
		}
	}
	return at
}

// drawPoints draws markers, of one size for all series of the same shape.
func (a plotArea) drawPoints(s Series) {
	if len(s.ColorValues) > 0 {
		a.drawColoredPoints(s)
		return
	}
	maxCount := 0
	for _, other := range a.Series {
		if other.Shape == s.Shape {
			maxCount = max(maxCount, len(other.X))
		}
	}
	a.drawMarkers(s, a.projectPoints(s), computeMarkerRadius(maxCount))
}

// drawColoredPoints draws the points in batches, each grouped by colour. Grouping keeps an
// SVG small, and batches keep one colour from covering all the others.
func (a plotArea) drawColoredPoints(s Series) {
	const batchSize, levels = 128, 10
	marker := s.buildMarker(max(0.7*computeMarkerRadius(len(s.X)), 1.1))
	for start := 0; start < len(s.X); start += batchSize {
		var byLevel [levels + 2][]vg.Point // The last is for NaN.
		for i := start; i < min(start+batchSize, len(s.X)); i++ {
			level := levels + 1
			if v := s.ColorValues[i]; !math.IsNaN(v) {
				level = int(math.Round(min(max(v, 0), 1) * levels))
			}
			if p, ok := a.project(s.X[i], s.Y[i]); ok {
				byLevel[level] = append(byLevel[level], p)
			}
		}
		for level, points := range byLevel {
			a.SetColor(BlueToRed.lookupColor(float64(level) / levels))
			if level > levels {
				a.SetColor(Series{Style: Grey}.color())
			}
			a.typesetter.surface.fillCopies(marker, points)
		}
	}
}

func (a plotArea) drawMarkers(s Series, at []vg.Point, radius vg.Length) {
	if len(at) > 0 {
		a.SetColor(s.color())
		a.typesetter.surface.fillCopies(s.buildMarker(radius), decimatePoints(at))
	}
}

func (a plotArea) drawWhiskers(s Series) {
	tip := vg.Point{X: 2}
	if a.Transposed {
		tip = vg.Point{Y: 2}
	}
	style := draw.LineStyle{Color: s.color(), Width: 0.8}
	for i := 0; i < len(s.Low); i += 1 + len(s.Low)/(maxSparsePoints+1) {
		low, ok := a.projectClamped(s.X[i], s.Low[i])
		high, otherOK := a.projectClamped(s.X[i], s.High[i])
		if !ok || !otherOK || low == high {
			continue
		}
		a.StrokeLines(style, []vg.Point{low, high})
		// An end without a cap goes on beyond the frame.
		if a.y.canShow(s.Low[i]) {
			a.StrokeLines(style, []vg.Point{low.Sub(tip), low.Add(tip)})
		}
		if a.y.canShow(s.High[i]) {
			a.StrokeLines(style, []vg.Point{high.Sub(tip), high.Add(tip)})
		}
	}
}

// drawBars draws one path, so that no seam shows between bars that touch.
func (a plotArea) drawBars(s Series) {
	var path vg.Path
	drawn := map[[4]int32]bool{}
	for i, y := range s.Y {
		left, right := s.computeBarEdges(i)
		from, ok := a.projectClamped(left, 0)
		to, otherOK := a.project(right, y)
		key := [4]int32{int32(from.X / resolution), int32(from.Y / resolution), int32(to.X / resolution), int32(to.Y / resolution)}
		if ok && otherOK && !drawn[key] {
			drawn[key], path = true, append(path, newPolygon(listCorners(from, to)...)...)
		}
	}
	if len(path) > 0 {
		a.SetColor(s.color())
		a.Fill(path)
	}
}

func (a plotArea) drawBoxes(s Series) {
	edge := draw.LineStyle{Color: s.color(), Width: 0.8}
	half := s.width() / 2
	for _, b := range s.Boxes {
		a.drawSegment(edge, b.X, b.Low, b.X, b.High)
		a.drawSegment(edge, b.X-half/2, b.Low, b.X+half/2, b.Low)
		a.drawSegment(edge, b.X-half/2, b.High, b.X+half/2, b.High)
		from, ok := a.projectClamped(b.X-half, b.Q1)
		if to, otherOK := a.projectClamped(b.X+half, b.Q3); ok && otherOK {
			a.FillPolygon(mixColors(white, s.color(), boxTint), listCorners(from, to))
			a.StrokeLines(edge, closePath(listCorners(from, to)))
		}
		a.drawSegment(draw.LineStyle{Color: s.color(), Width: 1.6}, b.X-half, b.Median, b.X+half, b.Median)
	}
	a.drawMarkers(s, a.projectPoints(s), 1.6)
}

const boxTint = 0.25
