package learner

import (
	"assay/learn/perceptron"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[Perceptron]("perceptron",
		"Classifies with a single-layer perceptron that has one output per class. "+
			"It starts from random weights and corrects them row by row, until an epoch has no error. "+
			"A row is undecided, and counts as wrong, unless exactly one output is 1. Scale the features first.",
		stage.Metric{Name: "converged", Better: stage.Higher, Doc: "1 if training reached an epoch with no error, else 0."},
		stage.Metric{Name: "epochs", Better: stage.Lower, Doc: "The number of epochs run, the one with no error included."})
	stage.RegisterFitted[perceptron.Model]("perceptron")
}

// Perceptron is the perceptron stage.
type Perceptron struct {
	Rate   float64 `opt:"rate" default:"0.1" above:"0" max:"1e6" doc:"The learning rate."`
	Epochs int     `opt:"epochs" default:"2000" min:"1" max:"10000000" doc:"The maximum number of passes over the labelled rows."`
}

// Traits implements stage.TraitsProvider.
func (*Perceptron) Traits() stage.Traits { return stage.Traits{Tasks: stage.ClassificationOnly} }

// Learn implements stage.Learner.
func (p *Perceptron) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	r, err := p.Train(env, train)
	if err != nil {
		return nil, err
	}
	if env.DiscardsReports() {
		return &r.Model, nil
	}
	converged := 1.0
	if !r.Converged() {
		converged = 0
		env.Notef("The perceptron still made errors after %d epochs. attribute-reduce with method: exhaustive tells whether more could help.", p.Epochs)
	}
	env.Metric("converged", converged)
	env.Metric("epochs", float64(len(r.Errors)))
	env.Detail("errors", table.New(table.Ordinals("epoch", len(r.Errors)), table.Ints("errors", r.Errors)))
	return &r.Model, nil
}

// Train is Learn with the training history, and without reports.
func (p *Perceptron) Train(env *stage.Env, train *stage.Examples) (perceptron.Result, error) {
	return perceptron.Fit(env.Context(), train.X, train.Y, len(train.Classes), perceptron.Options{Rate: p.Rate, Epochs: p.Epochs}, env.Rand())
}
