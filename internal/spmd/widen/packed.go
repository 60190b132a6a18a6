package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// This widens the values that shape/pack.go has packed. Their registers are vectors of words.

func (w *widener) words() ir.Type { return w.Vec(ir.I32) }

func (w *widener) packedOp(op ir.Op, elem ir.Type, x, y *ir.Value) *ir.Value {
	return w.EmitImm(ir.Packed, w.words(), ir.PackedOp{Op: op, Elem: elem}.Imm(), x, y)
}

// repeated is a word with the low bits of n in each element.
func repeated(elem ir.Type, n uint64) int64 {
	return int64(elem.Wrap(n) * (1<<32 - 1) / elem.Wrap(^uint64(0)))
}

// register gives register i of a row of x, with elements of that type. They may be I32.
func (w *widener) register(elem ir.Type, x wide, row, i int) *ir.Value {
	if !x.ByRow() {
		row = 0
	}
	switch {
	case x.IsAffine():
		return w.packAffine(elem, x, row, i)
	case elem == x.Elem:
		return x.parts[row*w.colsOf(x.Shape)+i]
	case elem == ir.I32 && !x.IsPacked():
		return w.Resize(w.words(), w.vector(x, row, i))
	case elem > x.Elem && x.IsPacked(): // half of a narrower register
		unpack := ir.PackedOp{Op: ir.ZExt, Elem: elem - 1, Half: i % 2}
		if x.Signed {
			unpack.Op = ir.SExt
		}
		return w.EmitImm(ir.Unpack, w.words(), unpack.Imm(), w.register(elem-1, x, row, i/2))
	}
	// Two wider registers, cut down first so that packing them does not saturate.
	half := func(j int) *ir.Value {
		return w.BinaryInt(ir.And, w.register(elem+1, x, row, 2*i+j), repeated(elem+1, elem.Wrap(^uint64(0))))
	}
	return w.EmitImm(ir.Pack, w.words(), ir.PackedOp{Elem: elem}.Imm(), half(0), half(1))
}

func (w *widener) packAffine(elem ir.Type, x wide, row, i int) *ir.Value {
	first := w.BinaryInt(ir.And, w.Resize(ir.I32, w.base(x, row)), int64(elem.Wrap(^uint64(0))))
	all := w.Emit(ir.Splat, w.words(), w.BinaryInt(ir.Mul, first, repeated(elem, 1)))
	if x.DX == 0 {
		return all
	}
	steps, each := make([]uint64, w.gang.Lanes), region.Word/elem.Size()
	for j := range len(steps) * each {
		steps[j/each] |= elem.Wrap(uint64(int64(i*len(steps)*each+j)*x.DX)) << (j % each * elem.Bits())
	}
	return w.packedOp(ir.Add, elem, all, w.ConstVec(w.words(), steps))
}

// selectPart is Select for parts of shape s.
func (w *widener) selectPart(s shape.Shape, cond, then, otherwise *ir.Value) *ir.Value {
	if !s.IsPacked() {
		return w.Select(cond, then, otherwise)
	}
	return w.Binary(ir.Xor, otherwise, w.Binary(ir.And, w.Binary(ir.Xor, then, otherwise), cond))
}

// computePacked is compute for a value that is packed.
func (w *widener) computePacked(v *ir.Value, s shape.Shape) wide {
	return w.build(s, func(row, i int) *ir.Value {
		arg := func(n int) *ir.Value { return w.register(s.Elem, w.of(v.Args[n]), row, i) }
		switch op := v.Op; {
		case op == ir.ZExt && v.Args[0].Type == ir.I1:
			return w.BinaryInt(ir.And, arg(0), repeated(s.Elem, 1))
		case op.IsConversion():
			return arg(0)
		case op == ir.Select:
			return w.selectPart(s, arg(0), arg(1), arg(2))
		case op.IsBitwise():
			return w.Binary(op, arg(0), arg(1))
		case op == ir.Add || op == ir.Sub || op == ir.Mul:
			return w.packedOp(op, s.Elem, arg(0), arg(1))
		case op == ir.Shl:
			return w.shiftPacked(op, s.Elem, arg(0), v.Args[1].Imm%uint64(v.Type.Bits()))
		}
		return w.orderedPacked(v, s.Elem, arg(0), arg(len(v.Args)-1))
	})
}

