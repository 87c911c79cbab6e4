package postprocess

import (
	"context"

	"assay/learn"
	"assay/runner/stage"
	"assay/stages/internal/scoring"
)

func init() {
	stage.Register[Decide]("decide", "Predicts the class with the least expected cost under the confidences of the learner before it, in place of the most likely class. "+
		"It is part of the model, so evaluate, tune and predict all apply it. The confidences stay as they are.")
	stage.RegisterFitted[leastCostDecision]("decide")
}

// Decide is the decide stage.
type Decide struct {
	Costs *scoring.Costs `opt:"costs" required:"yes" doc:"The cost matrix. In a file, the first column names the actual classes and the header the predicted ones."`
}

// Traits implements stage.TraitsProvider.
func (*Decide) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.ClassificationOnly, Deterministic: true, RowIndependent: true}
}

// CheckEarlier implements stage.Postprocessor.
func (*Decide) CheckEarlier(earlier []stage.Step) error { return checkNoClassesAreSet(earlier) }

// checkNoClassesAreSet is the check of a stage that derives the classes from the confidences.
// It would discard the work of an earlier stage that changes the classes alone.
func checkNoClassesAreSet(earlier []stage.Step) error {
	for _, step := range earlier {
		_, isDecision := step.Options.(*Decide)
		if smooth, isSmooth := step.Options.(*Smooth); isDecision || isSmooth && smooth.filtersClasses() {
			return stage.Errorf("", "it derives the classes from the confidences, which would discard the classes that %q sets; move it before %q", step.Name, step.Name)
		}
	}
	return nil
}

// Bind implements stage.Postprocessor.
func (d *Decide) Bind(env *stage.Env, schema stage.PredictionSchema) (stage.PredictionTransform, error) {
	costs, err := d.Costs.ReadMatrix(env, "costs", schema.Classes)
	return &leastCostDecision{costs.Data}, err
}

// leastCostDecision is the Bayes decision rule.
type leastCostDecision struct {
	// Costs has a row for each actual class and a column for each predicted one.
	Costs []float64 `cbor:"Costs"`
}

func (*leastCostDecision) ReadsFuture() bool { return false }

// TransformPrediction resolves a tie in favour of the learner's class, or else the first.
func (d *leastCostDecision) TransformPrediction(_ context.Context, p learn.Prediction, _ stage.Positions) (learn.Prediction, error) {
	classCount := p.Confidence.Cols
	classes, expectedCosts := make([]float64, len(p.Y)), make([]float64, classCount)
	for i, original := range p.Y {
		clear(expectedCosts)
		for actual, confidence := range p.Confidence.Row(i) {
			for predicted, cost := range d.Costs[actual*classCount:][:classCount] {
				expectedCosts[predicted] += float64(confidence * cost)
			}
		}
		best := max(int(original), 0)
		for class, cost := range expectedCosts {
			if cost < expectedCosts[best] {
				best = class
			}
		}
		classes[i] = float64(best)
	}
	return learn.Prediction{Y: classes, Confidence: p.Confidence}, nil
}
