package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
)

// Private memory lives in scratch memory. No function is recursive, so each Alloca has a fixed
// offset in a frame. The frames of a vector's lanes are interleaved word by word: a private pointer
// is only an offset in the frame, and where all lanes use the same one, which is the usual case, the
// access is a plain vector load or store. If a private address may be used as a generic one it must
// be a real address, and the frames lie one after another.

// laneIndex gives the work-item's lane. The kernel's own queries are gone by now.
const laneIndex = ir.LocalID

const word = 4

// frames is the layout of private memory.
type frames struct {
	*unit
	offsets     map[*ir.Value]int
	size        int // of one work-item's frame
	align       int
	start, end  int // in scratch memory
	interleaved bool
	users       map[*ir.Func]bool // they take the address of their vector's frames as a last parameter
}

func isPrivate(v *ir.Value) bool {
	return v.Op == ir.Alloca || v.Op.IsAccess() && v.Space == ir.Private
}

func isGeneric(v *ir.Value) bool {
	return v.Op == ir.InSpace || v.Op.IsAccess() && v.Space == ir.Generic
}

func (u *unit) layOutPrivate(kernel *body) {
	fr := &frames{
		unit: u, offsets: map[*ir.Value]int{}, align: word, users: map[*ir.Func]bool{},
		interleaved: u.walk.lanes > 1 && !slices.ContainsFunc(u.source.Funcs, func(f *ir.Func) bool { return anyValue(f, isGeneric) }),
	}
	if fr.interleaved {
		fr.size = word // no object is at the null pointer
	}
	if !fr.measure(kernel.Func) && !anyValue(kernel.Func, isGeneric) {
		return
	}
	own := anyValue(kernel.Func, isPrivate)
	u.onePart = u.onePart || own
	keeps := own && anyValue(kernel.Func, func(v *ir.Value) bool { return v.Op == ir.Barrier })
	u.needsLanes = u.needsLanes || keeps
	fr.size = alignUp(fr.size, fr.align)
	count := u.walk.lanes
	if keeps {
		count = u.walk.slots()
	}
	fr.start = u.reserve(fr.size*count, fr.align)
	fr.end = u.scratch
	for _, f := range u.source.Funcs[1:] {
		if fr.users[f] {
			base := f.AddParam("frames", ir.Ptr)
			rewrite(f, func(b *ir.Builder, v *ir.Value) { fr.lower(b, v, base) })
			opt.Simplify(f, nil)
		}
	}
	var base *ir.Value
	rewrite(kernel.Func, func(b *ir.Builder, v *ir.Value) {
		p := placer{u, b, kernel}
		if base == nil {
			first := b.Int(ir.I64, 0)
			if keeps {
				first = b.BinaryInt(ir.And, p.slot(), -int64(u.walk.lanes))
			}
			base = p.inScratch(b.BinaryInt(ir.Mul, first, int64(fr.size)), fr.start)
		}
		if v.Op == ir.InSpace {
			v.ReplaceWith(fr.inSpace(p, v))
		}
		fr.lower(b, v, base)
	})
}

// measure gives offsets to the objects of f and of what it calls, and reports whether any of them
// uses private memory.
func (fr *frames) measure(f *ir.Func) bool {
	uses, seen := fr.users[f]
	if seen {
		return uses
	}
	eachValue(f, func(v *ir.Value) {
		if v.Op == ir.Alloca {
			align := max(int(v.Align), word)
			fr.offsets[v], fr.align = alignUp(fr.size, align), max(fr.align, align)
			fr.size = fr.offsets[v] + int(v.Imm)
		}
		uses = v.Op == ir.Call && fr.measure(v.Aux.(*ir.Func)) || isPrivate(v) || uses
	})
	fr.users[f] = uses
	return uses
}

func (fr *frames) lower(b *ir.Builder, v, base *ir.Value) {
	switch {
	case v.Op == ir.Call && fr.users[v.Aux.(*ir.Func)]:
		v.Args = append(v.Args, base)
	case v.Op == ir.Alloca && fr.interleaved:
		v.ReplaceWith(b.Int(ir.Ptr, int64(fr.offsets[v])))
	case v.Op == ir.Alloca:
		v.ReplaceWith(b.Offset(inLane(b, base, fr.size), int64(fr.offsets[v])))
	case isPrivate(v) && fr.interleaved:
		words{b, inLane(b, base, word), int64(fr.walk.lanes)}.access(v)
	}
}

func inLane(b *ir.Builder, base *ir.Value, stride int) *ir.Value {
	return b.Emit(ir.PtrAdd, ir.Ptr, base, b.BinaryInt(ir.Mul, b.Emit(laneIndex, ir.I64), int64(stride)))
}

// inSpace tells the spaces apart by address: all of scratch memory but the frames is local.
func (fr *frames) inSpace(p placer, v *ir.Value) *ir.Value {
	start := p.Emit(ir.Bitcast, ir.I64, p.inScratch(p.Int(ir.I64, 0), 0))
	at := p.Binary(ir.Sub, p.Emit(ir.Bitcast, ir.I64, v.Args[0]), start)
	inScratch := p.Binary(ir.LtU, at, p.body.param(input{from: p.entry.scratchBytes()}))
	inFrames := p.BinaryInt(ir.LtU, p.BinaryInt(ir.Sub, at, int64(fr.start)), int64(fr.end-fr.start))
	switch v.Space {
	case ir.Private:
		return inFrames
	case ir.Local:
		return p.Binary(ir.And, inScratch, p.Not(inFrames))
	}
	return p.Not(inScratch)
}

