package vec

import (
	"context"
	"fmt"
	"sync"

	"assay/internal/par"
	"assay/learn"
)

const (
	// A block of b, blockDepth x blockWidth, is packed to stay in the L2 cache while
	// tileRows x blockDepth values of a stay in L1.
	blockDepth    = 40 * tileRows
	blockWidth    = 128
	blockHeight   = 128 * tileRows
	maxPanelWidth = 16
	// minParallelWork is the number of multiply-adds that repays starting a goroutine.
	minParallelWork = 1 << 21
)

type scratchSpace struct {
	panels  [blockDepth * blockWidth]float64
	strip   [tileRows * blockDepth]float64
	tile    [tileRows * blockWidth]float64
	columns []float64
}

// A scratchSpace is large enough for the allocator to align it to a page.
var scratchPool = sync.Pool{New: func() any { return new(scratchSpace) }}

// Multiply sets dst to a b. dst must not overlap a or b.
func Multiply(ctx context.Context, dst learn.Matrix, a, b View) {
	product{c: ViewOf(dst), a: a, b: b, overwrite: true}.compute(ctx)
}

// Product returns a b.
func Product(ctx context.Context, a, b View) learn.Matrix {
	dst := learn.NewMatrix(a.rows, b.cols)
	AddProduct(ctx, dst, a, b)
	return dst
}

// AddProduct adds a b to dst.
func AddProduct(ctx context.Context, dst learn.Matrix, a, b View) {
	product{c: ViewOf(dst), a: a, b: b}.compute(ctx)
}

// SubtractProduct subtracts a b from dst.
func SubtractProduct(ctx context.Context, dst learn.Matrix, a, b View) {
	product{c: ViewOf(dst), a: a, b: b, op: subtractProducts}.compute(ctx)
}

// Gram returns a aᵀ, in half the time of Product.
func Gram(ctx context.Context, a View) learn.Matrix {
	dst := learn.NewMatrix(a.rows, a.rows)
	AddLowerGram(ctx, dst, a)
	MirrorLower(dst)
	return dst
}

// AddLowerGram adds a aᵀ to the lower triangle of dst, and leaves the upper one unspecified.
func AddLowerGram(ctx context.Context, dst learn.Matrix, a View) {
	if a.colStride == 1 || a.rows <= 2*blockWidth {
		product{c: ViewOf(dst), a: a, b: a.T(), lowerOnly: true}.compute(ctx)
		return
	}
	// Otherwise each block of columns would transpose a again.
	buffer := ViewOf(learn.NewMatrix(a.rows, min(a.cols, blockDepth)))
	for lo := 0; lo < a.cols; lo += blockDepth {
		part := a.Block(0, a.rows, lo, min(lo+blockDepth, a.cols))
		transposed := buffer.Block(0, a.rows, 0, part.cols)
		Copy(transposed, part)
		product{c: ViewOf(dst), a: transposed, b: part.T(), lowerOnly: true}.compute(ctx)
	}
}

// Metric is a distance between rows.
type Metric int

// The metrics. Both sum over differences, so equal rows are at a distance of exactly 0.
const (
	SquaredEuclidean = Metric(addSquaredDifferences)
	Manhattan        = Metric(addAbsoluteDifferences)
)

// ComputeDistances sets dst[i][j] to the distance from row i of a to row j of b.
func ComputeDistances(ctx context.Context, dst, a, b learn.Matrix, metric Metric) {
	product{c: ViewOf(dst), a: ViewOf(a), b: ViewOf(b).T(), op: operation(metric), overwrite: true}.compute(ctx)
}

// ComputeLowerDistances sets the lower triangle of dst to the distances among the rows
// of a, and leaves the upper one unspecified.
func ComputeLowerDistances(ctx context.Context, dst, a learn.Matrix, metric Metric) {
	product{c: ViewOf(dst), a: ViewOf(a), b: ViewOf(a).T(), op: operation(metric), overwrite: true, lowerOnly: true}.compute(ctx)
}

// product accumulates the rows of a with the columns of b into c, whose colStride is 1.
type product struct {
	c, a, b   View
	op        operation
	overwrite bool // Start from zero.
	lowerOnly bool // Skip the tiles above the diagonal of c.
	upperA    bool // a is upper triangular, so its leading zeros are skipped.
}

func requireShape(v View, rows, cols int) {
	if v.rows != rows || v.cols != cols {
		panic(fmt.Sprintf("vec: matrix is %d x %d, expected %d x %d", v.rows, v.cols, rows, cols))
	}
}

func divideUp(n, divisor int) int { return (n + divisor - 1) / divisor }

// runTasks calls body for each task, in parallel if there are at least minParallelWork multiply-adds.
func runTasks(ctx context.Context, taskCount, work int, body func(scratch *scratchSpace, task int)) {
	run := func(_, task int) error {
		scratch := scratchPool.Get().(*scratchSpace)
		defer scratchPool.Put(scratch)
		body(scratch, task)
		return nil
	}
	if work >= minParallelWork {
		_ = par.For(ctx, taskCount, run) // The only error is ctx.Err.
		return
	}
	for task := range taskCount {
		_ = run(0, task)
	}
}

