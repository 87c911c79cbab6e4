package model_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/runner"
	"assay/runner/model"
	"assay/runner/result"
	_ "assay/stages"
	"assay/table"
	"assay/table/csv"
	"assay/table/file"
)

// generateSamples returns seeded rows, with a quantity y and a class that depend on a, b and rock.
func generateSamples(n int, seed uint64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	records := [][]string{{"id", "a", "b", "c", "rock", "y", "class"}}
	for i := range n {
		a, b, rock := rng.Float64(), rng.NormFloat64(), rng.IntN(3)
		y := 4*a + b + float64(rock) + rng.NormFloat64()/2
		records = append(records, []string{fmt.Sprint(i + 1), fmt.Sprint(a), fmt.Sprint(b), fmt.Sprint(rng.Float64()),
			[]string{"砂岩", "泥岩", "coal"}[rock], fmt.Sprint(y), map[bool]string{true: "高", false: "低"}[y > 3]})
	}
	t, err := table.FromRecords(records)
	if err != nil {
		panic(err)
	}
	return t
}

// runTraining runs stages after a load of data, and returns the result folder.
func runTraining(t testing.TB, data *table.Table, target, stages string) *result.Folder {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("ASSAY_CACHE", dir)
	var text bytes.Buffer
	if err := csv.WriteForExcel(&text, data); err != nil {
		t.Fatal(err)
	}
	config := "outputs: {workbook: false, report: false, figures: []}\nstages:\n  data: {use: load, path: data.csv, id: id, features: [a, b, c, rock], target: " + target + "}\n" + stages
	for name, content := range map[string]string{"data.csv": text.String(), "m.yaml": config} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	run, err := runner.Run(context.Background(), filepath.Join(dir, "m.yaml"), runner.Options{Out: dir, NoCache: true})
	if err != nil {
		t.Fatal(err)
	} else if run.Status != result.Complete || len(run.Warnings) > 0 {
		t.Fatal(run.Failures, run.Warnings)
	}
	return run.Folder
}

