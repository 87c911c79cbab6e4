package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

// emitSMO holds the whole loop of iterations, since a call for each would cost as much
// as a small problem's iteration does.
func (v isa) emitSMO() {
	v.beginFunction("smo", "func(k, grad, up, down []float32, beta, lo, hi []float64, stride, limit int, mask uint32, diagonal, epsilon, tolerance float32) int")
	s := iteration{isa: v, grad: asm.LoadBase("grad"), up: asm.LoadBase("up"), down: asm.LoadBase("down"), n: asm.LoadLength("grad")}
	s.mask, s.diagonal, s.tau = v.broadcast(asm.ResolveParam("mask")), v.broadcast(asm.ResolveParam("diagonal")), v.broadcast(globalAddress("tau", 0))
	s.width = v.broadcast(globalAddress("laneNumbers", 4*v.laneCount()))
	s.rowI, s.rowJ, s.step = asm.LoadBase("k"), asm.LoadBase("k"), v.newZeroVector()
	count := build.GP64()
	build.XORQ(count, count)

	build.Label("iterate")
	build.CMPQ(count, asm.ResolveParam("limit"))
	build.JGE(operand.LabelRef("done"))
	i := s.extractIndex(s.updateGradient(), s.rowI)
	top := v.broadcast(elementAddress(s.grad, i, 4))
	build.VADDPS(v.broadcast(elementAddress(s.up, i, 4)), top, top)
	best, gap := s.selectSecondRow(top)
	j := s.extractIndex(best, s.rowJ)
	build.VUCOMISS(asm.ResolveParam("tolerance"), v.reduceMaximum(gap, build.VMAXPS))
	build.JCS(operand.LabelRef("done"))
	s.updatePair(i, j, top.AsX())
	build.INCQ(count)
	build.JMP(operand.LabelRef("iterate"))

	build.Label("done")
	build.Store(count, build.ReturnIndex(0))
	asm.EndFunction()
}

// iteration holds the registers that last from one iteration to the next.
type iteration struct {
	isa
	grad, up, down, n, rowI, rowJ    reg.Register
	mask, diagonal, tau, width, step reg.VecVirtual
}

// scanRows emits a pass over the rows. It puts each row's number in the low bits of
// its score, so that one maximum finds both, and returns the greatest.
func (s iteration) scanRows(label string, start reg.VecVirtual, maximum func(...operand.Op), score func(c reg.Register) reg.VecVirtual) reg.Register {
	numbers := s.load(globalAddress("laneNumbers", 0))
	emitLoop(label, s.n, s.laneCount(), func(c reg.Register) {
		x := score(c)
		if s.isAVX512() {
			build.VPTERNLOGD(operand.U8(0xba), numbers, s.mask, x) // x&^mask | numbers
		} else {
			build.VPANDN(x, s.mask, x)
			build.VPOR(numbers, x, x)
		}
		maximum(start, x, start)
		build.VPADDD(s.width, numbers, numbers)
	})
	return s.reduceMaximum(start, maximum)
}

// reduceMaximum folds the lanes of x into its first.
func (v isa) reduceMaximum(x reg.VecVirtual, maximum func(...operand.Op)) reg.Register {
	other := v.newVector()
	if v.isAVX512() {
		build.VEXTRACTF64X4(operand.U8(1), x, other.AsY())
		maximum(other.AsY(), x.AsY(), x.AsY())
	}
	build.VEXTRACTF128(operand.U8(1), x.AsY(), other.AsX())
	maximum(other.AsX(), x.AsX(), x.AsX())
	for _, order := range []operand.U8{0x4e, 0xb1} {
		build.VPSHUFD(order, x.AsX(), other.AsX())
		maximum(other.AsX(), x.AsX(), x.AsX())
	}
	return x.AsX()
}

// extractIndex returns the row number within a score, and points row at its kernel row.
func (s iteration) extractIndex(score, row reg.Register) reg.Register {
	i := build.GP64()
	build.VMOVD(score, i.As32())
	build.ANDL(asm.ResolveParam("mask"), i.As32())
	build.MOVQ(i, row)
	build.IMULQ(asm.ResolveParam("stride"), row)
	build.LEAQ(elementAddress(asm.LoadBase("k"), row, 4), row)
	return i
}

// updateGradient applies the last step to the gradient, and finds the row that gains most
// by rising.
func (s iteration) updateGradient() reg.Register {
	return s.scanRows("update", s.broadcast(globalAddress("barriers", 0)), build.VMAXPS, func(c reg.Register) reg.VecVirtual {
		x := s.load(elementAddress(s.rowJ, c, 4))
		build.VSUBPS(elementAddress(s.rowI, c, 4), x, x)
		build.VFMADD213PS(elementAddress(s.grad, c, 4), s.step, x)
		build.VMOVUPS(x, elementAddress(s.grad, c, 4))
		build.VADDPS(elementAddress(s.up, c, 4), x, x)
		return x
	})
}

