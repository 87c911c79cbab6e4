package vec

import "math"

// EvaluatePolynomial applies Horner's rule to coefficients, highest power first, and rounds every product.
func EvaluatePolynomial(x float64, coefficients ...float64) float64 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = float64(sum*x) + c
	}
	return sum
}

// StandardLog returns the bits that math.Log has on amd64, on every CPU. Saved models depend on
// them through Pow and formulas. Unlike math.Log there, it is right for a subnormal x too.
// The method and its coefficients are those of fdlibm.
func StandardLog(x float64) float64 {
	const ln2Upper, ln2Lower = 0x1.62e42feep-1, 0x1.a39ef35793c76p-33
	if !(x > 0) || math.IsInf(x, 1) {
		return math.Log(x)
	}
	mantissa, exponent := math.Frexp(x)
	if mantissa <= math.Sqrt2/2 {
		mantissa, exponent = mantissa+mantissa, exponent-1
	}
	f, k := mantissa-1, float64(exponent)
	s := f / (2 + f)
	square := s * s
	fourth := square * square
	oddTerms := EvaluatePolynomial(fourth, 0x1.2f112df3e5244p-3, 0x1.7466496cb03dep-3, 0x1.2492494229359p-2, 0x1.5555555555593p-1)
	evenTerms := EvaluatePolynomial(fourth, 0x1.39a09d078c69fp-3, 0x1.c71c51d8e78afp-3, 0x1.999999997fa04p-2)
	series, halfSquare := float64(square*oddTerms)+float64(fourth*evenTerms), float64(0.5*f*f)
	correction := float64(s*(halfSquare+series)) + float64(k*ln2Lower)
	return float64(k*ln2Upper) - (halfSquare - correction - f)
}

// Log10 returns the bits that math.Log10 has on amd64, on every CPU.
func Log10(x float64) float64 { return float64(StandardLog(x) * (1 / math.Ln10)) }

// Log2 returns the bits that math.Log2 has on amd64, on every CPU.
func Log2(x float64) float64 {
	mantissa, exponent := math.Frexp(x)
	if mantissa == 0.5 {
		return float64(exponent - 1)
	}
	return float64(StandardLog(mantissa)*(1/math.Ln2)) + float64(exponent)
}
