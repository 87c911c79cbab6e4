package table

import (
	"context"
	"fmt"
	"math"
	"slices"

	"assay/internal/par"
	"assay/internal/set"
	"assay/learn"
	"assay/learn/fold"
	"assay/learn/vec"
)

// Partition is a way to divide rows that keeps related rows together.
type Partition struct {
	// By is random, position, group, block or time. It is empty before a split.
	By string
	// Block is the length of a block in the order column's units, or 0.
	Block float64
	// FileOrder is set if there is no order column, and the row IDs serve as the order.
	FileOrder bool
	// Independent is set if the config states that the rows are independent.
	Independent bool
	// Embargo covers the rows that an inner fold leaves out beside those that it holds out.
	Embargo fold.Embargo
	// Sliding is the length of the training period in the order column's values, or 0 for no limit.
	Sliding float64
}

// Training is what a stage may fit a transform on: a dataset with no
// test rows, in which the unlabelled rows' targets, and whatever those can be
// computed from, are missing.
type Training struct {
	*Dataset
}

// Training returns the rows and values that may be learnt from.
func (d *Dataset) Training() Training {
	out := d.selectRows(d.Where(Labelled, Unlabelled))
	return Training{out.MaskLabels(out.Where(Unlabelled))}
}

// selectRows is Take for ascending rows. If they are contiguous, it shares the columns' storage.
func (d *Dataset) selectRows(rows []int) *Dataset {
	if len(rows) == 0 || rows[len(rows)-1]-rows[0] >= len(rows) {
		return d.Take(rows)
	}
	lo, hi, out := rows[0], rows[0]+len(rows), d.Clone()
	out.Rows, out.Columns = slices.Clone(d.Rows[lo:hi]), make([]*Column, len(d.Columns))
	for j, c := range d.Columns {
		part := *c
		part.Values, part.Styles = c.Values[lo:hi:hi], nil
		if len(c.Styles) == len(c.Values) {
			part.Styles = c.Styles[lo:hi:hi]
		}
		out.Columns[j] = &part
	}
	return out
}

// MaskLabels returns d with the target missing in the given rows, along with every column
// that is related to the target and is not a feature.
func (d *Dataset) MaskLabels(maskedRows []int) *Dataset {
	if len(maskedRows) == 0 {
		return d
	}
	rows := fold.Sequence(d.Len())
	for _, i := range maskedRows {
		rows[i] = -1
	}
	out := d.Clone()
	out.Columns = slices.Clone(d.Columns)
	related, features := d.RelatedToTarget(), set.Of(d.Features)
	for j, c := range out.Columns {
		if related(c.Name) && !features[c.Name] {
			out.Columns[j] = c.Take(rows)
		}
	}
	return out
}

// WithAllLabels returns the dataset with every row that has a target labelled, the
// test rows too. It serves `fit_on: all`, and the caller sets the leak mark.
func (d *Dataset) WithAllLabels() *Dataset {
	out := d.Clone()
	out.Partition, out.Rows = Partition{}, make([]Row, len(d.Rows))
	for i, row := range d.Rows {
		out.Rows[i] = Row{ID: row.ID, Parents: row.Parents, Cluster: row.Cluster}
	}
	out.resolveTarget()
	out.Partition, out.Task = d.Partition, d.Task
	return out
}

// DataError is an error in the user's data, as opposed to one in a computation.
type DataError struct{ error }

// Unwrap returns the cause.
func (e DataError) Unwrap() error { return e.error }

// Errorf returns a DataError.
func Errorf(format string, args ...any) error { return DataError{fmt.Errorf(format, args...)} }

// Matrix copies the named columns of the given rows. It rejects a value that is
// not a finite number, and says which stages can fix it.
func (d *Dataset) Matrix(names []string, rows []int) (learn.Matrix, error) {
	return d.BuildMatrix(par.Serial, names, rows, false)
}

