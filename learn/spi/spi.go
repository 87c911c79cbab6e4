// Package spi maps totals of precipitation, or of the water balance, to standard normal
// scores: the standardised precipitation index (SPI), and the SPEI.
package spi

import (
	"math"
	"slices"

	"assay/learn/distribution"
	"assay/learn/vec"
)

// Limit bounds an index, at a probability of 0.001. No record supports a rarer one.
const Limit = 3.09

// minDistinctCount is the fewest different totals that a distribution is fitted to.
const minDistinctCount = 3

// Gamma is a point mass at 0, and a gamma distribution of the positive totals.
type Gamma struct {
	ZeroFraction float64 `cbor:"ZeroFraction"`
	// Shape is 0 if too few totals were positive.
	Shape float64 `cbor:"Shape"`
	Scale float64 `cbor:"Scale"`
}

// FitGamma fits finite totals, which are not negative, by maximum likelihood.
func FitGamma(totals []float64) Gamma {
	positive := slices.DeleteFunc(slices.Clone(totals), func(v float64) bool { return v <= 0 })
	n := float64(len(positive))
	g, mean, meanLog := Gamma{ZeroFraction: 1 - n/float64(len(totals))}, 0.0, 0.0
	for _, v := range positive {
		mean, meanLog = mean+v/n, meanLog+vec.Log(v)/n
	}
	slices.Sort(positive)
	if len(slices.Compact(positive)) < minDistinctCount {
		return g
	}
	// The shape solves ln k − ψ(k) = s. The left side falls with k, and lies between 1/2k and 1/k.
	s := vec.Log(mean) - meanLog
	if !(s > 1e-9) {
		return g
	}
	low, high := 0.5/s, 1/s
	for range 50 {
		g.Shape = float64((low + high) / 2)
		if vec.Log(g.Shape)-distribution.Digamma(g.Shape) > s {
			low = g.Shape
		} else {
			high = g.Shape
		}
	}
	g.Scale = mean / g.Shape
	return g
}

// ComputeIndex returns the SPI of a total. Zero has the probability ZeroFraction, or half of
// it if centersZero is set or there is no gamma distribution.
func (g Gamma) ComputeIndex(total float64, centersZero bool) float64 {
	switch {
	case math.IsNaN(total):
		return total
	case total <= 0 && (centersZero || g.Shape == 0):
		return convertProbability(g.ZeroFraction / 2)
	case total <= 0:
		return convertProbability(g.ZeroFraction)
	case g.Shape == 0:
		return convertProbability((1 + g.ZeroFraction) / 2)
	}
	probability, _ := distribution.IncompleteGamma(g.Shape, total/g.Scale)
	return convertProbability(g.ZeroFraction + float64((1-g.ZeroFraction)*probability))
}

// LogLogistic is the three-parameter log-logistic distribution in Hosking's generalised
// logistic form, which also covers a negative skew.
type LogLogistic struct {
	Location float64 `cbor:"Location"`
	// Scale is 0 if too few totals differed.
	Scale float64 `cbor:"Scale"`
	Shape float64 `cbor:"Shape"`
}

// FitLogLogistic fits finite totals by unbiased probability-weighted moments.
func FitLogLogistic(totals []float64) LogLogistic {
	sorted := slices.Sorted(slices.Values(totals))
	if len(slices.Compact(slices.Clone(sorted))) < minDistinctCount {
		return LogLogistic{}
	}
	var b0, b1, b2 float64
	n := float64(len(sorted))
	for i, v := range sorted {
		rank := float64(i)
		b0, b1, b2 = b0+v/n, b1+v*rank/((n-1)*n), b2+v*rank*(rank-1)/((n-1)*(n-2)*n)
	}
	l2, l3 := float64(2*b1)-b0, float64(6*(b2-b1))+b0
	shape := -l3 / l2
	if math.Abs(shape) < 1e-8 {
		return LogLogistic{Location: b0, Scale: l2}
	}
	ratio := shape * math.Pi / vec.Sin(shape*math.Pi)
	scale := l2 / ratio
	return LogLogistic{b0 - scale*(1-ratio)/shape, scale, shape}
}

// ComputeIndex returns the SPEI of a total.
func (l LogLogistic) ComputeIndex(total float64) float64 {
	if math.IsNaN(total) {
		return total
	} else if l.Scale == 0 {
		return 0
	}
	y := (total - l.Location) / l.Scale
	if l.Shape != 0 {
		base := 1 - float64(l.Shape*y)
		if base <= 0 { // Beyond the distribution's one bound.
			return math.Copysign(Limit, l.Shape)
		}
		y = -vec.Log(base) / l.Shape
	}
	return convertProbability(1 / (1 + vec.Exp(-y)))
}

func convertProbability(p float64) float64 {
	return min(max(distribution.NormalQuantile(min(max(p, 0), 1)), -Limit), Limit)
}