// words makes accesses to an interleaved frame out of whole words.
type words struct {
	*ir.Builder
	first *ir.Value // the address of the work-item's first word
	lanes int64
}

func (w words) access(v *ir.Value) {
	t, at := v.AccessType(), w.offset(v.Args[0])
	align := min(int(v.Align), alignment(v.Args[0]))
	bits := ir.Int(t.Bits())
	if v.Op == ir.Store {
		w.store(w.cast(bits, v.Args[1]), at, align)
		v.Reset(ir.Invalid)
		return
	}
	old := w.load(bits, at, align)
	switch v.Op {
	case ir.Atomic:
		w.store(combine(w.Builder, ir.AtomicOp(v.Imm), old, v.Args[1]), at, align)
	case ir.CmpXchg:
		w.store(w.Select(w.Binary(ir.Eq, old, v.Args[1]), v.Args[2], old), at, align)
	}
	v.ReplaceWith(w.cast(t, old))
}

func (w words) cast(t ir.Type, v *ir.Value) *ir.Value {
	if v.Type == t {
		return v
	}
	return w.Emit(ir.Bitcast, t, v)
}

// alignment is what the arithmetic on a pointer leaves of a word's alignment. Kernels do cast
// pointers into byte arrays with less care than the language asks.
func alignment(v *ir.Value) int {
	switch v = v.Resolve(); v.Op {
	case ir.Const:
		return 1 << log2(int(v.Imm|word))
	case ir.PtrAdd, ir.Add, ir.Sub:
		return min(alignment(v.Args[0]), alignment(v.Args[1]))
	case ir.Mul:
		return min(alignment(v.Args[0])*alignment(v.Args[1]), word)
	case ir.Shl:
		if by := v.Args[1]; by.Op == ir.Const {
			return min(alignment(v.Args[0])<<min(by.Imm, word), word)
		}
	}
	if v.Type == ir.Ptr {
		return word
	}
	return 1
}

// offset is a private pointer as 32 bits.
func (w words) offset(p *ir.Value) *ir.Value {
	if p = p.Resolve(); p.Op == ir.PtrAdd {
		return w.Binary(ir.Add, w.offset(p.Args[0]), w.Emit(ir.Trunc, ir.I32, p.Args[1]))
	}
	return w.Emit(ir.Trunc, ir.I32, w.Emit(ir.Bitcast, ir.I64, p))
}

// address is that of the word at a multiple of four.
func (w words) address(at *ir.Value) *ir.Value {
	return w.Emit(ir.PtrAdd, ir.Ptr, w.first, w.BinaryInt(ir.Mul, w.Emit(ir.SExt, ir.I64, at), w.lanes))
}

// within gives the address of the word that holds a byte, and the byte's shift in it.
func (w words) within(at *ir.Value) (address, shift *ir.Value) {
	return w.address(w.BinaryInt(ir.And, at, -word)), w.BinaryInt(ir.Shl, w.BinaryInt(ir.And, at, word-1), 3)
}

func (w words) load(t ir.Type, at *ir.Value, align int) *ir.Value {
	switch size := t.Size(); {
	case size > min(align, word) && size > 1:
		half := ir.Int(t.Bits() / 2)
		low := w.Emit(ir.ZExt, t, w.load(half, at, align))
		high := w.Emit(ir.ZExt, t, w.load(half, w.BinaryInt(ir.Add, at, int64(size/2)), align))
		return w.Binary(ir.Or, low, w.BinaryInt(ir.Shl, high, int64(half.Bits())))
	case size < word:
		address, shift := w.within(at)
		return w.Emit(ir.Trunc, t, w.Binary(ir.ShrU, w.Load(ir.I32, ir.Private, address), shift))
	}
	return w.Load(ir.I32, ir.Private, w.address(at))
}

func (w words) store(v, at *ir.Value, align int) {
	switch size := v.Type.Size(); {
	case size > min(align, word) && size > 1:
		half := ir.Int(v.Type.Bits() / 2)
		w.store(w.Emit(ir.Trunc, half, v), at, align)
		high := w.Emit(ir.Trunc, half, w.BinaryInt(ir.ShrU, v, int64(half.Bits())))
		w.store(high, w.BinaryInt(ir.Add, at, int64(size/2)), align)
	case size < word:
		address, shift := w.within(at)
		hole := w.Not(w.Binary(ir.Shl, w.Const(ir.I32, v.Type.Wrap(^uint64(0))), shift))
		kept := w.Binary(ir.And, w.Load(ir.I32, ir.Private, address), hole)
		w.Store(ir.Private, address, w.Binary(ir.Or, kept, w.Binary(ir.Shl, w.Emit(ir.ZExt, ir.I32, v), shift)))
	default:
		w.Store(ir.Private, w.address(at), v)
	}
}
