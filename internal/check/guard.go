package check

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// guard writes a group's test. If it fails for some work-item of a gang, all run the cold code, which
// is exact: it stops the launch, or gives the loads that may stray their zeros.
func (fn *function) guard(g *group) {
	t := fn.targetOf(g)
	uses := make(site, len(g.members))
	for i, m := range g.members {
		uses[i] = m.use
	}
	fn.sites = append(fn.sites, uses)
	number, inside := fn.Int(ir.I64, int64(len(fn.sites)-1)), g.span(fn.mode.mustBeInside)
	spared := slices.DeleteFunc(slices.Clone(g.members), func(m member) bool { return inside.holds(m.use) })
	loads := spared
	if g.array != nil {
		loads = nil // the selects give zeros
	}
	results := make([]ir.Var, len(loads))
	for i, m := range loads {
		results[i] = fn.NewVar(m.Type)
	}
	fn.If(fn.Emit(ir.Some, ir.I1, fn.mayStray(t, g.span(func(use) bool { return true }))), func() {
		fn.Block.Cold = true
		offset := fn.exactOffset(t)
		fails := fn.Const(ir.I1, 0)
		if !inside.isEmpty() {
			fails = isOutside(fn.Builder, offset, t.size, inside)
		}
		for _, m := range spared {
			fails = fn.Binary(ir.Or, fails, isFar(fn.Builder, offset, t.size, m.use))
		}
		fn.failIf(fails, fn.Int(ir.I64, outOfBounds), number, t.object, offset, fn.id[0], fn.id[1], fn.id[2], t.size, fn.caller)
		for _, m := range spared {
			fn.notice(t, offset, m.use)
		}
		for i, m := range loads {
			fn.Set(results[i], fn.readAround(t, offset, m))
		}
	}, func() {
		for i, m := range loads {
			fn.Set(results[i], fn.EmitLike(m.Value, m.Type, fn.Offset(g.base, m.at)))
		}
	})
	for i, m := range loads {
		fn.loaded[m.Value] = fn.Get(results[i])
	}
	if fn.touch != nil {
		fn.follow(g, number)
	}
}

func isOutside(b *ir.Builder, offset, size *ir.Value, s span) *ir.Value {
	places := b.BinaryInt(ir.MaxS, b.BinaryInt(ir.Add, size, 1-(s.hi-s.lo)), 0)
	return b.Binary(ir.LeU, places, b.BinaryInt(ir.Add, offset, s.lo))
}

// isFar reports whether the object's length, or more, lies between it and a read; or the read is the longer.
func isFar(b *ir.Builder, offset, size *ir.Value, u use) *ir.Value {
	places := b.BinaryInt(ir.Add, b.BinaryInt(ir.Mul, size, 3), u.size-1)
	places = b.Select(b.BinaryInt(ir.LtS, size, u.size), b.Int(ir.I64, 0), places)
	return b.Binary(ir.LeU, places, b.Binary(ir.Add, offset, b.BinaryInt(ir.Add, size, u.at+u.size-1)))
}

// fails is what the cold code has tested, for the report to tell which access it was.
func (m Mode) fails(u use, offset, size int64) bool {
	if m.mustBeInside(u) {
		return uint64(offset+u.at) >= uint64(max(size-u.size+1, 0))
	}
	return size < u.size || uint64(offset+u.at+size+u.size-1) >= uint64(3*size+u.size-1)
}

func (fn *function) failIf(cond *ir.Value, words ...*ir.Value) {
	if fn.Spec == nil { // only the vectoriser expands a Trap that logs
		fn.When(cond, func() { Fail(fn.Builder, fn.table, words) })
		return
	}
	fn.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapCheck), append([]*ir.Value{cond, fn.table}, words...)...)
}

func (fn *function) notice(t target, offset *ir.Value, u use) {
	if fn.mode&Notices == 0 {
		return
	}
	fn.When(isOutside(fn.Builder, offset, t.size, span{u.at, u.at + u.size}), func() {
		pos := fn.Int(ir.I64, int64(u.pos))
		fn.Store(ir.Global, fn.Offset(fn.table, noticeWord*wordBytes), fn.Select(fn.BinaryInt(ir.Eq, pos, 0), fn.caller, pos))
	})
}

// readAround does a load as if zeros lay around its object. It reads the nearest bytes that are inside,
// and shifts them to their places: a kernel may load four bytes and use the three that there are.
func (fn *function) readAround(t target, offset *ir.Value, m member) *ir.Value {
	elem := m.Type.Elem()
	size, lanes := int64(elem.Size()), make([]*ir.Value, m.Type.Lanes())
	bits := ir.Int(elem.Bits())
	for i := range lanes {
		wanted := fn.BinaryInt(ir.Add, offset, m.at+int64(i)*size)
		nearest := fn.BinaryInt(ir.MaxS, fn.Binary(ir.MinS, wanted, fn.BinaryInt(ir.Sub, t.size, size)), 0)
		read := fn.EmitLike(m.Value, elem, fn.Emit(ir.PtrAdd, ir.Ptr, t.root, fn.Binary(ir.Sub, nearest, t.offset)))
		read.Align = 1
		missed := fn.Binary(ir.Sub, wanted, nearest)
		if !elem.IsInt() || size == 1 {
			lanes[i] = fn.Select(fn.BinaryInt(ir.Eq, missed, 0), read, fn.Const(elem, 0))
			continue
		}
		gap := fn.Emit(ir.Abs, ir.I64, missed)
		count := fn.BinaryInt(ir.Shl, gap, 3)
		if bits != ir.I64 {
			count = fn.Emit(ir.Trunc, bits, count)
		}
		shifted := fn.Select(fn.BinaryInt(ir.LtS, missed, 0), fn.Binary(ir.Shl, read, count), fn.Binary(ir.ShrU, read, count))
		lanes[i] = fn.Select(fn.BinaryInt(ir.LtU, gap, size), shifted, fn.Const(elem, 0))
	}
	if !m.Type.IsVector() {
		return lanes[0]
	}
	return fn.Emit(ir.Build, m.Type, lanes...)
}
