package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

const (
	shapRows      = 64
	rowValuesSize = shapRows * 8
	rowCasesSize  = 3 * 8
	// caseVectors is the number of vectors of four rows that share a load of rowCases.
	caseVectors = 2
)

func compareKeys() {
	declareKernel("compareKeys", "(keys *[64]int32, threshold, shift int32) uint64")
	keys, mask := asm.LoadParam("keys"), newZeroGP()
	threshold := broadcastGP(Load(Param("threshold"), GP32()))
	shift := broadcastGP(Load(Param("shift"), GP32()))
	VPADDD(shift, threshold, threshold)
	for i := shapRows/lanes - 1; i >= 0; i-- {
		isGreater, bits := YMM(), GP64()
		VPADDD(offsetMem(keys, i*slotSize), shift, isGreater)
		VPCMPGTD(threshold, isGreater, isGreater)
		VMOVMSKPS(isGreater, bits.As32())
		SHLQ(U8(lanes), mask)
		ORQ(bits, mask)
	}
	Store(mask, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// emitCaseLoops emits a loop over the rows, caseVectors vectors at a time. emitRows receives
// the rows' byte offset, and a function that emits the loop over the quadrature points. Its
// body receives the byte offset within a []rowValues, and each vector's selected cases.
func emitCaseLoops(casesParam string, emitRows func(rowOffset Register, emitPoints func(body func(offset Register, cases [caseVectors]VecVirtual)))) {
	shifts := GLOBL(casesParam+"Shifts", RODATA|NOPTR)
	for lane := range 4 {
		DATA(8*lane, U64(63-lane))
	}
	before, after, toSignBit := YMM(), YMM(), YMM()
	VPBROADCASTQ(asm.ResolveParam("before"), before)
	VPBROADCASTQ(asm.ResolveParam("after"), after)
	VMOVDQU(shifts, toSignBit)
	rowOffset, end := newZeroGP(), GP64()
	MOVQ(U32(rowValuesSize), end)
	emitLoop("rows_loop", rowOffset, end, caseVectors*32, func() {
		var masks [caseVectors][2]VecVirtual
		for i := range masks {
			for j, bits := range []VecVirtual{before, after} {
				masks[i][j] = YMM()
				VPSLLVQ(toSignBit, bits, masks[i][j])
				VPSRLQ(U8(4), bits, bits)
			}
		}
		emitRows(rowOffset, func(body func(Register, [caseVectors]VecVirtual)) {
			offset := GP64()
			MOVQ(rowOffset, offset)
			emitSliceLoop(casesParam, rowCasesSize, func(pointer Register) {
				passes, failsHere, failedBefore := YMM(), YMM(), YMM()
				VBROADCASTSD(offsetMem(pointer, 0), passes)
				VBROADCASTSD(offsetMem(pointer, 8), failsHere)
				VBROADCASTSD(offsetMem(pointer, 16), failedBefore)
				var cases [caseVectors]VecVirtual
				for i := range cases {
					cases[i] = YMM()
					VBLENDVPD(masks[i][0], failsHere, failedBefore, cases[i])
					VBLENDVPD(masks[i][1], passes, cases[i], cases[i])
				}
				body(offset, cases)
				ADDQ(U32(rowValuesSize), offset)
			})
		})
	})
	VZEROUPPER()
	RET()
}

func multiplyCases() {
	declareKernel("multiplyCases", "(out, products []rowValues, ratios []rowCases, before, after uint64)")
	out, products := asm.LoadBase("out"), asm.LoadBase("products")
	emitCaseLoops("ratios", func(_ Register, emitPoints func(func(Register, [caseVectors]VecVirtual))) {
		emitPoints(func(offset Register, ratios [caseVectors]VecVirtual) {
			for i, ratio := range ratios {
				VMULPD(indexMem(products, offset, 1).Offset(32*i), ratio, ratio)
				VMOVUPD(ratio, indexMem(out, offset, 1).Offset(32*i))
			}
		})
	})
}

func accumulateCases() {
	declareKernel("accumulateCases", "(values *rowValues, sums, terms []rowValues, coefficients []rowCases, scale float64, before, after uint64)")
	values, sums, terms, scale := asm.LoadParam("values"), asm.LoadBase("sums"), asm.LoadBase("terms"), YMM()
	VBROADCASTSD(asm.ResolveParam("scale"), scale)
	emitCaseLoops("coefficients", func(rowOffset Register, emitPoints func(func(Register, [caseVectors]VecVirtual))) {
		var totals [caseVectors]VecVirtual
		for i := range totals {
			totals[i] = YMM()
			VMOVUPD(indexMem(values, rowOffset, 1).Offset(32*i), totals[i])
		}
		emitPoints(func(offset Register, coefficients [caseVectors]VecVirtual) {
			for i, coefficient := range coefficients {
				term, sum := YMM(), indexMem(sums, offset, 1).Offset(32*i)
				VMULPD(indexMem(terms, offset, 1).Offset(32*i), scale, term)
				VMULPD(term, coefficient, coefficient)
				VADDPD(coefficient, totals[i], totals[i])
				VADDPD(sum, term, term)
				VMOVUPD(term, sum)
			}
		})
		for i, total := range totals {
			VMOVUPD(total, indexMem(values, rowOffset, 1).Offset(32*i))
		}
	})
}
