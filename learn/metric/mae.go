package metric

import (
	"math"
)

func init() {
	register(withMeanLoss(Metric{
		Name: "mae", Label: "MAE", Doc: "The mean absolute error, in the target's units.", TargetUnits: true, DefaultRank: 1,
	}, func(r *row) float64 { return math.Abs(r.predicted - r.actual) }))
}
