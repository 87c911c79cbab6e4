// Package reduce chooses among features: by a rough-set reduct, by importance, or
// from the scores of every subset.
package reduce

import (
	"context"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/fold"
	"assay/learn/neighbor"
)

// Reduct returns columns that keep as many rows consistent as all columns do, and of
// which none is redundant, in the order in which they were chosen. It also returns
// the fraction of consistent rows. A row is consistent under some columns if every row
// within the radius, by Euclidean distance over those columns, has its class.
//
// It adds the column that makes the most rows consistent until there are enough, and
// then drops those that have become redundant. Of equal columns it takes the one that
// leaves the fewest conflicting pairs of rows, then the first. Pairs are counted for at
// most maxScannedRows evenly spaced rows. It keeps at least one column.
func Reduct(ctx context.Context, x learn.Matrix, y []float64, radius float64) (reduct []int, consistentFraction float64, err error) {
	c := neighborhoods{x, y, radius * radius}
	all, rest := fold.Sequence(x.Rows), fold.Sequence(x.Cols)
	alwaysInconsistent, err := c.findInconsistentRows(ctx, all, rest)
	if err != nil {
		return nil, 0, err
	}
	// More columns only lengthen distances, so a consistent row need not be seen again.
	for inconsistentRows := all; len(rest) > 0 && (reduct == nil || len(inconsistentRows) > len(alwaysInconsistent)); {
		best, err := c.findBestAddition(ctx, inconsistentRows, reduct, rest)
		if err != nil {
			return nil, 0, err
		}
		reduct = append(reduct, rest[best])
		rest = slices.Delete(rest, best, best+1)
		if inconsistentRows, err = c.findInconsistentRows(ctx, inconsistentRows, reduct); err != nil {
			return nil, 0, err
		}
	}
	// The last column was needed even with all the others there.
	for i := 0; i < len(reduct)-1; {
		fewer := slices.Delete(slices.Clone(reduct), i, i+1)
		inconsistentRows, err := c.findInconsistentRows(ctx, all, fewer)
		if err != nil {
			return nil, 0, err
		}
		if len(inconsistentRows) <= len(alwaysInconsistent) {
			reduct = fewer
		} else {
			i++
		}
	}
	return reduct, 1 - float64(len(alwaysInconsistent))/float64(x.Rows), nil
}

type neighborhoods struct {
	x     learn.Matrix
	y     []float64
	limit float64 // The squared radius.
}

const (
	rowsPerTask = 64
	// maxScannedRows is the most rows that are each compared with every other row. More go through
	// the neighbour index.
	maxScannedRows = 1024
)

// iterateConflicts yields each row of another class that lies within the radius of row i over
// the columns of part, with its squared distance.
func (c neighborhoods) iterateConflicts(part learn.Matrix, i int) func(func(int, float64) bool) {
	return func(yield func(int, float64) bool) {
		row, class := part.Row(i), c.y[i]
		for j, other := range c.y {
			if other == class {
				continue
			}
			sum := 0.0
			for k, v := range part.Row(j) {
				sum += float64((v - row[k]) * (v - row[k]))
				if sum > c.limit {
					break
				}
			}
			if sum <= c.limit && !yield(j, sum) {
				return
			}
		}
	}
}

// findInconsistentRows returns those of rows that are not consistent under columns.
func (c neighborhoods) findInconsistentRows(ctx context.Context, rows, columns []int) ([]int, error) {
	if len(rows) > maxScannedRows {
		return c.searchInconsistentRows(ctx, rows, columns)
	}
	part, hasConflict := c.x.TakeCols(columns), make([]bool, c.x.Rows)
	err := par.Chunks(ctx, len(rows), rowsPerTask, func(_, lo, hi int) error {
		for _, i := range rows[lo:hi] {
			for range c.iterateConflicts(part, i) {
				hasConflict[i] = true
				break
			}
		}
		return nil
	})
	return slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !hasConflict[i] }), err
}

