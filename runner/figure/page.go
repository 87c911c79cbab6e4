package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Sizes on the page, in points.
const (
	singleWidth     vg.Length = 340 // 120 mm, a column and a half in most journals.
	doubleWidth     vg.Length = 510 // 180 mm, a full page's width.
	maxWidth        vg.Length = 1000
	maxFrameHeight  vg.Length = 620
	pageMargin      vg.Length = 6
	minLegibleWidth vg.Length = 80
	maxMarks                  = 16
)

// page is a Figure laid out. From the top come the title, the charts, the colour bar, the
// legend and the footnotes. It is as tall as they need.
type page struct {
	geometry
	title     textBlock
	charts    []*chart
	colorBar  colorBar
	legend    legend
	footnotes []textBlock
	// shrinkage is below 1 if the content had to be scaled down to fit the requested width.
	shrinkage float64
}

func layoutPage(f Figure, t *typesetter) *page {
	if len(f.Panels) == 0 {
		f.Panels = []Panel{{}}
	}
	columns := f.countColumns()
	p := &page{geometry: geometry{zoom: cmp.Or(f.Layout.FontSize/float64(tickSize), 1)}, shrinkage: 1}
	requestedWidth := f.chooseWidth(columns) / vg.Length(p.zoom)
	var gridHeight vg.Length
	for ; ; columns-- {
		p.width = requestedWidth
		p.charts = f.createCharts(t, columns)
		gridHeight = p.layoutCharts(f, columns)
		// Under the user's width or font size, panels move to more rows before they become illegible.
		isResized := f.Layout.Width > 0 || f.Layout.FontSize > 0
		if !isResized || columns == 1 || f.Panels[0].Track || p.charts[0].frame.Size().X >= minLegibleWidth {
			break
		}
	}
	if f.Layout.Width > 0 && p.width > requestedWidth {
		p.shrinkage = float64(requestedWidth / p.width)
		p.zoom *= p.shrinkage
	}

	available := p.width - 2*pageMargin
	p.title = t.newBlock(f.Title, titleSize, available, 3, text.XCenter)
	if f.ColorBar != nil {
		p.colorBar = colorBar{f.ColorBar, t.newBlock(f.ColorBar.Label, tickSize, available, 2, text.XCenter)}
	}
	p.legend = newLegend(f, t, available)
	p.addFootnotes(t, f)

	below := pageMargin + addPadding(p.legend.height) + addPadding(p.colorBar.height())
	for _, note := range p.footnotes {
		below += note.height() + 1
	}
	p.height = vg.Length(math.Ceil(float64(pageMargin + addPadding(p.title.height()) + gridHeight + below)))
	top := vg.Point{Y: p.height - pageMargin - addPadding(p.title.height())}
	for _, c := range p.charts {
		c.frame = c.frame.Add(top)
	}
	return p
}

// chooseWidth returns the width of the output in points.
func (f Figure) chooseWidth(columns int) vg.Length {
	switch {
	case f.Layout.Width > 0:
		return vg.Length(f.Layout.Width) * vg.Millimeter
	case f.Width > 0:
		return min(max(vg.Length(f.Width), 200), maxWidth)
	case columns > 1:
		return doubleWidth
	}
	return singleWidth
}

func (f Figure) createCharts(t *typesetter, columns int) (charts []*chart) {
	xs, ys := f.computeScales()
	for i, panel := range f.Panels {
		c := &chart{Panel: panel, typesetter: t, x: xs[i], y: ys[i]}
		sharedLeft, sharedBottom := f.ShareY, f.ShareX
		if panel.Transposed {
			sharedLeft, sharedBottom = sharedBottom, sharedLeft
		}
		c.showLeftLabels, c.showBottomLabel = !sharedLeft || i%columns == 0, !sharedBottom || i+columns >= len(f.Panels)
		if c.Track {
			c.resolveOverlays()
		} else if f.Layout.Letters != nil && *f.Layout.Letters && len(f.Panels) > 1 {
			c.letter = formatLetter(i)
		}
		charts = append(charts, c)
	}
	return charts
}

// formatLetter returns (a) to (z), and then (aa), (bb) and so on.
func formatLetter(index int) string {
	return "(" + strings.Repeat(string(rune('a'+index%26)), 1+index/26) + ")"
}

// addPadding adds a gap to the height of a part of the page, if it is there.
func addPadding(height vg.Length) vg.Length {
	if height == 0 {
		return 0
	}
	return height + 6
}

