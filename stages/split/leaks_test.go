package split

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testfiles"
	"assay/learn/fold"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
	"assay/table/file"
)

// generateDataset has 300 rows of a, b, c and the target y. Each column holds the values of its own
// process, to which extra columns are added.
func generateDataset(t *testing.T, roles string, next func(rng *rand.Rand, previous float64, i int) float64, extra ...*table.Column) *table.Dataset {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"a", "b", "c", "y"} {
		values, previous := make([]float64, 300), 0.0
		for i := range values {
			previous = next(rng, previous, i)
			values[i] = previous
		}
		extra = append(extra, table.Numbers(name, values))
	}
	return fixture.AssignRoles(t, "target: y, "+roles, table.NewDataset(table.New(extra...)))
}

func drawIndependent(rng *rand.Rand, _ float64, _ int) float64 { return rng.NormFloat64() }

func drawWalk(rng *rand.Rand, previous float64, _ int) float64 { return previous + rng.NormFloat64() }

func mustSplit(t *testing.T, options string, d *table.Dataset) *table.Dataset {
	t.Helper()
	out, _, err := runSplit(t, options, d, 1, 1)
	if err != nil {
		t.Fatalf("%s: %v", options, err)
	}
	return out
}

func TestAuditSetsTheLeakMark(t *testing.T) {
	holes := make([]string, 300)
	for i := range holes {
		holes[i] = fmt.Sprint("H", i/30)
	}
	grouped := generateDataset(t, "features: [a, b]", func(rng *rand.Rand, previous float64, i int) float64 {
		if i%30 == 0 {
			return 20 * rng.NormFloat64()
		}
		return previous + rng.NormFloat64()
	}, table.Strings("k", holes))
	series, independent := generateDataset(t, "", drawWalk), generateDataset(t, "", drawIndependent)
	ordered := generateDataset(t, "order: k", drawWalk, table.Ordinals("k", 300))
	rounded := table.Numbers("k", slices.Clone(independent.Column("y").Values))
	for i, v := range rounded.Values {
		rounded.Values[i] = float64(int(100 + 32*v))
	}
	for _, c := range []struct {
		dataset           *table.Dataset
		options, expected string
	}{
		{independent, "", ""},
		{series, "", "the rows are a series in file order"},
		{series, "independent: true", ""},
		{series, "by: block, folds: 5", ""},
		{series, "by: position", ""},
		{ordered, "block: 2", "hold out longer blocks"},
		{ordered, "block: 50", ""},
		{grouped, "folds: 3", "k has 10 groups"},
		{grouped, "by: position, test: 60", ""},
		{generateDataset(t, "features: [a, k]", drawIndependent, rounded), "independent: true", "a feature is a copy of the target: k"},
		{generateDataset(t, "features: [a]", drawIndependent, rounded), "", ""},
	} {
		leaks := strings.Join(mustSplit(t, c.options, c.dataset).Leaks, "\n")
		if !strings.Contains(leaks, c.expected) || c.expected == "" && leaks != "" {
			t.Errorf("%q: got the mark %q, expected %q", c.options, leaks, c.expected)
		}
	}
}

func TestCopiesStayInOnePartition(t *testing.T) {
	original := generateDataset(t, "", drawIndependent)
	twice := fixture.AssignRoles(t, "target: y", table.NewDataset(original.Table.Take(slices.Concat(fold.Sequence(300), fold.Sequence(300)))))
	countShared := func(d *table.Dataset, heldOut, others []int) (count int) {
		for _, row := range heldOut {
			if slices.ContainsFunc(others, func(other int) bool { return other != row && d.Rows[other].ID%300 == d.Rows[row].ID%300 }) {
				count++
			}
		}
		return count
	}
	for _, options := range []string{"", "folds: 4", "by: position", "by: block, folds: 5", "independent: true"} {
		out := mustSplit(t, options, twice)
		sharedCount := countShared(out, out.Where(table.Test), out.Where(table.Labelled))
		if (sharedCount > 0) != (options == "independent: true") || out.Leaks != nil {
			t.Errorf("%q: %d test rows have a copy in training, and the mark is %q", options, sharedCount, out.Leaks)
		}
	}
	train := mustSplit(t, "", twice).Training().Dataset
	examples, err := stage.NewExamples(train, &Split{})
	if err != nil {
		t.Fatal(err)
	}
	folds, err := crossval.Split(stage.NewEnv(t.Context(), 1, nil), examples, 5)
	if err != nil {
		t.Fatal(err)
	}
	for _, rows := range folds {
		if count := countShared(train, rows, rows); count != len(rows) {
			t.Errorf("only %d of the %d rows of an inner fold have their copy in it", count, len(rows))
		}
	}
}

