package scoring

import (
	"slices"
	"strings"

	"assay/learn/metric"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	var names, objectives, costObjectives []string
	for _, m := range metric.All() {
		names = append(names, m.Name)
		if !m.Signed && !m.Costs {
			objectives = append(objectives, m.Name)
		}
		if !m.Signed {
			costObjectives = append(costObjectives, m.Name)
		}
	}
	config.RegisterChoices("metrics", names)
	config.RegisterChoices("objectives", objectives)
	config.RegisterChoices("cost_objectives", costObjectives)
}

// ResolveMetric returns the metric that the option at path names, if it suits the task.
func ResolveMetric(task table.Task, path, name string) (*metric.Metric, error) {
	m := metric.ByName(name)
	if m.Classification != (task == table.Classification) {
		return nil, stage.Errorf(path, "%s is not a metric of %s, which the target was taken for; choose another, or say `task:` beside `target`", name, task)
	}
	return m, nil
}

// ResolveObjective is ResolveMetric for a search on train, which has no option for the order of the classes.
func ResolveObjective(train *stage.Examples, path, name string) (*metric.Metric, error) {
	m, err := ResolveMetric(train.Task, path, name)
	if err != nil || !m.Ordinal {
		return m, err
	}
	if _, err := FindClassPositions(path, nil, train.Classes); err != nil {
		return nil, stage.Errorf(path, "%s requires classes that are named by numbers, such as 0 to 5 or D0 to D4, got %s", name, strings.Join(train.Classes, ", "))
	}
	return m, nil
}

// NewScorer returns a Scorer for m, which came from ResolveObjective.
func NewScorer(m *metric.Metric, actual []float64, classes []string) *metric.Scorer {
	scorer := metric.NewScorer(actual, len(classes))
	if m.Ordinal && !slices.ContainsFunc(actual, func(class float64) bool { return int(class) >= len(classes) }) {
		scorer.Positions, _ = FindClassPositions("", nil, classes) // ResolveObjective has checked the names.
	}
	return scorer
}
