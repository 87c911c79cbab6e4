package metric

func init() {
	register(Metric{
		Name: "weighted_kappa", Label: "weighted kappa", Doc: "Cohen's kappa for ordered classes, with quadratic weights.", Undefined: oneClassPredicted,
		Classification: true, Higher: true, Min: -1, Max: 1, Ordinal: true,
		sumCount: 5, add: addPositionMoments, score: computeWeightedKappa,
	})
}

func addPositionMoments(sums []float64, r *row) {
	actual, predicted := r.positions()
	for i, v := range [...]float64{1, actual, predicted, square(actual) + square(predicted), square(actual - predicted)} {
		sums[i] += float64(r.weight * v)
	}
}

// computeWeightedKappa divides the squared distance of the actual pairs by that of all pairs.
func computeWeightedKappa(sums []float64) float64 {
	weight, actual, predicted, squares, observed := sums[0], sums[1], sums[2], sums[3], sums[4]
	return 1 - divideOrNaN(weight*observed, float64(weight*squares)-float64(2*actual*predicted))
}
