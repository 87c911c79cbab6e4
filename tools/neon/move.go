package main

// This file holds the instructions that move or convert values.

func init() {
	for _, name := range []string{"VMOVUPS", "VMOVUPD", "VMOVAPS", "VMOVAPD", "VMOVDQU", "VMOVDQA"} {
		rules[name] = translateVectorMove
	}
	for name, size := range map[string]string{"MOVSS": "S", "VMOVSS": "S", "VMOVD": "S", "MOVSD": "D", "VMOVSD": "D", "VMOVQ": "D"} {
		rules[name] = func(t *translator, o []operand) { t.translateScalarMove(o, size) }
	}
	for name, arrangement := range map[string]string{
		"VBROADCASTSS": "S4", "VBROADCASTSD": "D2", "VPBROADCASTB": "B16", "VPBROADCASTW": "H8", "VPBROADCASTD": "S4", "VPBROADCASTQ": "D2",
	} {
		rules[name] = func(t *translator, o []operand) { t.translateBroadcast(o[0], o[1], arrangement) }
	}
	rules["VPINSRB"] = func(t *translator, o []operand) {
		t.emitCopy(o[3].lower, o[2].lower)
		if o[1].isInMemory() {
			t.emit("VLD1 (%s), V%d.B[%d]", t.resolveAddress(o[1]), accumulator(o[3].lower), o[0].value)
		} else {
			t.emit("VMOV %s, V%d.B[%d]", o[1].text, accumulator(o[3].lower), o[0].value)
		}
		t.clearUnusedHalf(o[3])
	}
	rules["VPEXTRD"] = func(t *translator, o []operand) {
		t.emit("VMOV V%d.S[%d], %s", input(o[1].lower), o[0].value, scratch)
		widths["L"].translateMove(t, []operand{{kind: generalOperand, text: scratch}, o[2]})
	}
	rules["VMOVMSKPS"] = translateSignMask

	rules["VCVTDQ2PS"] = applyToHalves(newOperation("VSCVTF", "S4"))
	rules["VCVTSS2SD"] = applyToScalars("S", func(t *translator, s []register, d register) { t.emit("FCVTSD F%d, F%d", input(s[0]), output(d)) })
	rules["VCVTSD2SS"] = applyToScalars("D", func(t *translator, s []register, d register) { t.emit("FCVTDS F%d, F%d", input(s[0]), output(d)) })
	rules["VCVTPS2PD"] = func(t *translator, o []operand) {
		t.emitWidening("VFCVTL", "S2", "S4", "D2", t.loadHalf(o[0], 0), o[1])
	}
	rules["VPMOVZXBD"] = func(t *translator, o []operand) {
		words := t.newTemporary()
		t.emit("VUXTL V%d.B8, V%d.H8", input(t.loadScalar(o[0], "D")), output(words))
		t.emitWidening("VUXTL", "H4", "H8", "S4", words, o[1])
	}
	rules["VCVTPD2DQY"] = func(t *translator, o []operand) {
		integers := [2]register{t.newTemporary(), t.newTemporary()}
		for half, r := range integers {
			t.emitOperation("VFRINTN", "D2", r, t.loadHalf(o[0], register(half)))
			t.emitOperation("VFCVTZS", "D2", r, r)
		}
		t.emitSaturation("D2", "S2", "S4", o[1].lower, integers[0], integers[1])
		t.clearUnusedHalf(o[1])
	}
	rules["VPACKSSDW"] = applyToHalves(func(t *translator, s []register, d register) { t.emitSaturation("S4", "H4", "H8", d, s[1], s[0]) })
}

// listHalves returns the offsets from o.lower of the registers that o occupies.
func (o operand) listHalves() []register {
	if o.isYMM {
		return []register{0, 1}
	}
	return []register{0}
}

// loadHalf returns a register that holds 128 bits of o.
func (t *translator) loadHalf(o operand, half register) register {
	if o.kind == vectorOperand {
		return o.lower + half
	}
	r := t.newTemporary()
	t.emit("FMOVQ %s, F%d", t.formatMemory(o, 16*int(half)), output(r))
	return r
}

// loadScalar returns a register whose first lane holds o, which has size S or D.
func (t *translator) loadScalar(o operand, size string) register {
	if o.kind == vectorOperand {
		return o.lower
	}
	r := t.newTemporary()
	t.emit("FMOV"+size+" %s, F%d", t.formatMemory(o, 0), output(r))
	return r
}

