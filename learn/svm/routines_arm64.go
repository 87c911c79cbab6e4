//go:build !purego

package svm

// listSupportedRoutines needs no detection, since every arm64 CPU has NEON.
func listSupportedRoutines() []routines {
	neon := portable
	neon.name, neon.distances, neon.exps, neon.accumulate, neon.smo = "NEON", distancesNEON, expsNEON, accumulateNEON, smoNEON
	return []routines{neon, portable}
}
