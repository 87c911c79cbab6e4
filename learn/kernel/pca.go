package kernel

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/scale"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// maxPCARows bounds the sample whose kernel matrix FitPCA decomposes.
const maxPCARows = 3000

// FitPCA returns a Model whose scores are the first count kernel principal components
// (Schölkopf and others, 1998), and the fraction of the variance that they hold. A kernel.Gamma
// of 0 stands for the default. A component with no variance is 0.
func FitPCA(ctx context.Context, x learn.Matrix, kernel Kernel, count int, keepScale bool) (*Model, float64, error) {
	m := &Model{Standardizer: scale.FitStandardizer(x, nil), Kernel: kernel}
	if keepScale {
		m.Standardizer = m.Standardizer.WithoutScaling()
	}
	m.Centers = m.Standardizer.Apply(x.TakeRows(learn.SpacedIndices(x.Rows, maxPCARows)))
	distances := ComputeDistances(ctx, m.Centers, kernel.Kind)
	m.Kernel.Gamma = cmp.Or(kernel.Gamma, distances.DefaultGamma)
	n, gram := m.Centers.Rows, distances.Matrix
	m.Kernel.evaluateLower(ctx, gram, gram)
	means, ones, trace := make([]float64, n), slices.Repeat([]float64{1}, n), 0.0
	for i := range n {
		means[i] = vec.Dot(gram.Row(i)[:i+1], ones)
		vec.AddScaled(means, 1, gram.Row(i)[:i])
	}
	vec.Scale(means, 1/float64(n))
	grandMean := vec.Sum(means) / float64(n)
	for i := range n {
		row := gram.Row(i)[:i+1]
		vec.AddScaled(row, -1, means[:i+1])
		vec.AddScaled(row, grandMean-means[i], ones[:i+1])
		trace += row[i]
	}
	eigen, err := vec.DecomposeLeading(ctx, gram, min(count, n))
	if err != nil {
		return nil, 0, err
	}
	vec.OrientRows(eigen.Vectors)
	m.Readout = supervised.Readout{Weights: learn.NewMatrix(count, n), Bias: make([]float64, count)}
	varianceRatio := 0.0
	// Centring leaves rounding error in proportion to the uncentred kernel.
	for k := 0; k < min(count, eigen.Rank()) && eigen.Values[k] > 1e-13*float64(n)*grandMean; k++ {
		// Weights that sum to 0 centre a new row's kernel values.
		weights, offset := m.Readout.Weights.Row(k), vec.Sum(eigen.Vectors.Row(k))/float64(n)
		for i, v := range eigen.Vectors.Row(k) {
			weights[i] = (v - offset) / math.Sqrt(eigen.Values[k])
		}
		m.Readout.Bias[k] = -vec.Dot(weights, means)
		varianceRatio += eigen.Values[k] / trace
	}
	return m, min(varianceRatio, 1), nil
}
