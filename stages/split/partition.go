package split

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"assay/internal/suggest"
	"assay/learn"
	"assay/learn/fold"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
	"assay/table/audit"
	"assay/table/date"
)

// partitioner computes one split. Only the rows that have a target are divided, and row
// indices refer to those unless they are called positions.
type partitioner struct {
	*Split
	dataset *table.Dataset
	// positions holds each row's position in the dataset.
	positions []int
	rows      fold.Rows
	roles     []table.RowRole
	// key is the column that the method divides by, if it has one.
	key    *table.Column
	report *audit.Report
	// slidingStart is the order after which a sliding training period begins.
	slidingStart float64
}

func newPartitioner(s *Split, d *table.Dataset, report *audit.Report) (*partitioner, error) {
	p := &partitioner{Split: s, dataset: d, report: report, positions: d.Where(table.Labelled)}
	p.rows.N, p.roles = len(p.positions), make([]table.RowRole, len(p.positions))
	if p.rows.N < 2 {
		return nil, table.Errorf("a split needs at least 2 rows with a target, but there are %d", p.rows.N)
	}
	if d.Task == table.Classification && d.Column(d.Target) != nil {
		p.rows.Class, _ = d.Classes(p.positions, nil)
	}
	p.rows.Group, p.rows.Order = d.GroupAndOrder(p.positions)
	// The other methods keep their own boundaries, and purgeCopies handles the copies across them.
	if report.Copies != nil && d.Partition.By == "random" {
		p.rows.Cluster = learn.Take(report.Copies.Cluster, p.positions)
	}
	if d.Partition.By == "position" && d.Group+d.Order == "" && report.Series != nil {
		d.Partition.FileOrder = true // So that inner folds are not random.
	}
	switch d.Partition.By {
	case "group":
		p.key = d.Column(d.Group)
	case "block", "time":
		p.key = d.Column(d.Order)
		if d.Partition.FileOrder {
			p.key = table.RowIDs(d.Rows)
		}
		if p.key.Kind == table.Text {
			return nil, table.Errorf("the order column %q holds text, but a split by %s needs numbers or dates", d.Order, d.Partition.By)
		}
	default:
		return p, nil
	}
	for _, r := range p.positions {
		if p.key.Missing(r) {
			return nil, table.Errorf("column %q is missing in row %d, so a split by %s cannot assign that row; fill it in, or remove such rows with a filter stage",
				p.key.Name, d.Rows[r].ID, d.Partition.By)
		}
	}
	return p, nil
}

func (p *partitioner) assignRole(role table.RowRole, rows []int) {
	for _, i := range rows {
		p.roles[i] = role
	}
}

// selectTestRows marks the test rows of fold k.
func (p *partitioner) selectTestRows(env *stage.Env, k int) error {
	var err error
	switch {
	case p.K > 0 && p.TestFrom == "" && p.Test == "":
		err = p.selectFold(env, k)
	case p.TestFrom != "":
		err = p.selectFromValue()
	case p.TestGroups != nil:
		err = p.selectNamedGroups()
	default:
		err = p.selectBySize(env)
	}
	if err != nil {
		return err
	}
	for _, partition := range []struct {
		role table.RowRole
		name string
	}{{table.Labelled, "training"}, {table.Test, "test"}} {
		if !slices.Contains(p.roles, partition.role) {
			return table.Errorf("the split leaves no %s rows: %s", partition.name, p.describeKeyRange())
		}
	}
	if p.K > 0 && (p.TestFrom != "" || p.Test != "") {
		return p.divideTestPeriod(k)
	}
	return nil
}

// describeKeyRange describes the key column, to explain an empty partition.
func (p *partitioner) describeKeyRange() string {
	if p.dataset.Partition.By == "group" {
		return "test_groups names every value of " + strconv.Quote(p.key.Name)
	}
	value := func(a, b int) int { return cmp.Compare(p.key.Values[a], p.key.Values[b]) }
	return strconv.Quote(p.key.Name) + " runs from " + p.key.String(slices.MinFunc(p.positions, value)) + " to " + p.key.String(slices.MaxFunc(p.positions, value))
}

