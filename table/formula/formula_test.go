package formula

import (
	"context"
	"math"
	"strings"
	"testing"

	"assay/internal/par"
	"assay/table"
)

var nan = math.NaN()

func newSampleTable() *table.Table {
	const newYear = 1577836800 // 2020-01-01
	return table.New(
		table.Numbers("a", []float64{1000, -7, nan}),
		table.Numbers("b", []float64{0, 2, 3}),
		table.Numbers("Na+K", []float64{1, 2, 3}),
		table.Numbers("埋深", []float64{10, 20, 30}),
		table.Numbers("empty", []float64{nan, nan, nan}),
		table.Strings("rock", []string{"砂岩", "shale", ""}),
		table.Strings("other", []string{"shale", "shale", "coal"}),
		&table.Column{Name: "date", Kind: table.Time, Values: []float64{newYear - table.Day, newYear + 59*table.Day + 7200, nan}},
	)
}

func TestFormulas(t *testing.T) {
	for text, expected := range map[string]string{
		"`Na+K` * 埋深 + B":            "10,42,93",
		"1 / 2":                      "0.5,0.5,0.5",
		"-b^2":                       "0,-4,-9",
		"a ^ 0":                      "1,1,",
		"a ^ 2":                      "1000000,49,",
		"4 ^ (b / 2)":                "1,4,8",
		"a // 2":                     "500,-4,",
		"`埋深` // 4 * 4 / 8 + 1 // b": ",2.5,3.5",
		"if(b > 0, 'a//b', \"it's\") == 'a//b' ? 7 // 2 : 0": "0,3,3",
		"a / b > 1":                              ",0,",
		"missing(a / b)":                         "1,0,1",
		"(ln(b) ?? 9) > 8":                       "1,0,0",
		"missing(b) or b > 1 or a > 0":           "1,1,",
		"a > 0 or b > 1 or missing(b)":           "1,1,",
		"b > 1 or (a > 0 or missing(a))":         "1,1,1",
		"a % 3":                                  "1,2,",
		"a / b":                                  ",-3.5,",
		"LOG10(a)":                               "3,,",
		"round(100 * ln(exp(b)))":                "0,200,300",
		"sqrt(abs(-b * b))":                      "0,2,3",
		"min(2, floor(b + 0.5), 9)":              "0,2,2",
		"max(a, b)":                              "1000,2,",
		"a > 0":                                  "1,0,",
		"a != 5":                                 "1,1,",
		"0 < b <= 2":                             "0,1,0",
		"b < 1 and a > 0":                        "1,0,",
		"b > 1 or a > 0":                         "1,1,",
		"missing(a) or a > 0":                    "1,0,1",
		"a > 0 && !missing(a)":                   "1,0,0",
		"not (a > 0)":                            "0,1,",
		"missing(b, rock)":                       "0,0,1",
		"a ?? b":                                 "1000,-7,3",
		"a < 0 ? nil : a":                        "1000,,",
		"if(b > 2, b, a)":                        "1000,-7,3",
		"if(a > 0, 'oil', 'dry')":                "oil,dry,",
		"rock == '砂岩'":                           "1,0,",
		"rock == other":                          "0,1,",
		"rock ?? other":                          "砂岩,shale,coal",
		"rock not in ['shale', 'coal']":          "1,0,",
		"b in [2, 3]":                            "0,1,1",
		"b in ['2', 'more']":                     "0,1,0",
		"other startsWith 'sh'":                  "1,1,0",
		"date >= '2020-01-01'":                   "0,1,",
		"'2020/1/1' > date":                      "1,0,",
		"year(date) * 100 + month(date)":         "201912,202002,",
		"day(date) + hour(date) / 10":            "31,29.2,",
		"date(2020, 2, 29) == date(2020, 1, 60)": "1,1,1",
		"dayofyear(date(year(date), month(date), day(date), 23, 59))":                           "365,60,",
		"missing(date(2019, 2, 29)) + missing(date(2019, 13, 1)) + missing(date(2019, 1, 366))": "3,3,3",
		"dayofyear(date)":                    "365,60,",
		"floor(date - '2020-01-01')":         "-1,59,",
		"1 + date":                           "2020-01-01,2020-03-01 02:00:00,",
		"max(date, '2020-01-05')":            "2020-01-05,2020-02-29 02:00:00,",
		"year(empty) + (empty > '2020-1-1')": ",,",
		"month(date - empty)":                ",,",
	} {
		p, err := Compile(text, Current, newSampleTable().Find)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		c, err := p.Run(t.Context(), 3)
		if actual := c.String(0) + "," + c.String(1) + "," + c.String(2); err != nil || actual != expected {
			t.Errorf("%s = %s, %v; expected %s", text, actual, err, expected)
		}
	}
}

