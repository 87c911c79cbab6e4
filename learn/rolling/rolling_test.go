package rolling

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"assay/internal/par"
	"assay/learn/fold"
)

var allStats = []Stat{Mean, Max, Min, Median, Sum, StdDev, Slope}

func newWindows(template Window, stats []Stat, lengths ...int) (windows []Window) {
	for _, template.Length = range lengths {
		for _, template.Stat = range stats {
			windows = append(windows, template)
		}
	}
	return windows
}

// computeDirectly is the definition of a statistic of the pairs in a window.
func computeDirectly(w Window, x, y []float64) float64 {
	n := len(y)
	if n < w.requiredCount() {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(y))
	_, slope := stat.LinearRegression(x, y, nil, false)
	return map[Stat]float64{
		Mean: stat.Mean(y, nil), Min: sorted[0], Max: sorted[n-1], Median: (sorted[(n-1)/2] + sorted[n/2]) / 2,
		Sum: floats.Sum(y), StdDev: stat.StdDev(y, nil), Slope: slope,
	}[w.Stat]
}

func TestAgainstTheDefinition(t *testing.T) {
	for seed := range uint64(24) {
		rng := rand.New(rand.NewPCG(seed, 1))
		n := []int{0, 1, 7, 300, 3*chunkSlots + 150}[seed%5]
		group, order, values := make([]float64, n), make([]float64, n), make([]float64, n)
		rowAt, day := map[[2]float64]int{}, 0.0
		for i, row := range rng.Perm(n) {
			day++
			if rng.IntN(100) == 0 {
				day += float64(rng.IntN(9))
			}
			group[row], order[row], values[row] = float64(2*i/n), day, float64(rng.IntN(21)-10)
			if rng.IntN(60) == 0 {
				[][]float64{group, order, values}[rng.IntN(3)][row] = math.NaN()
			}
			rowAt[[2]float64{group[row], order[row]}] = row
		}
		requested := rng.Perm(n)[:min(n, 200)]
		windows := newWindows(Window{Centered: seed%2 == 1, MinCount: []int{0, 1, 5}[seed%3]}, allStats, 1+rng.IntN(40), 1, 2, 16)
		s, err := NewSeries(n, group, order, 1)
		if err != nil {
			t.Fatal(err)
		}
		results, _ := s.Compute(par.WithLimit(t.Context(), 3), []Column{{values, windows}}, requested)
		for k, w := range windows {
			isComplete, lagged := s.FindComplete([]Column{{values, []Window{w}}}), s.FindLagged(k-9)
			for i, row := range requested {
				var x, y []float64
				for back := range w.Length {
					if r, ok := rowAt[[2]float64{group[row], order[row] + float64(w.Lead()-back)}]; ok && !math.IsNaN(values[r]) {
						x, y = append(x, order[r]), append(y, values[r])
					}
				}
				actual, expected := results[0][k][i], computeDirectly(w, x, y)
				if isComplete[row] == math.IsNaN(expected) || math.IsNaN(actual) != math.IsNaN(expected) || math.Abs(actual-expected) > 1e-10 {
					t.Fatalf("seed %d, %v, row %d: %v, expected %v; complete: %v", seed, w, row, actual, expected, isComplete[row])
				}
				if source, ok := rowAt[[2]float64{group[row], order[row] - float64(k-9)}]; ok != (lagged[row] >= 0) || ok && source != lagged[row] {
					t.Fatalf("seed %d, lag %d of row %d is row %d", seed, k-9, row, lagged[row])
				}
			}
		}
	}
}

func TestRowsOutsideAWindowChangeNoBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	values, order := make([]float64, 3*chunkSlots), make([]float64, 3*chunkSlots)
	for i := range values {
		values[i], order[i] = math.Ldexp(rng.NormFloat64(), rng.IntN(40)), 1500+0.1524*float64(i)
	}
	long, _ := NewSeries(len(values), nil, order, 0)
	windows := slices.Concat(newWindows(Window{}, allStats, 30, 90), newWindows(Window{Centered: true, MinCount: 1}, allStats, 61))
	whole, _ := long.Compute(t.Context(), []Column{{values, windows}}, fold.Sequence(len(values)))
	for row := 89; row < len(values)-30; row += 137 {
		short, _ := NewSeries(120, nil, order[row-89:row+31], 0)
		for k, w := range windows {
			alone, _ := short.Compute(t.Context(), []Column{{values[row-89 : row+31], []Window{w}}}, []int{89})
			if alone[0][0][0] != whole[0][k][row] {
				t.Fatalf("%v at row %d: %v alone, %v in the series", w, row, alone[0][0][0], whole[0][k][row])
			}
		}
	}
}

func TestMomentsAreAccurateFarFromZero(t *testing.T) {
	s, _ := NewSeries(3, nil, []float64{1e9, 1e9 + 1, 1e9 + 2}, 0)
	results, _ := s.Compute(t.Context(), []Column{{[]float64{1e12, 1e12 + 2, 1e12 + 4}, newWindows(Window{}, []Stat{StdDev, Slope}, 3)}}, []int{2})
	if actual := slices.Concat(results[0]...); !floats.EqualApprox(actual, []float64{2, 2}, 1e-12) {
		t.Errorf("the standard deviation and slope are %v, expected 2 and 2", actual)
	}
}

func TestDuplicatesAreRejected(t *testing.T) {
	_, err := NewSeries(4, []float64{1, 2, 1, 1}, []float64{5, 5, 6, 5}, 1)
	if duplicate, ok := errors.AsType[*DuplicateError](err); !ok || *duplicate != (DuplicateError{0, 3}) {
		t.Fatal(err)
	}
}

func runBenchmark(b *testing.B, rowCount, columnCount, stride int, windows []Window) {
	rng := rand.New(rand.NewPCG(1, 1))
	values := make([]float64, rowCount)
	var requested []int
	for i := range values {
		values[i] = rng.NormFloat64()
		if i%stride == 0 {
			requested = append(requested, i)
		}
	}
	s, _ := NewSeries(rowCount, nil, nil, 0)
	for b.Loop() {
		if _, err := s.Compute(b.Context(), slices.Repeat([]Column{{values, windows}}, columnCount), requested); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWeekly(b *testing.B) {
	runBenchmark(b, 100_000, 1, 7, newWindows(Window{}, allStats[:4], 30, 60, 90))
}

func BenchmarkWellLogs(b *testing.B) {
	runBenchmark(b, 240_000, 11, 1, newWindows(Window{Centered: true, MinCount: 1}, []Stat{Mean, StdDev}, 11, 61))
}
