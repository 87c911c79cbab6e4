package optimize

import (
	"context"
	"math"
	"slices"

	"assay/learn/vec"
)

// LBFGS minimizes a smooth function plus an optional L1 penalty, by limited-memory BFGS with
// a backtracking line search. With L1 it is OWL-QN (Andrew and Gao, 2007).
type LBFGS struct {
	// Objective returns the smooth part at x and fills gradient. It may return +Inf or NaN
	// outside its domain.
	Objective func(x, gradient []float64) float64
	// L1 holds each variable's penalty, or is nil.
	L1 []float64
	// Precondition, if not nil, multiplies v by an approximation to the inverse Hessian.
	Precondition func(v []float64)
	// ShouldStop, if not nil, is called after each iteration.
	ShouldStop    func(iteration int, x []float64, value float64) bool
	MaxIterations int
	// The search has converged once no gradient entry exceeds GradientTolerance, or an
	// iteration lowers the value by no more than ValueTolerance.
	GradientTolerance, ValueTolerance float64
}

// Result describes where a search ended.
type Result struct {
	Value      float64
	Iterations int
	Converged  bool
}

const historySize = 10

type correction struct {
	step, gradientChange []float64
	curvature            float64
}

// Minimize moves x to a local minimum. It stops early when ctx ends.
func (o LBFGS) Minimize(ctx context.Context, x []float64) Result {
	newVector := func() []float64 { return make([]float64, len(x)) }
	gradient, slope, direction, next, nextGradient := newVector(), newVector(), newVector(), newVector(), newVector()
	var history []correction
	result := Result{Value: o.evaluate(x, gradient)}
	for ctx.Err() == nil {
		result.Converged = o.computeSlope(slope, x, gradient) <= o.GradientTolerance
		if result.Converged || result.Iterations == o.MaxIterations {
			break
		}
		o.computeDirection(direction, slope, history, next)
		value, found := o.searchLine(x, slope, direction, result.Value, next, nextGradient)
		if !found && len(history) > 0 {
			history = nil
			continue
		}
		if !found { // Rounding error hides any further decrease.
			result.Converged = true
			break
		}
		history = appendCorrection(history, x, next, gradient, nextGradient)
		copy(x, next)
		gradient, nextGradient = nextGradient, gradient
		result = Result{value, result.Iterations + 1, result.Value-value <= o.ValueTolerance}
		if o.ShouldStop != nil && o.ShouldStop(result.Iterations, x, value) || result.Converged {
			break
		}
	}
	return result
}

func (o LBFGS) evaluate(x, gradient []float64) float64 {
	value := o.Objective(x, gradient)
	for j, penalty := range o.L1 {
		value = math.FMA(penalty, math.Abs(x[j]), value)
	}
	return value
}

// computeSlope fills slope with the subgradient of least norm, and returns its largest magnitude.
func (o LBFGS) computeSlope(slope, x, gradient []float64) (largest float64) {
	copy(slope, gradient)
	for j, penalty := range o.L1 {
		if x[j] != 0 {
			slope[j] += math.Copysign(penalty, x[j])
		} else {
			slope[j] = SoftThreshold(slope[j], penalty)
		}
	}
	for _, v := range slope {
		if !(math.Abs(v) <= largest) {
			largest = math.Abs(v)
		}
	}
	return largest
}

// SoftThreshold moves v towards 0 by threshold, and stops at 0.
func SoftThreshold(v, threshold float64) float64 {
	if math.Abs(v) <= threshold {
		return 0
	}
	return v - math.Copysign(threshold, v)
}

// computeDirection is the two-loop recursion. The search moves against direction.
func (o LBFGS) computeDirection(direction, slope []float64, history []correction, scratch []float64) {
	copy(direction, slope)
	var projections [historySize]float64
	for k, c := range slices.Backward(history) {
		projections[k] = vec.Dot(c.step, direction) / c.curvature
		vec.AddScaled(direction, -projections[k], c.gradientChange)
	}
	if o.Precondition != nil {
		o.Precondition(direction)
	}
	if len(history) > 0 {
		last := history[len(history)-1]
		copy(scratch, last.gradientChange)
		if o.Precondition != nil {
			o.Precondition(scratch)
		}
		vec.Scale(direction, last.curvature/vec.Dot(scratch, last.gradientChange))
	} else if o.Precondition == nil {
		vec.Scale(direction, 1/math.Sqrt(vec.Dot(slope, slope)))
	}
	for k, c := range history {
		vec.AddScaled(direction, projections[k]-vec.Dot(c.gradientChange, direction)/c.curvature, c.step)
	}
}

// searchLine halves the step until it meets the Armijo condition. A penalized variable stops at 0.
func (o LBFGS) searchLine(x, slope, direction []float64, value float64, next, nextGradient []float64) (float64, bool) {
	for length := 1.0; length > 1e-9; length /= 2 {
		copy(next, x)
		vec.AddScaled(next, -length, direction)
		for j, penalty := range o.L1 {
			if penalty > 0 && (x[j]*next[j] < 0 || x[j] == 0 && next[j]*slope[j] >= 0) {
				next[j] = 0
			}
		}
		expectedChange := 0.0
		for j, v := range next {
			expectedChange += float64(slope[j] * (v - x[j]))
		}
		if !(expectedChange < 0) {
			continue
		}
		if nextValue := o.evaluate(next, nextGradient); nextValue <= math.FMA(1e-4, expectedChange, value) {
			return nextValue, true
		}
	}
	return value, false
}

// appendCorrection reuses the storage of the oldest correction, and skips one that has no positive curvature.
func appendCorrection(history []correction, x, next, gradient, nextGradient []float64) []correction {
	var c correction
	if len(history) == historySize {
		c = history[0]
		history = slices.Delete(history, 0, 1)
	}
	c.step, c.gradientChange = append(c.step[:0], next...), append(c.gradientChange[:0], nextGradient...)
	vec.AddScaled(c.step, -1, x)
	vec.AddScaled(c.gradientChange, -1, gradient)
	c.curvature = vec.Dot(c.step, c.gradientChange)
	if !(c.curvature > 1e-10*vec.Dot(c.gradientChange, c.gradientChange)) {
		return history
	}
	return append(history, c)
}
