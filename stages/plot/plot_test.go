package plot

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

// describeFigures describes figures as "title{panel: series, series | panel: ...}".
func describeFigures(figures []figure.Figure) string {
	var out strings.Builder
	for _, f := range figures {
		var panels []string
		for _, p := range f.Panels {
			var series []string
			for _, s := range p.Series {
				series = append(series, s.Label)
			}
			panels = append(panels, joinNonEmpty(": ", p.Title, joinNonEmpty(", ", series...)))
		}
		fmt.Fprintf(&out, "%s{%s}", f.Title, strings.Join(panels, " | "))
	}
	return out.String()
}

// checkPrinted compares actual as it prints, with numbers to four digits.
func checkPrinted(t *testing.T, what string, actual any, expected string) {
	t.Helper()
	if fmt.Sprint(actual) != expected && fmt.Sprintf("%.4g", actual) != expected {
		t.Errorf("%s:\n got %v\nexpected %s", what, actual, expected)
	}
}

func checkError(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, expected an error with %q", err, message)
	}
}

// addConvergence gives each cell a convergence curve of its own.
func addConvergence(at []int, r *run) {
	r.reports = newTableReport("convergence", newOrdinals("iteration", len(at)), table.Ints("best", at))
}

func TestArrangement(t *testing.T) {
	axes, runs := []string{"protocol", "method"}, crossAxes(addConvergence, "sound paper", "A B")
	for options, expected := range map[string]string{
		"":                                   "{sound: A, B | paper †: A, B}",
		"series: protocol":                   "{A: sound, paper † | B: sound, paper †}",
		"figures: protocol, title: T":        "T: sound{A, B}T: paper{A, B}",
		"series: [method, protocol]":         "{A / sound, B / sound, A / paper †, B / paper †}",
		"panels: [protocol, method]":         "{sound / A | sound / B | paper / A † | paper / B †}",
		"where: {protocol: paper}":           "paper{A, B}",
		"where: {method: [B, A]}":            "{sound: A, B | paper †: A, B}",
		"where: {protocol: paper}, title: T": "T{A, B}",
		"figures: protocol, title: ''":       "{A, B}{A, B}",
		"panel_titles: [Ours, Theirs]":       "{Ours: A, B | Theirs †: A, B}",
		"metric: null":                       "{sound: A, B | paper †: A, B}",
		"where: {method: Z}":                 "",
		"source: absent":                     "",
		"where: {method: B}, source: model":  "B{sound, paper †}",
	} {
		checkPrinted(t, options, describeFigures(illustrate(t, joinNonEmpty(", ", "kind: convergence", options), axes, runs...)), expected)
	}
	checkPrinted(t, "one value", illustrate(t, "kind: convergence", axes, runs[:2]...)[0].Name, "sound")
	checkPrinted(t, "numbers", describeFigures(illustrate(t, "kind: convergence", []string{"rate"}, crossAxes(addConvergence, "0.1 2^-1")...)), "{rate = 0.1, rate = 2^-1}")
}

func TestSkippedAndRepeatedCells(t *testing.T) {
	figures := illustrate(t, "kind: variance", []string{"method"}, crossAxes(func(at []int, r *run) {
		if at[0] > 0 {
			r.reports = newTableReport("variance", newOrdinals("component", 2), newColumn("share", "", 0.75, 0.25), newColumn("cumulative", "", 0.75, 1))
		}
	}, methods)...)
	checkPrinted(t, "series", describeFigures(figures), "{Each component, Cumulative}")
	checkPrinted(t, "cumulative", figures[0].Panels[0].Series[1].Y, "[75 100]")
	if c := figures[0].Caption; !strings.Contains(c, "the same for each method") || !strings.Contains(c, "nothing to draw: 1 cell.") {
		t.Error(c)
	}
}

func TestDifferentSamplesDoNotShareAPanel(t *testing.T) {
	runs := crossAxes(func(at []int, r *run) {
		r.folds = []stage.Data{withPredictions(newDataset(table.Roles{Target: "y"}, newColumn("y", "", 0.5, 1.5)), nil, at, []float64{1})}
	}, "A B")
	for _, options := range []string{"kind: predicted", "kind: predicted, series: split"} {
		checkPrinted(t, options, describeFigures(illustrate(t, options, []string{"split"}, runs...)), "{A: Actual, Predicted | B: Actual, Predicted}")
	}
}

func TestMarks(t *testing.T) {
	axes, runs := []string{"protocol", "method"}, crossAxes(addConvergence, "sound paper", "A B")
	runs[3].leaks = append(runs[3].leaks, "pca is fitted on all rows")
	checkPrinted(t, "across panels and series", illustrate(t, "kind: convergence", axes, runs...)[0].Marks,
		"[† Leak: scale is fitted on all rows. Leak: pca is fitted on all rows. This holds for B / paper.]")
	figures := illustrate(t, "kind: convergence, figures: protocol", axes, runs...)
	checkPrinted(t, "sound", figures[0].Marks, "[]")
	checkPrinted(t, "leaky", figures[1].Marks, "[Leak: scale is fitted on all rows. † Leak: pca is fitted on all rows.]")

	runs = crossAxes(func(at []int, r *run) {
		r.reports = newMetricReports("rmse", []float64{1})
		if at[0]+at[1] == 2 {
			r.leaks = []string{"a reason"}
		}
	}, "X Y", "A B", "1 2 3")
	checkPrinted(t, "all along x", illustrate(t, "kind: metric", append(axes, "rate"), runs...)[0].Marks, "[Leak: a reason. This holds for Y / B.]")

	// Every kind marks a figure of generated, leaky data.
	for _, e := range listExamples() {
		for i := range e.runs {
			r := &e.runs[i]
			r.leaks = []string{"a reason"}
			if r.folds == nil {
				r.folds = []stage.Data{newRegression(1, 0)}
			}
			r.folds[0].Synthetic = true
		}
		for _, f := range illustrate(t, e.options, strings.Fields(e.axes), e.runs...) {
			checkPrinted(t, e.options, f.Marks, "[Leak: a reason. Synthetic: the data are generated, not measured.]")
		}
	}
}

