package shap

import (
	"context"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
)

func newProblem(f func(a, b, c float64) float64) Problem {
	rows := [][]float64{{0, 0, 0}, {1, 2, 3}}
	evaluate := func(_ context.Context, sources [][]int) (learn.Matrix, error) {
		out := learn.NewMatrix(len(sources[0]), 1)
		for i := range out.Data {
			out.Data[i] = f(rows[sources[0][i]][0], rows[sources[1][i]][1], rows[sources[2][i]][2])
		}
		return out, nil
	}
	return Problem{Evaluate: evaluate, GroupCount: 3, Rows: []int{1}, Background: []int{0}}
}

func TestOnePathIsExactForPairwiseInteractions(t *testing.T) {
	p := newProblem(func(a, b, c float64) float64 { return 7 + a*b + c })
	if _, isAdditive, err := p.ExplainAdditive(t.Context()); isAdditive || err != nil {
		t.Errorf("a product counts as additive: %v", err)
	}
	e, err := p.ExplainBySampling(t.Context(), 1, 1)
	if expected := []float64{1, 1, 3}; err != nil || e.Base[0] != 7 || !floats.Equal(e.Values.Data, expected) {
		t.Errorf("%v, %v; expected %v from 7", e, err, expected)
	}
}

func TestSamplingConvergesOnATripleInteraction(t *testing.T) {
	e, err := newProblem(func(a, b, c float64) float64 { return a * b * c }).ExplainBySampling(t.Context(), 3000, 1)
	if expected := []float64{2, 2, 2}; err != nil || !floats.EqualApprox(e.Values.Data, expected, 0.05) {
		t.Errorf("%v, %v; expected %v", e, err, expected)
	}
}
