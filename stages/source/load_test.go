package source

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

const loadSample = "Sample,DEPTH ,well,a,b,note,y\n0050,1.5,A,1,2,5%,1\n7,2.5,A,3,4,0.5,\n8,3.5,B,5,6,0.7,2\n"

func decodeOptions[T any](t *testing.T, options string) (out T, err error) {
	t.Helper()
	n, err := config.ParseValue(options, &config.Source{Name: "test"})
	if err != nil {
		t.Fatal(err)
	}
	err = stage.Parts().Decode(n, &out, "data")
	return out, err
}

func loadFrom(t *testing.T, text, options string) (*table.Dataset, []string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	source, err := decodeOptions[stage.Source](t, "{use: load, path: '"+path+"', "+options+"}")
	if err != nil {
		t.Fatal(err)
	}
	var report stage.Report
	d, err := source.Load(stage.NewEnv(context.Background(), 1, &report))
	return d, report.Notes, err
}

func TestLoadGivesRoles(t *testing.T) {
	for _, options := range []string{"drop: note", "features: [A, b]"} {
		d, notes, err := loadFrom(t, loadSample, "target: y, id: sample, order: Depth, group: well, "+options)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(d.Features, []string{"a", "b"}) || d.Order != "DEPTH" || d.Task != table.Classification ||
			d.Rows[1].Role != table.Unlabelled || d.Column(d.ID).String(0) != "0050" {
			t.Errorf("%s gave %+v", options, d.Roles)
		}
		if len(notes) != 1 || !strings.Contains(notes[0], `"note" is read as text`) {
			t.Errorf("the notes are %q", notes)
		}
	}
}

func TestRolesDoNotHideRowsOrCodes(t *testing.T) {
	const text = "sample,well,a,y\nS1,ZK1,1.5,2\ns1,zk1,2.5,-9999\nN/A,ZK1,4,7\nTotal,,8,\nSource: lab 3,,,\n"
	d, _, err := loadFrom(t, text, "target: y, id: sample, group: well")
	if err != nil {
		t.Fatal(err)
	}
	expected := [][]string{{"sample", "well", "a", "y"}, {"S1", "ZK1", "1.5", "2"}, {"s1", "ZK1", "2.5", ""}, {"N/A", "ZK1", "4", "7"}}
	if actual := d.Records(); !slices.EqualFunc(actual, expected, slices.Equal) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestLoadReportsEveryError(t *testing.T) {
	for _, c := range []struct {
		text, options string
		expected      []string
	}{
		{loadSample, "target: yy, id: smple, features: [a, bb, note], text: not", []string{`"yy"`, `"Sample"`, `"bb"`, `"not"`, `line 2 (row 1), column "note"`}},
		{loadSample, "target: note", []string{"5%"}},
		{loadSample, "target: y, features: [y]", []string{"is the target"}},
		{loadSample, "target: well, task: regression, order: well, drop: note", []string{"regression needs numbers", "an order needs"}},
		{"a,y\n", "target: y", []string{"no rows"}},
	} {
		_, _, err := loadFrom(t, c.text, c.options)
		for _, expected := range c.expected {
			if err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("%s: got %v, expected %q", c.options, err, expected)
			}
		}
	}
	for options, expected := range map[string]string{
		"target: y": "`path` is missing", "path: a, url: 'http://localhost/a'": "not both", "url: 'http://localhost/a'": "sha256",
		"url: ['http://localhost/a', 'http://localhost/b'], sha256: abc": "one checksum for each of the 2 files",
		"url: a.csv": "not an http", "path: a, encoding: gkb": "unknown encoding", "path: a, text: x, dates: x": "also listed",
	} {
		if _, err := decodeOptions[stage.Source](t, "{use: load, "+options+"}"); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", options, err, expected)
		}
	}
}

func TestColumnsKeepsWhatItDoesNotName(t *testing.T) {
	const roles = "id: sample, order: depth, group: well, drop: note, target: y, task: regression"
	for _, c := range []struct {
		loaded, options, features string
		task                      table.Task
		leaks                     int
	}{
		{"", "drop: b", "a high", table.Regression, 0},
		{"", "target: high", "b y", table.Classification, 0},
		{"", "features: [note, DEPTH]", "note DEPTH", table.Regression, 0},
		{"", "target: high, features: [a]", "a", table.Classification, 1},
		{", features: [b, a, depth]", "drop: b", "a DEPTH high", table.Regression, 0},
		{", features: [b]", "target: a", "b", table.Classification, 0},
		{", features: [b, a]", "target: b", "a high", table.Classification, 0},
	} {
		d, _, err := loadFrom(t, loadSample, roles+c.loaded)
		if err != nil {
			t.Fatal(err)
		}
		d = d.With(table.Derived{Column: table.Numbers("high", []float64{0, 1, 1}), From: []string{"a"}})
		columns, err := decodeOptions[stage.Transform](t, "{use: columns, "+c.options+"}")
		if err != nil {
			t.Fatal(err)
		}
		for _, in := range []*table.Dataset{d, d.Take(nil)} {
			actual, err := columns.Apply(nil, in)
			if err != nil || strings.Join(actual.Features, " ") != c.features || in.Len() > 0 && actual.Task != c.task || len(actual.Leaks) != c.leaks || actual.ID != "Sample" {
				t.Errorf("%s, then %s: got %+v, %v", c.loaded, c.options, actual, err)
			}
		}
	}
}
