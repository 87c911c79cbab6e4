package reshape

import (
	"fmt"
	"testing"

	"assay/stages/internal/fixture"
	"assay/table"
)

func TestWindowMatchesPandas(t *testing.T) {
	d := loadPandasTable(t, "input")
	date := &table.Column{Name: "date", Kind: table.Time}
	for i, day := range d.Column("day").Values {
		date.Values = append(date.Values, day*table.Day+float64(i%24)*3600) // The hour must not count.
	}
	d = d.With(table.Derived{Column: date})
	for _, lengths := range []string{"order: date, days: [3, 10]", "order: day, rows: [3, 10], step: 1"} {
		r := fixture.RunStage(t, "{use: window, columns: v, group: g, stats: [mean, max, min, median], "+lengths+"}", d)
		assertMatchesPandas(t, r.Dataset, "expected")
	}
}

func TestCentredWindowsAndShiftsMatchPandas(t *testing.T) {
	d := fixture.AssignRoles(t, "group: g, order: z", loadPandasTable(t, "wells"))
	d = fixture.RunStage(t, "{use: window, rows: [4, 7], align: center, min_count: 3, stats: [mean, max, min, median, sum, std, slope]}", d).Dataset
	d = fixture.RunStage(t, "{use: shift, columns: v, rows: [2, -1], stats: [value, diff, gradient]}", d).Dataset
	assertMatchesPandas(t, d, "depth")
	fixture.AssertEqual(t, fmt.Sprint(d.Offsets.Order, d.Offsets.Extent("v_mean_4"), d.Offsets.Extent(d.Features...), d.Leaks), "z{-1 0.5} {-1.5 1.5} []")
}

func TestLookingAheadIsMarkedOnlyAlongTime(t *testing.T) {
	d := fixture.ParseTable("v,date,DEPTH,Year,x|s,MD time|m;1,2020-01-01,1,1,1,1;2,2020-01-02,2,2,2,2;4,2020-01-03,3,3,3,3")
	for order, isMarked := range map[string]bool{
		"date": true, "date, along: depth": true, "Year": true, "x": true, "DEPTH, along: time": true,
		"DEPTH": false, "MD time": false, "x, along: depth": false,
	} {
		for options, looksAhead := range map[string]bool{"window, rows: 3, align: center": true, "shift, rows: -1": true, "window, rows: 3": false, "shift, rows: 1": false} {
			if leaks := fixture.RunStage(t, "{use: "+options+", columns: v, order: "+order+"}", d).Leaks; (leaks != nil) != (isMarked && looksAhead) {
				t.Errorf("%s along %s: the leak mark is %v", options, order, leaks)
			}
		}
	}
}

func TestRowNumberIsAnOrderThatNewFilesNeedNotHave(t *testing.T) {
	d := fixture.AssignRoles(t, "order: row_number", fixture.ParseTable("v;1;2;0;8;16"))
	fixture.AssertEqual(t, append(d.Features, d.Order), "v row_number")
	r := fixture.RunStage(t, "{use: window, rows: 2, stats: slope}", fixture.RunStage(t, "{use: filter, where: v > 0}", d).Dataset)
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "v,row_number,v_slope_2;1,1,;2,2,1;8,4,;16,5,8")
	actual, required := fixture.ApplyNarrowed(t, r, fixture.ParseTable("v;5;3"), "v_slope_2")
	fixture.AssertEqual(t, actual+" "+required, "v_slope_2;;-2 v")
}

const windowSample = "site,date,rain,wind,y;" +
	"A,2020-02-28,1,1,0;A,2020-02-29,2,1,;A,2020-03-01,4,1,1;A,2020-03-03,8,1,1;B,2020-03-04,3,1,;B,2020-03-05,5,1,0;B,,9,1,1"

func TestWindowAtTheTargetThenPrediction(t *testing.T) {
	d := fixture.AssignRoles(t, "target: y, group: site, order: date", fixture.ParseTable(windowSample))
	r := fixture.RunStage(t, "{use: window, days: 2, stats: [mean, max], at: y, keep_raw: false}", d)
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset, "date", "rain_mean_2", "y"), "date,rain_mean_2,y;2020-03-01,3,1;2020-03-05,4,0")
	fixture.AssertEqual(t, r.Features, "rain_mean_2 rain_max_2 wind_mean_2 wind_max_2")
	fixture.AssertEqual(t, fixture.AssignRoles(t, "target: wind", r.Dataset).Features, "y rain_mean_2 rain_max_2")

	actual, required := fixture.ApplyNarrowed(t, r, fixture.ParseTable(windowSample), "rain_max_2")
	fixture.AssertEqual(t, actual, "rain_max_2;;2;4;;;5;")
	fixture.AssertEqual(t, required, "date rain site")
	actual, _ = fixture.ApplyNarrowed(t, r, fixture.ParseTable("site,date,rain;,,"), "rain_max_2")
	fixture.AssertEqual(t, actual, "rain_max_2;")
}

func TestWindowOverTheTargetIsNoFeatureUnlessNamed(t *testing.T) {
	d := fixture.AssignRoles(t, "target: y", fixture.ParseTable("a,y;1,0;2,1;4,1"))
	r := fixture.RunStage(t, "{use: window, columns: [a, y], rows: 2}", d)
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset, "y_mean_2"), "y_mean_2;;0.5;1")
	fixture.AssertEqual(t, append(r.Features, r.Leaks...), "a a_mean_2")
	if named := fixture.AssignRoles(t, "features: [y_mean_2]", r.Dataset); len(named.Leaks) != 1 {
		t.Errorf("the leak mark is %v", named.Leaks)
	}
}

func TestWindowRejectsInvalidOptions(t *testing.T) {
	fixture.AssertRejects(t, map[string]string{
		"{use: window}":                                                       "either `days` or `rows`",
		"{use: window, days: 2}":                                              "`order` is missing",
		"{use: window, days: 10001, order: date}":                             "at most 10000",
		"{use: window, days: [2, 2], order: date}":                            "two columns",
		"{use: window, days: 2, order: rain}":                                 "not dates",
		"{use: window, rows: 2, min_count: 3}":                                "at most the longest window, 2, got 3",
		"{use: window, rows: 1, stats: std}":                                  "at least 2",
		"{use: window, rows: 2, columns: site}":                               "not numbers",
		"{use: window, rows: 2, order: wind, step: 1}":                        "rows 1 and 2 of one series both have wind 1",
		"{use: window, days: 9, order: date, at: y}":                          "complete window of 9",
		"{use: window, days: 2, columns: ran, order: dat, group: sit, at: z}": `"ran" ... "dat" ... "sit" ... "z"`,
	}, fixture.ParseTable(windowSample))
}
