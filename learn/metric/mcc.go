package metric

import (
	"math"

	"assay/learn/vec"
)

func init() {
	register(withMargins(Metric{
		Name: "mcc", Label: "MCC", Doc: "Matthews' correlation coefficient. It is 0 for a constant prediction.", Undefined: oneClass,
		Classification: true, Higher: true, Min: -1, Max: 1,
	}, computeMCC))
}

// computeMCC is the multiclass form of Gorodkin (2004). Undecided counts as one more predicted class.
func computeMCC(c margins) float64 {
	total := vec.Sum(c.actual)
	undecided := total - vec.Sum(c.predicted)
	actualVariance := square(total) - sumProducts(c.actual, c.actual)
	predictedVariance := square(total) - sumProducts(c.predicted, c.predicted) - square(undecided)
	switch {
	case actualVariance <= 0:
		return math.NaN()
	case predictedVariance <= 0:
		return 0
	}
	covariance := float64(vec.Sum(c.correct)*total) - sumProducts(c.actual, c.predicted)
	return covariance / math.Sqrt(actualVariance*predictedVariance)
}
