package tree

import "golang.org/x/sys/cpu"

//go:generate go run -C ../../tools ./tree -pkg tree -out ../learn/tree/vector_amd64.s -stubs ../learn/tree/vector_amd64.go
//go:generate go run -C ../../tools ./neon ../learn/tree/vector_amd64.s

func detectVectorKernels() []kernelSet {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 {
		return nil
	}
	avx2 := kernelSet{
		advanceCursorsAVX2,
		gatherCodesAVX2, sumPairwiseAVX2, accumulateBinsAVX2, computePrefixSumsAVX2, maskCutsAVX2, scoreCutsAVX2, partitionSamplesAVX2,
		gatherValuesAVX2, loadValuesAVX2, sumLeftValuesAVX2,
		compareKeysAVX2, multiplyCasesAVX2, accumulateCasesAVX2,
		interleaveCodesAVX2, accumulateHistogramAVX2, subtractHistogramAVX2, scanHistogramAVX2, partitionRowsAVX2, applyLeafRulesAVX2,
	}
	if !cpu.X86.HasAVX512F {
		return []kernelSet{avx2}
	}
	avx512 := avx2
	avx512.sumPairwise, avx512.scoreCuts = sumPairwiseAVX512, scoreCutsAVX512
	return []kernelSet{avx2, avx512}
}
