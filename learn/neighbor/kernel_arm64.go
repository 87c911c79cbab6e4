package neighbor

// vectorKernels needs no detection, since every arm64 CPU has NEON. It has no masked load, which
// measureAVX2 needs. Its treeAdvantageDepth is an estimate, between AVX2's and the portable one.
func vectorKernels() []kernel {
	return []kernel{{"NEON", 16, screenNEON, roundNEON, squaredDistance, 9}}
}
