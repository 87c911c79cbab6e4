package learner

import (
	"assay/learn/linear"
	"assay/runner/stage"
	"assay/stages/internal/validation"
)

func init() {
	stage.Register[LDA]("lda", "Classifies by linear discriminant analysis, with one covariance matrix for all classes. "+
		"It writes each class's discriminant function in the features' original units.",
		stage.Metric{Name: "shrinkage", Doc: "The shrinkage that was used."})
}

// LDA is the options of the lda stage.
type LDA struct {
	Shrinkage *float64 `opt:"shrinkage" min:"0" max:"1" doc:"How far the within-class correlations move towards 0. 0 is Fisher's classical method. If absent, the Ledoit-Wolf estimate."`
}

// Traits implements stage.TraitsProvider.
func (*LDA) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.ClassificationOnly, Deterministic: true, SampleWeights: true}
}

// SearchSpace implements stage.Searchable.
func (*LDA) SearchSpace() string { return "{shrinkage: {min: 0.00001, max: 1}}" }

// Learn implements stage.Learner.
func (o *LDA) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	model, shrinkage, err := linear.FitDiscriminant(env.Context(), validation.NewData(train), valueOr(o.Shrinkage, linear.ChooseShrinkage))
	if err != nil {
		return nil, wrapFitError(env, err)
	}
	env.Metric("shrinkage", shrinkage)
	reportCoefficients(env, train, model)
	return model, nil
}
