package check

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// A pointer that comes from memory or from an integer belongs to the object that holds its address, or
// that ends there. Where several do, as when one sub-buffer starts at another's end, it may reach them all.
// Local and private objects are at a different place in each thread, so the code compares it with those.
// The table lists the others.

// Around an allocation lie bytes of its own mapping, which are nobody else's.
const (
	pageBytes    = 4096    // at least; the mapping starts where the first page does
	paddingBytes = 128     // after its end, and then comes the guard
	nullBytes    = 1 << 16 // that systems leave unmapped, from address 0
)

// extent is where an object is, as integers.
type extent struct{ start, size *ir.Value }

func (in *instrumenter) prepareSearches() {
	for _, g := range in.module.Variables {
		if g.Space != ir.Local {
			in.objectOfVariable(g)
		}
	}
	for _, f := range in.module.Funcs {
		in.findFramed(f)
	}
	for _, p := range in.framed {
		in.pad(p)
	}
	in.locate = in.add(in.newLocate())
}

// pad leaves a byte after an object, so that a pointer to its end is no other's start. The device does
// the same for local arguments.
func (in *instrumenter) pad(p *ir.Value) {
	object := in.objectOf(p)
	switch p.Op {
	case ir.Alloca:
		p.Imm++
	case ir.Addr:
		padded := *p.Aux.(*ir.Variable) // other modules share the variable itself
		padded.Size++
		in.module.Variables[slices.Index(in.module.Variables, p.Aux.(*ir.Variable))] = &padded
		p.Aux, in.known[&padded] = &padded, object
	}
}

// findFramed lists the local and private objects whose addresses f may do more with than access them.
func (in *instrumenter) findFramed(f *ir.Func) {
	note := func(args []*ir.Value) {
		for _, a := range args {
			if a.Type != ir.Ptr {
				continue
			}
			root := analysis.Root(a)
			g, _ := root.Aux.(*ir.Variable)
			isLocal := g != nil && g.Space == ir.Local || root.Op == ir.Param && f.Params[root.Imm].Space == ir.Local && f == in.kernel
			if (isLocal || root.Op == ir.Alloca) && !slices.Contains(in.framed, root) {
				in.framed = append(in.framed, root)
			}
		}
	}
	for _, b := range f.Blocks {
		note(b.Args)
		for _, v := range b.Values {
			switch {
			case analysis.IsDerived(v), v.Op.IsCompare(), v.Op == ir.MemCopy:
			case v.Op.IsAccess():
				note(v.Args[1:])
			default:
				note(v.Args)
			}
		}
	}
}

// findFrames says where each of those is. A callee is told of its callers', and the others are empty.
func (fn *function) findFrames() {
	if !fn.searches {
		return
	}
	for _, p := range fn.framed {
		frame := extent{fn.Int(ir.I64, 0), fn.Int(ir.I64, 0)}
		if fn.Func != fn.kernel {
			frame = extent{fn.AddParam("start", ir.I64), fn.AddParam("size", ir.I64)}
		}
		if p.Block == fn.Entry() || p.Block == nil && fn.Func == fn.kernel {
			frame = extent{fn.Emit(ir.Bitcast, ir.I64, p), fn.originOf(p).size}
		}
		fn.frames = append(fn.frames, frame)
	}
	if len(fn.frames) <= maxCompared {
		return
	}
	fn.frameTable = fn.EmitImm(ir.Alloca, ir.Ptr, uint64(len(fn.frames))*frameBytes)
	fn.frameTable.Align = wordBytes
	for i, frame := range fn.frames {
		for k, word := range [...]*ir.Value{frame.start, frame.size, fn.Int(ir.I64, int64(fn.objectOf(fn.framed[i])))} {
			fn.Store(ir.Private, fn.Offset(fn.frameTable, int64(i*frameBytes+k*wordBytes)), word)
		}
	}
}

const (
	maxCompared = 8             // objects that each search has code of its own for
	frameBytes  = 3 * wordBytes // a start, a size and an object
)

// match is the objects, so far, that hold an address.
type match struct {
	*ir.Builder
	address    *ir.Value
	start, end *ir.Value // of them together
	object     *ir.Value
	first      bool // object is the one that starts at start, as an offset into a shadow needs
}

func (in *instrumenter) newMatch(b *ir.Builder, address *ir.Value) *match {
	return &match{b, address, address, address, b.Int(ir.I64, noObject), in.mode&Races != 0}
}

