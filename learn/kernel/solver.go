package kernel

import (
	"context"
	"errors"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// Solver fits kernel ridge regression with an unpenalized bias, which is the LS-SVM of Suykens
// and Vandewalle (1999), to one set of targets under many kernels. It reuses its n x n
// workspace, so only one goroutine may use it at a time.
type Solver struct {
	Targets            supervised.Targets
	folds              []supervised.Fold // nil for leave-one-out.
	workspace, inverse learn.Matrix
}

// NewSolver returns a Solver for the targets, weights and folds of data. It does not read data.X.
func NewSolver(data supervised.Data) *Solver {
	s := &Solver{Targets: data.EncodeTargets()}
	if !data.UsesLeaveOneOut() {
		s.folds = data.Folds
	}
	return s
}

// Solution is the fit under one kernel and penalty.
type Solution struct {
	Kernel  Kernel
	L2      float64
	Readout supervised.Readout
	// HeldOut holds each row's scores from a fit without that row, or without its fold, and
	// NaN for a row that no fold holds out. Loss is their weighted mean squared error.
	HeldOut learn.Matrix
	Loss    float64
}

// system is the factorization of A = K + l2 / weights, and its solution.
type system struct {
	factor  vec.Cholesky
	readout supervised.Readout
	// biasDirection is A⁻¹ 1, and biasPrecision is its sum.
	biasDirection []float64
	biasPrecision float64
}

// solveSystem overwrites workspace, which may be distances, with the factor.
func solveSystem(ctx context.Context, workspace, distances learn.Matrix, kernel Kernel, l2 float64, targets supervised.Targets) (*system, error) {
	kernel.evaluateLower(ctx, workspace, distances)
	for i, w := range targets.Weights {
		workspace.Row(i)[i] += l2 / w
	}
	factor, err := vec.FactorCholesky(ctx, workspace)
	if err != nil {
		return nil, err
	}
	n, width := workspace.Rows, targets.Values.Cols
	solutions := learn.Matrix{Rows: width + 1, Cols: n, Data: slices.Repeat([]float64{1}, (width+1)*n)}
	weights := solutions.Slice(0, width)
	vec.Copy(vec.ViewOf(weights), vec.ViewOf(targets.Values).T())
	factor.SolveRows(solutions)
	s := &system{factor, supervised.Readout{Weights: weights, Bias: make([]float64, width), Decoder: targets.Decoder}, solutions.Row(width), vec.Sum(solutions.Row(width))}
	for k := range width {
		s.readout.Bias[k] = vec.Sum(weights.Row(k)) / s.biasPrecision
		vec.AddScaled(weights.Row(k), -s.readout.Bias[k], s.biasDirection)
	}
	return s, nil
}

// Solve fits and validates in 2n³/3 operations. It returns vec.ErrNotPositiveDefinite if l2
// is too small for the kernel. Call Calibrate before using the probabilities of the result.
func (s *Solver) Solve(ctx context.Context, distances Distances, kernel Kernel, l2 float64) (*Solution, error) {
	if s.workspace.Rows == 0 {
		s.workspace = learn.NewMatrix(distances.Rows, distances.Rows)
	}
	system, err := solveSystem(ctx, s.workspace, distances.Matrix, kernel, l2, s.Targets)
	if err != nil {
		return nil, err
	}
	solution := &Solution{Kernel: kernel, L2: l2, Readout: system.readout, HeldOut: s.Targets.NewHeldOutScores()}
	if s.folds == nil {
		s.leaveOneOut(ctx, system, solution.HeldOut)
	} else if err := s.leaveFoldsOut(ctx, system, solution.HeldOut); err != nil {
		return nil, err
	}
	solution.Loss = s.Targets.ComputeLoss(solution.HeldOut)
	return solution, ctx.Err()
}

// Calibrate fits the solution's probabilities to its held-out scores.
func (s *Solver) Calibrate(solution *Solution) {
	solution.Readout.Decoder = s.Targets.Calibrate(solution.HeldOut)
}

// leaveOneOut uses that the held-out residuals of rows g are B[g,g]⁻¹ weights[g], where B is
// A⁻¹ with the bias projected out (Cawley and Talbot, 2004; An and others, 2007).
func (s *Solver) leaveOneOut(ctx context.Context, system *system, heldOut learn.Matrix) {
	if heldOut.Rows == 1 {
		return
	}
	for i, precision := range system.factor.InverseDiagonal(ctx) {
		precision -= system.biasDirection[i] * system.biasDirection[i] / system.biasPrecision
		for k, target := range s.Targets.Values.Row(i) {
			heldOut.Row(i)[k] = target - system.readout.Weights.Row(k)[i]/precision
		}
	}
}

func (s *Solver) leaveFoldsOut(ctx context.Context, system *system, heldOut learn.Matrix) error {
	if s.inverse.Rows == 0 {
		s.inverse = learn.NewMatrix(heldOut.Rows, heldOut.Rows)
	}
	system.factor.ComputeInverseFactor(ctx, s.inverse)
	for _, fold := range s.folds {
		rows := fold.RemovedRows()
		// The factor is no longer needed, so its storage holds the fold's rows of the inverse factor.
		taken, block := s.workspace.Slice(0, len(rows)), learn.NewMatrix(len(rows), len(rows))
		for r, i := range rows {
			copy(taken.Row(r), s.inverse.Row(i))
		}
		vec.AddLowerGram(ctx, block, vec.ViewOf(taken).Block(0, len(rows), slices.Min(rows), taken.Cols))
		direction := learn.Take(system.biasDirection, rows)
		for r, v := range direction {
			vec.AddScaled(block.Row(r), -v/system.biasPrecision, direction[:r+1])
		}
		factor, err := vec.FactorCholesky(ctx, block)
		if err != nil {
			return err
		}
		residuals := system.readout.Weights.TakeCols(rows)
		factor.SolveRows(residuals)
		for r, i := range fold.HeldOut {
			for k, target := range s.Targets.Values.Row(i) {
				heldOut.Row(i)[k] = target - residuals.Row(k)[r]
			}
		}
	}
	return nil
}

// Search returns the calibrated Solution of least held-out loss. A kernel.Gamma or l2 of 0 is
// chosen by a pattern search on a logarithmic grid, which typically takes 12 to 25 fits.
func (s *Solver) Search(ctx context.Context, distances Distances, kernel Kernel, l2 float64) (*Solution, error) {
	// A point holds powers of 2. Wider kernels need smaller penalties, so some moves are diagonal.
	type point struct{ gamma, l2 int }
	const startL2, minGain = 0.125, 1e-3
	moves := []point{{0, -2}, {0, 2}, {-1, -2}, {1, 2}, {1, 0}, {-1, 0}}
	start, isFixed := kernel, [2]bool{kernel.Gamma != 0 || kernel.Kind == Linear, l2 != 0}
	if start.Gamma == 0 {
		start.Gamma = distances.DefaultGamma
	}
	if l2 == 0 {
		l2 = startL2
	}
	var best *Solution
	var center point
	visited := map[point]bool{}
	// tryPoint moves the centre to p if that lowers the loss.
	tryPoint := func(p point) (bool, error) {
		if visited[p] || isFixed[0] && p.gamma != 0 || isFixed[1] && p.l2 != 0 || p.gamma < -14 || p.gamma > 10 || p.l2 < -28 || p.l2 > 14 {
			return false, nil
		}
		visited[p] = true
		solution, err := s.Solve(ctx, distances, Kernel{start.Kind, math.Ldexp(start.Gamma, p.gamma)}, math.Ldexp(l2, p.l2))
		if best != nil && errors.Is(err, vec.ErrNotPositiveDefinite) {
			return false, nil
		}
		if err != nil || best != nil && !(solution.Loss < best.Loss*(1-minGain)) {
			return false, err
		}
		best, center = solution, p
		return true, nil
	}
	if _, err := tryPoint(center); err != nil {
		return nil, err
	}
	for _, stride := range []int{2, 1} {
		for index, failureCount := 0, 0; failureCount < len(moves); {
			move := moves[index%len(moves)]
			improved, err := tryPoint(point{center.gamma + stride*move.gamma, center.l2 + stride*move.l2})
			switch {
			case err != nil:
				return nil, err
			case improved:
				failureCount = 0
			default:
				index, failureCount = index+1, failureCount+1
			}
		}
	}
	s.Calibrate(best)
	return best, nil
}
