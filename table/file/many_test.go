package file

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/option"
	"assay/internal/testfiles"
	"assay/table"
)

func writeFiles(t testing.TB, files map[string]string) (directory string) {
	directory = filepath.Join(t.TempDir(), "survey [2019]")
	for name, content := range files {
		path := filepath.Join(directory, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}

func buildZip(t testing.TB, files map[string]string) string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(w, files[name])
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func buildLAS(well, curves, rows string) string {
	return "~V\nVERS. 2.0 :\n~W\nNULL. -999.25 :\nWELL. " + well + " :\n~C\n" + strings.ReplaceAll(curves, " ", " :\n") + " :\n~A\n" + rows
}

func TestManyFiles(t *testing.T) {
	directory := writeFiles(t, map[string]string{
		"wells/b.LAS":         buildLAS("", "dept.M AC.US/F RHOB.K/M3", "1 80 2500\n2 90 -9999\n"),
		"wells/a.las":         buildLAS("15/9-F", "DEPT.M DTC.US/F RHOB.G/CC GR.API", "5 70 2.25 30\n"),
		"wells/tops.csv":      "top,depth\nx,1\n",
		"wells/.hidden.las":   "x",
		"lab/2019/d.csv":      "x,rock\n1,Sand\n2,Sand\n",
		"lab/2020/d.csv":      "rock,x\nsand,999.9\n",
		"lab/2020/~$d.csv":    "x",
		"lab/2020/README.txt": "x",
		"text.csv":            "x,rock\nhigh,Sand\n",
		"ohm.las":             buildLAS("c", "DEPT.M RHOB.OHMM", "1 2\n"),
		"one.zip":             buildZip(t, map[string]string{"readme.txt": "x", "__MACOSX/._d.csv": "x", "in/d.csv": "x\n1\n"}),
		"two.zip":             buildZip(t, map[string]string{"in/b.csv": "x\n2\n", "in/a.csv": "x\n1\n", "../c.txt": "x\n3\n"}),
		"cut.zip":             buildZip(t, map[string]string{"a.csv": "x\n1\n"})[:50],
	})
	wells := Options{Source: "well", Aliases: option.Map[[]string]{{Key: "DT", Value: []string{"dtc", "AC"}}}}
	const wellTable = "n(M)n(US/F)n(G/CC)n(API)s\nDEPT,DT,RHOB,GR,well\n5,70,2.25,30,15/9-F\n1,80,2.5,,b.LAS\n2,90,,,b.LAS\n"
	for _, c := range []struct {
		patterns string
		o        Options
		expected string
		isError  bool
	}{
		{patterns: "wells", o: wells, expected: wellTable},
		{patterns: "wells/*.las|wells/a.las", o: wells, expected: wellTable},
		{patterns: "lab/**/*.csv", o: Options{Source: "file"}, expected: "nss\nx,rock,file\n1,Sand,2019/d.csv\n2,Sand,2019/d.csv\n,Sand,2020/d.csv\n"},
		{patterns: "lab/2020|lab/2019", expected: "sn\nrock,x\nSand,\nSand,1\nSand,2\n"},
		{patterns: "one.zip", expected: "n\nx\n1\n"},
		{patterns: "two.zip", o: Options{Member: "b.csv"}, expected: "n\nx\n2\n"},
		{patterns: "two.zip", o: Options{Member: "*.csv", Source: "s"}, expected: "ns\nx,s\n1,a.csv\n2,b.csv\n"},
		{patterns: "two.zip", expected: "in/a.csv, in/b.csv; name one as `member`", isError: true},
		{patterns: "two.zip", o: Options{Member: "in/a.cvs"}, expected: `did you mean "in/a.csv"`, isError: true},
		{patterns: "cut.zip", expected: "truncated", isError: true},
		{patterns: "lab", expected: "holds no data file", isError: true},
		{patterns: "lab/*.las", expected: "no file matches", isError: true},
		{patterns: "wells/*", expected: "tops.csv shares no column", isError: true},
		{patterns: "lab/2019|text.csv", expected: `column "x" holds number in d.csv but text in text.csv`, isError: true},
		{patterns: "wells/a.las|ohm.las", expected: "is in G/CC in a.las but in OHMM in ohm.las", isError: true},
		{patterns: "text.csv", o: Options{Source: "rock"}, expected: `have a column "rock" already`, isError: true},
	} {
		var patterns []string
		for pattern := range strings.SplitSeq(c.patterns, "|") {
			patterns = append(patterns, filepath.Join(directory, pattern))
		}
		actual, _, err := ReadAll(t.Context(), patterns, c.o)
		_, isDataError := errors.AsType[table.DataError](err)
		switch {
		case c.isError && (!isDataError || !strings.Contains(err.Error(), c.expected)), !c.isError && err != nil:
			t.Errorf("%s gave the error %v, expected %q", c.patterns, err, c.expected)
		case !c.isError && formatTable(actual) != c.expected:
			t.Errorf("%s gave\n%s\nexpected\n%s", c.patterns, formatTable(actual), c.expected)
		}
	}
}

func TestOversizedMemberIsRejectedUnread(t *testing.T) {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "a.csv", Method: zip.Deflate, UncompressedSize64: MaxBytes + 1})
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := readAs(t, "a.zip", b.String(), Options{}); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v, expected %v", err, errTooLarge)
	}
}

