package main

import (
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type operandKind int

const (
	labelOperand operandKind = iota
	immediateOperand
	generalOperand
	vectorOperand
	memoryOperand
	argumentOperand
)

// operand is an amd64 operand, with its registers renamed to arm64's.
type operand struct {
	kind operandKind
	// text is the operand in arm64 syntax, unless it is a vector or in memory.
	text string
	// value is an immediate's value or a memory operand's displacement.
	value int64
	// base is a register, or the address of a global.
	base, index string
	shift       int
	// lower is the register of a vector's lower half. That of its upper half follows it.
	lower register
	isYMM bool
}

// generalRegisters maps to R0 and up. The translation uses those that follow.
var generalRegisters = strings.Fields("AX CX DX BX SI DI R8 R9 R10 R11 R12 R13 R14 R15 BP")

const scratch, secondScratch, addressScratch = "R15", "R16", "R17"

// addressRegisters hold addresses that have an index or a symbol, for as long as they stay valid.
var addressRegisters = [...]string{"R19", "R20", "R21", "R22", "R23", "R24", "R25"}

var (
	vectorPattern       = regexp.MustCompile(`^([XY])(\d+)$`)
	byteRegisterPattern = regexp.MustCompile(`^([A-D])L$|^(SI|DI|BP|R\d+)B$`)
	memoryPattern       = regexp.MustCompile(`^(-?\d*)\((\w+)\)(?:\((\w+)\*(\d)\))?$`)
	globalPattern       = regexp.MustCompile(`^(.+)\+(\d+)\(SB\)$`)
)

// renameGeneral returns "" unless name is a general register.
func renameGeneral(name string) string {
	if match := byteRegisterPattern.FindStringSubmatch(name); match != nil {
		name = match[2]
		if match[1] != "" {
			name = match[1] + "X"
		}
	}
	if i := slices.Index(generalRegisters, name); i >= 0 {
		return fmt.Sprint("R", i)
	}
	return ""
}

// parseInteger returns 0 for an empty text.
func parseInteger(text string) int64 {
	value, _ := strconv.ParseInt(text, 0, 64)
	return value
}

func parseOperand(text string) operand {
	if match := vectorPattern.FindStringSubmatch(text); match != nil {
		return operand{kind: vectorOperand, lower: register(2 * parseInteger(match[2])), isYMM: match[1] == "Y"}
	}
	if match := memoryPattern.FindStringSubmatch(text); match != nil {
		return operand{
			kind: memoryOperand, value: parseInteger(match[1]), base: renameGeneral(match[2]),
			index: renameGeneral(match[3]), shift: bits.TrailingZeros8(uint8(parseInteger(match[4]))),
		}
	}
	if match := globalPattern.FindStringSubmatch(text); match != nil {
		return operand{kind: memoryOperand, value: parseInteger(match[2]), base: "$" + match[1] + "(SB)"}
	}
	switch {
	case renameGeneral(text) != "":
		return operand{kind: generalOperand, text: renameGeneral(text)}
	case strings.HasSuffix(text, "(FP)"):
		return operand{kind: argumentOperand, text: text}
	case strings.HasPrefix(text, "$"):
		return operand{kind: immediateOperand, text: text, value: parseInteger(text[1:])}
	}
	return operand{kind: labelOperand, text: text}
}

func (o operand) isInMemory() bool { return o.kind == memoryOperand || o.kind == argumentOperand }

// rule emits the translation of an instruction. Operands are in Go's order, the destination last.
type rule func(t *translator, operands []operand)

// rules maps each amd64 mnemonic to its translation. The other files fill it.
var rules = map[string]rule{}

// translator holds the state of one function's translation.
type translator struct {
	code          []instruction
	nextTemporary register
	// addresses holds the operand whose base and index each of addressRegisters has summed.
	addresses   [len(addressRegisters)]operand
	nextAddress int
	// conditions maps amd64 conditions to those that test the same after the last comparison.
	conditions map[string]string
	err        error
}

func (t *translator) translateLine(line string) error {
	if line == "" {
		return nil
	}
	if label, isLabel := strings.CutSuffix(line, ":"); isLabel {
		t.code = append(t.code, instruction{format: "\n" + line, label: label})
		t.addresses, t.conditions = [len(addressRegisters)]operand{}, nil
		return nil
	}
	fields := strings.Fields(strings.ReplaceAll(line, ",", " "))
	translate := rules[fields[0]]
	if translate == nil {
		return errors.New("the instruction has no translation")
	}
	var operands []operand
	for _, field := range fields[1:] {
		operands = append(operands, parseOperand(field))
	}
	translate(t, operands)
	if n := len(operands); n > 0 && operands[n-1].kind == generalOperand {
		for i, address := range t.addresses {
			if address.base == operands[n-1].text || address.index == operands[n-1].text {
				t.addresses[i] = operand{}
			}
		}
	}
	return t.err
}

// emit appends an instruction. An argument of type input, output or accumulator is a vector
// register, whose number is formatted once it has been allocated.
func (t *translator) emit(format string, arguments ...any) {
	t.code = append(t.code, instruction{format: "\t" + format, arguments: arguments})
}

func (t *translator) newTemporary() register {
	t.nextTemporary++
	return t.nextTemporary - 1
}

// resolveBase returns a register that holds the address of o, less its displacement.
func (t *translator) resolveBase(o operand) string {
	isGlobal := strings.HasPrefix(o.base, "$")
	if o.index == "" && !isGlobal {
		return o.base
	}
	o.value = 0
	if i := slices.Index(t.addresses[:], o); i >= 0 {
		return addressRegisters[i]
	}
	t.nextAddress = (t.nextAddress + 1) % len(addressRegisters)
	t.addresses[t.nextAddress] = o
	base := addressRegisters[t.nextAddress]
	if isGlobal {
		t.emit("MOVD %s, %s", o.base, base)
	} else {
		t.emit("ADD %s<<%d, %s, %s", o.index, o.shift, o.base, base)
	}
	return base
}

// formatMemory returns the arm64 operand for the memory at offset bytes from o.
func (t *translator) formatMemory(o operand, offset int) string {
	if o.kind == argumentOperand {
		if offset != 0 {
			t.err = fmt.Errorf("argument %s is wider than 16 bytes", o.text)
		}
		return o.text
	}
	return fmt.Sprintf("%d(%s)", o.value+int64(offset), t.resolveBase(o))
}

// resolveAddress returns a register that holds the address of o, for instructions that take no offset.
func (t *translator) resolveAddress(o operand) string {
	if o.kind == memoryOperand && o.value == 0 {
		return t.resolveBase(o)
	}
	t.emit("MOVD $%s, %s", t.formatMemory(o, 0), addressScratch)
	return addressScratch
}
