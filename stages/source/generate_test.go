package source

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"assay/stages/internal/fixture"
	"assay/table"
)

// measureNeighborSkill returns the fraction of the error of guessing a random training row's
// target that the nearest one's removes, on the second half of the rows.
func measureNeighborSkill(t *testing.T, d *table.Dataset) float64 {
	t.Helper()
	rows := d.Where(table.Labelled)
	x, err := d.Matrix(d.Features, rows)
	if err != nil {
		t.Fatal(err)
	}
	for j, name := range d.Features {
		standardDeviation := stat.StdDev(d.Column(name).Values, nil)
		for i := range x.Rows {
			x.Row(i)[j] /= standardDeviation
		}
	}
	y, _, _ := d.Targets(rows, nil)
	half, nearest, chance := len(y)/2, 0.0, 0.0
	for i := half; i < len(y); i++ {
		best, bestLoss := math.Inf(1), 0.0
		for k := range half {
			loss := math.Abs(y[i] - y[k])
			if d.Task == table.Classification {
				loss = math.Ceil(min(loss, 1))
			}
			if distance := floats.Distance(x.Row(i), x.Row(k), 1); distance < best {
				best, bestLoss = distance, loss
			}
			chance += loss / float64(half)
		}
		nearest += bestLoss
	}
	return 1 - nearest/chance
}

func TestGeneratedTablesCanBeLearnt(t *testing.T) {
	for options, then := range map[string]string{
		"kind: classification, classes: 3": "", "kind: regression, width: 4": "", "kind: moons": "", "kind: water": "", "kind: well": "",
		"kind: categories":                     "{use: encode}",
		"kind: weather, groups: 4, rows: 5000": "{use: window, days: 90, columns: [PRECTOT, T2M_RANGE, T2M], at: score, keep_raw: false}",
	} {
		d := fixture.RunStage(t, "{use: generate, "+options+"}").Dataset
		if then != "" {
			d = fixture.RunStage(t, then, d).Dataset
			if d.Group != "" {
				d = fixture.AssignRoles(t, "features: [PRECTOT_mean_90, T2M_RANGE_mean_90, T2M_mean_90]", d)
			}
		}
		if skill := measureNeighborSkill(t, d); skill < 0.3 || !d.Synthetic {
			t.Errorf("%s: skill %.2f, synthetic %v", options, skill, d.Synthetic)
		}
	}
}

func TestGeneratedPiecesFitTogether(t *testing.T) {
	weather := func(options string) *table.Dataset {
		return fixture.RunStage(t, "{use: generate, kind: weather, groups: 3, "+options+"}").Dataset
	}
	both := fixture.RunStage(t, "{use: concat}", weather("rows: 1095"), weather("rows: 30, start: 2018-01-01"))
	fixture.AssertEqual(t, fixture.FormatTable(both.Dataset), fixture.FormatTable(weather("rows: 1125")))
	if fixture.FormatTable(weather("rows: 3")) == fixture.FormatTable(weather("rows: 3, seed: 2")) {
		t.Error("the seed changes nothing")
	}

	for well, keys := range map[string]string{"f12": "on: DEPTH", "f15c": "on: DEPT, right_on: DEPTH"} {
		logs := fixture.RunStage(t, "{use: generate, kind: well, layout: "+well+"-logs}").Dataset
		interpretation := fixture.RunStage(t, "{use: generate, kind: well, layout: "+well+"-interpretation}").Dataset
		r := fixture.RunStage(t, "{use: join, "+keys+"}", logs, interpretation)
		if c := stat.Correlation(r.Column("RHOB").Values, r.Column("PHIF").Values, nil); r.Len() != 1000 || !(c < -0.5) {
			t.Errorf("%s: %d rows match, and density correlates with porosity by %.2f", well, r.Len(), c)
		}
	}
}

func TestGenerateNamesAndRoles(t *testing.T) {
	r := fixture.RunStage(t, "{use: generate, width: 3, classes: 30, names: [甲, b, c, 类], drop: c}")
	fixture.AssertEqual(t, fmt.Sprintf("%v %s %s", r.Features, r.Target, r.Task), "[甲 b] 类 classification")
	fixture.AssertRejects(t, map[string]string{
		"{use: generate, kind: water, width: 3}":     "it is for kind classification, regression",
		"{use: generate, names: [a]}":                "give 11 different names",
		"{use: generate, rows: 1e6, width: 1000}":    "past the limit",
		"{use: generate, kind: weather, start: May}": "not a date",
		"{use: generate, target: z}":                 `no column "z"`,
	})
}
