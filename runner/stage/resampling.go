package stage

import (
	"slices"

	"assay/learn"
	"assay/table"
)

// Resampling is a change to the labelled rows. Positions count rows of the
// Examples that the Resampler was shown.
type Resampling struct {
	// Drop lists the rows to remove.
	Drop []int
	// X holds the features of new rows. Each was made from two Parents, and takes
	// its target and its other columns from the first.
	X       learn.Matrix
	Parents [][2]int
}

// apply makes the change. shown holds the positions in d of the Examples' rows.
func (r *Resampling) apply(d *table.Dataset, shown []int) *table.Dataset {
	dropped := make([]bool, len(d.Rows))
	for _, i := range r.Drop {
		dropped[shown[i]] = true
	}
	rows, lastID := make([]int, 0, len(d.Rows)+len(r.Parents)), int32(0)
	for i, row := range d.Rows {
		lastID = max(lastID, row.ID)
		if !dropped[i] {
			rows = append(rows, i)
		}
	}
	kept := len(rows)
	for _, p := range r.Parents {
		rows = append(rows, shown[p[0]])
	}
	out := d.Take(rows)
	for i, p := range r.Parents {
		parents := [2]int32{d.Rows[shown[p[0]]].ID, d.Rows[shown[p[1]]].ID}
		out.Rows[kept+i] = table.Row{ID: lastID + int32(i+1), Parents: parents}
	}
	for k, c := range out.Columns {
		if j := slices.Index(d.Features, c.Name); j >= 0 {
			for i := range r.Parents {
				c.Values[kept+i] = r.X.Row(i)[j]
			}
			// A new column, since the cells are no longer spelt as in the file.
			out.Columns[k] = &table.Column{Name: c.Name, Unit: c.Unit, Values: c.Values}
		}
	}
	return out
}
