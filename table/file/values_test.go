package file

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"assay/table"
)

// readColumn reads cells, separated by |, as column x, and returns its kind and cells likewise.
func readColumn(t *testing.T, cells string, rules table.Rules) (table.Kind, string) {
	t.Helper()
	var text strings.Builder
	for i, cell := range strings.Split(cells, "|") {
		fmt.Fprintf(&text, "%d\t%s\n", i+1, cell)
	}
	actual, err := readAs(t, "a.tsv", "n\tx\n"+text.String(), Options{Rules: rules})
	if err != nil {
		t.Fatalf("%s: %v", cells, err)
	}
	var values []string
	for _, record := range actual.Records()[1:] {
		values = append(values, record[1])
	}
	return actual.Columns[1].Kind, strings.Join(values, "|")
}

func trainOn(kind table.Kind, lo, hi float64, levels ...string) table.Rules {
	return table.Rules{Trained: []table.TrainedColumn{{Name: "X", Kind: kind, Min: lo, Max: hi, Levels: levels}}}
}

func TestMissingValueCodes(t *testing.T) {
	const (
		grades    = "1.5|2.5|7.1|3.3|9.8|4.2"
		rain      = "0|0|0|1.2|0|35.5|250.3|4"
		elevation = "-60|-20|15|40|120|75"
	)
	verbatim := table.Rules{Verbatim: []string{"x"}}
	for _, c := range []struct {
		data, codes string
		rules       table.Rules
	}{
		{data: grades, codes: "-999.25|-9999|-99.9|-99|999.9|999999|32766|-32768|99.99|1e20|-3.4028235e38|9.96921e36|inf|-999.900024414062500"},
		{data: rain, codes: "-99.9|999.9|-9.99"},
		{data: "0.2|15|4000|1999", codes: "-999"},
		{data: grades, codes: "-999|-888"},
		{data: grades, codes: "-999.3|-999.2|-9990"},
		{data: "0|12.5", codes: "-99.9"},
		{data: "10|350|180|90|270|200", codes: "999"},
		{data: "-3000.1|-1200.7|-20.3", codes: "-999.25|-999.25|-999.25"},
		{data: "", codes: "-999.25"},
		{data: elevation + "|-99"},
		{data: "5|300|120|180|60|240|-99"},
		{data: "-1000|-999.5|-999.25|-999|-998.5|-990"},
		{data: "1012|1013|1015|1011|1014|999.9|999"},
		{data: "62.1|70.3|55.2|48|66|99.9"},
		{data: "1|2|3|1|2|3|99"},
		{data: "12|45|700|30|8|999"},
		{data: "999.9"},
		{data: grades + "|-9999", rules: verbatim},
		{codes: "999.9", rules: trainOn(table.Number, 0, 250)},
		{codes: "-99.9", rules: trainOn(table.Number, 0, 250)},
		{data: "10|11|12|13|14|15|-99", rules: trainOn(table.Number, -120, 300)},
	} {
		cells, expected := strings.Trim(c.data+"|"+c.codes, "|"), c.data
		if c.codes != "" {
			expected += strings.Repeat("|", strings.Count(cells, "|")-strings.Count(c.data, "|"))
		}
		if kind, actual := readColumn(t, cells, c.rules); kind != table.Number || actual != expected {
			t.Errorf("%s gave %v %s, expected %s", cells, kind, actual, expected)
		}
	}
	actual, err := readAs(t, "a.las", "~V\nVERS. 2.0 :\n~W\nNULL. -999.0 :\n~C\nD.M :\nGR. :\n~A\n1 50\n2 -999.2500\n3 -999\n", Options{})
	if err != nil || formatTable(actual) != "n(M)n\nD,GR\n1,50\n2,\n3,\n" {
		t.Errorf("a LAS file with another NULL gave %v, %v", actual, err)
	}
}

// Rounded measurements hit values such as 99 and -999 by chance, and those are data.
func TestMeasurementsAreNotTakenForCodes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		center := []float64{-999, -99, -9, 99, 999}[rng.IntN(5)]
		scale, cells := center*[]float64{0.02, 0.2, 1}[rng.IntN(3)], []string{fmt.Sprint(center)}
		for range 30 {
			cells = append(cells, fmt.Sprintf("%.0f", center+scale*(1+rng.NormFloat64())))
		}
		if _, actual := readColumn(t, strings.Join(cells, "|"), table.Rules{}); slices.Contains(strings.Split(actual, "|"), "") {
			t.Fatalf("%q gave %s", cells, actual)
		}
	}
}

