// Package distribution holds the tails and quantiles of probability distributions, with the same
// bits on every CPU. Those of gonum and package math differ between architectures.
package distribution

import (
	"math"

	"assay/learn/vec"
)

// NormalCDF returns the probability that a standard normal value is at most z.
func NormalCDF(z float64) float64 {
	_, bothTails := IncompleteGamma(0.5, z*z/2)
	tail := float64(bothTails / 2)
	if z > 0 {
		return 1 - tail
	}
	return tail
}

// NormalQuantile is the inverse of NormalCDF.
func NormalQuantile(p float64) float64 {
	switch {
	case p > 0.5:
		return -NormalQuantile(1 - p)
	case p == 0.5:
		return 0
	case p == 0:
		return math.Inf(-1)
	}
	// Abramowitz and Stegun's 26.2.23 is within 4.5e-4. The Taylor series of the quantile corrects it.
	t := math.Sqrt(-2 * vec.Log(p))
	z := vec.EvaluatePolynomial(t, 0.010328, 0.802853, 2.515517)/vec.EvaluatePolynomial(t, 0.001308, 0.189269, 1.432788, 1) - t
	square := z * z
	step := (p - NormalCDF(z)) / vec.Exp(-square/2) * (math.Sqrt2 * math.SqrtPi)
	return vec.EvaluatePolynomial(step, vec.EvaluatePolynomial(square, 24, 46, 7)/120,
		z*vec.EvaluatePolynomial(square, 6, 7)/24, vec.EvaluatePolynomial(square, 2, 1)/6, float64(z/2), 1, z)
}

// ChiSquaredTail returns the probability that a χ² value with df degrees of freedom exceeds x.
func ChiSquaredTail(df, x float64) float64 {
	_, upper := IncompleteGamma(df/2, x/2)
	return upper
}

// FTail returns the probability that an F value with the given degrees of freedom exceeds f.
func FTail(numeratorDF, denominatorDF, f float64) float64 {
	tail, _ := computeIncompleteBeta(denominatorDF/2, numeratorDF/2, f*numeratorDF/denominatorDF)
	return tail
}

// StudentTails returns the probability that the magnitude of Student's t exceeds that of t.
func StudentTails(df, t float64) float64 { return FTail(1, df, t*t) }

// StudentCriticalValue returns the positive t for which StudentTails is alpha, for 0 < alpha < 1.
func StudentCriticalValue(df, alpha float64) float64 {
	// The normal value is too small and the tails are convex, so Newton's method rises to the root.
	t := -NormalQuantile(alpha / 2)
	for range maxIterations {
		tails, kernel := computeIncompleteBeta(df/2, 0.5, t*t/df)
		relativeStep := (tails - alpha) / (kernel + kernel) // The density at t is kernel/t.
		t += float64(t * relativeStep)
		if !(relativeStep > 1e-9) {
			break
		}
	}
	return t
}
