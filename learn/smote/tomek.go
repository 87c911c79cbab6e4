package smote

import (
	"context"
	"slices"

	"assay/learn"
	"assay/learn/neighbor"
)

// FindLinks returns the Tomek links: the pairs of rows from different classes in which
// each is the other's nearest neighbour. No row is in two.
func (s Set) FindLinks(ctx context.Context) ([][2]int, error) {
	x, y := s.X, s.Y
	if !slices.ContainsFunc(y, func(class float64) bool { return class != y[0] }) {
		return nil, nil
	}
	if s.benefitsFromPruning() {
		candidates, err := s.findLinkCandidates(ctx)
		if err != nil {
			return nil, err
		}
		if 4*len(candidates) <= x.Rows { // Checking a candidate costs as much as four rows of the graph.
			return s.findLinksOf(ctx, candidates)
		}
	}
	nearest, err := neighbor.Graph(ctx, x, 1)
	var links [][2]int
	for i, other := range nearest.Index {
		if j := int(other); i < j && int(nearest.Index[j]) == i && y[i] != y[j] {
			links = append(links, [2]int{i, j})
		}
	}
	return links, err
}

// Ends says which rows of a link go.
type Ends int

const (
	// Both removes both rows.
	Both Ends = iota
	// Majority removes the row of the larger class, and neither if they are equal.
	Majority
)

// SelectRemovals returns the rows that go, in rising order. sizes holds the number of rows
// that each class had before any oversampling. A class that would lose every row
// keeps its first, and is listed in retained.
func SelectRemovals(links [][2]int, y []float64, sizes []int, ends Ends) (rows, retained []int) {
	for _, link := range links {
		for end, row := range link {
			if ends == Both || sizes[int(y[row])] > sizes[int(y[link[1-end]])] {
				rows = append(rows, row)
			}
		}
	}
	slices.Sort(rows)
	classCounts, removedCounts := CountClasses(y, len(sizes)), CountClasses(learn.Take(y, rows), len(sizes))
	rows = slices.DeleteFunc(rows, func(row int) bool {
		class := int(y[row])
		if removedCounts[class] < classCounts[class] {
			return false
		}
		removedCounts[class]--
		retained = append(retained, class)
		return true
	})
	return rows, retained
}
