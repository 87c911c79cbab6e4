package plan_test

import (
	"fmt"
	"strconv"
	"testing"

	"assay/runner/config"
	"assay/runner/plan"
)

// fullConfig uses each key of a config's top level.
const fullConfig = pipeline + `  rows: {use: export, from: [data], skip: false}
  best: {use: tune, from: scale, learner: svc, search: grid, space: {c: {values: [1, 2]}}}
name: all
seed: 2
repeats: 2
matrix: {model.k: [1, 3]}
experiments:
  a: {set: {scale.fit_on: all}, matrix: {size: {s: {}, l: {data.rows: 20}}}, repeats: 1, final: [score]}
  b: {matrix: {data: [{use: load, path: a.csv}]}}
profiles: {quick: {repeats: 1}}
claims: [{says: x, metric: accuracy, stage: score, where: {model.k: 1}, beats: {model.k: 3}, between: [0, 1]}]
ablate: {always: true, stages: [scale], features: {f: [x1]}, options: {o: {model.weights: distance}}}
tolerance: {rmse: 1%}
outputs: {figures: [svg]}
font: a.ttf
`

// checkRoundTrip expects a plan or an error, and that the config stored with a result gives the
// same cells. It reports whether there was a plan.
func checkRoundTrip(t *testing.T, text []byte, set string) bool {
	p, err := loadPlan(text, plan.Changes{Set: []string{set}})
	if err != nil {
		return false
	}
	stored, err := p.Config.YAML("")
	if err != nil {
		t.Fatal(err)
	}
	again, err := loadPlan(stored, plan.Changes{})
	if err != nil || len(again.Cells) != len(p.Cells) || len(again.Questions) != len(p.Questions) {
		t.Errorf("with %s, the stored config differs: %v", set, err)
		return true
	}
	for i, c := range p.Cells {
		if a, b := describeCell(c), describeCell(again.Cells[i]); a != b {
			t.Errorf("with %s, %s became %s", set, a, b)
			break
		}
	}
	return true
}

func describeCell(c *plan.Cell) string {
	text := fmt.Sprint(c.Values, c.Seed, c.Trials())
	for _, s := range c.Stages {
		text += s.Name + string(s.Resolved)
	}
	return text
}

func listPaths(n *config.Node, prefix string) (all []string) {
	for i, item := range n.Items {
		key := strconv.Itoa(i)
		if n.Kind == config.Mapping {
			key = n.Keys[i].Text
		}
		all = append(append(all, prefix+key), listPaths(item, prefix+key+".")...)
	}
	return all
}

func TestEveryValueAtEveryPath(t *testing.T) {
	root, err := config.Parse([]byte(fullConfig), &config.Source{})
	if err != nil || !checkRoundTrip(t, []byte(fullConfig), "seed=1") {
		t.Fatal("the config itself is rejected: ", err)
	}
	values := []string{"null", "''", "0", "-1", "1.5", "score", "[]", "[null]", "[[]]", "[{}]", "[score, score]", "{}", "{'': ''}", "{use: null}", "{x: {}}"}
	if testing.Short() {
		values = values[:2]
	}
	tried, accepted := 0, 0
	for _, path := range listPaths(root, "") {
		for _, value := range values {
			tried++
			if checkRoundTrip(t, []byte(fullConfig), path+"="+value) {
				accepted++
			}
		}
	}
	t.Logf("of %d configs, %d were accepted", tried, accepted)
}

func FuzzPlan(f *testing.F) {
	f.Add([]byte(fullConfig), "seed=1")
	f.Add([]byte(pipeline), "matrix.model.k=[1, 2]")
	f.Add([]byte("stages: {a: &a generate, b: *a, c: {<<: {use: concat}, from: [a, b]}}"), "c.skip=true")
	f.Fuzz(func(t *testing.T, text []byte, set string) { checkRoundTrip(t, text, set) })
}
