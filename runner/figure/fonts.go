package figure

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"gonum.org/v1/plot/vg"
)

// glyph is a character's outline at a font size of 1.
type glyph struct {
	outline vg.Path
	advance vg.Length
	// portable is set if any viewer's Arial or Helvetica can substitute for it.
	portable bool
	missing  bool
}

// fontSet finds each character in the requested font, then in the built-in Liberation
// Sans, then among the system's fonts.
type fontSet struct {
	mu        sync.Mutex // A Face is not safe for concurrent use.
	requested *font.Face
	builtIn   func() *font.Face
	system    func() ([]fontscan.Footprint, error)
	opened    map[fontscan.Location]*font.Face
	glyphs    map[rune]*glyph
	// absentFamily is the requested family, if it is not installed.
	absentFamily string
}

func newFontSet(name, cacheDir string) (*fontSet, error) {
	f := &fontSet{opened: map[fontscan.Location]*font.Face{}, glyphs: map[rune]*glyph{}}
	f.builtIn = sync.OnceValue(func() *font.Face {
		face, _ := parseFont(liberationsansregular.TTF, 0)
		return face
	})
	f.system = sync.OnceValues(func() ([]fontscan.Footprint, error) { return listSystemFonts(cacheDir) })
	if name == "" {
		return f, nil
	}
	location, found := f.locateFont(name)
	if !found { // A config is shared between machines with different fonts.
		f.absentFamily = name
		return f, nil
	}
	var err error
	if f.requested, err = openFont(location); err != nil {
		return nil, fmt.Errorf("font %q: %w", name, err)
	}
	return f, nil
}

