package assay_test

import (
	"math"
	"testing"

	"assay"
	"assay/internal/testfiles"
)

// The expected values were computed independently, from the two Oregon files.
func TestPersistenceOfTheOregonDroughtScore(t *testing.T) {
	t.Setenv("ASSAY_DATA", testfiles.Require(t, "data"))
	options := assay.Options{Out: t.TempDir(), NoCache: true}
	options.Set = []string{"ahead.horizon=[1, 2, 4, 6]", "model={use: persistence}", "outputs={figures: [], models: false}"}
	outcome, err := assay.Run(t.Context(), "configs/examples/drought-forecast.yaml", options)
	if err != nil {
		t.Fatal(err)
	}
	a := outcome.Analysis
	for metric, expected := range map[string][]float64{"mae": {0.080, 0.155, 0.283, 0.396}, "rmse": {0.195, 0.294, 0.447, 0.567}} {
		for i, c := range a.Cells {
			for _, name := range []string{metric, "persistence_" + metric} {
				if actual := a.FindSeries(c.Cell, "score", name).Mean; math.Abs(actual-expected[i]) > 0.0005 {
					t.Errorf("%s at %s: got %v, expected %v", name, c.Label(), actual, expected[i])
				}
			}
		}
	}
}

func TestForecastExampleRunsOnGeneratedData(t *testing.T) {
	options := assay.Options{Out: t.TempDir(), NoCache: true}
	options.Profiles, options.Set = []string{"demo"}, []string{"outputs.figures=[svg]"}
	outcome, err := assay.Run(t.Context(), "configs/examples/drought-forecast.yaml", options)
	if err != nil || outcome.Failures != nil || outcome.Warnings != nil || outcome.Analysis.HasLeaks() {
		t.Fatalf("error %v, outcome %+v", err, outcome)
	}
}
