package spirv

import (
	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// A place is some memory, with what an access to it may assume.
type place struct {
	addr  *ir.Value
	space ir.Space
	align int
	flags ir.Flags
}

// place is where an aggregate is. The aggregate may be part of a packed one.
func (v value) place() place {
	base, offset := analysis.SplitOffset(v.Value)
	align := 1
	switch base.Op {
	case ir.Alloca:
		align = int(base.Align)
	case ir.Addr:
		align = base.Aux.(*ir.Variable).Align
	}
	return place{addr: v.Value, space: v.space, align: align}.aligned(int(offset))
}

func (p place) aligned(offset int) place {
	offset |= p.align
	p.align = offset & -offset
	return p
}

// within is the place that many bytes into p.
func (f *function) within(p place, offset int) place {
	p.addr = f.Offset(p.addr, int64(offset))
	return p.aligned(offset)
}

func (p place) access(v *ir.Value) *ir.Value {
	v.Flags, v.Align = p.flags, min(v.Align, uint16(p.align))
	return v
}

// temporary is new private memory for a t.
func (f *function) temporary(t *typ) value {
	v := f.NewValue(ir.Alloca, ir.Ptr)
	v.Imm, v.Align, v.Pos = uint64(max(1, t.size)), uint16(t.align), f.At
	return value{Value: f.Entry().Append(v), t: t}
}

// own copies what is at an address to a temporary.
func (f *function) own(v value) value {
	own := f.temporary(v.t)
	from := v.place()
	if v.Op == ir.Param && v.space == ir.Constant { // a kernel's argument
		from.align = v.t.align
	}
	f.copy(own.place(), from, v.t.size)
	return own
}

// pointedAt gives what p points at as if it were an aggregate.
func (f *function) pointedAt(p value) value {
	return value{Value: p.Value, t: f.storable(p.t.pointee), space: p.space}
}

func (f *function) put(aggregate, v value) { f.store(aggregate.place(), v) }

func (f *function) copy(to, from place, size int) {
	if size == 0 {
		return
	}
	// LLVM's memset becomes a copy from a constant.
	if g, ok := from.addr.Aux.(*ir.Variable); ok && f.isZeros(g) && size <= g.Size {
		v := f.EmitImm(ir.MemZero, ir.Void, uint64(size), to.addr)
		v.Space, v.Align, v.Flags = to.space, uint16(to.align), to.flags
		return
	}
	v := f.EmitImm(ir.MemCopy, ir.Void, uint64(size), to.addr, from.addr)
	v.Space, v.Aux, v.Align, v.Flags = to.space, from.space, uint16(min(to.align, from.align)), to.flags|from.flags
}

func (f *function) isZeros(g *ir.Variable) bool {
	return g.Space == ir.Constant && g.Data == nil && g.Relocs == nil && f.missing[g] == ""
}

// pieces yields the offsets and the types of the accesses that touch just an odd integer's bytes.
func (t *typ) pieces(yield func(int, ir.Type) bool) {
	if t.ir.IsVector() {
		panic(lacking("in memory, a vector of %d-bit integers", t.bits))
	}
	bytes := (t.bits + 7) / 8
	for size, offset := 8, 0; size > 0; size /= 2 {
		if bytes&size != 0 {
			if !yield(offset, ir.Int(8*size)) {
				return
			}
			offset += size
		}
	}
}

func (f *function) load(p place, t *typ) value {
	v := value{t: t, space: t.space}
	read := func(p place, t ir.Type) *ir.Value { return p.access(f.Load(t, p.space, p.addr)) }
	switch {
	case t.isAggregate():
		v = f.temporary(t)
		f.copy(v.place(), p, t.size)
	case t.kind == boolean:
		v.Value = f.Resize(t.ir, read(p, t.ir.Of(ir.I8)))
	case t.isOdd():
		v.Value = f.Const(t.ir, 0)
		for offset, piece := range t.pieces {
			bits := f.zeroExtend(t.ir, read(f.within(p, offset), piece))
			v.Value = f.Binary(ir.Or, v.Value, f.BinaryInt(ir.Shl, bits, int64(8*offset)))
		}
		v.Value = f.Binary(ir.And, v.Value, f.Const(t.ir, ones(t.bits)))
	default:
		v.Value = read(p, t.ir)
	}
	return v
}

func (f *function) store(p place, v value) {
	write := func(p place, x *ir.Value) { p.access(f.Store(p.space, p.addr, x)) }
	require(v.t.isStorable() && p.space != ir.Constant, "it writes what cannot be written")
	switch {
	case v.t.isAggregate():
		f.copy(p, v.place(), v.t.size)
	case v.t.kind == boolean:
		write(p, f.Emit(ir.ZExt, v.Type.Of(ir.I8), v.Value))
	case v.t.isOdd():
		for offset, piece := range v.t.pieces {
			write(f.within(p, offset), f.zeroExtend(piece, f.BinaryInt(ir.ShrU, v.Value, int64(8*offset))))
		}
	default:
		write(p, v.Value)
	}
}

// through is the place that pointer operand i points at, as the memory operands at the start of words
// describe it. It returns the words after those.
func (f *function) through(i int, words []uint32) (place, []uint32) {
	const mostAlign = 128 // bytes, of the largest vector
	v := f.arg(i, pointer)
	p := place{addr: v.Value, space: v.space, align: f.typ(v.t.pointee).align}
	if f.decorated(f.word(i), spv.DecorationVolatile) {
		p.flags = ir.Volatile
	}
	if len(words) == 0 {
		return p, nil
	}
	mask, next := words[0], 1
	if mask&spv.MemoryAccessVolatile != 0 {
		p.flags = ir.Volatile
	}
	if mask&spv.MemoryAccessAligned != 0 {
		p.align, next = mostAlign, next+1
		p = p.aligned(int(max(1, word(words, 1))))
	}
	for _, hasOperand := range [...]uint32{spv.MemoryAccessAliasScopeINTELMask, spv.MemoryAccessNoAliasINTELMask} {
		if mask&hasOperand != 0 {
			next++
		}
	}
	return p, words[min(next, len(words)):]
}

// access lowers the instructions that make, read and write memory.
func (f *function) access() bool {
	switch args := f.in.Args; f.in.Op {
	case spv.OpVariable:
		require(f.t.kind == pointer && args[0] == spv.StorageClassFunction, "its storage class must be Function")
		v := f.temporary(f.storable(f.t.pointee))
		v.Align = uint16(f.alignment(f.in.Result, v.t))
		if name := f.names[f.in.Result]; name != "" {
			v.Aux = name
		}
		if f.give(v.Value); len(args) > 1 {
			f.put(v, f.like(1, v.t))
		}
	case spv.OpLoad:
		if which, ok := f.decoration(args[0], spv.DecorationBuiltIn); ok {
			f.give(f.input(which[0], f.t))
			break
		}
		p, _ := f.through(0, args[1:])
		f.result = f.load(p, f.storable(f.in.Type))
	case spv.OpStore:
		p, _ := f.through(0, args[2:])
		f.store(p, f.operand(1))
	case spv.OpCopyMemory:
		to, from := f.ends(args[2:])
		f.copy(to, from, f.pointedAt(f.operand(0)).t.size)
	case spv.OpCopyMemorySized:
		to, from := f.ends(args[3:])
		if size := f.scalarArg(2, ir.I64); size.Op == ir.Const && size.Imm <= MaxTypeBytes {
			f.copy(to, from, int(size.Imm))
		} else {
			f.copyBytes(to, from, size)
		}
	default:
		return false
	}
	return true
}

// ends gives the two places of a copy. One set of memory operands serves both.
func (f *function) ends(words []uint32) (to, from place) {
	to, rest := f.through(0, words)
	if len(rest) == 0 {
		rest = words
	}
	from, _ = f.through(1, rest)
	require(to.space != ir.Constant, "it writes constant memory")
	return to, from
}

// copyBytes copies a size that is not known: by words while alignment allows, and then by bytes.
func (f *function) copyBytes(to, from place, size *ir.Value) {
	done := f.NewVar(ir.I64)
	f.Set(done, f.Int(ir.I64, 0))
	for _, t := range [...]ir.Type{ir.I32, ir.I8} {
		step := int64(t.Size())
		if min(to.align, from.align) < t.Size() {
			continue
		}
		end := f.BinaryInt(ir.And, size, -step)
		more := func() *ir.Value { return f.Binary(ir.LtS, f.Get(done), end) }
		f.When(more(), func() {
			f.Repeat(func() *ir.Value {
				at := f.Get(done)
				x := from.access(f.Load(t, from.space, f.Binary(ir.PtrAdd, from.addr, at)))
				to.access(f.Store(to.space, f.Binary(ir.PtrAdd, to.addr, at), x))
				next := f.BinaryInt(ir.Add, at, step)
				next.Flags = ir.NoSignedWrap
				f.Set(done, next)
				return more()
			})
		})
	}
}
