package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

const (
	sumPairwiseSignature = "(table *sumTable, cuts, codes [][8]int32, samples []sample)"
	scoreCutsSignature   = "(best *laneMaxima, weights, targets []sumTable, means []float32, slotCount int, total float32)"
)

// loadColumnAddresses returns the address of the first code in each drawn column.
func loadColumnAddresses() (starts [lanes]Register) {
	codes, columns := asm.LoadBase("codes"), asm.LoadParam("columns")
	for lane := range starts {
		starts[lane] = GP64()
		MOVQ(offsetMem(columns, 8*lane), starts[lane])
		ADDQ(codes, starts[lane])
	}
	return starts
}

// computeRowOffset returns how far from the first row's codes are those of the sample that
// is ahead samples later.
func computeRowOffset(sample Register, ahead int) Register {
	row := GP64()
	MOVL(offsetMem(sample, 8*ahead), row.As32())
	IMULQ(asm.ResolveParam("width"), row)
	return row
}

// resolveParam returns a parameter in memory, for loops that are short of registers.

func gatherCodes() {
	declareKernel("gatherCodes", "(out [][8]int32, samples []sample, codes []uint8, width int, columns *[8]int)")
	starts, out := loadColumnAddresses(), asm.LoadBase("out")
	emitSliceLoop("samples", 8, func(sample Register) {
		row, v := computeRowOffset(sample, 0), YMM()
		VPXOR(v, v, v)
		for lane, start := range starts {
			VPINSRB(U8(lane), indexMem(start, row, 1), v.AsX(), v.AsX())
		}
		VPMOVZXBD(v.AsX(), v)
		VMOVDQU(v, offsetMem(out, 0))
		ADDQ(U8(slotSize), out)
	})
	VZEROUPPER()
	RET()
}

func sumPairwise() {
	declareKernel("sumPairwise", sumPairwiseSignature)
	const unroll = 4
	out, cut := asm.LoadParam("table"), asm.LoadBase("cuts")
	emitLoop("cuts_loop", cut, computeEnd(cut, asm.LoadLength("cuts"), slotSize), unroll*slotSize, func() {
		var cuts, sums [unroll]VecVirtual
		for i := range cuts {
			cuts[i], sums[i] = YMM(), newZeroYMM()
			VMOVDQU(offsetMem(cut, i*slotSize), cuts[i])
		}
		own := asm.LoadBase("codes")
		emitSliceLoop("samples", 8, func(sample Register) {
			codes, amount := YMM(), YMM()
			VMOVDQU(offsetMem(own, 0), codes)
			VBROADCASTSS(offsetMem(sample, 4), amount)
			for i := range cuts {
				right := YMM()
				VPCMPGTD(cuts[i], codes, right)
				VPANDN(amount, right, right)
				VADDPS(right, sums[i], sums[i])
			}
			ADDQ(U8(slotSize), own)
		})
		for i, sum := range sums {
			VMOVUPS(sum, offsetMem(out, i*slotSize))
		}
		ADDQ(U32(unroll*slotSize), out)
	})
	VZEROUPPER()
	RET()
}

func accumulateBins() {
	declareKernel("accumulateBins", "(table *sumTable, samples []sample, codes []uint8, width int, columns *[8]int, count int)")
	starts, p := loadColumnAddresses(), asm.LoadParam("table")
	emitSliceLoop("samples", 8, func(sample Register) {
		later := computeRowOffset(sample, lookahead)
		PREFETCHT0(indexMem(starts[0], later, 1))
		PREFETCHT0(indexMem(starts[1], later, 1))
		row, amount := computeRowOffset(sample, 0), XMM()
		VMOVSS(offsetMem(sample, 4), amount)
		for lane, start := range starts {
			if lane > 0 && lane%2 == 0 {
				CMPQ(asm.ResolveParam("count"), U8(lane))
				JLE(LabelRef("next"))
			}
			code, sum := GP64(), XMM()
			MOVBLZX(indexMem(start, row, 1), code.As32())
			SHLL(U8(5), code.As32())
			cell := indexMem(p, code, 1).Offset(4 * lane)
			VADDSS(cell, amount, sum)
			VMOVSS(sum, cell)
		}
		Label("next")
	})
	RET()
}

// computePrefixSums takes the tables in turn for a few slots each, so that their chains of sums
// overlap.
func computePrefixSums() {
	declareKernel("computePrefixSums", "(tables []sumTable, slotCount int)")
	const unroll = 8
	first := asm.LoadBase("tables")
	end, tablesEnd := computeEnd(first, asm.LoadParam("slotCount"), slotSize), computeEnd(first, asm.LoadLength("tables"), tableSize)
	step := func(name string, carry bool) {
		p := GP64()
		MOVQ(first, p)
		emitLoop(name, p, tablesEnd, tableSize, func() {
			sum := newZeroYMM()
			if carry {
				VMOVUPS(offsetMem(p, -slotSize), sum)
			}
			for i := range unroll {
				VADDPS(offsetMem(p, i*slotSize), sum, sum)
				VMOVUPS(sum, offsetMem(p, i*slotSize))
			}
		})
	}
	step("start_loop", false)
	ADDQ(U32(unroll*slotSize), first)
	emitLoop("slots_loop", first, end, unroll*slotSize, func() { step("tables_loop", true) })
	VZEROUPPER()
	RET()
}

