package rolling

import (
	"math"
	"slices"
)

// flipNegative turns the bits of a float into an integer that sorts as it does, and back.
// Integers compare without branches.
func flipNegative(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

func decodeKey(key int64) float64 { return math.Float64frombits(uint64(flipNegative(key))) }

// loadKeys sets keys to the values as sortable integers, XORed with invert.
func (c *chunk) loadKeys(invert, missingKey int64) {
	c.keys = resize(c.keys, len(c.values))
	for i, v := range c.values {
		key := flipNegative(int64(math.Float64bits(v))) ^ invert
		if v != v {
			key = missingKey
		}
		c.keys[i] = key
	}
}

// computeExtremes covers each window with two runs that overlap. It finds maxima if invert
// is 0, and minima if it is -1. requests are sorted by length.
func (c *chunk) computeExtremes(requests []request, invert int64) {
	if len(requests) == 0 {
		return
	}
	c.loadKeys(invert, math.MinInt64)
	best, width := c.keys, 1 // best[i] is the greatest of the width keys from i on.
	for _, r := range requests {
		for ; 2*width <= r.Length; width *= 2 {
			for i, next := range best[width:] {
				best[i] = max(best[i], next)
			}
		}
		for _, a := range c.anchors {
			if start := a.slot - r.before; c.countValues(start, r.Length) >= r.required {
				r.out[a.resultIndex] = decodeKey(invert ^ max(best[start], best[start+r.Length-width]))
			}
		}
	}
}

// computeMedians slides a sorted copy of the window along. Missing values sort last.
func (c *chunk) computeMedians(r request) {
	c.loadKeys(0, math.MaxInt64)
	sorted, sortedStart := c.sorted[:0], -r.Length
	for _, a := range c.anchors {
		start := a.slot - r.before
		count := c.countValues(start, r.Length)
		if count < r.required {
			continue
		}
		if start-sortedStart >= r.Length {
			sorted, sortedStart = append(sorted[:0], c.keys[start:start+r.Length]...), start
			slices.Sort(sorted)
		}
		for ; sortedStart < start; sortedStart++ {
			replaceSorted(sorted, c.keys[sortedStart], c.keys[sortedStart+r.Length])
		}
		r.out[a.resultIndex] = float64(decodeKey(sorted[(count-1)/2])/2) + float64(decodeKey(sorted[count/2])/2)
	}
	c.sorted = sorted
}

// replaceSorted removes old from a sorted list and inserts next.
func replaceSorted(sorted []int64, old, next int64) {
	// Two binary searches in step, without branches: they would be mispredicted half the time.
	from, to := 0, 0
	for n := len(sorted); n > 1; n -= n / 2 {
		half := n / 2
		from += half & toMask(sorted[from+half-1] < old)
		to += half & toMask(sorted[to+half-1] < next)
	}
	to -= toMask(sorted[to] < next)
	if to > from {
		to--
		copy(sorted[from:to], sorted[from+1:])
	} else {
		copy(sorted[to+1:], sorted[to:from])
	}
	sorted[to] = next
}

// toMask is all ones if b is true. The compiler keeps this form free of branches.
func toMask(b bool) int {
	one := 0
	if b {
		one = 1
	}
	return -one
}
