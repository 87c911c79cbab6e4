package metric

import (
	"math"
)

func init() {
	register(withTransform(withMeanLoss(Metric{
		Name: "rmse", Label: "RMSE", Doc: "The root of the mean squared error, in the target's units.", TargetUnits: true, DefaultRank: 3,
	}, func(r *row) float64 { return square(r.predicted - r.actual) }), math.Sqrt))
}
