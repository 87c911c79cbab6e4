// Package svm holds support vector machines: ε-regression, classification and
// Joachims' transductive classifier, on one SMO solver, and a Newton solver for the
// linear kernel. Their parameters mean what
// they do in libsvm, and their kernel values are float32, as libsvm's cached ones are.
package svm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/internal/par"
	"assay/learn"
)

const (
	// MaxRange bounds the targets, and each feature's distance from its centre, so
	// that their squares fit a float32 with a margin.
	MaxRange = 1e12
	// MaxClasses bounds the classes that have rows, since each pair needs a machine.
	MaxClasses = 256
)

// ErrClasses is the error for more than MaxClasses classes.
var ErrClasses = fmt.Errorf("there are more than %d classes", MaxClasses)

// RangeError says that a column goes beyond MaxRange.
type RangeError struct {
	// Feature is the column's index, or -1 for the target.
	Feature int
}

func (e *RangeError) Error() string {
	return fmt.Sprintf("column %d has a range above %g", e.Feature, MaxRange)
}

// Params is the settings of one fit. A Gamma of zero means scikit-learn's default,
// 1 / (features × the variance of all training values).
type Params struct {
	Kernel
	C float64
	// Epsilon is the error that costs a regression nothing.
	Epsilon float64
	// Weights, unless nil, multiplies C for each class.
	Weights []float64
}

func (p *Params) cost(class int) float64 {
	if p.Weights == nil {
		return p.C
	}
	return p.C * p.Weights[class]
}

// Problem is training rows, ready for any number of fits at once.
type Problem struct {
	y      []float64
	center []float64
	points points
	gamma  float64

	// classes is zero for regression. members lists each class's rows, and present
	// the classes that have some.
	classes int
	members [][]int32
	present []int
	// pairs holds the two classes of each machine.
	pairs [][2]int
}

// NewProblem prepares at least one row of at least one feature. y holds classes below
// the given number, or a regression's targets if that is zero.
func NewProblem(x learn.Matrix, y []float64, classes int) (*Problem, error) {
	p := &Problem{y: y, center: computeCenter(x), gamma: DefaultGamma(x), classes: classes}
	if err := p.checkRange(x); err != nil {
		return nil, err
	}
	p.points.copyCentered(x, p.center)
	p.points.packPanels()
	if classes == 0 {
		if floats.Norm(y, math.Inf(1)) > MaxRange {
			return nil, &RangeError{-1}
		}
		p.pairs = make([][2]int, 1)
		return p, nil
	}
	p.members = make([][]int32, classes)
	for i, class := range y {
		p.members[int(class)] = append(p.members[int(class)], int32(i))
	}
	for class, rows := range p.members {
		if len(rows) > 0 {
			p.present = append(p.present, class)
		}
	}
	if len(p.present) > MaxClasses {
		return nil, ErrClasses
	}
	for k, first := range p.present {
		for _, second := range p.present[k+1:] {
			p.pairs = append(p.pairs, [2]int{first, second})
		}
	}
	return p, nil
}

// computeCenter returns each feature's median over some evenly spaced rows. A mean would
// follow one outlier, and leave no digits for the others.
func computeCenter(x learn.Matrix) []float64 {
	center, sample := make([]float64, x.Cols), make([]float64, min(x.Rows, 31))
	for d := range center {
		for k := range sample {
			sample[k] = x.Row(k * x.Rows / len(sample))[d]
		}
		center[d] = nthGreatest(sample, len(sample)/2)
	}
	return center
}

// DefaultGamma returns 1 / (the number of columns × the variance of all values of x).
func DefaultGamma(x learn.Matrix) float64 {
	// Measured from the first value, so that constant data have exactly no variance.
	origin, mean, squares := x.Data[0], 0.0, 0.0
	for _, v := range x.Data {
		mean += v - origin
	}
	mean /= float64(len(x.Data))
	for _, v := range x.Data {
		squares += float64((v - origin - mean) * (v - origin - mean))
	}
	if squares == 0 {
		return 1
	}
	return float64(x.Rows) / squares
}

