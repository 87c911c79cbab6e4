package rolling

import "math"

// computeSums adds up each window from the runs that the bits of its length name.
// requests are sorted by length.
func (c *chunk) computeSums(requests []request) {
	if len(requests) == 0 {
		return
	}
	slotCount, anchorCount := len(c.values), len(c.anchors)
	c.sums = resize(c.sums, slotCount+len(requests)*anchorCount)
	clear(c.sums)
	runs := c.sums[:slotCount] // runs[i] is the sum of the width values from i on.
	for i, v := range c.values {
		if v == v {
			runs[i] = v
		}
	}
	getTotals := func(k int) []float64 { return c.sums[slotCount+k*anchorCount:][:anchorCount] }
	for width := 1; width <= requests[len(requests)-1].Length; width *= 2 {
		if width > 1 {
			for i, next := range runs[width/2:] {
				runs[i] += next
			}
		}
		for k, r := range requests {
			if r.Length&width == 0 {
				continue
			}
			totals, offset := getTotals(k), r.Length&(width-1)-r.before
			for i, a := range c.anchors {
				totals[i] += runs[a.slot+offset]
			}
		}
	}
	for k, r := range requests {
		isMean := r.Stat == Mean
		for i, total := range getTotals(k) {
			a := c.anchors[i]
			if count := c.countValues(a.slot-r.before, r.Length); count >= r.required {
				if isMean {
					total /= float64(count)
				}
				r.out[a.resultIndex] = total
			}
		}
	}
}

// moments summarises pairs (x, y) by their means and their sums of centred products.
type moments struct{ count, meanX, meanY, xx, xy float64 }

// merge adds other's pairs by the update of Chan, Golub and LeVeque (1983), which has no
// cancellation when the values are far from zero.
func (m *moments) merge(other *moments) {
	if other.count == 0 {
		return
	}
	count := m.count + other.count
	fraction, dx, dy := other.count/count, other.meanX-m.meanX, other.meanY-m.meanY
	weighted := m.count * fraction * dx
	m.xx += other.xx + float64(weighted*dx)
	m.xy += other.xy + float64(weighted*dy)
	m.count, m.meanX, m.meanY = count, m.meanX+float64(fraction*dx), m.meanY+float64(fraction*dy)
}

// computeMoments is computeSums for standard deviations, where x is the values themselves,
// and for slopes against x.
func (c *chunk) computeMoments(requests []request, x []float64) {
	if len(requests) == 0 {
		return
	}
	slotCount, anchorCount := len(c.values), len(c.anchors)
	c.moments = resize(c.moments, slotCount+len(requests)*anchorCount)
	clear(c.moments)
	runs := c.moments[:slotCount]
	for i, v := range c.values {
		if v == v {
			runs[i] = moments{count: 1, meanX: x[i], meanY: v}
		}
	}
	getTotals := func(k int) []moments { return c.moments[slotCount+k*anchorCount:][:anchorCount] }
	for width := 1; width <= requests[len(requests)-1].Length; width *= 2 {
		for i := 0; width > 1 && i+width <= slotCount; i++ {
			runs[i].merge(&runs[i+width/2])
		}
		for k, r := range requests {
			if r.Length&width == 0 {
				continue
			}
			totals, offset := getTotals(k), r.Length&(width-1)-r.before
			for i, a := range c.anchors {
				totals[i].merge(&runs[a.slot+offset])
			}
		}
	}
	for k, r := range requests {
		totals, isSlope := getTotals(k), r.Stat == Slope
		for i, a := range c.anchors {
			switch total := &totals[i]; {
			case total.count < float64(r.required):
			case isSlope:
				r.out[a.resultIndex] = total.xy / total.xx
			default:
				r.out[a.resultIndex] = math.Sqrt(total.xx / (total.count - 1))
			}
		}
	}
}
