package stats

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"assay/learn/vec"
)

var nan = math.NaN()

// assertClose compares to a relative 1e-9, so zeros must be exact. NaN equals NaN.
func assertClose(t *testing.T, name string, expected []float64, actual ...float64) {
	t.Helper()
	if !slices.EqualFunc(expected, actual, func(e, a float64) bool {
		return a == e || math.IsNaN(a) && math.IsNaN(e) || math.Abs(a-e) <= 1e-9*math.Abs(e)
	}) {
		t.Errorf("%s: got %v, expected %v", name, actual, expected)
	}
}

func readCases[T any](t *testing.T, path string) (cases []T) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%s has %d cases: %v", path, len(cases), err)
	}
	return cases
}

func listTestResults(e Estimate) []float64 {
	low, high := e.Interval(Alpha)
	return []float64{e.Mean, low, high, e.P()}
}

func estimatePaired(a, b []float64, ratio float64) Estimate {
	return EstimateMean(SubtractPairs(a, b), ratio)
}

func estimateUnpaired(a, b []float64) Estimate {
	return EstimateMean(a, 0).Subtract(EstimateMean(b, 0))
}

func TestTTestsAgreeWithSciPy(t *testing.T) {
	for _, c := range readCases[struct {
		A, B, Summary, Paired, Welch []float64
		Ratio                        float64
	}](t, "testdata/oracle.json") {
		s := Summarize(c.A, c.Ratio)
		assertClose(t, "summary", c.Summary, s.Mean, s.SD, s.Low, s.High)
		assertClose(t, "paired", c.Paired, listTestResults(estimatePaired(c.A, c.B[:len(c.A)], c.Ratio))...)
		assertClose(t, "welch", c.Welch, listTestResults(estimateUnpaired(c.A, c.B))...)
	}
}

func TestRankTestsAgreeWithSciPy(t *testing.T) {
	for _, c := range readCases[struct {
		Losses                    [][]float64
		Ranks, Friedman, Wilcoxon []float64
	}](t, "testdata/ranks.json") {
		f := ComputeFriedman(c.Losses)
		assertClose(t, "ranks", c.Ranks, f.MeanRanks...)
		assertClose(t, "friedman", c.Friedman, f.Statistic, f.P)
		var p []float64
		for method := 1; method < len(c.Ranks); method++ {
			var differences []float64
			for _, row := range c.Losses {
				differences = append(differences, row[0]-row[method])
			}
			p = append(p, ComputeWilcoxonP(differences))
		}
		assertClose(t, "wilcoxon", c.Wilcoxon, p...)
	}
	assertClose(t, "all tied", []float64{1, 1}, ComputeFriedman([][]float64{{1, 1}, {2, 2}}).P, ComputeWilcoxonP([]float64{0, 0}))
}

func TestDegenerateSummaries(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string]struct{ values, expected []float64 }{
		"empty":     {nil, []float64{0, nan, nan, nan, nan, nan, nan}},
		"one":       {[]float64{2}, []float64{1, 2, nan, 2, 2, nan, nan}},
		"identical": {[]float64{0.1, 0.1, 0.1}, []float64{3, 0.1, 0, 0.1, 0.1, 0.1, 0.1}},
		"NaN":       {[]float64{1, nan, 3}, []float64{3, nan, nan, nan, nan, nan, nan}},
		"infinite":  {[]float64{1, inf}, []float64{2, inf, nan, 1, inf, nan, nan}},
	} {
		s := Summarize(c.values, 0.25)
		assertClose(t, name, c.expected, float64(s.N), s.Mean, s.SD, s.Min, s.Max, s.Low, s.High)
	}
}

