package reshape

import (
	"cmp"
	"errors"
	"slices"

	"assay/internal/set"
	"assay/runner/stage"
	"assay/table"
)

// This file holds how roles and lineage pass through join and concat.

// combineRoles gives out, which has the inputs' columns, their roles, lineage and
// marks. A column is a feature if it is one in every input that has it.
func combineRoles(out *table.Dataset, names []string, inputs []*table.Dataset) (*table.Dataset, error) {
	roles, others := table.Roles{Dropped: out.Dropped}, out.Dropped
	for i, input := range inputs {
		if input.Forecast != nil {
			return nil, stage.Errorf("from", "%s is already a forecast; combine the tables first, and put the forecast stage after this one", names[i])
		}
		roles.Known, out.References = set.Union(roles.Known, input.Known...), slices.Concat(out.References, input.References)
	}
	out.Sources, out.Offsets.BySource = map[string][]string{}, map[string]map[string]table.Extent{}
	var errs []error
	for i, d := range inputs {
		for _, role := range []struct {
			name   string
			merged *string
			given  string
		}{{"target", &roles.Target, d.Target}, {"id", &roles.ID, d.ID}, {"group", &roles.Group, d.Group}, {"order", &roles.Order, d.Order}, {"weight", &roles.Weight, d.Weight}} {
			*role.merged = cmp.Or(*role.merged, role.given)
			if role.given != "" && role.given != *role.merged {
				errs = append(errs, stage.Errorf("", "the %s is %q in %s but %q in an input before it; give the role in one input only, or afterwards in a columns stage",
					role.name, role.given, names[i], *role.merged))
			}
		}
		if d.TaskStated && roles.TaskStated && d.Task != roles.Task {
			errs = append(errs, stage.Errorf("", "the task is %s in %s but %s in an input before it", d.Task, names[i], roles.Task))
		} else if d.TaskStated {
			roles.Task, roles.TaskStated = d.Task, true
		}
		if roles.Labels == nil {
			roles.Labels = d.Labels
		}
		roles.Named, roles.Dropped = set.Union(roles.Named, d.Named...), set.Union(roles.Dropped, d.Dropped...)
		others = set.Union(others, set.Difference(d.Names(), d.Features...)...)
		for name, sources := range d.Sources {
			out.Sources[name] = set.Union(out.Sources[name], sources...)
		}
		mergeOffsets(&out.Offsets, d.Offsets)
		out = out.WithLeaks(d.Leaks...)
		out.Synthetic = out.Synthetic || d.Synthetic
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if roles.Named != nil {
		roles.Named = set.Difference(roles.Named, others...)
	}
	out = out.WithRoles(roles)
	out.Features = set.Difference(out.Names(), others...)
	return out.With(), nil // With takes the target's relatives out again.
}

// mergeOffsets widens merged to cover the offsets of another input.
func mergeOffsets(merged *table.Offsets, input table.Offsets) {
	if input.HasMixedOrders || len(merged.BySource) > 0 && len(input.BySource) > 0 && merged.Order != input.Order {
		merged.HasMixedOrders = true
	}
	merged.Order = cmp.Or(merged.Order, input.Order)
	for name, extents := range input.BySource {
		if merged.BySource[name] == nil {
			merged.BySource[name] = map[string]table.Extent{}
		}
		for source, extent := range extents {
			if previous, ok := merged.BySource[name][source]; ok {
				extent = extent.Union(previous)
			}
			merged.BySource[name][source] = extent
		}
	}
}
