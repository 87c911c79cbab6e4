package vec

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// computeExactExp sums the series for x/1024 in 200 bits, and squares it ten times.
func computeExactExp(x float64) float64 {
	newBigFloat := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(200) }
	sum, term := newBigFloat(1), newBigFloat(1)
	for n := 1.0; n < 40; n++ {
		term.Mul(term, newBigFloat(x/1024)).Quo(term, newBigFloat(n))
		sum.Add(sum, term)
	}
	for range 10 {
		sum.Mul(sum, sum)
	}
	f, _ := sum.Float64()
	return f
}

func TestExpIsWithinOneUnit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	xs := []float64{709.78, 709.79, -708.4, -745.1, -745.2, 1e-300}
	for range 2000 {
		xs = append(xs, rng.NormFloat64(), 1456*rng.Float64()-746)
	}
	for _, x := range xs {
		actual, expected := Exp(x), computeExactExp(x)
		if d := int64(math.Float64bits(actual) - math.Float64bits(expected)); d < -1 || d > 1 {
			t.Fatalf("Exp(%v) = %v, expected %v", x, actual, expected)
		}
	}
}

func TestExpAtTheEdges(t *testing.T) {
	inf := math.Inf(1)
	for x, expected := range map[float64]float64{0: 1, inf: inf, -inf: 0, 710: inf, -746: 0, -745: 5e-324} {
		if actual := Exp(x); actual != expected {
			t.Errorf("Exp(%v) = %v, expected %v", x, actual, expected)
		}
	}
	if !math.IsNaN(Exp(math.NaN())) {
		t.Error("Exp(NaN) is a number")
	}
}

func TestPow(t *testing.T) {
	for _, c := range [][3]float64{{2, -10, 1.0 / 1024}, {10, 3, 1000}, {7, 0, 1}, {1, 0.3, 1}, {2, math.Inf(-1), 0}} {
		if actual := Pow(c[0], c[1]); actual != c[2] {
			t.Errorf("Pow(%v, %v) = %v, expected %v", c[0], c[1], actual, c[2])
		}
	}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		base, exponent := Exp(5*rng.NormFloat64()), 3*rng.NormFloat64()
		if actual, expected := Pow(base, exponent), math.Pow(base, exponent); math.Abs(actual/expected-1) > 1e-14 {
			t.Fatalf("Pow(%v, %v) = %v, expected %v", base, exponent, actual, expected)
		}
	}
}

func TestLogMatchesTheStandardLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		x := Exp(rng.NormFloat64() * Exp(10*rng.Float64()-5))
		requireClose(t, "Log", []float64{Log(x) / math.Log(x), Log1p(x) / math.Log1p(x)}, []float64{1, 1}, 7e-16)
	}
	requireEqual(t, "Log", []float64{Log(1), Log(0), Log(-1), Log(math.Inf(1)), Log1p(1e-30)}, []float64{0, math.Inf(-1), math.NaN(), math.Inf(1), 1e-30})
}
