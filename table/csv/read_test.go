package csv

import (
	"bytes"
	"context"
	stdcsv "encoding/csv"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"assay/internal/par"
	"assay/table"
	"assay/table/internal/charset"
	"assay/table/internal/grid"
)

func readText(text string, o Options) (*table.Table, error) {
	ctx := par.WithLimit(context.Background(), 3)
	raw, err := Read(ctx, strings.NewReader(text), o)
	if err != nil {
		return nil, err
	}
	return raw.Table(ctx, table.Rules{})
}

func mustRead(t *testing.T, text string, o Options) *table.Table {
	t.Helper()
	actual, err := readText(text, o)
	if err != nil {
		t.Fatal(err)
	}
	return actual
}

const cleanText = "sample,depth,岩性,day\n0050,1200.50,砂岩,2019-01-01\n7,,None,2019-01-13\n8,3e-8,NA,\n"

func TestUntidyFilesGiveTheCleanTable(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanText) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t", "\n", "\r\n"))
	expected := [][]string{{"sample", "depth", "岩性", "day"}, {"0050", "1200.50", "砂岩", "2019-01-01"}, {"7", "", "None", "2019-01-13"}, {"8", "3e-8", "NA", ""}}
	for name, text := range map[string]string{
		"clean": cleanText, "BOM": "\uFEFF" + cleanText, "UTF-16": utf16, "CRLF": swap("\n", "\r\n"), "CR": swap("\n", "\r"),
		"no last line end": strings.TrimSpace(cleanText), "semicolons": swap(",", ";", ".", ","), "hint": "sep=;\n" + swap(",", ";"),
		"tabs": swap(",", "\t"), "pipes": swap(",", "|"), "padding": swap(",", " ,\u3000", "\n", " \n"),
		"empty rows": swap("\n", "\n\n,,,\n"), "trailing delimiters": swap("\n", ",,\n"),
		"title": "Mine survey, 2019\n\n" + cleanText, "padded title": "Mine survey,,,\nBy,Wei,2019,\n" + cleanText,
		"comments": "# a, b, c, d\n" + cleanText, "quotes": `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\n\""), `"`),
		"missing markers": swap("7,,", "7,N/A,", "NA,\n", "NA,NaT\n"), "thousands": swap("1200.50", `"1,200.50"`),
		"quoted decimal comma": swap("1200.50", `"1200,50"`), "short dates": swap("2019-01-01", "2019/1/1", "2019-01-13", "2019年1月13日"),
		"day first": swap("2019-01-01", "01.01.2019", "2019-01-13", "13.01.2019"),
	} {
		t.Run(name, func(t *testing.T) {
			actual := mustRead(t, text, Options{})
			if !reflect.DeepEqual(actual.Records(), expected) {
				t.Fatalf("got %q", actual.Records())
			}
			for j, kind := range []table.Kind{table.Number, table.Number, table.Text, table.Time} {
				if actual.Columns[j].Kind != kind {
					t.Errorf("column %d is %v", j, actual.Columns[j].Kind)
				}
			}
		})
	}
}

func TestOptions(t *testing.T) {
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(cleanText)
	gb18030, _ := charset.Lookup("gb18030")
	for _, c := range []struct {
		text     string
		o        Options
		expected string
	}{
		{gbk, Options{Encoding: gb18030}, cleanText},
		{"1,2\n3,4\n", Options{Options: grid.Options{Names: []string{"a", "b"}}}, "a,b\n1,2\n3,4\n"},
		{"x\n400,410\n3,4\n", Options{Options: grid.Options{Header: 2}}, "400,410\n3,4\n"},
		{"a,b\nm,s\n3,4\n", Options{Options: grid.Options{Units: true}}, "a,b\n3,4\n"},
		{"a\tb\n1,234\t2\n", Options{Point: ','}, "a,b\n1.234,2\n"},
		{"  a   b \n 1.5\t 2\n3  4 \n", Options{}, "a,b\n1.5,2\n3,4\n"},
		{",a,a\n0,8.5\" hole,\"x\r\ny\"\n", Options{}, "column1,a:1,a:2\n0,\"8.5\"\" hole\",\"x\ny\"\n"},
		{"rock\nfine sand\ncoarse sand\n", Options{}, "rock\nfine sand\ncoarse sand\n"},
		{"a,b\n", Options{}, "a,b\n"},
	} {
		var out bytes.Buffer
		if err := Write(&out, mustRead(t, c.text, c.o)); err != nil || out.String() != c.expected {
			t.Errorf("%q gave %q, %v", c.text, out.String(), err)
		}
	}
}

