package tree

import (
	"cmp"
	"math"
	"slices"
)

const (
	// otherCode stands for a missing value and for the categories that have no code of their own.
	otherCode = 0
	// minCategoryRows is the row count at which a category gets its own code. Categories
	// with fewer rows are the best available sample of those that training never saw.
	minCategoryRows  = 2
	categorySetWords = MaxBins / 64
)

// categorySet is the category codes that go right.
type categorySet [categorySetWords]uint64

// selectSide returns 1 if code is in the set, and else 0.
func (s *categorySet) selectSide(code uint8) int { return int(s[code/64] >> (code % 64) & 1) }

// newCategorySet returns the set of a split. Codes that the node lacks follow the heavier child.
func newCategorySet(leftCodes, rightCodes []uint8, isRightHeavier bool) (s categorySet) {
	lighterCodes := rightCodes
	if isRightHeavier {
		s, lighterCodes = categorySet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}, leftCodes
	}
	for _, code := range lighterCodes {
		s[code/64] ^= 1 << (code % 64)
	}
	return s
}

// fitCategoryCodes gives the most frequent categories of each column the codes from 1.
func fitCategoryCodes(d Data) [][]uint8 {
	var codes [][]uint8
	for column, categoryCount := range d.CategoryCounts {
		if categoryCount == 0 {
			continue
		}
		if codes == nil {
			codes = make([][]uint8, d.X.Cols)
		}
		rowCounts := make([]int, categoryCount)
		for i := range d.X.Rows {
			if v := d.X.Row(i)[column]; v >= 0 && v < float64(categoryCount) {
				rowCounts[int(v)]++
			}
		}
		var frequent []int
		for category, rowCount := range rowCounts {
			if rowCount >= minCategoryRows {
				frequent = append(frequent, category)
			}
		}
		slices.SortStableFunc(frequent, func(a, b int) int { return cmp.Compare(rowCounts[b], rowCounts[a]) })
		codes[column] = make([]uint8, categoryCount)
		for i, category := range frequent[:min(len(frequent), MaxBins-1)] {
			codes[column][category] = uint8(i + 1)
		}
	}
	return codes
}

// discountCategoryGain returns the gain with which a split of categoryCount categories
// competes against other columns. On noise of the given variance, the best such split gains
// about 2/π variances per category, and the best numeric split about 4 in total. Without
// the discount, a column of many meaningless categories would win most nodes.
func discountCategoryGain(gain, noiseVariance float64, categoryCount int) float64 {
	degreesOfFreedom := float64(categoryCount - 1)
	excess := max(float64(2/math.Pi*degreesOfFreedom)-4, 0)
	return max(gain-float64(excess*noiseVariance), gain/degreesOfFreedom)
}

// sortCodes orders codes by their keys, which are indexed by code.
func sortCodes(codes []uint8, keys *[MaxBins]float64) {
	slices.SortFunc(codes, func(a, b uint8) int {
		if keys[a] < keys[b] || keys[a] == keys[b] && a < b {
			return -1
		}
		return 1
	})
}
