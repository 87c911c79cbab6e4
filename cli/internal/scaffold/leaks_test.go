package scaffold

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"assay/runner"
	"assay/runner/config"
	"assay/table/file"
)

func TestRolesFollowTheValues(t *testing.T) {
	for _, c := range []struct {
		file, target, oldHeader, newHeader string
		expected                           []string
	}{
		{"DEPTH_MD.csv", "y", "", "", []string{"order: DEPTH_MD", "by: block"}},
		{"DEPTH_MD.csv", "y", "DEPTH_MD", "From", []string{"order: From", "by: block"}},
		{"DHID.csv", "y", "", "", []string{"group: DHID", "by: group"}},
		{"DHID.csv", "y", "DHID", "depth", []string{"group: depth", "by: group"}},
		{"merged.xlsx", "gas", "", "", []string{"by: group"}},
		{"year-month-day.csv", "GWETROOT", "", "", []string{"YEAR, MO, DY form a date", "by: time"}},
		{"year-month-day.csv", "GWETROOT", "YEAR,MO,DY", "年,月,日", []string{"年, 月, 日 form a date", "by: time"}},
		{"twice.csv", "y", "", "", []string{"by: random"}},
		{"rounded.csv", "gas_m3_t", "", "", []string{"drop: [gas_scf_ton]"}},
		{"counts.csv", "fractures", "", "", []string{"task: regression"}},
		{"codes.csv", "lith_code", "", "", []string{"task: classification"}},
	} {
		content, err := os.ReadFile(filepath.Join("testdata", c.file))
		if err != nil {
			t.Fatal(err)
		}
		directory := t.TempDir()
		path := filepath.Join(directory, c.file)
		if err := os.WriteFile(path, []byte(strings.Replace(string(content), c.oldHeader, c.newHeader, 1)), 0o666); err != nil {
			t.Fatal(err)
		}
		text, _, err := Write(t.Context(), Request{Paths: []string{path}, Dir: directory, Target: c.target, Reading: &config.Node{Kind: config.Mapping}})
		for _, expected := range c.expected {
			if err != nil || !strings.Contains(text, expected) {
				t.Errorf("%s %s: expected %q, got error %v:\n%s", c.file, c.newHeader, expected, err, text)
			}
		}
	}
}

func drawNormal(seed, i int) float64 {
	return rand.New(rand.NewPCG(uint64(seed), uint64(i))).NormFloat64()
}

// generateWalk returns a random walk.
func generateWalk(seed int) generateValue {
	value := 0.0
	return func(i int) any {
		value += drawNormal(seed, i)
		return fmt.Sprintf("%.2f", value)
	}
}

// generateOffsets returns noise around a random offset for each key.
func generateOffsets(seed int, key func(int) int, noise float64) generateValue {
	return func(i int) any { return fmt.Sprintf("%.3f", drawNormal(seed, key(i))+noise*drawNormal(-seed, i)) }
}

// In these tables the target is independent of the features, but a random split would score well.
func TestNoSkillWithNothingToLearn(t *testing.T) {
	t.Setenv("ASSAY_CACHE", t.TempDir())
	walks := func(extra columns) columns {
		extra["a"], extra["b"], extra["c"], extra["y"] = generateWalk(1), generateWalk(2), generateWalk(3), generateWalk(4)
		return extra
	}
	offsets := func(key func(int) int, noise float64, extra columns) columns {
		for j, name := range []string{"a", "b", "c", "d", "y"} {
			extra[name] = generateOffsets(j+1, key, noise)
		}
		return extra
	}
	interleaved := func(i int) int { return i % 30 }
	date := func(i int) time.Time { return time.Date(2011, 10, 1+i, 0, 0, 0, 0, time.UTC) }
	for name, c := range map[string]struct {
		columns  columns
		expected string
	}{
		"file order":   {walks(columns{}), "by: block"},
		"serial dates": {walks(columns{"q": formatInts("%d", func(i int) int { return 41000 + i })}), "by: time"},
		"day of year": {walks(columns{
			"p": formatInts("%d", func(i int) int { return date(i).Year() }), "q": formatInts("%d", func(i int) int { return date(i).YearDay() }),
		}), "by: time"},
		"months":     {walks(columns{"q": func(i int) any { return fmt.Sprintf("%d-%02d", 2000+i/12, 1+i%12) }}), "by: time"},
		"groups":     {offsets(interleaved, 0.3, columns{"q": formatInts("T%d", interleaved)}), "by: group"},
		"replicates": {offsets(divideBy(3), 0.02, columns{}), "by: random"},
	} {
		t.Run(name, func(t *testing.T) {
			text, directory, err := example{rows: 240, columns: c.columns}.writeConfig(t)
			if err != nil || !strings.Contains(text, c.expected) {
				t.Fatalf("expected %q, got error %v:\n%s", c.expected, err, text)
			}
			if score := findBestScore(t, runConfig(t, text, directory), "r2"); score > 0.2 || math.IsInf(score, 0) {
				t.Errorf("best r2 is %.2f, expected no skill:\n%s", score, text)
			}
		})
	}
}

func TestSiteThatFixesTheClassIsTheGroup(t *testing.T) {
	site := func(i int) int { return i % 15 }
	text, _, err := example{rows: 120, columns: columns{
		"Date": func(i int) any {
			return time.Date(2020, time.Month(1+i/15), 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		},
		"Location": func(i int) any { return string(rune('a'+site(i))) + " creek" },
		"Site":     formatInts("S%02d", site),
		"a":        generateOffsets(1, site, 0.5),
		"y":        func(i int) any { return []string{"karst", "sandstone", "surface"}[site(i)%3] },
	}}.writeConfig(t)
	for _, expected := range []string{"group: Site", "by: group", "drop: [Location]"} {
		if err != nil || !strings.Contains(text, expected) {
			t.Errorf("expected %q, got error %v:\n%s", expected, err, text)
		}
	}
}

// findBestScore returns the highest mean of a metric over the run's cells, or -Inf.
func findBestScore(t *testing.T, run *runner.Outcome, metric string) float64 {
	t.Helper()
	paths := []string{filepath.Join(run.Dir, "summary.csv")}
	summary, _, err := file.ReadAll(t.Context(), paths, file.Options{})
	if err != nil {
		t.Fatal(err)
	}
	best := math.Inf(-1)
	for row, mean := range summary.Column("mean").Values {
		if summary.Column("metric").String(row) == metric {
			best = max(best, mean)
		}
	}
	return best
}
