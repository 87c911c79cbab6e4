// Package stats summarises and compares scores.
//
// Tests are two-sided, and intervals are from Student's t. What is undefined is NaN.
package stats

import (
	"math"
	"slices"

	"assay/learn/distribution"
	"assay/learn/vec"
)

// Alpha is the significance level of every verdict. Intervals have coverage 1 - Alpha.
const Alpha = 0.05

// Estimate is a mean with its standard error, which has DF degrees of freedom.
type Estimate struct {
	Mean, StandardError, DF float64
}

// Defined reports whether e has an interval.
func (e Estimate) Defined() bool {
	return !math.IsNaN(e.StandardError) && !math.IsInf(e.StandardError, 0)
}

// Interval returns the interval with coverage 1 - alpha.
func (e Estimate) Interval(alpha float64) (low, high float64) {
	switch {
	case !e.Defined():
		return math.NaN(), math.NaN()
	case e.StandardError == 0:
		return e.Mean, e.Mean
	}
	halfWidth := float64(distribution.StudentCriticalValue(e.DF, alpha) * e.StandardError)
	return e.Mean - halfWidth, e.Mean + halfWidth
}

// P returns the p-value for a true mean of 0. With no error it is 1 or 0.
func (e Estimate) P() float64 {
	switch {
	case !e.Defined() || math.IsNaN(e.Mean):
		return math.NaN()
	case e.Mean == 0:
		return 1
	case e.StandardError == 0:
		return 0
	}
	return distribution.StudentTails(e.DF, e.Mean/e.StandardError)
}

// Subtract returns e minus an independent estimate, as in Welch's test.
func (e Estimate) Subtract(other Estimate) Estimate {
	difference := Estimate{Mean: e.Mean - other.Mean, StandardError: vec.Hypot(e.StandardError, other.StandardError)}
	// Satterthwaite's formula, in fractions of the variance so that it cannot underflow.
	inverseDF := 0.0
	for _, term := range []Estimate{e, other} {
		if term.StandardError > 0 {
			inverseDF += square(square(term.StandardError/difference.StandardError)) / term.DF
		}
	}
	if inverseDF > 0 {
		difference.DF = 1 / inverseDF
	}
	return difference
}

// EstimateMean estimates the mean of values.
//
// Trials on resampled splits share training rows, so their scores vary less than
// independent ones would. For those, testTrainRatio is the number of test rows over the
// number of training rows, and the variance of the mean is SD² (1/N + testTrainRatio),
// after Nadeau and Bengio (2003). For independent trials it is 0.
func EstimateMean(values []float64, testTrainRatio float64) Estimate {
	s, n := describeSample(values), float64(len(values))
	return Estimate{s.Mean, s.SD * math.Sqrt(1/n+testTrainRatio), n - 1}
}

// SubtractPairs returns a[i] - b[i] for each i. The two must be equally long.
func SubtractPairs(a, b []float64) []float64 {
	if len(a) != len(b) {
		panic("stats: paired samples differ in length")
	}
	differences := make([]float64, len(a))
	for i := range a {
		differences[i] = a[i] - b[i]
	}
	return differences
}

// Summary describes a sample. SD divides by N - 1. Low and High bound the mean.
type Summary struct {
	N                             int
	Mean, SD, Min, Max, Low, High float64
}

// Summarize describes values, with the interval of EstimateMean. One NaN among them
// makes every statistic NaN.
func Summarize(values []float64, testTrainRatio float64) Summary {
	s := describeSample(values)
	s.Low, s.High = EstimateMean(values, testTrainRatio).Interval(Alpha)
	return s
}

// Quantile interpolates in sorted values as Excel and NumPy do, and gonum does not.
func Quantile(sorted []float64, q float64) float64 {
	whole, fraction := math.Modf(float64(q * float64(len(sorted)-1)))
	i := int(whole)
	if fraction == 0 {
		return sorted[i]
	}
	return sorted[i] + float64(fraction*(sorted[i+1]-sorted[i]))
}

// describeSample sets no interval.
func describeSample(values []float64) Summary {
	nan := math.NaN()
	s := Summary{N: len(values), Mean: nan, SD: nan, Min: nan, Max: nan}
	if s.N == 0 {
		return s
	}
	s.Min, s.Max = slices.Min(values), slices.Max(values)
	switch {
	case s.Min != s.Max:
		s.Mean, s.SD = computeMeanAndSD(values)
	case s.N == 1 || math.IsInf(s.Min, 0):
		s.Mean = s.Min
	default: // A rounded sum would make equal values seem to vary.
		s.Mean, s.SD = s.Min, 0
	}
	return s
}

// computeMeanAndSD sums from left to right. In gonum the order depends on the slice's address.
func computeMeanAndSD(values []float64) (mean, sd float64) {
	n, squares := float64(len(values)), 0.0
	mean = vec.Sum(values) / n
	for _, v := range values {
		squares += square(v - mean)
	}
	return mean, math.Sqrt(squares / (n - 1))
}

// square rounds its result, so that a caller's addition is not fused with it.
func square(x float64) float64 { return float64(x * x) }
