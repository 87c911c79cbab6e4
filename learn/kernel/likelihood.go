package kernel

import (
	"context"
	"math"

	"assay/learn"
	"assay/learn/optimize"
	"assay/learn/scale"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// likelihood is the negative log marginal likelihood per row of a Gaussian process with a
// constant mean, plus weak priors. The mean and the signal variance take their closed-form
// optima. Its parameters are the logarithms of the factors that multiply the features, then
// that of the noise variance over the signal variance.
type likelihood struct {
	z       learn.Matrix
	targets supervised.Targets
	kernel  Kernel
	// startLogFactor is the centre of the prior on the factors' mean.
	startLogFactor            float64
	distances, factor, buffer learn.Matrix
}

const (
	// minNoise keeps the kernel matrix well conditioned for noise-free targets.
	minNoise = 1e-8
	// These are the standard deviations of the normal priors on the logarithms. The first keeps
	// the factors of many features on few rows from overfitting, and the others keep the search finite.
	relativeFactorPrior, meanFactorPrior, noisePrior = 1.0, 3.0, 6.0
	startLogNoise                                    = -2.0
)

// optimizeLikelihood returns the feature factors for a Gamma of 1/2, which are the reciprocals
// of the length scales, and the noise ratio. With isShared, all features get one factor.
func optimizeLikelihood(ctx context.Context, data supervised.Data, kind Kind, isShared bool, maxIterations int) (factors []float64, noise float64) {
	n, d := data.X.Rows, data.X.Cols
	l := newLikelihood(data, kind)
	parameterCount := d + 1
	if isShared {
		parameterCount = 2
	}
	parameters := make([]float64, parameterCount)
	for j := range parameters {
		parameters[j] = l.startLogFactor
	}
	parameters[parameterCount-1] = startLogNoise
	optimize.LBFGS{
		Objective:     func(x, gradient []float64) float64 { return l.evaluate(ctx, x, gradient) },
		MaxIterations: maxIterations, GradientTolerance: 1e-6, ValueTolerance: 0.02 / float64(n),
	}.Minimize(ctx, parameters)
	return l.decode(parameters)
}

func newLikelihood(data supervised.Data, kind Kind) *likelihood {
	n := data.X.Rows
	return &likelihood{
		z: data.X, targets: data.EncodeTargets(), kernel: Kernel{kind, 0.5}, startLogFactor: vec.Log(2*computeDefaultGamma(data.X, kind)) / 2,
		distances: learn.NewMatrix(n, n), factor: learn.NewMatrix(n, n), buffer: learn.NewMatrix(n, n),
	}
}

func (l *likelihood) decode(parameters []float64) (factors []float64, noise float64) {
	last := len(parameters) - 1
	for j := range l.z.Cols {
		factors = append(factors, vec.Exp(parameters[j%last]))
	}
	return factors, minNoise + vec.Exp(parameters[last])
}

func (l *likelihood) evaluate(ctx context.Context, parameters, gradient []float64) float64 {
	clear(gradient)
	value := l.evaluateData(ctx, parameters, gradient)
	last := len(parameters) - 1
	mean := vec.Sum(parameters[:last]) / float64(last)
	// addPrior returns the derivative of the term that it adds.
	addPrior := func(deviation, standardDeviation float64) float64 {
		slope := deviation / (standardDeviation * standardDeviation)
		value += float64(slope * deviation / 2)
		return slope
	}
	meanSlope := addPrior(mean-l.startLogFactor, meanFactorPrior) / float64(last)
	for j, v := range parameters[:last] {
		gradient[j] += addPrior(v-mean, relativeFactorPrior) + meanSlope
	}
	gradient[last] += addPrior(parameters[last]-startLogNoise, noisePrior)
	vec.Scale(gradient, 1/float64(l.z.Rows))
	return value / float64(l.z.Rows)
}

// evaluateData omits the priors and constants. With A = K + noise, its differential is
// tr((A⁻¹ - α αᵀ / variance) dA) / 2 (Rasmussen and Williams, 2006, equation 5.9).
func (l *likelihood) evaluateData(ctx context.Context, parameters, gradient []float64) float64 {
	factors, noise := l.decode(parameters)
	n, last := l.z.Rows, len(parameters)-1
	z := scale.Standardizer{Mean: make([]float64, l.z.Cols), Factor: factors}.Apply(l.z)
	vec.ComputeLowerDistances(ctx, l.distances, z, vec.SquaredEuclidean)
	system, err := solveSystem(ctx, l.factor, l.distances, l.kernel, noise, l.targets)
	if err != nil {
		return math.Inf(1)
	}
	alpha, variance := system.readout.Weights, system.estimateVariance(l.targets)
	value := math.FMA(float64(n), vec.Log(variance), system.factor.LogDeterminant()) / 2

	sensitivity, scaledAlpha := system.factor.Invert(ctx, l.buffer), vec.ViewOf(alpha).Clone()
	vec.Scale(scaledAlpha.Data, 1/(variance*float64(alpha.Rows)))
	vec.SubtractProduct(ctx, sensitivity, vec.ViewOf(scaledAlpha).T(), vec.ViewOf(alpha))
	slopes := make([]float64, n)
	for i, w := range l.targets.Weights {
		row := sensitivity.Row(i)
		gradient[last] += float64(row[i] / w * (noise - minNoise) / 2)
		l.kernel.differentiate(slopes[:i], l.distances.Row(i)[:i])
		for k, slope := range slopes[:i] {
			row[k] *= slope
		}
		row[i] = 0
	}
	vec.MirrorLower(sensitivity)
	// With M as sensitivity, the sum of M[i][k] (z[i][j] - z[k][j])² expands into one matrix product.
	mixed := vec.Product(ctx, vec.ViewOf(sensitivity), vec.ViewOf(z))
	rowSums := make([]float64, n)
	vec.AddColumnSums(rowSums, sensitivity)
	for i, rowSum := range rowSums {
		for j, v := range z.Row(i) {
			gradient[j%last] += float64(2 * v * math.FMA(v, rowSum, -mixed.Row(i)[j]))
		}
	}
	return value
}

// estimateVariance returns the maximum-likelihood signal variance, averaged over the targets.
func (s *system) estimateVariance(targets supervised.Targets) float64 {
	values := vec.ViewOf(targets.Values).T().Clone().Data
	return max(vec.Dot(s.readout.Weights.Data, values)/float64(len(values)), 1e-100)
}

// differentiate sets dst to the derivative of RBF, Matern32 or Matern52 by the squared distance.
func (k Kernel) differentiate(dst, distances []float64) {
	// Each derivative is a multiple of the next less smooth kernel, at the same radius.
	lower, factor := k, -k.Gamma
	switch k.Kind {
	case Matern32:
		lower, factor = Kernel{Matern12, 3 * k.Gamma}, -3*k.Gamma
	case Matern52:
		lower, factor = Kernel{Matern32, 5 * k.Gamma / 3}, -5*k.Gamma/3
	}
	lower.evaluate(dst, distances)
	vec.Scale(dst, factor)
}
