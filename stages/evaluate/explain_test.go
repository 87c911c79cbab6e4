package evaluate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
)

// makeExplainDataset has y = 100 + 30 x0 + 10 x1, plus 20 for coal. x2 is noise.
func makeExplainDataset(classCount int) *table.Dataset {
	d := fixture.GenerateDataset(1, 300, 0, 60, func(rng *rand.Rand, _ table.RowRole) ([]float64, float64) {
		return []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}, 0
	})
	y, rocks := d.Column("y").Values, make([]string, d.Len())
	for i := range y {
		rocks[i] = []string{"sand", "silt", "coal"}[i%3]
		y[i] = 100 + 30*d.Column("x0").Values[i] + 10*d.Column("x1").Values[i] + 20*float64(i%3/2)
		if classCount > 0 {
			y[i] = min(max(math.Floor((y[i]-107)/30+float64(classCount)/2), 0), float64(classCount-1))
		}
	}
	d.Task = table.Regression
	if classCount > 0 {
		d.Task = table.Classification
	}
	return d.With(table.Derived{Column: table.Strings("rock", rocks)})
}

// runExplain fits the stages on d, as the runner does, and then runs explain.
func runExplain(t *testing.T, d *table.Dataset, options string, stages ...string) (*stage.Report, *stage.Prediction, error) {
	t.Helper()
	in, pipeline := stage.Data{Dataset: d}, &stage.FittedPipeline{}
	for _, text := range stages {
		out, fitted, _, err := fixture.FitAndApply(t, "{use: "+text+"}", in.Dataset)
		if err != nil {
			t.Fatal(err)
		}
		if fitted.Transform != nil {
			pipeline.Transforms = append(pipeline.Transforms, *fitted.Transform)
		}
		in, pipeline.Predictor = out, fitted.Predictor
	}
	in.Pipeline, in.PipelineInput = pipeline, d
	report, err := fixture.CollectReport(t, "{use: explain, "+options+"}", in)
	return report, in.Prediction, err
}

func listTexts(c *table.Column) []string {
	texts := make([]string, c.Len())
	for i := range texts {
		texts[i] = c.String(i)
	}
	return texts
}

func TestSHAPValuesAddUpToThePrediction(t *testing.T) {
	for _, c := range []struct {
		classCount int
		scale      string
		isSampled  bool
		stages     string
	}{
		{0, "value", false, "encode; normalize, target: true; gradient-boosting, rounds: 20"},
		{0, "value", false, "extra-trees, trees: 5"},
		{0, "value", false, "encode; pca, components: 3; linear-regression"},
		{0, "value", true, "encode; pca, components: 3; decision-tree"},
		{0, "value", true, "encode; normalize; knn"},
		{2, "logit", false, "gradient-boosting, rounds: 10"},
		{2, "logit", false, "encode; logistic-regression, l2: 1"},
		{2, "probability", false, "random-forest, trees: 5"},
		{3, "logit", false, "gradient-boosting, rounds: 10"},
		{3, "probability", true, "encode; knn"},
	} {
		report, p, err := runExplain(t, makeExplainDataset(c.classCount), "methods: shap, samples: 4", strings.Split(c.stages, "; ")...)
		if err != nil {
			t.Fatal(c.stages, err)
		}
		values, totals := report.Table("shap"), report.Table("shap-totals")
		if features := listTexts(values.Column("feature"))[:4]; !slices.Equal(features, []string{"x0", "x1", "x2", "rock"}) ||
			totals.Column("scale").String(0) != c.scale || (len(report.Notes) > 0) != c.isSampled {
			t.Errorf("%s: features %q, scale %s, notes %q", c.stages, features, totals.Column("scale").String(0), report.Notes)
		}
		sums := slices.Clone(totals.Column("base").Values)
		for i, v := range values.Column("value").Values {
			sums[i/4] += v
		}
		outputCount := len(sums) / len(p.Y)
		for i, expected := range p.Y {
			actual := sums[(i+1)*outputCount-1]
			if c.classCount > 0 {
				expected = p.Confidence.Row(i)[c.classCount-1]
			}
			if c.scale == "logit" { // Compare the odds of the last class against the first.
				actual -= sums[i*outputCount] * float64(min(outputCount-1, 1))
				expected = math.Log(expected / p.Confidence.Row(i)[0])
			}
			if math.Abs(actual-expected) > 1e-7 {
				t.Fatalf("%s: the values of row %d add up to %v, expected %v", c.stages, i, actual, expected)
			}
		}
	}
}

