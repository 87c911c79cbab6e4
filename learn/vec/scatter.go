package vec

import (
	"context"

	"assay/internal/par"
	"assay/learn"
)

// ComputeScatter returns zᵀz for a matrix z that is never stored. fill sets dst to the rows of z
// from firstRow on, and may be called concurrently. The rows are summed in parts that depend on
// the shape alone, so the result does not depend on the worker count.
func ComputeScatter(ctx context.Context, rowCount, columnCount int, fill func(dst learn.Matrix, firstRow int)) learn.Matrix {
	const maxPartCount, minPartRows, maxSumValues = 16, 4 * blockDepth, 1 << 19
	// Padding to whole tiles spares the copies of partial ones.
	height, width := divideUp(columnCount, tileRows)*tileRows, divideUp(columnCount, kernels.panelWidth)*kernels.panelWidth
	partCount := max(min(maxPartCount, rowCount/minPartRows, maxSumValues/max(columnCount*columnCount, 1)), 1)
	blockRows := min(blockDepth, rowCount)
	sums, buffers := make([]learn.Matrix, partCount), make([][]float64, par.Limit(ctx))
	// The only error is ctx.Err.
	_ = par.For(ctx, partCount, func(worker, part int) error {
		if buffers[worker] == nil {
			buffers[worker] = make([]float64, (height+width)*blockRows+width)
		}
		transposed, values := View{buffers[worker], height, blockRows, blockRows, 1}, buffers[worker][height*blockRows:]
		sums[part] = learn.NewMatrix(height, width)
		for lo, end := part*rowCount/partCount, (part+1)*rowCount/partCount; lo < end && ctx.Err() == nil; lo += blockRows {
			depth := min(blockRows, end-lo)
			block := learn.Matrix{Rows: depth, Cols: columnCount, Data: values[:depth*columnCount]}
			fill(block, lo)
			Copy(transposed.Block(0, columnCount, 0, depth), ViewOf(block).T())
			// The padding columns read the start of the next row, and their sums are discarded.
			padded := View{values, depth, width, columnCount, 1}
			product{c: ViewOf(sums[part]), a: transposed.Block(0, height, 0, depth), b: padded, lowerOnly: true}.compute(ctx)
		}
		return nil
	})
	scatter := learn.NewMatrix(columnCount, columnCount)
	for _, sum := range sums {
		for i := range min(sum.Rows, columnCount) {
			AddScaled(scatter.Row(i), 1, sum.Row(i)[:i+1])
		}
	}
	MirrorLower(scatter)
	return scatter
}