func (p *partitioner) selectFold(env *stage.Env, k int) error {
	by, first := p.dataset.Partition.By, 0
	if by == "time" {
		first = 1 // The first range has nothing earlier to learn from.
	}
	folds := fold.Split(p.rows, by, p.dataset.Partition.Block, p.K+first, env.Rand())
	if len(folds) < p.K+first {
		return stage.Errorf("folds", "a split by %s can make only %d of the %d folds from these %d rows; ask for fewer, or divide another way",
			by, len(folds)-first, p.K, p.rows.N)
	}
	p.assignRole(table.Test, folds[k+first])
	if by == "time" {
		p.assignRole(table.Excluded, slices.Concat(folds[k+first+1:]...))
	}
	return nil
}

func (p *partitioner) selectFromValue() error {
	cut, err := config.ParseNumber(p.TestFrom)
	ok := err == nil
	if p.key.Kind == table.Time {
		cut, ok = date.Literal(p.TestFrom)
	}
	if !ok {
		return stage.Errorf("test_from", "%q is not a value that column %q could have, such as %s", p.TestFrom, p.key.Name, p.key.String(p.positions[0]))
	}
	for i, order := range p.rows.Order {
		if order >= cut {
			p.roles[i] = table.Test
		}
	}
	return nil
}

func (p *partitioner) selectNamedGroups() error {
	groups := fold.Runs(p.rows.Group)
	names := make([]string, len(groups))
	for g, rows := range groups {
		names[g] = p.key.String(p.positions[rows[0]])
	}
	for i, name := range p.TestGroups {
		g := slices.Index(names, name)
		if number, err := config.ParseNumber(name); g < 0 && err == nil && p.key.Kind == table.Number {
			g = slices.IndexFunc(groups, func(rows []int) bool { return p.rows.Group[rows[0]] == number })
		}
		if g < 0 {
			return stage.Errorf("test_groups."+strconv.Itoa(i), "no row with a target has %q in column %q%s", name, p.key.Name, suggest.Hint(name, names))
		}
		p.assignRole(table.Test, groups[g])
	}
	return nil
}

func (p *partitioner) selectBySize(env *stage.Env) error {
	by, n, unit := p.dataset.Partition.By, p.rows.N, "rows with a target"
	var units [][]int
	if by == "group" {
		units = fold.Runs(p.rows.Group)
		n, unit = len(units), "groups"
	} else if p.dataset.Partition.Block > 0 {
		units = p.rows.Blocks(p.dataset.Partition.Block)
		n, unit = len(units), "blocks"
	}
	test, err := p.computeTestSize(n, unit)
	switch {
	case err != nil:
		return err
	case by == "group":
		fold.Shuffle(units, env.Rand())
		p.assignRole(table.Test, slices.Concat(units[:test]...))
	case units != nil:
		p.assignRole(table.Test, fold.SampleEvenly(units, test))
	case by == "position":
		p.assignRole(table.Test, fold.Sequence(n)[n-test:])
	case by == "random":
		// The training partition is the one drawn, so that it has every class.
		p.assignRole(table.Test, fold.Sequence(n))
		p.assignRole(table.Labelled, p.rows.SampleClusters(n-test, env.Rand()))
	default:
		p.assignRole(table.Test, p.rows.SelectLatest(test))
	}
	return nil
}

// computeTestSize returns how many of n rows, groups or blocks to test on.
func (p *partitioner) computeTestSize(n int, unit string) (int, error) {
	if n < 2 {
		return 0, table.Errorf("a split by %s needs at least 2 %s, but column %q gives 1", p.dataset.Partition.By, unit, p.key.Name)
	}
	path, amount := "test", cmp.Or(p.Test, "25%")
	if p.Train != "" {
		path, amount = "train", p.Train
	}
	size := amount.resolveCount(n, 1)
	if fraction, isFraction, _ := amount.parse(); isFraction && fraction == 0.5 && unit == "blocks" {
		return n / 2, nil // Every second block, whichever partition was named.
	} else if isFraction {
		size = min(size, n-1)
	}
	if size >= n {
		return 0, stage.Errorf(path, "%s leaves the other partition empty: there are %d %s", amount, n, unit)
	}
	if p.Train != "" {
		return n - size, nil
	}
	return size, nil
}

