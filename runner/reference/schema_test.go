package reference_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"assay/runner/config"
	"assay/runner/reference"
	_ "assay/stages"
)

func asJSON(t *testing.T, v any) any {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("assay.json", asJSON(t, reference.Schema())); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("assay.json")
	if err != nil {
		t.Fatal(err)
	}

	for _, pattern := range []string{"../../configs/*.yaml", "../../configs/*/*.yaml"} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			root, err := config.Load(path)
			if err == nil {
				err = schema.Validate(asJSON(t, root))
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}

	for text, valid := range map[string]bool{
		`stages: {m: {use: svr, c: 2^-10, gamma: 5%, epsilon: 1e-3}}`:                           true,
		`stages: {m: knn, s: {use: evaluate, metrics: rmse, from: m, skip: no}}`:                true,
		`stages: {d: {use: load, target: 1.10, drop: [NO, null], sheet: null}}`:                 true,
		`stages: {m: {use: tune, learner: svr, space: {c: {values: [1]}}, search: qpso}}`:       true,
		`{stages: {m: knn}, matrix: {m.k: [1], a: {b: {m.search: {use: pso}, m: {use: svr}}}}}`: true,

		`stages: {m: {use: plot, kind: box, metric: r2, title: T, from: a}}`:         true,
		`stages: {d: {use: load, labels: {1: Sand, 2: {name: Shale, color: gray}}}}`: true,

		`stages: {m: {use: plot, kind: roc, metric: r2}}`: false,
		`stages: {m: {use: plot, kind: scatter, x: a}}`:   false,
		`seed: 1`:                                            false,
		`{stages: {m: knn}, repeat: 3}`:                      false,
		`stages: {m: {use: svm}}`:                            false,
		`stages: {m: pso}`:                                   false,
		`stages: {m: {k: 3}}`:                                false,
		`stages: {m: {use: knn, kk: 3}}`:                     false,
		`stages: {m: {use: knn, k: 2.7}}`:                    false,
		`stages: {m: {use: knn, k: 0}}`:                      false,
		`stages: {m: {use: knn, k: many}}`:                   false,
		`stages: {m: {use: knn, weights: equal}}`:            false,
		`stages: {m: {use: knn, skip: maybe}}`:               false,
		`stages: {m: {use: plot}}`:                           false,
		`stages: {m: {use: co-train, learners: [knn, pca]}}`: false,

		`stages: {m: {use: tune, learner: {use: svr, k: 1}, space: {}}}`:                  false,
		`stages: {m: {use: tune, learner: {use: svr, from: a}, space: {}}}`:               false,
		`stages: {m: {use: tune, learner: svr, space: {c: {low: 1}}}}`:                    false,
		`stages: {m: {use: tune, learner: svr, space: {}, search: {use: pso, steps: 3}}}`: false,
		`{stages: {m: knn}, matrix: {a: {b: {m: {use: knn, c: 1}}}}}`:                     false,
		`{stages: {m: knn}, experiments: {a: {last: [m]}}}`:                               false,
		`{stages: {m: knn}, claims: [{says: x}]}`:                                         false,
	} {
		root, err := config.Parse([]byte(text), &config.Source{})
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(asJSON(t, root)); (err == nil) != valid {
			t.Errorf("%s: valid should be %v, but the error is %v", text, valid, err)
		}
	}
}
