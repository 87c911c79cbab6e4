// Package asm holds the avo helpers that the kernel generators share.
package asm

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// LoadParam loads a 64-bit parameter into a new register.
func LoadParam(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// LoadBase loads the base address of a slice parameter into a new register.
func LoadBase(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }

// LoadLength loads the length of a slice parameter into a new register.
func LoadLength(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

// ResolveParam returns the stack address of a parameter. It panics if there is no such parameter.
func ResolveParam(name string) operand.Mem {
	param, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return param.Addr
}

// CopyRegister copies a 64-bit register into a new one.
func CopyRegister(source reg.Register) reg.GPVirtual {
	target := build.GP64()
	build.MOVQ(source, target)
	return target
}

// EndFunction clears the upper halves of the vector registers, and returns.
func EndFunction() {
	build.VZEROUPPER()
	build.RET()
}