func TestLimitsAndSpellings(t *testing.T) {
	lenientTraining := trainOn(table.Number, 0.005, 3)
	lenientTraining.Lenient = func(string) bool { return true }
	for _, c := range []struct {
		cells, expected string
		kind            table.Kind
		rules           table.Rules
	}{
		{cells: "<0.01|0.5|< 0.2|≤1|＜4|>1000|>= 10|T|inf", expected: "0.005|0.5|0.1|0.5|2|1000|10|0|"},
		{cells: "0|12|0|310|5|32700|32766", expected: "0|12|0|310|5|0|"},
		{cells: "<0.01", expected: "0.005"},
		{cells: "<0,01|2,5", expected: "0.005|2.5"},
		{cells: "<0.01|>5|1.5", expected: "0.01|5|1.5", rules: table.Rules{Censored: "limit"}},
		{cells: "<0.01|BDL|1", expected: "0|0|1", rules: table.Rules{Censored: "zero"}},
		{cells: "未检出|<LOD|0.4|3|ND", expected: "0.2|0.2|0.4|3|0.2", rules: table.Rules{BelowLimit: []string{"nd"}}},
		{cells: "<0.01|1", expected: "|1", rules: table.Rules{Missing: []string{"<0.01"}}},
		{cells: "T", expected: "0", rules: trainOn(table.Number, 0, 50)},
		{cells: "bdl", expected: "0.005", rules: lenientTraining},
		{cells: "<0.01|lost|-9999|2", expected: "0.005|lost||2", kind: table.Text, rules: lenientTraining},
		{cells: "0.004L|0.5 U|<0.2 U|ND(0.02)|未检出（<0.1）|3", expected: "0.002|0.25|0.1|0.01|0.05|3"},
		{cells: "<LOR|< d.l.|<PQL|0.4", expected: "0.2|0.2|0.2|0.4"},
		{cells: "0.5L|0.2L", kind: table.Text},
		{cells: "T|F|T", kind: table.Text},
		{cells: strings.Repeat("1|2|3|Tr|", 4) + "1", kind: table.Text},
		{cells: "11|12|T", kind: table.Text, rules: table.Rules{Keys: []string{"x"}}},
		{cells: "T|T", kind: table.Text},
		{cells: "<30|>30|<30", kind: table.Text},
		{cells: "<5|5-10|>10|5-10", kind: table.Text},
		{cells: strings.Repeat("1|2|3|>3|", 4) + "1", kind: table.Text},

		{cells: "sand|Sand|Sand|Sand.|ＳＡＮＤ|fine  sand|Fine sand", expected: "Sand|Sand|Sand|Sand|Sand|fine  sand|fine  sand", kind: table.Text},
		{cells: "grès|gre\u0300s|ZK1|zk１|no|No", expected: "grès|grès|ZK1|ZK1|no|no", kind: table.Text},
		{cells: "Sand|N/A|NA|None|#N/A|Na", expected: "Sand|||None||Na", kind: table.Text},
		{cells: "砂岩|砂 岩|F-12|F–12|f_12|F-1-2", expected: "砂岩|砂岩|F-12|F-12|F-12|F-1-2", kind: table.Text},
		{cells: "Sand|n.a.|Ｎ/Ａ|?|#REF!|-", expected: "Sand|||||-", kind: table.Text},
		{cells: "T -5|T 5|-5 C|5 C", kind: table.Text},
		{cells: "Co|CO|Aa|aa|Ⅱ|II|A+|A-", kind: table.Text},
		{cells: "EU|NA|AS", kind: table.Text},
		{cells: "Sand|sand|N/A", kind: table.Text, rules: table.Rules{Verbatim: []string{"x"}}},
		{cells: "sand|NA", expected: "Sand|NA", kind: table.Text, rules: trainOn(table.Text, 0, 0, "Sand", "NA")},

		{cells: "2023-02-01 00:00+08:00|2023-03-26T00:00:00+01:00|2023-03-27 00:00:00+02:00", expected: "2023-02-01|2023-03-26|2023-03-27", kind: table.Time},
		{cells: "2023-02-01 00:00+08:00", expected: "2023-01-31 16:00:00", kind: table.Time, rules: table.Rules{Zones: "utc"}},
	} {
		if c.expected == "" {
			c.expected = c.cells
		}
		if kind, actual := readColumn(t, c.cells, c.rules); kind != c.kind || actual != c.expected {
			t.Errorf("%s gave %v %s, expected %v %s", c.cells, kind, actual, c.kind, c.expected)
		}
	}
}

