package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"assay/internal/par"
	"assay/learn"
	"assay/runner/stage"
	"assay/runner/stage/stagetest"
	"assay/stages/preprocess"
	"assay/stages/split"
	"assay/table"
)

// ConstantLearner predicts a + b for every row, and fails where a is negative.
type ConstantLearner struct {
	A float64 `opt:"a"`
	B int     `opt:"b"`
}

// fitCounter is an upstream stage that counts its fits.
type fitCounter struct {
	N int `opt:"n"`
}

var fitCount atomic.Int64

func init() {
	stage.Register[ConstantLearner]("test-guess", "A learner for tests.")
	stage.Register[instantLearner]("test-instant", "A learner with a fast path.")
	stage.Register[fitCounter]("test-counter", "A fitter for tests.")
}

func (*fitCounter) Fit(*stage.Env, table.Training) (stage.Transform, error) {
	fitCount.Add(1)
	return &preprocess.Scaling{}, nil
}

func (g *ConstantLearner) Learn(*stage.Env, *stage.Examples) (stage.Model, error) {
	if g.A < 0 {
		return nil, errors.New("a is negative")
	}
	return g, nil
}

func (g *ConstantLearner) Predict(_ context.Context, x learn.Matrix) (learn.Prediction, error) {
	return learn.Prediction{Y: slices.Repeat([]float64{g.A + float64(g.B)}, x.Rows)}, nil
}

func formatTable(r *stage.Report, name string) string {
	var rows []string
	for _, record := range r.Table(name).Records() {
		rows = append(rows, strings.Join(record, ","))
	}
	return strings.Join(rows, ";")
}

func assertEqual(t *testing.T, actual, expected string) {
	t.Helper()
	if actual != expected {
		t.Errorf("got  %s\nexpected %s", actual, expected)
	}
}

