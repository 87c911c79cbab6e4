package table

import "math"

// integerMap maps integers to indices. It keeps the keys from 0 to 255, which class codes
// nearly always are, in an array, since hashing a float takes ten times as long.
type integerMap struct {
	// small holds each index plus 1, or 0 for an absent key.
	small [math.MaxUint8 + 1]int32
	large map[float64]int
}

func (m *integerMap) get(key float64) (index int, ok bool) {
	if small := uint8(int64(key)); float64(small) == key {
		return int(m.small[small] - 1), m.small[small] > 0
	}
	index, ok = m.large[key]
	return index, ok
}

func (m *integerMap) set(key float64, index int) {
	if small := uint8(int64(key)); float64(small) == key {
		m.small[small] = int32(index + 1)
		return
	}
	if m.large == nil {
		m.large = map[float64]int{}
	}
	m.large[key] = index
}
