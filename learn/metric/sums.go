package metric

import (
	"math"

	"assay/learn"
)

// withMeanLoss makes m the weighted mean of loss over the rows.
func withMeanLoss(m Metric, loss func(r *row) float64) Metric {
	m.sumCount = 2
	m.add = func(sums []float64, r *row) {
		sums[0] += r.weight
		sums[1] += float64(r.weight * loss(r))
	}
	m.score = func(sums []float64) float64 { return sums[1] / sums[0] }
	return m
}

// withTransform applies f to m's score.
func withTransform(m Metric, f func(float64) float64) Metric {
	score := m.score
	m.score = func(sums []float64) float64 { return f(score(sums)) }
	return m
}

// margins holds the margins and the diagonal of a confusion matrix. An undecided row
// counts against its own class, and is predicted as none.
type margins struct{ actual, predicted, correct []float64 }

func splitMargins(sums []float64) margins {
	n := len(sums) / 3
	return margins{sums[:n], sums[n : 2*n], sums[2*n:]}
}

// withMargins makes m a function of the confusion matrix's margins.
func withMargins(m Metric, score func(margins) float64) Metric {
	m.sumsPerClass = 3
	m.add = func(sums []float64, r *row) {
		c := splitMargins(sums)
		c.actual[int(r.actual)] += r.weight
		if r.predicted != learn.Undecided {
			c.predicted[int(r.predicted)] += r.weight
		}
		if r.predicted == r.actual {
			c.correct[int(r.actual)] += r.weight
		}
	}
	m.score = func(sums []float64) float64 { return score(splitMargins(sums)) }
	return m
}

// origin is a value near the mean target. Second moments about it do not cancel.
// It is held in two parts, so that equal values are exactly 0 from it.
type origin struct{ first, offset float64 }

func findOrigin(values []float64) origin {
	if len(values) == 0 {
		return origin{}
	}
	o := origin{first: values[0]}
	for _, v := range values {
		o.offset += v - o.first
	}
	o.offset /= float64(len(values))
	return o
}

func (o origin) subtractFrom(v float64) float64 { return v - o.first - o.offset }

// centerSquares returns the sum of squared deviations from the mean, given the
// weighted sums of 1, x and x². A result within rounding error of 0 is 0.
func centerSquares(weight, sum, squares float64) float64 {
	centered := squares - sum*sum/weight
	if centered <= 1e-10*squares {
		return 0
	}
	return centered
}

// divideOrNaN returns NaN where denominator is 0.
func divideOrNaN(numerator, denominator float64) float64 {
	if denominator == 0 {
		return math.NaN()
	}
	return numerator / denominator
}

func sumProducts(a, b []float64) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

// square rounds its result, so that a caller's addition is not fused with it.
func square(x float64) float64 { return float64(x * x) }
