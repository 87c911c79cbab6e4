package main

import (
	"fmt"
	"maps"
	"strings"
)

// The arm64 condition for each amd64 one, by what set the flags. arm64's carry is the inverse of a borrow.
var (
	signedConditions  = map[string]string{"EQ": "EQ", "Z": "EQ", "NE": "NE", "NZ": "NE", "LT": "LT", "L": "LT", "LE": "LE", "GT": "GT", "G": "GT", "GE": "GE"}
	integerConditions = map[string]string{"CS": "LO", "B": "LO", "CC": "HS", "AE": "HS", "HI": "HI", "A": "HI", "LS": "LS", "BE": "LS"}
	// An unordered comparison counts as below on both. EQ is false for it, as in Go.
	floatConditions = map[string]string{"CS": "LT", "B": "LT", "CC": "GE", "AE": "GE", "HI": "GT", "A": "GT", "LS": "LE", "BE": "LE", "EQ": "EQ", "NE": "NE"}
)

// width describes the general instructions of one operand size.
type width struct{ suffix, load, store string }

var widths = map[string]width{"Q": {"", "MOVD", "MOVD"}, "L": {"W", "MOVWU", "MOVW"}}

func init() {
	maps.Copy(integerConditions, signedConditions)
	for condition := range integerConditions {
		rules["J"+condition] = func(t *translator, o []operand) { t.emitBranch("B"+t.translateCondition(condition), o[0].text) }
	}
	rules["JMP"] = func(t *translator, o []operand) { t.emitBranch("JMP", o[0].text) }
	rules["RET"] = func(t *translator, _ []operand) { t.emitBranch("RET", "") }
	rules["VZEROUPPER"] = func(*translator, []operand) {}
	rules["PREFETCHT0"] = func(t *translator, o []operand) { t.emit("PRFM (%s), PLDL1KEEP", t.resolveAddress(o[0])) }
	rules["LEAQ"] = func(t *translator, o []operand) {
		if o[0].index != "" && o[0].value == 0 {
			t.emit("ADD %s<<%d, %s, %s", o[0].index, o[0].shift, o[0].base, o[1].text)
			return
		}
		t.emit("MOVD $%s, %s", t.formatMemory(o[0], 0), o[1].text)
	}
	for name, w := range map[string]width{
		"MOVQ": widths["Q"], "MOVL": widths["L"], "MOVLQSX": {load: "MOVW"}, "MOVBLZX": {load: "MOVBU"}, "MOVBQZX": {load: "MOVBU"},
		"MOVB": {load: "MOVBU", store: "MOVB"},
	} {
		rules[name] = w.translateMove
	}
	rules["CMPB"] = width{"W", "MOVBU", ""}.newComparison("CMP", map[string]string{"EQ": "EQ", "NE": "NE"})
	for size, w := range widths {
		w.addRules(size)
	}
}

func (w width) addRules(size string) {
	for name, op := range map[string]string{"ADD": "ADD", "AND": "AND", "OR": "ORR", "XOR": "EOR", "SHL": "LSL", "SHR": "LSR", "SAR": "ASR", "IMUL": "MUL"} {
		rules[name+size] = func(t *translator, o []operand) { w.emitUpdate(t, op, o[0], o[1], nil) }
	}
	one := parseOperand("$1")
	rules["SUB"+size] = func(t *translator, o []operand) { w.emitUpdate(t, "SUBS", o[0], o[1], integerConditions) }
	rules["DEC"+size] = func(t *translator, o []operand) { w.emitUpdate(t, "SUBS", one, o[0], signedConditions) }
	rules["INC"+size] = func(t *translator, o []operand) { w.emitUpdate(t, "ADD", one, o[0], nil) }
	rules["BTC"+size] = func(t *translator, o []operand) {
		w.emitUpdate(t, "EOR", parseOperand(fmt.Sprintf("$%#x", uint64(1)<<o[0].value)), o[1], nil)
	}
	rules["SBB"+size] = func(t *translator, o []operand) {
		t.translateCondition("CS")
		w.emitUpdate(t, "SBC", o[0], o[1], nil)
	}
	rules["NOT"+size] = func(t *translator, o []operand) { t.emit("MVN%s %s, %[2]s", w.suffix, o[0].text) }
	rules["RORX"+size] = func(t *translator, o []operand) {
		t.emit("ROR%s %s, %s, %s", w.suffix, o[0].text, o[1].text, o[2].text)
	}
	rules["IMUL3"+size] = func(t *translator, o []operand) {
		t.emit("MUL%s %s, %s, %s", w.suffix, w.loadGeneral(t, o[0], scratch), w.loadGeneral(t, o[1], secondScratch), o[2].text)
		t.conditions = nil
	}
	rules["CMP"+size], rules["TEST"+size] = w.newComparison("CMP", integerConditions), w.newComparison("TST", signedConditions)
	rules["BT"+size] = func(t *translator, o []operand) {
		t.emit("UBFX %s, %s, $1, %s", o[0].text, o[1].text, scratch)
		t.emit("NEGS %s, %[1]s", scratch)
		t.conditions = map[string]string{"CS": "LO", "CC": "HS"}
	}
	for condition := range integerConditions {
		rules["CMOV"+size+condition] = func(t *translator, o []operand) {
			t.emit("CSEL%s %s, %s, %s, %[4]s", w.suffix, t.translateCondition(condition), w.loadGeneral(t, o[0], scratch), o[1].text)
		}
	}
}

