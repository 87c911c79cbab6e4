package main

import (
	"fmt"

	"assay/tools/internal/asm"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitDistances keeps a group of rows by two vectors of columns in registers.
func (v isa) emitDistances() {
	v.beginFunction("distances", "func(dst []float32, stride int, rows, panel []float32, dims int)")
	dst, stride, dims := asm.LoadBase("dst"), asm.LoadParam("stride"), asm.LoadParam("dims")
	next, left, panel := asm.LoadBase("rows"), asm.LoadLength("rows"), asm.LoadBase("panel")

	build.Label("group")
	var rows [groupSize]reg.Register
	for r := range rows {
		rows[r] = asm.CopyRegister(next)
		build.LEAQ(elementAddress(next, dims, 4), next)
		build.SUBQ(dims, left)
	}
	for offset := 0; offset < 4*panelWidth; offset += 2 * v.bytes {
		var sums [groupSize][2]reg.VecVirtual
		for r := range sums {
			sums[r] = [2]reg.VecVirtual{v.newZeroVector(), v.newZeroVector()}
		}
		feature := asm.CopyRegister(panel)
		emitLoop(fmt.Sprint("feature", offset), dims, 1, func(d reg.Register) {
			columns := [2]reg.VecVirtual{v.load(offsetAddress(feature, offset)), v.load(offsetAddress(feature, offset+v.bytes))}
			for r, row := range rows {
				x := v.broadcast(elementAddress(row, d, 4))
				for c, column := range columns {
					difference := v.newVector()
					build.VSUBPS(x, column, difference)
					build.VFMADD231PS(difference, difference, sums[r][c])
				}
			}
			build.ADDQ(operand.U32(4*panelWidth), feature)
		})
		out := asm.CopyRegister(dst)
		for _, row := range sums {
			build.VMOVUPS(row[0], offsetAddress(out, offset))
			build.VMOVUPS(row[1], offsetAddress(out, offset+v.bytes))
			build.LEAQ(elementAddress(out, stride, 4), out)
		}
		if offset+2*v.bytes == 4*panelWidth {
			build.MOVQ(out, dst)
		}
	}
	build.TESTQ(left, left)
	build.JGT(operand.LabelRef("group"))
	asm.EndFunction()
}

func (v isa) emitExps() {
	v.beginFunction("exps", "func(dst, src []float32, factor float32)")
	dst, src, n := asm.LoadBase("dst"), asm.LoadBase("src"), asm.LoadLength("src")
	factor := v.broadcast(asm.ResolveParam("factor"))
	floor, rounder := v.broadcast(globalAddress("expFloor", 0)), v.broadcast(globalAddress("expRounder", 0))
	var terms [7]reg.VecVirtual
	for i := range terms {
		terms[i] = v.broadcast(globalAddress("expTerms", 4*i))
	}
	emitLoop("vector", n, v.laneCount(), func(c reg.Register) {
		t, whole, p := v.newVector(), v.newVector(), v.newVector()
		build.VMULPS(elementAddress(src, c, 4), factor, t)
		build.VMAXPS(floor, t, t)
		build.VADDPS(rounder, t, whole)
		build.VSUBPS(rounder, whole, p)
		build.VSUBPS(p, t, t)
		build.VMOVAPS(terms[0], p)
		for _, term := range terms[1:] {
			build.VFMADD213PS(term, t, p)
		}
		build.VPSLLD(operand.U8(23), whole, whole)
		build.VPADDD(whole, p, p)
		build.VMOVUPS(p, elementAddress(dst, c, 4))
	})
	asm.EndFunction()
}

// emitAccumulate keeps a panel of sums in registers while it walks the rows.
func (v isa) emitAccumulate() {
	v.beginFunction("accumulate", "func(sums []float64, k []float32, stride int, rows []int32, weights []float64)")
	out, n, k, stride := asm.LoadBase("sums"), asm.LoadLength("sums"), asm.LoadBase("k"), asm.LoadParam("stride")
	rows, count, weights := asm.LoadBase("rows"), asm.LoadLength("rows"), asm.LoadBase("weights")
	build.TESTQ(count, count)
	build.JEQ(operand.LabelRef("done"))
	emitLoop("panel", n, panelWidth, func(c reg.Register) {
		sums := make([]reg.VecVirtual, 8*panelWidth/v.bytes)
		for i := range sums {
			sums[i] = v.load(elementAddress(out, c, 8).Offset(i * v.bytes))
		}
		emitLoop("row", count, 1, func(r reg.Register) {
			start, weight := build.GP64(), v.newVector()
			build.MOVLQSX(elementAddress(rows, r, 4), start)
			build.IMULQ(stride, start)
			build.ADDQ(c, start)
			build.VBROADCASTSD(elementAddress(weights, r, 8), weight)
			for i, sum := range sums {
				x := v.newVector()
				build.VCVTPS2PD(elementAddress(k, start, 4).Offset(i*v.bytes/2), x)
				build.VFMADD231PD(x, weight, sum)
			}
		})
		for i, sum := range sums {
			build.VMOVUPD(sum, elementAddress(out, c, 8).Offset(i*v.bytes))
		}
	})
	build.Label("done")
	asm.EndFunction()
}
