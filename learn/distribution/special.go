package distribution

import (
	"math"

	"assay/learn/vec"
)

// A series or continued fraction takes a few times the square root of its parameters in terms.
const maxIterations, tolerance = 1 << 20, 0x1p-52

// asymptoticStart is where the series of computeStirlingError and Digamma reach full precision.
const asymptoticStart = 15

// computeStirlingError returns ln Γ(x) less (x - 1/2) ln x - x + ln(2π)/2. Products of gamma
// functions that are written with it do not cancel for large x (Loader, 2000).
func computeStirlingError(x float64) float64 {
	shifted, product := x, 1.0
	for ; shifted < asymptoticStart; shifted++ {
		product *= shifted
	}
	series := vec.EvaluatePolynomial(1/(shifted*shifted), 1.0/1188, -1.0/1680, 1.0/1260, -1.0/360, 1.0/12) / shifted
	if shifted == x {
		return series
	}
	shift := math.Round(shifted - x)
	return series + float64((x-0.5)*vec.Log(shifted/x)) + vec.Log(vec.Pow(shifted, shift)/product) - shift
}

// Digamma returns the derivative of ln Γ at x > 0.
func Digamma(x float64) float64 {
	sum := 0.0
	for ; x < asymptoticStart; x++ {
		sum -= 1 / x
	}
	return sum + vec.Log(x) - 0.5/x - vec.EvaluatePolynomial(1/(x*x), 1.0/132, -1.0/240, 1.0/252, -1.0/120, 1.0/12, 0)
}

// scaleLogRatio returns a ln(x/a), given difference = x - a, which is the more precise near a.
func scaleLogRatio(a, x, difference float64) float64 {
	if math.Abs(difference) < a/2 {
		return float64(a * vec.Log1p(difference/a))
	}
	return float64(a * vec.Log(x/a))
}

// evaluateFraction returns 1/(first + a₁/(b₁ + a₂/(b₂ + ...))) by Lentz's method. getTerm returns aₙ and bₙ.
func evaluateFraction(first float64, getTerm func(n float64) (a, b float64)) float64 {
	value, upper, lower := first, first, 0.0
	for n := 1.0; n < maxIterations; n++ {
		a, b := getTerm(n)
		upper, lower = b+a/upper, 1/math.FMA(a, lower, b)
		change := float64(upper * lower)
		value *= change
		if !(math.Abs(change-1) > tolerance) {
			break
		}
	}
	return 1 / value
}

// IncompleteGamma returns the probabilities that a gamma value of the given shape and scale 1 is below and above x >= 0.
func IncompleteGamma(shape, x float64) (lower, upper float64) {
	if math.IsInf(x, 1) {
		return 1, 0
	}
	// kernel is x**shape e**-x / Γ(shape).
	kernel := math.Sqrt(shape/(2*math.Pi)) * vec.Exp(scaleLogRatio(shape, x, x-shape)-(x-shape)-computeStirlingError(shape))
	if x > shape+1 { // DLMF 8.9.2, contracted.
		upper = float64(kernel * evaluateFraction(x-shape+1, func(n float64) (a, b float64) { return n * (shape - n), x - shape + (n + n + 1) }))
		return 1 - upper, upper
	}
	sum, term := 1.0, 1.0 // DLMF 8.7.1.
	for n := 1.0; n < maxIterations && term > tolerance*sum; n++ {
		term = float64(term * (x / (shape + n)))
		sum += term
	}
	lower = kernel * sum / shape
	return lower, 1 - lower
}

// computeIncompleteBeta returns the probability that a beta value is below x = 1/(1 + odds), and
// the kernel x**a (1-x)**b / B(a, b). Unlike x, odds is precise at both ends.
func computeIncompleteBeta(a, b, odds float64) (lower, kernel float64) {
	x, y, total := 1/(1+odds), 1/(1+1/odds), a+b
	difference := float64(x*b) - float64(y*a)
	kernel = math.Sqrt(a*b/total/(2*math.Pi)) * vec.Exp(scaleLogRatio(a, x*total, difference)+scaleLogRatio(b, y*total, -difference)+
		computeStirlingError(total)-computeStirlingError(a)-computeStirlingError(b))
	isReflected := x > (a+1)/(total+2)
	if isReflected {
		a, b, x = b, a, y
	}
	lower = kernel * evaluateFraction(1, func(n float64) (float64, float64) { // DLMF 8.17.22.
		m, scale := math.Floor(n/2), x/((a+n-1)*(a+n))
		if m+m == n {
			return m * (b - m) * scale, 1
		}
		return -(a + m) * (total + m) * scale, 1
	}) / a
	if isReflected {
		return 1 - lower, kernel
	}
	return lower, kernel
}
