package learner

import (
	"assay/learn/linear"
	"assay/runner/stage"
	"assay/stages/internal/validation"
)

func init() {
	stage.Register[PLS]("pls", "Predicts by partial least squares, or classifies by PLS-DA. It suits many correlated features, such as spectra, "+
		"and writes its coefficients in their original units.",
		stage.Metric{Name: "components", Doc: "The components that were used."})
}

// PLS is the options of the pls stage.
type PLS struct {
	Components  int  `opt:"components" min:"1" max:"1000" doc:"The number of components, which the rank of the features limits. If absent, cross-validation on the training rows chooses up to 30."`
	Standardize bool `opt:"standardize" default:"true" doc:"Scale each feature to a standard deviation of 1 first."`
}

// Traits implements stage.TraitsProvider.
func (*PLS) Traits() stage.Traits { return stage.Traits{Deterministic: true, SampleWeights: true} }

// SearchSpace implements stage.Searchable.
func (*PLS) SearchSpace() string { return "{components: {min: 1, max: 30, scale: log}}" }

// Learn implements stage.Learner.
func (o *PLS) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	fit, err := linear.FitPLS(env.Context(), validation.NewFoldedData(env, train, validation.FoldCount), o.Components, !o.Standardize)
	if err != nil {
		return nil, wrapFitError(env, err)
	}
	env.Metric("components", float64(fit.ComponentCount))
	reportCoefficients(env, train, &fit.Model)
	return new(fit.Model), nil
}
