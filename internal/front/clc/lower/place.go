package lower

import (
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// A place is a variable or some memory, or some lanes of either.
type place struct {
	t        types.Type // of the whole, whatever the lanes
	addr     *ir.Value  // nil for a variable
	variable ir.Var
	space    ir.Space
	packed   int        // the alignment of addr where that may be less than t's, or 0
	lanes    *tree.Expr // the Lanes that picks them, or nil
}

func (p place) unqualified() place {
	p.t = p.t.Value()
	return p
}

func (p place) align() int {
	if p.packed != 0 {
		return min(p.packed, p.t.Align())
	}
	return p.t.Align()
}

// inner is a place of type t at addr, which is a multiple of stride bytes into p.
func (p place) inner(t types.Type, addr *ir.Value, stride int) place {
	stride |= p.align()
	return place{t: t, addr: addr, space: p.space, packed: stride & -stride}
}

// access completes a load or a store of p.
func (p place) access(v *ir.Value) *ir.Value {
	v.Flags, v.Align = p.flags(), min(v.Align, uint16(p.align()))
	// The built-in library, which has no positions, is volatile only in its atomic functions.
	if v.Flags == ir.Volatile && v.Pos == source.NoPos {
		v.Flags |= ir.Indivisible
	}
	return v
}

func (p place) flags() ir.Flags {
	if p.t.Quals&types.Volatile != 0 {
		return ir.Volatile
	}
	return 0
}

// stored is t's form in memory.
func stored(t types.Type) ir.Type {
	if t.Kind == types.Bool {
		return ir.I8
	}
	return t.IR()
}

func onlyRead(o *tree.Object) bool {
	return !o.Addressed && !o.Written && o.Type.Quals&types.Volatile == 0
}

func (f *function) alloca(t types.Type, align int) place {
	v := f.NewValue(ir.Alloca, ir.Ptr)
	v.Imm, v.Align, v.Pos = uint64(max(1, t.Size())), uint16(max(align, t.Align())), f.At
	return place{t: t, addr: f.Entry().Append(v)}
}

// auto returns the place of an Auto. That is made at its first mention, since a jump may pass over its
// declaration.
func (f *function) auto(o *tree.Object) place {
	p := &f.autos[o.Index]
	switch {
	case p.t.Kind != types.Invalid:
	case o.Data != nil && onlyRead(o):
		*p = f.table(o)
	case o.Type.IsAggregate() || o.Addressed || o.Indexed || o.Type.Quals&types.Volatile != 0:
		*p = f.alloca(o.Type, o.Align)
		if o.Name != "" && o.Name[0] != '.' {
			p.addr.Aux = o.Name
		}
	default:
		*p = place{t: o.Type, variable: f.NewVar(o.Type.IR())}
	}
	return *p
}

func (f *function) table(o *tree.Object) place {
	v := f.m.Variable(o)
	return place{t: o.Type, addr: f.Addr(v), space: v.Space}
}

func (f *function) place(e *tree.Expr) place {
	switch e.Op {
	case tree.Var:
		if e.Object.Class == tree.Static {
			if f.m.Definition(e.Object).IsMissing() {
				f.at(e.Pos)
				f.missing(e.Object)
			}
			return f.table(e.Object)
		}
		return f.auto(e.Object)
	case tree.Temp:
		return f.initialize(e.Object)
	case tree.Deref:
		return place{t: e.Type, addr: f.value(e.Args[0]), space: e.Type.Space.IR()}
	case tree.Lanes:
		p := f.place(e.Args[0])
		p.lanes = e
		return p
	}
	p, offset := f.place(e.Args[0]), f.value(e.Args[1])
	if f.at(e.Pos); offset.Op == ir.Const {
		return f.part(p, e.Type, int(offset.Int()))
	}
	return p.inner(e.Type, f.Emit(ir.PtrAdd, ir.Ptr, p.addr, offset), e.Type.Size())
}

// part is the object of type t that many bytes into p.
func (f *function) part(p place, t types.Type, offset int) place {
	return p.inner(t.Inside(p.t), f.Offset(p.addr, int64(offset)), offset)
}

func (f *function) lane(p place, i int) place { return f.part(p, p.t.Elem(), i*p.t.Kind.Size()) }

func (f *function) load(p place) *ir.Value {
	if picks := p.lanes; picks != nil {
		if p.lanes = nil; p.addr != nil && !picks.Type.IsVector() && picks.Pick(0) < p.t.Count() {
			return f.load(f.lane(p, picks.Pick(0)))
		}
		return f.swizzle(f.load(p), picks)
	}
	if p.addr == nil {
		return f.Get(p.variable)
	}
	v := p.access(f.Load(stored(p.t), p.space, p.addr))
	if p.t.Kind == types.Bool {
		return f.BinaryInt(ir.Ne, v, 0)
	}
	return v
}

func (f *function) store(p place, v *ir.Value) {
	switch {
	case p.lanes != nil:
		f.storeLanes(p, v)
	case p.addr == nil:
		f.Set(p.variable, v)
	default:
		if p.t.Kind == types.Bool {
			v = f.Emit(ir.ZExt, ir.I8, v)
		}
		p.access(f.Store(p.space, p.addr, v))
	}
}

// storeLanes leaves the other lanes of memory untouched, since other work-items may own them.
func (f *function) storeLanes(p place, v *ir.Value) {
	var lanes [16]*ir.Value
	for i := range v.Type.Lanes() {
		if pick := p.lanes.Pick(i); pick < p.t.Count() {
			lanes[pick] = f.extract(v, i)
		}
	}
	if p.addr != nil {
		for i, lane := range lanes {
			if lane != nil {
				f.store(f.lane(p, i), lane)
			}
		}
		return
	}
	old := f.Get(p.variable)
	for i := range p.t.Count() {
		if lanes[i] == nil {
			lanes[i] = f.extract(old, i)
		}
	}
	f.Set(p.variable, f.Emit(ir.Build, old.Type, lanes[:p.t.Count()]...))
}

func (f *function) extract(v *ir.Value, lane int) *ir.Value {
	switch t := v.Type.Elem(); {
	case !v.Type.IsVector():
		return v
	case lane >= v.Type.Lanes():
		return f.Const(t, 0)
	case v.Op == ir.Build:
		return v.Args[lane]
	default:
		return f.EmitImm(ir.Extract, t, uint64(lane), v)
	}
}

func (f *function) swizzle(v *ir.Value, picks *tree.Expr) *ir.Value {
	if !picks.Type.IsVector() {
		return f.extract(v, picks.Pick(0))
	}
	lanes := make([]*ir.Value, 0, 16)
	for i := range picks.Type.Count() {
		lanes = append(lanes, f.extract(v, picks.Pick(i)))
	}
	return f.Emit(ir.Build, v.Type.Vec(len(lanes)), lanes...)
}

// copy copies an aggregate of from's type.
func (f *function) copy(to, from place) {
	if size := from.t.Size(); size > 0 {
		v := f.EmitImm(ir.MemCopy, ir.Void, uint64(size), to.addr, from.addr)
		v.Space, v.Aux, v.Align, v.Flags = to.space, from.space, uint16(min(to.align(), from.align())), to.flags()|from.flags()
	}
}

func (f *function) zero(p place, size int) {
	if size > 0 {
		v := f.EmitImm(ir.MemZero, ir.Void, uint64(size), p.addr)
		v.Space, v.Align = p.space, uint16(p.align())
	}
}

// mostStores is the longest list of constants that is stored one by one, which lets the optimiser
// keep the array in registers. A longer one is copied from a table.
const mostStores = 64

// initialize begins the life of an Auto.
func (f *function) initialize(o *tree.Object) place {
	p := f.auto(o)
	switch {
	case o.Init == nil && p.addr == nil:
		f.store(p, f.Undef(p.variable.Type)) // so that no loop carries its last value
	case o.Init == nil || p.space == ir.Constant:
	case !o.Type.IsAggregate():
		v := f.value(o.Init[0].Value)
		f.at(o.Pos)
		f.store(p, v)
	case o.Data != nil && len(o.Init) > mostStores:
		f.copy(p, f.table(o))
	default:
		f.fill(p, o.Init)
	}
	return p
}

func (f *function) fill(p place, items []tree.Item) {
	covered := 0
	for _, item := range items {
		if item.Offset == covered {
			covered += item.Size
		}
	}
	if covered < p.t.Size() {
		f.zero(p, p.t.Size())
	}
	for _, item := range items {
		switch e := item.Value; {
		case e == nil:
			f.zero(f.part(p, types.Scalar(types.Char), item.Offset), item.Size)
		case e.Type.IsAggregate():
			from := f.aggregate(e)
			f.copy(f.part(p, e.Type, item.Offset), from)
		default:
			v := f.value(e)
			f.store(f.part(p, e.Type, item.Offset), v)
		}
	}
}