func (p product) compute(ctx context.Context) {
	rows, cols, depth := p.a.rows, p.b.cols, p.a.cols
	requireShape(p.b, depth, cols)
	requireShape(p.c, rows, cols)
	if cols == 0 {
		return
	}
	rowBlockCount := divideUp(rows, blockHeight)
	// The extra depth stands for the cost of loading and storing c.
	runTasks(ctx, rowBlockCount*divideUp(cols, blockWidth), rows*cols*(depth+8), func(scratch *scratchSpace, task int) {
		rowLo, colLo := task%rowBlockCount*blockHeight, task/rowBlockCount*blockWidth
		rowHi, colHi := min(rowLo+blockHeight, rows), min(colLo+blockWidth, cols)
		if p.lowerOnly {
			rowLo = max(rowLo, colLo)
		}
		if rowLo < rowHi {
			p.computeBlock(ctx, scratch, rowLo, rowHi, colLo, colHi)
		}
	})
}

func (p *product) computeBlock(ctx context.Context, scratch *scratchSpace, rowLo, rowHi, colLo, colHi int) {
	depth, width := p.a.cols, kernels.panelWidth
	for depthLo := 0; depthLo < max(depth, 1); depthLo += blockDepth {
		depthHi := min(depthLo+blockDepth, depth)
		if depthLo > 0 && ctx.Err() != nil {
			return
		}
		if p.upperA && depthHi <= rowLo {
			continue
		}
		// Packing does not pay if few rows use it, or if b is compact already.
		b, unpackedCols := p.b.Block(depthLo, depthHi, colLo, colHi), 0
		if b.colStride == 1 && (b.rowStride <= blockWidth || rowHi-rowLo <= 3*tileRows) {
			unpackedCols = b.cols / width * width
		}
		step := scratch.packPanels(b.Block(0, b.rows, unpackedCols, b.cols))
		for i := rowLo; i < rowHi; i += tileRows {
			end, first, last := min(i+tileRows, rowHi), depthLo, colHi
			if p.lowerOnly {
				last = min(colHi, colLo+divideUp(end-colLo, width)*width)
			}
			if p.upperA {
				first = max(depthLo, i)
			}
			c := p.c.Block(i, end, colLo, last)
			if p.overwrite && depthLo == 0 {
				c.clearValues()
			}
			if first >= depthHi {
				continue
			}
			a, split := scratch.loadStrip(p.a.Block(i, end, first, depthHi)), min(unpackedCols, c.cols)
			if split > 0 {
				scratch.updateStrip(p.op, c.Block(0, c.rows, 0, split), a, panelView{b.data[(first-depthLo)*b.rowStride:], b.rowStride, width})
			}
			if split < c.cols {
				scratch.updateStrip(p.op, c.Block(0, c.rows, split, c.cols), a, panelView{scratch.panels[(first-depthLo)*width:], width, step})
			}
		}
	}
}

// getPanel returns the packed panel that holds the given first column of b.
func (s *scratchSpace) getPanel(b View, column, step int) View {
	width := kernels.panelWidth
	return View{s.panels[column/width*step:], b.rows, min(width, b.cols-column), width, 1}
}

// packPanels copies b into panels of panelWidth columns, padded with zeros to whole
// tiles. It returns the distance between panels.
func (s *scratchSpace) packPanels(b View) (step int) {
	width := kernels.panelWidth
	step = divideUp(b.rows, tileRows) * tileRows * width
	for j := 0; j < b.cols && b.rows > 0; j += width {
		panel := s.getPanel(b, j, step)
		if panel.cols < width {
			clear(panel.data[:step])
		}
		clear(panel.data[b.rows*width : step])
		if b.colStride != 1 || panel.cols < width {
			Copy(panel, b.Block(0, b.rows, j, j+panel.cols))
			continue
		}
		for offset := 0; offset < width; offset += 8 {
			for k := range b.rows {
				values := *(*[8]float64)(b.data[k*b.rowStride+j+offset:]) // A fixed size is copied inline.
				*(*[8]float64)(panel.data[k*width+offset:]) = values
			}
		}
	}
	return step
}

// loadStrip returns up to tileRows rows as tileRows contiguous ones. It copies only if it must.
func (s *scratchSpace) loadStrip(a View) View {
	if a.colStride == 1 && a.rows == tileRows {
		return a
	}
	strip := View{s.strip[:tileRows*a.cols], a.rows, a.cols, a.cols, 1}
	Copy(strip, a)
	clear(strip.data[a.rows*a.cols:])
	return strip
}

// panelView addresses panels of panelWidth columns: stride apart down a panel, and step apart across panels.
type panelView struct {
	data         []float64
	stride, step int
}

// updateStrip accumulates a, which is from loadStrip, with b into c.
func (s *scratchSpace) updateStrip(op operation, c, a View, b panelView) {
	width, kernel := kernels.panelWidth, kernels.tiles[op]
	fullCount := 0
	if c.rows == tileRows && c.cols >= width {
		fullCount = c.cols / width
		kernel(c.data, c.rowStride, width, a.data, a.rowStride, b.data, b.stride, b.step, a.cols, fullCount)
	}
	if fullCount*width == c.cols {
		return
	}
	// Partial tiles are computed in a padded copy.
	edge, edgeWidth := c.data[fullCount*width:], c.cols-fullCount*width
	panelCount := divideUp(edgeWidth, width)
	padded, paddedWidth := s.tile[:tileRows*panelCount*width], panelCount*width
	clear(padded)
	copyRows(padded, paddedWidth, edge, c.rowStride, c.rows, edgeWidth)
	kernel(padded, paddedWidth, width, a.data, a.rowStride, b.data[fullCount*b.step:], b.stride, b.step, a.cols, panelCount)
	copyRows(edge, c.rowStride, padded, paddedWidth, c.rows, edgeWidth)
}
