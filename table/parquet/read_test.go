package parquet

import (
	"bytes"
	"encoding/base64"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"assay/table"
)

func openFixture(t testing.TB, name string) *io.SectionReader {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func TestTypesFromArrowAndPandas(t *testing.T) {
	for name, expected := range map[string]string{
		"pandas.parquet": "half,id,wait,month,year;0.5,-1152921504606846976,86400,1969-12-01,2000;" +
			"-2.25,-1152921504606846977,1.5,1970-01-01,2002;5.960464477539063e-08,-1152921504606846978,,1970-02-01,2004",
		"arrow.parquet": "s,ms,us,ns;1500,1.5,0.0015,1.5e-06",
	} {
		raw, err := Read(t.Context(), openFixture(t, name), 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		zoned := slices.IndexFunc(raw.Columns, func(c *table.Cells) bool { return c.Name == "day" || c.Name == "at" })
		if first := raw.Columns[zoned].Texts[0]; first != "2020-01-01T00:00:00+08:00" && first != "1969-12-31T20:30:00-03:30" {
			t.Errorf("%s: the zoned time is %s", name, first)
		}
		raw.Columns = slices.Delete(raw.Columns, zoned, zoned+1)
		parsed, err := raw.Table(t.Context(), table.Rules{})
		if err != nil {
			t.Fatal(err)
		}
		var rows []string
		for _, record := range parsed.Records() {
			rows = append(rows, strings.Join(record, ","))
		}
		if actual := strings.Join(rows, ";"); actual != expected || parsed.Columns[2].Unit != "s" {
			t.Errorf("%s:\nactual   %s\nexpected %s", name, actual, expected)
		}
	}
}

func FuzzArrowSchema(f *testing.F) {
	r := openFixture(f, "arrow.parquet")
	file, err := parquet.OpenFile(r, r.Size())
	if err != nil {
		f.Fatal(err)
	}
	encoded, _ := file.Lookup("ARROW:schema")
	seed, _ := base64.StdEncoding.DecodeString(encoded)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, message []byte) {
		if count := len(parseArrowSchema(message)); count > len(message) {
			t.Errorf("%d annotations from %d bytes", count, len(message))
		}
	})
}
