package scoring

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"assay/learn"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

func TestFindClassPositions(t *testing.T) {
	for _, c := range []struct {
		order, classes []string
		expected       []float64
	}{
		{nil, []string{"-1", "0", "2.5"}, []float64{-1, 0, 2.5}},
		{nil, []string{"D0", "D10", "D2"}, []float64{0, 10, 2}},
		{nil, []string{"grade-1", "grade-2", "grade-3"}, []float64{-1, -2, -3}},
		{nil, []string{"dry", "wet"}, nil},
		{[]string{"None", "D0", "D1"}, []string{"D0", "D1", "None"}, []float64{1, 2, 0}},
		{[]string{"30", "10"}, []string{"10.0", "30.0"}, []float64{1, 0}},
	} {
		if actual, err := FindClassPositions("order", c.order, c.classes); err != nil || !slices.Equal(actual, c.expected) {
			t.Errorf("%v in order %v: got %v, %v, expected %v", c.classes, c.order, actual, err, c.expected)
		}
	}
}

func TestReadMatrixMatchesCodesByValue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "penalty.csv")
	if err := os.WriteFile(path, []byte("actual,30000,65000\n30000,0.0,3.5\n65000,2,0.0\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	costs := Costs{File: stage.File{Path: config.Path(path)}}
	m, err := costs.ReadMatrix(stage.NewEnv(t.Context(), 0, nil), "costs", []string{"65000.000000", "30000.000000"})
	if err != nil || !slices.Equal(m.Data, []float64{0, 2, 3.5, 0}) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestOrdinalObjective(t *testing.T) {
	train := &stage.Examples{Task: table.Classification, Classes: []string{"high", "low", "medium"}}
	if _, err := ResolveObjective(train, "metric", "class_mae"); err == nil {
		t.Errorf("class_mae accepts the unordered classes %v", train.Classes)
	}
	train.Classes = []string{"D0", "D1", "D4"}
	m, err := ResolveObjective(train, "metric", "class_mae")
	if err != nil {
		t.Fatal(err)
	}
	if score := NewScorer(m, []float64{0}, train.Classes).Score(m, learn.Prediction{Y: []float64{2}}); score != 4 {
		t.Errorf("D0 predicted as D4 scores %v, expected 4", score)
	}
}
