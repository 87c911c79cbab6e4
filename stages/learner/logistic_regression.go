package learner

import (
	"assay/learn/linear"
	"assay/runner/stage"
	"assay/stages/internal/validation"
)

func init() {
	stage.Register[LogisticRegression]("logistic-regression", "Classifies by multinomial logistic regression. "+
		"It standardizes the features itself, and writes its coefficients in their original units.")
}

// LogisticRegression is the options of the logistic-regression stage.
type LogisticRegression struct {
	L1         float64  `opt:"l1" min:"0" max:"1e12" doc:"The lasso penalty, which sets some coefficients to 0."`
	L2         *float64 `opt:"l2" min:"0" max:"1e12" doc:"The ridge penalty. If absent, it is 0 beside l1, and otherwise 1 / rows, which is scikit-learn's C = 1."`
	Iterations int      `opt:"iterations" default:"1000" min:"1" max:"1000000" doc:"The maximum number of L-BFGS iterations."`
}

// Traits implements stage.TraitsProvider.
func (*LogisticRegression) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.ClassificationOnly, Deterministic: true, SampleWeights: true}
}

// SearchSpace implements stage.Searchable.
func (*LogisticRegression) SearchSpace() string { return "{l2: {min: 0.000001, max: 10}}" }

// Learn implements stage.Learner.
func (o *LogisticRegression) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	defaultL2 := 1 / float64(train.X.Rows)
	if o.L1 > 0 {
		defaultL2 = 0
	}
	fit, err := linear.FitLogistic(env.Context(), validation.NewData(train), linear.LogisticOptions{L1: o.L1, L2: valueOr(o.L2, defaultL2), MaxIterations: o.Iterations})
	if err != nil {
		return nil, wrapFitError(env, err)
	}
	if !fit.Converged {
		env.Notef("logistic-regression did not converge in %d iterations, so its coefficients are approximate. Raise iterations or l2.", o.Iterations)
	}
	reportCoefficients(env, train, &fit.Model)
	return new(fit.Model), nil
}
