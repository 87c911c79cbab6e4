// Package rolling computes lags, and statistics over sliding windows.
//
// A result depends on the values in its window and on nothing else, to the last
// bit. A running sum would carry rounding errors from earlier rows, so sums are
// built from runs of 1, 2, 4, ... values, in an order that the length alone decides.
package rolling

import (
	"context"
	"math"
	"slices"

	"assay/internal/par"
)

// Stat is a statistic of a window.
type Stat string

// The statistics.
const (
	Mean   Stat = "mean"
	Max    Stat = "max"
	Min    Stat = "min"
	Median Stat = "median"
	Sum    Stat = "sum"
	// StdDev divides by the count minus 1.
	StdDev Stat = "std"
	// Slope is that of the least-squares line against the order.
	Slope Stat = "slope"
)

// Window requests a statistic of Length slots, from 1 to MaxReach.
type Window struct {
	Stat   Stat `cbor:"Stat"`
	Length int  `cbor:"Length"`
	// Centered puts the row in the middle of the window, and not at its end. An even Length
	// has one more slot before the row than after it.
	Centered bool `cbor:"Centered,omitempty"`
	// MinCount is the fewest values that give a result. 0 requires a value in every slot.
	MinCount int `cbor:"MinCount,omitempty"`
}

// Lead returns the number of slots that the window covers after its row.
func (w Window) Lead() int {
	if w.Centered {
		return (w.Length - 1) / 2
	}
	return 0
}

func (w Window) requiredCount() int {
	count := w.Length
	if w.MinCount > 0 {
		count = min(w.MinCount, w.Length)
	}
	if w.Stat == StdDev || w.Stat == Slope {
		return max(count, 2)
	}
	return count
}

// Column is a value for every row, and the windows to compute over them.
type Column struct {
	Values  []float64
	Windows []Window
}

// chunkSlots is about the most slots that are processed at once, to stay in cache.
const chunkSlots = 2048

// anchor is a requested row: its slot, and its index in the results.
type anchor struct{ slot, resultIndex int }

// Compute returns, for each column and each of its windows, the statistic at each
// requested row. It is NaN where the window has too few values.
func (s *Series) Compute(ctx context.Context, columns []Column, requestedRows []int) ([][][]float64, error) {
	anchors := s.findAnchors(requestedRows)
	results := make([][][]float64, len(columns))
	var before, after int
	for _, c := range columns {
		for _, w := range c.Windows {
			before, after = max(before, w.Length-1-w.Lead()), max(after, w.Lead())
		}
	}
	err := par.For(ctx, len(columns), func(_, j int) error {
		for range columns[j].Windows {
			results[j] = append(results[j], slices.Repeat([]float64{math.NaN()}, len(requestedRows)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	chunks, workers := splitAnchors(anchors, before+after+1), make([]chunk, par.Limit(ctx))
	return results, par.For(ctx, len(chunks)*len(columns), func(worker, i int) error {
		j, c := i/len(chunks), &workers[worker]
		if c.load(s, columns[j], chunks[i%len(chunks)], before, after) {
			c.compute(columns[j].Windows, results[j])
		}
		return nil
	})
}

// findAnchors returns the requested rows that have a slot, in order of slot.
func (s *Series) findAnchors(requestedRows []int) []anchor {
	ordinals := make([]int, s.rowCount) // From 1, so that 0 is a row that is not requested.
	for i, row := range requestedRows {
		ordinals[row] = i + 1
	}
	anchors := make([]anchor, 0, len(requestedRows))
	for i, row := range s.rows {
		if ordinals[row] > 0 {
			anchors = append(anchors, anchor{s.slots[i], ordinals[row] - 1})
		}
	}
	return anchors
}

// splitAnchors divides anchors into chunks, and skips the slots that no window covers.
func splitAnchors(anchors []anchor, width int) [][]anchor {
	var chunks [][]anchor
	first := 0
	for i := 1; i <= len(anchors); i++ {
		if i == len(anchors) || anchors[i].slot-anchors[i-1].slot > width || anchors[i].slot-anchors[first].slot > max(chunkSlots, 4*width) {
			chunks, first = append(chunks, anchors[first:i]), i
		}
	}
	return chunks
}

// chunk is a range of one column's slots, and one worker's scratch space.
type chunk struct {
	values []float64 // NaN in an empty slot.
	order  []float64 // Loaded only for slopes.
	counts []int32   // counts[i] values precede slot i.
	// anchors count their slots from the start of the range.
	anchors []anchor

	sums    []float64
	keys    []int64
	sorted  []int64
	moments []moments
}

// load copies the slots that the anchors' windows cover. It returns false, early, if they
// hold too few rows for any window.
func (c *chunk) load(s *Series, column Column, anchors []anchor, before, after int) bool {
	start, end := anchors[0].slot-before, anchors[len(anchors)-1].slot+after+1
	first, _ := slices.BinarySearch(s.slots, start)
	last, _ := slices.BinarySearch(s.slots, end)
	if !slices.ContainsFunc(column.Windows, func(w Window) bool { return w.requiredCount() <= last-first }) {
		return false
	}
	c.values, c.counts, c.anchors = resize(c.values, end-start), resize(c.counts, end-start+1), c.anchors[:0]
	for i := range c.values {
		c.values[i] = math.NaN()
	}
	for i := first; i < last; i++ {
		c.values[s.slots[i]-start] = column.Values[s.rows[i]]
	}
	count := int32(0)
	for i, v := range c.values {
		if v == v {
			count++
		}
		c.counts[i+1] = count
	}
	if slices.ContainsFunc(column.Windows, func(w Window) bool { return w.Stat == Slope }) {
		c.order = resize(c.order, end-start)
		for i := first; i < last; i++ {
			c.order[s.slots[i]-start] = s.positions[i]
		}
	}
	for _, a := range anchors {
		c.anchors = append(c.anchors, anchor{a.slot - start, a.resultIndex})
	}
	return true
}

func resize[T any](buffer []T, length int) []T { return slices.Grow(buffer[:0], length)[:length] }

// request is a window, and where its results go.
type request struct {
	Window
	// before is the number of slots that precede the row, and required the fewest values.
	before, required int
	out              []float64
}

// countValues returns the number of values in the window that starts at a slot.
func (c *chunk) countValues(start, length int) int {
	return int(c.counts[start+length] - c.counts[start])
}

func (c *chunk) compute(windows []Window, results [][]float64) {
	selectRequests := func(stats ...Stat) (requests []request) {
		for i, w := range windows {
			if slices.Contains(stats, w.Stat) {
				requests = append(requests, request{w, w.Length - 1 - w.Lead(), w.requiredCount(), results[i]})
			}
		}
		slices.SortFunc(requests, func(a, b request) int { return a.Length - b.Length })
		return requests
	}
	c.computeSums(selectRequests(Mean, Sum))
	c.computeExtremes(selectRequests(Max), 0)
	c.computeExtremes(selectRequests(Min), -1)
	c.computeMoments(selectRequests(StdDev), c.values)
	c.computeMoments(selectRequests(Slope), c.order)
	for _, r := range selectRequests(Median) {
		c.computeMedians(r)
	}
}
