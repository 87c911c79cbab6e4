package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// emitMeasure gives each of squaredDistance's four partial sums a lane, so wider vectors
// would be of no use.
func emitMeasure() {
	// A mask for n columns starts n places before the zeros.
	masks := build.GLOBL("tailMasks", build.RODATA|build.NOPTR)
	for i, mask := range []int64{-1, -1, -1, -1, 0, 0, 0, 0} {
		build.DATA(8*i, operand.I64(mask))
	}

	build.TEXT("measureAVX2", build.NOSPLIT, "func(a, b []float64) float64")
	build.Pragma("noescape")
	build.Doc("measureAVX2 is the measure of a kernel.")
	a, b := addressOf(build.Load(build.Param("a").Base(), build.GP64())), addressOf(build.Load(build.Param("b").Base(), build.GP64()))
	tail, whole, j := build.Load(build.Param("a").Len(), build.GP64()), build.GP64(), build.GP64()
	sums, d, other, mask := build.YMM(), build.YMM(), build.YMM(), build.YMM()
	add := func(b operand.Op) {
		build.VSUBPD(b, d, d)
		build.VMULPD(d, d, d)
		build.VADDPD(d, sums, sums)
	}
	build.MOVQ(tail, whole)
	build.ANDQ(operand.I8(-4), whole)
	build.VXORPD(sums, sums, sums)
	build.XORQ(j, j)
	build.JMP(operand.LabelRef("check"))

	build.Label("four")
	build.VMOVUPD(a.Idx(j, 8), d)
	add(b.Idx(j, 8))
	build.ADDQ(operand.U8(4), j)
	build.Label("check")
	build.CMPQ(j, whole)
	build.JL(operand.LabelRef("four"))

	table := build.GP64()
	build.LEAQ(masks.Offset(4*8), table)
	build.SUBQ(tail, whole)
	build.VMOVDQU(addressOf(table).Idx(whole, 8), mask)
	build.VMASKMOVPD(a.Idx(j, 8), mask, d)
	build.VMASKMOVPD(b.Idx(j, 8), mask, other)
	add(other)

	sum := build.XMM()
	build.VHADDPD(sums, sums, sums)
	build.VEXTRACTF128(operand.U8(1), sums, sum)
	build.VADDSD(sums.AsX(), sum, sum)
	build.VZEROUPPER()
	build.Store(sum, build.ReturnIndex(0))
	build.RET()
}
