package preprocess

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/fold"
	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
)

func TestNormalizeAndPCAAgreeWithScikitLearn(t *testing.T) {
	var cases []struct {
		X               [][]float64
		Outputs         map[string][][]float64
		Variance, Share []float64
	}
	if data, err := os.ReadFile("testdata/scaling.json"); err != nil || json.Unmarshal(data, &cases) != nil {
		t.Fatal("cannot read the fixture", err)
	}
	for i, c := range cases {
		x, columns := learn.FromRows(c.X), table.New()
		for j := range x.Cols {
			columns.Columns = append(columns.Columns, table.Numbers(fmt.Sprint("x", j), x.TakeCols([]int{j}).Data))
		}
		d := fixture.AssignRowRoles(table.NewDataset(columns), "lulu")
		for r := x.Rows - 3; r < x.Rows; r++ {
			d.Rows[r].Role = table.Test
		}
		for text, expected := range c.Outputs {
			out, tolerance := fixture.RunStage(t, text, d), 1e-9
			if strings.Contains(text, "power") {
				tolerance = 1e-4 // Both find the exponent by a search.
			}
			if actual, err := out.Matrix(out.Features, fold.Sequence(x.Rows)); err != nil || !floats.EqualApprox(actual.Data, learn.FromRows(expected).Data, tolerance) {
				t.Errorf("case %d, %s: got %v, %v", i, text, actual, err)
			}
		}
		report, _ := fixture.CollectReport(t, "{use: pca, components: 1}", stage.Data{Dataset: d})
		if v := report.Table("variance"); !floats.EqualApprox(v.Column("variance").Values, c.Variance, 1e-9) || !floats.EqualApprox(v.Column("share").Values, c.Share, 1e-9) {
			t.Errorf("case %d: %v", i, v.Records())
		}
	}
}

func TestNormalizeRolesAndPrediction(t *testing.T) {
	d := fixture.AssignRowRoles(fixture.AssignRoles(t, "target: y, order: z, features: [a, z]", fixture.ParseTable("a|m,z,y;0,10,0.5;,20,2.5;4,30,99;8,50,-99")), "llut")
	r := fixture.RunStage(t, "{use: normalize, target: true}", d)
	fixture.AssertEqual(t, fixture.FormatTable(r.Dataset), "a,z,y,z_scaled;0,10,0.5,0;,20,2.5,0.5;1,30,99,1;2,50,-99,2")
	fixture.AssertEqual(t, fmt.Sprint(r.Features, r.TargetScale, r.Column("a").Unit, r.Leaks), "[a z_scaled] {0.5 -0.25}[]")
	columns, needs := fixture.ApplyNarrowed(t, r, fixture.ParseTable("z,b;40,1;,2"), "z_scaled", "b")
	fixture.AssertEqual(t, columns+" from "+needs, "z_scaled,b;1.5,1;,2 from b z")
}

func TestPCAPrediction(t *testing.T) {
	r := fixture.RunStage(t, "{use: pca, components: 2}", fixture.ParseTable("a,b;-2,0;2,0;0,1;0,-1"))
	columns, needs := fixture.ApplyNarrowed(t, r, fixture.ParseTable("b,a,c;5,7,1;1,,2"), "PC2", "c")
	fixture.AssertEqual(t, columns+" from "+needs, "PC2,c;5,1;,2 from a b c")
	fixture.AssertEqual(t, fixture.RunStage(t, "{use: pca, components: 1}", r.Dataset).Features, "PC1_2")
}

func TestNormalizeAndPCARejectInvalidInput(t *testing.T) {
	fixture.AssertRejects(t, map[string]string{
		"{use: normalize, range: [1, 1]}":          "lower < upper",
		"{use: normalize, target: true}":           "supports only regression",
		"{use: pca, components: 3}":                "have only 2 components",
		"{use: pca, components: 1, variance: 0.9}": "mutually exclusive",
		"{use: pca}": `column "b" has a missing value in row 3`,
	}, fixture.AssignRowRoles(fixture.AssignRoles(t, "target: y", fixture.ParseTable("a,b,y;1,2,p;2,1,q;3,,p")), "llt"))
	fixture.AssertRejects(t, map[string]string{"{use: normalize}": `"a" holds text`, "{use: pca}": `"a" holds text`}, fixture.ParseTable("a;x;y"))
}

func TestNormalizeLogRatios(t *testing.T) {
	r := fixture.RunStage(t, "{use: normalize, method: clr, columns: [a, b]}", fixture.ParseTable("a,b,c;1,100,-1;50,50,2;0,65,3"))
	x, err := r.Matrix(r.Features, fold.Sequence(3))
	const ln10 = 2.302585092994046
	if expected := []float64{-ln10, ln10, -1, 0, 0, 2, -ln10, ln10, 3}; err != nil || !floats.EqualApprox(x.Data, expected, 1e-14) {
		t.Errorf("got %v, %v, expected %v", x.Data, err, expected)
	}
	columns, required := fixture.ApplyNarrowed(t, r, fixture.ParseTable("a,b;1,1;,2;-1,2"), "b")
	fixture.AssertEqual(t, columns+" from "+required, "b;0;; from a b")
	fixture.AssertRejects(t, map[string]string{
		"{use: normalize, method: clr, columns: [a, b]}": `column "b" has -2 in row 2`,
		"{use: normalize, method: clr, columns: [a, c]}": `column "c" has a missing value in row 1`,
		"{use: normalize, method: clr, columns: [a, z]}": `column "z" has no value > 0`,
		"{use: normalize, method: clr, columns: [a]}":    "at least 2",
		"{use: normalize, columns: [a, a]}":              "listed twice",
		"{use: normalize, distribution: normal}":         "requires method: quantile",
	}, fixture.ParseTable("a,b,c,z;1,2,,0;2,-2,1,0"))
}
