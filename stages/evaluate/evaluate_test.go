package evaluate

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/learn"
	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
)

func collectReport(t *testing.T, text string, in stage.Data) *stage.Report {
	t.Helper()
	report, err := fixture.CollectReport(t, text, in)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func formatReportedTable(r *stage.Report, name string) string {
	return fixture.FormatTable(table.NewDataset(r.Table(name)))
}

// newClassificationData has an undecided row, a class that was never trained on, and
// pseudo-labels on two hidden labels and a missing one.
func newClassificationData(t *testing.T) stage.Data {
	d := fixture.ParseTable("row,day,y;r1,1,a;r2,1,a;r3,2,b;r4,2,a;r5,2,b;r6,2,;r7,1,a;r8,2,b;r9,2,b;r10,3,c")
	p := &stage.Prediction{
		Rows: []int32{7, 8, 9, 10}, Classes: []string{"a", "b"}, Supervised: &learn.Prediction{Y: []float64{1, 1, 0, 0}},
		Pseudo: []stage.PseudoLabel{{Row: 4, Round: 1}, {Row: 5, Round: 1}, {Row: 6, Round: 1}, {Row: 5, Round: 2, Class: 1}},
	}
	p.Y, p.Confidence = []float64{0, 1, learn.Undecided, 0}, learn.FromRows([][]float64{{1, 0}, {0, 1}, {0.5, 0.5}, {1, 0}})
	return stage.Data{Dataset: fixture.AssignRowRoles(fixture.AssignRoles(t, "target: y, id: row", d), "llluuutttt"), Prediction: p}
}

func TestEvaluateClasses(t *testing.T) {
	r := collectReport(t, "{use: evaluate, metrics: accuracy, baseline_by: day}", newClassificationData(t))
	fixture.AssertEqual(t, fmt.Sprint(r.Metrics), "[{accuracy 0.5} {baseline_accuracy 0.25} {baseline_by_accuracy 0.75} {supervised_accuracy 0.25}]")
	fixture.AssertEqual(t, formatReportedTable(r, "predictions"),
		"row,row_2,actual,predicted,confidence_a,confidence_b;7,r7,a,a,1,0;8,r8,b,b,0,1;9,r9,b,undecided,0.5,0.5;10,r10,c,a,1,0")
	fixture.AssertEqual(t, formatReportedTable(r, "pseudo-labels"), "round,labels,right,accuracy;1,2,1,0.5;2,1,1,1")
	if notes := strings.Join(r.Notes, " "); !strings.Contains(notes, "undecided") || !strings.Contains(notes, "no labelled row has") {
		t.Error(notes)
	}
	r = collectReport(t, "{use: evaluate, predictions: none}", newClassificationData(t))
	if auc, _ := r.Metric("baseline_auc"); auc != 0.5 || len(r.Metrics) != 15 || r.Table("predictions") != nil {
		t.Error(r)
	}
}

func newRegressionData(t *testing.T) stage.Data {
	d := fixture.AssignRowRoles(fixture.AssignRoles(t, "target: y", fixture.ParseTable("role,y;1,1.5;2,0;3,4")), "ltt")
	return stage.Data{Dataset: d, Prediction: &stage.Prediction{Rows: []int32{3, 2}, Prediction: learn.Prediction{Y: []float64{3, 2}}, BaselinePrediction: 1.5}}
}

func TestEvaluateValues(t *testing.T) {
	r := collectReport(t, "{use: evaluate, metrics: [mae, mre]}", newRegressionData(t))
	fixture.AssertEqual(t, fmt.Sprint(r.Metrics), "[{mae 1.5} {mre NaN} {baseline_mae 2} {baseline_mre NaN}]")
	fixture.AssertEqual(t, formatReportedTable(r, "predictions"), "row,actual,predicted,error,relative_error;2,0,2,2,;3,4,3,-1,0.25")
	for options, expected := range map[string]string{"metrics: auc": "not a metric of regression", "metrics: [r2, r2]": "twice", "baseline_by: rol": `did you mean "role"`} {
		if _, err := fixture.CollectReport(t, "{use: evaluate, "+options+"}", newRegressionData(t)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: %v", options, err)
		}
	}
}

func TestCostMatrix(t *testing.T) {
	path := filepath.Join(t.TempDir(), "costs.csv")
	if err := os.WriteFile(path, []byte("actual,c,b,a,unused\na,2,1,0,9\nb,3,0,5,9\nc,0,7,11,9\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	// The undecided row of class b costs 5, and c predicted as a costs 11.
	for _, costs := range []string{"{path: '" + path + "'}", "{matrix: {a: {b: 1, c: 2}, b: {a: 5, c: 3}, c: {a: 11, b: 7}}}"} {
		r := collectReport(t, "{use: evaluate, costs: "+costs+"}", newClassificationData(t))
		if cost, _ := r.Metric("cost"); cost != 4 {
			t.Errorf("costs %s: cost is %v, expected 4", costs, cost)
		}
	}
}

func TestOrderedClassesAndPriors(t *testing.T) {
	r := collectReport(t, "{use: evaluate, metrics: [class_mae, brier], class_order: [b, a, c]}", newClassificationData(t))
	fixture.AssertEqual(t, fmt.Sprint(r.Metrics[0]), "{class_mae 0.75}")
	// The labelled rows are a, a and b, so the baseline's confidences are 2/3 and 1/3.
	if brier, _ := r.Metric("baseline_brier"); math.Abs(brier-8.0/9) > 1e-12 {
		t.Errorf("baseline_brier is %v, expected 8/9", brier)
	}
}

func TestInvalidClassOptions(t *testing.T) {
	for options, expected := range map[string]string{
		"metrics: cost":                           "requires a cost matrix",
		"costs: {}":                               "exactly one of path, url and matrix",
		"costs: {matrix: {a: {b: 1}}}":            `actual class "a" predicted as "c"`,
		"metrics: class_mae":                      "do not give their order",
		"metrics: class_mae, class_order: [a, b]": `lacks the class "c"`,
	} {
		if _, err := fixture.CollectReport(t, "{use: evaluate, "+options+"}", newClassificationData(t)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", options, err, expected)
		}
	}
}

func TestGroupTable(t *testing.T) {
	in := newClassificationData(t)
	in.Group = "day"
	r := collectReport(t, "{use: evaluate, metrics: [accuracy, auc]}", in)
	fixture.AssertEqual(t, formatReportedTable(r, "groups"), "day,rows,accuracy,auc;1,1,1,;2,2,0.5,;3,1,0,")
}

func TestExport(t *testing.T) {
	in := newRegressionData(t)
	in.TargetScale, in.Rows[0].Parents = table.Scale{Factor: 2, Offset: -1}, [2]int32{2, 3}
	fixture.AssertEqual(t, formatReportedTable(collectReport(t, "export", in), ""),
		"row,role,synthetic,parent_1,parent_2,role_2,y,y_unscaled,predicted;1,labelled,true,2,3,1,2,1.5,;2,test,false,,,2,-1,0,2;3,test,false,,,3,7,4,3")
	out := table.NewDataset(collectReport(t, "export", newClassificationData(t)).Table("")).Take([]int{0, 3, 8})
	fixture.AssertEqual(t, fixture.FormatTable(out), "row,role,row_2,day,y,predicted;1,labelled,r1,1,a,;4,unlabelled,r4,2,a,;9,test,r9,2,b,undecided")
}

func TestDescribe(t *testing.T) {
	in := stage.Data{Dataset: fixture.AssignRoles(t, "target: y", fixture.ParseTable("x,y;1,a;2,a;,a;4,b;9,b;9,a"))}
	const header = "column,unit,category,count,missing,distinct,mean,sd,min,q1,median,q3,max;"
	fixture.AssertEqual(t, formatReportedTable(collectReport(t, "describe", in), ""),
		header+"x,,,5,1,4,5,3.8078865529319543,1,2,4,9,9;y,,,6,0,2,,,,,,,;y,,a,4,,,,,,,,,;y,,b,2,,,,,,,,,")
	fixture.AssertEqual(t, formatReportedTable(collectReport(t, "{use: describe, by: y}", in), ""),
		"y,"+header+"a,x,,,3,1,3,4,4.358898943540674,1,1.5,2,5.5,9;b,x,,,2,0,2,6.5,3.5355339059327378,4,5.25,6.5,7.75,9")
}
