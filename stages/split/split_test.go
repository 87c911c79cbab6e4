package split

import (
	"fmt"
	"strings"
	"testing"

	"assay/runner/stage"
	"assay/runner/stage/stagetest"
	"assay/stages/internal/fixture"
	"assay/table"
)

func runSplit(t *testing.T, options string, d *table.Dataset, seed uint64, k int) (*table.Dataset, *stage.Report, error) {
	s, err := stagetest.Decode[any]("{use: split, " + options + "}")
	if err != nil {
		return nil, nil, err
	}
	report := &stage.Report{}
	out, err := s.(*Split).Split(stage.NewEnv(t.Context(), seed, report), d, k)
	return out, report, err
}

// formatRoles spells each row's role by its first letter, or "-" if it was left out.
func formatRoles(t *testing.T, options string, d *table.Dataset, seed uint64, k int) string {
	t.Helper()
	out, _, err := runSplit(t, options, d, seed, k)
	if err != nil {
		t.Fatalf("%s: %v", options, err)
	}
	roles := []byte(strings.Repeat("-", d.Len()))
	for _, row := range out.Rows {
		roles[row.ID-1] = row.Role.String()[0]
	}
	return string(roles)
}

// newDataset has 12 rows in 4 wells, 5 m and one day apart. The target is missing where y has a space.
func newDataset(t *testing.T, roles, y string) *table.Dataset {
	text := "x,y,well,depth,date"
	for i, class := range y {
		text += fmt.Sprintf(";%d,%s,%c,%d,2020-01-%02d", i%9, strings.TrimSpace(string(class)), 'A'+i/3, 5*i, i+1)
	}
	return fixture.AssignRoles(t, "target: y, features: [x], "+roles, fixture.ParseTable(text))
}

const classLetters = "aabaabaabaac"

func TestSplitMethods(t *testing.T) {
	for _, c := range []struct {
		roles, y, options string
		fold              int
		expected          string
	}{
		{"", classLetters, "by: position", 0, "lllllllllttt"},
		{"", "a baabaabaa ", "by: position, train: 7", 0, "lulllllltttu"},
		{"", classLetters, "by: position, folds: 3", 1, "llllttttllll"},
		{"order: depth", classLetters, "block: 10, test: 0.5", 0, "llttllttlltt"},
		{"order: depth", classLetters, "block: 20, train: 50%", 0, "llllttttllll"},
		{"order: depth", "a  aabaabaac", "block: 10, test: 0.5", 0, "luetllttlltt"},
		{"order: depth", classLetters, "block: 10, folds: 3", 2, "llllttlllltt"},
		{"order: depth", classLetters, "", 0, "lllllllllttt"},
		{"order: date", classLetters, "block: 4, test: 0.5", 0, "llttttlllltt"},
		{"order: date", "a baabaaba c", "test_from: 2020-01-09", 0, "lulllllltt-t"},
		{"order: date", classLetters, "test_from: 2020/1/12", 0, "lllllllllllt"},
		{"order: depth", classLetters, "test_from: 42.5", 0, "lllllllllttt"},
		{"order: date", classLetters, "by: time, folds: 3", 1, "llllllttt---"},
		{"order: x", classLetters, "by: time, test: 2", 0, "lllllllttlll"},
		{"group: well", "aaba baabaac", "test_groups: [B, D]", 0, "llltetlllttt"},
	} {
		if actual := formatRoles(t, c.options, newDataset(t, c.roles, c.y), 1, c.fold); actual != c.expected {
			t.Errorf("%s, %s: got %s, expected %s", c.roles, c.options, actual, c.expected)
		}
	}
}