// newDataset has 20 training and 5 test rows.
func newDataset(t testing.TB, y func(a, b float64) float64) *table.Dataset {
	m := learn.NewMatrix(3, 25)
	for i := range 25 {
		a, b := math.Sin(float64(i)), math.Cos(float64(i*i))
		m.Row(0)[i], m.Row(1)[i], m.Row(2)[i] = a, b, y(a, b)
	}
	d := table.NewDataset(table.New(table.Numbers("a", m.Row(0)), table.Numbers("b", m.Row(1)), table.Numbers("y", m.Row(2))))
	d = d.WithRoles(table.Roles{Target: "y"})
	d, err := (&split.Split{By: "position", Train: "20"}).Split(stage.NewEnv(t.Context(), 1, nil), d, 0)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func constantTarget(_, _ float64) float64 { return 7.5 }
func curvedTarget(a, b float64) float64   { return 100 + 10*a + 20*b*b }

// tryTune runs tune after some stages, each named by its `use`.
func tryTune(t testing.TB, cores int, d *table.Dataset, options string, upstream ...string) (stage.Fitted, *stage.Report, error) {
	ctx, in, history := par.WithLimit(t.Context(), cores), stage.Data{Dataset: d}, &stage.History{Split: d}
	for _, text := range upstream {
		o, err := stagetest.Decode[any](text)
		if err != nil {
			t.Fatal(err)
		}
		def, _ := stage.DefOf(o)
		step, env := stage.Step{Name: def.Name, Options: o}, stage.NewEnv(ctx, 1, nil)
		fitted, err := step.Fit(env, in, nil)
		if err == nil {
			in, err = step.Apply(env, in, fitted)
		}
		if history.Steps = append(history.Steps, step); err != nil {
			t.Fatal(err)
		}
	}
	o, err := stagetest.Decode[any]("{use: tune, " + options + "}")
	if err == nil {
		err = o.(stage.Tuner).CheckSteps(history.Steps)
	}
	if err != nil {
		return stage.Fitted{}, nil, fmt.Errorf("before the work: %w", err)
	}
	report := &stage.Report{}
	fitted, err := stage.Step{Options: o}.Fit(stage.NewEnv(ctx, 1, report), in, history)
	return fitted, report, err
}

func runTune(t testing.TB, cores int, d *table.Dataset, options string, upstream ...string) (stage.Fitted, *stage.Report) {
	t.Helper()
	fitted, report, err := tryTune(t, cores, d, options, upstream...)
	if err != nil {
		t.Fatalf("%s: %v", options, err)
	}
	return fitted, report
}

func TestTuneChoosesTheBest(t *testing.T) {
	const grid = "learner: test-guess, search: grid, "
	for options, expected := range map[string]string{
		grid + "space: {a: {min: 0.01, max: 100}}":                                 "a,score;10,2.5",
		grid + "space: {a: {min: 2^-10, max: 2^10, steps: 21}}":                    "a,score;8,0.5",
		grid + "space: {a: {min: 0, max: 10}}, metric: fma":                        "a,score;7.5,1",
		grid + "space: {learner.a: {values: [-1, 8, 7]}}":                          "learner.a,score;8,0.5",
		grid + "space: {score: {sets: [a, b], min: 0, max: 9, steps: 100}}":        "score_2,score;4,0.5",
		"learner: test-guess, search: pso, space: {b: {min: 0, max: 7}}":           "b,score;7,0.5",
		"learner: {use: test-guess, a: 0.5}, space: {b: {min: 5, max: 9}}":         "b,score;7,0",
		grid + "score_on: test, space: {a: {values: 0.5}, b: {values: [6, 7, 8]}}": "a,b,score;0.5,7,0",
	} {
		_, report := runTune(t, 2, newDataset(t, constantTarget), options)
		assertEqual(t, formatTable(report, "best"), expected)
	}
	fitted, report := runTune(t, 1, newDataset(t, constantTarget), grid+"folds: 30, space: {a: {values: [-1, 5, 7, 5]}}")
	assertEqual(t, formatTable(report, "convergence"), "iteration,best;1,;2,2.5;3,0.5;4,0.5")
	assertEqual(t, fmt.Sprint(fitted.Prediction.Y[0], report.Metrics), "7 [{best_score 0.5} {candidates 3}]")
	if notes := strings.Join(report.Notes, " "); !strings.Contains(notes, "20 of the 30") || !strings.Contains(notes, "a is negative") {
		t.Error(notes)
	}
}

func TestTuneRefitsUpstreamOncePerFoldAndSetting(t *testing.T) {
	// The stage is also fitted once before tune, and once after it if it was searched.
	// Its configured value is a further setting.
	for space, expected := range map[string]int64{"": 1 + 5, ", test-counter.n: {min: 1, max: 3}": 1 + (3+1)*5 + 1} {
		fitCount.Store(0)
		runTune(t, 4, newDataset(t, constantTarget), "learner: test-guess, search: qpso, space: {a: {min: 0, max: 9}"+space+"}", "test-counter")
		if actual := fitCount.Load(); actual != expected {
			t.Errorf("%q: %d fits, expected %d", space, actual, expected)
		}
	}
}

func TestTuneRetunesAnEarlierStage(t *testing.T) {
	fitted, report := runTune(t, 2, newDataset(t, curvedTarget), "learner: {use: svr, c: 10}, search: grid, space: {pca.components: {min: 1, max: 3}}",
		"{use: normalize, target: true}", "{use: pca, components: 1}")
	assertEqual(t, strings.Join(fitted.Predictor.Features, " "), "PC1 PC2")
	if score, _ := report.Metric("best_score"); len(fitted.Predictor.Retuned) != 2 || len(report.Notes) != 1 || score < 1 || score > 6 {
		t.Errorf("an rmse of %v, and %v", score, report.Notes)
	}
}

const tuneSVR = "space: {c: {min: 0.1, max: 100}, gamma: {min: 0.01, max: 10}, kernel: {values: [linear, rbf]}}"

func TestTuneIsTheSameOnAnyNumberOfCoresAndOnEitherPath(t *testing.T) {
	d, scale := newDataset(t, curvedTarget), "{use: normalize, target: true}"
	for _, search := range []string{"grid", "random", "{use: ahpso, iterations: 5}", "{use: qpso, iterations: 5}"} {
		_, one := runTune(t, 1, d, "learner: svr, search: "+search+", "+tuneSVR, scale)
		_, many := runTune(t, 8, d, "learner: svr, search: "+search+", "+tuneSVR, scale)
		if !reflect.DeepEqual(one, many) || one.Table("best").Column("kernel").String(0) != "rbf" {
			t.Errorf("%s: %s on one core, %s on eight", search, formatTable(one, "best"), formatTable(many, "best"))
		}
	}
	// A nested tune with one candidate is the same learner with no fast path, and no history.
	_, fast := runTune(t, 2, d, "learner: svr, search: grid, space: {c: {min: 0.1, max: 100}}", scale)
	_, slow := runTune(t, 2, d, "learner: {use: tune, learner: svr, space: {epsilon: {values: 0.1}}}, search: grid, space: {c: {sets: learner.c, min: 0.1, max: 100}}", scale)
	assertEqual(t, formatTable(slow, "convergence"), formatTable(fast, "convergence"))
}

func TestTuneAllocatesNothingPerCandidate(t *testing.T) {
	allocations := func(iterations int) float64 {
		options := fmt.Sprintf("learner: test-instant, search: {use: ahpso, iterations: %d}, space: {c: {min: 0, max: 9}, test-counter.n: {values: 1}}", iterations)
		return testing.AllocsPerRun(1, func() { runTune(t, 1, newDataset(t, curvedTarget), options, "test-counter") })
	}
	// The 50 further iterations make up to 5,000 fits. Each may start one parallel loop.
	if extra := allocations(60) - allocations(10); extra > 500 {
		t.Errorf("%v more allocations", extra)
	}
}

func TestTuneRejectsInvalidOptions(t *testing.T) {
	if _, _, err := tryTune(t, 1, newDataset(t, curvedTarget), "learner: test-guess"); err == nil || !strings.Contains(err.Error(), "give from 1 to") {
		t.Errorf("a learner with no default space: got %v", err)
	}
	const early = "before the work ... "
	for options, expected := range map[string]string{
		"space: {gama: {min: 1, max: 2}}":                                  early + `did you mean "gamma"`,
		"space: {pcb.components: {values: 1}}":                             early + `did you mean "pca"`,
		"space: {pca.component: {values: 1}}":                              early + `did you mean "components"`,
		"space: {pca.components: {min: 0, max: 2}}":                        early + "at least 1, not 0",
		"space: {pca.use: {values: export}}":                               early + "space.pca.use",
		"space: {c: {min: 1, max: 1e13}}":                                  early + "space.c ... at most",
		"space: {c: {min: 1}}":                                             early + "both `min` and `max`",
		"space: {c: {min: 2, max: 1}}":                                     early + "at least min",
		"space: {epsilon: {min: 0, max: 1, scale: log}}":                   early + "min must be > 0",
		"space: {kernel: {values: [rbf, liner]}}":                          early + `did you mean "linear"`,
		"space: {c: {values: 1}, both: {sets: [c, gamma], values: 1}}":     early + `already set by the dimension "c"`,
		"search: {use: grid, steps: 2000}, " + tuneSVR:                     early + "8000000 points",
		"search: {use: pso, particles: 99, iterations: 99999}, " + tuneSVR: early + "more than the 1000000",
		"metric: kappa, " + tuneSVR:                                        "not a metric of regression",
		"metric: r2, folds: 20, " + tuneSVR:                                "r2 is undefined on every",
		"space: {pca.components: {values: [3, 4]}}":                        "every candidate failed ... only 2 components",
	} {
		_, _, err := tryTune(t, 1, newDataset(t, curvedTarget), "learner: svr, "+options, "{use: pca, components: 1}")
		for part := range strings.SplitSeq(expected, " ... ") {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s: got %v, expected %q", options, err, part)
			}
		}
	}
}

