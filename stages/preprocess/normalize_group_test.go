package preprocess

import (
	"testing"

	"assay/stages/internal/fixture"
)

const twoWells = "well,z,GR,RT,y;A,1,10,,0;B,1,100,5,1;A,2,30,,1;B,2,300,5,0;,3,7,7,0;B,3,,5,0"

func TestEachGroupIsScaledByItsOwnRows(t *testing.T) {
	d := fixture.AssignRoles(t, "target: y, group: well, order: z", fixture.ParseTable(twoWells))
	r := fixture.RunStage(t, "{use: normalize, by: group}", d)
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset, "GR", "RT"), "GR,RT;0,;0,0;1,;1,0;,;,0")
	fixture.AssertEqual(t, append(r.Features, r.Leaks...), "GR RT")

	r = fixture.RunStage(t, "{use: normalize, by: group, method: zscore, columns: GR, suffix: _z}", d)
	fixture.AssertEqual(t, r.Features, "GR RT GR_z")
	actual, required := fixture.ApplyNarrowed(t, r, fixture.ParseTable("well,GR;C,4;C,2"), "GR", "GR_z")
	fixture.AssertEqual(t, actual+" "+required, "GR,GR_z;4,1;2,-1 GR well")
}

func TestScalingByGroupAlongTimeSetsTheLeakMark(t *testing.T) {
	d := fixture.AssignRoles(t, "group: site, order: date", fixture.ParseTable("site,date,rain;A,2020-01-01,1;A,2020-01-02,3"))
	fixture.AssertEqual(t, fixture.RunStage(t, "{use: normalize, by: group}", d).Leaks, "each site is scaled by all its rows, later values of date too")
}

func TestScalingByGroupRejectsInvalidOptions(t *testing.T) {
	fixture.AssertRejects(t, map[string]string{
		"{use: normalize, by: group}":               "the group role",
		"{use: normalize, by: group, target: true}": "cannot scale the target",
		"{use: normalize, by: group, method: clr}":  "does not apply",
		"{use: normalize, suffix: _z}":              "requires by: group",
	}, fixture.ParseTable(twoWells))
}