func TestOriginalVersionKeepsItsResults(t *testing.T) {
	for text, expected := range map[string]string{"a // 2": "1000,-7,", "a / b > 1": "1,0,", "missing(b) or b > 1 or a > 0": "1,1,1"} {
		p, err := Compile(text, Original, newSampleTable().Find)
		if err != nil {
			t.Fatal(err)
		}
		c, _ := p.Run(t.Context(), 3)
		if actual := c.String(0) + "," + c.String(1) + "," + c.String(2); actual != expected {
			t.Errorf("%s = %s; expected %s", text, actual, expected)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, expected := range map[string]string{
		"rok + dat":                "\"rock\"?\nno column \"dat\"",
		"a = 1":                    "compare with ==",
		"log10（a）":                 "full-width",
		"max(a":                    "quote a formula that has a comma",
		"":                         "cannot read",
		"log(a)":                   "log10 or ln",
		"sqr(a)":                   `did you mean "sqrt"`,
		"abs(a, b)":                "takes 1",
		"max(a)":                   "not the rows of a column",
		"rock * 2":                 `column "rock" (text)`,
		"a > 'x'":                  "needs numbers or dates",
		"date > 2020-01-01":        "go in quotes",
		"date > '2020-13-01'":      "not a date",
		"year(a)":                  "needs a date",
		"not a > 1":                "not (a > b)",
		"a == nil":                 "use missing",
		"rock != ''":               "use missing",
		"a.b":                      "backticks",
		"1..1000000000":            "cannot use ..",
		"map(1..9, # * 2)":         "no function",
		"repeat('a', 1000000000)":  "no function",
		"let x = 1; x":             "is not a column",
		strings.Repeat("a+", 3000): "the limit is 4000",
	} {
		if _, err := Compile(text, Current, newSampleTable().Find); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40s: got %v, expected %q", text, err, expected)
		}
	}
}

func TestSharedNodesAreCompiledOnce(t *testing.T) {
	text := strings.Repeat("(0 < ", 100) + "b" + strings.Repeat(" < 9)", 100)
	if p, err := Compile(text, Current, newSampleTable().Find); err != nil || len(p.steps) > 1200 {
		t.Fatalf("%v, or too many steps", err)
	}
}

func TestEveryBlockIsComputed(t *testing.T) {
	x := table.Numbers("x", make([]float64, 5*blockSize+3))
	for i := range x.Values {
		x.Values[i] = float64(i)
	}
	p, err := Compile("2 * x + 1", Current, table.New(x).Find)
	if err != nil {
		t.Fatal(err)
	}
	c, _ := p.Run(par.WithLimit(t.Context(), 4), x.Len())
	for i, v := range c.Values {
		if v != float64(2*i+1) {
			t.Fatalf("row %d is %v", i, v)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{"`Na+K` ^ a", "if(rock in ['x'], date - 1, nil)", "other contains 's' ? rock : empty ?? b", "a |> abs()"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Compile(text, Current, newSampleTable().Find)
		if err != nil {
			return
		}
		c, _ := p.Run(context.Background(), 3)
		for i, v := range c.Values {
			if (c.String(i) == "") != math.IsNaN(v) || math.IsInf(v, 0) {
				t.Fatalf("row %d is %v", i, v)
			}
		}
	})
}
