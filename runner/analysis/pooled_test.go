package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay/learn/stats"
	"assay/runner/analysis"
	"assay/runner/result"
	"assay/runner/stage"
	_ "assay/stages"
	"assay/table"
)

// linearSource draws y = a + b + noise, with an irrelevant column c, a site of four and a time.
type linearSource struct {
	Rows     int      `opt:"rows" default:"120"`
	Seed     int      `opt:"seed"`
	Features []string `opt:"features" default:"[a, b]"`
	Group    string   `opt:"group"`
	Order    string   `opt:"order"`
	// Gap is the number of a row whose a is missing.
	Gap int `opt:"gap"`
}

func init() { stage.Register[linearSource]("linear-source", "") }

func (*linearSource) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

func (s *linearSource) Load(*stage.Env) (*table.Dataset, error) {
	rng, t := rand.New(rand.NewPCG(uint64(s.Seed), 1)), table.New()
	for _, name := range []string{"a", "b", "c", "y", "site", "time"} {
		t.Columns = append(t.Columns, table.Numbers(name, nil))
	}
	for row := range s.Rows {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		values := []float64{a, b, rng.NormFloat64(), 10 + a + b + rng.NormFloat64()/4, float64(row % 4), float64(row)}
		if row+1 == s.Gap {
			values[0] = math.NaN()
		}
		for j, c := range t.Columns {
			c.Values = append(c.Values, values[j])
		}
	}
	return table.NewDataset(t).WithRoles(table.Roles{Target: "y", Named: s.Features, Group: s.Group, Order: s.Order}), nil
}

func analyzeLinear(t *testing.T, data, split, rest string) *analysis.Analysis {
	t.Helper()
	return analyzeConfig(t, fmt.Sprintf(`outputs: {models: false}
stages: {data: {use: linear-source, %s}, split: {use: split, %s}, model: knn, score: {use: evaluate, metrics: [r2, rmse, mae, mre]}}
%s`, data, split, rest))
}

const featureClaim = `
matrix: {f: {A: {data.features: %s}, B: {data.features: %s}}}
claims: [{says: A beats B, metric: rmse, where: {f: A}, beats: {f: B}}]`

func TestRepeatsOfOneTrialAddNoEvidence(t *testing.T) {
	claim := fmt.Sprintf(featureClaim, "[a]", "[b]")
	once := analyzeLinear(t, "order: time", "", claim).Verdicts[0]
	repeated := analyzeLinear(t, "order: time", "", "repeats: 10"+claim).Verdicts[0]
	if once.Outcome != result.Inconclusive || repeated.Outcome != once.Outcome || !(math.Abs(float64(repeated.Low-once.Low)) < 1e-9) {
		t.Errorf("one repeat gives %+v, and ten give %+v", once, repeated)
	}
	if !strings.Contains(repeated.Evidence, "more data") {
		t.Errorf("the evidence %q does not ask for more data", repeated.Evidence)
	}
}

func TestUnitsFollowTheSplit(t *testing.T) {
	for _, c := range []struct{ data, split, expected, evidence string }{
		{"", "", result.Reproduced, "paired, over rows"},
		{"group: site", "folds: 4", result.Reproduced, "paired, over groups"},
		{"group: site", "test_groups: 1", result.Inconclusive, "too few test groups"},
		{"group: site, order: time", "by: time, folds: 3", result.Reproduced, "paired, over blocks"},
	} {
		v := analyzeLinear(t, c.data, c.split, fmt.Sprintf(featureClaim, "[a, b]", "[c]")).Verdicts[0]
		if v.Outcome != c.expected || !strings.Contains(v.Evidence, c.evidence) {
			t.Errorf("%s; %s: got %+v, expected %s with %q", c.data, c.split, v, c.expected, c.evidence)
		}
	}
}

func TestLeaveOneOutIsPooled(t *testing.T) {
	a := analyzeLinear(t, "rows: 30", "folds: 30", "")
	find := func(metric string) *analysis.Series { return a.FindSeries(a.Cells[0].Cell, "score", metric) }
	squares := 0.0
	for _, trial := range a.Graph.Trials[0] {
		absoluteError, _ := trial.Nodes[3].Record.Report.Metric("mae")
		squares += absoluteError * absoluteError
	}
	if rmse := find("rmse"); !(math.Abs(rmse.Mean-math.Sqrt(squares/30)) < 1e-12) || rmse.N != 1 || !(find("r2").Mean > 0.5) {
		t.Errorf("rmse is %+v and r2 is %v, expected %v and a value above 0.5", rmse.Summary, find("r2").Mean, math.Sqrt(squares/30))
	}
	if len(a.Notes) > 0 {
		t.Errorf("got the notes %v, though every pooled score is defined", a.Notes)
	}
	if notes := analyzeLinear(t, "", "test: 1", "").Notes; len(notes) != 1 || !strings.HasPrefix(notes[0].Text, "r2 is undefined, because") {
		t.Errorf("one test row gives the notes %v", notes)
	}
	for _, metric := range []string{"r2", "rmse", "mae", "mre"} {
		if !slices.Contains(a.Headlines[0].Header, metric) {
			t.Errorf("the headline %v lacks %s", a.Headlines[0].Header, metric)
		}
	}
}

func TestAdjustedIntervalsAgreeWithPValues(t *testing.T) {
	a := analyzeLinear(t, "", "folds: 4", "matrix: {model.k: [1, 2, 3, 5, 8, 12, 20, 30, 40, 50, 60]}")
	changedCount := 0
	for _, c := range a.Comparisons {
		if (c.HolmLow > 0 || c.HolmHigh < 0) != c.IsSignificant() || (c.Low > 0 || c.High < 0) != (c.P < stats.Alpha) {
			t.Errorf("the intervals contradict the p-values: %+v", c)
		}
		if c.IsSignificant() != (c.P < stats.Alpha) {
			changedCount++
		}
	}
	if changedCount == 0 {
		t.Error("the adjustment changed no finding, so the test shows nothing")
	}
}

func TestFailedFoldIsCountedAndDrawn(t *testing.T) {
	// By time, only the last fold reaches the last row.
	a := analyzeConfig(t, `outputs: {models: false}
stages:
  data: {use: linear-source, order: time, gap: 120}
  split: {use: split, by: time, folds: 5}
  model: knn
  score: evaluate
  figure: {use: plot, kind: parity}`)
	if row := a.Headlines[0].Rows[0]; row[0] != "4 of 5" {
		t.Errorf("the headline is %q, expected 4 of 5 trials", row)
	}
	if figures, failures := a.BuildFigures(); len(figures) != 1 || !slices.Contains(figures[0].Marks, "Incomplete: 1 trial failed and could not be drawn.") {
		t.Errorf("got %d figures and the failures %v, expected one with a mark", len(figures), failures)
	}
}
