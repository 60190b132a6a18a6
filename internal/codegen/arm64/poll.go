package arm64

import (
	"slices"
	"unsafe"

	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/launch"
)

// AddPolls makes f, whose registers are allocated, code that can be stopped without a signal: see launch.Anchor.
//
// Assumes: code that runs for long passes the head of a loop (the front ends refuse recursion, and each
// cycle has an edge that goes back in the blocks' order). No flags are live there (a test is followed by its use).
func AddPolls(f *mach.Func) {
	for _, b := range f.Blocks {
		for i := range b.Insts {
			if in := &b.Insts[i]; in.Kind == mach.Trap {
				in.Op = opCallTrap
			}
		}
		if slices.ContainsFunc(b.Preds, func(from *mach.Block) bool { return from.ID >= b.ID }) {
			b.Insts = slices.Insert(slices.Clip(b.Insts), 0, mach.Inst{Op: opPoll, Flags: mach.Ordered, Pos: b.Pos})
			for i := range b.Moves {
				b.Moves[i].At++
			}
		}
	}
}

// callAnchor encodes a poll or a trap. Every function has saved X30.
func (e *encoder) callAnchor(op uint32) {
	var a launch.Anchor
	load := accessOp(opLdr, mach.General, 8)
	if op == opPoll {
		e.access(load, 8, scratch, anchor, int32(unsafe.Offsetof(a.Poll)))
		e.word(opCbz | sf | conditional(8) | scratch)
	} else {
		e.access(load, 8, scratch, anchor, int32(unsafe.Offsetof(a.Trap)))
	}
	e.op(opBlr, 0, scratch, 0)
}
