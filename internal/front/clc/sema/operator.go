package sema

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// operations has the IR for each binary operator. Floats have none for those that take only integers.
var operations = [token.NumKinds]struct{ signed, unsigned, float ir.Op }{
	token.Add: {ir.Add, ir.Add, ir.FAdd},
	token.Sub: {ir.Sub, ir.Sub, ir.FSub},
	token.Mul: {ir.Mul, ir.Mul, ir.FMul},
	token.Div: {ir.DivS, ir.DivU, ir.FDiv},
	token.Rem: {ir.RemS, ir.RemU, ir.Invalid},
	token.And: {ir.And, ir.And, ir.Invalid},
	token.Or:  {ir.Or, ir.Or, ir.Invalid},
	token.Xor: {ir.Xor, ir.Xor, ir.Invalid},
	token.Shl: {ir.Shl, ir.Shl, ir.Invalid},
	token.Shr: {ir.ShrS, ir.ShrU, ir.Invalid},
	token.Eq:  {ir.Eq, ir.Eq, ir.FEq},
	token.Ne:  {ir.Ne, ir.Ne, ir.FNe},
	token.Lt:  {ir.LtS, ir.LtU, ir.FLt},
	token.Gt:  {ir.LtS, ir.LtU, ir.FLt},
	token.Le:  {ir.LeS, ir.LeU, ir.FLe},
	token.Ge:  {ir.LeS, ir.LeU, ir.FLe},
}

func operation(op token.Kind, k types.Kind) ir.Op {
	if k.IsFloat() {
		return operations[op].float
	}
	return bySign(k, operations[op].signed, operations[op].unsigned)
}

// Binary is any operator that has a precedence.
func (c *Checker) Binary(op token.Kind, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	x, y = c.Value(x), c.Value(y)
	switch {
	case isBad(x, y):
		return c.bad(pos)
	case op == token.AndAnd || op == token.OrOr:
		return c.logical(op, x, y, pos)
	case x.Type.Kind == types.Pointer || y.Type.Kind == types.Pointer:
		return c.pointerBinary(op, x, y, pos)
	case !x.Type.Kind.IsArithmetic() || !y.Type.Kind.IsArithmetic(),
		operation(op, max(x.Type.Kind, y.Type.Kind)) == ir.Invalid:
		return c.invalidOperands(x, y, pos)
	case op == token.Shl || op == token.Shr:
		return c.shift(op, x, y, pos)
	}
	t := c.commonType(x.Type, y.Type, pos)
	if t.Kind == types.Invalid {
		return c.bad(pos)
	}
	x, y = c.toArithmetic(x, t), c.toArithmetic(y, t)
	if t.Kind == types.Half {
		x, y = c.toKind(x, types.Float), c.toKind(y, types.Float)
	}
	if operation(op, t.Kind).IsCompare() {
		return c.widenTruth(c.compare(op, x, y, pos), t)
	}
	return c.toKind(c.arithmetic(operation(op, t.Kind), x, y, pos), t.Kind)
}

func (c *Checker) invalidOperands(x, y *tree.Expr, pos source.Pos) *tree.Expr {
	return c.Errorf(pos, "invalid operands to binary expression (%s and %s)", x.Type, y.Type)
}

// promoted is the type of an operand after the integer promotions, which leave vectors alone.
func promoted(t types.Type) types.Type {
	if t.IsVector() {
		return t.Of(t.Kind)
	}
	return types.Scalar(max(t.Kind, types.Int))
}

// commonType makes the usual arithmetic conversions. It reports a pair that has none, and returns Invalid.
func (c *Checker) commonType(x, y types.Type, pos source.Pos) types.Type {
	if y.IsVector() && !x.IsVector() {
		x, y = y, x
	}
	switch {
	case !x.IsVector():
		return types.Scalar(max(x.Kind, y.Kind, types.Int))
	case y.IsVector() && (x.Kind != y.Kind || x.Lanes != y.Lanes):
		c.Errorf(pos, "implicit conversions between vector types (%s and %s) are not permitted", x, y)
	case y.Kind.Narrow() > x.Kind && !c.Library:
		c.Errorf(pos, "scalar operand type has greater rank than the type of the vector element. (%s and %s)", x, y)
	default:
		return promoted(x)
	}
	return types.Type{}
}

func (c *Checker) arithmetic(op ir.Op, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	if c.Contract && (op == ir.FAdd || op == ir.FSub) {
		if fused := c.fuse(op == ir.FSub, x, y, pos); fused != nil {
			return fused
		}
	}
	if ir.DivS <= op && op <= ir.RemU && y.IsZero() && c.reach == Live {
		c.Warnf("division-by-zero", pos, "division by zero is undefined")
	}
	e := c.compute(op, x.Type, pos, x, y)
	if ir.Add <= op && op <= ir.Mul && x.Type.Kind.IsSigned() && !x.Type.IsVector() {
		e.Flags |= tree.NoSignedWrap
	}
	return e
}

