package scale

import (
	"math"
	"slices"
	"sort"

	"assay/learn/distribution"
)

// maxKnotCount bounds the size of a Quantile.
const maxKnotCount = 1000

// sortPresent returns the values that are not NaN, in ascending order.
func sortPresent(values []float64) []float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	return sorted
}

// interpolateQuantile returns quantile numerator/denominator as NumPy's linear method does.
// Integer arithmetic finds the position, so a quantile that is a data value is exact.
func interpolateQuantile(sorted []float64, numerator, denominator int) float64 {
	position := numerator * (len(sorted) - 1)
	index, remainder := position/denominator, position%denominator
	if remainder == 0 {
		return sorted[index]
	}
	return math.FMA(float64(remainder)/float64(denominator), sorted[index+1]-sorted[index], sorted[index])
}

// FitRobust returns the median and the interquartile range of the values that are not NaN.
// If the quartiles are equal, the spread is the mean absolute deviation of the values that
// differ from the median, or 1 if none does.
func FitRobust(values []float64) (median, spread float64) {
	sorted := sortPresent(values)
	if len(sorted) == 0 {
		return 0, 1
	}
	median, spread = interpolateQuantile(sorted, 1, 2), interpolateQuantile(sorted, 3, 4)-interpolateQuantile(sorted, 1, 4)
	if spread > 0 {
		return median, spread
	}
	others := slices.DeleteFunc(sorted, func(v float64) bool { return v == median })
	if len(others) == 0 {
		return median, 1
	}
	for _, v := range others {
		spread += math.Abs(v-median) / float64(len(others))
	}
	return median, spread
}

// Quantile maps a value to its rank in the training data, by linear interpolation between
// knots. Equal values get their mean rank, and values beyond the ends get the ends' scores.
type Quantile struct {
	Knots  []float64 `cbor:"Knots"`
	Scores []float64 `cbor:"Scores"`
}

// FitQuantile fits the values that are not NaN. Scores are uniform from 0 to 1, or follow
// the standard normal distribution.
func FitQuantile(values []float64, isNormal bool) *Quantile {
	sorted := sortPresent(values)
	for len(sorted) < 2 {
		sorted = append(sorted, append(sorted, 0)[0])
	}
	count := min(len(sorted), maxKnotCount)
	q := &Quantile{make([]float64, count), make([]float64, count)}
	for k := range count {
		q.Knots[k], q.Scores[k] = interpolateQuantile(sorted, k, count-1), float64(k)/float64(count-1)
		if isNormal {
			// float32 is ample, since scores are interpolated between the knots.
			q.Scores[k] = float64(float32(distribution.NormalQuantile(float64(2*k+1) / float64(2*count))))
		}
	}
	return q
}

// Apply transforms one value. NaN stays NaN.
func (q *Quantile) Apply(v float64) float64 {
	if math.IsNaN(v) {
		return v
	}
	v = min(max(v, q.Knots[0]), q.Knots[len(q.Knots)-1])
	first, isKnot := slices.BinarySearch(q.Knots, v)
	if isKnot {
		last := sort.Search(len(q.Knots), func(k int) bool { return q.Knots[k] > v }) - 1
		return (q.Scores[(first+last)/2] + q.Scores[(first+last+1)/2]) / 2
	}
	fraction := (v - q.Knots[first-1]) / (q.Knots[first] - q.Knots[first-1])
	return math.FMA(fraction, q.Scores[first]-q.Scores[first-1], q.Scores[first-1])
}
