package preprocess

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay/learn"
	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
)

// newSmoteDataset takes a letter for each row's class.
func newSmoteDataset(classes string, test int, x ...float64) *table.Dataset {
	return fixture.SingleFeatureDataset(x, table.Strings("y", strings.Split(classes, "")), table.Classification, test)
}

func runSmoteTomek(t *testing.T, options string, d *table.Dataset) (*table.Dataset, *stage.Report) {
	t.Helper()
	out, _, report, err := fixture.FitAndApply(t, "{use: smote-tomek, "+options+"}", d)
	if err != nil {
		t.Fatal(err)
	}
	return out.Dataset, report
}

func TestSmoteTomekRemovesTheEndsAskedFor(t *testing.T) {
	// The test row at 5.05 would break the link if it were seen.
	d := newSmoteDataset("aaaabbbb", 1, 0, 1, 2.5, 5, 5.1, 9, 10, 5.05)
	for options, expected := range map[string]string{
		"smote: false":                   "[0 1 2.5 9 10 5.05] [[a 4 4 3] [b 3 3 2]]",
		"smote: false, remove: majority": "[0 1 2.5 5.1 9 10 5.05] [[a 4 4 3] [b 3 3 3]]",
		"remove: both":                   "[0 1 2.5 9 10 5.05] [[a 4 4 3] [b 3 4 3]]",
		"remove: majority":               "[0 1 2.5 5.1 9 10 5.05] [[a 4 4 3] [b 3 4 4]]",
		"tomek: false":                   "[0 1 2.5 5 5.1 9 10 5.05] [[a 4 4 4] [b 3 4 4]]",
		"smote: false, tomek: false":     "[0 1 2.5 5 5.1 9 10 5.05] [[a 4 4 4] [b 3 3 3]]",
	} {
		out, report := runSmoteTomek(t, options, d)
		var measured []float64
		for i, row := range out.Rows {
			if !row.Synthetic() {
				measured = append(measured, out.Column("x").Values[i])
			}
		}
		if actual := fmt.Sprint(measured, report.Table("classes").Records()[1:]); actual != expected {
			t.Errorf("%s: got %s, expected %s", options, actual, expected)
		}
	}
}

func TestSmoteTomekSmallClasses(t *testing.T) {
	_, report := runSmoteTomek(t, "k: 5", newSmoteDataset("aaaaaaabbbc", 0, 0, 1, 2, 3, 4, 5, 6, 20, 21, 23, 6.1))
	if actual, expected := fmt.Sprint(report.Table("classes").Records()), "[[class before oversampled after] [a 7 7 6] [b 3 7 7] [c 1 1 1]]"; actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
	if expected := []string{
		`Class "b" has 3 labelled rows, so SMOTE used k = 2 for it.`,
		`Class "c" has a single labelled row, so SMOTE left it alone.`,
		`Every row of class "c" is in a Tomek link, so one was kept.`,
	}; !slices.Equal(report.Notes, expected) {
		t.Errorf("notes: %q", report.Notes)
	}
}

func TestSmoteTomekOutputMatchesItsTable(t *testing.T) {
	rng, x := rand.New(rand.NewPCG(1, 1)), make([]float64, 200)
	for i := range x {
		x[i] = rng.Float64()
	}
	d := newSmoteDataset(strings.Repeat("aaaaaaabbc", 20), 0, x...)
	out, report := runSmoteTomek(t, "k: 3", d)
	counts, synthetic := map[string]float64{}, 0
	for i, row := range out.Rows {
		class, v := out.Column("y").String(i), out.Column("x").Values[i]
		counts[class]++
		if !row.Synthetic() {
			continue
		}
		synthetic++
		parents := []int{int(row.Parents[0] - 1), int(row.Parents[1] - 1)}
		if ends := learn.Take(x, parents); v < slices.Min(ends) || v > slices.Max(ends) || d.Column("y").String(parents[1]) != class {
			t.Fatalf("row %d, at %v in class %s, does not come from its parents", i, v, class)
		}
	}
	if after := report.Table("classes").Column("after").Values; !slices.Equal(after, []float64{counts["a"], counts["b"], counts["c"]}) {
		t.Errorf("the table says %v, and the output has %v", after, counts)
	}
	if synthetic == 0 || synthetic >= 220 {
		t.Errorf("%d of the 220 new rows stayed, but some should and some should not", synthetic)
	}
}

func TestSmoteTomekRejectsInvalidInput(t *testing.T) {
	values := fixture.SingleFeatureDataset([]float64{1, 2}, table.Numbers("y", []float64{0.5, 1.5}), table.Regression, 0)
	if _, _, _, err := fixture.FitAndApply(t, "{use: smote-tomek}", values); err == nil || !strings.Contains(err.Error(), "task: classification") {
		t.Errorf("regression: got %v", err)
	}
	// One class of 10,000 rows and 5,000 classes of two.
	many := &stage.Examples{Task: table.Classification, Classes: make([]string, 5001), X: learn.NewMatrix(20000, 20), Y: make([]float64, 20000)}
	for i := range 10000 {
		many.Y[i] = float64(1 + i/2)
	}
	if _, err := (&SmoteTomek{Smote: true, K: 5}).Resample(stage.NewEnv(t.Context(), 1, nil), many); err == nil || !strings.Contains(err.Error(), "rare classes") {
		t.Errorf("many classes: got %v", err)
	}
}
