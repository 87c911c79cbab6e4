package vec

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// The functions of this file return, on every CPU, the bits that package math returns on amd64.
// The polynomials are those of Moshier's Cephes library.

// Sin returns the sine of x radians.
func Sin(x float64) float64 {
	quadrant, remainder := reduceAngle(math.Abs(x))
	if math.Signbit(x) {
		quadrant += 2
	}
	return computeSine(quadrant, remainder)
}

// Cos returns the cosine of x radians.
func Cos(x float64) float64 {
	quadrant, remainder := reduceAngle(math.Abs(x))
	return computeSine(quadrant+1, remainder)
}

// Tan returns the tangent of x radians.
func Tan(x float64) float64 {
	quadrant, tangent := reduceAngle(math.Abs(x))
	if square := tangent * tangent; square > 1e-14 {
		numerator := EvaluatePolynomial(square, -0x1.992d8d24f3f38p13, 0x1.199eca5fc9dddp20, -0x1.11fead3299176p24)
		denominator := EvaluatePolynomial(square, 1, 0x1.ab8a5eeb36572p13, -0x1.427bc582abc96p20, 0x1.7d98fc2ead8efp24, -0x1.9afe03cbe5a31p25)
		tangent += float64(tangent * (square * numerator / denominator))
	}
	if quadrant%2 == 1 {
		tangent = -1 / tangent
	}
	if math.Signbit(x) {
		return -tangent
	}
	return tangent
}

// Hypot returns Sqrt(x*x + y*y), even if the squares are out of range.
func Hypot(x, y float64) float64 {
	larger, smaller := max(math.Abs(x), math.Abs(y)), min(math.Abs(x), math.Abs(y))
	if !(larger > 0) || math.IsInf(larger, 1) {
		return math.Hypot(x, y)
	}
	ratio := smaller / larger
	return float64(larger * math.Sqrt(1+float64(ratio*ratio)))
}

// computeSine returns the sine of quadrant*π/2 + r, for |r| <= π/4.
func computeSine(quadrant uint64, r float64) (sine float64) {
	square := r * r
	if quadrant%2 == 0 {
		series := EvaluatePolynomial(square, 0x1.5d8fd1fd19ccdp-33, -0x1.ae5e5a9291f5dp-26, 0x1.71de3567d48a1p-19, -0x1.a01a019bfdf03p-13, 0x1.111111110f7d0p-7, -0x1.5555555555548p-3)
		sine = r + float64(r*square*series)
	} else {
		series := EvaluatePolynomial(square, -0x1.8fa49a0861a9bp-37, 0x1.1ee9d7b4e3f05p-29, -0x1.27e4f7eac4bc6p-22, 0x1.a01a019c844f5p-16, -0x1.6c16c16c14f91p-10, 0x1.555555555554bp-5)
		sine = 1 - float64(0.5*square) + float64(square*square*series)
	}
	if quadrant%4 >= 2 {
		return -sine
	}
	return sine
}

// reduceAngle splits x >= 0 into quadrant*π/2 + remainder, with |remainder| <= π/4 and
// quadrant right modulo 4. The remainder is NaN unless x is finite.
func reduceAngle(x float64) (quadrant uint64, remainder float64) {
	switch {
	case x-x != 0:
		return 0, math.NaN()
	case x >= 1<<29:
		return reduceLargeAngle(x)
	}
	quadrant = (uint64(x*(4/math.Pi)) + 1) / 2
	// The parts sum to π/4, and are so short that their products with octants are exact (Cody and Waite).
	octants := float64(2 * quadrant)
	for _, part := range [...]float64{0x1.921fb4p-1, 0x1.4442dp-25, 0x1.8469898cc517p-49} {
		x -= float64(octants * part)
	}
	return quadrant, x
}

// octantFractionBits covers the largest exponent of a float64, and 128 bits of the product.
const octantFractionBits = 1216

// getOctantsPerRadian returns 4/π in fixed point, from Machin's π/4 = 4 atan(1/5) - atan(1/239).
var getOctantsPerRadian = sync.OnceValue(func() *big.Int {
	const precision = octantFractionBits + 64
	computeArctangent := func(factor, inverse int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(factor), precision)
		power.Quo(power, big.NewInt(inverse))
		for n := int64(1); power.Sign() != 0; n += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-inverse*inverse))
		}
		return sum
	}
	octant := new(big.Int).Sub(computeArctangent(4, 5), computeArctangent(1, 239))
	return octant.Quo(new(big.Int).Lsh(big.NewInt(1), precision+octantFractionBits), octant)
})

// reduceLargeAngle multiplies by 4/π in integers (Payne and Hanek, 1983).
func reduceLargeAngle(x float64) (quadrant uint64, remainder float64) {
	mantissa, exponent := math.Frexp(x)
	product := new(big.Int).Mul(big.NewInt(int64(mantissa*(1<<53))), getOctantsPerRadian())
	// upper holds 3 bits of the number of octants and 61 of its fraction, which lower continues.
	product.Rsh(product, uint(octantFractionBits+53-exponent-125))
	var words [16]byte
	product.Mod(product, new(big.Int).Lsh(big.NewInt(1), 128)).FillBytes(words[:])
	upper, lower := binary.BigEndian.Uint64(words[:8]), binary.BigEndian.Uint64(words[8:])

	octant, fraction := upper>>61, upper<<3|lower>>61
	zeroCount := bits.LeadingZeros64(fraction)
	// As in package math, lower is not shifted with upper. That moves only bits below 2^-64.
	remainder = math.Ldexp(float64((fraction<<zeroCount|lower>>(64-zeroCount))>>11), -53-zeroCount)
	return (octant + 1) / 2, float64((remainder - float64(octant%2)) * (math.Pi / 4))
}
