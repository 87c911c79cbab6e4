package stages_test

import (
	"bytes"
	"encoding/csv"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"assay/internal/testfiles"
	"assay/runner"
	"assay/runner/plan"
)

// recordsOfDrought cuts the drought paper's config short after its data stages.
var recordsOfDrought = []string{"stages.records={use: export, from: weekly}", "experiments={data: {final: [records]}}", "matrix=null", "claims=null", "repeats=1"}

// recordsOfWell returns the classes of one of the oil paper's wells.
func recordsOfWell(t *testing.T, well string, profiles ...string) []string {
	t.Helper()
	other := map[string]string{"F-12": "F-15 C", "F-15 C": "F-12"}[well]
	return recordsRun(t, "oil", []string{"stages.records={use: export, from: ohms}", "experiments={data: {final: [records]}}",
		"matrix.well." + other + "=null", "matrix.method=null", "matrix.protocol=null", "matrix.split.labelled=[60]", "claims=null", "repeats=1"}, profiles...)("records")["oil"]
}

// recordsRun runs a config, and returns a reader of the tables that it exports.
func recordsRun(t *testing.T, config string, set []string, profiles ...string) func(stage string) map[string][]string {
	t.Helper()
	if profiles == nil {
		t.Setenv("ASSAY_DATA", testfiles.Require(t, "data"))
	}
	t.Setenv("ASSAY_OFFLINE", "1")
	t.Setenv("ASSAY_CACHE", t.TempDir())
	changes := plan.Changes{Profiles: profiles, Set: append([]string{"outputs={workbook: false, report: false}"}, set...)}
	out, err := runner.Run(t.Context(), "../configs/"+config+".yaml", runner.Options{Changes: changes, Out: t.TempDir(), NoCache: true})
	if err != nil {
		t.Fatal(err)
	}
	return func(stage string) map[string][]string {
		text, err := os.ReadFile(filepath.Join(out.Dir, "tables", stage+".csv"))
		if err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		columns := map[string][]string{}
		for _, row := range rows[1:] {
			for j, name := range rows[0] {
				columns[name] = append(columns[name], row[j])
			}
		}
		return columns
	}
}

func recordsCounts(cells []string) (counts []int) {
	byClass := map[string]int{}
	for _, class := range cells {
		byClass[class]++
	}
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		counts = append(counts, byClass[class])
	}
	return counts
}

// The expected figures in these tests come from independent Python scripts.

func TestWellRecords(t *testing.T) {
	for well, expected := range map[string][]int{"F-12": {2235 - 860, 860}, "F-15 C": {687 - 143, 143}} {
		if got := recordsCounts(recordsOfWell(t, well)); !slices.Equal(got, expected) {
			t.Errorf("%s has %v rows without and with oil, expected %v", well, got, expected)
		}
	}
}

func TestDroughtRecords(t *testing.T) {
	records := recordsRun(t, "drought", recordsOfDrought)("records")
	if got, expected := recordsCounts(records["drought"]), []int{2502, 1693, 1296, 1246, 319}; !slices.Equal(got, expected) {
		t.Fatalf("the classes have %v rows, expected %v", got, expected)
	}
	if county, date := records["fips"][0], records["date"][0]; county != "41001" || date != "2017-04-04" {
		t.Errorf("the first record is %s on %s", county, date)
	}
	for name, expected := range map[string]float64{"PRECTOT_mean_30": 3.181333, "T2M_median_60": 0.27, "WS10M_max_90": 5.93, "PS_min_90": 83.81} {
		if got, _ := strconv.ParseFloat(records[name][0], 64); !(math.Abs(got-expected) < 5e-7) {
			t.Errorf("%s is %v, expected %v", name, got, expected)
		}
	}
}

func TestDemoRecordsHaveEveryClass(t *testing.T) {
	drought := recordsRun(t, "drought", recordsOfDrought, "demo")
	for classes, cells := range map[int][][]string{2: {recordsOfWell(t, "F-12", "demo"), recordsOfWell(t, "F-15 C", "demo")}, 5: {drought("records")["drought"]}} {
		for _, column := range cells {
			if counts := recordsCounts(column); len(counts) != classes || slices.Min(counts) < 30 {
				t.Errorf("the classes have %v rows", counts)
			}
		}
	}
}
