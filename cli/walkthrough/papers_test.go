package walkthrough

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testfiles"
	"assay/table"
	"assay/table/csv"
	"assay/table/file"
)

func readTable(t *testing.T, path string, o file.Options) *table.Table {
	t.Helper()
	data, _, err := file.Read(t.Context(), path, path, o)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// formatCells returns a row's texts in some columns.
func formatCells(data *table.Table, row int, names []string) string {
	var texts []string
	for _, name := range names {
		texts = append(texts, data.Column(name).String(row))
	}
	return strings.Join(texts, " ")
}

// TestPapers checks that predict, on a raw file with no target, says exactly what each
// paper's quick run said of its test rows. A matrix is cut to the cells that are compared.
func TestPapers(t *testing.T) {
	shared := testfiles.Shared(t, "data")
	t.Setenv("ASSAY_DATA", shared)
	for _, paper := range []struct {
		name, raw string
		// target is taken out of the file first.
		target          string
		set, where, key []string
		flags           []string
	}{
		{name: "gas", raw: "../../data/jiulishan.csv", target: "gas_content", key: []string{"sample"},
			set: []string{"repeats=1", "model.search.iterations=20"}, where: []string{"method=PCA-AHPSO-SVR", "protocol=sound"}},
		{name: "inrush", raw: filepath.Join(shared, "water_data.mat"), key: []string{"row"},
			set: []string{"experiments.cross-validation=null"}, where: []string{"experiment=outputs"}, flags: []string{"--variables=attributes", "--names=Na+K,Ca,Mg,Cl,SO4,HCO3"}},
		{name: "oil", raw: filepath.Join(shared, "volve_F-12_logs.las"), key: []string{"DEPTH"},
			set:   []string{"repeats=1", "matrix.well.F-15 C=null", "matrix.method={QPSO-CS3VM: {}}", "matrix.split.labelled=[60]", "claims=null", "experiments.auto=null"},
			where: []string{"well=F-12", "method=QPSO-CS3VM", "protocol=sound"}},
		{name: "drought", raw: filepath.Join(shared, "oregon_test_timeseries.csv"), target: "score", key: []string{"fips", "date"},
			set: []string{"matrix={method: {ECT: {model.method: enhanced}}, split.labelled: [5%]}", "claims=null", "experiments.nursery=null",
				"experiments.oregon-auto=null", "experiments.nursery-auto=null",
				"experiments.oregon.matrix.protocol.paper=null", "experiments.oregon.matrix.protocol.by-county=null", "experiments.oregon.final=score"},
			where: []string{"protocol=future"}},
	} {
		t.Run(paper.name, func(t *testing.T) {
			if _, err := os.Stat(paper.raw); err != nil {
				t.Skipf("the data file is unavailable: %v", err)
			}
			dir, raw := t.TempDir(), paper.raw
			if paper.target != "" {
				data := readTable(t, raw, file.Options{})
				data.Columns = slices.DeleteFunc(data.Columns, func(c *table.Column) bool { return c.Name == paper.target })
				var b bytes.Buffer
				if err := csv.WriteForExcel(&b, data); err != nil {
					t.Fatal(err)
				}
				raw = filepath.Join(dir, "raw.csv")
				writeFile(t, raw, b.String())
			}
			args := []string{"run", paper.name, "--profile=quick", "--no-cache", "--set=outputs={figures: [], workbook: false, report: false}"}
			for _, set := range paper.set {
				args = append(args, "--set="+set)
			}
			lines := strings.Split(strings.TrimSpace(runProgram(t, dir, "assay", args...)), "\n")
			runPredictions := readTable(t, filepath.Join(dir, lines[len(lines)-1], "tables", "score-predictions.csv"), file.Options{Rules: table.Rules{Text: []string{"split.labelled"}}})

			args = append([]string{"predict", paper.name, raw, "--to=said.csv"}, paper.flags...)
			axes, values := []string{"repeat"}, []string{"1"}
			for _, where := range paper.where {
				axis, value, _ := strings.Cut(where, "=")
				args, axes, values = append(args, "--where="+where), append(axes, axis), append(values, value)
			}
			runProgram(t, dir, "assay", args...)
			predicted := readTable(t, filepath.Join(dir, "said.csv"), file.Options{})

			outputs := slices.DeleteFunc(predicted.Names(), func(name string) bool { return name != "predicted" && !strings.HasPrefix(name, "confidence_") })
			byKey, compared := map[string]string{}, 0
			for i := range predicted.Len() {
				byKey[formatCells(predicted, i, paper.key)] = formatCells(predicted, i, outputs)
			}
			for i := range runPredictions.Len() {
				if formatCells(runPredictions, i, axes) != strings.Join(values, " ") {
					continue
				}
				if key := formatCells(runPredictions, i, paper.key); byKey[key] != formatCells(runPredictions, i, outputs) {
					t.Fatalf("%s: predict says %q, but the run said %q", key, byKey[key], formatCells(runPredictions, i, outputs))
				}
				compared++
			}
			t.Logf("%d rows compared", compared)
			if compared < 4 {
				t.Error("too few rows")
			}
		})
	}
}
