package lower

import (
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
)

// Arithmetic on 128 bits is done on halves. Most programs that have any only write ULL after a
// constant and keep the low half, and the optimiser drops the rest.

const halfBits = 64

type halves struct{ lo, hi *ir.Value }

func isWide(e *tree.Expr) bool {
	onBits := e.IR == ir.Select || e.IR == ir.Bitcast
	return !onBits && (e.Type.Kind.IsWide() || e.Args[0].Type.Kind.IsWide())
}

func (f *function) halves(v *ir.Value) halves { return halves{f.extract(v, 0), f.extract(v, 1)} }

func (f *function) signOf(v *ir.Value) *ir.Value { return f.BinaryInt(ir.ShrS, v, halfBits-1) }

// computeWide leaves division and floats to the library, which sema has called instead.
func (f *function) computeWide(e *tree.Expr, x, y *ir.Value) *ir.Value {
	var r halves
	switch op := e.IR; {
	case op == ir.Trunc:
		return f.resize(op, e.Type.IR(), f.extract(x, 0))
	case op.IsCompare():
		return f.compareWide(op, f.halves(x), f.halves(y))
	case op == ir.ZExt:
		r = halves{f.resize(op, ir.I64, x), f.Int(ir.I64, 0)}
	case op == ir.SExt:
		r.lo = f.resize(op, ir.I64, x)
		r.hi = f.signOf(r.lo)
	case op == ir.Shl || op == ir.ShrS || op == ir.ShrU:
		r = f.shiftWide(op, f.halves(x), f.extract(y, 0))
	default:
		r = f.binaryWide(op, f.halves(x), f.halves(y))
	}
	return f.Emit(ir.Build, e.Type.IR(), r.lo, r.hi)
}

func (f *function) resize(op ir.Op, t ir.Type, v *ir.Value) *ir.Value {
	if v.Type == t {
		return v
	}
	return f.Emit(op, t, v)
}

func (f *function) binaryWide(op ir.Op, x, y halves) halves {
	below := func(a, b *ir.Value) *ir.Value { return f.Emit(ir.ZExt, ir.I64, f.Binary(ir.LtU, a, b)) }
	lo := f.Binary(op, x.lo, y.lo)
	if op == ir.Mul {
		across := f.Binary(ir.Add, f.Binary(ir.Mul, x.lo, y.hi), f.Binary(ir.Mul, x.hi, y.lo))
		return halves{lo, f.Binary(ir.Add, f.Binary(ir.MulHiU, x.lo, y.lo), across)}
	}
	hi := f.Binary(op, x.hi, y.hi)
	switch op {
	case ir.Add:
		hi = f.Binary(op, hi, below(lo, x.lo))
	case ir.Sub:
		hi = f.Binary(op, hi, below(x.lo, y.lo))
	}
	return halves{lo, hi}
}

func (f *function) compareWide(op ir.Op, x, y halves) *ir.Value {
	onLow := op
	switch op {
	case ir.Eq:
		return f.Binary(ir.And, f.Binary(op, x.lo, y.lo), f.Binary(op, x.hi, y.hi))
	case ir.Ne:
		return f.Binary(ir.Or, f.Binary(op, x.lo, y.lo), f.Binary(op, x.hi, y.hi))
	case ir.LtS:
		onLow = ir.LtU
	case ir.LeS:
		onLow = ir.LeU
	}
	return f.Select(f.Binary(ir.Eq, x.hi, y.hi), f.Binary(onLow, x.lo, y.lo), f.Binary(op, x.hi, y.hi))
}

// shiftWide relies on the IR's shifts, which take their count modulo 64.
func (f *function) shiftWide(op ir.Op, x halves, count *ir.Value) halves {
	from, to, within, back, fill := x.hi, x.lo, ir.ShrU, ir.Shl, f.Int(ir.I64, 0)
	switch op {
	case ir.Shl:
		from, to, within, back = x.lo, x.hi, ir.Shl, ir.ShrU
	case ir.ShrS:
		fill = f.signOf(x.hi)
	}
	// Two steps make a shift by 64 - count that gives 0 for a count of 0.
	crossing := f.Binary(back, f.BinaryInt(back, from, 1), f.BinaryInt(ir.Xor, count, halfBits-1))
	shifted, far := f.Binary(op, from, count), f.BinaryInt(ir.Ne, f.BinaryInt(ir.And, count, halfBits), 0)
	from, to = f.Select(far, fill, shifted), f.Select(far, shifted, f.Binary(ir.Or, f.Binary(within, to, count), crossing))
	if op == ir.Shl {
		return halves{from, to}
	}
	return halves{to, from}
}

// narrowOr gives the low half of v, and goes elsewhere if that is not all of its value.
func (f *function) narrowOr(v *ir.Value, signed bool, elsewhere *ir.Block) *ir.Value {
	x, extension, fits := f.halves(v), f.Int(ir.I64, 0), f.NewBlock()
	if signed {
		extension = f.signOf(x.lo)
	}
	f.Branch(f.Binary(ir.Eq, x.hi, extension), fits, elsewhere)
	f.Block = fits
	return x.lo
}
