package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

const (
	valuesSignature = "(draw *thresholdDraw, out [][8]float32, samples []sample, values []float32, width int"
	// valueLookahead is lower than lookahead, since an iteration prefetches a whole cache line.
	valueLookahead = 16

	// The layout of a term.
	termLenOffset   = 8
	termStartOffset = 24
	termSize        = 32

	oneBits              = 0x3f800000
	positiveInfinityBits = 0x7f800000
	negativeInfinityBits = 0xff800000
)

// emitThresholdDraw emits the body of gatherValues, given the code that loads a row's
// values. It prefetches from the columns at prefetchStarts.
func emitThresholdDraw(prefetchStarts []Register, loadRow func(row Register) VecVirtual) {
	out, lo, hi := asm.LoadBase("out"), newConstantYMM(positiveInfinityBits), newConstantYMM(negativeInfinityBits)
	emitSliceLoop("samples", 8, func(sample Register) {
		later := computeRowOffset(sample, valueLookahead)
		for _, start := range prefetchStarts {
			PREFETCHT0(indexMem(start, later, 4))
		}
		v := loadRow(computeRowOffset(sample, 0))
		VMOVUPS(v, offsetMem(out, 0))
		VMINPS(lo, v, lo) // If v is NaN, the result is the other operand.
		VMAXPS(hi, v, hi)
		ADDQ(U8(slotSize), out)
	})
	draw, state, shifted := asm.LoadParam("draw"), YMM(), YMM()
	VMOVDQU(offsetMem(draw, 0), state)
	VPSLLD(U8(13), state, shifted)
	VPXOR(shifted, state, state)
	VPSRLD(U8(17), state, shifted)
	VPXOR(shifted, state, state)
	VPSLLD(U8(5), state, shifted)
	VPXOR(shifted, state, state)
	VMOVDQU(state, offsetMem(draw, 0))

	one, uniform, threshold, isInRange := newConstantYMM(oneBits), YMM(), YMM(), YMM()
	VPSRLD(U8(9), state, uniform)
	VPOR(one, uniform, uniform)
	VSUBPS(one, uniform, uniform)
	VSUBPS(lo, hi, threshold)
	VMULPS(uniform, threshold, threshold)
	VADDPS(lo, threshold, threshold)
	VCMPPS(U8(less), hi, threshold, isInRange)
	VBLENDVPS(isInRange, threshold, lo, threshold)
	VCMPPS(U8(less), hi, lo, isInRange)
	VBLENDVPS(isInRange, threshold, newConstantYMM(negativeInfinityBits), threshold)
	VMOVUPS(threshold, offsetMem(draw, slotSize))
	VZEROUPPER()
	RET()
}

func gatherValues() {
	declareKernel("gatherValues", valuesSignature+", columns *[8]int)")
	values, columns := asm.LoadBase("values"), asm.LoadParam("columns")
	var starts [lanes]Register
	for lane := range starts {
		starts[lane] = GP64()
		MOVQ(offsetMem(columns, 8*lane), starts[lane])
		LEAQ(indexMem(values, starts[lane], 4), starts[lane])
	}
	emitThresholdDraw(starts[:lanes/2], func(row Register) VecVirtual {
		v := YMM()
		VBROADCASTSS(indexMem(starts[0], row, 4), v)
		for lane := 1; lane < lanes; lane++ {
			value := YMM()
			VBROADCASTSS(indexMem(starts[lane], row, 4), value)
			VBLENDPS(U8(1<<lane), value, v, v)
		}
		return v
	})
}

func loadValues() {
	declareKernel("loadValues", valuesSignature+")")
	values := asm.LoadBase("values")
	emitThresholdDraw([]Register{values}, func(row Register) VecVirtual {
		v := YMM()
		VMOVUPS(indexMem(values, row, 4), v)
		return v
	})
}

func sumLeftValues() {
	declareKernel("sumLeftValues", "(tables []sumTable, terms []term, values [][8]float32, thresholds *[8]float32, missingRight bool)")
	table, values, thresholds := asm.LoadBase("tables"), asm.LoadBase("values"), YMM()
	VMOVUPS(offsetMem(asm.LoadParam("thresholds"), 0), thresholds)
	term := asm.LoadBase("terms")
	termsEnd := computeEnd(term, asm.LoadLength("terms"), termSize)
	emitTerms := func(name string, predicate uint8) {
		emitLoop(name+"_terms", term, termsEnd, termSize, func() {
			sample, count, start, sum := GP64(), GP64(), GP64(), newZeroYMM()
			MOVQ(offsetMem(term, 0), sample)
			MOVQ(offsetMem(term, termLenOffset), count)
			MOVQ(offsetMem(term, termStartOffset), start)
			value := computeEnd(values, start, slotSize)
			emitLoop(name+"_samples", sample, computeEnd(sample, count, 8), 8, func() {
				isLeft, amount := YMM(), YMM()
				VMOVUPS(offsetMem(value, 0), isLeft)
				VBROADCASTSS(offsetMem(sample, 4), amount)
				VCMPPS(U8(predicate), thresholds, isLeft, isLeft)
				VANDPS(isLeft, amount, amount)
				VADDPS(amount, sum, sum)
				ADDQ(U8(slotSize), value)
			})
			VMOVUPS(sum, offsetMem(table, 0))
			ADDQ(U32(tableSize), table)
		})
		VZEROUPPER()
		RET()
	}
	CMPB(asm.ResolveParam("missingRight"), U8(0))
	JNE(LabelRef("missing_right"))
	emitTerms("left", notGreater)
	Label("missing_right")
	emitTerms("right", lessOrEqual)
}
