package figure

import (
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	colorBarWidth     vg.Length = 110
	colorBarThickness vg.Length = 6
)

// colorBar is a ColorBar laid out: from the top, the label, the bar and the tick labels.
type colorBar struct {
	*ColorBar
	label textBlock
}

func (b colorBar) height() vg.Length {
	if b.ColorBar == nil {
		return 0
	}
	return b.label.height() + colorBarThickness + tickSize*lineHeight + 3
}

func (b colorBar) draw(t *typesetter, center, top vg.Length) {
	if b.ColorBar == nil {
		return
	}
	b.label.draw(center, top)
	canvas := draw.Canvas{Canvas: t.surface}
	left, barTop := center-colorBarWidth/2, top-b.label.height()-2
	corner := vg.Point{X: left + colorBarWidth, Y: barTop - colorBarThickness}
	// Each step extends to the right end, so that no seam shows between steps.
	for step := range colormapSteps + 1 {
		from := vg.Point{X: left + colorBarWidth*vg.Length(step)/(colormapSteps+1), Y: barTop}
		canvas.FillPolygon(b.Colormap.lookupColor(float64(step)/colormapSteps), listCorners(from, corner))
	}
	canvas.StrokeLines(newThinLine(textColor), closePath(listCorners(vg.Point{X: left, Y: barTop}, corner)))
	for i, tick := range b.Ticks {
		x := left + colorBarWidth*vg.Length(i)/vg.Length(max(len(b.Ticks)-1, 1))
		t.newBlock(tick, tickSize, colorBarWidth/2, 1, text.XCenter).draw(x, corner.Y-1)
	}
}
