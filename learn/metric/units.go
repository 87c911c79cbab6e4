package metric

import (
	"math"
	"slices"

	"assay/learn"
)

// UnitKind says which test rows are taken to be independent of each other.
type UnitKind string

// The kinds of unit.
const (
	RowUnits   UnitKind = "rows"
	GroupUnits UnitKind = "groups"
	// BlockUnits are consecutive intervals of an order. Neighbours may be dependent.
	BlockUnits UnitKind = "blocks"
)

// maxUnitCount bounds the cost of a jackknife. More units would narrow an interval by 2% at most.
const maxUnitCount = 64

// Units assigns rows to resampling units.
//
// A row has an integer key, and its unit is key >> Shift, for the least Shift that
// leaves at most maxUnitCount units. So the units of different trials merge by shifting
// to the coarser scale, and a row is in the same unit in every fold and repeat.
type Units struct {
	Kind  UnitKind `cbor:"Kind"`
	Shift int      `cbor:"Shift"`
	// Keys holds the shifted key of each unit, in ascending order.
	Keys []int64 `cbor:"Keys"`
	// Index holds each row's index in Keys.
	Index []uint8 `cbor:"Index"`
}

// NewUnorderedUnits puts rows with equal ids into one unit.
func NewUnorderedUnits(kind UnitKind, ids []uint64) Units {
	return newUnits(kind, 0, len(ids), func(i int) int64 { return int64(learn.Mix(ids[i])) })
}

// NewBlockUnits divides rows into intervals of order, whose length is a power of two.
// A row whose order is not finite counts as 0.
func NewBlockUnits(order []float64) Units {
	value := func(i int) float64 {
		if math.IsNaN(order[i]) || math.IsInf(order[i], 0) {
			return 0
		}
		return order[i]
	}
	largest := math.SmallestNonzeroFloat64
	for i := range order {
		largest = max(largest, math.Abs(value(i)))
	}
	const mantissaBits = 52
	shift := math.Ilogb(largest) - mantissaBits
	return newUnits(BlockUnits, shift, len(order), func(i int) int64 { return int64(math.Floor(math.Ldexp(value(i), -shift))) })
}

// newUnits calls keyOf for keys that are already shifted by shift.
func newUnits(kind UnitKind, shift, rowCount int, keyOf func(i int) int64) Units {
	u := Units{Kind: kind, Shift: shift, Keys: make([]int64, 0, min(rowCount, maxUnitCount+1)), Index: make([]uint8, rowCount)}
	for i := range rowCount {
		u.insertKey(keyOf(i), shift)
	}
	for i := range rowCount {
		u.Index[i] = u.findKey(keyOf(i), shift)
	}
	return u
}

// insertKey adds a key that is already shifted by shift, which is at most u.Shift.
func (u *Units) insertKey(key int64, shift int) {
	key >>= u.Shift - shift
	if i, found := slices.BinarySearch(u.Keys, key); !found {
		u.Keys = slices.Insert(u.Keys, i, key)
	}
	for len(u.Keys) > maxUnitCount {
		u.Shift++
		for i := range u.Keys {
			u.Keys[i] >>= 1
		}
		u.Keys = slices.Compact(u.Keys)
	}
}

func (u *Units) findKey(key int64, shift int) uint8 {
	i, _ := slices.BinarySearch(u.Keys, key>>(u.Shift-shift))
	return uint8(i)
}

// Equal reports whether u and other have the same units. It ignores Index.
func (u *Units) Equal(other *Units) bool {
	return u.Kind == other.Kind && u.Shift == other.Shift && slices.Equal(u.Keys, other.Keys)
}