func TestLimits(t *testing.T) {
	many := strings.Trim(fmt.Sprint(figure.NewSequence(1, 14)), "[]")
	figures := illustrate(t, "kind: convergence", []string{"a", "b", "c"}, crossAxes(addConvergence, many, many, many)...)
	f := figures[0]
	checkPrinted(t, "sizes", []int{len(figures), len(f.Panels), len(f.Panels[0].Series)}, "[12 12 12]")
	if !strings.Contains(f.Caption, "52 of 196 cells") || !strings.Contains(f.Caption, "first 12 of 14 figures") {
		t.Error(f.Caption)
	}
}

func TestBadOptions(t *testing.T) {
	for options, message := range map[string]string{
		"kind: box, metrc: r2":                  `did you mean "metric"`,
		"kind: box, titel: T":                   `did you mean "title"`,
		"kind: tracks, depth: [9, 1]":           "top < base",
		"kind: tracks, limits: {GR: 1}":         "two different values",
		"kind: roc, width: 5":                   "width",
		"kind: bax":                             `did you mean "box"`,
		"kind: roc, metric: auc":                "kind roc does not use metric",
		"kind: scatter, x: a":                   "`y` is missing",
		"kind: piper":                           "`ions` is missing",
		"kind: box, x: a, panels: a":            "already given in x",
		"kind: errors, log: errors":             "unknown value \"errors\"",
		"kind: box, where: {a: []}":             "at least one value",
		"kind: tracks, source: a, columns: [b]": "give columns, log, reverse and limits there",
	} {
		_, err := decodePlot(options)
		checkError(t, err, message)
	}
	empty := newWell(1, "a", "b").Take(nil)
	for options, message := range map[string]string{
		"kind: scatter, x: GRR, y: RT":    `did you mean "GR"`,
		"kind: histogram, columns: layer": "holds text",
		"kind: parity":                    "is for regression",
		"kind: tracks, reverse: NPH":      `did you mean "NPHI"`,
		"kind: piper, " + ions:            `no column "Ca"`,
	} {
		_, err := mustDecode(t, options).Outline(empty)
		checkError(t, err, message)
	}
	env := stage.NewEnv(context.Background(), 0, nil)
	checkError(t, mustDecode(t, "kind: tracks").Report(env, newWaterSamples()), "need a depth")
	checkError(t, mustDecode(t, "kind: roc").Report(env, newRegression(1, 0)), "is for classification")
	checkError(t, mustDecode(t, "kind: parity").Report(env, newWaterSamples()), "needs a model")
	scaled := newWaterSamples()
	scaled.Column("Mg").Values[3] = -1
	checkError(t, mustDecode(t, "kind: piper, "+ions).Report(env, scaled), "in row 4")
}

type fakePCA struct{}

func init() { stage.Register[fakePCA]("pca", "", stage.Metric{Name: "components"}) }

func TestCheckCells(t *testing.T) {
	cells := []stage.PlannedCell{{Values: []string{"plain"}}, {Values: []string{"reduced"}, Upstream: []stage.Step{{Name: "reduce", Options: &fakePCA{}}}}}
	for options, message := range map[string]string{
		"kind: variance":                             "",
		"kind: box, metric: components":              "",
		"kind: box, metric: seconds, source: reduce": "",
		"kind: variance, series: metod":              `did you mean "method"`,
		"kind: variance, where: {method: reduce}":    `did you mean "reduced"`,
		"kind: variance, source: reduc":              `did you mean "reduce"`,
		"kind: box, metric: component":               `did you mean "components"`,
		"kind: box":                                  "an evaluate",
		"kind: box, metric: seconds":                 "no learner",
		"kind: learning-curve, metric: components":   "set `train: true`",
		"kind: convergence":                          "known to use tune",
		"kind: tracks, source: reduce":               "a plot of kind tracks",
	} {
		if err := mustDecode(t, options).CheckCells([]string{"method"}, cells); message != "" {
			checkError(t, err, message)
		} else if err != nil {
			t.Errorf("%s: %v", options, err)
		}
	}
}

func TestEmptyAndTinyInputs(t *testing.T) {
	painter, err := figure.NewPainter(figure.Settings{}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, rows := range []int{0, 1} {
		for _, e := range listExamples() {
			for i := range e.runs {
				r := &e.runs[i]
				for j, in := range r.folds {
					r.folds[j].Dataset = in.Take(slices.Concat(in.Where(table.Test), []int{0})[:rows])
				}
				r.reports = r.reports[:min(len(r.reports), 1)]
				for _, report := range r.reports {
					for j, named := range report.Tables {
						report.Tables[j].Table = named.Table.Take([]int{0}[:rows])
					}
					for j := range report.Metrics {
						report.Metrics[j].Value = []float64{math.NaN(), math.Inf(1)}[rows]
					}
				}
			}
			for _, f := range illustrate(t, e.options, strings.Fields(e.axes), e.runs...) {
				if _, _, err := painter.Draw(f, "svg"); err != nil {
					t.Errorf("%s with %d rows: %v", e.options, rows, err)
				}
			}
		}
	}
}
