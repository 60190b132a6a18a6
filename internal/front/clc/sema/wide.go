package sema

import (
	"math"
	"math/big"

	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

const wideBits = 128

// computeWide is compute where the result or the first operand has 128 bits. It gives nil for an
// operation that needs nothing special.
func (c *Checker) computeWide(op ir.Op, t types.Type, pos source.Pos, args []*tree.Expr) *tree.Expr {
	switch {
	case op == ir.Select || op == ir.Bitcast:
		return nil
	case allConstant(args) && foldable(op, t, args):
		return c.foldWide(op, t, pos, args)
	case op == ir.SToF || op == ir.UToF:
		return c.library("__wide_to_"+t.Kind.String(), pos, args...)
	case op == ir.FToS || op == ir.FToU:
		return retype(c.library("__wide_from", pos, c.toKind(args[0], types.Double)), t)
	case op == ir.DivS || op == ir.DivU:
		return c.library("__wide_divide", pos, args...)
	case op == ir.RemS || op == ir.RemU:
		return c.library("__wide_remainder", pos, args...)
	}
	return nil
}

// exactly is the value of an integer constant of any width.
func exactly(e *tree.Expr) *big.Int {
	n := new(big.Int).SetUint64(e.Lane(0))
	switch k := e.Type.Kind; {
	case k.IsWide():
		hi := new(big.Int).SetUint64(e.Lane(1))
		if k.IsSigned() {
			hi.SetInt64(int64(e.Lane(1)))
		}
		n.Add(n, hi.Lsh(hi, 64))
	case k.IsSigned():
		n.SetInt64(e.Int())
	}
	return n
}

// wrapped is the constant of an integer type that has n's low bits.
func (c *Checker) wrapped(t types.Type, n *big.Int, pos source.Pos) *tree.Expr {
	return c.constantLanes(t, pos, func(lane int) uint64 {
		word := new(big.Int).Rsh(n, uint(64*lane))
		return word.And(word, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	})
}

func (c *Checker) foldWide(op ir.Op, t types.Type, pos source.Pos, args []*tree.Expr) *tree.Expr {
	if op == ir.FToS || op == ir.FToU {
		n := new(big.Int)
		if x := ir.FloatOf(args[0].Type.IR(), args[0].Bits); !math.IsNaN(x) {
			big.NewFloat(x).Int(n) // which leaves 0 for an infinity
		}
		return c.wrapped(t, n, pos)
	}
	x, y := exactly(args[0]), exactly(args[len(args)-1])
	switch order := x.Cmp(y); op {
	case ir.SToF, ir.UToF:
		rounded, _ := new(big.Float).SetInt(x).Float64()
		if t.Kind == types.Float {
			single, _ := new(big.Float).SetInt(x).Float32()
			rounded = float64(single)
		}
		return c.float(t, rounded, pos)
	case ir.Eq, ir.Ne, ir.LtS, ir.LtU, ir.LeS, ir.LeU:
		// The order is -1, 0 or 1, and 1 more compares with 1 alike whatever the sign.
		return c.constant(t, ir.EvalLane(op, ir.I1, ir.I32, uint64(order+1), 1, 0), pos)
	case ir.Shl:
		x.Lsh(x, uint(args[1].Lane(0)%wideBits))
	case ir.ShrS, ir.ShrU:
		x.Rsh(x, uint(args[1].Lane(0)%wideBits))
	case ir.SExt, ir.ZExt, ir.Trunc:
	default:
		exactOperations[op](x, x, y)
	}
	return c.wrapped(t, x, pos)
}

var exactOperations = [ir.NumOps]func(z, x, y *big.Int) *big.Int{
	ir.Add: (*big.Int).Add, ir.Sub: (*big.Int).Sub, ir.Mul: (*big.Int).Mul,
	ir.DivS: (*big.Int).Quo, ir.DivU: (*big.Int).Quo, ir.RemS: (*big.Int).Rem, ir.RemU: (*big.Int).Rem,
	ir.And: (*big.Int).And, ir.Or: (*big.Int).Or, ir.Xor: (*big.Int).Xor,
}

// narrowed is e as a long if it is wide. That is what people mean by a long long where OpenCL has none:
// beside a vector, in printf, or as an argument that no overload takes.
func (c *Checker) narrowed(e *tree.Expr) *tree.Expr { return c.toKind(e, e.Type.Kind.Narrow()) }
