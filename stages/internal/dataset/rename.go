package dataset

import (
	"cmp"
	"slices"

	"assay/table"
)

// Rename renames columns, in the roles and the lineage too.
func Rename(d *table.Dataset, names map[string]string) *table.Dataset {
	renameOne := func(name string) string { return cmp.Or(names[name], name) }
	renameAll := func(list []string) []string {
		list = slices.Clone(list)
		for i, name := range list {
			list[i] = renameOne(name)
		}
		return list
	}
	out := d.Clone()
	out.Columns, out.Sources = make([]*table.Column, len(d.Columns)), make(map[string][]string, len(d.Sources))
	for j, c := range d.Columns {
		out.Columns[j] = c.Renamed(renameOne(c.Name))
	}
	for name, sources := range d.Sources {
		out.Sources[renameOne(name)] = renameAll(sources)
	}
	out.Offsets = table.Offsets{Order: renameOne(d.Offsets.Order), HasMixedOrders: d.Offsets.HasMixedOrders, BySource: map[string]map[string]table.Extent{}}
	for name, extents := range d.Offsets.BySource {
		renamed := make(map[string]table.Extent, len(extents))
		for source, extent := range extents {
			renamed[renameOne(source)] = extent
		}
		out.Offsets.BySource[renameOne(name)] = renamed
	}
	out.Target, out.ID, out.Group, out.Order = renameOne(d.Target), renameOne(d.ID), renameOne(d.Group), renameOne(d.Order)
	out.Weight = renameOne(d.Weight)
	out.Features, out.Named, out.Dropped = renameAll(d.Features), renameAll(d.Named), renameAll(d.Dropped)
	return out
}
