package plan

import (
	"slices"

	"assay/runner/config"
	"assay/runner/stage"
)

// findOptionLists visits each matching option of a stage that lists several values.
func findOptionLists(root *config.Node, matches func(config.Field) bool, visit func(stageName string, f config.Field, list *config.Node)) {
	stages := root.Get("stages")
	for _, name := range stages.Names() {
		use := stages.Get(name).Get("use")
		if use == nil {
			continue
		}
		def, isRegistered := stage.Lookup(use.Text)
		if !isRegistered {
			continue
		}
		for _, f := range config.Fields(def.Type) {
			if list := stages.Get(name).Get(f.Name); matches(f) && list != nil && list.Kind == config.List && len(list.Items) > 1 {
				visit(name, f, list)
			}
		}
	}
}

// buildTargetAxis returns the axis that gives each listed target its own cells, if root lists several.
func (b *builder) buildTargetAxis(root *config.Node) []axis {
	var targets axis
	listsTargets := func(f config.Field) bool { return f.OthersOption() != "" }
	findOptionLists(root, listsTargets, func(stageName string, f config.Field, list *config.Node) {
		path, othersPath := stageName+"."+f.Name, stageName+"."+f.OthersOption()
		if targets.key == nil {
			targets = b.newListAxis(TargetAxis, list)
		}
		if !slices.EqualFunc(list.Items, targets.levels, func(item *config.Node, l level) bool { return item.String() == l.name }) {
			b.addError(list.Errorf("%s: %s differs from the list of targets at %s", path, list, targets.key.Pos))
			return
		}
		for i, item := range list.Items {
			others := &config.Node{Kind: config.List, Pos: list.Pos, Items: slices.Delete(slices.Clone(list.Items), i, i+1)}
			targets.levels[i].overrides = append(targets.levels[i].overrides,
				config.Override{Path: path, Value: item, Pos: list.Pos}, config.Override{Path: othersPath, Value: others, Pos: list.Pos})
		}
	})
	if targets.key == nil {
		return nil
	}
	return []axis{targets}
}

// ListModelCells returns the cells whose models share a file with that of c, since they differ
// at most in their target and horizon, and the axis values that they share.
func (p *Plan) ListModelCells(c *Cell) (cells []*Cell, values []string) {
	cells, values = []*Cell{c}, slices.Clone(c.Values)
	expand := func(name string, levels []string) {
		if levels == nil {
			return
		}
		var expanded []*Cell
		axis := slices.Index(p.Axes, name)
		for _, cell := range cells {
			for _, level := range levels {
				if other := p.Neighbour(cell, axis, level); other != nil {
					expanded = append(expanded, other)
				}
			}
		}
		cells, values[axis] = expanded, ""
	}
	expand(TargetAxis, c.Experiment.Targets)
	expand(HorizonAxis, c.Experiment.Horizons)
	return cells, values
}

// newListAxis returns an axis with a level for each item of list, and no overrides yet.
func (b *builder) newListAxis(name string, list *config.Node) axis {
	a := axis{key: &config.Node{Kind: config.Scalar, Text: name, Pos: list.Pos}}
	a.levels = b.parseLevels(a.key, list)
	for i := range a.levels {
		a.levels[i].overrides = nil
	}
	return a
}

// listLevelNames returns the names of the levels of axes, or nil.
func listLevelNames(axes []axis) (names []string) {
	for _, a := range axes {
		for _, l := range a.levels {
			names = append(names, l.name)
		}
	}
	return names
}
