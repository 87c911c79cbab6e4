package main

// lane identifies 32 of a shuffle's bits: an index from 0 to 7 in one of its sources. Source 0 is
// the one next to the destination, which Intel calls the first.
type lane struct{ source, index int }

// shuffles gives, for an instruction's immediate, the origin of lane i of its result.
var shuffles = map[string]func(immediate, i int) lane{
	"VUNPCKLPD":    func(_, i int) lane { return lane{i / 2 % 2, i&4 + i%2} },
	"VUNPCKHPD":    func(_, i int) lane { return lane{i / 2 % 2, i&4 + 2 + i%2} },
	"VPSHUFD":      func(m, i int) lane { return lane{0, i&4 + m>>(i%4*2)&3} },
	"VSHUFPS":      func(m, i int) lane { return lane{i / 2 % 2, i&4 + m>>(i%4*2)&3} },
	"VBLENDPS":     func(m, i int) lane { return lane{m >> i & 1, i} },
	"VPERMQ":       func(m, i int) lane { return lane{0, 2*(m>>(i&6)&3) + i%2} },
	"VPERM2F128":   func(m, i int) lane { return lane{m >> (i&4 + 1) & 1, 4*(m>>(i&4)&1) + i%4} },
	"VEXTRACTF128": func(m, i int) lane { return lane{0, 4*m + i} },
	"VEXTRACTI128": func(m, i int) lane { return lane{0, 4*m + i} },
}

// permutations lists NEON instructions by the lanes that they take from two registers side by side.
var permutations = []struct {
	op, arrangement string
	lanes           [4]int
}{
	{"VZIP1", "D2", [4]int{0, 1, 4, 5}},
	{"VZIP2", "D2", [4]int{2, 3, 6, 7}},
	{"VUZP1", "S4", [4]int{0, 2, 4, 6}},
	{"VUZP2", "S4", [4]int{1, 3, 5, 7}},
	{"VEXT $8,", "B16", [4]int{2, 3, 4, 5}},
}

func init() {
	for name, findOrigin := range shuffles {
		rules[name] = func(t *translator, o []operand) {
			immediate := 0
			if o[0].kind == immediateOperand {
				immediate, o = int(o[0].value), o[1:]
			}
			t.translateShuffle(o, func(i int) lane { return findOrigin(immediate, i) })
		}
	}
}

func (t *translator) translateShuffle(o []operand, findOrigin func(i int) lane) {
	destination := o[len(o)-1]
	loaded := map[lane]register{}
	var results []register
	for _, half := range destination.listHalves() {
		var registers [4]register
		var indices [4]int
		for i := range registers {
			origin := findOrigin(4*int(half) + i)
			key := lane{origin.source, origin.index / 4}
			if _, isLoaded := loaded[key]; !isLoaded {
				loaded[key] = t.loadHalf(o[len(o)-2-key.source], register(key.index))
			}
			registers[i], indices[i] = loaded[key], origin.index%4
		}
		results = append(results, t.emitPermutation(registers, indices))
	}
	for half, result := range results {
		if destination.isInMemory() {
			t.emit("FMOVQ F%d, %s", input(result), t.formatMemory(destination, 0))
			return
		}
		t.emitCopy(destination.lower+register(half), result)
	}
	t.clearUnusedHalf(destination)
}

// emitPermutation returns a new register whose lane i is lane indices[i] of registers[i].
func (t *translator) emitPermutation(registers [4]register, indices [4]int) register {
	result, pair := t.newTemporary(), [2]register{registers[0], registers[3]}
	for _, p := range permutations {
		isMatch := true
		for i, index := range p.lanes {
			isMatch = isMatch && registers[i] == pair[index/4] && indices[i] == index%4
		}
		if isMatch {
			t.emitOperation(p.op, p.arrangement, result, pair[1], pair[0])
			return result
		}
	}
	if registers == [4]register{pair[0], pair[0], pair[0], pair[0]} && indices == [4]int{1, 0, 3, 2} {
		t.emitOperation("VREV64", "S4", result, pair[0])
		return result
	}
	// Start from the register of most lanes, and insert the others.
	base := registers[2]
	if registers[0] == registers[1] {
		base = registers[0]
	}
	t.emitCopy(result, base)
	for i, r := range registers {
		if r != base || indices[i] != i {
			t.emit("VMOV V%d.S[%d], V%d.S[%d]", input(r), indices[i], accumulator(result), i)
		}
	}
	return result
}