// searchInconsistentRows is findInconsistentRows by the neighbour index: a row is inconsistent if
// the nearest row of another class is within the radius.
func (c neighborhoods) searchInconsistentRows(ctx context.Context, rows, columns []int) ([]int, error) {
	part, hasConflict := c.x.TakeCols(columns), make([]bool, c.x.Rows)
	for _, indices := range fold.Runs(learn.Take(c.y, rows)) {
		members := learn.Take(rows, indices)
		others := part.TakeRows(slices.DeleteFunc(fold.Sequence(c.x.Rows), func(j int) bool { return c.y[j] == c.y[members[0]] }))
		if others.Rows == 0 {
			continue
		}
		nearest, err := neighbor.Search(ctx, others, part.TakeRows(members), 1)
		if err != nil {
			return nil, err
		}
		for k, i := range members {
			sum := 0.0 // The squared distance, as iterateConflicts rounds it.
			for j, v := range others.Row(int(nearest.Index[k])) {
				difference := v - part.Row(i)[j]
				sum += float64(difference * difference)
			}
			hasConflict[i] = sum <= c.limit
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !hasConflict[i] }), nil
}

// findBestAddition returns the index of the best of candidates to add to chosen.
func (c neighborhoods) findBestAddition(ctx context.Context, rows, chosen, candidates []int) (int, error) {
	if len(rows) <= maxScannedRows {
		return c.scanForBestAddition(ctx, rows, chosen, candidates)
	}
	var tied []int
	fewestRows := len(rows) + 1
	for k, candidate := range candidates {
		remaining, err := c.searchInconsistentRows(ctx, rows, append(slices.Clip(chosen), candidate))
		switch {
		case err != nil:
			return 0, err
		case len(remaining) < fewestRows:
			tied, fewestRows = []int{k}, len(remaining)
		case len(remaining) == fewestRows:
			tied = append(tied, k)
		}
	}
	if len(tied) == 1 {
		return tied[0], nil
	}
	sample := make([]int, maxScannedRows)
	for i := range sample {
		sample[i] = rows[i*len(rows)/maxScannedRows]
	}
	best, err := c.scanForBestAddition(ctx, sample, chosen, learn.Take(candidates, tied))
	return tied[best], err
}

// scanForBestAddition is findBestAddition by one pass over the pairs of rows, which rates all candidates.
func (c neighborhoods) scanForBestAddition(ctx context.Context, rows, chosen, candidates []int) (int, error) {
	part, extra := c.x.TakeCols(chosen), c.x.TakeCols(candidates)
	type conflictCounts struct{ rows, pairs int64 }
	byWorker := make([][]conflictCounts, par.Limit(ctx))
	err := par.Chunks(ctx, len(rows), rowsPerTask, func(worker, lo, hi int) error {
		if byWorker[worker] == nil {
			byWorker[worker] = make([]conflictCounts, len(candidates))
		}
		pairs := make([]int64, len(candidates))
		for _, i := range rows[lo:hi] {
			row := extra.Row(i)
			clear(pairs)
			for j, sum := range c.iterateConflicts(part, i) {
				for k, v := range extra.Row(j) {
					var near int64 // Compiles to no branch, which would be hard to predict.
					if sum+float64((v-row[k])*(v-row[k])) <= c.limit {
						near = 1
					}
					pairs[k] += near
				}
			}
			for k, n := range pairs {
				byWorker[worker][k].rows += min(n, 1)
				byWorker[worker][k].pairs += n
			}
		}
		return nil
	})
	total, best := make([]conflictCounts, len(candidates)), 0
	for _, counts := range byWorker {
		for k, n := range counts {
			total[k] = conflictCounts{total[k].rows + n.rows, total[k].pairs + n.pairs}
		}
	}
	for k, n := range total {
		if n.rows < total[best].rows || n.rows == total[best].rows && n.pairs < total[best].pairs {
			best = k
		}
	}
	return best, err
}
