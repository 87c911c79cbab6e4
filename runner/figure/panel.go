package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// chart is a Panel with its layout. It is the one plot.Plotter of its plot.
type chart struct {
	Panel
	typesetter *typesetter
	x, y       scale
	plot       *plot.Plot
	// letter labels the panel, as in (a), or is empty.
	letter string
	// heading, or for a track its headers, is drawn above the frame, which holds the data.
	heading textBlock
	headers []trackHeader
	frame   vg.Rectangle
	// showLeftLabels and showBottomLabel are unset where the axis is shared with a neighbour.
	showLeftLabels, showBottomLabel bool
}

// axes returns the horizontal and the vertical scale.
func (c *chart) axes() (horizontal, vertical scale) {
	if !c.Transposed {
		return c.x, c.y
	}
	down := c.x
	down.Reverse = !down.Reverse
	return c.y, down
}

// buildPlot makes the plot for a frame of the given size.
func (c *chart) buildPlot(width, height vg.Length) {
	t := c.typesetter
	horizontal, vertical := c.axes()
	c.frame = vg.Rectangle{Max: vg.Point{X: width, Y: height}}
	c.plot = plot.New()
	c.plot.BackgroundColor = nil
	c.plot.Add(c)

	ticks, rotated := t.computeHorizontalTicks(horizontal, width)
	c.styleAxis(&c.plot.X, horizontal, ticks, width)
	c.plot.X.Tick.Label = t.newStyle(tickSize, text.XCenter, text.YTop)
	if rotated {
		c.plot.X.Tick.Label = t.newStyle(tickSize, text.XRight, text.YCenter)
		c.plot.X.Tick.Label.Rotation = math.Pi / 2
	}
	if !c.showBottomLabel {
		c.plot.X.Label.Text = ""
	}

	ticks = t.computeVerticalTicks(vertical, height)
	c.styleAxis(&c.plot.Y, vertical, ticks, height)
	c.plot.Y.Tick.Label = t.newStyle(tickSize, text.XRight, text.YCenter)
	if !c.showLeftLabels {
		c.plot.Y.Label.Text = ""
		c.plot.Y.Tick.Marker = plot.ConstantTicks{}
	}

	c.heading = t.newBlock(c.Title, labelSize, width, 3, text.XCenter)
	if c.letter != "" {
		c.heading = t.newBlock(c.letter+" "+c.Title, labelSize, width, 3, text.XLeft)
	}
	if c.Track {
		c.heading = textBlock{style: c.heading.style}
		for i, h := range c.headers {
			c.headers[i].label = t.newTrackHeading(h.scale.Label, width)
		}
		c.plot.X.Label.Text, c.plot.X.Padding, c.plot.Y.Padding, c.plot.Y.Width = "", 0, 0, 0
		c.plot.HideX()
	}
}

func (c *chart) styleAxis(a *plot.Axis, s scale, ticks []plot.Tick, length vg.Length) {
	s.applyTo(a)
	// gonum would shrink the data to make space for a label that is longer than its axis.
	a.Label.Text, _ = c.typesetter.wrapText(s.Label, labelSize, length, 3)
	a.Label.TextStyle, a.Label.Padding = c.typesetter.newStyle(labelSize, text.XCenter, text.YBottom), 3
	a.LineStyle, a.Tick.LineStyle, a.Tick.Length, a.Padding = newThinLine(textColor), newThinLine(textColor), 3, 3
	a.Tick.Marker = plot.ConstantTicks(ticks)
	if s.Hidden {
		a.Label.Text, a.Width, a.Tick.Length, a.Tick.Marker = "", 0, 0, plot.ConstantTicks{}
	}
}

// computeBounds returns the rectangle in which gonum must draw the plot for its data to
// fill the frame. The space that it leaves for tick labels depends a little on that
// rectangle, hence the loop.
func (c *chart) computeBounds() vg.Rectangle {
	outer := c.frame
	outer.Min = outer.Min.Sub(vg.Point{X: 2 * nameWidth, Y: 2 * nameWidth})
	for range 5 {
		actual := c.plot.DataCanvas(draw.Canvas{Rectangle: outer})
		outer.Min, outer.Max = outer.Min.Add(c.frame.Min.Sub(actual.Min)), outer.Max.Add(c.frame.Max.Sub(actual.Max))
	}
	return outer
}

