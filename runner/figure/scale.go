package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
)

// maxMagnitude is the greatest magnitude drawn. Beyond it, a range could overflow.
const maxMagnitude = 1e150

// scale is an Axis with its range computed.
type scale struct {
	Axis
	min, max float64
}

// canShow reports whether v can be drawn on the axis.
func (s scale) canShow(v float64) bool {
	return math.Abs(v) <= maxMagnitude && (!s.Log || v >= 1/maxMagnitude)
}

// contains is canShow, but also accepts the margins of a range at the limits.
func (s scale) contains(v float64) bool { return s.min <= v && v <= s.max || s.canShow(v) }

func (s Series) width() float64 {
	if s.Width > 0 {
		return s.Width
	}
	return 0.7
}

// computeBarEdges returns the edges of bar i.
func (s Series) computeBarEdges(i int) (from, to float64) {
	if len(s.To) > 0 {
		return s.X[i], s.To[i]
	}
	return s.X[i] - s.width()/2, s.X[i] + s.width()/2
}

// visitPositions calls visit with what the panel's X axis must cover.
func (p Panel) visitPositions(visit func(...float64)) {
	visit(p.X.Include...)
	for _, s := range p.Series {
		visit(s.X...)
		for _, b := range s.Boxes {
			visit(b.X-s.width()/2, b.X+s.width()/2)
		}
		for i := 0; s.Shape == Bars && i < len(s.X); i++ {
			visit(s.computeBarEdges(i))
		}
	}
}

// visitValues calls visit with what the panel's Y axis must cover.
func (p Panel) visitValues(visit func(...float64)) {
	visit(p.Y.Include...)
	for _, s := range p.Series {
		if s.Axis != nil {
			continue
		}
		visit(s.Y...)
		visit(s.Low...)
		visit(s.High...)
		for _, b := range s.Boxes {
			visit(b.Low, b.High)
		}
		if s.Shape == Bars {
			visit(0)
		}
	}
}

// computeScales computes the ranges of the panels' axes.
func (f Figure) computeScales() (x, y []scale) {
	for i, p := range f.Panels {
		peers := func(shared bool) []Panel {
			if shared {
				return f.Panels
			}
			return f.Panels[i : i+1]
		}
		x = append(x, newScale(p.X, peers(f.ShareX), Panel.visitPositions, false))
		bars := slices.ContainsFunc(p.Series, func(s Series) bool { return s.Shape == Bars })
		y = append(y, newScale(p.Y, peers(f.ShareY), Panel.visitValues, bars))
	}
	return x, y
}

// newScale fits an axis to what each of the panels covers. startsAtZero leaves no
// margin beyond zero, where bars start.
func newScale(a Axis, panels []Panel, visitAll func(Panel, func(...float64)), startsAtZero bool) scale {
	s := scale{a, math.Inf(1), math.Inf(-1)}
	if len(a.Names) > 0 {
		s.Log, s.min, s.max = false, -0.5, float64(len(a.Names))-0.5
		return s
	}
	if len(a.Limits) == 2 && s.canShow(a.Limits[0]) && s.canShow(a.Limits[1]) && a.Limits[0] < a.Limits[1] {
		s.min, s.max = a.Limits[0], a.Limits[1]
		return s
	}
	for _, p := range panels {
		visitAll(p, func(values ...float64) {
			for _, v := range values {
				if s.canShow(v) {
					s.min, s.max = min(s.min, v), max(s.max, v)
				}
			}
		})
	}
	if s.min > s.max {
		if a.Log {
			a.Log = false
			return newScale(a, panels, visitAll, startsAtZero)
		}
		s.min, s.max = 0, 1
	}
	margin := 0.04
	if a.Tight {
		margin = 0
	}
	if a.Log {
		factor := math.Pow(s.max/s.min, margin)
		if s.max < s.min*(1+1e-9) {
			factor = 2
		}
		s.min, s.max = s.min/factor, s.max*factor
		return s
	}
	size := max(math.Abs(s.min), math.Abs(s.max))
	pad := (s.max - s.min) * margin
	if s.max-s.min <= max(size*1e-9, 1/maxMagnitude) {
		pad = size * 0.05
		if a.Integer || a.Time || size < 1/maxMagnitude {
			pad = max(1, size*1e-9)
		}
	}
	if !startsAtZero || s.max != 0 || s.min == 0 {
		s.max += pad
	}
	if !startsAtZero || s.min != 0 {
		s.min -= pad
	}
	return s
}

// normalize returns the position of v along the axis, from 0 to 1, or NaN if it has none.
func (s scale) normalize(v float64) float64 {
	if !s.canShow(v) {
		return math.NaN()
	}
	var axis plot.Axis
	axis.Scale = plot.LinearScale{}
	s.applyTo(&axis)
	return axis.Norm(min(max(v, s.min), s.max))
}

// denormalize is the inverse of normalize.
func (s scale) denormalize(position float64) float64 {
	if s.Reverse {
		position = 1 - position
	}
	if s.Log {
		return s.min * math.Pow(s.max/s.min, position)
	}
	return s.min + (s.max-s.min)*position
}

// applyTo gives a gonum axis the scale's range and direction.
func (s scale) applyTo(a *plot.Axis) {
	a.Min, a.Max = s.min, s.max
	if s.Log {
		a.Scale = plot.LogScale{}
	}
	if s.Reverse {
		a.Scale = plot.InvertedScale{Normalizer: a.Scale}
	}
}

// countUnshown counts the panel's points that its axes cannot show, apart from gaps.
func (p Panel) countUnshown(x, y scale) (infinite, notPositive int) {
	for _, s := range p.Series {
		for i, u := range s.X {
			switch v := s.Y[i]; {
			case math.IsNaN(u) || math.IsNaN(v) || x.canShow(u) && y.canShow(v):
			case max(math.Abs(u), math.Abs(v)) > maxMagnitude:
				infinite++
			default:
				notPositive++
			}
		}
	}
	return infinite, notPositive
}
