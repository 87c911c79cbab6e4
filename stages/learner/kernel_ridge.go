package learner

import (
	"cmp"
	"errors"

	"assay/learn/kernel"
	"assay/learn/vec"
	"assay/runner/stage"
	"assay/stages/internal/validation"
)

func init() {
	stage.Register[KernelRidge]("kernel-ridge", "Predicts or classifies by kernel ridge regression with a bias, which covers LSSVM and KELM. "+
		"It standardizes the features itself, and chooses gamma and l2 by cross-validation on the training rows unless they are given.",
		stage.Metric{Name: "gamma", Doc: "The gamma that was used."},
		stage.Metric{Name: "l2", Doc: "The ridge penalty that was used."})
	stage.RegisterFitted[kernel.Model]("kernel")
}

// KernelRidge is the options of the kernel-ridge stage.
type KernelRidge struct {
	Kernel      string    `opt:"kernel" default:"rbf" oneof:"rbf laplacian matern12 matern32 matern52 linear" doc:"rbf is exp(-gamma d²) of the Euclidean distance, and laplacian is exp(-gamma d) of the Manhattan distance. The Matérn kernels are less smooth forms of rbf."`
	Gamma       float64   `opt:"gamma" min:"1e-12" max:"1e12" doc:"How fast the kernel falls with distance. If absent, it is chosen."`
	L2          float64   `opt:"l2" min:"1e-12" max:"1e12" doc:"The ridge penalty: scikit-learn's alpha, and 1 / C in LSSVM and KELM. If absent, it is chosen."`
	Standardize bool      `opt:"standardize" default:"true" doc:"Scale each feature to a standard deviation of 1 first."`
	Scales      []float64 `opt:"scales" min:"0" max:"1e12" doc:"A factor for each feature, in order, applied after standardizing. A greater one makes the feature count for more."`
	Rank        int       `opt:"rank" min:"1" max:"12000" doc:"With more labelled rows than this, the model is a Nyström approximation on this many of them. If absent, up to 6,000 rows are solved exactly, and more get a rank of 1,000 to 4,000."`

	RelevanceRows int `opt:"relevance_rows" min:"10" max:"6000" doc:"Learn the scales, gamma and l2 by marginal likelihood on at most this many rows, as gaussian-process does. It suits tables with many irrelevant features, and needs the kernel rbf, matern32 or matern52."`
}

// Traits implements stage.TraitsProvider.
func (*KernelRidge) Traits() stage.Traits {
	return stage.Traits{Deterministic: true, SampleWeights: true}
}

// Check implements config.Checker.
func (o *KernelRidge) Check() error {
	isDifferentiable := o.Kernel == "rbf" || o.Kernel == "matern32" || o.Kernel == "matern52"
	if o.RelevanceRows > 0 && (!isDifferentiable || o.Scales != nil || !o.Standardize) {
		return stage.Errorf("relevance_rows", "it needs the kernel rbf, matern32 or matern52, `standardize: true` and no `scales`, got kernel %s", o.Kernel)
	}
	return nil
}

// SearchSpace implements stage.Searchable.
func (o *KernelRidge) SearchSpace() string {
	if o.Kernel == string(kernel.Linear) {
		return "{l2: {min: 0.000001, max: 100}}"
	}
	return "{gamma: {min: 0.0001, max: 10}, l2: {min: 0.000001, max: 10}}"
}

// Learn implements stage.Learner.
func (o *KernelRidge) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	if o.Scales != nil && len(o.Scales) != train.X.Cols {
		return nil, stage.Errorf("scales", "expected a factor for each of the %d features, got %d", train.X.Cols, len(o.Scales))
	}
	data, options := validation.NewClosedFormData(env, train), kernel.RidgeOptions{
		Kernel: kernel.Kernel{Kind: kernel.Kind(o.Kernel), Gamma: o.Gamma}, L2: o.L2, KeepScale: !o.Standardize, FeatureFactors: o.Scales, Rank: o.Rank,
	}
	if o.RelevanceRows > 0 {
		const iterationCount = 20
		scales, err := kernel.FitLengthScales(env.Context(), data, kernel.GaussianOptions{Kind: options.Kernel.Kind, SearchRows: o.RelevanceRows, MaxIterations: iterationCount})
		if err != nil {
			return nil, err
		}
		options.FeatureFactors, options.Kernel.Gamma, options.L2 = scales.Factors, cmp.Or(o.Gamma, scales.Kernel.Gamma), cmp.Or(o.L2, scales.Noise)
	}
	model, l2, err := kernel.FitRidge(env.Context(), data, options)
	if errors.Is(err, vec.ErrNotPositiveDefinite) {
		return nil, stage.Errorf("l2", "the kernel matrix of %d rows is singular to working precision; set a greater l2", train.X.Rows)
	}
	if err != nil {
		return nil, wrapFitError(env, err)
	}
	if o.Rank == 0 && model.Centers.Rows < train.X.Rows {
		env.Notef("kernel-ridge has more than %d labelled rows, so it is a low-rank approximation. Raise rank for a closer one.", kernel.MaxExactRows)
	}
	env.Metric("gamma", model.Kernel.Gamma)
	env.Metric("l2", l2)
	return model, nil
}
