package legal

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

const pageBits = 12 // of the smallest page

// unlessFull does the masked store v without its mask if that is full, and otherwise by partial.
func (r *rewriter) unlessFull(v *ir.Value, partial func() *ir.Value) *ir.Value {
	whole := func() *ir.Value { return r.like(v, v.Type, v.Args[:len(v.Args)-1]...) }
	return r.either(r.op(ir.All, ir.I1, MaskOf(v)), whole, partial)
}

// maskedAccess expands a contiguous load or store whose mask the target cannot honour.
func (r *rewriter) maskedAccess(v *ir.Value) *ir.Value {
	t := Data(v).Type
	offsets := make([]uint64, t.Lanes())
	for i := range offsets {
		offsets[i] = uint64(i * Stored(v).Size())
	}
	byLanes := func() *ir.Value { return r.laneAccesses(v, r.ConstVec(t.Of(ir.I64), offsets), 0) }
	if r.Block.Cold {
		return byLanes()
	}
	if v.Op == ir.Store {
		return r.unlessFull(v, byLanes)
	}
	// What lies in one page with a lane that is on may be read too.
	from := r.sel(r.op(ir.Any, ir.I1, MaskOf(v)), v.Args[0], r.op(Junk, ir.Ptr))
	inPage := r.binInt(ir.LtS, r.lowBits(r.op(ir.Bitcast, ir.I64, from), pageBits), int64(1<<pageBits-t.Lanes()*Stored(v).Size()+1))
	return r.either(inPage, func() *ir.Value { return r.like(v, v.Type, from) }, byLanes)
}

func (r *rewriter) byLanes(v *ir.Value) *ir.Value {
	return r.laneAccesses(v, v.Args[1], int64(bits.TrailingZeros64(v.Imm)))
}

func (r *rewriter) scatteredAccess(v *ir.Value) *ir.Value {
	base, index := v.Args[0], v.Args[1]
	byLanes := func() *ir.Value { return r.byLanes(v) }
	words := r.variant(v, v.Op, v.Type, v.Args...)
	words.Aux = nil
	switch {
	case v.Op == ir.Scatter || !r.target.Has(words):
		return byLanes()
	case Stored(v) == ir.I8:
		return r.gatherWithinWords(words)
	}
	// Two bytes at an odd address may lie in two words.
	odd := r.binInt(ir.Ne, r.lowBits(r.op(ir.Bitcast, ir.I64, base), 1), 0)
	if v.Imm == 1 {
		odd = r.bin(ir.Or, odd, r.op(ir.Any, ir.I1, r.binInt(ir.Ne, r.lowBits(index, 1), 0)))
	}
	return r.either(r.not(odd), func() *ir.Value { return r.gatherWithinWords(words) }, byLanes)
}

// gatherWithinWords gathers narrow lanes by way of the aligned words that hold them, which lie in
// the same pages. words is the gather as it would be of I32.
func (r *rewriter) gatherWithinWords(words *ir.Value) *ir.Value {
	base, index := r.op(ir.Bitcast, ir.I64, words.Args[0]), words.Args[1]
	skew := r.lowBits(base, 2)
	words.Args[0] = r.binInt(ir.And, base, -4)
	if index.Type.Bits() == 32 {
		skew = r.to(ir.Trunc, ir.I32, skew)
	}
	within := r.splat(skew, index.Type.Lanes())
	if scale := int64(bits.TrailingZeros64(words.Imm)); scale < 2 {
		// The index is split before the skew is added, so that nothing overflows.
		within = r.bin(ir.Add, within, r.shiftLeft(r.lowBits(index, int(2-scale)), scale))
		words.Args[1] = r.bin(ir.Add, r.binInt(ir.ShrS, index, 2-scale), r.binInt(ir.ShrU, within, 2))
		words.Imm = 4
	}
	if index.Type.Bits() == 64 {
		within = r.to(ir.Trunc, ir.I32, within)
	}
	return r.bin(ir.ShrU, r.put(words), r.shiftLeft(r.lowBits(within, 2), 3))
}

func (r *rewriter) shiftLeft(x *ir.Value, n int64) *ir.Value {
	if n == 0 {
		return x
	}
	return r.binInt(ir.Shl, x, n)
}

