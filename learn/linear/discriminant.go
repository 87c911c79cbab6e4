package linear

import (
	"context"
	"math"

	"assay/learn"
	"assay/learn/scale"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// ChooseShrinkage stands for the shrinkage of Ledoit and Wolf (2004).
const ChooseShrinkage = -1

// FitDiscriminant fits linear discriminant analysis. The pooled within-class correlation
// matrix R becomes (1 - shrinkage) R + shrinkage I. It returns the shrinkage that it used.
func FitDiscriminant(ctx context.Context, data supervised.Data, shrinkage float64) (*Model, float64, error) {
	// These keep the matrix invertible if features are collinear, or constant within classes.
	const minShrinkage, minDeviation = 1e-9, 1e-4
	if err := checkRank(data.X); err != nil {
		return nil, 0, err
	}
	standardizer, weights, priors := data.FitStandardizer(false), data.NormalizeWeights(), data.ComputePriors()
	x, n := data.X, float64(data.X.Rows)
	means, factors := computeClassMeans(data, standardizer, weights, priors), make([]float64, x.Cols)
	for j, factor := range standardizer.Factor {
		withinVariance := 0.0
		if factor != 0 {
			withinVariance = 1 // The total variance.
		}
		for k, prior := range priors {
			withinVariance -= float64(prior * means.Row(k)[j] * means.Row(k)[j])
		}
		factors[j] = 1 / math.Sqrt(max(withinVariance, minDeviation*minDeviation))
	}
	scaleColumns(means, factors)

	// z holds the weighted deviations from the class means, in within-class standard deviations.
	// It is stored only if it is wide.
	var z, gram learn.Matrix
	withinScaler, rowSquares := standardizer.WithFactors(factors), make([]float64, x.Rows)
	fillDeviations := func(dst learn.Matrix, lo int) {
		withinScaler.ApplyInto(vec.ViewOf(dst), x.Slice(lo, lo+dst.Rows))
		for r := range dst.Rows {
			vec.AddScaled(dst.Row(r), -1, means.Row(int(data.Y[lo+r])))
			rowSquares[lo+r] = weights[lo+r] * vec.Dot(dst.Row(r), dst.Row(r))
		}
		scaleRows(dst, weights[lo:lo+dst.Rows])
	}
	if x.Cols > x.Rows {
		z = learn.NewMatrix(x.Rows, x.Cols)
		fillDeviations(z, 0)
		gram = computeSmallerGram(ctx, z)
	} else {
		gram = vec.ComputeScatter(ctx, x.Rows, x.Cols, fillDeviations)
	}
	if shrinkage == ChooseShrinkage {
		shrinkage = estimateShrinkage(rowSquares, gram)
	}
	shrinkage = max(shrinkage, minShrinkage)
	coefficients, err := solveShrunk(ctx, z, gram, means, (1-shrinkage)/n, shrinkage)
	if err != nil {
		return nil, 0, err
	}
	readout := supervised.Readout{Weights: coefficients, Decoder: supervised.Decoder{Scale: 1, IsClassifier: true}}
	for k, prior := range priors {
		readout.Bias = append(readout.Bias, math.FMA(-0.5, vec.Dot(means.Row(k), coefficients.Row(k)), vec.Log(prior)))
		if prior == 0 {
			readout.Bias[k] = -1 / absentPrior // The other logits can be far below any logarithm.
		}
	}
	scaleColumns(coefficients, factors)
	return &Model{standardizer, readout}, shrinkage, ctx.Err()
}

// computeClassMeans returns the weighted mean of each class's standardized rows.
func computeClassMeans(data supervised.Data, standardizer scale.Standardizer, weights, priors []float64) learn.Matrix {
	const blockRows = 64
	x := data.X
	means, buffer := learn.NewMatrix(data.ClassCount, x.Cols), learn.NewMatrix(min(blockRows, x.Rows), x.Cols)
	for lo := 0; lo < x.Rows; lo += blockRows {
		z := buffer.Slice(0, min(blockRows, x.Rows-lo))
		standardizer.ApplyInto(vec.ViewOf(z), x.Slice(lo, lo+z.Rows))
		for r, class := range data.Y[lo : lo+z.Rows] {
			vec.AddScaled(means.Row(int(class)), weights[lo+r]/(float64(x.Rows)*priors[int(class)]), z.Row(r))
		}
	}
	return means
}

func scaleColumns(m learn.Matrix, factors []float64) {
	for i := range m.Rows {
		row := m.Row(i)[:len(factors)]
		for j, factor := range factors {
			row[j] *= factor
		}
	}
}

// estimateShrinkage divides the sampling variance of the correlations by their squared
// distance from the identity. rowSquares holds the squared norm of each row of z. Either Gram
// matrix of z has the same Frobenius norm.
func estimateShrinkage(rowSquares []float64, gram learn.Matrix) float64 {
	trace, fourthMoment, n := vec.Sum(rowSquares), vec.Dot(rowSquares, rowSquares), float64(len(rowSquares))
	squaredNorm := vec.Dot(gram.Data, gram.Data) / (n * n)
	// A feature that varies within classes has a variance of 1 and any other has 0, so the
	// identity's squared norm over the former is the trace.
	variance, distance := (fourthMoment/n-squaredNorm)/n, squaredNorm-trace/n
	if !(variance < distance) {
		return 1
	}
	return variance / distance
}

// solveShrunk applies (dataFactor zᵀz + shrinkage I)⁻¹ to each row of b. It overwrites gram.
// z is empty unless it is wide, in which case the Woodbury identity is used.
func solveShrunk(ctx context.Context, z, gram, b learn.Matrix, dataFactor, shrinkage float64) (learn.Matrix, error) {
	solutions := vec.ViewOf(b).Clone()
	vec.Scale(gram.Data, dataFactor)
	addToDiagonal(gram, shrinkage)
	factor, err := vec.FactorCholesky(ctx, gram)
	if err != nil {
		return solutions, err
	}
	if z.Rows == 0 {
		factor.SolveRows(solutions)
		return solutions, nil
	}
	dual := vec.Product(ctx, vec.ViewOf(b), vec.ViewOf(z).T())
	factor.SolveRows(dual)
	vec.Scale(dual.Data, dataFactor)
	vec.SubtractProduct(ctx, solutions, vec.ViewOf(dual), vec.ViewOf(z))
	vec.Scale(solutions.Data, 1/shrinkage)
	return solutions, nil
}
