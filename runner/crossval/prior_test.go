package crossval_test

import (
	"slices"
	"testing"

	"assay/runner/crossval"
	"assay/runner/stage"
)

func TestFoldsKeepThePriorOfAllRealLabelledRows(t *testing.T) {
	// Class 1 has 4 of the 16 labelled rows: three in the first group, and one in the second.
	d := newDataset("group")
	clear(d.Column("y").Values)
	copy(d.Column("y").Values, []float64{1, 1, 1, 0, 1})
	env, split, recorder := stage.NewEnv(t.Context(), 1, nil), stage.Data{Dataset: d}, &foldRecorder{}
	step := stage.Step{Name: "chain", Options: &chainResampler{}}
	fitted, err := step.Fit(env, split, nil)
	if err != nil {
		t.Fatal(err)
	}
	resampled, err := step.Apply(env, split, fitted)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := (stage.Step{Options: recorder}).Fit(env, resampled, &stage.History{Split: d, Steps: []stage.Step{step}}); err != nil {
		t.Fatal(err)
	}
	ex, err := stage.NewExamples(resampled.Dataset, recorder)
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range append(recorder.refitted, crossval.HoldOut(ex, []int{0, 1, 2})) {
		if prior := f.Train.EstimatePrior(); !slices.Equal(prior, []float64{0.75, 0.25}) {
			t.Errorf("fold %d has the prior %v, expected [0.75 0.25]", i, prior)
		}
	}
}
