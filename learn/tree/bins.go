package tree

import (
	"context"
	"math"
	"slices"
	"sort"

	"assay/internal/par"
	"assay/learn"
)

const (
	// MaxBins is the largest number of bins per column.
	MaxBins = 256
	// lanes is the number of columns that a kernel processes at once.
	lanes = 8
	// rowsPerVector is the number of codes in a vector register.
	rowsPerVector = 32
)

// keyRange is the least and greatest key in a bin.
type keyRange struct{ lo, hi int32 }

// binnedMatrix holds the bin index, or code, of each value. Bin 0 of a column that has
// missing values holds exactly those. A categorical column has a bin per category code.
type binnedMatrix struct {
	*features
	// codes is column-major. stride leaves padding for whole vectors.
	codes  []uint8
	stride int
	bins   [][]keyRange
}

func (b *binnedMatrix) column(column int) []uint8 { return b.codes[column*b.stride:][:b.stride] }

// computeThreshold returns the key that separates two bins.
func computeThreshold(left, right keyRange) int32 {
	switch {
	case left.hi == missingKey:
		return missingKey
	case right.lo == missingKey:
		return math.MaxInt32
	}
	return computeMidpoint(left.hi, right.lo)
}

// binning says how a numeric column is divided.
type binning struct {
	limit int
	// onlyOutliers restricts the small bins at both ends to values far from the others.
	// Boosting otherwise spends many splits on a few ordinary rows, which costs accuracy.
	onlyOutliers bool
}

func binMatrix(ctx context.Context, f *features, x learn.Matrix, options binning) (*binnedMatrix, error) {
	// An odd number of vectors keeps the columns in different cache sets.
	b := &binnedMatrix{features: f, stride: (x.Rows/rowsPerVector + 1 | 1) * rowsPerVector, bins: make([][]keyRange, x.Cols)}
	b.codes = make([]uint8, x.Cols*b.stride)
	binners := make([]binner, par.Limit(ctx))
	// Eight columns share a cache line of x, but narrow data must still use every worker.
	step := min(lanes, (x.Cols+len(binners)-1)/len(binners))
	return b, par.Chunks(ctx, x.Cols, step, func(worker, start, end int) error {
		s := &binners[worker]
		if s.keys == nil {
			*s = binner{make([]int32, x.Rows*step), make([]uint64, x.Rows), make([]uint64, x.Rows), make([]int32, 0, x.Rows)}
		}
		f.transposeKeys(s.keys, x.Rows, x, start, end)
		for column := start; column < end; column++ {
			keys := s.keys[(column-start)*x.Rows:][:x.Rows]
			if f.isCategorical(column) {
				b.bins[column] = binCategories(keys, b.column(column))
				continue
			}
			b.bins[column] = s.binColumn(keys, b.column(column), options)
			f.hasMissing[column] = b.bins[column][0].hi == missingKey
		}
		return nil
	})
}

func binCategories(keys []int32, codes []uint8) []keyRange {
	for i, key := range keys {
		codes[i] = uint8(key)
	}
	return make([]keyRange, slices.Max(keys)+1)
}

// binner is one worker's scratch space.
type binner struct {
	keys          []int32
	items, buffer []uint64
	runEnds       []int32
}

// binColumn chooses a column's bins, and writes each row's code.
func (s *binner) binColumn(keys []int32, codes []uint8, options binning) []keyRange {
	count := 0
	for i, key := range keys {
		s.items[count] = uint64(uint32(key^math.MinInt32))<<32 | uint64(i)
		count += boolToInt(key != missingKey)
	}
	bins := make([]keyRange, 0, min(options.limit, count+1))
	if count < len(keys) {
		bins = append(bins, keyRange{missingKey, missingKey})
	}
	if count == 0 {
		return bins
	}
	sorted, runEnds := sortByKey(s.items[:count], s.buffer[:count]), s.runEnds[:0]
	for i := 1; i < count; i++ {
		if sorted[i]>>32 != sorted[i-1]>>32 {
			runEnds = append(runEnds, int32(i))
		}
	}
	start, lowerTail, upperTail := int32(0), count, count
	if options.onlyOutliers {
		lowerTail, upperTail = countOutliers(count, func(rank int) float64 { return keyToFloat(keys[uint32(sorted[rank])]) })
	}
	for _, end := range mergeRuns(append(runEnds, int32(count)), options.limit-len(bins), lowerTail, upperTail) {
		for _, item := range sorted[start:end] {
			codes[uint32(item)] = uint8(len(bins))
		}
		bins, start = append(bins, keyRange{keys[uint32(sorted[start])], keys[uint32(sorted[end-1])]}), end
	}
	return bins
}

// countOutliers counts the sorted values that lie below the 1st or above the 99th percentile
// by more than half the distance between those two. A normal sample has hardly any.
func countOutliers(count int, getValue func(rank int) float64) (below, above int) {
	low, high := getValue(count/100), getValue(count-1-count/100)
	margin := float64((high - low) / 2)
	below = sort.Search(count, func(rank int) bool { return getValue(rank) >= low-margin })
	return below, count - sort.Search(count, func(rank int) bool { return getValue(rank) > high+margin })
}

// mergeRuns takes the ends of the runs of equal values in a sorted column, and keeps at
// most binLimit of them, in place. A run that is longer than the mean bin is a bin of its
// own. Within the first lowerTail and last upperTail rows, bins shrink geometrically to
// single values at the ends. The remaining rows are divided evenly.
func mergeRuns(ends []int32, binLimit, lowerTail, upperTail int) []int32 {
	if len(ends) <= binLimit {
		return ends
	}
	rowCount := int(ends[len(ends)-1])
	meanSize := rowCount/binLimit + 1
	longRunCount, shortRunRows, start := 0, rowCount, 0
	for _, end := range ends {
		if size := int(end) - start; size > meanSize {
			longRunCount, shortRunRows = longRunCount+1, shortRunRows-size
		}
		start = int(end)
	}
	// A bin in a tail holds at most tailGrowth/2 times the rows beyond it. With a low
	// binLimit the tails grow faster, so that they take a similar fraction of the bins.
	tailGrowth := max(1, (MaxBins/binLimit)*(MaxBins/binLimit)/2)
	upperTailBins := 0
	for n := min(4*meanSize/tailGrowth, upperTail); n > 0; n = n * 2 / (2 + tailGrowth) {
		upperTailBins++
	}
	kept, pendingRows, start := ends[:0], 0, 0 // pendingRows counts the short runs' rows in this bin.
	for i, end := range ends[:len(ends)-1] {
		size, freeBins := int(end)-start, binLimit-len(kept)
		start = int(end)
		if size > meanSize {
			longRunCount--
		} else {
			pendingRows += size
		}
		isFull := size > meanSize || int(ends[i+1]-end) > meanSize || len(ends)-i <= freeBins ||
			pendingRows*(freeBins-longRunCount-upperTailBins) >= shortRunRows ||
			int(end) <= lowerTail && 2*pendingRows >= tailGrowth*(int(end)-pendingRows) || int(end) == lowerTail ||
			rowCount-int(end) <= upperTail && 2*pendingRows >= tailGrowth*(rowCount-int(end))
		if isFull && freeBins > max(longRunCount, 1) {
			kept, shortRunRows, pendingRows = append(kept, end), shortRunRows-pendingRows, 0
		}
	}
	return append(kept, int32(rowCount))
}
