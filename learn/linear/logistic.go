package linear

import (
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/optimize"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// LogisticOptions sets the penalty L1 |β|₁ + L2/2 |β|₂² on the coefficients of the
// standardized features, which is added to the weighted mean log loss.
type LogisticOptions struct {
	L1, L2        float64
	MaxIterations int
}

// absentPrior stands for the prior of a class with no row, so that its logarithm is finite.
const absentPrior = 1e-30

// FitLogistic fits multinomial logistic regression by L-BFGS. With two classes, the first
// one's logit is fixed at 0, so the second one's coefficients are log odds ratios.
func FitLogistic(ctx context.Context, data supervised.Data, o LogisticOptions) (*Fit, error) {
	fit := &Fit{L2: o.L2}
	fit.Standardizer = data.FitStandardizer(false)
	problem := &logisticProblem{z: fit.Standardizer.Apply(data.X), classes: data.Y, weights: data.NormalizeWeights(), classCount: data.ClassCount, l2: o.L2}
	if data.ClassCount == 2 {
		problem.fixedCount = 1
	}
	parameters := make([]float64, data.ClassCount*(data.X.Cols+1))
	fit.Readout = problem.viewAsReadout(parameters)
	for k, prior := range data.ComputePriors() {
		fit.Readout.Bias[k] = vec.Log(max(prior, absentPrior))
	}
	fit.Converged = problem.minimize(ctx, parameters, o)
	if problem.fixedCount > 0 {
		fit.Readout.Bias[0], fit.Readout.Bias[1] = 0, fit.Readout.Bias[1]-fit.Readout.Bias[0]
	}
	return fit, ctx.Err()
}

type logisticProblem struct {
	z                learn.Matrix
	classes, weights []float64
	// The logits of the first fixedCount classes stay constant.
	classCount, fixedCount int
	l2                     float64
}

// minimize reports whether the search converged. With many rows per parameter it starts from
// the fit to a sample, whose Hessian then makes the steps nearly Newton's.
func (p *logisticProblem) minimize(ctx context.Context, parameters []float64, o LogisticOptions) bool {
	const maxHessianSize, sampleRowsPerParameter, minSampleSize = 600, 20, 2000
	search := optimize.LBFGS{
		Objective:     func(x, gradient []float64) float64 { return p.evaluate(ctx, x, gradient) },
		MaxIterations: o.MaxIterations, GradientTolerance: 1e-6,
	}
	sampleSize := max(sampleRowsPerParameter*len(parameters), minSampleSize)
	switch {
	case o.L1 > 0:
		search.L1 = slices.Repeat([]float64{o.L1}, p.classCount*p.z.Cols)
	case len(parameters) <= maxHessianSize && p.z.Rows >= 4*sampleSize:
		sample, rows := *p, learn.SpacedIndices(p.z.Rows, sampleSize)
		sample.z, sample.classes, sample.weights = p.z.TakeRows(rows), learn.Take(p.classes, rows), learn.Take(p.weights, rows)
		sample.l2 = max(p.l2, 0.1/float64(sampleSize)) // A sample may be separable.
		sample.minimize(ctx, parameters, LogisticOptions{MaxIterations: 15})
		search.Precondition = sample.invertHessian(ctx, parameters)
	default:
		search.Precondition = p.newPreconditioner(ctx)
	}
	return search.Minimize(ctx, parameters).Converged
}

// invertHessian returns the product with the inverse Hessian at parameters. With probabilities
// q, a row adds (diag(q) - q qᵀ) ⊗ z zᵀ to the Hessian, where z ends with a 1 for the bias.
func (p *logisticProblem) invertHessian(ctx context.Context, parameters []float64) func(v []float64) {
	readout, n, d := p.viewAsReadout(parameters), p.z.Rows, p.z.Cols
	probabilities := learn.NewMatrix(n, p.classCount)
	readout.ComputeScores(ctx, probabilities, p.z)
	vec.Softmax(probabilities.Data, p.classCount)
	inputs, products := learn.NewMatrix(n, d+1), learn.NewMatrix(n, len(parameters))
	for i, w := range p.weights {
		input, product := inputs.Row(i), p.viewAsReadout(products.Row(i))
		copy(input, p.z.Row(i))
		input[d] = 1
		vec.Scale(input, math.Sqrt(w/float64(n)))
		for k := p.fixedCount; k < p.classCount; k++ {
			vec.AddScaled(product.Weights.Row(k), probabilities.Row(i)[k], input[:d])
			product.Bias[k] = probabilities.Row(i)[k] * input[d]
		}
	}
	hessian, diagonalBlocks := vec.Gram(ctx, vec.ViewOf(products).T()), vec.Product(ctx, vec.ViewOf(products).T(), vec.ViewOf(inputs))
	vec.Scale(hessian.Data, -1)
	for index := range parameters {
		class, row := index-p.classCount*d, p.viewAsReadout(hessian.Row(index))
		if class < 0 {
			class = index / d
		}
		vec.AddScaled(row.Weights.Row(class), 1, diagonalBlocks.Row(index)[:d])
		row.Bias[class] += diagonalBlocks.Row(index)[d]
	}
	addToDiagonal(hessian, p.l2)
	factor, err := vec.FactorCholesky(ctx, hessian)
	if err != nil {
		return nil
	}
	return factor.Solve
}

// viewAsReadout shares the storage of parameters, which holds the weights and then the biases.
func (p *logisticProblem) viewAsReadout(parameters []float64) supervised.Readout {
	weightCount := p.classCount * p.z.Cols
	return supervised.Readout{
		Weights: learn.Matrix{Rows: p.classCount, Cols: p.z.Cols, Data: parameters[:weightCount]}, Bias: parameters[weightCount:],
		Decoder: supervised.Decoder{Scale: 1, IsClassifier: true},
	}
}

// newPreconditioner returns the inverse of an estimate of each class's Hessian, which removes
// the effect of correlated features on the iteration count. It is nil where it would cost more
// than it saves.
func (p *logisticProblem) newPreconditioner(ctx context.Context) func(v []float64) {
	const typicalCurvature, maxFeatureCount, sampleRowsPerFeature = 0.05, 1000, 50
	if p.z.Cols > maxFeatureCount {
		return nil
	}
	sample := p.z.TakeRows(learn.SpacedIndices(p.z.Rows, max(sampleRowsPerFeature*p.z.Cols, 5000)))
	hessian := vec.Gram(ctx, vec.ViewOf(sample).T())
	vec.Scale(hessian.Data, 1/float64(sample.Rows))
	addToDiagonal(hessian, p.l2/typicalCurvature+1e-6)
	factor, err := vec.FactorCholesky(ctx, hessian)
	if err != nil {
		return nil
	}
	return func(v []float64) { factor.SolveRows(p.viewAsReadout(v).Weights) }
}

// evaluate sums over a fixed partition of the rows, so the worker count cannot change the result.
func (p *logisticProblem) evaluate(ctx context.Context, parameters, gradient []float64) float64 {
	const maxPartCount, batchSize = 16, 240
	readout, n := p.viewAsReadout(parameters), p.z.Rows
	partCount := min(maxPartCount, 1+n*len(parameters)>>19)
	gradients, losses := learn.NewMatrix(partCount, len(parameters)), make([]float64, partCount)
	// The only error is ctx.Err, which ends the search.
	_ = par.For(ctx, partCount, func(_, part int) error {
		scores, sums := learn.NewMatrix(batchSize, p.classCount), p.viewAsReadout(gradients.Row(part))
		for lo, end := part*n/partCount, (part+1)*n/partCount; lo < end; lo += batchSize {
			hi := min(lo+batchSize, end)
			z, errors := p.z.Slice(lo, hi), scores.Slice(0, hi-lo)
			readout.ComputeScores(ctx, errors, z)
			losses[part] += supervised.DifferentiateLogLoss(errors, p.classes[lo:hi], p.weights[lo:hi])
			sums.AddGradient(ctx, errors, z)
		}
		return nil
	})
	clear(gradient)
	vec.AddColumnSums(gradient, gradients)
	vec.Scale(gradient, 1/float64(n))
	weights := readout.Weights.Data
	vec.AddScaled(gradient, p.l2, weights)
	clear(gradient[:p.fixedCount*p.z.Cols])
	clear(gradient[len(weights):][:p.fixedCount])
	return vec.Sum(losses)/float64(n) + float64(p.l2/2*vec.Dot(weights, weights))
}
