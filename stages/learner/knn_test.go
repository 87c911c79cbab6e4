package learner

import (
	"fmt"
	"slices"
	"testing"

	"assay/stages/internal/fixture"
	"assay/table"
)

func TestKNN(t *testing.T) {
	x := []float64{0, 3, 4, 9, 1}
	classes := fixture.SingleFeatureDataset(x, table.Strings("y", []string{"b", "a", "a", "b", "b"}), table.Classification, 1)
	values := fixture.SingleFeatureDataset(x, table.Numbers("y", []float64{6, 3, 0, 1, 0}), table.Regression, 1)
	for _, c := range []struct {
		options  string
		data     *table.Dataset
		expected string
		notes    int
	}{
		{"k: 1", classes, "[1] [0.00 1.00]", 0},
		{"k: 2", classes, "[0] [0.50 0.50]", 0},
		{"k: 3", classes, "[0] [0.67 0.33]", 0},
		{"k: 3, weights: distance", classes, "[1] [0.45 0.55]", 0},
		{"k: 3", values, "[3] []", 0},
		{"k: 2, weights: distance", values, "[5] []", 0},
		{"k: 5", values, "[2.5] []", 1},
	} {
		out, fitted, report, err := fixture.FitAndApply(t, "{use: knn, "+c.options+"}", c.data)
		if err != nil {
			t.Fatal(err)
		}
		if actual := fmt.Sprintf("%v %.2f", out.Prediction.Y, out.Prediction.Confidence.Data); actual != c.expected || len(report.Notes) != c.notes {
			t.Errorf("%s, %s: got %s with notes %q, expected %s", c.data.Task, c.options, actual, report.Notes, c.expected)
		}
		rows, _ := c.data.Matrix([]string{"x"}, []int{4})
		if again, err := fitted.Predictor.Predict(t.Context(), rows); err != nil || !slices.Equal(again.Y, out.Prediction.Y) {
			t.Errorf("%s, %s: the saved model gives %v, %v", c.data.Task, c.options, again.Y, err)
		}
	}
}
