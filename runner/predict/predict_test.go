package predict_test

import (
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
	"assay/runner/predict"
	_ "assay/stages"
	"assay/table"
	"assay/table/file"
)

const rowsPerWell = 60

// formatWell returns a LAS file with the named curves. DT depends on GR and RHOB, plus labelShift.
func formatWell(number int, labelShift float64, curves ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "~V\nVERS. 2.0:\nWRAP. NO:\n~W\nNULL. -999.25:\nWELL. W-%d:\nUWI. 100%[1]d:\n~C\nDEPT.M :\n", number)
	for _, name := range curves {
		b.WriteString(name + ". :\n")
	}
	b.WriteString("~A\n")
	rng := rand.New(rand.NewPCG(uint64(number), 0))
	for row := range rowsPerWell {
		gr, rhob := 60+30*math.Sin(float64(row+7*number)/5)+5*rng.NormFloat64(), 2.4+rng.NormFloat64()/10
		values := map[string]float64{"GR": gr, "RHOB": rhob, "DT": 200 + gr/3 - 50*rhob + rng.NormFloat64() + labelShift}
		fmt.Fprintf(&b, "%.1f", 1000+float64(row)/2)
		for _, name := range curves {
			fmt.Fprintf(&b, " %.3f", values[name])
		}
		b.WriteString("\n")
	}
	return b.String()
}

const wellsConfig = `outputs: {figures: [], report: false, workbook: false}
stages:
  data:  {use: load, path: wells, source: well, target: DT, group: well, order: DEPT}
  roll:  {use: window, columns: [GR], rows: [3], step: 0.5}
  split: {use: split, test_groups: [W-4]}
  fill:  {use: impute}
  model: {use: random-forest, trees: 10}
  score: {use: evaluate}
`

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// runOnWells trains on three wells and tests on a fourth, whose labels are shifted.
func runOnWells(t *testing.T, testLabelShift float64, overrides ...string) (resultFolder string) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("ASSAY_CACHE", dir)
	for number, shift := range []float64{0, 0, 0, testLabelShift} {
		writeFile(t, filepath.Join(dir, "wells", fmt.Sprint(number, ".las")), formatWell(number+1, shift, "GR", "RHOB", "DT"))
	}
	options := runner.Options{Out: dir, NoCache: true}
	options.Set = overrides
	outcome, err := runner.Run(t.Context(), writeFile(t, filepath.Join(dir, "m.yaml"), wellsConfig), options)
	if err != nil {
		t.Fatal(err)
	} else if len(outcome.Failures)+len(outcome.Warnings) > 0 {
		t.Fatal(outcome.Failures, outcome.Warnings)
	}
	return outcome.Dir
}

func predictContents(t *testing.T, run string, contents ...string) (*predict.Predictions, error) {
	t.Helper()
	dir := t.TempDir()
	for i, content := range contents {
		writeFile(t, filepath.Join(dir, fmt.Sprint(i, ".las")), content)
	}
	return predict.Run(t.Context(), run, []string{dir}, predict.Options{})
}

