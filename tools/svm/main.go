// Command svm generates the vector routines of learn/svm, once for each instruction
// set. learn/svm/portable.go says what each one computes, operation by operation.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match the constants of learn/svm.
const (
	panelWidth = 32
	groupSize  = 4
)

// isa is an instruction set. The wide one uses nothing beyond AVX-512F.
type isa struct {
	name  string
	bytes int
}

func main() {
	build.ConstraintExpr("!purego")
	for _, v := range []isa{{"AVX2", 32}, {"AVX512", 64}} {
		v.emitDistances()
		v.emitExps()
		v.emitAccumulate()
		v.emitSMO()
	}
	build.Generate()
}

func (v isa) isAVX512() bool { return v.bytes == 64 }

// laneCount is the number of float32s in a vector.
func (v isa) laneCount() int { return v.bytes / 4 }

func (v isa) beginFunction(name, signature string) {
	build.TEXT(name+v.name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func (v isa) newVector() reg.VecVirtual {
	if v.isAVX512() {
		return build.ZMM()
	}
	return build.YMM()
}

func (v isa) newZeroVector() reg.VecVirtual {
	x := v.newVector()
	if v.isAVX512() {
		build.VPXORD(x, x, x)
	} else {
		build.VPXOR(x, x, x)
	}
	return x
}

func (v isa) load(m operand.Mem) reg.VecVirtual {
	x := v.newVector()
	build.VMOVUPS(m, x)
	return x
}

func (v isa) broadcast(from operand.Op) reg.VecVirtual {
	x := v.newVector()
	build.VBROADCASTSS(from, x)
	return x
}

// globalAddress addresses a variable of learn/svm, so that its value stands once.
func globalAddress(name string, offset int) operand.Mem {
	return operand.NewDataAddr(operand.Symbol{Name: "·" + name}, offset)
}

func offsetAddress(base reg.Register, offset int) operand.Mem {
	return operand.Mem{Base: base, Disp: offset}
}

func elementAddress(base, index reg.Register, size uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: size}
}

// emitLoop emits body(i) for i = 0, step, ... below n, which must be positive.
func emitLoop(label string, n reg.Register, step int, body func(i reg.Register)) {
	i := build.GP64()
	build.XORQ(i, i)
	build.Label(label)
	body(i)
	build.ADDQ(operand.U32(step), i)
	build.CMPQ(i, n)
	build.JLT(operand.LabelRef(label))
}
