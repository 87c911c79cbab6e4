// Package scale fits transformations that put features on a common scale.
package scale

import (
	"math"
	"slices"

	"assay/learn"
	"assay/learn/vec"
)

// Standardizer maps feature j to (x - Mean[j]) * Factor[j].
type Standardizer struct {
	Mean []float64 `cbor:"Mean"`
	// Factor is 0 for a feature that is constant in training, so a model ignores it.
	Factor []float64 `cbor:"Factor"`
}

// FitStandardizer returns the map to a weighted mean of 0 and standard deviation of 1. x is
// finite and has at least one row. weights is nil for unweighted rows.
func FitStandardizer(x learn.Matrix, weights []float64) Standardizer {
	// Deviations from the first row make a constant column exactly 0. They are halved, and
	// divided by their mean magnitude before squaring, so that nothing overflows or underflows.
	d := x.Cols
	origin, fractions := slices.Clone(x.Row(0)), slices.Repeat([]float64{1 / float64(x.Rows)}, x.Rows)
	vec.Scale(origin, 0.5)
	total := vec.Sum(weights)
	for i, w := range weights {
		fractions[i] = w / total
	}
	mean, magnitude, _ := vec.SumDeviations(x, fractions, origin, slices.Repeat([]float64{1}, d))
	s := Standardizer{Mean: mean, Factor: make([]float64, d)}
	for j := range d {
		if magnitude[j] > 1e-300 {
			s.Factor[j] = 1 / magnitude[j]
		}
		origin[j] += mean[j]
	}
	_, _, squares := vec.SumDeviations(x, fractions, origin, s.Factor)
	for j := range d {
		s.Mean[j] = 2 * origin[j]
		if squares[j] > 0 {
			s.Factor[j] /= 2 * math.Sqrt(squares[j])
		}
	}
	return s
}

// WithoutScaling returns a Standardizer that only centres the features that vary.
func (s Standardizer) WithoutScaling() Standardizer {
	factors := make([]float64, len(s.Factor))
	for j, factor := range s.Factor {
		if factor != 0 {
			factors[j] = 1
		}
	}
	return Standardizer{s.Mean, factors}
}

// WithFactors returns a Standardizer whose output is multiplied by the given factors. nil is all ones.
func (s Standardizer) WithFactors(factors []float64) Standardizer {
	if factors == nil {
		return s
	}
	products := make([]float64, len(s.Factor))
	for j, factor := range s.Factor {
		products[j] = factor * factors[j]
	}
	return Standardizer{s.Mean, products}
}

// Apply returns a transformed copy of x.
func (s Standardizer) Apply(x learn.Matrix) learn.Matrix {
	z := learn.NewMatrix(x.Rows, x.Cols)
	s.ApplyInto(vec.ViewOf(z), x)
	return z
}

// ApplyInto is Apply with the result in dst.
func (s Standardizer) ApplyInto(dst vec.View, x learn.Matrix) {
	vec.Standardize(dst, x, s.Mean, s.Factor)
}

func clampMagnitude(v float64) float64 {
	if math.Abs(v) > vec.MaxStandardized {
		return math.Copysign(vec.MaxStandardized, v)
	}
	return v
}
