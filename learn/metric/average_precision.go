package metric

import (
	"slices"
)

func init() {
	register(Metric{
		Name: "average_precision", Label: "average precision", Undefined: oneClass,
		Doc:            "The area under the precision-recall curve, averaged over each class against the rest. Of two classes, the second is the positive one.",
		Classification: true, Higher: true, Max: 1, Confidence: true,
		scoreRanking: computeAveragePrecision,
	})
}

// computeAveragePrecision weights the precision at each level by the gain in recall.
func computeAveragePrecision(positive, negative []float64) float64 {
	sum, truePositives, selected := 0.0, 0.0, 0.0
	for level, weight := range slices.Backward(positive) {
		truePositives += weight
		selected += weight + negative[level]
		if weight > 0 {
			sum += weight * truePositives / selected
		}
	}
	return sum / truePositives
}
