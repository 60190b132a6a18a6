package sema

import (
	"fmt"

	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Value reads a place, or turns an array into a pointer to its first element.
func (c *Checker) Value(e *tree.Expr) *tree.Expr {
	switch {
	case e.Op == tree.Callee:
		return c.Errorf(e.Pos, "taking address of function is not allowed")
	case !e.IsPlace():
		return e
	case e.Type.Kind == types.Array:
		return c.address(e, types.PointerTo(e.Type.Elem()))
	case e.Type.Kind == types.Void:
		return c.node(tree.Discard, voidType, e.Pos, e.Args[0])
	case !e.Type.IsComplete():
		return c.Errorf(e.Pos, "incomplete type %s where a complete type is required", e.Type.Value())
	case e.Type.Atomic && !c.Library:
		return c.Errorf(e.Pos, "atomic type %s can only be read by the atomic functions", e.Type.Value())
	case e.Op == tree.Temp && !e.Type.IsAggregate() && len(e.Object.Init) == 1:
		return e.Object.Init[0].Value
	case e.Op == tree.Lanes:
		if whole := c.knownContents(e.Args[0]); whole != nil {
			return c.swizzle(whole, e.Type.Value(), e.Bits, e.Pos)
		}
	}
	c.warnIfOutside(e)
	if known := c.knownContents(e); known != nil {
		return known
	}
	return c.node(tree.Load, e.Type.Value(), e.Pos, e)
}

// retype gives a value another type that has the same form in the IR. Each node has one user.
func retype(e *tree.Expr, t types.Type) *tree.Expr {
	if !isBad(e) {
		e.Type = t
	}
	return e
}

// truth is whether each lane of a number, a pointer or a vector is not zero.
func (c *Checker) truth(e *tree.Expr) *tree.Expr {
	t := e.Type
	switch {
	case t.Kind == types.Bool:
		return e
	case e.Op == tree.Expect:
		e.Args[0] = c.truth(e.Args[0])
		return retype(e, boolType)
	case e.Is(ir.ZExt) || e.Is(ir.SExt):
		return c.truth(e.Args[0])
	case t.Kind == types.Half:
		return c.truth(c.toKind(e, types.Float))
	case t.Kind.IsFloat():
		return c.compute(ir.FNe, t.Of(types.Bool), e.Pos, e, c.constant(t, 0, e.Pos))
	case t.Kind == types.Pointer:
		if o, _ := staticAddress(e); o != nil {
			return c.constant(boolType, 1, e.Pos)
		}
	}
	return c.compute(ir.Ne, t.Of(types.Bool), e.Pos, e, c.constant(t, 0, e.Pos))
}

// toKind converts each lane of a number or a vector, in the steps that the IR has.
func (c *Checker) toKind(e *tree.Expr, to types.Kind) *tree.Expr {
	from, op := e.Type.Kind, ir.FConv
	switch {
	case from == to:
		return e
	case to == types.Bool:
		return c.truth(e)
	case from.IsFloat() && to.IsFloat():
	case from == types.Half || to == types.Half:
		return c.toKind(c.toKind(e, types.Float), to)
	case to.IsFloat() && from < types.Int, from.IsFloat() && to < types.Int:
		return c.toKind(c.toKind(e, types.Int), to)
	case to.IsFloat():
		op = bySign(from, ir.SToF, ir.UToF)
	case from.IsFloat():
		op = bySign(to, ir.FToS, ir.FToU)
	case from == types.Bool || from.Size() < to.Size():
		op = bySign(from, ir.SExt, ir.ZExt)
	case from.Size() > to.Size():
		op = ir.Trunc
	default:
		return retype(e, e.Type.Of(to))
	}
	return c.compute(op, e.Type.Of(to), e.Pos, e)
}

func bySign(k types.Kind, signed, unsigned ir.Op) ir.Op {
	if k.IsSigned() {
		return signed
	}
	return unsigned
}

// toArithmetic converts a number, or a vector with the right lanes, to a number or a vector.
func (c *Checker) toArithmetic(e *tree.Expr, t types.Type) *tree.Expr {
	e = c.toKind(e, t.Kind)
	switch {
	case e.Type.Lanes == t.Lanes:
		return retype(e, t)
	case e.Op == tree.Const:
		return c.constant(t, e.Bits, e.Pos)
	}
	return c.compute(ir.Splat, t, e.Pos, e)
}

// toScalar converts among numbers and pointers.
func (c *Checker) toScalar(e *tree.Expr, t types.Type) *tree.Expr {
	from := e.Type
	switch {
	case t.Kind == types.Bool:
		return c.truth(e)
	case from.Kind != types.Pointer && t.Kind != types.Pointer:
		return c.toArithmetic(e, t)
	case from.Kind != types.Pointer:
		return c.compute(ir.Bitcast, t, e.Pos, c.toKind(e, types.Long))
	case t.Kind != types.Pointer:
		return c.toArithmetic(c.compute(ir.Bitcast, ulongType, e.Pos, e), t)
	case t.Elem().Space == types.Generic && from.Elem().Space != types.Generic && e.Op != tree.Const:
		generic := c.compute(ir.ToGeneric, t, e.Pos, e)
		generic.Bits = uint64(from.Elem().Space)
		return generic
	}
	return retype(e, t)
}

func isNull(e *tree.Expr) bool {
	return e.IsZero() && (e.Type.IsInteger() || e.Type.Kind == types.Pointer && e.Type.Elem().Kind == types.Void)
}

// toOpaque makes a sampler from an integer or an event from 0. It returns nil for anything else.
func (c *Checker) toOpaque(e *tree.Expr, t types.Type) *tree.Expr {
	switch {
	case t.Kind == types.Sampler && e.Type.IsInteger():
		return retype(c.toKind(e, types.UInt), t)
	case t.Kind == types.Event && isNull(e):
		return c.constant(t, 0, e.Pos)
	}
	return nil
}

// A purpose is why a value is converted, as a message puts it. Its verbs are the target type, the
// source type, and a word that may go before "type".
type purpose string

const (
	assigning    purpose = "assigning to %[1]s from %[3]s%[2]s"
	passing      purpose = "passing %[2]s to parameter of %[3]stype %[1]s"
	returning    purpose = "returning %[2]s from a function with %[3]sresult type %[1]s"
	initializing purpose = "initializing %[1]s with an expression of %[3]stype %[2]s"
)

func (p purpose) describe(to, from types.Type, adjective string) string {
	if p == assigning && adjective != "" {
		adjective += "type "
	}
	return fmt.Sprintf(string(p), to.Quote(), from.Quote(), adjective)
}

// implicitly converts e as assignment does.
func (c *Checker) implicitly(e *tree.Expr, t types.Type, why purpose) *tree.Expr {
	e, t = c.Value(e), t.Value()
	from := e.Type
	switch {
	case isBad(e) || t.Kind == types.Invalid:
		return c.bad(e.Pos)
	case t.IsVector() && from.Kind == types.Bool:
		return c.Cast(t, e, e.Pos)
	case t.Kind.IsArithmetic() && from.IsNumber():
		c.warnIfChanged(e, t)
		return c.toArithmetic(e, t)
	case types.Same(from, t) && t.Kind != types.Void:
		return retype(e, t)
	case t.Kind == types.Pointer && isNull(e), t.Kind == types.Bool && from.Kind == types.Pointer:
		return c.toScalar(e, t)
	case t.Kind == types.Pointer && from.Kind == types.Pointer:
		return c.implicitPointer(e, t, why)
	case t.Kind == types.Pointer && from.IsInteger():
		c.Warnf("int-conversion", e.Pos, "incompatible integer to pointer conversion %s", why.describe(t, from, ""))
		return c.toScalar(e, t)
	case t.IsInteger() && from.Kind == types.Pointer:
		c.Warnf("int-conversion", e.Pos, "incompatible pointer to integer conversion %s", why.describe(t, from, ""))
		return c.toScalar(e, t)
	}
	if opaque := c.toOpaque(e, t); opaque != nil {
		return opaque
	}
	return c.Errorf(e.Pos, "%s", why.describe(t, from, "incompatible "))
}

func (c *Checker) implicitPointer(e *tree.Expr, t types.Type, why purpose) *tree.Expr {
	from, to := e.Type.Elem(), t.Elem()
	switch {
	case !from.Space.Within(to.Space):
		return c.Errorf(e.Pos, "%s changes address space of pointer", why.describe(t, e.Type, ""))
	case from.Kind != types.Void && to.Kind != types.Void && !types.Same(from, to):
		if from.IsInteger() && to.IsInteger() && from.Size() == to.Size() {
			c.Warnf("pointer-sign", e.Pos, "%s converts between pointers to integer types with different sign", why.describe(t, e.Type, ""))
		} else {
			c.Warnf("incompatible-pointer-types", e.Pos, "incompatible pointer types %s", why.describe(t, e.Type, ""))
		}
	case from.Quals&^to.Quals != 0:
		c.Warnf("incompatible-pointer-types-discards-qualifiers", e.Pos, "%s discards qualifiers", why.describe(t, e.Type, ""))
	}
	return c.toScalar(e, t)
}

// warnIfChanged warns of an integer constant that t holds neither as signed nor as unsigned.
func (c *Checker) warnIfChanged(e *tree.Expr, t types.Type) {
	isIntegerConstant := e.Op == tree.Const && e.Type.IsInteger()
	if !isIntegerConstant || !t.IsInteger() || t.Kind == types.Bool || t.Size() >= e.Type.Size() {
		return
	}
	n, bits := e.Type.IR().Signed(e.Lane(0)), t.IR().Bits()
	lowHalfIsAll := !e.Type.Kind.IsWide() || e.Lane(1) == 0 || e.Lane(1) == ^uint64(0)
	fits := lowHalfIsAll && (bits == 64 || -1<<bits <= n && n < 1<<bits)
	if !fits && c.reach == Live {
		c.Warnf("constant-conversion", e.Pos, "implicit conversion from %s to %s changes value from %d to %d",
			e.Type, t, exactly(e), c.constant(t, e.Lane(0), e.Pos).Int())
	}
}

// Cast is (t)e.
func (c *Checker) Cast(t types.Type, e *tree.Expr, pos source.Pos) *tree.Expr {
	e, t = c.Value(e), t.Value()
	from := e.Type
	bothPointers := t.Kind == types.Pointer && from.Kind == types.Pointer
	switch {
	case isBad(e) || t.Kind == types.Invalid:
		return c.bad(pos)
	case t.Kind == types.Void:
		return c.node(tree.Discard, t, pos, e)
	case types.Same(from, t):
		return retype(e, t)
	case t.IsVector() && from.Kind == types.Bool:
		return c.toArithmetic(c.compute(ir.SExt, intType, pos, e), t) // true is all ones in a vector
	case t.Kind.IsArithmetic() && from.IsNumber():
		return c.toArithmetic(e, t)
	case t.IsVector() && from.IsVector():
		return c.Errorf(pos, "invalid conversion between ext-vector type %s and %s", t, from)
	case bothPointers && !isNull(e) && !c.Library && !overlap(from.Elem().Space, t.Elem().Space):
		return c.Errorf(pos, "casting %s to type %s changes address space of pointer", from, t)
	case t.IsScalar() && from.IsScalar() && !t.Kind.IsFloat() && !from.Kind.IsFloat():
		return c.toScalar(e, t)
	case c.Library && from.Kind == types.Sampler && t.IsInteger():
		return c.toArithmetic(retype(e, types.Scalar(types.UInt)), t)
	case c.Library && from.Kind.IsImage() && t.Kind == types.Pointer:
		return retype(e, t)
	}
	if opaque := c.toOpaque(e, t); opaque != nil {
		return opaque
	}
	return c.Errorf(pos, "cannot cast from type %s to type %s", from, t)
}

func overlap(a, b types.Space) bool { return a.Within(b) || b.Within(a) }
