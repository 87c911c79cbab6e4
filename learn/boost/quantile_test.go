package boost

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSelectQuantileEqualsSortingRepeatedValues(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var items []weightedValue
		var repeated []float64
		for _, value := range rapid.SliceOfN(rapid.IntRange(-9, 9), 1, 40).Draw(r, "values") {
			weight := rapid.IntRange(1, 3).Draw(r, "weight")
			items, repeated = append(items, weightedValue{float64(value), float64(weight)}), append(repeated, slices.Repeat([]float64{float64(value)}, weight)...)
		}
		slices.Sort(repeated)
		eighths := rapid.IntRange(1, 7).Draw(r, "eighths")
		expected := (repeated[(eighths*len(repeated)-1)/8] + repeated[eighths*len(repeated)/8]) / 2
		if actual := selectQuantile(items, float64(eighths)/8); actual != expected {
			r.Fatalf("quantile %d/8 of %v is %v, expected %v", eighths, repeated, actual, expected)
		}
	})
}
