package plan

import (
	"cmp"
	"slices"

	"assay/runner/config"
)

// Limits on a run, far above real use.
const (
	MaxStages      = 1000
	MaxExperiments = 1000
	MaxCells       = 20_000
	MaxTrials      = 200_000
	// MaxSteps bounds the sum of every trial's stages.
	MaxSteps = 3_000_000
)

func countCombinations(axes []axis) float64 {
	n := 1.0
	for _, a := range axes {
		n *= float64(len(a.levels))
	}
	return n
}

// checkLimits reports whether the run stays within its limits with more trials of the config root.
func (b *builder) checkLimits(root *config.Node, trials int) bool {
	if len(b.plan.Cells) <= MaxCells && b.trialCount+trials <= MaxTrials && b.stepCount+countSteps(root, trials) <= MaxSteps {
		return true
	}
	b.addError(cmp.Or(root.Get("repeats"), root).Errorf(
		"a run may have at most %d cells, %d trials (cells x repeats x folds) and %d steps (trials x stages); divide it into several runs",
		MaxCells, MaxTrials, MaxSteps))
	return false
}

func countSteps(root *config.Node, trials int) int {
	if stages := root.Get("stages"); stages != nil {
		return trials * len(stages.Keys)
	}
	return 0
}

// estimateMinTrials returns a lower bound on a matrix's trials from its first cell, so that
// one that is too large is rejected without building the others.
func estimateMinTrials(first *Cell, axes []axis, everyStage bool) int {
	varies := func(path string) bool {
		return slices.ContainsFunc(axes, func(a axis) bool {
			return slices.ContainsFunc(a.levels, func(l level) bool {
				return slices.ContainsFunc(l.overrides, func(o config.Override) bool { return pathsOverlap(o, config.Override{Path: path}) })
			})
		})
	}
	trials := int(countCombinations(axes))
	if !varies("repeats") {
		trials *= first.Repeats
	}
	if everyStage && slices.ContainsFunc(first.Stages, func(s *Stage) bool { return s.Split == s && !varies(s.Name) }) {
		trials *= first.Folds
	}
	return trials
}