func (t *translator) translateCondition(condition string) string {
	if t.conditions[condition] == "" {
		t.err = fmt.Errorf("condition %s must follow a comparison or subtraction that defines it, with no label between", condition)
	}
	return t.conditions[condition]
}

func (t *translator) emitBranch(op, target string) {
	t.code = append(t.code, instruction{format: "\t" + strings.TrimSpace(op+" "+target), target: target, isUnconditional: op == "JMP" || op == "RET"})
}

// loadGeneral returns the register of o, or loads o into destination and returns that.
func (w width) loadGeneral(t *translator, o operand, destination string) string {
	switch {
	case o.kind == generalOperand:
		return o.text
	case o.isInMemory():
		t.emit("%s %s, %s", w.load, t.formatMemory(o, 0), destination)
	case o.kind == immediateOperand && w.suffix == "W":
		t.emit("MOVD $%#x, %s", uint32(o.value), destination)
	case o.kind == immediateOperand:
		t.emit("MOVD %s, %s", o.text, destination)
	default:
		t.err = fmt.Errorf("operand %+v is not an integer", o)
	}
	return destination
}

// formatSource returns o as the first operand of an instruction that takes an immediate too.
func (w width) formatSource(t *translator, o operand) string {
	if o.kind == immediateOperand {
		return o.text
	}
	return w.loadGeneral(t, o, scratch)
}

func (w width) translateMove(t *translator, o []operand) {
	switch {
	case o[1].isInMemory():
		t.emit("%s %s, %s", w.store, w.loadGeneral(t, o[0], scratch), t.formatMemory(o[1], 0))
	case o[1].kind != generalOperand:
		t.err = fmt.Errorf("destination %+v is not an integer", o[1])
	case o[0].kind == generalOperand:
		t.emit("%s %s, %s", w.load, o[0].text, o[1].text)
	default:
		w.loadGeneral(t, o[0], o[1].text)
	}
}

// emitUpdate emits destination = destination op source, after which the flags define conditions.
func (w width) emitUpdate(t *translator, op string, source, destination operand, conditions map[string]string) {
	t.conditions = conditions
	if op == "EOR" && source == destination {
		t.emit("MOVD ZR, %s", destination.text)
		return
	}
	var value string
	if op == "MUL" || op == "SBC" {
		value = w.loadGeneral(t, source, scratch)
	} else {
		value = w.formatSource(t, source)
	}
	result := w.loadGeneral(t, destination, secondScratch)
	t.emit("%s%s %s, %s, %[4]s", op, w.suffix, value, result)
	if destination.isInMemory() {
		t.emit("%s %s, %s", w.store, result, t.formatMemory(destination, 0))
	}
}

// newComparison swaps the operands, since Go's CMP subtracts in opposite orders on the two architectures.
func (w width) newComparison(op string, conditions map[string]string) rule {
	return func(t *translator, o []operand) {
		t.emit("%s%s %s, %s", op, w.suffix, w.formatSource(t, o[1]), w.loadGeneral(t, o[0], secondScratch))
		t.conditions = conditions
	}
}
