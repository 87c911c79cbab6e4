package plan_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"assay/runner/config"
	"assay/runner/plan"
	_ "assay/stages"
)

const pipeline = `stages:
  data:  {use: generate, rows: 12}
  split: {use: split, test: 25%}
  scale: {use: normalize}
  model: {use: knn}
  score: {use: evaluate}
`

// repeatNumbered joins format for 1 to n.
func repeatNumbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+1)
	}
	return b.String()
}

func loadPlan(text []byte, changes plan.Changes) (*plan.Plan, error) {
	root, err := config.Parse(text, &config.Source{Name: "c.yaml"})
	if root == nil {
		return nil, err
	}
	p, planErr := plan.New(root, changes)
	return p, config.Join(err, planErr)
}

// measureAllocation returns the bytes that planning allocates, which stand for its time too.
func measureAllocation(text string) (mib float64, err error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = loadPlan([]byte(text), plan.Changes{})
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / (1 << 20), err
}

func formatMatrix(n int) string {
	return fmt.Sprintf("matrix: {model.k: [%s], data.seed: [%s]}\n", repeatNumbered(n, "%d, "), repeatNumbered(100, "%d, "))
}

func TestLimitsAreFoundBeforeTheCellsAreBuilt(t *testing.T) {
	for name, c := range map[string]struct{ text, expected string }{
		"cells":             {pipeline + formatMatrix(201), "at most 20000 cells"},
		"cells in two":      {pipeline + "experiments:\n  a:\n    " + formatMatrix(200) + "  b: {}", "at most 20000 cells"},
		"experiments":       {pipeline + "experiments:\n" + repeatNumbered(1001, "  e%d: {}\n"), "at most 1000 experiments"},
		"stages":            {pipeline + repeatNumbered(1000, "  s%d: export\n"), "1 to 1000 named stages"},
		"repeats":           {pipeline + "repeats: 200001", "at most 200000"},
		"trials":            {pipeline + formatMatrix(200) + "repeats: 11", "200000 trials"},
		"trials by folds":   {strings.Replace(pipeline, "test: 25%", "folds: 11", 1) + formatMatrix(200), "200000 trials"},
		"trials by an axis": {pipeline + "matrix: {repeats: [1, 200000]}", "200000 trials"},
		"steps":             {pipeline + repeatNumbered(900, "  s%d: export\n") + formatMatrix(40), "3000000 steps"},
		"errors in cells":   {pipeline + strings.Replace(formatMatrix(200), "model.k", "model.kk", 1), `unknown option "kk"`},
		"errors in a stage": {pipeline + "  rows: {use: export, " + repeatNumbered(10_000, "k%d: 1, ") + "}", `unknown option "k1"`},
	} {
		if mib, err := measureAllocation(c.text); err == nil || !strings.Contains(err.Error(), c.expected) || mib > 120 {
			t.Errorf("%s took %.0f MiB, and gave %.200v", name, mib, err)
		}
	}
}

func TestAFirstCellWithManyTrialsIsNotTakenForAll(t *testing.T) {
	for _, axis := range []string{"{a: {repeats: 150000}, b: {}}", "{a: {repeats: 15000, split: {use: split, folds: 10}}, b: {repeats: 15000}}"} {
		if _, err := measureAllocation(pipeline + "matrix: {size: " + axis + "}"); err != nil {
			t.Error(err)
		}
	}
}

func TestPlanningGrowsWithTheCells(t *testing.T) {
	matrix := func(n int) string {
		return fmt.Sprintf("%smatrix: {model.k: [%s]}\nclaims: [{says: x, metric: accuracy, beats: {model.k: %d}}]", pipeline, repeatNumbered(n, "%d, "), n)
	}
	few, _ := measureAllocation(matrix(200))
	if many, err := measureAllocation(matrix(2000)); err != nil || many > 12*few {
		t.Errorf("ten times the cells took %.1f MiB against %.1f: %v", many, few, err)
	}
}
