package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// computeTicks returns round values in the range, at most about n of them labelled.
func (s scale) computeTicks(n int) []plot.Tick {
	n = max(n, 2)
	switch {
	case s.Time && max(-s.min, s.max) < 1e11:
		return computeTimeTicks(s.min, s.max, n)
	case s.Log && s.max >= 10*s.min:
		return computeLogTicks(s.min, s.max, n)
	}
	return computeLinearTicks(s.min, s.max, n, s.Integer)
}

// computeLinearTicks steps by 1, 2 or 5 times a power of ten: the least step that gives at
// most n ticks, unless that leaves fewer than two.
func computeLinearTicks(lo, hi float64, n int, integer bool) []plot.Tick {
	power := int(math.Floor(math.Log10((hi - lo) / float64(n+1))))
	if integer {
		power = max(power, 0)
	}
	var finer []plot.Tick
	for i := 0; ; i++ {
		exponent := power + i/3
		step := []float64{1, 2, 5}[i%3] * math.Pow10(exponent)
		var ticks []plot.Tick
		first, last := math.Ceil(lo/step-1e-9), math.Floor(hi/step+1e-9)
		for k := range int(last-first) + 1 {
			v := (first + float64(k)) * step
			ticks = append(ticks, plot.Tick{Value: min(max(v, lo), hi), Label: formatTick(v, exponent, max(-lo, hi))})
		}
		if len(ticks) < 2 && finer != nil {
			return finer
		} else if len(ticks) <= n {
			return ticks
		}
		finer = ticks
	}
}

// formatTick formats v down to the digit for 10^exponent, on an axis that reaches size.
func formatTick(v float64, exponent int, size float64) string {
	if v == 0 {
		return "0"
	}
	s := strconv.FormatFloat(v, 'f', max(-exponent, 0), 64)
	if size >= 1e7 || size < 1e-4 {
		digits := max(int(math.Floor(math.Log10(math.Abs(v))+1e-9))-exponent, 0)
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', digits, 64), "e")
		p, _ := strconv.Atoi(power)
		s = mantissa + "×" + formatPowerOfTen(p)
	}
	return strings.Replace(s, "-", "−", 1)
}

func formatPowerOfTen(p int) string {
	return "10" + strings.Map(func(r rune) rune {
		if r == '-' {
			return '⁻'
		}
		return []rune(superscripts)[r-'0']
	}, strconv.Itoa(p))
}

func computeLogTicks(lo, hi float64, n int) []plot.Tick {
	first, last := int(math.Floor(math.Log10(lo))), int(math.Ceil(math.Log10(hi)))
	decades := math.Log10(hi) - math.Log10(lo)
	stride := max(int(math.Ceil(decades/float64(n))), 1)
	plain := lo >= 1e-4 && hi < 1e5
	var ticks []plot.Tick
	for p := first; p <= last; p++ {
		for m := 1; m <= 9; m++ {
			tick := plot.Tick{Value: float64(m) * math.Pow10(p)}
			if tick.Value < lo*(1-1e-9) || tick.Value > hi*(1+1e-9) || m > 1 && (decades > 6 || stride > 1) || p%stride != 0 {
				continue
			}
			switch labelled := m == 1 || (m == 2 || m == 5) && (decades < 2 || 3*decades <= float64(n)); {
			case labelled && plain:
				tick.Label = formatTick(tick.Value, p, 1)
			case m == 1:
				tick.Label = formatPowerOfTen(p)
			case labelled:
				tick.Label = strconv.Itoa(m) + "×" + formatPowerOfTen(p)
			}
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

func computeTimeTicks(lo, hi float64, n int) (ticks []plot.Tick) {
	const hour, day, month = 3600, 86400, 2629746
	add := func(t time.Time, layout string) {
		if v := float64(t.Unix()); lo <= v && v <= hi {
			ticks = append(ticks, plot.Tick{Value: v, Label: t.UTC().Format(layout)})
		}
	}
	minStep := (hi - lo) / float64(n)
	for _, step := range []float64{1, 5, 15, 60, 300, 900, hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day} {
		if step < minStep {
			continue
		}
		layout := time.DateOnly
		if step < 60 {
			layout += "\n15:04:05"
		} else if step < day {
			layout += "\n15:04"
		}
		for v := math.Ceil(lo/step) * step; v <= hi; v += step {
			add(time.Unix(int64(v), 0), layout)
		}
		return ticks
	}
	months, layout := 1, "2006-01"
	for _, months = range []int{1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000} {
		if float64(months)*month >= minStep {
			break
		}
	}
	if months >= 12 {
		layout = "2006"
	}
	for m := time.Unix(int64(lo), 0).UTC().Year() * 12 / months * months; m < time.Unix(int64(hi), 0).UTC().Year()*12+12; m += months {
		add(time.Date(0, time.Month(m+1), 1, 0, 0, 0, 0, time.UTC), layout)
	}
	return ticks
}

// nameWidth is the maximum width that a name gets beside or below an axis.
const nameWidth vg.Length = 130

// computeNameTicks labels as many of the names as have pitch points each along length.
// complete reports that every name is there in full.
func (t *typesetter) computeNameTicks(names []string, length, pitch, width vg.Length, lines int) (ticks []plot.Tick, complete bool) {
	stride := max(int(math.Ceil(float64(pitch/length)*float64(len(names))-1e-9)), 1)
	complete = stride == 1
	// The last name is kept, since in a history it is the latest.
	for i := (len(names) - 1) % stride; i < len(names); i += stride {
		label, fits := t.wrapText(names[i], tickSize, width, lines)
		ticks, complete = append(ticks, plot.Tick{Value: float64(i), Label: label}), complete && fits
	}
	return ticks, complete
}

// computeVerticalTicks returns the ticks of a vertical axis.
func (t *typesetter) computeVerticalTicks(s scale, length vg.Length) []plot.Tick {
	if len(s.Names) == 0 {
		return s.computeTicks(min(int(length/18), 9))
	}
	const pitch = tickSize * lineHeight
	lines := min(max(int(length/pitch)/len(s.Names), 1), 3)
	ticks, _ := t.computeNameTicks(s.Names, length, pitch, nameWidth, lines)
	return ticks
}

// computeHorizontalTicks returns the ticks of a horizontal axis, and whether their labels must be
// rotated to fit.
func (t *typesetter) computeHorizontalTicks(s scale, length vg.Length) (ticks []plot.Tick, rotated bool) {
	if len(s.Names) > 0 {
		if ticks, complete := t.computeNameTicks(s.Names, length, tickSize, length/vg.Length(len(s.Names))-4, 3); complete {
			return ticks, false
		}
		// Short names, such as sample numbers, stay horizontal if some are omitted anyway.
		const pitch = 24
		ticks, _ = t.computeNameTicks(s.Names, length, pitch, nameWidth, 1)
		long := slices.ContainsFunc(ticks, func(tick plot.Tick) bool { return t.measureWidth(tick.Label, tickSize) > pitch-4 })
		if !long && length < tickSize*lineHeight*vg.Length(len(s.Names)) {
			return ticks, false
		}
		return t.computeVerticalTicks(s, length), true
	}
	style := t.newStyle(tickSize, 0, 0)
	for n := min(int(length/22), 11); ; n-- {
		ticks = s.computeTicks(n)
		var widest, count vg.Length
		for _, tick := range ticks {
			if !tick.IsMinor() {
				widest, count = max(widest, style.Width(tick.Label)), count+1
			}
		}
		if (widest+10)*count <= length || n <= 2 {
			return ticks, false
		}
	}
}
