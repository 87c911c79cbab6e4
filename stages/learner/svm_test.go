package learner_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/runner/stage"
	"assay/runner/stage/stagetest"
	_ "assay/stages"
	"assay/table"
)

func decodeSVM(t *testing.T, text string) stage.Learner {
	t.Helper()
	learner, err := stagetest.Decode[stage.Learner](text)
	if err != nil {
		t.Fatal(err)
	}
	return learner
}

// newSVMExamples has overlapping classes, of which the second is rare and the third absent.
func newSVMExamples(task table.Task) *stage.Examples {
	ex := &stage.Examples{Task: task, Features: []string{"a", "b"}, X: learn.NewMatrix(40, 2), Y: make([]float64, 40)}
	for i := range ex.Y {
		if i%5 == 0 {
			ex.Y[i] = 1
		}
		copy(ex.X.Row(i), []float64{math.Sin(float64(i)) + ex.Y[i]/2, math.Cos(float64(i * i))})
	}
	if task == table.Classification {
		ex.Classes = []string{"water", "oil", "gas"}
	}
	ex.UnlabelledX = ex.X
	return ex
}

func fitAndPredictSVM(t *testing.T, learner stage.Learner, ex *stage.Examples, report *stage.Report) learn.Prediction {
	t.Helper()
	model, err := learner.Learn(stage.NewEnv(t.Context(), 1, report), ex)
	if err != nil {
		t.Fatal(err)
	}
	var loaded stage.Saved[stage.Model]
	data, err := stage.Marshal(stage.Saved[stage.Model]{Value: model})
	if err == nil {
		err = stage.Unmarshal(data, &loaded)
	}
	if err != nil {
		t.Fatal(err)
	}
	out, err := loaded.Value.Predict(t.Context(), ex.X)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestSVMRefitFollowsItsSetters(t *testing.T) {
	for text, task := range map[string]table.Task{
		"{use: svr, gamma: 1, c: 1, epsilon: 0.1}":                table.Regression,
		"{use: svc, gamma: 1, balanced: true, weights: {oil: 2}}": table.Classification,
	} {
		learner, ex, env := decodeSVM(t, text), newSVMExamples(task), stage.NewEnv(t.Context(), 1, nil)
		newRefit, err := learner.(stage.Preparer).Prepare(env, ex, ex.X)
		if err != nil {
			t.Fatal(err)
		}
		refit, last := newRefit(), fitAndPredictSVM(t, learner, ex, nil)
		for _, path := range []string{"c", "gamma", "epsilon", "weights.oil"} {
			set, _ := stage.NewNumericSetter(learner, path)
			if set == nil {
				if path == "c" || path == "gamma" {
					t.Errorf("%s has no setter for %s", text, path)
				}
				continue
			}
			set(0.3)
			expected := fitAndPredictSVM(t, learner, ex, nil)
			actual := learn.Prediction{Y: make([]float64, ex.X.Rows), Confidence: expected.Confidence}
			actual.Confidence.Data = slices.Repeat([]float64{9}, len(expected.Confidence.Data))
			if err := refit(env, learner, actual); err != nil || !slices.Equal(actual.Y, expected.Y) || !slices.Equal(actual.Confidence.Data, expected.Confidence.Data) {
				t.Errorf("%s: after %s the refit differs, error %v", text, path, err)
			}
			if reflect.DeepEqual(expected, last) {
				t.Errorf("%s: %s changed nothing", text, path)
			}
			last = expected
		}
	}
}

func TestSVCWeightsFavourTheRareClass(t *testing.T) {
	ex := newSVMExamples(table.Classification)
	plain := fitAndPredictSVM(t, decodeSVM(t, "{use: svc}"), ex, nil)
	balanced := fitAndPredictSVM(t, decodeSVM(t, "{use: svc, balanced: true}"), ex, nil)
	named := fitAndPredictSVM(t, decodeSVM(t, "{use: svc, weights: {water: 0.625, oil: 2.5}}"), ex, nil)
	if floats.Sum(balanced.Y) <= floats.Sum(plain.Y) || !reflect.DeepEqual(balanced, named) {
		t.Errorf("plain %v, balanced %v, named %v", plain.Y, balanced.Y, named.Y)
	}
}

func TestSVMNotes(t *testing.T) {
	ex := newSVMExamples(table.Classification)
	for text, expected := range map[string]string{"{use: svc, kernel: linear, c: 1e12}": "iteration cap", "{use: s3vm}": "no unlabelled rows"} {
		var report stage.Report
		fitAndPredictSVM(t, decodeSVM(t, text), ex.WithoutUnlabelled(), &report)
		if len(report.Notes) != 1 || !strings.Contains(report.Notes[0], expected) {
			t.Errorf("%s: notes %q", text, report.Notes)
		}
	}
}

func TestSVMErrorsNameTheCause(t *testing.T) {
	wild := newSVMExamples(table.Classification)
	wild.UnlabelledX = learn.FromRows([][]float64{{0, 1e30}})
	for _, c := range []struct {
		options  string
		ex       *stage.Examples
		expected string
	}{
		{"{use: svc, weights: {oli: 2}}", wild, `"oli"; the classes are water, oil, gas`},
		{"{use: s3vm}", wild, `feature "b" spreads`},
		{"{use: svc}", wild.TakeRows(nil), "at least one labelled row"},
	} {
		if _, err := decodeSVM(t, c.options).Learn(stage.NewEnv(t.Context(), 1, nil), c.ex); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: error %v, expected %q", c.options, err, c.expected)
		}
	}
}

func TestSVRDefaultsFollowTheScaleOfTheTarget(t *testing.T) {
	ex := newSVMExamples(table.Regression)
	expected := fitAndPredictSVM(t, decodeSVM(t, "{use: svr}"), ex, nil).Y
	for _, factor := range []float64{1e-6, 0.01, 1e4} {
		scaled := *ex
		scaled.Y = floats.ScaleTo(make([]float64, len(ex.Y)), factor, ex.Y)
		actual := fitAndPredictSVM(t, decodeSVM(t, "{use: svr}"), &scaled, nil).Y
		floats.Scale(1/factor, actual)
		if !floats.EqualApprox(actual, expected, 0.01) {
			t.Errorf("target × %g: predictions / factor are %v, expected %v", factor, actual, expected)
		}
	}
}
