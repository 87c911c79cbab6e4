package learner

import (
	"errors"

	"assay/learn"
	"assay/learn/svm"
	"assay/runner/stage"
	"assay/table"
)

func init() { stage.RegisterFitted[svm.Model]("svm") }

// SVMKernel is the options that svr, svc and s3vm share.
type SVMKernel struct {
	Kernel string   `opt:"kernel" default:"rbf" oneof:"rbf linear" doc:"How rows are compared: by exp(-gamma × squared distance), or by their dot product."`
	Gamma  *float64 `opt:"gamma" above:"0" max:"1e30" doc:"How quickly the rbf kernel falls with distance. If absent, 1 / (the number of features × the variance of all their labelled values)."`
}

func (o *SVMKernel) paramsWithCost(cost float64) svm.Params {
	params := svm.Params{Kernel: svm.Kernel{Linear: o.Kernel == "linear"}, C: cost}
	if o.Gamma != nil {
		params.Gamma = *o.Gamma
	}
	return params
}

// searchSpaceWith adds gamma to the given dimensions, if the kernel has one.
func (o *SVMKernel) searchSpaceWith(dimensions string) string {
	if o.Kernel == "linear" {
		return "{" + dimensions + "}"
	}
	return "{" + dimensions + ", gamma: {min: 0.01, max: 10}}"
}

// SearchUnits implements stage.SearchScaler.
func (*SVMKernel) SearchUnits(train *stage.Examples) map[string]float64 {
	return map[string]float64{"gamma": svm.DefaultGamma(train.X)}
}

// SVMOptions is the options that svc and s3vm share.
type SVMOptions struct {
	SVMKernel
	C float64 `opt:"c" default:"1" min:"1e-12" max:"1e12" doc:"The cost of an error on a training row. A larger one fits those rows more closely, and takes longer."`
}

// SearchSpace implements stage.Searchable.
func (o *SVMOptions) SearchSpace() string { return o.searchSpaceWith("c: {min: 0.1, max: 1000}") }

func (o *SVMOptions) params() svm.Params { return o.paramsWithCost(o.C) }

// newSVMProblem checks that the stage called name can learn from train.
func newSVMProblem(train *stage.Examples, name string) (*svm.Problem, error) {
	if len(train.X.Data) == 0 {
		return nil, table.Errorf("%s needs at least one labelled row and one feature", name)
	}
	problem, err := svm.NewProblem(train.X, train.Y, len(train.Classes))
	return problem, wrapSVMError(train, err)
}

// wrapSVMError words the solver's errors for the user, and passes other errors on.
func wrapSVMError(train *stage.Examples, err error) error {
	rangeError, ok := errors.AsType[*svm.RangeError](err)
	switch {
	case errors.Is(err, svm.ErrClasses):
		return table.Errorf("%w, too many for a support vector machine; check the target, or use random-forest or knn", err)
	case !ok:
		return err
	case rangeError.Feature < 0:
		return table.Errorf("the target goes beyond %g, too large for a support vector machine; put normalize with `target: true` before it", svm.MaxRange)
	}
	return table.Errorf("feature %q spreads over more than %g, too wide for a support vector machine; put normalize before it",
		train.Features[rangeError.Feature], svm.MaxRange)
}

func reportSolverStatus(env *stage.Env, status svm.Status, err error) error {
	if err == nil && status == svm.IterationCap {
		env.Notef("The solver stopped at its iteration cap, before it converged. Lower c, or normalize the features.")
	}
	return err
}

// fitSVM fits a problem, and says if the solver gave up.
func fitSVM(env *stage.Env, problem *svm.Problem, params svm.Params) (stage.Model, error) {
	model, status, err := problem.Fit(env.Context(), params)
	return model, reportSolverStatus(env, status, err)
}

// prepareSVMRefits returns what Prepare does. read fills in the Params that options ask for.
func prepareSVMRefits(problem *svm.Problem, test learn.Matrix, read func(options stage.Learner, params *svm.Params) error) func() stage.Refit {
	fold := problem.NewFold(test)
	return func() stage.Refit {
		trial, params := fold.NewTrial(), new(svm.Params)
		return func(env *stage.Env, options stage.Learner, out learn.Prediction) error {
			if err := read(options, params); err != nil {
				return err
			}
			status, err := trial.Run(env.Context(), params, out)
			return reportSolverStatus(env, status, err)
		}
	}
}
