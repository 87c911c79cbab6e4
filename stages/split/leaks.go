package split

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"assay/internal/set"
	"assay/learn"
	"assay/learn/fold"
	"assay/stages/internal/dataset"
	"assay/table"
	"assay/table/audit"
)

// This file holds the conditions under which a split sets the leak mark.

// markRandomSplit sets the leak mark if the roles or the lineage show that a random split
// separates related rows.
func markRandomSplit(d *table.Dataset) *table.Dataset {
	switch {
	case d.Partition.By != "random":
	case d.Group != "":
		return d.WithLeaks("a random split puts rows of one " + d.Group + " in both train and test")
	case d.Order != "":
		return d.WithLeaks("a random split puts neighbours in " + d.Order + " in both train and test")
	case d.Offsets.Extent(d.Features...) != table.Extent{}:
		return d.WithLeaks("a random split puts overlapping windows in both train and test, since no column has the group or order role")
	}
	return d
}

// findTargetCopyLeaks names the features that are copies of the target, or derive from one.
func (p *partitioner) findTargetCopyLeaks() []string {
	isCopy := set.Of(p.report.TargetCopies)
	features := slices.DeleteFunc(slices.Clone(p.dataset.Features), func(name string) bool {
		return !isCopy[name] && !slices.ContainsFunc(p.dataset.Sources[name], func(source string) bool { return isCopy[source] })
	})
	if len(features) == 0 {
		return nil
	}
	return []string{"a feature is a copy of the target: " + dataset.FormatNames(features)}
}

// findRelatedRowLeaks returns a reason, with the audit's evidence, if the split separates related rows.
func (p *partitioner) findRelatedRowLeaks() []string {
	d, by := p.dataset, p.dataset.Partition.By
	if by == "position" && d.Group+d.Order != "" && p.mixesRelatedRows() {
		return []string{"a split by position puts rows related by " + cmp.Or(d.Group, d.Order) + " in both train and test"}
	}
	subject := "a split by " + by
	if by == "random" {
		subject = "a random split"
	}
	const alternative = ", or state `independent: true`"
	if group := p.report.Group; group != nil && p.separatesGroups(group) {
		return []string{fmt.Sprintf("%s puts rows of one %s in both train and test: %s; split by it as the `group`%s", subject, group.Column, group, alternative)}
	}
	if p.report.Series == nil || !p.separatesNeighbors(p.report.Series) {
		return nil
	}
	remedy := "use `by: block`"
	if by != "random" {
		remedy = "hold out longer blocks"
	}
	if order := p.report.Order; order != nil && d.Order == "" && len(order.Columns) == 1 {
		remedy = "name " + order.Columns[0] + " as the `order`"
	}
	return []string{fmt.Sprintf("%s puts neighbouring rows in both train and test: %s; %s%s", subject, p.report.DescribeSeries(), remedy, alternative)}
}

// separatesGroups reports whether many test rows share a group with a training row, where the
// group bears on the target. A split along the order is expected to share groups, so there it
// counts only if the group determines the target.
func (p *partitioner) separatesGroups(group *audit.Group) bool {
	by := p.dataset.Partition.By
	ignoresRoles := by == "random" || by == "position" && p.dataset.Order == ""
	if group.TargetEffect == 0 || !ignoresRoles && !group.FixesTarget() {
		return false
	}
	isShared := p.findSharedTestRows(learn.Take(p.dataset.Column(group.Column).Values, p.positions))
	return 4*countTrue(isShared) > p.countRole(table.Test)
}

// hasCopiedTestGroup reports whether most rows of some test group have a copy among the training rows.
func (p *partitioner) hasCopiedTestGroup() bool {
	isCopied := p.findSharedTestRows(p.listClusterKeys())
	return slices.ContainsFunc(fold.Runs(p.rows.Group), func(rows []int) bool { return 2*countTrue(learn.Take(isCopied, rows)) > len(rows) })
}

// findSharedTestRows reports, for each row, whether it is a test row whose key a training row has
// too. NaN matches nothing.
func (p *partitioner) findSharedTestRows(keys []float64) []bool {
	isTrained := map[float64]bool{}
	for i, key := range keys {
		if p.roles[i] == table.Labelled && !math.IsNaN(key) {
			isTrained[key] = true
		}
	}
	isShared := make([]bool, len(keys))
	for i, key := range keys {
		isShared[i] = p.roles[i] == table.Test && isTrained[key]
	}
	return isShared
}

func countTrue(flags []bool) (count int) {
	for _, flag := range flags {
		if flag {
			count++
		}
	}
	return count
}

// separatesNeighbors reports whether most test rows lie next to a training row in the series.
func (p *partitioner) separatesNeighbors(series *audit.Series) bool {
	switch p.dataset.Partition.By {
	case "random":
		return true
	case "time", "group":
		return false
	}
	reach := 1
	if p.dataset.Partition.Block > 0 {
		reach = min(max(series.DependenceRows/4, 1), 3)
	}
	roles := make([]table.RowRole, p.dataset.Len())
	for i, position := range p.positions {
		roles[position] = p.roles[i]
	}
	testCount, adjacentCount := 0, 0
	for _, segment := range series.Segments {
		sequence := learn.Take(roles, segment)
		for i, role := range sequence {
			if role != table.Test {
				continue
			}
			testCount++
			if slices.Contains(sequence[max(i-reach, 0):min(i+reach+1, len(sequence))], table.Labelled) {
				adjacentCount++
			}
		}
	}
	return 2*adjacentCount > testCount
}

// mixesRelatedRows reports whether related rows are on both sides: the data have a group or an
// order column, and neither of them separates the test rows from the others.
func (p *partitioner) mixesRelatedRows() bool {
	groups, _, _ := p.collectTestKeys(p.rows.Group)
	_, lo, hi := p.collectTestKeys(p.rows.Order)
	grouped, ordered := p.rows.Group != nil, p.rows.Order != nil
	cut, interleaved := !grouped, !ordered
	for i, role := range p.roles {
		if role != table.Test {
			cut = cut || groups[p.rows.Group[i]]
			interleaved = interleaved || lo < p.rows.Order[i] && p.rows.Order[i] < hi
		}
	}
	return (grouped || ordered) && cut && interleaved
}
