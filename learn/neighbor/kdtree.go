package neighbor

import (
	"context"
	"math"
	"math/bits"

	"assay/internal/par"
	"assay/learn"
)

// kdTree is rows in the order of a balanced k-d tree.
type kdTree struct {
	rows  []int32
	depth int
	// splits is indexed by node. The root is 1, and node i has the children 2i and 2i+1.
	splits []nodeSplit
}

// nodeSplit says that in a column, a node's first child is at most low and its second at
// least high.
type nodeSplit struct {
	column    int
	low, high float64
}

// keyedRow is a row with its value in the column that is being cut.
type keyedRow struct {
	key float64
	row int32
}

// rowsPerTask is the fewest rows worth handing to another core for a pass over them.
const rowsPerTask = 8192

// buildKDTree reorders rows, halving them until no leaf has more than size, which is at least 2.
func buildKDTree(ctx context.Context, x learn.Matrix, rows []int32, size int) (kdTree, error) {
	d := kdTree{rows: rows, depth: bits.Len(uint((len(rows) - 1) / size))}
	if d.depth == 0 {
		return d, nil
	}
	d.splits = make([]nodeSplit, d.leafCount())
	keys := make([]keyedRow, len(rows))
	for level := range d.depth {
		first := 1 << level
		err := par.Chunks(ctx, first, 1+rowsPerTask/(len(rows)>>level), func(_, from, to int) error {
			for node := first + from; node < first+to; node++ {
				lo, middle := d.rowRange(2 * node)
				_, hi := d.rowRange(node)
				d.splits[node] = splitAtMedian(x, rows[lo:hi], keys[lo:hi], middle-lo)
			}
			return nil
		})
		if err != nil {
			return kdTree{}, err
		}
	}
	return d, nil
}

// leafCount returns the number of leaves, which is also the first of their nodes.
func (d *kdTree) leafCount() int { return 1 << d.depth }

// rowRange returns the range of rows that lies under a node.
func (d *kdTree) rowRange(node int) (lo, hi int) {
	level := bits.Len(uint(node)) - 1
	i, n := int64(node-1<<level), int64(len(d.rows))
	return int(i * n >> level), int((i + 1) * n >> level)
}

// splitAtMedian moves to the front the n rows that are lowest in the widest column.
func splitAtMedian(x learn.Matrix, rows []int32, keys []keyedRow, n int) nodeSplit {
	column := findWidestColumn(x, rows)
	for i, row := range rows {
		keys[i] = keyedRow{x.Data[int(row)*x.Cols+column], row}
	}
	selectNth(keys, n)
	low := keys[0].key
	for i, k := range keys {
		rows[i] = k.row
		if i < n && k.key > low {
			low = k.key
		}
	}
	return nodeSplit{column, low, keys[n].key}
}

// findWidestColumn returns the column that varies most between neighbours in a sample of rows.
func findWidestColumn(x learn.Matrix, rows []int32) int {
	stride := max(1, len(rows)/(8+len(rows)/256))
	best, most := 0, 0.0
	for j := range x.Cols {
		variation, last := 0.0, x.Data[int(rows[len(rows)-1])*x.Cols+j]
		for i := 0; i < len(rows); i += stride {
			v := x.Data[int(rows[i])*x.Cols+j]
			variation, last = variation+math.Abs(v-last), v
		}
		if variation > most {
			best, most = j, variation
		}
	}
	return best
}

// selectNth puts at index n the key that sorting would, with none higher before it
// and none lower after it. It is quickselect with random pivots.
func selectNth(keys []keyedRow, n int) {
	var random linearCongruential
	for len(keys) > 1 {
		pivot := keys[random.nextBelow(len(keys))].key
		lower := partition(keys, pivot)
		if lower == 0 { // Set the pivot's equals aside, so that ties cost no extra passes.
			lower = partition(keys, math.Nextafter(pivot, math.Inf(1)))
			if n < lower || lower == 0 {
				return
			}
		}
		if n < lower {
			keys = keys[:lower]
		} else {
			keys, n = keys[lower:], n-lower
		}
	}
}

// partition moves the keys below pivot to the front and counts them, without a
// branch to mispredict.
func partition(keys []keyedRow, pivot float64) int {
	lower := 0
	for i, k := range keys {
		keys[i], keys[lower] = keys[lower], k
		lower += boolToInt(k.key < pivot)
	}
	return lower
}

// boolToInt compiles to no branch.
func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// linearCongruential is a fixed stream of pseudo-random numbers. They affect only the speed.
type linearCongruential uint64

func (s *linearCongruential) nextBelow(n int) int {
	*s = *s*6364136223846793005 + 0x9e3779b97f4a7c15
	high, _ := bits.Mul64(uint64(*s), uint64(n))
	return int(high)
}
