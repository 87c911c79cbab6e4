package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

const (
	groupSize = 4
	// groupReadAhead bounds the bytes that one iteration loads, even for an invalid group.
	groupReadAhead = 96
)

// groupKernel reads four cells at a time. It checks their form on bit masks of 64 bytes, and
// converts them in the lanes of one vector.
type groupKernel struct {
	at, values, styles, seen, stride, tables reg.Register
	points, delimiters                       reg.VecVirtual
	// separators marks the delimiters after the first three cells, and end is the index after the fourth.
	separators, pointMask, end reg.GPVirtual
}

func emitGroupKernel() {
	build.TEXT("scanGroupsAVX2", build.NOSPLIT, signature)
	build.Pragma("noescape")
	build.Doc("scanGroupsAVX2 is scanRowAVX2 for groups of four cells of at most 15 bytes each. most must be at least 4.")
	k := &groupKernel{
		at: asm.LoadParam("at"), values: asm.LoadParam("values"), styles: asm.LoadParam("styles"),
		seen: asm.LoadParam("seen"), stride: asm.LoadParam("stride"), tables: asm.LoadParam("tables"),
		points: broadcastByte("point"), delimiters: broadcastByte("delimiter"),
	}
	base, length := build.Load(build.Param("text").Base(), build.GP64()), build.Load(build.Param("text").Len(), build.GP64())
	build.ADDQ(base, k.at)
	build.LEAQ(operand.Mem{Base: base, Index: length, Scale: 1, Disp: -groupReadAhead}, length)
	most := asm.LoadParam("most")
	build.LEAQ(operand.Mem{Base: k.seen, Index: most, Scale: 2, Disp: -2 * groupSize}, most)
	limit, lastSeen, delimiter, eol := spillRegister(length), spillRegister(most), spillRegister(asm.LoadParam("delimiter")), spillRegister(asm.LoadParam("eol"))

	build.Label("group")
	build.CMPQ(k.at, limit)
	build.JGT(operand.LabelRef("stop"))
	k.checkForm()
	values, styles := k.convertCells()
	terminator, address := build.GP32(), operand.Mem{Base: k.at, Index: k.end, Scale: 1}
	build.MOVBLZX(address, terminator)
	build.CMPB(terminator.As8(), delimiter)
	build.JNE(operand.LabelRef("lineEnd"))
	k.storeGroup("inner", values, styles)
	build.CMPQ(k.seen, lastSeen)
	build.JLS(operand.LabelRef("group"))
	build.Label("stop")
	emitReturn(k.at, k.seen, 0)

	build.Label("lineEnd")
	build.CMPB(terminator.As8(), eol)
	build.JEQ(operand.LabelRef("last"))
	build.CMPW(address, operand.U16('\r'|'\n'<<8))
	build.JNE(operand.LabelRef("stop"))
	build.INCQ(k.end)
	build.Label("last")
	k.storeGroup("last", values, styles)
	emitReturn(k.at, k.seen, 1)
}

func broadcastByte(name string) reg.VecVirtual {
	v := build.YMM()
	build.VMOVQ(asm.LoadParam(name), v.AsX())
	build.VPBROADCASTB(v.AsX(), v)
	return v
}

