package reduce

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/fold"
)

// SelectImportant marks the columns that were split on more often than the mean, and the
// half, rounded up, whose correlations are largest in size. Of equal correlations
// the earlier column wins, and NaN comes last.
func SelectImportant(splits []int, correlations []float64) (bySplits, byCorrelation []bool) {
	bySplits, byCorrelation = make([]bool, len(splits)), make([]bool, len(splits))
	total := 0
	for _, n := range splits {
		total += n
	}
	for j, n := range splits {
		bySplits[j] = n*len(splits) > total
	}
	order := fold.Sequence(len(correlations))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(correlations[b]), math.Abs(correlations[a])) })
	for _, j := range order[:(len(order)+1)/2] {
		byCorrelation[j] = true
	}
	return bySplits, byCorrelation
}

// Spearman returns the rank correlation of each column with y. Ties share their mean
// rank. It is NaN where either side is constant.
func Spearman(ctx context.Context, x learn.Matrix, y []float64) ([]float64, error) {
	target, rho := computeCenteredRanks(y), make([]float64, x.Cols)
	err := par.For(ctx, x.Cols, func(_, j int) error {
		var xy, xx, yy float64
		for i, r := range computeCenteredRanks(x.TakeCols([]int{j}).Data) {
			xy, xx, yy = xy+float64(r*target[i]), xx+float64(r*r), yy+float64(target[i]*target[i])
		}
		rho[j] = xy / math.Sqrt(xx*yy)
		return nil
	})
	return rho, err
}

func computeCenteredRanks(values []float64) []float64 {
	type cell struct {
		value float64
		row   int
	}
	cells := make([]cell, len(values))
	for i, v := range values {
		cells[i] = cell{v, i}
	}
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(a.value, b.value) })
	ranks := make([]float64, len(values))
	for lo, hi := 0, 1; hi <= len(cells); hi++ {
		if hi < len(cells) && cells[hi].value == cells[lo].value {
			continue
		}
		for _, c := range cells[lo:hi] {
			ranks[c.row] = float64(lo+hi-len(cells)) / 2
		}
		lo = hi
	}
	return ranks
}