// instantLearner has a fast path that costs nothing.
type instantLearner struct {
	ConstantLearner
	C float64 `opt:"c"`
}

func (o *instantLearner) Check() error {
	if o.A == 7 && o.C == 7 {
		return errors.New("a and c are both 7")
	}
	return nil
}

func TestTuneFailsOnlyTheCandidateWhoseOptionsClash(t *testing.T) {
	// The clash is in the first candidate, or in one that the fast path reaches.
	for _, space := range []string{"a: {values: 7}, c: {values: [7, 7.25]}", "a: {values: 7}, c: {values: [7.25, 7]}"} {
		_, report := runTune(t, 2, newDataset(t, func(_, _ float64) float64 { return 6.5 }), "learner: test-instant, search: grid, space: {"+space+"}")
		if c := report.Table("best").Column("c").Values[0]; c != 7.25 || !strings.Contains(fmt.Sprint(report.Notes), "both 7") {
			t.Errorf("%s: chose %v, with %v", space, c, report.Notes)
		}
	}
}

func (*instantLearner) Prepare(*stage.Env, *stage.Examples, learn.Matrix) (func() stage.Refit, error) {
	refit := func(_ *stage.Env, options stage.Learner, out learn.Prediction) error {
		for i := range out.Y {
			out.Y[i] = options.(*instantLearner).C
		}
		return nil
	}
	return func() stage.Refit { return refit }, nil
}

// BenchmarkOverhead measures what the swarm, the driver and scoring add to a fit.
func BenchmarkOverhead(b *testing.B) {
	d := newDataset(b, curvedTarget)
	for b.Loop() {
		runTune(b, 2, d, "learner: test-instant, score_on: test, search: {use: ahpso, particles: 40, iterations: 300}, "+
			"space: {a: {min: 0, max: 1}, b: {min: 0, max: 1e6}, c: {min: 0.1, max: 1000}}")
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(40*300), "ns/candidate")
}

func TestTuneNamesAClassThatNoFoldScores(t *testing.T) {
	options, err := stagetest.Decode[any]("{use: tune, learner: knn, search: grid, space: {k: {values: [1, 3]}}, folds: 2}")
	if err != nil {
		t.Fatal(err)
	}
	for rare, expected := range map[int]bool{1: true, 2: false} {
		y := slices.Concat(slices.Repeat([]string{"oil"}, rare), slices.Repeat([]string{"dry"}, 25-rare))
		d := newDataset(t, func(_, _ float64) float64 { return 0 })
		classes := table.NewDataset(table.New(d.Columns[0], table.Strings("y", y))).WithRoles(table.Roles{Target: "y"})
		classes.Rows, classes.Partition = d.Rows, d.Partition
		report := &stage.Report{}
		if _, err := (stage.Step{Name: "it", Options: options}).Fit(stage.NewEnv(t.Context(), 1, report), stage.Data{Dataset: classes}, nil); err != nil {
			t.Fatal(err)
		}
		if actual := strings.Contains(fmt.Sprint(report.Notes), "class oil,"); actual != expected {
			t.Errorf("%d rows of oil: %q", rare, report.Notes)
		}
	}
}
