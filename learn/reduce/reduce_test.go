package reduce

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/fold"
)

func TestAgreesWithSciPy(t *testing.T) {
	var cases []struct {
		X             [][]float64
		Y, Rho        []float64
		Radius, Share float64
		Reduct        []int
	}
	data, err := os.ReadFile("testdata/oracle.json")
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		ctx, x := par.WithLimit(t.Context(), 1+i%3), learn.FromRows(c.X)
		if actual, consistentFraction, err := Reduct(ctx, x, c.Y, c.Radius); err != nil || !slices.Equal(actual, c.Reduct) || math.Abs(consistentFraction-c.Share) > 1e-15 {
			t.Errorf("case %d: reduct %v with fraction %v (%v), expected %v with %v", i, actual, consistentFraction, err, c.Reduct, c.Share)
		}
		if actual, err := Spearman(ctx, x, c.Y); err != nil || !floats.EqualApprox(actual, c.Rho, 1e-14) {
			t.Errorf("case %d: correlations %v (%v), expected %v", i, actual, err, c.Rho)
		}
	}
}

func TestReductByHand(t *testing.T) {
	for name, c := range map[string]struct {
		x        [][]float64
		y        []float64
		expected []int
	}{
		// Column 0 separates the first two rows, but the others separate all without it.
		"the first choice is pruned": {
			[][]float64{{0, 0, 0}, {1, 0, 1}, {.5, 0, 0}, {.5, 0, 1}, {.5, 1, 0}, {.5, 1, 1}},
			[]float64{0, 1, 0, 1, 1, 0}, []int{1, 2},
		},
		"no column helps alone": {[][]float64{{5, 0, 0}, {5, 0, 1}, {5, 1, 0}, {5, 1, 1}}, []float64{0, 1, 1, 0}, []int{1, 2}},
		"one class":             {[][]float64{{0, 0}, {1, 1}}, []float64{0, 0}, []int{0}},
		"no row is consistent":  {[][]float64{{0, 0}, {0, 0}}, []float64{0, 1}, []int{0}},
	} {
		if actual, _, err := Reduct(t.Context(), learn.FromRows(c.x), c.y, 0.15); err != nil || !slices.Equal(actual, c.expected) {
			t.Errorf("%s: got %v (%v), expected %v", name, actual, err, c.expected)
		}
	}
}

func TestImportant(t *testing.T) {
	bySplits, byCorrelation := SelectImportant([]int{4, 0, 9, 3, 4}, []float64{math.NaN(), -0.9, 0.2, 0.5, -0.2})
	if !slices.Equal(bySplits, []bool{false, false, true, false, false}) || !slices.Equal(byCorrelation, []bool{false, true, true, true, false}) {
		t.Errorf("got %v and %v", bySplits, byCorrelation)
	}
}

func TestSmallest(t *testing.T) {
	subsets := Subsets(3) // 0, 1, 2, 01, 02, 12, 012
	scores, cost := []float64{math.NaN(), 0.7, 0.8, 0.9, 0.9, 0.5, 0.9}, []float64{0, 0, 0, 2, 1, 0, 0}
	for tolerance, expected := range map[float64][]int{0: {0, 2}, 0.1: {2}, 1: {2}} {
		if actual := subsets[Smallest(subsets, scores, cost, tolerance)]; !slices.Equal(actual, expected) {
			t.Errorf("tolerance %v: got %v, expected %v", tolerance, actual, expected)
		}
	}
}

func TestIndexAgreesWithScan(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, y := learn.NewMatrix(1500, 5), make([]float64, 1500)
	for i := range y {
		for j := range x.Row(i) {
			x.Row(i)[j] = float64(rng.IntN(21)) / 20 // A lattice puts many pairs exactly on the radius.
		}
		y[i] = math.Floor(x.Row(i)[1] + 2*x.Row(i)[3])
	}
	c, rows := neighborhoods{x, y, 0.1 * 0.1}, fold.Sequence(x.Rows)
	for _, columns := range [][]int{{3}, {1, 3}, {0, 1, 2, 3, 4}} {
		expected, _ := c.findInconsistentRows(t.Context(), rows[:maxScannedRows], columns)
		actual, err := c.searchInconsistentRows(t.Context(), rows[:maxScannedRows], columns)
		if err != nil || !slices.Equal(actual, expected) {
			t.Errorf("columns %v: got %d rows (%v), expected %d", columns, len(actual), err, len(expected))
		}
	}
	expected, _ := c.scanForBestAddition(t.Context(), rows, []int{3}, []int{0, 1, 2, 4})
	if actual, err := c.findBestAddition(t.Context(), rows, []int{3}, []int{0, 1, 2, 4}); err != nil || actual != expected {
		t.Errorf("got candidate %d (%v), expected %d", actual, err, expected)
	}
}