func mustPredict(t *testing.T, run string, contents ...string) *predict.Predictions {
	t.Helper()
	p, err := predictContents(t, run, contents...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func readTable(t *testing.T, path string) (*table.Table, file.Info) {
	t.Helper()
	data, info, err := file.Read(t.Context(), path, path, file.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return data, info
}

func TestRawWellEqualsTheRunWhateverItsLabels(t *testing.T) {
	var first []float64
	for _, labelShift := range []float64{0, 500} {
		run := runOnWells(t, labelShift)
		scored, _ := readTable(t, filepath.Join(run, "tables", "score-predictions.csv"))
		expected := scored.Column("predicted").Values
		p := mustPredict(t, run, formatWell(4, 0, "RHOB", "GR"))
		if actual := p.Column("predicted").Values; len(expected) != rowsPerWell || !slices.Equal(actual, expected) {
			t.Errorf("predict gives %v, but the run gave %v", actual, expected)
		}
		if well := p.Column("well").String(0); well != "W-4" {
			t.Errorf("the well is %q, expected the header's W-4", well)
		}
		if actual := slices.Concat(p.Column("predicted").Values, p.Column("low").Values); first == nil {
			first = actual
		} else if !slices.Equal(actual, first) {
			t.Error("the test well's labels changed its predictions or intervals")
		}
	}
}

func TestManyFilesEqualEachAlone(t *testing.T) {
	const oneWell = "data={use: load, path: wells/0.las, target: DT, order: DEPT}"
	for group, overrides := range map[string][]string{"well": nil, "source": {oneWell, "split={use: split}"}} {
		run, wells := runOnWells(t, 0, overrides...), []string{formatWell(5, 0, "GR", "RHOB"), formatWell(6, 0, "RHOB", "GR")}
		both := mustPredict(t, run, wells...)
		expected := slices.Concat(mustPredict(t, run, wells[0]).Column("predicted").Values, mustPredict(t, run, wells[1]).Column("predicted").Values)
		if !slices.Equal(both.Column("predicted").Values, expected) || both.Column(group).String(rowsPerWell) != "W-6" {
			t.Errorf("with the group column %s, two files give other predictions than each alone", group)
		}
	}
}

func TestRowNumberOrderNeedsNoColumn(t *testing.T) {
	for _, overrides := range [][]string{
		{"data.order=row_number", "roll.step=1"},
		{"data.order=null", "data.drop=[DEPT]", "roll={use: columns, order: row_number}"},
	} {
		run := runOnWells(t, 0, overrides...)
		scored, _ := readTable(t, filepath.Join(run, "tables", "score-predictions.csv"))
		if p := mustPredict(t, run, formatWell(4, 0, "GR", "RHOB")); !slices.Equal(p.Column("predicted").Values, scored.Column("predicted").Values) {
			t.Errorf("with %q, predict differs from the run", overrides)
		}
	}
}

func TestAbsentCurve(t *testing.T) {
	p := mustPredict(t, runOnWells(t, 0), formatWell(5, 0, "GR"))
	for row := range p.Len() {
		if p.Column("predicted").Missing(row) || p.Column(model.Filled).String(row) != "RHOB" {
			t.Fatalf("row %d is %v, expected a prediction with RHOB flagged", row, p.Records()[row+1])
		}
	}
	withoutImputation := runOnWells(t, 0, "fill.skip=true", "roll.skip=true", "model=knn")
	if _, err := predictContents(t, withoutImputation, formatWell(5, 0, "GR")); err == nil || !strings.Contains(err.Error(), "RHOB") {
		t.Errorf("a pipeline that needs RHOB gives %v", err)
	}
}

func TestRowWithNoFeatureGetsAReason(t *testing.T) {
	run := runOnWells(t, 0, "roll.skip=true")
	p := mustPredict(t, run, formatWell(5, 0, "GR", "RHOB")+"1030.0 -999.25 -999.25\n")
	if reason := p.Column(model.Reason).String(rowsPerWell); reason != "every feature is missing" || !p.Column("predicted").Missing(rowsPerWell) {
		t.Errorf("the row is %v", p.Records()[rowsPerWell+1])
	}
	if _, err := predictContents(t, run, formatWell(5, 0, "DT")); err == nil {
		t.Error("a file with none of the features was predicted")
	}
}

func TestOnlyFeaturesAreFlagged(t *testing.T) {
	p := mustPredict(t, runOnWells(t, 0, "split.skip=true", "score.skip=true"), strings.ReplaceAll(formatWell(1, 0, "GR", "RHOB"), "W-1", "W-9"))
	if flagged := p.Column(model.Outside); !flagged.AllMissing() {
		t.Errorf("training rows under another well's name are flagged for %v", flagged.Levels)
	}
}

func TestLASOutputKeepsTheHeader(t *testing.T) {
	p := mustPredict(t, runOnWells(t, 0), strings.Replace(formatWell(5, 0, "GR", "RHOB"), "DEPT.M", "MD.M", 1))
	path := filepath.Join(t.TempDir(), "out.las")
	if _, err := p.WriteFile(path); err != nil {
		t.Fatal(err)
	}
	written, info := readTable(t, path)
	hasUWI := slices.ContainsFunc(info.Header.Well, func(item table.HeaderItem) bool { return item.Value == "1005" })
	if !hasUWI || written.Len() != rowsPerWell || !predict.IsOutputFile(t.Context(), path) {
		t.Errorf("the output has the header %v and the columns %v", info.Header.Well, written.Names())
	}
}
