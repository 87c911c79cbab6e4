//go:build !purego

package vec

import (
	"golang.org/x/sys/cpu"
)

// detectKernelSets lists the vector kernels that this CPU supports, fastest first.
func detectKernelSets() []*kernelSet {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := kernelSet{
		name: "AVX2", panelWidth: 8,
		tiles: [...]tileKernel{addTileAVX2, subtractTileAVX2, solveTileAVX2, squaredTileAVX2, manhattanTileAVX2},
		exp:   expAVX2, logistic: logisticAVX2, tanh: tanhAVX2,
		dot: dotAVX2, addScaled: addScaledAVX2, maskByPositive: maskByPositiveAVX2, adam: adamAVX2, transpose: transposeAVX2,
		rotate: rotateAVX2, findRange: findRangeAVX2, standardize: standardizeAVX2, sumDeviations: sumDeviationsAVX2, scale: scaleAVX2,
	}
	if !cpu.X86.HasAVX512F {
		return []*kernelSet{&avx2}
	}
	avx512 := avx2
	avx512.name, avx512.panelWidth = "AVX512", 16
	avx512.tiles = [...]tileKernel{addTileAVX512, subtractTileAVX512, solveTileAVX512, squaredTileAVX512, manhattanTileAVX512}
	avx512.exp, avx512.logistic, avx512.tanh = expAVX512, logisticAVX512, tanhAVX512
	return []*kernelSet{&avx512, &avx2}
}
