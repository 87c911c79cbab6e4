package ensemble

import (
	"fmt"
	"slices"

	"assay/learn"
	"assay/learn/blend"
	"assay/learn/vec"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/stages/internal/budget"
	"assay/table"
)

func init() {
	stage.Register[Ensemble]("ensemble", "Combines learners by their mean, by weights chosen on out-of-fold predictions, or by stacking. "+
		"Use pipeline to give a member its own preprocessing.")
}

// greedyRounds makes each weight a multiple of 2%.
const greedyRounds = 50

// Ensemble is the ensemble learner.
type Ensemble struct {
	Learners []stage.Learner `opt:"learners" required:"yes" doc:"The members."`
	Method   string          `opt:"method" default:"greedy" oneof:"mean greedy stack" doc:"mean: equal weights. greedy: the weights that lower the out-of-fold squared error, or Brier score, most. stack: a final learner on the out-of-fold predictions."`
	Final    stage.Learner   `opt:"final" doc:"stack: the final learner. By default linear-regression or logistic-regression."`
	Folds    int             `opt:"folds" default:"5" min:"2" max:"1000" doc:"greedy and stack: the folds. They keep groups and blocks whole, as the split does."`
}

// Traits implements stage.TraitsProvider.
func (e *Ensemble) Traits() stage.Traits {
	return stage.Traits{Deterministic: e.Method == "mean", MissingValues: true, Categories: true, SampleWeights: true}
}

// Check implements config.Checker.
func (e *Ensemble) Check() error {
	switch {
	case len(e.Learners) == 0:
		return stage.Errorf("learners", "list at least 1 learner, got 0")
	case e.Final != nil && e.Method != "stack":
		return stage.Errorf("final", "final requires `method: stack`, got %s", e.Method)
	}
	return budget.CheckFits("learners", e.FitCount())
}

// FitCount implements budget.Refitter.
func (e *Ensemble) FitCount() float64 {
	return float64(float64(e.Folds+1)*budget.CountFits(e.Learners...)) + budget.CountFits(e.Final)
}

// Learn implements stage.Learner.
func (e *Ensemble) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	if e.Method == "mean" {
		return fitMembers(env, train, e.Learners, slices.Repeat([]float64{1 / float64(len(e.Learners))}, len(e.Learners)))
	}
	folds, err := crossval.Folds(env, train, e.Folds)
	if err != nil {
		return nil, err
	}
	actual := crossval.Targets(folds)
	predictions, residuals := make([]learn.Prediction, len(e.Learners)), make([]learn.Matrix, len(e.Learners))
	names, losses := make([]string, len(e.Learners)), make([]float64, len(e.Learners))
	for i, member := range e.Learners {
		if predictions[i], err = crossval.PredictOutOfFold(env.Sub(i), folds, member); err != nil {
			return nil, err
		}
		residuals[i] = blend.Residuals(predictions[i], actual)
		def, _ := stage.DefOf(member)
		names[i], losses[i] = def.Name, computeLoss(residuals[i])
	}
	report := table.New(table.Ordinals("member", len(names)), table.Strings("learner", names), table.Numbers(nameLoss(train.Task), losses))
	if e.Method == "stack" {
		env.Table("members", report)
		return e.stack(env, train, folds, predictions)
	}
	weights := blend.SelectGreedy(residuals, greedyRounds)
	env.Table("members", table.New(append(report.Columns, table.Numbers("weight", weights))...))
	return fitMembers(env, train, e.Learners, weights)
}

// computeLoss returns the mean over rows of the sum of squared residuals.
func computeLoss(residuals learn.Matrix) float64 {
	return vec.Dot(residuals.Data, residuals.Data) / float64(residuals.Rows)
}

// nameLoss returns the name of what computeLoss measures.
func nameLoss(task table.Task) string {
	if task == table.Classification {
		return "brier"
	}
	return "mse"
}

func (e *Ensemble) stack(env *stage.Env, train *stage.Examples, folds []crossval.Fold, predictions []learn.Prediction) (stage.Model, error) {
	stacked := &stage.Examples{
		Task: train.Task, Classes: train.Classes, Partition: train.Partition, Scale: train.Scale,
		X: concatenateOutputs(predictions), Y: crossval.Targets(folds),
	}
	for _, f := range folds {
		stacked.Rows = append(stacked.Rows, f.HeldOut.Rows...)
		stacked.Group, stacked.Order = append(stacked.Group, f.HeldOut.Group...), append(stacked.Order, f.HeldOut.Order...)
	}
	for j := range stacked.X.Cols {
		stacked.Features = append(stacked.Features, fmt.Sprint("output_", j+1))
	}
	// Out-of-fold values are in the target's units, but members predict on the scale of train.Y.
	for _, values := range [][]float64{stacked.X.Data, stacked.Y} {
		for i, v := range values {
			values[i] = train.Scale.Apply(v)
		}
	}
	final, err := e.resolveFinal(train.Task)
	if err != nil {
		return nil, err
	}
	finalModel, err := final.Learn(env.Sub(len(e.Learners)), stacked)
	if err != nil {
		return nil, err
	}
	m, err := fitMembers(env, train, e.Learners, nil)
	m.Final = &stage.Saved[stage.Model]{Value: finalModel}
	return m, err
}

func (e *Ensemble) resolveFinal(task table.Task) (stage.Learner, error) {
	switch {
	case e.Final != nil:
		return e.Final, nil
	case task == table.Classification:
		return decodeLearner("logistic-regression")
	}
	return decodeLearner("linear-regression")
}