// IsFontFile reports whether the name of a font is a path rather than a family.
func IsFontFile(name string) bool {
	extensions := []string{".ttf", ".ttc", ".otf", ".otc", ".woff"}
	return strings.ContainsAny(name, `/\`) || slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func (f *fontSet) locateFont(name string) (location fontscan.Location, found bool) {
	if IsFontFile(name) {
		return fontscan.Location{File: name}, true
	}
	installed, _ := f.system() // The warning reports the error.
	for _, candidate := range installed {
		if candidate.Family == font.NormalizeFamily(name) {
			return candidate.Location, true
		}
	}
	return fontscan.Location{}, false
}

// preferredFamilies lists sans-serif families that suit Liberation Sans. The Chinese ones
// lead, since a Japanese font has most of the same characters in other forms.
var preferredFamilies = []string{
	"microsoftyahei", "pingfangsc", "hiraginosansgb", "notosanscjksc", "notosanssc", "sourcehansanssc",
	"wenquanyimicrohei", "wenquanyizenhei", "simhei", "dejavusans", "segoeui", "segoeuisymbol", "notosans",
}

// listSystemFonts lists the installed fonts, best first: upright, of normal weight,
// and of a preferred family.
func listSystemFonts(cacheDir string) ([]fontscan.Footprint, error) {
	if os.Getenv("ASSAY_SYSTEM_FONTS") == "0" {
		return nil, errors.New("ASSAY_SYSTEM_FONTS is 0")
	}
	all, err := fontscan.SystemFonts(log.New(io.Discard, "", 0), cacheDir)
	rank := func(f fontscan.Footprint) float64 {
		family := slices.Index(preferredFamilies, f.Family)
		if family < 0 {
			family = len(preferredFamilies)
		}
		penalty := math.Abs(float64(f.Aspect.Weight-font.WeightNormal)) + 1000*math.Abs(float64(f.Aspect.Stretch-font.StretchNormal))
		if f.Aspect.Style != font.StyleNormal {
			penalty += 1000
		}
		return penalty + float64(family)
	}
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b fontscan.Footprint) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Location.File, b.Location.File))
	})
	return all, err
}

func openFont(at fontscan.Location) (*font.Face, error) {
	data, err := os.ReadFile(at.File)
	if err != nil {
		return nil, err
	}
	return parseFont(data, int(at.Index))
}

func parseFont(data []byte, index int) (face *font.Face, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the file is corrupt: %v", r)
		}
	}()
	loaders, err := opentype.NewLoaders(bytes.NewReader(data))
	if err != nil || index >= len(loaders) {
		return nil, fmt.Errorf("the file is not a TrueType or OpenType font")
	}
	parsed, err := font.NewFont(loaders[index])
	if err != nil {
		return nil, fmt.Errorf("the file is corrupt: %w", err)
	}
	return font.NewFace(parsed), nil
}

func (f *fontSet) lookupGlyph(r rune) *glyph {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.glyphs[r] == nil {
		f.glyphs[r] = f.findGlyph(r)
	}
	return f.glyphs[r]
}

func (f *fontSet) findGlyph(r rune) *glyph {
	// Few fonts have every superscript and subscript, and a mixture looks ragged.
	if plain, rise, ok := decomposeScript(r); ok {
		const shrink = 0.68
		g := f.findGlyph(plain)
		return &glyph{outline: transformPath(g.outline, vg.Point{Y: rise}, shrink, 0), advance: g.advance * shrink}
	}
	if g := loadGlyph(f.requested, r); g != nil {
		return g
	}
	if g := loadGlyph(f.builtIn(), r); g != nil {
		g.portable = r < 0x17f || 'Α' <= r && r <= 'ω' || 'А' <= r && r <= 'я' || strings.ContainsRune("–—‘’“”†‡•…‰−≤≥", r)
		return g
	}
	installed, _ := f.system() // With no list, the character is reported as missing.
	for _, candidate := range installed {
		if !candidate.Runes.Contains(r) {
			continue
		}
		face, tried := f.opened[candidate.Location]
		if !tried {
			face, _ = openFont(candidate.Location)
			f.opened[candidate.Location] = face
		}
		if g := loadGlyph(face, r); g != nil {
			return g
		}
	}
	box := loadGlyph(f.builtIn(), '□')
	box.missing = true
	return box
}

const (
	plainSigns   = "0123456789+−"
	superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
	subscripts   = "₀₁₂₃₄₅₆₇₈₉₊₋"
)

// decomposeScript returns the character of which r is a superscript or subscript.
func decomposeScript(r rune) (plain rune, rise vg.Length, ok bool) {
	if i := slices.Index([]rune(superscripts), r); i >= 0 {
		return []rune(plainSigns)[i], 0.36, true
	}
	if i := slices.Index([]rune(subscripts), r); i >= 0 {
		return []rune(plainSigns)[i], -0.15, true
	}
	return r, 0, false
}

// loadGlyph returns nil if face is nil or has no outline for r.
func loadGlyph(face *font.Face, r rune) *glyph {
	if face == nil {
		return nil
	}
	id, ok := face.NominalGlyph(r)
	if !ok || id == 0 {
		return nil
	}
	data, ok := face.GlyphData(id).(font.GlyphOutline)
	if !ok {
		return nil
	}
	em := vg.Length(face.Upem())
	g := &glyph{advance: vg.Length(face.HorizontalAdvance(id)) / em}
	for _, s := range data.Segments {
		arg := func(i int) vg.Point { return vg.Point{X: vg.Length(s.Args[i].X) / em, Y: vg.Length(s.Args[i].Y) / em} }
		switch s.Op {
		case opentype.SegmentOpMoveTo:
			g.outline.Move(arg(0))
		case opentype.SegmentOpLineTo:
			g.outline.Line(arg(0))
		case opentype.SegmentOpQuadTo: // PDF has cubic curves only.
			from, control := g.outline[len(g.outline)-1].Pos, arg(0).Scale(2)
			g.outline.CubeTo(from.Add(control).Scale(1.0/3), arg(1).Add(control).Scale(1.0/3), arg(1))
		case opentype.SegmentOpCubeTo:
			g.outline.CubeTo(arg(0), arg(1), arg(2))
		}
	}
	return g
}
