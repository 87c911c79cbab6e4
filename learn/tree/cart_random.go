package tree

import "math"

// thresholdDraw is a random threshold for each lane. The kernels depend on this layout.
type thresholdDraw struct {
	// state is a xorshift generator per lane (Marsaglia, 2003).
	state      [lanes]uint32
	thresholds [lanes]float32
}

// randomSearch is a Grower's scratch space for RandomThreshold.
type randomSearch struct {
	thresholdDraw
	values [][lanes]float32 // By sample.
	// bestLane is the lane of values that holds the best cut's column, or -1.
	bestLane int
}

// scoreRandomThresholds sets best and missingRight for the values and thresholds in g.random.
func (g *Grower) scoreRandomThresholds(n *node) {
	g.random.bestLane = -1
	kernels.sumLeftValues(g.tables, g.terms, g.random.values, &g.random.thresholds, false)
	g.scoreTables(&g.best, n, 1)
	if g.data.anyMissing {
		kernels.sumLeftValues(g.tables, g.terms, g.random.values, &g.random.thresholds, true)
		g.scoreTables(&g.alternative, n, 1)
		g.mergeMissingRight(&g.alternative)
	}
}

// thresholdKey returns the key of a lane's threshold.
func (r *randomSearch) thresholdKey(lane int) int32 {
	if r.thresholds[lane] < -math.MaxFloat32 {
		return missingKey
	}
	return floatToKey(r.thresholds[lane])
}

// markRightValues sets the sides of the node's rows under a cut.
func (g *Grower) markRightValues(n *node, c cut) {
	threshold, sides, missingRight := float32(math.Inf(-1)), g.sides, boolToInt(c.missingRight)
	if c.threshold != missingKey {
		threshold = float32(keyToFloat(c.threshold))
	}
	selectSide := func(v float32) uint8 { return uint8(boolToInt(v > threshold) | boolToInt(isNaN(v))&missingRight) }
	if lane := g.random.bestLane; lane >= 0 { // Reading the copy avoids a cache miss per row.
		values := g.random.values[:len(n.samples)]
		for i, s := range n.samples {
			sides[s.row] = selectSide(values[i][lane&(lanes-1)])
		}
		return
	}
	values, width := g.data.values[c.column:], g.data.valueWidth
	for _, s := range n.samples {
		sides[s.row] = selectSide(values[int(s.row)*width])
	}
}

// findRandomCutInAllColumns is findCut without the shuffle, so that a row's values are
// loaded as whole vectors.
func (g *Grower) findRandomCutInAllColumns(n *node) cut {
	// Small nodes have many ties. Random bits below those of the gain break them.
	computeRank := func(gain float32, random uint32) int64 { return int64(math.Float32bits(gain))<<32 | int64(random) }
	best, bestRank := cut{gain: -1}, int64(-1)
	for first := 0; first < len(g.columns); first += lanes {
		kernels.loadValues(&g.random.thresholdDraw, g.random.values, n.samples, g.data.values[first:], g.data.valueWidth)
		g.scoreRandomThresholds(n)
		for lane, gain := range &g.best.gain {
			if rank := computeRank(gain, g.random.state[lane]); rank > bestRank {
				g.random.bestLane, bestRank = lane, rank
			}
		}
		if lane := g.random.bestLane; lane >= 0 {
			best = cut{first + lane, g.random.thresholdKey(lane), g.missingRight[lane], g.best.gain[lane]}
		}
	}
	for column, codes := range g.data.CategoryCodes {
		if len(codes) == 0 {
			continue
		}
		gain, _ := g.scoreCategories(n, column)
		if rank := computeRank(gain, uint32(g.rng.Uint64())); rank > bestRank {
			best, bestRank, g.categories.best = cut{column: column, gain: gain}, rank, g.categories.candidate
		}
	}
	return best
}
