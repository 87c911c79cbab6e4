package model_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/learn/fold"
	"assay/runner"
	"assay/runner/result"
	"assay/table"
	"assay/table/csv"
	"assay/table/file"
	"assay/table/synth"
)

const (
	wellCount = 4
	// testWellSplit holds out the well with index 0.
	testWellSplit = "  split: {use: split, test_groups: [W-1]}\n"
	lithologyCost = "{matrix: {30000: {65000: 4, 65030: 1, 70000: 3}, 65000: {30000: 4, 65030: 1, 70000: 3}, " +
		"65030: {30000: 2, 65000: 2, 70000: 3}, 70000: {30000: 6, 65000: 6, 65030: 6}}}"
)

// generateWells returns wells with an interval that has no log, and one that has no target.
func generateWells(t *testing.T) *table.Table {
	wells, err := synth.Wells(1, wellCount, 2).Make(t.Context(), 250*wellCount)
	if err != nil {
		t.Fatal(err)
	}
	for row := 100 * wellCount; row < 103*wellCount; row++ {
		for _, c := range wells.Columns[2:] {
			c.Values[row], wells.Column("lithology").Values[row+50*wellCount], wells.Column("DTS").Values[row+50*wellCount] = math.NaN(), math.NaN(), math.NaN()
		}
	}
	return wells
}

func runWells(t *testing.T, wells *table.Table, target, stages string) (*result.Folder, error) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("ASSAY_CACHE", dir)
	var text bytes.Buffer
	if err := csv.WriteForExcel(&text, wells); err != nil {
		t.Fatal(err)
	}
	config := "outputs: {workbook: false, report: false, figures: []}\nstages:\n" +
		"  data: {use: load, path: data.csv, group: well, order: DEPTH, features: [GR, NPHI, PEF, RHOB], target: " + target + "}\n" + stages + scored
	for name, content := range map[string]string{"data.csv": text.String(), "m.yaml": config} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	run, err := runner.Run(t.Context(), filepath.Join(dir, "m.yaml"), runner.Options{Out: dir, NoCache: true})
	if err != nil {
		return nil, err
	} else if run.Status != result.Complete {
		t.Fatal(run.Failures)
	}
	return run.Folder, nil
}

