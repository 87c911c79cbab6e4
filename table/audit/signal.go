package audit

import (
	"slices"

	"assay/learn"
	"assay/learn/fold"
)

// signal is a column prepared for statistical tests on some rows. Numbers become quantiles, so
// that neither the scale nor an outlier matters. Its methods take indices into those rows.
type signal struct {
	values    []float64
	isNominal bool
}

func newSignal(c *profile, rows []int) signal {
	s := signal{values: learn.Take(c.Values, rows), isNominal: c.isNominal}
	for batch := range slices.Chunk(s.values, searchBatchSize) {
		var counts [searchBatchSize]int
		if !s.isNominal {
			countBelow(counts[:], c.sample, batch)
		}
		for i, v := range batch {
			switch {
			case !isFinite(v):
				batch[i] = 0.5 // The median, or a category of its own.
			case !s.isNominal:
				batch[i] = computeQuantile(c.sample, v, counts[i])
			}
		}
	}
	return s
}

// searchBatchSize is the number of binary searches that are interleaved to hide their latency.
const searchBatchSize = 32

// countBelow adds to counts[i] the number of items of sorted that are below values[i].
func countBelow(counts []int, sorted, values []float64) {
	counts = counts[:len(values)]
	for size := len(sorted); size > 0; size /= 2 {
		upperHalf, step := sorted[size/2:], size-size/2
		for i, v := range values {
			// This compiles to no branch, which would be mispredicted half the time.
			isBelow := 0
			if upperHalf[counts[i]] < v {
				isBelow = 1
			}
			counts[i] += isBelow * step
		}
	}
}

// computeQuantile returns the fraction of sorted that is below v, interpolated between
// neighbours. Ties get their mid-rank. start is the number of items below v.
func computeQuantile(sorted []float64, v float64, start int) float64 {
	rank := float64(start)
	switch {
	case start == len(sorted):
	case sorted[start] == v:
		end := start + 1
		if end < len(sorted) && sorted[end] == v {
			end, _ = slices.BinarySearchFunc(sorted, v, func(item, v float64) int {
				if item <= v {
					return -1
				}
				return 1
			})
		}
		rank = float64(start+end) / 2
	case start > 0:
		rank += (v-sorted[start-1])/(sorted[start]-sorted[start-1]) - 0.5
	}
	return rank / float64(max(len(sorted), 1))
}

// computeDistance returns the squared difference of two values, which is 0 or 1 for categories.
func (s signal) computeDistance(i, j int) float64 {
	difference := s.values[i] - s.values[j]
	if s.isNominal && difference != 0 {
		return 1
	}
	return float64(difference * difference)
}

// sumSquares returns the sum of squared deviations within the given indices: the sum of
// computeDistance over all pairs, divided by the count.
func (s signal) sumSquares(indices []int) float64 {
	if len(indices) < 2 {
		return 0
	}
	n := float64(len(indices))
	if s.isNominal {
		counts, equalPairs := map[float64]int{}, 0
		for _, i := range indices {
			equalPairs += counts[s.values[i]]
			counts[s.values[i]]++
		}
		return float64((n-1)/2) - float64(equalPairs)/n
	}
	sum, squares := 0.0, 0.0
	for _, i := range indices {
		deviation := s.values[i] - s.values[indices[0]]
		sum, squares = sum+deviation, squares+float64(deviation*deviation)
	}
	return max(squares-sum*sum/n, 0)
}

// computeWithinVariance returns the pooled variance within the segments, and its degrees of freedom.
func (s signal) computeWithinVariance(segments [][]int) (variance, degrees float64) {
	for _, indices := range segments {
		variance, degrees = variance+s.sumSquares(indices), degrees+float64(len(indices)-1)
	}
	return variance / max(degrees, 1), degrees
}

func (s signal) computeVariance() float64 {
	variance, _ := s.computeWithinVariance([][]int{fold.Sequence(len(s.values))})
	return variance
}

// computeSemivariance returns half the mean distance between values lag apart within a segment.
// It is NaN if there is no such pair.
func (s signal) computeSemivariance(segments [][]int, lag int) float64 {
	sum, count := 0.0, 0.0
	for _, indices := range segments {
		for i := lag; i < len(indices); i++ {
			sum, count = sum+s.computeDistance(indices[i], indices[i-lag]), count+1
		}
	}
	return sum / (2 * count)
}

// computeRoughness returns a sixth of the mean squared second difference at the given lag, and
// the number of terms. For independent noise around a smooth trend it is the noise's variance
// at every short lag.
func (s signal) computeRoughness(segments [][]int, lag int) (roughness, count float64) {
	for _, indices := range segments {
		for i := 2 * lag; i < len(indices); i++ {
			first, middle, last := indices[i-2*lag], indices[i-lag], indices[i]
			roughness += float64(2*(s.computeDistance(first, middle)+s.computeDistance(middle, last))) - s.computeDistance(first, last)
			count++
		}
	}
	return roughness / (6 * max(count, 1)), count
}

// countAtypical returns the number of values that differ from the majority value, if there is
// one. Tests on a signal with very few have no normal approximation.
func (s signal) countAtypical() int {
	majority, lead := 0.0, 0 // Boyer-Moore majority vote.
	for _, v := range s.values {
		if lead == 0 {
			majority = v
		}
		if v == majority {
			lead++
		} else {
			lead--
		}
	}
	count := 0
	for _, v := range s.values {
		if v != majority {
			count++
		}
	}
	return count
}
