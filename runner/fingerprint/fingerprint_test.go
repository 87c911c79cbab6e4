package fingerprint

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/table"
)

// parseTable reads words as rows, with one letter for each value. The first word names the columns.
func parseTable(text string) *table.Table {
	words, t := strings.Fields(text), table.New()
	for j, name := range words[0] {
		var values []string
		for _, row := range words[1:] {
			values = append(values, row[j:j+1])
		}
		t.Columns = append(t.Columns, table.Strings(string(name), values))
	}
	return t
}

func TestCompare(t *testing.T) {
	const original = "XYZ abc def ghi jkl"
	for _, c := range []struct{ older, newer, expected string }{
		{original, original, ""},
		{original, "ZYX cba fed ihg lkj", ""},
		{original, "XYZ abc d-f ghi j-l", "2 of 4 rows changed, in column Y"},
		{original, original + " mno pqr", "2 rows added"},
		{original, "XYZ def ghi jkl mno", "1 row added; 1 row removed"},
		{original, "XYZ jkl abc def ghi", "rows reordered"},
		{original, "XYZ -bc ghi jk- mno", "2 of 4 rows changed, in columns X, Z; 1 row added; 1 row removed"},
		{original, "XYZ de- gh- jk-", "3 of 4 rows changed, in column Z; 1 row removed"},
		{original, "XYW ab1 d-2 gh3 jk4", "1 of 4 rows changed, in column Y; column W added; column Z removed"},
		{"XY aa aa aa", "XY aa ab aa", "1 of 3 rows changed, in column Y"},
		{"X a", "Y a b", "1 row became 2; column Y added; column X removed"},
	} {
		if actual := Compare(New(t.Context(), parseTable(c.older)), New(t.Context(), parseTable(c.newer))).String(); actual != c.expected {
			t.Errorf("%s to %s: got %q, expected %q", c.older, c.newer, actual, c.expected)
		}
	}
}

func TestCompareWithMissingOrTruncatedHashes(t *testing.T) {
	for _, length := range []int{0, 3} {
		older := New(t.Context(), parseTable("XY ab cd"))
		older.Hashes = older.Hashes[:length]
		for newer, expected := range map[string]string{"XY ab c-": "column Y changed", "XY ab": "2 rows became 1"} {
			if actual := Compare(older, New(t.Context(), parseTable(newer))).String(); actual != expected {
				t.Errorf("%s with %d bytes of hashes: got %q, expected %q", newer, length, actual, expected)
			}
		}
	}
}

func TestLargeTableHasRowHashes(t *testing.T) {
	const rowCount = maxHashedValues/100 + 1
	older := table.New()
	for j := range 100 {
		older.Columns = append(older.Columns, table.Ordinals(table.FormatNumber(float64(j)), rowCount))
	}
	newer := table.New(slices.Clone(older.Columns)...)
	newer.Columns[7] = table.Ordinals("7", rowCount)
	newer.Columns[7].Values[5], newer.Columns[7].Values[500] = -1, -2
	f := New(t.Context(), older)
	if actual := Compare(f, New(t.Context(), newer)).String(); actual != "2 of 20001 rows changed, in column 7" || len(f.Hashes) != 4*rowCount {
		t.Errorf("got %q with %d bytes of hashes", actual, len(f.Hashes))
	}
	// With one row fewer, the table has a hash for each value.
	var rows []int
	for row := 1; row < rowCount; row++ {
		rows = append(rows, row)
	}
	if actual := Compare(f, New(t.Context(), older.Take(rows))).String(); actual != "1 row removed" {
		t.Errorf("got %q across the limit", actual)
	}
}

func TestSavedHashesDoNotChange(t *testing.T) {
	f := New(t.Context(), table.New(table.Numbers("x", []float64{1.5}), table.Strings("y", []string{"a"})))
	if actual := fmt.Sprintf("%v %x", f.Columns, f.Hashes); actual != "[{x 20cc1385004b6354} {y 13ccb2bb5769e2e1}] 92ce1f4e" {
		t.Errorf("got %s", actual)
	}
}
