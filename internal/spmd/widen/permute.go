package widen

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// lookUp loads from a table that it holds in vectors of words.
func (w *widener) lookUp(v *ir.Value, a *plan.Access, s shape.Shape) wide {
	t, at := w.words(), a.Addresses
	table := make([]*ir.Value, region.AlignUp(a.Size, t.Size())/t.Size())
	for i := range table {
		table[i] = w.tableVector(v, at.Sum.Root, i*t.Size(), a.Size)
	}
	return w.build(s, func(row, col int) *ir.Value {
		index := w.lanewiseSum(at, w.Int(t, at.Sum.Constant/at.Scale), row, col)
		got := w.permuteAll(table, w.BinaryInt(ir.ShrU, index, int64(shape.Log2(int(region.Word/at.Scale)))))
		if v.Type.Size() < region.Word { // the element is some bytes up in its word
			shift := w.BinaryInt(ir.Shl, w.BinaryInt(ir.And, w.BinaryInt(ir.Mul, index, at.Scale), region.Word-1), 3)
			got = w.Emit(ir.Trunc, t.Of(ir.Int(v.Type.Bits())), w.Binary(ir.ShrU, got, shift))
		}
		return w.As(w.Vec(v.Type), got)
	})
}

// tableVector is the part from offset on of the table at root, which has that size.
func (w *widener) tableVector(like, root *ir.Value, offset, size int) *ir.Value {
	t := w.words()
	if g, ok := root.Aux.(*ir.Variable); ok && g.Space == ir.Constant {
		lanes := make([]uint64, w.gang.Lanes)
		for at := offset; at < min(len(g.Data), offset+t.Size()); at++ {
			lanes[(at-offset)/region.Word] |= uint64(g.Data[at]) << (at % region.Word * 8)
		}
		return w.ConstVec(t, lanes)
	}
	var inside *ir.Value // a local variable is padded, and an argument is not
	if root.Op == ir.Param && offset+t.Size() > size {
		inside = w.BinaryInt(ir.LtS, w.Ramp(t, int64(offset), region.Word), int64(size))
	}
	return w.Access(like, t, w.Offset(w.of(root).parts[0], int64(offset)), nil, inside)
}

// permuteAll takes each lane from the vectors of a table, which are numbered through.
func (w *widener) permuteAll(table []*ir.Value, index *ir.Value) *ir.Value {
	if len(table) == 1 {
		return w.Emit(ir.Permute, table[0].Type, table[0], index)
	}
	half := 1 << (bits.Len(uint(len(table)-1)) - 1)
	upper := w.BinaryInt(ir.Ne, w.BinaryInt(ir.And, index, int64(half*w.gang.Lanes)), 0)
	return w.Select(upper, w.permuteAll(table[half:], index), w.permuteAll(table[:half], index))
}

// butterfly lets the high bits of the flips pick an aligned vector, and the low ones exchange its lanes.
func (w *widener) butterfly(v *ir.Value, a *plan.Access, s shape.Shape) wide {
	t, at, ids, allFlips := w.words(), a.Addresses, w.of(a.Run), w.of(a.Flips)
	return w.build(s, func(row, col int) *ir.Value {
		flips := w.base(allFlips, row)
		first := w.BinaryInt(ir.And, w.Binary(ir.Xor, w.start(ids, row, col), flips), -int64(w.gang.Lanes))
		if at.Index == ir.I32 {
			first = w.Emit(at.Sum.Lanewise[0].Value.Op, ir.I64, first) // extended as the source does
		} else {
			flips = w.Emit(ir.Trunc, ir.I32, flips)
		}
		order := w.Binary(ir.Xor, w.Splat(flips), w.Ramp(t, 0, 1))
		exchange := func(x *ir.Value) *ir.Value {
			switch {
			case x == nil || x.Type == ir.Void:
				return x
			case x.Type.Elem() == ir.I1:
				return w.BinaryInt(ir.Ne, w.Emit(ir.Permute, t, w.Emit(ir.SExt, t, x), order), 0)
			}
			return w.Emit(ir.Permute, x.Type, x, order)
		}
		p := w.Emit(ir.PtrAdd, ir.Ptr, w.flatSum(&at.Sum, row), w.BinaryInt(ir.Mul, first, at.Scale))
		return exchange(w.Access(v, w.Vec(v.AccessType()), p, exchange(w.stored(v, row, col)), exchange(w.maskFor(s, row, col))))
	})
}
