package plan

import (
	"errors"
	"slices"
	"strconv"

	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

// Ablate is the `ablate` block.
type Ablate struct {
	Always   bool                     `opt:"always" doc:"Ablate in every run. --ablate sets this."`
	Stages   []string                 `opt:"stages" doc:"The stages to leave out, each in turn. By default, every stage before a learner that changes features or balances rows, and every one after it that changes predictions."`
	Features config.Map[[]string]     `opt:"features" doc:"Named groups of columns to leave out, along with the features derived from them."`
	Options  config.Map[*config.Node] `opt:"options" doc:"Named sets of overrides to try."`
}

// Ablated reports whether a cell is a variation that an ablation made.
func (p *Plan) Ablated(c *Cell) bool {
	return p.Ablate.Always && c.Values[slices.Index(p.Axes, AblationAxis)] != Full
}

// buildVariants returns a cell of the matrix and, in an ablation, its variations.
func (b *builder) buildVariants(root, final *config.Node, values []string) []*Cell {
	full, err := b.buildCell(root, final, values)
	b.addError(err)
	cells, spec := []*Cell{full}, b.plan.Ablate
	if !spec.Always || err != nil {
		return cells
	}
	axisIndex := slices.Index(b.plan.Axes, AblationAxis)
	values[axisIndex] = Full
	if !slices.ContainsFunc(full.Stages, func(s *Stage) bool { return s.Kind == stage.KindLearner }) {
		return cells
	}
	// Variants are not drawn, and a plot of a column that one lacks must not stop it.
	var skipPlots []config.Override
	for _, s := range full.Stages {
		if s.IsIllustrator() {
			skipPlots = append(skipPlots, s.newSkipOverride())
		}
	}
	addVariant := func(name string, overrides []config.Override) (*Cell, error) {
		if slices.ContainsFunc(cells, func(c *Cell) bool { return c.Values[axisIndex] == name }) {
			b.addError(root.Get("ablate").Errorf("ablate: two variants would be called %q; rename one", name))
		}
		own := slices.Clone(values)
		own[axisIndex] = name
		c, err := b.buildCell(b.applyOverrides(root, slices.Concat(skipPlots, overrides), cellKeys), final, own)
		cells = append(cells, c)
		return c, err
	}
	for _, s := range full.Stages {
		if slices.Contains(spec.Stages, s.Name) || spec.Stages == nil && full.isAblatedByDefault(s) {
			c, err := addVariant("without "+s.Name, []config.Override{s.newSkipOverride()})
			c.Optional, c.Needed = true, err
			if err != nil {
				c.Stages = nil // They are only half connected.
			}
		}
	}
	for _, group := range spec.Features {
		c, _ := addVariant("without "+group.Key, nil) // It is the full cell, which has no error.
		b.addError(c.omitFeatures(group.Value, root.Get("ablate").Get("features").Get(group.Key)))
	}
	for _, change := range spec.Options {
		overrides, err := config.Overrides(change.Value)
		_, cellErr := addVariant(change.Key, overrides)
		b.addError(errors.Join(err, cellErr))
	}
	return cells
}

func (s *Stage) newSkipOverride() config.Override {
	return config.Override{Path: s.Name + ".skip", Value: config.Text("true"), Pos: s.node.Pos}
}

// isAblatedByDefault reports whether an ablation leaves s out by default.
func (c *Cell) isAblatedByDefault(s *Stage) bool {
	if s.Kind == stage.KindPostprocessor {
		return true
	}
	if _, ok := s.Options.(stage.Structural); ok || s.Kind != stage.KindFitter && s.Kind != stage.KindResampler && s.Kind != stage.KindTransform {
		return false
	}
	return slices.ContainsFunc(c.Stages, func(learner *Stage) bool {
		return learner.Kind == stage.KindLearner && slices.Contains(learner.Upstream(), s)
	})
}

func (b *builder) checkAblations() {
	p := b.plan
	names := p.Stages.Names()
	for i, name := range p.Ablate.Stages {
		if !slices.Contains(names, name) {
			b.addError(p.Config.Locate("", stage.Errorf("ablate.stages."+strconv.Itoa(i), "there is no stage %q%s", name, suggest.Hint(name, names))))
		}
	}
	for _, change := range p.Ablate.Options {
		overrides, err := config.Overrides(change.Value)
		b.addError(err)
		b.applyOverrides(p.Config, overrides, cellKeys)
	}
	if p.Ablate.Always && len(b.errs) == 0 && !slices.ContainsFunc(p.Cells, p.Ablated) {
		b.addError(p.Stages.Errorf("there is nothing to ablate: no optional stage precedes a learner; name features or options under `ablate:`"))
	}
}

// omitFeatures takes features away before every stage that learns, since a derive or
// columns stage between two of them can bring one back.
func (c *Cell) omitFeatures(columns []string, axisIndex *config.Node) error {
	d := &Declared{
		Step: stage.Step{Name: "ablate", Options: &featureOmission{columns}},
		Use:  "ablate",
		node: (&config.Node{Kind: config.Mapping, Pos: axisIndex.Pos}).With("features", axisIndex),
	}
	d.deriveProperties()
	var stages []*Stage
	for _, s := range c.Stages {
		if stage.Learns(s.Options) {
			before := &Stage{Declared: d, Index: s.Index, From: s.From}
			stages, s.From = append(stages, before), []*Stage{before}
		}
		stages = append(stages, s)
	}
	c.Stages = stages
	return c.linkStages()
}

// featureOmission is the Transform that ablates a group of features.
type featureOmission struct {
	Features []string `cbor:"Features" opt:"features"`
}

func init() { stage.RegisterFitted[featureOmission]("ablate") }

// Traits implements stage.TraitsProvider.
func (*featureOmission) Traits() stage.Traits {
	return stage.Traits{Deterministic: true, RowIndependent: true, ReadsTarget: true}
}

func (o *featureOmission) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	names, err := stage.Columns(d, "features", o.Features)
	if err != nil {
		return nil, err
	}
	named := func(name string) bool { return slices.Contains(names, name) }
	kept := slices.DeleteFunc(slices.Clone(d.Features), func(f string) bool {
		return named(f) || slices.ContainsFunc(d.Sources[f], named)
	})
	if len(kept) == len(d.Features) {
		return d, nil
	}
	return d.WithFeatures(kept), nil
}

func (*featureOmission) Narrow(required []string) (stage.Transform, []string) { return nil, required }