// checkForm finds the cells, and stops unless each has the form [-]digits[.digits] with no leading zero.
func (k *groupKernel) checkForm() {
	halves := [2]reg.VecVirtual{build.YMM(), build.YMM()}
	for h, half := range halves {
		build.VMOVDQU(operand.Mem{Base: k.at, Disp: 32 * h}, half)
	}
	computeMask := func(compare func(text, result reg.VecVirtual)) reg.GPVirtual {
		masks := [2]reg.GPVirtual{build.GP64(), build.GP64()}
		for h, half := range halves {
			result := build.YMM()
			compare(half, result)
			build.VPMOVMSKB(result, masks[h].As32())
		}
		build.SHLQ(operand.U8(32), masks[1])
		build.ORQ(masks[1], masks[0])
		return masks[0]
	}
	findEqual := func(pattern operand.Op) reg.GPVirtual {
		return computeMask(func(text, result reg.VecVirtual) { build.VPCMPEQB(pattern, text, result) })
	}
	k.separators, k.pointMask, k.end = findEqual(k.delimiters), findEqual(k.points), build.GP64()
	t := build.GP64()
	build.BLSRQ(k.separators, t)
	build.BLSRQ(t, t)
	build.BLSRQ(t, t)
	build.XORQ(t, k.separators)
	signs := findEqual(addressConstant(k.tables, minusSigns))
	digits := computeMask(func(text, result reg.VecVirtual) { compareDigits(k.tables, text, result) })

	build.Comment("Any other byte ends the fourth cell. If it comes earlier, that cell's length is negative.")
	build.LEAQ(operand.Mem{Base: digits, Index: signs, Scale: 1}, t)
	build.ORQ(k.pointMask, t)
	build.ORQ(k.separators, t)
	build.NOTQ(t)
	build.TZCNTQ(t, k.end)
	build.BZHIQ(k.end, signs, signs)
	build.BZHIQ(k.end, k.pointMask, k.pointMask)

	build.Comment("A sign comes first. A digit follows it, and is 0 only if no digit follows that.")
	firsts, invalid := t, build.GP64()
	build.LEAQ(operand.Mem{Base: k.separators, Index: k.separators, Scale: 1, Disp: 1}, firsts)
	build.ANDNQ(signs, firsts, invalid)
	build.ADDQ(signs, firsts)
	zeros := findEqual(addressConstant(k.tables, zeroDigits))
	build.ANDQ(firsts, zeros)
	build.ADDQ(zeros, zeros)
	build.ANDQ(digits, zeros)
	build.ORQ(zeros, invalid)

	build.Comment("A digit follows a point. The carry through those digits must not reach a second point.")
	fractions := build.GP64()
	build.LEAQ(operand.Mem{Base: k.pointMask, Index: k.pointMask, Scale: 1}, fractions)
	build.ORQ(fractions, firsts)
	build.ANDNQ(firsts, digits, firsts)
	build.ORQ(firsts, invalid)
	build.ADDQ(digits, fractions)
	build.ANDQ(k.pointMask, fractions)
	build.ORQ(fractions, invalid)
	build.JNE(operand.LabelRef("stop"))
}

// loadCells returns each cell's text, shuffle and layout in a 128-bit lane. Cells 0 and 2 are in
// the first vector of a pair. It stops if a cell has more than 15 bytes.
func (k *groupKernel) loadCells() (texts, orders, layouts [2]reg.VecVirtual) {
	marks, start, allLengths := k.pointMask, build.GP64(), build.GP64()
	build.ORQ(k.separators, marks)
	build.BTSQ(k.end, marks)
	build.XORL(start.As32(), start.As32())
	build.XORL(allLengths.As32(), allLengths.As32())
	for cell := range groupSize {
		length, offset := build.GP64(), build.GP64()
		if cell < groupSize-1 {
			build.TZCNTQ(k.separators, length)
			build.BLSRQ(k.separators, k.separators)
		} else {
			build.MOVQ(k.end, length)
		}
		build.SUBQ(start, length)
		build.ORQ(length, allLengths)
		build.SHRXQ(start, marks, offset)
		build.TZCNTQ(offset, offset)
		build.LEAQ(operand.Mem{Base: offset, Index: length, Scale: 8}, offset)
		build.LEAQ(operand.Mem{Base: offset, Index: length, Scale: 8}, offset)
		build.MOVBLZX(offset.As8(), offset.As32()) // The lengths are not checked yet.
		build.ADDQ(offset, offset)
		load := func(pair *[2]reg.VecVirtual, address operand.Mem) {
			if cell < 2 {
				pair[cell] = build.YMM()
				build.VMOVDQU(address, pair[cell].AsX())
			} else {
				build.VINSERTI128(operand.U8(1), address, pair[cell-2], pair[cell-2])
			}
		}
		load(&texts, operand.Mem{Base: k.at, Index: start, Scale: 1})
		load(&orders, operand.Mem{Base: k.tables, Index: offset, Scale: 8, Disp: shuffles})
		load(&layouts, operand.Mem{Base: k.tables, Index: offset, Scale: 8, Disp: cellLayouts})
		build.LEAQ(operand.Mem{Base: start, Index: length, Scale: 1, Disp: 1}, start)
	}
	build.CMPQ(allLengths, operand.U8(15))
	build.JHI(operand.LabelRef("stop"))
	return texts, orders, layouts
}

