package spmd

import "github.com/clove-cl/clove/internal/ir"

func (w *widener) words() ir.Type { return w.vec(ir.I32) }

func (w *widener) packedOp(op ir.Op, elem ir.Type, x, y *ir.Value) *ir.Value {
	return w.EmitImm(ir.Packed, w.words(), ir.PackedOp{Op: op, Elem: elem}.Imm(), x, y)
}

// repeated is a word with the low bits of n in each element.
func repeated(elem ir.Type, n uint64) int64 {
	return int64(elem.Wrap(n) * (1<<32 - 1) / elem.Wrap(^uint64(0)))
}

// register gives register i of a row of x, with elements of that type. They may be I32.
func (w *widener) register(elem ir.Type, x wide, row, i int) *ir.Value {
	if !x.rows && x.dy == 0 {
		row = 0
	}
	switch {
	case x.isAffine():
		return w.packAffine(elem, x, row, i)
	case elem == x.elem:
		return x.parts[row*w.colsOf(x.shape)+i]
	case elem == ir.I32 && x.elem == ir.Void:
		return w.resized(w.words(), w.vector(x, row, i))
	case elem > x.elem && x.elem != ir.Void:
		unpack := ir.PackedOp{Op: x.extension(), Elem: elem - 1, Half: i % 2}
		return w.EmitImm(ir.Unpack, w.words(), unpack.Imm(), w.register(elem-1, x, row, i/2))
	}
	half := func(j int) *ir.Value {
		return w.BinaryInt(ir.And, w.register(elem+1, x, row, 2*i+j), repeated(elem+1, elem.Wrap(^uint64(0))))
	}
	return w.EmitImm(ir.Pack, w.words(), ir.PackedOp{Elem: elem}.Imm(), half(0), half(1))
}

func (p packing) extension() ir.Op {
	if p.signed {
		return ir.SExt
	}
	return ir.ZExt
}

// resized extends an integer with its sign, or truncates it.
func (w *widener) resized(t ir.Type, v *ir.Value) *ir.Value {
	switch {
	case v.Type == t:
		return v
	case t.Elem() == ir.I1:
		return w.BinaryInt(ir.Ne, v, 0)
	case v.Type.Bits() > t.Bits():
		return w.Emit(ir.Trunc, t, v)
	}
	return w.Emit(ir.SExt, t, v)
}

func (w *widener) packAffine(elem ir.Type, x wide, row, i int) *ir.Value {
	first := w.BinaryInt(ir.And, w.resized(ir.I32, w.base(x, row)), int64(elem.Wrap(^uint64(0))))
	all := w.Emit(ir.Splat, w.words(), w.BinaryInt(ir.Mul, first, repeated(elem, 1)))
	if x.dx == 0 {
		return all
	}
	steps, each := make([]uint64, w.gang.Lanes), word/elem.Size()
	for j := range len(steps) * each {
		steps[j/each] |= elem.Wrap(uint64(int64(i*len(steps)*each+j)*x.dx)) << (j % each * elem.Bits())
	}
	return w.packedOp(ir.Add, elem, all, w.ConstVec(w.words(), steps))
}

// selectPart is Select for parts of shape s.
func (w *widener) selectPart(s shape, cond, then, otherwise *ir.Value) *ir.Value {
	if s.elem == ir.Void {
		return w.Select(cond, then, otherwise)
	}
	return w.Binary(ir.Xor, otherwise, w.Binary(ir.And, w.Binary(ir.Xor, then, otherwise), cond))
}

// computePacked is compute for a value that is packed.
func (w *widener) computePacked(v *ir.Value, s shape) wide {
	return w.build(s, func(row, i int) *ir.Value {
		arg := func(n int) *ir.Value { return w.register(s.elem, w.of(v.Args[n]), row, i) }
		switch op := v.Op; {
		case op == ir.ZExt && v.Args[0].Type == ir.I1:
			return w.BinaryInt(ir.And, arg(0), repeated(s.elem, 1))
		case op.IsConversion():
			return arg(0)
		case op == ir.Select:
			return w.selectPart(s, arg(0), arg(1), arg(2))
		case op >= ir.And && op <= ir.Xor:
			return w.Binary(op, arg(0), arg(1))
		case op == ir.Add || op == ir.Sub || op == ir.Mul:
			return w.packedOp(op, s.elem, arg(0), arg(1))
		case op == ir.Shl:
			return w.shiftPacked(op, s.elem, arg(0), v.Args[1].Imm%uint64(v.Type.Bits()))
		}
		return w.orderedPacked(v, s.elem, arg(0), arg(len(v.Args)-1))
	})
}

func (w *widener) orderedPacked(v *ir.Value, elem ir.Type, x, y *ir.Value) *ir.Value {
	_, isSigned := w.shapes.orderedWidth(v)
	signed := isSigned(elem)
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
	m, shift, _ := shortReciprocal(v.Args[1].Imm, w.shapes.ranges.Of(v.Args[0]).UHi)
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
	return w.BinaryInt(ir.And, w.BinaryInt(op, x, int64(by)), repeated(elem, ir.EvalLane(op, elem, elem, 0xff, by, 0)))
}

// loadPacked is a contiguous load. No target has masks for all of these, but what lies in one page
// with a lane that is on may be read too.
func (w *widener) loadPacked(v *ir.Value, s shape) wide {
	const page = 1 << 12
	w.explain(v.Pos, "load is contiguous, %d to a register", w.gang.Lanes*s.ratio())
	p, plain := w.of(v.Args[0]), vectors(s.rows)
	whole := func(from func(row int) *ir.Value) wide {
		return w.build(s, func(row, i int) *ir.Value {
			return w.access(v, w.words(), w.Offset(from(row), int64(i*w.words().Size())), nil, nil)
		})
	}
	if w.isFull() {
		return whole(func(row int) *ir.Value { return w.base(p, row) })
	}
	inPages, result := w.Const(ir.I1, 1), w.newVariable(s, v.Type)
	for row := range w.rowsOf(s) {
		within := w.BinaryInt(ir.And, w.Emit(ir.Bitcast, ir.I64, w.base(p, row)), page-1)
		inPages = w.Binary(ir.And, inPages, w.BinaryInt(ir.LeS, within, page-int64(w.gang.width())*p.dx))
	}
	choose(w.Builder, inPages, func() {
		w.set(result, whole(func(row int) *ir.Value {
			if s.rows && w.mask.rows {
				return w.orSpare(w.rowIsOn(row), w.base(p, row))
			}
			return w.orSpare(w.anyOn(w.mask), w.base(p, row))
		}))
	}, func() {
		w.Block.Cold = true
		w.set(result, w.loadRun(v, plain))
	})
	return w.get(result)
}

// storePacked is a contiguous store. Unless all the lanes are on, it takes them apart.
func (w *widener) storePacked(v *ir.Value, s shape) {
	s.packing = w.shapes.of(v).packing
	w.explain(v.Pos, "store is contiguous, %d to a register", w.gang.Lanes*s.ratio())
	whole := func() { w.storeRows(v, s) }
	if w.isFull() {
		whole()
		return
	}
	off := w.build(w.mask.shape, func(row, i int) *ir.Value { return w.Not(w.part(w.mask.shape, w.mask, row, i)) })
	choose(w.Builder, w.anyOn(off), func() { w.storeRun(v, vectors(s.rows)) }, whole)
}