func TestExplainRecoversALinearModelThroughPCA(t *testing.T) {
	d := makeExplainDataset(0)
	report, _, err := runExplain(t, d, "shuffles: 20", "encode", "normalize, target: true", "pca, components: 5", "linear-regression, l2: 0")
	if err != nil {
		t.Fatal(err)
	}
	mean := 0.0
	for _, v := range d.Column("x0").Values[:300] {
		mean += v / 300
	}
	shap := report.Table("shap")
	for i := 0; i < shap.Len(); i += 4 {
		if actual, expected := shap.Column("value").Values[i], 30*(shap.Column("feature_value").Values[i]-mean); math.Abs(actual-expected) > 1e-4 {
			t.Fatalf("the SHAP value of x0 is %v, expected %v", actual, expected)
		}
	}
	importance := report.Table("importance")
	values, low, high := importance.Column("importance").Values, importance.Column("low").Values, importance.Column("high").Values
	// Shuffling x0 adds an error of 30 times the difference of two standard normal values.
	if features := listTexts(importance.Column("feature")); features[0] != "x0" || features[3] != "x2" ||
		!(low[0] < 30*math.Sqrt2 && 30*math.Sqrt2 < high[0]) || low[0] < 20 || math.Abs(values[3]) > 1e-4 {
		t.Errorf("features %q have importance %v, from %v to %v", features, values, low, high)
	}
	dependence := report.Table("dependence")
	x, y, categories := dependence.Column("feature_value").Values, dependence.Column("prediction").Values, listTexts(dependence.Column("category"))
	slope, coalEffect := (y[19]-y[0])/(x[19]-x[0]), y[slices.Index(categories, "coal")]-y[slices.Index(categories, "sand")]
	if math.Abs(slope-30) > 1e-4 || math.Abs(coalEffect-20) > 1e-4 {
		t.Errorf("the slope in x0 is %v and coal adds %v, expected 30 and 20", slope, coalEffect)
	}
}

func TestExplainGroupsColumns(t *testing.T) {
	d := makeExplainDataset(0)
	derived := func(name string, from ...string) table.Derived {
		return table.Derived{Column: d.Column(from[0]).Renamed(name), From: from}
	}
	d = d.With(derived("square", "x0"), derived("ratio", "x1", "x2"))
	d = d.With(derived("log_square", "square"), derived("log_ratio", "ratio"))
	for options, expected := range map[string]string{
		"derived: merge":                 "ratio rock x0 x1 x2",
		"derived: separate":              "log_ratio log_square ratio rock square x0 x1 x2",
		"groups: {all: [x0, x1, ratio]}": "all rock x2",
		"groups: {a: [x0], b: [x0]}":     `column "x0" is already in group "a"`,
		"groups: {x1: [x0]}":             "has the name of a column",
		"groups: {a: [x9]}":              "x9",
		"metric: accuracy":               "accuracy",
	} {
		report, _, err := runExplain(t, d, "methods: permutation, shuffles: 1, "+options, "decision-tree")
		if err != nil {
			if !strings.Contains(err.Error(), expected) {
				t.Errorf("%s: the error is %v, expected %q", options, err, expected)
			}
			continue
		}
		if actual := strings.Join(slices.Sorted(slices.Values(listTexts(report.Table("importance").Column("feature")))), " "); actual != expected {
			t.Errorf("%s: the features are %q, expected %q", options, actual, expected)
		}
	}
}