const (
	sampleHeader = "sample,a,b\n"
	upperRows    = "S1,1.5,10\nS2,2.5,30\nS3,5,20\n"
	lowerRows    = "S4,4,70\nS5,8,50\nS6,9,120\n"
	samples      = sampleHeader + upperRows + lowerRows
)

func TestRowsThatAreNotSamples(t *testing.T) {
	for name, text := range map[string]string{
		"total":               samples + "Total,30,300\n",
		"unlabelled total":    samples + ",30,300\n",
		"unknown label":       samples + "Yhteensä,30,300\nSource: lab 3\n",
		"French mean":         samples + "Moyenne,5,50\n",
		"stale total":         samples + "合 计：,31,333\n",
		"total first":         sampleHeader + "Grand Total,30.0,300\n" + upperRows + lowerRows,
		"subtotals":           sampleHeader + upperRows + "Subtotal,9,60\n" + lowerRows + "Subtotal,21,240\nTOTAL,30,300\n",
		"named subtotals":     sampleHeader + upperRows + "ZK1 汇总,9,60\n" + lowerRows + "ZK2小计,21,240\n",
		"statistics":          samples + "Mean (n=6),5,50\nMin,1.5,10\nMax,9,120\nStd. dev.,3.0,40.5\n",
		"group means":         sampleHeader + upperRows + "Average,3,20\n" + lowerRows + "Average,7,80\n",
		"source":              samples + "Total,30,300\nSource: lab 3,,\n",
		"short notes":         samples + "\nSource: Wang, 2019\n注：单位为mg/L\nAll values were measured in May\n",
		"long note":           samples + "Note: a, b, c, d, e\n",
		"list of notes":       samples + ",,\nNotes,,\n1. In ppm,,\n2. Dry,,\n",
		"station metadata":    "latitude,longitude,elevation,zone\n52.5,13.4,38,CET\n\n" + samples,
		"comment":             sampleHeader + upperRows + "# the second batch\n" + lowerRows,
		"repeated header":     sampleHeader + upperRows + sampleHeader + lowerRows,
		"many comments":       strings.Repeat("# parameter 1, \"dissolved, mg/L\n#\n", 2000) + samples,
		"widths":              strings.Repeat("# USGS 1 a\n", 300) + strings.ReplaceAll(sampleHeader+"5s,15n,10n\n"+upperRows+lowerRows, ",", "\t"),
		"NumPy":               "# " + strings.ReplaceAll(samples, ",", " "),
		"spaces and a source": strings.ReplaceAll(samples, ",", " ") + "Source: the second laboratory\n",
		"two header rows":     "sample,ions,\n,a,b\n" + upperRows + lowerRows,
	} {
		if actual, err := readAs(t, "a.csv", text, Options{}); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if formatTable(actual) != "snn\n"+samples {
			t.Errorf("%s gave\n%s", name, formatTable(actual))
		}
	}
	for _, text := range []string{
		samples + "Total-3,30,300\n",
		samples + "East,30,7\n",
		samples + "Max,3,40\n",
		samples + "S7,,\n",
		"#,a,b\n#1,1,2\n#2,3,4\n",
		"grade,a,b\nGood,1,10\nAverage,2,30\nPoor,5,20\nGood,4,70\nAverage,8,50\nPoor,9,12\nGood,3,3\nAverage,4,23\n",
		"fraction,a,b\nTotal,9,10\nDissolved,2,3\nTotal,5,20\nDissolved,4,7\nTotal,8,50\nDissolved,1,12\nTotal,7,7\n",
	} {
		if actual, err := readAs(t, "a.csv", text, Options{}); err != nil || formatTable(actual) != "snn\n"+text {
			t.Errorf("%q lost a sample: %v", text, err)
		}
	}
	ambiguous := sampleHeader + upperRows + "Total,3,40\n" + lowerRows
	if _, err := readAs(t, "a.csv", ambiguous, Options{}); err == nil || !strings.Contains(err.Error(), `line 5, column "sample"`) || !strings.Contains(err.Error(), "`totals: drop`") {
		t.Errorf("an ambiguous row gave %v", err)
	}
	for totals, expected := range map[string]int{"keep": 7, "drop": 6} {
		if actual, err := readAs(t, "a.csv", ambiguous, Options{Rules: table.Rules{Totals: totals}}); err != nil || actual.Len() != expected {
			t.Errorf("totals: %s gave %v, %v", totals, actual, err)
		}
	}
	if _, err := readAs(t, "a.csv", sampleHeader+upperRows+"Subtotal,9,60\nS4,n.d.,1\n", Options{}); err == nil || !strings.Contains(err.Error(), "line 6") || !strings.Contains(err.Error(), "below_limit") {
		t.Errorf("a cell after a dropped row gave %v", err)
	}
}

