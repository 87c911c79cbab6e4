package table_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"assay/runner/stage"
	"assay/table"
)

func inferColumn(cells string, rules table.Rules) (*table.Column, []string, error) {
	raw := &table.Raw{Columns: []*table.Cells{{Name: "x"}}, Point: '.'}
	for cell := range strings.SplitSeq(cells, "|") {
		raw.Columns[0].Add([]byte(cell), '.')
	}
	t, err := raw.Table(context.Background(), rules)
	return t.Columns[0], raw.Notes, err
}

var (
	x       = []string{"X "}
	lenient = table.Rules{Lenient: func(string) bool { return true }}
)

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		cells    string
		rules    table.Rules
		kind     table.Kind
		expected string // Empty if the cells stay as they are.
		noted    bool
	}{
		{cells: "0050|1.10|3e-8||+5"},
		{cells: "1|NA|nan|N/A|NULL", expected: "1||||"},
		{cells: "NA|NaN", expected: "|"},
		{cells: "1,234.5|１２|−3|1.5D+03|-inf", expected: "1234.5|12|-3|1.5E+03|-Inf"},
		{cells: "0.1234567890123456789012345", expected: "0.12345678901234568"},
		{cells: "None|NA|sand", kind: table.Text},
		{cells: "NA", rules: lenient, kind: table.Text},
		{cells: "15-9-12|1.2.3", kind: table.Text},
		{cells: "110101199001011234|110101199001011235|7", kind: table.Text, noted: true},
		{cells: "ZK1|ZK2|0050|1.10|ZK3", kind: table.Text, noted: true},
		{cells: strings.Repeat("1|2|3|more|", 3), kind: table.Text, noted: true},
		{cells: "1.5|5%", rules: lenient, kind: table.Text, noted: true},
		{cells: "0050|1.10", rules: table.Rules{Text: x}, kind: table.Text},
		{cells: "1|-9999.0|n.d.", rules: table.Rules{Missing: []string{"-9999", "n.d."}}, expected: "1||"},
		{cells: "10000000000000000", rules: table.Rules{Numbers: x}},
		{cells: "2019/1/1|2019.12.31 8:05|NA|3 Apr 2019|Apr 3, 2019 1:00 PM", kind: table.Time, expected: "2019-01-01|2019-12-31 08:05:00||2019-04-03|2019-04-03 13:00:00"},
		{cells: "03/04/2019|13/04/2019", kind: table.Time, expected: "2019-04-03|2019-04-13"},
		{cells: "03/04/2019|03/14/2019", kind: table.Time, expected: "2019-03-04|2019-03-14"},
		{cells: "3/4/19", rules: table.Rules{DateOrder: "mdy"}, kind: table.Time, expected: "2019-03-04"},
		{cells: "20190131|2019-02", rules: table.Rules{Dates: x}, kind: table.Time, expected: "2019-01-31|2019-02-01"},
	} {
		got, notes, err := inferColumn(c.cells, c.rules)
		var cells []string
		for i := range got.Values {
			cells = append(cells, got.String(i))
		}
		if c.expected == "" {
			c.expected = c.cells
		}
		if err != nil || got.Kind != c.kind || strings.Join(cells, "|") != c.expected || (len(notes) > 0) != c.noted {
			t.Errorf("%s gave %v %q, %q, %v", c.cells, got.Kind, cells, notes, err)
		}
	}
}

func TestAColumnNeverTurnsIntoTextUnnoticed(t *testing.T) {
	for cells, expected := range map[string]string{
		"1.5|5%|2":                         `row 2, column "x": "5%" is not a number`,
		"5%|5%|6%|0.5":                     "the first of 3",
		"n.d.|n.d.|n.d.|n.d.|0.5|0.7":      `missing: ["n.d."]`,
		"1|2|1|2|1|2|l":                    "row 7",
		"#DIV/0!|":                         "not a number",
		"m|1|2":                            "`units: true`",
		"5%|6%":                            "plain numbers",
		"1.5|2,5":                          "decimal",
		"03/04/2019":                       "could be 2019-04-03 or 2019-03-04; say `date_order: dmy` or `date_order: mdy`",
		"13/04/2019|04/13/2019":            "row 2",
		"2019-01-01|2019-01-02|2019-02-30": `"2019-02-30" is not a date`,
	} {
		if got, _, err := inferColumn(cells, table.Rules{}); err == nil || !strings.Contains(err.Error(), expected) || got.Kind != table.Text {
			t.Errorf("%s: got %v, expected %q", cells, err, expected)
		}
	}
}

func TestSpellingSurvivesTakeAndSaving(t *testing.T) {
	records := [][]string{{"id", "class", "x"}, {"0050", "1.10", "3e-8"}, {"7", "1.1", ""}}
	loaded, err := table.FromRecords(records)
	if err != nil {
		t.Fatal(err)
	}
	data, err := stage.Marshal(loaded.Take([]int{1, -1, 0}))
	var back table.Table
	if err != nil || stage.Unmarshal(data, &back) != nil {
		t.Fatal("cannot save the table", err)
	}
	if got := back.Records(); !reflect.DeepEqual(got, [][]string{records[0], records[2], {"", "", ""}, records[1]}) {
		t.Errorf("got %q", got)
	}
}
