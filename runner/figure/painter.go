package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"
	"unicode"

	"assay/internal/plural"

	"gonum.org/v1/plot/vg"
)

// Painter draws figures. Several goroutines may use it at once.
type Painter struct {
	settings Settings
	fonts    *fontSet
}

// NewPainter returns a Painter. It indexes the system's fonts only when it needs one, and
// keeps the index in cacheDir.
func NewPainter(settings Settings, cacheDir string) (*Painter, error) {
	fonts, err := newFontSet(settings.Font, cacheDir)
	if err != nil {
		return nil, err
	}
	return &Painter{settings, fonts}, nil
}

// Settings returns what the Painter was made with.
func (p *Painter) Settings() Settings { return p.settings }

// surface is a gonum canvas that ends as a file. It sets text itself, since a
// gonum canvas knows one font at a time.
type surface interface {
	vg.Canvas
	// fillCopies fills a copy of shape at each point.
	fillCopies(shape vg.Path, at []vg.Point)
	drawText(line textLine)
	encode() ([]byte, error)
}

var surfaces = map[string]func(geometry) surface{"svg": newSVG, "png": newPNG, "pdf": newPDF, "tiff": newTIFF}

// Limits that keep a page small enough to hold as pixels.
const (
	maxPanels = 64
	maxPixels = 150e6
)

// Draw encodes f in a format: svg, png, pdf or tiff. The warnings report missing fonts,
// and text that had to be smaller than requested.
func (p *Painter) Draw(f Figure, format string) (data []byte, warnings []string, err error) {
	newSurface, ok := surfaces[format]
	if !ok {
		return nil, nil, fmt.Errorf("unknown figure format %q; expected svg, png, pdf or tiff", format)
	}
	if err := f.validate(); err != nil {
		return nil, nil, err
	}
	// gonum/plot and the font parser report some errors by panicking.
	defer func() {
		if r := recover(); r != nil {
			data, err = nil, fmt.Errorf("drawing the figure: %v", r)
		}
	}()
	t := &typesetter{fonts: p.fonts, language: p.settings.Language, seen: map[rune]*glyph{}}
	f.Layout = f.Layout.withDefaults(p.settings.Layout)
	page := layoutPage(f, t)
	page.dpi = cmp.Or(p.settings.DPI, DefaultDPI)
	if size := page.pixelSize(); (format == "png" || format == "tiff") && float64(size.X)*float64(size.Y) > maxPixels {
		return nil, nil, fmt.Errorf("at dpi %d the figure has %d × %d pixels, and the limit is %.0f million; reduce dpi or width", page.dpi, size.X, size.Y, maxPixels/1e6)
	}
	t.surface = newSurface(page.geometry)
	page.draw(t)
	data, err = t.surface.encode()
	warnings = p.listFontWarnings(t.missing)
	if page.shrinkage < 0.98 {
		warnings = append(warnings, fmt.Sprintf("a figure of %s does not fit the width of %g mm, so its font size is %.1f pt; increase width, or draw fewer panels",
			plural.Count(len(f.Panels), "panel"), f.Layout.Width, float64(tickSize)*page.zoom))
	}
	return data, warnings, err
}

func (f Figure) validate() error {
	if len(f.Panels) > maxPanels {
		return fmt.Errorf("the figure has %d panels, and at most %d can be drawn", len(f.Panels), maxPanels)
	}
	for _, p := range f.Panels {
		for _, s := range p.Series {
			hasOtherLength := func(v []float64) bool { return len(v) != 0 && len(v) != len(s.Y) }
			if s.Shape != ReferenceLine && len(s.X) != len(s.Y) || len(s.Low) != len(s.High) || slices.ContainsFunc([][]float64{s.Low, s.To, s.ColorValues}, hasOtherLength) {
				return fmt.Errorf("the lists in series %q differ in length from its %d Y values", s.Label, len(s.Y))
			}
		}
	}
	return nil
}

// listFontWarnings reports an absent font family and the characters that no font has.
func (p *Painter) listFontWarnings(missing []rune) (warnings []string) {
	if family := p.fonts.absentFamily; family != "" {
		warnings = append(warnings, fmt.Sprintf("the font family %q is not installed, so figures use the default fonts; "+
			"install it, or set `font:` to a family's English name or to the path of a font file", family))
	}
	if len(missing) == 0 {
		return warnings
	}
	warning := "no font has " + describeCharacters(missing) + ", so figures show boxes instead; install a font that has them " +
		"(for Chinese: Noto Sans CJK SC, or `apt install fonts-wqy-microhei` on Debian and Ubuntu), or set `font:` to the path of a font file"
	if _, err := p.fonts.system(); err != nil {
		warning += fmt.Sprintf(" (the system's fonts could not be listed: %v)", err)
	}
	return append(warnings, warning)
}

// describeCharacters lists characters. Chinese ones are named as a class, so that all
// the figures of a run give the same warning.
func describeCharacters(characters []rune) string {
	const maxListed = 40
	others := slices.DeleteFunc(slices.Sorted(slices.Values(characters)), isChinese)
	var names []string
	if len(others) < len(characters) {
		names = append(names, "Chinese characters")
	}
	for _, r := range others[:min(len(others), maxListed)] {
		names = append(names, fmt.Sprintf("%c (%U)", r, r))
	}
	if len(others) > maxListed {
		names = append(names, fmt.Sprintf("and %d more", len(others)-maxListed))
	}
	return strings.Join(names, ", ")
}

// isChinese reports whether r is a Han character, CJK punctuation or a full-width form.
func isChinese(r rune) bool {
	return unicode.Is(unicode.Han, r) || 0x3000 <= r && r <= 0x303f || 0xff00 <= r && r <= 0xffef
}

// graphicsState is the state of a vg.Canvas. Figures are opaque, in page coordinates and hold
// no images, so the remaining methods are left to the nil Canvas.
type graphicsState struct {
	vg.Canvas
	color  color.NRGBA
	width  vg.Length
	dashes []vg.Length
}

func (p *graphicsState) SetColor(c color.Color)                      { p.color = color.NRGBAModel.Convert(c).(color.NRGBA) }
func (p *graphicsState) SetLineWidth(w vg.Length)                    { p.width = w }
func (p *graphicsState) SetLineDash(dashes []vg.Length, _ vg.Length) { p.dashes = dashes }
