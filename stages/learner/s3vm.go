package learner

import (
	"assay/learn/svm"
	"assay/runner/stage"
)

func init() {
	stage.Register[S3VM]("s3vm", "Classifies with Joachims' transductive support vector machine, which keeps its boundary away from the unlabelled rows too. "+
		"It assumes that they have the class ratio of the real labelled rows, including those that an inner fold holds out. More than two classes get a machine each, against the rest. "+
		"With no unlabelled rows it is svc.")
}

// S3VM is the options of the s3vm stage.
type S3VM struct {
	SVMOptions
	PoolWeight float64 `opt:"pool_weight" default:"1" min:"1e-6" max:"1e6" doc:"The final cost of an error on an unlabelled row, as a multiple of c."`
	Steps      int     `opt:"steps" default:"10" min:"1" max:"30" doc:"In how many steps that cost rises to its final value. It doubles from each to the next."`
}

// Traits implements stage.TraitsProvider.
func (*S3VM) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.ClassificationOnly, Deterministic: true}
}

// UsesUnlabelled implements stage.SemiSupervised.
func (*S3VM) UsesUnlabelled() {}

// Learn implements stage.Learner.
func (o *S3VM) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	problem, err := newSVMProblem(train, "s3vm")
	if err != nil {
		return nil, err
	}
	if train.UnlabelledX.Rows == 0 {
		env.Notef("There are no unlabelled rows, so s3vm is an ordinary svc.")
	}
	model, status, err := problem.FitTransductive(env.Context(), o.params(), train.UnlabelledX, train.EstimatePrior(), svm.Annealing{Weight: o.PoolWeight, Steps: o.Steps})
	return model, reportSolverStatus(env, status, wrapSVMError(train, err))
}