func TestDegenerateDifferences(t *testing.T) {
	for name, c := range map[string]struct {
		actual   Estimate
		expected []float64
	}{
		"equal pairs":       {estimatePaired([]float64{1, 2}, []float64{1, 2}, 0), []float64{0, 0, 0, 1}},
		"shifted pairs":     {estimatePaired([]float64{1, 2}, []float64{2, 3}, 0), []float64{-1, -1, -1, 0}},
		"one pair":          {estimatePaired([]float64{3}, []float64{1}, 0), []float64{2, nan, nan, nan}},
		"no pair":           {estimatePaired(nil, nil, 0), []float64{nan, nan, nan, nan}},
		"equal constants":   {estimateUnpaired([]float64{1, 1}, []float64{1, 1, 1}), []float64{0, 0, 0, 1}},
		"unequal constants": {estimateUnpaired([]float64{2, 2}, []float64{1, 1, 1}), []float64{1, 1, 1, 0}},
		"one value":         {estimateUnpaired([]float64{2}, []float64{0, 2}), []float64{1, nan, nan, nan}},
	} {
		assertClose(t, name, c.expected, listTestResults(c.actual)...)
	}
}

func TestAdjustHolm(t *testing.T) {
	adjusted, _ := AdjustHolm([]float64{0.01, nan, 0.04, 0.03, 0.005})
	assertClose(t, "rising", []float64{0.03, nan, 0.06, 0.06, 0.02}, adjusted...)
	adjusted, _ = AdjustHolm([]float64{0.6, 0.6})
	assertClose(t, "capped", []float64{1, 1}, adjusted...)
}

func TestHolmIntervalsAgreeWithPValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		estimates, p := make([]Estimate, 5), make([]float64, 5)
		for i := range estimates {
			estimates[i] = Estimate{Mean: 2.7 + rng.NormFloat64()/2, StandardError: 1, DF: 20}
			p[i] = estimates[i].P()
		}
		adjusted, alphas := AdjustHolm(p)
		for i, e := range estimates {
			if low, _ := e.Interval(alphas[i]); (low > 0) != (adjusted[i] < Alpha) {
				t.Fatalf("the interval starts at %v, but the adjusted p is %v", low, adjusted[i])
			}
		}
	}
}

// newMeanJackknife returns the Jackknife of the mean of values, each of which is a unit.
func newMeanJackknife(values []float64) Jackknife {
	sum, n := vec.Sum(values), float64(len(values))
	j := Jackknife{Repeats: Estimate{Mean: sum / n, StandardError: nan}, UnitSizes: slices.Repeat([]float64{1}, len(values))}
	for _, v := range values {
		j.LeaveOneOut = append(j.LeaveOneOut, (sum-v)/(n-1))
	}
	return j
}

func TestJackknifeOfAMeanIsTheTTest(t *testing.T) {
	values := []float64{1, 4, 2, 6, -3}
	j := newMeanJackknife(values)
	assertClose(t, "no training rows", listTestResults(EstimateMean(values, 0)), listTestResults(j.Estimate())...)
	// A holdout is Nadeau and Bengio's test with each test row as a split.
	j.TrainingFactor = ComputeTrainingFactor(5, 15, 20)
	assertClose(t, "holdout", listTestResults(EstimateMean(values, 1.0/15)), listTestResults(j.Estimate())...)
	if e := newMeanJackknife(values[:MinUnitCount-1]).Estimate(); e.Defined() {
		t.Errorf("%d units give the estimate %+v", MinUnitCount-1, e)
	}
}

func TestJackknifeCoversAutocorrelatedUnits(t *testing.T) {
	const simulationCount = 1000
	rng := rand.New(rand.NewPCG(1, 2))
	for _, rho := range []float64{0, 0.5, 0.8} {
		rejectionCount := 0
		for range simulationCount {
			values, state := make([]float64, 48), rng.NormFloat64()
			for i := range values {
				state = rho*state + math.Sqrt(1-rho*rho)*rng.NormFloat64()
				values[i] = state
			}
			j := newMeanJackknife(values)
			j.Serial = true
			if j.Estimate().P() < Alpha {
				rejectionCount++
			}
		}
		if rate := float64(rejectionCount) / simulationCount; rate < 0.02 || rate > 0.08 {
			t.Errorf("rho %v: the rejection rate is %v, expected 0.02 to 0.08", rho, rate)
		}
	}
}
