package analysis_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"assay/learn/stats"
	"assay/runner/analysis"
	"assay/runner/config"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/result"
	"assay/runner/stage"
	"assay/table"
)

// tenRowSource is a source of ten rows.
type tenRowSource struct {
	Synthetic bool `opt:"synthetic"`
}

func (*tenRowSource) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

func (r *tenRowSource) Load(*stage.Env) (*table.Dataset, error) {
	d := table.NewDataset(table.New(table.Numbers("x", make([]float64, 10))))
	d.Synthetic = r.Synthetic
	return d, nil
}

// pairSplitter tests on two rows: those from Start or, in each of Count folds, the next two.
type pairSplitter struct {
	Start int `opt:"start"`
	Count int `opt:"folds" default:"1"`
}

func (*pairSplitter) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

func (p *pairSplitter) Folds() int { return p.Count }

func (p *pairSplitter) Split(env *stage.Env, d *table.Dataset, fold int) (*table.Dataset, error) {
	env.Metric("test_rows", 2)
	d = table.NewDataset(&d.Table)
	d.Rows[p.Start+2*fold].Role, d.Rows[p.Start+2*fold+1].Role = table.Test, table.Test
	return d, nil
}

// identityFitter learns nothing, but can be fitted on all rows.
type identityFitter struct{}

func (*identityFitter) Traits() stage.Traits                                         { return stage.Traits{Deterministic: true} }
func (p *identityFitter) Fit(*stage.Env, table.Training) (stage.Transform, error)    { return p, nil }
func (*identityFitter) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) { return d, nil }

// noisyJudge reports Level, plus noise that cells share, plus Own times noise of its own.
type noisyJudge struct {
	Level     float64 `opt:"level"`
	Own       float64 `opt:"own"`
	Undefined bool    `opt:"undefined"`
}

func (*noisyJudge) NeedsPrediction() bool { return false }

func (s *noisyJudge) Report(env *stage.Env, in stage.Data) error {
	v := s.Level + env.Rand().NormFloat64() + s.Own*env.Rand().NormFloat64() + float64(len(in.Leaks))
	if s.Undefined {
		v = math.NaN()
	}
	env.Metric("gain", v)
	env.Metric("loss", v)
	return nil
}

func init() {
	stage.Register[tenRowSource]("rows", "")
	stage.Register[pairSplitter]("pairs", "", stage.Metric{Name: "test_rows"})
	stage.Register[identityFitter]("identity", "")
	stage.Register[noisyJudge]("score", "", stage.Metric{Name: "gain", Better: stage.Higher}, stage.Metric{Name: "loss", Better: stage.Lower})
}

func analyzeScores(t *testing.T, text string) *analysis.Analysis {
	t.Helper()
	return analyzeConfig(t, "repeats: 20\nstages: {data: rows, split: pairs, prepare: identity, s: score}\n"+text)
}

