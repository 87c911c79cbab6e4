package metric

import "assay/learn/vec"

const oneClassPredicted = "all rows have one class and are predicted as it"

func init() {
	register(withMargins(Metric{
		Name: "kappa", Label: "Cohen's kappa", Doc: "Cohen's kappa: agreement beyond chance.", Undefined: oneClassPredicted,
		Classification: true, Higher: true, Min: -1, Max: 1, DefaultRank: 4,
	}, computeKappa))
}

// computeKappa works in counts, so that a constant prediction gives exactly 0.
func computeKappa(c margins) float64 {
	total, chance := vec.Sum(c.actual), sumProducts(c.actual, c.predicted)
	return divideOrNaN(float64(vec.Sum(c.correct)*total)-chance, square(total)-chance)
}