func TestSplitDraws(t *testing.T) {
	plain, wells := newDataset(t, "", classLetters), newDataset(t, "group: well", classLetters)
	distinct := map[string]bool{}
	for seed := range uint64(50) {
		full := formatRoles(t, "test: 4", plain, seed, 0)
		distinct[full] = true
		if strings.Count(full, "t") != 4 || full[11] != 'l' || formatRoles(t, "test: 4, labelled: 100%", plain, seed, 0) != full {
			t.Fatalf("seed %d: %s", seed, full)
		}
		few, more := formatRoles(t, "test: 4, labelled: 5%", plain, seed, 0), formatRoles(t, "test: 4, labelled: 6", plain, seed, 0)
		kept := map[byte]bool{}
		for i := range few {
			if few[i] == 'l' {
				kept[classLetters[i]] = more[i] == 'l'
			}
		}
		if strings.ReplaceAll(few, "u", "l") != full || strings.Count(few, "l") != 3 || strings.Count(more, "l") != 6 || !kept['a'] || !kept['b'] || !kept['c'] {
			t.Fatalf("seed %d: %s, %s and %s", seed, full, few, more)
		}
		if actual := formatRoles(t, "", wells, seed, 0); strings.Index(actual, "ttt")%3 != 0 || strings.Count(actual, "t") != 3 {
			t.Fatalf("seed %d cuts a group: %s", seed, actual)
		}
	}
	if len(distinct) < 25 || len(plain.Where(table.Labelled)) != 12 {
		t.Errorf("50 seeds give %d splits, or the input changed", len(distinct))
	}
}

func TestSplitMarksAndMetrics(t *testing.T) {
	for _, c := range [][3]string{
		{"", "by: random", ""},
		{"group: well", "by: random", "a random split puts rows of one well in both train and test"},
		{"order: depth", "by: random", "a random split puts neighbours in depth in both train and test"},
		{"group: well", "by: position, test: 3", ""},
		{"group: well", "by: position, test: 4", "a split by position puts rows related by well in both train and test"},
		{"group: well, order: date", "by: position, test: 4", ""},
		{"order: x", "by: position", "a split by position puts rows related by x in both train and test"},
	} {
		out, _, err := runSplit(t, c[1], newDataset(t, c[0], classLetters), 1, 0)
		if err != nil {
			t.Fatal(err)
		}
		fixture.AssertEqual(t, out.Leaks, c[2])
	}
	out, report, _ := runSplit(t, "by: position, test: 4, labelled: 5", newDataset(t, "", classLetters), 1, 0)
	fixture.AssertEqual(t, fmt.Sprint(report.Metrics, len(report.Notes)), "[{train_rows 8} {labelled_rows 5} {test_rows 4} {duplicate_rows 3}] 1")
	fixture.AssertEqual(t, fixture.FormatTable(out, "y"), "y;a;a;b;a;a;b;a;a;b;a;a;c")
	if _, _, err := runSplit(t, "", out, 1, 0); err == nil {
		t.Error("split rows are split again")
	}
}

func TestSplitRejectsInvalidOptions(t *testing.T) {
	for _, c := range [][3]string{
		{"", "train: 12", "leaves the other partition empty: there are 12 rows"},
		{"", "test: 2.5", "neither a count"},
		{"", "test: 100%", "no rows for the other partition"},
		{"", "train: 5, folds: 3", "`train` already determines"},
		{"", "by: group", "needs a group column"},
		{"", "by: random, block: 10", "belongs to `by: block`"},
		{"", "labelled: 10", "more than the 9 training rows"},
		{"group: well", "folds: 5", "only 4 of the 5 folds"},
		{"group: well", "test_groups: [A, E]", `"E" in column "well"`},
		{"group: well", "test_groups: [A, B, C, D]", "no training rows"},
		{"order: depth", "block: 1000", "at least 2 blocks"},
		{"order: date", "test_from: 2021-01-01", `no test rows: "date" runs from 2020-01-01 to 2020-01-12`},
		{"order: date", "test_from: 03/01/2020", "such as 2020-01-01"},
	} {
		if _, _, err := runSplit(t, c[1], newDataset(t, c[0], classLetters), 1, 0); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, expected %q", c[1], err, c[2])
		}
	}
}
