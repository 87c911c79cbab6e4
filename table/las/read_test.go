package las

import (
	"fmt"
	"strings"
	"testing"

	"assay/table"
)

func mustRead(t *testing.T, text string, o Options) *table.Raw {
	t.Helper()
	raw, err := Read(t.Context(), strings.NewReader(text), o)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return raw
}

// assertTable compares a log with rows such as "DEPT|M,GR;1,50".
func assertTable(t *testing.T, text string, o Options, expected string) {
	t.Helper()
	log, err := mustRead(t, text, o).Table(t.Context(), table.Rules{})
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	var rows []string
	for i, record := range log.Records() {
		for j, c := range log.Columns {
			if i == 0 && c.Unit != "" {
				record[j] += "|" + c.Unit
			}
		}
		rows = append(rows, strings.Join(record, ","))
	}
	if actual := strings.Join(rows, ";"); actual != expected {
		t.Errorf("%q:\nactual   %s\nexpected %s", text, actual, expected)
	}
}

func TestDelimitersAndDecimalMarks(t *testing.T) {
	const header = "~V\nVERS. 2.0:\nWRAP. NO:\n~W\nNULL. -999,25:\n~C\nD.:\nA.:\nB.:\n~A\n"
	for data, expected := range map[string]string{
		"670,000 2,550 1,450\n670,125 2,551 -999,25\n": "670.000,2.550,1.450;670.125,2.551,",
		"670 2 1\n671 2,550-999,25\n":                  "670,2,1;671,2.550,",
		"670.125 2,550 1\n":                            "670.125,2.550,1",
		"670,5;2,550;-999,25\n":                        "670.5,2.550,",
		"100.0,50.5,2.25\n100.5,,-999.25\n":            "100.0,50.5,2.25;100.5,,",
		"100, 50, 2,\r\n101, 51, 3,\r\n":               "100,50,2;101,51,3",
		"100,250,fine sand\n":                          "100,250,fine sand",
		"100\t2,5\tfine sand\n":                        "100,2.5,fine sand",
		"100\t2.5\t3\n101  2.5\t\t4\n":                 "100,2.5,3;101,2.5,4",
		"100.5 2.5 \"1,2\"\n":                          "100.5,2.5,1,2",
		"1,000.5 2,550 3\n":                            "1000.5,2550,3",
	} {
		if strings.Contains(data, `"1,2"`) {
			assertTable(t, strings.Replace(header, "B.:", "B.: {S}", 1)+data, Options{}, "D,A,B;"+expected)
			continue
		}
		assertTable(t, header+data, Options{}, "D,A,B;"+expected)
	}
	assertTable(t, "~V\nWRAP. YES:\n~C\nD.:\nA.:\n~A\n670,5\n2,550\n", Options{}, "D,A;670.5,2.550")
	assertTable(t, "~C\nD.:\nA.:\n~A\n670,5 2\n", Options{}, "D,A;670.5,2")
}

func TestMnemonicsWithDots(t *testing.T) {
	assertTable(t, "~C\nDEPT.0.1 in : d\nCond..MS/M : c\nI. Res..OHM-M : r\nTDEP  ..1IN : x\nGR.1 .API : see ..\nRD.ohm.m : r\nT.[degC] :\n~A\n1 2 3 4 5 6 7\n", Options{},
		"DEPT|0.1 in,Cond.|MS/M,I. Res.|OHM-M,TDEP|.1IN,GR.1|API,RD|ohm.m,T|degC;1,2,3,4,5,6,7")
}

func TestRowsThatEndBeforeStop(t *testing.T) {
	for _, c := range []struct {
		start, stop, first, step float64
		rows                     int
		expected                 string
	}{
		{1000, 1019.5, 1000, 0.5, 14, "error"}, {1019.5, 1000, 1019.5, -0.5, 14, "error"}, {1000, 1019.5, 1000, 0.5, 3, "note"},
		{1000, 1019.5, 1000, 0.5, 40, ""}, {1000, 1019.9, 1000, 0.5, 40, ""}, {1000, 1005, 1000, 0.5, 40, ""}, {1000, -999.25, 1000, 0.5, 14, ""},
		{3280, 3345, 1000, 0.5, 14, ""}, {1000, 1002, 1000.3, 0.1, 14, ""}, {1000, 1006.5, 1006.5, -0.5, 14, ""},
	} {
		text := fmt.Sprintf("~W\nSTRT.M %v:\nSTOP.M %v:\nSTEP.M %v:\nNULL. -999.25:\n~C\nD.M:\n~A\n", c.start, c.stop, c.step)
		for i := range c.rows {
			text += fmt.Sprintf("%.1f\n", c.first+float64(i)*c.step)
		}
		_, err := Read(t.Context(), strings.NewReader(text), Options{})
		notes := mustRead(t, text, Options{Partial: true}).Notes
		if (err != nil) != (c.expected == "error") || (notes != nil) != (c.expected != "") {
			t.Errorf("%+v: error %v, notes %q", c, err, notes)
		}
	}
}

func TestSeveralDataSectionsGetANote(t *testing.T) {
	const text = "~V\nVERS. 3.0:\n~Log_Definition\nD.:\n~Log_Data|Log_Definition\n1\n~Core_Definition\nT.:\n~Core_Data|Core_Definition\n2\n"
	assertContains(t, strings.Join(mustRead(t, text, Options{}).Notes, ""), "Log_Data, Core_Data")
	if notes := mustRead(t, text, Options{Sheet: "2"}).Notes; notes != nil {
		t.Errorf("notes %q", notes)
	}
}