func (f Figure) countColumns() int {
	switch n := len(f.Panels); {
	case f.Columns > 0:
		return min(f.Columns, n)
	case n == 4:
		return 2
	case n > 12:
		return 4
	default:
		return min(n, 3)
	}
}

// computeFrameHeight returns the height of a chart's frame, given its width.
func (f Figure) computeFrameHeight(c *chart, width vg.Length) vg.Length {
	height := min(max(width*0.66, 105), 190)
	switch _, vertical := c.axes(); {
	case f.Aspect > 0:
		height = width * vg.Length(f.Aspect)
	case f.Height > 0:
		height = vg.Length(f.Height)
	case len(vertical.Names) > 0:
		pitch := vg.Length(15)
		for _, name := range vertical.Names[:min(len(vertical.Names), 100)] {
			pitch = max(pitch, c.typesetter.newBlock(name, tickSize, nameWidth, 3, text.XLeft).height()+4)
		}
		height = max(pitch*vg.Length(len(vertical.Names)), 50)
	}
	return min(max(height, 30), maxFrameHeight)
}

// layoutCharts sizes the frames and lines them up below y = 0. It returns their total height.
func (p *page) layoutCharts(f Figure, columns int) (height vg.Length) {
	gap := vg.Length(10)
	if p.charts[0].Track {
		gap = 4
	}
	weights := make([]vg.Length, columns)
	for i, c := range p.charts[:columns] {
		weights[i] = vg.Length(cmp.Or(c.RelativeWidth, 1))
	}
	// Margins depend on the ticks, and ticks on the space that the margins leave.
	left, right := make([]vg.Length, columns), make([]vg.Length, columns)
	var unit vg.Length
	for pass := range 3 {
		fixed := 2*pageMargin + gap*vg.Length(columns-1) + sumLengths(left) + sumLengths(right)
		unit = max((p.width-fixed)/sumLengths(weights), 44)
		if required := fixed + unit*sumLengths(weights); pass == 2 && required > p.width+1e-6 {
			p.width = vg.Length(math.Ceil(float64(required)))
		}
		for i, c := range p.charts {
			width := unit * weights[i%columns]
			c.buildPlot(width, f.computeFrameHeight(c, width))
			if pass < 2 {
				m := c.computeMargins()
				left[i%columns], right[i%columns] = max(left[i%columns], m.left), max(right[i%columns], m.right)
			}
		}
	}
	for row := range slices.Chunk(p.charts, columns) {
		var above, rest vg.Length
		for _, c := range row {
			m := c.computeMargins()
			above, rest = max(above, m.top), max(rest, c.frame.Size().Y+m.bottom)
		}
		x := pageMargin
		for i, c := range row {
			c.frame = c.frame.Add(vg.Point{X: x + left[i], Y: -height - above - c.frame.Size().Y})
			x += left[i] + unit*weights[i] + right[i] + gap
		}
		height += above + rest + gap
	}
	return height - gap + 2
}

func (p *page) addFootnotes(t *typesetter, f Figure) {
	marks, infinite, notPositive := f.Marks, 0, 0
	for _, c := range p.charts {
		infiniteCount, notPositiveCount := c.countUnshown(c.x, c.y)
		infinite, notPositive = infinite+infiniteCount, notPositive+notPositiveCount
	}
	addFootnote := func(s string) *textBlock {
		p.footnotes = append(p.footnotes, t.newBlock(s, tickSize, p.width-2*pageMargin, 6, text.XLeft))
		return &p.footnotes[len(p.footnotes)-1]
	}
	if len(marks) > maxMarks {
		marks = append(marks[:maxMarks:maxMarks], t.language.Translatef("There are %d more marks.", len(marks)-maxMarks))
	}
	for _, mark := range marks {
		addFootnote(mark).style.Color = markColor
	}
	if infinite > 0 {
		addFootnote(t.language.Translatef("Infinite values, not drawn: %d.", infinite))
	}
	if notPositive > 0 {
		addFootnote(t.language.Translatef("Values of zero or less, not drawn on the log axis: %d.", notPositive))
	}
}

func (p *page) draw(t *typesetter) {
	p.title.draw(p.width/2, p.height-pageMargin)
	for _, c := range p.charts {
		c.draw(t.surface)
	}
	y := pageMargin
	for _, note := range slices.Backward(p.footnotes) {
		y += note.height() + 1
		note.draw(pageMargin, y-1)
	}
	p.legend.draw(t.surface, (p.width-p.legend.width)/2, y+p.legend.height+2)
	p.colorBar.draw(t, p.width/2, y+addPadding(p.legend.height)+p.colorBar.height()+2)
}
