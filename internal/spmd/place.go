package spmd

import (
	"math"
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/opt/simplify"
)

// body is code for one work-item that takes all that it knows as parameters.
type body struct {
	*ir.Func
	inputs []input // one for each parameter
	known  *flow   // nil after a change
}

func (b *body) flow() *flow {
	if b.known == nil {
		b.known = newFlow(b)
	}
	return b.known
}

// tidy follows a change.
func (b *body) tidy() {
	simplify.Func(b.Func, b.bounds)
	b.known = nil
}

// input is where a parameter comes from, and what is known of it.
type input struct {
	from   ir.Var // of the entry point
	dim    int    // 1 to 3 for the position in a dimension; otherwise it is the same for a whole group
	output bool   // it is no value but the address of from, to be stored to
	small  bool   // it points into an object of at most launch.MaxSmall bytes
	lo, hi int64  // both zero if nothing is known
	zeros  uint8
}

func (b *body) add(in input, t ir.Type) *ir.Value {
	b.inputs = append(b.inputs, in)
	return b.AddParam("", t)
}

// param returns the one parameter for in.
func (b *body) param(in input) *ir.Value {
	if i := slices.Index(b.inputs, in); i >= 0 {
		return b.Params[i].Value
	}
	if in.output {
		return b.add(in, ir.Ptr)
	}
	return b.add(in, in.from.Type)
}

func (b *body) bounds(v *ir.Value) (lo, hi int64, ok bool) {
	if v.Op != ir.Param || int(v.Imm) >= len(b.inputs) {
		return 0, 0, false
	}
	in := b.inputs[v.Imm]
	return in.lo, in.hi, in.lo != 0 || in.hi != 0
}

// placer answers a kernel's queries.
type placer struct {
	*unit
	*ir.Builder
	body *body
}

// place rewrites f's queries in terms of its position on the axes and of what the launch fixes.
func (u *unit) place(f *ir.Func) *body {
	kernel := &body{Func: f}
	for i, p := range f.Params {
		kernel.inputs = append(kernel.inputs, input{from: u.entry.argument(p, i), small: u.Spec.SmallBuffers || p.Space == ir.Local})
	}
	rewrite(f, func(b *ir.Builder, v *ir.Value) {
		if v.Op.IsQuery() {
			v.ReplaceWith(placer{u, b, kernel}.answer(v.Op, int(v.Imm)))
		}
	})
	kernel.tidy()
	return kernel
}

func (p placer) answer(query ir.Op, d int) *ir.Value {
	lo, hi, ok := p.Spec.Bounds(query, uint64(d))
	if !ok {
		lo, hi = 0, 0
	} else if lo == hi {
		return p.Int(ir.I64, lo)
	}
	grouped := p.Traits.NeedsGroups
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
		return p.body.param(input{from: p.entry.group[d], lo: lo, hi: hi})
	case query == ir.GroupID:
		return p.Binary(ir.DivU, p.position(d), p.answer(ir.EnqueuedLocalSize, d))
	case query == ir.LocalSize:
		left := p.Binary(ir.Sub, p.answer(ir.GlobalSize, d), p.groupStart(d))
		return p.Binary(ir.MinU, left, p.answer(ir.EnqueuedLocalSize, d))
	}
	return p.body.param(input{from: p.entry.query(query, d), lo: lo, hi: hi})
}

func (p placer) groupStart(d int) *ir.Value {
	return p.Binary(ir.Mul, p.answer(ir.GroupID, d), p.answer(ir.EnqueuedLocalSize, d))
}

// position is the work-item's place in dimension d of what the axes span.
func (p placer) position(d int) *ir.Value {
	if !p.walk.linear {
		return p.walked(d)
	}
	id := p.walked(0)
	for below := range d {
		id = p.Binary(ir.DivU, id, p.answer(ir.LocalSize, below))
	}
	if int(p.Spec.Group[d]) == p.walk.most[0] { // the group is one line
		return p.walked(0)
	}
	return p.Binary(ir.RemU, id, p.answer(ir.LocalSize, d))
}

func (p placer) axis(a int) *ir.Value { return p.walked(p.walk.dims[a]) }

func (p placer) walked(d int) *ir.Value {
	in := input{from: p.entry.position[d], dim: d + 1, hi: int64(p.walk.most[d]) - 1}
	if in.hi == 0 {
		return p.Int(ir.I64, 0)
	}
	if _, hi, ok := p.Spec.Bounds(ir.GlobalSize, uint64(d)); in.hi < 0 && ok {
		in.hi = hi - 1
	} else if in.hi < 0 {
		in.hi = math.MaxInt64
	}
	return p.body.param(in)
}

// slot numbers the work-items of a group, with each row rounded up.
func (p placer) slot() *ir.Value { return p.slotAt(p.Builder, p.axis) }

func (u *unit) slotAt(b *ir.Builder, axis func(int) *ir.Value) *ir.Value {
	row := b.Binary(ir.Add, b.BinaryInt(ir.Mul, axis(2), int64(u.walk.room(1))), axis(1))
	return b.Binary(ir.Add, b.BinaryInt(ir.Mul, row, int64(u.slotsInRow())), axis(0))
}

func (u *unit) slotsInRow() int { return alignUp(u.walk.room(0), u.walk.lanes*max(u.maxCols, 1)) }
func (u *unit) slots() int      { return u.slotsInRow() * u.walk.room(1) * u.walk.room(2) }

// inScratch is the address of that offset in what has been reserved of the thread's scratch memory.
func (p placer) inScratch(offset *ir.Value, plus int) *ir.Value {
	base := p.body.param(input{from: p.entry.scratch, small: p.scratch <= launch.MaxSmall})
	return p.Offset(p.Emit(ir.PtrAdd, ir.Ptr, base, offset), int64(plus))
}

func log2(n int) uint8 { return uint8(bits.TrailingZeros(uint(n))) }
