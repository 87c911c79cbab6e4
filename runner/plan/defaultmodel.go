package plan

import (
	"slices"

	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/stage"
)

// StageKey is the key of Outputs.DefaultModel that names a stage. The other keys are axes.
const StageKey = "stage"

// checkDefaultModel checks that outputs.default_model names existing axis values and stages.
// One that --set or a profile has removed is not an error, and leaves the stored config.
func (b *builder) checkDefaultModel() {
	const path = "outputs.default_model"
	p := b.plan
	for _, entry := range p.Outputs.DefaultModel {
		var choices []string
		axis := slices.Index(p.Axes, entry.Key)
		for _, c := range p.Cells {
			for _, s := range c.Stages {
				if s.Kind == stage.KindLearner && entry.Key == StageKey {
					choices = append(choices, s.Name)
				} else if s.Kind == stage.KindLearner && axis >= 0 && c.Values[axis] != "" {
					choices = append(choices, c.Values[axis])
				}
			}
		}
		switch {
		case slices.ContainsFunc(choices, func(choice string) bool { return SameValue(choice, entry.Value) }):
		case b.changed:
			outputs := p.Config.Get("outputs")
			p.Config = p.Config.With("outputs", outputs.With("default_model", outputs.Get("default_model").Without(entry.Key)))
		case axis < 0 && entry.Key != StageKey:
			b.addError(locateOption(p.Config, path+"."+entry.Key, "the matrix has no such axis"+suggest.Hint(entry.Key, append(slices.Clip(p.Axes), StageKey))))
		default:
			slices.Sort(choices)
			b.addError(locateOption(p.Config, path+"."+entry.Key, "no model has the value "+entry.Value+suggest.Hint(entry.Value, slices.Compact(choices))))
		}
	}
}

func locateOption(root *config.Node, path, problem string) error {
	return root.Locate("", stage.Errorf(path, "%s", problem))
}
