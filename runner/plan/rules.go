package plan

import (
	"context"
	"errors"

	"assay/runner/config"
	"assay/runner/stage"
)

// assignSplit allows one split on each path, with nothing combined after it.
func (c *Cell) assignSplit(s *Stage) error {
	if s.Split != nil {
		return s.errorf("", "it stands after the split %q, but rows are combined first and then split once", s.Split.Name)
	}
	splitter, ok := s.Options.(stage.Splitter)
	if !ok {
		return nil
	}
	s.Split = s
	for _, other := range c.Stages[:s.Index] {
		if other.Kind == stage.KindSplitter && c.Folds != splitter.Folds() {
			return s.errorf("", "it makes %d folds and %q makes %d; put the two in separate experiments", splitter.Folds(), other.Name, c.Folds)
		}
	}
	c.Folds = splitter.Folds()
	return nil
}

// checkLeak rejects stages that learn before the split s, unless they ask to.
func (s *Stage) checkLeak() error {
	if stage.ScoresOnTest(s.Options) && s.Split == nil {
		return s.errorf("score_on", "there are no test rows, since no split stands before it")
	}
	if s.Kind != stage.KindSplitter {
		return nil
	}
	var errs []error
	for _, before := range s.Upstream() {
		if stage.Learns(before.Options) && !before.FitOnAll {
			errs = append(errs, before.errorf("",
				"%s learns from the data, so before the split %q it would see the test rows; move it after the split, or say `fit_on: all` to accept the leak",
				before.Use, s.Name))
		}
	}
	return errors.Join(errs...)
}

// attachPostprocessor adds s to its learner's Downstream, if it is a postprocessor. They form
// one chain, since a learner has one saved model.
func (s *Stage) attachPostprocessor() error {
	postprocessor, ok := s.Options.(stage.Postprocessor)
	if !ok {
		return nil
	}
	input, learner := s.Inputs[0], s.NearestLearner()
	if !input.Predicts() || learner.Kind != stage.KindLearner {
		return s.errorf("", "%s changes a learner's predictions, but it reads %q; put it directly after the learner", s.Use, input.Name)
	}
	if count := len(learner.Downstream); count > 0 && learner.Downstream[count-1] != input {
		return s.errorf("from", "%q already changes the predictions of %q, which has one saved model; compare the two in a matrix", learner.Downstream[count-1].Name, learner.Name)
	}
	err := postprocessor.CheckEarlier(learner.FittingStep().Postprocessors)
	learner.Downstream = append(learner.Downstream, s)
	return s.Locate(err)
}

func (s *Stage) checkJudge() error {
	if judge, ok := s.Options.(stage.Judge); !ok || !judge.NeedsPrediction() {
		return nil
	}
	learner := s.NearestLearner()
	switch {
	case learner.Kind != stage.KindLearner:
		return s.errorf("", "%s needs a model, but no learner stands before it", s.Use)
	case learner.Split == nil:
		return s.errorf("", "%s needs test rows, but no split stands before %q", s.Use, learner.Name)
	}
	return nil
}

func (s *Stage) checkTuner() error {
	var errs []error
	config.Walk(s.Options, func(path string, options any) {
		tuner, ok := options.(stage.Tuner)
		if !ok {
			return
		}
		var steps []stage.Step
		if path == "" { // One within another stage refits no earlier ones.
			_, steps = s.History()
			steps = append(steps, s.FittingStep().Postprocessors...)
		}
		for _, err := range config.Flatten(tuner.CheckSteps(steps)) {
			if option, ok := err.(*config.OptionError); ok && path != "" {
				err = stage.Errorf(path+"."+option.Path, "%w", option.Err)
			}
			errs = append(errs, err)
		}
	})
	return s.Locate(errors.Join(errs...))
}

// CheckExecAllowed returns an error if a stage starts an outside program, and ctx does not allow that.
func (p *Plan) CheckExecAllowed(ctx context.Context) error {
	for _, c := range p.Cells {
		for _, s := range c.Stages {
			if len(s.Programs) > 0 {
				return s.Locate(stage.CheckExecAllowed(ctx, s.Programs[0]))
			}
		}
	}
	return nil
}
