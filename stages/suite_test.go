package stages_test

import (
	"slices"
	"strings"
	"testing"

	"assay/runner/config"
	"assay/runner/stage"
	"assay/runner/stage/stagetest"
	_ "assay/stages"
)

// A stage is checked under its defaults, unless it has an entry here. Keep the entries sorted.
var suiteOptions = map[string][]string{
	"auto": {"effort: 1"},

	"active-learning": nil, // It reads hidden labels by design. Its own package tests which.

	"aggregate": {}, // It must stand before the split.

	"anomaly": {}, // It needs dates, as forecast, persistence and spi do. stages/forecast_test.go checks them.

	"attribute-reduce": {"method: rough-set", "method: importance", "method: exhaustive, learner: knn"},
	"co-train": {
		"learners: knn", "learners: knn, guard: false",
		"method: edited, learners: s3vm, final: svc, guard: false",
		"method: enhanced, learners: [{use: random-forest, trees: 10}, knn], threshold: 0.7, guard: false",
		"method: enhanced, learners: knn, views: halves, threshold: 0.7, guard: false, score_on: test",
	},

	"calibrate": {"learner: svc", "learner: knn, method: isotonic"},

	"command": nil, // Its own package runs the suite, with a program.

	"columns": {"drop: [c]"},

	"derive": {"columns: {d: a * b}"},

	"encode": {"method: one-hot", "method: ordinal"},

	"ensemble": {"learners: [knn, {use: pipeline, stages: [normalize], learner: knn}]", "learners: [knn, {use: knn, k: 1}], method: stack"},

	"filter": {"where: c > -1 or c < -30"},

	"forecast": {},

	"extra-trees": {"trees: 10"},

	"gradient-boosting": {"rounds: 10", "rounds: 20, early_stopping: 3, subsample: 0.7, features: 0.5", "rounds: 10, loss: absolute"},

	"harmonics": {"column: a, period: 3"},

	"impute": {"method: median", "method: mean"},

	"log-target": nil, // The suite's target is not positive. Its own package tests it.

	"label-spreading": {"learner: knn", "guard: false"},

	"normalize": {"method: minmax", "method: zscore", "method: robust", "method: quantile, distribution: normal", "method: power", "target: true"},

	"pca": {"components: 2"},

	"perceptron": {"epochs: 20"},

	"persistence": {},

	"pipeline": {"stages: [encode, impute, normalize], learner: linear-regression"},

	"random-forest": {"trees: 10"},

	"shift": {"rows: [1, -2], stats: [value, diff, gradient]"},

	"spi": {},

	"tune": {
		"learner: knn, search: grid, space: {k: {values: [1, 3, 9, 15]}}",
		"learner: svr, search: {use: pso, particles: 5, iterations: 4}, space: {c: {min: 0.1, max: 100}}",
		"learner: {use: co-train, learners: knn, guard: false}, search: {use: random, trials: 4}, space: {learners.0.k: {min: 1, max: 9}}",
		"learner: knn, search: grid, space: {k: {values: [1, 3, 9, 15, 25]}}, score_on: test",
	},

	"window": {"rows: [3]", "rows: [3], align: center, min_count: 1, stats: [sum, std, slope]"},
}

func TestEveryStageKeepsTheContract(t *testing.T) {
	for _, def := range stage.Defs() {
		if kind := def.Kind(); !kind.IsFitted() && kind != stage.KindTransform {
			continue
		}
		variants, isListed := suiteOptions[def.Name]
		if !isListed {
			variants = []string{""}
		}
		hasScoreOn := slices.ContainsFunc(config.Fields(def.Type), func(f config.Field) bool { return f.Name == "score_on" })
		if hasScoreOn && !strings.Contains(strings.Join(variants, " "), "score_on: test") {
			t.Errorf("%s has score_on, but suiteOptions has no variant with `score_on: test`", def.Name)
		}
		for _, options := range variants {
			t.Run(def.Name+" "+options, func(t *testing.T) {
				stagetest.Run(t, stagetest.Case{
					Options:       "{use: " + def.Name + ", " + options + "}",
					MissingValues: def.Name == "impute", Categories: def.Name == "encode",
				})
			})
		}
	}
}
