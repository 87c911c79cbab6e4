package learner

import (
	"assay/learn/linear"
	"assay/learn/neural"
	"assay/runner/stage"
	"assay/stages/internal/validation"
)

func init() {
	stage.Register[ELM]("elm", "Predicts or classifies with an extreme learning machine: a random hidden layer, and output weights by ridge regression. "+
		"It standardizes the features itself.",
		stage.Metric{Name: "l2", Doc: "The ridge penalty that was used."})
}

// ELM is the options of the elm stage.
type ELM struct {
	Units       int      `opt:"units" default:"200" min:"1" max:"5000" doc:"The number of hidden units."`
	Activation  string   `opt:"activation" default:"sigmoid" oneof:"sigmoid tanh relu" doc:"The function that a hidden unit applies."`
	WeightScale float64  `opt:"weight_scale" default:"1" above:"0" max:"1000" doc:"The standard deviation of a unit's weighted input, and of its bias. A greater one gives a less smooth model."`
	L2          *float64 `opt:"l2" min:"0" max:"1e12" doc:"The ridge penalty on the output weights. 0 is the original method's pseudo-inverse. If absent, cross-validation on the training rows chooses it."`
}

// maxHiddenValues bounds the hidden layer's outputs, which are in memory at once, to 2 GB.
const maxHiddenValues = 250_000_000

// Traits implements stage.TraitsProvider.
func (*ELM) Traits() stage.Traits { return stage.Traits{SampleWeights: true} }

// SearchSpace implements stage.Searchable.
func (*ELM) SearchSpace() string {
	return "{units: {min: 10, max: 500, scale: log}, weight_scale: {min: 0.2, max: 5, scale: log}}"
}

// Learn implements stage.Learner.
func (o *ELM) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	if train.X.Rows*o.Units > maxHiddenValues {
		return nil, stage.Errorf("units", "units must be <= %d for %d labelled rows, got %d", maxHiddenValues/train.X.Rows, train.X.Rows, o.Units)
	}
	options := neural.ELMOptions{UnitCount: o.Units, Activation: neural.Activation(o.Activation), WeightScale: o.WeightScale, L2: valueOr(o.L2, linear.ChooseL2)}
	network, l2, err := neural.FitELM(env.Context(), validation.NewClosedFormData(env, train), options, env.Rand())
	if err != nil {
		return nil, wrapFitError(env, err)
	}
	env.Metric("l2", l2)
	return network, nil
}
