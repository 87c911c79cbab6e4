package tree

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"assay/learn"
)

func binColumn(t *testing.T, values []float64, options binning) *binnedMatrix {
	t.Helper()
	x := learn.Matrix{Rows: len(values), Cols: 1, Data: values}
	f, err := newFeatures(t.Context(), Data{X: x})
	if err != nil {
		t.Fatal(err)
	}
	b, err := binMatrix(t.Context(), f, x, options)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestThresholdsAgreeWithCodes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var values []float64
		for _, v := range rapid.SliceOfN(rapid.Float64(), 1, 40).Draw(r, "values") {
			step, n := rapid.SampledFrom([]float64{0, 1e-9, 0.001}).Draw(r, "step"), rapid.IntRange(1, 90).Draw(r, "n")
			for i := range n {
				values = append(values, v*(1-step*float64(i)))
			}
		}
		values = append(values, slices.Repeat([]float64{math.NaN()}, rapid.IntRange(0, 2).Draw(r, "missing"))...)
		binLimit := rapid.SampledFrom([]int{16, 64, MaxBins}).Draw(r, "limit")
		b := binColumn(t, values, binning{binLimit, rapid.Bool().Draw(r, "outliers")})
		if len(b.bins[0]) > binLimit {
			r.Fatalf("%d bins", len(b.bins[0]))
		}
		for i, v := range values {
			code, key := int(b.codes[i]), b.Axes[0].computeKey(v)
			if code > 0 && key <= computeThreshold(b.bins[0][code-1], b.bins[0][code]) || code+1 < len(b.bins[0]) && key > computeThreshold(b.bins[0][code], b.bins[0][code+1]) {
				r.Fatalf("%v is outside its bin, %d", v, code)
			}
		}
	})
}

func TestFewValuesGetABinEach(t *testing.T) {
	for _, c := range []struct{ start, step float64 }{{0, 1}, {1.7e9, 1}, {-4.5e6, 0.001}, {0, 1e-200}, {-1e300, 1e298}} {
		values := make([]float64, 1000)
		for i := range values {
			values[i] = c.start + c.step*float64(i%MaxBins)
		}
		for i, code := range binColumn(t, values, binning{limit: MaxBins}).codes[:len(values)] {
			if int(code) != i%MaxBins {
				t.Fatalf("%+v: row %d is in bin %d", c, i, code)
			}
		}
	}
}

// Rainfall is mostly zero, and a gauge may saturate. The other values need the bins.
func TestCommonValuesDoNotUseUpBins(t *testing.T) {
	values := make([]float64, 30_000)
	for i := range values {
		values[i] = math.Min(math.Max(float64(i), 12_000), 14_540)
	}
	sizes := make([]int, MaxBins)
	for _, code := range binColumn(t, values, binning{limit: MaxBins}).codes[:len(values)] {
		sizes[code]++
	}
	if inner := sizes[1:slices.Index(sizes, 30_000-14_540)]; slices.Max(inner) > 12 {
		t.Errorf("the bins hold %v rows", sizes)
	}
}

func TestExtremeValuesStayApart(t *testing.T) {
	for _, n := range []int{257, 300, 1000, 6000, 200_000} {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(i)
		}
		b := binColumn(t, values, binning{limit: MaxBins})
		if last := len(b.bins[0]) - 1; last < 245 || b.codes[2] != 2 || int(b.codes[n-2]) != last-1 {
			t.Errorf("%d rows have %d bins, from %v to %v", n, last+1, b.codes[:9], b.codes[n-9:])
		}
	}
}

func TestBoostingSeparatesOnlyOutliers(t *testing.T) {
	values := make([]float64, 20_000)
	for i := range values {
		values[i] = float64(i)
	}
	values[19_998], values[19_999] = 1e5, 1e6
	codes := binColumn(t, values, binning{MaxBins, true}).codes
	if codes[50] != 0 || codes[19_997] >= codes[19_998] || codes[19_998] >= codes[19_999] {
		t.Errorf("the codes run from %v to %v", codes[:51], codes[19_990:20_000])
	}
}
