// Package pca finds principal components. It centres the columns and does not
// standardize them, as scikit-learn's PCA does.
package pca

import (
	"context"
	"errors"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/vec"
)

const (
	// MaxFullRank is the greatest component count for which all are computed in reasonable
	// time, which grows with its cube.
	MaxFullRank = 5000
	// blockRows is the number of rows that are processed at a time, to stay in cache.
	blockRows = 480
	// maxGramSize is the size up to which forming the Gram matrix takes less time than the
	// passes over the data that an iterative method makes.
	maxGramSize = 2000
)

var errOverflow = errors.New("the squares of the features overflow; put a normalize stage first")

// Analysis holds the leading components of some rows, by descending variance.
type Analysis struct {
	Mean []float64
	// Loadings has a row of length 1 per requested component. Its largest entry is positive.
	Loadings learn.Matrix
	// Variance is each component's sample variance. It covers all components, as many as the
	// lesser of the rows and columns, unless a truncated method found only the requested ones.
	Variance      []float64
	TotalVariance float64
}

// Fit finds the first count components of x, where 1 <= count <= min(x.Rows, x.Cols).
func Fit(ctx context.Context, x learn.Matrix, count int) (*Analysis, error) {
	a := &Analysis{Mean: computeMean(x)}
	decompose := a.decomposeRows
	if x.Cols <= x.Rows && (x.Cols <= maxGramSize || !vec.PrefersIteration(x.Cols, count)) {
		decompose = a.decomposeScatter
	}
	eigen, err := decompose(ctx, x, count)
	if errors.Is(err, vec.ErrNotFinite) || math.IsInf(a.TotalVariance, 1) {
		return nil, errOverflow
	}
	if err != nil {
		return nil, err
	}
	degreesOfFreedom := float64(max(x.Rows-1, 1))
	a.Loadings, a.Variance, a.TotalVariance = eigen.Vectors, eigen.Values, a.TotalVariance/degreesOfFreedom
	for k, squares := range a.Variance {
		a.Variance[k] = max(squares, 0) / degreesOfFreedom
	}
	vec.OrientRows(a.Loadings)
	return a, ctx.Err()
}

// computeMean sums deviations from the first row, so that a constant column centres to exactly 0.
func computeMean(x learn.Matrix) []float64 {
	sums, first := make([]float64, x.Cols), x.Row(0)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			sums[j] += v - first[j]
		}
	}
	for j := range sums {
		sums[j] = first[j] + sums[j]/float64(x.Rows)
	}
	return sums
}

// centerRows copies x to dst without the mean, and adds its sum of squares to TotalVariance.
func (a *Analysis) centerRows(dst, x learn.Matrix) {
	copy(dst.Data, x.Data)
	for i := range x.Rows {
		vec.AddScaled(dst.Row(i), -1, a.Mean)
	}
	a.TotalVariance += vec.Dot(dst.Data, dst.Data)
}

// decomposeScatter decomposes the centred columns' products, which takes one pass and no copy of x.
func (a *Analysis) decomposeScatter(ctx context.Context, x learn.Matrix, count int) (vec.Eigen, error) {
	scatter, buffer := learn.NewMatrix(x.Cols, x.Cols), learn.NewMatrix(min(blockRows, x.Rows), x.Cols)
	for lo := 0; lo < x.Rows && ctx.Err() == nil; lo += blockRows {
		centered := buffer.Slice(0, min(blockRows, x.Rows-lo))
		a.centerRows(centered, x.Slice(lo, lo+centered.Rows))
		vec.AddLowerGram(ctx, scatter, vec.ViewOf(centered).T())
	}
	return vec.DecomposeLeading(ctx, scatter, count)
}

