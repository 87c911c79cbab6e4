package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

// Indexes into expConstants, and the length of expCoefficients, in learn/vec.
const (
	ceilingIndex = iota
	log2EIndex
	roundingIndex
	ln2HiIndex
	ln2LoIndex
	halfIndex
	oneIndex
	biasedRoundingIndex

	coefficientCount = 14
)

// unroll interleaves independent vectors to hide the latency of the polynomial.
const unroll = 4

type vectorGroup [unroll]reg.VecVirtual

func (v isa) newGroup() (g vectorGroup) {
	for u := range g {
		g[u] = v.newVector()
	}
	return g
}

func (v isa) emitExponentials() {
	v.emitExponential("exp", func(reg.VecVirtual) {})
	v.emitExponential("logistic", func(x reg.VecVirtual) {
		one := v.broadcastScalar(addressGlobal("expConstants", oneIndex))
		build.VADDPD(one, x, x)
		build.VDIVPD(x, one, x)
	})
	v.emitExponential("tanh", func(x reg.VecVirtual) {
		one := v.broadcastScalar(addressGlobal("expConstants", oneIndex))
		build.VADDPD(one, x, x)
		build.VDIVPD(x, one, x)
		build.VADDPD(x, x, x)
		build.VSUBPD(one, x, x)
	})
}

// emitExponential stores finish(Exp(max(factor*x, floor))) for each x of src.
func (v isa) emitExponential(name string, finish func(x reg.VecVirtual)) {
	v.beginFunction(name, "func(dst, src []float64, factor, floor float64)")
	dst, src := asm.LoadBase("dst"), asm.LoadBase("src")
	emitLoop("group", asm.LoadLength("src"), unroll*v.laneCount(), func(i reg.Register) {
		// applyConstant broadcasts a constant once for all vectors of the group.
		applyConstant := func(index int, emit func(c reg.VecVirtual, u int)) {
			c := v.broadcastScalar(addressGlobal("expConstants", index))
			for u := range unroll {
				emit(c, u)
			}
		}
		x, k, p := v.newGroup(), v.newGroup(), v.newGroup()
		factor, floor := v.broadcastArgument("factor"), v.broadcastArgument("floor")
		for u := range unroll {
			build.VMULPD(addressElement(src, i).Offset(u*v.bytes), factor, x[u])
			build.VMAXPD(x[u], floor, x[u]) // This operand order propagates NaN.
		}
		applyConstant(ceilingIndex, func(c reg.VecVirtual, u int) { build.VMINPD(x[u], c, x[u]) })
		rounding := v.broadcastScalar(addressGlobal("expConstants", roundingIndex))
		applyConstant(log2EIndex, func(c reg.VecVirtual, u int) {
			build.VMOVAPD(rounding, k[u])
			build.VFMADD231PD(x[u], c, k[u])
			build.VSUBPD(rounding, k[u], k[u])
		})
		applyConstant(ln2HiIndex, func(c reg.VecVirtual, u int) { build.VFNMADD231PD(k[u], c, x[u]) })
		applyConstant(ln2LoIndex, func(c reg.VecVirtual, u int) { build.VFNMADD231PD(k[u], c, x[u]) })
		for term := range coefficientCount {
			c := v.broadcastScalar(addressGlobal("expCoefficients", term))
			for u := range unroll {
				if term == 0 {
					build.VMOVAPD(c, p[u])
				} else {
					build.VFMADD213PD(c, x[u], p[u])
				}
			}
		}
		// 2**k is applied as two normal factors. The first product is exact, so a
		// subnormal result is rounded once, as math.Ldexp rounds it.
		biased := v.broadcastScalar(addressGlobal("expConstants", biasedRoundingIndex))
		applyConstant(halfIndex, func(c reg.VecVirtual, u int) {
			first, second := v.newVector(), k[u]
			build.VMOVAPD(biased, first)
			build.VFMADD231PD(k[u], c, first)
			build.VSUBPD(biased, first, x[u])
			build.VSUBPD(x[u], k[u], second)
			build.VADDPD(biased, second, second)
			for _, exponent := range []reg.VecVirtual{first, second} {
				build.VPSLLQ(operand.U8(52), exponent, exponent)
				build.VMULPD(exponent, p[u], p[u])
			}
		})
		for u := range unroll {
			finish(p[u])
			build.VMOVUPD(p[u], addressElement(dst, i).Offset(u*v.bytes))
		}
	})
	asm.EndFunction()
}

func (v isa) newZero() reg.VecVirtual {
	x := v.newVector()
	build.VXORPD(x, x, x)
	return x
}

