package analysis_test

import (
	"strings"
	"testing"
)

func TestOverview(t *testing.T) {
	for _, c := range []struct{ data, split, rest, expected string }{
		{"", "folds: 4", "", `This run used no profile.|The model has r2 0.|It beats the baseline (baseline_r2 `},
		{"features: c", "folds: 4", "", "It does not beat the baseline"},
		{"group: site", "test_groups: 1", "", "too few independent test data to tell whether it beats the baseline"},
		{"", "folds: 4", "matrix: {data.features: [c, [a, b]]}\nclaims: [{says: it, metric: mae, between: [0, 0.8]}]",
			"The best of 2 is |with mae |It beats the runner-up, c (|The claims hold in 1 of 2 cases, fail in 1,"},
		{"", "folds: 4", "matrix: {model.k: [4, 5]}", "It is not significantly better than the runner-up"},
		// The leaking cell has the better score.
		{"", "folds: 4", "matrix: {m: {sound: {}, leaky: {model.fit_on: all}}}", "Results that leak are not|sound has r2"},
		{"", "folds: 4", "language: zh", "模型的 r2 为 0.|它显著优于基线"},
	} {
		overview := strings.Join(analyzeLinear(t, c.data, c.split, c.rest).BuildOverview(), " ")
		for expected := range strings.SplitSeq(c.expected, "|") {
			if !strings.Contains(overview, expected) {
				t.Errorf("%s: the overview %q lacks %q", c.rest, overview, expected)
			}
		}
	}
}

func TestRanksAcrossDatasets(t *testing.T) {
	a := analyzeLinear(t, "rows: 60", "folds: 2", `matrix:
  data.seed: [1, 2, 3, 4, 5, 6, 7, 8]
  method: {irrelevant: {data.features: c}, good: {model.k: 3}, same: {model.k: 3}}`)
	if len(a.Rankings) != 1 {
		t.Fatalf("got %d rankings, expected 1", len(a.Rankings))
	}
	r := a.Rankings[0]
	if r.DatasetCount != 8 || r.Methods[0].Label != "good" || r.Methods[0].MeanRank != 1.5 || r.Differ(0, 1) || !r.Differ(0, 2) || r.Pairs[1].Wins != 8 {
		t.Errorf("got %+v", r)
	}
	if expected := 8 * 3 * 4; len(a.Pairs) != expected { // Data sets, pairs and metrics.
		t.Errorf("got %d pairwise comparisons, expected %d", len(a.Pairs), expected)
	}
	figures, _ := a.BuildFigures()
	if names := figures[0].Panels[0].X.Names; strings.Join(names, "|") != "good (1.50)|same (1.50)|irrelevant (3.00)|not different" {
		t.Errorf("the diagram has the rows %q", names)
	}
	// Other splits of one table are not other data sets.
	if a := analyzeLinear(t, "", "", "matrix: {split.folds: [2, 3, 4], model.k: [1, 5]}"); a.Rankings != nil {
		t.Errorf("got the ranking %+v", a.Rankings[0])
	}
}
