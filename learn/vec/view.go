package vec

import "assay/learn"

// View is a block of a matrix, or the transpose of one. It shares the matrix's storage.
type View struct {
	data       []float64
	rows, cols int
	// One of the two strides is 1.
	rowStride, colStride int
}

// ViewOf returns the whole of m.
func ViewOf(m learn.Matrix) View { return View{m.Data[:m.Rows*m.Cols], m.Rows, m.Cols, m.Cols, 1} }

// T returns the transpose.
func (v View) T() View { return View{v.data, v.cols, v.rows, v.colStride, v.rowStride} }

// Block returns rows rowLo to rowHi-1 of columns colLo to colHi-1.
func (v View) Block(rowLo, rowHi, colLo, colHi int) View {
	_, _ = make([]struct{}, v.rows)[rowLo:rowHi], make([]struct{}, v.cols)[colLo:colHi] // The kernels check no bounds.
	start := min(rowLo*v.rowStride+colLo*v.colStride, len(v.data))
	return View{v.data[start:], rowHi - rowLo, colHi - colLo, v.rowStride, v.colStride}
}

// Clone copies v into a new matrix.
func (v View) Clone() learn.Matrix {
	m := learn.NewMatrix(v.rows, v.cols)
	Copy(ViewOf(m), v)
	return m
}

// getRow requires a colStride of 1.
func (v View) getRow(i int) []float64 { return v.data[i*v.rowStride:][:v.cols] }

// clearValues requires a colStride of 1.
func (v View) clearValues() {
	if v.rowStride == v.cols {
		clear(v.data[:v.rows*v.cols])
		return
	}
	for i := range v.rows {
		clear(v.getRow(i))
	}
}

// Copy copies src to dst, which has the same shape and does not overlap it.
func Copy(dst, src View) {
	if src.rows == 0 || src.cols == 0 {
		return
	}
	requireShape(dst, src.rows, src.cols)
	if dst.colStride != 1 {
		dst, src = dst.T(), src.T()
	}
	if src.colStride == 1 {
		copyRows(dst.data, dst.rowStride, src.data, src.rowStride, src.rows, src.cols)
		return
	}
	const blockRows = 256 // The destination's cache lines are reused by the next four columns.
	for lo := 0; lo < src.rows; lo += blockRows {
		hi := min(lo+blockRows, src.rows)
		for next := 0; next < src.cols; next += 4 {
			// The last four columns may overlap the ones before.
			i, j, width := lo, max(min(next, src.cols-4), 0), min(4, src.cols)
			if width == 4 {
				i += (hi - lo) &^ 3
				kernels.transpose(dst.data[lo*dst.rowStride+j:], dst.rowStride, src.data[j*src.colStride+lo:], src.colStride, i-lo)
			}
			for column := j; column < j+width; column++ {
				for r, x := range src.data[column*src.colStride:][i:hi] {
					dst.data[(i+r)*dst.rowStride+column] = x
				}
			}
		}
	}
}

// copyRows copies rowCount rows of width values. For the narrow rows of partial tiles, two
// overlapping moves cost less than a call.
func copyRows(dst []float64, dstStride int, src []float64, srcStride, rowCount, width int) {
	to, from := 0, 0
	switch {
	case width >= 4 && width <= 8:
		for ; rowCount > 0; rowCount, to, from = rowCount-1, to+dstStride, from+srcStride {
			head, tail := [4]float64(src[from:from+4:from+4]), [4]float64(src[from+width-4:from+width:from+width])
			*(*[4]float64)(dst[to : to+4 : to+4]), *(*[4]float64)(dst[to+width-4 : to+width : to+width]) = head, tail
		}
	case width > 0 && width < 4:
		for ; rowCount > 0; rowCount, to, from = rowCount-1, to+dstStride, from+srcStride {
			dst[to], dst[to+width/2], dst[to+width-1] = src[from], src[from+width/2], src[from+width-1]
		}
	default:
		for ; rowCount > 0; rowCount, to, from = rowCount-1, to+dstStride, from+srcStride {
			copy(dst[to:to+width], src[from:from+width])
		}
	}
}

// MirrorLower copies the lower triangle of a square matrix to its upper triangle.
func MirrorLower(m learn.Matrix) {
	const blockSize = 16
	v := ViewOf(m)
	for lo := 0; lo < m.Rows; lo += blockSize {
		hi := min(lo+blockSize, m.Rows)
		Copy(v.Block(0, lo, lo, hi), v.Block(lo, hi, 0, lo).T())
		for i := lo; i < hi; i++ {
			for j := lo; j < i; j++ {
				m.Data[j*m.Cols+i] = m.Data[i*m.Cols+j]
			}
		}
	}
}
