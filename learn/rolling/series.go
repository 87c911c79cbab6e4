package rolling

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// MaxReach is the greatest window length or lag.
const MaxReach = 10_000

// Series places rows on a grid of evenly spaced slots. A gap leaves slots empty, and more
// than MaxReach empty slots separate two groups.
type Series struct {
	rowCount int
	// rows and slots are in ascending order of slot.
	rows, slots []int
	// positions holds the order of each of rows, or else its index in its group. It is what slopes are against.
	positions []float64
	// minStep and maxStep bound the distance in order from one slot to the next.
	minStep, maxStep float64
}

// DuplicateError says that two rows of one group have the same order.
type DuplicateError struct{ First, Second int }

func (e *DuplicateError) Error() string {
	return fmt.Sprintf("rows %d and %d have the same order in one group", e.First, e.Second)
}

// NewSeries sorts rowCount rows by group and then by order. Either may be nil. Neighbours
// more than 1.5 steps apart have a gap between them. A step of 0 stands for each group's
// median distance. A row with a NaN group or order has no slot.
func NewSeries(rowCount int, group, order []float64, step float64) (*Series, error) {
	s := &Series{rowCount: rowCount, rows: make([]int, 0, rowCount), slots: make([]int, 0, rowCount), positions: make([]float64, 0, rowCount), minStep: math.Inf(1)}
	slot := 0
	for _, rows := range GroupRows(rowCount, group, order) {
		groupStep := step
		if order != nil {
			slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(order[a], order[b]) })
			if step == 0 {
				groupStep = computeMedianDistance(rows, order)
			}
		}
		slot += MaxReach
		for i, row := range rows {
			slot++
			if order != nil && i > 0 {
				distance, slotCount := order[row]-order[rows[i-1]], 1.0
				if order[row] == order[rows[i-1]] {
					return nil, &DuplicateError{min(rows[i-1], row), max(rows[i-1], row)}
				}
				if distance > 1.5*groupStep {
					slotCount = max(2, math.Round(distance/groupStep))
				}
				if slotCount <= MaxReach {
					s.minStep, s.maxStep = min(s.minStep, distance/slotCount), max(s.maxStep, distance/slotCount)
				}
				slot += int(min(slotCount, MaxReach+1)) - 1
			}
			position := float64(i)
			if order != nil {
				position = order[row]
			}
			s.rows, s.slots, s.positions = append(s.rows, row), append(s.slots, slot), append(s.positions, position)
		}
	}
	if s.maxStep == 0 {
		s.minStep, s.maxStep = cmp.Or(step, 1), cmp.Or(step, 1)
	}
	return s, nil
}

func computeMedianDistance(sortedRows []int, order []float64) float64 {
	if len(sortedRows) < 2 {
		return 1
	}
	distances := make([]float64, len(sortedRows)-1)
	for i := range distances {
		distances[i] = order[sortedRows[i+1]] - order[sortedRows[i]]
	}
	slices.Sort(distances)
	return distances[(len(distances)-1)/2]
}

// GroupRows lists the rows of each group, in order of first appearance. It leaves out the
// rows whose group is NaN or whose order is not finite. Either slice may be nil.
func GroupRows(rowCount int, group, order []float64) [][]int {
	var members [][]int
	indexes, previous, index := map[float64]int{}, math.NaN(), 0
	for row := range rowCount {
		key := 0.0
		if group != nil {
			key = group[row]
		}
		if math.IsNaN(key) || order != nil && order[row]-order[row] != 0 {
			continue
		}
		if key != previous {
			var known bool
			index, known = indexes[key]
			if !known {
				index, members = len(members), append(members, nil)
				indexes[key] = index
			}
			previous = key
		}
		members[index] = append(members[index], row)
	}
	return members
}

// Len returns the number of rows that have a slot.
func (s *Series) Len() int { return len(s.rows) }

// StepRange returns the least and greatest distance in order from one slot to the next.
func (s *Series) StepRange() (least, greatest float64) { return s.minStep, s.maxStep }

// FindLagged returns, for each row, the row that is lag slots before it, or -1. A negative
// lag looks ahead.
func (s *Series) FindLagged(lag int) []int {
	lagged, source := slices.Repeat([]int{-1}, s.rowCount), 0
	for i, slot := range s.slots {
		for source < len(s.slots) && s.slots[source] < slot-lag {
			source++
		}
		if source < len(s.slots) && s.slots[source] == slot-lag {
			lagged[s.rows[i]] = s.rows[source]
		}
	}
	return lagged
}

// FindComplete reports for each row whether every window of every column has its required
// count of values there.
func (s *Series) FindComplete(columns []Column) []bool {
	isComplete := make([]bool, s.rowCount)
	for _, row := range s.rows {
		isComplete[row] = true
	}
	type check struct{ column, length, lead, required int }
	isDone, counts := map[check]bool{}, make([]int, len(s.rows)+1) // counts[i] values precede rows[i].
	for j, c := range columns {
		for i, row := range s.rows {
			counts[i+1] = counts[i]
			if !math.IsNaN(c.Values[row]) {
				counts[i+1]++
			}
		}
		if counts[len(s.rows)] == len(s.rows) {
			j = -1 // All columns without a missing value give the same result.
		}
		for _, w := range c.Windows {
			key := check{j, w.Length, w.Lead(), w.requiredCount()}
			if isDone[key] {
				continue
			}
			isDone[key] = true
			first, end := 0, 0
			for i, slot := range s.slots {
				for end < len(s.slots) && s.slots[end] <= slot+key.lead {
					end++
				}
				for s.slots[first] <= slot+key.lead-key.length {
					first++
				}
				if counts[end]-counts[first] < key.required {
					isComplete[s.rows[i]] = false
				}
			}
		}
	}
	return isComplete
}
