package metric

import (
	"math"
	"slices"

	"assay/learn"
)

func init() {
	register(withMeanLoss(Metric{
		Name: "cost", Label: "mean cost", Doc: "The mean cost of the predictions under the cost matrix.",
		Classification: true, Costs: true, Min: math.Inf(-1), Max: math.Inf(1),
	}, lookUpCost))
}

// lookUpCost charges an undecided row the highest cost of its actual class.
func lookUpCost(r *row) float64 {
	costs := r.truth.Costs.Row(int(r.actual))
	if r.predicted == learn.Undecided {
		return slices.Max(costs)
	}
	return costs[int(r.predicted)]
}
