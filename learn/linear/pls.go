package linear

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/scale"
	"assay/learn/supervised"
	"assay/learn/vec"
)

const (
	// maxChosenComponents bounds the component count that cross-validation chooses.
	maxChosenComponents = 30
	// unvalidatedComponents is the count for data that have no folds.
	unvalidatedComponents = 2
)

// FitPLS fits partial least squares, or PLS-DA for classes. A componentCount of 0 is chosen on
// data.Folds. The fit has fewer components if the features or the target run out of variance.
func FitPLS(ctx context.Context, data supervised.Data, componentCount int, keepScale bool) (*Fit, error) {
	fit, targets := &Fit{Converged: true}, data.EncodeTargets()
	fit.Standardizer = data.FitStandardizer(keepScale)
	x, decoder := data.X, targets.Decoder
	if componentCount == 0 || data.ClassCount > 0 {
		scores, err := validatePLS(ctx, x, fit.Standardizer, targets, data.Folds, min(cmp.Or(componentCount, maxChosenComponents), x.Cols, x.Rows))
		if err != nil {
			return nil, err
		}
		if componentCount == 0 && len(data.Folds) > 0 {
			componentCount = 1 + targets.FindLeastLoss(scores)
		}
		componentCount = cmp.Or(componentCount, unvalidatedComponents)
		fit.HeldOut = scores[min(componentCount, len(scores))-1]
		decoder = targets.Calibrate(fit.HeldOut)
	}
	components, err := extractComponents(ctx, x, fit.Standardizer, vec.ViewOf(targets.Values).Clone(), targets.Weights, min(componentCount, x.Cols, x.Rows))
	if err != nil {
		return nil, err
	}
	fit.ComponentCount = components.rotations.Rows
	// The standardizer centres these rows, so featureMean is 0.
	fit.Readout = supervised.Readout{Weights: vec.Product(ctx, vec.ViewOf(components.targetLoadings).T(), vec.ViewOf(components.rotations)), Bias: components.targetMean, Decoder: decoder}
	return fit, ctx.Err()
}

// validatePLS returns the held-out scores under each component count from 1 to maxCount.
func validatePLS(ctx context.Context, x learn.Matrix, standardizer scale.Standardizer, targets supervised.Targets, folds []supervised.Fold, maxCount int) ([]learn.Matrix, error) {
	scores := make([]learn.Matrix, maxCount)
	for c := range scores {
		scores[c] = targets.NewHeldOutScores()
	}
	return scores, par.For(ctx, len(folds), func(_, f int) error {
		rows, heldOut := folds[f].TrainingRows(x.Rows), standardizer.Apply(x.TakeRows(folds[f].HeldOut))
		components, err := extractComponents(ctx, x.TakeRows(rows), standardizer, targets.Values.TakeRows(rows), learn.Take(targets.Weights, rows), maxCount)
		if err != nil {
			return err
		}
		subtractFromRows(heldOut, components.featureMean)
		projected := vec.Product(ctx, vec.ViewOf(heldOut), vec.ViewOf(components.rotations).T())
		for r, i := range folds[f].HeldOut {
			previous := components.targetMean
			for c := range scores {
				copy(scores[c].Row(i), previous)
				previous = scores[c].Row(i)
				if c < projected.Cols {
					vec.AddScaled(previous, projected.Row(r)[c], components.targetLoadings.Row(c))
				}
			}
		}
		return nil
	})
}

// plsComponents has a row of rotations and of targetLoadings for each component.
type plsComponents struct {
	featureMean, targetMean   []float64
	rotations, targetLoadings learn.Matrix
}

