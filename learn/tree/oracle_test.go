package tree_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"assay/learn"
	"assay/learn/boost"
	"assay/learn/fold"
	"assay/learn/forest"
	"assay/learn/tree"
)

type oracleCase struct {
	shape
	Quantile                            float64
	Scores, Outputs, Splits, Gain, SHAP []float64
}

func readOracle(t *testing.T) (cases struct{ Quality, Tree, Boost, Pinball []oracleCase }) {
	t.Helper()
	err := json.Unmarshal(must(os.ReadFile("testdata/oracle.json")), &cases)
	if err != nil || min(len(cases.Quality), len(cases.Tree), len(cases.Boost), len(cases.Pinball)) == 0 {
		t.Fatalf("cannot read the fixture: %v", err)
	}
	return cases
}

// selectOracleRows returns the rows that fit_and_predict in testdata/oracle.py predicts.
func (c oracleCase) selectOracleRows(d examples) learn.Matrix {
	if c.Missing > 0 {
		return d.X.Slice(0, c.Test)
	}
	return d.xTest
}

// measureQuality returns accuracy, or RMSE over the targets' standard deviation.
func measureQuality(p learn.Prediction, y []float64) float64 {
	if p.Confidence.Cols == 0 {
		return floats.Distance(p.Y, y, 2) / math.Sqrt(float64(len(y))) / stat.PopStdDev(y, nil)
	}
	correctCount := 0.0
	for i := range y {
		if p.Y[i] == y[i] {
			correctCount++
		}
	}
	return correctCount / float64(len(y))
}

func TestQualityIsWithinAPointOfScikitLearnAndXGBoost(t *testing.T) {
	for _, c := range readOracle(t).Quality {
		t.Run(c.String(), func(t *testing.T) {
			scores := make([]float64, len(fitterNames))
			for draw := range uint64(10) {
				s := c.shape
				s.Seed += 100 * draw
				d := s.generateData()
				for i, fit := range newDefaultFitters(50) {
					scores[i] += measureQuality(fitAndPredict(t, fit, d.Data, d.xTest), d.yTest) / 10
				}
			}
			assertClose(t, "forest, extra trees and boosting", scores, c.Scores, 0.01)
		})
	}
}

func TestOneTreeEqualsScikitLearn(t *testing.T) {
	for _, c := range readOracle(t).Tree {
		t.Run(c.String(), func(t *testing.T) {
			d, o := c.generateData(), forest.Options{Trees: 1, Depth: 3, Features: c.Cols, MinSplit: 80, MinLeaf: 30}
			m := must(newForestFitter(o)(t.Context(), d.Data)).(*forest.Model)
			assertClose(t, "outputs", getOutputs(must(m.Predict(t.Context(), c.selectOracleRows(d)))), c.Outputs, 1e-6)
			assertClose(t, "gain", m.Importance.Gain, c.Gain, 1e-5)
		})
	}
}

func TestBoostingEqualsXGBoost(t *testing.T) {
	fit := newBoostFitter(boost.Options{Rounds: 8, Penalties: tree.Penalties{Depth: 3, Rate: 0.4, Lambda: 2, MinChildWeight: 3, MinGain: 0.02}})
	for _, c := range readOracle(t).Boost {
		t.Run(c.String(), func(t *testing.T) {
			d := c.generateData()
			m := must(fit(t.Context(), d.Data)).(*boost.Model)
			assertClose(t, "outputs", getOutputs(must(m.Predict(t.Context(), c.selectOracleRows(d)))), c.Outputs, 1e-5)
			assertClose(t, "gain", m.Importance.Gain, c.Gain, 1e-4)
			assertClose(t, "SHAP values", must(m.Explain(t.Context(), d.X.Slice(0, 5), fold.Sequence(c.Cols), c.Cols)).Values.Data, c.SHAP, 1e-5)
			for j, expected := range c.Splits {
				if actual := m.Importance.Splits[j]; actual != int(expected) {
					t.Errorf("column %d has %d splits, expected %v", j, actual, expected)
				}
			}
		})
	}
}

func TestQuantileLossAgreesWithScikitLearn(t *testing.T) {
	for _, c := range readOracle(t).Pinball {
		d := c.generateData()
		fit := newBoostFitter(boost.Options{Rounds: 100, Quantile: c.Quantile, Penalties: tree.Penalties{Depth: 4, Rate: 0.1, MinChildWeight: 20}})
		var loss, coverage float64
		for i, predicted := range fitAndPredict(t, fit, d.Data, d.xTest).Y {
			residual := d.yTest[i] - predicted
			loss += max(c.Quantile*residual, (c.Quantile-1)*residual) / float64(c.Test)
			if residual < 0 {
				coverage += 1 / float64(c.Test)
			}
		}
		if math.Abs(loss/c.Scores[0]-1) > 0.05 || math.Abs(coverage-c.Scores[1]) > 0.025 {
			t.Errorf("quantile %v: loss %v and coverage %v, expected %v", c.Quantile, loss, coverage, c.Scores)
		}
	}
}
