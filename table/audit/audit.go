// Package audit finds, from the values of a table and never from its column names, what would
// make a random split leak: series, groups, copies of rows and copies of the target.
//
// Statistical tests run on a bounded sample, so the cost is linear in the rows, apart from
// sorting. No result depends on a random seed. docs/methods/audit.md gives the criteria.
package audit

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"weak"

	"assay/internal/par"
	"assay/learn"
	"assay/table"
)

const (
	// minRows is the fewest rows on which a coincidence can be told from a relation.
	minRows = 20
	// maxSampleRows and maxSignals bound the rows and the columns of one statistical test.
	maxSampleRows = 20_000
	maxSignals    = 32
)

// Report holds the findings for the rows that have a target. A nil field means no finding.
// Row indices are positions in the audited dataset.
type Report struct {
	// Identifiers lists the columns that only name or number the rows.
	Identifiers []string
	// TargetCopies lists the columns that repeat the target, or a monotone function of it,
	// although their lineage does not show it.
	TargetCopies []string
	Copies       *Copies
	Group        *Group
	Order        *Order
	Series       *Series
}

// auditor holds the state of one audit.
type auditor struct {
	dataset *table.Dataset
	// rows are those that have a target. distinctRows has only the first of each cluster of copies.
	rows, distinctRows []int
	// target is nil if the dataset has none.
	target *profile
	// columns holds the columns other than the target, its relatives and its copies.
	columns []*profile
}

// Run audits a dataset that is not yet split. It takes the dataset's group and order roles as
// given, and searches for those that are not assigned. The dataset need not have a target.
func Run(ctx context.Context, d *table.Dataset) (*Report, error) {
	a, report := &auditor{dataset: d, rows: d.Where(table.Labelled)}, &Report{}
	if len(a.rows) == 0 {
		return report, nil
	}
	report.TargetCopies = findTargetCopies(d, a.rows)
	err := a.buildProfiles(ctx, report.TargetCopies)
	if err != nil {
		return nil, err
	}
	if report.Copies, err = a.findCopies(ctx); err != nil {
		return nil, err
	}
	a.distinctRows = a.rows
	if copies := report.Copies; copies != nil {
		a.distinctRows = slices.DeleteFunc(slices.Clone(a.rows), func(row int) bool {
			return copies.Cluster[row] != 0 && copies.Cluster[row] != d.Rows[row].ID
		})
	}
	report.Order = a.findStatedOrder()
	report.Group = a.findGroup(ctx, report.Order)
	report.Order, report.Series = a.findSeries(ctx, report.Group, report.Order)
	for _, c := range a.columns {
		if c.isIdentifier && !report.Order.usesColumn(c.Name) {
			report.Identifiers = append(report.Identifiers, c.Name)
		}
	}
	return report, ctx.Err()
}

func (a *auditor) buildProfiles(ctx context.Context, targetCopies []string) error {
	d, isRelated := a.dataset, a.dataset.RelatedToTarget()
	sampleRows := sampleItems(a.rows, min(max(profileSampleValues/len(d.Columns), minProfileSampleRows), profileSampleRows))
	profiles := make([]*profile, len(d.Columns))
	err := par.For(ctx, len(d.Columns), func(_, j int) error {
		name := d.Columns[j].Name
		if name == d.Target || name == d.Group || name == d.Order || !isRelated(name) && !slices.Contains(targetCopies, name) {
			profiles[j] = newProfile(d.Columns[j], a.rows, sampleRows)
		}
		return nil
	})
	for _, p := range profiles {
		switch {
		case p == nil:
		case p.Name == d.Target:
			p.isNominal = p.isNominal || d.Task == table.Classification
			a.target = p
		default:
			a.columns = append(a.columns, p)
		}
	}
	return err
}

// cacheEntry holds the report of one dataset, once a Run has succeeded.
type cacheEntry struct {
	mutex  sync.Mutex
	report *Report
}

// cache maps a weak.Pointer[table.Dataset] to its *cacheEntry.
var cache sync.Map

// RunCached is Run, computed once for each dataset while that is reachable. Every fold and
// repeat of a split reads the same immutable dataset. The caller must not modify the report.
func RunCached(ctx context.Context, d *table.Dataset) (*Report, error) {
	key := weak.Make(d)
	value, isLoaded := cache.LoadOrStore(key, &cacheEntry{})
	if !isLoaded {
		runtime.AddCleanup(d, func(key weak.Pointer[table.Dataset]) { cache.Delete(key) }, key)
	}
	entry := value.(*cacheEntry)
	entry.mutex.Lock()
	defer entry.mutex.Unlock()
	var err error
	if entry.report == nil {
		entry.report, err = Run(ctx, d)
	}
	return entry.report, err
}

// selectColumns returns the audited columns that match.
func (a *auditor) selectColumns(matches func(*profile) bool) []*profile {
	return slices.DeleteFunc(slices.Clone(a.columns), func(c *profile) bool { return !matches(c) })
}

// mapColumns returns the result of compute for each column, computed on every idle core.
func mapColumns[T any](ctx context.Context, columns []*profile, compute func(*profile) T) []T {
	results := make([]T, len(columns))
	// The only error is ctx.Err, which Run reports.
	_ = par.For(ctx, len(columns), func(_, j int) error {
		results[j] = compute(columns[j])
		return nil
	})
	return results
}

// sampleItems returns at most limit items, in their order: one from each of limit equal ranges.
// The offset within a range is a hash, so that a periodic table does not alias.
func sampleItems[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	sample := make([]T, limit)
	for i := range sample {
		start, end := i*len(items)/limit, (i+1)*len(items)/limit
		sample[i] = items[start+int(learn.Mix(uint64(i))%uint64(end-start))]
	}
	return sample
}
