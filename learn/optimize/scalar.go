// Package optimize minimizes continuous functions, with the same bits on every CPU.
package optimize

import "math"

// MinimizeScalar returns the minimum of a unimodal f between lo and hi, to within tolerance,
// by golden-section search.
func MinimizeScalar(f func(x float64) float64, lo, hi, tolerance float64) float64 {
	const ratio = 2 - math.Phi
	best := math.FMA(ratio, hi-lo, lo)
	bestValue := f(best)
	// near and far are the ends of the bracket, and best is closer to near.
	for near, far := lo, hi; math.Abs(far-near) > tolerance; {
		x := math.FMA(ratio, far-best, best)
		if value := f(x); value < bestValue {
			near, best, bestValue = best, x, value
		} else {
			near, far = x, near
		}
	}
	return best
}
