package region

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// placer writes the code that tells a body where it is.
type placer struct {
	*ir.Builder
	kernel *Kernel
	body   *shape.Body
}

// Place rewrites the kernel's queries in terms of its position on the axes and of what the launch fixes.
func (k *Kernel) Place() {
	for i, p := range k.Body.Params {
		k.Body.Inputs = append(k.Body.Inputs, shape.Input{From: k.argument(p, i), Small: k.Spec.SmallBuffers || p.Space == ir.Local})
	}
	k.Body.Rewrite(func(b *ir.Builder, v *ir.Value) {
		if v.Op.IsQuery() {
			v.ReplaceWith(placer{b, k, k.Body}.answer(v.Op, int(v.Imm)))
		}
	})
	k.Body.Simplify()
}

func (p placer) answer(query ir.Op, d int) *ir.Value {
	k := p.kernel
	lo, hi, ok := k.Spec.Bounds(query, uint64(d))
	if !ok {
		lo, hi = 0, 0
	} else if lo == hi {
		return p.Int(ir.I64, lo)
	}
	// The position is the local id in a kernel that needs its groups, and otherwise the global one.
	grouped := k.Traits.NeedsGroups
	switch {
	case query == ir.GlobalID && grouped:
		origin := p.Binary(ir.Add, p.groupStart(d), p.answer(ir.GlobalOffset, d))
		return p.Binary(ir.Add, origin, p.answer(ir.LocalID, d))
	case query == ir.GlobalID:
		return p.Binary(ir.Add, p.position(d), p.answer(ir.GlobalOffset, d))
	case query == ir.LocalID && grouped:
		return p.position(d)
	case query == ir.LocalID:
		// Not a remainder, so that adding the group's start, as many kernels do, cancels out.
		return p.Binary(ir.Sub, p.position(d), p.groupStart(d))
	case query == ir.GroupID && grouped:
		return p.body.Input(shape.Input{From: k.Group[d], Lo: lo, Hi: hi})
	case query == ir.GroupID:
		return p.Binary(ir.DivU, p.position(d), p.answer(ir.EnqueuedLocalSize, d))
	case query == ir.LocalSize:
		left := p.Binary(ir.Sub, p.answer(ir.GlobalSize, d), p.groupStart(d))
		return p.Binary(ir.MinU, left, p.answer(ir.EnqueuedLocalSize, d))
	}
	return p.body.Input(shape.Input{From: k.field(FieldOf(query, d)), Lo: lo, Hi: hi})
}

func (p placer) groupStart(d int) *ir.Value {
	return p.Binary(ir.Mul, p.answer(ir.GroupID, d), p.answer(ir.EnqueuedLocalSize, d))
}

// position is the work-item's place in dimension d of what the axes span.
func (p placer) position(d int) *ir.Value {
	k := p.kernel
	if !k.Walk.Linear {
		return p.walked(d)
	}
	id := p.walked(0)
	for below := range d {
		id = p.Binary(ir.DivU, id, p.answer(ir.LocalSize, below))
	}
	if int(k.Spec.Group[d]) == k.Walk.most[0] { // the group is one line
		return p.walked(0)
	}
	return p.Binary(ir.RemU, id, p.answer(ir.LocalSize, d))
}

func (p placer) axis(a int) *ir.Value { return p.walked(p.kernel.Walk.Dims[a]) }

// walked is the parameter that steps through dimension d.
func (p placer) walked(d int) *ir.Value {
	k := p.kernel
	size := int64(k.Walk.most[d])
	if size == 1 {
		return p.Int(ir.I64, 0)
	}
	in := shape.Input{From: k.Position[d], Dim: d + 1, Hi: math.MaxInt64}
	if size > 0 {
		in.Hi = size - 1
	} else if _, most, ok := k.Spec.Bounds(ir.GlobalSize, uint64(d)); ok {
		in.Hi = most - 1
	}
	return p.body.Input(in)
}

func (p placer) slot() *ir.Value { return p.kernel.Slot(p.Builder, p.axis) }

// InScratch is the address of what has been reserved at that offset, in one of the kernel's bodies.
func (k *Kernel) InScratch(b *ir.Builder, body *shape.Body, offset int) *ir.Value {
	return placer{b, k, body}.inScratch(b.Int(ir.I64, 0), offset)
}

// inScratch is the address of that offset in what has been reserved of the thread's scratch memory.
func (p placer) inScratch(offset *ir.Value, plus int) *ir.Value {
	base := p.body.Input(shape.Input{From: p.kernel.Scratch, Small: p.kernel.ScratchBytes <= launch.MaxSmall})
	return p.Offset(p.Emit(ir.PtrAdd, ir.Ptr, base, offset), int64(plus))
}
