package reshape

import (
	"fmt"
	"testing"

	"assay/stages/internal/fixture"
	"assay/table"
)

func TestLagsByDateMatchPandas(t *testing.T) {
	for name, lag := range map[string]string{"daily": "days: 3", "weekly": "days: 14", "monthly": "months: 12"} {
		series := loadPandasTable(t, name)
		date := &table.Column{Name: "date", Kind: table.Time, Values: series.Column("seconds").Values}
		d := table.NewDataset(table.New(date, series.Column("seconds"), series.Column("v")))
		assertMatchesPandas(t, fixture.RunStage(t, "{use: shift, columns: v, order: date, "+lag+"}", d).Dataset, name)
	}
}

func TestOffsetsSurviveLaterStages(t *testing.T) {
	d := fixture.AssignRoles(t, "target: y, group: site, order: date", fixture.ParseTable(windowSample))
	r := fixture.RunStage(t, "{use: shift, columns: [y, rain], days: 2}", d)
	fixture.AssertEqual(t, r.Features, "rain wind rain_lag_2")
	actual, required := fixture.ApplyNarrowed(t, r, fixture.ParseTable("site,date,rain;A,2021-01-01,1"), "rain_lag_2")
	fixture.AssertEqual(t, actual+" "+required, "rain_lag_2; date rain site")

	d = fixture.RunStage(t, "{use: window, columns: y_lag_2, days: 3}", r.Dataset).Dataset
	d = fixture.RunStage(t, "{use: derive, columns: {z: y_lag_2_mean_3 + wind}}", d).Dataset
	d = fixture.RunStage(t, "{use: concat}", d, d).Dataset
	offsets := d.Offsets.BySource["z"]
	fixture.AssertEqual(t, fmt.Sprint(d.Offsets.Order, offsets["y"], offsets["wind"]), "date{-345600 -172800} {0 0}")
	fixture.AssertEqual(t, fmt.Sprint(d.Offsets.HasMixedOrders), "false")
}

func TestOffsetsAlongTwoOrders(t *testing.T) {
	d := fixture.AssignRoles(t, "target: y, order: date", fixture.ParseTable("date,depth,v,y;2021-01-01,5,1,1;2021-01-02,4,2,2;2021-01-03,6,3,3"))
	d = fixture.RunStage(t, "{use: shift, columns: v, days: 1}", d).Dataset
	d = fixture.RunStage(t, "{use: window, columns: v, rows: 2, order: depth}", d).Dataset
	fixture.AssertEqual(t, fmt.Sprint(fixture.RunStage(t, "{use: concat}", d, d).Offsets.HasMixedOrders), "true")
}

func TestShiftRejectsInvalidOptions(t *testing.T) {
	fixture.AssertRejects(t, map[string]string{
		"{use: shift}":                                      "one of `rows`, `days` and `months`",
		"{use: shift, rows: 1, days: 1}":                    "one of `rows`",
		"{use: shift, rows: 0}":                             "must not be 0",
		"{use: shift, rows: [1, 1]}":                        "two columns",
		"{use: shift, rows: 1, columns: site, stats: diff}": "diff needs numbers",
		"{use: shift, months: 1, order: date}":              "the month of date 2020-02-28",
		"{use: shift, days: 9, order: date}":                "no row has a neighbour at a lag of 9",
		"{use: shift, days: 1, order: date, step: 2}":       "applies to `rows`",
	}, fixture.ParseTable(windowSample))
}
