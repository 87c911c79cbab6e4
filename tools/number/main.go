// Command number writes the kernels of table/number, which read a row of plain decimal
// numbers. They take only cells that they can read exactly as Scan does, and stop at any other.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"assay/tools/internal/asm"
)

// The offsets of the fields of kernelTables, in table/number/row_amd64.go.
const (
	shuffles    = 0
	cellLayouts = shuffles + 17*16*16
	constants   = cellLayouts + 16*16*16
	tens        = constants + constantCount*32
	units       = tens + 23*8
	fives       = units + 9*8
	biases      = fives + 23*8
)

// The indexes of kernelTables.constants.
const (
	minusSigns = iota
	zeroDigits
	digitShift
	lastNonDigit
	by10
	by100
	by10000
	by1e8
	twoTo52
	leastPlain
	constantCount
)

const signature = "func(text []byte, at int, point, delimiter, eol byte, values *float64, styles *uint16, stride int, seen *uint16, most int, tables *byte) (cells, next int, last bool)"

const (
	longest    = 24     // Bytes in a cell.
	plainStyle = 1 << 5 // The Style of one digit before the point, and none after it.
)

type kernel struct {
	at, values, styles, seen, tables reg.Register
	// Values that are only compared or added stay on the stack, since registers are short.
	limit, seenEnd, stride, delimiter, eol, spare operand.Mem

	points, tiny reg.VecVirtual

	// The current cell.
	text                         reg.VecVirtual
	end, dot, negative, decimals reg.GPVirtual
}

func main() {
	emitCellKernel()
	emitGroupKernel()
	build.Generate()
}

func emitCellKernel() {
	build.TEXT("scanRowAVX2", build.NOSPLIT, signature)
	build.Pragma("noescape")
	build.Doc("scanRowAVX2 is Row.Scan for cells of the form [-]digits[.digits].")
	k := loadParameters()

	build.Label("cell")
	build.CMPQ(k.at, k.limit)
	build.JGT(operand.LabelRef("stop"))
	k.measureCell()
	v := k.convertDigits()
	style := k.computeStyle(v)
	sign := build.XMM()
	build.VMOVQ(k.negative, sign)
	build.VPSLLQ(operand.U8(63), sign, sign)
	build.VPOR(sign, v, v)

	c := build.GP32()
	build.MOVBLZX(k.byteAt(k.end, 0), c)
	build.CMPB(c.As8(), k.delimiter)
	build.JNE(operand.LabelRef("lineEnd"))
	k.storeCell(v, style)
	build.CMPQ(k.seen, k.seenEnd)
	build.JCS(operand.LabelRef("cell"))
	build.Label("stop")
	emitReturn(k.at, k.seen, 0)

	build.Label("lineEnd")
	build.CMPB(c.As8(), k.eol)
	build.JEQ(operand.LabelRef("last"))
	build.CMPW(k.byteAt(k.end, 0), operand.U16('\r'|'\n'<<8))
	build.JNE(operand.LabelRef("stop"))
	build.INCQ(k.end)
	build.Label("last")
	k.storeCell(v, style)
	emitReturn(k.at, k.seen, 1)
}

func spillRegister(r reg.Register) operand.Mem {
	m := build.AllocLocal(8)
	build.MOVQ(r, m)
	return m
}

func loadParameters() *kernel {
	k := &kernel{values: asm.LoadParam("values"), styles: asm.LoadParam("styles"), seen: asm.LoadParam("seen"), tables: asm.LoadParam("tables"), at: asm.LoadParam("at")}
	base, limit := build.Load(build.Param("text").Base(), build.GP64()), build.Load(build.Param("text").Len(), build.GP64())
	build.ADDQ(base, k.at)
	build.LEAQ(operand.Mem{Base: base, Index: limit, Scale: 1, Disp: -32}, limit)
	k.limit = spillRegister(limit)
	seenEnd := asm.LoadParam("most")
	build.LEAQ(operand.Mem{Base: k.seen, Index: seenEnd, Scale: 2}, seenEnd)
	k.seenEnd, k.stride, k.delimiter, k.eol = spillRegister(seenEnd), spillRegister(asm.LoadParam("stride")), spillRegister(asm.LoadParam("delimiter")), spillRegister(asm.LoadParam("eol"))
	k.spare = build.AllocLocal(8)

	k.points, k.tiny = broadcastByte("point"), build.XMM()
	build.VMOVQ(addressConstant(k.tables, leastPlain), k.tiny)
	return k
}

func addressConstant(tables reg.Register, index int) operand.Mem {
	return operand.Mem{Base: tables, Disp: constants + 32*index}
}