// A category may be called Average or Total, and its rows may lie near the mean.
func TestCategoriesAreNotTakenForSummaries(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		text, rowCount := "grade,score,depth\n", 8+rng.IntN(60)
		names := [][]string{{"Poor", "Average", "Good"}, {"Dissolved", "Total", "Total"}, {"Min", "Mean", "Other"}}[rng.IntN(3)]
		for i := range rowCount {
			k := rng.IntN(3)
			if i < 6 {
				k = i % 3
			}
			text += fmt.Sprintf("%s,%d,%d\n", names[k], 2*k+rng.IntN(3), 10+i/2)
		}
		if actual, err := readAs(t, "a.csv", text, Options{}); err != nil || actual.Len() != rowCount {
			t.Fatalf("%s lost a sample: %v", text, err)
		}
	}
}

// buildWorkbook returns an xlsx file with the given rows, and ranges such as A1:B2 merged.
func buildWorkbook(t *testing.T, rows [][]any, merges ...string) string {
	f := excelize.NewFile()
	for i, row := range rows {
		if err := f.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	for _, merge := range merges {
		first, last, _ := strings.Cut(merge, ":")
		if err := f.MergeCell("Sheet1", first, last); err != nil {
			t.Fatal(err)
		}
	}
	data, err := f.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct{ name, content, expectedStart string }{
		{"a.txt", "\"a\" \"y\"\n\"3\" 1.5 2\n\"7\" 2.5 4\n", "nnn\ncolumn1,a,y\n3,1.5,2\n7,2.5,4\n"},
		{"a.txt", "\"a\" \"b\"\n\"1\" \"x\" \"u\"\n\"2\" \"y\" \"v\"\n", "nss\ncolumn1,a,b\n1,x,u\n"},
		{"a.csv", "a,b\nr1,3,4\nr2,5,6\n", "snn\ncolumn1,a,b\nr1,3,4\n"},
		{"a.csv", "id,Ca,,Mg,\n,mean,sd,mean,sd\n1,2,3,4,5\n", "nnnnn\nid,Ca_mean,Ca_sd,Mg_mean,Mg_sd\n1,2,3,4,5\n"},
		{"a.xlsx", readFixture(t, "merged-header.xlsx"), "nnnns\n编号,Na,Ca,Mg,水源\n1,1.5,2,3.1,灰岩\n"},
		{"a.xlsx", readFixture(t, "merged.xlsx"), "snnn\nborehole,thickness,ash,gas\nZK1,1.72,23.98,11.13\nZK1,3.12,24.05,11.09\n"},
		{"a.xlsx", readFixture(t, "empty-style.xlsx"), "nn\nid,x\n1,1.5\n2,3\n3,4.5\n"},
		{"a.xlsx", buildWorkbook(t, [][]any{{"id", "x", "y"}, {1, "2,229.7", "1,5"}, {2, "1,234", "2,25"}, {3, 7.5, 3}}), "nnn\nid,x,y\n1,2229.7,1.5\n2,1234,2.25\n3,7.5,3\n"},
		{
			"a.xlsx", buildWorkbook(t, [][]any{
				{"Table 1"}, {"well", "depth", "yield"}, {nil, "(m)", 2019, 2020}, {"A", 1, 2, 3}, {nil, 4, 5, 6}, {"合计", nil, 7, 9}, {"Measured by the mine's own laboratory"},
			}, "A1:D1", "A2:A3", "C2:D2", "A4:A5", "A6:B6", "A7:D7"),
			"sn(m)nn\nwell,depth,2019,2020\nA,1,2,3\nA,4,5,6\n",
		},
	} {
		if actual, err := readAs(t, c.name, c.content, Options{}); err != nil {
			t.Errorf("%.30q: %v", c.expectedStart, err)
		} else if text := formatTable(actual); !strings.HasPrefix(text, c.expectedStart) || strings.Contains(text, "合计") || strings.Contains(text, "Measured") {
			t.Errorf("got\n%s\nexpected\n%s", text, c.expectedStart)
		}
	}
	if _, err := readAs(t, "a.xlsx", readFixture(t, "uncached.xlsx"), Options{}); err == nil || !strings.Contains(err.Error(), "cell D5 has a formula with no saved result") {
		t.Errorf("a formula with no result gave %v", err)
	}
}
