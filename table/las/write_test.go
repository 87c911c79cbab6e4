package las

import (
	"io"
	"math"
	"regexp"
	"strings"
	"testing"

	"assay/table"
)

func writeText(t *testing.T, log *table.Table, header table.Header) (text string, legend []string) {
	t.Helper()
	var out strings.Builder
	legend, err := Write(&out, log, header, "F-12")
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), legend
}

func assertContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(regexp.MustCompile(" +").ReplaceAllString(text, " "), part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

func TestWrittenLogReadsBack(t *testing.T) {
	depth := &table.Column{Name: "DEPTH", Unit: "0.1 in", Values: []float64{100.3, 100.2, 100.1}}
	log := table.New(depth, table.Numbers("a.b", []float64{-999.25, math.NaN(), 3e-8}),
		table.Strings("a b", []string{"oil\n~A", "", "dry"}), table.Strings("class", []string{"2", "0", "2"}))
	text, _ := writeText(t, log, table.Header{})
	assertContains(t, text, "a_b_2 1 = oil ~A\r\n", "STEP.0.1in -0.1 ", "NULL. -9999.25 ", "WELL. F-12 :")
	assertTable(t, text, Options{}, "DEPTH|0.1in,a_b,a_b_2,class;100.3,-999.25,1,2;100.2,,,0;100.1,0.00000003,2,2")
	if _, err := Write(io.Discard, table.New(log.Columns[1]), table.Header{}, ""); err == nil {
		t.Error("a missing depth was accepted")
	}
}

func TestWrittenLogIsASCIIWithCRLF(t *testing.T) {
	log := table.New(&table.Column{Name: "深度", Unit: "m", Values: []float64{1, 2}},
		table.Strings("岩性", []string{"砂岩", "泥岩"}), &table.Column{Name: "Porosité", Unit: "µg/cm³", Values: []float64{3, 4}})
	text, legend := writeText(t, log, table.Header{})
	if !regexp.MustCompile(`^([ -~]+\r\n)+$`).MatchString(text) {
		t.Errorf("not lines of printable ASCII: %q", text)
	}
	assertContains(t, text, `CURVE2 1 = \u7802\u5ca9`)
	assertContains(t, strings.Join(legend, ";"), "CURVE2 is 岩性;CURVE2 1 = 砂岩;CURVE2 2 = 泥岩")
	assertTable(t, text, Options{}, "DEPT|m,CURVE2,Porosite|ug/cm3;1,1,3;2,2,4")
}

func TestWrittenLogKeepsTheInputHeader(t *testing.T) {
	const rest = "~C\nDEPT.M 01 : measured depth\nGR.API :\n~P\nBHT.DEGC 35.5 : bottom hole\n~O\nstuck at 625 m\n~A\n1 50\n2 60\n"
	for _, start := range []string{
		"~V\nVERS. 2.0 :\n~W\nDATE. 2020-08-09 20:01 : {HH:mm}\nSTRT.M 1 :\nNULL. -1 :\nWELL. 15/9-F-1 : WELL\nUWI . NO-123 : UNIQUE WELL ID\n",
		"~V\nVERS. 1.2 :\n~W\nDATE. LOG DATE: 2020-08-09 20:01\nSTRT.M 1 :\nNULL. -1 :\nWELL. WELL : 15/9-F-1\nUWI . UNIQUE WELL ID : NO-123\n",
	} {
		raw := mustRead(t, start+rest, Options{})
		text, _ := writeText(t, table.New(&table.Column{Name: "DEPT", Unit: "M", Values: []float64{2}}), raw.Header)
		assertContains(t, text, "STRT.M 2 :", "DATE. 2020-08-09 20:01 : ", "WELL. 15/9-F-1 : WELL\r\n UWI. NO-123 : UNIQUE WELL ID", "DEPT.M 01 : measured depth\r\n~Parameter\r\n BHT.DEGC 35.5 : bottom hole", "stuck at 625 m")
		if strings.Count(text, "NULL.") != 1 || strings.Contains(text, "GR.") {
			t.Errorf("stale items in\n%s", text)
		}
	}
	text, _ := writeText(t, table.New(table.Numbers("DEPT", []float64{1})), mustRead(t, "~W\nWELL. 长庆1 :\n"+rest, Options{}).Header)
	assertContains(t, text, "\uFEFF~Version", "WELL. 长庆1 :")
}

func FuzzWrittenLogReadsBack(f *testing.F) {
	f.Add("~V\nVERS. 2.0:\n~W\nSTRT.M 1:\nSTOP.M 2:\nWELL. A: w\n~C\nD.M : d\nI. R..OHMM : r\n~P\nT.C 3 : t\n~O\nx\n~A\n1,0 2,5\n2,0 sand\n")
	f.Fuzz(func(t *testing.T, text string) {
		raw, err := Read(t.Context(), strings.NewReader(text), Options{})
		if err != nil {
			return
		}
		log, _ := raw.Table(t.Context(), table.Rules{})
		var out strings.Builder
		if _, err := Write(&out, log, raw.Header, "well"); err != nil {
			return
		}
		if copied := mustRead(t, out.String(), Options{}); len(copied.Columns) != len(log.Columns) || len(copied.Columns[0].Values) != log.Len() {
			t.Errorf("%d columns of %d rows did not survive in %q", len(log.Columns), log.Len(), out.String())
		}
	})
}
