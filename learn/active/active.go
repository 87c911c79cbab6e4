// Package active selects the unlabelled rows that are most worth labelling next.
//
// It shortlists the rows about which a model is least certain. Of those it selects, one at a time,
// the row that most reduces the shortlist's distances to the nearest labelled or selected row, each
// weighted by its uncertainty: greedy k-medoids. So an outlier, which stands for no other row, is
// selected late, and so is a row that is like an earlier one.
package active

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/learn"
)

const (
	// shortlistFactor is the size of the shortlist, as a multiple of the rows to select.
	shortlistFactor = 10
	// minShortlistFraction is the least fraction of the candidates on the shortlist.
	minShortlistFraction = 0.1
	// maxShortlistRows bounds the quadratic work. A longer shortlist is sampled.
	maxShortlistRows = 2000
)

// Problem describes rows, and what a model predicts for each.
type Problem struct {
	// X holds the model's features, on any scale. It may hold NaN.
	X learn.Matrix
	// CategoryCounts is nonzero for each column of X that holds category codes. It may be nil.
	CategoryCounts []int
	Prediction     learn.Prediction
	// StandardDeviations is a regression's own uncertainty, or nil.
	StandardDeviations []float64
	// Group and Order locate each row, as by well and depth. Either may be nil.
	Group, Order []float64
	// Labelled and Candidates hold row indices.
	Labelled, Candidates []int
}

// Selection is a row to label.
type Selection struct {
	Row int
	// Uncertainty is comparable only within one result. See estimateUncertainties.
	Uncertainty float64
}

// Select returns count of the candidates, or all if there are fewer, the most valuable first.
func Select(ctx context.Context, p Problem, count int) ([]Selection, error) {
	count = min(count, len(p.Candidates))
	if count <= 0 {
		return nil, nil
	}
	points := embedRows(p)
	uncertainties, err := estimateUncertainties(ctx, p, points, count)
	if err != nil {
		return nil, err
	}
	// Hashing breaks ties, so that a sorted file does not favour its first rows.
	remaining := slices.SortedFunc(slices.Values(p.Candidates), func(a, b int) int {
		return cmp.Or(cmp.Compare(uncertainties[b], uncertainties[a]), cmp.Compare(learn.Mix(uint64(a)), learn.Mix(uint64(b))))
	})
	exclusion := newExclusion(p, count)
	covered := sampleReferences(p.Labelled)
	var selections []Selection
	// A second pass is required only if the exclusion uses up a shortlist.
	for len(selections) < count {
		shortlist := buildShortlist(remaining, count-len(selections))
		coverage, err := newCoverage(ctx, points.TakeRows(shortlist), points.TakeRows(covered), learn.Take(uncertainties, shortlist))
		if err != nil {
			return nil, err
		}
		for len(selections) < count && ctx.Err() == nil {
			index, found := coverage.selectNext(ctx, func(i int) bool { return !exclusion.isExcluded[shortlist[i]] })
			if !found {
				break
			}
			row := shortlist[index]
			exclusion.excludeAround(row)
			selections, covered = append(selections, Selection{row, uncertainties[row]}), append(covered, row)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		remaining = slices.DeleteFunc(remaining, func(row int) bool { return exclusion.isExcluded[row] })
	}
	return selections, nil
}

// buildShortlist takes rows in descending order of uncertainty.
func buildShortlist(rows []int, count int) []int {
	length := min(max(shortlistFactor*count, int(math.Ceil(minShortlistFraction*float64(len(rows))))), len(rows))
	return learn.Take(rows, learn.SpacedIndices(length, max(maxShortlistRows, 2*count)))
}