func TestErrorsAreLocated(t *testing.T) {
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String("砂岩")
	long := "a,b\n" + strings.Repeat("1.5,2\n\n", 100_000)
	for text, expected := range map[string]string{
		"":                                "empty",
		"a,b\n1," + gbk + "\n":            "line 2 is not valid UTF-8; say `encoding: gb18030`",
		long + "1," + gbk + "\n":          "line 200002 is not valid UTF-8",
		long + "5%,2\n":                   `line 200002 (row 100001), column "a": "5%" is not a number`,
		"a\x00,\x00b\x00\n\x00":           "utf-16le",
		"a,b\n1,2\n3\n4,5\n":              "line 3 has 1 of the header's 2 cells",
		"a,b\n1,2\n3,4,5\n4,5\n":          "line 3 has more cells",
		"a b c\n1 2 \n1 2 3\n":            "line 2 has 2 of",
		"a,b\n1,\"2\n3,4\n":               "line 2: a quote is opened",
		"\"a,b\n1,2\n":                    "line 1: a quote is opened",
		"a,b\n1,\"2\"x\n":                 "line 2: text follows",
		"1,2\n3,4\n":                      "`names`",
		"a,b\nr1,3,4\nr1,3,4\n":           "line 2 holds numbers",
		"a,b\n\"x\ny\",1\nz,1%\n":         "line 4 (row 2)",
		"a\tb\n1,234\t2\n":                "`decimal: comma`",
		"a,b\n1,2019-01-01\n2,3/4/2019\n": `line 3 (row 2), column "b": "3/4/2019" could be 2019-04-03 or 2019-03-04`,
		strings.Repeat("a,", table.MaxColumns) + "a\n": "the limit is 16384",
	} {
		if _, err := readText(text, Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40q: got %v, expected %q", text, err, expected)
		}
	}
}

// A file of many blocks, whose rows grow shorter so that the first slab is too small.
func TestAgreesWithEncodingCSV(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	records := [][]string{{"x", "n", "word", "late"}}
	for i := range 60_000 {
		word := []string{"a", "b,c", "d\ne", `f"g`, "", "砂岩"}[rng.IntN(6)]
		late := strconv.Itoa(i % 3)
		if i < 5000 {
			word += strings.Repeat("x", 60)
		} else if i > 40_000 {
			late = "more"
		}
		records = append(records, []string{strconv.FormatFloat(rng.NormFloat64(), 'f', rng.IntN(9), 64), fmt.Sprintf("%04d", i), word, late})
	}
	var text bytes.Buffer
	if err := stdcsv.NewWriter(&text).WriteAll(records); err != nil {
		t.Fatal(err)
	}
	first := mustRead(t, text.String(), Options{})
	for _, size := range []int{text.Len(), 100, 10 * text.Len()} {
		actual := mustRead(t, text.String(), Options{Size: int64(size)})
		if !reflect.DeepEqual(actual.Records(), records) || !reflect.DeepEqual(actual.Columns[2].Levels, first.Columns[2].Levels) {
			t.Errorf("with a size of %d, the cells differ", size)
		}
	}
}

func TestAReadErrorIsReturned(t *testing.T) {
	r := iotest.TimeoutReader(strings.NewReader("a\n" + strings.Repeat("1\n", 50_000)))
	if _, err := Read(context.Background(), r, Options{}); err != iotest.ErrTimeout {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{cleanText, "a;b\r\n1,5;\"x\"\"\"\r\n", "t\n\n a  b\n1 2\n", "sep=|\na|b\n'=1|3/4/19 1:00 PM\r"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		actual, _ := readText(text, Options{})
		if actual == nil {
			return
		}
		for _, c := range actual.Columns {
			if c.Len() != actual.Len() || actual.Column(c.Name) != c {
				t.Fatalf("column %q is short or has another's name", c.Name)
			}
		}
		actual.Records()
	})
}

func BenchmarkRead(b *testing.B) {
	for _, digits := range []int{4, 6, -1} {
		rng := rand.New(rand.NewPCG(1, 2))
		text := []byte("a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t\n")
		for i := range 2_000_000 {
			text = append(strconv.AppendFloat(text, rng.NormFloat64(), 'f', digits, 64), ",\n"[i%20/19])
		}
		b.Run(fmt.Sprint("digits=", digits), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := Read(context.Background(), bytes.NewReader(text), Options{Size: int64(len(text))}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
