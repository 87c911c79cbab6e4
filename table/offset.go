package table

import "maps"

// Extent bounds the offsets, relative to a row, of the rows that its value was computed
// from. Offsets are differences in the order column, so seconds for dates, and are negative
// for earlier rows. The zero Extent is the row itself.
type Extent struct{ Earliest, Latest float64 }

// Union returns the smallest Extent that covers both.
func (e Extent) Union(other Extent) Extent {
	return Extent{min(e.Earliest, other.Earliest), max(e.Latest, other.Latest)}
}

// Offsets is the part of a Dataset's lineage that says which other rows a column reads.
type Offsets struct {
	// Order names the column along which the offsets are measured. If it is empty,
	// they are differences of Row.ID.
	Order string
	// HasMixedOrders is set if some offsets were measured along another column, and so do not add up.
	HasMixedOrders bool
	// BySource maps a column to the Extent of each of its sources. A column that reads only
	// its own row has no entry.
	BySource map[string]map[string]Extent
}

// Extent returns the Extent that covers every source of the named columns, and the row itself.
func (o Offsets) Extent(columns ...string) Extent {
	var total Extent
	for _, name := range columns {
		for _, extent := range o.BySource[name] {
			total = total.Union(extent)
		}
	}
	return total
}

// clone returns a copy in which record can be called.
func (o Offsets) clone() Offsets { return Offsets{o.Order, o.HasMixedOrders, maps.Clone(o.BySource)} }

// record composes c's own Extent with those of its inputs. sources must not include c yet.
func (o *Offsets) record(c Derived, sources map[string][]string) {
	shifted := c.Extent != Extent{}
	for _, input := range c.From {
		shifted = shifted || o.BySource[input] != nil
	}
	if !shifted {
		delete(o.BySource, c.Name)
		return
	}
	extents := map[string]Extent{}
	add := func(source string, inner Extent) {
		extent := Extent{c.Extent.Earliest + inner.Earliest, c.Extent.Latest + inner.Latest}
		if previous, ok := extents[source]; ok {
			extent = extent.Union(previous)
		}
		extents[source] = extent
	}
	for _, input := range c.From {
		// An input stands where its own sources do: a lag of the target is never its present value.
		var own Extent
		for i, source := range sources[input] {
			inner := o.BySource[input][source]
			add(source, inner)
			if i == 0 {
				own = inner
			}
			own = own.Union(inner)
		}
		add(input, own)
	}
	if o.BySource == nil {
		o.BySource = map[string]map[string]Extent{}
	}
	o.BySource[c.Name] = extents
}
