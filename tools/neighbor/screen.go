package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tile is the registers that hold the sums of one strip against the panel.
type tile struct {
	isa
	sums         [stripRows][]reg.VecVirtual
	strip, panel operand.Mem
}

func emitScreen(set isa) {
	build.TEXT("screen"+set.name, build.NOSPLIT, "func(strips, panel []int32, pairs int, sums *[384]int32, passed *[6]uint64) int")
	build.Pragma("noescape")
	build.Doc("screen" + set.name + " is the screen of a kernel.")
	t := &tile{
		isa:   set,
		strip: addressOf(build.Load(build.Param("strips").Base(), build.GP64())),
		panel: addressOf(build.Load(build.Param("panel").Base(), build.GP64())),
	}
	pairs, end := build.Load(build.Param("pairs"), build.GP64()), build.Load(build.Param("strips").Len(), build.GP64())
	build.LEAQ(t.strip.Idx(end, word), end)
	index := build.GP64()
	build.XORQ(index, index)

	build.Label("strip")
	build.CMPQ(t.strip.Base, end)
	build.JAE(operand.LabelRef("none"))
	t.initializeSums()
	next := t.accumulate(pairs)
	passing := t.testLimits()
	build.TESTL(passing, passing)
	build.JNZ(operand.LabelRef("passed"))
	build.MOVQ(next, t.strip.Base)
	build.INCQ(index)
	build.JMP(operand.LabelRef("strip"))

	build.Label("passed")
	t.storeResults(addressOf(build.Load(build.Param("sums"), build.GP64())), addressOf(build.Load(build.Param("passed"), build.GP64())))
	build.Label("none")
	build.Store(index, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
}

// The lines of a strip, before its pairs of columns.
const (
	normLine = iota
	limitLine
	headerLines
)

func (t *tile) broadcast(strip operand.Mem, line, row int) reg.VecVirtual {
	v := t.vector()
	build.VPBROADCASTD(strip.Offset((line*stripRows+row)*word), v)
	return v
}

func (t *tile) panelAddress(panel operand.Mem, line, v int) operand.Mem {
	return panel.Offset((line*t.vectors + v) * t.lanes * word)
}

// initializeSums sets each sum to its two rows' half norms.
func (t *tile) initializeSums() {
	for row := range t.sums {
		norm := t.broadcast(t.strip, normLine, row)
		for v := range t.vectors {
			t.sums[row] = append(t.sums[row], t.vector())
			build.VPADDD(t.panelAddress(t.panel, normLine, v), norm, t.sums[row][v])
		}
	}
}

// accumulate adds the products, and returns the address of the next strip.
func (t *tile) accumulate(pairs reg.Register) reg.Register {
	strip, panel, left := operand.Mem{Base: build.GP64()}, operand.Mem{Base: build.GP64()}, build.GP64()
	build.LEAQ(t.strip.Offset(headerLines*stripRows*word), strip.Base)
	build.LEAQ(t.panelAddress(t.panel, headerLines, 0), panel.Base)
	build.MOVQ(pairs, left)
	build.Label("pair")
	parts := make([]reg.VecVirtual, t.vectors)
	for v := range parts {
		parts[v] = t.vector()
		build.VMOVUPS(t.panelAddress(panel, 0, v), parts[v])
	}
	for row, sums := range t.sums {
		pair := t.broadcast(strip, 0, row)
		for v, sum := range sums {
			t.dot(parts[v], pair, sum)
		}
	}
	build.ADDQ(operand.U32(stripRows*word), strip.Base)
	build.ADDQ(operand.U32(t.vectors*t.lanes*word), panel.Base)
	build.DECQ(left)
	build.JNZ(operand.LabelRef("pair"))
	return strip.Base
}

// testLimits returns a register that is zero unless some sum is below one of its limits.
// Only the least sum of each row and of each lane needs comparing.
func (t *tile) testLimits() reg.GPVirtual {
	var below reg.VecVirtual
	compare := func(sums []reg.VecVirtual, limit operand.Op) {
		least := t.vector()
		build.VPMINSD(sums[0], sums[1], least)
		for _, sum := range sums[2:] {
			build.VPMINSD(sum, least, least)
		}
		build.VPSUBD(limit, least, least)
		if below == nil {
			below = least
		} else {
			t.or(least, below, below)
		}
	}
	for row, sums := range t.sums {
		compare(sums, t.broadcast(t.strip, limitLine, row))
	}
	for v := range t.vectors {
		var column []reg.VecVirtual
		for _, sums := range t.sums {
			column = append(column, sums[v])
		}
		compare(column, t.panelAddress(t.panel, limitLine, v))
	}
	return t.signs(below)
}

// storeResults stores every sum, and a bit for each that is below one of its limits.
func (t *tile) storeResults(sums, passed operand.Mem) {
	for row := range t.sums {
		limit := t.broadcast(t.strip, limitLine, row)
		for v, sum := range t.sums[row] {
			build.VMOVUPS(sum, sums.Offset((row*maxWidth+v*t.lanes)*word))
			higher := t.vector()
			build.VPMAXSD(t.panelAddress(t.panel, limitLine, v), limit, higher)
			build.VPSUBD(higher, sum, sum)
			t.store(t.signs(sum), passed.Offset((row*maxWidth+v*t.lanes)/8))
		}
	}
}
