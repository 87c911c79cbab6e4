package spreading

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
)

func fitProblem(t *testing.T, p Problem) *Model {
	t.Helper()
	model, err := Fit(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestFitAgreesWithScikitLearn(t *testing.T) {
	var c struct {
		K                                        int
		Alpha                                    float64
		Y                                        []float64
		X, Probabilities, NewX, NewProbabilities [][]float64
	}
	data, err := os.ReadFile("testdata/spreading.json")
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		t.Fatal(err)
	}
	const allowedError = 2e-4
	model := fitProblem(t, Problem{X: learn.FromRows(c.X), Y: c.Y, ClassCount: 3, K: c.K, Alpha: c.Alpha})
	if !floats.EqualApprox(model.Probabilities.Data, slices.Concat(c.Probabilities...), allowedError) {
		t.Errorf("got %v, expected %v", model.Probabilities.Data, c.Probabilities)
	}
	p, err := model.Predict(t.Context(), learn.FromRows(c.NewX))
	if err != nil || !floats.EqualApprox(p.Confidence.Data, slices.Concat(c.NewProbabilities...), allowedError) {
		t.Errorf("new rows: got %v, expected %v (%v)", p.Confidence.Data, c.NewProbabilities, err)
	}
}

func TestLabelsReachTheEndOfALongChain(t *testing.T) {
	rows := [][]float64{{0, 0}, {0, 100}}
	for i := 1; i < 300; i++ {
		rows = append(rows, []float64{float64(i), 0}, []float64{float64(i), 100})
	}
	model := fitProblem(t, Problem{X: learn.FromRows(rows), Y: []float64{0, 1}, ClassCount: 2, K: 2, Alpha: 0.5})
	for i := range rows {
		if actual := model.Probabilities.Row(i); actual[i%2] != 1 {
			t.Fatalf("row %d has the probabilities %v", i, actual)
		}
	}
}

func TestUnreachedRowsGetTheWeightedClassFrequencies(t *testing.T) {
	x := learn.FromRows([][]float64{{0}, {1}, {50}, {51}})
	model := fitProblem(t, Problem{X: x, Y: []float64{0, 1}, Weights: []float64{1, 3}, ClassCount: 3, K: 1, Alpha: 0.9})
	if actual := model.Probabilities.Row(3); !slices.Equal(actual, []float64{0.25, 0.75, 0}) {
		t.Errorf("got %v", actual)
	}
}

func TestCorruptModelIsRejected(t *testing.T) {
	model := Model{X: learn.NewMatrix(2, 1), Probabilities: learn.NewMatrix(1, 2), K: 1}
	if _, err := model.Predict(t.Context(), learn.NewMatrix(1, 1)); err == nil {
		t.Error("expected an error")
	}
}
