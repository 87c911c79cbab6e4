package search

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
)

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

func newProblem(dims int, f func(x []float64) float64) Problem {
	return Problem{Dims: dims, Parts: 1, Decode: func(point, candidate []float64) { copy(candidate, point) },
		Evaluate: evaluateEach(func(x []float64, _ int) (float64, error) { return f(x), nil })}
}

func evaluateEach(f func(x []float64, part int) (float64, error)) func([]Task, []float64, []error) error {
	return func(tasks []Task, values []float64, errs []error) error {
		for i, task := range tasks {
			values[i], errs[i] = f(task.Candidate, task.Part)
		}
		return nil
	}
}

func sphere(x []float64) (sum float64) {
	for _, v := range x {
		sum += (v - 0.3) * (v - 0.3)
	}
	return sum
}

func minimize(t testing.TB, plan Plan, p Problem) Result {
	t.Helper()
	r, err := Minimize(plan, p)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// randomPlan draws each point uniformly.
func randomPlan(trials int, rng *rand.Rand) Plan {
	return Plan{Points: 1, Iterations: trials, IgnoresFitness: true, Propose: func(_ int, points learn.Matrix, _ []float64) {
		for j := range points.Data {
			points.Data[j] = rng.Float64()
		}
	}}
}

func TestTiesAndFailures(t *testing.T) {
	var seen []float64
	r := minimize(t, randomPlan(4, newRand(1)), newProblem(2, func(x []float64) float64 {
		seen = append(seen, x...)
		return []float64{math.NaN(), 3, 3, math.Inf(-1)}[len(seen)/2-1]
	}))
	if !slices.Equal(r.Best, seen[2:4]) ||
		!floats.Same(r.Curve, []float64{math.NaN(), 3, 3, 3}) || !errors.Is(r.Failure, ErrUndefined) {
		t.Errorf("tried %v, and got %+v", seen, r)
	}
}

func TestRepeatsAndSkippedParts(t *testing.T) {
	calls := 0
	r := minimize(t, randomPlan(2*maxCachedCandidates, newRand(1)), Problem{Dims: 1, Parts: 3,
		Decode: func(point, candidate []float64) { candidate[0] = math.Floor(4 * point[0]) },
		Evaluate: evaluateEach(func(x []float64, part int) (float64, error) {
			calls++
			if part == 1 {
				return 0, ErrSkip
			}
			return x[0] + float64(part), nil
		})})
	if calls != 12 || r.Evaluated != 4 || r.Fitness != 1 || r.Parts != 2 || r.Failure != nil {
		t.Errorf("%d calls, %d candidates, fitness %v of %d parts", calls, r.Evaluated, r.Fitness, r.Parts)
	}
	// More distinct candidates than are cached.
	r = minimize(t, randomPlan(maxCachedCandidates+999, newRand(1)), newProblem(1, sphere))
	if r.Fitness != sphere(r.Best) || r.Fitness > 1e-8 {
		t.Errorf("%v at %v", r.Fitness, r.Best)
	}
}

func TestInterruption(t *testing.T) {
	calls, problem := 0, newProblem(1, sphere)
	problem.Evaluate = func([]Task, []float64, []error) error { calls++; return context.Canceled }
	_, err := Minimize(randomPlan(1000, newRand(1)), problem)
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("%d calls, then %v", calls, err)
	}
}
