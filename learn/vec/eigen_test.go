package vec

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"assay/learn"
)

func TestEigenpairsSatisfyTheirDefinition(t *testing.T) {
	indefinite := newRandomMatrix(70, 70)
	MirrorLower(indefinite)
	for _, a := range []learn.Matrix{
		learn.NewMatrix(3, 3), newPositiveDefinite(1), newPositiveDefinite(2), newPositiveDefinite(45), indefinite,
		Gram(t.Context(), ViewOf(newRandomMatrix(40, 3))), learn.FromRows([][]float64{{1, 0, 0}, {0, 3, 0}, {0, 0, 2}}),
	} {
		var firstVectors []float64
		forEachKernelSet(t, func(t *testing.T, ctx context.Context) {
			e, err := DecomposeSymmetric(ctx, ViewOf(a).Clone(), a.Rows)
			if err != nil {
				t.Fatal(err)
			}
			expected, identity := ViewOf(e.Vectors).Clone(), learn.NewMatrix(a.Rows, a.Rows)
			for k, value := range e.Values {
				Scale(expected.Row(k), value)
				identity.Row(k)[k] = 1
			}
			requireClose(t, "A v", Product(ctx, ViewOf(e.Vectors), ViewOf(a)).Data, expected.Data, 1e-12)
			requireClose(t, "V Vᵀ", Gram(ctx, ViewOf(e.Vectors)).Data, identity.Data, 1e-13)
			slices.Reverse(e.Values)
			if !slices.IsSorted(e.Values) {
				t.Errorf("the eigenvalues are not in order: %v", e.Values)
			}
			if firstVectors == nil {
				firstVectors = e.Vectors.Data
			}
			requireEqual(t, "vectors", e.Vectors.Data, firstVectors)
		})
	}
	if _, err := DecomposeSymmetric(t.Context(), learn.FromRows([][]float64{{math.Inf(1)}}), 1); !errors.Is(err, ErrNotFinite) {
		t.Errorf("error is %v, expected ErrNotFinite", err)
	}
}
