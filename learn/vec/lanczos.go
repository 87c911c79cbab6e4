package vec

import (
	"context"
	"math"
	"slices"

	"assay/learn"
)

// The basis of DecomposeOperator grows to maxBlockCount blocks, and restarts from keptBlockCount.
// Convergence is tested whenever it has grown by keptBlockCount blocks, except the first time.
const maxBlockCount, keptBlockCount = 12, 4

func chooseBlockSize(count int) int { return divideUp(count+2, 8) * 8 }

// PrefersIteration reports whether DecomposeOperator is the faster way to count eigenpairs of
// a matrix of the given size.
func PrefersIteration(size, count int) bool {
	return size >= 400 && size >= 2*maxBlockCount*chooseBlockSize(count)
}

// DecomposeLeading returns the first count eigenvectors of a positive semidefinite matrix, and
// at least as many eigenvalues. It reads the lower triangle of a, and overwrites a.
func DecomposeLeading(ctx context.Context, a learn.Matrix, count int) (Eigen, error) {
	if !PrefersIteration(a.Rows, count) {
		return DecomposeSymmetric(ctx, a, count)
	}
	MirrorLower(a)
	return DecomposeOperator(ctx, a.Rows, count, func(v learn.Matrix) learn.Matrix {
		return ViewOf(Product(ctx, ViewOf(a), ViewOf(v).T())).T().Clone()
	})
}

// DecomposeOperator returns the first count eigenpairs of a positive semidefinite matrix for
// which PrefersIteration holds. multiply returns the matrix times each row of its argument. The
// method is block Lanczos with thick restarts (Wu and Simon, 2000), from a fixed start.
func DecomposeOperator(ctx context.Context, size, count int, multiply func(v learn.Matrix) learn.Matrix) (Eigen, error) {
	const maxRestarts, tolerance = 200, 1e-7
	blockSize := chooseBlockSize(count)
	capacity, kept := maxBlockCount*blockSize, keptBlockCount*blockSize
	// basis has room for one block beyond capacity, from which the next cycle continues.
	basis, images := learn.NewMatrix(capacity+blockSize, size), learn.NewMatrix(capacity, size)
	Orthonormalize(ctx, basis.Slice(0, blockSize), 0)
	for restartCount, start, end := 0, 0, 2*kept; ; {
		for lo := start; lo < end && ctx.Err() == nil; lo += blockSize {
			hi := lo + blockSize
			image := multiply(basis.Slice(lo, hi))
			copy(images.Slice(lo, hi).Data, image.Data)
			copy(basis.Slice(hi, hi+blockSize).Data, image.Data)
			Orthonormalize(ctx, basis.Slice(0, hi+blockSize), hi)
		}
		spanned, spannedImages, ritzCount := ViewOf(basis.Slice(0, end)), ViewOf(images.Slice(0, end)), count
		if end == capacity {
			ritzCount = kept
		}
		ritz, err := DecomposeSymmetric(ctx, Product(ctx, spanned, spannedImages.T()), ritzCount)
		if err != nil {
			return Eigen{}, err
		}
		vectors, vectorImages := Product(ctx, ViewOf(ritz.Vectors), spanned), Product(ctx, ViewOf(ritz.Vectors), spannedImages)
		isConverged := true
		for k, value := range ritz.Values[:count] {
			residual := slices.Clone(vectorImages.Row(k))
			AddScaled(residual, -value, vectors.Row(k))
			isConverged = isConverged && computeNorm(residual) <= max(tolerance*value, 1e-13*ritz.Values[0])
		}
		// Eigenvalues that are still unresolved after maxRestarts are so close that any vectors
		// in their span are equally good.
		if isConverged || restartCount == maxRestarts {
			return Eigen{ritz.Values[:count], vectors.Slice(0, count)}, ctx.Err()
		}
		if end < capacity {
			start, end = end, capacity
			continue
		}
		restartCount, start, end = restartCount+1, kept, 2*kept
		copy(images.Data, vectorImages.Data)
		copy(basis.Data, vectors.Data)
		copy(basis.Slice(kept, kept+blockSize).Data, basis.Slice(capacity, capacity+blockSize).Data)
	}
}

func findLargestMagnitude(values []float64) (largest float64) {
	for _, v := range values {
		if math.Abs(v) > largest {
			largest = math.Abs(v)
		}
	}
	return largest
}

// computeNorm returns the Euclidean length of v, even if its square is out of range.
func computeNorm(v []float64) float64 {
	if squares := Dot(v, v); squares > 1e-280 && squares < 1e280 {
		return math.Sqrt(squares)
	}
	largest, scaled := max(findLargestMagnitude(v), 1e-300), slices.Clone(v)
	Scale(scaled, 1/largest)
	return largest * math.Sqrt(Dot(scaled, scaled))
}

// Orthonormalize applies Gram-Schmidt to the rows of m from first on. Those before it are
// already orthonormal. A row that depends on earlier ones is replaced by a pseudo-random one.
func Orthonormalize(ctx context.Context, m learn.Matrix, first int) {
	const blockSize, maxPassCount = 24, 5
	for lo := first; lo < m.Rows; lo += blockSize {
		earlier, block := ViewOf(m.Slice(0, lo)), m.Slice(lo, min(lo+blockSize, m.Rows))
		for i := range block.Rows {
			normalizeRow(block.Row(i), lo+i, 1e-290)
		}
		// A pass that shortens a row much leaves rounding error along the others, so it is repeated.
		for pass, shortest := 0, 0.0; pass < maxPassCount && shortest < 0.5; pass++ {
			SubtractProduct(ctx, block, ViewOf(Product(ctx, earlier, ViewOf(block).T())).T(), earlier)
			shortest = 1
			for i := range block.Rows {
				for k := range i {
					AddScaled(block.Row(i), -Dot(block.Row(i), block.Row(k)), block.Row(k))
				}
				shortest = min(shortest, normalizeRow(block.Row(i), lo+i+(pass+1)*m.Rows, 1e-14))
			}
		}
	}
}

// normalizeRow scales row to length 1, and returns its former length. It replaces a row that
// is shorter than minNorm by one that depends on seed.
func normalizeRow(row []float64, seed int, minNorm float64) float64 {
	norm := computeNorm(row)
	if !(norm < minNorm) {
		Scale(row, 1/norm)
		return norm
	}
	for j := range row {
		row[j] = float64(int64(learn.Mix(uint64(seed)<<32 + uint64(j))))
	}
	Scale(row, 1/computeNorm(row))
	return norm
}

// OrientRows negates the rows whose largest entry is negative. Of several entries that differ
// only by rounding, as the loadings of two standardized columns always do, the first counts.
func OrientRows(m learn.Matrix) {
	for i := range m.Rows {
		row := m.Row(i)
		threshold := findLargestMagnitude(row) * (1 - 1e-9)
		if j := slices.IndexFunc(row, func(v float64) bool { return math.Abs(v) >= threshold }); j >= 0 && row[j] < 0 {
			Scale(row, -1)
		}
	}
}
