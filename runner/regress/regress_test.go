package regress

import (
	"bytes"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"assay/runner/result"
)

func newManifest(metrics ...result.Metric) *result.Manifest {
	return &result.Manifest{
		Format: result.Format, Status: result.Complete, Name: "gas", Axes: []string{"method", "rate"},
		Cells: []result.Cell{{Values: []string{"svr", "0.1"}, Seconds: 1, Metrics: metrics}},
	}
}

func TestStatuses(t *testing.T) {
	nan := result.Number(math.NaN())
	for _, c := range []struct {
		better   string
		old, new result.Number
		expected Status
	}{
		{"higher", 1, 0.99, Tolerated}, {"higher", 1, 0.98, Worse}, {"higher", 1, 2, Better},
		{"lower", 1, 1.01, Tolerated}, {"lower", 1, 1.02, Worse}, {"lower", 1, 0, Better},
		{"higher", -1, -1.005, Tolerated}, {"higher", -1, -2, Worse}, {"lower", 0, 1e-9, Worse},
		{"", 1, 2, Changed}, {"lower", 1, nan, Undefined}, {"lower", nan, nan, Same}, {"lower", nan, 1, Added},
		{"higher", 1, result.Number(math.Inf(1)), Undefined},
	} {
		actual := Compare(newManifest(result.Metric{Name: "m", Better: c.better, Mean: c.old}), newManifest(result.Metric{Name: "m", Better: c.better, Mean: c.new}), nil)
		if len(actual.Rows) != 1 || actual.Rows[0].Status != c.expected {
			t.Errorf("%+v gives %+v", c, actual.Rows)
		}
	}
}

func TestCellsMatchWhenAxesMove(t *testing.T) {
	older, newer := newManifest(result.Metric{Name: "m"}), newManifest(result.Metric{Name: "m"})
	newer.Axes, newer.Cells[0].Values = []string{"rate", "method", "ablation"}, []string{"0.1", "svr", "full"}
	if rows := Compare(older, newer, nil).Rows; len(rows) != 1 || rows[0].Status != Same {
		t.Errorf("got %+v", rows)
	}
}

func TestRunTimeCountsOnlyIfNamed(t *testing.T) {
	slow := newManifest()
	slow.Cells[0].Seconds = 2
	for flag, expected := range map[string]int{"1%": 0, "seconds=50%": 1, "seconds=1": 0} {
		tolerances, err := ParseTolerances([]string{flag})
		if actual := Compare(newManifest(), slow, tolerances).Regressions; err != nil || actual != expected {
			t.Errorf("%s gives %d regressions: %v", flag, actual, err)
		}
	}
}

func TestPrunable(t *testing.T) {
	writing, abandoned := t.TempDir(), t.TempDir()
	if err := os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*abandonedAfter)); err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, r := range Prunable([]Run{
		{Version: "pinned", Status: result.Complete, Pinned: true},
		{Version: "damaged", Status: result.Corrupt},
		{Version: "old and failed", Status: result.Failed},
		{Version: "other profile", Status: result.Complete, Profile: "quick"},
		{Version: "old", Status: result.Complete},
		{Version: "last complete", Status: result.Complete},
		{Version: "failed since", Status: result.Failed},
		{Version: "abandoned", Status: result.Incomplete, Dir: abandoned},
		{Version: "writing", Status: result.Incomplete, Dir: writing},
	}, 1) {
		actual = append(actual, r.Version)
	}
	if !slices.Equal(actual, []string{"old and failed", "old", "abandoned"}) {
		t.Errorf("got %q", actual)
	}
}

func encodeBaseline(t testing.TB, m *result.Manifest) []byte {
	var b bytes.Buffer
	if err := result.WriteJSON(&b, Baseline{Format: BaselineFormat, Run: *m}); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestPruneKeepsARunPinnedSinceTheListing(t *testing.T) {
	out, m := t.TempDir(), newManifest()
	m.Version = "20260101-000000-000"
	dir := filepath.Join(out, m.Name, m.Version)
	for _, d := range []string{dir, filepath.Join(out, baselinesDir)} {
		if err := os.MkdirAll(d, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	runs, err := Runs(t.Context(), out)
	// With a byte order mark, as an editor on Windows may leave it.
	if err != nil || len(runs) != 1 || os.WriteFile(BaselinePath(out, m.Name, ""), append([]byte("\ufeff"), encodeBaseline(t, m)...), 0o666) != nil {
		t.Fatal(runs, err)
	}
	err = Prune(t.Context(), out, runs)
	if _, gone := os.Stat(dir); err != nil || gone != nil {
		t.Error(err, gone)
	}
}

// FuzzBaseline expects whatever can be read to equal itself, and to be shown in every form.
func FuzzBaseline(f *testing.F) {
	run := newManifest(result.Metric{Stage: "score", Name: "rmse", Better: "lower", Mean: 0.5, Leak: true})
	run.Config, run.Tolerance, run.Data = "name: gas\n", map[string]string{"rmse": "2%"}, []result.Data{{Name: "a.csv", Checksum: "sha256:00"}}
	f.Add(encodeBaseline(f, run))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := parseBaseline(data)
		if err != nil {
			return
		}
		if c := Compare(&b.Run, &b.Run, nil); c.Regressions > 0 || len(c.Changes) > 0 {
			t.Errorf("it differs from itself:\n%s", c)
		}
		both := []*Comparison{Compare(&b.Run, run, nil), Compare(run, &b.Run, nil)}
		var junit bytes.Buffer
		if err := WriteJUnit(&junit, both, nil); err != nil || xml.Unmarshal(junit.Bytes(), new(any)) != nil || both[0].Markdown() == "" {
			t.Errorf("%v\n%s", err, &junit)
		}
		buildTrends([]*result.Manifest{run, &b.Run}, "")
	})
}
