package stats

import (
	"cmp"
	"math"
	"slices"
)

// AdjustHolm adjusts a family of p-values by Holm's step-down method. It also returns the
// level for each test's interval, at which that excludes 0 exactly if the adjusted p-value
// is below Alpha. A NaN stays NaN and does not count as a comparison.
func AdjustHolm(p []float64) (adjusted, alphas []float64) {
	var order []int
	for i, v := range p {
		if !math.IsNaN(v) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted, alphas = slices.Clone(p), slices.Repeat([]float64{Alpha}, len(p))
	highest := 0.0
	for rank, i := range order {
		factor := float64(len(order) - rank)
		if p[i] > 0 {
			factor = max(factor, highest/p[i])
		}
		highest = max(highest, factor*p[i])
		adjusted[i], alphas[i] = min(1, highest), Alpha/factor
	}
	return adjusted, alphas
}
