package legal

import "github.com/clove-cl/clove/internal/ir"

// IsMask reports whether t is a vector of truth values.
func IsMask(t ir.Type) bool { return t.IsVector() && t.Elem() == ir.I1 }

// narrowsMask is the Imm of a Trunc whose operand is a mask.
const narrowsMask = 1

// widenMasks makes masks I32 vectors. A comparison then gives, and a selection or an access takes,
// a mask whose lanes are as wide as those of its data.
func (r *rewriter) widenMasks() {
	r.retype(IsMask, 1<<32-1, func(v *ir.Value, t, from ir.Type) *ir.Value {
		args := v.Args
		switch {
		case v.Op.IsCompare() && IsMask(t) && from.Bits() == 64:
			return r.opImm(ir.Trunc, v.Type, narrowsMask, r.like(v, t.Of(ir.I64), args...))
		case v.Op == ir.Splat && IsMask(t):
			args[0] = r.to(ir.SExt, ir.I32, args[0])
		case v.Op == ir.SExt && IsMask(from):
			return r.maskFor(v.Type, args[0])
		case v.Op == ir.ZExt && IsMask(from):
			return r.binInt(ir.ShrU, r.maskFor(v.Type, args[0]), int64(v.Type.Bits()-1))
		case v.Op == ir.Select && IsMask(from):
			args[0] = r.maskFor(v.Type, args[0])
		case v.Op == ir.Gather, (v.Op == ir.Load || v.Op == ir.Store) && MaskOf(v) != nil:
			args[len(args)-1] = r.maskFor(Data(v).Type, args[len(args)-1])
		}
		return nil
	})
}

// maskFor gives mask the lane width of t.
func (r *rewriter) maskFor(t ir.Type, mask *ir.Value) *ir.Value {
	t = mask.Type.Of(ir.Int(t.Bits()))
	switch {
	case t == mask.Type:
		return mask
	case isConstant(mask):
		return r.mapLeaf(mask, t, 0, func(c uint64) uint64 { return c | c<<32 })
	case !wasWide(mask, 3):
		return r.op(ir.SExt, t, mask)
	case mask.Op == ir.Trunc:
		return mask.Args[0]
	}
	return r.bin(mask.Op, r.maskFor(t, mask.Args[0]), r.maskFor(t, mask.Args[1]))
}

// wasWide reports whether mask is a little logic on comparisons of 64-bit lanes.
func wasWide(mask *ir.Value, depth int) bool {
	switch mask.Op {
	case ir.Const:
		return true
	case ir.Trunc:
		return mask.Imm == narrowsMask
	case ir.And, ir.Or, ir.Xor:
		return depth > 0 && wasWide(mask.Args[0], depth-1) && wasWide(mask.Args[1], depth-1)
	}
	return false
}
