package tree

import (
	"math/bits"
	"slices"
)

// Gini impurity is the squared error of one-hot targets, so one search serves both
// tasks. A cut that sends weight w of W left, with a sum s of some target whose mean
// is m, lowers the error by (s - w m)^2 W / (w (W - w)). Unlike a difference of two
// impurities, that form stays accurate in single precision when a class is rare.

// sumTable holds, for each slot (a candidate cut) in each of lanes columns, the sum of
// some amount over the samples that go left. The padding keeps tables in different cache sets.
type sumTable [MaxBins + 2][lanes]float32

// maxPairwiseSamples is the largest sample count for which comparing all pairs can be
// faster than filling and scanning every bin. sumPairwise needs a multiple of eight.
const maxPairwiseSamples = 56

// laneMaxima holds each lane's best slot, the first if several tie. A lane with no valid
// cut has a gain of -1.
type laneMaxima struct {
	gain [lanes]float32
	slot [lanes]int32
}

// cut is a candidate split. Its gain is negative if it is invalid.
type cut struct {
	column int
	// threshold is the last bin on the left with BestThreshold, and a key with RandomThreshold.
	threshold    int32
	missingRight bool
	gain         float32
}

// term is the samples whose amounts one sumTable adds up. They are the node's from index
// start on, possibly with other amounts. The kernels depend on this layout.
type term struct {
	samples []sample
	start   int
}

// search is a Grower's scratch space for finding cuts.
type search struct {
	columns []int // A permutation, shuffled as far as a node needs.
	drawn   [lanes]int
	// The first weightTerms terms sum to the weight. Those from firstTargetTerm on
	// correspond to means. With countsRows, the last term counts the rows.
	terms                        []term
	weightTerms, firstTargetTerm int
	countsRows                   bool
	means                        []float32
	centered, ones               []sample

	tables []sumTable
	codes  [maxPairwiseSamples][lanes]int32
	// best holds the best cut of each drawn column. With BestThreshold its slot is a bin.
	best, alternative laneMaxima
	missingRight      [lanes]bool
}

// findCut returns the best cut among the columns that it draws. If none of them has a
// valid cut, it keeps drawing until one has.
func (g *Grower) findCut(n *node) cut {
	g.setTerms(n)
	required := g.limits.Features
	if len(n.samples) == 2 {
		required = 1 // All cuts of two rows have the same gain.
	}
	if g.data.splitter == RandomThreshold && required >= len(g.columns) {
		return g.findRandomCutInAllColumns(n)
	}
	best, bestScore := cut{gain: -1}, float32(-1)
	for done := 0; done < len(g.columns) && (done < required || best.gain < 0); {
		count := min(lanes, len(g.columns)-done)
		if done < required {
			count = min(count, required-done)
		}
		g.drawColumns(done, count)
		if g.data.splitter == RandomThreshold {
			kernels.gatherValues(&g.random.thresholdDraw, g.random.values, n.samples, g.data.values, g.data.valueWidth, &g.drawn)
			g.scoreRandomThresholds(n)
		} else {
			g.scoreBins(n, count)
		}
		for lane, column := range g.drawn[:count] {
			gain := g.best.gain[lane]
			score, isCategorical := gain, g.data.isCategorical(column)
			if isCategorical {
				gain, score = g.scoreCategories(n, column)
			}
			if score > bestScore && (done < required || best.gain < 0) {
				best, bestScore = cut{column, g.best.slot[lane], g.missingRight[lane], gain}, score
				if isCategorical {
					g.categories.best = g.categories.candidate
				} else if g.data.splitter == RandomThreshold {
					best.threshold, g.random.bestLane = g.random.thresholdKey(lane), lane
				}
			}
		}
		done += count
	}
	return best
}

// drawColumns draws count columns that are not among the first done.
func (g *Grower) drawColumns(done, count int) {
	remaining := g.columns[done:]
	var random uint64
	for lane := range count {
		// One random word serves two draws with negligible bias.
		if lane%2 == 0 {
			random = g.rng.Uint64()
		}
		var index uint64
		index, random = bits.Mul64(random, uint64(len(remaining)))
		column := remaining[index]
		remaining[index], remaining[0] = remaining[0], column
		g.drawn[lane], remaining = column, remaining[1:]
	}
}

