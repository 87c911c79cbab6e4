package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

// prefetchCodes starts to load the codes of a later row than the one at pointer.
func prefetchCodes(pointer, codes Register) {
	row := GP64()
	MOVL(offsetMem(pointer, 4*lookahead), row.As32())
	PREFETCHT0(indexMem(codes, row, lanes))
}

func accumulateHistogram() {
	declareKernel("accumulateHistogram", "(h *histogram, rows []uint32, pairs []gradientPair, codes []uint8)")
	h, pairs, codes := asm.LoadParam("h"), asm.LoadBase("pairs"), asm.LoadBase("codes")
	emitSliceLoop("rows", 4, func(pointer Register) {
		row, pair, all := GP64(), GP64(), GP64()
		prefetchCodes(pointer, codes)
		MOVL(offsetMem(pointer, 0), row.As32())
		MOVQ(offsetMem(pairs, 0), pair)
		ADDQ(U8(8), pairs)
		MOVQ(indexMem(codes, row, 8), all)
		for lane := range lanes {
			// A rotation and a mask turn a code into its bin's offset without a load.
			offset := GP64()
			RORXQ(U8((8*lane+58)%64), all, offset)
			ANDL(U32(255*binSize), offset.As32())
			ADDQ(pair, indexMem(h, offset, 1).Offset(8*lane))
		}
	})
	RET()
}

func subtractHistogram() {
	declareKernel("subtractHistogram", "(from, h [][8]gradientPair)")
	h := asm.LoadBase("h")
	emitSliceLoop("from", binSize, func(from Register) {
		for _, offset := range []int{0, binSize / 2} {
			v := YMM()
			VMOVDQU(offsetMem(from, offset), v)
			VPSUBQ(offsetMem(h, offset), v, v)
			VMOVDQU(v, offsetMem(from, offset))
		}
		ADDQ(U8(binSize), h)
	})
	VZEROUPPER()
	RET()
}

func scanHistogram() {
	declareKernel("scanHistogram", "(best *laneMaxima, h [][8]gradientPair, sum int64, lambda float32, minHessian int32)")
	sum, below := GP64(), Load(Param("minHessian"), GP32())
	Load(Param("sum"), sum)
	DECL(below)
	floor, seconds := broadcastGP(below), broadcastGP(sum.As32())
	SHRQ(U8(32), sum)
	firsts, lambda, c := broadcastGP(sum.As32()), broadcastParam("lambda"), newArgmax()
	gl, hl := newZeroYMM(), newZeroYMM()
	computeLeafGain := func(g, h VecVirtual) VecVirtual {
		top, bottom := YMM(), YMM()
		VCVTDQ2PS(g, top)
		VCVTDQ2PS(h, bottom)
		VMULPS(top, top, top)
		VADDPS(lambda, bottom, bottom)
		VDIVPS(bottom, top, top)
		return top
	}
	emitSliceLoop("h", binSize, func(bin Register) {
		low, g, h := YMM(), YMM(), YMM()
		VMOVUPS(offsetMem(bin, 0), low)
		VSHUFPS(U8(0xdd), offsetMem(bin, binSize/2), low, g)
		VSHUFPS(U8(0x88), offsetMem(bin, binSize/2), low, h)
		VPADDD(g, gl, gl)
		VPADDD(h, hl, hl)
		VPSUBD(gl, firsts, g)
		VPSUBD(hl, seconds, h)
		gain, valid := computeLeafGain(g, h), YMM()
		VPMINSD(hl, h, valid)
		VPCMPGTD(floor, valid, valid)
		VADDPS(computeLeafGain(gl, hl), gain, gain)
		c.update(gain, valid)
	})
	// The shuffles left the columns in the order 0 1 4 5 2 3 6 7.
	VPERMQ(U8(0xd8), c.gain, c.gain)
	VPERMQ(U8(0xd8), c.slot, c.slot)
	storeMaxima(c.gain, c.slot)
}

