package reshape

import (
	"fmt"
	"testing"

	"assay/stages/internal/fixture"
	"assay/table"
)

func TestAggregateMatchesPandas(t *testing.T) {
	input := loadPandasTable(t, "days")
	date := &table.Column{Name: "date", Kind: table.Time, Values: input.Column("date").Values}
	d := fixture.AssignRoles(t, "group: g, order: date", input.With(table.Derived{Column: date}))
	for _, period := range []string{"week", "month"} {
		r := fixture.RunStage(t, "{use: aggregate, every: "+period+", min_count: 1, stats: {sum: sum, median: median, first: first, count: count}}", d)
		assertMatchesPandas(t, r.Dataset, period)
	}
}

const repeatedDepths = "well,z,GR,rock,y;A,1,0.1,,2;A,1,0.1,sand,3;B,1,5,coal,;A,1,0.1,sand,2;B,1,7,coal,4;B,,1,,4;B,,1,,4"

func TestAggregateMergesRepeatedDepthsWithinEachWell(t *testing.T) {
	d := fixture.AssignRoles(t, "target: y, task: classification, group: well, order: z", fixture.ParseTable(repeatedDepths))
	r := fixture.RunStage(t, "{use: aggregate, count: n}", d)
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "well,z,GR,rock,y,n;A,1,0.1,sand,2,3;B,1,6,coal,4,2;B,,1,,4,1;B,,1,,4,1")
	fixture.AssertEqual(t, fmt.Sprint(r.Features, table.RowIDs(r.Rows).Values, r.Where(table.Unlabelled)), "[GR rock] [1 3 6 7] []")
	fixture.AssertEqual(t, r.Notes, "y differs within 1 of 4 merged rows, which take its first value.")

	actual, required := fixture.ApplyNarrowed(t, r, fixture.ParseTable("well,z,GR;C,1,2;C,2,9;C,1,4"), "GR")
	fixture.AssertEqual(t, actual+" "+required, "GR;3;9;3 GR well z")
	_, required = fixture.ApplyNarrowed(t, r, d, "z")
	fixture.AssertEqual(t, required, "z")
}

func TestAggregateWithNoKeyRemovesExactCopies(t *testing.T) {
	r := fixture.RunStage(t, "{use: aggregate}", fixture.ParseTable("a,b;1,;1,0;1,;2,"))
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "a,b;1,;1,0;2,")
}

func TestTheSumOfAnIncompletePeriodIsMissing(t *testing.T) {
	text := "date,rain"
	for day := 5; day < 26; day++ { // From a Sunday to a Saturday.
		text += fmt.Sprintf(";2020-01-%02d,", day)
		if day != 15 {
			text += "2"
		}
	}
	r := fixture.RunStage(t, "{use: aggregate, by: date, every: week, stat: sum}", fixture.ParseTable(text))
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "date,rain;2019-12-30,;2020-01-06,14;2020-01-13,;2020-01-20,")
	fixture.AssertEqual(t, r.Notes, "The sum of rain is missing in 3 of 4 rows, which lack some of their values. `min_count` accepts fewer.")
	actual, required := fixture.ApplyNarrowed(t, r, fixture.ParseTable("date;2020-01-07;2020-01-08"), "date")
	fixture.AssertEqual(t, actual+" "+required, "date;2020-01-06;2020-01-06 date")
}

func TestAggregateRejectsInvalidOptions(t *testing.T) {
	d := fixture.ParseTable(repeatedDepths)
	fixture.AssertRejects(t, map[string]string{
		"{use: aggregate, by: z, stats: {GR: max}}":    `got "max"`,
		"{use: aggregate, by: z, stats: {rock: mean}}": "mean needs numbers",
		"{use: aggregate, by: z, stats: {z: mean}}":    "part of the key",
		"{use: aggregate, by: z, every: week}":         "one column of dates",
		"{use: aggregate, by: depth, count: GR}":       `"depth" ... "GR" already`,
	}, d)
	d.Partition.By = "random"
	fixture.AssertRejects(t, map[string]string{"{use: aggregate}": "before the split"}, d)
}
