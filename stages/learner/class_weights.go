package learner

import (
	"slices"
	"strings"

	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

// ClassWeights is the options that weight the rows of each class.
type ClassWeights struct {
	Balanced bool                `opt:"balanced" doc:"Give every class the same total weight, so that a rare class counts as much as a common one."`
	Weights  config.Map[float64] `opt:"weights" min:"1e-6" max:"1e6" doc:"Multiplies the weight of the classes that it names, as in {oil: 5}."`
}

// supportedTasks returns the tasks to which the options apply.
func (o *ClassWeights) supportedTasks() stage.TaskSet {
	if o.Balanced || len(o.Weights) > 0 {
		return stage.ClassificationOnly
	}
	return nil
}

// computeRowWeights multiplies train.Weights by the class weights. It returns nil if there are neither.
func (o *ClassWeights) computeRowWeights(train *stage.Examples) ([]float64, error) {
	if o.supportedTasks() == nil {
		return train.Weights, nil
	}
	if train.Task != table.Classification {
		return nil, stage.Errorf("", "`balanced` and `weights` apply to classes, but the task is %s", train.Task)
	}
	weights := slices.Clone(train.Weights)
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(train.Y))
	}
	factors, totals, largest := slices.Repeat([]float64{1}, len(train.Classes)), make([]float64, len(train.Classes)), slices.Max(weights)
	for i, class := range train.Y {
		weights[i] = max(weights[i]/largest, 1e-100) // Sums and ratios then stay finite.
		totals[int(class)] += weights[i]
	}
	for _, entry := range o.Weights {
		class := slices.Index(train.Classes, entry.Key)
		if class < 0 {
			return nil, stage.Errorf("weights."+entry.Key, "no labelled row has the class %q; the classes are %s", entry.Key, strings.Join(train.Classes, ", "))
		}
		factors[class] = entry.Value
	}
	for i, class := range train.Y {
		weights[i] *= factors[int(class)]
		if o.Balanced {
			weights[i] /= totals[int(class)]
		}
	}
	return weights, nil
}