// orderedPacked is for the operations that look at all the bits of their operands.
func (w *widener) orderedPacked(v *ir.Value, elem ir.Type, x, y *ir.Value) *ir.Value {
	signed := w.plan.ReadsSigned(v, elem)
	pick := func(ifSigned, otherwise ir.Op) ir.Op {
		if signed {
			return ifSigned
		}
		return otherwise
	}
	atMost := func(x, y *ir.Value) *ir.Value {
		if signed {
			return w.Not(w.packedOp(ir.LtS, elem, y, x))
		}
		return w.packedOp(ir.Eq, elem, w.packedOp(ir.MinU, elem, x, y), x)
	}
	switch v.Op {
	case ir.Eq:
		return w.packedOp(ir.Eq, elem, x, y)
	case ir.Ne:
		return w.Not(w.packedOp(ir.Eq, elem, x, y))
	case ir.LeS, ir.LeU:
		return atMost(x, y)
	case ir.LtS, ir.LtU:
		return w.Not(atMost(y, x))
	case ir.MinS, ir.MinU:
		return w.packedOp(pick(ir.MinS, ir.MinU), elem, x, y)
	case ir.MaxS, ir.MaxU:
		return w.packedOp(pick(ir.MaxS, ir.MaxU), elem, x, y)
	case ir.Abs:
		if !signed {
			return x
		}
		return w.packedOp(ir.Abs, elem, x, x)
	case ir.ShrS, ir.ShrU:
		signed = signed && elem == ir.I16
		return w.shiftPacked(pick(ir.ShrS, ir.ShrU), elem, x, v.Args[1].Imm%uint64(v.Type.Bits()))
	}
	m, shift, _ := shape.ShortReciprocal(v.Args[1].Imm, w.plan.Ranges.Of(v.Args[0]).UHi)
	quotient := w.shiftPacked(ir.ShrU, elem, w.packedOp(ir.MulHiU, elem, x, w.Int(w.words(), repeated(elem, m))), uint64(shift))
	if v.Op == ir.DivU {
		return quotient
	}
	return w.packedOp(ir.Sub, elem, x, w.packedOp(ir.Mul, elem, quotient, y))
}

func (w *widener) shiftPacked(op ir.Op, elem ir.Type, x *ir.Value, by uint64) *ir.Value {
	if op == ir.ShrS {
		by = min(by, 15)
	}
	switch {
	case by == 0:
		return x
	case by >= uint64(elem.Bits()):
		return w.Int(w.words(), 0)
	case elem == ir.I16:
		return w.packedOp(op, elem, x, w.Const(w.words(), by))
	}
	// Bytes shift as words, less the bits that come from their neighbours.
	return w.BinaryInt(ir.And, w.BinaryInt(op, x, int64(by)), repeated(elem, ir.EvalLane(op, elem, elem, 0xff, by, 0)))
}

func (w *widener) packed(v *ir.Value, s shape.Shape) wide {
	if v.Op == ir.Load {
		return w.loadPacked(v, s)
	}
	w.storePacked(v, s)
	return wide{}
}

// loadPacked is a contiguous load. No target has masks for all of these, but what lies in one page
// with a lane that is on may be read too.
func (w *widener) loadPacked(v *ir.Value, s shape.Shape) wide {
	const page = 4096 // bytes, the least on any target
	p, plain := w.of(v.Args[0]), shape.Vectors(s.Rows)
	whole := func(from func(row int) *ir.Value) wide {
		return w.build(s, func(row, i int) *ir.Value {
			return w.Access(v, w.words(), w.Offset(from(row), int64(i*w.words().Size())), nil, nil)
		})
	}
	if w.isFull() {
		return whole(func(row int) *ir.Value { return w.base(p, row) })
	}
	inPages, result := w.Const(ir.I1, 1), w.newVariable(s, v.Type)
	for row := range w.rowsOf(s) {
		within := w.BinaryInt(ir.And, w.Emit(ir.Bitcast, ir.I64, w.base(p, row)), page-1)
		inPages = w.Binary(ir.And, inPages, w.BinaryInt(ir.LeS, within, page-int64(w.gang.Width())*p.DX))
	}
	w.If(inPages, func() {
		w.set(result, whole(func(row int) *ir.Value {
			if s.Rows && w.mask.Rows {
				return w.orSpare(w.rowIsOn(row), w.base(p, row))
			}
			return w.orSpare(w.anyOn(w.mask), w.base(p, row))
		}))
	}, func() {
		w.Block.Cold = true
		w.set(result, w.contiguous(v, plain))
	})
	return w.get(result)
}

// storePacked is a contiguous store. Unless all the lanes are on, it takes them apart.
func (w *widener) storePacked(v *ir.Value, s shape.Shape) {
	s.Packing = w.plan.Of(v).Packing
	whole := func() { w.storeRows(v, s) }
	if w.isFull() {
		whole()
		return
	}
	off := w.build(w.mask.Shape, func(row, i int) *ir.Value { return w.Not(w.part(w.mask.Shape, w.mask, row, i)) })
	w.If(w.anyOn(off), func() { w.contiguous(v, shape.Vectors(s.Rows)) }, whole)
}
