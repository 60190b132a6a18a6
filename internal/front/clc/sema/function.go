package sema

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
)

func (c *Checker) newFunction(d *Decl) *tree.Object {
	return &tree.Object{
		Name: c.Table.Name(d.Name), Pos: d.Pos, Class: tree.Function, Type: d.Type, Unit: c.unit,
		External: d.Storage != Static, Body: &tree.Body{Attributes: d.Attributes.Attributes},
	}
}

// declareFunction returns the function that d declares, which is in no scope if d is wrong.
func (c *Checker) declareFunction(d *Decl) *tree.Object {
	o := c.newFunction(d)
	if c.Library {
		return o
	}
	if d.Type.Variadic() {
		if o.Name != "printf" {
			c.Errorf(d.Pos, "invalid prototype, variadic arguments are not allowed in OpenCL")
		}
		return o
	}
	if d.Kernel {
		c.checkKernel(d)
	}
	if old := c.inThisScope(d.Name, ordinary); old != nil && old.Class != tree.Function {
		c.conflict(d.Pos, old, "redefinition of '%s' as different kind of symbol")
		return o
	}
	s := c.symbol(d.Name)
	for _, old := range s.linked {
		switch {
		case types.Same(old.Type, d.Type):
			merge(&old.Attributes, &o.Attributes)
			old.External = old.External && o.External
			c.bind(d.Name, ordinary, old)
			return old
		case old.Class != tree.Function, !old.Overloadable && !o.Overloadable, old.Kernel || o.Kernel,
			slices.EqualFunc(old.Type.Params(), d.Type.Params(), types.Same):
			c.conflict(d.Pos, old, "conflicting types for '%s'")
			return o
		}
	}
	if len(s.linked) == MaxOverloads {
		c.Log.Fatalf(d.Pos, "'%s' has more overloads than the limit of %d", o.Name, MaxOverloads)
	}
	s.linked = append(s.linked, o)
	c.unit.Objects = append(c.unit.Objects, o)
	c.bind(d.Name, ordinary, o)
	return o
}

func merge(into, from *tree.Attributes) {
	into.Kernel, into.Inline = into.Kernel || from.Kernel, into.Inline || from.Inline
	into.Overloadable, into.Inlining = into.Overloadable || from.Overloadable, max(into.Inlining, from.Inlining)
	into.RequiredSize, into.SizeHint = cmp.Or(from.RequiredSize, into.RequiredSize), cmp.Or(from.SizeHint, into.SizeHint)
	into.TypeHint, into.SubGroupSize = cmp.Or(from.TypeHint, into.TypeHint), cmp.Or(from.SubGroupSize, into.SubGroupSize)
}

func (c *Checker) checkKernel(d *Decl) {
	if result := d.Type.Elem().Kind; result != types.Void && result != types.Invalid {
		c.Errorf(d.Pos, "kernel must have void return type")
	}
	if d.Storage == Static {
		c.Errorf(d.Pos, "kernel functions cannot be declared static")
	}
	for i := range d.Params {
		switch p := &d.Params[i]; {
		case p.Type.Kind == types.Bool || p.Type.Kind == types.Event:
			c.Errorf(p.Pos, "%s cannot be used as the type of a kernel parameter", p.Type.Value())
		case p.Type.Kind != types.Pointer:
		case p.Type.Elem().Space == types.Private || p.Type.Elem().Space == types.Generic:
			c.Errorf(p.Pos, "pointer arguments to kernel functions must reside in '__global', '__constant' or '__local' address space")
		case p.Type.Elem().Kind == types.Pointer && c.Version < 200:
			c.Errorf(p.Pos, "kernel parameter cannot be declared as a pointer to a pointer")
		}
	}
}

// BeginFunction starts a definition, and opens the scope of its parameters and body.
func (c *Checker) BeginFunction(d *Decl) {
	if d.Storage == Typedef {
		c.Errorf(d.Pos, "function definition declared 'typedef'")
	}
	o := c.declareFunction(d)
	if o.Defined {
		c.conflict(d.Pos, o, "redefinition of '%s'")
		o = c.newFunction(d)
	}
	o.Defined, o.Pos, o.Type = true, d.Pos, d.Type
	if result := d.Type.Elem(); result.IsAggregate() && !result.IsComplete() {
		c.Errorf(d.Pos, "incomplete result type %s in function definition", result)
	}
	c.fn = function{object: o, body: o.Body, stmts: c.fn.stmts[:0], outside: c.fn.body}
	c.fn.scope = c.OpenScope()
	o.Params = make([]*tree.Object, len(d.Params))
	for i := range d.Params {
		p := &d.Params[i]
		if !p.Type.IsComplete() {
			p.Type = c.noType(p.Pos, "variable has incomplete type %s", p.Type)
		}
		o.Params[i] = &tree.Object{Name: c.Table.Name(p.Name), Pos: p.Pos, Type: p.Type, Align: p.Align}
		c.allocate(o.Params[i])
		c.bind(p.Name, ordinary, o.Params[i])
	}
}
