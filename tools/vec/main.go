// Command vec generates the vector kernels of learn/vec, once for each instruction
// set. learn/vec/portable.go defines each kernel, operation by operation.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

// isa is an instruction set. AVX512 uses nothing beyond AVX-512F.
type isa struct {
	name  string
	bytes int
}

var avx2, avx512 = isa{"AVX2", 32}, isa{"AVX512", 64}

func main() {
	build.ConstraintExpr("!purego")
	for _, v := range []isa{avx2, avx512} {
		v.emitTiles()
		v.emitExponentials()
	}
	// These are limited by memory bandwidth or division, so wider vectors gain nothing.
	avx2.emitDot()
	avx2.emitAddScaled()
	avx2.emitMaskByPositive()
	avx2.emitAdam()
	avx2.emitTranspose()
	avx2.emitRotate()
	avx2.emitFindRange()
	avx2.emitStandardize()
	avx2.emitSumDeviations()
	avx2.emitScale()
	build.Generate()
}

// laneCount is the number of float64 values in a vector.
func (v isa) laneCount() int { return v.bytes / 8 }

func (v isa) beginFunction(name, signature string) {
	build.TEXT(name+v.name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func (v isa) newVector() reg.VecVirtual {
	if v == avx512 {
		return build.ZMM()
	}
	return build.YMM()
}

func (v isa) loadVector(m operand.Mem) reg.VecVirtual {
	x := v.newVector()
	build.VMOVUPD(m, x)
	return x
}

func (v isa) broadcastScalar(m operand.Mem) reg.VecVirtual {
	x := v.newVector()
	build.VBROADCASTSD(m, x)
	return x
}

func (v isa) broadcastArgument(name string) reg.VecVirtual {
	return v.broadcastScalar(asm.ResolveParam(name))
}

// addressGlobal addresses element index of a learn/vec array of 8-byte values.
func addressGlobal(name string, index int) operand.Mem {
	return operand.NewDataAddr(operand.Symbol{Name: "·" + name}, 8*index)
}

func addressElement(base, index reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: 8}
}

// emitLoop emits body(i) for i = 0, step, ... below n. n may be 0.
func emitLoop(label string, n reg.Register, step int, body func(i reg.Register)) {
	i := build.GP64()
	build.XORQ(i, i)
	build.CMPQ(i, n)
	build.JGE(operand.LabelRef(label + "Done"))
	build.Label(label)
	body(i)
	build.ADDQ(operand.U32(step), i)
	build.CMPQ(i, n)
	build.JLT(operand.LabelRef(label))
	build.Label(label + "Done")
}
