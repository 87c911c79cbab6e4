package plot

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/internal/message"
	"assay/runner/config"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

var galleryDir = flag.String("gallery", "", "write a figure of every kind to this directory, as SVG and PNG in each language")

type example struct {
	options, axes string
	runs          []run
}

const (
	methods = "PSO-SVR PCA-PSO-SVR PCA-AHPSO-SVR"
	ions    = "ions: {ca: Ca, mg: Mg, na: Na+K, cl: Cl, so4: SO4, hco3: HCO3}"
)

func listExamples() []example {
	rng := rand.New(rand.NewPCG(7, 7))
	drawNormal := func(n int, mean, sd float64) []float64 {
		return mapSequence("", n, func(float64) float64 { return mean + sd*rng.NormFloat64() }).Values
	}
	gas := crossAxes(func(at []int, r *run) {
		quality := float64(1 + at[0] + 2*at[1])
		r.folds = []stage.Data{newRegression(uint64(quality), 3/quality)}
		r.reports = newMetricReports("fma", drawNormal(30, 0.82+0.03*quality, 0.04/quality), stage.Value{Name: "baseline_fma", Value: 0.72})
		r.reports[0].Tables = newTableReport("convergence", newOrdinals("iteration", 300), mapSequence("best", 300, func(i float64) float64 {
			return 2/quality + 1.5/math.Ceil(math.Sqrt(i)*quality/5)
		}))[0].Tables
	}, methods, "sound paper")
	drought := crossAxes(func(at []int, r *run) {
		mean := 0.5 + 0.05*float64(at[2]) + 0.15*float64(at[0])
		r.reports = newMetricReports("accuracy", drawNormal(5, mean-0.03*float64(1-at[1]), 0.015),
			stage.Value{Name: "baseline_accuracy", Value: 0.34}, stage.Value{Name: "supervised_accuracy", Value: mean + 0.02})
	}, "future paper", "OCT ECT", "0.05 0.1 0.15 0.2 0.25 0.3")
	wells := crossAxes(func(at []int, r *run) { r.folds = []stage.Data{newWell(uint64(1+2*at[0]), "0", "1")} }, "CS3VM QPSO-CS3VM")
	rocks := []run{{folds: []stage.Data{newWell(1, "limestone", "sandstone", "shale")}}}
	rocks[0].folds[0].Prediction.Y[0] = -1
	rounds := crossAxes(func(at []int, r *run) {
		r.reports = newTableReport("rounds", newOrdinals("round", 10), mapSequence("share", 10, func(i float64) float64 { return i / (10 + i*float64(at[0])/2) }),
			mapSequence("threshold", 10, func(i float64) float64 { return []float64{math.NaN(), 0.7 + 0.25/i}[at[0]] }))
	}, "OCT ECT")
	newTableRun := func(name string, columns ...*table.Column) []run {
		return []run{{reports: newTableReport(name, columns...)}}
	}
	explained := []run{{reports: newExplanations()}}
	learning := crossAxes(func(at []int, r *run) {
		gap := 0.2 / float64(1+at[1]+at[0])
		r.reports = newMetricReports("accuracy", drawNormal(5, 0.85-gap, 0.01))
		for i, v := range drawNormal(5, 0.88+gap/2, 0.005) {
			r.reports[i].Metrics = append(r.reports[i].Metrics, stage.Value{Name: "train_accuracy", Value: v})
		}
	}, "SVC forest", "20 40 80 160 320")
	horizons := crossAxes(func(at []int, r *run) {
		r.reports = newMetricReports("rmse", drawNormal(5, 1, 0.01),
			stage.Value{Name: "skill_rmse", Value: 0.1 * float64(1+at[0])}, stage.Value{Name: "climatology_skill_rmse", Value: 0.5 / float64(1+at[0])})
	}, "1 2 4")
	labelCurves := []run{{reports: newMetricReports("accuracy", drawNormal(5, 0.9, 0.01))}}
	for i := range labelCurves[0].reports {
		noise := 0.01 * rng.NormFloat64()
		labelCurves[0].reports[i].Tables = newTableReport("label-curve",
			table.Strings("labelling", strings.Fields("chosen chosen chosen random random random")),
			newColumn("labels", "", 20, 40, 60, 20, 40, 60),
			newColumn("accuracy", "", 0.7+noise, 0.85+noise, 0.9+noise, 0.7+noise, 0.78-noise, 0.82-noise))[0].Tables
	}
	forecast := newRegression(1, 1)
	forecast.Dataset = forecast.With(table.Derived{Column: mapSequence(table.TargetDateColumn, forecast.Len(), func(i float64) float64 { return i * table.Day })})
	forecast.Column(table.TargetDateColumn).Kind, forecast.Forecast = table.Time, &table.Forecast{Observed: forecast.Target, TargetDate: table.TargetDateColumn}
	return []example{
		{"kind: forecast", "", []run{{folds: []stage.Data{forecast}}}},
		{"kind: skill", "horizon", horizons},
		{"kind: label-curve", "", labelCurves},
		{"kind: taylor, where: {protocol: sound}", "method protocol", gas},
		{"kind: precision-recall", "", rocks},
		{"kind: roc, panels: method, letters: true", "method", crossAxes(func(at []int, r *run) {
			r.folds = []stage.Data{newWell(uint64(1+2*at[0]), "limestone", "sandstone", "shale")}
		}, "SVC forest")},
		{"kind: calibration", "method", wells},
		{"kind: correlation", "", []run{{folds: []stage.Data{newWaterSamples()}}}},
		{"kind: learning-curve", "method labelled", learning},
		{"kind: importance", "", explained},
		{"kind: shap", "", explained},
		{"kind: shap-dependence", "", explained},
		{"kind: dependence, letters: true", "", explained},
		{"kind: predicted", "method protocol", gas},
		{"kind: predicted", "", rocks},
		{"kind: parity", "method protocol", gas},
		{"kind: residuals, where: {protocol: sound}", "method protocol", gas},
		{"kind: box, metric: fma", "method protocol", gas},
		{"kind: metric, metric: fma", "method protocol", gas},
		{"kind: metric, x_label: Share labelled", "protocol method labelled", drought},
		{"kind: convergence", "method protocol", gas},
		{"kind: confusion", "", rocks},
		{"kind: roc", "", rocks},
		{"kind: roc", "method", wells},
		{"kind: tracks, log: RT, reverse: NPHI", "method", wells},
		{"kind: scatter, x: GR, y: RT, log: y", "", rocks},
		{"kind: histogram, log: RT", "", rocks},
		{"kind: piper, " + ions, "", []run{{folds: []stage.Data{newWaterSamples()}}}},
		{"kind: rounds", "method", rounds},
		{"kind: pseudo-labels", "", newTableRun("pseudo-labels", newOrdinals("round", 3), newColumn("labels", "", 50, 50, 40), newColumn("right", "", 49, 45, 31))},
		{"kind: variance", "", newTableRun("variance", newOrdinals("component", 5), newColumn("share", "", 0.4, 0.25, 0.2, 0.1, 0.05), newColumn("cumulative", "", 0.4, 0.65, 0.85, 0.95, 1))},
		{"kind: errors", "", newTableRun("errors", newOrdinals("epoch", 140), mapSequence("errors", 140, func(i float64) float64 { return math.Round((140 - i) / 10 * (0.6 + rng.Float64())) }))},
		{"kind: classes", "", newTableRun("classes", table.Strings("class", strings.Fields("D0 D1 D2")), newColumn("before", "", 250, 170, 30), newColumn("oversampled", "", 250, 250, 250), newColumn("after", "", 238, 236, 249))},
		{"kind: importance, top: 3", "", newTableRun("importance", table.Strings("feature", strings.Fields("PRECTOT_mean_90 T2M_max_30 WS10M PS")), newColumn("gain", "", 0.2, 0.5, 0.05, 0.25))},
		{"kind: subsets", "", newTableRun("subsets", newColumn("size", "", 1, 1, 1, 2, 2, 2, 3), table.Strings("separable", strings.Fields("no no no no yes no yes")), newColumn("score", "", 0.4, 0.4, 0.5, 0.7, 1, 0.8, 1))},
	}
}

