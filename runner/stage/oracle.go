package stage

import (
	"slices"

	"assay/table"
)

// oracle reveals hidden labels, and counts them against a budget. Only the runner holds one.
type oracle struct {
	// data is the learner's input and history its origin, with the revealed rows labelled in both.
	data    *table.Dataset
	history *History
	budget  int
	// spentCount includes the labels that were known at the start.
	spentCount int
	// candidates holds the indices in data of the rows whose labels are still hidden.
	candidates []int
	// revealed holds row IDs, in the order of the requests.
	revealed []int32
}

func newOracle(d *table.Dataset, history *History, budget int) (*oracle, error) {
	known := map[int32]bool{}
	addLabelled := func(rows []table.Row) {
		for _, row := range rows {
			if row.Role == table.Labelled && !row.Synthetic() {
				known[row.ID] = true
			}
		}
	}
	addLabelled(d.Rows)
	if history != nil { // An earlier stage may have read a label and then dropped its row.
		addLabelled(history.Split.Rows)
	}
	if len(known) > budget {
		return nil, Errorf("budget", "%d training rows are labelled at the start, which exceeds the budget of %d; hide labels with `labelled` in the split", len(known), budget)
	}
	o := &oracle{data: d, history: history, budget: budget, spentCount: len(known)}
	if target := d.Column(d.Target); target != nil {
		o.candidates = slices.DeleteFunc(d.Where(table.Unlabelled), func(i int) bool { return target.Missing(i) || d.Rows[i].Synthetic() })
	}
	return o, nil
}

// countAvailable returns the number of labels that can still be revealed.
func (o *oracle) countAvailable() int { return min(o.budget-o.spentCount, len(o.candidates)) }

// reveal labels the given elements of candidates. It reveals none if it returns an error.
func (o *oracle) reveal(indices []int) error {
	if len(indices) > o.countAvailable() {
		return Errorf("budget", "the stage requested %d labels, but %d of the budget of %d are spent and %d rows are hidden", len(indices), o.spentCount, o.budget, len(o.candidates))
	}
	ids := make([]int32, len(indices))
	isRequested := make([]bool, len(o.candidates))
	for k, index := range indices {
		if index < 0 || index >= len(o.candidates) || isRequested[index] {
			return Errorf("", "the stage requested candidate %d of %d, which is out of range or repeated", index, len(o.candidates))
		}
		ids[k], isRequested[index] = o.data.Rows[o.candidates[index]].ID, true
	}
	o.data = withLabelledRows(o.data, ids)
	if o.history != nil {
		o.history = &History{withLabelledRows(o.history.Split, ids), o.history.Steps}
	}
	o.candidates = slices.DeleteFunc(slices.Clone(o.candidates), func(i int) bool { return o.data.Rows[i].Role == table.Labelled })
	o.spentCount, o.revealed = o.spentCount+len(ids), slices.Concat(o.revealed, ids)
	return nil
}

// withLabelledRows returns d with the unlabelled rows of the given IDs labelled.
func withLabelledRows(d *table.Dataset, ids []int32) *table.Dataset {
	if len(ids) == 0 {
		return d
	}
	out, sorted := d.Clone(), slices.Sorted(slices.Values(ids))
	out.Rows = slices.Clone(d.Rows)
	for i, row := range out.Rows {
		if _, found := slices.BinarySearch(sorted, row.ID); found && row.Role == table.Unlabelled {
			out.Rows[i].Role = table.Labelled
		}
	}
	return out
}
