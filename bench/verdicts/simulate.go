package main

import (
	"context"
	"fmt"

	"assay/internal/par"
	"assay/runner/analysis"
	"assay/runner/config"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/result"
	_ "assay/stages"
)

// scenario is a kind of data, and a way to split it.
type scenario struct {
	// rows describes dataOptions, which are options of simulatedData.
	rows, dataOptions string
	splitOptions      string
}

var scenarios = []scenario{
	{"independent", "", "by: random"},
	{"independent", "", "by: random, folds: 4"},
	{"independent", "", "by: position"},
	{"independent", "ordered: true", "by: time"},
	{"32 groups", "groups: 32", "by: group"},
	{"32 groups", "groups: 32", "by: group, folds: 4"},
	{"10 groups", "groups: 10", "by: group, folds: 5"},
	{"autocorrelated", "ordered: true, rho: 0.7", "by: time"},
	{"autocorrelated", "ordered: true, rho: 0.7", "by: time, folds: 3"},
	{"autocorrelated", "ordered: true, rho: 0.7", "block: 25"},
	{"autocorrelated", "ordered: true, rho: 0.7", "block: 25, folds: 4"},
	{"4 stations", "ordered: true, rho: 0.5, stations: true", "by: time, folds: 3"},
}

// sparseScenarios have so few independent units that no valid test has much power.
var sparseScenarios = []scenario{
	{"4 groups", "groups: 4", "by: group, folds: 4"},
	{"strongly autocorrelated", "ordered: true, rho: 0.95", "by: time"},
}

// experiment is a scenario with a task and a number of repeats.
type experiment struct {
	scenario
	classes bool
	repeats int
}

func listExperiments(scenarios []scenario) (all []experiment) {
	for _, s := range scenarios {
		for _, repeats := range []int{1, 2} {
			all = append(all, experiment{s, false, repeats}, experiment{s, true, repeats})
		}
	}
	return all
}

// The feature sets that a claim compares.
var (
	equalFeatures   = [2]string{"[a]", "[b]"}
	unequalFeatures = [2]string{"[a, b]", "[irrelevant]"}
)

// runClaim returns the verdict on "the first feature set beats the second" for the data set of a seed.
func (e experiment) runClaim(ctx context.Context, features [2]string, seed int) (string, error) {
	metric, learner := "rmse", "knn"
	if e.classes {
		metric = "accuracy"
	}
	if e.repeats > 1 { // Its result depends on the seed, so that repeats differ on a fixed split too.
		learner = "{use: random-forest, trees: 3}"
	}
	root, err := config.Parse(fmt.Appendf(nil, `
seed: %d
repeats: %d
stages:
  data: {use: simulated-data, seed: %[1]d, classes: %[3]t, %s}
  split: {use: split, %s}
  model: %s
  score: {use: evaluate, metrics: %s, predictions: none}
matrix:
  features: {first: {data.features: %s}, second: {data.features: %s}}
claims: [{says: The first is better, metric: %[7]s, where: {features: first}, beats: {features: second}}]
outputs: {models: false}
`, seed, e.repeats, e.classes, e.dataOptions, e.splitOptions, learner, metric, features[0], features[1]), &config.Source{Name: "simulation"})
	if err != nil {
		return "", err
	}
	p, err := plan.New(root, plan.Changes{})
	if err != nil {
		return "", err
	}
	g := graph.New(p, nil, "")
	if err := g.Run(ctx, g.Order, nil, func() {}); err != nil {
		return "", err
	}
	a := analysis.New(g)
	if len(a.Failures) > 0 {
		return "", fmt.Errorf("seed %d of %v: %s", seed, e, a.Failures[0].Text)
	}
	return a.Verdicts[0].Outcome, nil
}

// countOutcomes runs the claim on count data sets, with seeds from firstSeed.
func (e experiment) countOutcomes(ctx context.Context, features [2]string, firstSeed, count int) (map[string]int, error) {
	outcomes := make([]string, count)
	err := par.For(ctx, count, func(_, i int) (err error) {
		outcomes[i], err = e.runClaim(ctx, features, firstSeed+i)
		return err
	})
	counts := map[string]int{}
	for _, outcome := range outcomes {
		counts[outcome]++
	}
	return counts, err
}

// measureRates returns the fraction of nullCount data sets in which equal feature sets get
// a verdict, and the fraction of powerCount in which the better one is found.
func (e experiment) measureRates(ctx context.Context, firstSeed, nullCount, powerCount int) (falseRate, power float64, err error) {
	null, err := e.countOutcomes(ctx, equalFeatures, firstSeed, nullCount)
	if err != nil {
		return 0, 0, err
	}
	different, err := e.countOutcomes(ctx, unequalFeatures, firstSeed, powerCount)
	return 1 - float64(null[result.Inconclusive])/float64(nullCount), float64(different[result.Reproduced]) / float64(powerCount), err
}
