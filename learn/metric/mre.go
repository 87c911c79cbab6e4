package metric

import (
	"math"
)

func init() {
	const zeroValue = "a true value is 0"
	loss := func(r *row) float64 { return RelativeError(r.actual, r.predicted) }
	register(withMeanLoss(Metric{
		Name: "mre", Label: "MRE", Doc: "The mean of |error| / |actual|.", Undefined: zeroValue, DefaultRank: 2,
	}, loss))
	register(withTransform(withMeanLoss(Metric{
		Name: "fma", Label: "FMA", Doc: "The mean accuracy, 1 - mre.", Undefined: zeroValue,
		Higher: true, Min: math.Inf(-1), Max: 1, DefaultRank: 4,
	}, loss), func(mre float64) float64 { return 1 - mre }))
}

// RelativeError returns |error| / |actual|, which is NaN if actual is 0.
func RelativeError(actual, predicted float64) float64 {
	return math.Abs(divideOrNaN(predicted-actual, actual))
}
