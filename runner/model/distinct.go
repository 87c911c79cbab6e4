package model

import (
	"assay/runner/stage"
	"assay/table"
)

// applyToDistinctRows applies t to one of each set of rows that share a Row.ID, and copies
// the result to the others. A stage that merges rows in training leaves such copies in
// prediction, and a window or any other stage that reads neighbours must count them once.
func applyToDistinctRows(env *stage.Env, t stage.Transform, d *table.Dataset) (*table.Dataset, error) {
	if stage.TraitsOf(t).RowIndependent {
		return t.Apply(env, d)
	}
	var distinct []int
	positions := make([]int, d.Len())
	for i, row := range d.Rows { // An ID is the number of the first of its rows, from 1.
		if first := int(row.ID) - 1; 0 <= first && first < i {
			positions[i] = positions[first]
		} else {
			positions[i], distinct = len(distinct), append(distinct, i)
		}
	}
	if len(distinct) == d.Len() {
		return t.Apply(env, d)
	}
	out, err := t.Apply(env, d.Take(distinct))
	if err != nil || out.Len() != len(distinct) {
		return out, err
	}
	return out.Take(positions), nil
}