// scoreSlots returns the weights on the left and the sums of squares, for two vectors
// of slots that are width bytes apart.
func scoreSlots(weights, weightsEnd, targets Register, vector, newZero func() VecVirtual, width int) (left, squares [2]VecVirtual) {
	left, squares = [2]VecVirtual{newZero(), newZero()}, [2]VecVirtual{newZero(), newZero()}
	p := GP64()
	MOVQ(weights, p)
	emitLoop("weights_loop", p, weightsEnd, tableSize, func() {
		for i := range left {
			VADDPS(offsetMem(p, i*width), left[i], left[i])
		}
	})
	MOVQ(targets, p)
	emitSliceLoop("means", 4, func(pointer Register) {
		mean := vector()
		VBROADCASTSS(offsetMem(pointer, 0), mean)
		for i := range left {
			d := vector()
			VMULPS(mean, left[i], d)
			VSUBPS(offsetMem(p, i*width), d, d)
			VMULPS(d, d, d)
			VADDPS(d, squares[i], squares[i])
		}
		ADDQ(U32(tableSize), p)
	})
	return left, squares
}

// scoreCuts scores two slots at a time, which halves the cost of its inner loops. An odd
// last slot's neighbour is scored too, but ignored.
func scoreCuts() {
	declareKernel("scoreCuts", scoreCutsSignature)
	total, none, c := broadcastParam("total"), newZeroYMM(), newArgmax()
	weights, targets := asm.LoadBase("weights"), asm.LoadBase("targets")
	end, weightsEnd := computeEnd(weights, asm.LoadParam("slotCount"), slotSize), computeEnd(weights, asm.LoadLength("weights"), tableSize)
	emitLoop("slots_loop", weights, end, 2*slotSize, func() {
		left, squares := scoreSlots(weights, weightsEnd, targets, YMM, newZeroYMM, slotSize)
		for i := range left {
			if i > 0 {
				p := GP64()
				LEAQ(offsetMem(weights, slotSize), p)
				CMPQ(p, end)
				JAE(LabelRef("slots_loop_done"))
			}
			both := YMM()
			VSUBPS(left[i], total, both)
			VMULPS(left[i], both, both)
			VDIVPS(both, squares[i], squares[i])
			VCMPPS(U8(greater), none, both, both)
			c.update(squares[i], both)
		}
		ADDQ(U8(2*slotSize), targets)
		ADDQ(U8(2*slotSize), weightsEnd)
	})
	storeMaxima(c.gain, c.slot)
}

func partitionSamples() {
	declareKernel("partitionSamples", "(samples, left, right []sample, codes []uint8, width, bin int) (size int, weight float32, gap uint32)")
	left, right, codes, past := asm.LoadBase("left"), asm.LoadBase("right"), asm.LoadBase("codes"), asm.LoadParam("bin")
	lefts, rights, gap, weight := newZeroGP(), newZeroGP(), GP32(), XMM()
	INCQ(past)
	MOVL(I32(-1), gap)
	VXORPS(weight, weight, weight)
	emitSliceLoop("samples", 8, func(sample Register) {
		both, code, mask, amount := GP64(), GP64(), GP64(), XMM()
		PREFETCHT0(indexMem(codes, computeRowOffset(sample, lookahead), 1))
		MOVQ(offsetMem(sample, 0), both)
		MOVBLZX(indexMem(codes, computeRowOffset(sample, 0), 1), code.As32())
		MOVQ(both, indexMem(left, lefts, 8))
		MOVQ(both, indexMem(right, rights, 8))
		SUBQ(past, code)
		MOVQ(code, mask)
		SARQ(U8(63), mask) // All ones for the left.
		SUBQ(mask, lefts)
		LEAQ(indexMem(rights, mask, 1).Offset(1), rights)
		CMPL(code.As32(), gap)
		CMOVLCS(code.As32(), gap)
		SHRQ(U8(32), both)
		NOTQ(mask)
		ANDQ(mask, both)
		VMOVD(both.As32(), amount)
		VADDSS(amount, weight, weight)
	})
	Store(lefts, Return("size"))
	Store(weight, Return("weight"))
	Store(gap, Return("gap"))
	RET()
}

func maskCuts() {
	declareKernel("maskCuts", "(weights [][8]float32, counts *sumTable, minCount, maxCount float32)")
	counts, minCount, maxCount := asm.LoadParam("counts"), broadcastParam("minCount"), broadcastParam("maxCount")
	emitSliceLoop("weights", slotSize, func(weights Register) {
		tooFew, tooMany := YMM(), YMM()
		VCMPPS(U8(greater), offsetMem(counts, 0), minCount, tooFew)
		VCMPPS(U8(less), offsetMem(counts, 0), maxCount, tooMany)
		VORPS(tooFew, tooMany, tooMany)
		VORPS(offsetMem(weights, 0), tooMany, tooMany)
		VMOVUPS(tooMany, offsetMem(weights, 0))
		ADDQ(U8(slotSize), counts)
	})
	VZEROUPPER()
	RET()
}
