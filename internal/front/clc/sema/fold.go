package sema

import (
	"math/big"
	"math/bits"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Operations on constants fold as they are built, by the IR's own rules. So a constant expression is
// simply one that came out as a Const, and it has the value that it would have had at run time.

func (c *Checker) constant(t types.Type, bits uint64, pos source.Pos) *tree.Expr {
	e := c.node(tree.Const, t, pos)
	e.Bits = t.IR().Wrap(bits)
	return e
}

func (c *Checker) float(t types.Type, x float64, pos source.Pos) *tree.Expr {
	return c.constant(t, ir.FloatBits(t.IR(), x), pos)
}

// constantLanes makes the constant of type t whose lane i is lane(i).
func (c *Checker) constantLanes(t types.Type, pos source.Pos, lane func(int) uint64) *tree.Expr {
	form, first, same := t.Form(), lane(0), true
	for i := 1; i < form.Count(); i++ {
		same = same && lane(i) == first
	}
	if same {
		return c.constant(t, first, pos)
	}
	var lanes [16]*tree.Expr
	for i := range form.Count() {
		lanes[i] = c.constant(form.Elem(), lane(i), pos)
	}
	return c.node(tree.Const, t, pos, lanes[:form.Count()]...)
}

// again copies the top of an expression that has no effects, for another use of it.
func (c *Checker) again(e *tree.Expr, pos source.Pos) *tree.Expr {
	copied := c.node(e.Op, e.Type, pos)
	*copied = *e
	copied.Pos = pos
	return copied
}

func allConstant(exprs []*tree.Expr) bool {
	for _, e := range exprs {
		if e.Op != tree.Const {
			return false
		}
	}
	return true
}

// compute applies an operation of the IR to operands of the types that it takes.
func (c *Checker) compute(op ir.Op, t types.Type, pos source.Pos, args ...*tree.Expr) *tree.Expr {
	if t.Kind.IsWide() || args[0].Type.Kind.IsWide() {
		if e := c.computeWide(op, t, pos, args); e != nil {
			return e
		}
	}
	if allConstant(args) && foldable(op, t, args) {
		return c.fold(op, t, pos, args)
	}
	e := c.node(tree.Compute, t, pos, args...)
	e.IR = op
	// A compound assignment reads its place after evaluating its right side, as clang's does.
	if args[0].Flags&tree.FromOld != 0 {
		e.Flags = tree.LastFirst
		if len(args) == 1 {
			e.Flags = tree.FromOld
		}
	}
	return e
}

func (c *Checker) fold(op ir.Op, t types.Type, pos source.Pos, args []*tree.Expr) *tree.Expr {
	lane := func(i int) uint64 {
		var in [3]uint64
		for j, a := range args {
			in[j] = a.Lane(i)
		}
		return ir.EvalLane(op, t.IR().Elem(), args[0].Type.IR().Elem(), in[0], in[1], in[2])
	}
	if t.IsVector() {
		return c.constantLanes(t, pos, lane)
	}
	*args[0] = tree.Expr{Op: tree.Const, Type: t, Pos: pos, Bits: lane(0)} // each node has one user
	return args[0]
}

func foldable(op ir.Op, t types.Type, args []*tree.Expr) bool {
	if ir.DivS <= op && op <= ir.RemU {
		return !args[1].IsZero()
	}
	return op.Lanewise() && t.Lanes == args[0].Type.Lanes
}

// Integer returns the value of an integer constant expression, or reports that e is none.
func (c *Checker) Integer(e *tree.Expr) (int64, bool) {
	switch e = c.Value(e); {
	case isBad(e):
	case e.Op != tree.Const || !e.Type.IsInteger():
		c.Errorf(e.Pos, "expression is not an integer constant expression")
	case e.Type.Kind.IsWide() && !exactly(e).IsInt64() && !exactly(e).IsUint64():
		c.Errorf(e.Pos, "integer constant does not fit in 64 bits")
	default:
		return e.Int(), true
	}
	return 0, false
}

// staticAddress reads e as a fixed distance from the start of a Static, or returns nil.
func staticAddress(e *tree.Expr) (*tree.Object, int64) {
	var offset int64
	for {
		switch {
		case e.Op == tree.Var && e.Object.Class == tree.Static:
			return e.Object, offset
		case e.Op == tree.Part || e.Is(ir.PtrAdd):
			if e.Args[1].Op != tree.Const {
				return nil, 0
			}
			offset += e.Args[1].Int()
		case e.Op != tree.Address && e.Op != tree.Deref && !e.Is(ir.ToGeneric) && !e.Is(ir.Bitcast):
			return nil, 0
		}
		e = e.Args[0]
	}
}

// knownContents returns what a place is sure to hold, or nil.
func (c *Checker) knownContents(place *tree.Expr) *tree.Expr {
	t := place.Type
	if t.Quals&types.Volatile != 0 {
		return nil
	}
	if place.Op == tree.Var && place.Object.Value != nil {
		return c.again(place.Object.Value, place.Pos)
	}
	if t.Space != types.Constant || !t.Kind.IsArithmetic() {
		return nil
	}
	o, offset := staticAddress(place)
	known := o != nil && o.Type.Space == types.Constant && len(o.Relocs) == 0
	if !known || offset < 0 || offset > int64(len(o.Data)-t.Size()) {
		return nil
	}
	return c.constantLanes(t.Value(), place.Pos, func(lane int) (bits uint64) {
		size := t.Form().Kind.Size()
		for i, b := range o.Data[int(offset)+lane*size:][:size] {
			bits |= uint64(b) << (8 * i)
		}
		return bits
	})
}

// foldCall gives the value of one of clang's functions of an integer's bits, or nil. For clang such a
// call on a constant is a constant, which may size an array or label a case.
func (c *Checker) foldCall(o *tree.Object, args []*tree.Expr, pos source.Pos) *tree.Expr {
	name, ok := strings.CutPrefix(o.Name, "__builtin_")
	if !ok || len(args) != 1 || args[0].Op != tree.Const || !args[0].Type.IsInteger() {
		return nil
	}
	width, result := 8*args[0].Type.Size(), o.Type.Elem().Value()
	low, high := args[0].Lane(0), uint64(0)
	if width == wideBits {
		high = args[0].Lane(1)
	}
	length, zeros := bits.Len64(low), min(bits.TrailingZeros64(low), width)
	if high != 0 {
		length = 64 + bits.Len64(high)
	}
	if low == 0 && width == wideBits {
		zeros += bits.TrailingZeros64(high)
	}
	var n int
	switch strings.Trim(name, "l0123456789") { // what is left is the same for each width
	case "clz":
		n = width - length
	case "ctz":
		n = zeros
	case "ffs":
		n = (zeros + 1) % (width + 1)
	case "popcount":
		n = bits.OnesCount64(low) + bits.OnesCount64(high)
	case "parity":
		n = bits.OnesCount64(low^high) % 2
	case "abs":
		return c.wrapped(result, new(big.Int).Abs(exactly(args[0])), pos)
	case "bswap":
		return c.constant(result, bits.ReverseBytes64(low)>>(64-width), pos)
	case "bitreverse":
		return c.constant(result, bits.Reverse64(low)>>(64-width), pos)
	default:
		return nil
	}
	return c.constant(result, uint64(n), pos)
}