func (t *translator) emitCopy(destination, source register) {
	if destination != source {
		t.emitOperation("VMOV", "B16", destination, source)
		t.code[len(t.code)-1].isCopy = true
	}
}

func (t *translator) emitZero(destination register) { t.emitOperation("VMOVI $0,", "B16", destination) }

// clearUnusedHalf does what a write to an XMM register does to the rest of its YMM register.
func (t *translator) clearUnusedHalf(destination operand) {
	if !destination.isYMM {
		t.emitZero(destination.lower + 1)
	}
}

func translateVectorMove(t *translator, o []operand) {
	source, destination := o[0], o[1]
	switch {
	case source.isInMemory() && destination.isYMM:
		t.emit("FLDPQ %s, (F%d, F%d)", t.formatMemory(source, 0), output(destination.lower), output(destination.lower+1))
	case destination.isInMemory() && source.isYMM:
		t.emit("FSTPQ (F%d, F%d), %s", input(source.lower), input(source.lower+1), t.formatMemory(destination, 0))
	case destination.isInMemory():
		t.emit("FMOVQ F%d, %s", input(source.lower), t.formatMemory(destination, 0))
	default:
		applyToHalves(func(t *translator, s []register, d register) { t.emitCopy(d, s[0]) })(t, o)
	}
}

func (t *translator) translateScalarMove(o []operand, size string) {
	format, arguments := "FMOV"+size, []any(nil)
	for i, end := range o {
		switch {
		case end.kind != vectorOperand && end.isInMemory():
			format, arguments = format+" %s,", append(arguments, t.formatMemory(end, 0))
		case end.kind != vectorOperand:
			format, arguments = format+" %s,", append(arguments, end.text)
		case i == 0:
			format, arguments = format+" F%d,", append(arguments, input(end.lower))
		default:
			format, arguments = format+" F%d,", append(arguments, output(end.lower))
		}
	}
	t.emit(format[:len(format)-1], arguments...)
	if o[1].kind == vectorOperand {
		t.clearUnusedHalf(o[1])
	}
}

func (t *translator) translateBroadcast(source, destination operand, arrangement string) {
	if source.isInMemory() {
		t.emit("VLD1R (%s), [V%d.%s]", t.resolveAddress(source), output(destination.lower), arrangement)
	} else {
		t.emit("VDUP V%d.%s[0], V%d.%s", input(source.lower), arrangement[:1], output(destination.lower), arrangement)
	}
	t.emitCopy(destination.lower+1, destination.lower)
	t.clearUnusedHalf(destination)
}

// emitWidening converts the first lanes of source into the lower half of destination, and the last into the upper.
func (t *translator) emitWidening(op, firstLanes, allLanes, wide string, source register, destination operand) {
	t.emit("%s2 V%d.%s, V%d.%s", op, input(source), allLanes, output(destination.lower+1), wide)
	t.emit("%s V%d.%s, V%d.%s", op, input(source), firstLanes, output(destination.lower), wide)
	t.clearUnusedHalf(destination)
}

// emitSaturation packs the integers of first and then of last into half their width.
func (t *translator) emitSaturation(wide, firstLanes, allLanes string, destination, first, last register) {
	packed := t.newTemporary()
	t.emit("VSQXTN V%d.%s, V%d.%s", input(first), wide, output(packed), firstLanes)
	t.emit("VSQXTN2 V%d.%s, V%d.%s", input(last), wide, accumulator(packed), allLanes)
	t.emitCopy(destination, packed)
}

// translateSignMask puts each sign in a byte, and gathers those with a multiplication.
func translateSignMask(t *translator, o []operand) {
	signs, mask := t.newTemporary(), o[1].text
	t.emitOperation("VUZP2", "H8", signs, o[0].lower+1, o[0].lower)
	t.emitOperation("VUSHR $15,", "H8", signs, signs)
	t.emit("VXTN V%d.H8, V%d.B8", input(signs), output(signs))
	if o[0].isYMM {
		t.emit("FMOVD F%d, %s", input(signs), mask)
	} else {
		t.emit("FMOVS F%d, %s", input(signs), mask)
	}
	t.emit("MOVD $0x0102040810204080, %s", scratch)
	t.emit("MUL %s, %s, %[2]s", scratch, mask)
	t.emit("LSR $56, %s, %[1]s", mask)
}
