package svm

import (
	"context"
	"math/bits"
	"sync"
)

// Status says why a fit stopped. Of several machines, the greatest counts.
type Status uint8

// The reasons to stop.
const (
	// Converged means that no two rows violate the optimality conditions by Tolerance.
	Converged Status = iota
	// IterationCap means that the work allowed ran out first. The model can be used.
	IterationCap
)

// Tolerance is the violation of the optimality conditions at which a fit stops.
const Tolerance = 1e-3

const (
	// workingRows is the size of a working set.
	workingRows = 512
	// Shrinking does not pay below shrinkRows.
	shrinkRows = 128
)

// iterationCap is libsvm's.
func iterationCap(n int) int { return max(10_000_000, 100*n) }

// solver minimises a dual by SMO, with the second-order choice of pairs of Fan, Chen
// and Lin (2005).
//
// SMO itself runs in batches of iterations, in float32, on a whole kernel matrix. After each batch
// the float64 gradient is brought up to date, and that alone decides when to stop.
// A problem that is too large for a matrix hands a working set to a child solver.
// Shrinking does the same with the rows that may still move.
//
// A solver keeps its storage between problems, and nothing else.
type solver struct {
	dual
	kernel Kernel
	// iterationsLeft is the number of iterations still allowed.
	iterationsLeft int
	// ownPoints holds the points, unless they are the caller's.
	ownPoints points
	// members is scratch space for the numbers of those points.
	members []int32
	// distances, if set, saves computing them for the matrix.
	distances []float32
	matrix    []float32
	hasMatrix bool

	grad32 []float32
	// previousBeta holds the coefficients before the last run of SMO.
	previousBeta []float64
	// changedRows lists the rows whose change the gradient lacks, and decreases how far each fell.
	changedRows []int32
	decreases   []float64

	child      *solver
	activeRows []int32
	selection
	changedPoints points
	tiles         [][]float32
}

var solvers = sync.Pool{New: func() any { return new(solver) }}

// resetProblem starts on a new problem, whose rows must then be set.
func (s *solver) resetProblem(p *points, kernel Kernel, epsilon float32) {
	s.reset(p, epsilon)
	s.kernel, s.iterationsLeft, s.distances, s.hasMatrix = kernel, iterationCap(p.n), nil, false
	s.changedRows, s.decreases, s.working = s.changedRows[:0], s.decreases[:0], s.working[:0]
}

// resetSubproblem is resetProblem for some rows of p.
func (s *solver) resetSubproblem(p *points, rows []int32, kernel Kernel, epsilon float32) {
	s.ownPoints.gatherRows(p, rows)
	s.ownPoints.packPanels()
	s.resetProblem(&s.ownPoints, kernel, epsilon)
}

// solve goes on from the present coefficients until the gap is below tolerance.
func (s *solver) solve(ctx context.Context, tolerance float64) (Status, error) {
	// Beside a huge ε, a float32 cannot tell smaller gaps.
	tolerance = max(tolerance, float64(s.epsilon)*0x1p-15)
	for round := 0; ; round++ {
		if err := s.updateGradient(ctx); err != nil {
			return 0, err
		}
		top, bottom := s.findExtremeSlopes()
		gap, left := top-bottom, s.iterationsLeft
		if gap < tolerance {
			return Converged, nil
		}
		// A child's view of the problem goes stale as it moves, so it closes only part of the gap.
		var err error
		switch {
		case left <= 0:
		case round > 0 && s.shrinkActiveSet(top, bottom):
			err = s.solveSubproblem(ctx, s.activeRows, max(tolerance, gap/32), left)
		case s.canCacheMatrix():
			// A little below the tolerance, so that rounding does not call for another run.
			err = s.runSMO(ctx, (top+bottom)/2, max(0.99*tolerance, gap*0x1p-16))
		default:
			err = s.solveSubproblem(ctx, s.selectWorkingSet(&s.dual), max(tolerance, gap/10), 4*workingRows)
		}
		if err != nil || s.iterationsLeft == left {
			return IterationCap, err
		}
	}
}

// runSMO runs SMO on the whole matrix. The gradient goes in less its centre, which
// leaves a float32's digits for the differences.
func (s *solver) runSMO(ctx context.Context, center, tolerance float64) error {
	if err := s.computeMatrix(ctx); err != nil {
		return err
	}
	stride := s.stride()
	s.grad32, s.previousBeta = resize(s.grad32, stride), append(s.previousBeta[:0], s.beta...)
	for i, g := range s.grad {
		s.grad32[i] = float32(g - center)
	}
	clear(s.grad32[s.n:])
	s.iterationsLeft -= simd.smo(s.matrix, s.grad32[:s.n], s.up, s.down, s.beta, s.lo, s.hi, stride, min(s.iterationsLeft, max(s.n, 1000)),
		1<<bits.Len(uint(stride-1))-1, s.kernel.diagonal(), s.epsilon, float32(tolerance))
	for i, old := range s.previousBeta {
		s.recordDecrease(i, old-s.beta[i])
	}
	return nil
}

// recordDecrease notes that a coefficient has fallen, for updateGradient.
func (s *solver) recordDecrease(i int, decrease float64) {
	if decrease != 0 {
		s.changedRows, s.decreases = append(s.changedRows, int32(i)), append(s.decreases, decrease)
	}
}

// shrinkActiveSet chooses the rows that violate the conditions with some other, and reports
// whether they are few enough to be worth solving on their own.
func (s *solver) shrinkActiveSet(top, bottom float64) bool {
	if s.n < shrinkRows {
		return false
	}
	s.activeRows = s.activeRows[:0]
	for i := range s.n {
		if s.increaseSlope(i) >= bottom || s.decreaseSlope(i) <= top {
			s.activeRows = append(s.activeRows, int32(i))
		}
	}
	if s.canCacheMatrix() {
		return 10*len(s.activeRows) <= 4*s.n
	}
	return 10*len(s.activeRows) <= 6*s.n
}

// solveSubproblem has the child solve for some rows while the others stay as they are.
func (s *solver) solveSubproblem(ctx context.Context, rows []int32, tolerance float64, limit int) error {
	if s.child == nil {
		s.child = new(solver)
	}
	c, limit := s.child, min(limit, s.iterationsLeft)
	c.resetSubproblem(s.points, rows, s.kernel, s.epsilon)
	c.iterationsLeft = limit
	if s.hasMatrix && s.dims >= wideDims {
		c.copySubmatrix(s, rows)
	}
	for k, i := range rows {
		c.beta[k], c.lo[k], c.hi[k], c.grad[k], c.up[k], c.down[k] = s.beta[i], s.lo[i], s.hi[i], s.grad[i], s.up[i], s.down[i]
	}
	_, err := c.solve(ctx, tolerance)
	s.iterationsLeft -= limit - c.iterationsLeft
	for k, i := range rows {
		s.recordDecrease(int(i), s.beta[i]-c.beta[k])
		s.beta[i], s.up[i], s.down[i] = c.beta[k], c.up[k], c.down[k]
	}
	return err
}
