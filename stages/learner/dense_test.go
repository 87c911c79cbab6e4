package learner

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
)

func TestDenseLearnersAgreeWithScikitLearn(t *testing.T) {
	const testRowCount = 4
	var cases []struct {
		X          [][]float64
		Y, Weights []float64
		ClassCount int
		Expected   map[string][]float64
	}
	if data, err := os.ReadFile("testdata/dense.json"); err != nil || json.Unmarshal(data, &cases) != nil {
		t.Fatal("cannot read the fixture", err)
	}
	for i, c := range cases {
		x, columns := learn.FromRows(c.X), table.New(table.Numbers("y", c.Y), table.Numbers("w", c.Weights))
		roles := table.Roles{Target: "y", Weight: "w", Task: table.Regression, TaskStated: true}
		if c.ClassCount > 0 {
			roles.Task = table.Classification
		}
		for j := range x.Cols {
			columns.Columns = append(columns.Columns, table.Numbers(fmt.Sprint("x", j), x.TakeCols([]int{j}).Data))
			roles.Features = append(roles.Features, fmt.Sprint("x", j))
		}
		d := table.NewDataset(columns).WithRoles(roles)
		d.Partition.By = "random"
		for r := x.Rows - testRowCount; r < x.Rows; r++ {
			d.Rows[r].Role = table.Test
		}
		for options, expected := range c.Expected {
			out, _, _, err := fixture.FitAndApply(t, "{use: "+options+"}", d)
			if err != nil {
				t.Fatal(err)
			}
			actual := out.Prediction.Y
			if c.ClassCount > 0 {
				actual = out.Prediction.Confidence.Data
			}
			if !floats.EqualApprox(actual, expected, 5e-5) {
				t.Errorf("case %d, %s: got %v, expected %v", i, options, actual, expected)
			}
		}
	}
}

// fitAfterSteps fits a learner to the output of steps, and returns its report.
func fitAfterSteps(t *testing.T, d *table.Dataset, learner string, steps ...string) *stage.Report {
	t.Helper()
	history, report := &stage.History{Split: d}, &stage.Report{}
	for _, step := range steps {
		history.Steps = append(history.Steps, stage.Step{Name: step, Options: fixture.DecodeOptions(t, "%s", step)})
	}
	env := stage.NewEnv(t.Context(), 1, report)
	transformed, _, err := history.Replay(env)
	if err == nil {
		_, err = stage.Step{Options: fixture.DecodeOptions(t, "%s", learner)}.Fit(env, stage.Data{Dataset: transformed}, history)
	}
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestCoefficientsAreInOriginalUnits(t *testing.T) {
	d := fixture.GenerateDataset(1, 40, 0, 5, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		a, b := 2000+300*rng.Float64(), 0.01*rng.Float64()
		return []float64{a, b}, 7 + 0.5*a - 900*b
	})
	for _, learner := range []string{"{use: linear-regression, l2: 0}", "{use: pls, components: 2}"} {
		for _, steps := range [][]string{nil, {"{use: normalize, target: true}", "{use: normalize, method: robust}"}} {
			coefficients := fitAfterSteps(t, d, learner, steps...).Table("coefficients")
			if !floats.EqualApprox(coefficients.Column("coefficient").Values, []float64{7, 0.5, -900}, 1e-8) || coefficients.Column("units").String(1) != "original" {
				t.Errorf("%s after %v: got %v", learner, steps, coefficients.Records())
			}
		}
	}
	units := fitAfterSteps(t, d, "linear-regression", "{use: normalize, method: quantile, columns: [x1]}").Table("coefficients").Column("units")
	fixture.AssertEqual(t, units.String(1)+" "+units.String(2), "original transformed")
}

