// Command neighbor writes the kernels of learn/neighbor, whose kernel.go
// describes their arguments.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match kernel.go.
const (
	stripRows = 6
	maxWidth  = 64
	word      = 4 // Bytes in a limit, a half norm or a pair of columns.
)

// isa is what differs between the instruction sets.
type isa struct {
	name string
	// A panel is vectors registers wide, and each holds lanes rows.
	vectors, lanes int
	vector         func() reg.VecVirtual
	// dot adds the products of a's and b's pairs to sum.
	dot func(a, b, sum operand.Op)
	or  func(a, b, out operand.Op)
	// signs returns the sign bits of v's lanes.
	signs func(v reg.VecVirtual) reg.GPVirtual
	// store writes what signs gave, and no more.
	store func(signs reg.GPVirtual, to operand.Mem)
}

var avx2 = isa{
	name: "AVX2", vectors: 2, lanes: 8, vector: build.YMM,
	dot: func(a, b, sum operand.Op) {
		products := build.YMM()
		build.VPMADDWD(a, b, products)
		build.VPADDD(products, sum, sum)
	},
	or: build.VPOR,
	signs: func(v reg.VecVirtual) reg.GPVirtual {
		bits := build.GP32()
		build.VMOVMSKPS(v, bits)
		return bits
	},
	store: func(signs reg.GPVirtual, to operand.Mem) { build.MOVB(signs.As8(), to) },
}

var avx512 = isa{
	name: "AVX512", vectors: 4, lanes: 16, vector: build.ZMM,
	dot: func(a, b, sum operand.Op) { build.VPDPWSSD(a, b, sum) },
	or:  func(a, b, out operand.Op) { build.VPORD(a, b, out) },
	signs: func(v reg.VecVirtual) reg.GPVirtual {
		mask, bits := build.K(), build.GP32()
		build.VPMOVD2M(v, mask)
		build.KMOVW(mask, bits)
		return bits
	},
	store: func(signs reg.GPVirtual, to operand.Mem) { build.MOVW(signs.As16(), to) },
}

func main() {
	emitScreen(avx2)
	emitScreen(avx512)
	emitRound()
	emitMeasure()
	build.Generate()
}

func addressOf(r reg.Register) operand.Mem { return operand.Mem{Base: r} }
