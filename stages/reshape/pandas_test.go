package reshape

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"slices"
	"testing"

	"assay/stages/internal/fixture"
	"assay/table"
)

// loadPandasTable returns a table that testdata/shaping.py wrote.
func loadPandasTable(t *testing.T, name string) *table.Dataset {
	t.Helper()
	var tables map[string]map[string][]*float64
	if data, err := os.ReadFile("testdata/shaping.json"); err != nil || json.Unmarshal(data, &tables) != nil {
		t.Fatal("cannot read the fixture", err)
	}
	out := table.New()
	for _, column := range slices.Sorted(maps.Keys(tables[name])) {
		values := slices.Repeat([]float64{math.NaN()}, len(tables[name][column]))
		for i, v := range tables[name][column] {
			if v != nil {
				values[i] = *v
			}
		}
		out.Columns = append(out.Columns, table.Numbers(column, values))
	}
	return table.NewDataset(out)
}

func assertMatchesPandas(t *testing.T, actual *table.Dataset, name string) {
	t.Helper()
	expected := loadPandasTable(t, name)
	if expected.Len() == 0 {
		t.Fatalf("the fixture has no table %s", name)
	}
	for _, c := range expected.Columns {
		if !slices.EqualFunc(actual.Column(c.Name).Values, c.Values, func(a, b float64) bool {
			return math.Abs(a-b) < 1e-12 || math.IsNaN(a) && math.IsNaN(b)
		}) {
			t.Errorf("%s: got %s, but pandas gives %s", name, fixture.FormatTable(actual, c.Name), fixture.FormatTable(expected, c.Name))
		}
	}
}
