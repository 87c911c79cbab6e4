// Package plan expands a config into the cells that a run computes, and checks all
// that can be checked without data.
package plan

import (
	"slices"
	"strings"

	"assay/runner/config"
	"assay/runner/stage"
)

// The axes that the runner adds to a config's own.
const (
	ExperimentAxis = "experiment"
	AblationAxis   = "ablation"
	TargetAxis     = "target"
	HorizonAxis    = "horizon"
	// Full is the value on the AblationAxis of the pipeline as it is written.
	Full = "full"
)

// Plan is a checked config.
type Plan struct {
	Settings
	// Config is the config with this run's overrides applied.
	Config *config.Node
	// Path is the config file, or empty if the config is built in.
	Path string
	// Overrides holds the changes made by --set and --ablate, as path=value.
	Overrides []string
	// Profile names the profiles that were applied, joined by "+".
	Profile string
	// Axes holds those of every experiment.
	Axes        []string
	Experiments []*Experiment
	Cells       []*Cell
	Questions   []Question
	// Tolerances holds each tolerance as written, by metric or under AnyMetric.
	Tolerances map[string]string
	Warnings   []string

	byValues map[string]*Cell
}

// Experiment is a matrix of cells. A config with no experiments has one with no name.
type Experiment struct {
	Name string
	// Axes holds the positions in Plan.Axes of the axes that it crosses.
	Axes []int
	// Targets holds its values on the TargetAxis, if its config lists several targets.
	// Horizons holds those on the HorizonAxis likewise.
	Targets, Horizons []string
	Cells             []*Cell
}

// Cell is one combination of the matrix.
type Cell struct {
	Index      int
	Experiment *Experiment
	// Values holds its value on each of Plan.Axes, or "" on one that it lacks.
	Values         []string
	Seed           int64
	Repeats, Folds int
	// Stages holds those that run, each after its inputs.
	Stages []*Stage
	// Optional is set if an ablation took a stage out. If the rest then cannot run,
	// that is a finding and not a failure.
	Optional bool
	// Needed says why the rest cannot run, where the config alone shows it.
	Needed error
}

// Trials returns the number of the cell's trials.
func (c *Cell) Trials() int {
	if c.Needed != nil {
		return 0
	}
	return c.Repeats * c.Folds
}

// Label names the cell in a message.
func (c *Cell) Label() string { return Label(c.Values) }

// Label joins a cell's values.
func Label(values []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" }), " / ")
}

// Stage returns the stage of that name, or nil.
func (c *Cell) Stage(name string) *Stage {
	if i := slices.IndexFunc(c.Stages, func(s *Stage) bool { return s.Name == name }); i >= 0 {
		return c.Stages[i]
	}
	return nil
}

// Trials returns the number of trials in all cells.
func (p *Plan) Trials() int {
	n := 0
	for _, c := range p.Cells {
		n += c.Trials()
	}
	return n
}

// Neighbour returns the cell that is c but for its value on one axis, or nil.
func (p *Plan) Neighbour(c *Cell, axis int, value string) *Cell {
	values := slices.Clone(c.Values)
	values[axis] = value
	return p.byValues[cellKey(values)]
}

func cellKey(values []string) string { return strings.Join(values, "\x00") }

// Files lists the data files that the cells read, each with a stage that reads it.
func (p *Plan) Files() (files []stage.File, readers []*Stage) {
	seen := map[stage.File]bool{}
	for _, c := range p.Cells {
		for _, s := range c.Stages {
			for _, f := range s.Files {
				if !seen[f] {
					seen[f], files, readers = true, append(files, f), append(readers, s)
				}
			}
		}
	}
	return files, readers
}

// Stage is a stage of one Cell.
type Stage struct {
	*Declared
	// Index is its position in the cell.
	Index int
	// From holds the stages that it reads, past any that are skipped.
	From []*Stage
	// Inputs holds the stages that made that data: From, past any reporters.
	Inputs []*Stage
	// Split is the splitter that it is, or that is upstream of it, or nil.
	Split *Stage
	// Downstream holds the postprocessors that follow a learner, in order.
	Downstream []*Stage
}

// FittingStep returns the stage's Step, with the Postprocessors that it has in this cell.
func (s *Stage) FittingStep() stage.Step {
	step := s.Step
	for _, postprocessor := range s.Downstream {
		step.Postprocessors = append(step.Postprocessors, postprocessor.Step)
	}
	return step
}

// Upstream returns the stages that lead to s, and then s, in the cell's order.
func (s *Stage) Upstream() []*Stage {
	all, seen := []*Stage{s}, map[*Stage]bool{s: true}
	for i := 0; i < len(all); i++ {
		for _, from := range all[i].From {
			if !seen[from] {
				seen[from], all = true, append(all, from)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Stage) int { return a.Index - b.Index })
	return all
}

// History returns the stage at which a learner's stage.History starts, and the
// steps from there to s, leaving out both.
func (s *Stage) History() (start *Stage, steps []stage.Step) {
	start = s.Inputs[0]
	for ; start != s.Split && start.Kind != stage.KindCombiner && len(start.Inputs) == 1; start = start.Inputs[0] {
		if !start.Predicts() { // It leaves the dataset as it is.
			steps = append(steps, start.Step)
		}
	}
	slices.Reverse(steps)
	return start, steps
}

// Predicts reports whether the stage is a learner or a postprocessor.
func (s *Stage) Predicts() bool {
	return s.Kind == stage.KindLearner || s.Kind == stage.KindPostprocessor
}

// IsIllustrator reports whether the stage is a stage.Illustrator.
func (s *Stage) IsIllustrator() bool {
	_, ok := s.Options.(stage.Illustrator)
	return ok
}

// NearestLearner returns the closest learner upstream of s or, if there is none, the
// closest stage that has no single input.
func (s *Stage) NearestLearner() *Stage {
	learner := s.Inputs[0]
	for learner.Kind != stage.KindLearner && len(learner.Inputs) == 1 {
		learner = learner.Inputs[0]
	}
	return learner
}