func TestPublicWellsAndArchive(t *testing.T) {
	directory := testfiles.Require(t, "data")
	wells, info, err := ReadAll(t.Context(), []string{filepath.Join(directory, "force")}, Options{Source: "well"})
	if err != nil || wells.Len() != 259_798 || len(wells.Column("well").Levels) != 20 || len(info.Files) != 20 {
		t.Errorf("the wells gave %d files, %v", len(info.Files), err)
	}
	if sonic, _ := mustRead(t, filepath.Join(directory, "sonic.zip"), Options{Member: "train.csv"}); sonic.Len() != 30_143 || slices.Contains(sonic.Column("DTC").Values, -999) {
		t.Errorf("sonic.zip has %d rows, or still holds -999", sonic.Len())
	}
}

// fuzzFile passes the bytes that wrap returns through every step of reading.
func fuzzFile(f *testing.F, name string, wrap func(data string) string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if actual, _ := readAs(t, name, wrap(data), Options{Member: "*"}); actual != nil {
			formatTable(actual)
		}
	})
}

func FuzzZip(f *testing.F) {
	fuzzFile(f, "a.zip", strings.Clone, buildZip(f, map[string]string{"a.csv": samples, "b.las": smallLAS}))
}

func FuzzValues(f *testing.F) {
	fuzzFile(f, "a.csv", strings.Clone, samples+"Total,30,300\nMean,5,50\nSource: a\n", "# c\nid,ions,\n,a,b\nN/A,<1,-999\nx.,T,2\n", "a\tb\n5s\t3n\n1\t2\t3\n")
}

func FuzzSheet(f *testing.F) {
	wrap := func(sheet string) string {
		return buildZip(f, map[string]string{
			"[Content_Types].xml": "",
			"_rels/.rels":         `<r><Relationship Type="officeDocument" Target="w.xml"/></r>`,
			"_rels/w.xml.rels":    `<r><Relationship Id="1" Target="s.xml"/></r>`,
			"w.xml":               `<w><sheets><sheet name="a" id="1"/></sheets></w>`,
			"s.xml":               sheet,
		})
	}
	fuzzFile(f, "a.xlsx", wrap, `<w><row r="1"><c r="A1" t="str"><v>a</v></c><c><is><t>b</t></is></c></row><row><c r="B2"><v>m</v></c></row>`+
		`<row><c s="1"><f/><v>1</v></c><c><v>2</v></c></row><row><c r="B4"><v>3</v></c></row><mergeCell ref="A1:A2"/><mergeCell ref="A3:A4"/></w>`)
}

func BenchmarkWells(b *testing.B) {
	patterns := []string{filepath.Join(testfiles.Require(b, "data"), "force")}
	for b.Loop() {
		if _, _, err := ReadAll(b.Context(), patterns, Options{Source: "well"}); err != nil {
			b.Fatal(err)
		}
	}
}
