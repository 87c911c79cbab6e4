package figure

import (
	"image/color"
	"math"
	"strings"
	"unicode"

	"assay/internal/message"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Font sizes, in points.
const (
	smallSize vg.Length = 7
	tickSize  vg.Length = 8
	labelSize vg.Length = 9
	titleSize vg.Length = 10
)

// A line's height and the height of its baseline, as fractions of the font size.
const (
	lineHeight = 1.25
	baseline   = 0.29
)

// textLine is a line of text, set at the left end of its baseline.
type textLine struct {
	text        string
	glyphs      []*glyph
	origin      vg.Point
	size, width vg.Length
	angle       float64
	color       color.Color
}

// fillOutlines calls fill with each glyph's outline on the page.
func (l textLine) fillOutlines(fill func(vg.Path)) {
	var x vg.Length
	for _, g := range l.glyphs {
		if len(g.outline) > 0 {
			fill(transformPath(g.outline, l.origin.Add(rotatePoint(vg.Point{X: x}, l.angle)), l.size, l.angle))
		}
		x += g.advance * l.size
	}
}

func rotatePoint(p vg.Point, angle float64) vg.Point {
	if angle == 0 {
		return p
	}
	sin, cos := math.Sincos(angle)
	return vg.Point{X: p.X*vg.Length(cos) - p.Y*vg.Length(sin), Y: p.X*vg.Length(sin) + p.Y*vg.Length(cos)}
}

// transformPath returns a copy of path that is scaled, rotated, and then moved to origin.
func transformPath(path vg.Path, origin vg.Point, scale vg.Length, angle float64) vg.Path {
	move := func(p vg.Point) vg.Point { return origin.Add(rotatePoint(p.Scale(scale), angle)) }
	out := make(vg.Path, len(path))
	for i, c := range path {
		out[i] = vg.PathComp{Type: c.Type, Pos: move(c.Pos)}
		if c.Type == vg.CurveComp {
			out[i].Control = []vg.Point{move(c.Control[0]), move(c.Control[1])}
		}
	}
	return out
}

// typesetter is the text.Handler of one drawing. It takes each character from the
// first font that has it, and gives no character a special meaning.
type typesetter struct {
	fonts    *fontSet
	language message.Language
	surface  surface
	seen     map[rune]*glyph
	missing  []rune
}

func (t *typesetter) newStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: textColor, Font: font.Font{Size: size}, XAlign: x, YAlign: y, Handler: t}
}

func (t *typesetter) lookupGlyph(r rune) *glyph {
	g := t.seen[r]
	if g == nil {
		g = t.fonts.lookupGlyph(r)
		t.seen[r] = g
		if g.missing {
			t.missing = append(t.missing, r)
		}
	}
	return g
}

func (t *typesetter) measureWidth(line string, size vg.Length) (measureWidth vg.Length) {
	for _, r := range line {
		measureWidth += t.lookupGlyph(r).advance * size
	}
	return measureWidth
}

// Cache implements text.Handler. No gonum font is used.
func (*typesetter) Cache() *font.Cache { return nil }

// Extents implements text.Handler. A line's box includes its descent.
func (*typesetter) Extents(f font.Font) font.Extents {
	return font.Extents{Ascent: f.Size * lineHeight, Height: f.Size * lineHeight}
}

// Lines implements text.Handler.
func (*typesetter) Lines(s string) []string { return strings.Split(s, "\n") }

// Box implements text.Handler.
func (t *typesetter) Box(line string, f font.Font) (width, height, depth vg.Length) {
	return t.measureWidth(line, f.Size), f.Size * lineHeight, 0
}

// Draw implements text.Handler.
func (t *typesetter) Draw(_ vg.Canvas, s string, style text.Style, at vg.Point) {
	lines, size := t.Lines(s), style.Font.Size
	y := vg.Length(len(lines))*size*lineHeight*vg.Length(1+style.YAlign) + size*baseline
	for _, s := range lines {
		y -= size * lineHeight
		line := textLine{text: s, size: size, width: t.measureWidth(s, size), angle: style.Rotation, color: style.Color}
		line.origin = at.Add(rotatePoint(vg.Point{X: line.width * vg.Length(style.XAlign), Y: y}, line.angle))
		for _, r := range s {
			line.glyphs = append(line.glyphs, t.lookupGlyph(r))
		}
		if s != "" {
			t.surface.drawText(line)
		}
	}
}

// sanitizeText puts s on one line, without the characters that XML forbids or that
// have no shape.
func sanitizeText(s string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && (unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector) || r == 0xfffe || r == 0xffff) {
			return -1
		}
		return r
	}, s)), " ")
}

// wrapText breaks s into at most limit lines of the given width. If it does not fit,
// the last line keeps the end of s, which is often what distinguishes labels. complete
// reports that nothing was dropped and no word was split.
func (t *typesetter) wrapText(s string, size, width vg.Length, limit int) (wrapped string, complete bool) {
	var lines []string
	complete = true
	for rest := []rune(sanitizeText(s)); len(rest) > 0; {
		n, soft := 0, 0
		for w := vg.Length(0); n < len(rest); n++ {
			if n > 0 && (rest[n] == ' ' || strings.ContainsRune("-_/,+", rest[n-1]) || unicode.Is(unicode.Han, rest[n])) {
				soft = n
			}
			w += t.lookupGlyph(rest[n]).advance * size
			if w > width && n > 0 {
				break
			}
		}
		switch {
		case n == len(rest):
		case len(lines) == limit-1:
			return strings.Join(append(lines, t.elideText(rest, size, width)), "\n"), false
		case soft > 0:
			n = soft
		default:
			complete = false
		}
		lines, rest = append(lines, string(rest[:n])), rest[n:]
		if len(rest) > 0 && rest[0] == ' ' {
			rest = rest[1:]
		}
	}
	return strings.Join(lines, "\n"), complete
}

// elideText drops the middle of s, which is wider than width.
func (t *typesetter) elideText(s []rune, size, width vg.Length) string {
	n := 0
	for w := t.lookupGlyph('…').advance; n < len(s)/2; n++ {
		w += t.lookupGlyph(s[n]).advance + t.lookupGlyph(s[len(s)-1-n]).advance
		if w*size > width {
			break
		}
	}
	return string(s[:n]) + "…" + string(s[len(s)-n:])
}

// textBlock is wrapped text that is ready to be drawn.
type textBlock struct {
	text  string
	style text.Style
}

// newBlock wraps s, anchored at its top edge.
func (t *typesetter) newBlock(s string, size, width vg.Length, limit int, align text.XAlignment) textBlock {
	wrapped, _ := t.wrapText(s, size, width, limit)
	return textBlock{wrapped, t.newStyle(size, align, text.YTop)}
}

func (b textBlock) height() vg.Length {
	if b.text == "" {
		return 0
	}
	return b.style.Rectangle(b.text).Size().Y
}

func (b textBlock) draw(x, y vg.Length) {
	b.style.Handler.Draw(nil, b.text, b.style, vg.Point{X: x, Y: y})
}
