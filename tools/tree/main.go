// Command tree generates the vector kernels of learn/tree. Each performs the same operations
// as the portable function of the same name in that package's kernels.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

const (
	lanes       = 8
	slotSize    = lanes * 4
	tableSize   = 258 * slotSize
	binSize     = lanes * 8
	lookahead   = 32
	columnMask  = 1<<30 - 1
	greater     = 0x1e // VCMPPS: greater, and false for NaN.
	less        = 0x11 // VCMPPS.
	lessOrEqual = 0x12 // VCMPPS: false for NaN.
	notGreater  = 0x1a // VCMPPS: true for NaN.
	equal       = 0    // VCMPPS.
	atMost      = 2    // VPCMPD.
)

func main() {
	Package("./tree/testdata")
	advanceCursors()
	gatherCodes()
	sumPairwise()
	accumulateBins()
	computePrefixSums()
	maskCuts()
	scoreCuts()
	partitionSamples()
	gatherValues()
	loadValues()
	sumLeftValues()
	compareKeys()
	multiplyCases()
	accumulateCases()
	interleaveCodes()
	accumulateHistogram()
	subtractHistogram()
	scanHistogram()
	partitionRows()
	applyLeafRules()
	sumPairwiseAVX512()
	scoreCutsAVX512()
	Generate()
}

func declareKernel(name, signature string) {
	TEXT(name+"AVX2", NOSPLIT, "func"+signature)
	Pragma("noescape")
}

func offsetMem(pointer Register, offset int) Mem { return Mem{Base: pointer, Disp: offset} }

func indexMem(pointer, index Register, scale uint8) Mem {
	return Mem{Base: pointer, Index: index, Scale: scale}
}

func newZeroGP() GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func newZeroYMM() VecVirtual {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

// broadcastGP copies 32 bits of a general register to every lane.
func broadcastGP(r Register) VecVirtual {
	v := YMM()
	VMOVD(r, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func newConstantYMM(bits uint32) VecVirtual {
	r := GP32()
	MOVL(U32(bits), r)
	return broadcastGP(r)
}

func broadcastParam(name string) VecVirtual {
	v := YMM()
	VBROADCASTSS(Load(Param(name), XMM()), v)
	return v
}

// computeEnd returns the address that lies count items past pointer.
func computeEnd(pointer, count Register, itemSize int) Register {
	end := GP64()
	IMUL3Q(U32(itemSize), count, end)
	ADDQ(pointer, end)
	return end
}

// emitLoop runs body, and moves pointer on by step, while it is below end.
func emitLoop(name string, pointer, end Register, step int, body func()) {
	CMPQ(pointer, end)
	JAE(LabelRef(name + "_done"))
	Label(name)
	body()
	ADDQ(U32(step), pointer)
	CMPQ(pointer, end)
	JB(LabelRef(name))
	Label(name + "_done")
}

// emitSliceLoop runs body with a pointer to each item of a slice parameter.
func emitSliceLoop(name string, itemSize int, body func(pointer Register)) {
	pointer := asm.LoadBase(name)
	emitLoop(name+"_loop", pointer, computeEnd(pointer, asm.LoadLength(name), itemSize), itemSize, func() { body(pointer) })
}

// argmax tracks each lane's greatest gain, and the first slot that had it.
type argmax struct{ gain, slot, current, minusOne VecVirtual }

func newArgmax() argmax {
	c := argmax{YMM(), newZeroYMM(), newZeroYMM(), YMM()}
	VPCMPEQD(c.minusOne, c.minusOne, c.minusOne)
	VCVTDQ2PS(c.minusOne, c.gain)
	return c
}

// update compares the next slot's gains, in the lanes where valid is set.
func (c argmax) update(gain, valid VecVirtual) {
	better := YMM()
	VBLENDVPS(valid, gain, c.minusOne, gain) // All ones is a NaN, which is never the maximum.
	VCMPPS(U8(greater), c.gain, gain, better)
	VMAXPS(c.gain, gain, c.gain)
	VPAND(c.current, better, better)
	VPMAXSD(better, c.slot, c.slot)
	VPSUBD(c.minusOne, c.current, c.current)
}

// storeMaxima stores the maxima, and returns.
func storeMaxima(gain, slot Register) {
	w := asm.LoadParam("best")
	VMOVUPS(gain, offsetMem(w, 0))
	VMOVUPS(slot, offsetMem(w, slotSize))
	VZEROUPPER()
	RET()
}

func advanceCursors() {
	declareKernel("advanceCursors", "(cursors []cursor, splits, keys []int32, stride int, leaves []int32) int")
	splits, keys, stride, leaves, out := asm.LoadBase("splits"), asm.LoadBase("keys"), asm.LoadParam("stride"), asm.LoadBase("leaves"), asm.LoadBase("cursors")
	kept := newZeroGP()
	emitSliceLoop("cursors", 8, func(cursor Register) {
		row, node, key, next := GP64(), GP64(), GP64(), GP64()
		MOVL(offsetMem(cursor, 0), row.As32())
		MOVL(offsetMem(cursor, 4), node.As32())
		split := indexMem(splits, node, 4)
		shift, threshold := GP32(), GP32()
		MOVL(split.Offset(4), key.As32())
		MOVL(key.As32(), shift)
		SARL(U8(31), shift)
		ANDL(U32(columnMask), key.As32())
		IMULQ(stride, key)
		ADDQ(row, key)
		MOVL(indexMem(keys, key, 4), key.As32())
		MOVL(split.Offset(8), next.As32())
		MOVL(split, threshold)
		ADDL(shift, key.As32())
		ADDL(shift, threshold)
		CMPL(key.As32(), threshold)
		CMOVLGT(split.Offset(12), next.As32())
		MOVL(row.As32(), indexMem(out, kept, 8))
		MOVL(next.As32(), indexMem(out, kept, 8).Offset(4))
		MOVL(next.As32(), indexMem(leaves, row, 4))
		ahead := GP64()
		MOVLQSX(next.As32(), ahead)
		PREFETCHT0(indexMem(splits, ahead, 4)) // For a leaf the address is meaningless, and harmless.
		BTL(U8(31), next.As32())
		SBBQ(I8(-1), kept)
	})
	Store(kept, ReturnIndex(0))
	RET()
}
