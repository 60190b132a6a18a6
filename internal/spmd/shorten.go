package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// In each step of a reduction, only work-items with "id < step" do anything. The others need not
// be run at all: what they would pass on to the next region, the first vector passes on too.
//
// Assumes: only that the others have no effect (proved by guard).

// guard finds a test that only the first work-items of a row pass, and without which none has an
// effect of its own. It returns how many do.
func (a *analysis) guard() (count *ir.Value) {
	along := a.dependsOnLane()
	var guarded *ir.Block // where those that pass go
	for _, b := range a.Blocks {
		if guarded != nil && a.isBelow(b, guarded) {
			continue
		}
		for _, v := range b.Values {
			if v.HasEffect() && (v.Op != ir.Store || !a.isOutput(v.Args[0]) || along[v.Args[1].ID]) {
				return nil
			}
		}
		if b.Exit != ir.Branch || !along[b.Args[0].ID] {
			continue
		}
		if guarded != nil || a.nest.Of(b) != nil {
			return nil
		}
		if guarded, count = a.guardAt(b); guarded == nil || len(guarded.Preds) > 1 || !a.closesAt(guarded, a.nodes[b.ID].meet) {
			return nil
		}
	}
	return count
}

func (b *body) isOutput(p *ir.Value) bool {
	return p.Op == ir.Param && int(p.Imm) < len(b.inputs) && b.inputs[p.Imm].output
}

func (a *analysis) isBelow(b, top *ir.Block) bool {
	for b.ID > top.ID {
		b = a.nodes[b.ID].anchor
	}
	return b == top
}

// closesAt reports whether the blocks below top lead only to a block that the others go straight to.
func (a *analysis) closesAt(top *ir.Block, meet int32) bool {
	branch := top.Preds[0]
	return slices.ContainsFunc(branch.Succs, func(s *ir.Block) bool { return s.ID == meet }) &&
		!slices.ContainsFunc(a.Blocks, func(b *ir.Block) bool {
			return a.isBelow(b, top) && slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Store && a.isOutput(v.Args[0]) })
		})
}

// guardAt matches "id < n" and "id == 0".
func (a *analysis) guardAt(b *ir.Block) (then *ir.Block, count *ir.Value) {
	test := b.Args[0]
	isID := func(v *ir.Value) bool {
		if v.Op == ir.Trunc && v.Type == ir.I32 {
			v = v.Args[0]
		}
		return v.Op == ir.Param && a.inputs[v.Imm].dim == a.unit.walk.dims[0]+1
	}
	switch {
	case (test.Op == ir.LtS || test.Op == ir.LtU) && isID(test.Args[0]):
		then, count = b.Succs[0], test.Args[1]
	case (test.Op == ir.LeS || test.Op == ir.LeU) && isID(test.Args[1]):
		then, count = b.Succs[1], test.Args[0]
	case test.Op == ir.Eq && isID(test.Args[0]) && test.Args[1].IsInt(0):
		return b.Succs[0], test.Args[1]
	case test.Op == ir.Ne && isID(test.Args[0]) && test.Args[1].IsInt(0):
		return b.Succs[1], test.Args[1]
	default:
		return nil, nil
	}
	if !a.isFixed(count, swayDepth) {
		return nil, nil
	}
	return then, count
}

// isFixed reports whether v can be computed once for the group.
func (a *analysis) isFixed(v *ir.Value, depth int) bool {
	if v.Op.IsLeaf() {
		return v.Op != ir.Param || a.inputs[v.Imm].dim == 0
	}
	return v.Op.Pure() && depth > 0 && !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return !a.isFixed(x, depth-1) })
}

// dependsOnLane marks the values that may differ along a row of the group.
func (a *analysis) dependsOnLane() []bool {
	along := make([]bool, a.NumValues())
	for i, in := range a.inputs {
		along[a.Params[i].Value.ID] = in.dim == a.unit.walk.dims[0]+1
	}
	eachValue(a.Func, func(v *ir.Value) {
		along[v.ID] = v.Op == ir.Phi || v.Op.Convergent() || v.HasEffect() || slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return along[x.ID] })
	})
	return along
}

// isIdle reports whether a region between barriers only works out what the group does next.
func (r *region) isIdle() bool {
	return r.exits != nil && !anyValue(r.Func, func(v *ir.Value) bool {
		return v.Op.Convergent() || v.HasEffect() && (v.Op != ir.Store || !r.isOutput(v.Args[0])) ||
			slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return x.Op == ir.Param && r.inputs[x.Imm].dim != 0 })
	})
}

// shorten cuts the axes down to the work-items that a region needs. If it can, it returns the
// analysis to run them with.
func (e *entry) shorten(r *region, axes *[3]stretch) *analysis {
	analyze := func(g Gang) *analysis { return e.unit.analyze(r.flow(), g, e.unit.inputShapes(r.body, g), options{}) }
	walk := &e.unit.walk
	if r.isIdle() {
		for i := range axes {
			axes[i].end = e.constant(1)
		}
		return analyze(Gang{1, 1, 1})
	}
	if r.exits == nil || walk.room(0) <= walk.lanes {
		return nil
	}
	a := analyze(Gang{walk.lanes, 1, 1})
	count := a.guard()
	if count == nil {
		return nil
	}
	// A count that is negative reads as large, and then the test itself turns the work-items away.
	n := e.widen(a, false).early(count, 0)
	if n.Type != ir.I64 {
		n = e.Emit(ir.ZExt, ir.I64, n)
	}
	if r.thinned { // the first work-items may be gone, and others must pass on what the group shares
		n = e.Select(e.noneEnded(), n, axes[0].end)
	}
	axes[0].end = e.Binary(ir.MinU, e.BinaryInt(ir.MaxU, n, 1), axes[0].end)
	return a
}
