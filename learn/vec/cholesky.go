package vec

import (
	"context"
	"errors"
	"math"

	"assay/learn"
)

// ErrNotPositiveDefinite reports a pivot that is not a positive, finite number.
var ErrNotPositiveDefinite = errors.New("matrix is not positive definite")

// Cholesky is the factorization A = L Lᵀ of a symmetric positive definite matrix.
type Cholesky struct {
	// L is lower triangular. Its upper triangle is unspecified.
	L learn.Matrix
}

// FactorCholesky overwrites the square matrix a with its factor, in n³/3 operations. Only
// the lower triangle of a affects the result.
func FactorCholesky(ctx context.Context, a learn.Matrix) (Cholesky, error) {
	requireShape(ViewOf(a), a.Rows, a.Rows)
	ok := factorBlock(ctx, ViewOf(a))
	if err := ctx.Err(); err != nil {
		return Cholesky{}, err
	}
	if !ok {
		return Cholesky{}, ErrNotPositiveDefinite
	}
	return Cholesky{a}, nil
}

func factorBlock(ctx context.Context, a View) bool {
	const leafSize = 2 * tileRows
	n := a.rows
	if n <= leafSize {
		return factorLeaf(a)
	}
	k := min(blockDepth, divideUp(n/3, leafSize)*leafSize)
	diagonal, below := a.Block(0, k, 0, k), a.Block(k, n, 0, k)
	if !factorBlock(ctx, diagonal) || ctx.Err() != nil {
		return false
	}
	solveLower(ctx, diagonal, below.T())
	trailing := a.Block(k, n, k, n)
	product{c: trailing, a: below, b: below.T(), op: subtractProducts, lowerOnly: true}.compute(ctx)
	return factorBlock(ctx, trailing)
}

func factorLeaf(a View) bool {
	for j := range a.rows {
		pivotRow := a.getRow(j)[:j+1]
		for i := j; i < a.rows; i++ {
			row := a.getRow(i)[:j+1]
			sum := row[j]
			for k, x := range row[:j] {
				sum = math.FMA(-x, pivotRow[k], sum)
			}
			switch {
			case i > j:
				row[j] = sum / pivotRow[j]
			case sum > 0 && sum <= math.MaxFloat64:
				row[j] = math.Sqrt(sum)
			default:
				return false
			}
		}
	}
	return true
}

// solveLower overwrites b with l⁻¹ b. A transposed b may have at most blockDepth rows.
func solveLower(ctx context.Context, l, b View) {
	requireShape(l, b.rows, b.rows)
	runTasks(ctx, divideUp(b.cols, blockWidth), b.rows*b.rows/2*b.cols, func(scratch *scratchSpace, task int) {
		scratch.solveColumns(l, b.Block(0, b.rows, task*blockWidth, min((task+1)*blockWidth, b.cols)))
	})
}

// solveColumns is solveLower for at most blockWidth columns. Each block of rows is solved in
// packed form, which is then the operand that updates the rows below it.
func (s *scratchSpace) solveColumns(l, b View) {
	width := kernels.panelWidth
	for lo := 0; lo < b.rows; lo += blockDepth {
		hi := min(lo+blockDepth, b.rows)
		block := b.Block(lo, hi, 0, b.cols)
		step := s.packPanels(block)
		for i := lo; i < hi; i += tileRows {
			depth := i - lo
			strip := l.Block(i, min(i+tileRows, hi), lo, min(i+tileRows, hi))
			if strip.rows < tileRows {
				strip = s.padWithIdentity(strip, depth)
			}
			kernels.tiles[solveTriangle](s.panels[depth*width:], width, step, strip.data, strip.rowStride, s.panels[:], width, step, depth, divideUp(b.cols, width))
		}
		for j := 0; j < b.cols; j += width {
			panel := s.getPanel(block, j, step)
			Copy(block.Block(0, block.rows, j, j+panel.cols), panel)
		}
		for i := hi; i < b.rows; i += tileRows {
			end := min(i+tileRows, b.rows)
			s.updateStrip(subtractProducts, b.Block(i, end, 0, b.cols), s.loadStrip(l.Block(i, end, lo, hi)), panelView{s.panels[:], width, step})
		}
	}
}

// padWithIdentity extends the last rows of a triangular matrix to a whole tile.
func (s *scratchSpace) padWithIdentity(rows View, depth int) View {
	cols := depth + tileRows
	strip := View{s.strip[:tileRows*cols], tileRows, cols, cols, 1}
	clear(strip.data)
	Copy(strip.Block(0, rows.rows, 0, rows.cols), rows)
	for r := rows.rows; r < tileRows; r++ {
		strip.getRow(r)[depth+r] = 1
	}
	return strip
}