func TestCoefficientsReproduceTheProbabilities(t *testing.T) {
	d := fixture.GenerateDataset(1, 60, 0, 1, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		class := float64(rng.IntN(2))
		return []float64{500 + 20*(class+rng.NormFloat64())}, class
	})
	for learner, expectedRowCount := range map[string]int{"logistic-regression": 2, "lda": 4} {
		out, _, report, err := fixture.FitAndApply(t, learner, d)
		if err != nil {
			t.Fatal(err)
		}
		values, x := report.Table("coefficients").Column("coefficient").Values, d.Column("x0").Values[60]
		logOdds := 0.0
		for k := 0; k < len(values); k += 2 {
			logOdds = values[k] + values[k+1]*x - logOdds
		}
		if expected := out.Prediction.Confidence.Data[1]; len(values) != expectedRowCount || math.Abs(1/(1+math.Exp(-logOdds))-expected) > 1e-12 {
			t.Errorf("%s: coefficients %v give log odds %v, but the probability is %v", learner, values, logOdds, expected)
		}
	}
}

func TestDefaultsWorkAtAnyScale(t *testing.T) {
	for learner, maxError := range map[string]float64{"kernel-ridge": 0.2, "gaussian-process": 0.2, "elm": 0.2, "mlp": 0.25, "{use: mlp, solver: adam}": 0.4, "pls": 0.7, "linear-regression": 0.7} {
		for _, unit := range []float64{1e-15, 1e9} {
			d := fixture.GenerateDataset(1, 120, 0, 40, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
				a, b := 4*rng.Float64(), 4*rng.Float64()
				return []float64{(1000 + a) * unit, b / unit}, (50 + a + math.Sin(2*b)*0.8 + rng.NormFloat64()/20) * unit
			})
			out, _, _, err := fixture.FitAndApply(t, learner, d)
			if err != nil {
				t.Fatal(err)
			}
			if rmse := floats.Distance(out.Prediction.Y, d.Column("y").Values[120:], 2) / math.Sqrt(40) / unit; !(rmse < maxError) {
				t.Errorf("%s at unit %g: the RMSE is %.3f units, expected under %v", learner, unit, rmse, maxError)
			}
		}
	}
}

func TestPenaltyIsChosenOnWholeGroups(t *testing.T) {
	// Each group is a tight cluster with a random target, so only its own rows predict it.
	var rowCount int
	var center []float64
	d := fixture.GenerateDataset(1, 120, 0, 0, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		if rowCount%4 == 0 {
			center = []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		}
		rowCount++
		return []float64{center[0] + rng.Float64()/100, center[1], center[2], float64((rowCount - 1) / 4)}, center[3]
	})
	grouped := d.WithRoles(table.Roles{Target: "y", Group: "x3", Features: []string{"x0", "x1", "x2"}})
	grouped.Partition.By = "group"
	for _, learner := range []string{"{use: kernel-ridge, gamma: 1}", "elm"} {
		byRow, _ := fitAfterSteps(t, d, learner).Metric("l2")
		byGroup, _ := fitAfterSteps(t, grouped, learner).Metric("l2")
		if byGroup < 100*byRow {
			t.Errorf("%s: l2 is %g with groups and %g without", learner, byGroup, byRow)
		}
	}
}

func TestDefaultSearchSpacesAreValid(t *testing.T) {
	for _, learner := range []string{"linear-regression", "logistic-regression", "lda", "pls", "kernel-ridge", "gaussian-process", "elm", "{use: mlp, epochs: 3}"} {
		isClassifier := learner == "lda" || learner == "logistic-regression"
		d := fixture.GenerateDataset(1, 30, 0, 2, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
			x := rng.Float64()
			if isClassifier {
				return []float64{x, rng.Float64()}, math.Round(x)
			}
			return []float64{x, rng.Float64()}, x + rng.Float64()
		})
		if _, _, _, err := fixture.FitAndApply(t, "{use: tune, learner: "+learner+", search: {use: random, trials: 3}, folds: 2}", d); err != nil {
			t.Errorf("%s: %v", learner, err)
		}
	}
}

func TestDenseLearnersRejectInvalidOptions(t *testing.T) {
	d := fixture.GenerateDataset(1, 6001, 0, 0, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		return []float64{rng.Float64()}, rng.Float64()
	})
	fixture.AssertRejects(t, map[string]string{
		"gaussian-process":                    "at most 6000 labelled rows, got 6001",
		"{use: kernel-ridge, scales: [1, 2]}": "each of the 1 features, got 2",
		"{use: mlp, layers: [4000, 4000]}":    "the limit is 5000000",
	}, d)
}
