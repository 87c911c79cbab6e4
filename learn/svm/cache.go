package svm

import (
	"context"

	"assay/internal/par"
)

// A solver caches its whole kernel matrix or none of it. With few features, computing
// a value again is about as quick as fetching it from memory, so only a matrix that
// fits the processor's cache is kept.
const (
	// denseRows makes a matrix of 16 MiB.
	denseRows = 2048
	// From wideDims features on, one of 144 MiB is worth keeping.
	wideDims      = 128
	wideDenseRows = 6144
)

// parallelWork is the number of multiplications that is worth a second core.
const parallelWork = 1 << 23

// canCacheMatrix reports whether s may keep its kernel matrix.
func (s *solver) canCacheMatrix() bool {
	return s.n <= denseRows || s.dims >= wideDims && s.n <= wideDenseRows
}

// countOperations is about the number of multiplications in so many rows of the kernel matrix.
func (s *solver) countOperations(rows int) int { return rows * s.n * (s.dims + 10) }

// computeMatrix computes the kernel matrix, once for each problem.
func (s *solver) computeMatrix(ctx context.Context) error {
	if s.hasMatrix {
		return nil
	}
	s.matrix, s.hasMatrix = resize(s.matrix, s.stride()*s.stride()), true
	if s.distances != nil {
		s.kernel.apply(s.matrix, s.distances)
		return nil
	}
	return forEachChunk(ctx, s.n, panelWidth, s.countOperations(s.n), s, (*solver).computeMatrixRows)
}

func (s *solver) computeMatrixRows(_, lo, hi int) {
	block := s.computeDistances(s.matrix, lo, hi)
	s.kernel.apply(block, block)
}

// copySubmatrix takes the kernel matrix from some rows and columns of another solver's.
func (s *solver) copySubmatrix(from *solver, rows []int32) {
	stride := s.stride()
	s.matrix, s.hasMatrix = resize(s.matrix, stride*stride), true
	for k, i := range rows {
		dst, src := s.matrix[k*stride:][:stride], from.matrix[int(i)*from.stride():]
		for c, j := range rows {
			dst[c] = src[j]
		}
		clear(dst[s.n:])
	}
}

// updateGradient brings the gradient up to date with the rows that have moved.
func (s *solver) updateGradient(ctx context.Context) error {
	err := ctx.Err()
	switch {
	case err != nil || len(s.changedRows) == 0:
	case s.hasMatrix:
		simd.accumulate(s.grad[:s.stride()], s.matrix, s.stride(), s.changedRows, s.decreases)
	default:
		s.changedPoints.gatherRows(s.points, s.changedRows)
		for k := range s.changedRows {
			s.changedRows[k] = int32(k)
		}
		for len(s.tiles) < par.Limit(ctx) {
			s.tiles = append(s.tiles, make([]float32, blockRows*panelWidth))
		}
		err = forEachChunk(ctx, s.n, 8*panelWidth, s.countOperations(len(s.changedRows)), s, (*solver).updateGradientRows)
	}
	s.changedRows, s.decreases = s.changedRows[:0], s.decreases[:0]
	return err
}

func (s *solver) updateGradientRows(worker, lo, hi int) {
	tile := s.tiles[worker]
	for first := 0; first < len(s.changedRows); first += blockRows {
		count := min(blockRows, len(s.changedRows)-first)
		rows := s.changedPoints.rows[first*s.dims:][:roundUp(count, groupSize)*s.dims]
		for start := lo; start < hi; start += panelWidth {
			s.kernel.computeTile(tile, rows, s.panel(start))
			simd.accumulate(s.grad[start:start+panelWidth], tile, panelWidth, s.changedRows[:count], s.decreases[first:])
		}
	}
}

// forEachChunk calls body for pieces of n rows, on several cores if the work is worth it.
// On one it allocates nothing.
func forEachChunk(ctx context.Context, n, size, work int, s *solver, body func(s *solver, worker, lo, hi int)) error {
	if work < parallelWork {
		for lo := 0; lo < n; lo += size {
			body(s, 0, lo, min(n, lo+size))
		}
		return nil
	}
	return par.Chunks(ctx, n, size, func(worker, lo, hi int) error {
		body(s, worker, lo, hi)
		return nil
	})
}