// BuildMatrix is Matrix on as many cores as ctx has idle. With allowMissing, a missing value becomes NaN.
func (d *Dataset) BuildMatrix(ctx context.Context, names []string, rows []int, allowMissing bool) (learn.Matrix, error) {
	columns := make([]*Column, len(names))
	for j, name := range names {
		c, err := d.Find(name)
		if err != nil {
			return learn.Matrix{}, DataError{err}
		}
		if c.Kind != Number {
			return learn.Matrix{}, Errorf("feature %q holds %s, not numbers; convert it with an encode or derive stage, or list it under drop", name, c.Kind)
		}
		columns[j] = c
	}
	if err := CheckMemory("the table and its matrix of features", d.Size()+len(rows)*len(names)); err != nil {
		return learn.Matrix{}, err
	}
	m := learn.NewMatrix(len(rows), len(names))
	// Workers take ranges far apart, so that they do not wait for the same page to be zeroed.
	const blockRows, taskValues = 128, 1 << 18
	err := par.Chunks(ctx, len(rows), blockRows*(1+taskValues/blockRows/max(m.Cols, 1)), func(_, start, end int) error {
		for lo := start; lo < end; lo += blockRows { // Both sides of the transposition stay in cache.
			hi := min(lo+blockRows, end)
			block := m.Slice(lo, hi)
			gatherRows(block, columns, rows[lo:hi])
			// The sum of squares is finite unless a value is missing, infinite or huge.
			if squares := vec.Dot(block.Data, block.Data); squares-squares == 0 {
				continue
			}
			if err := d.checkFinite(columns, rows[lo:hi], allowMissing); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return learn.Matrix{}, err
	}
	return m, nil
}

func (d *Dataset) checkFinite(columns []*Column, rows []int, allowMissing bool) error {
	for _, c := range columns {
		for _, r := range rows {
			if v := c.Values[r]; v-v != 0 && !(allowMissing && math.IsNaN(v)) {
				return d.newNonFiniteError(c, r)
			}
		}
	}
	return nil
}

// gatherRows copies the given rows of columns to dst, four columns at a time.
func gatherRows(dst learn.Matrix, columns []*Column, rows []int) {
	j := 0
	for ; j+4 <= len(columns); j += 4 {
		a := columns[j].Values
		b, c, d := columns[j+1].Values[:len(a)], columns[j+2].Values[:len(a)], columns[j+3].Values[:len(a)]
		for i, r := range rows {
			to := (*[4]float64)(dst.Data[i*dst.Cols+j:])
			to[0], to[1], to[2], to[3] = a[r], b[r], c[r], d[r]
		}
	}
	for ; j < len(columns); j++ {
		values := columns[j].Values
		for i, r := range rows {
			dst.Data[i*dst.Cols+j] = values[r]
		}
	}
}

func (d *Dataset) newNonFiniteError(c *Column, row int) error {
	if math.IsInf(c.Values[row], 0) {
		return Errorf("column %q is infinite in row %d; remove such rows with a filter stage", c.Name, d.Rows[row].ID)
	}
	return Errorf("column %q has a missing value in row %d; fill or drop such rows with an impute stage, remove them with filter, or list the column under drop",
		c.Name, d.Rows[row].ID)
}

// Targets returns the target of the given rows in its own units, or as classes
// numbered as by Classes. Every row must have one.
func (d *Dataset) Targets(rows []int, known []string) (y []float64, classes []string, err error) {
	target := d.Column(d.Target)
	switch {
	case target == nil:
		return nil, nil, Errorf("there is no target; name one with `target:` in a load or columns stage")
	case d.Task == Classification:
		y, classes = d.Classes(rows, known)
	case target.Kind != Number:
		return nil, nil, Errorf("the target %q holds %s, but regression needs numbers", d.Target, target.Kind)
	default:
		y = learn.Take(target.Values, rows)
	}
	for i, v := range y {
		if v-v != 0 {
			return nil, nil, d.newNonFiniteError(target, rows[i])
		}
	}
	return y, classes, nil
}

// GroupAndOrder returns the given rows of the group and order columns, or nil for one
// that the dataset does not have. Under Partition.FileOrder, the order is the row IDs.
func (d *Dataset) GroupAndOrder(rows []int) (group, order []float64) {
	if c := d.Column(d.Group); c != nil {
		group = learn.Take(c.Values, rows)
	}
	if c := d.Column(d.Order); c != nil {
		order = learn.Take(c.Values, rows)
	} else if d.Partition.FileOrder {
		order = RowIDs(learn.Take(d.Rows, rows)).Values
	}
	return group, order
}
