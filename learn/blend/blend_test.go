package blend

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
)

// Independent errors with variances 1, 3 and 1000 have the optimal weights 3/4, 1/4 and about 0.
func TestGreedyWeightsApproachTheOptimum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var residuals []learn.Matrix
	for _, variance := range []float64{1, 3, 1000} {
		member := learn.NewMatrix(20_000, 1)
		for i := range member.Data {
			member.Data[i] = math.Sqrt(variance) * rng.NormFloat64()
		}
		residuals = append(residuals, member)
	}
	if weights := SelectGreedy(residuals, 100); !floats.EqualApprox(weights, []float64{0.75, 0.25, 0}, 0.021) {
		t.Errorf("the weights are %v", weights)
	}
	if weights := SelectBagged(residuals, 0.02, rng); !floats.EqualApprox(weights, []float64{0.75, 0.25, 0}, 0.021) {
		t.Errorf("the bagged weights are %v", weights)
	}
}

// The fixture comes from scikit-learn, by testdata/oracle.py.
func TestCalibrationAgreesWithScikitLearn(t *testing.T) {
	var fixture struct{ Scores, Actual, Queries, Isotonic, Sigmoid []float64 }
	data, err := os.ReadFile("testdata/oracle.json")
	if err != nil || json.Unmarshal(data, &fixture) != nil {
		t.Fatal("cannot read the fixture", err)
	}
	toConfidence := func(scores []float64) learn.Matrix {
		m := learn.NewMatrix(len(scores), 2)
		for i, score := range scores {
			m.Row(i)[0], m.Row(i)[1] = 1-score, score
		}
		return m
	}
	for _, c := range []struct {
		calibration *Calibration
		expected    []float64
		tolerance   float64
	}{
		{FitIsotonic(toConfidence(fixture.Scores), fixture.Actual), fixture.Isotonic, 1e-5},
		// The prior and confidenceFloor move the probabilities a little.
		{FitSoftmax(t.Context(), toConfidence(fixture.Scores), fixture.Actual, true), fixture.Sigmoid, 0.005},
	} {
		actual := c.calibration.Apply(toConfidence(fixture.Queries)).Confidence.TakeCols([]int{1}).Data
		if !floats.EqualApprox(actual, c.expected, c.tolerance) {
			t.Errorf("got %v, expected %v", actual, c.expected)
		}
	}
}
