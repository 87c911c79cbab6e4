package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// register is a NEON register if it is below registerCount, and otherwise a temporary. The halves
// of the YMM registers take all of the former, so a temporary borrows one while that is dead.
type register int

const registerCount = 32

// These types say how an instruction uses a register.
type (
	input       register
	output      register
	accumulator register
)

type instruction struct {
	format    string
	arguments []any
	// label is set if this defines a label, and target if it branches to one.
	label, target   string
	isUnconditional bool
	// isCopy marks a copy of the first argument to the second.
	isCopy bool
}

func (in instruction) listRegisters() (read, written []register) {
	for _, argument := range in.arguments {
		switch r := argument.(type) {
		case input:
			read = append(read, register(r))
		case output:
			written = append(written, register(r))
		case accumulator:
			read, written = append(read, register(r)), append(written, register(r))
		}
	}
	return read, written
}

// propagateCopies makes instructions read the source of a copy in place of the copy, up to the next label.
func propagateCopies(code []instruction) {
	sources := map[register]register{}
	for _, in := range code {
		if in.label != "" {
			clear(sources)
		}
		for i, argument := range in.arguments {
			if r, isInput := argument.(input); isInput {
				if source, isCopied := sources[register(r)]; isCopied {
					in.arguments[i] = input(source)
				}
			}
		}
		read, written := in.listRegisters()
		maps.DeleteFunc(sources, func(copied, source register) bool {
			return slices.Contains(written, copied) || slices.Contains(written, source)
		})
		if in.isCopy && read[0] != written[0] {
			sources[written[0]] = read[0]
		}
	}
}

type registerSet map[register]bool

// computeLiveness returns, for each instruction, the registers whose values are read after it.
func computeLiveness(code []instruction) []registerSet {
	liveAfter, liveAtLabel := make([]registerSet, len(code)), map[string]registerSet{}
	for isChanged := true; isChanged; {
		isChanged = false
		live := registerSet{}
		for i, in := range slices.Backward(code) {
			if in.isUnconditional {
				clear(live)
			}
			maps.Copy(live, liveAtLabel[in.target])
			liveAfter[i] = maps.Clone(live)
			read, written := in.listRegisters()
			for _, r := range written {
				delete(live, r)
			}
			for _, r := range read {
				live[r] = true
			}
			if in.label != "" && !maps.Equal(live, liveAtLabel[in.label]) {
				liveAtLabel[in.label], isChanged = maps.Clone(live), true
			}
		}
	}
	return liveAfter
}

// removeDeadCode drops the instructions that write only registers that nothing reads.
func removeDeadCode(code []instruction) []instruction {
	var kept []instruction
	for i, live := range computeLiveness(code) {
		_, written := code[i].listRegisters()
		if len(written) == 0 || slices.ContainsFunc(written, func(r register) bool { return live[r] }) {
			kept = append(kept, code[i])
		}
	}
	if len(kept) < len(code) {
		return removeDeadCode(kept)
	}
	return kept
}

// allocateRegisters colours the interference graph of the temporaries in order, and returns the
// assembly. A temporary takes the register that it is copied from or to if it can, which saves the copy.
func allocateRegisters(code []instruction) (string, error) {
	conflicts, partners := map[register][]register{}, map[register][]register{}
	for i, live := range computeLiveness(code) {
		read, written := code[i].listRegisters()
		if code[i].isCopy {
			delete(live, read[0])
			partners[read[0]], partners[written[0]] = append(partners[read[0]], written[0]), append(partners[written[0]], read[0])
		}
		for _, w := range written {
			conflicts[w] = slices.AppendSeq(conflicts[w], maps.Keys(live))
			for r := range live {
				conflicts[r] = append(conflicts[r], w)
			}
		}
	}
	assigned, descending := map[register]register{}, []register(nil)
	for r := register(registerCount - 1); r >= 0; r-- {
		assigned[r], descending = r, append(descending, r)
	}
	listAssigned := func(registers []register) (result []register) {
		for _, r := range registers {
			if physical, isAssigned := assigned[r]; isAssigned {
				result = append(result, physical)
			}
		}
		return result
	}
	var text strings.Builder
	for _, in := range code {
		read, written := in.listRegisters()
		for _, r := range written {
			if _, isAssigned := assigned[r]; isAssigned {
				continue
			}
			taken, candidates := listAssigned(conflicts[r]), append(listAssigned(partners[r]), descending...)
			i := slices.IndexFunc(candidates, func(c register) bool { return !slices.Contains(taken, c) })
			if i < 0 {
				return "", fmt.Errorf("all %d registers are live at %s", registerCount, strings.Fields(in.format)[0])
			}
			assigned[r] = candidates[i]
		}
		if !in.isCopy || assigned[read[0]] != assigned[written[0]] {
			text.WriteString(in.formatWith(assigned) + "\n")
		}
	}
	return text.String(), nil
}

func (in instruction) formatWith(assigned map[register]register) string {
	arguments := slices.Clone(in.arguments)
	for i, argument := range arguments {
		switch r := argument.(type) {
		case input:
			arguments[i] = assigned[register(r)]
		case output:
			arguments[i] = assigned[register(r)]
		case accumulator:
			arguments[i] = assigned[register(r)]
		}
	}
	return fmt.Sprintf(in.format, arguments...)
}
