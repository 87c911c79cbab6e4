package postprocess_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay/learn"
	"assay/runner/stage"
	"assay/stages/internal/fixture"
	_ "assay/stages/postprocess"
	"assay/table"
)

func newSchema(order *table.Column, by string) stage.PredictionSchema {
	d := table.NewDataset(table.New(order))
	d.Features, d.Order, d.Partition.By = nil, order.Name, by
	return stage.PredictionSchema{Dataset: d, Classes: []string{"a", "b", "c"}}
}

var depthSchema = newSchema(table.Numbers("depth", nil), "group")

func bindStage(t *testing.T, options string, schema stage.PredictionSchema) (stage.PredictionTransform, error) {
	t.Helper()
	return fixture.DecodeOptions(t, "%s", options).(stage.Postprocessor).Bind(stage.NewEnv(t.Context(), 0, nil), schema)
}

func transformPrediction(t *testing.T, options string, p learn.Prediction, positions stage.Positions) learn.Prediction {
	t.Helper()
	transform, err := bindStage(t, options, depthSchema)
	if err != nil {
		t.Fatal(err)
	}
	classes, confidences := slices.Clone(p.Y), slices.Clone(p.Confidence.Data)
	out, err := transform.TransformPrediction(t.Context(), p, positions)
	if err != nil || !slices.Equal(classes, p.Y) || !slices.Equal(confidences, p.Confidence.Data) {
		t.Fatalf("%s failed or changed its input: %v", options, err)
	}
	return out
}

// parseLog reads a class from each letter, 0.1 apart. A space is a gap, and | starts another well.
// A row's second most likely class is c, or else a.
func parseLog(log string) (p learn.Prediction, positions stage.Positions) {
	well := 0.0
	for i, letter := range log {
		if letter == '|' {
			well++
		}
		if letter < 'a' || letter > 'c' {
			continue
		}
		confidences := [][]float64{{0.6, 0.1, 0.3}, {0.1, 0.6, 0.3}, {0.3, 0.1, 0.6}}[letter-'a']
		p = p.Append(learn.Prediction{Y: []float64{float64(letter - 'a')}, Confidence: learn.Matrix{Rows: 1, Cols: 3, Data: confidences}})
		positions.Group, positions.Order = append(positions.Group, well), append(positions.Order, 1000+0.1*float64(i))
	}
	return p, positions
}

func formatClasses(p learn.Prediction) string {
	var letters []byte
	for _, y := range p.Y {
		letters = append(letters, 'a'+byte(y))
	}
	return string(letters)
}

func TestClasses(t *testing.T) {
	const costs = "costs: {matrix: {a: {b: 9, c: 1}, b: {a: 9, c: 1}, c: {a: 1, b: 1}}}"
	for _, c := range []struct{ options, log, expected string }{
		{"use: smooth, rows: 3", "aaabaaa", "aaaaaaa"},
		{"use: smooth, rows: 3", "aaa|b|aaa b aaa", "aaabaaabaaa"},
		{"use: smooth, rows: 3, align: end", "aaabbb", "aaaabb"},
		{"use: smooth, rows: 3, method: median", "aabaabbb", "aaaaabbb"},
		{"use: smooth, rows: 3, method: mode", "aabaabcc", "aaaaabcc"},
		{"use: smooth, min_thickness: 0.3", "aaabbaaabbbaaa", "aaaaaaaabbbaaa"},
		{"use: smooth, min_thickness: 0.3", "aaaaabccc", "aaaaacccc"},
		{"use: smooth, min_thickness: 0.3", "baaa|bb|aaab", "aaaabbaaaa"},
		{"use: smooth, min_thickness: 0.3", "aaabbabbaaa", "aaabbbbbaaa"},
		{"use: decide, " + costs, "abc", "ccc"},
	} {
		p, positions := parseLog(c.log)
		if actual := formatClasses(transformPrediction(t, "{"+c.options+"}", p, positions)); actual != c.expected {
			t.Errorf("%s on %q: got %s, expected %s", c.options, c.log, actual, c.expected)
		}
	}
}

func TestRegressionFilterFollowsTheOrder(t *testing.T) {
	p, positions := learn.Prediction{Y: []float64{6, 0, 3, 50, 12}}, stage.Positions{Order: []float64{3, 1, 2, math.NaN(), 4}}
	actual := transformPrediction(t, "{use: smooth, rows: 3}", p, positions).Y
	if expected := []float64{7, 1.5, 3, 50, 9}; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestMergedBedsReachTheThickness(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var log strings.Builder
		for range 40 {
			log.WriteString(strings.Repeat(string(rune('a'+rng.IntN(3))), 1+rng.IntN(6)))
		}
		p, positions := parseLog(log.String())
		out := transformPrediction(t, "{use: smooth, min_thickness: 0.5}", p, positions)
		merged := formatClasses(out)
		for rest := merged; rest != ""; {
			next := strings.TrimLeft(rest, rest[:1])
			if len(rest)-len(next) < 5 {
				t.Fatalf("%s has a bed of %d rows, expected at least 5", merged, len(rest)-len(next))
			}
			rest = next
		}
		if again := formatClasses(transformPrediction(t, "{use: smooth, min_thickness: 0.5}", out, positions)); again != merged {
			t.Fatalf("a second pass changed %s to %s", merged, again)
		}
	}
}

func TestReadsFuture(t *testing.T) {
	dates := newSchema(&table.Column{Name: "x", Kind: table.Time}, "group")
	for _, c := range []struct {
		options  string
		schema   stage.PredictionSchema
		expected bool
	}{
		{"rows: 5", depthSchema, false},
		{"rows: 5", dates, false},
		{"rows: 5, align: center", dates, true},
		{"rows: 5, align: center, along: time", depthSchema, true},
		{"rows: 5, align: center", newSchema(table.Numbers("x", nil), "time"), true},
		{"min_thickness: 2", depthSchema, false},
		{"min_thickness: 2", dates, true},
	} {
		transform, err := bindStage(t, "{use: smooth, "+c.options+"}", c.schema)
		if err != nil || transform.ReadsFuture() != c.expected {
			t.Errorf("%s along %s: got error %v, expected ReadsFuture %t", c.options, c.schema.Order, err, c.expected)
		}
	}
}

func TestRandomSplitIsRejected(t *testing.T) {
	if _, err := bindStage(t, "{use: smooth, rows: 5}", newSchema(table.Numbers("depth", nil), "random")); err == nil {
		t.Error("smooth accepts scattered test rows")
	}
}
