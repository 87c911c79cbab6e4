package main

import (
	"fmt"
	"slices"
	"strings"
)

// halfRule emits the work on one 128-bit half. The sources are in Go's order, which is the same
// on both architectures: OP b, a, destination computes a op b.
type halfRule func(t *translator, sources []register, destination register)

// floatFormats maps the last letter of a mnemonic to a vector's arrangement.
var floatFormats = map[string]string{"S": "S4", "D": "D2"}

func init() {
	for size, arrangement := range floatFormats {
		addFloatRules(size, arrangement)
	}
	for size, arrangement := range map[string]string{"B": "B16", "W": "H8", "D": "S4", "Q": "D2"} {
		for name, op := range map[string]string{"VPADD": "VADD", "VPSUB": "VSUB", "VPCMPEQ": "VCMEQ", "VPCMPGT": "VCMGT", "VPMAXS": "VSMAX", "VPMINS": "VSMIN", "VPMAXU": "VUMAX", "VPMINU": "VUMIN", "VPHADD": "VADDP"} {
			rules[name+size] = applyToHalves(newOperation(op, arrangement))
		}
		// The counts must be below 128, and those of the next three must be immediates.
		rules["VPSLLV"+size] = applyToHalves(newOperation("VUSHL", arrangement))
		for name, op := range map[string]string{"VPSLL": "VSHL", "VPSRL": "VUSHR", "VPSRA": "VSSHR"} {
			rules[name+size] = func(t *translator, o []operand) {
				applyToHalves(newOperation(fmt.Sprintf("%s $%d,", op, o[0].value), arrangement))(t, o[1:])
			}
		}
	}
	for _, name := range []string{"VP%s", "V%sPS", "V%sPD"} {
		rules[fmt.Sprintf(name, "AND")] = applyToHalves(newOperation("VAND", "B16"))
		rules[fmt.Sprintf(name, "OR")] = applyToHalves(newOperation("VORR", "B16"))
		rules[fmt.Sprintf(name, "ANDN")] = applyToHalves(func(t *translator, s []register, d register) { t.emitOperation("VBIC", "B16", d, s[1], s[0]) })
		rules[fmt.Sprintf(name, "XOR")] = applyToHalves(func(t *translator, s []register, d register) {
			if s[0] == s[1] {
				t.emitZero(d)
			} else {
				t.emitOperation("VEOR", "B16", d, s...)
			}
		})
	}
	for name, arrangement := range map[string]string{"VBLENDVPS": "S4", "VBLENDVPD": "D2", "VPBLENDVB": "B16"} {
		rules[name] = applyToHalves(func(t *translator, s []register, d register) {
			mask := t.newTemporary()
			t.emitOperation("VCMLT $0,", arrangement, mask, s[0])
			t.emitSelect(d, mask, s[1], s[2])
		})
	}
	rules["VPMADDWD"] = applyToHalves(func(t *translator, s []register, d register) {
		firstProducts := t.newTemporary()
		t.emit("VSMULL V%d.H4, V%d.H4, V%d.S4", input(s[0]), input(s[1]), output(firstProducts))
		t.emit("VSMULL2 V%d.H8, V%d.H8, V%d.S4", input(s[0]), input(s[1]), output(d))
		t.emitOperation("VADDP", "S4", d, d, firstProducts)
	})
}

func addFloatRules(size, arrangement string) {
	for _, name := range []string{"ADD", "SUB", "MUL", "DIV"} {
		rules["V"+name+"P"+size] = applyToHalves(newOperation("VF"+name, arrangement))
		rules["V"+name+"S"+size] = applyToScalars(size, func(t *translator, s []register, d register) {
			t.emit("F"+name+size+" F%d, F%d, F%d", input(s[0]), input(s[1]), output(d))
		})
	}
	rules["VSQRTP"+size] = applyToHalves(newOperation("VFSQRT", arrangement))
	rules["VHADDP"+size] = applyToHalves(newOperation("VFADDP", arrangement))
	// Unlike arm64's FMAX and FMIN, these give the first source for a NaN and for equal zeros.
	for name, predicate := range map[string]int64{"VMAX": greaterThan, "VMIN": lessThan} {
		selectExtreme := func(t *translator, s []register, d register) {
			mask := t.newTemporary()
			newComparison(predicate, arrangement)(t, s, mask)
			t.emitSelect(d, mask, s[1], s[0])
		}
		rules[name+"P"+size], rules[name+"S"+size] = applyToHalves(selectExtreme), applyToScalars(size, selectExtreme)
	}
	rules["VCMPP"+size] = func(t *translator, o []operand) { applyToHalves(newComparison(o[0].value, arrangement))(t, o[1:]) }
	rules["VCMPS"+size] = func(t *translator, o []operand) {
		applyToScalars(size, newComparison(o[0].value, arrangement))(t, o[1:])
	}
	rules["VUCOMIS"+size] = func(t *translator, o []operand) {
		t.emit("FCMP"+size+" F%d, F%d", input(t.loadScalar(o[0], size)), input(o[1].lower))
		t.conditions = floatConditions
	}
	for _, name := range []string{"VFMADD", "VFNMADD", "VFMSUB", "VFNMSUB"} {
		// The digits list the two factors and the addend, counting operands from the destination.
		for _, order := range []string{"132", "213", "231"} {
			rules[name+order+"P"+size] = applyToHalves(newMultiplyAdd(name, order, arrangement))
		}
	}
}

