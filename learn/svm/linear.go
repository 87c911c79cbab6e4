package svm

import (
	"context"
	"math"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/vec"
)

const (
	// minLinearRows is the row count from which linearSolver is faster than SMO.
	minLinearRows = 256
	// maxNewtonSteps is about ten times what a badly scaled problem takes.
	maxNewtonSteps = 2000
	// stepGrowth multiplies the step size after each update of the coefficients.
	stepGrowth = 4
)

// prefersLinearSolver reports whether a machine is better solved in its features than in its rows.
func prefersLinearSolver(kernel Kernel, p *points) bool {
	return kernel.Linear && p.n >= max(minLinearRows, 2*p.dims)
}

// linearSolver solves a dual under the linear kernel by the augmented Lagrangian method, with
// semismooth Newton steps in the weights and the bias. A step takes time in
// proportion to the rows, and the number of steps barely depends on them, on C or on the scales
// of the features. It stops on the same condition as SMO.
//
// Given the residuals r = t - Xw - b, the next coefficients are β + stepSize r, shrunk towards 0
// by stepSize ε and clamped to their bounds. Newton's method finds the w and b at which these
// satisfy w = Xᵀβ and Σβ = 0.
type linearSolver struct {
	*dual
	// features has a row for each feature, and then a row of ones for the bias.
	features learn.Matrix
	// parameters holds the weights and then the bias.
	parameters []float64
	stepSize   float64
	// changes holds what the present search direction adds to each row's decision value.
	residuals, changes, nextBeta []float64
	stepCount                    int
}

// solveLinear fits machine to d, whose coefficients are all zero.
func solveLinear(ctx context.Context, d *dual, machine *Machine) (Status, error) {
	s := newLinearSolver(d)
	// The floors are the precision of ε, which is a float32, and of the residuals.
	tolerance := max(Tolerance, float64(d.epsilon)*0x1p-15, findLargestMagnitude(d.grad)*0x1p-40)
	status, gap := IterationCap, s.initialize()
	for s.stepCount < maxNewtonSteps {
		// Early solves only lead to the next. The last must be exact, for the gap to mean anything.
		isExact, precision := gap < tolerance, gap/20
		if isExact {
			precision = tolerance / 1000
		}
		if err := s.minimize(ctx, precision); err != nil {
			return 0, err
		}
		gap = s.updateCoefficients()
		if gap >= tolerance {
			s.stepSize *= stepGrowth
		} else if isExact && s.stepCount < maxNewtonSteps {
			status = Converged
			break
		}
	}
	machine.Bias, machine.Rows, machine.Weights = s.parameters[d.dims], machine.Rows[:0], append(machine.Weights[:0], s.parameters[:d.dims]...)
	if status == Converged {
		s.snapToBounds()
		machine.Bias = d.computeBias()
	}
	return status, nil
}

func newLinearSolver(d *dual) *linearSolver {
	s := &linearSolver{
		dual: d, features: learn.NewMatrix(d.dims+1, d.n), parameters: make([]float64, d.dims+1),
		residuals: make([]float64, d.n), changes: make([]float64, d.n), nextBeta: make([]float64, d.n),
	}
	for start := 0; start < d.n; start += panelWidth {
		panel := d.panel(start)
		for j := range d.dims {
			for c, v := range panel[j*panelWidth:][:min(panelWidth, d.n-start)] {
				s.features.Data[j*d.n+start+c] = float64(v)
			}
		}
	}
	for i := range d.n {
		s.features.Data[d.dims*d.n+i] = 1
	}
	return s
}

// initialize starts from the mean target, and returns the range of the targets. The first step
// size lets a typical residual take a coefficient to its bound, unless that is far more than
// fitting the row takes.
func (s *linearSolver) initialize() (targetRange float64) {
	n := float64(s.n)
	bias, deviation, cost := vec.Sum(s.grad)/n, Tolerance, 0.0
	for i, target := range s.grad {
		s.residuals[i] = target - bias
		deviation, cost = deviation+math.Abs(target-bias)/n, cost+max(s.hi[i], -s.lo[i])/n
	}
	const maxCurvature = 100
	s.parameters[s.dims], s.stepSize = bias, min(cost/deviation, maxCurvature*n/vec.Dot(s.features.Data, s.features.Data))
	low, high := vec.FindRange(s.grad)
	return high - low
}

// computeCoefficient returns the next coefficient of row i, and whether it varies with the residual.
func (s *linearSolver) computeCoefficient(i int, residual float64) (beta float64, isFree bool) {
	beta = s.beta[i] + float64(s.stepSize*residual)
	threshold := float64(s.stepSize * float64(s.epsilon))
	shrunk := math.Copysign(max(math.Abs(beta)-threshold, 0), beta)
	beta = min(max(shrunk, s.lo[i]), s.hi[i])
	return beta, beta == shrunk && beta != 0
}

// updateCoefficients accepts the next coefficients, and returns the violation of the optimality conditions.
func (s *linearSolver) updateCoefficients() (gap float64) {
	for i, residual := range s.residuals {
		s.beta[i], _ = s.computeCoefficient(i, residual)
		s.grad[i] = residual + s.parameters[s.dims]
		s.setBounds(i, s.lo[i], s.hi[i])
	}
	top, bottom := s.findExtremeSlopes()
	return top - bottom
}

