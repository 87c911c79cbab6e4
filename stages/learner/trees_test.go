package learner

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
)

// makeStepDataset has a target that steps from low to high at x = 20, a constant feature,
// and a test row on each side of the step.
func makeStepDataset(task table.Task, low, high float64) *table.Dataset {
	var x []float64
	for i := range 40 {
		x = append(x, float64(i))
	}
	x = append(x, 3.5, 35.5)
	y := slices.Repeat([]float64{low}, len(x))
	for i, v := range x {
		if v >= 20 {
			y[i] = high
		}
	}
	d := fixture.SingleFeatureDataset(x, table.Numbers("y", y), task, 2)
	return d.With(table.Derived{Column: table.Numbers("flat", make([]float64, len(x)))})
}

var treeStages = []string{"{use: random-forest}", "{use: extra-trees}", "{use: decision-tree}", "{use: gradient-boosting, rounds: 100}"}

func TestTreesLearnAStep(t *testing.T) {
	for _, options := range treeStages {
		for task, expected := range map[table.Task][]float64{table.Classification: {0, 1}, table.Regression: {5, 9}} {
			out, fitted, report, err := fixture.FitAndApply(t, options, makeStepDataset(task, 5, 9))
			if err != nil {
				t.Fatal(err)
			}
			x, _ := out.Matrix(out.Features, out.Where(table.Test))
			loaded, err := fitted.Predictor.Predict(t.Context(), x)
			if y := out.Prediction.Y; err != nil || !slices.Equal(loaded.Y, y) || math.Abs(y[0]-expected[0])+math.Abs(y[1]-expected[1]) > 0.01 {
				t.Errorf("%s, %s: predicted %v, and once saved %v, %v", options, task, y, loaded.Y, err)
			}
			importance := report.Table("importance")
			splits, gain := importance.Column("splits").Values, importance.Column("gain").Values
			if importance.Column("feature").String(0) != "x" || splits[0] == 0 || splits[1] != 0 || !slices.Equal(gain, []float64{1, 0}) {
				t.Errorf("%s, %s: splits %v, gain %v", options, task, splits, gain)
			}
		}
	}
}

func TestTreesReportWhenTheyCannotSplit(t *testing.T) {
	for options, high := range map[string]float64{
		"{use: random-forest}": 5, "{use: random-forest, min_leaf: 21}": 9, "{use: random-forest, min_split: 41}": 9,
		"{use: gradient-boosting}": 5, "{use: gradient-boosting, min_child_weight: 6}": 9, "{use: gradient-boosting, gamma: 99}": 9,
	} {
		out, _, report, err := fixture.FitAndApply(t, options, makeStepDataset(table.Classification, 5, high))
		if err != nil || out.Prediction.Y[0] != out.Prediction.Y[1] ||
			fmt.Sprint(report.Notes) != "[No tree made a split, so every row gets the same prediction.]" {
			t.Errorf("%s: notes %q, error %v", options, report.Notes, err)
		}
	}
}

func TestTreesRejectHugeTargets(t *testing.T) {
	for _, options := range treeStages {
		_, _, _, err := fixture.FitAndApply(t, options, makeStepDataset(table.Regression, -math.MaxFloat64, math.MaxFloat64))
		if !errors.As(err, new(table.DataError)) {
			t.Errorf("%s: the error is %v", options, err)
		}
	}
}

func TestFeaturesIsACountOrAFraction(t *testing.T) {
	env := stage.NewEnv(t.Context(), 1, nil)
	for amount, expected := range map[featureAmount]int{"0": 7, "1": 1, "1.0": 20, "100%": 20, "0.5": 10, "0.01": 1, "3": 3, "2.6": 3, "50": 20} {
		if actual := amount.resolveCount(env, 20, 7); actual != expected || amount.check() != nil {
			t.Errorf("features: %s is %d of 20, expected %d", amount, actual, expected)
		}
	}
	for _, amount := range []featureAmount{"-1", "sqrt", "150%", "1e30"} {
		if amount.check() == nil {
			t.Errorf("features: %s was accepted", amount)
		}
	}
}

func TestClassWeightsSetThePrior(t *testing.T) {
	d := fixture.SingleFeatureDataset(make([]float64, 9), table.Strings("y", []string{"a", "a", "a", "a", "a", "a", "b", "b", "b"}), table.Classification, 1)
	for _, use := range []string{"extra-trees", "decision-tree", "gradient-boosting, rounds: 5"} {
		for options, expected := range map[string]float64{"balanced: false": 0.25, "balanced: true": 0.5, "weights: {b: 9}": 0.75} {
			out, _, _, err := fixture.FitAndApply(t, "{use: "+use+", "+options+"}", d)
			if err != nil || math.Abs(out.Prediction.Confidence.Data[1]-expected) > 1e-6 {
				t.Errorf("%s, %s: %v, %v; expected %v", use, options, out.Prediction, err, expected)
			}
		}
	}
}

func TestAbsoluteLossIgnoresAnOutlier(t *testing.T) {
	d := makeStepDataset(table.Regression, 5, 9)
	d.Column("y").Values[3] = 1e6
	out, _, _, err := fixture.FitAndApply(t, "{use: gradient-boosting, loss: absolute}", d)
	if err != nil || math.Abs(out.Prediction.Y[0]-5) > 1 {
		t.Errorf("predicted %v, %v; expected about 5", out.Prediction, err)
	}
}

func TestDecisionTreeReportsRules(t *testing.T) {
	nan := math.NaN()
	y := table.Numbers("y", []float64{1, 1, 2, 2, 3, 3, 50, 50, 50})
	d := fixture.SingleFeatureDataset([]float64{0.1, 0.1, 0.3, 0.3, 0.6, nan, 0.3, 0.3, 0.3}, y, table.Regression, 1)
	d = d.With(table.Derived{Column: table.Strings("rock", []string{"sand", "silt", "sand", "silt", "sand", "silt", "coal", "coal", "coal"})})
	_, _, report, err := fixture.FitAndApply(t, "{use: decision-tree}", d)
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	rules := report.Table("rules")
	for i := range rules.Len() {
		actual = append(actual, fmt.Sprint(rules.Column("conditions").String(i), ": ", rules.Column("predicted").Values[i], " ", rules.Column("support").Values[i]))
	}
	slices.Sort(actual)
	expected := []string{
		"rock in {coal}: 50 0.25", "rock in {sand, silt} and (x > 0.45 or missing): 3 0.25",
		"rock in {sand, silt} and 0.2 < x <= 0.45: 2 0.25", "rock in {sand, silt} and x <= 0.2: 1 0.25",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("rules %q, expected %q", actual, expected)
	}
}