// applyToHalves does the upper half first. A broadcast's upper half is a copy of its lower one,
// which propagateCopies can then use in its stead.
func applyToHalves(translate halfRule) rule {
	return func(t *translator, o []operand) {
		destination := o[len(o)-1]
		for _, half := range slices.Backward(destination.listHalves()) {
			var sources []register
			for _, source := range o[:len(o)-1] {
				sources = append(sources, t.loadHalf(source, half))
			}
			translate(t, sources, destination.lower+half)
		}
		t.clearUnusedHalf(destination)
	}
}

func applyToScalars(size string, translate halfRule) rule {
	return func(t *translator, o []operand) {
		translate(t, []register{t.loadScalar(o[0], size), o[1].lower}, o[2].lower)
		t.clearUnusedHalf(o[2])
	}
}

func newOperation(op, arrangement string) halfRule {
	return func(t *translator, s []register, d register) { t.emitOperation(op, arrangement, d, s...) }
}

func newMultiplyAdd(name, order, arrangement string) halfRule {
	op := "VFMLA"
	if strings.HasPrefix(name, "VFN") {
		op = "VFMLS"
	}
	return func(t *translator, s []register, d register) {
		operands := map[byte]register{'1': d, '2': s[1], '3': s[0]}
		addend, sum := operands[order[2]], d
		if order != "231" || strings.HasSuffix(name, "SUB") {
			sum = t.newTemporary()
		}
		if strings.HasSuffix(name, "SUB") {
			t.emitOperation("VFNEG", arrangement, sum, addend)
		} else {
			t.emitCopy(sum, addend)
		}
		t.emitAccumulation(op, arrangement, sum, operands[order[0]], operands[order[1]])
		t.emitCopy(d, sum)
	}
}

// The predicates of VCMPPS. Bit 4 chooses only whether a NaN signals, and flipping bit 2 negates.
const equalTo, lessThan, lessOrEqual, greaterOrEqual, greaterThan, negation = 0, 1, 2, 13, 14, 4

func newComparison(predicate int64, arrangement string) halfRule {
	return func(t *translator, s []register, d register) {
		switch p := predicate % 16; p {
		case equalTo:
			t.emitOperation("VFCMEQ", arrangement, d, s...)
		case greaterThan:
			t.emitOperation("VFCMGT", arrangement, d, s...)
		case greaterOrEqual:
			t.emitOperation("VFCMGE", arrangement, d, s...)
		case lessThan:
			t.emitOperation("VFCMGT", arrangement, d, s[1], s[0])
		case lessOrEqual:
			t.emitOperation("VFCMGE", arrangement, d, s[1], s[0])
		case equalTo ^ negation, greaterThan ^ negation, greaterOrEqual ^ negation, lessThan ^ negation, lessOrEqual ^ negation:
			newComparison(p^negation, arrangement)(t, s, d)
			t.emitOperation("VNOT", "B16", d, d)
		default:
			t.err = fmt.Errorf("predicate %#x has no translation", predicate)
		}
	}
}

// emitOperation emits an instruction whose registers all have one arrangement.
func (t *translator) emitOperation(op, arrangement string, destination register, sources ...register) {
	var arguments []any
	for _, source := range sources {
		arguments = append(arguments, input(source))
	}
	placeholder := " V%d." + arrangement
	t.emit(op+strings.Repeat(placeholder+",", len(sources))+placeholder, append(arguments, output(destination))...)
}

// emitAccumulation is emitOperation for an instruction that reads its destination too.
func (t *translator) emitAccumulation(op, arrangement string, destination, first, second register) {
	t.emitOperation(op, arrangement, destination, first, second)
	t.code[len(t.code)-1].arguments[2] = accumulator(destination)
}

// emitSelect takes each bit from ifSet or ifClear. It may overwrite mask.
func (t *translator) emitSelect(destination, mask, ifSet, ifClear register) {
	switch destination {
	case ifClear:
		t.emitAccumulation("VBIT", "B16", destination, mask, ifSet)
	case ifSet:
		t.emitAccumulation("VBIF", "B16", destination, mask, ifClear)
	default:
		t.emitAccumulation("VBSL", "B16", mask, ifClear, ifSet)
		t.emitCopy(destination, mask)
	}
}
