package sema

import (
	"math"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// A special is a function that no table of overloads can describe, or that must fold to a constant.
type special func(c *Checker, args []*tree.Expr, pos source.Pos) *tree.Expr

// specialFunction returns the special of that name and its number of arguments, or nil.
func specialFunction(name string) (special, int) {
	if rest, ok := strings.CutPrefix(name, "as_"); ok {
		if t, ok := numericType(rest); ok {
			return func(c *Checker, args []*tree.Expr, pos source.Pos) *tree.Expr { return c.Reinterpret(t, args[0], pos) }, 1
		}
	}
	if rest, ok := strings.CutPrefix(name, "__builtin_"); ok {
		return clangBuiltin(rest)
	}
	switch name {
	case "printf":
		return (*Checker).printf, -1
	case "to_global":
		return narrowTo(types.Global), 1
	case "to_local":
		return narrowTo(types.Local), 1
	case "to_private":
		return narrowTo(types.Private), 1
	}
	return nil, 0
}

func clangBuiltin(name string) (special, int) {
	if checked := checkedArithmetic(name); checked != nil {
		return checked, 3
	}
	switch name {
	case "printf":
		return (*Checker).printf, -1
	case "shufflevector":
		return (*Checker).shuffleVector, -1
	case "expect":
		return (*Checker).expect, 2
	case "expect_with_probability":
		return (*Checker).expect, 3
	case "assume_aligned", "unpredictable":
		return (*Checker).advised, -1
	case "nontemporal_load":
		return func(c *Checker, args []*tree.Expr, pos source.Pos) *tree.Expr { return c.Value(c.deref(args[0], pos)) }, 1
	case "nontemporal_store":
		return func(c *Checker, args []*tree.Expr, pos source.Pos) *tree.Expr {
			return c.Cast(voidType, c.Assign(token.Assign, c.deref(args[1], pos), args[0], pos), pos)
		}, 2
	case "LINE":
		return func(c *Checker, _ []*tree.Expr, pos source.Pos) *tree.Expr {
			return c.constant(types.Scalar(types.UInt), uint64(c.Log.Files.Position(pos).Line), pos)
		}, 0
	case "constant_p":
		return (*Checker).isConstant, 1
	case "trap", "debugtrap", "unreachable":
		return func(c *Checker, _ []*tree.Expr, pos source.Pos) *tree.Expr { return c.node(tree.Trap, voidType, pos) }, 0
	case "assume":
		return func(c *Checker, _ []*tree.Expr, pos source.Pos) *tree.Expr {
			return c.Cast(voidType, c.constant(intType, 0, pos), pos)
		}, 1
	case "inf", "huge_val":
		return floatConstant(types.Double, math.Inf(1)), 0
	case "inff", "huge_valf":
		return floatConstant(types.Float, math.Inf(1)), 0
	case "nan":
		return floatConstant(types.Double, math.Float64frombits(0x7ff8<<48)), 1
	case "nanf":
		return floatConstant(types.Float, math.Float64frombits(0x7ff8<<48)), 1
	}
	return nil, 0
}

func floatConstant(k types.Kind, x float64) special {
	return func(c *Checker, _ []*tree.Expr, pos source.Pos) *tree.Expr { return c.float(types.Scalar(k), x, pos) }
}

func (c *Checker) expect(args []*tree.Expr, pos source.Pos) *tree.Expr {
	e := c.implicitly(args[0], longType, passing)
	if isBad(e) || e.Op == tree.Const || args[1].Op != tree.Const {
		return e
	}
	e = c.node(tree.Expect, longType, pos, e)
	e.Bits = args[1].Lane(0)
	return e
}

// advised is its first argument. The others are hints, which are constants.
func (c *Checker) advised(args []*tree.Expr, pos source.Pos) *tree.Expr {
	if len(args) == 0 {
		return c.wrongCount(1, 0, pos)
	}
	if t := args[0].Type; t.Kind == types.Pointer {
		return retype(args[0], types.PointerTo(voidType.In(t.Elem().Space)))
	}
	return c.implicitly(args[0], longType, passing)
}

func (c *Checker) isConstant(args []*tree.Expr, pos source.Pos) *tree.Expr {
	return c.Boolean(args[0].Op == tree.Const, pos)
}

// Boolean is the int 1 or 0.
func (c *Checker) Boolean(b bool, pos source.Pos) *tree.Expr {
	if b {
		return c.constant(intType, 1, pos)
	}
	return c.constant(intType, 0, pos)
}

// after evaluates e once a temporary has been filled.
func (c *Checker) after(held, e *tree.Expr) *tree.Expr {
	return c.node(tree.Comma, e.Type, e.Pos, c.node(tree.Load, held.Type.Value(), e.Pos, held), e)
}

// narrowTo makes to_global and its kin, which give null for a pointer into another space.
func narrowTo(space types.Space) special {
	return func(c *Checker, args []*tree.Expr, pos source.Pos) *tree.Expr {
		p := args[0]
		if p.Type.Kind != types.Pointer || p.Type.Elem().Space == types.Constant {
			return c.Errorf(p.Pos, "invalid argument of type %s: expected a generic pointer", p.Type)
		}
		t := types.PointerTo(p.Type.Elem().In(space))
		held := c.hold(c.toScalar(p, types.PointerTo(p.Type.Elem().In(types.Generic))))
		inside := c.node(tree.Compute, boolType, pos, c.Value(c.variable(held.Object, pos)))
		inside.IR, inside.Bits = ir.InSpace, uint64(space)
		return c.after(held, c.compute(ir.Select, t, pos, inside, c.Value(c.variable(held.Object, pos)), c.constant(t, 0, pos)))
	}
}

// Measure is sizeof, alignof or vec_step.
type Measure uint8

// The measures.
const (
	Size Measure = iota
	Alignment
	Step
)

// MeasureType applies a measure to a type.
func (c *Checker) MeasureType(m Measure, t types.Type, pos source.Pos) *tree.Expr {
	name := [...]string{"sizeof", "alignof", "vec_step"}[m]
	switch {
	case t.Kind == types.Invalid:
		return c.bad(pos)
	case !t.IsComplete():
		return c.Errorf(pos, "invalid application of '%s' to an incomplete type %s", name, t)
	case m == Size:
		return c.constant(named(types.ULong, "size_t"), uint64(t.Size()), pos)
	case m == Alignment:
		return c.constant(named(types.ULong, "size_t"), uint64(t.Align()), pos)
	case !t.Kind.IsArithmetic():
		return c.Errorf(pos, "'vec_step' requires built-in scalar or vector type, %s invalid", t)
	}
	return c.constant(intType, uint64(t.Size()/t.Kind.Size()), pos)
}

// MeasureExpr applies a measure to an expression.
func (c *Checker) MeasureExpr(m Measure, e *tree.Expr, pos source.Pos) *tree.Expr {
	if m == Alignment && e.Op == tree.Var {
		return c.MeasureType(m, e.Type.Aligned(max(e.Object.Align, e.Type.Align())), pos)
	}
	return c.MeasureType(m, e.Type, pos)
}

// AtZero is an object of type t at address 0, from which offsetof measures.
func (c *Checker) AtZero(t types.Type, pos source.Pos) *tree.Expr {
	return c.deref(c.constant(c.PointerTo(t, pos), 0, pos), pos)
}

var checkedOperators = map[string]token.Kind{"add": token.Add, "sub": token.Sub, "mul": token.Mul}

// checkedArithmetic returns the special for add_overflow, usubl_overflow or their like, or nil.
func checkedArithmetic(name string) special {
	name, ok := strings.CutSuffix(name, "_overflow")
	if !ok || name == "" {
		return nil
	}
	operands := types.Invalid // they keep their own types
	if checkedOperators[name] == 0 {
		sign, rest := name[0], name[1:]
		name = rest[:min(len(rest), len("add"))]
		operands = map[string]types.Kind{"": types.Int, "l": types.Long, "ll": types.LongLong}[rest[len(name):]]
		if operands == types.Invalid || sign != 's' && sign != 'u' || checkedOperators[name] == 0 {
			return nil
		}
		if sign == 'u' {
			operands = operands.Unsigned()
		}
	}
	return func(c *Checker, args []*tree.Expr, pos source.Pos) *tree.Expr {
		if t := types.Scalar(operands); operands != types.Invalid {
			args[0], args[1] = c.implicitly(args[0], t, passing), c.implicitly(args[1], t, passing)
		}
		return c.overflows(checkedOperators[name], args[0], args[1], args[2], pos)
	}
}

// overflows stores x op y at p, wrapped, and gives whether that is not the true result.
func (c *Checker) overflows(op token.Kind, x, y, p *tree.Expr, pos source.Pos) *tree.Expr {
	switch {
	case isBad(x, y):
		return c.bad(pos)
	case !x.Type.IsInteger() || !y.Type.IsInteger():
		return c.Errorf(pos, "operand argument to overflow builtin must be an integer")
	case p.Type.Kind != types.Pointer || !p.Type.Elem().IsInteger():
		return c.Errorf(p.Pos, "result argument to overflow builtin must be a pointer to a non-const integer (%s invalid)", p.Type)
	}
	t := p.Type.Elem().Value()
	get := func(held *tree.Expr) *tree.Expr { return c.Value(c.variable(held.Object, pos)) }
	widest := max(x.Type.Size(), y.Type.Size(), t.Size())
	exact := types.LongLong // holds any result of narrower operands
	if widest <= 4 {
		exact = types.Long
	}
	if op == token.Mul && !x.Type.Kind.IsSigned() && !y.Type.Kind.IsSigned() {
		exact = exact.Unsigned()
	}
	x, y = c.hold(x), c.hold(y)
	// Unsigned, so that it may wrap.
	r := c.hold(c.toKind(c.Binary(op, c.toKind(get(x), exact.Unsigned()), c.toKind(get(y), exact.Unsigned()), pos), exact))
	stored := c.Assign(token.Assign, c.deref(p, pos), c.Cast(t, get(r), pos), pos)
	lost := c.truth(c.Binary(token.Ne, c.toKind(stored, exact), get(r), pos))
	if isBad(stored) {
		return stored
	}
	if widest == exact.Size() {
		// Nothing is wider, so the library works on signs and magnitudes.
		signed := func(t types.Type) *tree.Expr { return c.Boolean(t.Kind.IsSigned(), pos) }
		name := map[token.Kind]string{token.Add: "__add_overflows", token.Sub: "__sub_overflows", token.Mul: "__mul_overflows"}[op]
		bits := c.constant(intType, uint64(8*t.Size()), pos)
		lost = c.Comma(stored, c.library(name, pos, get(x), signed(x.Type), get(y), signed(y.Type), bits, signed(t)), pos)
	}
	return c.after(x, c.after(y, c.after(r, lost)))
}
