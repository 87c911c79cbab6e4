package neural

import (
	"context"
	"math/rand/v2"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/linear"
	"assay/learn/supervised"
)

// ELMOptions configures FitELM.
type ELMOptions struct {
	UnitCount  int
	Activation Activation
	// WeightScale is the standard deviation of a unit's bias, and of its weighted input.
	WeightScale float64
	// L2 is the readout's ridge penalty, or linear.ChooseL2.
	L2 float64
}

// FitELM fits an extreme learning machine (Huang and others, 2006): one random hidden layer,
// and a ridge readout. It returns the penalty that it used.
func FitELM(ctx context.Context, data supervised.Data, o ELMOptions, rng *rand.Rand) (*Network, float64, error) {
	layer, variance := Layer{learn.NewMatrix(data.X.Cols, o.UnitCount), make([]float64, o.UnitCount)}, o.WeightScale*o.WeightScale
	fillUniform(layer.Weights.Data, variance/float64(data.X.Cols), rng)
	fillUniform(layer.Bias, variance, rng)
	return fitReadout(ctx, data, layer, o)
}

func fitReadout(ctx context.Context, data supervised.Data, layer Layer, o ELMOptions) (*Network, float64, error) {
	const batchSize = 192
	network := &Network{Standardizer: data.FitStandardizer(false), Hidden: []Layer{layer}, Activation: o.Activation}
	outputs := learn.NewMatrix(data.X.Rows, len(layer.Bias))
	err := par.Chunks(ctx, outputs.Rows, batchSize, func(_, lo, hi int) error {
		layer.computeOutputs(ctx, outputs.Slice(lo, hi), network.Standardizer.Apply(data.X.Slice(lo, hi)), o.Activation)
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	data.X = outputs
	fit, err := linear.FitReadout(ctx, data, o.L2)
	if err != nil {
		return nil, 0, err
	}
	network.Readout = fit.Readout
	return network, fit.L2, nil
}
