package vec

import (
	"math"
	"slices"

	"assay/learn"
)

// decayFloor keeps Decay above 1e-35, so that products of its results are rarely subnormal.
// Some CPUs take a hundred times as long over subnormal values.
const decayFloor = -80

// ExpScaled sets dst[i] to Exp(factor * src[i]). Here and below, dst may be src.
func ExpScaled(dst, src []float64, factor float64) {
	applyExponential(kernels.exp, dst, src, factor, expFloor)
}

// Decay sets dst[i] to Exp(-rate * src[i]), or to Exp(-80) if that is greater.
func Decay(dst, src []float64, rate float64) {
	applyExponential(kernels.exp, dst, src, -rate, decayFloor)
}

// Logistic sets dst[i] to 1 / (1 + Exp(-src[i])).
func Logistic(dst, src []float64) { applyExponential(kernels.logistic, dst, src, -1, decayFloor) }

// Tanh sets dst[i] to the hyperbolic tangent of src[i], with an absolute error below 1e-15.
func Tanh(dst, src []float64) { applyExponential(kernels.tanh, dst, src, -2, decayFloor) }

func applyExponential(kernel exponentialKernel, dst, src []float64, factor, floor float64) {
	groupSize := 2 * kernels.panelWidth
	n := len(src) &^ (groupSize - 1)
	kernel(dst[:n], src[:n], factor, floor)
	if n == len(src) {
		return
	}
	// One padded group is faster than a scalar loop over the remainder.
	scratch := scratchPool.Get().(*scratchSpace)
	group := scratch.tile[:groupSize]
	clear(group[copy(group, src[n:]):])
	kernel(group, group, factor, floor)
	copy(dst[n:len(src)], group)
	scratchPool.Put(scratch)
}

// MaskByPositive sets dst[i] to 0 unless src[i] > 0. With dst as src it is the ReLU activation.
func MaskByPositive(dst, src []float64) {
	n := len(src) &^ 3
	kernels.maskByPositive(dst[:n], src[:n])
	maskByPositivePortable(dst[n:], src[n:])
}

// Softmax replaces each run of width values with probabilities in proportion to their exponentials.
func Softmax(values []float64, width int) {
	for row := range slices.Chunk(values, width) {
		largest := slices.Max(row)
		for j, v := range row {
			row[j] = largest - v
		}
	}
	Decay(values, values, 1)
	for row := range slices.Chunk(values, width) {
		Scale(row, 1/Sum(row))
	}
}

// Dot returns the inner product of x and y.
func Dot(x, y []float64) float64 {
	n, sum := len(x)&^15, 0.0
	if n > 0 {
		sum = kernels.dot(x[:n], y[:n])
	}
	for i := n; i < len(x); i++ {
		sum = math.FMA(x[i], y[i], sum)
	}
	return sum
}

// Sum adds the values in order.
func Sum(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

// Scale multiplies each value by factor.
func Scale(values []float64, factor float64) {
	n := 0
	if len(values) >= 16 { // Below that, the call costs more than it saves.
		n = len(values) &^ 3
		kernels.scale(values[:n], factor)
	}
	scalePortable(values[n:], factor)
}

// AddScaled adds factor * src[i] to dst[i].
func AddScaled(dst []float64, factor float64, src []float64) {
	n := len(src) &^ 3
	if n > 0 {
		kernels.addScaled(dst[:n], factor, src[:n])
	}
	for i := n; i < len(src); i++ {
		dst[i] = math.FMA(factor, src[i], dst[i])
	}
}

// UpdateAdam takes one step of Adam (Kingma and Ba, 2015). mean and square are the moving
// averages of gradient and of its square, with decay rates of 0.9 and 0.999. The caller
// includes the bias correction in rate.
func UpdateAdam(parameters, gradient, mean, square []float64, rate float64) {
	const meanRate, squareRate, epsilon = 0.1, 0.001, 1e-8
	n := len(parameters) &^ 3
	kernels.adam(parameters[:n], gradient[:n], mean[:n], square[:n], rate, meanRate, squareRate, epsilon)
	adamPortable(parameters[n:], gradient[n:], mean[n:], square[n:], rate, meanRate, squareRate, epsilon)
}

// AddColumnSums adds each row of m to dst.
func AddColumnSums(dst []float64, m learn.Matrix) {
	for i := range m.Rows {
		if m.Cols >= 16 {
			AddScaled(dst, 1, m.Row(i))
			continue
		}
		for j, v := range m.Row(i) {
			dst[j] += v
		}
	}
}
