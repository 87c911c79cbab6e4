package ensemble

import (
	"assay/learn/blend"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/stages/internal/budget"
)

func init() {
	stage.Register[Calibrate]("calibrate", "Turns a classifier's confidences into probabilities, by a map fitted to its out-of-fold predictions.")
}

// Calibrate is the calibrate learner.
type Calibrate struct {
	Learner stage.Learner `opt:"learner" required:"yes" doc:"The classifier."`
	Method  string        `opt:"method" default:"sigmoid" oneof:"sigmoid temperature isotonic" doc:"sigmoid: one slope on the log confidences, and an offset for each class. temperature: the slope alone, which changes no predicted class. isotonic: any increasing map, which needs about 1,000 rows."`
	Folds   int           `opt:"folds" default:"5" min:"2" max:"1000" doc:"The folds. They keep groups and blocks whole, as the split does."`
}

// Traits implements stage.TraitsProvider.
func (*Calibrate) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.ClassificationOnly, MissingValues: true, Categories: true, SampleWeights: true}
}

// Check implements config.Checker.
func (c *Calibrate) Check() error { return budget.CheckFits("learner", c.FitCount()) }

// FitCount implements budget.Refitter.
func (c *Calibrate) FitCount() float64 { return float64(c.Folds+1) * budget.CountFits(c.Learner) }

// Learn implements stage.Learner.
func (c *Calibrate) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	folds, err := crossval.Folds(env, train, c.Folds)
	if err != nil {
		return nil, err
	}
	heldOut, err := crossval.PredictOutOfFold(env, folds, c.Learner)
	if err != nil {
		return nil, err
	}
	model, err := c.Learner.Learn(env, train)
	m := &blendedModel{Members: []stage.Saved[stage.Model]{{Value: model}}, Weights: []float64{1}}
	if c.Method == "isotonic" {
		m.Calibration = blend.FitIsotonic(heldOut.Confidence, crossval.Targets(folds))
	} else {
		m.Calibration = blend.FitSoftmax(env.Context(), heldOut.Confidence, crossval.Targets(folds), c.Method == "sigmoid")
	}
	return m, err
}
