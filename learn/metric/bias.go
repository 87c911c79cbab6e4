package metric

import (
	"math"
)

func init() {
	register(withMeanLoss(Metric{
		Name: "bias", Label: "bias", Doc: "The mean of predicted - actual, in the target's units. 0 is best.",
		Signed: true, TargetUnits: true, Min: math.Inf(-1), Max: math.Inf(1),
	}, func(r *row) float64 { return r.predicted - r.actual }))
}
