package ensemble

import (
	"strconv"

	"assay/runner/stage"
	"assay/stages/internal/budget"
)

func init() {
	stage.Register[Pipeline]("pipeline", "A learner with preprocessing of its own, for use within ensemble, tune or co-train.")
}

// Pipeline is the pipeline learner.
type Pipeline struct {
	Stages  []any         `opt:"stages" doc:"The stages before the learner, such as [impute, normalize]. Each must treat rows independently."`
	Learner stage.Learner `opt:"learner" required:"yes" doc:"The learner."`
}

// Traits implements stage.TraitsProvider.
func (*Pipeline) Traits() stage.Traits {
	return stage.Traits{Deterministic: true, MissingValues: true, Categories: true, SampleWeights: true, Preprocesses: true}
}

// Check implements config.Checker.
func (p *Pipeline) Check() error {
	for i, options := range p.Stages {
		if kind := stage.KindOf(options); kind != stage.KindTransform && kind != stage.KindFitter && kind != stage.KindResampler {
			def, _ := stage.DefOf(options)
			return stage.Errorf("stages."+strconv.Itoa(i), "%s is not a preprocessing stage, so it cannot stand in a pipeline", def.Name)
		}
	}
	if stage.ScoresOnTest(p) {
		return stage.Errorf("learner", "a pipeline never receives the test rows, so it cannot hold `score_on: test`")
	}
	return nil
}

// FitCount implements budget.Refitter.
func (p *Pipeline) FitCount() float64 { return budget.CountFits(p.Learner) }

// Learn implements stage.Learner.
func (p *Pipeline) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	steps := make([]stage.Step, len(p.Stages))
	for i, options := range p.Stages {
		def, _ := stage.DefOf(options)
		steps[i] = stage.Step{Name: def.Name, Options: options}
	}
	fitted, err := stage.FitPipeline(env, train, steps, p.Learner)
	if err != nil {
		return nil, err
	}
	for _, transform := range fitted.Transforms {
		if !stage.TraitsOf(transform.Value).RowIndependent {
			return nil, stage.Errorf("stages", "the transform %T does not declare RowIndependent, so it must stand before the learner as a stage of its own", transform.Value)
		}
	}
	return fitted, nil
}
