package metric

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"assay/learn"
)

func TestAgreesWithScikitLearn(t *testing.T) {
	var cases []struct {
		Actual, Predicted, Weights []float64
		Confidence, Costs          [][]float64
		Scores                     map[string]float64
	}
	if data, err := os.ReadFile("testdata/oracle.json"); err != nil || json.Unmarshal(data, &cases) != nil {
		t.Fatal("cannot read the fixture", err)
	}
	checked := map[string]bool{}
	for i, c := range cases {
		p := learn.Prediction{Y: c.Predicted, Confidence: learn.FromRows(c.Confidence)}
		s := NewScorer(c.Actual, p.Confidence.Cols)
		s.Weights, s.Costs = c.Weights, new(learn.FromRows(c.Costs))
		for name, expected := range c.Scores {
			m := ByName(name)
			if actual := s.Score(m, p); !(math.Abs(actual-expected) < 1e-12) || actual < m.Min || actual > m.Max {
				t.Errorf("case %d: %s is %v, expected %v within [%v, %v]", i, name, actual, expected, m.Min, m.Max)
			}
			if n := testing.AllocsPerRun(2, func() { s.Score(m, p) }); n > 0 {
				t.Errorf("%s allocates %v times", name, n)
			}
			checked[name] = true
		}
	}
	for _, m := range All() {
		if !checked[m.Name] {
			t.Errorf("the fixture has no case for %s", m.Name)
		}
	}
}

func TestUndefinedIsNaN(t *testing.T) {
	for name, actual := range map[string][]float64{
		"mre": {0, 1}, "fma": {0, 1}, "r2": {0.1, 0.1, 0.1}, "kge": {-1, 1}, "rmse": {},
		"kappa": {1, 1}, "weighted_kappa": {1, 1}, "mcc": {1, 1}, "auc": {1, 1}, "average_precision": {0, 0},
	} {
		m, classCount := ByName(name), 0
		if m.Classification {
			classCount = 2
		}
		if NewScorer(actual, classCount).Defined(m) {
			t.Errorf("%s is defined for %v", name, actual)
		}
	}
}

func TestConstantPrediction(t *testing.T) {
	classes := NewScorer([]float64{0, 1, 0, 0}, 2)
	prior := learn.Prediction{Y: []float64{0}, Confidence: learn.FromRows([][]float64{{0.75, 0.25}})}
	for name, expected := range map[string]float64{
		"accuracy": 0.75, "auc": 0.5, "average_precision": 0.25, "brier": 0.1875, "kappa": 0, "weighted_kappa": 0, "mcc": 0,
	} {
		if actual := classes.Score(ByName(name), prior); actual != expected {
			t.Errorf("%s is %v, expected %v", name, actual, expected)
		}
	}
	if kge := NewScorer([]float64{1, 2, 6}, 0).Score(ByName("kge"), learn.Prediction{Y: []float64{3}}); math.Abs(kge-(1-math.Sqrt2)) > 1e-12 {
		t.Errorf("kge of the mean is %v, expected 1 - √2", kge)
	}
}

func TestLookup(t *testing.T) {
	nan := math.NaN()
	keys, queryKeys := []float64{1, 1, 1, 2, 2, 3, 3, nan}, []float64{1, 2, 3, 9, nan}
	// Key 2 ties with the fallback class, and key 3 without it.
	p := Lookup(keys, []float64{1, 1, 2, 0, 2, 1, 0, 2}, queryKeys, 3, 2)
	if !slices.Equal(p.Y, []float64{1, 2, 0, 2, 2}) || !slices.Equal(p.Confidence.Row(1), []float64{0.5, 0, 0.5}) {
		t.Errorf("classes: %v", p)
	}
	p = Lookup(keys, []float64{-1, -2, -3, 4, 6, 0, 1, 7}, queryKeys, 0, 1.5)
	if !slices.Equal(p.Y, []float64{-2, 5, 0.5, 1.5, 1.5}) {
		t.Errorf("means: %v", p.Y)
	}
}
