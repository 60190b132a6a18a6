package codegen

import (
	"sort"

	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Object is position-independent machine code, to be mapped at a multiple of 64.
//
// The entry is at offset 0. It is called on a stack that is aligned as the C convention asks, with
// its parameters in the System V argument registers (x0 onwards on arm64). It may overwrite every
// register but the stack pointer (and R18, R28, R29 on arm64), and on amd64 it ends with vzeroupper.
type Object struct {
	Target     *Target
	Text       []byte // code, then constants
	CodeBytes  int    // where the constants start
	Symbols    []Symbol
	StackBytes int    // what the deepest chain of calls needs
	Lines      []Line // by offset
	Traps      []Trap // by offset
	Spills     []Spill
}

type (
	// Symbol is a function's place in the text.
	Symbol = mach.Symbol
	// Line says that the code from its Offset to the next Line's came from its Pos.
	Line = mach.Line
	// Trap is an illegal instruction that a kernel runs to stop itself.
	Trap = mach.TrapSite
)

// Spill counts the register allocator's traffic to the stack at one position, outside cold blocks.
type Spill struct {
	Pos           source.Pos
	Depth         int // of the loops around it
	Stores, Loads int
}

// PosAt is the source position of the instruction at offset.
func (o *Object) PosAt(offset int) source.Pos {
	i := sort.Search(len(o.Lines), func(i int) bool { return o.Lines[i].Offset > offset })
	if i == 0 {
		return source.NoPos
	}
	return o.Lines[i-1].Pos
}

// TrapAt reports whether the instruction at offset is a trap, and which.
func (o *Object) TrapAt(offset int) (ir.TrapCode, bool) {
	for _, t := range o.Traps {
		if t.Offset == offset {
			return t.Code, true
		}
	}
	return 0, false
}
