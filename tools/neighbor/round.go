package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// emitRound serves both instruction sets: it waits on memory, not on arithmetic.
func emitRound() {
	build.TEXT("roundAVX2", build.NOSPLIT, "func(lines []int32, width int, row, centre, ahead []float64, scale float64) (norm float64, squares int32)")
	build.Pragma("noescape")
	build.Doc("roundAVX2 is the round of a kernel.")
	base := func(name string) operand.Mem { return addressOf(build.Load(build.Param(name).Base(), build.GP64())) }
	lines, row, centre, ahead := base("lines"), base("row"), base("centre"), base("ahead")
	width, columns := build.Load(build.Param("width"), build.GP64()), build.Load(build.Param("row").Len(), build.GP64())
	scale, norm, squares, j := build.YMM(), build.YMM(), build.XMM(), build.GP64()
	build.VBROADCASTSD(build.Load(build.Param("scale"), build.XMM()), scale)
	build.VXORPD(norm, norm, norm)
	build.VPXOR(squares, squares, squares)
	build.XORQ(j, j)
	build.JMP(operand.LabelRef("check"))

	build.Label("four")
	steps, rounded := build.YMM(), build.XMM()
	build.PREFETCHT0(ahead.Idx(j, 8))
	build.VMOVUPD(row.Idx(j, 8), steps)
	build.VSUBPD(centre.Idx(j, 8), steps, steps)
	build.VMULPD(scale, steps, steps)
	build.VCVTPD2DQY(steps, rounded)
	build.VMULPD(steps, steps, steps)
	build.VADDPD(steps, norm, norm)
	build.VPACKSSDW(rounded, rounded, rounded)
	build.VMOVD(rounded, lines)
	build.VPEXTRD(operand.U8(1), rounded, lines.Idx(width, word))
	build.VPMADDWD(rounded, rounded, rounded)
	build.VPADDD(rounded, squares, squares)
	build.LEAQ(lines.Idx(width, 2*word), lines.Base)
	build.ADDQ(operand.U8(4), j)
	build.Label("check")
	build.CMPQ(j, columns)
	build.JL(operand.LabelRef("four"))

	sum, total := build.XMM(), build.GP32()
	build.VEXTRACTF128(operand.U8(1), norm, sum)
	build.VADDPD(norm.AsX(), sum, sum)
	build.VHADDPD(sum, sum, sum)
	build.VPHADDD(squares, squares, squares)
	build.VMOVD(squares, total)
	build.VZEROUPPER()
	build.Store(sum, build.Return("norm"))
	build.Store(total, build.Return("squares"))
	build.RET()
}
