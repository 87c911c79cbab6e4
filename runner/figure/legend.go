package figure

import (
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	maxEntries            = 30
	swatchWidth vg.Length = 20
	entryGap    vg.Length = 12
)

// legend is a grid of entries. It has a strip of the page to itself, below the
// panels, so it cannot cover data.
type legend struct {
	entries       []legendEntry
	width, height vg.Length
}

type legendEntry struct {
	series *Series // Nil for the count of the entries left out.
	label  textBlock
	// offset is measured right and down from the legend's corner.
	offset vg.Point
}

func newLegend(f Figure, t *typesetter, available vg.Length) legend {
	var l legend
	add := func(s *Series, label string) {
		l.entries = append(l.entries, legendEntry{series: s, label: t.newBlock(label, tickSize, available-swatchWidth-4, 2, text.XLeft)})
	}
	seen := map[string]bool{}
	for _, p := range f.Panels {
		for _, s := range p.Series {
			if s.Label == "" || seen[s.Label] {
				continue
			}
			seen[s.Label] = true
			if len(seen) <= maxEntries {
				add(&s, s.Label)
			}
		}
	}
	if len(seen) > maxEntries {
		add(nil, t.language.Translatef("and %d more", len(seen)-maxEntries))
	}
	for rows := 1; rows <= len(l.entries); rows++ {
		l.arrangeEntries((len(l.entries) + rows - 1) / rows)
		if l.width <= available {
			break
		}
	}
	return l
}

func (l *legend) arrangeEntries(columns int) {
	widths, heights := make([]vg.Length, columns), make([]vg.Length, len(l.entries))
	for i, e := range l.entries {
		widths[i%columns] = max(widths[i%columns], swatchWidth+4+e.label.style.Width(e.label.text)+entryGap)
		heights[i/columns] = max(heights[i/columns], e.label.height()+2)
	}
	for i := range l.entries {
		l.entries[i].offset = vg.Point{X: sumLengths(widths[:i%columns]), Y: sumLengths(heights[:i/columns])}
	}
	l.width, l.height = sumLengths(widths)-entryGap, sumLengths(heights)
}

func sumLengths(lengths []vg.Length) (total vg.Length) {
	for _, l := range lengths {
		total += l
	}
	return total
}

func (l legend) draw(target surface, left, top vg.Length) {
	for _, e := range l.entries {
		x, y := left+e.offset.X, top-e.offset.Y
		e.label.draw(x+swatchWidth+4, y)
		if e.series != nil {
			drawSwatch(target, *e.series, vg.Point{X: x + swatchWidth/2, Y: y - tickSize*lineHeight/2})
		}
	}
}

func drawSwatch(target surface, s Series, center vg.Point) {
	c := draw.Canvas{Canvas: target}
	corner := vg.Point{X: 6, Y: 3.5}
	box := listCorners(center.Sub(corner), center.Add(corner))
	switch s.Shape {
	case Bars:
		c.FillPolygon(s.color(), box)
	case Band:
		c.FillPolygon(mixColors(white, s.color(), boxTint), box)
	case Boxes:
		c.FillPolygon(mixColors(white, s.color(), boxTint), box)
		c.StrokeLines(newThinLine(s.color()), closePath(box))
	case Line, LinePoints, ReferenceLine, Diagonal:
		c.StrokeLine2(s.lineStyle(), center.X-swatchWidth/2, center.Y, center.X+swatchWidth/2, center.Y)
	case Points:
	}
	if s.Shape == Points || s.Shape == LinePoints {
		target.SetColor(s.color())
		target.fillCopies(s.buildMarker(markerRadius), []vg.Point{center})
	}
}
