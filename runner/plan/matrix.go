package plan

import (
	"slices"

	"assay/runner/config"
)

// reservedAxes are the other columns of metrics.csv and summary.csv.
var reservedAxes = []string{
	ExperimentAxis, AblationAxis, "repeat", "fold", "stage", "metric", "value", "leak",
	"count", "mean", "sd", "best", "worst", "low", "high", "synthetic",
}

// cellKeys are the top-level keys that may differ between cells.
var cellKeys = []string{"stages", "seed", "repeats"}

type axis struct {
	key    *config.Node
	levels []level
}

type level struct {
	name      string
	overrides []config.Override
}

// parseAxes reads a matrix.
func (b *builder) parseAxes(matrix *config.Node) []axis {
	if matrix == nil {
		return nil
	}
	if matrix.Kind != config.Mapping {
		b.addError(matrix.Errorf("matrix: expected a mapping of axes, but found %s", matrix.Kind))
		return nil
	}
	var axes []axis
	for i, key := range matrix.Keys {
		if matrix.Items[i].Kind == config.Null {
			continue
		}
		if slices.Contains(reservedAxes, key.Text) || key.Text == "" {
			b.addError(key.Errorf("an axis cannot be called %q, since the result tables have such a column", key.Text))
		}
		a := axis{key, b.parseLevels(key, matrix.Items[i])}
		if len(a.levels) == 0 {
			b.addError(key.Errorf("the axis %q has no values", key.Text))
			continue
		}
		axes = append(axes, a)
	}
	return axes
}

func (b *builder) parseLevels(key, values *config.Node) []level {
	var levels []level
	seen := map[string]bool{}
	add := func(at *config.Node, l level) {
		if l.name == "" {
			b.addError(at.Errorf("a value of the axis %q has no name", key.Text))
		} else if seen[l.name] {
			b.addError(at.Errorf("the axis %q has the value %s twice", key.Text, l.name))
		}
		seen[l.name], levels = true, append(levels, l)
	}
	items := values.Items
	if values.Kind == config.Scalar {
		items = []*config.Node{values}
	}
	for i, item := range items {
		if values.Kind != config.Mapping {
			add(item, level{item.String(), []config.Override{{Path: key.Text, Value: item, Pos: key.Pos}}})
		} else if item.Kind != config.Null {
			overrides, err := config.Overrides(item)
			b.addError(err)
			add(values.Keys[i], level{values.Keys[i].Text, overrides})
		}
	}
	return levels
}

// checkDisjoint rejects axes that set one path, since their order would then decide.
func (b *builder) checkDisjoint(axes []axis) {
	paths := make([][]config.Override, len(axes))
	for i, a := range axes {
		seen := map[string]bool{}
		for _, l := range a.levels {
			for _, o := range l.overrides {
				if !seen[o.Path] {
					seen[o.Path], paths[i] = true, append(paths[i], o)
				}
			}
		}
		for j, other := range axes[:i] {
			if other.key.Text == a.key.Text {
				b.addError(a.key.Errorf("the axis %q is already in the config's own matrix, at %s", a.key.Text, other.key.Pos))
				continue
			}
			for _, o := range paths[i] {
				if k := slices.IndexFunc(paths[j], func(theirs config.Override) bool { return pathsOverlap(o, theirs) }); k >= 0 {
					b.addError(o.Errorf("the axis %q sets %s, and the axis %q sets %s at %s; only one axis may set a path",
						a.key.Text, o.Path, other.key.Text, paths[j][k].Path, paths[j][k].Pos))
				}
			}
		}
	}
}

// expandExperiments makes the experiments and their cells.
func (b *builder) expandExperiments() {
	p := b.plan
	specs := p.Settings.Experiments
	if len(specs) > MaxExperiments {
		b.addError(p.Config.Get("experiments").Errorf("a run may have at most %d experiments, got %d", MaxExperiments, len(specs)))
		return
	}
	if len(specs) > 0 {
		p.Axes = append(p.Axes, ExperimentAxis)
	} else {
		specs = config.Map[ExperimentSpec]{{}}
	}
	shared := b.parseAxes(p.Matrix)
	crossed := make([][]axis, len(specs))
	cells := 0.0
	for i, spec := range specs {
		e, at := &Experiment{Name: spec.Key}, p.Config
		overrides, _ := config.Overrides(spec.Value.Set) // expandMatrix reports any error.
		root := b.applyOverrides(p.Config, overrides, cellKeys)
		targetAxis, horizonAxis := b.buildTargetAxis(root), b.buildHorizonAxis(root)
		e.Targets, e.Horizons = listLevelNames(targetAxis), listLevelNames(horizonAxis)
		crossed[i] = slices.Concat(targetAxis, horizonAxis, mergeAxes(shared, b.parseAxes(spec.Value.Matrix)))
		for _, a := range crossed[i] {
			e.Axes, at = append(e.Axes, p.registerAxis(a.key.Text)), a.key
		}
		p.Experiments = append(p.Experiments, e)
		cells += countCombinations(crossed[i])
		if cells > MaxCells {
			b.addError(at.Errorf("a run may have at most %d cells, and this matrix makes %.0f or more", MaxCells, cells))
			return
		}
	}
	for i, e := range p.Experiments {
		if p.Ablate.Always {
			e.Axes = append(e.Axes, p.registerAxis(AblationAxis))
		}
		b.checkDisjoint(crossed[i])
		if !b.expandMatrix(e, specs[i].Value, crossed[i]) {
			return
		}
	}
	b.checkAblations()
}

