package postprocess

import (
	"cmp"
	"container/heap"
	"context"
	"slices"

	"assay/learn"
	"assay/runner/stage"
)

func init() { stage.RegisterFitted[bedMerger]("smooth-beds") }

// thicknessTolerance absorbs the rounding of depths, so that 3 samples of 0.1 m are a bed of 0.3 m.
const thicknessTolerance = 1e-4

// bedMerger merges each run of one class that is thinner than MinThickness into a neighbouring
// run, from the thinnest. A run's thickness is its row count times the spacing of its segment,
// which is the rows between two gaps. No run is merged across a gap.
type bedMerger struct {
	// MinThickness is in the units of stage.Positions.Order.
	MinThickness float64 `cbor:"MinThickness"`
	IsTime       bool    `cbor:"IsTime"`
}

func (m *bedMerger) ReadsFuture() bool { return m.IsTime }

func (m *bedMerger) TransformPrediction(ctx context.Context, p learn.Prediction, positions stage.Positions) (learn.Prediction, error) {
	series, err := newSeries(positions)
	if err != nil {
		return p, err
	}
	out := learn.Prediction{Y: slices.Clone(p.Y), Confidence: p.Confidence}
	previous, next := series.FindLagged(1), series.FindLagged(-1)
	for first := range p.Y {
		if previous[first] >= 0 || next[first] < 0 {
			continue
		}
		var segment []int
		for row := first; row >= 0; row = next[row] {
			segment = append(segment, row)
		}
		spacing := (positions.Order[segment[len(segment)-1]] - positions.Order[first]) / float64(len(segment)-1)
		for b := mergeThinBeds(findBeds(p, segment), m.MinThickness*(1-thicknessTolerance)/spacing); b != nil; b = b.next {
			for _, row := range segment[b.start:][:b.rowCount] {
				out.Y[row] = b.class
			}
		}
	}
	return out, ctx.Err()
}

// bed is a run of one class, in a doubly linked list.
type bed struct {
	start, rowCount int
	class           float64
	// confidenceSums holds each class's confidence, summed over the rows.
	confidenceSums []float64
	previous, next *bed
}

// findBeds returns the first bed of a segment.
func findBeds(p learn.Prediction, segment []int) *bed {
	head := &bed{}
	last := head
	for i, row := range segment {
		if i == 0 || p.Y[row] != last.class {
			last.next = &bed{start: i, class: p.Y[row], confidenceSums: make([]float64, p.Confidence.Cols), previous: last}
			last = last.next
		}
		last.rowCount++
		for class, confidence := range p.Confidence.Row(row) {
			last.confidenceSums[class] += confidence
		}
	}
	head.next.previous = nil
	return head.next
}

// absorbNext extends b over the following bed, which is left with no rows.
func (b *bed) absorbNext() {
	absorbed := b.next
	for class, sum := range absorbed.confidenceSums {
		b.confidenceSums[class] += sum
	}
	b.rowCount, b.next, absorbed.rowCount = b.rowCount+absorbed.rowCount, absorbed.next, 0
	if b.next != nil {
		b.next.previous = b
	}
}

// selectNeighbor returns the neighbour whose class has more confidence within b, or else the thicker one.
func (b *bed) selectNeighbor() *bed {
	if b.previous == nil || b.next == nil {
		return cmp.Or(b.previous, b.next)
	}
	getConfidence := func(neighbor *bed) float64 {
		if neighbor.class == learn.Undecided {
			return -1
		}
		return b.confidenceSums[int(neighbor.class)]
	}
	if cmp.Or(cmp.Compare(getConfidence(b.next), getConfidence(b.previous)), cmp.Compare(b.next.rowCount, b.previous.rowCount)) > 0 {
		return b.next
	}
	return b.previous
}

// mergeThinBeds merges the beds of fewer than minRows rows, and returns first, which stays the head of the list.
func mergeThinBeds(first *bed, minRows float64) *bed {
	var queue bedQueue
	for b := first; b != nil; b = b.next {
		queue = append(queue, queuedBed{b, b.rowCount})
	}
	heap.Init(&queue)
	for len(queue) > 0 && float64(queue[0].rowCount) < minRows && first.next != nil {
		entry := heap.Pop(&queue).(queuedBed)
		b := entry.bed
		if entry.rowCount != b.rowCount {
			continue // The bed has been merged since it was queued.
		}
		b.class = b.selectNeighbor().class
		if b.next != nil && b.next.class == b.class {
			b.absorbNext()
		}
		if b.previous != nil && b.previous.class == b.class {
			b = b.previous
			b.absorbNext()
		}
		heap.Push(&queue, queuedBed{b, b.rowCount})
	}
	return first
}

// queuedBed is a bed with the row count that it had when it was queued.
type queuedBed struct {
	bed      *bed
	rowCount int
}

// bedQueue is a heap of beds, from the thinnest and then from the first.
type bedQueue []queuedBed

func (q bedQueue) Len() int      { return len(q) }
func (q bedQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q bedQueue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].rowCount, q[j].rowCount), cmp.Compare(q[i].bed.start, q[j].bed.start)) < 0
}
func (q *bedQueue) Push(entry any) { *q = append(*q, entry.(queuedBed)) }
func (q *bedQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
