package plan

import (
	"errors"
	"slices"
	"strings"

	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/stage"
)

// buildCell builds the pipeline of a config that has had a cell's overrides applied.
// final lists the stages that are required, or is nil for all.
func (b *builder) buildCell(root, final *config.Node, values []string) (*Cell, error) {
	c := &Cell{Values: values, Folds: 1}
	var own Settings
	// The other keys are the same for every cell, and have been decoded once.
	if err := stage.Parts().Decode(root.Only(cellKeys...), &own, ""); err != nil {
		return c, err
	}
	c.Seed, c.Repeats = own.Seed, own.Repeats
	stages := own.Stages
	if stages.Kind != config.Mapping || len(stages.Keys) == 0 || len(stages.Keys) > MaxStages {
		return c, stages.Errorf("stages: expected 1 to %d named stages, each on a line such as `score: {use: evaluate}`", MaxStages)
	}
	w := pipelineBuilder{index: map[string]int{}}
	for i, key := range stages.Keys {
		if stages.Items[i].Kind != config.Null {
			d := b.declareStage(key.Text, stages.Items[i])
			w.index[d.Name], w.all, w.errs = len(w.all), append(w.all, d), append(w.errs, d.err)
		}
	}
	w.resolveInputs()
	required := w.listRequired(final)
	if err := errors.Join(w.errs...); err != nil {
		return c, err
	}
	for _, i := range required {
		w.buildStage(i)
	}
	c.Stages = w.ordered
	if len(c.Stages) == 0 && errors.Join(w.errs...) == nil {
		return c, stages.Errorf("every stage is skipped")
	}
	if err := errors.Join(w.errs...); err != nil {
		return c, err
	}
	return c, c.linkStages()
}

// pipelineBuilder turns the stages of one cell into a graph.
type pipelineBuilder struct {
	all   []*Declared
	index map[string]int
	from  [][]int
	// built holds each visited stage, or what a skipped one passes on.
	built   map[int]*Stage
	path    []int
	ordered []*Stage
	errs    []error
}

func (w *pipelineBuilder) listNames() []string {
	names := make([]string, len(w.all))
	for i, d := range w.all {
		names[i] = d.Name
	}
	return names
}

// resolveInputs resolves each `from`.
func (w *pipelineBuilder) resolveInputs() {
	w.from, w.built = make([][]int, len(w.all)), map[int]*Stage{}
	for i, d := range w.all {
		for _, name := range d.wiring.From {
			if j, ok := w.index[name]; ok {
				w.from[i] = append(w.from[i], j)
			} else {
				w.errs = append(w.errs, d.errorf("from", "there is no stage %q%s", name, suggest.Hint(name, w.listNames())))
			}
		}
		var err error
		switch n := len(d.wiring.From); {
		case d.err != nil:
		case d.Kind == stage.KindSource:
			if n > 0 {
				err = d.errorf("from", "%s brings data in, and reads no stage", d.Use)
			}
		case d.Kind == stage.KindCombiner:
			if n < 2 {
				err = d.errorf("from", "%s needs two or more stages, as in from: [a, b]", d.Use)
			}
		case n > 1:
			err = d.errorf("from", "%s reads one stage; combine these first, with join or concat", d.Use)
		case n == 0 && i == 0:
			err = d.errorf("", "the first stage has nothing to read; start with one that brings data in, such as load")
		case n == 0:
			w.from[i] = []int{i - 1}
		}
		w.errs = append(w.errs, err)
	}
}

func (w *pipelineBuilder) listRequired(final *config.Node) []int {
	var required []int
	if final == nil {
		for i := range w.all {
			required = append(required, i)
		}
		return required
	}
	items := final.Items
	if final.Kind == config.Scalar {
		items = []*config.Node{final}
	}
	for _, item := range items {
		if i, ok := w.index[item.Text]; ok {
			required = append(required, i)
		} else {
			w.errs = append(w.errs, item.Errorf("final: there is no stage %q%s", item.Text, suggest.Hint(item.Text, w.listNames())))
		}
	}
	slices.Sort(required)
	return required
}

// buildStage builds a stage after its inputs. It returns nil if there is no data there.
func (w *pipelineBuilder) buildStage(i int) *Stage {
	if s, ok := w.built[i]; ok {
		return s
	}
	d := w.all[i]
	if at := slices.Index(w.path, i); at >= 0 {
		var names []string
		for _, j := range append(slices.Clone(w.path[at:]), i) {
			names = append(names, w.all[j].Name)
		}
		w.errs = append(w.errs, d.errorf("from", "the stages form a cycle: %s", strings.Join(names, " reads ")))
		return nil
	}
	w.path = append(w.path, i)
	s, before := &Stage{Declared: d}, len(w.errs)
	for _, j := range w.from[i] {
		from := w.buildStage(j)
		if d.wiring.Skip {
			s = from
			break
		}
		s.From = append(s.From, from)
		if from == nil && len(w.errs) == before && w.all[j].wiring.Skip {
			w.errs = append(w.errs, d.errorf("from", "it reads %s, which is skipped and has no input to pass on", w.all[j].Name))
		}
	}
	if !d.wiring.Skip {
		w.ordered = append(w.ordered, s)
	} else if d.Kind == stage.KindSource {
		s = nil
	}
	w.path, w.built[i] = w.path[:len(w.path)-1], s
	return s
}

// linkStages fills in what follows from each stage's From, and applies the rules.
func (c *Cell) linkStages() error {
	var errs []error
	for i, s := range c.Stages {
		s.Index, s.Inputs, s.Split, s.Downstream = i, nil, nil, nil
		for _, from := range s.From {
			if from.Kind == stage.KindReporter {
				from = from.Inputs[0]
			}
			s.Inputs = append(s.Inputs, from)
			if from.Split != nil {
				s.Split = from.Split
			}
		}
		if s.Kind == stage.KindSplitter || s.Kind == stage.KindCombiner {
			errs = append(errs, c.assignSplit(s))
		}
		errs = append(errs, s.attachPostprocessor())
	}
	for _, s := range c.Stages {
		errs = append(errs, s.checkLeak(), s.checkJudge(), s.checkTuner(), s.Locate(s.CheckActiveLearners()))
	}
	return errors.Join(errs...)
}
