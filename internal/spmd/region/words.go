package region

import (
	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// words makes accesses to an interleaved frame out of whole words.
type words struct {
	*ir.Builder
	first   *ir.Value // the address of the work-item's first Word
	width   int64
	aligned analysis.Alignments
}

func (w words) access(v *ir.Value) {
	t, at := v.AccessType(), w.offset(v.Args[0])
	align := w.aligned.Of(v.Args[0])
	bits := ir.Int(t.Bits())
	if v.Op == ir.Store {
		w.store(w.As(bits, v.Args[1]), at, align)
		v.Reset(ir.Invalid)
		return
	}
	// Nobody else sees private memory, so an atomic operation is a load and a store.
	old := w.load(bits, at, align)
	switch v.Op {
	case ir.Atomic:
		w.store(w.Update(ir.AtomicOp(v.Imm), old, v.Args[1]), at, align)
	case ir.CmpXchg:
		w.store(w.Select(w.Binary(ir.Eq, old, v.Args[1]), v.Args[2], old), at, align)
	}
	v.ReplaceWith(w.As(t, old))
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
	return w.address(w.BinaryInt(ir.And, at, -Word)), w.BinaryInt(ir.Shl, w.BinaryInt(ir.And, at, Word-1), 3)
}

// straddled gives the address of the word that holds the last byte of an access, which may be the
// word that holds its first.
func (w words) straddled(at *ir.Value, size int) *ir.Value {
	address, _ := w.within(w.BinaryInt(ir.Add, at, int64(size-1)))
	return address
}

// beyond shifts x by 32 less shift, which leaves nothing if that is 0.
func (w words) beyond(op ir.Op, x, shift *ir.Value) *ir.Value {
	return w.Binary(op, w.BinaryInt(op, x, 1), w.BinaryInt(ir.Xor, shift, 31))
}

func (w words) load(t ir.Type, at *ir.Value, align int) *ir.Value {
	size := t.Size()
	if size > Word {
		low := w.Emit(ir.ZExt, t, w.load(ir.I32, at, align))
		high := w.Emit(ir.ZExt, t, w.load(ir.I32, w.BinaryInt(ir.Add, at, Word), align))
		return w.Binary(ir.Or, low, w.BinaryInt(ir.Shl, high, 32))
	}
	if size == Word && align == Word {
		return w.Load(ir.I32, ir.Private, w.address(at))
	}
	address, shift := w.within(at)
	bits := w.Binary(ir.ShrU, w.Load(ir.I32, ir.Private, address), shift)
	if size > align {
		bits = w.Binary(ir.Or, bits, w.beyond(ir.Shl, w.Load(ir.I32, ir.Private, w.straddled(at, size)), shift))
	}
	if size < Word {
		return w.Emit(ir.Trunc, t, bits)
	}
	return bits
}

func (w words) store(v, at *ir.Value, align int) {
	size := v.Type.Size()
	if size > Word {
		w.store(w.Emit(ir.Trunc, ir.I32, v), at, align)
		w.store(w.Emit(ir.Trunc, ir.I32, w.BinaryInt(ir.ShrU, v, 32)), w.BinaryInt(ir.Add, at, Word), align)
		return
	}
	if size == Word && align == Word {
		w.Store(ir.Private, w.address(at), v)
		return
	}
	address, shift := w.within(at)
	mask := w.Const(ir.I32, v.Type.Wrap(^uint64(0)))
	if size < Word {
		v = w.Emit(ir.ZExt, ir.I32, v)
	}
	w.merge(address, w.Binary(ir.Shl, v, shift), w.Binary(ir.Shl, mask, shift))
	if size > align {
		w.merge(w.straddled(at, size), w.beyond(ir.ShrU, v, shift), w.beyond(ir.ShrU, mask, shift))
	}
}

// merge replaces the bits of a word that mask has.
func (w words) merge(address, bits, mask *ir.Value) {
	kept := w.Binary(ir.And, w.Load(ir.I32, ir.Private, address), w.Not(mask))
	w.Store(ir.Private, address, w.Binary(ir.Or, kept, bits))
}