func TestGroupUnderTwoNames(t *testing.T) {
	wells := make([]string, 330)
	for i := range wells {
		wells[i] = fmt.Sprint("W", i/30)
	}
	// W10 repeats W0.
	rows := generateDataset(t, "", drawIndependent).Table.Take(slices.Concat(fold.Sequence(300), fold.Sequence(30)))
	d := fixture.AssignRoles(t, "target: y, group: well", table.NewDataset(table.New(append(rows.Columns, table.Strings("well", wells))...)))
	fixture.AssertEqual(t, fmt.Sprint(len(mustSplit(t, "test_groups: [W0, W1, W2]", d).Where(table.Labelled))), "210")
}

func TestOverlappingWindows(t *testing.T) {
	d := generateDataset(t, "order: k", drawIndependent, table.Ordinals("k", 300))
	d = d.With(table.Derived{Column: d.Column("a").Renamed("a_mean"), From: []string{"a"}, Extent: table.Extent{Earliest: -29}})
	d.Offsets.Order = "k"
	for _, options := range []string{"block: 1, folds: 5", "block: 7, folds: 5"} {
		if leaks := mustSplit(t, options, d).Leaks; len(leaks) != 1 || !strings.Contains(leaks[0], "windows") {
			t.Errorf("%q: got the mark %q", options, leaks)
		}
	}
	// The second of five folds tests rows 61 to 120, so 29 rows on each side are left out.
	expected := strings.Repeat("l", 31) + strings.Repeat("-", 29) + strings.Repeat("t", 60) + strings.Repeat("-", 29) + strings.Repeat("l", 151)
	fixture.AssertEqual(t, formatRoles(t, "folds: 5", d, 1, 1), expected)
	fixture.AssertEqual(t, formatRoles(t, "folds: 5, gap: 29", generateDataset(t, "order: k", drawWalk, table.Ordinals("k", 300)), 1, 1), expected)
	if out := mustSplit(t, "by: time", d); out.Len() != 300 || out.Leaks != nil {
		t.Errorf("a split by time keeps %d rows, with the mark %q", out.Len(), out.Leaks)
	}
	d.Offsets.HasMixedOrders = true
	if leaks := mustSplit(t, "folds: 5", d).Leaks; len(leaks) != 1 || !strings.Contains(leaks[0], "more than one order") {
		t.Errorf("mixed orders: got the mark %q", leaks)
	}
}

func TestPublicTables(t *testing.T) {
	check := func(path, roles string, options file.Options, isMarked bool) {
		data, _, err := file.Read(t.Context(), path, path, options)
		if err != nil {
			t.Fatal(err)
		}
		d := fixture.AssignRoles(t, roles, table.NewDataset(data))
		if leaks := mustSplit(t, "", d).Leaks; (leaks != nil) != isMarked {
			t.Errorf("%s: got the mark %q", path, leaks)
		}
		// The same rows, sorted by the target, are no less independent.
		if sorted := d.Take(slices.Concat(fold.Runs(d.Column(d.Target).Values)...)); !isMarked && mustSplit(t, "", sorted).Leaks != nil {
			t.Errorf("%s, sorted: got the mark %q", path, mustSplit(t, "", sorted).Leaks)
		}
	}
	check(testfiles.Require(t, "data/nursery.data"), "target: classification", file.Options{}, false)
	check(testfiles.Require(t, "data/sonic.zip"), "target: DTC", file.Options{Member: "train.csv"}, true)
	directory := filepath.Dir(testfiles.Require(t, "data/suite/abalone.csv"))
	entries, err := os.ReadDir(directory)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		check(filepath.Join(directory, entry.Name()), "target: target, drop: [fold]", file.Options{}, false)
	}
}