// mergeAxes returns shared followed by own. An axis of own replaces a shared one of the same name.
func mergeAxes(shared, own []axis) []axis {
	merged := slices.Clone(shared)
	for _, a := range own {
		if i := slices.IndexFunc(shared, func(other axis) bool { return other.key.Text == a.key.Text }); i >= 0 {
			merged[i] = a
		} else {
			merged = append(merged, a)
		}
	}
	return merged
}

// registerAxis returns the position of an axis, and adds it if it is new.
func (p *Plan) registerAxis(name string) int {
	if !slices.Contains(p.Axes, name) {
		p.Axes = append(p.Axes, name)
	}
	return slices.Index(p.Axes, name)
}

// expandMatrix makes an experiment's cells, the last axis varying fastest. It reports
// whether to continue.
func (b *builder) expandMatrix(e *Experiment, spec ExperimentSpec, axes []axis) bool {
	p := b.plan
	own, err := config.Overrides(spec.Set)
	b.addError(err)
	base := b.applyOverrides(p.Config, own, cellKeys)
	if spec.Repeats > 0 {
		base = base.With("repeats", config.Number(float64(spec.Repeats)))
	}
	final := p.Config.Get("experiments").Get(e.Name).Get("final")
	for at := make([]int, len(axes)); ; {
		values, overrides := make([]string, len(p.Axes)), []config.Override{}
		shadowing := slices.Clone(own)
		if e.Name != "" {
			values[0] = e.Name
		}
		for i, a := range axes {
			level := a.levels[at[i]]
			values[e.Axes[i]], overrides = level.name, append(overrides, level.overrides...)
			if i >= min(len(e.Targets), 1)+min(len(e.Horizons), 1) { // Those axes expand a list, and do not undo it.
				shadowing = append(shadowing, level.overrides...)
			}
		}
		root := b.applyOverrides(base, overrides, cellKeys)
		for _, c := range b.buildVariants(root, final, values) {
			b.countShadowed(shadowing)
			if len(e.Cells) == 0 && !b.checkLimits(root, estimateMinTrials(c, axes, final == nil)) || !b.addCell(e, c, root) {
				return false
			}
		}
		i := len(at) - 1
		for ; i >= 0 && at[i] == len(axes[i].levels)-1; i-- {
			at[i] = 0
		}
		if i < 0 {
			return true
		}
		at[i]++
	}
}

func (b *builder) addCell(e *Experiment, c *Cell, root *config.Node) bool {
	p := b.plan
	c.Index, c.Experiment = len(p.Cells), e
	p.Cells, e.Cells, p.byValues[cellKey(c.Values)] = append(p.Cells, c), append(e.Cells, c), c
	b.trialCount, b.stepCount = b.trialCount+c.Trials(), b.stepCount+countSteps(root, max(c.Trials(), 1))
	return b.checkLimits(root, 0) && len(b.errs) < config.MaxErrors
}

// nameFileAxes writes each axis that lists files as named overrides. A result folder's
// config has its paths rebased, and its cells must keep their names.
func (b *builder) nameFileAxes() {
	p := b.plan
	named := func(parent *config.Node) *config.Node {
		for _, a := range b.parseAxes(parent.Get("matrix")) {
			if values := parent.Get("matrix").Get(a.key.Text); values.Kind == config.Mapping || !values.HasPath() {
				continue
			}
			levels := &config.Node{Kind: config.Mapping, Pos: a.key.Pos}
			for _, l := range a.levels {
				set := (&config.Node{Kind: config.Mapping, Pos: a.key.Pos}).With(a.key.Text, l.overrides[0].Value)
				levels.Keys, levels.Items = append(levels.Keys, config.Text(l.name)), append(levels.Items, set)
			}
			parent = parent.With("matrix", parent.Get("matrix").With(a.key.Text, levels))
		}
		return parent
	}
	p.Config = named(p.Config)
	for _, e := range p.Settings.Experiments {
		all := p.Config.Get("experiments")
		p.Config = p.Config.With("experiments", all.With(e.Key, named(all.Get(e.Key))))
	}
}
