package plot

import (
	"encoding/json"
	"fmt"
	"image/color"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"assay/learn"
	"assay/learn/fold"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func drawFirstPanel(t *testing.T, options string, r run) figure.Panel {
	t.Helper()
	return illustrate(t, options, nil, r)[0].Panels[0]
}

func newRun(folds ...stage.Data) run { return run{folds: folds} }

// The fixture comes from testdata/oracle.py. The tolerance is 1e-9.
func TestAgainstPython(t *testing.T) {
	var o struct {
		Values, Quartiles, Interval, Histogram, Actual, Predicted, AUC, AveragePrecision, Estimates, Fit, Taylor []float64
		Confidence, Confusion, Calibration, Pearson, Spearman                                                    [][]float64
	}
	data, err := os.ReadFile("testdata/oracle.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &o); err != nil {
		t.Fatal(err)
	}
	checkClose := func(what string, expected []float64, actual ...float64) {
		if !floats.EqualApprox(actual, expected, 1e-9) {
			t.Errorf("%s: got %v, expected %v", what, actual, expected)
		}
	}
	box := drawFirstPanel(t, "kind: box", run{reports: newMetricReports("rmse", o.Values)}).Series[0].Boxes[0]
	checkClose("quartiles", o.Quartiles, box.Q1, box.Median, box.Q3)
	mean := drawFirstPanel(t, "kind: metric", run{reports: newMetricReports("bias", o.Values)}).Series[0]
	checkClose("interval", o.Interval, mean.Low[0], mean.High[0])
	values := stage.Data{Dataset: newDataset(table.Roles{}, table.Numbers("v", o.Values))}
	checkClose("histogram", o.Histogram, drawFirstPanel(t, "kind: histogram, bins: 7", newRun(values)).Series[0].Y...)

	// Two folds that test half of the rows each are pooled.
	d, rows := newDataset(table.Roles{Target: "y"}, table.Numbers("y", o.Actual)), fold.Sequence(60)
	classes := []string{"0", "1", "2"}
	folds := newRun(withPredictions(d, classes, rows[:30], o.Predicted[:30], o.Confidence[:30]...), withPredictions(d, classes, rows[30:], o.Predicted[30:], o.Confidence[30:]...))
	checkPrinted(t, "confusion", drawFirstPanel(t, "kind: confusion", folds).Heatmap.Text, fmt.Sprint(o.Confusion))
	var areas []float64
	for _, curve := range drawFirstPanel(t, "kind: roc", folds).Series[1:] {
		areas = append(areas, integrate.Trapezoidal(curve.X, curve.Y))
	}
	checkClose("AUC", o.AUC, areas...)
	areas = nil
	for _, curve := range drawFirstPanel(t, "kind: precision-recall", folds).Series {
		areas = append(areas, integrate.Trapezoidal(curve.X, curve.Y))
	}
	checkClose("average precision", o.AveragePrecision, areas...)
	calibration := drawFirstPanel(t, "kind: calibration, bins: 5", folds).Series[1]
	checkClose("calibration", slices.Concat(o.Calibration...), slices.Concat(calibration.Y, calibration.X)...)

	regression := newRun(withPredictions(newDataset(table.Roles{Target: "y"}, table.Numbers("y", o.Values)), nil, fold.Sequence(len(o.Values)), o.Estimates))
	checkPrinted(t, "parity", drawFirstPanel(t, "kind: parity", regression).Series[1].Annotation, fmt.Sprintf("R² = %.3f, RMSE = %#.3g", o.Fit[0], o.Fit[1]))
	series := drawFirstPanel(t, "kind: taylor", regression).Series
	x, y := series[len(series)-1].X[0], series[len(series)-1].Y[0]
	checkClose("Taylor", o.Taylor, math.Hypot(x, y), x/math.Hypot(x, y), math.Hypot(x-1, y))

	// The columns have ties, and one has missing values.
	columns := []*table.Column{table.Numbers("a", o.Actual), table.Numbers("b", o.Predicted), table.Numbers("c", nil)}
	for i, row := range o.Confidence {
		columns[2].Values = append(columns[2].Values, row[0])
		if i%7 == 0 {
			columns[2].Values[i] = math.NaN()
		}
	}
	for method, expected := range map[string][][]float64{"pearson": o.Pearson, "spearman": o.Spearman} {
		actual := slices.Concat(drawFirstPanel(t, "kind: correlation, method: "+method, newRun(stage.Data{Dataset: newDataset(table.Roles{}, columns...)})).Heatmap.Values...)
		floats.Scale(2, actual)
		floats.AddConst(-1, actual)
		checkClose(method, slices.Concat(expected...), actual...)
	}
}

func TestBoxShowsOutliers(t *testing.T) {
	f := illustrate(t, "kind: box", nil, run{reports: newMetricReports("rmse", []float64{1, 2, 3, 4, 5, 6, 7, 8, 30, math.NaN()})})[0]
	checkPrinted(t, "box", f.Panels[0].Series[0].Boxes, "[{0 1 3 5 7 8}]")
	checkPrinted(t, "outliers", f.Panels[0].Series[0].Y, "[30]")
	checkPrinted(t, "label", f.Panels[0].Y.Label, "RMSE (m³/t)")
	if !strings.Contains(f.Caption, "undefined in some trials of 1 cell") {
		t.Error(f.Caption)
	}
}

func TestOffScaleBaselineIsOnlyNamed(t *testing.T) {
	runs := crossAxes(func(at []int, r *run) {
		r.reports = newMetricReports("accuracy", []float64{0.9 + 0.02*float64(at[1])}, stage.Value{Name: "baseline_accuracy", Value: 0.3})
	}, "A", "1 2 3")
	series := illustrate(t, "kind: metric", []string{"method", "k"}, runs...)[0].Panels[0].Series
	last := series[len(series)-1]
	checkPrinted(t, "baseline", []any{last.Label, last.Y}, "[Trivial baseline: 0.3, off the scale []]")
}

func TestMetricAlongNumbers(t *testing.T) {
	runs := crossAxes(func(at []int, r *run) {
		r.reports = newMetricReports("accuracy", []float64{float64(at[1]), float64(at[1] + 2)},
			stage.Value{Name: "baseline_accuracy", Value: 0.3}, stage.Value{Name: "supervised_accuracy", Value: float64(at[0] + at[1])})
	}, "A B", "1 0.01 0.1")
	figures := illustrate(t, "kind: metric", []string{"method", "rate"}, runs...)
	checkPrinted(t, "series", describeFigures(figures), "{A, B, A: labelled rows alone, B: labelled rows alone, Trivial baseline}")
	panel := figures[0].Panels[0]
	checkPrinted(t, "sorted", [][]float64{panel.Series[0].X, panel.Series[0].Y, panel.Series[3].Y, panel.Series[4].Y}, "[[0.01 0.1 1] [2 3 1] [2 3 1] [0.3]]")
	checkPrinted(t, "log", panel.X.Log, "true")
	checkPrinted(t, "shifts", []float64{panel.Series[0].Offset, panel.Series[1].Offset}, "[-1.52 1.52]")

	timed := illustrate(t, "kind: metric, metric: seconds, source: model, x: method, where: {rate: 1}", []string{"method", "rate"}, runs...)[0].Panels[0]
	checkPrinted(t, "seconds", fmt.Sprintln(timed.X.Names, timed.Y.Label, timed.Series[0].Y), "[A B] Compute time of model (s) [1.5 1.5]\n")
}

func TestPredictionsOfValues(t *testing.T) {
	d := newDataset(table.Roles{Target: "y", ID: "id"}, table.Strings("id", []string{"0050", "b", "c"}), newColumn("y", "m", 1.5, 2.5, 3.5))
	folds := newRun(withPredictions(d, nil, []int{2}, []float64{3}), withPredictions(d, nil, []int{0}, []float64{2}))
	panel := drawFirstPanel(t, "kind: predicted", folds)
	checkPrinted(t, "predicted", fmt.Sprintln(panel.X.Names, panel.Y.Label, panel.Series[0].Y, panel.Series[1].Y), "[0050 c] y (m) [1.5 3.5] [2 3]\n")
	points := drawFirstPanel(t, "kind: parity", folds).Series[1]
	checkPrinted(t, "parity", [][]float64{points.X, points.Y}, "[[3.5 1.5] [3 2]]")
	checkPrinted(t, "residuals", drawFirstPanel(t, "kind: residuals", folds).Series[1].Y, "[0.5 -0.5]")
}

func TestConfusionWithUndecidedAndUnseen(t *testing.T) {
	d := newDataset(table.Roles{Target: "y"}, table.Strings("y", []string{"b", "b", "a", "c"}))
	panel := drawFirstPanel(t, "kind: confusion", newRun(withPredictions(d, []string{"b", "c"}, []int{0, 1, 2}, []float64{0, learn.Undecided, 1})))
	checkPrinted(t, "names", [][]string{panel.X.Names, panel.Y.Names}, "[[a b c] [a b c (undecided)]]")
	checkPrinted(t, "shades", panel.Heatmap.Values, "[[0 0 1 0] [0 0.5 0 0.5] [0 0 0 0]]")
}

func TestPiperLocatesKnownWaters(t *testing.T) {
	// In meq/L: pure Ca-HCO3; pure Na-Cl; 1 each of Ca, Mg, Na and K with 2 of SO4
	// and 1 each of Cl and CO3; and a row with no calcium value.
	nan := math.NaN()
	d := newDataset(table.Roles{},
		newColumn("Ca", "", 20.039, 0, 20.039, nan), newColumn("Mg", "", 0, 0, 12.1525, 1), newColumn("Na", "", 0, 22.99, 22.99, 1), newColumn("K", "", nan, 0, 39.098, 1),
		newColumn("Cl", "", 0, 35.45, 35.45, 1), newColumn("SO4", "", 0, 0, 96.06, 1), newColumn("HCO3", "", 61.017, 0, 0, 1), newColumn("CO3", "", 0, 0, 30.0045, 1))
	f := illustrate(t, "kind: piper, ions: {ca: Ca, mg: Mg, na: Na, k: K, cl: Cl, so4: SO4, hco3: HCO3, co3: CO3}", nil, newRun(stage.Data{Dataset: d}))[0]
	points := f.Panels[0].Series[2]
	checkPrinted(t, "x", points.X, "[0 1.26 0.63 1 2.26 1.63 0.625 1.76 1.255]")
	checkPrinted(t, "y", points.Y, "[0 0 1.091 0 0 1.091 0.2165 0.433 1.308]")
	if !strings.Contains(f.Caption, ": 1 row.") {
		t.Error(f.Caption)
	}
}

func TestImportanceIsRanked(t *testing.T) {
	r := run{reports: newTableReport("importance", table.Strings("feature", []string{"a", "b", "c"}), newColumn("gain", "", 0.2, 0.5, 0.3), newColumn("splits", "", 9, 1, 2))}
	checkPrinted(t, "gain", drawFirstPanel(t, "kind: importance, top: 2", r).X.Names, "[b c]")
	checkPrinted(t, "splits", drawFirstPanel(t, "kind: importance, y: splits", r).X.Names, "[a c b]")
}

func TestHistogramOfIntegers(t *testing.T) {
	d := newDataset(table.Roles{}, newColumn("n", "", 1, 1, 2, 3, 3, 3, math.Inf(1), math.NaN()))
	f := illustrate(t, "kind: histogram", nil, newRun(stage.Data{Dataset: d}))[0]
	checkPrinted(t, "bins", [][]float64{f.Panels[0].Series[0].X, f.Panels[0].Series[0].Y}, "[[0.5 1.5 2.5] [2 1 3]]")
	if !strings.Contains(f.Caption, "2 values") {
		t.Error(f.Caption)
	}
}

func TestConfusionLabelsFollowDirection(t *testing.T) {
	panel := drawFirstPanel(t, "kind: confusion, x_label: across, y_label: down", newRun(newWell(1, "a", "b")))
	// In a transposed panel, Y is the horizontal axis.
	checkPrinted(t, "labels", []any{panel.Transposed, panel.Y.Label, panel.X.Label}, "[true across down]")
}

func TestImportanceCoversAllFolds(t *testing.T) {
	var r run
	for _, gains := range [][]float64{{0.6, 0.4}, {0.2, 0.8}, {0.1, 0.9}} {
		r.reports = append(r.reports, newTableReport("importance", table.Strings("feature", []string{"a", "b"}), table.Numbers("gain", gains))...)
	}
	panel := drawFirstPanel(t, "kind: importance", r)
	checkPrinted(t, "ranking", panel.X.Names, "[b a]")
	checkPrinted(t, "bars", [][]float64{panel.Series[0].Y, panel.Series[0].Low, panel.Series[0].High}, "[[0.7 0.3] [0.4354 0.03542] [0.9646 0.5646]]")
}

func TestClassCodesNamesAndColors(t *testing.T) {
	var codes []string
	for i := range 14 {
		codes = append(codes, fmt.Sprintf("%d.000000", 30000+1000*i))
	}
	in := newWell(1, codes...)
	in.Labels = []table.ClassLabel{{Code: "32000", Name: "Shale", Color: "gold"}}
	checkPrinted(t, "names", drawFirstPanel(t, "kind: confusion", newRun(in)).X.Names[:3], "[30000 31000 Shale]")
	for _, options := range []string{"kind: tracks", "kind: roc", "kind: scatter, x: GR, y: RT"} {
		styles, hasShale := map[figure.Style]string{}, false
		for _, panel := range illustrate(t, options, nil, newRun(in))[0].Panels {
			for _, s := range slices.DeleteFunc(panel.Series, func(s figure.Series) bool { return s.Label == "" }) {
				if other, seen := styles[s.Style]; seen && other != s.Label || strings.Contains(s.Label, ".000000") {
					t.Errorf("%s: the series %q has zeros, or the style of %q", options, s.Label, other)
				}
				styles[s.Style] = s.Label
				hasShale = hasShale || strings.HasPrefix(s.Label, "Shale") && s.Color == color.NRGBA{255, 215, 0, 255}
			}
		}
		if len(styles) < 9 || !hasShale {
			t.Errorf("%s has the classes %v; Shale is gold: %v", options, styles, hasShale)
		}
	}
}

func TestEveryROCPanelHasItsAUC(t *testing.T) {
	runs := crossAxes(func(at []int, r *run) { r.folds = []stage.Data{newWell(uint64(1+at[0]), "a", "b")} }, "A B")
	for _, panel := range illustrate(t, "kind: roc, panels: method", []string{"method"}, runs...)[0].Panels {
		curve := panel.Series[1]
		checkPrinted(t, panel.Title, curve.Annotation, fmt.Sprintf("AUC = %.3f", integrate.Trapezoidal(curve.X, curve.Y)))
	}
}

func TestExplanationKinds(t *testing.T) {
	r := run{reports: newExplanations()}
	swarm := drawFirstPanel(t, "kind: shap, top: 3", r)
	checkPrinted(t, "ranking", swarm.X.Names, "[depth ash seam]")
	for i, s := range swarm.Series[1:] {
		if len(s.Y) != 360 || slices.Min(s.X) < float64(i)-0.41 || slices.Max(s.X) > float64(i)+0.41 {
			t.Errorf("%s has %d points from %v to %v", swarm.X.Names[i], len(s.Y), slices.Min(s.X), slices.Max(s.X))
		}
	}
	if depth, ash := swarm.Series[1], swarm.Series[2]; stat.Correlation(depth.Y, depth.ColorValues, nil) < 0.9 || stat.Correlation(ash.Y, ash.ColorValues, nil) > -0.9 {
		t.Error("the colours do not follow the features' values")
	}
	panels := illustrate(t, "kind: dependence", nil, r)[0].Panels
	checkPrinted(t, "dependence", []any{panels[0].X.Label, len(panels[0].Series), panels[1].X.Label, panels[2].X.Names}, "[depth 3 ash [upper lower]]")
	checkPrinted(t, "named", drawFirstPanel(t, "kind: shap-dependence, columns: moisture", r).X.Label, "moisture")
}
