package xlsx

import (
	"bytes"
	"context"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"assay/table"
)

func TestWrite(t *testing.T) {
	records := [][]string{
		{"id", "=class", "x", "day"},
		{"0050", "=1+1", "1.10", "2019-01-31"}, {"7", "砂岩", "", "2019-02-01 12:30:00"}, {"8", "None", "0.123456789012345", "1850-01-01"},
	}
	data, err := table.FromRecords(records)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	none, long := data.Take(nil), strings.Repeat("长", 40)
	if err := writeSheets(&out, []Sheet{{"../a:b", data}, {long, none}, {long, none}, {"History", none}, {"Sheet1", none}}, 2); err != nil {
		t.Fatal(err)
	}
	f, err := excelize.OpenReader(bytes.NewReader(out.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	names := []string{".._a_b", ".._a_b (2)", long[:3*31], long[:3*27] + " (2)", "History (2)", "Sheet1"}
	if !reflect.DeepEqual(f.GetSheetList(), names) {
		t.Fatalf("the sheets are %q", f.GetSheetList())
	}
	if shown, _ := f.GetRows(names[0]); !reflect.DeepEqual(shown, records[:3]) {
		t.Errorf("the first sheet shows %q", shown)
	}
	if formula, _ := f.GetCellFormula(names[0], "B2"); formula != "" {
		t.Errorf("text became the formula %q", formula)
	}
	raw, err := Read(context.Background(), io.NewSectionReader(bytes.NewReader(out.Bytes()), 0, int64(out.Len())), Options{Sheet: "2"})
	if err != nil {
		t.Fatal(err)
	}
	if rest, err := raw.Table(context.Background(), table.Rules{}); err != nil || !reflect.DeepEqual(rest.Records(), [][]string{records[0], records[3]}) {
		t.Errorf("the second sheet holds %q, %v", rest.Records(), err)
	}
}