func openModel(t testing.TB, run *result.Folder, where ...string) *model.Model {
	t.Helper()
	m, _, err := model.Open(run, where, "")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustPredict(t testing.TB, m *model.Model, raw *table.Table) *table.Table {
	t.Helper()
	out, _, err := m.Predict(context.Background(), raw, 0.9)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

const (
	prepared = "  split: {use: split}\n  fill: impute\n  encode: encode\n  scale: normalize\n"
	scored   = "  score: evaluate\n"
)

// pipelines holds a target and stages for every kind of saved transform and model.
var pipelines = map[string][2]string{
	"forest":     {"y", prepared + "  model: {use: random-forest, trees: 3}\n"},
	"boosting":   {"class", prepared + "  model: {use: gradient-boosting, rounds: 3}\n"},
	"perceptron": {"class", prepared + "  balance: smote-tomek\n  model: {use: perceptron, epochs: 20}\n"},
	"linear":     {"class", prepared + "  skew: {use: normalize, method: power}\n  model: lda\n"},
	"kernel":     {"y", prepared + "  kpca: {use: kernel-pca, components: 3}\n  model: kernel-ridge\n"},
	"kriging":    {"y", prepared + "  rank: {use: normalize, method: quantile, range: [1, 2]}\n  parts: {use: normalize, method: clr}\n  model: gaussian-process\n"},
	"network":    {"class", prepared + "  model: {use: mlp, layers: [4], epochs: 5}\n"},
	"svc":        {"class", prepared + "  keep: {use: attribute-reduce, method: importance}\n  model: svc\n"},
	"co-train": {"class", strings.Replace(prepared, "split}", "split, labelled: 20}", 1) +
		"  views: {use: attribute-reduce, method: rough-set}\n  model: {use: co-train, learners: [knn, s3vm], rounds: 2}\n"},
	"formulas": {"y", "  more: {use: derive, columns: {ab: a * b, a: sqrt(a)}}\n  some: {use: filter, where: c < 0.9}\n" +
		"  roll: {use: window, columns: [c], rows: [1], order: id, step: 1}\n" + prepared + "  model: knn\n"},
	"tuned upstream": {"y", strings.Replace(prepared, "normalize", "{use: normalize, target: true}", 1) + "  pca: {use: pca, components: 1}\n" +
		"  model: {use: tune, learner: svr, search: grid, space: {pca.components: {values: [2, 5]}, scale.method: {values: [zscore]}}}\n"},
}

// generateWithMissing returns training rows with blanks, and the same less the targets, in another order of columns.
func generateWithMissing() (data, raw *table.Table) {
	data = generateSamples(60, 1)
	for i := 3; i < data.Len(); i += 7 {
		data.Column("b").Values[i], data.Column("rock").Values[i-1] = math.NaN(), math.NaN()
	}
	raw = table.New(slices.Clone(data.Columns[:5])...)
	slices.Reverse(raw.Columns)
	return data, raw
}

// assertEqualsRun checks predictions against those that the run made for the rows which keep picks.
func assertEqualsRun(t *testing.T, run *result.Folder, actual *table.Table, keep func(runPredictions *table.Table, row int) bool) {
	t.Helper()
	path := filepath.Join(run.Dir, "tables", "score-predictions.csv")
	runPredictions, _, err := file.Read(context.Background(), path, path, file.Options{})
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for i := range runPredictions.Len() {
		if !keep(runPredictions, i) {
			continue
		}
		expected := strings.TrimPrefix(runPredictions.Column("predicted").String(i), "undecided")
		if predicted := actual.Column("predicted").String(int(runPredictions.Column("id").Values[i]) - 1); predicted != expected {
			t.Errorf("row %s: predicted %q, but the run said %q", runPredictions.Column("id").String(i), predicted, expected)
		}
		compared++
	}
	if compared < 10 {
		t.Errorf("only %d rows were compared", compared)
	}
}

func TestPredictEqualsTheRun(t *testing.T) {
	data, raw := generateWithMissing()
	for name, pipeline := range pipelines {
		t.Run(name, func(t *testing.T) {
			run := runTraining(t, data, pipeline[0], pipeline[1]+scored)
			assertEqualsRun(t, run, mustPredict(t, openModel(t, run), raw), func(*table.Table, int) bool { return true })
		})
	}
}

func TestAblatedCells(t *testing.T) {
	data, raw := generateWithMissing()
	run := runTraining(t, data, "y", prepared+"  model: knn\n"+scored+"ablate: {always: true, features: {rock: [rock]}}\n")
	if len(run.Cells) != 3 {
		t.Fatalf("there are %d cells", len(run.Cells))
	}
	for _, cell := range run.Cells {
		m, raw := openModel(t, run, "ablation="+cell.Values[0]), raw
		if strings.Contains(cell.Values[0], "rock") { // What is left out is not needed.
			raw = table.New(raw.Columns[1:]...)
		}
		assertEqualsRun(t, run, mustPredict(t, m, raw), func(runPredictions *table.Table, i int) bool {
			return runPredictions.Column("ablation").String(i) == cell.Values[0]
		})
	}
}

func TestRowFlags(t *testing.T) {
	const learner = "  model: knn\n"
	raw := table.New(
		table.Strings("a", []string{"0.5", "<0.01", "", "7", "0.5", "1,5", "inf"}),
		table.Numbers("b", make([]float64, 7)), table.Numbers("c", slices.Repeat([]float64{0.5}, 7)),
		table.Strings("rock", []string{"coal", "coal", "coal", "coal", "salt", "coal", "coal"}))
	notNumbers := []string{`a is "<0.01", not a number`, `a is "1,5", not a number`}
	for stages, expected := range map[string]map[string][]string{
		prepared + learner: {
			model.Reason:  {"", notNumbers[0], "", "", "", notNumbers[1], "a is infinite"},
			model.Filled:  {"", "", "a", "", "", "", ""},
			model.Outside: {"", "", "", "a", "rock", "", "a"},
		},
		"  encode: {use: encode, method: ordinal, levels: {rock: [coal, 砂岩, 泥岩]}}\n" + learner: {
			model.Reason: {"", notNumbers[0], "a is missing", "",
				"rock cannot be computed: a window is incomplete, a formula is undefined or a category is new", notNumbers[1], "a is infinite"},
			model.Filled: make([]string, 7),
		},
	} {
		out := mustPredict(t, openModel(t, runTraining(t, generateSamples(60, 1), "y", stages)), raw)
		for name, cells := range expected {
			for i, cell := range cells {
				if actual := out.Column(name).String(i); actual != cell {
					t.Errorf("%s in row %d is %q, not %q", name, i+1, actual, cell)
				}
				if out.Column("predicted").Missing(i) == out.Column(model.Reason).Missing(i) {
					t.Errorf("row %d must have either a prediction or a reason", i+1)
				}
			}
		}
	}
}

// Coverage is promised on average over training sets, so this takes several.
func TestIntervalsCover(t *testing.T) {
	fresh := generateSamples(2000, 99)
	for _, learner := range []string{"{use: random-forest, trees: 20}", "svr"} {
		const sets = 10
		covered := 0.0
		for seed := range uint64(sets) {
			out := mustPredict(t, openModel(t, runTraining(t, generateSamples(150, seed), "y", prepared+"  model: "+learner+"\n")), fresh)
			for i, y := range fresh.Column("y").Values {
				if out.Column("low").Values[i] <= y && y <= out.Column("high").Values[i] {
					covered++
				}
			}
		}
		coverage := covered / sets / float64(fresh.Len())
		t.Logf("%s covers %.3f", learner, coverage)
		if coverage < 0.88 || coverage > 0.94 {
			t.Errorf("the 90%% intervals of %s cover %.3f", learner, coverage)
		}
	}
}
