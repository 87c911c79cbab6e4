package figure

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// trackDivisions is the number of equal parts of a linear track.
const trackDivisions = 5

// RoundLimits widens a range to round values for Axis.Limits: to whole decades if log is
// set, in which case low must be positive.
func RoundLimits(low, high float64, log bool) []float64 {
	if log {
		first := int(math.Floor(math.Log10(low) + 1e-9))
		return []float64{math.Pow10(first), math.Pow10(max(int(math.Ceil(math.Log10(high)-1e-9)), first+1))}
	}
	magnitude := max(math.Abs(low), math.Abs(high))
	if high-low <= max(magnitude*1e-9, 1/maxMagnitude) {
		padding := max(magnitude/10, 1)
		low, high = low-padding, high+padding
	}
	if 0 < low && low < (high-low)/8 {
		low = 0
	}
	minStep := (high - low) / 15
	step := math.Pow10(int(math.Floor(math.Log10(minStep))))
	factors := []float64{1, 2, 5, 10}
	step *= factors[slices.IndexFunc(factors, func(factor float64) bool { return factor*step >= minStep*(1-1e-9) })]
	return []float64{math.Floor(low/step+1e-9) * step, math.Ceil(high/step-1e-9) * step}
}

func (s scale) computeTrackGrid(width vg.Length) (lines []plot.Tick) {
	if s.Log {
		// Minor lines within a narrow decade would merge into a grey band.
		isDense := float64(width) < 25*math.Log10(s.max/s.min)
		return slices.DeleteFunc(s.computeTicks(6), func(t plot.Tick) bool { return isDense && t.IsMinor() })
	}
	for i := 1; i < trackDivisions; i++ {
		lines = append(lines, plot.Tick{Value: s.min + (s.max-s.min)*float64(i)/trackDivisions})
	}
	return lines
}

// trackHeader names one value axis of a track, above the values at its two edges.
type trackHeader struct {
	scale scale
	color color.Color
	label textBlock
}

func (h trackHeader) height() vg.Length { return h.label.height() + smallSize*lineHeight + 5 }

// resolveOverlays converts each series that has its own axis to the units of the panel's,
// and creates a header for every axis.
func (c *chart) resolveOverlays() {
	c.headers, c.Series = []trackHeader{{scale: c.y, color: textColor}}, slices.Clone(c.Series)
	for i, s := range c.Series {
		if s.Axis == nil {
			continue
		}
		own := newScale(*s.Axis, []Panel{{Series: []Series{{Y: s.Y}}}}, Panel.visitValues, false)
		c.headers[0].color = c.Series[0].color()
		c.headers = append(c.headers, trackHeader{scale: own, color: s.color()})
		c.Series[i].Y = make([]float64, len(s.Y))
		for j, v := range s.Y {
			c.Series[i].Y[j] = c.y.denormalize(own.normalize(v))
		}
	}
}

// newTrackHeading puts the unit below the name. To avoid splitting a word, it shrinks the
// text, and then rotates it.
func (t *typesetter) newTrackHeading(label string, width vg.Length) textBlock {
	name, unit, hasUnit := strings.Cut(label, " (")
	for size := tickSize; size >= 6; size-- {
		lines, complete := t.wrapText(name, size, width+2, 3)
		if hasUnit {
			unitLines, fits := t.wrapText("("+unit, size, width+2, 2)
			lines, complete = lines+"\n"+unitLines, complete && fits
		}
		if complete {
			return textBlock{lines, t.newStyle(size, text.XCenter, text.YTop)}
		}
	}
	heading := t.newBlock(label, smallSize, 60, 2, text.XRight)
	heading.style.Rotation, heading.style.YAlign = math.Pi/2, text.YCenter
	return heading
}

// drawTrackFrame outlines a track, and stacks its headers above it.
func (a plotArea) drawTrackFrame() {
	a.StrokeLines(newThinLine(textColor), closePath(listCorners(a.Min, a.Max)))
	y := a.Max.Y
	for _, h := range a.headers {
		limits := []float64{h.scale.min, h.scale.max}
		if h.scale.Reverse {
			slices.Reverse(limits)
		}
		if !h.scale.Hidden {
			left, right := a.typesetter.newStyle(smallSize, text.XLeft, text.YBottom), a.typesetter.newStyle(smallSize, text.XRight, text.YBottom)
			left.Color, right.Color = h.color, h.color
			a.FillText(left, vg.Point{X: a.Min.X + 1, Y: y + 1}, formatLimit(limits[0]))
			a.FillText(right, vg.Point{X: a.Max.X - 1, Y: y + 1}, formatLimit(limits[1]))
		}
		if y > a.Max.Y {
			a.StrokeLine2(newThinLine(h.color), a.Min.X, y, a.Max.X, y)
		}
		y += h.height()
		h.label.style.Color = h.color
		h.label.draw(a.Center().X, y-3)
	}
}

// formatLimit formats the end of a range in few characters.
func formatLimit(v float64) string {
	if v == 0 {
		return "0" // Never a negative zero.
	}
	return strings.Replace(strconv.FormatFloat(v, 'g', 7, 64), "-", "−", 1)
}
