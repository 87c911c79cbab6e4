package neighbor

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
)

func TestAgreesWithScikitLearn(t *testing.T) {
	data, err := os.ReadFile("testdata/oracle.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		X, Queries                         [][]float64
		K, Classes                         int
		ByDistance                         bool
		Index                              []int32
		Y, Distance, Predicted, Confidence []float64
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	const tolerance = 1e-11
	for i, c := range cases {
		m, queries := Model{learn.FromRows(c.X), c.Y, c.Classes, c.K, c.ByDistance}, learn.FromRows(c.Queries)
		found, err := Search(t.Context(), m.X, queries, c.K)
		if err != nil || !slices.Equal(found.Index, c.Index) || !floats.EqualApprox(found.Distance, c.Distance, tolerance) {
			t.Errorf("case %d: the neighbours differ (error %v)", i, err)
		}
		p, err := m.Predict(t.Context(), queries)
		if err != nil || !floats.EqualApprox(p.Y, c.Predicted, tolerance) || !floats.EqualApprox(p.Confidence.Data, c.Confidence, tolerance) {
			t.Errorf("case %d: predicted %v, expected %v (error %v)", i, p.Y, c.Predicted, err)
		}
	}
}

func TestWeightsAtZeroAndInfiniteDistance(t *testing.T) {
	m := Model{X: learn.FromRows([][]float64{{0}, {0}, {1}, {2}}), Y: []float64{2, 0, 2, 2}, Classes: 4, K: 9, ByDistance: true}
	p, err := m.Predict(t.Context(), learn.FromRows([][]float64{{0}, {1e200}}))
	if err != nil || !slices.Equal(p.Y, []float64{0, 2}) || !slices.Equal(p.Confidence.Data, []float64{0.5, 0, 0.5, 0, 0.25, 0, 0.75, 0}) {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestCorruptModelIsAnError(t *testing.T) {
	x := learn.FromRows([][]float64{{0}, {1}})
	for name, m := range map[string]Model{
		"no k":       {X: x, Y: []float64{0, 1}},
		"no rows":    {K: 1},
		"few labels": {X: x, Y: []float64{0}, K: 1},
		"few values": {X: learn.Matrix{Rows: 2, Cols: 1}, Y: []float64{0, 1}, K: 1},
	} {
		if _, err := m.Predict(t.Context(), x); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