// extractComponents is the improved kernel algorithm of Dayal and MacGregor (1997), which
// gives the components of NIPALS and deflates only yᵀz. It overwrites y.
func extractComponents(ctx context.Context, x learn.Matrix, standardizer scale.Standardizer, y learn.Matrix, weights []float64, count int) (plsComponents, error) {
	// Forming zᵀz costs about as much as one pass over z for each 32 columns.
	compute := computeMomentsByPasses
	if x.Cols <= min(x.Rows, 32*count) {
		compute = computeMomentsByScatter
	}
	targetMean := computeMean(y, weights)
	subtractFromRows(y, targetMean)
	moments := compute(ctx, x, standardizer, y, weights)
	c := plsComponents{moments.mean, targetMean, learn.Matrix{Cols: x.Cols}, learn.Matrix{Cols: y.Cols}}
	covariance := moments.covariance
	initialCovariance := vec.Dot(covariance.Data, covariance.Data)
	var loadings [][]float64
	for len(loadings) < count {
		dominant, err := vec.DecomposeSymmetric(ctx, vec.Gram(ctx, vec.ViewOf(covariance)), 1)
		if err != nil || !(dominant.Values[0] > 1e-26*initialCovariance) {
			return c, err
		}
		rotation := multiplyTransposed(covariance, dominant.Vectors.Data)
		vec.Scale(rotation, 1/math.Sqrt(dominant.Values[0]))
		for k, loading := range loadings {
			vec.AddScaled(rotation, -vec.Dot(loading, rotation), c.rotations.Row(k))
		}
		loading := moments.multiplyByGram(rotation)
		scoreSquares := vec.Dot(loading, rotation)
		if !(scoreSquares > 1e-15*moments.totalSquares) {
			break
		}
		vec.Scale(loading, 1/scoreSquares)
		for k := range y.Cols {
			product := vec.Dot(covariance.Row(k), rotation)
			vec.AddScaled(covariance.Row(k), -product, loading)
			c.targetLoadings.Data = append(c.targetLoadings.Data, product/scoreSquares)
		}
		loadings, c.rotations.Data = append(loadings, loading), append(c.rotations.Data, rotation...)
		c.rotations.Rows, c.targetLoadings.Rows = len(loadings), len(loadings)
	}
	return c, nil
}

// plsMoments describes z, which is the standardized features, centred and weighted.
type plsMoments struct {
	mean []float64
	// covariance is yᵀz, and multiplyByGram maps v to zᵀz v.
	covariance     learn.Matrix
	multiplyByGram func(v []float64) []float64
	totalSquares   float64
}

// computeMomentsByScatter forms zᵀz in one pass. y is centred.
func computeMomentsByScatter(ctx context.Context, x learn.Matrix, standardizer scale.Standardizer, y learn.Matrix, weights []float64) plsMoments {
	// The products with a column of ones are the sums of the features.
	extended := learn.Matrix{Rows: y.Rows, Cols: y.Cols + 1, Data: slices.Repeat([]float64{1}, y.Rows*(y.Cols+1))}
	vec.Copy(vec.ViewOf(extended).Block(0, y.Rows, 0, y.Cols), vec.ViewOf(y))
	d, scatter := x.Cols, computeJointScatter(ctx, x, standardizer, extended, weights)
	gram, sums := vec.ViewOf(scatter).Block(0, d, 0, d).Clone(), scatter.Row(d + y.Cols)[:d]
	m := plsMoments{
		mean: slices.Clone(sums), covariance: vec.ViewOf(scatter).Block(d, d+y.Cols, 0, d).Clone(),
		multiplyByGram: func(v []float64) []float64 { return multiplyTransposed(gram, v) },
	}
	vec.Scale(m.mean, 1/vec.Sum(weights))
	for j, mean := range m.mean {
		m.totalSquares += gram.Row(j)[j] // The rounding error of centring is in proportion to this.
		vec.AddScaled(gram.Row(j), -mean, sums)
	}
	return m
}

// computeMomentsByPasses stores z, and reads it for each product. y is centred, and is overwritten.
func computeMomentsByPasses(ctx context.Context, x learn.Matrix, standardizer scale.Standardizer, y learn.Matrix, weights []float64) plsMoments {
	z := standardizer.Apply(x)
	mean := centerAndWeight(z, weights)
	scaleRows(y, weights)
	return plsMoments{
		mean: mean, covariance: vec.Product(ctx, vec.ViewOf(y).T(), vec.ViewOf(z)), totalSquares: vec.Dot(z.Data, z.Data),
		multiplyByGram: func(v []float64) []float64 {
			product := make([]float64, z.Cols)
			for i := range z.Rows {
				vec.AddScaled(product, vec.Dot(z.Row(i), v), z.Row(i))
			}
			return product
		},
	}
}
