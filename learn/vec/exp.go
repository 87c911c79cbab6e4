package vec

import "math"

const (
	// ln2Hi + ln2Lo is ln 2 to twice the precision of a float64.
	ln2Hi = 0x1.62e42fefa39efp-1
	ln2Lo = math.Ln2 - ln2Hi
	// Adding roundingShift to a small number rounds it to an integer.
	roundingShift = 0x1.8p52
	// Exp is 0 at expFloor and infinite at expCeiling.
	expFloor, expCeiling = -746, 710
)

// expCoefficients is the Taylor series of e**x, highest power first.
var expCoefficients = [...]float64{
	1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
	1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
}

// Exp returns e**x to within one unit in the last place. Unlike math.Exp, it gives
// the same bits on every CPU.
func Exp(x float64) float64 {
	switch {
	case x != x:
		return x
	case x > expCeiling:
		return math.Inf(1)
	case x < expFloor:
		return 0
	}
	// x = k ln 2 + r with |r| <= ln 2 / 2, where 13 terms of the series are enough.
	k := math.FMA(x, math.Log2E, roundingShift) - roundingShift
	r := math.FMA(k, -ln2Lo, math.FMA(k, -ln2Hi, x))
	p := expCoefficients[0]
	for _, c := range expCoefficients[1:] {
		p = math.FMA(p, r, c)
	}
	if k < -1021 || k > 1023 {
		return math.Ldexp(p, int(k))
	}
	return float64(p * math.Float64frombits(uint64(int64(k)+1023)<<52))
}

// Log returns the natural logarithm of x to within two units in the last place. Unlike
// math.Log, it gives the same bits where the compiler fuses multiplies and adds.
func Log(x float64) float64 {
	if !(x > 0) || math.IsInf(x, 1) {
		return math.Log(x)
	}
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, exponent = mantissa+mantissa, exponent-1
	}
	// ln(1+f) = 2 atanh(s) = f - s (f - 2 s² (1/3 + s²/5 + ...)), where s = f / (2+f).
	f := mantissa - 1
	s := f / (2 + f)
	square, series := s*s, 2.0/21
	for _, c := range [...]float64{2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3} {
		series = math.FMA(series, square, c)
	}
	k := float64(exponent)
	return math.FMA(k, ln2Hi, math.FMA(k, ln2Lo, math.FMA(s, math.FMA(square, series, -f), f)))
}

// Log1p returns Log(1 + x), accurately for x near 0 too.
func Log1p(x float64) float64 {
	sum := 1 + x
	if sum == 1 || math.IsInf(x, 1) {
		return x
	}
	// The quotient cancels the rounding error of sum.
	return float64(Log(sum) * (x / (sum - 1)))
}

// Pow returns base**exponent for a positive base, with the same bits on every CPU.
// An integer power is exact whenever a float64 can hold it.
func Pow(base, exponent float64) float64 {
	integer, fraction := math.Modf(exponent)
	// math.Pow only multiplies when the exponent is an integer.
	power := math.Pow(base, integer)
	if fraction == 0 || math.IsInf(integer, 0) {
		return power
	}
	return power * Exp(fraction*StandardLog(base))
}
