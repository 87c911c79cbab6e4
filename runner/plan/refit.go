package plan

import (
	"slices"

	"assay/runner/stage"
)

// ListModelStages returns, in order, the learners, their postprocessors and the stages that produce their inputs.
func (c *Cell) ListModelStages() []*Stage {
	isRequired := make([]bool, len(c.Stages))
	for _, s := range slices.Backward(c.Stages) {
		if s.Predicts() || isRequired[s.Index] {
			isRequired[s.Index] = true
			for _, input := range s.Inputs {
				isRequired[input.Index] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Stages), func(s *Stage) bool { return !isRequired[s.Index] })
}

// WithoutTestScoring returns the cell with the default in place of each `score_on: test`,
// so that it can be fitted where there are no test rows. Its stages keep their indices.
func (c *Cell) WithoutTestScoring() *Cell {
	if !slices.ContainsFunc(c.Stages, func(s *Stage) bool { return stage.ScoresOnTest(s.Options) }) {
		return c
	}
	out := *c
	out.Stages = nil
	for _, s := range c.Stages {
		copied := &Stage{Declared: s.Declared}
		if step, err := s.DisableLeakOptions(); err == nil && stage.ScoresOnTest(s.Options) {
			copied.Declared = &Declared{Step: step, node: s.node}
			copied.deriveProperties()
		}
		for _, from := range s.From {
			copied.From = append(copied.From, out.Stages[from.Index])
		}
		out.Stages = append(out.Stages, copied)
	}
	_ = out.linkStages() // The same links were valid in c.
	return &out
}
