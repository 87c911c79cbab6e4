package learner

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/svm"
	"assay/learn/vec"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[SVR]("svr", "Predicts a number by support vector regression. "+
		"The options mean what they do in libsvm and scikit-learn. Put normalize before it.")
}

// SVR is the options of the svr stage.
type SVR struct {
	SVMKernel
	C       *float64 `opt:"c" min:"1e-12" max:"1e12" doc:"The cost of an error on a training row. If absent, the standard deviation of the labelled targets, or 1 if normalize scaled the target."`
	Epsilon *float64 `opt:"epsilon" min:"0" max:"1e12" doc:"The error that costs nothing, in the units that the target has after normalize. If absent, a tenth of the default of c."`
}

// Traits implements stage.TraitsProvider.
func (*SVR) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.RegressionOnly, Deterministic: true}
}

// SearchSpace implements stage.Searchable.
func (o *SVR) SearchSpace() string {
	return o.searchSpaceWith("c: {min: 0.1, max: 100}, epsilon: {min: 0.003, max: 0.5}")
}

// SearchUnits implements stage.SearchScaler.
func (o *SVR) SearchUnits(train *stage.Examples) map[string]float64 {
	units := o.SVMKernel.SearchUnits(train)
	units["c"] = measureTargetUnit(train)
	units["epsilon"] = units["c"]
	return units
}

// measureTargetUnit returns the unit in which libsvm's defaults suit the target.
func measureTargetUnit(train *stage.Examples) float64 {
	_, squares := vec.ComputeMoments(train.Y)
	deviation := math.Sqrt(squares / float64(len(train.Y)))
	if train.Scale != (table.Scale{}) || !(deviation > 0) {
		return 1
	}
	return min(max(deviation, 1e-9), 1e9)
}

// svrProblem is a regression whose target is divided by divisor. The solver's tolerance
// is absolute, so a target with a small standard deviation is solved in its own unit.
type svrProblem struct {
	*svm.Problem
	targetUnit, divisor float64
}

func newSVRProblem(train *stage.Examples) (p svrProblem, err error) {
	p.targetUnit = measureTargetUnit(train)
	_, exponent := math.Frexp(p.targetUnit)
	p.divisor = min(math.Ldexp(1, exponent), 1) // A power of two scales without rounding.
	scaled := *train
	scaled.Y = floats.ScaleTo(make([]float64, len(train.Y)), 1/p.divisor, train.Y)
	p.Problem, err = newSVMProblem(&scaled, "svr")
	return p, err
}

// params returns the equivalent parameters for the divided target.
func (p svrProblem) params(o *SVR) svm.Params {
	params := o.paramsWithCost(*cmp.Or(o.C, &p.targetUnit) / p.divisor)
	params.Epsilon = *cmp.Or(o.Epsilon, new(0.1*p.targetUnit)) / p.divisor
	return params
}

// Learn implements stage.Learner.
func (o *SVR) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	problem, err := newSVRProblem(train)
	if err != nil {
		return nil, err
	}
	model, status, err := problem.Fit(env.Context(), problem.params(o))
	if err != nil {
		return nil, err
	}
	model.Machines[0].Bias *= problem.divisor
	floats.Scale(problem.divisor, model.Machines[0].Weights)
	return model, reportSolverStatus(env, status, nil)
}

// Prepare implements stage.Preparer.
func (*SVR) Prepare(_ *stage.Env, train *stage.Examples, test learn.Matrix) (func() stage.Refit, error) {
	problem, err := newSVRProblem(train)
	if err != nil {
		return nil, err
	}
	newRefit := prepareSVMRefits(problem.Problem, test, func(options stage.Learner, params *svm.Params) error {
		*params = problem.params(options.(*SVR))
		return nil
	})
	return func() stage.Refit {
		refit := newRefit()
		return func(env *stage.Env, options stage.Learner, out learn.Prediction) error {
			err := refit(env, options, out)
			floats.Scale(problem.divisor, out.Y)
			return err
		}
	}, nil
}
