package sema

import (
	"strings"

	"github.com/clove-cl/clove/internal/clc/token"
	"github.com/clove-cl/clove/internal/clc/tree"
	"github.com/clove-cl/clove/internal/clc/types"
	"github.com/clove-cl/clove/internal/source"
)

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
