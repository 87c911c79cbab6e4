package scaffold

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/learn"
	"assay/runner"
	"assay/runner/config"
	"assay/runner/plan"
	"assay/runner/result"
	_ "assay/stages"
	"assay/table"
	"assay/table/csv"
)

// generateValue gives a column's cell in each row.
type generateValue = func(i int) any

func generateNoise(seed uint64) generateValue {
	return func(i int) any { return fmt.Sprintf("%.4f", rand.New(rand.NewPCG(seed, uint64(i))).Float64()) }
}

func generateClass(i int) any {
	return map[bool]string{true: "high", false: "low"}[generateNoise(1)(i).(string) > "0.5"]
}

func generateDays(period int) generateValue {
	return func(i int) any { return time.Date(2020, 1, 1+i%period, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
}

func formatInts(layout string, value func(int) int) generateValue {
	return func(i int) any { return fmt.Sprintf(layout, value(i)) }
}

func divideBy(n int) func(int) int { return func(i int) int { return i / n } }

// replaceEvery changes every nth cell.
func replaceEvery(n int, cell string, others generateValue) generateValue {
	return func(i int) any {
		if i%n == n-1 {
			return cell
		}
		return others(i)
	}
}

type columns = map[string]generateValue

type example struct {
	rows int
	// columns adds to a, b and the target y, or replaces them.
	columns columns
	request Request
}

func (e example) writeConfig(t *testing.T) (text, dir string, err error) {
	t.Helper()
	all := columns{"a": generateNoise(1), "b": generateNoise(2), "y": generateNoise(3)}
	for name, c := range e.columns {
		all[name] = c
	}
	data := table.New()
	for name, c := range all {
		texts := make([]string, e.rows)
		for i := range texts {
			texts[i] = fmt.Sprint(c(i))
		}
		data.Columns = append(data.Columns, table.Strings(name, texts))
	}
	slices.SortFunc(data.Columns, func(a, b *table.Column) int { return strings.Compare(a.Name, b.Name) })
	var b bytes.Buffer
	r := e.request
	r.Dir, r.Target, r.Reading = t.TempDir(), "y", &config.Node{Kind: config.Mapping}
	r.Paths = []string{filepath.Join(r.Dir, "it's #1.csv")}
	if err := csv.WriteForExcel(&b, data); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(r.Paths[0], b.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	text, _, err = Write(t.Context(), r)
	return text, r.Dir, err
}

func runConfig(t *testing.T, text, dir string) *runner.Outcome {
	t.Helper()
	path := filepath.Join(dir, "c.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	bare := plan.Changes{Set: []string{"outputs={figures: [svg], workbook: false, report: false}"}}
	// auto is the slowest learner, so it runs only where the config has to bypass cleaning for it.
	if strings.Contains(text, "    auto:") && !strings.Contains(text, "fill.skip") {
		bare.Set = append(bare.Set, "matrix.learner.auto=null")
	}
	if strings.Contains(text, "particles:") {
		bare.Set = append(bare.Set, "model.search.particles=2", "model.search.iterations=1")
	}
	run, err := runner.Run(t.Context(), path, runner.Options{Changes: bare, Out: dir, NoCache: true})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if run.Status != result.Complete || len(run.Analysis.Graph.Plan.Warnings) > 0 || slices.ContainsFunc(run.Cells, func(c result.Cell) bool { return len(c.Leaks) > 0 }) {
		t.Errorf("it failed, warned or leaked: %v %v\n%s", run.Failures, run.Warnings, text)
	}
	return run
}

func TestConfigsRun(t *testing.T) {
	t.Setenv("ASSAY_CACHE", t.TempDir())
	depth := func(period int) generateValue { return func(i int) any { return 1000 + float64(i%period)*0.125 } }
	for name, c := range map[string]struct {
		example
		// expected holds what the config says, and after ! what it does not.
		expected []string
	}{
		"plain":            {example{rows: 10}, []string{"by: random, folds: 5", "task: regression", "!impute", "!encode", "!drop", "!all-rows", "default_model: {learner: auto}"}},
		"few whole values": {example{rows: 15, columns: columns{"y": formatInts("%d", divideBy(1))}}, []string{"task: regression"}},
		"a rare class":     {example{rows: 30, columns: columns{"y": replaceEvery(30, "odd", generateClass)}}, []string{"task: classification", "confusion"}},
		"wells": {example{rows: 60, columns: columns{"Well Name": formatInts("F-%d", divideBy(20)), "Depth (m)": depth(20), "井径": generateNoise(4)}},
			[]string{"group: 'Well Name'", "order: 'Depth (m)'", "by: group, folds: 3", "from 3 of"}},
		"two wells":        {example{rows: 40, columns: columns{"井号": replaceEvery(9, "", formatInts("井%d", divideBy(20)))}}, []string{"group: 井号", "folds: 2", "method: drop"}},
		"one well":         {example{rows: 80, columns: columns{"深度/m": depth(80), "well": formatInts("W%d", divideBy(80))}}, []string{"by: block, block: 0.2", "drop: [well]"}},
		"scattered depths": {example{rows: 30, columns: columns{"depth": generateNoise(5), "lipid": generateNoise(6)}}, []string{"!order:", "!id:", "by: random"}},
		"counties":         {example{rows: 90, columns: columns{"fips": formatInts("%d", divideBy(30)), "when": generateDays(30)}}, []string{"group: fips", "order: when", "by: time", "all-rows"}},
		"a stated group": {example{90, columns{"k": formatInts("%d", divideBy(30)), "when": generateDays(30)}, Request{Group: "K"}},
			[]string{"group: k\n", "by: group"}},
		"no group":    {example{60, columns{"site": formatInts("s%d", divideBy(20))}, Request{Group: None}}, []string{"!group:", "encode"}},
		"repeated id": {example{rows: 40, columns: columns{"animal_id": formatInts("%d", divideBy(4)), "y": func(i int) any { return generateNoise(3)(i / 4) }}}, []string{"group: animal_id"}},
		"stretches":   {example{rows: 40, columns: columns{"k": formatInts("k%d", divideBy(4))}}, []string{"group: k"}},
		"ids":         {example{rows: 30, columns: columns{"k": formatInts("%04d", func(i int) int { return 7 * i }), "z": formatInts("%d", divideBy(1))}}, []string{"id: k", "drop: [z]"}},
		"dirt": {example{rows: 40, columns: columns{
			"a": replaceEvery(9, "n.d.", generateNoise(1)), "b": replaceEvery(7, "-9999", generateNoise(2)), "y": replaceEvery(8, "", generateClass), "empty": formatInts("%.0d", divideBy(99)),
			"code": func(i int) any { return len(generateClass(i).(string)) }, "inf": replaceEvery(9, "inf", generateNoise(7)), "note": replaceEvery(5, "fine", formatInts("note %d", divideBy(1))),
		}}, []string{"below_limit: [n.d.]", "Missing in 5 of 40", "code,  # The target", "empty,  # Missing", "note,  # Text", "use: impute"}},
		"a units row": {example{rows: 30, columns: columns{"a": replaceFirst("m", generateNoise(1)), "b": replaceFirst("kg", generateNoise(2)), "y": replaceFirst("%", generateNoise(3))}}, []string{"units: true"}},
		"large":       {example{rows: 2100, columns: columns{"y": generateClass}}, []string{"test: 25%", "!all-rows", "!tune"}},

		"gas":    {example{40, nil, Request{Like: "gas"}}, []string{"ahpso", "pca"}},
		"inrush": {example{30, columns{"y": generateClass}, Request{Like: "inrush"}}, []string{"exhaustive", "perceptron"}},
		"oil":    {example{60, columns{"y": replaceEvery(2, "", generateClass)}, Request{Like: "oil"}}, []string{"qpso", "rough-set", "!labelled:"}},
		"drought": {example{400, columns{"y": generateClass, "date": generateDays(400)}, Request{Like: "drought"}},
			[]string{"use: window", "by: time", "labelled: 30%", "enhanced"}},
		"drought on a score": {example{90, columns{"y": func(i int) any { return 0.1 + 4.8*rand.New(rand.NewPCG(9, uint64(i))).Float64() }}, Request{Like: "drought"}},
			[]string{"round(`y`)", "task: classification"}},
		"drought without dates": {example{60, columns{"y": generateClass}, Request{Like: "drought"}}, []string{"!window"}},
	} {
		t.Run(name, func(t *testing.T) {
			text, dir, err := c.writeConfig(t)
			if err != nil {
				t.Fatal(err)
			}
			for _, expected := range c.expected {
				if part, absent := strings.CutPrefix(expected, "!"); strings.Contains(text, part) == absent {
					t.Errorf("expected %q:\n%s", expected, text)
				}
			}
			runConfig(t, text, dir)
		})
	}
}

func replaceFirst(cell string, others generateValue) generateValue {
	return func(i int) any {
		if i == 0 {
			return cell
		}
		return others(i)
	}
}

func TestInvalidRequests(t *testing.T) {
	for expected, e := range map[string]example{
		"has a value in 8 rows":    {rows: 8},
		"a count or class codes":   {rows: 120, columns: columns{"y": formatInts("%d", func(i int) int { return i * 7 % 12 })}},
		"needs at least 10":        {rows: 9},
		"same in every row":        {rows: 20, columns: columns{"y": formatInts("%d", divideBy(20))}},
		"too many for classes":     {rows: 20, columns: columns{"y": formatInts("k%d", divideBy(1))}},
		"all rows but one":         {rows: 20, columns: columns{"y": formatInts("k%d", divideBy(19))}},
		`"5%" is not a number`:     {rows: 20, columns: columns{"y": replaceEvery(9, "5%", generateNoise(3))}},
		"date_order":               {rows: 20, columns: columns{"date": formatInts("%02d/04/2019", func(i int) int { return 1 + i/2 })}},
		"no column is left":        {rows: 20, columns: columns{"a": generateNoise(3), "b": formatInts("%d", divideBy(20))}},
		"has another role":         {20, nil, Request{ID: "y"}},
		`--group: no column "wel"`: {20, nil, Request{Group: "wel"}},
		"predicts classes":         {20, nil, Request{Like: "oil"}},
		"--task regression":        {20, columns{"y": formatInts("%d", divideBy(10))}, Request{Like: "gas"}},
		"needs at least 3":         {20, columns{"well": formatInts("W%d", divideBy(10))}, Request{Like: "gas"}},
		`did you mean "gas"`:       {20, nil, Request{Like: "gass"}},
	} {
		if _, _, err := e.writeConfig(t); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected %q, but the error is %v", expected, err)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	names := []string{"NO", "null", "~", "1.10", "010", "a: b", "a #b", "it's", `"q"`, `C:\new`, "[x]", "a,b", "{", "*a", "&a", "!a", "-", "- a", "%", "`",
		"<<", " a ", "埋深（m）", "Ca²⁺", "𠮷", "a\u00a0b", "a\u200bb", "../a", "甲\\"}
	for _, p := range []*yamlWriter{{}, {ascii: true}} {
		text := "[" + p.formatList(names) + "]"
		if p.ascii && strings.ContainsFunc(text, func(r rune) bool { return r > 127 }) {
			t.Errorf("this is not ASCII: %s", text)
		}
		list, err := config.ParseValue(text, &config.Source{})
		if err != nil || len(list.Items) != len(names) {
			t.Fatalf("%s: %v", text, err)
		}
		for i, item := range list.Items {
			if item.Kind != config.Scalar || item.Text != names[i] {
				t.Errorf("%q came back as %q", names[i], item.Text)
			}
		}
	}
}

func TestWideTableKeepsAllLabels(t *testing.T) {
	features := columns{}
	for j := range 400 {
		features[fmt.Sprint("x", j)] = func(i int) any { return float64(learn.Mix(uint64(400*i+j))%1000) / 8 }
	}
	text, _, err := example{rows: 2600, columns: features}.writeConfig(t)
	if err != nil || strings.Contains(text, "labelled") {
		t.Errorf("expected a config that learns from all rows, got error %v:\n%s", err, text)
	}
}
