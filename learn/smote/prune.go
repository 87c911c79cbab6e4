package smote

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/neighbor"
	"assay/learn/vec"
)

// After oversampling, most rows have a row of their own class much nearer than any other. Less
// than half of the columns then suffice to show that they are in no link.

// minPrunedColumns is the column count from which a search on some of them is much faster.
const minPrunedColumns = 24

// benefitsFromPruning reports whether findLinkCandidates is likely to rule out most rows.
func (s Set) benefitsFromPruning() bool {
	return s.X.Cols >= minPrunedColumns && 3*len(s.Parents) >= s.X.Rows
}

// computeRadii returns, for each row, a distance that its nearest row of the same class is within.
func (s Set) computeRadii() []float64 {
	firstSynthetic := s.X.Rows - len(s.Parents)
	radii := slices.Concat(s.neighborDistances, slices.Repeat([]float64{math.Inf(1)}, len(s.Parents)))
	for k, parents := range s.Parents {
		for _, parent := range parents {
			row := firstSynthetic + k
			distance := neighbor.Distance(s.X.Row(row), s.X.Row(parent))
			radii[row], radii[parent] = min(radii[row], distance), min(radii[parent], distance)
		}
	}
	return radii
}

// findLinkCandidates returns rows that include at least one end of every link.
func (s Set) findLinkCandidates(ctx context.Context) (candidates []int, err error) {
	// The rows of each class are compared with the classes before it, so the first class needs no radii.
	radii, classes := s.computeRadii(), fold.Runs(s.Y)
	countUnbounded := func(rows []int) int {
		return len(slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !math.IsInf(radii[row], 1) }))
	}
	slices.SortStableFunc(classes, func(a, b []int) int { return countUnbounded(b) - countUnbounded(a) })
	order := slices.Concat(classes...)
	x := s.X.TakeRows(order)
	projected := x.TakeCols(selectWidestColumns(x, x.Cols*3/7))
	start := len(classes[0])
	for _, rows := range classes[1:] {
		remaining := fold.Sequence(start + len(rows))[start:]
		for _, points := range []learn.Matrix{projected, x} {
			nearest, err := neighbor.Search(ctx, points.Slice(0, start), points.TakeRows(remaining), 1)
			if err != nil {
				return nil, err
			}
			var kept []int
			for k, i := range remaining {
				const roundingMargin = 1 + 1e-9
				if nearest.Distance[k] <= radii[order[i]]*roundingMargin {
					kept = append(kept, i)
				}
			}
			remaining = kept
		}
		candidates, start = append(candidates, learn.Take(order, remaining)...), start+len(rows)
	}
	return candidates, nil
}

// selectWidestColumns returns the count columns of greatest variance in a sample of the rows.
func selectWidestColumns(x learn.Matrix, count int) []int {
	const sampleRows = 1000
	sample := vec.ViewOf(x.TakeRows(learn.SpacedIndices(x.Rows, sampleRows))).T().Clone()
	squares := make([]float64, x.Cols)
	for j := range squares {
		sum := vec.Sum(sample.Row(j))
		squares[j] = vec.Dot(sample.Row(j), sample.Row(j)) - sum*sum/float64(sample.Cols)
	}
	columns := fold.Sequence(x.Cols)
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(squares[b], squares[a]) })
	return columns[:count]
}

// findNearestOthers returns the nearest other row of x to each of the given ones.
func findNearestOthers(ctx context.Context, x learn.Matrix, rows []int) ([]int, error) {
	found, err := neighbor.Search(ctx, x, x.TakeRows(rows), 2)
	if err != nil {
		return nil, err
	}
	others := make([]int, len(rows))
	for k, row := range rows {
		indices, _ := found.Row(k)
		others[k] = int(indices[0])
		if others[k] == row {
			others[k] = int(indices[1])
		}
	}
	return others, nil
}

// findLinksOf returns the links that have an end among the candidates, in the order of FindLinks.
func (s Set) findLinksOf(ctx context.Context, candidates []int) ([][2]int, error) {
	partners, err := findNearestOthers(ctx, s.X, candidates)
	if err != nil {
		return nil, err
	}
	nearestToPartners, err := findNearestOthers(ctx, s.X, partners)
	if err != nil {
		return nil, err
	}
	var links [][2]int
	for k, i := range candidates {
		if j := partners[k]; nearestToPartners[k] == i && s.Y[i] != s.Y[j] {
			links = append(links, [2]int{min(i, j), max(i, j)})
		}
	}
	slices.SortFunc(links, func(a, b [2]int) int { return a[0] - b[0] })
	return slices.Compact(links), nil
}