// compareDigits sets the bytes of result that are digits in text. Adding digitShift makes the
// digits the ten highest signed bytes.
func compareDigits(tables reg.Register, text, result reg.VecVirtual) {
	build.VPADDB(addressConstant(tables, digitShift), text, result)
	build.VPCMPGTB(addressConstant(tables, lastNonDigit), result, result)
}

func (k *kernel) byteAt(index reg.Register, disp int) operand.Mem {
	return operand.Mem{Base: k.at, Index: index, Scale: 1, Disp: disp}
}

func (k *kernel) addressTable(offset int, index reg.Register) operand.Mem {
	return operand.Mem{Base: k.tables, Index: index, Scale: 8, Disp: offset}
}

// measureCell finds the cell's parts, and stops unless it has the plain form.
func (k *kernel) measureCell() {
	stop := operand.LabelRef("stop")
	k.text, k.end, k.dot, k.negative, k.decimals = build.YMM(), build.GP64(), build.GP64(), build.GP64(), build.GP64()
	mask, points, t := build.YMM(), build.GP32(), build.GP64()
	build.VMOVDQU(operand.Mem{Base: k.at}, k.text)
	build.XORL(k.negative.As32(), k.negative.As32())
	build.CMPB(operand.Mem{Base: k.at}, operand.U8('-'))
	build.SETEQ(k.negative.As8())
	build.VPCMPEQB(k.points, k.text, mask)
	build.VPMOVMSKB(mask, points)
	compareDigits(k.tables, k.text, mask)
	build.VPMOVMSKB(mask, k.end.As32())
	build.LEAL(operand.Mem{Base: points.As64(), Index: k.negative, Scale: 1}, t.As32())
	build.ORL(t.As32(), k.end.As32())
	build.NOTL(k.end.As32())
	build.TZCNTL(k.end.As32(), k.end.As32())
	build.CMPQ(k.end, operand.U8(longest))
	build.JHI(stop)

	build.Comment("At most one point, with a digit after it.")
	build.BZHIL(k.end.As32(), points, points)
	build.BLSRL(points, t.As32())
	build.JNE(stop)
	build.BTSL(k.end.As32(), points)
	build.TZCNTL(points, k.dot.As32())
	build.MOVQ(k.end, k.decimals)
	build.SUBQ(k.dot, k.decimals)
	build.CMPQ(k.decimals, operand.U8(1))
	build.JEQ(stop)
	build.ADCQ(operand.I8(-1), k.decimals)

	build.Comment("From 1 to 14 digits before it, of which the first is 0 only if it is alone.")
	build.LEAQ(operand.Mem{Base: k.dot, Disp: -1}, t)
	build.SUBQ(k.negative, t)
	build.CMPQ(t, operand.U8(13))
	build.JHI(stop)
	first := build.GP32()
	build.MOVBLZX(k.byteAt(k.negative, 0), first)
	build.CMPQ(t, operand.U8(1))
	build.ADCL(operand.I8(-'0'), first)
	build.JEQ(stop)
}

// packDigits returns in one register the first and the last eight of the digits in text
// that a shuffle picks.
func (k *kernel) packDigits(text reg.Register, shuffle reg.GPVirtual) reg.GPVirtual {
	x, halves := build.XMM(), build.GP64()
	build.ADDQ(shuffle, shuffle)
	build.VPSUBUSB(addressConstant(k.tables, zeroDigits), text, x) // A minus sign becomes 0.
	build.VPSHUFB(k.addressTable(shuffles, shuffle), x, x)
	build.VPMADDUBSW(addressConstant(k.tables, by10), x, x)
	build.VPMADDWD(addressConstant(k.tables, by100), x, x)
	build.VPACKUSDW(x, x, x)
	build.VPMADDWD(addressConstant(k.tables, by10000), x, x)
	build.VMOVQ(x, halves)
	return halves
}

// convertDigits returns the cell's magnitude.
func (k *kernel) convertDigits() reg.VecVirtual {
	shuffle, m, v := build.GP64(), build.GP64(), build.XMM()
	build.MOVL(operand.U32(16), shuffle.As32())
	build.CMPQ(k.end, shuffle)
	build.CMOVQCS(k.end, shuffle)
	build.SHLQ(operand.U8(4), shuffle)
	build.ADDQ(k.dot, shuffle)
	halves := k.packDigits(k.text.AsX(), shuffle)
	build.MOVL(halves.As32(), m.As32())
	build.SHRQ(operand.U8(32), halves)
	build.IMUL3Q(operand.U32(100_000_000), m, m)
	build.ADDQ(halves, m)
	build.CMPQ(k.end, operand.U8(16))
	build.JLS(operand.LabelRef("short"))
	k.convertLongCell(m, v)
	build.JMP(operand.LabelRef("converted"))

	build.Label("short")
	build.VCVTSI2SDQ(m, k.tiny, v)
	build.VDIVSD(k.addressTable(tens, k.decimals), v, v)
	build.Label("converted")
	return v
}