func (p *Problem) checkRange(x learn.Matrix) error {
	for i := range x.Rows {
		for d, v := range x.Row(i) {
			if math.Abs(v-p.center[d]) > MaxRange {
				return &RangeError{d}
			}
		}
	}
	return nil
}

// BalancedWeight returns a class's element of the Weights under which all count the same.
func (p *Problem) BalancedWeight(class int) float64 {
	return float64(len(p.y)) / float64(len(p.present)*max(1, len(p.members[class])))
}

func (p *Problem) resolveKernel(params *Params) Kernel {
	k := params.Kernel
	if k.Gamma == 0 {
		k.Gamma = p.gamma
	}
	return k
}

// Fit learns a regression, or a classifier with a machine for each pair of classes.
func (p *Problem) Fit(ctx context.Context, params Params) (*Model, Status, error) {
	m := p.newModel(&p.points, len(p.pairs))
	m.Kernel = p.resolveKernel(&params)
	status, err := m.fitMachines(ctx, func(s *solver, k int) (Status, error) { return p.fitMachine(ctx, s, &params, m, k, nil) })
	return m, status, err
}

// newModel returns a Model whose machines have yet to be fitted, and may use any of rows.
func (p *Problem) newModel(rows *points, machines int) *Model {
	return &Model{Center: p.center, Vectors: rows.rows, Classes: p.classes, Present: p.present, Machines: make([]Machine, machines)}
}

// fitMachines fits the machines side by side, and then drops the rows that none uses.
func (m *Model) fitMachines(ctx context.Context, fit func(s *solver, k int) (Status, error)) (Status, error) {
	statuses := make([]Status, len(m.Machines)+1)
	err := par.For(ctx, len(m.Machines), func(_, k int) (err error) {
		s := solvers.Get().(*solver)
		defer solvers.Put(s)
		statuses[k], err = fit(s, k)
		return err
	})
	m.dropUnusedVectors()
	return slices.Max(statuses), err
}

// resetMachine gives s the rows of machine k. It returns their numbers, or nil if
// they are all the rows in order.
func (p *Problem) resetMachine(s *solver, k int, kernel Kernel, epsilon float64) []int32 {
	if len(p.pairs) == 1 {
		s.resetProblem(&p.points, kernel, float32(epsilon))
		return nil
	}
	s.members = append(append(s.members[:0], p.members[p.pairs[k][0]]...), p.members[p.pairs[k][1]]...)
	s.resetSubproblem(&p.points, s.members, kernel, 0)
	return s.members
}

// fitMachine fits machine k of m. distances may be nil.
func (p *Problem) fitMachine(ctx context.Context, s *solver, params *Params, m *Model, k int, distances []float32) (Status, error) {
	machine := &m.Machines[k]
	machine.For, machine.Against = p.pairs[k][0], p.pairs[k][1]
	rows := p.initializeMachine(s, params, m.Kernel, k)
	if prefersLinearSolver(m.Kernel, s.points) {
		return solveLinear(ctx, &s.dual, machine)
	}
	s.distances = distances
	status, err := s.solve(ctx, Tolerance)
	machine.readSolution(s, rows)
	return status, err
}

// initializeMachine is resetMachine, and sets each row's target and bounds.
func (p *Problem) initializeMachine(s *solver, params *Params, kernel Kernel, k int) []int32 {
	if p.classes == 0 {
		p.resetMachine(s, k, kernel, params.Epsilon)
		for i, y := range p.y {
			s.initializeRow(i, y, -params.C, params.C)
		}
		return nil
	}
	rows := p.resetMachine(s, k, kernel, 0)
	for i := range s.n {
		class := int(p.y[rowNumber(rows, i)])
		label := labelOf(class == p.pairs[k][0])
		lo, hi := signedBounds(label, params.cost(class))
		s.initializeRow(i, label, lo, hi)
	}
	return rows
}

func rowNumber(rows []int32, i int) int32 {
	if rows == nil {
		return int32(i)
	}
	return rows[i]
}

func labelOf(positive bool) float64 {
	if positive {
		return 1
	}
	return -1
}
