package learn

import "math"

// Hash folds v into the running hash h of a row. 0 and -0 are alike, as are all NaNs.
func Hash(h uint64, v float64) uint64 {
	switch {
	case math.IsNaN(v):
		h++
	case v != 0:
		h += math.Float64bits(v)
	}
	return Mix(h)
}

// Mix is one step of SplitMix64. Seeds and generated data depend on its exact bits.
func Mix(h uint64) uint64 {
	h += 0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}
