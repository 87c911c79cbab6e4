package ensemble_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay/learn/metric"
	"assay/runner/stage"
	_ "assay/stages"
	"assay/stages/internal/fixture"
	"assay/table"
)

// fitAndScore returns the metric on the test rows, and the learner's report.
func fitAndScore(t *testing.T, options, metricName string, d *table.Dataset) (float64, *stage.Report) {
	t.Helper()
	fitted, report := fixture.FitStage(t, fixture.DecodeOptions(t, "%s", options), d)
	actual, classes, err := d.Targets(d.Where(table.Test), fitted.Prediction.Classes)
	if err != nil {
		t.Fatal(err)
	}
	return metric.NewScorer(actual, len(classes)).Score(metric.ByName(metricName), fitted.Prediction.Prediction), report
}

// drawSmooth draws a target whose noise has a standard deviation of 0.1.
func drawSmooth(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
	x := []float64{rng.NormFloat64(), 1000 * rng.NormFloat64(), rng.NormFloat64()}
	return x, math.Sin(x[0]) + x[1]/1000 + 0.1*rng.NormFloat64()
}

func TestAutoApproachesTheNoiseAndReportsItsWeights(t *testing.T) {
	rmse, report := fitAndScore(t, "auto", "rmse", fixture.GenerateDataset(1, 150, 0, 500, drawSmooth))
	leaderboard := report.Table("leaderboard")
	total := 0.0
	for i, weight := range leaderboard.Column("weight").Values[1:] {
		total += weight
		if status := leaderboard.Column("status").String(i + 1); strings.HasPrefix(status, "failed") {
			t.Errorf("%s %s", leaderboard.Column("candidate").String(i+1), status)
		}
		fixture.DecodeOptions(t, "%s", leaderboard.Column("options").String(i+1))
	}
	if rmse > 0.13 || math.Abs(total-1) > 1e-9 {
		t.Errorf("the RMSE is %v, and the weights sum to %v", rmse, total)
	}
}

func TestAutoScoresAtChanceOnNoise(t *testing.T) {
	d := fixture.GenerateDataset(2, 120, 0, 2000, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		return []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}, float64(rng.IntN(2))
	})
	accuracy, _ := fitAndScore(t, "auto", "accuracy", d)
	logLoss, _ := fitAndScore(t, "auto", "log_loss", d)
	if math.Abs(accuracy-0.5) > 0.04 || logLoss > math.Ln2+0.04 {
		t.Errorf("the accuracy is %v, and the log loss %v", accuracy, logLoss)
	}
}

func TestAutoTakesEmptyColumnsAndUnusualText(t *testing.T) {
	d := fixture.GenerateDataset(3, 60, 0, 20, drawSmooth)
	identifiers, rocks := make([]string, d.Len()), make([]string, d.Len())
	for i := range identifiers {
		identifiers[i], rocks[i] = fmt.Sprint("S", i), []string{`a: "b", {c}`, "砂岩 #1", "", "007", "null"}[i%5]
	}
	d = d.With(table.Derived{Column: table.Strings("id: [x]", identifiers)}, table.Derived{Column: table.Strings("rock", rocks)},
		table.Derived{Column: table.Numbers("empty", slices.Repeat([]float64{math.NaN()}, d.Len()))})
	rmse, report := fitAndScore(t, "auto", "rmse", d)
	statuses := strings.Join(report.Table("leaderboard").Column("status").Levels, "; ")
	if rmse > 0.4 || strings.Contains(statuses, "failed") {
		t.Errorf("the RMSE is %v, and the statuses are %s", rmse, statuses)
	}
}

