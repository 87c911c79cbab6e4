package file

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/table"
	"assay/table/csv"
	"assay/table/internal/charset"
)

// The binary files in testdata come from generate.py, which shows what they hold.
func readFixture(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// readAs reads content from a file whose path has no extension, as a download's has none.
func readAs(t testing.TB, name, content string, o Options) (*table.Table, error) {
	path := filepath.Join(t.TempDir(), "0123abcd")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	actual, _, err := Read(context.Background(), path, name, o)
	return actual, err
}

// formatTable returns the first letters of the kinds, the units, and the table as CSV.
func formatTable(t *table.Table) string {
	var b strings.Builder
	for _, c := range t.Columns {
		b.WriteString([]string{"n", "s", "d"}[c.Kind])
		if c.Unit != "" {
			b.WriteString("(" + c.Unit + ")")
		}
	}
	b.WriteString("\n")
	_ = csv.Write(&b, t)
	return b.String()
}

func compressGzip(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

// buildBigEndianMAT holds v = [-2; 300], a double that is stored as int16, as MATLAB does.
func buildBigEndianMAT() string {
	data := []byte("MATLAB 5.0" + strings.Repeat(" ", 114) + "\x01\x00MI")
	for _, word := range []uint32{14, 48, 6, 8, 6, 0, 5, 8, 2, 1, 1<<16 | 1, 'v' << 24, 4<<16 | 3, 0xfffe<<16 | 300} {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	return string(data)
}

const (
	smallLAS = "~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -999.25 :\n~C\nDEPT.M : depth\nGR .API 45 : a: b\nLITH. :\n~A DEPT GR\n" +
		"-999.25 -999.2500 \"fine sand\"\n# note\n\n2.50-3.5 -999.25\n"
	smallLog = `[{"header": {"name": "a"}, "curves": [{"name": "MD", "unit": "m"}, {"name": "T2", "dimensions": 2},
		{"name": "zone", "valueType": "string"}, {"name": "at", "valueType": "datetime"}, {"name": "ok", "valueType": "boolean"}],
		"data": [[1.50, [1, null], "0\u0031\"]", "2019-01-01T08:00:00+08:00", true], [2, null, null, null, false]]},
		{"curves": [{"name": "x"}], "data": [[7]]}]`
)

func TestFormats(t *testing.T) {
	const (
		book   = "ndsnn\nsample,day,rock,x,last\n0050,2019-03-04,None,0.12345,1\n7,2019-03-05 12:30:00,1/2,3e-08,\n"
		matrix = "nnnnn\nx_1,x_2,label,small,half\n1.5,4,1,-1,0.5\n,5,2,2,1.5\n3e-08,-6,1,-3,2.5\n"
		log    = "n(M)n(API)s\nDEPT,GR,LITH\n,,fine sand\n2.50,-3.5,\n"
	)
	for _, c := range []struct {
		name, content string
		o             Options
		expected      string
	}{
		{"a.csv.gz", compressGzip("a,b\n1,x\n"), Options{}, "ns\na,b\n1,x\n"},
		{"a.txt", "a;b\n(m);\n1,5;2\n", Options{Units: true}, "n(m)n\na,b\n1.5,2\n"},
		{"a.csv", "a,,b\n1,,2\n", Options{}, "nn\na,b\n1,2\n"},
		{"a.LAS", smallLAS, Options{}, log},
		{"a.txt", smallLAS, Options{}, log},
		{"a.las.gz", compressGzip("\uFEFF" + strings.ReplaceAll(smallLAS, "\n", "\r\n") + "\x1a"), Options{}, log},
		{"a.las", "~V\nVERS. 3.0 :\nDLM. COMMA :\n~Tops_Definition\nT.M :\nN. : {S}\n~Tops_Data | Tops_Definition\n1,\"a,b\"\n2,\n", Options{Sheet: "tops_data"}, "n(M)s\nT,N\n1,\"a,b\"\n2,\n"},
		{"a.json", smallLog, Options{}, "n(m)nnsdn\nMD,T2[1],T2[2],zone,at,ok\n1.50,1,,\"01\"\"]\",2019-01-01 08:00:00,1\n2,,,,,0\n"},
		{"a.json", smallLog, Options{Sheet: "2"}, "n\nx\n7\n"},
		{"a.xlsx", readFixture(t, "book.xlsx"), Options{}, book},
		{"a.xls", readFixture(t, "book1904.xlsx"), Options{Sheet: "数据"}, book},
		{"a.mat", readFixture(t, "plain.mat"), Options{Samples: "columns"}, matrix},
		{"a.mat.gz", compressGzip(readFixture(t, "compressed.mat")), Options{Samples: "columns"}, matrix},
		{"a.mat", readFixture(t, "compressed.mat"), Options{Variables: []string{"x"}, Names: []string{"a", "b", "c"}}, "nnn\na,b,c\n1.5,,3e-08\n4,5,-6\n"},
		{"a.mat", buildBigEndianMAT(), Options{}, "n\nv\n-2\n300\n"},
		{"a.parquet", readFixture(t, "types.parquet"), Options{}, "nnnsnsddnn\nx,n,u,id,ok,岩性,day,at,price,half\n" +
			"1.5,-1,4000000000,110101199001011234,1,砂岩,2019-01-31,2019-03-04 05:06:07.5,1.10,0.5\n" +
			",2,0,110101199001011235,0,0050,,,-0.05,1\n3e-08,,1,1,,,1969-12-31,,,-2\n"},
		{"a", readFixture(t, "spark.parquet"), Options{}, "d\nat\n2019-03-04 05:06:07.5\n\"\"\n\"\"\n"},
	} {
		if actual, err := readAs(t, c.name, c.content, c.o); err != nil {
			t.Error(err)
		} else if formatTable(actual) != c.expected {
			t.Errorf("%s gave\n%s\nwant\n%s", c.name, formatTable(actual), c.expected)
		}
	}
}

func TestErrorsNameTheFix(t *testing.T) {
	mat, book, parquet := readFixture(t, "compressed.mat"), readFixture(t, "book.xlsx"), readFixture(t, "types.parquet")
	for _, c := range []struct {
		name, content string
		o             Options
		expected      string
	}{
		{"a.xls", "\xd0\xcf\x11\xe0", Options{}, "xls file is corrupt or truncated"},
		{"a.xls", "<html><table>", Options{}, "save it as .xlsx"},
		{"a.xls", "\x09\x00\x04\x00", Options{}, "Excel 4"},
		{"a.mat", "MATLAB 7.3 MAT-file", Options{}, "'-v7'"},
		{"a.lis", "", Options{}, "LIS file"},
		{"a", "   1V1.00RECORD", Options{}, "DLIS file is corrupt or truncated"},
		{"a.las", "LASF", Options{}, "lidar"},
		{"a.7z", "7z", Options{}, "unpack"},
		{"a.csv", "version https://git-lfs", Options{}, "git lfs pull"},
		{"a.csv.gz", compressGzip("a,b\n1,2\n")[:20], Options{}, "cut short"},
		{"a.csv", "a\n1\n", Options{Encoding: "klingon"}, "unknown encoding"},
		{"a.csv", "a\nx\n\x81 \n", Options{Encoding: "gbk"}, "line 3 is not valid gbk"},
		{"a.json", "", Options{}, "empty"},
		{"a.las", "a,b\n", Options{}, "not a whole LAS file"},
		{"a.las", smallLAS + "3 4\n", Options{}, "line 15: the row has 2 values, but there are 3 curves"},
		{"a.las", strings.Replace(smallLAS, "NO", "YES", 1) + "3\n4\n", Options{}, "line 16: the row has 2 values"},
		{"a.las", smallLAS + "3 ***** x\n", Options{}, `line 15 (row 3), column "GR"`},
		{"a.las", strings.Replace(smallLAS, "API", "\xb0C", 1), Options{}, "line 8 is not valid UTF-8"},
		{"a.json", `[{"a": 1}]`, Options{}, "not in the JSON Well Log Format"},
		{"a.json", "[\n{]", Options{}, "line 2 is not valid JSON"},
		{"a.json", `{"curves": [{"name": "x"}], "data": [[1], [2, 3]]}`, Options{}, "row 2"},
		{"a.mat", mat, Options{}, "say `samples: columns`"},
		{"a.mat", mat, Options{Variables: []string{"labl"}}, `did you mean "label"`},
		{"a.mat", mat, Options{Variables: []string{"z"}}, `"z" is complex`},
		{"a.mat", mat, Options{Variables: []string{"x"}, Names: []string{"a"}}, "`names` lists 1 columns, but there are 3"},
		{"a.mat", mat[:len(mat)-9], Options{}, "truncated"},
		{"a.xlsx", book, Options{Sheet: "othr"}, `did you mean "other"`},
		{"a.xlsx", buildWorkbook(t, [][]any{{"a"}, {1}, {"5%"}}), Options{}, `sheet row 3 (row 2), column "a": "5%"`},
		{"a.xlsx", book[:900], Options{}, "cannot open it as an xlsx"},
		{"a.parquet", parquet[:900], Options{}, "cannot read it as Parquet"},
	} {
		_, err := readAs(t, c.name, c.content, c.o)
		if _, ok := errors.AsType[table.DataError](err); !ok || !strings.HasPrefix(err.Error(), c.name+": ") || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: got %v, expected %q", c.name, err, c.expected)
		}
	}
}

func TestAStreamStopsAtItsLimit(t *testing.T) {
	if _, err := io.ReadAll(&limitedReader{strings.NewReader("12345"), 4}); err != errTooLarge {
		t.Errorf("got %v", err)
	}
}

func fuzzFormat(f *testing.F, format string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, transposed bool) {
		o := &Options{Samples: map[bool]string{true: "columns"}[transposed]}
		raw, err := newInput(bytes.NewReader(data)).readFormat(context.Background(), format, charset.Charset{}, o)
		if err != nil {
			return
		}
		actual, _ := raw.Table(context.Background(), o.Rules)
		for _, c := range actual.Columns {
			if c.Len() != actual.Len() {
				t.Fatalf("column %q has %d of %d rows", c.Name, c.Len(), actual.Len())
			}
		}
		formatTable(actual)
	})
}

func FuzzLAS(f *testing.F) {
	fuzzFormat(f, "las", smallLAS, "~V\nVERS. 3.0:\nWRAP.YES:\nDLM. COMMA:\n~Log_Definition\nA.:\nB.:{S}\n~Log_Data|Log_Definition\n1,\n\"x\"\n")
}
func FuzzJSON(f *testing.F) { fuzzFormat(f, "json", smallLog) }
func FuzzMAT(f *testing.F) {
	fuzzFormat(f, "mat", readFixture(f, "plain.mat"), readFixture(f, "compressed.mat"))
}

func BenchmarkOneRow(b *testing.B) {
	path := filepath.Join(b.TempDir(), "row.csv")
	if err := os.WriteFile(path, []byte("a,b,c,d,e,f,g,h\n1,31.01,305.42,207.99,5.39,0.3394,0.1738,sand\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, _, err := Read(context.Background(), path, path, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
