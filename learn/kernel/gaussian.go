package kernel

import (
	"context"
	"fmt"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// GaussianOptions configures FitGaussianProcess and FitLengthScales.
type GaussianOptions struct {
	// Kind is RBF, Matern32 or Matern52.
	Kind Kind
	// IsIsotropic gives all standardized features one length scale.
	IsIsotropic bool
	// SearchRows bounds the sample on which the likelihood is maximized. Each of up to
	// MaxIterations iterations takes about SearchRows³ operations.
	SearchRows, MaxIterations int
}

// LengthScales holds hyperparameters that maximize the marginal likelihood. They suit kernel
// ridge regression too, as its FeatureFactors, Kernel and L2.
type LengthScales struct {
	// Factors holds the reciprocal length scale of each standardized feature.
	Factors []float64
	Kernel  Kernel
	// Noise is the noise variance over the signal variance.
	Noise float64
}

// FitLengthScales standardizes the features and learns their relevance. Classes are fitted
// as indicators. A target that does not vary leaves the hyperparameters near their start.
func FitLengthScales(ctx context.Context, data supervised.Data, o GaussianOptions) (LengthScales, error) {
	sample := data.Subsample(o.SearchRows)
	sample.X = data.FitStandardizer(false).Apply(sample.X)
	if slices.Min(sample.Y) == slices.Max(sample.Y) {
		o.MaxIterations = 0
	}
	factors, noise := optimizeLikelihood(ctx, sample, o.Kind, o.IsIsotropic, o.MaxIterations)
	return LengthScales{factors, Kernel{o.Kind, 0.5}, noise}, ctx.Err()
}

// GaussianProcess is a Model, which is its posterior mean, and what its variance depends on.
type GaussianProcess struct {
	Mean  Model   `cbor:"Mean"`
	Noise float64 `cbor:"Noise"`
	// Variance is the signal variance of the standardized target.
	Variance float64 `cbor:"Variance"`
	// RowWeights divides Noise for each of Mean.Centers.
	RowWeights []float64 `cbor:"RowWeights"`
}

// FitGaussianProcess conditions a process with a constant mean on all rows, which is ordinary
// kriging. It holds an n x n matrix. The target is a quantity.
func FitGaussianProcess(ctx context.Context, data supervised.Data, scales LengthScales) (*GaussianProcess, error) {
	standardizer, targets := data.FitStandardizer(false).WithFactors(scales.Factors), data.EncodeTargets()
	g := &GaussianProcess{Mean: Model{Standardizer: standardizer, Centers: standardizer.Apply(data.X), Kernel: scales.Kernel}, Noise: scales.Noise, RowWeights: targets.Weights}
	system, err := g.solve(ctx, targets)
	if err != nil {
		return nil, err
	}
	g.Mean.Readout, g.Variance = system.readout, system.estimateVariance(targets)
	return g, nil
}

func (g *GaussianProcess) solve(ctx context.Context, targets supervised.Targets) (*system, error) {
	distances := ComputeDistances(ctx, g.Mean.Centers, g.Mean.Kernel.Kind).Matrix
	return solveSystem(ctx, distances, distances, g.Mean.Kernel, g.Noise, targets)
}

// Width returns the number of scores per row.
func (g *GaussianProcess) Width() int { return g.Mean.Width() }

// Predict returns the posterior mean for each row of x.
func (g *GaussianProcess) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	return g.Mean.Predict(ctx, x)
}

// PredictStandardDeviation returns the standard deviation of a new observation at each row of
// x, noise included. Each call factors the kernel matrix, which is too large to save.
func (g *GaussianProcess) PredictStandardDeviation(ctx context.Context, x learn.Matrix) ([]float64, error) {
	const batchSize = 128
	centers := g.Mean.Centers
	if centers.Rows > MaxExactRows || len(g.RowWeights) != centers.Rows {
		return nil, fmt.Errorf("invalid model: %d rows with %d weights, expected equal counts <= %d", centers.Rows, len(g.RowWeights), MaxExactRows)
	}
	system, err := g.solve(ctx, supervised.Targets{Values: learn.Matrix{Rows: centers.Rows}, Weights: g.RowWeights})
	if err != nil {
		return nil, err
	}
	deviations := make([]float64, x.Rows)
	return deviations, par.Chunks(ctx, x.Rows, batchSize, func(_, lo, hi int) error {
		covariances := g.Mean.Kernel.computeMatrix(ctx, centers, g.Mean.Standardizer.Apply(x.Slice(lo, hi)))
		weightSums := vec.Product(ctx, vec.ViewOf(learn.Matrix{Rows: 1, Cols: centers.Rows, Data: system.biasDirection}), vec.ViewOf(covariances)).Data
		system.factor.SolveLower(ctx, covariances)
		explained := vec.ViewOf(covariances).T().Clone()
		for i, sum := range weightSums {
			// The last term is the uncertainty of the constant mean.
			ratio := max(1-vec.Dot(explained.Row(i), explained.Row(i)), 0) + g.Noise + (1-sum)*(1-sum)/system.biasPrecision
			deviations[lo+i] = g.Mean.Readout.Decoder.Scale * math.Sqrt(g.Variance*ratio)
		}
		return nil
	})
}