func (m *match) consider(object *ir.Value, e extent) {
	offset, end := m.Binary(ir.Sub, m.address, e.start), m.Binary(ir.Add, e.start, e.size)
	// An object that is empty holds nothing, and what is the host's has no known end.
	holds := m.Binary(ir.And, m.Binary(ir.LeU, offset, e.size), m.BinaryInt(ir.LtU, m.BinaryInt(ir.Sub, e.size, 1), HostBytes-1))
	isBest := m.Binary(ir.Ne, offset, e.size)
	if m.first {
		isBest = m.Binary(ir.LeS, e.start, m.start)
	}
	m.start = m.Select(holds, m.Binary(ir.MinS, m.start, e.start), m.start)
	m.end = m.Select(holds, m.Binary(ir.MaxS, m.end, end), m.end)
	isBest = m.Binary(ir.Or, isBest, m.Not(m.found()))
	m.object = m.Select(m.Binary(ir.And, holds, isBest), object, m.object)
}

func (m *match) found() *ir.Value { return m.BinaryInt(ir.Ne, m.object, noObject) }

// or gives the origin that has been found, or else runs otherwise.
func (m *match) or(otherwise func() origin) origin {
	vars := [3]ir.Var{m.NewVar(ir.I64), m.NewVar(ir.I64), m.NewVar(ir.I64)}
	set := func(o origin) {
		for i, v := range o.parts() {
			m.Set(vars[i], v)
		}
	}
	set(origin{m.Binary(ir.Sub, m.address, m.start), m.Binary(ir.Sub, m.end, m.start), m.object})
	m.When(m.Not(m.found()), func() { set(otherwise()) })
	return origin{m.Get(vars[0]), m.Get(vars[1]), m.Get(vars[2])}
}

// considerAll loops over a table of frames.
func (m *match) considerAll(table *ir.Value, count int) {
	at, state := m.NewVar(ir.I64), [...]**ir.Value{&m.start, &m.end, &m.object}
	var vars [len(state)]ir.Var
	for i := range vars {
		vars[i] = m.NewVar(ir.I64)
		m.Set(vars[i], *state[i])
	}
	m.Set(at, m.Int(ir.I64, 0))
	m.Repeat(func() *ir.Value {
		for i, x := range vars {
			*state[i] = m.Get(x)
		}
		frame := m.Emit(ir.PtrAdd, ir.Ptr, table, m.Get(at))
		word := func(k int64) *ir.Value { return m.Load(ir.I64, ir.Private, m.Offset(frame, k*wordBytes)) }
		m.consider(word(2), extent{word(0), word(1)})
		for i, x := range vars {
			m.Set(x, *state[i])
		}
		m.Set(at, m.BinaryInt(ir.Add, m.Get(at), frameBytes))
		return m.BinaryInt(ir.LtS, m.Get(at), int64(count*frameBytes))
	})
}

// candidates gives the few objects that p is sure to have come from, or nil.
func (fn *function) candidates(p *ir.Value) (objects []int, extents []extent) {
	all := fn.pointeeOf(fn.Func, p)
	if all.objects&anywhere != 0 || bits.OnesCount64(all.objects) > maxCompared {
		return nil, nil
	}
	for object := range all.each {
		if space := fn.Objects[object].Space; space == ir.Global || space == ir.Constant {
			objects, extents = append(objects, object), append(extents, fn.extentOf(object))
		} else if i := slices.IndexFunc(fn.framed, func(p *ir.Value) bool { return fn.objectOf(p) == object }); i >= 0 {
			objects, extents = append(objects, object), append(extents, fn.frames[i])
		}
	}
	return objects, extents
}

// nearest gives an address that lies in none of its candidates to the one that it has strayed least from.
func (fn *function) nearest(address *ir.Value, objects []int, extents []extent) origin {
	best, least := origin{address, fn.Int(ir.I64, 0), fn.Int(ir.I64, nullObject)}, address
	for i, e := range extents {
		offset := fn.Binary(ir.Sub, address, e.start)
		distance := fn.BinaryInt(ir.MaxS, fn.Binary(ir.MaxS, fn.Binary(ir.Sub, offset, e.size), fn.Binary(ir.Sub, fn.Int(ir.I64, 0), offset)), 0)
		best = choose(fn.Builder, fn.Binary(ir.LtU, distance, least), origin{offset, e.size, fn.Int(ir.I64, int64(objects[i]))}, best)
		least = fn.Binary(ir.MinU, distance, least)
	}
	return best
}

