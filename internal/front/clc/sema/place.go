package sema

import (
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Members and elements are parts of a place, and not reached through a pointer. So lowering knows
// which variables are never written or pointed at, and can leave those in constant memory.

// root is the whole place of which e is a part.
func root(e *tree.Expr) *tree.Expr {
	for e.Op == tree.Part || e.Op == tree.Lanes {
		e = e.Args[0]
	}
	return e
}

func isLvalue(e *tree.Expr) bool {
	whole := root(e)
	return e.IsPlace() && (whole.Op != tree.Temp || !whole.Object.Transient)
}

// temp is the place of an Auto, which its Init fills on the way.
func (c *Checker) temp(o *tree.Object, pos source.Pos) *tree.Expr {
	e := c.node(tree.Temp, o.Type, pos)
	e.Object = o
	for _, item := range o.Init {
		if item.Value != nil {
			c.above(e, item.Value.Depth)
		}
	}
	return e
}

// hold puts a value in a temporary.
func (c *Checker) hold(e *tree.Expr) *tree.Expr {
	o := &tree.Object{Pos: e.Pos, Type: e.Type.In(types.Private), Transient: true}
	o.Init = []tree.Item{{Size: e.Type.Size(), Value: e}}
	c.allocate(o)
	return c.temp(o, e.Pos)
}

func (c *Checker) address(place *tree.Expr, t types.Type) *tree.Expr {
	switch place.Op {
	case tree.Deref:
		return retype(place.Args[0], t)
	case tree.Part:
		return c.offset(c.address(place.Args[0], t), place.Args[1], t, place.Pos)
	}
	if place.Object.Class == tree.Auto {
		place.Object.Addressed = true
	}
	return c.node(tree.Address, t, place.Pos, place)
}

func (c *Checker) addressOf(e *tree.Expr, pos source.Pos) *tree.Expr {
	switch {
	case isBad(e) || e.Op == tree.Callee:
		return c.Value(e)
	case e.Op == tree.Lanes:
		return c.Errorf(pos, "address of vector element requested")
	case !isLvalue(e):
		return c.Errorf(pos, "cannot take the address of an rvalue of type %s", e.Type.Value())
	case e.Type.Kind.IsImage() || e.Type.Kind == types.Sampler:
		return c.Errorf(pos, "invalid argument type %s to unary expression", e.Type)
	}
	return c.address(e, c.PointerTo(e.Type, pos))
}

func (c *Checker) deref(p *tree.Expr, pos source.Pos) *tree.Expr {
	switch p = c.Value(p); {
	case isBad(p):
		return p
	case p.Type.Kind != types.Pointer:
		return c.Errorf(pos, "indirection requires pointer operand (%s invalid)", p.Type)
	}
	return c.node(tree.Deref, p.Type.Elem(), pos, p)
}

// Index is base[index].
func (c *Checker) Index(base, index *tree.Expr, pos source.Pos) *tree.Expr {
	if base.Type.IsInteger() && (index.Type.Kind == types.Array || index.Type.Kind == types.Pointer) {
		base, index = index, base
	}
	t := base.Type
	switch index = c.Value(index); {
	case isBad(base, index):
		return c.bad(pos)
	case t.Kind != types.Pointer && t.Kind != types.Array && !t.IsVector():
		return c.Errorf(pos, "subscripted value is not an array, pointer, or vector")
	case !index.Type.IsInteger():
		return c.Errorf(index.Pos, "array subscript is not an integer")
	case t.Kind == types.Pointer:
		return c.deref(c.advance(c.Value(base), index, 1, pos), pos)
	case t.IsVector():
		return c.indexVector(base, index, pos)
	}
	return c.node(tree.Part, t.Elem(), pos, base, c.scale(index, t.Elem().Size(), pos))
}

// warnIfOutside warns of an access at a constant index that its array lacks. An array of one element
// is an old way to leave the length open.
func (c *Checker) warnIfOutside(e *tree.Expr) {
	if e.Op != tree.Part || e.Args[1].Op != tree.Const || c.reach != Live {
		return
	}
	array, offset := e.Args[0].Type, e.Args[1].Int()
	if array.Kind == types.Array && array.Len() > 1 && array.Size() > 0 && offset >= int64(array.Size()) {
		c.Warnf("array-bounds", e.Pos, "array index %d is past the end of the array (which contains %d elements)",
			offset/int64(e.Type.Size()), array.Len())
	}
}

func (c *Checker) indexVector(v, index *tree.Expr, pos source.Pos) *tree.Expr {
	elem, index := v.Type.Elem(), c.narrowed(index)
	if index.Op == tree.Const && index.Bits < uint64(v.Type.Lanes) {
		return c.swizzle(v, elem, index.Bits, pos)
	}
	if !v.IsPlace() || v.Op == tree.Lanes {
		v = c.hold(c.Value(v))
	}
	if whole := root(v); whole.Object != nil && whole.Object.Class == tree.Auto {
		whole.Object.Indexed = true
	}
	return c.node(tree.Part, elem.Inside(v.Type), pos, v, c.scale(index, elem.Size(), pos))
}

// Member is base.name, or with arrow base->name. The name is at pos.
func (c *Checker) Member(base *tree.Expr, name string, arrow bool, pos source.Pos) *tree.Expr {
	if arrow {
		if base = c.Value(base); !isBad(base) && base.Type.Kind != types.Pointer {
			return c.Errorf(pos, "member reference type %s is not a pointer; did you mean to use '.'?", base.Type)
		}
		base = c.deref(base, pos)
	}
	switch t := base.Type; {
	case isBad(base):
		return base
	case t.IsVector():
		return c.components(base, name, pos)
	case t.Kind == types.Pointer && !arrow:
		return c.Errorf(pos, "member reference type %s is a pointer; did you mean to use '->'?", t.Value())
	case !t.Kind.IsRecord():
		return c.Errorf(pos, "member reference base type %s is not a structure or union", t.Value())
	case !t.IsComplete():
		return c.Errorf(pos, "incomplete definition of type %s", t.Value())
	case !base.IsPlace():
		base = c.hold(base)
	}
	t, offset := base.Type, 0
	for {
		i, ok := t.Tag().Index(name)
		if !ok {
			return c.Errorf(pos, "no member named '%s' in %s", name, t.Value())
		}
		field := &t.Tag().Fields[i]
		t, offset = field.Type.Inside(t), offset+field.Offset
		if t.Kind == types.Invalid {
			return c.bad(pos)
		}
		if field.Name != "" {
			return c.node(tree.Part, t, pos, base, c.constant(longType, uint64(offset), pos))
		}
	}
}

// Assign is x = y, or a compound assignment.
func (c *Checker) Assign(op token.Kind, x, y *tree.Expr, pos source.Pos) *tree.Expr {
	if !c.modify(x, pos) {
		return c.bad(pos)
	}
	if op != token.Assign {
		y = c.Binary(op.Operator(), c.old(x), y, pos)
	}
	return c.store(tree.Assign, x, y, pos)
}

// Postfix is x++ or x--.
func (c *Checker) Postfix(op token.Kind, x *tree.Expr, pos source.Pos) *tree.Expr {
	return c.step(op, x, tree.Postfix, pos)
}

func (c *Checker) step(op token.Kind, x *tree.Expr, kind tree.Op, pos source.Pos) *tree.Expr {
	if !c.modify(x, pos) {
		return c.bad(pos)
	}
	binary, verb := token.Add, "increment"
	if op == token.Dec {
		binary, verb = token.Sub, "decrement"
	}
	if !x.Type.IsScalar() && !x.Type.IsVector() {
		return c.Errorf(pos, "cannot %s value of type %s", verb, x.Type.Value())
	}
	one := c.constant(types.Scalar(types.Char), 1, pos) // which has no greater rank than any element
	return c.store(kind, x, c.Binary(binary, c.old(x), one, pos), pos)
}

func (c *Checker) old(place *tree.Expr) *tree.Expr {
	e := c.node(tree.Old, place.Type.Value(), place.Pos)
	e.Flags = tree.FromOld
	return e
}

func (c *Checker) store(kind tree.Op, place, e *tree.Expr, pos source.Pos) *tree.Expr {
	if e = c.implicitly(e, place.Type, assigning); isBad(e) {
		return e
	}
	return c.node(kind, place.Type.Value(), pos, place, e)
}

// modify notes that e is written, or reports why it cannot be.
func (c *Checker) modify(e *tree.Expr, pos source.Pos) bool {
	switch t := e.Type; {
	case isBad(e):
	case !isLvalue(e):
		c.Errorf(pos, "expression is not assignable")
	case t.Kind == types.Array:
		c.Errorf(pos, "array type %s is not assignable", t)
	case t.Quals&types.Const != 0 && e.Op == tree.Var:
		c.Errorf(pos, "cannot assign to variable '%s' with const-qualified type %s", e.Object.Name, t)
	case t.Quals&types.Const != 0 || t.Space == types.Constant:
		c.Errorf(pos, "read-only variable is not assignable")
	case !t.IsComplete() || t.Kind.IsImage() || t.Atomic && !c.Library:
		c.Errorf(pos, "type %s is not assignable", t.Value())
	case e.Op == tree.Lanes && repeatsLane(e):
		c.Errorf(pos, "vector is not assignable (contains duplicate components)")
	default:
		c.warnIfOutside(e)
		if whole := root(e); whole.Object != nil {
			whole.Object.Written = true
		}
		return true
	}
	return false
}
