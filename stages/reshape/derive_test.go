package reshape

import (
	"fmt"
	"testing"

	"assay/stages/internal/fixture"
)

func TestDeriveExcludesColumnsRelatedToTheTarget(t *testing.T) {
	d := fixture.ParseTable("RD|ohm.m,SW,Na+K;100,0.2,1;0,0.9,2;10,,3")
	r := fixture.RunStage(t, "{use: derive, columns: {oil: sw < 0.5, wet: 1 - oil, twice: 2 * `Na+K`}, each: [rd], formula: log10(x), units: {twice: mg/L}}", d)
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "RD,SW,Na+K,oil,wet,twice;2,0.2,1,1,0,2;,0.9,2,0,1,4;1,,3,,,6")
	fixture.AssertEqual(t, r.Column("RD").Unit+"|"+r.Column("twice").Unit, "|mg/L")
	fixture.AssertEqual(t, r.Notes, "The formula for RD gives no value in 1 of 3 rows, though they have all its inputs.")
	fixture.AssertEqual(t, fixture.AssignRoles(t, "target: oil", r.Dataset).Features, "RD Na+K twice")

	actual, required := fixture.ApplyNarrowed(t, r, fixture.ParseTable("rd,Na+K;1000,4;,5"), "RD", "twice")
	fixture.AssertEqual(t, actual, "RD,twice;3,8;,10")
	fixture.AssertEqual(t, required, "Na+K RD")
	_, required = fixture.ApplyNarrowed(t, r, d, "wet")
	fixture.AssertEqual(t, required, "SW")
}

func TestDeriveWithAPrefixAddsColumns(t *testing.T) {
	r := fixture.RunStage(t, "{use: derive, each: [a, x], formula: x * 2, prefix: double_}", fixture.ParseTable("a,x;1,5"))
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "a,x,double_a,double_x;1,5,2,10")
}

func TestDeriveAndFilterRejectInvalidOptions(t *testing.T) {
	fixture.AssertRejects(t, map[string]string{
		"{use: derive}":              "nothing to compute",
		"{use: derive, each: [abc]}": "go together",
		"{use: derive, columns: {p: abd + q, q: rok}, each: [zz], formula: x}": `"abd" ... "q" ... "rok" ... "zz"`,
		"{use: derive, each: [rock], formula: ln(x)}":                          "ln needs a number",
		"{use: derive, columns: {p: abc}, units: {abc: m}}":                    "makes no column",
		"{use: filter, where: abd > rok}":                                      `"abd" ... "rok"`,
		"{use: filter, where: Na+K > 1}":                                       "backticks: `Na+K`",
		"{use: filter, where: rock}":                                           "must be a condition",
	}, fixture.ParseTable("abc,rock,Na+K;1,sand,2"))
}

func TestFilterKeepsRowNumbersAndIsLeftOutOfPrediction(t *testing.T) {
	d := fixture.ParseTable("a;1;5;;7")
	r := fixture.RunStage(t, "{use: filter, where: a > 2}", d)
	fixture.AssertEqual(t, fmt.Sprintf("%s %d %d", fixture.FormatTable(r.Dataset), r.Rows[0].ID, r.Rows[1].ID), "a;5;7 2 4")
	fixture.AssertEqual(t, r.Notes, "1 of 4 rows were dropped because a value in the condition is missing.")
	actual, _ := fixture.ApplyNarrowed(t, r, d, "a")
	fixture.AssertEqual(t, actual, "a;1;5;;7")
}
