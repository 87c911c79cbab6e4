package learner

import (
	"assay/learn/linear"
	"assay/runner/stage"
	"assay/stages/internal/validation"
)

func init() {
	stage.Register[LinearRegression]("linear-regression", "Predicts a number as a weighted sum of the features: least squares, ridge, lasso or elastic net. "+
		"It standardizes the features and the target itself, and writes its coefficients in their original units.",
		stage.Metric{Name: "l2", Doc: "The ridge penalty that was used."})
}

// LinearRegression is the options of the linear-regression stage.
type LinearRegression struct {
	L1 float64  `opt:"l1" min:"0" max:"1e12" doc:"The lasso penalty, which sets some coefficients to 0. At 1, all are 0."`
	L2 *float64 `opt:"l2" min:"0" max:"1e12" doc:"The ridge penalty. 0 is ordinary least squares. If absent, it is 0 beside l1, and otherwise chosen by cross-validation on the training rows."`
}

// Traits implements stage.TraitsProvider.
func (*LinearRegression) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.RegressionOnly, Deterministic: true, SampleWeights: true}
}

// SearchSpace implements stage.Searchable.
func (*LinearRegression) SearchSpace() string {
	return "{l1: {min: 0.0001, max: 0.3}, l2: {min: 0.000001, max: 10}}"
}

// Learn implements stage.Learner.
func (o *LinearRegression) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	var fit *linear.Fit
	var err error
	if o.L1 > 0 {
		fit, err = linear.FitElasticNet(env.Context(), validation.NewData(train), o.L1, valueOr(o.L2, 0))
	} else {
		fit, err = linear.FitRidge(env.Context(), validation.NewClosedFormData(env, train), valueOr(o.L2, linear.ChooseL2))
	}
	if err != nil {
		return nil, wrapFitError(env, err)
	}
	if !fit.Converged {
		env.Notef("linear-regression reached its iteration limit, so its coefficients are approximate. The features are nearly collinear: raise l1 or l2.")
	}
	env.Metric("l2", fit.L2)
	reportCoefficients(env, train, &fit.Model)
	return new(fit.Model), nil
}
