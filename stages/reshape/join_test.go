package reshape

import (
	"fmt"
	"testing"

	"assay/stages/internal/fixture"
	"assay/table"
)

func TestJoinMatchesPandas(t *testing.T) {
	for name, options := range map[string]string{"inner": "", "outer": ", how: left", "nearest": ", how: left, tolerance: 0.25"} {
		r := fixture.RunStage(t, "{use: join, on: [g, z]"+options+"}", loadPandasTable(t, "left"), loadPandasTable(t, "right"))
		assertMatchesPandas(t, r.Dataset, name)
	}
}

func TestJoinKeys(t *testing.T) {
	for _, c := range [][4]string{
		{"on: k", "k,a;x,1;,2;y,3", "k,b;y,7;,8;z,9;z,9", "k,a,b;y,3,7"},
		{"on: k", "k;1;more", "k,b;2,7;1,8", "k,b;1,8"},
		{"on: k, suffix: _2", "k,a;1,2", "k,a;1,3", "k,a,a_2;1,2,3"},
		{"on: z, tolerance: 0.1", "z;3100.3;3100.05", "z,b;3100.2,1;3100.4,2", "z,b;3100.3,1"},
		{"on: z, right_on: d, tolerance: 0.001", "z|M;3100.4256", "d|0.1 in,b;1220580,1;1220640,2", "z,b;3100.4256,2"},
		{"on: z", "z|F;10", "z|feet,b;10,1", "z,b;10,1"},
		{"on: d, tolerance: 2", "d;2020-01-03;2020-01-09", "d,b;2020-01-01,1", "d,b;2020-01-03,1"},
	} {
		fixture.AssertEqual(t, fixture.FormatTable(fixture.RunStage(t, "{use: join, "+c[0]+"}", fixture.ParseTable(c[1]), fixture.ParseTable(c[2])).Dataset), c[3])
	}
}

func TestJoinCarriesRolesLineageAndMarks(t *testing.T) {
	left := fixture.AssignRoles(t, "order: z", fixture.ParseTable("z,GR;1,10;2,20;3,30"))
	right := fixture.RunStage(t, "{use: derive, columns: {oil: SW < 0.5}}", fixture.ParseTable("d,SW,GR;3,0.1,0;2,,0")).Dataset
	right = fixture.AssignRoles(t, "target: oil, order: d", right).WithLeaks("a reason")
	right.Synthetic = true
	r := fixture.RunStage(t, "{use: join, on: z, right_on: d, suffix: _r}", left, right)
	fixture.AssertEqual(t, fmt.Sprintf("%v %s %s %s %v %v %v %v", r.Features, r.Target, r.Order, r.Task, r.Leaks, r.Synthetic, table.RowIDs(r.Rows).Values, r.Where(table.Unlabelled)),
		"[GR GR_r] oil z classification [a reason] true [2 3] [0]")
	if named := fixture.AssignRoles(t, "features: [SW]", r.Dataset); len(named.Leaks) != 2 {
		t.Errorf("the leak mark is %v", named.Leaks)
	}
}

func TestJoinRejectsInvalidInputs(t *testing.T) {
	left, right := fixture.ParseTable("z|m,k,n,t;1,x,5,2020-01-01"), fixture.ParseTable("z|ft,k,m,s|s;1,x,6,1;2,x,7,2")
	fixture.AssertRejects(t, map[string]string{
		"{use: join, on: z}":                                       "both have k",
		"{use: join, on: [q, n]}":                                  `in first: no column "q" ... in second: no column "n"`,
		"{use: join, on: z, suffix: _}":                            "is in m in first but in ft in second",
		"{use: join, on: z, right_on: s, suffix: _, tolerance: 1}": "is in m in first but in s in second",
		"{use: join, on: k, suffix: _}":                            "rows 1 and 2 of second have the same key (k x)",
		"{use: join, on: k, suffix: _, tolerance: 1}":              "holds text",
		"{use: join, on: t, right_on: m, suffix: _}":               "holds time in first but number in second",
		"{use: join, on: n, right_on: m, suffix: _}":               "no row of first has a match",
		"{use: join, on: z, right_on: [z, k]}":                     "names 2 columns",
	}, left, right)
	fixture.AssertRejects(t, map[string]string{"{use: join, on: z}": "two inputs"}, left)
}

func TestConcatConvertsUnits(t *testing.T) {
	r := fixture.RunStage(t, "{use: concat}", fixture.ParseTable("RHOB|G/CC,GR|gAPI,T;2.3,80,1"), fixture.ParseTable("RHOB|K/M3,GR|API,T|degC;2550.0,90,2"), fixture.ParseTable("RHOB,GR,T|K;2,70,273.15"))
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "RHOB,GR,T;2.3,80,1;2.55,90,2;2,70,0")
	fixture.AssertEqual(t, r.Notes, "RHOB of second was converted from K/M3 to G/CC. T of third was converted from K to degC.")
}

func TestConcat(t *testing.T) {
	first := fixture.AssignRoles(t, "target: y, drop: note", fixture.ParseTable("Depth|m,rock,note,y;1,sand,,0;2,coal,,"))
	second := fixture.ParseTable("y,rock,DEPTH|M,extra,note;1,coal,3,9,wet")
	r := fixture.RunStage(t, "{use: concat, source: well}", first, second)
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "Depth,rock,note,y,extra,well;1,sand,,0,,first;2,coal,,,,first;3,coal,wet,1,9,second")
	fixture.AssertEqual(t, fmt.Sprintf("%v %s %d %v", r.Features, r.Column("Depth").Unit, r.Rows[2].ID, r.Where(table.Unlabelled)), "[Depth rock extra] m 3 [1]")
	fixture.AssertEqual(t, r.Notes, "Some inputs lack extra, so their rows have missing values there.")

	fixture.AssertRejects(t, map[string]string{"{use: concat}": "is in m in first but in s in second"}, first, fixture.ParseTable("Depth|s;1"))
	fixture.AssertRejects(t, map[string]string{"{use: concat}": "holds text in first but number in second"}, first, fixture.ParseTable("rock;1"))
	fixture.AssertRejects(t, map[string]string{"{use: concat, source: y}": "already"}, first, second)
	fixture.AssertRejects(t, map[string]string{"{use: concat}": `the target is "extra" in second`}, first, fixture.AssignRoles(t, "target: extra", second))
}