func TestEveryKindIsDrawn(t *testing.T) {
	languages, formats := []message.Language{message.English}, []string{"svg"}
	if *galleryDir != "" {
		languages, formats = append(languages, message.Chinese), append(formats, "png")
	}
	missing := config.Fields(reflect.TypeFor[Plot]())[0].Choices()
	for _, language := range languages {
		painter, err := figure.NewPainter(figure.Settings{Language: language}, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		for i, e := range listExamples() {
			kind := config.VariantName(mustDecode(t, e.options).Kind)
			missing = slices.DeleteFunc(missing, func(k string) bool { return k == kind })
			figures := illustrateIn(t, language, e.options, strings.Fields(e.axes), e.runs...)
			if len(figures) != 1 || figures[0].Caption == "" {
				t.Fatalf("%s gave %d figures, or no caption", e.options, len(figures))
			}
			for _, format := range formats {
				data, warnings, err := painter.Draw(figures[0], format)
				if err != nil || warnings != nil || format == "svg" && (len(data) > 100<<10 || strings.Contains(string(data), "No values")) {
					t.Errorf("%s as %s: %d bytes, warnings %v, error %v", e.options, format, len(data), warnings, err)
				}
				if *galleryDir != "" {
					if err := os.WriteFile(filepath.Join(*galleryDir, fmt.Sprintf("%02d-%s-%s.%s", i, kind, language, format)), data, 0o644); err != nil {
						t.Fatal(err)
					}
				}
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("the gallery lacks %v", missing)
	}
}

// The catalogue's test cannot see a string that was never passed to it. This one finds
// built-in text that is the same in both languages.
func TestChineseFiguresHaveNoEnglishText(t *testing.T) {
	listText := func(f figure.Figure) []string {
		texts := []string{f.Caption}
		if f.ColorBar != nil {
			texts = append(append(texts, f.ColorBar.Label), f.ColorBar.Ticks...)
		}
		for _, p := range f.Panels {
			texts = append(append(texts, p.X.Label, p.Y.Label), p.Y.Names...)
			for _, s := range p.Series {
				texts = append(texts, s.Label)
			}
			for _, text := range p.Texts {
				texts = append(texts, text.Text)
			}
		}
		return texts
	}
	word := regexp.MustCompile(`[A-Z]?[a-z]{3,}`)
	userWords := strings.Fields("sound paper gas sample method protocol labelled Share layer limestone sandstone shale ohm meq forest depth ash moisture seam aquifer Quaternary Tomek Taylor Piper Pearson")
	for _, e := range listExamples() {
		for _, text := range listText(illustrateIn(t, message.Chinese, e.options, strings.Fields(e.axes), e.runs...)[0]) {
			if slices.ContainsFunc(word.FindAllString(text, -1), func(w string) bool { return !slices.Contains(userWords, w) }) {
				t.Errorf("%s: %q is not translated", e.options, text)
			}
		}
	}
}
