//go:build !purego

package vec

// detectKernelSets needs no detection, since every arm64 CPU has NEON.
func detectKernelSets() []*kernelSet {
	neon := newPortableKernels(8)
	neon.name = "NEON"
	neon.tiles = [...]tileKernel{addTileNEON, subtractTileNEON, solveTileNEON, squaredTileNEON, manhattanTileNEON}
	neon.exp, neon.logistic, neon.tanh = expNEON, logisticNEON, tanhNEON
	neon.dot, neon.addScaled, neon.maskByPositive, neon.adam = dotNEON, addScaledNEON, maskByPositiveNEON, adamNEON
	neon.transpose, neon.rotate = transposeNEON, rotateNEON
	neon.findRange, neon.standardize, neon.sumDeviations, neon.scale = findRangeNEON, standardizeNEON, sumDeviationsNEON, scaleNEON
	return []*kernelSet{neon}
}
