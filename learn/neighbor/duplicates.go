package neighbor

import (
	"math"
	"math/bits"
	"slices"

	"assay/learn"
)

// duplicate is a row that is left out of a search, and the first row that equals it.
type duplicate struct{ row, first int32 }

// removeDuplicates lists the rows of x, leaving out those that equal keep earlier ones. Since
// ties go to the lower index, such a row is never among the keep nearest. Left in,
// each copy would have to be measured against each query that is near it.
func removeDuplicates(x learn.Matrix, keep int) (kept []int32, duplicates []duplicate) {
	type group struct {
		tag          uint32
		first, count int32
	}
	groups := make([]group, 1<<bits.Len(uint(x.Rows+x.Rows/2)))
	kept = make([]int32, 0, x.Rows)
	for i := range x.Rows {
		row := x.Row(i)
		h := hashRow(row)
		at, tag := int(h&uint64(len(groups)-1)), uint32(h>>32)
		for groups[at].count > 0 && (groups[at].tag != tag || !slices.Equal(row, x.Row(int(groups[at].first)))) {
			at = (at + 1) & (len(groups) - 1)
		}
		g := &groups[at]
		if g.count == 0 {
			g.tag, g.first = tag, int32(i)
		}
		g.count++
		if int(g.count) <= keep {
			kept = append(kept, int32(i))
		} else {
			duplicates = append(duplicates, duplicate{int32(i), g.first})
		}
	}
	return kept, duplicates
}

func hashRow(row []float64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h := uint64(odd)
	for _, v := range row {
		high, low := bits.Mul64(h^math.Float64bits(v+0), odd) // The sum turns -0 into 0.
		h = high ^ low
	}
	return h
}

// copyNeighbors gives a row that a graph left out the neighbours of its first copy, along
// with that copy.
func (r *Result) copyNeighbors(s duplicate) {
	index, squares := r.Row(int(s.row))
	firstIndex, firstSquares := r.Row(int(s.first))
	copy(index, firstIndex)
	copy(squares, firstSquares)
	r.insertCandidate(s.row, s.first, 0)
}
