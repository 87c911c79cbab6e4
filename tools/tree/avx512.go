package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

// The kernels here hold two neighbouring slots in each AVX-512 register.
const twoSlots = 2 * slotSize

func declareKernelAVX512(name, signature string) {
	TEXT(name+"AVX512", NOSPLIT, "func"+signature)
	Pragma("noescape")
}

func newZeroZMM() VecVirtual {
	v := ZMM()
	VPXORD(v, v, v)
	return v
}

func broadcastZMM(r Register) VecVirtual {
	v := ZMM()
	VPBROADCASTD(r, v)
	return v
}

func newConstantZMM(bits uint32) VecVirtual {
	r := GP32()
	MOVL(U32(bits), r)
	return broadcastZMM(r)
}

func sumPairwiseAVX512() {
	declareKernelAVX512("sumPairwise", sumPairwiseSignature)
	const unroll = 4
	out, cut := asm.LoadParam("table"), asm.LoadBase("cuts")
	emitLoop("cuts_loop", cut, computeEnd(cut, asm.LoadLength("cuts"), slotSize), unroll*twoSlots, func() {
		var cuts, sums [unroll]VecVirtual
		for i := range cuts {
			cuts[i], sums[i] = ZMM(), newZeroZMM()
			VMOVDQU32(offsetMem(cut, i*twoSlots), cuts[i])
		}
		own := asm.LoadBase("codes")
		emitSliceLoop("samples", 8, func(sample Register) {
			codes, amount := ZMM(), ZMM()
			VBROADCASTI64X4(offsetMem(own, 0), codes)
			VBROADCASTSS(offsetMem(sample, 4), amount)
			for i := range cuts {
				left := K()
				VPCMPD(U8(atMost), cuts[i], codes, left)
				VADDPS(amount, sums[i], left, sums[i])
			}
			ADDQ(U8(slotSize), own)
		})
		for i, sum := range sums {
			VMOVUPS(sum, offsetMem(out, i*twoSlots))
		}
		ADDQ(U32(unroll*twoSlots), out)
	})
	VZEROUPPER()
	RET()
}

// scoreCutsAVX512 tracks the maxima of the even and of the odd slots, and then merges them.
func scoreCutsAVX512() {
	declareKernelAVX512("scoreCuts", scoreCutsSignature)
	const minusOne = 0xbf800000
	total, none, two := ZMM(), newZeroZMM(), newConstantZMM(2)
	VBROADCASTSS(asm.ResolveParam("total"), total)
	gain, slot, current, slots := newConstantZMM(minusOne), newZeroZMM(), newZeroZMM(), broadcastZMM(asm.LoadParam("slotCount").(GPVirtual).As32())
	VINSERTI64X4(U8(1), newConstantZMM(1).AsY(), current, current)

	weights, targets := asm.LoadBase("weights"), asm.LoadBase("targets")
	end, weightsEnd := computeEnd(weights, asm.LoadParam("slotCount"), slotSize), computeEnd(weights, asm.LoadLength("weights"), tableSize)
	emitLoop("slots_loop", weights, end, 2*twoSlots, func() {
		left, squares := scoreSlots(weights, weightsEnd, targets, ZMM, newZeroZMM, twoSlots)
		for i := range left {
			both, better := ZMM(), K()
			VSUBPS(left[i], total, both)
			VMULPS(left[i], both, both)
			VDIVPS(both, squares[i], squares[i])
			VPCMPGTD(current, slots, better)
			VCMPPS(U8(greater), none, both, better, better)
			VCMPPS(U8(greater), gain, squares[i], better, better)
			VMOVAPS(squares[i], better, gain)
			VMOVDQA32(current, better, slot)
			VPADDD(two, current, current)
		}
		ADDQ(U32(2*twoSlots), targets)
		ADDQ(U32(2*twoSlots), weightsEnd)
	})

	oddGain, oddSlot, wins, ties := ZMM(), ZMM(), K(), K()
	VEXTRACTI64X4(U8(1), gain, oddGain.AsY())
	VEXTRACTI64X4(U8(1), slot, oddSlot.AsY())
	VCMPPS(U8(greater), gain, oddGain, wins)
	VCMPPS(U8(equal), gain, oddGain, ties)
	VPCMPGTD(oddSlot, slot, ties, ties)
	KORW(ties, wins, wins)
	VMOVAPS(oddGain, wins, gain)
	VMOVDQA32(oddSlot, wins, slot)
	storeMaxima(gain.AsY(), slot.AsY())
}