// margins is the space that a chart needs on each side of its frame.
type margins struct{ left, right, bottom, top vg.Length }

func (c *chart) computeMargins() margins {
	outer := c.computeBounds()
	m := margins{c.frame.Min.X - outer.Min.X, outer.Max.X - c.frame.Max.X, c.frame.Min.Y - outer.Min.Y, outer.Max.Y - c.frame.Max.Y}
	// gonum reserves space for an axis's label at the mean of its ends, which is far along a
	// log axis, but draws it in the middle.
	horizontal, vertical := c.axes()
	if horizontal.Log {
		m.right = min(m.right, 2*tickSize)
	}
	if vertical.Log {
		m.top = min(m.top, tickSize/2)
	}
	if c.heading.text != "" || c.Track {
		m.top = max(m.top, c.headingTop())
	}
	return m
}

func (c *chart) headingTop() vg.Length {
	if !c.Track {
		return c.heading.height() + 4
	}
	var height vg.Length
	for _, h := range c.headers {
		height += h.height()
	}
	return height
}

func (c *chart) draw(s surface) {
	c.plot.Draw(draw.Canvas{Canvas: s, Rectangle: c.computeBounds()})
	x := (c.frame.Min.X + c.frame.Max.X) / 2
	if c.letter != "" {
		x = c.frame.Min.X
	}
	c.heading.draw(x, c.frame.Max.Y+c.headingTop())
}

// Plot implements plot.Plotter.
func (c *chart) Plot(canvas draw.Canvas, p *plot.Plot) {
	a := plotArea{Canvas: canvas, chart: c}
	a.toX, a.toY = p.Transforms(&canvas)
	if c.Heatmap != nil {
		a.drawHeatmap()
	} else {
		a.drawGrid()
	}
	annotations := a.layoutAnnotations()
	a.drawAnnotationBackground(annotations)
	for _, s := range c.Series {
		a.drawSeries(s)
	}
	a.drawAnnotations(annotations)
	for _, t := range c.Texts {
		style := c.typesetter.newStyle(labelSize, text.XCenter, text.YCenter)
		style.Rotation = t.Degrees * math.Pi / 180
		if t.Small {
			style.Font.Size = smallSize
		}
		if at, ok := a.project(t.X, t.Y); ok {
			a.FillText(style, at, sanitizeText(t.Text))
		}
	}
	if c.Track {
		a.drawTrackFrame()
	} else if c.Heatmap == nil && len(c.Texts) == 0 && !slices.ContainsFunc(c.Series, a.isVisible) {
		style := c.typesetter.newStyle(labelSize, text.XCenter, text.YCenter)
		a.FillText(style, a.Center(), c.typesetter.language.Translate("No values to show"))
	}
}

// drawGrid draws grid lines for the value axis, and both axes of a track.
func (a plotArea) drawGrid() {
	horizontal, vertical := a.axes()
	hasGrid := func(s scale) bool { return !s.Hidden && len(s.Names) == 0 }
	size := a.frame.Size()
	if hasGrid(horizontal) && a.Transposed {
		ticks, _ := a.typesetter.computeHorizontalTicks(horizontal, size.X)
		if a.Track {
			ticks = horizontal.computeTrackGrid(size.X)
		}
		for _, t := range ticks {
			if x := a.toX(t.Value); !t.IsMinor() || a.Track {
				a.StrokeLine2(newThinLine(gridColor), x, a.Min.Y, x, a.Max.Y)
			}
		}
	}
	if hasGrid(vertical) && (!a.Transposed || a.Track) {
		for _, t := range a.typesetter.computeVerticalTicks(vertical, size.Y) {
			if y := a.toY(t.Value); !t.IsMinor() {
				a.StrokeLine2(newThinLine(gridColor), a.Min.X, y, a.Max.X, y)
			}
		}
	}
}
