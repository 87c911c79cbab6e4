package scale

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"assay/learn"
)

// The normalize stage's tests hold scikit-learn's values. These cover extreme and tied inputs.

func drawLogNormal(n int, offset, factor float64) []float64 {
	rng, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = offset + factor*math.Exp(rng.NormFloat64())
	}
	slices.Sort(values)
	return values
}

func TestStandardizerIgnoresTheUnit(t *testing.T) {
	standardize := func(factor float64) []float64 {
		x := learn.Matrix{Rows: 50, Cols: 1, Data: drawLogNormal(50, 0, factor)}
		return FitStandardizer(x, nil).Apply(x).Data
	}
	expected := standardize(1)
	if mean, deviation := stat.PopMeanStdDev(expected, nil); math.Abs(mean) > 1e-14 || math.Abs(deviation-1) > 1e-14 {
		t.Errorf("the mean is %v and the standard deviation %v", mean, deviation)
	}
	for _, factor := range []float64{1e-250, 1e300} {
		if actual := standardize(factor); !floats.EqualApprox(actual, expected, 1e-12) {
			t.Errorf("factor %g: got %v", factor, actual)
		}
	}
}

func TestPowerReducesSkewAtAnyScale(t *testing.T) {
	for _, c := range [][2]float64{{0, 1}, {0, 1e-15}, {0, 1e12}, {4e6, 100}, {-4e6, 100}, {0, -50}, {-1, 1}} {
		values := drawLogNormal(300, c[0], c[1])
		p, outputs := FitPower(append(values, math.NaN())), make([]float64, len(values))
		for i, v := range values {
			outputs[i] = p.Apply(v)
		}
		before, after := math.Abs(stat.Skew(values, nil)), math.Abs(stat.Skew(outputs, nil))
		if !slices.IsSorted(outputs) || !(after < before/4) || math.Abs(stat.PopStdDev(outputs, nil)-1) > 1e-9 {
			t.Errorf("offset %g, factor %g: skew goes from %.2f to %.2f under %+v", c[0], c[1], before, after, p)
		}
		if low, high := p.Apply(-1e300), p.Apply(1e300); !(low <= outputs[0] && high >= outputs[299]) || math.IsInf(high-low, 0) || !math.IsNaN(p.Apply(math.NaN())) {
			t.Errorf("offset %g, factor %g: extreme values give %v and %v", c[0], c[1], low, high)
		}
	}
}

func TestTiedValues(t *testing.T) {
	values := []float64{0, 0, 0, 0, math.NaN(), 8}
	if median, spread := FitRobust(values); median != 0 || spread != 8 {
		t.Errorf("the median is %v and the spread %v, expected 0 and 8", median, spread)
	}
	uniform, normal := FitQuantile(values, false), FitQuantile(values, true)
	actual := []float64{uniform.Apply(-1), uniform.Apply(0), uniform.Apply(4), uniform.Apply(9), normal.Apply(8)}
	if expected := []float64{0.375, 0.375, 0.875, 1, 1.2815516}; !floats.EqualApprox(actual, expected, 1e-6) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}
