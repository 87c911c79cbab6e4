//go:build !purego

package svm

import "golang.org/x/sys/cpu"

// listSupportedRoutines lists the routines that this CPU can run, the fastest first.
func listSupportedRoutines() []routines {
	var sets []routines
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		if cpu.X86.HasAVX512F {
			sets = append(sets, routines{"AVX-512", distancesAVX512, expsAVX512, accumulateAVX512, smoAVX512})
		}
		sets = append(sets, routines{"AVX2", distancesAVX2, expsAVX2, accumulateAVX2, smoAVX2})
	}
	return append(sets, portable)
}
