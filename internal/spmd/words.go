package spmd

import "github.com/clove-cl/clove/internal/ir"

// words makes accesses to an interleaved frame out of whole words.
type words struct {
	*ir.Builder
	first   *ir.Value // the address of the work-item's first word
	width   int64
	aligned alignments
}

func (w words) access(v *ir.Value) {
	t, at := v.AccessType(), w.offset(v.Args[0])
	align := min(int(v.Align), w.aligned.of(v.Args[0]))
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

// offset is a private pointer as 32 bits.
func (w words) offset(p *ir.Value) *ir.Value {
	if p = p.Resolve(); p.Op == ir.PtrAdd {
		return w.Binary(ir.Add, w.offset(p.Args[0]), w.Emit(ir.Trunc, ir.I32, p.Args[1]))
	}
	return w.Emit(ir.Trunc, ir.I32, w.Emit(ir.Bitcast, ir.I64, p))
}

// address is that of the word at a multiple of four.
func (w words) address(at *ir.Value) *ir.Value {
	return w.Emit(ir.PtrAdd, ir.Ptr, w.first, w.BinaryInt(ir.Mul, w.Emit(ir.SExt, ir.I64, at), w.width))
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
