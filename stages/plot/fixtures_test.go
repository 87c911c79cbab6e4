package plot

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/internal/message"
	"assay/learn"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/runner/stage/stagetest"
	"assay/table"
)

func decodePlot(options string) (*Plot, error) {
	p, err := stagetest.Decode[Plot]("{" + options + "}")
	return &p, err
}

func mustDecode(t *testing.T, options string) *Plot {
	t.Helper()
	p, err := decodePlot(options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// run describes what reaches a plot stage in one cell.
type run struct {
	values []string
	leaks  []string
	// folds holds its input in each fold of the first repeat.
	folds []stage.Data
	// reports holds what the stage before it reported in each trial.
	reports []stage.Report
}

// illustrate takes a plot through Report and Illustrate, as the runner does.
func illustrate(t *testing.T, options string, axes []string, runs ...run) []figure.Figure {
	t.Helper()
	return illustrateIn(t, message.English, options, axes, runs...)
}

func illustrateIn(t *testing.T, language message.Language, options string, axes []string, runs ...run) []figure.Figure {
	t.Helper()
	p := mustDecode(t, options)
	results := &stage.Results{Axes: axes, Language: language}
	for _, r := range runs {
		if r.folds == nil {
			r.folds = []stage.Data{newRegression(1, 0)}
		}
		c := stage.Cell{Values: r.values, Leaks: r.leaks, Synthetic: r.folds[0].Synthetic}
		for i := range max(len(r.folds), len(r.reports)) {
			trial := stage.Trial{Repeat: 1 + i/len(r.folds), Fold: 1 + i%len(r.folds)}
			if i < len(r.reports) {
				trial.Stages = append(trial.Stages, stage.Reported{Name: "model", Seconds: float64(i + 1), Report: &r.reports[i]})
			}
			if trial.Repeat == 1 {
				own := &stage.Report{}
				if err := p.Report(stage.NewEnv(context.Background(), 0, own), r.folds[i]); err != nil {
					t.Fatal(err)
				}
				trial.Stages = append(trial.Stages, stage.Reported{Name: "figure", Use: "plot", Report: own})
			}
			c.Trials = append(c.Trials, trial)
		}
		results.Cells = append(results.Cells, c)
	}
	figures, err := p.Illustrate(results)
	if err != nil {
		t.Fatal(err)
	}
	return figures
}

// withPredictions makes some rows the test rows, with their predictions.
func withPredictions(d *table.Dataset, classes []string, rows []int, y []float64, confidence ...[]float64) stage.Data {
	d = d.WithRoles(d.Roles)
	p := &stage.Prediction{Classes: classes, Prediction: learn.Prediction{Y: y, Confidence: learn.FromRows(confidence)}}
	for _, r := range rows {
		d.Rows[r].Role, p.Rows = table.Test, append(p.Rows, d.Rows[r].ID)
	}
	return stage.Data{Dataset: d, Prediction: p}
}

func newDataset(roles table.Roles, columns ...*table.Column) *table.Dataset {
	return table.NewDataset(table.New(columns...)).WithRoles(roles)
}

func newColumn(name, unit string, values ...float64) *table.Column {
	return &table.Column{Name: name, Unit: unit, Values: values}
}

// newRegression has 30 samples, of which the last 10 are predicted with some noise.
func newRegression(seed uint64, noise float64) stage.Data {
	truth, errs := rand.New(rand.NewPCG(1, 1)), rand.New(rand.NewPCG(seed, 2))
	var ids []string
	var gas, y []float64
	var rows []int
	for i := range 30 {
		ids, gas = append(ids, strconv.Itoa(i+1)), append(gas, 8+15*truth.Float64())
		if i >= 20 {
			rows, y = append(rows, i), append(y, gas[i]+noise*errs.NormFloat64())
		}
	}
	return withPredictions(newDataset(table.Roles{Target: "gas", ID: "sample"}, table.Strings("sample", ids), newColumn("gas", "m³/t", gas...)), nil, rows, y)
}

// newWell has logs with a gap and a missing stretch, tested on alternate blocks.
func newWell(seed uint64, classes ...string) stage.Data {
	truth, errs := rand.New(rand.NewPCG(3, 3)), rand.New(rand.NewPCG(seed, 4))
	depth, gr, rt, nphi := newColumn("DEPTH", "m"), newColumn("GR", "API"), newColumn("RT", "ohm·m"), newColumn("NPHI", "v/v")
	var layer []string
	var rows []int
	var y []float64
	var confidence [][]float64
	class := 0
	for i := range 1500 {
		if truth.Float64() < 0.015 {
			class = truth.IntN(len(classes))
		}
		if 700 < i && i < 760 {
			continue
		}
		c := float64(class)
		depth.Values, layer = append(depth.Values, 3100+0.15*float64(i)), append(layer, classes[class])
		gr.Values = append(gr.Values, 95-25*c+5*truth.NormFloat64())
		rt.Values = append(rt.Values, math.Pow(10, 0.3+c+0.12*truth.NormFloat64()))
		nphi.Values = append(nphi.Values, 0.3-0.06*c+0.015*truth.NormFloat64())
		if 200 < i && i < 260 {
			nphi.Values[len(layer)-1] = math.NaN()
		}
		if i/67%2 == 1 {
			scores, best := make([]float64, len(classes)), 0
			for k := range scores {
				scores[k] = math.Exp(errs.NormFloat64())
				if k == class {
					scores[k] *= 4 + 2*float64(seed)
				}
				if scores[k] > scores[best] {
					best = k
				}
			}
			floats.Scale(1/floats.Sum(scores), scores)
			rows, y, confidence = append(rows, len(layer)-1), append(y, float64(best)), append(confidence, scores)
		}
	}
	d := newDataset(table.Roles{Target: "layer", Order: "DEPTH"}, depth, gr, rt, nphi, table.Strings("layer", layer))
	return withPredictions(d, classes, rows, y, confidence...)
}

func newWaterSamples() stage.Data {
	rng := rand.New(rand.NewPCG(5, 5))
	var columns []*table.Column
	var aquifers []string
	kinds := [][]float64{{15, 90, 20, 12, 40, 320}, {160, 15, 6, 25, 30, 420}, {70, 110, 45, 60, 380, 150}}
	for ion, name := range strings.Fields("Na+K Ca Mg Cl SO4 HCO3") {
		c := newColumn(name, "mg/L")
		for i := range 36 {
			c.Values = append(c.Values, kinds[i%3][ion]*math.Exp(0.3*rng.NormFloat64()))
			if ion == 0 {
				aquifers = append(aquifers, []string{"limestone", "sandstone", "Quaternary"}[i%3])
			}
		}
		columns = append(columns, c)
	}
	return stage.Data{Dataset: newDataset(table.Roles{Target: "aquifer"}, append(columns, table.Strings("aquifer", aquifers))...)}
}

func newTableReport(name string, columns ...*table.Column) []stage.Report {
	return []stage.Report{{Tables: []stage.NamedTable{{Name: name, Table: table.New(columns...)}}}}
}

// newMetricReports returns a report for each trial, with a metric and some that do not vary.
func newMetricReports(metric string, values []float64, constant ...stage.Value) (reports []stage.Report) {
	for _, v := range values {
		reports = append(reports, stage.Report{Metrics: append([]stage.Value{{Name: metric, Value: v}}, constant...)})
	}
	return reports
}

func mapSequence(name string, n int, f func(i float64) float64) *table.Column {
	c := table.Numbers(name, figure.NewSequence(1, n))
	for i, v := range c.Values {
		c.Values[i] = f(v)
	}
	return c
}

func newOrdinals(name string, n int) *table.Column {
	return table.Numbers(name, figure.NewSequence(1, n))
}

// crossAxes returns a run for each combination of the axes' values, which are given as
// words. A protocol called paper leaks.
func crossAxes(fill func(at []int, r *run), axes ...string) []run {
	indexes := [][]int{nil}
	for _, axis := range axes {
		var longer [][]int
		for _, at := range indexes {
			for i := range strings.Fields(axis) {
				longer = append(longer, append(at[:len(at):len(at)], i))
			}
		}
		indexes = longer
	}
	runs := make([]run, len(indexes))
	for i, at := range indexes {
		for axis, value := range at {
			runs[i].values = append(runs[i].values, strings.Fields(axes[axis])[value])
			if runs[i].values[axis] == "paper" {
				runs[i].leaks = []string{"scale is fitted on all rows"}
			}
		}
		fill(at, &runs[i])
	}
	return runs
}

// newExplanations returns what explain reports in three folds, for y = a² − 2b + noise and a category.
func newExplanations() (reports []stage.Report) {
	rng := rand.New(rand.NewPCG(9, 9))
	for range 3 {
		var features, gridFeatures, categories []string
		var featureValues, shapValues, grid, predictions []float64
		for range 120 {
			a, b, c := rng.NormFloat64(), rng.Float64(), rng.ExpFloat64()
			features, featureValues = append(features, "depth", "ash", "moisture", "seam"), append(featureValues, 500+100*a, 30*b, c, math.NaN())
			shapValues = append(shapValues, 1.5*a+0.3*a*rng.NormFloat64(), 2-4*b+0.2*rng.NormFloat64(), 0.3*(c-1), float64(rng.IntN(2))-0.5)
		}
		slope := 1 + 0.15*rng.NormFloat64()
		for i := range 20 {
			gridFeatures, categories, grid = append(gridFeatures, "depth", "ash"), append(categories, "", ""), append(grid, 300+20*float64(i), 1.5*float64(i))
			predictions = append(predictions, 15+3*slope*math.Tanh(float64(i-10)/5), 17-0.2*slope*float64(i))
		}
		gridFeatures, categories = append(gridFeatures, "seam", "seam"), append(categories, "upper", "lower")
		grid, predictions = append(grid, math.NaN(), math.NaN()), append(predictions, 15-slope/2, 15+slope/2)
		reports = append(reports, stage.Report{Tables: []stage.NamedTable{
			{Name: "importance", Table: table.New(table.Strings("feature", features[:4]), newColumn("importance", "", 1.4*slope, 1/slope, 0.2*slope, 0.45/slope))},
			{Name: "shap", Table: table.New(table.Strings("feature", features), table.Numbers("value", shapValues), table.Numbers("feature_value", featureValues))},
			{Name: "dependence", Table: table.New(table.Strings("feature", gridFeatures), table.Numbers("feature_value", grid), table.Strings("category", categories), table.Numbers("prediction", predictions))},
		}})
	}
	return reports
}
