package figure

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"html"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
)

// svg writes compact SVG that may be put inline in a page: it has no style sheet,
// and an id stands for the same outline in every file.
type svg struct {
	graphicsState
	height vg.Length
	out    bytes.Buffer
	// Neighbouring strokes with equal attributes share an element.
	attributes string
	data       pathData
	ids        map[*glyph]string
}

func newSVG(g geometry) surface {
	s := &svg{height: g.height, ids: map[*glyph]string{}}
	fmt.Fprintf(&s.out, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="%[5]spt" height="%[6]spt" viewBox="0 0 %[1]s %[2]s"`+
		` font-family="Arial,'Liberation Sans',Helvetica,sans-serif" font-size="%[3]g" fill="%[4]s" stroke-linejoin="round" text-rendering="geometricPrecision">`+
		`<path d="M0 0H%[1]sV%[2]sH0z" fill="#fff"/>`,
		formatLength(g.width), formatLength(g.height), tickSize, formatHexColor(textColor), formatLength(g.width*vg.Length(g.zoom)), formatLength(g.height*vg.Length(g.zoom)))
	return s
}

func formatHexColor(c color.Color) string {
	n := color.NRGBAModel.Convert(c).(color.NRGBA)
	return fmt.Sprintf("#%02x%02x%02x", n.R, n.G, n.B)
}

func formatLength(v vg.Length) string {
	return strconv.FormatFloat(math.Round(float64(v)*100)/100, 'f', -1, 64)
}

func (s *svg) beginElement(attributes string) {
	if attributes != s.attributes {
		s.flush()
		s.attributes = attributes
	}
}

func (s *svg) flush() {
	if len(s.data.text) > 0 {
		fmt.Fprintf(&s.out, `<path d="%s"%s/>`, s.data.text, s.attributes)
	}
	s.data = pathData{text: s.data.text[:0]}
}

func (s *svg) beginStroke(width vg.Length, extra string) {
	s.beginElement(fmt.Sprintf(` fill="none" stroke="%s" stroke-width="%s"%s`, formatHexColor(s.color), formatLength(width), extra))
}

func (s *svg) Stroke(path vg.Path) {
	if s.width <= 0 {
		return
	}
	extra := ""
	if len(s.dashes) > 0 {
		pattern := fmt.Sprint(s.dashes)
		extra = ` stroke-dasharray="` + pattern[1:len(pattern)-1] + `"`
	}
	s.beginStroke(s.width, extra)
	s.data.add(path, vg.Point{Y: -s.height})
}

func (s *svg) Fill(path vg.Path) { s.fillCopies(path, []vg.Point{{}}) }

func (s *svg) fillCopies(shape vg.Path, at []vg.Point) {
	s.flush()
	if r := shape[0].Pos.X; len(shape) == 6 && shape[1].Type == vg.CurveComp {
		// A disc is shortest as a line of no length with round ends.
		s.beginStroke(2*r, ` stroke-linecap="round"`)
		shape = vg.Path{{Type: vg.MoveComp}, {Type: vg.LineComp}}
	} else {
		s.attributes = ` fill="` + formatHexColor(s.color) + `"`
	}
	for _, p := range at {
		s.data.add(shape, p.Sub(vg.Point{Y: s.height}))
	}
}

// drawText sets a line as text if every viewer has a font with the same widths. If
// not, it draws outlines, under invisible text that can be searched and copied.
func (s *svg) drawText(l textLine) {
	s.flush()
	x, y := formatLength(l.origin.X), formatLength(s.height-l.origin.Y)
	position := fmt.Sprintf(` x="%s" y="%s"`, x, y)
	transform := fmt.Sprintf("translate(%s %s)", x, y)
	if l.angle != 0 {
		transform += "rotate(" + formatLength(vg.Length(-l.angle*180/math.Pi)) + ")"
		position = ` transform="` + transform + `"`
	}
	if l.size != tickSize {
		position += ` font-size="` + formatLength(l.size) + `"`
	}
	fill := ""
	if l.color != textColor {
		fill = ` fill="` + formatHexColor(l.color) + `"`
	}
	if slices.ContainsFunc(l.glyphs, func(g *glyph) bool { return !g.portable }) {
		fmt.Fprintf(&s.out, `<g transform="%sscale(%.4g)"%s>`, transform, l.size/glyphSize, fill)
		var offset vg.Length
		for _, g := range l.glyphs {
			if len(g.outline) > 0 {
				fmt.Fprintf(&s.out, `<use xlink:href="#%s" x="%s"/>`, s.defineGlyph(g), formatLength(offset*glyphSize))
			}
			offset += g.advance
		}
		s.out.WriteString("</g>")
		fill = ` fill-opacity="0" textLength="` + formatLength(l.width) + `"`
	}
	fmt.Fprintf(&s.out, "<text%s%s>%s</text>", position, fill, html.EscapeString(l.text))
}

// glyphSize is the font size at which outlines are stored.
const glyphSize = 50

func (s *svg) defineGlyph(g *glyph) string {
	if s.ids[g] == "" {
		var data pathData
		data.add(transformPath(g.outline, vg.Point{}, glyphSize, 0), vg.Point{})
		hash := fnv.New64a()
		hash.Write(data.text)
		s.ids[g] = "g" + strconv.FormatUint(hash.Sum64()>>16, 36)
		fmt.Fprintf(&s.out, `<defs><path id="%s" d="%s"/></defs>`, s.ids[g], data.text)
	}
	return s.ids[g]
}

func (s *svg) encode() ([]byte, error) {
	s.flush()
	s.out.WriteString("</svg>\n")
	return s.out.Bytes(), nil
}

// pathData is a d attribute in relative steps. It counts in whole tenths, so that
// rounding does not add up along a line.
type pathData struct {
	text        []byte
	last, start [2]int
	command     byte
}

// add appends path, moved by offset and then mirrored, since SVG's y runs downwards.
func (d *pathData) add(path vg.Path, offset vg.Point) {
	tenths := func(p vg.Point) [2]int {
		p = p.Add(offset)
		return [2]int{int(math.Round(float64(p.X) * 10)), int(math.Round(float64(p.Y) * -10))}
	}
	for _, c := range path {
		to := tenths(c.Pos)
		dx, dy := to[0]-d.last[0], to[1]-d.last[1]
		switch {
		case c.Type == vg.CloseComp:
			d.appendCommand('z')
			to = d.start
		case c.Type == vg.MoveComp:
			d.appendCommand('m', dx, dy)
			d.start, d.command = to, 'l'
		case c.Type == vg.CurveComp:
			a, b := tenths(c.Control[0]), tenths(c.Control[1])
			d.appendCommand('c', a[0]-d.last[0], a[1]-d.last[1], b[0]-d.last[0], b[1]-d.last[1], dx, dy)
		case dy == 0:
			d.appendCommand('h', dx)
		case dx == 0:
			d.appendCommand('v', dy)
		default:
			d.appendCommand('l', dx, dy)
		}
		d.last = to
	}
}

func (d *pathData) appendCommand(command byte, tenths ...int) {
	isNewCommand := command != d.command
	if isNewCommand {
		d.text, d.command = append(d.text, command), command
	}
	for i, v := range tenths {
		if v < 0 {
			d.text, v = append(d.text, '-'), -v
		} else if i > 0 || !isNewCommand {
			d.text = append(d.text, ' ')
		}
		if v >= 10 || v == 0 {
			d.text = strconv.AppendInt(d.text, int64(v/10), 10)
		}
		if v%10 != 0 {
			d.text = append(d.text, '.', byte('0'+v%10))
		}
	}
}
