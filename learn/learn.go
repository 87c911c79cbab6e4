// Package learn holds the types that the algorithms below it share. Those
// packages work on plain matrices and know nothing of configs, tables or files.
//
// Every algorithm gives the same bits for any number of workers and any vector
// width. Class labels are the integers 0, 1, ... held as float64.
package learn

import "assay/internal/hugepage"

// Matrix is a dense row-major matrix. It may have no rows.
type Matrix struct {
	Rows int       `cbor:"Rows"`
	Cols int       `cbor:"Cols"`
	Data []float64 `cbor:"Data"`
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	// Aligning a smaller matrix to huge pages would waste much of its memory.
	const minHugeValues = 1 << 20
	if rows*cols >= minHugeValues {
		return Matrix{Rows: rows, Cols: cols, Data: hugepage.MakeSlice[float64](rows * cols)}
	}
	return Matrix{Rows: rows, Cols: cols, Data: make([]float64, rows*cols)}
}

// FromRows copies rows of equal length into a matrix.
func FromRows(rows [][]float64) Matrix {
	if len(rows) == 0 {
		return Matrix{}
	}
	m := NewMatrix(len(rows), len(rows[0]))
	for i, row := range rows {
		copy(m.Row(i), row)
	}
	return m
}

// Row returns row i, sharing the matrix's storage.
func (m Matrix) Row(i int) []float64 {
	return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols]
}

// Slice returns rows lo to hi-1, sharing the matrix's storage.
func (m Matrix) Slice(lo, hi int) Matrix {
	return Matrix{Rows: hi - lo, Cols: m.Cols, Data: m.Data[lo*m.Cols : hi*m.Cols : hi*m.Cols]}
}

// TakeRows copies the given rows, in the given order.
func (m Matrix) TakeRows(rows []int) Matrix {
	out := NewMatrix(len(rows), m.Cols)
	for i, r := range rows {
		copy(out.Row(i), m.Row(r))
	}
	return out
}

// TakeCols copies the given columns, in the given order.
func (m Matrix) TakeCols(cols []int) Matrix {
	out := NewMatrix(m.Rows, len(cols))
	for i := range m.Rows {
		src, dst := m.Row(i), out.Row(i)
		for j, c := range cols {
			dst[j] = src[c]
		}
	}
	return out
}

// Take copies the elements of s at the given positions. A nil s stays nil.
func Take[T any](s []T, at []int) []T {
	if s == nil {
		return nil
	}
	out := make([]T, len(at))
	for i, r := range at {
		out[i] = s[r]
	}
	return out
}

// Undecided is the label of a row for which a classifier names no class.
const Undecided = -1

// Prediction is what a model says about some rows.
type Prediction struct {
	// Y holds a value, a class or Undecided for each row.
	Y []float64
	// Confidence has a column per class, and is empty for regression. Each row
	// sums to 1, and no entry exceeds that of the row's class.
	Confidence Matrix
}

// Append returns p followed by the rows of more. Like append, it may reuse the storage of p.
func (p Prediction) Append(more Prediction) Prediction {
	p.Y = append(p.Y, more.Y...)
	p.Confidence = Matrix{p.Confidence.Rows + more.Confidence.Rows, more.Confidence.Cols, append(p.Confidence.Data, more.Confidence.Data...)}
	return p
}
