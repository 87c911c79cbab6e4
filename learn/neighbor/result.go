package neighbor

import "math"

// Result holds K neighbours for each query, nearest first. Of rows at the same
// distance, the one with the lower index comes first.
type Result struct {
	K int
	// Index and Distance hold the neighbours of query i from i*K on. During a search
	// the distances are still squared.
	Index    []int32
	Distance []float64
}

// Row returns the neighbours of query i, sharing the Result's storage.
func (r *Result) Row(i int) ([]int32, []float64) {
	return r.Index[i*r.K : (i+1)*r.K], r.Distance[i*r.K : (i+1)*r.K]
}

// newResult fills every slot with a neighbour that loses to any row.
func newResult(queries, k int) Result {
	r := Result{K: k, Index: make([]int32, queries*k), Distance: make([]float64, queries*k)}
	for i := range r.Index {
		r.Index[i], r.Distance[i] = math.MaxInt32, math.Inf(1)
	}
	return r
}

// heapThreshold is the K above which neighbours are kept in a heap, farthest first, and
// not in order.
const heapThreshold = 64

// farthestDistance returns the squared distance past which a row is of no use to query.
func (r *Result) farthestDistance(query int32) float64 {
	if r.K > heapThreshold {
		return r.Distance[int(query)*r.K]
	}
	return r.Distance[(int(query)+1)*r.K-1]
}

// insertCandidate puts row among the neighbours of query, if it belongs there. The lists end
// up the same in whatever order rows are offered, which leaves searches free to
// choose it. No row may be offered to a query twice.
func (r *Result) insertCandidate(query, row int32, squared float64) {
	index, squares := r.Row(int(query))
	if r.K > heapThreshold {
		if isNearer(squared, row, squares[0], index[0]) {
			replaceFarthest(index, squares, row, squared)
		}
		return
	}
	at := r.K - 1
	if !isNearer(squared, row, squares[at], index[at]) {
		return
	}
	for ; at > 0 && isNearer(squared, row, squares[at-1], index[at-1]); at-- {
		index[at], squares[at] = index[at-1], squares[at-1]
	}
	index[at], squares[at] = row, squared
}

func isNearer(a float64, rowA int32, b float64, rowB int32) bool {
	return a < b || a == b && rowA < rowB
}

// replaceFarthest puts a row in place of the top of a heap.
func replaceFarthest(index []int32, squares []float64, row int32, squared float64) {
	at := 0
	for child := 1; child < len(index); at, child = child, 2*child+1 {
		if right := child + 1; right < len(index) && squares[child] != squares[right] {
			child += boolToInt(squares[child] < squares[right])
		} else if right < len(index) {
			child += boolToInt(index[child] < index[right])
		}
		if !isNearer(squared, row, squares[child], index[child]) {
			break
		}
		index[at], squares[at] = index[child], squares[child]
	}
	index[at], squares[at] = row, squared
}

// sortNeighbors puts the neighbours of a query in order, and takes the roots.
func (r *Result) sortNeighbors(query int) {
	index, squares := r.Row(query)
	if r.K > heapThreshold {
		for last := r.K - 1; last > 0; last-- {
			row, squared := index[last], squares[last]
			index[last], squares[last] = index[0], squares[0]
			replaceFarthest(index[:last], squares[:last], row, squared)
		}
	}
	for i, squared := range squares {
		squares[i] = math.Sqrt(squared)
	}
}
