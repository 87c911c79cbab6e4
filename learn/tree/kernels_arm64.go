package tree

// detectVectorKernels needs no detection, since every arm64 CPU has NEON.
func detectVectorKernels() []kernelSet {
	return []kernelSet{{
		advanceCursorsNEON,
		gatherCodesNEON, sumPairwiseNEON, accumulateBinsNEON, computePrefixSumsNEON, maskCutsNEON, scoreCutsNEON, partitionSamplesNEON,
		gatherValuesNEON, loadValuesNEON, sumLeftValuesNEON,
		compareKeysNEON, multiplyCasesNEON, accumulateCasesNEON,
		interleaveCodesNEON, accumulateHistogramNEON, subtractHistogramNEON, scanHistogramNEON, partitionRowsNEON, applyLeafRulesNEON,
	}}
}
