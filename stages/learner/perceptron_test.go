package learner

import (
	"math"
	"slices"
	"testing"

	"assay/runner/stage"
	"assay/stages/internal/fixture"
)

func TestPerceptronEpochsByRate(t *testing.T) {
	d := fixture.LoadMineWater(t)
	d = d.WithFeatures(d.Features[1:])
	for rate, expected := range map[float64]float64{0.01: 198, 0.05: 128, 0.1: 161, 0.2: 184, 1: 197} {
		const starts = 1000
		mean := 0.0
		for seed := range uint64(starts) {
			report := &stage.Report{}
			fitted, err := stage.Step{Options: &Perceptron{Rate: rate, Epochs: 2000}}.Fit(stage.NewEnv(t.Context(), seed, report), stage.Data{Dataset: d}, nil)
			if err != nil {
				t.Fatal(err)
			}
			epochs, _ := report.Metric("epochs")
			if converged, _ := report.Metric("converged"); converged != 1 || !slices.Equal(fitted.Prediction.Y, []float64{0, 1, 2, 3}) {
				t.Fatalf("rate %v, start %d: %v after %v epochs", rate, seed, fitted.Prediction.Y, epochs)
			}
			mean += epochs / starts
		}
		if math.Abs(mean/expected-1) > 0.06 {
			t.Errorf("rate %v: %v epochs, expected about %v", rate, mean, expected)
		}
	}
}

func TestPerceptronReportsNonConvergence(t *testing.T) {
	_, report := fixture.FitStage(t, &Perceptron{Rate: 0.1, Epochs: 7}, fixture.GenerateDataset(1, 50, 0, 5, fixture.DrawPatches))
	curve := report.Table("errors")
	if converged, ok := report.Metric("converged"); !ok || converged != 0 || len(report.Notes) != 1 ||
		curve.Column("epoch").Values[6] != 7 || slices.Contains(curve.Column("errors").Values, 0) {
		t.Errorf("got %+v and %q", report, curve.Records())
	}
}