// convertLongCell adds the digits past the 16th byte to m, and then does as divideByPowerOfTen in scan.go.
func (k *kernel) convertLongCell(m reg.GPVirtual, v reg.VecVirtual) {
	stop := operand.LabelRef("stop")
	shuffle, rest := build.GP64(), build.XMM()
	build.LEAQ(operand.Mem{Base: k.end, Disp: -16}, shuffle)
	build.MOVQ(m, reg.RAX)
	build.MULQ(k.addressTable(units, shuffle))
	build.JCS(stop)
	build.IMUL3Q(operand.U32(17), shuffle, shuffle)
	build.VEXTRACTI128(operand.U8(1), k.text, rest)
	halves := k.packDigits(rest, shuffle)
	build.SHRQ(operand.U8(32), halves)
	build.ADDQ(halves, reg.RAX)
	build.JCS(stop)
	build.MOVQ(operand.U64(1e19), reg.RDX)
	build.CMPQ(reg.RAX, reg.RDX)
	build.JCC(stop)

	up, scale := build.GP64(), build.XMM()
	build.LZCNTQ(reg.RAX, up)
	build.SHLXQ(up, reg.RAX, reg.RAX)
	build.MOVQ(reg.RAX, reg.RDX)
	build.SHRQ(operand.U8(2), reg.RDX)
	build.SHLQ(operand.U8(62), reg.RAX)
	build.DIVQ(k.addressTable(fives, k.decimals))
	build.NEGQ(reg.RDX)
	build.SETCS(reg.DL)
	build.ORB(reg.DL, reg.AL)
	build.VCVTSI2SDQ(reg.RAX, k.tiny, v)
	build.NEGQ(up)
	build.ADDQ(k.addressTable(biases, k.decimals), up)
	build.SHLQ(operand.U8(52), up)
	build.VMOVQ(up, scale)
	build.VMULSD(scale, v, v)
}

// computeStyle returns the cell's Style, which is 0 unless it has decimals and either ends in 0
// or is so small that its shortest form has an exponent.
func (k *kernel) computeStyle(v reg.VecVirtual) reg.GPVirtual {
	style, explicitStyle := build.GP32(), build.GP32()
	build.XORL(style, style)
	build.LEAL(operand.Mem{Base: k.decimals, Disp: plainStyle}, explicitStyle)
	build.CMPB(k.byteAt(k.end, -1), operand.U8('0'))
	build.CMOVLEQ(explicitStyle, style)
	build.VUCOMISD(k.tiny, v)
	build.CMOVLCS(explicitStyle, style)
	build.TESTQ(k.decimals, k.decimals)
	build.CMOVLEQ(k.decimals.As32(), style)
	return style
}

// storeCell saves the cell, and moves on to the next.
func (k *kernel) storeCell(v reg.VecVirtual, style reg.GPVirtual) {
	to := build.GP64()
	build.VMOVSD(v, operand.Mem{Base: k.values})
	build.LEAQ(k.spare, to) // A Style of 0 goes here, so that its page stays untouched.
	build.TESTL(style, style)
	build.CMOVQNE(k.styles, to)
	build.MOVW(style.As16(), operand.Mem{Base: to})
	build.ORW(style.As16(), operand.Mem{Base: k.seen})
	build.LEAQ(k.byteAt(k.end, 1), k.at)
	build.MOVQ(k.stride, to)
	build.LEAQ(operand.Mem{Base: k.values, Index: to, Scale: 8}, k.values)
	build.LEAQ(operand.Mem{Base: k.styles, Index: to, Scale: 2}, k.styles)
	build.ADDQ(operand.U8(2), k.seen)
}

func emitReturn(at, seen reg.Register, last uint8) {
	build.SUBQ(build.Load(build.Param("seen"), build.GP64()), seen)
	build.SHRQ(operand.U8(1), seen)
	build.Store(seen, build.Return("cells"))
	build.SUBQ(build.Load(build.Param("text").Base(), build.GP64()), at)
	build.Store(at, build.Return("next"))
	flag := build.GP8()
	build.MOVB(operand.U8(last), flag)
	build.Store(flag, build.Return("last"))
	build.VZEROUPPER()
	build.RET()
}
