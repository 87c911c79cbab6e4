package figure

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func newTestTypesetter(t *testing.T) *typesetter {
	return &typesetter{fonts: newFontlessPainter(t, "").fonts, seen: map[rune]*glyph{}}
}

func TestTicks(t *testing.T) {
	for expected, s := range map[string]scale{
		"0 0.2 0.4 0.6 0.8 1.0":       {min: 0, max: 1},
		"−10 −5 0 5 10":               {min: -11, max: 11},
		"0.9712 0.9713 0.9714 0.9715": {min: 0.97115, max: 0.97155},
		"1 2":                         {Axis{Integer: true}, 0.9, 2.1},
		"0.01 0.1 1 10":               {Axis{Log: true}, 0.01, 10},
		"2 5 10 20":                   {Axis{Log: true}, 1.5, 30},
		"10⁻⁸ 10⁻⁶ 10⁻⁴ 10⁻² 10⁰": {Axis{Log: true}, 1e-9, 1},
		"2018 2019 2020":            {Axis{Time: true}, 1.49e9, 1.6e9},
		"2020-02 2020-03 2020-04":   {Axis{Time: true}, 1.579e9, 1.587e9},
		"0 2×10⁷ 4×10⁷ 6×10⁷ 8×10⁷": {min: 0, max: 9e7},
	} {
		var labels []string
		for _, tick := range s.computeTicks(6) {
			if !tick.IsMinor() {
				labels = append(labels, tick.Label)
			}
		}
		if actual := strings.Join(labels, " "); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestRoundLimits(t *testing.T) {
	for expected, limits := range map[string][]float64{
		"0 150": RoundLimits(3, 142, false), "1.9 2.9": RoundLimits(1.97, 2.81, false), "−1 1": RoundLimits(0, 0, false),
		"0.1 1000": RoundLimits(0.3, 180, true), "10 100": RoundLimits(10, 10, true),
	} {
		if actual := formatLimit(limits[0]) + " " + formatLimit(limits[1]); actual != expected {
			t.Errorf("got %s, expected %s", actual, expected)
		}
	}
}

func TestOverlayUsesItsOwnAxis(t *testing.T) {
	neutron := &Axis{Limits: []float64{-0.15, 0.45}, Reverse: true}
	panel := Panel{Transposed: true, Track: true, Y: Axis{Limits: []float64{1.95, 2.95}}, Series: []Series{
		{X: NewSequence(0, 4), Y: []float64{2, 2, 2, 99}},
		{X: NewSequence(0, 4), Y: []float64{0.45, 0, -5, nan}, Axis: neutron},
	}}
	c := layoutPage(Figure{Panels: []Panel{panel}}, newTestTypesetter(t)).charts[0]
	if actual := fmt.Sprintf("%.3g", c.Series[1].Y); actual != "[1.95 2.7 2.95 NaN]" || len(c.headers) != 2 || c.y.max != 2.95 {
		t.Errorf("the overlay is at %s, with %d headers and a limit of %v", actual, len(c.headers), c.y.max)
	}
}

func TestStylesHaveDistinctColors(t *testing.T) {
	for a := range Style(60) {
		for b := range a {
			x, y := Series{Style: a}.color(), Series{Style: b}.color()
			distance := math.Hypot(float64(x.R)-float64(y.R), math.Hypot(float64(x.G)-float64(y.G), float64(x.B)-float64(y.B)))
			if distance == 0 || int(a) < len(palette) && distance < 45 {
				t.Errorf("styles %d and %d have the colours %v and %v", a, b, x, y)
			}
		}
	}
}

func TestLongLabels(t *testing.T) {
	s := newTestTypesetter(t)
	for _, c := range []struct {
		text, expected string
		complete       bool
	}{
		{"PCA-AHPSO-SVR", "PCA-AHPSO-\nSVR", true},
		{"one two three four", "one two three\nfour", true},
		{strings.Repeat("n", 100) + "END", "nnnnnnnnnnn\nnnnn…nEND", false},
	} {
		if actual, complete := s.wrapText(c.text, tickSize, 52, 2); actual != c.expected || complete != c.complete {
			t.Errorf("got %q, %v, expected %q", actual, complete, c.expected)
		}
	}
	names := make([]string, 500)
	for i := range names {
		names[i] = "run" + strconv.Itoa(i)
	}
	if _, rotated := s.computeHorizontalTicks(scale{Axis: Axis{Names: names[:5]}}, 300); rotated {
		t.Error("five short names were rotated")
	}
	if ticks, rotated := s.computeHorizontalTicks(scale{Axis: Axis{Names: names}}, 300); !rotated || len(ticks) > 30 || ticks[len(ticks)-1].Label != "run499" {
		t.Errorf("500 names: rotated %v, ticks %v", rotated, ticks)
	}
}

func TestTrackHeadingsKeepWordsWhole(t *testing.T) {
	if h := newTestTypesetter(t).newTrackHeading("RD (UNKNOWN)", 44); h.text != "RD\n(UNKNOWN)" || h.style.Rotation != 0 {
		t.Errorf("got %q", h.text)
	}
	if h := newTestTypesetter(t).newTrackHeading("Predictions", 22); h.text != "Predictions" || h.style.Rotation == 0 || h.height() < 30 {
		t.Errorf("got %q, %v tall", h.text, h.height())
	}
}

func TestPartsOfThePageStayApart(t *testing.T) {
	long := strings.Repeat("a long label ", 6)
	f := Figure{Title: long, Marks: []string{long + long}}
	for i := range 5 {
		panel := Panel{Title: long, X: Axis{Label: long, Names: []string{long, long, "c"}}, Y: Axis{Label: long}, Transposed: i == 1}
		for j := range 9 {
			panel.Series = append(panel.Series, Series{Label: long[:5*j] + strconv.Itoa(i), X: NewSequence(0, 3), Y: NewSequence(1000*i, 3)})
		}
		f.Panels = append(f.Panels, panel)
	}
	p := layoutPage(f, newTestTypesetter(t))
	floor := pageMargin + p.legend.height + p.footnotes[0].height()
	for i, c := range p.charts {
		box := c.computeBounds()
		if box.Min.X < 0 || box.Max.X > p.width || box.Min.Y < floor || c.frame.Max.Y+c.headingTop() > p.height-p.title.height() {
			t.Errorf("chart %d at %v leaves its part of the page", i, box)
		}
		data := c.plot.DataCanvas(draw.Canvas{Rectangle: box})
		if off := data.Min.Sub(c.frame.Min); off.Dot(off) > 0.01 {
			t.Errorf("chart %d is off its frame by %v", i, off)
		}
		for _, earlier := range p.charts[:i] {
			if other := earlier.computeBounds(); other.Max.X > box.Min.X && other.Min.Y < box.Max.Y {
				t.Errorf("chart %d overlaps an earlier one", i)
			}
		}
	}
	if p.legend.width > p.width || len(p.legend.entries) != maxEntries+1 {
		t.Errorf("the legend has %d entries and is %v wide", len(p.legend.entries), p.legend.width)
	}
}

// A panel whose data were squeezed would not match the ticks that it shares with its neighbours.
func TestDataFillTheFrameUnderAnyLabel(t *testing.T) {
	for n := range 60 {
		panel := Panel{Y: Axis{Label: strings.Repeat("n", n)}, Series: []Series{{X: []float64{0, 1}, Y: []float64{0, 1}}}}
		for _, c := range layoutPage(Figure{Panels: []Panel{panel, panel, panel}, ShareY: true}, newTestTypesetter(t)).charts {
			actual := c.plot.DataCanvas(draw.Canvas{Rectangle: c.computeBounds()})
			if miss := math.Abs(float64(actual.Min.Y-c.frame.Min.Y)) + math.Abs(float64(actual.Max.Y-c.frame.Max.Y)); !(miss < 0.5) {
				t.Fatalf("under a label of %d letters, the data miss their frame by %.1f pt", n, miss)
			}
		}
	}
}

func TestLogAxisTakesNoExtraSpace(t *testing.T) {
	height := func(log bool) vg.Length {
		axis := Axis{Label: "Compute time of the model (s)", Log: log}
		return layoutPage(Figure{Panels: []Panel{{Title: "A", Y: axis, Series: []Series{{X: NewSequence(0, 2), Y: []float64{0.001, 3}}}}}}, newTestTypesetter(t)).height
	}
	if linear, log := height(false), height(true); log > linear+1 {
		t.Errorf("the page is %v high, against %v with a linear axis", log, linear)
	}
}

func TestDecimationKeepsPeaksAndGaps(t *testing.T) {
	const n = 200_000
	rng := rand.New(rand.NewPCG(1, 1))
	x, y := NewSequence(0, n), make([]float64, n)
	for i := range y {
		y[i] = rng.Float64()
		if i%7 == 0 || n/2 < i && i < n/2+n/100 {
			y[i] = nan
		}
	}
	y[12345] = 50
	a := plotArea{chart: &chart{x: scale{max: n}, y: scale{max: 50}}}
	a.toX, a.toY = func(v float64) vg.Length { return vg.Length(300 * v / n) }, func(v float64) vg.Length { return vg.Length(v) }
	runs := a.decimateLine(x, y)
	all := slices.Concat(runs...)
	if len(all) > 2000 || !slices.ContainsFunc(all, func(p vg.Point) bool { return p.Y == 50 }) {
		t.Errorf("%d points are left, or the peak is lost", len(all))
	}
	if len(runs) != 2 || runs[0][len(runs[0])-1].X > 150.1 || runs[1][0].X < 152.9 {
		t.Errorf("there are %d segments, or the gap is lost", len(runs))
	}
	if runs := a.decimateLine(NewSequence(0, 5), []float64{1, 2, nan, 2, 1}); len(runs) != 2 || len(runs[0]) != 2 {
		t.Errorf("a short line with a gap gave %v", runs)
	}

	shuffled := slices.Clone(x)
	rng.Shuffle(n, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for _, s := range []Series{{X: x, Y: y}, {X: shuffled, Y: y}, {Shape: Points, Style: 1, X: x, Y: y}, {Shape: LinePoints, X: x, Y: y, Low: y, High: y}} {
		if size := len(mustDraw(t, newFontlessPainter(t, ""), newSinglePanel(Axis{}, s), "svg")); size > 120<<10 {
			t.Errorf("shape %d takes %d bytes", s.Shape, size)
		}
	}
}

func TestStrokeCoversItsArea(t *testing.T) {
	for _, to := range []vg.Point{{X: 50, Y: 10}, {X: 10, Y: 50}, {X: 42, Y: 34}} { // Each is 40 from the start.
		for fraction, dashes := range map[float64][]vg.Length{1: nil, 0.6: {3, 2}} {
			r := newRaster(geometry{60, 60, 1, DefaultDPI})
			canvas := draw.Canvas{Canvas: r}
			canvas.StrokeLine2(draw.LineStyle{Color: rgb(0), Width: 1.5, Dashes: dashes}, 10, 10, to.X, to.Y)
			covered := 0.0
			for _, p := range r.pixels {
				covered += float64(p&0xff) / 255 / (r.pixelsPerUnit * r.pixelsPerUnit)
			}
			if expected := 60 * fraction; math.Abs(covered-expected) > 0.03*expected {
				t.Errorf("a line to %v covers %.2f square points, expected %v", to, covered, expected)
			}
		}
	}
}
