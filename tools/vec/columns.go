package main

import (
	"math"

	"assay/tools/internal/asm"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (v isa) broadcastConstant(value float64) reg.VecVirtual {
	pattern, x := build.GP64(), v.newVector()
	build.MOVQ(operand.U64(math.Float64bits(value)), pattern)
	build.VMOVQ(pattern, x.AsX())
	build.VBROADCASTSD(x.AsX(), x)
	return x
}

// emitFindRange relies on the operand order of VMINPD and VMAXPD to skip NaN.
func (v isa) emitFindRange() {
	v.beginFunction("findRange", "func(values []float64) (low, high float64)")
	values := asm.LoadBase("values")
	var lows, highs vectorGroup
	for u := range unroll {
		lows[u], highs[u] = v.broadcastConstant(math.Inf(1)), v.broadcastConstant(math.Inf(-1))
	}
	emitLoop("group", asm.LoadLength("values"), unroll*v.laneCount(), func(i reg.Register) {
		for u := range unroll {
			x := v.loadVector(addressElement(values, i).Offset(u * v.bytes))
			build.VMINPD(lows[u], x, lows[u])
			build.VMAXPD(highs[u], x, highs[u])
		}
	})
	reduce := func(group vectorGroup, combine func(...operand.Op), result string) {
		for _, other := range group[1:] {
			combine(other, group[0], group[0])
		}
		half, swapped := build.XMM(), build.XMM()
		build.VEXTRACTF128(operand.U8(1), group[0], half)
		combine(group[0].AsX(), half, half)
		build.VUNPCKHPD(half, half, swapped)
		combine(swapped, half, half)
		build.VMOVSD(half, resolveResult(result))
	}
	reduce(lows, build.VMINPD, "low")
	reduce(highs, build.VMAXPD, "high")
	asm.EndFunction()
}

func resolveResult(name string) operand.Mem {
	result, err := build.Return(name).Resolve()
	if err != nil {
		panic(err)
	}
	return result.Addr
}

func (v isa) emitStandardize() {
	v.beginFunction("standardize", "func(dst []float64, dstStride int, src []float64, srcStride, rowCount int, mean, factor []float64, limit float64)")
	dst, dstStride, src, srcStride := asm.LoadBase("dst"), loadByteStride("dstStride"), asm.LoadBase("src"), loadByteStride("srcStride")
	mean, factor, columnCount := asm.LoadBase("mean"), asm.LoadBase("factor"), asm.LoadLength("mean")
	half, high, low := v.broadcastConstant(0.5), v.broadcastArgument("limit"), v.newZero()
	build.VSUBPD(high, low, low)
	emitLoop("row", asm.LoadParam("rowCount"), 1, func(reg.Register) {
		emitLoop("vector", columnCount, v.laneCount(), func(j reg.Register) {
			x, origin := v.newVector(), v.newVector()
			build.VMULPD(addressElement(src, j), half, x)
			build.VMULPD(addressElement(mean, j), half, origin)
			build.VSUBPD(origin, x, x)
			build.VMULPD(addressElement(factor, j), x, x)
			build.VADDPD(x, x, x)
			build.VMAXPD(x, low, x) // This operand order propagates NaN.
			build.VMINPD(x, high, x)
			build.VMOVUPD(x, addressElement(dst, j))
		})
		build.ADDQ(dstStride, dst)
		build.ADDQ(srcStride, src)
	})
	asm.EndFunction()
}

func (v isa) emitSumDeviations() {
	v.beginFunction("sumDeviations", "func(sums, magnitudes, squares, src []float64, stride int, weights, origin, factor []float64)")
	sums, magnitudes, squares, src, stride := asm.LoadBase("sums"), asm.LoadBase("magnitudes"), asm.LoadBase("squares"), asm.LoadBase("src"), loadByteStride("stride")
	weights, origin, factor, columnCount := asm.LoadBase("weights"), asm.LoadBase("origin"), asm.LoadBase("factor"), asm.LoadLength("origin")
	half, magnitudeMask := v.broadcastConstant(0.5), v.loadVector(addressGlobal("magnitudeMask", 0))
	emitLoop("row", asm.LoadLength("weights"), 1, func(i reg.Register) {
		weight := v.broadcastScalar(addressElement(weights, i))
		emitLoop("vector", columnCount, v.laneCount(), func(j reg.Register) {
			accumulate := func(base reg.Register, term reg.VecVirtual) {
				build.VADDPD(addressElement(base, j), term, term)
				build.VMOVUPD(term, addressElement(base, j))
			}
			x, weighted, magnitude := v.newVector(), v.newVector(), v.newVector()
			build.VMULPD(addressElement(src, j), half, x)
			build.VSUBPD(addressElement(origin, j), x, x)
			build.VMULPD(addressElement(factor, j), x, x)
			build.VMULPD(weight, x, weighted)
			build.VMULPD(weighted, x, x)
			build.VANDPD(magnitudeMask, weighted, magnitude)
			accumulate(sums, weighted)
			accumulate(magnitudes, magnitude)
			accumulate(squares, x)
		})
		build.ADDQ(stride, src)
	})
	asm.EndFunction()
}

func (v isa) emitScale() {
	v.beginFunction("scale", "func(values []float64, factor float64)")
	values, factor := asm.LoadBase("values"), v.broadcastArgument("factor")
	emitLoop("vector", asm.LoadLength("values"), v.laneCount(), func(i reg.Register) {
		x := v.newVector()
		build.VMULPD(addressElement(values, i), factor, x)
		build.VMOVUPD(x, addressElement(values, i))
	})
	asm.EndFunction()
}
