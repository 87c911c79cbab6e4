package semisupervised

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"assay/stages/internal/fixture"
	"assay/table"
)

// drawRings draws two concentric rings, with features in very different units.
func drawRings(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
	y := float64(rng.IntN(2))
	radius, angle := 1+0.6*y+0.05*rng.NormFloat64(), 2*math.Pi*rng.Float64()
	return []float64{1000 * radius * math.Cos(angle), radius * math.Sin(angle)}, y
}

func TestLabelSpreadingKeepsAHelpfulGraphWithTwentyLabels(t *testing.T) {
	d := fixture.GenerateDataset(1, 20, 600, 300, drawRings)
	fitted, report := fixture.FitStage(t, fixture.DecodeOptions(t, "{use: label-spreading}"), d)
	if with, supervised := computeAccuracies(d, fitted); with < 0.97 || supervised > 0.9 {
		t.Errorf("got %v against %v: %q", with, supervised, report.Table("guard").Records())
	}
}

func TestLabelSpreadingDropsAHarmfulGraph(t *testing.T) {
	d := fixture.GenerateDataset(1, 60, 400, 100, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		x := make([]float64, 20)
		for j := range x {
			x[j] = rng.Float64()
		}
		return x, math.Round(x[0])
	})
	fitted, report := fixture.FitStage(t, fixture.DecodeOptions(t, "{use: label-spreading, learner: decision-tree}"), d)
	if p := fitted.Prediction; !slices.Equal(p.Confidence.Data, p.Supervised.Confidence.Data) {
		t.Errorf("the model is not that of the labelled rows alone: %q", report.Table("guard").Records())
	}
}
