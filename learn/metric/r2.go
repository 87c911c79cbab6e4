package metric

import (
	"math"
)

func init() {
	register(Metric{
		Name: "r2", Label: "R²", Doc: "The fraction of the target's variance that is explained.", Undefined: "all true values are equal",
		Higher: true, Min: math.Inf(-1), Max: 1, DefaultRank: 5,
		sumCount: 4,
		add: func(sums []float64, r *row) {
			actual := r.origin.subtractFrom(r.actual)
			for i, v := range [...]float64{1, actual, square(actual), square(r.predicted - r.actual)} {
				sums[i] += float64(r.weight * v)
			}
		},
		score: func(sums []float64) float64 {
			return 1 - divideOrNaN(sums[3], centerSquares(sums[0], sums[1], sums[2]))
		},
	})
}
