package smote

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"assay/learn"
)

func TestPruningFindsEveryLink(t *testing.T) {
	linkCount := 0
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 1))
		x, y := learn.NewMatrix(500, minPrunedColumns+int(seed)), make([]float64, 500)
		// Few varying columns put the classes close together, and rounding makes ties and copies.
		varyingCount := []int{3, 12, x.Cols}[seed%3]
		for i := range y {
			y[i] = float64(min(int(rng.ExpFloat64()), 3))
			for j := range varyingCount {
				x.Row(i)[j] = rng.NormFloat64()
				if seed%2 == 0 {
					x.Row(i)[j] = math.Round(2 * x.Row(i)[j])
				}
			}
		}
		s, err := Oversample(t.Context(), x, y, 4, 5, rng)
		if err != nil || !s.benefitsFromPruning() {
			t.Fatalf("seed %d: %d synthetic rows are not pruned: %v", seed, len(s.Parents), err)
		}
		actual, err := s.FindLinks(t.Context())
		expected, expectedErr := Set{X: s.X, Y: s.Y}.FindLinks(t.Context())
		if err != nil || expectedErr != nil || !slices.Equal(actual, expected) {
			t.Errorf("seed %d: got links %v (%v), expected %v (%v)", seed, actual, err, expected, expectedErr)
		}
		linkCount += len(expected)
	}
	if linkCount < 20 {
		t.Errorf("the tables have %d links, expected at least 20", linkCount)
	}
}
