package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

// tileRows matches learn/vec. With two vectors per row, a tile takes 12 of AVX2's 16 registers.
const tileRows = 6

func (v isa) emitTiles() {
	add := func(a, b, sum reg.VecVirtual) { build.VFMADD231PD(a, b, sum) }
	subtract := func(a, b, sum reg.VecVirtual) { build.VFNMADD231PD(a, b, sum) }
	v.emitTile("addTile", add, false)
	v.emitTile("subtractTile", subtract, false)
	v.emitTile("solveTile", subtract, true)
	v.emitTile("squaredTile", func(a, b, sum reg.VecVirtual) {
		difference := v.newVector()
		build.VSUBPD(b, a, difference)
		build.VFMADD231PD(difference, difference, sum)
	}, false)
	v.emitTile("manhattanTile", func(a, b, sum reg.VecVirtual) {
		difference := v.newVector()
		build.VSUBPD(b, a, difference)
		if v == avx512 {
			build.VPANDQ(addressGlobal("magnitudeMask", 0), difference, difference)
		} else {
			build.VANDPD(addressGlobal("magnitudeMask", 0), difference, difference)
		}
		build.VADDPD(difference, sum, sum)
	}, false)
}

// stridedRows addresses tileRows rows with two base registers and a stride in bytes.
type stridedRows struct{ first, fourth, stride reg.Register }

func newStridedRows(base, stride reg.Register) stridedRows {
	rows := stridedRows{asm.CopyRegister(base), build.GP64(), stride}
	build.LEAQ(operand.Mem{Base: base, Index: stride, Scale: 2}, rows.fourth)
	build.ADDQ(stride, rows.fourth)
	return rows
}

func (s stridedRows) addressRow(row, offset int) operand.Mem {
	m := operand.Mem{Base: s.first, Disp: offset}
	if row >= 3 {
		m.Base = s.fourth
	}
	if row%3 > 0 {
		m.Index, m.Scale = s.stride, uint8(row%3)
	}
	return m
}

func loadByteStride(name string) reg.Register {
	stride := asm.LoadParam(name)
	build.SHLQ(operand.U8(3), stride)
	return stride
}

// emitTile keeps a tile of c in registers while it accumulates along the depth.
func (v isa) emitTile(name string, accumulate func(a, b, sum reg.VecVirtual), substitute bool) {
	v.beginFunction(name, "func(c []float64, cStride, cStep int, a []float64, aStride int, b []float64, bStride, bStep, depth, panelCount int)")
	c, cStride, a, aStride, b := asm.LoadBase("c"), loadByteStride("cStride"), asm.LoadBase("a"), loadByteStride("aStride"), asm.LoadBase("b")
	bStride, panelCount := loadByteStride("bStride"), asm.LoadParam("panelCount")

	build.Label("panel")
	cRows := newStridedRows(c, cStride)
	var sums [tileRows][2]reg.VecVirtual
	for r := range sums {
		for h := range sums[r] {
			sums[r][h] = v.loadVector(cRows.addressRow(r, h*v.bytes))
		}
		build.PREFETCHT0(cRows.addressRow(r, 4*v.bytes-8))
	}
	aRows, bRow, remaining := newStridedRows(a, aStride), asm.CopyRegister(b), asm.LoadParam("depth")
	emitSteps := func(label string, unroll int) {
		build.CMPQ(remaining, operand.U8(unroll))
		build.JLT(operand.LabelRef(label + "Done"))
		build.Label(label)
		for k := range unroll {
			columns := [2]reg.VecVirtual{v.loadVector(operand.Mem{Base: bRow}), v.loadVector(operand.Mem{Base: bRow, Disp: v.bytes})}
			build.ADDQ(bStride, bRow)
			for r := range sums {
				x := v.broadcastScalar(aRows.addressRow(r, 8*k))
				accumulate(x, columns[0], sums[r][0])
				accumulate(x, columns[1], sums[r][1])
			}
		}
		build.ADDQ(operand.U32(8*unroll), aRows.first)
		build.ADDQ(operand.U32(8*unroll), aRows.fourth)
		build.SUBQ(operand.U8(unroll), remaining)
		build.CMPQ(remaining, operand.U8(unroll))
		build.JGE(operand.LabelRef(label))
		build.Label(label + "Done")
	}
	emitSteps("pair", 2)
	emitSteps("single", 1)
	for r := range sums {
		if substitute {
			for k := range r {
				x := v.broadcastScalar(aRows.addressRow(r, 8*k))
				accumulate(x, sums[k][0], sums[r][0])
				accumulate(x, sums[k][1], sums[r][1])
			}
			pivot := v.broadcastScalar(aRows.addressRow(r, 8*r))
			build.VDIVPD(pivot, sums[r][0], sums[r][0])
			build.VDIVPD(pivot, sums[r][1], sums[r][1])
		}
		for h, sum := range sums[r] {
			build.VMOVUPD(sum, cRows.addressRow(r, h*v.bytes))
		}
	}
	build.LEAQ(addressElement(c, asm.LoadParam("cStep")), c)
	build.LEAQ(addressElement(b, asm.LoadParam("bStep")), b)
	build.DECQ(panelCount)
	build.JGT(operand.LabelRef("panel"))
	asm.EndFunction()
}

// emitTranspose turns four source rows into four destination columns, 4 x 4 values at a time.
func (v isa) emitTranspose() {
	v.beginFunction("transpose", "func(dst []float64, dstStride int, src []float64, srcStride, length int)")
	dst := newStridedRows(asm.LoadBase("dst"), loadByteStride("dstStride"))
	src := newStridedRows(asm.LoadBase("src"), loadByteStride("srcStride"))
	emitLoop("block", asm.LoadParam("length"), 4, func(reg.Register) {
		var pairs [4]reg.VecVirtual
		for r := 0; r < 4; r += 2 {
			upper, lower := v.loadVector(src.addressRow(r, 0)), v.loadVector(src.addressRow(r+1, 0))
			pairs[r], pairs[r+1] = v.newVector(), v.newVector()
			build.VUNPCKLPD(lower, upper, pairs[r])
			build.VUNPCKHPD(lower, upper, pairs[r+1])
		}
		for r, halves := range []uint8{0x20, 0x20, 0x31, 0x31} {
			column := v.newVector()
			build.VPERM2F128(operand.U8(halves), pairs[2+r%2], pairs[r%2], column)
			build.VMOVUPD(column, dst.addressRow(r, 0))
		}
		build.ADDQ(operand.U8(32), src.first)
		build.ADDQ(operand.U8(32), src.fourth)
		build.LEAQ(operand.Mem{Base: dst.first, Index: dst.stride, Scale: 4}, dst.first)
		build.LEAQ(operand.Mem{Base: dst.fourth, Index: dst.stride, Scale: 4}, dst.fourth)
	})
	asm.EndFunction()
}
