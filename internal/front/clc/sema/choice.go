package sema

import (
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Comma is x, y.
func (c *Checker) Comma(x, y *tree.Expr, pos source.Pos) *tree.Expr {
	switch x, y = c.Value(x), c.Value(y); {
	case isBad(x, y):
		return c.bad(pos)
	case x.Op == tree.Const:
		return y
	}
	return c.node(tree.Comma, y.Type, pos, x, y)
}

// Conditional is test ? x : y. Without x it is GNU C's, which gives the test's own value.
func (c *Checker) Conditional(test, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	test, y = c.Value(test), c.Value(y)
	switch {
	case x != nil:
		x = c.Value(x)
	case test.Op == tree.Const || test.Type.Kind <= types.Void:
		x = c.again(test, pos)
	default:
		held := c.hold(test)
		test, x = c.node(tree.Load, test.Type, pos, held), c.Value(c.variable(held.Object, pos))
	}
	switch {
	case isBad(test, x, y):
		return c.bad(pos)
	case test.Type.IsVector():
		return c.selectLanes(test, x, y, pos)
	case !test.Type.IsScalar():
		return c.Errorf(test.Pos, "used type %s where arithmetic or pointer type is required", test.Type)
	}
	test = c.truth(test)
	switch x, y = c.unify(x, y, pos); {
	case isBad(x, y):
		return c.bad(pos)
	case test.IsZero():
		return y
	case test.Op == tree.Const:
		return x
	case isCheap(x) && isCheap(y):
		return c.compute(ir.Select, x.Type, pos, test, x, y)
	}
	return c.node(tree.Choice, x.Type, pos, test, x, y)
}

// isCheap reports whether e is a little arithmetic on private variables, and so needs no branch.
func isCheap(e *tree.Expr) bool {
	switch e.Op {
	case tree.Const:
		return true
	case tree.Load:
		v := e.Args[0]
		return v.Op == tree.Var && v.Object.Class == tree.Auto && v.Type.Kind.IsArithmetic() && v.Type.Quals&types.Volatile == 0
	case tree.Compute:
		for _, a := range e.Args {
			if e.Depth > 4 || !isCheap(a) {
				return false
			}
		}
		return e.IR != ir.FDiv && (e.IR < ir.DivS || e.IR > ir.RemU)
	}
	return false
}

// unify converts the arms of a conditional to one type.
func (c *Checker) unify(x, y *tree.Expr, pos source.Pos) (_, _ *tree.Expr) {
	a, b := x.Type, y.Type
	switch {
	case a.Kind.IsArithmetic() && b.Kind.IsArithmetic():
		if t := c.commonType(a, b, pos); t.Kind != types.Invalid {
			return c.toArithmetic(x, t), c.toArithmetic(y, t)
		}
	case types.Same(a, b):
		return x, y
	case a.Kind == types.Void || b.Kind == types.Void:
		return c.Cast(voidType, x, pos), c.Cast(voidType, y, pos)
	case a.IsScalar() && b.IsScalar() && !a.Kind.IsFloat() && !b.Kind.IsFloat():
		if t := c.commonPointer(x, y, pos, "pointer type mismatch", "pointer-type-mismatch"); t.Kind != types.Invalid {
			return c.toScalar(x, t), c.toScalar(y, t)
		}
	default:
		c.Errorf(pos, "incompatible operand types (%s and %s)", a, b)
	}
	return c.bad(pos), y
}

// selectLanes is a conditional whose test is a vector. Each lane's top bit chooses.
func (c *Checker) selectLanes(test, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	if !test.Type.Kind.IsInteger() {
		return c.Errorf(test.Pos, "used type %s where floating point type is not allowed", test.Type)
	}
	if !x.Type.Kind.IsArithmetic() || !y.Type.Kind.IsArithmetic() {
		return c.Errorf(pos, "incompatible operand types (%s and %s)", x.Type, y.Type)
	}
	t := test.Type.Of(max(x.Type.Kind, y.Type.Kind, types.Char).Narrow())
	if x.Type.IsVector() || y.Type.IsVector() {
		t = c.commonType(x.Type, y.Type, pos)
	}
	switch {
	case t.Kind == types.Invalid:
		return c.bad(pos)
	case t.Lanes != test.Type.Lanes:
		return c.Errorf(pos, "vector condition type %s and result type %s do not have the same number of elements", test.Type, t)
	case t.Kind.Size() != test.Type.Kind.Size() && !c.Library:
		return c.Errorf(pos, "vector condition type %s and result type %s do not have elements of the same size", test.Type, t)
	}
	if test.Is(ir.SExt) && test.Args[0].Type.Kind == types.Bool {
		test = test.Args[0]
	} else {
		test = c.compute(ir.LtS, t.Of(types.Bool), pos, test, c.constant(test.Type, 0, pos))
	}
	return c.compute(ir.Select, t, pos, test, c.toArithmetic(x, t), c.toArithmetic(y, t))
}