// fuse makes x+y or x-y one Fma if either is a product, and otherwise returns nil.
func (c *Checker) fuse(subtract bool, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	negatedIf := func(negate bool, e *tree.Expr) *tree.Expr {
		if negate {
			return c.compute(ir.FNeg, e.Type, pos, e)
		}
		return e
	}
	if p, negative := product(x); p != nil {
		return c.compute(ir.Fma, x.Type, pos, negatedIf(negative, p.Args[0]), p.Args[1], negatedIf(subtract, y))
	}
	p, negative := product(y)
	if p == nil {
		return nil
	}
	e := c.compute(ir.Fma, x.Type, pos, negatedIf(negative != subtract, p.Args[0]), p.Args[1], x)
	if x.Flags&tree.FromOld == 0 {
		e.Flags |= tree.LastFirst
	}
	return e
}

func product(e *tree.Expr) (p *tree.Expr, negative bool) {
	if e.Is(ir.FNeg) {
		e, negative = e.Args[0], true
	}
	if !e.Is(ir.FMul) {
		return nil, false
	}
	return e, negative
}

func (c *Checker) shift(op token.Kind, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	if y.Type.IsVector() && x.Type.Lanes != y.Type.Lanes {
		return c.invalidOperands(x, y, pos)
	}
	t := promoted(x.Type)
	return c.compute(operation(op, t.Kind), t, pos, c.toArithmetic(x, t), c.toArithmetic(y, t))
}

// compare gives a bool for each lane of two operands of one type.
func (c *Checker) compare(op token.Kind, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	irOp, t := operation(op, x.Type.Kind), x.Type.Of(types.Bool)
	if op != token.Gt && op != token.Ge {
		return c.compute(irOp, t, pos, x, y)
	}
	e := c.compute(irOp, t, pos, y, x)
	e.Flags |= tree.LastFirst
	return e
}

// widenTruth gives the result of a test on operands of type t: 1 in an int, or all ones in a vector.
func (c *Checker) widenTruth(e *tree.Expr, t types.Type) *tree.Expr {
	if t.IsVector() {
		return c.compute(ir.SExt, t.Of(t.Kind.Signed()), e.Pos, e)
	}
	return c.toKind(e, types.Int)
}

func (c *Checker) logical(op token.Kind, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	branching, lanewise := tree.And, ir.And
	if op == token.OrOr {
		branching, lanewise = tree.Or, ir.Or
	}
	if x.Type.IsScalar() && y.Type.IsScalar() {
		x, y = c.truth(x), c.truth(y)
		switch {
		case x.Op != tree.Const:
			y = c.node(branching, boolType, pos, x, y)
		case x.IsZero() == (op == token.AndAnd):
			y = x
		}
		return c.widenTruth(y, intType)
	}
	if !x.Type.Kind.IsArithmetic() || !y.Type.Kind.IsArithmetic() {
		return c.invalidOperands(x, y, pos)
	}
	t := c.commonType(x.Type, y.Type, pos)
	if t.Kind == types.Invalid {
		return c.bad(pos)
	}
	x, y = c.truth(c.toArithmetic(x, t)), c.truth(c.toArithmetic(y, t))
	return c.widenTruth(c.compute(lanewise, x.Type, pos, x, y), t)
}

// Unary is a prefix operator.
func (c *Checker) Unary(op token.Kind, x *tree.Expr, pos source.Pos) *tree.Expr {
	switch op {
	case token.And:
		return c.addressOf(x, pos)
	case token.Mul:
		return c.deref(x, pos)
	case token.Inc, token.Dec:
		return c.step(op, x, tree.Assign, pos)
	}
	x = c.Value(x)
	switch t := x.Type; {
	case isBad(x):
		return x
	case op == token.Not && (t.IsScalar() || t.IsVector()):
		x = c.truth(x)
		return c.widenTruth(c.compute(ir.Xor, x.Type, pos, x, c.constant(x.Type, 1, pos)), t)
	case !t.Kind.IsArithmetic(), op == token.Tilde && t.Kind.IsFloat():
		return c.Errorf(pos, "invalid argument type %s to unary expression", t)
	}
	t := promoted(x.Type)
	x = c.toArithmetic(x, t)
	switch {
	case op == token.Add:
		return x
	case op == token.Tilde:
		return c.compute(ir.Xor, t, pos, x, c.constant(t, ^uint64(0), pos))
	case t.Kind == types.Half:
		return c.toKind(c.compute(ir.FNeg, t.Of(types.Float), pos, c.toKind(x, types.Float)), types.Half)
	case t.Kind.IsFloat():
		return c.compute(ir.FNeg, t, pos, x)
	}
	return c.arithmetic(ir.Sub, c.constant(t, 0, pos), x, pos)
}