// SolveLower overwrites b with L⁻¹ b.
func (c Cholesky) SolveLower(ctx context.Context, b learn.Matrix) {
	solveLower(ctx, ViewOf(c.L), ViewOf(b))
}

// SolveRows overwrites each row v of b with A⁻¹ v.
func (c Cholesky) SolveRows(b learn.Matrix) {
	requireShape(ViewOf(b), b.Rows, c.L.Rows)
	for i := range c.L.Rows {
		factorRow := c.L.Row(i)
		for r := range b.Rows {
			v := b.Row(r)
			v[i] = (v[i] - Dot(factorRow[:i], v)) / factorRow[i]
		}
	}
	for i := c.L.Rows - 1; i >= 0; i-- {
		factorRow := c.L.Row(i)
		for r := range b.Rows {
			v := b.Row(r)
			v[i] /= factorRow[i]
			AddScaled(v, -v[i], factorRow[:i])
		}
	}
}

// Solve overwrites v with A⁻¹ v.
func (c Cholesky) Solve(v []float64) { c.SolveRows(learn.Matrix{Rows: 1, Cols: len(v), Data: v}) }

// LogDeterminant returns the natural logarithm of the determinant of A.
func (c Cholesky) LogDeterminant() (sum float64) {
	for i := range c.L.Rows {
		sum += Log(c.L.Row(i)[i])
	}
	return sum + sum
}

// visitInverseColumns passes blocks of columns of L⁻¹ to visit, in parallel. A block starts
// at row and column lo, since the rows above are zero.
func (c Cholesky) visitInverseColumns(ctx context.Context, visit func(lo int, columns learn.Matrix)) {
	n := c.L.Rows
	// Narrow blocks skip more zeros, and wide ones read L less often.
	width := min(blockWidth, divideUp(n+1, 12*maxPanelWidth)*maxPanelWidth)
	runTasks(ctx, divideUp(n, width), n*n*n/6, func(scratch *scratchSpace, task int) {
		lo := task * width
		columns := scratch.resizeColumns(n-lo, min(width, n-lo))
		for j := range columns.Cols {
			columns.Row(j)[j] = 1
		}
		scratch.solveColumns(ViewOf(c.L).Block(lo, n, lo, n), ViewOf(columns))
		visit(lo, columns)
	})
}

// resizeColumns returns a zero matrix that reuses the scratch space's storage.
func (s *scratchSpace) resizeColumns(rows, cols int) learn.Matrix {
	s.columns = append(s.columns[:0], make([]float64, rows*cols)...)
	return learn.Matrix{Rows: rows, Cols: cols, Data: s.columns}
}

// InverseDiagonal returns the diagonal of A⁻¹, in n³/3 operations and O(n) memory.
func (c Cholesky) InverseDiagonal(ctx context.Context) []float64 {
	diagonal := make([]float64, c.L.Rows)
	c.visitInverseColumns(ctx, func(lo int, columns learn.Matrix) {
		sums := diagonal[lo:][:columns.Cols]
		for i := range columns.Rows {
			for j, x := range columns.Row(i) {
				sums[j] = addSquare(sums[j], x)
			}
		}
	})
	return diagonal
}

// ComputeInverseFactor sets dst to the upper triangular V = L⁻ᵀ, in n³/3 operations. Since
// A⁻¹ = V Vᵀ, the Gram matrix of some rows of V is a diagonal block of A⁻¹.
func (c Cholesky) ComputeInverseFactor(ctx context.Context, dst learn.Matrix) {
	n := c.L.Rows
	requireShape(ViewOf(dst), n, n)
	c.visitInverseColumns(ctx, func(lo int, columns learn.Matrix) {
		for i := range columns.Cols {
			clear(dst.Row(lo + i)[:lo])
		}
		Copy(ViewOf(dst).Block(lo, lo+columns.Cols, lo, n), ViewOf(columns).T())
	})
}

// Invert overwrites L with the whole of A⁻¹ and returns it, in 2n³/3 operations. workspace
// has the same shape, and is overwritten too.
func (c Cholesky) Invert(ctx context.Context, workspace learn.Matrix) learn.Matrix {
	c.ComputeInverseFactor(ctx, workspace)
	clear(c.L.Data)
	v := ViewOf(workspace)
	product{c: ViewOf(c.L), a: v, b: v.T(), lowerOnly: true, upperA: true}.compute(ctx)
	MirrorLower(c.L)
	return c.L
}
