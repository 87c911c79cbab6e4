package explain

import (
	"slices"

	"assay/runner/stage"
	"assay/table"
)

// Grouping changes how columns form inputs.
type Grouping struct {
	// SeparateDerived makes each column that was derived before the split an input of its own.
	SeparateDerived bool
	// Groups maps a column to the name of the group that it joins.
	Groups map[string]string
}

// inputResolver finds the input that a column belongs to.
type inputResolver struct {
	Grouping
	// data is the pipeline's input, and prepared is the output of its contextual transforms.
	data, prepared *table.Dataset
	contextual     []stage.Saved[stage.Transform]
	dataColumns    map[string]*table.Column
}

func newInputResolver(data, prepared *table.Dataset, contextual []stage.Saved[stage.Transform], grouping Grouping) *inputResolver {
	r := &inputResolver{grouping, data, prepared, contextual, make(map[string]*table.Column, len(data.Columns))}
	for _, c := range data.Columns {
		r.dataColumns[c.Name] = c
	}
	return r
}

func (r *inputResolver) mayBeFeature(name string) bool {
	return r.dataColumns[name] == nil || slices.Contains(r.data.Features, name)
}

// resolveInput returns the input of a column of prepared.
func (r *inputResolver) resolveInput(c *table.Column) Input {
	name, readsOtherRows := c.Name, r.prepared.Offsets.Extent(c.Name) != table.Extent{}
	if origin := r.findContextualOrigin(c.Name); origin != "" {
		name = origin
	}
	lineage := []string{c.Name, name}
	for !r.SeparateDerived {
		parent := findOnlyParent(r.data, name)
		if parent == "" || slices.Contains(lineage, parent) {
			break
		}
		readsOtherRows = readsOtherRows || r.data.Offsets.Extent(name) != table.Extent{}
		name, lineage = parent, append(lineage, parent)
	}
	for _, member := range lineage {
		if group, ok := r.Groups[member]; ok {
			return Input{Name: group}
		}
	}
	input := Input{name, r.dataColumns[name], c != r.dataColumns[lineage[1]]}
	if input.Column == nil || readsOtherRows { // The row's own value says little about a lag.
		input.Column, input.DependsOnContext = c, false
	}
	return input
}

// findContextualOrigin returns the one column of data that the contextual transforms make a column from, if there is one.
func (r *inputResolver) findContextualOrigin(name string) string {
	_, sources := stage.PruneTransforms(r.contextual, []string{name})
	if sources == nil {
		return findOnlyParent(r.prepared, name)
	}
	if len(sources) > 1 {
		sources = slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return source == r.data.Group || source == r.data.Order })
	}
	if len(sources) != 1 {
		return ""
	}
	return sources[0]
}

// findOnlyParent returns the one column that a column was computed from, if there is one.
// The group, and the order along which a window runs, do not count.
func findOnlyParent(d *table.Dataset, name string) string {
	sources, isWindow := d.Sources[name], d.Offsets.Extent(name) != table.Extent{}
	if slices.Contains(sources, name) { // It replaced a column of the same name.
		return ""
	}
	parents := slices.DeleteFunc(slices.Clone(sources), func(source string) bool {
		isAncestor := slices.ContainsFunc(sources, func(other string) bool { return other != source && slices.Contains(d.Sources[other], source) })
		return isAncestor || len(sources) > 1 && (source == d.Group || isWindow && source == d.Order)
	})
	if len(parents) != 1 {
		return ""
	}
	return parents[0]
}
