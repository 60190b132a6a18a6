package spmd

import (
	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// A plain store first reads the line that it will overwrite. In a launch that moves more than the
// caches hold, whole lines of a buffer that is only written go straight to memory instead.
//
// Assumes: the line is aligned (tested in the code), and a fence comes before others read it (the entry
// point ends in one).

// findOutputs marks the parameters whose stores may stream.
func (u *unit) findOutputs(kernel *ir.Func) {
	if !u.Spec.PastCaches {
		return
	}
	u.outputs = make([]bool, len(u.Spec.Args))
	for i := range u.outputs {
		u.outputs[i] = kernel.Params[i].NoAlias
	}
	eachValue(kernel, func(v *ir.Value) {
		for i, a := range v.Args {
			if root := facts.Root(a); root.Op == ir.Param && int(root.Imm) < len(u.outputs) && v.Op != ir.PtrAdd && (v.Op != ir.Store || i > 0) {
				u.outputs[root.Imm] = false
			}
		}
	})
}

// argumentOf gives the kernel's argument that p is sure to point into, or -1.
func (a *analysis) argumentOf(p *ir.Value) int {
	if root := facts.Root(p); root.Op == ir.Param && a.inputs != nil && int(root.Imm) < len(a.unit.Spec.Args) {
		return int(root.Imm)
	}
	return -1
}

// storeRow stores vectors that follow each other from start, and whose lanes are all on.
func (w *widener) storeRow(like, start *ir.Value, vectors []*ir.Value) {
	size := vectors[0].Type.Size()
	store := func(flags ir.Flags) {
		for i, x := range vectors {
			w.access(like, x.Type, w.Offset(start, int64(i*size)), x, nil).Flags |= flags
		}
	}
	arg := w.shapes.argumentOf(like.Args[0])
	if w.unit.outputs == nil || arg < 0 || !w.unit.outputs[arg] || like.Flags != 0 || vectors[0].Type.Elem().Size() < word || size*len(vectors)%cacheLine != 0 {
		store(0)
		return
	}
	w.unit.streams = true
	skew := w.BinaryInt(ir.And, w.Emit(ir.Bitcast, ir.I64, start), cacheLine-1)
	choose(w.Builder, w.BinaryInt(ir.Eq, skew, 0), func() { store(ir.Streaming) }, func() { store(0) })
}
