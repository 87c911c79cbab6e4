package plot

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay/learn"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func TestTracks(t *testing.T) {
	// The log is recorded upwards, and has no rows between 4 and 20.
	columns := []*table.Column{newColumn("z", "m", 21, 20, 4, 3, 2, 1), newColumn("GR", "API", 6, 5, 4, math.NaN(), 2, 1), newColumn("oil", "", 1, 1, 1, 1, 0, 0)}
	d := newDataset(table.Roles{Target: "oil", Order: "z"}, columns...)
	panels := illustrate(t, "kind: tracks, log: gr", nil, newRun(withPredictions(d, []string{"0", "1"}, []int{3, 4}, []float64{1, 1})))[0].Panels
	checkPrinted(t, "axes", fmt.Sprintln(panels[0].X.Label, panels[0].Y.Label, panels[0].Y.Log, panels[0].Transposed), "z (m) GR (API) true true\n")
	checkPrinted(t, "curve", panels[0].Series[0].Y, "[1 2 NaN 4 NaN 5 6]")
	layers := func(p figure.Panel) (out string) {
		for _, s := range p.Series {
			out += fmt.Sprint(s.Label, s.X, s.To)
		}
		return out
	}
	checkPrinted(t, "true", layers(panels[1]), "oil = 0[0.5] [2.5]oil = 1[2.5 19.5] [4.5 21.5]")
	checkPrinted(t, "predicted", layers(panels[2]), "oil = 1[1.5] [3.5]")

	two := newDataset(table.Roles{Order: "z", Group: "well"}, append(columns, table.Strings("well", strings.Fields("B B A A A A")))...)
	figures := illustrate(t, "kind: tracks, columns: GR", nil, newRun(stage.Data{Dataset: two}))
	checkPrinted(t, "wells", fmt.Sprintln(figures[0].Name, figures[1].Name, figures[1].Panels[0].Series[0].X), "A B [20 21]\n")
}

// thresholdModel predicts class 1 where the first feature exceeds 2.5.
type thresholdModel struct{}

func (thresholdModel) Predict(_ context.Context, x learn.Matrix) (p learn.Prediction, _ error) {
	for i := range x.Rows {
		p.Y = append(p.Y, float64(min(1, int(x.Row(i)[0]/2.5))))
	}
	return p, nil
}

func TestTracksPredictAllRowsAndMarkTheTrainingRows(t *testing.T) {
	d := newDataset(table.Roles{Target: "oil", Order: "z"}, newColumn("z", "m", 1, 2, 3, 4, 5, 6), newColumn("GR", "API", 1, 2, 3, 4, 5, 1), newColumn("oil", "", 0, 0, 1, 1, 1, 0))
	in := withPredictions(d, []string{"0", "1"}, []int{2, 3}, []float64{1, 0})
	predictor := &stage.Predictor{Features: []string{"GR"}, Model: stage.Saved[stage.Model]{Value: thresholdModel{}}}
	in.Pipeline, in.PipelineInput = &stage.FittedPipeline{Predictor: predictor}, in.Dataset
	panels := illustrate(t, "kind: tracks, predict: all", nil, newRun(in))[0].Panels
	var actual string
	for _, panel := range panels[2:] {
		for _, s := range panel.Series {
			actual += fmt.Sprintln(panel.Y.Label, s.Label, s.X, s.To)
		}
	}
	checkPrinted(t, "layers", actual, "Predicted oil = 0 [0.5 3.5 5.5] [2.5 4.5 6.5]\nPredicted oil = 1 [2.5 4.5] [3.5 5.5]\nTraining Training rows [0.5 4.5] [2.5 6.5]\n")
}

// newField returns 15 wells of 100 rows. The first has a spike, and the last higher readings.
func newField() *table.Dataset {
	rng := rand.New(rand.NewPCG(1, 1))
	depth, gr, resistivity := newColumn("DEPT", "m"), newColumn("GR", "gAPI"), newColumn("RDEP", "ohm.m")
	density, neutron, sonic := newColumn("RHOB", "K/M3"), newColumn("NPHI", "%"), newColumn("DTS", "us/ft")
	var wells []string
	for i := range 1500 {
		wells, depth.Values = append(wells, fmt.Sprintf("W%02d", i/100)), append(depth.Values, float64(1000+i%100))
		gr.Values, resistivity.Values = append(gr.Values, 10+80*rng.Float64()+float64(50*(i/1400))), append(resistivity.Values, 2+50*rng.Float64())
		density.Values, neutron.Values = append(density.Values, 2200+300*rng.Float64()), append(neutron.Values, 30*rng.Float64())
		sonic.Values = append(sonic.Values, 100+100*rng.Float64())
	}
	gr.Values[7] = 5000
	return newDataset(table.Roles{Target: "DTS", Group: "well", Order: "DEPT"}, table.Strings("well", wells), depth, gr, density, resistivity, neutron, sonic)
}

