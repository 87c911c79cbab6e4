package pca

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"assay/internal/par"
	"assay/learn"
)

// The stages' tests hold scikit-learn's values. These cover what is too large for a fixture.

func newRandomMatrix(rows, cols int) learn.Matrix {
	rng, x := rand.New(rand.NewPCG(1, 2)), learn.NewMatrix(rows, cols)
	for i := range x.Data {
		x.Data[i] = rng.NormFloat64() * float64(1+i%cols)
	}
	return x
}

func mustFit(t *testing.T, workerCount int, x learn.Matrix) *Analysis {
	t.Helper()
	a, err := Fit(par.WithLimit(t.Context(), workerCount), x, min(x.Rows, x.Cols))
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestManyBlocksAgreeWithOneSVD(t *testing.T) {
	x := newRandomMatrix(2*blockRows+37, 35)
	a := mustFit(t, 1, x)
	var pc stat.PC
	if !pc.PrincipalComponents(mat.NewDense(x.Rows, x.Cols, x.Data), nil) || !floats.EqualApprox(a.Variance, pc.VarsTo(nil), 1e-10) {
		t.Error("the variances differ")
	}
	if !reflect.DeepEqual(a, mustFit(t, 4, x)) {
		t.Error("the bits depend on the worker count")
	}
}

func TestSignsSurviveShuffling(t *testing.T) {
	// Two columns with the same values have loadings of equal size.
	tied := learn.FromRows([][]float64{{0.1, 0.7}, {0.7, 0.1}, {0.3, 0.9}, {0.9, 0.3}, {0.2, 0.2}})
	for _, x := range []learn.Matrix{newRandomMatrix(30, 5), newRandomMatrix(4, 9), tied} {
		expected, n := mustFit(t, 1, x), min(x.Rows-1, x.Cols)
		for seed := range uint64(20) {
			actual := mustFit(t, 1, x.TakeRows(rand.New(rand.NewPCG(seed, 0)).Perm(x.Rows)))
			if !floats.EqualApprox(actual.Loadings.Slice(0, n).Data, expected.Loadings.Slice(0, n).Data, 1e-9) {
				t.Fatalf("%d x %d: got %v, expected %v", x.Rows, x.Cols, actual.Loadings, expected.Loadings)
			}
		}
	}
}

func TestNothingVaries(t *testing.T) {
	for _, rows := range [][][]float64{{{0.1, 7}}, {{0.1, 7}, {0.1, 7}, {0.1, 7}}} {
		a := mustFit(t, 1, learn.FromRows(rows))
		if ratios, _ := a.VarianceRatios(); ratios[0] != 0 || a.ComponentsForVariance(0.9) != 1 || floats.HasNaN(a.Loadings.Data) {
			t.Errorf("%v gives %+v", rows, a)
		}
	}
}

func TestOverflowIsAnError(t *testing.T) {
	huge := math.MaxFloat64
	for _, rows := range [][][]float64{{{huge}, {-huge}}, {{1e200, 0, 0}, {0, 0, 1}}} {
		if _, err := Fit(t.Context(), learn.FromRows(rows), 1); err == nil {
			t.Errorf("%v is accepted", rows)
		}
	}
}

func TestTruncatedComponentsEqualTheFullOnes(t *testing.T) {
	const count = 3
	for _, x := range []learn.Matrix{newRandomMatrix(500, 410), newRandomMatrix(410, 500)} {
		expected := mustFit(t, 2, x)
		actual, err := Fit(t.Context(), x, count)
		if err != nil || len(actual.Variance) != count {
			t.Fatalf("%d x %d: got %d variances, %v", x.Rows, x.Cols, len(actual.Variance), err)
		}
		if !floats.EqualApprox(actual.Variance, expected.Variance[:count], 1e-10) || !floats.EqualApprox(actual.Loadings.Data, expected.Loadings.Slice(0, count).Data, 1e-6) {
			t.Errorf("%d x %d: got variances %v, expected %v", x.Rows, x.Cols, actual.Variance, expected.Variance[:count])
		}
	}
}

func TestLargeTableOfLowRank(t *testing.T) {
	x := learn.NewMatrix(maxGramSize+2, maxGramSize+1)
	x.Row(0)[7], x.Row(1)[7], x.Row(2)[9], x.Row(3)[9] = 2, -2, 1, -1
	a, err := Fit(t.Context(), x, 3)
	if err != nil {
		t.Fatal(err)
	}
	ratios, _ := a.VarianceRatios()
	if actual := append(ratios, a.Loadings.Row(0)[7], a.Loadings.Row(1)[9], floats.Norm(a.Loadings.Row(2), 2)); !floats.EqualApprox(actual, []float64{0.8, 0.2, 0, 1, 1, 1}, 1e-9) {
		t.Errorf("got %v", actual)
	}
}
