package check

import (
	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Each granule of a watched object has a shadow: a mark of its last writer, and one of a reader. A
// mark holds a stamp, the access and the work-item. Two stamps are concurrent if they are of
// different groups, or of different work-items between the same two barriers. Work-items run one
// after another, so it is enough to keep the first of the readers that are concurrent.

// maxGranule is the most bytes that share one shadow.
const maxGranule = 16

// A stamp is group+1, the number of barriers passed, and the party: the local id, or the
// sub-group's where the kernel synchronises those.
const (
	partyBits = 12 // for the local ids of the largest group
	phaseBits = 20 // the rest of the low word
	groupAt   = partyBits + phaseBits
)

// The words of a mark. The access is its site and its manner.
const (
	markStamp = iota
	markAccess
	markItem
	markWords
	// ShadowBytes is the size of one granule's shadow.
	ShadowBytes = 2 * markWords * wordBytes
)

// The bits of an access's manner.
const (
	writing = 1 << iota
	atomically
	unchanging // it writes what is there already, which many kernels do on purpose
	looking    // at what is there, unlike a store, or a copy, which may read padding that nothing wrote
	mannerBits = iota
)

func (fn *function) firstStamp() *ir.Value {
	if fn.touch == nil {
		return fn.Int(ir.I64, 0)
	}
	linear := func(id, size ir.Op) *ir.Value {
		sum := fn.Int(ir.I64, 0)
		for d := uint64(3); d > 0; d-- {
			sum = fn.Binary(ir.Add, fn.Binary(ir.Mul, sum, fn.EmitImm(size, ir.I64, d-1)), fn.EmitImm(id, ir.I64, d-1))
		}
		return sum
	}
	party := linear(ir.LocalID, ir.LocalSize)
	if fn.syncsSubGroups {
		party = fn.Binary(ir.DivU, party, fn.Emit(ir.ZExt, ir.I64, fn.Emit(ir.SubGroupWidth, ir.I32)))
	}
	return fn.Binary(ir.Or, fn.BinaryInt(ir.Shl, fn.BinaryInt(ir.Add, linear(ir.GroupID, ir.NumGroups), 1), groupAt), party)
}

func nextPhase(b *ir.Builder, stamp *ir.Value) *ir.Value {
	const phases = (1<<phaseBits - 1) << partyBits
	return b.Binary(ir.Or, b.BinaryInt(ir.And, stamp, ^phases), b.BinaryInt(ir.And, b.BinaryInt(ir.Add, stamp, 1<<partyBits), phases))
}

// follow passes the one access of a group to the record.
func (fn *function) follow(g *group, site *ir.Value) {
	if g.space == ir.Private || g.space == ir.Constant {
		return
	}
	m, o := g.members[0], fn.originOf(g.base)
	if m.writes {
		fn.noteWrite(g.base, o, int(min(m.size&-m.size, int64(max(m.Align, 1)))))
	}
	fn.Emit(ir.Call, ir.Void, fn.table, fn.watched, o.object, o.offset, fn.Int(ir.I64, m.size), site,
		fn.manner(m.Value, m.use), fn.Get(fn.stamp), fn.item).Aux = fn.touch
}

// noteWrite records how an object is written. Reads may be finer: one that touches a granule
// overlaps any write to it.
func (fn *function) noteWrite(p *ir.Value, o origin, granule int) {
	if p = analysis.Root(p); p.Op == ir.Param && fn.Func == fn.kernel {
		o.object = fn.Int(ir.I64, int64(fn.objectOf(p)))
	}
	switch {
	case o.object.Op != ir.Const:
		fn.anyWritten, fn.anyGranule = true, min(fn.anyGranule, granule)
	case o.object.Int() >= 0:
		object := &fn.Objects[o.object.Imm]
		object.Written, object.Granule = true, min(object.Granule, granule)
	}
}

func (fn *function) manner(v *ir.Value, s use) *ir.Value {
	var bits int64
	updates := v.Op == ir.Atomic && ir.AtomicOp(v.Imm) != ir.AtomicXchg // which an atomic store is
	looks := v.Op == ir.Load || v.Op == ir.CmpXchg || updates
	for bit, on := range [...]bool{writing: s.writes, atomically: s.atomic, looking: looks} {
		if on {
			bits |= int64(bit)
		}
	}
	if v.Op != ir.Store {
		return fn.Int(ir.I64, bits)
	}
	t := v.Args[1].Type.Of(ir.Int(v.Args[1].Type.Bits()))
	old, value := fn.EmitLike(v, t, v.Args[0]), v.Args[1]
	if old.Op = ir.Load; value.Type != t {
		value = fn.Emit(ir.Bitcast, t, value)
	}
	equal, same := fn.Binary(ir.Eq, old, value), fn.Const(ir.I1, 1)
	for lane := range t.Lanes() {
		if t.IsVector() {
			same = fn.Binary(ir.And, same, fn.EmitImm(ir.Extract, ir.I1, uint64(lane), equal))
		} else {
			same = equal
		}
	}
	return fn.Select(same, fn.Int(ir.I64, bits|unchanging), fn.Int(ir.I64, bits))
}

// access is the parameters of the functions that follow one.
type access struct {
	table, watched, object, offset, size, site, manner, stamp, item *ir.Value
}

func newAccess(f *ir.Func) *access {
	a := &access{table: f.AddParam("table", ir.Ptr)}
	for _, p := range [...]**ir.Value{&a.watched, &a.object, &a.offset, &a.size, &a.site, &a.manner, &a.stamp, &a.item} {
		*p = f.AddParam("", ir.I64)
	}
	return a
}

// newTouch makes the function that passes an access to record, unless its object is known not to be watched.
func newTouch(record *ir.Func) *ir.Func {
	f := ir.NewFunc("touch")
	f.Inlining = ir.InlineAlways
	a, b := newAccess(f), ir.NewBuilder(f.Entry())
	marked := b.BinaryInt(ir.Ne, b.BinaryInt(ir.And, b.Binary(ir.ShrU, a.watched, a.object), 1), 0)
	b.When(b.Binary(ir.And, b.Binary(ir.LeS, b.Int(ir.I64, 0), a.object), b.Binary(ir.Or, marked, b.Binary(ir.LeS, b.Int(ir.I64, 64), a.object))), func() {
		var args []*ir.Value
		for _, p := range f.Params {
			args = append(args, p.Value)
		}
		b.Emit(ir.Call, ir.Void, args...).Aux = record
	})
	b.Block.ReturnWith()
	return f
}

// recorder writes the function that compares an access with the shadow of each granule.
type recorder struct {
	*ir.Builder
	*access
	local *ir.Value
}

func newRecord() *ir.Func {
	f := ir.NewFunc("record")
	f.Inlining = ir.InlineNever
	r := &recorder{Builder: ir.NewBuilder(f.Entry()), access: newAccess(f)}
	entry := r.Emit(ir.PtrAdd, ir.Ptr, r.table, r.BinaryInt(ir.Mul, r.object, entryWords*wordBytes))
	field := func(t ir.Type, i int) *ir.Value {
		return r.Load(t, ir.Constant, r.Offset(entry, int64(entryAt(0, i))*wordBytes))
	}
	shadow, shift := field(ir.Ptr, entryShadow), field(ir.I64, entryShift)
	r.local = r.BinaryInt(ir.Ne, field(ir.I64, entryLocal), 0)
	r.When(r.BinaryInt(ir.Ne, shadow, 0), func() {
		granule, last := f.NewVar(ir.I64), r.Binary(ir.ShrU, r.BinaryInt(ir.Add, r.Binary(ir.Add, r.offset, r.size), -1), shift)
		r.Set(granule, r.Binary(ir.ShrU, r.offset, shift))
		loop, after := f.NewBlock(), f.NewBlock()
		r.Block.JumpTo(loop)
		r.Block = loop
		at := r.Get(granule)
		r.granule(r.Emit(ir.PtrAdd, ir.Ptr, shadow, r.BinaryInt(ir.Mul, at, ShadowBytes)))
		r.Set(granule, r.BinaryInt(ir.Add, at, 1))
		r.Block.BranchTo(r.Binary(ir.LtU, at, last), loop, after)
		r.Block = after
	})
	r.Block.ReturnWith()
	f.BuildSSA()
	return f
}

func (r *recorder) word(mark *ir.Value, i int) *ir.Value {
	return r.Load(ir.I64, ir.Global, r.Offset(mark, int64(i)*wordBytes))
}

func (r *recorder) has(manner *ir.Value, bit int64) *ir.Value {
	return r.BinaryInt(ir.Ne, r.BinaryInt(ir.And, manner, bit), 0)
}

func (r *recorder) and(x, y *ir.Value) *ir.Value { return r.Binary(ir.And, x, y) }

// compare says whether a mark is of this group, and whether it is concurrent with the access. Local
// memory that another group marked was another object.
func (r *recorder) compare(mark *ir.Value) (ours, concurrent *ir.Value) {
	stamp := r.word(mark, markStamp)
	differs := r.Binary(ir.Xor, stamp, r.stamp)
	ours = r.BinaryInt(ir.LtU, differs, 1<<groupAt)
	neighbour := r.BinaryInt(ir.LtU, r.BinaryInt(ir.Add, differs, -1), 1<<partyBits-1)
	stranger := r.and(r.Not(r.Binary(ir.Or, ours, r.local)), r.BinaryInt(ir.Ne, stamp, 0))
	return ours, r.Binary(ir.Or, neighbour, stranger)
}

func (r *recorder) granule(writer *ir.Value) {
	reader := r.Offset(writer, markWords*wordBytes)
	written, racing := r.compare(writer)
	r.When(racing, func() { r.conflict(writer, atomically|unchanging) })
	r.When(r.and(r.and(r.local, r.Not(written)), r.has(r.manner, looking)), r.uninitialised)
	_, read := r.compare(reader)
	r.When(r.has(r.manner, writing), func() {
		r.When(read, func() { r.conflict(reader, atomically) })
		// An atomic update must not hide a write that others may still race with.
		recent := r.Binary(ir.Or, racing, r.Binary(ir.Eq, r.word(writer, markStamp), r.stamp))
		r.When(r.Not(r.and(recent, r.has(r.manner, atomically))), func() { r.mark(writer) })
	})
	r.When(r.Not(r.Binary(ir.Or, read, r.has(r.manner, writing))), func() { r.mark(reader) })
}

func (r *recorder) mark(mark *ir.Value) {
	access := r.Binary(ir.Or, r.BinaryInt(ir.Shl, r.site, mannerBits), r.BinaryInt(ir.Or, r.manner, unchanging))
	for i, word := range [markWords]*ir.Value{markStamp: r.stamp, markAccess: access, markItem: r.item} {
		r.Store(ir.Global, r.Offset(mark, int64(i)*wordBytes), word)
	}
}

func (r *recorder) words(kind int64, more ...*ir.Value) []*ir.Value {
	first := r.BinaryInt(ir.Or, r.BinaryInt(ir.Shl, r.site, kindBits), kind)
	return append([]*ir.Value{kindWord: first, itemWord: r.item, objectWord: r.object, offsetWord: r.offset}, more...)
}

// conflict reports a race with a mark, unless both accesses have one of the excuses.
func (r *recorder) conflict(mark *ir.Value, excuses int64) {
	other := r.word(mark, markAccess)
	r.When(r.Not(r.has(r.and(other, r.manner), excuses)), func() {
		Fail(r.Builder, r.table, r.words(race, r.BinaryInt(ir.ShrU, other, mannerBits), r.word(mark, markItem)))
	})
}

// uninitialised logs the first such read and goes on: if the write is only late, that is a race.
func (r *recorder) uninitialised() {
	r.When(r.BinaryInt(ir.Eq, r.word(r.table, 0), 0), func() { log(r.Builder, r.table, r.words(uninitialised)) })
}