func describeTracks(f figure.Figure) (out string) {
	describeAxis := func(a figure.Axis) string {
		return fmt.Sprintf("%s %v log=%v reverse=%v", a.Label, a.Limits, a.Log, a.Reverse)
	}
	for _, panel := range f.Panels {
		out += describeAxis(panel.Y)
		for _, s := range panel.Series {
			if s.Axis != nil {
				out += " + " + describeAxis(*s.Axis)
			}
		}
		out += "\n"
	}
	return strings.NewReplacer(" log=false", "", " reverse=false", "", "=true", "").Replace(out)
}

const defaultTracks = `GR (gAPI) [0 130]
RHOB (K/M3) [1950 2950] + NPHI (%) [-15 45] reverse
RDEP (ohm.m) [1 100] log
DTS (us/ft) [100 200]
`

func TestTracksOfManyWells(t *testing.T) {
	in := withPredictions(newField(), nil, []int{0, 1, 2}, []float64{150, 151, 152})
	figures := illustrate(t, "kind: tracks", nil, newRun(in))
	checkPrinted(t, "wells", len(figures), "15")
	for _, f := range figures {
		checkPrinted(t, f.Name, describeTracks(f), defaultTracks)
	}
	if series := figures[0].Panels[3].Series; len(series) != 2 || series[0].LineWidth < 2*series[1].LineWidth {
		t.Errorf("the true curve must be wider than the prediction over it: %d series", len(series))
	}

	f := illustrate(t, "kind: tracks, columns: [[GR, RDEP], RHOB, NPHI], overlay: false, log: [], limits: {gr: [150, 0]}, depth: [1010, 1020]", nil, newRun(in))[0]
	checkPrinted(t, "options", describeTracks(f), "GR (gAPI) [0 150] reverse + RDEP (ohm.m) [0 55]\nRHOB (K/M3) [2200 2500]\nNPHI (%) [0 30]\nDTS (us/ft) [100 200]\n")
	checkPrinted(t, "depth", []any{f.Panels[0].X.Limits, len(f.Panels[0].Series[0].X)}, "[[1010 1020] 11]")
	checkError(t, mustDecode(t, "kind: tracks, depth: [1, 2]").Report(stage.NewEnv(t.Context(), 0, nil), in), "no row has a DEPT from 1 to 2")
}

func TestSoftRocksWidenTheOverlay(t *testing.T) {
	d := newField()
	for i := range 300 {
		d.Column("NPHI").Values[i] = 55
	}
	expected := strings.Replace(defaultTracks, "[1950 2950] + NPHI (%) [-15 45]", "[1450 2950] + NPHI (%) [-15 75]", 1)
	checkPrinted(t, "tracks", describeTracks(illustrate(t, "kind: tracks", nil, newRun(stage.Data{Dataset: d}))[0]), expected)
}

func TestDrawWellTracks(t *testing.T) {
	d := newField()
	logs := WellLogs{Depth: d.Column("DEPT"), Well: d.Column("well"), Curves: d.Columns[2:6], Predicted: d.Column("DTS")}
	figures, err := DrawWellTracks(logs)
	if err != nil || len(figures) != 15 {
		t.Fatalf("%d figures, error %v", len(figures), err)
	}
	checkPrinted(t, "quantity", figures[14].Title+describeTracks(figures[14]), "W14"+defaultTracks)

	logs.Predicted, logs.Classes = table.Strings("rock", slices.Repeat([]string{"9.000"}, 1500)), []string{"9.000", "3.000"}
	logs.Actual, logs.Labels = table.Numbers("rock", slices.Repeat([]float64{3}, 1500)), []table.ClassLabel{{Code: "9", Name: "Coal"}}
	if figures, err = DrawWellTracks(logs); err != nil {
		t.Fatal(err)
	}
	actual, predicted := figures[0].Panels[3].Series[0], figures[0].Panels[4].Series[0]
	checkPrinted(t, "classes", fmt.Sprintln(actual.Label, actual.Style, predicted.Label, predicted.Style, predicted.X, predicted.To), "rock = 3 0 Coal 1 [999.5] [1099.5]\n")
}
