package learner

import (
	"slices"
	"strings"

	"assay/learn"
	"assay/learn/svm"
	"assay/runner/config"
	"assay/runner/stage"
)

func init() {
	stage.Register[SVC]("svc", "Classifies with a support vector machine for each pair of classes. "+
		"The options mean what they do in libsvm and scikit-learn. Put normalize before it. "+
		"Its confidences rank rows by their decision values, and are not probabilities.")
}

// SVC is the options of the svc stage.
type SVC struct {
	SVMOptions
	Balanced bool                `opt:"balanced" doc:"Weigh each class by the inverse of its share of the rows, so that a rare class counts as much as a common one."`
	Weights  config.Map[float64] `opt:"weights" min:"1e-6" max:"1e6" doc:"Multiplies c for the classes that it names, as in {oil: 5}."`
}

// Traits implements stage.TraitsProvider.
func (*SVC) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.ClassificationOnly, Deterministic: true}
}

// readParams fills in params, and reuses the storage of its Weights.
func (o *SVC) readParams(problem *svm.Problem, classes []string, params *svm.Params) error {
	weights := params.Weights[:0]
	for class := range classes {
		weights = append(weights, 1)
		if o.Balanced {
			weights[class] = problem.BalancedWeight(class)
		}
	}
	for _, entry := range o.Weights {
		class := slices.Index(classes, entry.Key)
		if class < 0 {
			return stage.Errorf("weights."+entry.Key, "no labelled row has the class %q; the classes are %s", entry.Key, strings.Join(classes, ", "))
		}
		weights[class] *= entry.Value
	}
	*params = o.params()
	params.Weights = weights
	return nil
}

// Learn implements stage.Learner.
func (o *SVC) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	problem, err := newSVMProblem(train, "svc")
	if err != nil {
		return nil, err
	}
	var params svm.Params
	if err := o.readParams(problem, train.Classes, &params); err != nil {
		return nil, err
	}
	return fitSVM(env, problem, params)
}

// Prepare implements stage.Preparer.
func (*SVC) Prepare(_ *stage.Env, train *stage.Examples, test learn.Matrix) (func() stage.Refit, error) {
	problem, err := newSVMProblem(train, "svc")
	if err != nil {
		return nil, err
	}
	return prepareSVMRefits(problem, test, func(options stage.Learner, params *svm.Params) error {
		return options.(*SVC).readParams(problem, train.Classes, params)
	}), nil
}
