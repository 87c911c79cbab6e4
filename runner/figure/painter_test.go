package figure

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"codeberg.org/go-fonts/liberation/liberationserifregular"
	"github.com/fxamacker/cbor/v2"
	"github.com/go-text/typesetting/fontscan"
	"golang.org/x/image/tiff"
)

var (
	formats  = []string{"svg", "png", "pdf", "tiff"}
	nan, inf = math.NaN(), math.Inf(1)
)

// newFontlessPainter returns a Painter on a machine with no fonts.
func newFontlessPainter(t testing.TB, font string) *Painter {
	t.Helper()
	p, err := NewPainter(Settings{Font: font}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p.fonts.system = func() ([]fontscan.Footprint, error) { return nil, errors.New("no fonts") }
	return p
}

func mustDraw(t testing.TB, p *Painter, f Figure, format string) []byte {
	t.Helper()
	data, warnings, err := p.Draw(f, format)
	if err != nil || warnings != nil {
		t.Fatalf("%s: error %v, warnings %v", format, err, warnings)
	}
	return data
}

func newSinglePanel(y Axis, series ...Series) Figure {
	return Figure{Panels: []Panel{{Y: y, Series: series}}}
}

func newSampleFigure() Figure {
	f := NewTrendPlot("Ca²⁺ and HCO₃⁻", "Run", "RMSE", []string{"a", "b", "c"}, Series{Label: "one", Y: []float64{1, 3, 2}}, Series{Label: "two", Y: []float64{2, nan, 1}})
	f.Panels = append(f.Panels, NewIntervalPlot("", "Change", []string{"x", "y"}, []float64{1, -1}, []float64{0, -2}, []float64{2, 0}).Panels...)
	f.Marks = []string{"Leak: a reason."}
	return f
}

// parseSVGTexts parses an SVG strictly, and returns its lines of text.
func parseSVGTexts(t testing.TB, data []byte) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(bytes.NewReader(data)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if start, ok := token.(xml.StartElement); ok && !slices.Contains(strings.Fields("svg path text g use defs"), start.Name.Local) {
			t.Fatalf("the SVG has a <%s>", start.Name.Local)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func decodePNG(t testing.TB, data []byte) *image.Paletted {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return img.(*image.Paletted)
}

func TestEqualFiguresGiveEqualBytes(t *testing.T) {
	saved, err := cbor.Marshal(newSampleFigure())
	var loaded Figure
	if err = errors.Join(err, cbor.Unmarshal(saved, &loaded)); err != nil {
		t.Fatal(err)
	}
	shared := newFontlessPainter(t, "")
	var wg sync.WaitGroup
	for _, format := range formats {
		expected := mustDraw(t, newFontlessPainter(t, ""), newSampleFigure(), format)
		if format == "pdf" && !bytes.Contains(expected, []byte("D:19700101")) {
			t.Error("the PDF carries the date")
		}
		for range 3 {
			wg.Go(func() {
				if actual, _, _ := shared.Draw(loaded, format); !bytes.Equal(actual, expected) {
					t.Errorf("the %s differs", format)
				}
			})
		}
	}
	wg.Wait()
}

func TestWidthAndResolution(t *testing.T) {
	p := newFontlessPainter(t, "")
	data := mustDraw(t, p, Figure{Width: 360}, "png")
	_, chunk, _ := bytes.Cut(data, []byte("pHYs"))
	if width := decodePNG(t, data).Rect.Dx(); width != 1500 || binary.BigEndian.Uint32(chunk) != 11811 || chunk[8] != 1 {
		t.Errorf("5 inches are %d pixels, and the resolution is % x", width, chunk[:9])
	}

	// The figure's own width takes precedence. 88.9 mm is 3.5 inches, or 252 pt.
	p.settings = Settings{DPI: 200, Layout: Layout{Width: 180, FontSize: 10, Letters: new(true)}}
	f := newSampleFigure()
	f.Layout.Width = 88.9
	svg := mustDraw(t, p, f, "svg")
	if texts := parseSVGTexts(t, svg); !bytes.Contains(svg, []byte(`width="252pt"`)) || !bytes.Contains(svg, []byte(`viewBox="0 0 201.6 `)) || !slices.Contains(texts, "(b)") {
		t.Errorf("the SVG starts with %s and has the texts %q", svg[:200], texts)
	}
	if !bytes.Contains(mustDraw(t, p, f, "pdf"), []byte("/MediaBox [0 0 252.00 ")) {
		t.Error("the PDF is not 252 pt wide")
	}
	data = mustDraw(t, p, f, "tiff")
	actual, err := tiff.Decode(bytes.NewReader(data))
	expected := decodePNG(t, mustDraw(t, p, f, "png"))
	if err != nil || actual.Bounds() != expected.Rect || expected.Rect.Dx() != 700 || !bytes.Contains(data[:200], []byte{200, 0, 0, 0, 1, 0, 0, 0}) {
		t.Fatalf("the PNG is %v; the TIFF has the error %v and the header % x", expected.Rect, err, data[:200])
	}
	for i, index := range expected.Pix {
		if pixel := actual.At(i%700, i/700); index == 0 && formatHexColor(pixel) != "#ffffff" || formatHexColor(pixel) == "#ffffff" && index != 0 {
			t.Fatalf("pixel %d is %v in the TIFF and %v in the PNG", i, pixel, expected.Palette[index])
		}
	}
}

func TestWidthIsExactEvenIfTracksDoNotFit(t *testing.T) {
	f := Figure{Layout: Layout{Width: 88.9}, Columns: 9, Panels: slices.Repeat([]Panel{{Transposed: true, Track: true}}, 9)}
	svg, warnings, err := newFontlessPainter(t, "").Draw(f, "svg")
	if err != nil || !bytes.Contains(svg, []byte(`width="252pt"`)) || len(warnings) != 1 || !strings.Contains(warnings[0], "does not fit the width of 88.9 mm") {
		t.Errorf("error %v, warnings %q, start %s", err, warnings, svg[:200])
	}
}

func TestTooManyPixels(t *testing.T) {
	p := newFontlessPainter(t, "")
	p.settings = Settings{DPI: 1200, Layout: Layout{Width: 500}}
	if _, _, err := p.Draw(Figure{Aspect: 1}, "tiff"); err == nil || !strings.Contains(err.Error(), "reduce dpi or width") {
		t.Errorf("got %v", err)
	}
}

func TestTextStaysText(t *testing.T) {
	labels := []string{"<b>x</b>", `$\alpha$ & "q"`, "=1+1", "]]></text><script>", "%s 100%", "Ca²⁺ <i>"}
	f := Figure{Title: labels[0], Marks: append(slices.Clone(labels), "a\x00b\nc\xff")}
	data, _, err := newFontlessPainter(t, "").Draw(f, "svg")
	if err != nil {
		t.Fatal(err)
	}
	texts := parseSVGTexts(t, data)
	for _, label := range append(labels, "ab c\ufffd") {
		if !slices.Contains(texts, label) {
			t.Errorf("%q is not among %q", label, texts)
		}
	}
}

func TestWarningNamesMissingCharacters(t *testing.T) {
	for _, format := range formats {
		_, warnings, err := newFontlessPainter(t, "").Draw(Figure{Title: "砂岩，あ Ca²⁺ HCO₃⁻"}, format)
		if err != nil || len(warnings) != 1 || !strings.HasPrefix(warnings[0], "no font has Chinese characters, あ (U+3042), so") {
			t.Errorf("%s: error %v, warnings %q", format, err, warnings)
		}
	}
}

func TestChineseIsDrawn(t *testing.T) {
	const family = "WenQuanYi Micro Hei"
	byFamily, err := NewPainter(Settings{Font: family}, t.TempDir())
	if err != nil || byFamily.fonts.absentFamily != "" {
		t.Skip("needs fonts-wqy-microhei")
	}
	at, _ := byFamily.fonts.locateFont(family)
	bySystem, _ := NewPainter(Settings{}, t.TempDir())
	for _, p := range []*Painter{byFamily, bySystem, newFontlessPainter(t, at.File)} {
		for _, format := range formats {
			// Boxes in place of the characters would make these two the same.
			a, b := mustDraw(t, p, Figure{Title: "砂岩"}, format), mustDraw(t, p, Figure{Title: "泥岩"}, format)
			if bytes.Equal(a, b) || format == "svg" && bytes.Count(a, []byte("<defs>")) < 2 {
				t.Errorf("the %s has no outlines of the characters", format)
			}
		}
	}
}

func TestFontOption(t *testing.T) {
	dir := t.TempDir()
	font := liberationserifregular.TTF
	for name, data := range map[string][]byte{"serif.ttf": font, "cut.ttf": font[:500], "empty.ttf": nil, "text.ttf": []byte("no font at all")} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	svg := mustDraw(t, newFontlessPainter(t, filepath.Join(dir, "serif.ttf")), Figure{Title: "x"}, "svg")
	if !bytes.Contains(svg, []byte("<use")) || !slices.Contains(parseSVGTexts(t, svg), "x") {
		t.Error("a chosen font must be drawn as outlines, with the text kept")
	}
	for _, name := range []string{"cut.ttf", "empty.ttf", "text.ttf", "absent.ttf"} {
		if _, err := NewPainter(Settings{Font: filepath.Join(dir, name)}, dir); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
	data, warnings, err := newFontlessPainter(t, "No Such Family").Draw(Figure{Title: "x"}, "svg")
	if err != nil || !slices.Contains(parseSVGTexts(t, data), "x") || len(warnings) != 1 || !strings.Contains(warnings[0], `"No Such Family" is not installed`) {
		t.Errorf("an absent family gave the warnings %q and the error %v", warnings, err)
	}
}

func TestDegenerateData(t *testing.T) {
	x := []float64{1, 2, 3}
	for name, c := range map[string]struct {
		figure  Figure
		message string
		covered bool
	}{
		"no panels":        {Figure{}, "No values to show", false},
		"no points":        {newSinglePanel(Axis{}, Series{}), "No values to show", false},
		"only gaps":        {newSinglePanel(Axis{Log: true}, Series{X: x, Y: []float64{nan, nan, nan}}), "No values to show", false},
		"one point":        {newSinglePanel(Axis{}, Series{X: x[:1], Y: []float64{100}}), "100", true},
		"one point, log":   {newSinglePanel(Axis{Log: true}, Series{X: x[:1], Y: []float64{100}}), "100", true},
		"between gaps":     {newSinglePanel(Axis{}, Series{X: x, Y: []float64{nan, 100, nan}}), "100", true},
		"zero on log":      {newSinglePanel(Axis{Log: true}, Series{X: x, Y: []float64{10, 1, 0}}), "Values of zero or less, not drawn on the log axis: 1.", true},
		"all zero on log":  {newSinglePanel(Axis{Log: true}, Series{X: x, Y: []float64{0, 0, 0}}), "0", true},
		"infinite":         {newSinglePanel(Axis{}, Series{X: x, Y: []float64{1, inf, -inf}}), "Infinite values, not drawn: 2.", true},
		"tiny":             {newSinglePanel(Axis{}, Series{X: x, Y: []float64{1e-8, 3e-8, 6e-8}}), "3×10⁻⁸", true},
		"endless interval": {NewIntervalPlot("", "", []string{"a"}, x[:1], []float64{-inf}, []float64{inf}), "a", true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newFontlessPainter(t, "")
			if texts := parseSVGTexts(t, mustDraw(t, p, c.figure, "svg")); !slices.Contains(texts, c.message) {
				t.Errorf("%q is not among %q", c.message, texts)
			}
			colors := decodePNG(t, mustDraw(t, p, c.figure, "png")).Palette
			if covered := formatHexColor(colors.Convert(palette[0])) == formatHexColor(palette[0]); covered != c.covered {
				t.Errorf("data drawn: %v", covered)
			}
			mustDraw(t, p, c.figure, "pdf")
		})
	}
}

func TestInvalidFigures(t *testing.T) {
	for message, f := range map[string]Figure{
		"differ in length": newSinglePanel(Axis{}, Series{X: []float64{1}}),
		"at most 64":       {Panels: make([]Panel, 65)},
	} {
		if _, _, err := newFontlessPainter(t, "").Draw(f, "svg"); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, expected %q", err, message)
		}
	}
	if _, _, err := newFontlessPainter(t, "").Draw(Figure{}, "gif"); err == nil {
		t.Error("an unknown format was accepted")
	}
}

// Draw would turn a panic into an error, so no error means that there was none.
func TestRandomFigures(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	extremes := []float64{0, 1, -1, 0.1, 1 + 1e-15, 1 + 1e-8, 1e9, 1e18, 1e-300, 5e-324, 1e-149, 1e149, -1e149, math.MaxFloat64, inf, -inf, nan}
	flip := func() bool { return rng.IntN(3) == 0 }
	some := func(n int) []float64 {
		out := make([]float64, n)
		for i := range out {
			out[i] = extremes[rng.IntN(len(extremes))]
		}
		return out
	}
	label := func() string { return strings.Repeat([]string{"", "a", "word ", "Ca²⁺"}[rng.IntN(4)], rng.IntN(40)) }
	axis := func() Axis {
		a := Axis{Label: label(), Log: flip(), Reverse: flip(), Integer: flip(), Time: flip(), Hidden: flip(), Tight: flip(), Limits: some(rng.IntN(3))}
		for flip() {
			a.Names = append(a.Names, label())
		}
		return a
	}
	p := newFontlessPainter(t, "")
	for i := range 400 {
		f := Figure{Title: label(), ShareX: flip(), ShareY: flip(), Columns: rng.IntN(3)}
		for range rng.IntN(4) {
			panel := Panel{Title: label(), X: axis(), Y: axis(), Transposed: flip(), Track: flip(), RelativeWidth: float64(rng.IntN(3)) / 2}
			for range rng.IntN(3) {
				n, b := rng.IntN(4), some(6)
				panel.Series = append(panel.Series, Series{
					Label: label(), Shape: Shape(rng.IntN(7)), Style: Style(rng.IntN(20) - 5), Dash: Dash(rng.IntN(4)),
					Annotation: label(), X: some(n), Y: some(n), Low: some(n), High: some(n), Boxes: []Box{{b[0], b[1], b[2], b[3], b[4], b[5]}},
				})
			}
			f.Panels = append(f.Panels, panel)
		}
		data, _, err := p.Draw(f, "svg")
		if err == nil && i%20 < 2 {
			_, _, err = p.Draw(f, formats[1+i%20])
		}
		if err != nil || bytes.Contains(data, []byte("NaN")) || bytes.Contains(data, []byte("Inf\"")) || len(data) > 100<<10 {
			t.Fatalf("figure %d: %d bytes, error %v\n%+v", i, len(data), err, f)
		}
	}
}

func BenchmarkDraw(b *testing.B) {
	p := newFontlessPainter(b, "")
	for _, format := range formats {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				mustDraw(b, p, newSampleFigure(), format)
			}
		})
	}
}