func analyzeConfig(t *testing.T, text string) *analysis.Analysis {
	t.Helper()
	root, err := config.Parse([]byte(text), &config.Source{Name: "test.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.New(root, plan.Changes{})
	if err != nil {
		t.Fatal(err)
	}
	g := graph.New(p, nil, "")
	if err := g.Run(t.Context(), g.Order, nil, func() {}); err != nil {
		t.Fatal(err)
	}
	return analysis.New(g)
}

func TestVerdictsOverSeeds(t *testing.T) {
	const beats = "over: seeds, where: {m: b}, beats: {m: a}"
	for _, c := range []struct{ b, claim, expected, evidence string }{
		// The lead is a tenth of the noise, so only a paired test can see it.
		{"s.level: 0.1, s.own: 0.01", "metric: gain, " + beats, result.Reproduced, "paired, over seeds only"},
		{"s.level: 0.1, s.own: 0.01", "metric: gain, where: {m: b}, beats: {m: a}", result.Inconclusive, "say `over: seeds`"},
		{"s.level: 0.1, s.own: 0.01", "metric: loss, " + beats, result.NotReproduced, "a lead of -0."},
		{"s.level: -0.1, s.own: 0.01", "metric: loss, " + beats, result.Reproduced, "p < 0.001"},
		{"s.level: 0.1, s.own: 5", "metric: gain, " + beats, result.Inconclusive, "more repeats could settle it"},
		{"s.level: 0.1, s.own: 0.01, split.start: 2", "metric: gain, " + beats, result.Inconclusive, "unpaired"},
		{"s.level: 0", "metric: gain, " + beats, result.NotReproduced, "a lead of 0"},
		{"s.level: 9, repeats: 1", "metric: gain, " + beats, result.Inconclusive, "more repeats"},
		{"s.level: 0.1, s.own: 0.01", "metric: gain, equals: 0.1, within: 0.01, " + beats, result.Reproduced, ""},
		{"s.level: 0.1, s.own: 0.01", "metric: gain, equals: 0.2, within: 0.01, " + beats, result.NotReproduced, ""},
		{"s.level: 0.1, s.own: 0.01", "metric: gain, between: [-1, 1], " + beats, result.Reproduced, ""},
		// The lead is in the range, but its interval is not.
		{"s.own: 5", "metric: gain, between: [-2, 2], " + beats, result.Inconclusive, ""},
		{"s.own: 5", "metric: gain, stat: sd, " + beats, result.NotReproduced, "sd gain"},
		{"s.level: 0.1", "metric: gain, stat: min, " + beats, result.Reproduced, "min gain"},
		{"s.level: 10", "metric: gain, where: {m: b}, between: [9, 11]", result.Reproduced, ""},
		{"s.level: 10", "metric: gain, where: {m: b}, between: [12, 13]", result.NotReproduced, ""},
		{"s.level: 10, repeats: 1", "metric: gain, where: {m: b}, between: [20, 21]", result.Inconclusive, "more repeats"},
		{"repeats: 1", "metric: test_rows, where: {m: b}, between: [20, 21]", result.NotReproduced, ""},
		{"s.level: 10, s.own: 1000", "metric: gain, where: {m: b}, equals: 10, within: 0", result.Inconclusive, ""},
		{"s.undefined: true", "metric: gain, where: {m: b}, between: [0, 1]", result.Inconclusive, "undefined"},
		{"data.synthetic: true, s.level: 9", "metric: gain, " + beats, result.NotJudged, "synthetic"},
	} {
		a := analyzeScores(t, fmt.Sprintf("matrix: {m: {a: {}, b: {%s}}}\nclaims: [{says: it, %s}]", c.b, c.claim))
		if v := a.Verdicts; len(v) != 1 || v[0].Outcome != c.expected || !strings.Contains(v[0].Evidence, c.evidence) {
			t.Errorf("%s; %s: got %+v, expected %s with %q", c.b, c.claim, v, c.expected, c.evidence)
		}
	}
}

func TestRepeatsOfASplitAreAveraged(t *testing.T) {
	const foldCount, repeatCount = 5, 20
	s := analyzeScores(t, "matrix: {split.folds: [5]}").Cells[0].Series[1]
	means := make([]float64, foldCount)
	for i, v := range s.Values {
		means[i%foldCount] += v / repeatCount
	}
	if expected := stats.Summarize(means, 2.0/8); !(math.Abs(s.Low-expected.Low) < 1e-12) || !s.Basis.Splits {
		t.Errorf("got %+v, expected the Nadeau-Bengio interval over %d splits, %+v", s.Summary, foldCount, expected)
	}
}

func TestLeakEffectsPairOnlyEqualPipelines(t *testing.T) {
	a := analyzeScores(t, `matrix:
  protocol:
    sound: {}
    leaky: {prepare.fit_on: all}
    other rows: {prepare.fit_on: all, split.start: 2}
    other method: {prepare.fit_on: all, s.level: 3}
`)
	effects := a.SelectPrimary(a.LeakEffects)
	if len(effects) != 1 || effects[0].Subject.Cell.Label() != "leaky" || math.Abs(effects[0].Mean-1) > 1e-12 {
		t.Fatalf("got %+v, expected the leaky cell alone, with an effect of 1", effects)
	}
	if h := a.Headlines[0]; !strings.Contains(h.String(), "LEAK 1") || !strings.HasPrefix(h.Footnotes[1], "LEAK 1: ") {
		t.Errorf("the headline lacks its marks:\n%s%s", h.String(), h.Footnotes)
	}
}

func TestFormat(t *testing.T) {
	for v, expected := range map[float64]string{0: "0", 0.97134: "0.9713", -2.02491: "-2.025", 127.26: "127.3", 12345.6: "12346", 3e-8: "3e-08", math.Inf(1): "+Inf"} {
		if got := analysis.Format(v); got != expected {
			t.Errorf("Format(%v) = %s, expected %s", v, got, expected)
		}
	}
}