func (fn *function) search(p *ir.Value) origin {
	m := fn.newMatch(fn.Builder, fn.Emit(ir.Bitcast, ir.I64, p))
	if objects, extents := fn.candidates(p); objects != nil {
		for i, e := range extents {
			m.consider(fn.Int(ir.I64, int64(objects[i])), e)
		}
		return m.or(func() origin { return fn.nearest(m.address, objects, extents) })
	}
	if fn.frameTable != nil {
		m.considerAll(fn.frameTable, len(fn.frames))
	} else {
		for i, frame := range fn.frames {
			m.consider(fn.Int(ir.I64, int64(fn.objectOf(fn.framed[i]))), frame)
		}
	}
	return m.or(func() origin {
		call := fn.Emit(ir.Call, ir.Void, fn.table, m.address)
		call.Aux = fn.locate
		return origin{fn.EmitImm(ir.Result, ir.I64, 0, call), fn.EmitImm(ir.Result, ir.I64, 1, call), fn.EmitImm(ir.Result, ir.I64, 2, call)}
	})
}

// newLocate makes the function that looks an address up in the table.
func (in *instrumenter) newLocate() *ir.Func {
	f := ir.NewFunc("locate", ir.I64, ir.I64, ir.I64)
	f.Inlining, f.Pure = ir.InlineNever, true
	table, b := f.AddParam("table", ir.Ptr), ir.NewBuilder(f.Entry())
	m := in.newMatch(b, f.AddParam("address", ir.I64))
	for i, o := range in.Objects {
		if o.Space == ir.Global || o.Space == ir.Constant {
			m.consider(b.Int(ir.I64, int64(i)), extent{wordOf(b, ir.I64, table, entryAt(i, entryStart)), wordOf(b, ir.I64, table, entryAt(i, entrySize))})
		}
	}
	parts := m.or(func() origin { return findAllocation(b, table, m.address) }).parts()
	b.Block.ReturnWith(parts[:]...)
	f.BuildSSA()
	return f
}

func wordOf(b *ir.Builder, t ir.Type, table *ir.Value, i int) *ir.Value {
	return b.Load(t, ir.Constant, b.Offset(table, int64(i)*wordBytes))
}

// findAllocation bisects the Heap, in as many steps for every address.
func findAllocation(b *ir.Builder, table, address *ir.Value) origin {
	heap, first, count := wordOf(b, ir.Ptr, table, heapWord), b.NewVar(ir.I64), b.NewVar(ir.I64)
	at := func(i *ir.Value) extent {
		p := b.Emit(ir.PtrAdd, ir.Ptr, heap, b.BinaryInt(ir.Mul, i, 2*wordBytes))
		return extent{wordOf(b, ir.I64, p, 0), wordOf(b, ir.I64, p, 1)}
	}
	b.Set(first, b.Int(ir.I64, 0))
	b.Set(count, wordOf(b, ir.I64, table, heapCountWord))
	b.Repeat(func() *ir.Value {
		half := b.BinaryInt(ir.ShrU, b.Get(count), 1)
		middle := b.Binary(ir.Add, b.Get(first), half)
		b.Set(first, b.Select(b.Binary(ir.LeU, b.BinaryInt(ir.And, at(middle).start, -pageBytes), address), middle, b.Get(first)))
		b.Set(count, b.Binary(ir.Sub, b.Get(count), half))
		return b.Binary(ir.LtU, b.Int(ir.I64, 1), b.Get(count))
	})
	e := at(b.Get(first))
	isNear := b.Binary(ir.LtU, address, b.BinaryInt(ir.Add, b.Binary(ir.Add, e.start, e.size), paddingBytes))
	near := origin{b.Binary(ir.Sub, address, e.start), e.size, b.Int(ir.I64, allocation)}
	null := origin{address, b.Int(ir.I64, 0), b.Int(ir.I64, nullObject)}
	stranger := origin{b.Int(ir.I64, HostBytes/2), wordOf(b, ir.I64, table, hostWord), b.Int(ir.I64, noObject)}
	return choose(b, b.BinaryInt(ir.LtU, address, nullBytes), null, choose(b, isNear, near, stranger))
}