// selectSecondRow finds the row whose fall gains most with row i's rise, and the slopes
// whose greatest is the gap.
func (s iteration) selectSecondRow(top reg.VecVirtual) (best reg.Register, gap reg.VecVirtual) {
	gap, zero := s.newZeroVector(), s.newZeroVector()
	best = s.scanRows("partner", s.newZeroVector(), build.VPMAXSD, func(c reg.Register) reg.VecVirtual {
		slope, curve := s.load(elementAddress(s.grad, c, 4)), s.newVector()
		build.VADDPS(elementAddress(s.down, c, 4), slope, slope)
		build.VSUBPS(slope, top, slope)
		build.VMAXPS(zero, slope, slope)
		build.VMAXPS(gap, slope, gap)
		build.VSUBPS(elementAddress(s.rowI, c, 4), s.diagonal, curve)
		build.VMAXPS(s.tau, curve, curve)
		build.VMULPS(slope, slope, slope)
		build.VDIVPS(curve, slope, slope)
		return slope
	})
	return best, gap
}

// coefficientUpdate is one of the two coefficients of a step. Each operation of the one that
// falls mirrors that of the one that rises.
type coefficientUpdate struct {
	name          string
	rises         bool
	index         reg.Register
	ahead, behind reg.Register
	bounds        string
	value, stop   reg.VecVirtual
}

// updatePair takes the Newton step for rows i and j, as far as their room allows.
func (s iteration) updatePair(i, j, top reg.Register) {
	newton, curve := loadScalar(build.VMOVSS, elementAddress(s.grad, j, 4)), build.XMM()
	build.VADDSS(elementAddress(s.down, j, 4), newton, newton)
	build.VSUBSS(newton, top, newton)
	build.VSUBSS(elementAddress(s.rowI, j, 4), s.diagonal.AsX(), curve)
	build.VMAXSS(s.tau.AsX(), curve, curve)
	build.VADDSS(curve, curve, curve)
	build.VDIVSS(curve, newton, newton)

	beta := asm.LoadBase("beta")
	rising := &coefficientUpdate{name: "i", rises: true, index: i, ahead: s.up, behind: s.down, bounds: "hi"}
	falling := &coefficientUpdate{name: "j", index: j, ahead: s.down, behind: s.up, bounds: "lo"}
	room := rising.distanceToBound(beta)
	build.VMINSD(falling.distanceToBound(beta), room, room)

	step := build.XMM()
	build.VCVTSD2SS(room, room, step)
	build.VMINSS(step, newton, step)
	build.VBROADCASTSS(step, s.step)
	build.VCVTSS2SD(newton, newton, step)
	build.VMINSD(room, step, step)
	rising.applyStep(beta, step)
	falling.applyStep(beta, step)
}

func loadScalar(move func(...operand.Op), from operand.Mem) reg.VecVirtual {
	x := build.XMM()
	move(from, x)
	return x
}

// distanceToBound returns how far the coefficient is from zero, if that lies ahead, or else
// from its bound.
func (m *coefficientUpdate) distanceToBound(beta reg.Register) reg.VecVirtual {
	m.value, m.stop = loadScalar(build.VMOVSD, elementAddress(beta, m.index, 8)), loadScalar(build.VMOVSD, elementAddress(asm.LoadBase(m.bounds), m.index, 8))
	const less, greater = operand.U8(0x11), operand.U8(0x1e)
	x := build.XMM()
	build.VXORPD(x, x, x)
	if m.rises {
		build.VCMPSD(less, x, m.value, x)
		build.VANDNPD(m.stop, x, m.stop)
		build.VSUBSD(m.value, m.stop, x)
	} else {
		build.VCMPSD(greater, x, m.value, x)
		build.VANDNPD(m.stop, x, m.stop)
		build.VSUBSD(m.stop, m.value, x)
	}
	return x
}

// applyStep moves the coefficient, and brings its two offsets up to date.
func (m *coefficientUpdate) applyStep(beta reg.Register, step reg.VecVirtual) {
	build.VMOVSS(loadScalar(build.VMOVSS, elementAddress(m.ahead, m.index, 4)), elementAddress(m.behind, m.index, 4))
	reach, store := build.XMM(), "store_"+m.name
	build.VMULSD(globalAddress("boundSlack", 0), step, reach)
	if m.rises {
		build.VADDSD(reach, m.value, reach)
		build.VADDSD(step, m.value, m.value)
		build.VUCOMISD(m.stop, reach)
	} else {
		build.VSUBSD(reach, m.value, reach)
		build.VSUBSD(step, m.value, m.value)
		build.VUCOMISD(reach, m.stop)
	}
	build.JCS(operand.LabelRef(store))

	build.VMOVAPD(m.stop, m.value)
	offset, barrier := build.GP32(), globalAddress("barriers", 4)
	build.MOVL(asm.ResolveParam("epsilon"), offset)
	if m.rises {
		build.BTCL(operand.U8(31), offset)
		barrier = globalAddress("barriers", 0)
	}
	build.VUCOMISD(elementAddress(asm.LoadBase(m.bounds), m.index, 8), m.stop)
	build.CMOVLEQ(barrier, offset)
	build.MOVL(offset, elementAddress(m.ahead, m.index, 4))

	build.Label(store)
	build.VMOVSD(m.value, elementAddress(beta, m.index, 8))
}
