package reduce

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// Subsets lists every non-empty subset of n columns, by size and then by their columns.
func Subsets(n int) [][]int {
	var subsets [][]int
	for size := 1; size <= n; size++ {
		subsets = append(subsets, combin.Combinations(n, size)...)
	}
	return subsets
}

// Smallest returns the position of the smallest subset whose score is within tolerance
// of the highest. Of those of one size it takes the highest score, then the lowest
// cost, then the first. A NaN score is the lowest.
func Smallest(subsets [][]int, scores, cost []float64, tolerance float64) int {
	const rounding = 1e-12
	threshold, best := slices.MaxFunc(scores, cmp.Compare)-tolerance-rounding, -1
	for i, subset := range subsets {
		if cmp.Less(scores[i], threshold) {
			continue
		}
		if best < 0 || cmp.Or(len(subset)-len(subsets[best]), cmp.Compare(scores[best], scores[i]), cmp.Compare(cost[i], cost[best])) < 0 {
			best = i
		}
	}
	return best
}
