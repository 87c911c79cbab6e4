package active

import (
	"cmp"
	"slices"
)

// spacingDivisor sets the gap between selected rows to a tenth of the gap that even spacing would give.
const spacingDivisor = 10

// exclusion keeps the selected rows apart along the order.
type exclusion struct {
	isExcluded []bool
	group      []float64
	// sorted holds the candidates by group and order, and ranks is its inverse. Both are nil if radius is 0.
	sorted, ranks []int
	// radius is the number of candidates that a selected row excludes on each side.
	radius int
}

func newExclusion(p Problem, count int) *exclusion {
	e := &exclusion{isExcluded: make([]bool, p.X.Rows), group: p.Group}
	// A selection excludes 2 radius + 1 rows, and enough must be left for the others.
	if p.Order == nil || 3*count > len(p.Candidates) {
		return e
	}
	e.radius = max(1, len(p.Candidates)/(spacingDivisor*count))
	e.sorted = slices.SortedStableFunc(slices.Values(p.Candidates), func(a, b int) int {
		return cmp.Or(e.compareGroups(a, b), cmp.Compare(p.Order[a], p.Order[b]))
	})
	e.ranks = make([]int, p.X.Rows)
	for rank, row := range e.sorted {
		e.ranks[row] = rank
	}
	return e
}

func (e *exclusion) compareGroups(a, b int) int {
	if e.group == nil {
		return 0
	}
	return cmp.Compare(e.group[a], e.group[b])
}

func (e *exclusion) excludeAround(row int) {
	e.isExcluded[row] = true
	if e.radius == 0 {
		return
	}
	rank := e.ranks[row]
	for _, other := range e.sorted[max(rank-e.radius, 0):min(rank+e.radius+1, len(e.sorted))] {
		if e.compareGroups(row, other) == 0 {
			e.isExcluded[other] = true
		}
	}
}
