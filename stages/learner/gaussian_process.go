package learner

import (
	"cmp"
	"math"

	"assay/learn/kernel"
	"assay/runner/stage"
	"assay/stages/internal/validation"
	"assay/table"
)

func init() {
	stage.Register[GaussianProcess]("gaussian-process", "Predicts a number by Gaussian process regression with a constant mean, which is ordinary kriging. "+
		"The marginal likelihood chooses a length scale for each feature and the noise. predict writes each row's standard deviation. It takes at most 6,000 labelled rows.",
		stage.Metric{Name: "noise", Doc: "The estimated standard deviation of the noise, in the target's units."})
	stage.RegisterFitted[kernel.GaussianProcess]("gaussian-process")
}

// GaussianProcess is the options of the gaussian-process stage.
type GaussianProcess struct {
	Kernel     string `opt:"kernel" default:"matern52" oneof:"rbf matern52 matern32" doc:"The covariance function, from the most smooth to the least."`
	Isotropic  bool   `opt:"isotropic" doc:"Give all standardized features one length scale."`
	SearchRows int    `opt:"search_rows" default:"1000" min:"10" max:"6000" doc:"The likelihood is maximized on at most this many rows, spread evenly. The model then uses all."`
	Iterations int    `opt:"iterations" default:"50" min:"0" max:"10000" doc:"The maximum number of L-BFGS iterations."`
}

// Traits implements stage.TraitsProvider.
func (*GaussianProcess) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.RegressionOnly, Deterministic: true, SampleWeights: true}
}

// SearchSpace implements stage.Searchable.
func (*GaussianProcess) SearchSpace() string {
	return "{kernel: {values: [rbf, matern52, matern32]}, isotropic: {values: [false, true]}}"
}

// Learn implements stage.Learner.
func (o *GaussianProcess) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	if train.X.Rows > kernel.MaxExactRows {
		return nil, table.Errorf("gaussian-process takes at most %d labelled rows, got %d; use kernel-ridge, which approximates larger tables", kernel.MaxExactRows, train.X.Rows)
	}
	data := validation.NewData(train)
	scales, err := kernel.FitLengthScales(env.Context(), data, kernel.GaussianOptions{Kind: kernel.Kind(o.Kernel), IsIsotropic: o.Isotropic, SearchRows: o.SearchRows, MaxIterations: o.Iterations})
	if err != nil {
		return nil, err
	}
	model, err := kernel.FitGaussianProcess(env.Context(), data, scales)
	if err != nil {
		return nil, wrapFitError(env, err)
	}
	env.Metric("noise", model.Mean.Readout.Decoder.Scale*math.Sqrt(model.Noise*model.Variance)/cmp.Or(train.Scale.Factor, 1))
	lengths, standardized := make([]float64, train.X.Cols), make([]float64, train.X.Cols)
	for j, factor := range model.Mean.Standardizer.Factor {
		lengths[j], standardized[j] = 1/factor, 1/scales.Factors[j]
		if factor == 0 {
			lengths[j], standardized[j] = math.NaN(), math.NaN()
		}
	}
	env.Detail("length-scales", table.New(table.Strings("feature", train.Features), table.Numbers("length_scale", lengths), table.Numbers("standardized", standardized)))
	return model, nil
}
