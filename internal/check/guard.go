package check

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// guard writes a group's tests.
func (fn *function) guard(g *group) {
	t, inside := fn.targetOf(g), spanWhere(g.members, fn.mode.mustBeInside)
	var strict, spared []member
	for _, m := range g.members {
		if inside.holds(m.use) {
			strict = append(strict, m)
		} else {
			spared = append(spared, m)
		}
	}
	if strict != nil {
		fn.test(t, strict, false)
	}
	switch {
	case fn.touch != nil:
		fn.follow(g, fn.Int(ir.I64, int64(len(fn.sites)-1)))
	case spared == nil:
	case g.cushioned:
		fn.test(t, spared, true)
	default:
		fn.spare(g, t, spared)
	}
}

// test stops the launch unless the members lie in their object, or else near it.
func (fn *function) test(t target, members []member, near bool) {
	// The test of an index may be wrong about an object of 4 GiB, so there it only leads to one of the offset.
	if t.index != nil && !t.isSmall {
		fn.When(fn.Emit(ir.Some, ir.I1, strays(fn.Builder, t, spanOf(members), near)), func() {
			fn.Block.Cold = true
			fn.test(fn.widened(t), members, near)
		})
		return
	}
	s := site{signed: t.signed, scale: t.scale, object: noObject}
	for _, m := range members {
		s.uses = append(s.uses, m.use)
	}
	// Every word costs code, so what the site can say is left undefined.
	words := [strayWords]*ir.Value{itemWord: fn.item, indexWord: t.index, offsetWord: t.rest, sizeWord: t.size, objectWord: t.object}
	if t.object.Op == ir.Const && t.object.Int() >= 0 && fn.Objects[t.object.Imm].Param < 0 {
		s.object, words[objectWord], words[sizeWord] = int(t.object.Imm), nil, nil
	}
	if slices.ContainsFunc(s.uses, func(u use) bool { return u.pos == source.NoPos }) {
		words[callerWord] = fn.caller
	}
	words[kindWord], fn.sites = fn.Int(ir.I64, kindOf(outOfBounds, len(fn.sites))), append(fn.sites, s)
	for i, word := range words {
		if word == nil {
			words[i] = fn.Undef(ir.I64)
		}
	}
	fails := strays(fn.Builder, t, spanOf(members), near)
	if fn.Spec == nil { // only the vectoriser expands a Trap that logs
		fn.When(fails, func() { Fail(fn.Builder, fn.table, words[:]) })
		return
	}
	fn.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapCheck), append([]*ir.Value{fails, fn.table}, words[:]...)...)
}

// spare does loads that may stray from an object with no zeros around it. If one does for some work-item
// of a gang, they all run cold code that supplies those.
func (fn *function) spare(g *group, t target, loads []member) {
	results := make([]ir.Var, len(loads))
	for i, m := range loads {
		results[i] = fn.NewVar(m.Type)
	}
	fn.If(fn.Emit(ir.Some, ir.I1, strays(fn.Builder, t, spanOf(loads), false)), func() {
		fn.Block.Cold = true
		t := fn.widened(t)
		// A load that is longer than its object has nothing to start from.
		longest := slices.MaxFunc(loads, func(a, b member) int { return a.Type.Elem().Size() - b.Type.Elem().Size() })
		t.size = fn.Select(fn.BinaryInt(ir.LtS, t.size, int64(longest.Type.Elem().Size())), fn.Int(ir.I64, 0), t.size)
		fn.test(t, loads, true)
		for i, m := range loads {
			fn.notice(t, m)
			fn.Set(results[i], fn.readAround(t, m))
		}
	}, func() {
		for i, m := range loads {
			fn.Set(results[i], fn.EmitLike(m.Value, m.Type, fn.Offset(g.base, m.at)))
		}
	})
	for i, m := range loads {
		fn.loaded[m.Value] = fn.Get(results[i])
	}
}

func (fn *function) notice(t target, m member) {
	if fn.mode&Notices == 0 {
		return
	}
	fn.When(strays(fn.Builder, t, spanOf([]member{m}), false), func() {
		fn.Store(ir.Global, fn.Offset(fn.table, noticeWord*wordBytes), fn.position(m.pos))
	})
}

// position is pos as a word, or in the built-in library that of the call.
func (fn *function) position(pos source.Pos) *ir.Value {
	if pos == source.NoPos {
		return fn.caller
	}
	return fn.Int(ir.I64, int64(pos))
}

// readAround does a load as if zeros lay around its object. It reads the nearest bytes that are inside,
// and shifts them to their places: a kernel may load four bytes and use the three that there are.
func (fn *function) readAround(t target, m member) *ir.Value {
	elem := m.Type.Elem()
	size, lanes := int64(elem.Size()), make([]*ir.Value, m.Type.Lanes())
	for i := range lanes {
		wanted := fn.BinaryInt(ir.Add, t.rest, m.at+int64(i)*size)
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
		if elem != ir.I64 {
			count = fn.Emit(ir.Trunc, elem, count)
		}
		shifted := fn.Select(fn.BinaryInt(ir.LtS, missed, 0), fn.Binary(ir.Shl, read, count), fn.Binary(ir.ShrU, read, count))
		lanes[i] = fn.Select(fn.BinaryInt(ir.LtU, gap, size), shifted, fn.Const(elem, 0))
	}
	if !m.Type.IsVector() {
		return lanes[0]
	}
	return fn.Emit(ir.Build, m.Type, lanes...)
}
