package fold

import (
	"fmt"
	"math"
	"slices"
)

// Embargo describes the rows that share values with held-out rows, and so must not be
// trained on. Distances are along Rows.Order. The zero Embargo covers no row.
type Embargo struct {
	// Before and After are the distances that it covers on each side of a held-out row, in its group.
	Before, After float64
	// Forward makes it cover every group, from Before the first held-out row onwards. That is
	// a rolling origin for targets that lie Before ahead.
	Forward bool
}

// FindRows reports for each row whether the embargo covers it. It covers no held-out row.
func (e Embargo) FindRows(r Rows, isHeldOut func(row int) bool) []bool {
	isCovered := make([]bool, r.N)
	if e == (Embargo{}) || r.Order == nil {
		return isCovered
	}
	if e.Forward {
		start := math.Inf(1)
		for row, v := range r.Order {
			if v < start && isHeldOut(row) {
				start = v
			}
		}
		for row, v := range r.Order {
			isCovered[row] = v+e.Before >= start && !isHeldOut(row)
		}
		return isCovered
	}
	groups := [][]int{Sequence(r.N)}
	if r.Group != nil {
		groups = Runs(r.Group)
	}
	for _, rows := range groups {
		var heldOut []float64
		for _, row := range rows {
			if isHeldOut(row) {
				heldOut = append(heldOut, r.Order[row])
			}
		}
		slices.Sort(heldOut)
		for _, row := range rows {
			next, _ := slices.BinarySearch(heldOut, r.Order[row]-e.After)
			isCovered[row] = next < len(heldOut) && heldOut[next] <= r.Order[row]+e.Before && !isHeldOut(row)
		}
	}
	return isCovered
}

// LeavesEnough reports whether a quarter of the training rows remain once some are left out.
func LeavesEnough(trainingCount, leftOutCount int) bool { return 4*leftOutCount <= 3*trainingCount }

// SplitForward returns the rows that each of up to k folds of a rolling origin holds out:
// consecutive ranges of the later half of the order. A fold trains on the rows more than
// lead before its range, and is left out if those are too few.
func SplitForward(r Rows, lead float64, k int) ([][]int, error) {
	r.Cluster = nil
	ranges := Split(r, "time", 0, min(2*k, max(r.N, 1)), nil)
	var folds [][]int
	for _, rows := range ranges[(len(ranges)+1)/2:] {
		start, earlierCount, overlapCount := math.Inf(1), 0, 0
		for _, row := range rows {
			start = min(start, r.Order[row])
		}
		for _, v := range r.Order {
			if v < start {
				earlierCount++
			}
			if v < start && v+lead >= start {
				overlapCount++
			}
		}
		if LeavesEnough(earlierCount, overlapCount) {
			folds = append(folds, rows)
		}
	}
	if folds == nil {
		return nil, fmt.Errorf("the %d distinct times are too few for a backtest at this horizon", len(Runs(r.Order)))
	}
	return folds, nil
}