func mustRunWells(t *testing.T, wells *table.Table, target, stages string) *result.Folder {
	t.Helper()
	run, err := runWells(t, wells, target, stages)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// readPredictions returns the run's predictions, as text, by the index of the row.
func readPredictions(t *testing.T, run *result.Folder) map[int]string {
	t.Helper()
	path := filepath.Join(run.Dir, "tables", "score-predictions.csv")
	scoredRows, _, err := file.Read(t.Context(), path, path, file.Options{})
	if err != nil {
		t.Fatal(err)
	}
	byRow := map[int]string{}
	for i, id := range scoredRows.Column("row").Values {
		byRow[int(id)-1] = formatPrediction(scoredRows, i)
	}
	return byRow
}

func formatPrediction(predictions *table.Table, row int) (text string) {
	for _, c := range predictions.Columns {
		if c.Name == "predicted" || strings.HasPrefix(c.Name, "confidence_") {
			text += " " + c.String(row)
		}
	}
	return text
}

var postprocessedPipelines = map[string][2]string{
	"smooth, decide and merge": {"lithology", "  beds: {use: window, rows: [3], align: center, min_count: 1}\n" + testWellSplit +
		"  model: {use: gradient-boosting, rounds: 5}\n  smooth: {use: smooth, rows: 7}\n" +
		"  decide: {use: decide, costs: " + lithologyCost + "}\n  merge: {use: smooth, min_thickness: 0.6}\n"},
	"scaled after the split": {"DTS", testWellSplit + "  scale: {use: normalize, by: group, method: zscore}\n  fill: impute\n" +
		"  model: linear-regression\n  smooth: {use: smooth, rows: 9, method: median}\n"},
	"tuned smoothing": {"DTS", testWellSplit + "  model: {use: tune, learner: gradient-boosting, search: grid, folds: 2, space: {rounds: {values: [5]}, smooth.rows: {values: [3, 99]}}}\n" +
		"  smooth: {use: smooth, rows: 51}\n"},
	"tuned for cost": {"lithology", testWellSplit + "  model: {use: tune, learner: decision-tree, search: grid, space: {depth: {values: [2, 5]}}, costs: &costs " + lithologyCost + "}\n" +
		"  decide: {use: decide, costs: *costs}\n  smooth: {use: smooth, rows: 5, method: mode}\n"},
}

func TestPredictOnARawWellEqualsTheRun(t *testing.T) {
	wells := generateWells(t)
	var testRows []int
	for row := 0; row < wells.Len(); row += wellCount {
		testRows = append(testRows, row)
	}
	for name, pipeline := range postprocessedPipelines {
		t.Run(name, func(t *testing.T) {
			run := mustRunWells(t, wells, pipeline[0], pipeline[1])
			expected := readPredictions(t, run)
			raw := wells.Take(testRows)
			raw.Columns = slices.DeleteFunc(raw.Columns, func(c *table.Column) bool { return c.Name == pipeline[0] })
			out := mustPredict(t, openModel(t, run), raw)
			if len(expected) != len(testRows)-6 {
				t.Fatalf("the run scored %d of %d rows", len(expected), len(testRows))
			}
			for row, prediction := range expected {
				if actual := formatPrediction(out, row/wellCount); actual != prediction {
					t.Fatalf("row %d: predict gives%s, and the run%s", row, actual, prediction)
				}
			}

			// Reverse the test well's labels, which also moves the intervals that have none.
			changed := wells.Take(fold.Sequence(wells.Len()))
			for i, row := range testRows {
				changed.Column(pipeline[0]).Values[row] = wells.Column(pipeline[0]).Values[testRows[len(testRows)-1-i]]
			}
			for row, actual := range readPredictions(t, mustRunWells(t, changed, pipeline[0], pipeline[1])) {
				if prediction, isScored := expected[row]; isScored && actual != prediction {
					t.Fatalf("row %d: other labels changed the prediction from%s to%s", row, prediction, actual)
				}
			}
		})
	}
}

func TestTuneAndIntervalsApplySmoothing(t *testing.T) {
	wells := generateWells(t)
	run := func(stages string) *result.Folder { return mustRunWells(t, wells, "DTS", testWellSplit+stages) }
	const learner = "  model: {use: decision-tree}\n"
	stated := run(learner + "  smooth: {use: smooth, rows: 5}\n")
	tuned := run("  model: {use: tune, learner: decision-tree, search: grid, space: {smooth.rows: {values: [1, 5, 199]}}}\n  smooth: {use: smooth, rows: 1}\n")
	if actual, expected := readPredictions(t, tuned)[0], readPredictions(t, stated)[0]; actual != expected {
		t.Errorf("the tuned model predicts%s, and the one with 5 rows%s", actual, expected)
	}
	getMedianError := func(run *result.Folder) float64 {
		residuals := openModel(t, run).Residuals
		return residuals[len(residuals)/2]
	}
	if smoothed, raw := getMedianError(stated), getMedianError(run(learner)); smoothed >= raw {
		t.Errorf("the intervals' median error is %v with smoothing and %v without", smoothed, raw)
	}
}

func TestSmoothingAlongTimeMarksTheModel(t *testing.T) {
	for options, isMarked := range map[string]bool{"along: time": false, "along: time, align: center": true} {
		run := mustRunWells(t, generateWells(t), "DTS", testWellSplit+"  model: decision-tree\n  smooth: {use: smooth, rows: 5, "+options+"}\n")
		if leaks := openModel(t, run).Leaks; (leaks != nil) != isMarked {
			t.Errorf("%s: got the leaks %q", options, leaks)
		}
	}
}

func TestMisplacedPostprocessorsAreRejected(t *testing.T) {
	const model, smooth = "  model: decision-tree\n", "  smooth: {use: smooth, rows: 3}\n"
	for stages, expected := range map[string]string{
		smooth + model:                      "put it directly after the learner",
		model + "  fill: impute\n" + smooth: "put it directly after the learner",
		model + "  smooth: {use: smooth}\n": "got neither",
		model + "  decide: {use: decide, costs: " + lithologyCost + "}\n" + smooth: `move it before "decide"`,
		model + smooth + "  other: {use: smooth, rows: 5, from: model}\n":          "compare the two in a matrix",
	} {
		if _, err := runWells(t, generateWells(t), "lithology", testWellSplit+stages); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", stages, err, expected)
		}
	}
}
