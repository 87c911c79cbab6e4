package preprocess

import (
	"math"
	"slices"
	"testing"

	"assay/stages/internal/fixture"
)

// The references come from NumPy and SciPy, with other random starts.
func TestPerceptronSeparableIons(t *testing.T) {
	out, report := applyReduction(t, "method: exhaustive, learner: perceptron, starts: 50, folds: 2", fixture.LoadMineWater(t))
	expected := map[string]float64{
		"Na, Ca, Mg, Cl, SO4, HCO3": 1, "Ca, Mg, Cl, SO4, HCO3": 1, "Na, Mg, Cl, SO4, HCO3": 1,
		"Na, Ca, Cl, SO4, HCO3": 0.03, "Na, Ca, Mg, Cl, HCO3": 0,
	}
	subsets := report.Table("subsets")
	for i := range subsets.Len() {
		ions, verdict := subsets.Column("features").String(i), subsets.Column("separable").String(i)
		fraction, separable := expected[ions]
		if actual := subsets.Column("converged").Values[i]; verdict == "unknown" || (verdict == "yes") != separable || math.Abs(actual-fraction) > 0.08 {
			t.Errorf("%s: separable is %s, and %v converge", ions, verdict, actual)
		}
	}
	if subsets.Len() != 63 || slices.Contains(out.Features, "Na") || len(out.Features) != 5 {
		t.Errorf("kept %v of %d subsets", out.Features, subsets.Len())
	}
}
