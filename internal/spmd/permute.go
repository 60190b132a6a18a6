package spmd

import (
	"math/bits"

	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Assumes: a table has the size that its variable or the Spec says (tested at launch), an index stays
// inside it (the specification), and an element lies within a word (proved by align.go).

// maxTable is the size of the largest table that is faster to permute than to gather from.
func (a *analysis) maxTable() int {
	vectors := 4
	if a.unit.MaskRegs {
		vectors = a.gang.Lanes
	}
	return vectors * a.gang.Lanes * word
}

// tableSize gives the bytes of the small variable or buffer that v loads an element of, or 0.
func (a *analysis) tableSize(v *ir.Value) (bytes int) {
	size := v.Type.Size()
	if v.Op != ir.Load || v.Flags&ir.Volatile != 0 || size > word {
		return 0
	}
	if g, ok := facts.Root(v.Args[0]).Aux.(*ir.Variable); ok && (g.Space == ir.Local || g.Space == ir.Constant && g.Relocs == nil) {
		bytes = g.Size
	} else if i := a.argumentOf(v.Args[0]); i >= 0 && a.unit.Spec.Args[i].Bytes%word == 0 {
		bytes = a.unit.Spec.Args[i].Bytes
	}
	if bytes == 0 || bytes > a.maxTable() || (facts.Alignments{}).Of(v.Args[0]) < size {
		return 0
	}
	return bytes
}

// tableVector is the part of v's table from offset on.
func (w *widener) tableVector(v *ir.Value, offset, size int) *ir.Value {
	t, root := w.vec(ir.I32), facts.Root(v.Args[0])
	if g, ok := root.Aux.(*ir.Variable); ok && g.Space == ir.Constant {
		lanes := make([]uint64, w.gang.Lanes)
		for at := offset; at < min(len(g.Data), offset+t.Size()); at++ {
			lanes[(at-offset)/word] |= uint64(g.Data[at]) << (at % word * 8)
		}
		return w.ConstVec(t, lanes)
	}
	var inside *ir.Value
	if root.Op == ir.Param && offset+t.Size() > size {
		inside = w.BinaryInt(ir.LtS, w.ramp(t, int64(offset), word), int64(size))
	}
	return w.access(v, t, w.Offset(w.of(root).parts[0], int64(offset)), nil, inside)
}

// lookUp loads from a table that it holds in vectors.
func (w *widener) lookUp(v *ir.Value, size int, s shape) wide {
	w.explain(v.Pos, "load is a permutation of a small table")
	t := w.vec(ir.I32)
	table := make([]*ir.Value, alignUp(size, t.Size())/t.Size())
	for i := range table {
		table[i] = w.tableVector(v, i*t.Size(), size)
	}
	parts := w.shapes.fromRoot(v.Args[0])
	scale := min(commonScale(parts.spread), commonScale([]term{{scale: parts.constant}}), word)
	return w.build(s, func(row, col int) *ir.Value {
		at := w.Int(t, parts.constant/scale)
		for _, f := range parts.spread {
			at = w.Binary(ir.Add, at, w.BinaryInt(ir.Mul, w.indexOf(ir.I32, f.value, row, col), f.scale/scale))
		}
		got := w.permuteAll(table, w.BinaryInt(ir.ShrU, at, int64(log2(int(word/scale)))))
		if v.Type.Size() < word {
			shift := w.BinaryInt(ir.Shl, w.BinaryInt(ir.And, w.BinaryInt(ir.Mul, at, scale), word-1), 3)
			got = w.Emit(ir.Trunc, t.Of(ir.Int(v.Type.Bits())), w.Binary(ir.ShrU, got, shift))
		}
		return w.as(w.vec(v.Type), got)
	})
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

// butterfly covers an index that is a run of ids with some bits flipped, as in sorting networks and
// Fourier transforms. Its lanes stay within one aligned vector, and are only exchanged.
func (w *widener) butterfly(v *ir.Value, s shape) (wide, bool) {
	parts, size := w.shapes.takeApart(v.Args[0]), int64(v.AccessType().Size())
	if len(parts.spread) != 1 || parts.spread[0].scale != size || !w.shapes.of(parts.root).isFlat() {
		return wide{}, false
	}
	index := parts.spread[0].value
	flipped := index
	if (index.Op == ir.SExt || index.Op == ir.ZExt) && index.Args[0].Type == ir.I32 {
		flipped = index.Args[0]
	}
	if flipped.Op != ir.Xor {
		return wide{}, false
	}
	run, mask := w.of(flipped.Args[0]), w.of(flipped.Args[1])
	if run.isFlat() {
		run, mask = mask, run
	}
	if !run.isAffine() || run.dx != 1 || run.zeros < log2(w.gang.Lanes) || !mask.isFlat() {
		return wide{}, false
	}
	w.explain(v.Pos, "%s is contiguous, with its lanes exchanged", v.Op)
	t := w.vec(ir.I32)
	return w.build(s, func(row, col int) *ir.Value {
		flips := w.base(mask, row)
		first := w.BinaryInt(ir.And, w.Binary(ir.Xor, w.start(run, row, col), flips), -int64(w.gang.Lanes))
		if first.Type == ir.I32 {
			first = w.Emit(index.Op, ir.I64, first)
		} else {
			flips = w.Emit(ir.Trunc, ir.I32, flips)
		}
		order := w.Binary(ir.Xor, w.splat(flips), w.ramp(t, 0, 1))
		exchange := func(x *ir.Value) *ir.Value {
			switch {
			case x == nil || x.Type == ir.Void:
				return x
			case x.Type.Elem() == ir.I1:
				return w.BinaryInt(ir.Ne, w.Emit(ir.Permute, t, w.Emit(ir.SExt, t, x), order), 0)
			}
			return w.Emit(ir.Permute, x.Type, x, order)
		}
		p := w.Emit(ir.PtrAdd, ir.Ptr, w.flatPart(&parts, row), w.BinaryInt(ir.Mul, first, size))
		return exchange(w.access(v, w.vec(v.AccessType()), p, exchange(w.stored(v, row, col)), exchange(w.maskFor(!s.rows, row, col))))
	}), true
}
