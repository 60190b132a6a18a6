package sema

import (
	"slices"
	"strings"
	"sync"

	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Call is callee(args).
func (c *Checker) Call(callee *tree.Expr, args []*tree.Expr) *tree.Expr {
	pos := callee.Pos
	for i, a := range args {
		args[i] = c.Value(a)
	}
	if isBad(callee) || isBad(args...) {
		return c.bad(pos)
	}
	if callee.Op != tree.Callee {
		return c.Errorf(pos, "called object type %s is not a function or function pointer", callee.Type)
	}
	sym := token.Sym(callee.Bits)
	f := c.family(sym)
	var declared []*tree.Object
	if c.lookup(sym) != nil {
		declared = c.symbol(sym).linked
	}
	if f.special != nil && declared == nil {
		if f.arity >= 0 && len(args) != f.arity {
			return c.wrongCount(f.arity, len(args), pos)
		}
		return f.special(c, args, pos)
	}
	o := c.resolve(declared, f, args, pos)
	if o == nil {
		return c.bad(pos)
	}
	return c.call(o, args, pos)
}

// library calls a built-in function, whatever the program has declared by that name.
func (c *Checker) library(name string, pos source.Pos, args ...*tree.Expr) *tree.Expr {
	o := c.resolve(nil, c.family(c.Table.Intern(name)), args, pos)
	if o == nil {
		return c.bad(pos)
	}
	return c.call(o, args, pos)
}

func (c *Checker) wrongCount(want, have int, pos source.Pos) *tree.Expr {
	amount := "few"
	if have > want {
		amount = "many"
	}
	return c.Errorf(pos, "too %s arguments to function call, expected %d, have %d", amount, want, have)
}

func (c *Checker) call(o *tree.Object, args []*tree.Expr, pos source.Pos) *tree.Expr {
	params, result := o.Type.Params(), o.Type.Elem().Value()
	if len(args) != len(params) {
		e := c.wrongCount(len(params), len(args), pos)
		c.Log.Notef(o.Pos, "'%s' declared here", o.Name)
		return e
	}
	for i, a := range args {
		if args[i] = c.implicitly(a, params[i], passing); params[i].IsAggregate() {
			c.reserve(params[i].Size(), pos)
		}
	}
	switch {
	case isBad(args...) || result.Kind == types.Invalid:
		return c.bad(pos)
	case result.IsAggregate() && !result.IsComplete():
		return c.Errorf(pos, "calling '%s' with incomplete return type %s", o.Name, result)
	case result.IsAggregate():
		c.reserve(result.Size(), pos)
	}
	if o.Builtin == nil {
		c.use(o, pos)
	} else if folded := c.foldCall(o, args, pos); folded != nil {
		return folded
	}
	e := c.node(tree.Call, result, pos, args...)
	e.Object = o
	return e
}

// A family is what the language supplies under one name.
type family struct {
	name      string
	overloads []builtin.Overload
	objects   []*tree.Object // for the overloads that have been chosen
	special   special
	arity     int // of special, or -1 for any
}

func (f *family) exists() bool { return f.special != nil || len(f.overloads) > 0 }

func newFamily(name string) *family {
	f := &family{name: name}
	if f.special, f.arity = specialFunction(name); f.special == nil {
		f.overloads = overloads(name)
	}
	return f
}

// listed holds the overloads of each built-in that any unit has called.
var listed sync.Map

func overloads(name string) []builtin.Overload {
	if known, ok := listed.Load(name); ok {
		return known.([]builtin.Overload)
	}
	name = strings.Clone(name) // or it would keep its whole source alive
	list := builtin.Overloads(name)
	if len(list) > 0 {
		listed.Store(name, list)
	}
	return list
}

// IsBuiltin reports whether the language supplies a function of that name.
func IsBuiltin(name string) bool { return newFamily(name).exists() }

func (c *Checker) family(sym token.Sym) *family {
	s := c.symbol(sym)
	if s.family == nil {
		s.family = newFamily(c.Table.Name(sym))
	}
	return s.family
}

func (f *family) object(i int) *tree.Object {
	at := slices.IndexFunc(f.objects, func(o *tree.Object) bool { return o.Builtin == &f.overloads[i] })
	if at < 0 {
		at, f.objects = len(f.objects), append(f.objects, builtinObject(&f.overloads[i]))
	}
	return f.objects[at]
}

func builtinObject(o *builtin.Overload) *tree.Object {
	params := make([]types.Type, len(o.Params))
	for i, p := range o.Params {
		params[i] = fromBuiltin(p)
	}
	t := types.FunctionOf(fromBuiltin(o.Result), params, false)
	return &tree.Object{Name: o.Name, Class: tree.Function, Type: t, Body: &tree.Body{Builtin: o}}
}

// FindBuiltin declares the built-in that has exactly those parameters, or returns nil.
func FindBuiltin(name string, params []types.Type) *tree.Object {
	all := overloads(name)
	for i := range all {
		if o := builtinObject(&all[i]); types.Same(o.Type, types.FunctionOf(o.Type.Elem(), params, false)) {
			return o
		}
	}
	return nil
}

// redeclaredBuiltin finds the built-in of which o is just a prototype, or returns nil.
func (c *Checker) redeclaredBuiltin(o *tree.Object) *builtin.Overload {
	f := c.family(c.Table.Lookup(o.Name))
	for i := range f.overloads {
		if types.Same(builtinObject(&f.overloads[i]).Type, o.Type) {
			return &f.overloads[i]
		}
	}
	return nil
}

func fromBuiltin(b builtin.Type) types.Type {
	if b.Flags&builtin.Pointer != 0 {
		return types.PointerTo(pointee(b))
	}
	kind := types.Kind(b.Kind-builtin.Void) + types.Void
	switch {
	case b.Kind == builtin.Event:
		kind = types.Event
	case b.Kind == builtin.Sampler:
		kind = types.Sampler
	case b.Kind >= builtin.Image1D:
		kind = types.Kind(b.Kind-builtin.Image1D) + types.Image1D
	}
	t := types.Vector(kind, int(b.Lanes))
	t.Access = types.Access(b.Flags & (builtin.Readable | builtin.Writable) / builtin.Readable)
	return t
}

func pointee(b builtin.Type) types.Type {
	t := fromBuiltin(builtin.Type{Kind: b.Kind, Lanes: b.Lanes}).In(types.SpaceOf(b.Space))
	t.Atomic = b.Flags&builtin.Atomic != 0
	if b.Flags&builtin.Const != 0 {
		t.Quals |= types.Const
	}
	if b.Flags&builtin.Volatile != 0 {
		t.Quals |= types.Volatile
	}
	return t
}

func (c *Checker) printf(args []*tree.Expr, pos source.Pos) *tree.Expr {
	if len(args) == 0 {
		return c.wrongCount(1, 0, pos)
	}
	if t := args[0].Type; t.Kind != types.Pointer || t.Elem().Size() != 1 {
		return c.Errorf(args[0].Pos, "format argument of type %s is not a string", t)
	}
	kinds := make([]builtin.Type, len(args))
	for i, a := range args {
		args[i] = c.narrowed(a)
		t := args[i].Type
		if t.Kind == types.Pointer {
			t = t.Elem()
			kinds[i].Flags, kinds[i].Space = builtin.Pointer, t.Space.IR()
		} else if !t.Kind.IsArithmetic() {
			return c.Errorf(a.Pos, "cannot pass expression of type %s to printf", t)
		}
		if kinds[i].Lanes = 1; t.Kind.IsArithmetic() {
			kinds[i].Kind, kinds[i].Lanes = builtin.Kind(t.Kind-types.Void), uint8(t.Count())
		}
	}
	format := ""
	if o, at := staticAddress(args[0]); o != nil && o.Type.Space == types.Constant && 0 <= at && at < int64(len(o.Data)) {
		format = string(o.Data[at:])
	}
	overload, warnings := builtin.Printf(format, kinds)
	for _, w := range warnings {
		c.Warnf("format", args[0].Pos, "%s", w)
	}
	o := builtinObject(&overload)
	for i, a := range args {
		args[i] = c.Cast(o.Type.Params()[i], a, a.Pos)
	}
	return c.call(o, args, pos)
}
