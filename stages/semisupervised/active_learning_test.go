package semisupervised

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay/learn/fold"
	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
)

func drawHalfPlanes(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
	x := []float64{rng.NormFloat64(), rng.NormFloat64()}
	if x[0]+x[1] > 0 {
		return x, 1
	}
	return x, 0
}

// fitAfterNormalize fits a learner whose inner folds rebuild their rows from the split.
func fitAfterNormalize(t *testing.T, options any, split *table.Dataset) (stage.Fitted, error) {
	t.Helper()
	env := stage.NewEnv(t.Context(), 1, &stage.Report{})
	history := &stage.History{Split: split, Steps: []stage.Step{{Name: "scale", Options: fixture.DecodeOptions(t, "{use: normalize}")}}}
	d, _, err := history.Replay(env)
	if err != nil {
		t.Fatal(err)
	}
	return stage.Step{Options: options}.Fit(env, stage.Data{Dataset: d}, history)
}

// flipLabels returns d with the other class in the rows that shouldFlip selects.
func flipLabels(d *table.Dataset, shouldFlip func(table.Row) bool) *table.Dataset {
	d = d.Take(fold.Sequence(d.Len()))
	for i, row := range d.Rows {
		if values := d.Column(d.Target).Values; shouldFlip(row) {
			values[i] = 1 - values[i]
		}
	}
	return d
}

func TestActiveLearningDependsOnNoLabelBeyondItsBudget(t *testing.T) {
	const initialCount, labelBudget = 10, 33
	d := fixture.GenerateDataset(1, initialCount, 200, 50, drawHalfPlanes)
	for _, learner := range []string{
		"{use: extra-trees, trees: 10}",
		"{use: tune, learner: knn, search: grid, space: {k: {values: [1, 3, 5]}}}",
		"{use: label-spreading, learner: knn, repeats: 1}",
	} {
		options := fixture.DecodeOptions(t, "{use: active-learning, budget: %d, learner: %s}", labelBudget, learner)
		fit := func(d *table.Dataset) (revealed []int32, serialized []byte) {
			fitted, err := fitAfterNormalize(t, options, d)
			if err == nil {
				serialized, err = stage.Marshal([]any{fitted.Revealed, fitted.Predictor, fitted.Prediction.Prediction})
			}
			if err != nil {
				t.Fatal(err)
			}
			return fitted.Revealed, serialized
		}
		revealed, expected := fit(d)
		if len(revealed) != labelBudget-initialCount {
			t.Errorf("%s: %d labels were revealed", learner, len(revealed))
		}
		isWithheld := func(row table.Row) bool { return row.Role != table.Labelled && !slices.Contains(revealed, row.ID) }
		if _, actual := fit(flipLabels(d, isWithheld)); !bytes.Equal(actual, expected) {
			t.Errorf("%s: the result depends on test labels, or on hidden labels that were not requested", learner)
		}
		isLastRequest := func(row table.Row) bool { return row.ID == revealed[len(revealed)-1] }
		if _, actual := fit(flipLabels(d, isLastRequest)); bytes.Equal(actual, expected) {
			t.Errorf("%s: the result ignores the last label that was requested", learner)
		}
	}
}

// scriptedLearner requests the given candidates in every round, and records the most labels that it saw.
type scriptedLearner struct {
	*ActiveLearning
	requests      []int
	maxLabelCount int
}

func (s *scriptedLearner) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	source := train.Source()
	visible := slices.DeleteFunc(fold.Sequence(source.Len()), source.Column(source.Target).Missing)
	s.maxLabelCount = max(s.maxLabelCount, len(train.Y), len(visible))
	return s.ActiveLearning.Learn(env, train)
}

func (s *scriptedLearner) Query(*stage.Env, *stage.Predictor, stage.Pool, int) ([]int, error) {
	return s.requests, nil
}

func TestRunnerRejectsRequestsBeyondTheBudget(t *testing.T) {
	d := fixture.GenerateDataset(1, 10, 100, 20, drawHalfPlanes)
	for expected, requests := range map[string][]int{
		"requested 4 labels, but 18 of the budget of 20 are spent": {0, 1, 2, 3},
		"candidate 100 of 100": {100},
		"candidate -1 of 100":  {-1},
		"candidate 7 of 100":   {7, 7},
		"requested 0 labels":   nil,
	} {
		learner := &scriptedLearner{ActiveLearning: fixture.DecodeOptions(t, "{use: active-learning, budget: 20, learner: knn}").(*ActiveLearning), requests: requests}
		if _, err := fitAfterNormalize(t, learner, d); err == nil || !strings.Contains(err.Error(), expected) || learner.maxLabelCount > 20 {
			t.Errorf("got %v after %d labels, expected %q", err, learner.maxLabelCount, expected)
		}
	}
}

func TestActiveLearningBeatsRandomLabels(t *testing.T) {
	d := fixture.GenerateDataset(2, 10, 1000, 1000, drawHalfPlanes)
	fitted, _ := fixture.FitStage(t, fixture.DecodeOptions(t, "{use: active-learning, budget: 60, learner: logistic-regression}"), d)
	actual, _ := d.Classes(d.Where(table.Test), nil)
	errorCounts := map[bool]int{}
	for _, checkpoint := range fitted.Prediction.Curve {
		for i, y := range actual {
			if checkpoint.LabelCount == 60 && checkpoint.Prediction.Y[i] != y {
				errorCounts[checkpoint.IsRandom]++
			}
		}
	}
	if len(fitted.Prediction.Curve) != 12 || 3*errorCounts[false] >= 2*errorCounts[true] {
		t.Errorf("%d checkpoints; %d errors with chosen labels and %d with random ones", len(fitted.Prediction.Curve), errorCounts[false], errorCounts[true])
	}
}
