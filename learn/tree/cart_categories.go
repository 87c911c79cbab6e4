package tree

import (
	"math/bits"
	"slices"
)

// categorySearch is a Grower's scratch space for categorical columns.
type categorySearch struct {
	candidate, best categorySet
	codes           []uint8   // Those that the node has.
	sums            []float32 // By code, then by term.
	weights         [MaxBins]float32
	sortKeys        [MaxBins]float64
}

// scoreCategories sets g.categories.candidate to a cut of a categorical column. It returns
// the cut's gain, and the discounted gain with which it competes against other columns.
//
// For values and for two classes, the best subset is a prefix of the categories sorted by
// their mean target (Fisher, 1958). With more classes, each class's order is tried.
func (g *Grower) scoreCategories(n *node, column int) (gain, score float32) {
	s := &g.categories
	g.sumByCategory(n, column)
	if len(s.codes) < 2 {
		return -1, -1
	}
	if g.data.splitter == RandomThreshold {
		for i := range s.codes {
			j, _ := bits.Mul64(g.rng.Uint64(), uint64(i+1))
			s.codes[i], s.codes[j] = s.codes[j], s.codes[i]
		}
		lastLeft, _ := bits.Mul64(g.rng.Uint64(), uint64(len(s.codes)-1))
		gain = g.scorePrefixes(n, int(lastLeft), int(lastLeft), -1)
		return gain, gain
	}
	gain, score = -1, -1
	for i := range g.means {
		for _, code := range s.codes {
			s.sortKeys[code] = float64(s.sums[int(code)*len(g.terms)+g.firstTargetTerm+i] / s.weights[code])
		}
		sortCodes(s.codes, &s.sortKeys)
		if orderGain := g.scorePrefixes(n, 0, len(s.codes)-2, gain); orderGain > gain {
			noiseVariance := g.computeVariance(n, i) / float64(len(n.samples))
			gain, score = orderGain, float32(discountCategoryGain(float64(orderGain), noiseVariance, len(s.codes)))
		}
	}
	return gain, score
}

// sumByCategory sets the codes, sums and weights.
func (g *Grower) sumByCategory(n *node, column int) {
	s, termCount := &g.categories, len(g.terms)
	codes, width := g.data.codes[column:], g.data.codeWidth
	for _, code := range s.codes {
		s.weights[code] = 0
	}
	s.codes, s.sums = s.codes[:0], slices.Grow(s.sums[:0], MaxBins*termCount)[:MaxBins*termCount]
	for _, sample := range n.samples {
		code := codes[int(sample.row)*width]
		if s.weights[code] == 0 {
			s.codes = append(s.codes, code)
			clear(s.sums[int(code)*termCount:][:termCount])
		}
		s.weights[code] += sample.amount
	}
	for i, t := range g.terms {
		for _, sample := range t.samples {
			s.sums[int(codes[int(sample.row)*width])*termCount+i] += sample.amount
		}
	}
}

// scorePrefixes returns the best gain of the prefixes of the codes that end at an index
// from first to last. If that exceeds minGain, it sets the candidate.
func (g *Grower) scorePrefixes(n *node, first, last int, minGain float32) float32 {
	s := &g.categories
	for i := range g.terms {
		sum := float32(0)
		for index, code := range s.codes[:last+1] {
			sum += s.sums[int(code)*len(g.terms)+i]
			g.tables[i][max(index-first, 0)] = [lanes]float32{sum}
		}
	}
	g.scoreTables(&g.alternative, n, last+1-first)
	if g.alternative.gain[0] > minGain {
		leftCount, leftWeight := first+int(g.alternative.slot[0])+1, float32(0)
		for _, code := range s.codes[:leftCount] {
			leftWeight += s.weights[code]
		}
		s.candidate = newCategorySet(s.codes[:leftCount], s.codes[leftCount:], 2*leftWeight < n.weight)
	}
	return g.alternative.gain[0]
}

// computeVariance returns the variance of the target term that corresponds to means[index].
func (g *Grower) computeVariance(n *node, index int) float64 {
	if g.data.classes > 0 {
		return float64(g.means[index]) * float64(1-g.means[index])
	}
	sum := 0.0
	for i, s := range n.samples {
		sum += float64(g.centered[i].amount) * float64(g.centered[i].amount) / float64(s.amount)
	}
	return sum / float64(n.weight)
}