func partitionRows() {
	declareKernel("partitionRows", "(rows, right []uint32, codes []uint8, width, bin int, offset uint8) int")
	left, right, codes, width, bin := asm.LoadBase("rows"), asm.LoadBase("right"), asm.LoadBase("codes"), asm.LoadParam("width"), asm.LoadParam("bin")
	offset, leftCount, rightCount := Load(Param("offset"), GP32()), newZeroGP(), newZeroGP()
	emitSliceLoop("rows", 4, func(pointer Register) {
		row, code := GP64(), GP64()
		MOVL(offsetMem(pointer, 0), row.As32())
		MOVL(row.As32(), indexMem(left, leftCount, 4))
		MOVL(row.As32(), indexMem(right, rightCount, 4))
		IMULQ(width, row)
		MOVBLZX(indexMem(codes, row, 1), code.As32())
		SUBL(offset, code.As32()) // Code 0 wraps round to a value above every bin.
		CMPQ(bin, code)
		SBBQ(code, code) // All ones for the right.
		SUBQ(code, rightCount)
		LEAQ(indexMem(leftCount, code, 1).Offset(1), leftCount)
	})
	Store(leftCount, ReturnIndex(0))
	RET()
}

func interleaveCodes() {
	declareKernel("interleaveCodes", "(strip []uint8, rows []uint32, codes []uint8, columns *[8]int)")
	starts, out := loadColumnAddresses(), asm.LoadBase("strip")
	emitSliceLoop("rows", 4, func(pointer Register) {
		row, v := GP64(), XMM()
		MOVL(offsetMem(pointer, 0), row.As32())
		VPXOR(v, v, v)
		for lane, start := range starts {
			VPINSRB(U8(lane), indexMem(start, row, 1), v, v)
		}
		VMOVQ(v, offsetMem(out, 0))
		ADDQ(U8(lanes), out)
	})
	RET()
}

// The layout of a leafRule.
const (
	ruleBinOffset = 4 + iota
	ruleCodeOffset
	ruleFromOffset
	ruleToOffset
	ruleSize
)

// applyLeafRules keeps several vectors of leaves in registers while it applies all rules.
func applyLeafRules() {
	declareKernel("applyLeafRules", "(leaves []uint8, rules []leafRule, codes []uint8, stride int)")
	const vectorSize = 32
	pointer, codes, stride := asm.LoadBase("leaves"), asm.LoadBase("codes"), asm.LoadParam("stride")
	end, signBits := computeEnd(pointer, asm.LoadLength("leaves"), 1), newConstantYMM(0x80808080)
	emitPass := func(name string, vectorCount int) {
		lastStart := GP64()
		LEAQ(offsetMem(end, 1-vectorCount*vectorSize), lastStart)
		emitLoop(name, pointer, lastStart, vectorCount*vectorSize, func() {
			leaves := make([]VecVirtual, vectorCount)
			for i := range leaves {
				leaves[i] = newZeroYMM()
			}
			rule := asm.LoadBase("rules")
			emitLoop(name+"_rules", rule, computeEnd(rule, asm.LoadLength("rules"), ruleSize), ruleSize, func() {
				column, bin, offset, from, to := GP64(), YMM(), YMM(), YMM(), YMM()
				MOVL(offsetMem(rule, 0), column.As32())
				IMULQ(stride, column)
				ADDQ(codes, column)
				VPBROADCASTB(offsetMem(rule, ruleBinOffset), bin)
				VPBROADCASTB(offsetMem(rule, ruleCodeOffset), offset)
				VPBROADCASTB(offsetMem(rule, ruleFromOffset), from)
				VPBROADCASTB(offsetMem(rule, ruleToOffset), to)
				VPXOR(signBits, bin, bin) // AVX2 compares only signed bytes.
				VPSUBB(offset, signBits, offset)
				for i, leaf := range leaves {
					isRight, isInLeaf := YMM(), YMM()
					VPADDB(offsetMem(column, i*vectorSize), offset, isRight)
					VPCMPGTB(bin, isRight, isRight)
					VPCMPEQB(from, leaf, isInLeaf)
					VPAND(isInLeaf, isRight, isRight)
					VPBLENDVB(isRight, to, leaf, leaf)
				}
			})
			for i, leaf := range leaves {
				VMOVDQU(leaf, offsetMem(pointer, i*vectorSize))
			}
			ADDQ(U32(vectorCount*vectorSize), codes)
		})
	}
	emitPass("wide_loop", 8)
	emitPass("narrow_loop", 1)
	VZEROUPPER()
	RET()
}