// hideLabels draws from a stream of its own, so that it moves no test row.
func (p *partitioner) hideLabels(env *stage.Env, k int) error {
	if p.Labelled == "" {
		return nil
	}
	var train []int
	classes := map[float64]bool{}
	for i, role := range p.roles {
		if role == table.Labelled {
			train = append(train, i)
			if p.rows.Class != nil {
				classes[p.rows.Class[i]] = true
			}
		}
	}
	n := p.Labelled.resolveCount(len(train), max(len(classes), 1))
	if n > len(train) {
		return stage.Errorf("labelled", "%d is more than the %d training rows that have a target", n, len(train))
	}
	if n < len(classes) {
		env.Notef("There are fewer labelled rows than classes, so the smallest classes have none.")
	}
	kept := fold.Rows{N: len(train), Class: learn.Take(p.rows.Class, train)}.Sample(n, env.Sub(k).Rand())
	p.assignRole(table.Unlabelled, train)
	p.assignRole(table.Labelled, learn.Take(train, kept))
	return nil
}

// buildDataset returns the dataset with its rows' new roles.
func (p *partitioner) buildDataset(env *stage.Env) *table.Dataset {
	d := p.dataset
	unlabelledRows := d.Where(table.Unlabelled)
	d.Rows = slices.Clone(d.Rows)
	for i, r := range p.positions {
		d.Rows[r].Role = p.roles[i]
		if p.report.Copies != nil {
			d.Rows[r].Cluster = p.report.Copies.Cluster[r]
		}
	}
	if d.Forecast != nil && d.Partition.By == "time" {
		return p.excludeOutsideTrainingPeriod(unlabelledRows)
	}
	if p.key != nil && len(unlabelledRows) > 0 {
		isTestKey := p.newTestKeyMatcher()
		for _, r := range unlabelledRows {
			if isTestKey(p.key.Values[r]) {
				d.Rows[r].Role = table.Excluded
				env.Notef("Rows with a missing target that lie in a test group, block or period are not training rows, so that nothing is learnt from them.")
			}
		}
	}
	if p.Sliding > 0 {
		d = d.ExcludeBefore(p.slidingStart)
	}
	if slices.ContainsFunc(d.Rows, func(r table.Row) bool { return r.Role == table.Excluded }) {
		return d.Take(slices.DeleteFunc(fold.Sequence(d.Len()), func(r int) bool { return d.Rows[r].Role == table.Excluded && !isContextRow(d, r) }))
	}
	return d
}

// isContextRow reports whether an excluded row stays in the table. A test well keeps its rows that have
// no target, so that a stage that reads neighbours receives the well as it would in predict.
func isContextRow(d *table.Dataset, row int) bool {
	return (d.Partition.By == "group" || d.Partition.By == "block") && d.Column(d.Target).Missing(row)
}

// collectTestKeys returns the set of keys that the test rows have, and its minimum and maximum.
func (p *partitioner) collectTestKeys(keys []float64) (set map[float64]bool, lo, hi float64) {
	set, lo, hi = map[float64]bool{}, math.Inf(1), math.Inf(-1)
	for i, key := range keys {
		if p.roles[i] == table.Test && !math.IsNaN(key) {
			set[key], lo, hi = true, min(lo, key), max(hi, key)
		}
	}
	return set, lo, hi
}

// newTestKeyMatcher returns a test for a value of the key column.
func (p *partitioner) newTestKeyMatcher() func(float64) bool {
	keys, length := learn.Take(p.key.Values, p.positions), p.dataset.Partition.Block
	if length > 0 {
		for i, key := range keys {
			keys[i] = fold.BlockIndex(key, length)
		}
	}
	set, lo, hi := p.collectTestKeys(keys)
	switch {
	case p.dataset.Partition.By == "group":
		return func(key float64) bool { return set[key] }
	case length > 0:
		return func(key float64) bool { return set[fold.BlockIndex(key, length)] }
	case p.K > 0 && p.dataset.Partition.By == "block":
		return func(key float64) bool { return lo <= key && key <= hi }
	}
	return func(key float64) bool { return key >= lo }
}
