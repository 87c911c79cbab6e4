package tune

import (
	"math"
	"slices"
	"testing"

	"assay/table"
)

func TestTuneKeepsTheDefaultsUnlessACandidateIsClearlyBetter(t *testing.T) {
	const grid = "search: grid, folds: 4, "
	// The 20 training targets alternate about a mean of 5.1, with a standard deviation of 3.
	noisy := newDataset(t, constantTarget)
	for i := range noisy.Len() {
		noisy.Column("y").Values[i] = 5.1 + 3*float64(i%2*2-1)
	}
	noisy.Partition.Independent = true
	for _, c := range []struct {
		name, options string
		// kept is the metric defaults_kept, or NaN if no comparison is expected.
		expected, kept float64
	}{
		{"a gain within the noise", "learner: {use: test-guess, a: 5}, space: {a: {values: [5, 5.1]}}", 5, 1},
		{"a range that includes the default", "learner: {use: test-guess, a: 5}, space: {a: {min: 4.9, max: 5.1, steps: 3}}", 5, 1},
		{"a clear gain", "learner: {use: test-guess, a: 20}, space: {a: {values: [20, 5.1]}}", 5.1, 0},
		{"the option off", "learner: {use: test-guess, a: 5}, space: {a: {values: [5, 5.1]}}, prefer_defaults: false", 5.1, math.NaN()},
		{"a list without the default", "learner: {use: test-guess, a: 5}, space: {a: {values: [5.1, 9]}}", 5.1, math.NaN()},
		{"a range without the default", "learner: {use: test-guess, a: 5}, space: {a: {min: 5.1, max: 9, steps: 2}}", 5.1, math.NaN()},
		{"scores on the test rows", "learner: {use: test-guess, a: 4.6}, space: {a: {values: [4.6, 4.5]}}, score_on: test", 4.5, math.NaN()},
		{"defaults that fail", "learner: {use: test-guess, a: -1}, space: {a: {values: [-1, 5.1]}}", 5.1, math.NaN()},
	} {
		fitted, report := runTune(t, 2, noisy, grid+c.options)
		kept, isCompared := report.Metric("defaults_kept")
		if actual := fitted.Prediction.Y[0]; actual != c.expected || isCompared == math.IsNaN(c.kept) || isCompared && kept != c.kept {
			t.Errorf("%s: predicted %v with metrics %v, expected %v with defaults_kept %v", c.name, actual, report.Metrics, c.expected, c.kept)
		}
	}
}

func TestTuneAcceptsAWinInEveryFoldOfTwoGroups(t *testing.T) {
	for secondTarget, expected := range map[float64]float64{8: 7, 3: 5} {
		y, wells := slices.Repeat([]float64{9.5, secondTarget}, 12), slices.Repeat([]string{"A", "B"}, 12)
		d := table.NewDataset(table.New(table.Numbers("x", y), table.Numbers("y", y), table.Strings("well", wells)))
		d = d.WithRoles(table.Roles{Target: "y", Group: "well", Task: table.Regression, TaskStated: true})
		d.Partition.By, d.Rows[0].Role = "group", table.Test
		fitted, report := runTune(t, 1, d, "learner: {use: test-guess, a: 5}, search: grid, space: {a: {values: [7, 5]}}")
		if actual := fitted.Prediction.Y[0]; actual != expected || !math.IsNaN(report.Table("defaults").Column("margin").Values[0]) {
			t.Errorf("targets 9.5 and %v: predicted %v, expected %v and no margin in %s", secondTarget, actual, expected, formatTable(report, "defaults"))
		}
	}
}