// snapToBounds removes the rounding error that keeps a coefficient from 0 or its bound. Such a
// row would fix the bias at one end of its optimal range, and libsvm takes the middle.
func (s *linearSolver) snapToBounds() {
	slack := 1e-9 * findLargestMagnitude(s.beta)
	for i, beta := range s.beta {
		for _, bound := range [...]float64{s.lo[i], 0, s.hi[i]} {
			if math.Abs(beta-bound) < slack {
				s.beta[i] = bound
				s.setBounds(i, s.lo[i], s.hi[i])
			}
		}
	}
}

// minimize takes Newton steps until one would change no decision value by more than precision.
func (s *linearSolver) minimize(ctx context.Context, precision float64) error {
	for s.stepCount < maxNewtonSteps {
		s.stepCount++
		direction, slope, err := s.computeDirection(ctx)
		if err != nil || !(slope < 0) {
			return err
		}
		const chunkRows = 4096
		err = par.Chunks(s.limitCores(ctx), s.n, chunkRows, func(_, lo, hi int) error {
			clear(s.changes[lo:hi])
			for j, factor := range direction {
				vec.AddScaled(s.changes[lo:hi], factor, s.features.Row(j)[lo:hi])
			}
			return nil
		})
		if err != nil {
			return err
		}
		length := s.searchLine(direction[:s.dims], slope)
		vec.AddScaled(s.parameters, length, direction)
		vec.AddScaled(s.residuals, -length, s.changes)
		if max(length, 1)*findLargestMagnitude(s.changes) <= precision {
			break
		}
	}
	return nil
}

// limitCores keeps a pass over few values on one core.
func (s *linearSolver) limitCores(ctx context.Context) context.Context {
	if len(s.features.Data) < 1<<18 {
		return par.Serial
	}
	return ctx
}

// computeDirection returns the Newton step in the parameters, and the derivative along it.
func (s *linearSolver) computeDirection(ctx context.Context) (direction []float64, slope float64, err error) {
	var freeRows []int
	for i, residual := range s.residuals {
		var isFree bool
		s.nextBeta[i], isFree = s.computeCoefficient(i, residual)
		if isFree {
			freeRows = append(freeRows, i)
		}
	}
	descent := make([]float64, s.dims+1)
	err = par.For(s.limitCores(ctx), len(descent), func(_, j int) error {
		descent[j] = vec.Dot(s.features.Row(j), s.nextBeta)
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	vec.AddScaled(descent, -1, s.parameters[:s.dims])
	hessian := vec.ComputeScatter(ctx, len(freeRows), s.dims+1, func(dst learn.Matrix, first int) {
		for k, i := range freeRows[first : first+dst.Rows] {
			row := dst.Row(k)
			for j, v := range s.row(i) {
				row[j] = float64(v)
			}
			row[s.dims] = 1
		}
	})
	vec.Scale(hessian.Data, s.stepSize)
	// The factor outweighs rounding error where the free rows do not span the features.
	const diagonalFactor = 1 + 1e-12
	for j := range s.dims {
		hessian.Row(j)[j] = float64(hessian.Row(j)[j]*diagonalFactor) + 1
	}
	// With no free row the bias has no curvature, and the line search finds how far it moves.
	hessian.Row(s.dims)[s.dims] = s.stepSize * max(float64(len(freeRows)), 1) * diagonalFactor
	factor, err := vec.FactorCholesky(ctx, hessian)
	if err != nil {
		return nil, 0, err
	}
	direction = append(direction, descent...)
	factor.Solve(direction)
	return direction, -vec.Dot(descent, direction), nil
}

// searchLine returns a step length near the minimum along a direction, whose part in the
// weights is given. The derivative is piecewise linear, and rises from initialSlope.
func (s *linearSolver) searchLine(direction []float64, initialSlope float64) float64 {
	const maxEvaluations, slopeFraction = 100, 0.1
	weightSlope, weightCurvature := vec.Dot(direction, s.parameters), vec.Dot(direction, direction)
	low, high, length := 0.0, math.Inf(1), 1.0
	for range maxEvaluations {
		slope, freeSquares := weightSlope+float64(length*weightCurvature), 0.0
		for i, change := range s.changes {
			beta, isFree := s.computeCoefficient(i, s.residuals[i]-float64(length*change))
			slope -= float64(beta * change)
			if isFree {
				freeSquares += float64(change * change)
			}
		}
		if math.Abs(slope) <= -slopeFraction*initialSlope {
			return length
		}
		if slope < 0 {
			low = length
		} else {
			high = length
		}
		length -= slope / (weightCurvature + float64(s.stepSize*freeSquares))
		if !(low < length && length < min(high, 16*max(low, 1))) {
			length = min((low+high)/2, 16*max(low, 1))
		}
		if high-low <= 1e-9*low { // Rounding error hides the zero.
			break
		}
	}
	return low
}

func findLargestMagnitude(values []float64) float64 {
	low, high := vec.FindRange(values)
	return max(-low, high)
}
