package file

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"

	"assay/internal/testfiles"
	"assay/table"
)

func mustRead(t *testing.T, path string, o Options) (*table.Table, Info) {
	t.Helper()
	actual, info, err := Read(context.Background(), path, path, o)
	if err != nil {
		t.Fatal(err)
	}
	return actual, info
}

// logSummary is an entry of expected.json, whose values come from lasio.
type logSummary struct {
	Version, Wrap, Well string
	Null                float64
	Rows                int
	Curves, Units       []string
	NullCells           int   `json:"null_cells"`
	FirstRow            []any `json:"first_row"`
	LastRow             []any `json:"last_row"`
}

func summarizeLog(t *table.Table, info Info) logSummary {
	facts := map[string]string{}
	for _, f := range info.Facts {
		facts[f.Name] = f.Value
	}
	s := logSummary{Version: facts["version"][:3], Wrap: facts["wrap"], Well: facts["well"], Rows: t.Len(), Curves: t.Names()}
	s.Null, _ = strconv.ParseFloat(facts["null"], 64)
	for _, c := range t.Columns {
		cell := func(i int) any {
			if c.Missing(i) {
				return nil
			} else if c.Kind == table.Text {
				return c.String(i)
			}
			return c.Values[i]
		}
		s.Units, s.FirstRow, s.LastRow = append(s.Units, c.Unit), append(s.FirstRow, cell(0)), append(s.LastRow, cell(s.Rows-1))
		for i := range c.Values {
			if c.Missing(i) {
				s.NullCells++
			}
		}
	}
	return s
}

func TestPublicLASFiles(t *testing.T) {
	dir := testfiles.Require(t, "las")
	text, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	var expected map[string]logSummary
	if err != nil || json.Unmarshal(text, &expected) != nil || len(expected) == 0 {
		t.Fatal("cannot read expected.json", err)
	}
	for name, expected := range expected {
		if actual := summarizeLog(mustRead(t, filepath.Join(dir, name), Options{})); !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s:\n got %v\nwant %v", name, actual, expected)
		}
	}
}

func TestPublicDataFiles(t *testing.T) {
	dir := testfiles.Require(t, "data")
	for name, expected := range map[string]struct{ rows, numbers, others int }{
		"jiulishan.csv": {30, 9, 0}, "nursery.data": {12960, 0, 9}, "water_data.mat": {39, 7, 0},
		"oregon_test_timeseries.csv": {26316, 20, 1}, "oregon_validation_timeseries.csv": {26280, 20, 1},
		"volve_F-12_logs.las": {25899, 12, 0}, "volve_F-12_interpretation.las": {2650, 6, 0},
		"volve_F-15C_logs.json": {4409, 60, 0}, "volve_F-15C_interpretation.json": {2908, 9, 0},
	} {
		actual, _ := mustRead(t, filepath.Join(dir, name), Options{Samples: "columns"})
		numbers := 0
		for _, c := range actual.Columns {
			if c.Kind == table.Number {
				numbers++
			}
		}
		if actual.Len() != expected.rows || numbers != expected.numbers || len(actual.Columns)-numbers != expected.others {
			t.Errorf("%s has %d rows, and %d of %d columns are numbers; expected %v", name, actual.Len(), numbers, len(actual.Columns), expected)
		}
	}
}
