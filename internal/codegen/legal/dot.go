package legal

import "github.com/clove-cl/clove/internal/ir"

// dot makes a dot product from the target's own, which must read just one operand otherwise, or else byte by byte.
func (r *rewriter) dot(op ir.Op, x, y *ir.Value) *ir.Value {
	own, extend := r.target.Dot, op.DotExtensions()
	if own != 0 && x.Type.IsVector() {
		// A byte, read one way, is (it ^ 0x80) - 0x80 read the other way.
		tops := r.Const(x.Type, 0x80808080)
		if extend[0] != own.DotExtensions()[0] {
			return r.bin(ir.Sub, r.bin(own, r.bin(ir.Xor, x, tops), y), r.bin(own, tops, y))
		}
		return r.bin(ir.Sub, r.bin(own, x, r.bin(ir.Xor, y, tops)), r.bin(own, x, tops))
	}
	product := func(i int64) *ir.Value { return r.bin(ir.Mul, r.byteOf(x, i, extend[0]), r.byteOf(y, i, extend[1])) }
	return r.bin(ir.Add, r.bin(ir.Add, product(0), product(1)), r.bin(ir.Add, product(2), product(3)))
}

func (r *rewriter) byteOf(x *ir.Value, i int64, extend ir.Op) *ir.Value {
	switch {
	case x.Op == ir.Const:
		return r.Const(x.Type, ir.EvalLane(extend, ir.I32, ir.I8, x.Imm>>(8*i)&0xff, 0, 0))
	case extend == ir.SExt:
		return r.binInt(ir.ShrS, r.binInt(ir.Shl, x, 24-8*i), 24)
	}
	return r.binInt(ir.And, r.binInt(ir.ShrU, x, 8*i), 0xff)
}