func TestEnsembleMembersKeepTheirOwnPreprocessing(t *testing.T) {
	d := fixture.GenerateDataset(4, 200, 0, 500, drawSmooth)
	const pipeline = "{use: pipeline, stages: [{use: normalize, target: true}], learner: {use: svr, c: 10, epsilon: 0.01}}"
	unscaled, _ := fitAndScore(t, "knn", "rmse", d)
	scaled, _ := fitAndScore(t, pipeline, "rmse", d)
	// The error of a mean is at most the mean of the errors.
	for method, limit := range map[string]float64{"greedy": 1.05 * scaled, "stack": 1.05 * scaled, "mean": (scaled + unscaled) / 2} {
		rmse, _ := fitAndScore(t, "{use: ensemble, method: "+method+", learners: [knn, "+pipeline+"]}", "rmse", d)
		if rmse > limit || scaled > unscaled/2 {
			t.Errorf("%s: the RMSE is %v, and those of the members are %v and %v", method, rmse, unscaled, scaled)
		}
	}
}

func TestCalibrationLowersTheLogLoss(t *testing.T) {
	d := fixture.GenerateDataset(5, 600, 0, 2000, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		class := float64(rng.IntN(2))
		return []float64{class + rng.NormFloat64()}, class
	})
	// The true probabilities have a log loss of 0.58.
	for _, method := range []string{"sigmoid", "temperature", "isotonic"} {
		if logLoss, _ := fitAndScore(t, "{use: calibrate, learner: knn, method: "+method+"}", "log_loss", d); logLoss > 0.66 {
			t.Errorf("%s: the log loss is %v", method, logLoss)
		}
	}
}

func TestLogTargetPredictsTheMeanInTheTargetsUnits(t *testing.T) {
	d := fixture.GenerateDataset(6, 2000, 0, 4000, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		x := rng.Float64()
		return []float64{x}, math.Exp(3*x + 0.5*rng.NormFloat64())
	})
	const options = "{use: log-target, learner: linear-regression}"
	// The targets have a mean of 7.2. Their conditional median is 0.85 lower on average.
	for _, text := range []string{options, "{use: pipeline, stages: [{use: normalize, method: zscore, target: true}], learner: " + options + "}"} {
		if bias, _ := fitAndScore(t, text, "bias", d); math.Abs(bias) > 0.3 {
			t.Errorf("%s: the bias is %v", text, bias)
		}
	}
	_, err := fixture.CollectReport(t, options, stage.Data{Dataset: fixture.GenerateDataset(1, 20, 0, 5, drawSmooth)})
	if err == nil || !strings.Contains(err.Error(), "needs a target > 0, got -") {
		t.Errorf("a negative target: got error %v", err)
	}
}

func TestAutoFindsTheRelevantFeaturesAmongMany(t *testing.T) {
	d := fixture.GenerateDataset(7, 150, 0, 1000, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		x := make([]float64, 12)
		for j := range x {
			x[j] = rng.NormFloat64()
		}
		return x, max(0, math.Copysign(1, x[0]*x[1]))
	})
	unscaled, _ := fitAndScore(t, "kernel-ridge", "accuracy", d)
	for _, options := range []string{"{use: kernel-ridge, relevance_rows: 150}", "auto"} {
		if accuracy, _ := fitAndScore(t, options, "accuracy", d); accuracy < max(0.88, unscaled+0.1) {
			t.Errorf("%s: the accuracy is %v, against %v with no learnt scales", options, accuracy, unscaled)
		}
	}
}

func TestAutoSpreadsLabelsOnlyIfThereAreUnlabelledRows(t *testing.T) {
	drawRings := func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		y := float64(rng.IntN(2))
		radius, angle := 1+0.6*y+0.05*rng.NormFloat64(), 2*math.Pi*rng.Float64()
		return []float64{radius * math.Cos(angle), radius * math.Sin(angle)}, y
	}
	for _, unlabelledCount := range []int{0, 500} {
		fitted, report := fixture.FitStage(t, fixture.DecodeOptions(t, "{use: auto, effort: 1}"), fixture.GenerateDataset(1, 20, unlabelledCount, 10, drawRings))
		leaderboard := report.Table("leaderboard")
		if isBest := leaderboard.Column("candidate").String(1) == "label spreading"; isBest != (unlabelledCount > 0) || fitted.Prediction.Supervised != nil {
			t.Errorf("%d unlabelled rows: got %q", unlabelledCount, leaderboard.Records())
		}
	}
}