// convertCells returns the four values, and their styles in 64 bits each.
func (k *groupKernel) convertCells() (values, styles reg.VecVirtual) {
	texts, orders, layouts := k.loadCells()
	values, styles = build.YMM(), build.YMM()
	signs, divisors, isExplicit, t := build.YMM(), build.YMM(), build.YMM(), build.YMM()
	build.VPUNPCKLQDQ(texts[1], texts[0], signs)
	build.VPCMPEQB(addressConstant(k.tables, minusSigns), signs, signs)
	build.VPSLLQ(operand.U8(63), signs, signs)
	build.VPUNPCKLQDQ(layouts[1], layouts[0], divisors)
	build.VPUNPCKHQDQ(layouts[1], layouts[0], styles)
	for h, text := range texts {
		build.VPSUBUSB(addressConstant(k.tables, zeroDigits), text, text) // A minus sign becomes 0.
		build.VPSHUFB(orders[h], text, text)
	}
	build.Comment("Subtracting 1 makes the last digit negative if it is 0.")
	build.VPUNPCKHQDQ(texts[1], texts[0], isExplicit)
	build.VPCMPEQB(texts[0], texts[0], t)
	build.VPADDB(t, isExplicit, isExplicit)
	for _, text := range texts {
		build.VPMADDUBSW(addressConstant(k.tables, by10), text, text)
		build.VPMADDWD(addressConstant(k.tables, by100), text, text)
	}
	build.VPACKUSDW(texts[1], texts[0], values)
	build.VPMADDWD(addressConstant(k.tables, by10000), values, values)
	build.VPSRLQ(operand.U8(32), values, t)
	build.VPMULUDQ(addressConstant(k.tables, by1e8), values, values)
	build.VPADDQ(t, values, values)
	build.Comment("An integer below 2^52 is the mantissa of its sum with 2^52.")
	build.VPOR(addressConstant(k.tables, twoTo52), values, values)
	build.VSUBPD(addressConstant(k.tables, twoTo52), values, values)
	build.VDIVPD(divisors, values, values)

	const lessThan = 1
	build.VCMPPD(operand.U8(lessThan), addressConstant(k.tables, leastPlain), values, t)
	build.VPOR(t, isExplicit, isExplicit)
	build.VPXOR(t, t, t)
	build.VBLENDVPD(isExplicit, styles, t, styles)
	build.VPOR(signs, values, values)
	return values, styles
}

// storeGroup saves the cells, and moves on to the next group.
func (k *groupKernel) storeGroup(label string, values, styles reg.VecVirtual) {
	upper, third := build.XMM(), build.GP64()
	build.LEAQ(operand.Mem{Base: k.at, Index: k.end, Scale: 1, Disp: 1}, k.at)
	build.VEXTRACTF128(operand.U8(1), values, upper)
	for _, pair := range []reg.Register{values.AsX(), upper} {
		build.VMOVLPD(pair, operand.Mem{Base: k.values})
		build.VMOVHPD(pair, operand.Mem{Base: k.values, Index: k.stride, Scale: 8})
		build.LEAQ(operand.Mem{Base: k.values, Index: k.stride, Scale: 8}, third)
		build.LEAQ(operand.Mem{Base: third, Index: k.stride, Scale: 8}, k.values)
	}
	build.Comment("If every Style is 0, their pages stay untouched.")
	build.VPTEST(styles, styles)
	build.JEQ(operand.LabelRef(label + "Stored"))
	packed, address := build.GP64(), build.GP64()
	build.VEXTRACTI128(operand.U8(1), styles, upper)
	build.VPACKUSDW(upper, styles.AsX(), upper)
	build.VPACKUSDW(upper, upper, upper)
	build.VMOVQ(upper, packed)
	build.ORQ(packed, operand.Mem{Base: k.seen})
	build.MOVQ(k.styles, address)
	for range groupSize {
		build.MOVW(packed.As16(), operand.Mem{Base: address})
		build.SHRQ(operand.U8(16), packed)
		build.LEAQ(operand.Mem{Base: address, Index: k.stride, Scale: 2}, address)
	}
	build.Label(label + "Stored")
	build.LEAQ(operand.Mem{Base: k.styles, Index: k.stride, Scale: 2 * groupSize}, k.styles)
	build.ADDQ(operand.U8(2*groupSize), k.seen)
}
