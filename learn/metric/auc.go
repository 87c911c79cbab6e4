package metric

import "assay/learn/vec"

const oneClass = "all rows have one class"

func init() {
	register(Metric{
		Name: "auc", Label: "AUC", Doc: "The area under the ROC curve, averaged over each class against the rest.", Undefined: oneClass,
		Classification: true, Higher: true, Max: 1, Confidence: true, DefaultRank: 5,
		scoreRanking: computeAUC,
	})
}

// computeAUC returns the fraction of positive-negative pairs that are ranked correctly.
// A tie counts half.
func computeAUC(positive, negative []float64) float64 {
	pairs, below := 0.0, 0.0
	for level, weight := range positive {
		pairs += float64(weight * (below + float64(negative[level]/2)))
		below += negative[level]
	}
	return pairs / (vec.Sum(positive) * below)
}
