// Package set treats lists of names as sets.
package set

import (
	"math/bits"
	"slices"
)

// Of returns a map that is true for each of names.
func Of(names []string) map[string]bool {
	in := make(map[string]bool, len(names))
	for _, name := range names {
		in[name] = true
	}
	return in
}

// Union returns names, followed by those of more that it lacks. It never writes to
// the array behind names.
func Union(names []string, more ...string) []string {
	names, in := slices.Clip(names), Of(names)
	for _, name := range more {
		if !in[name] {
			names, in[name] = append(names, name), true
		}
	}
	return names
}

// Difference returns a copy of names, never nil, that has none of others.
func Difference(names []string, others ...string) []string {
	out := make(map[string]bool, len(others))
	for _, name := range others {
		out[name] = true
	}
	return slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return out[name] })
}

// Intersection returns the names that are also in others.
func Intersection(names, others []string) []string {
	return Difference(names, Difference(names, others...)...)
}

// HasDuplicateHashes reports whether two of the hashes, whose bits are uniform, are equal.
// Open addressing makes it several times faster than a map.
func HasDuplicateHashes(hashes []uint64) bool {
	slots := make([]uint32, 1<<bits.Len(uint(3*len(hashes)/2))) // Each holds an index of hashes, plus 1.
	mask := uint64(len(slots) - 1)
	for i, hash := range hashes {
		slot := hash & mask
		for ; slots[slot] != 0; slot = (slot + 1) & mask {
			if hashes[slots[slot]-1] == hash {
				return true
			}
		}
		slots[slot] = uint32(i + 1)
	}
	return false
}