func (g *Grower) setTerms(n *node) {
	g.terms, g.means, g.weightTerms, g.firstTargetTerm = g.terms[:0], g.means[:0], len(n.runs), 0
	start := 0
	for _, r := range n.runs {
		g.terms, g.means = append(g.terms, term{n.samples[start:][:r.size], start}), append(g.means, r.weight/n.weight)
		start += int(r.size)
	}
	if g.data.classes == 0 {
		g.centered = slices.Grow(g.centered[:0], len(n.samples)+lookahead)[:len(n.samples)]
		centered, y := g.centered[:len(n.samples)], g.data.y
		for i, s := range n.samples {
			centered[i] = sample{s.row, s.amount * float32((y[s.row]-n.mean)/n.targetRange)}
		}
		g.terms, g.means[0], g.firstTargetTerm = append(g.terms, term{centered, 0}), 0, 1
	} else if len(n.runs) == 2 {
		g.means = g.means[:1] // The other class has the same gain.
	}
	// Sums of fractional weights are inexact, so they cannot show that a child is empty.
	g.countsRows = g.limits.MinLeaf > 1 || g.data.weights != nil
	if g.countsRows {
		g.ones = slices.Grow(g.ones[:0], len(n.samples)+lookahead)[:len(n.samples)]
		for i, s := range n.samples {
			g.ones[i] = sample{s.row, 1}
		}
		g.terms = append(g.terms, term{g.ones, 0})
	}
	if len(g.tables) < len(g.terms) {
		g.tables = make([]sumTable, len(g.terms))
	}
}

// scoreBins sets best and missingRight for the first count drawn columns.
func (g *Grower) scoreBins(n *node, count int) {
	binCount := 0
	for _, column := range g.drawn[:count] {
		binCount = max(binCount, len(g.data.bins[column]))
	}
	g.scoreCodeColumns(&g.best, n, &g.drawn, count, binCount)
	if !g.data.anyMissing {
		return
	}
	g.missingRight = [lanes]bool{}
	copies := g.drawn
	for lane, column := range copies[:count] {
		copies[lane] = g.data.missingLast[column]
	}
	if copies != g.drawn {
		g.scoreCodeColumns(&g.alternative, n, &copies, count, binCount)
		g.mergeMissingRight(&g.alternative)
	}
}

// mergeMissingRight takes the cuts that gain more with missing values on the right.
func (g *Grower) mergeMissingRight(alternative *laneMaxima) {
	for lane, gain := range alternative.gain {
		g.missingRight[lane] = gain > g.best.gain[lane]
		if g.missingRight[lane] {
			g.best.gain[lane], g.best.slot[lane] = gain, alternative.slot[lane]
		}
	}
}

// scoreCodeColumns finds the best bin of each of the first count columns.
func (g *Grower) scoreCodeColumns(best *laneMaxima, n *node, columns *[lanes]int, count, binCount int) {
	sampleCount := len(n.samples)
	if sampleCount*sampleCount*MaxBins > maxPairwiseSamples*maxPairwiseSamples*binCount {
		for i, t := range g.terms {
			clear(g.tables[i][:binCount])
			kernels.accumulateBins(&g.tables[i], t.samples, g.data.codes, g.data.codeWidth, columns, count)
		}
		kernels.computePrefixSums(g.tables[:len(g.terms)], binCount)
		g.scoreTables(best, n, binCount)
		return
	}
	// Each sample's bin is a slot.
	kernels.gatherCodes(g.codes[:], n.samples, g.data.codes, g.data.codeWidth, columns)
	for i, t := range g.terms {
		kernels.sumPairwise(&g.tables[i], g.codes[:sampleCount], g.codes[t.start:], t.samples)
	}
	g.scoreTables(best, n, sampleCount)
	for lane, slot := range best.slot[:count] {
		best.slot[lane] = g.codes[slot][lane]
	}
}

// scoreTables finds each lane's best slot that leaves MinLeaf rows in both children.
func (g *Grower) scoreTables(best *laneMaxima, n *node, slotCount int) {
	if g.countsRows {
		minRows := max(g.limits.MinLeaf, 1)
		kernels.maskCuts(g.tables[0][:slotCount], &g.tables[len(g.terms)-1], float32(minRows), float32(len(n.samples)-minRows))
	}
	kernels.scoreCuts(best, g.tables[:g.weightTerms], g.tables[g.firstTargetTerm:], g.means, slotCount, n.weight)
}