// decomposeRows finds the eigenvectors of the centred rows' products, and maps them to the columns.
func (a *Analysis) decomposeRows(ctx context.Context, x learn.Matrix, count int) (eigen vec.Eigen, err error) {
	centered := learn.NewMatrix(x.Rows, x.Cols)
	a.centerRows(centered, x)
	z := vec.ViewOf(centered)
	if size := min(x.Rows, x.Cols); size > maxGramSize && vec.PrefersIteration(size, count) {
		return vec.DecomposeOperator(ctx, x.Cols, count, func(v learn.Matrix) learn.Matrix {
			return vec.Product(ctx, vec.ViewOf(vec.Product(ctx, z, vec.ViewOf(v).T())).T(), z)
		})
	}
	gram := learn.NewMatrix(x.Rows, x.Rows)
	vec.AddLowerGram(ctx, gram, z)
	eigen, err = vec.DecomposeLeading(ctx, gram, count)
	if err != nil {
		return eigen, err
	}
	eigen.Vectors = vec.Product(ctx, vec.ViewOf(eigen.Vectors), z)
	clear(eigen.Vectors.Slice(min(eigen.Rank(), count), count).Data)
	vec.Orthonormalize(ctx, eigen.Vectors, 0) // This also gives a direction to components of no variance.
	return eigen, nil
}

// VarianceRatios returns each component's fraction of the variance, and the running total. Both
// are 0 if no column varies.
func (a *Analysis) VarianceRatios() (ratios, cumulative []float64) {
	ratios, cumulative = make([]float64, len(a.Variance)), make([]float64, len(a.Variance))
	sum := 0.0
	for k := 0; k < len(ratios) && a.TotalVariance > 0; k++ {
		sum += a.Variance[k]
		ratios[k], cumulative[k] = min(a.Variance[k]/a.TotalVariance, 1), min(sum/a.TotalVariance, 1)
	}
	return ratios, cumulative
}

// ComponentsForVariance returns the fewest components that hold a fraction of the variance.
func (a *Analysis) ComponentsForVariance(fraction float64) int {
	_, cumulative := a.VarianceRatios()
	return 1 + slices.IndexFunc(cumulative, func(c float64) bool { return c >= min(fraction, cumulative[len(cumulative)-1])-1e-12 })
}

// Project returns a column of scores for each row of loadings, given the data as
// columns. A row with a NaN gets NaN for every score.
func Project(ctx context.Context, columns [][]float64, mean []float64, loadings learn.Matrix) ([][]float64, error) {
	n, scores := len(columns[0]), make([][]float64, loadings.Rows)
	for k := range scores {
		scores[k] = make([]float64, n)
	}
	err := par.Chunks(ctx, n, blockRows, func(_, lo, hi int) error {
		const groupSize = 4 // Columns that share one load and store of a score.
		centered := learn.NewMatrix(groupSize, hi-lo)
		for first := 0; first < len(columns); first += groupSize {
			count := min(groupSize, len(columns)-first)
			for j := range count {
				row, origin := centered.Row(j), mean[first+j]
				for i, v := range columns[first+j][lo:hi] {
					row[i] = v - origin
				}
			}
			for k := range scores {
				addProducts(scores[k][lo:hi], loadings.Row(k)[first:first+count], centered)
			}
		}
		return nil
	})
	return scores, err
}

// addProducts adds factors[j] times row j of m to dst, in order. It does not use vec.AddScaled,
// since fusing the products would change the predictions of saved models.
func addProducts(dst, factors []float64, m learn.Matrix) {
	if len(factors) == 4 {
		a, b, c, d := m.Row(0)[:len(dst)], m.Row(1)[:len(dst)], m.Row(2)[:len(dst)], m.Row(3)[:len(dst)]
		fa, fb, fc, fd := factors[0], factors[1], factors[2], factors[3]
		for i, sum := range dst {
			dst[i] = sum + float64(fa*a[i]) + float64(fb*b[i]) + float64(fc*c[i]) + float64(fd*d[i])
		}
		return
	}
	for j, factor := range factors {
		for i, v := range m.Row(j) {
			dst[i] += float64(factor * v)
		}
	}
}
