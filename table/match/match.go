// Package match pairs the rows of two tables by their keys.
package match

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"assay/table"
)

// Key is a key column of each table, as numbers that can be compared.
type Key struct{ left, right []float64 }

// NewKey pairs two columns. They are compared as text if either is text.
func NewKey(left, right *table.Column) Key {
	if left.Kind != table.Text && right.Kind != table.Text {
		return Key{left.Values, right.Values}
	}
	left, right = left.AsText(), right.AsText()
	codes := make(map[string]int, len(left.Levels))
	for i, level := range left.Levels {
		codes[level] = i
	}
	values := make([]float64, right.Len())
	for i := range values {
		values[i] = math.NaN()
		if code, ok := codes[right.String(i)]; ok && !right.Missing(i) {
			values[i] = float64(code)
		}
	}
	return Key{left.Values, values}
}

// DuplicateError says that a row matches two rows on the right with equal keys.
type DuplicateError struct{ First, Second int }

func (e *DuplicateError) Error() string {
	return fmt.Sprintf("rows %d and %d have the same key", e.First, e.Second)
}

// Rows returns the row on the right that matches each on the left, or -1. Keys
// must be equal, except that if nearest is set the last is the nearest within the
// tolerance, and the lower of two equally near. A missing key matches nothing.
func Rows(keys []Key, tolerance float64, nearest bool) ([]int, error) {
	exact, last := keys[:len(keys)-1], keys[len(keys)-1]
	var sorted []int
	for r := range last.right {
		if !slices.ContainsFunc(keys, func(k Key) bool { return math.IsNaN(k.right[r]) }) {
			sorted = append(sorted, r)
		}
	}
	compareRightRows := func(a, b int) int {
		for _, k := range keys {
			if c := cmp.Compare(k.right[a], k.right[b]); c != 0 {
				return c
			}
		}
		return 0
	}
	slices.SortFunc(sorted, func(a, b int) int { return cmp.Or(compareRightRows(a, b), a-b) })

	matches := make([]int, len(last.left))
	for l, v := range last.left {
		index, found := slices.BinarySearchFunc(sorted, l, func(r, l int) int { return compareAcrossTables(keys, r, l) })
		if !found && nearest {
			// Decimal depths are not exact, so 3100.3 - 3100.2 needs an epsilon to be within 0.1.
			epsilon := float64(math.Abs(v) * 0x1p-50)
			maxDistance := tolerance + epsilon
			for _, i := range [...]int{index - 1, index} {
				if i < 0 || i == len(sorted) || compareAcrossTables(exact, sorted[i], l) != 0 {
					continue
				}
				if distance := math.Abs(last.right[sorted[i]] - v); distance <= maxDistance && !math.IsInf(distance, 0) {
					index, found, maxDistance = i, true, distance-epsilon
				}
			}
		}
		if !found {
			matches[l] = -1
			continue
		}
		for _, i := range [...]int{index, index + 1} {
			if i > 0 && i < len(sorted) && compareRightRows(sorted[i-1], sorted[i]) == 0 {
				return nil, &DuplicateError{sorted[i-1], sorted[i]}
			}
		}
		matches[l] = sorted[index]
	}
	return matches, nil
}

// compareAcrossTables compares row r on the right with row l on the left.
func compareAcrossTables(keys []Key, r, l int) int {
	for _, k := range keys {
		if c := cmp.Compare(k.right[r], k.left[l]); c != 0 {
			return c
		}
	}
	return 0
}
