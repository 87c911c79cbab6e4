package preprocess

import (
	"testing"

	"assay/runner/config"
	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
)

// encodeSample's last row is a test row.
func encodeSample(t *testing.T) *table.Dataset {
	t.Helper()
	d := fixture.AssignRoles(t, "target: y", fixture.ParseTable("rock,a,b,y;sand,1,2,u;coal,,4,v;sand,2,6,;,9,8,u;lime,1000,,v"))
	d.Rows[4].Role = table.Test
	return d
}

func TestEncodeLearnsFromTrainingRowsOnly(t *testing.T) {
	r := fixture.RunStage(t, "{use: encode}", encodeSample(t))
	fixture.AssertEqual(t, r.Features, "a b rock=coal rock=sand")
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset, r.Features[2:]...), "rock=coal,rock=sand;0,1;1,0;0,1;,;0,0")
	fixture.AssertEqual(t, r.Notes, "Column rock has values that are not among its levels. They are encoded as none of them.")
	got, needs := fixture.ApplyNarrowed(t, r, fixture.ParseTable("a,rock;1,coal;2,sand;3,"), "a", "rock=sand")
	fixture.AssertEqual(t, got+" "+needs, "a,rock=sand;1,0;2,1;3, a rock")

	r = fixture.RunStage(t, "{use: encode, method: ordinal}", encodeSample(t))
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset, "rock"), "rock;1;0;1;;-1")
}

func TestEncodeWithStatedLevels(t *testing.T) {
	r := fixture.RunStage(t, "{use: encode, method: ordinal, levels: {n: [more, 2.0, 1]}}", fixture.ParseTable("n,other;1,x;more,y"))
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "n,other;2,x;0,y")
	got, _ := fixture.ApplyNarrowed(t, r, fixture.ParseTable("n;2;1"), "n") // Here the column reads as numbers.
	fixture.AssertEqual(t, got, "n;1;2")

	levels := config.Map[[]string]{{Key: "n", Value: []string{"1"}}}
	if stage.Learns(&Encode{Levels: levels}) || !stage.Learns(&Encode{Levels: levels, Columns: []string{"other"}}) || !stage.Learns(&Encode{}) {
		t.Error("encode must count as learning exactly when some levels are not stated")
	}
}

func TestImpute(t *testing.T) {
	r := fixture.RunStage(t, "{use: impute}", encodeSample(t))
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "rock,a,b,y;sand,1,2,u;coal,2,4,v;sand,2,6,;sand,9,8,u;lime,1000,5,v")
	got, _ := fixture.ApplyNarrowed(t, r, fixture.ParseTable("rock,b;,"), "rock", "b")
	fixture.AssertEqual(t, got, "rock,b;sand,5")
	fixture.AssertEqual(t, fixture.FormatTable(fixture.RunStage(t, "{use: impute, method: mean}", encodeSample(t)).Dataset, "a"), "a;1;4;2;9;1000")

	r = fixture.RunStage(t, "{use: impute, method: drop}", encodeSample(t))
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "rock,a,b,y;sand,1,2,u;sand,2,6,")
	got, _ = fixture.ApplyNarrowed(t, r, fixture.ParseTable("a;;1"), "a")
	fixture.AssertEqual(t, got, "a;;1")
	fixture.AssertEqual(t, fixture.FormatTable(fixture.RunStage(t, "{use: impute, method: drop, columns: y}", encodeSample(t)).Dataset, "y"), "y;u;v;u;v")
}

func TestEncodeAndImputeRefuse(t *testing.T) {
	fixture.AssertRejects(t, map[string]string{
		"{use: encode, columns: y}":                     "is the target",
		"{use: encode, columns: rok, levels: {c: [1]}}": `"rok" ... "c"`,
		"{use: encode, max_levels: 1}":                  "has 2 levels",
		"{use: encode, unseen: error}":                  `"lime" in row 5`,
		"{use: encode, levels: {rock: [sand, caol]}}":   `did you mean "caol"`,
		"{use: encode, levels: {rock: [sand, sand]}}":   "each once",
		"{use: impute, columns: [y, c]}":                `never filled ... "c"`,
	}, encodeSample(t))
	fixture.AssertRejects(t, map[string]string{"{use: impute}": "no value to fill from in b", "{use: impute, method: drop}": `"b" alone`}, fixture.ParseTable("a,b;1,"))
}
