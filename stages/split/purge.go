package split

import (
	"cmp"
	"fmt"
	"math"

	"assay/learn"
	"assay/learn/fold"
	"assay/runner/stage"
	"assay/table"
)

// This file excludes the training rows that share values with a test row.

// purge excludes the training rows that match. If that would leave less than a quarter of them,
// it excludes none and returns false.
func (p *partitioner) purge(env *stage.Env, note string, matches func(i int) bool) bool {
	var rows []int
	for i, role := range p.roles {
		if role == table.Labelled && matches(i) {
			rows = append(rows, i)
		}
	}
	if !fold.LeavesEnough(p.countRole(table.Labelled), len(rows)) {
		return false
	}
	if len(rows) > 0 {
		p.assignRole(table.Excluded, rows)
		env.Notef("%s", note)
	}
	return true
}

func (p *partitioner) countRole(role table.RowRole) int {
	count := 0
	for _, other := range p.roles {
		if other == role {
			count++
		}
	}
	return count
}

// listClusterKeys returns each row's cluster of copies, or NaN.
func (p *partitioner) listClusterKeys() []float64 {
	keys := make([]float64, len(p.positions))
	for i, position := range p.positions {
		keys[i] = cmp.Or(float64(p.report.Copies.Cluster[position]), math.NaN())
	}
	return keys
}

// purgeCopies excludes the copies of test rows from training, or returns a reason for the leak mark.
func (p *partitioner) purgeCopies(env *stage.Env) []string {
	copies := p.report.Copies
	if copies == nil {
		return nil
	}
	if p.dataset.Partition.By == "random" {
		env.Notef("%s. Each cluster is kept in one partition.", copies)
		return nil
	}
	// Stated groups are the independent units, as the fixed folds of a benchmark are. They are
	// overruled only if a test group mostly repeats training rows, as a well under two names does.
	if p.dataset.Partition.By == "group" && !p.hasCopiedTestGroup() {
		return nil
	}
	isTested := map[int32]bool{}
	for i, position := range p.positions {
		if cluster := copies.Cluster[position]; cluster != 0 && p.roles[i] == table.Test {
			isTested[cluster] = true
		}
	}
	if p.purge(env, "Training rows that are copies of a test row are left out.", func(i int) bool { return isTested[copies.Cluster[p.positions[i]]] }) {
		return nil
	}
	return []string{fmt.Sprintf("most training rows are copies of a test row: %s; remove the copies, or state `independent: true`", copies)}
}

// purgeOverlappingWindows excludes the training rows whose windows overlap a test row's, or returns
// a reason for the leak mark. A split by time needs neither: a forecast may learn from all of the past.
func (p *partitioner) purgeOverlappingWindows(env *stage.Env) []string {
	d := p.dataset
	extent := d.Offsets.Extent(d.Features...)
	width := extent.Latest - extent.Earliest
	if by := d.Partition.By; width == 0 || by != "block" && by != "position" {
		return nil
	}
	if d.Offsets.HasMixedOrders {
		return []string{"windows run along more than one order column, so their overlap with a test row's cannot be bounded; use one order, or split by group or time"}
	}
	order := cmp.Or(d.Column(d.Offsets.Order), table.RowIDs(d.Rows))
	overlaps := p.findRowsNearTest(order, width)
	if p.purge(env, "Training rows whose windows overlap a test row's are left out.", func(i int) bool { return overlaps[i] }) {
		return nil
	}
	span := fmt.Sprintf("%g in %s", width, order.Name)
	if order.Kind == table.Time {
		span = fmt.Sprintf("%g days", width/table.Day)
	}
	return []string{"the windows of most training rows overlap a test row's, since they reach " + span + " away; hold out longer blocks, or split by time"}
}

// purgeGap excludes the training rows within the option gap of a test row.
func (p *partitioner) purgeGap(env *stage.Env) error {
	if p.Gap == 0 {
		return nil
	}
	isNear := p.findRowsNearTest(p.key, p.convertLength(p.Gap))
	if !p.purge(env, "Training rows within the gap around a test row are left out.", func(i int) bool { return isNear[i] }) {
		return stage.Errorf("gap", "%g leaves less than a quarter of the training rows; use a smaller gap or longer blocks", p.Gap)
	}
	return nil
}

// findRowsNearTest reports, for each row, whether a test row of its group is within width along order.
func (p *partitioner) findRowsNearTest(order *table.Column, width float64) []bool {
	rows := fold.Rows{N: p.rows.N, Group: p.rows.Group, Order: learn.Take(order.Values, p.positions)}
	return fold.Embargo{Before: width, After: width}.FindRows(rows, p.isTestRow)
}

func (p *partitioner) isTestRow(i int) bool { return p.roles[i] == table.Test }

// resolveEmbargo returns what inner folds leave out: the gap, and the rows whose windows overlap.
func (p *partitioner) resolveEmbargo() fold.Embargo {
	d := p.dataset
	width, gap := 0.0, 0.0
	if d.Offsets.Order == d.Order || d.Offsets.Order == "" && d.Order == table.RowNumberColumn {
		extent := d.Offsets.Extent(d.Features...)
		width = extent.Latest - extent.Earliest
	}
	if p.Gap > 0 {
		gap = p.convertLength(p.Gap)
	}
	switch d.Partition.By {
	case "time": // As in the split itself, all of the past may be learnt from.
		return fold.Embargo{After: width}
	case "block", "position":
		return fold.Embargo{Before: max(width, gap), After: max(width, gap)}
	}
	return fold.Embargo{}
}

// convertLength returns a length in the key column's values. Options count days for dates.
func (p *partitioner) convertLength(length float64) float64 {
	if p.key.Kind == table.Time {
		return length * table.Day
	}
	return length
}
