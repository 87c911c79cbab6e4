package metric

import (
	"math"
)

func init() {
	register(withMeanLoss(Metric{
		Name: "class_mae", Label: "class MAE", Doc: "The mean absolute distance between the actual and the predicted class, for ordered classes.",
		Classification: true, Ordinal: true,
	}, func(r *row) float64 {
		actual, predicted := r.positions()
		return math.Abs(predicted - actual)
	}))
}
