package ensemble

import (
	"context"
	"slices"

	"assay/learn"
	"assay/learn/vec"
	"assay/runner/stage"
	"assay/stages/internal/budget"
	"assay/table"
)

func init() {
	stage.Register[LogTarget]("log-target", "Trains a learner on the logarithm of a positive target, such as a grade or a permeability. "+
		"Predictions and metrics stay in the target's own units.")
	stage.RegisterFitted[logTargetModel]("log-target")
}

// LogTarget is the log-target learner.
type LogTarget struct {
	Learner stage.Learner `opt:"learner" required:"yes" doc:"The learner."`
}

// Traits implements stage.TraitsProvider.
func (*LogTarget) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.RegressionOnly, Deterministic: true, MissingValues: true, Categories: true, SampleWeights: true}
}

// Check implements config.Checker.
func (l *LogTarget) Check() error {
	if stage.ScoresOnTest(l) {
		return stage.Errorf("learner", "log-target cannot hold `score_on: test`; put the tune around it")
	}
	return nil
}

// FitCount implements budget.Refitter.
func (l *LogTarget) FitCount() float64 { return budget.CountFits(l.Learner) }

// Learn implements stage.Learner.
func (l *LogTarget) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	const calibrationRows = 2000
	transformed := *train
	transformed.Y, transformed.Scale = make([]float64, len(train.Y)), table.Scale{}
	for i, y := range train.Y {
		y = train.Scale.Invert(y)
		if !(y > 0) {
			return nil, table.Errorf("log-target needs a target > 0, got %s", table.FormatNumber(y))
		}
		transformed.Y[i] = vec.Log(y)
	}
	inner, err := l.Learner.Learn(env, &transformed)
	if err != nil {
		return nil, err
	}
	m := &logTargetModel{Model: stage.Saved[stage.Model]{Value: inner}, Factor: 1, Ceiling: slices.Max(transformed.Y) + 1}
	sample := transformed.TakeRows(learn.SpacedIndices(len(train.Y), calibrationRows))
	fitted, err := m.Predict(env.Context(), sample.X)
	vec.ExpScaled(sample.Y, sample.Y, 1)
	m.Factor, m.Scale = vec.Sum(sample.Y)/vec.Sum(fitted.Y), train.Scale
	return m, err
}

type logTargetModel struct {
	Model stage.Saved[stage.Model] `cbor:"Model"`
	// Factor makes the fitted values sum to the targets. exp alone would predict the median.
	Factor float64 `cbor:"Factor"`
	// Ceiling bounds the logarithm, so that an extrapolation cannot grow exponentially.
	Ceiling float64     `cbor:"Ceiling"`
	Scale   table.Scale `cbor:"Scale"`
}

// Predict implements stage.Model.
func (m *logTargetModel) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	p, err := m.Model.Value.Predict(ctx, x)
	for i, y := range p.Y {
		p.Y[i] = m.Scale.Apply(m.Factor * vec.Exp(min(y, m.Ceiling)))
	}
	return learn.Prediction{Y: p.Y}, err
}

// Width implements stage.Wide.
func (m *logTargetModel) Width() int { return stage.WidthOf(m.Model.Value) }
