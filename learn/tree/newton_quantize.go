package tree

import "math"

// gradientPair holds a gradient in its upper half and a Hessian in its lower, both in
// fixed point. One addition adds both, and sums are exact in any order.
type gradientPair int64

func (p gradientPair) gradient() int32 { return int32(p >> 32) }
func (p gradientPair) hessian() int32  { return int32(p) }

// fixedPoint is the scale of one tree's gradientPairs.
type fixedPoint struct {
	gradientUnit, hessianUnit float64
	// lambda and minHessian are Lambda and MinChildWeight in hessianUnits.
	lambda     float32
	minHessian int32
	// noiseVariance is the variance of a sum of gradients per unit of Hessian.
	noiseVariance float64
}

// chooseUnit returns the least power of two in which terms whose magnitudes sum to total
// fit 31 bits, with a margin for rounding up each of MaxRows terms.
func chooseUnit(total float64) float64 {
	_, exponent := math.Frexp(total * (1 + 1.0/64))
	return math.Ldexp(1, max(exponent-31, -1000))
}

// quantize sets the fixed point and the pairs, and returns the sum of the pairs. Every row
// keeps a positive Hessian, so a child with a Hessian of 0 has no rows.
func (b *treeBuilder) quantize(gradients, hessians []float64) (sum gradientPair) {
	pairs := b.pairs[:len(gradients)]
	hessians = hessians[:len(gradients)]
	var magnitudes, squares, totalHessian float64
	for i, g := range gradients {
		magnitudes, squares, totalHessian = magnitudes+math.Abs(g), squares+float64(g*g), totalHessian+hessians[i]
	}
	b.gradientUnit, b.hessianUnit, b.noiseVariance = chooseUnit(magnitudes), chooseUnit(totalHessian), squares/totalHessian
	b.lambda = float32(min(b.Lambda/b.hessianUnit, 1e30))
	b.minHessian = int32(min(max(math.Ceil(b.MinChildWeight/b.hessianUnit), 1), math.MaxInt32))

	const roundingBias = 3 << 51 // Adding it leaves the nearest integer in a float's lowest bits.
	gradientScale, hessianScale := 1/b.gradientUnit, 1/b.hessianUnit
	for i := range pairs {
		g, h := math.Float64bits(float64(gradients[i]*gradientScale)+roundingBias), math.Float64bits(float64(hessians[i]*hessianScale)+roundingBias)
		pairs[i] = gradientPair(g<<32 | uint64(max(uint32(h), 1)))
		sum += pairs[i]
	}
	return sum
}

// computeNewtonStep returns the value of a leaf before the rate is applied.
func (b *treeBuilder) computeNewtonStep(sum gradientPair) float64 {
	return -float64(sum.gradient()) * b.gradientUnit / (float64(float64(sum.hessian())*b.hessianUnit) + b.Lambda)
}

// computeLeafGain returns twice the loss reduction that a leaf's Newton step predicts.
func (b *treeBuilder) computeLeafGain(sum gradientPair) float64 {
	return float64(-b.computeNewtonStep(sum) * float64(sum.gradient()) * b.gradientUnit)
}

func (b *treeBuilder) computeSplitGain(left, total gradientPair) float64 {
	return b.computeLeafGain(left) + b.computeLeafGain(total-left) - b.computeLeafGain(total)
}
