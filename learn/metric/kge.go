package metric

import (
	"math"
)

func init() {
	register(Metric{
		Name: "kge", Label: "KGE", Undefined: "all true values are equal, or their mean is 0",
		Doc:    "The Kling-Gupta efficiency of 2009, from the correlation and the ratios of standard deviations and of means.",
		Higher: true, Min: math.Inf(-1), Max: 1,
		sumCount: 7, add: addKGEMoments, score: computeKGE,
	})
}

func addKGEMoments(sums []float64, r *row) {
	actual, predicted := r.origin.subtractFrom(r.actual), r.origin.subtractFrom(r.predicted)
	for i, v := range [...]float64{1, actual, predicted, square(actual), square(predicted), actual * predicted, r.actual} {
		sums[i] += float64(r.weight * v)
	}
}

// computeKGE takes the correlation of a constant prediction as 0, so the mean scores 1 - √2.
func computeKGE(sums []float64) float64 {
	weight, actual, predicted, products, uncentered := sums[0], sums[1], sums[2], sums[5], sums[6]
	actualNorm := math.Sqrt(centerSquares(weight, actual, sums[3]))
	predictedNorm := math.Sqrt(centerSquares(weight, predicted, sums[4]))
	correlation := 0.0
	if predictedNorm > 0 {
		correlation = (products - actual*predicted/weight) / (actualNorm * predictedNorm)
	}
	deviationRatio, relativeBias := divideOrNaN(predictedNorm, actualNorm), divideOrNaN(predicted-actual, uncentered)
	return 1 - math.Sqrt(square(correlation-1)+square(deviationRatio-1)+square(relativeBias))
}