// laneAccesses does v one lane at a time, at its base plus index<<scale, without a branch: the lanes
// that are off go to Junk.
func (r *rewriter) laneAccesses(v, index *ir.Value, scale int64) *ir.Value {
	base, lanes := v.Args[0], index.Type.Lanes()
	offset := func(x *ir.Value) *ir.Value {
		if isConstant(x) {
			return r.mapLeaf(x, x.Type.Of(ir.I64), 0, func(c uint64) uint64 { return uint64(x.Type.Signed(c) << scale) })
		}
		if x.Type.Bits() == 32 {
			x = r.to(ir.SExt, ir.I64, x)
		}
		return r.shiftLeft(x, scale)
	}
	address := func(i int) *ir.Value { return r.op(ir.PtrAdd, ir.Ptr, base, offset(r.lane(index, i))) }
	if mask := MaskOf(v); mask != nil {
		spread := func(p *ir.Value) *ir.Value { return r.splat(r.op(ir.Bitcast, ir.I64, p), lanes) }
		all := r.sel(mask, r.bin(ir.Add, spread(base), offset(index)), spread(r.op(Junk, ir.Ptr)))
		address = func(i int) *ir.Value { return r.lane(all, i) }
	}
	if v.Type == ir.Void {
		for i := range lanes {
			r.put(r.variant(v, ir.Store, ir.Void, address(i), r.lane(Data(v), i)))
		}
		return r.Undef(ir.I32)
	}
	return r.loadLanes(v, v.Type.Of(ir.Int(v.Type.Bits())), address)
}

// loadLanes does the access v as a load for each lane of the integer vector t.
func (r *rewriter) loadLanes(v *ir.Value, t ir.Type, address func(lane int) *ir.Value) *ir.Value {
	loads := make([]*ir.Value, t.Lanes())
	for i := range loads {
		loads[i] = r.put(r.variant(v, ir.Load, t.Elem(), address(i)))
	}
	return r.op(ir.Bitcast, v.Type, r.op(ir.Build, t, loads...))
}

// smallPieces takes pieces of 4 or 8 bytes for the lanes of a vector of integers.
func (r *rewriter) smallPieces(v *ir.Value) *ir.Value {
	pointers := v.Pieces()
	t := ir.Int(8 * PieceBytes(v)).Vec(len(pointers))
	if v.Op == ir.StorePieces {
		x := r.op(ir.Bitcast, t, Data(v))
		for i, p := range pointers {
			r.put(r.variant(v, ir.Store, ir.Void, p, r.lane(x, i)))
		}
		return r.Undef(ir.I32)
	}
	return r.loadLanes(v, t, func(i int) *ir.Value { return pointers[i] })
}

// updated is what the atomic v leaves in memory that held old.
func (r *rewriter) updated(v, old *ir.Value) *ir.Value {
	switch op := ir.AtomicOp(v.Imm); op {
	case ir.AtomicXchg:
		return v.Args[1]
	case ir.AtomicFAdd:
		t := op.On(v.Type)
		return r.op(ir.Bitcast, v.Type, r.bin(ir.FAdd, r.op(ir.Bitcast, t, old), r.op(ir.Bitcast, t, v.Args[1])))
	default:
		return r.bin(op.Combines(), old, v.Args[1])
	}
}

// unsharedAtomic updates memory that only this thread sees.
func (r *rewriter) unsharedAtomic(v *ir.Value) *ir.Value {
	old := r.put(r.variant(v, ir.Load, v.Type, v.Args[0]))
	r.put(r.variant(v, ir.Store, ir.Void, v.Args[0], r.updated(v, old)))
	return old
}

// atomicLoop tries until nothing has come between. An update that changes nothing, as do most in a
// search for a maximum, is a fence and a load, which leave the cache line shared among the cores.
func (r *rewriter) atomicLoop(v *ir.Value) *ir.Value {
	load := func() *ir.Value { return r.put(r.variant(v, ir.Load, v.Type, v.Args[0])) }
	first := load()
	head := r.Block
	tail, loop := head.SplitAt(len(head.Values)), r.NewBlock()
	head.JumpTo(loop)
	loop.Cold, loop.Pos, r.Block = head.Cold, r.At, loop
	expected := loop.AddPhi(v.Type, first, first)
	updated := r.updated(v, expected)
	swap := func() *ir.Value { return r.put(r.variant(v, ir.CmpXchg, v.Type, v.Args[0], expected, updated)) }
	var found *ir.Value
	if r.target.OrderedLoads && ir.AtomicOp(v.Imm) != ir.AtomicXor {
		found = r.either(r.bin(ir.Eq, updated, expected), func() *ir.Value { r.op(ir.Fence, ir.Void); return load() }, swap)
	} else {
		found = swap()
	}
	expected.Args[1] = found
	r.Block.BranchTo(r.bin(ir.Eq, found, expected), tail, loop)
	r.Block = tail
	return found
}
