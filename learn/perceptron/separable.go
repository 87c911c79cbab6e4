package perceptron

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"

	"assay/learn"
	"assay/learn/fold"
)

// Separability says whether hyperplanes can separate some classes.
type Separability uint8

// The verdicts, in an order such that the least of several is the verdict on them all.
// Unknown means that the solver proved neither of the others.
const (
	Inseparable Separability = iota
	Unknown
	Separable
)

// minGap is the gap below which two classes count as inseparable, on features that
// are scaled to [-1, 1].
const minGap = 1e-8

// CheckSeparability decides whether a hyperplane separates each class from all the others, which
// is when Fit converges given enough epochs. There must be at least one row.
func CheckSeparability(ctx context.Context, x learn.Matrix, y []float64, classCount int) (Separability, error) {
	if classCount == 2 {
		classCount = 1 // The other has the same hyperplane.
	}
	verdict := Separable
	for class := 0; class < classCount && verdict != Inseparable; class++ {
		verdict = min(verdict, separateClass(ctx, x, y, class))
	}
	return verdict, ctx.Err()
}

// CheckPairSeparability decides whether a hyperplane separates each pair of classes, which is a weaker
// condition than that of CheckSeparability.
func CheckPairSeparability(ctx context.Context, x learn.Matrix, y []float64, _ int) (Separability, error) {
	verdict, byClass := Separable, fold.Runs(y)
	for a := range byClass {
		for b := 0; b < a && verdict != Inseparable; b++ {
			rows := slices.Concat(byClass[a], byClass[b])
			verdict = min(verdict, separateClass(ctx, x.TakeRows(rows), learn.Take(y, rows), int(y[rows[0]])))
		}
	}
	return verdict, ctx.Err()
}

// buildSignedRows returns z such that the class is separable if some w makes every entry
// of z w positive: each row is scaled, given a constant, and negated outside the class.
func buildSignedRows(x learn.Matrix, y []float64, class float64) *mat.Dense {
	z := mat.NewDense(x.Rows, x.Cols+1, nil)
	for j := range x.Cols {
		column := x.TakeCols([]int{j}).Data
		lo, hi := float64(floats.Min(column)/2), float64(floats.Max(column)/2) // Halved, so that no sum overflows.
		for i := 0; i < x.Rows && hi > lo; i++ {
			z.Set(i, j, (column[i]-(hi+lo))/(hi-lo))
		}
	}
	for i := range x.Rows {
		z.Set(i, x.Cols, 1)
		if y[i] != class {
			floats.Scale(-1, z.RawRowView(i))
		}
	}
	return z
}

// separateClass finds the convex combination of the signed rows z that is nearest to zero, in the 1-norm.
// By Gordan's theorem either that combination is zero, or the dual solution is a
// separating w. This form has a constraint per feature, not per row.
//
// A right-hand side of zero is fully degenerate, and makes the simplex
// method fail or cycle. So it is perturbed at random, and the solution
// counts only once it has been checked against z.
func separateClass(ctx context.Context, x learn.Matrix, y []float64, class int) Separability {
	z := buildSignedRows(x, y, float64(class))
	n, d := z.Dims()
	a, cost := mat.NewDense(d+1, n+2*d, nil), make([]float64, n+2*d)
	a.Copy(z.T())
	for i := range n {
		a.Set(d, i, 1)
	}
	for j := range d {
		a.Set(j, n+2*j, 1)
		a.Set(j, n+2*j+1, -1)
		cost[n+2*j], cost[n+2*j+1] = 1, 1
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for attempt := range 8 {
		// Start with all the weight on one row, and the slacks that make up the difference.
		first, target, basis := attempt%n, make([]float64, d+1), make([]int, d+1)
		target[d], basis[d] = 1, first
		for j := range d {
			target[j], basis[j] = (float64(rng.Float64())-0.5)*minGap/float64(d), n+2*j
			if target[j] < z.At(first, j) {
				basis[j]++
			}
		}
		switch solution := runSimplex(ctx, cost, a, target, basis); {
		case solution == nil:
		case verifyHyperplane(z, a, cost, solution):
			return Separable
		case isZeroCombination(z, solution[:n]):
			return Inseparable
		}
	}
	return Unknown
}

// verifyHyperplane recovers the dual solution from the basis, and checks it on every row.
func verifyHyperplane(z, a *mat.Dense, cost, solution []float64) bool {
	var columns, costs []float64
	for j, v := range solution {
		if v != 0 {
			columns, costs = append(columns, mat.Col(nil, j, a)...), append(costs, cost[j])
		}
	}
	_, d := z.Dims()
	var dual, margins mat.VecDense
	if len(costs) == 0 || dual.SolveVec(mat.NewDense(len(costs), d+1, columns), mat.NewVecDense(len(costs), costs)) != nil {
		return false
	}
	w := dual.SliceVec(0, d)
	margins.MulVec(z, w)
	const rounding = 1e-13
	return -mat.Max(&margins) > rounding*mat.Norm(w, 1)
}

func isZeroCombination(z *mat.Dense, weights []float64) bool {
	total := 0.0 // floats.Sum adds in an order that depends on the slice's address.
	for i, v := range weights {
		weights[i] = math.Max(v, 0)
		total += weights[i]
	}
	var combination mat.VecDense
	combination.MulVec(z.T(), mat.NewVecDense(len(weights), weights))
	return mat.Norm(&combination, 1) < minGap*total
}

// runSimplex returns the last point that lp.Simplex reached, or nil.
func runSimplex(ctx context.Context, cost []float64, a *mat.Dense, b []float64, basis []int) (solution []float64) {
	defer func() {
		// It also panics, with an error, if it finds the first basis ill-conditioned.
		if r := recover(); r != nil {
			if _, ok := r.(error); !ok {
				panic(r)
			}
		}
	}()
	rows, cols := a.Dims()
	const setupPasses, maxPivots = 4, 1000 // Reads of the whole matrix, and pivots per constraint.
	limited := &readLimitedMatrix{Matrix: a, ctx: ctx, remainingReads: rows * (setupPasses*cols + maxPivots*rows)}
	_, solution, _ = lp.Simplex(cost, limited, b, 1e-11, basis) // The caller checks the point itself.
	return solution
}

// readLimitedMatrix ends a solve that cycles or is interrupted. lp.Simplex has no limit
// on iterations and takes no context, but it reads a column at every pivot.
type readLimitedMatrix struct {
	mat.Matrix
	ctx            context.Context
	remainingReads int
}

func (m *readLimitedMatrix) At(i, j int) float64 {
	m.remainingReads--
	if m.remainingReads < 0 || i == 0 && m.ctx.Err() != nil {
		panic(context.Canceled)
	}
	return m.Matrix.At(i, j)
}