func (c *Checker) pointerBinary(op token.Kind, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	both := x.Type.Kind == y.Type.Kind
	switch {
	case !both && !x.Type.IsInteger() && !y.Type.IsInteger():
	case operation(op, types.Pointer).IsCompare():
		t := c.commonPointer(x, y, pos, "comparison of distinct pointer types", "compare-distinct-pointer-types")
		if t.Kind == types.Invalid {
			return c.bad(pos)
		}
		return c.widenTruth(c.compare(op, c.toScalar(x, t), c.toScalar(y, t), pos), intType)
	case op == token.Sub && both:
		return c.distance(x, y, pos)
	case op == token.Sub && y.Type.IsInteger():
		return c.advance(x, y, -1, pos)
	case op == token.Add && y.Type.IsInteger():
		return c.advance(x, y, 1, pos)
	case op == token.Add && x.Type.IsInteger():
		return c.advance(y, x, 1, pos)
	}
	return c.invalidOperands(x, y, pos)
}

// commonPointer is the type in which a pointer meets another pointer or an integer, or Invalid.
func (c *Checker) commonPointer(x, y *tree.Expr, pos source.Pos, mismatch, warning string) types.Type {
	if x.Type.Kind != types.Pointer || isNull(x) && y.Type.Kind == types.Pointer {
		x, y = y, x
	}
	if isNull(y) {
		return x.Type
	}
	if y.Type.Kind != types.Pointer {
		c.Warnf("pointer-integer-compare", pos, "pointer meets integer (%s and %s)", x.Type, y.Type)
		return x.Type
	}
	a, b := x.Type.Elem(), y.Type.Elem()
	if !overlap(a.Space, b.Space) {
		c.Errorf(pos, "operands (%s and %s) are pointers to non-overlapping address spaces", x.Type, y.Type)
		return types.Type{}
	}
	elem := a
	if !types.Same(a, b) {
		if a.Kind != types.Void && b.Kind != types.Void {
			c.Warnf(warning, pos, "%s (%s and %s)", mismatch, x.Type, y.Type)
		}
		elem = voidType
	}
	elem.Quals, elem.Space = a.Quals|b.Quals, max(a.Space, b.Space)
	return types.PointerTo(elem)
}

// stride is the size of what p points at, or -1 after an error. As in GNU C, that of void is 1.
func (c *Checker) stride(p *tree.Expr, pos source.Pos) int {
	elem := p.Type.Elem()
	if !elem.IsComplete() && elem.Kind != types.Void {
		c.Errorf(pos, "arithmetic on a pointer to an incomplete type %s", elem)
		return -1
	}
	return elem.Size()
}

func (c *Checker) advance(p, index *tree.Expr, direction int, pos source.Pos) *tree.Expr {
	size := c.stride(p, pos)
	if size < 0 {
		return c.bad(pos)
	}
	return c.offset(p, c.scale(index, direction*size, pos), p.Type, pos)
}

// scale turns an index into bytes.
func (c *Checker) scale(index *tree.Expr, size int, pos source.Pos) *tree.Expr {
	if index = c.toKind(index, types.Long); index.Op == tree.Const {
		index.Bits *= uint64(size)
	}
	if size == 1 || index.Op == tree.Const {
		return index
	}
	return c.arithmetic(ir.Mul, index, c.constant(longType, uint64(size), pos), pos)
}

func (c *Checker) offset(p, bytes *tree.Expr, t types.Type, pos source.Pos) *tree.Expr {
	if bytes.IsZero() {
		return retype(p, t)
	}
	return c.compute(ir.PtrAdd, t, pos, p, bytes)
}

func (c *Checker) distance(x, y *tree.Expr, pos source.Pos) *tree.Expr {
	if !types.Same(x.Type.Elem(), y.Type.Elem()) || !overlap(x.Type.Elem().Space, y.Type.Elem().Space) {
		return c.Errorf(pos, "%s and %s are not pointers to compatible types", x.Type, y.Type)
	}
	size := uint64(max(1, c.stride(x, pos)))
	op := ir.DivS
	if size&(size-1) == 0 {
		op, size = ir.ShrS, uint64(bits.TrailingZeros64(size))
	}
	var bytes *tree.Expr
	a, i := staticAddress(x)
	if b, j := staticAddress(y); a != nil && a == b {
		bytes = c.constant(longType, uint64(i-j), pos)
	} else {
		bytes = c.compute(ir.Sub, longType, pos, c.toScalar(x, longType), c.toScalar(y, longType))
	}
	return c.compute(op, longType, pos, bytes, c.constant(longType, size, pos))
}
