package conformal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Each unit has normal errors with a log-normal scale, so its true coverage is known.
func TestIntervalsCoverANewUnit(t *testing.T) {
	for _, c := range []struct {
		unitCount   int
		scaleSpread float64
	}{{3, 0.5}, {5, 0}, {5, 0.5}, {5, 1}, {20, 0.5}} {
		const repeats = 400
		rng, coverage, pooledCoverage := rand.New(rand.NewPCG(1, 2)), 0.0, 0.0
		drawScale := func() float64 { return math.Exp(c.scaleSpread * rng.NormFloat64()) }
		for range repeats {
			units := make([][]float64, c.unitCount)
			for i := range units {
				scale := drawScale()
				for range 20 + rng.IntN(100) {
					units[i] = append(units[i], scale*math.Abs(rng.NormFloat64()))
				}
			}
			combined, pooled := CombineUnits(units), slices.Sorted(slices.Values(slices.Concat(units...)))
			if !slices.IsSorted(combined) {
				t.Fatal("the quantiles are not sorted")
			}
			for range 20 {
				scale := math.Sqrt2 * drawScale()
				coverage += math.Erf(combined[len(combined)*9/10]/scale) / repeats / 20
				pooledCoverage += math.Erf(pooled[len(pooled)*9/10]/scale) / repeats / 20
			}
		}
		t.Logf("%+v: coverage %.3f, and %.3f with pooled rows", c, coverage, pooledCoverage)
		if coverage < 0.885 || coverage > 0.94 {
			t.Errorf("%+v: coverage is %.3f, expected about 0.9", c, coverage)
		}
	}
}

func TestDegenerateUnits(t *testing.T) {
	if actual := CombineUnits([][]float64{{}, {0, 0}, {0}}); !slices.Equal(actual, []float64{0, 0, 0}) {
		t.Errorf("zero errors give %v", actual)
	}
	if actual := CombineUnits(nil); len(actual) != 0 {
		t.Errorf("no units give %v", actual)
	}
}
