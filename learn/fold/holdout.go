package fold

import (
	"container/heap"
	"math/rand/v2"
	"slices"
)

// Sample draws n of the rows, from each class in proportion to its size. Every class
// gets one row before any gets two. For one random stream, a smaller sample is a prefix of
// a larger one.
func (r Rows) Sample(n int, rng *rand.Rand) []int {
	strata := r.Strata(rng)
	Shuffle(strata, rng) // So that no class always wins a tie.
	slices.SortStableFunc(strata, func(a, b []int) int { return len(b) - len(a) })
	sample, queue := make([]int, 0, n), make(quotaHeap, 0, len(strata))
	for _, rows := range strata[:min(n, len(strata))] {
		sample, queue = append(sample, rows[0]), append(queue, quota{rows, 1})
	}
	heap.Init(&queue)
	for len(sample) < n {
		offsets := &queue[0]
		sample = append(sample, offsets.rows[offsets.taken])
		offsets.taken++
		heap.Fix(&queue, 0)
	}
	return sample
}

type quota struct {
	rows  []int
	taken int
}

// quotaHeap is a heap in the order of the Sainte-Laguë method, which never takes a row
// back from a class as the total grows.
type quotaHeap []quota

func (q quotaHeap) Len() int      { return len(q) }
func (q quotaHeap) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q quotaHeap) Less(i, j int) bool {
	return int64(2*q[i].taken+1)*int64(len(q[j].rows)) < int64(2*q[j].taken+1)*int64(len(q[i].rows))
}
func (q *quotaHeap) Push(x any) { *q = append(*q, x.(quota)) }
func (q *quotaHeap) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// SampleEvenly returns the rows of n of the blocks, evenly spaced. Half of them, rounded
// down, is every second block.
func SampleEvenly(blocks [][]int, n int) []int {
	var rows []int
	for i := range n {
		rows = append(rows, blocks[(i*len(blocks)+len(blocks)/2)/n]...)
	}
	return rows
}

// SelectLatest returns the last rows by Order: as near to n as keeping ties together
// allows, but not all of them, nor none unless all are tied. n is from 1 to N.
func (r Rows) SelectLatest(n int) []int {
	sorted, cut := slices.Clone(r.Order), r.N-n
	slices.Sort(sorted)
	// The tie at the cut runs from lo to hi-1, and goes to one side.
	lo, _ := slices.BinarySearch(sorted, sorted[cut])
	hi := cut
	for hi < r.N && sorted[hi] == sorted[cut] {
		hi++
	}
	keepTie := lo > 0 && (hi == r.N || cut-lo <= hi-cut)
	var rows []int
	for i, v := range r.Order {
		if v > sorted[cut] || keepTie && v == sorted[cut] {
			rows = append(rows, i)
		}
	}
	return rows
}
