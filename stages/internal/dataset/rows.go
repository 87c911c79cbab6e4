package dataset

import (
	"slices"

	"assay/runner/stage"
	"assay/table"
)

// RowCountMetric is reported by the stages that can change the number of rows.
var RowCountMetric = stage.Metric{Name: "rows", Doc: "The number of rows that the stage passes on."}

// KeepRows returns the given rows of d, which are in order, and reports their number.
func KeepRows(env *stage.Env, d *table.Dataset, rows []int) *table.Dataset {
	env.Metric(RowCountMetric.Name, float64(len(rows)))
	if len(rows) == d.Len() {
		return d
	}
	return d.Take(rows)
}

// FilterRows is KeepRows for rows that were chosen by the named columns. It sets
// the leak mark if the target decided on a row whose label the split has withheld.
func FilterRows(env *stage.Env, d *table.Dataset, rows []int, by []string) *table.Dataset {
	out := KeepRows(env, d, rows)
	if d.Target == "" || !slices.ContainsFunc(by, d.RelatedToTarget()) {
		return out
	}
	countWithheldLabels := func(d *table.Dataset) int {
		return len(slices.DeleteFunc(d.Where(table.Unlabelled, table.Test), d.Column(d.Target).Missing))
	}
	if countWithheldLabels(out) < countWithheldLabels(d) {
		return out.WithLeaks("rows are chosen by their " + d.Target + " after the split")
	}
	return out
}

// RowsWhere lists the rows below n that pass a test.
func RowsWhere(n int, keep func(row int) bool) []int {
	rows := make([]int, 0, n)
	for row := range n {
		if keep(row) {
			rows = append(rows, row)
		}
	}
	return rows
}
