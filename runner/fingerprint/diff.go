package fingerprint

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/plural"
)

// Difference is how a table differs from an older one.
type Difference struct {
	AddedColumns, RemovedColumns, ChangedColumns []string
	OldRowCount, NewRowCount                     int
	// HasRowCounts is set if both tables have hashes, so that the remaining fields are known.
	HasRowCounts                        bool
	AddedRows, RemovedRows, ChangedRows int
	IsReordered                         bool
}

// comparer holds two tables, and the indexes in each of the columns that both have.
type comparer struct {
	older, newer           *Table
	oldColumns, newColumns []int
}

// Compare returns the difference between two fingerprints. Rows are compared on the
// columns that both have.
func Compare(older, newer *Table) Difference {
	d, c := Difference{OldRowCount: older.RowCount, NewRowCount: newer.RowCount}, comparer{older: older, newer: newer}
	newIndexes := map[string]int{}
	for i, column := range newer.Columns {
		newIndexes[column.Name] = i
	}
	for i, column := range older.Columns {
		if j, ok := newIndexes[column.Name]; ok {
			c.oldColumns, c.newColumns = append(c.oldColumns, i), append(c.newColumns, j)
			delete(newIndexes, column.Name)
		} else {
			d.RemovedColumns = append(d.RemovedColumns, column.Name)
		}
	}
	for _, column := range newer.Columns {
		if _, isNew := newIndexes[column.Name]; isNew {
			d.AddedColumns = append(d.AddedColumns, column.Name)
		}
	}

	var pairs [][2]int
	oldRows, newRows := older.hashRows(c.oldColumns), newer.hashRows(c.newColumns)
	d.HasRowCounts = oldRows != nil && newRows != nil && len(c.oldColumns) > 0
	if d.HasRowCounts {
		pairs = c.countRows(&d, oldRows, newRows)
	}
	// A checksum locates a change only while every row keeps its index.
	isAligned := older.RowCount == newer.RowCount && d.AddedRows == 0 && !d.IsReordered
	for k, i := range c.oldColumns {
		j := c.newColumns[k]
		differs := func(pair [2]int) bool { return older.getValueHash(pair[0], i) != newer.getValueHash(pair[1], j) }
		if isAligned && older.Columns[i].Checksum != newer.Columns[j].Checksum || c.hasValueHashes() && slices.ContainsFunc(pairs, differs) {
			d.ChangedColumns = append(d.ChangedColumns, older.Columns[i].Name)
		}
	}
	return d
}

func (c comparer) hasValueHashes() bool { return c.older.hasValueHashes() && c.newer.hasValueHashes() }

// countRows fills in the row counts of d, and returns the old and new index of each changed row.
func (c comparer) countRows(d *Difference, oldRows, newRows []uint32) (pairs [][2]int) {
	removedRuns, oldKept := partitionRows(oldRows, newRows)
	addedRuns, newKept := partitionRows(newRows, oldRows)
	if len(oldRows) == len(newRows) {
		for i := range oldRows {
			if oldRows[i] != newRows[i] {
				pairs = append(pairs, [2]int{i, i})
			}
		}
		// Unless some row moved, compare by index, which duplicate rows cannot mislead.
		if len(pairs) == len(oldRows)-len(oldKept) {
			d.ChangedRows = len(pairs)
			return pairs
		}
	}
	pairs = nil
	for position, removed := range removedRuns {
		pairs = append(pairs, c.pairRows(removed, addedRuns[position])...)
	}
	d.ChangedRows, d.IsReordered = len(pairs), !slices.Equal(oldKept, newKept)
	d.RemovedRows, d.AddedRows = len(oldRows)-len(oldKept)-len(pairs), len(newRows)-len(newKept)-len(pairs)
	return pairs
}

// partitionRows returns the hashes of the rows that others has too. The indexes of the
// remaining rows are grouped by the number of such rows before them.
func partitionRows(rows, others []uint32) (unmatched map[int][]int, kept []uint32) {
	counts := make(map[uint32]int, len(others))
	for _, hash := range others {
		counts[hash]++
	}
	unmatched = map[int][]int{}
	for i, hash := range rows {
		if counts[hash] > 0 {
			counts[hash]--
			kept = append(kept, hash)
		} else {
			unmatched[len(kept)] = append(unmatched[len(kept)], i)
		}
	}
	return unmatched, kept
}

// pairRows matches the rows that replace one another at one position. Where their counts
// differ, it skips rows on the longer side until at least half of the values agree.
func (c comparer) pairRows(removed, added []int) (pairs [][2]int) {
	for len(removed) > 0 && len(added) > 0 {
		switch {
		case len(removed) == len(added) || !c.hasValueHashes() || c.areSimilar(removed[0], added[0]):
			pairs, removed, added = append(pairs, [2]int{removed[0], added[0]}), removed[1:], added[1:]
		case len(removed) > len(added):
			removed = removed[1:]
		default:
			added = added[1:]
		}
	}
	return pairs
}

func (c comparer) areSimilar(oldRow, newRow int) bool {
	equalCount := 0
	for k, column := range c.oldColumns {
		if c.older.getValueHash(oldRow, column) == c.newer.getValueHash(newRow, c.newColumns[k]) {
			equalCount++
		}
	}
	return 2*equalCount >= len(c.oldColumns)
}

// String describes the difference in a few clauses. It is empty if there is none.
func (d Difference) String() string {
	var clauses []string
	addClause := func(condition bool, format string, args ...any) {
		if condition {
			clauses = append(clauses, fmt.Sprintf(format, args...))
		}
	}
	switch {
	case d.ChangedColumns == nil:
		addClause(d.ChangedRows > 0, "%d of %s changed", d.ChangedRows, plural.Count(d.OldRowCount, "row"))
	case d.ChangedRows > 0:
		addClause(true, "%d of %s changed, in %s", d.ChangedRows, plural.Count(d.OldRowCount, "row"), formatColumns(d.ChangedColumns))
	default:
		addClause(true, "%s changed", formatColumns(d.ChangedColumns))
	}
	addClause(d.AddedRows > 0, "%s added", plural.Count(d.AddedRows, "row"))
	addClause(d.RemovedRows > 0, "%s removed", plural.Count(d.RemovedRows, "row"))
	addClause(!d.HasRowCounts && d.OldRowCount != d.NewRowCount, "%s became %d", plural.Count(d.OldRowCount, "row"), d.NewRowCount)
	addClause(d.IsReordered, "rows reordered")
	addClause(d.AddedColumns != nil, "%s added", formatColumns(d.AddedColumns))
	addClause(d.RemovedColumns != nil, "%s removed", formatColumns(d.RemovedColumns))
	return strings.Join(clauses, "; ")
}

func formatColumns(names []string) string {
	const maxListed = 12
	if len(names) == 1 {
		return "column " + names[0]
	}
	text := "columns " + strings.Join(names[:min(len(names), maxListed)], ", ")
	if len(names) > maxListed {
		text += fmt.Sprintf(" and %d more", len(names)-maxListed)
	}
	return text
}