// emitDot keeps 16 partial sums, and adds them pairwise.
func (v isa) emitDot() {
	v.beginFunction("dot", "func(x, y []float64) float64")
	x, y := asm.LoadBase("x"), asm.LoadBase("y")
	sums := vectorGroup{v.newZero(), v.newZero(), v.newZero(), v.newZero()}
	emitLoop("group", asm.LoadLength("x"), unroll*v.laneCount(), func(i reg.Register) {
		for u, sum := range sums {
			build.VFMADD231PD(addressElement(y, i).Offset(u*v.bytes), v.loadVector(addressElement(x, i).Offset(u*v.bytes)), sum)
		}
	})
	build.VADDPD(sums[2], sums[0], sums[0])
	build.VADDPD(sums[3], sums[1], sums[1])
	build.VADDPD(sums[1], sums[0], sums[0])
	total := build.XMM()
	build.VEXTRACTF128(operand.U8(1), sums[0], total)
	build.VADDPD(sums[0].AsX(), total, total)
	build.VHADDPD(total, total, total)
	build.VZEROUPPER()
	build.Store(total, build.ReturnIndex(0))
	build.RET()
}

func (v isa) emitAddScaled() {
	v.beginFunction("addScaled", "func(dst []float64, factor float64, src []float64)")
	dst, src, factor := asm.LoadBase("dst"), asm.LoadBase("src"), v.broadcastArgument("factor")
	emitLoop("vector", asm.LoadLength("src"), v.laneCount(), func(i reg.Register) {
		sum := v.loadVector(addressElement(dst, i))
		build.VFMADD231PD(addressElement(src, i), factor, sum)
		build.VMOVUPD(sum, addressElement(dst, i))
	})
	asm.EndFunction()
}

func (v isa) emitMaskByPositive() {
	v.beginFunction("maskByPositive", "func(dst, src []float64)")
	dst, src, zero := asm.LoadBase("dst"), asm.LoadBase("src"), v.newZero()
	emitLoop("vector", asm.LoadLength("src"), v.laneCount(), func(i reg.Register) {
		const lessThan = 1
		mask := v.newVector()
		build.VCMPPD(operand.U8(lessThan), addressElement(src, i), zero, mask)
		build.VANDPD(addressElement(dst, i), mask, mask)
		build.VMOVUPD(mask, addressElement(dst, i))
	})
	asm.EndFunction()
}

func (v isa) emitAdam() {
	v.beginFunction("adam", "func(parameters, gradient, mean, square []float64, rate, meanRate, squareRate, epsilon float64)")
	parameters, gradient, mean, square := asm.LoadBase("parameters"), asm.LoadBase("gradient"), asm.LoadBase("mean"), asm.LoadBase("square")
	rate, meanRate, squareRate, epsilon := v.broadcastArgument("rate"), v.broadcastArgument("meanRate"), v.broadcastArgument("squareRate"), v.broadcastArgument("epsilon")
	emitLoop("vector", asm.LoadLength("parameters"), v.laneCount(), func(i reg.Register) {
		g, m, s, change := v.loadVector(addressElement(gradient, i)), v.loadVector(addressElement(mean, i)), v.loadVector(addressElement(square, i)), v.newVector()
		build.VSUBPD(m, g, change)
		build.VFMADD231PD(change, meanRate, m)
		build.VFMSUB213PD(s, g, g)
		build.VFMADD231PD(g, squareRate, s)
		build.VMOVUPD(m, addressElement(mean, i))
		build.VMOVUPD(s, addressElement(square, i))
		build.VSQRTPD(s, s)
		build.VADDPD(epsilon, s, s)
		build.VDIVPD(s, m, m)
		build.VFNMADD213PD(addressElement(parameters, i), rate, m)
		build.VMOVUPD(m, addressElement(parameters, i))
	})
	asm.EndFunction()
}

// emitRotate carries the row that consecutive rotations share in registers.
func (v isa) emitRotate() {
	v.beginFunction("rotate", "func(rows, rotations []float64)")
	row, rotations, rowBytes := asm.LoadBase("rows"), asm.LoadBase("rotations"), unroll*v.bytes
	build.LEAQ(addressElement(row, asm.LoadLength("rows")).Offset(-rowBytes), row)
	var lower vectorGroup
	for u := range lower {
		lower[u] = v.loadVector(operand.Mem{Base: row, Disp: u * v.bytes})
	}
	emitLoop("rotation", asm.LoadLength("rotations"), 2, func(k reg.Register) {
		cosine, sine := v.broadcastScalar(addressElement(rotations, k)), v.broadcastScalar(addressElement(rotations, k).Offset(8))
		for u := range lower {
			upper, finished := v.loadVector(operand.Mem{Base: row, Disp: u*v.bytes - rowBytes}), v.newVector()
			build.VMULPD(upper, sine, finished)
			build.VFMADD231PD(lower[u], cosine, finished)
			build.VMOVUPD(finished, operand.Mem{Base: row, Disp: u * v.bytes})
			build.VMULPD(upper, cosine, upper)
			build.VFNMADD213PD(upper, sine, lower[u])
		}
		build.SUBQ(operand.U32(rowBytes), row)
	})
	for u := range lower {
		build.VMOVUPD(lower[u], operand.Mem{Base: row, Disp: u * v.bytes})
	}
	asm.EndFunction()
}
