// Package search minimises a function over the unit cube. A method only proposes
// points. Minimize owns the budget and the record.
package search

import (
	"errors"
	"math"
	"slices"

	"assay/learn"
)

// Plan is one run of a method. It costs Points x Iterations evaluations.
type Plan struct {
	Points, Iterations int
	// IgnoresFitness says that Propose ignores fitness, and that Points is 1. Many iterations
	// are then evaluated at once.
	IgnoresFitness bool
	// Propose writes the points of an iteration, counted from 0. Unless the plan
	// IgnoresFitness, it finds its last points there, and their fitness, which is +Inf for
	// one that failed.
	Propose func(iteration int, points learn.Matrix, fitness []float64)
}

// Problem is a function to minimise: the mean of some parts, such as folds.
type Problem struct {
	Dims, Parts int
	// Decode writes the candidate that a point stands for. A candidate that comes
	// again is not evaluated again.
	Decode func(point, candidate []float64)
	// Evaluate stores the value or the error of each task at its index. These must depend on the
	// task alone. NaN, or an error, makes the candidate the worst. Its own error ends the search.
	Evaluate func(tasks []Task, values []float64, errs []error) error
}

// Task is one part of a candidate's fitness.
type Task struct {
	Candidate []float64
	Part      int
}

var (
	// ErrSkip is the error of a part that is left out of the mean.
	ErrSkip = errors.New("no part could be evaluated")
	// ErrUndefined is the failure of a candidate whose fitness is not finite.
	ErrUndefined = errors.New("its score is undefined")
)

// Result is the outcome of a search.
type Result struct {
	// Best is the earliest candidate with the least Fitness, or nil if all failed.
	Best    []float64
	Fitness float64
	// Parts is the number of parts in that mean.
	Parts int
	// Curve holds the least fitness up to each iteration, or NaN while there is none.
	Curve []float64
	// Evaluated counts the candidates that were not repeats.
	Evaluated int
	// Failure is the error of the earliest candidate that failed, if any did.
	Failure error
}

// independentBatchSize is how many iterations of a plan that IgnoresFitness are evaluated at once.
const independentBatchSize = 256

// Minimize runs a plan. Its only error is that of Evaluate.
func Minimize(plan Plan, problem Problem) (Result, error) {
	stride := 1
	if plan.IgnoresFitness {
		stride = min(independentBatchSize, plan.Iterations)
	}
	points, fitness := learn.NewMatrix(stride*plan.Points, problem.Dims), make([]float64, stride*plan.Points)
	e := newEvaluator(problem, points.Rows, plan.Points*plan.Iterations)
	r := Result{Fitness: math.NaN(), Curve: make([]float64, 0, plan.Iterations)}
	for first := 0; first < plan.Iterations; first += stride {
		n := min(stride, plan.Iterations-first)
		for i := range n {
			plan.Propose(first+i, points.Slice(i*plan.Points, (i+1)*plan.Points), fitness)
		}
		entries, err := e.evaluate(points.Slice(0, n*plan.Points))
		if err != nil {
			return Result{}, err
		}
		for i, entry := range entries {
			score := e.scores[entry]
			fitness[i] = score.fitness
			if score.parts > 0 && !(score.fitness >= r.Fitness) {
				r.Best, r.Fitness, r.Parts = append(r.Best[:0], e.candidate(entry)...), score.fitness, score.parts
			}
			if (i+1)%plan.Points == 0 {
				r.Curve = append(r.Curve, r.Fitness)
			}
		}
	}
	r.Best, r.Evaluated, r.Failure = slices.Clip(r.Best), e.evaluated, e.failure
	return r, nil
}
