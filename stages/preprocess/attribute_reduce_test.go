package preprocess

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay/runner/stage"
	"assay/runner/stage/stagetest"
	"assay/stages/internal/fixture"
	"assay/table"
)

// newReduceDataset has a class that x1 and x3 decide together, among features in unlike units.
func newReduceDataset(features, labelled int) *table.Dataset {
	return fixture.GenerateDataset(5, labelled, 20, 20, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		for {
			x := make([]float64, features)
			for j := range x {
				x[j] = rng.Float64()
			}
			if gap := x[1%features] - x[3%features]; math.Abs(gap) > 0.3 || features == 1 {
				return x, max(0, math.Copysign(1, gap))
			}
		}
	})
}

func applyReduction(t *testing.T, text string, d *table.Dataset) (*table.Dataset, *stage.Report) {
	t.Helper()
	fitted, report := fixture.FitStage(t, fixture.DecodeOptions(t, "{use: attribute-reduce, %s}", text), d)
	out, err := fitted.Transform.Value.Apply(stage.NewEnv(t.Context(), 1, nil), d)
	if err != nil {
		t.Fatal(err)
	}
	return out, report
}

func TestReduceRoughSetMakesTwoViewsInAnyUnits(t *testing.T) {
	d := newReduceDataset(5, 200)
	for i := range d.Len() {
		d.Column("x0").Values[i] *= 1000
	}
	out, report := applyReduction(t, "method: rough-set", d)
	if !slices.Equal(out.Views[0], []string{"x1", "x3"}) || !slices.Equal(out.Views[1], []string{"x0", "x2", "x4"}) || len(out.Features) != 5 {
		t.Errorf("views %v of %v", out.Views, out.Features)
	}
	if actual := report.Table("features").Column("view").Values; !slices.Equal(actual, []float64{2, 1, 2, 1, 2}) {
		t.Errorf("the table says %v", actual)
	}
	out, report = applyReduction(t, "method: rough-set", d.WithFeatures([]string{"x1", "x3"}))
	if len(out.Views[0]) != 1 || len(out.Views[1]) != 1 || len(report.Notes) != 1 {
		t.Errorf("with every feature needed: views %v, notes %q", out.Views, report.Notes)
	}
}

func TestReduceImportanceUnitesBothChoices(t *testing.T) {
	// The correlations miss x0, whose effect is symmetric, and the trees need little else.
	d := fixture.GenerateDataset(6, 400, 0, 10, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		x := rng.NormFloat64()
		y := min(1, math.Floor(x*x))
		return []float64{x, y + 2*rng.NormFloat64(), 7, y + 2*rng.NormFloat64()}, y
	})
	if out, _ := applyReduction(t, "method: importance", d); !slices.Equal(out.Features, []string{"x0", "x1", "x3"}) {
		t.Errorf("kept %v", out.Features)
	}
}

func TestReduceExhaustive(t *testing.T) {
	for _, learner := range []string{"knn", "knn, metric: auc", "perceptron, starts: 5", "{use: svc, kernel: linear}"} {
		out, report := applyReduction(t, "method: exhaustive, learner: "+learner, newReduceDataset(4, 80))
		if !slices.Equal(out.Features, []string{"x1", "x3"}) || report.Table("subsets").Len() != 15 {
			t.Errorf("%s kept %v: %q", learner, out.Features, report.Table("subsets").Records())
		}
		if n, ok := report.Metric("separable_subsets"); ok == strings.HasPrefix(learner, "knn") || ok && n != 4 {
			t.Errorf("%s: %v separable subsets", learner, n)
		}
	}
	d := fixture.GenerateDataset(7, 80, 0, 10, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		x := []float64{rng.Float64(), rng.Float64(), rng.Float64()}
		return x, 10 * x[2]
	})
	d.TargetScale = table.Scale{Factor: -0.1}
	if out, _ := applyReduction(t, "method: exhaustive, learner: knn", d); !slices.Equal(out.Features, []string{"x2"}) {
		t.Errorf("a regression kept %v", out.Features)
	}
}

func TestReduceRejectsInvalidInput(t *testing.T) {
	for _, c := range []struct {
		text     string
		features int
		expected string
	}{
		{"exhaustive", 4, "needs a `learner`"},
		{"exhaustive, learner: knn", 17, "at most 16 features"},
		{"exhaustive, learner: knn, metric: acuracy", 4, "accuracy"},
		{"exhaustive, learner: knn, metric: rmse", 4, "not a metric of classification"},
		{"exhaustive, learner: {use: co-train, score_on: test}", 4, "without the test rows"},
		{"rough-set", 1, "at least two features"},
	} {
		options, err := stagetest.Decode[any]("{use: attribute-reduce, method: " + c.text + "}")
		if err == nil {
			_, err = stage.Step{Options: options}.Fit(stage.NewEnv(t.Context(), 1, nil), stage.Data{Dataset: newReduceDataset(c.features, 20)}, nil)
		}
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: got %v, expected %q", c.text, err, c.expected)
		}
	}
}
