package sema

import (
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Each identifier has one slot for what it means now. A declaration in an inner scope puts what it
// hides on a stack, from which the end of the scope restores it.

type namespace uint8

const (
	ordinary namespace = iota
	tags
)

type binding struct {
	object *tree.Object
	depth  int32
}

// predeclared is the depth of the names that the language supplies, which any declaration may hide.
const predeclared = -1

type symbol struct {
	bindings [2]binding
	linked   []*tree.Object // the variable or the functions that have this name in the whole unit
	family   *family
	searched bool // among the predeclared names
}

type hiding struct {
	sym   token.Sym
	space namespace
	depth int32
	was   binding
}

func (c *Checker) symbol(sym token.Sym) *symbol {
	if int(sym) >= len(c.symbols) {
		c.symbols = append(c.symbols, make([]symbol, c.Table.Len()-len(c.symbols))...)
	}
	s := &c.symbols[sym]
	if !s.searched {
		s.searched = true
		s.bindings[ordinary] = binding{c.predeclare(c.Table.Name(sym)), predeclared}
	}
	return s
}

func (c *Checker) lookup(sym token.Sym) *tree.Object { return c.symbol(sym).bindings[ordinary].object }

// inThisScope returns what the innermost scope declares sym to be, or nil.
func (c *Checker) inThisScope(sym token.Sym, space namespace) *tree.Object {
	if b := c.symbol(sym).bindings[space]; b.depth == c.depth {
		return b.object
	}
	return nil
}

func (c *Checker) bind(sym token.Sym, space namespace, o *tree.Object) {
	if sym == 0 {
		return
	}
	b := &c.symbol(sym).bindings[space]
	if c.depth > 0 {
		c.hidden = append(c.hidden, hiding{sym, space, c.depth, *b})
	}
	*b = binding{o, c.depth}
}

// bindNew is bind for a name that the scope must not have yet.
func (c *Checker) bindNew(sym token.Sym, o *tree.Object) {
	if old := c.inThisScope(sym, ordinary); old != nil {
		c.conflict(o.Pos, old, "redefinition of '%s'")
	}
	c.bind(sym, ordinary, o)
}

func (c *Checker) conflict(pos source.Pos, old *tree.Object, format string) {
	c.Errorf(pos, format, old.Name)
	if old.Class == tree.Function && !old.Defined {
		c.Log.Notef(old.Pos, "previous declaration is here")
	} else {
		c.Log.Notef(old.Pos, "previous definition is here")
	}
}

// Scope identifies an open scope.
type Scope int32

// OpenScope starts a scope.
func (c *Checker) OpenScope() Scope {
	c.depth++
	return Scope(c.depth)
}

// CloseScope ends a scope, and any inside it.
func (c *Checker) CloseScope(s Scope) {
	c.depth = int32(s) - 1
	for n := len(c.hidden); n > 0 && c.hidden[n-1].depth > c.depth; n-- {
		h := c.hidden[n-1]
		c.symbols[h.sym].bindings[h.space] = h.was
		c.hidden = c.hidden[:n-1]
	}
}

// IsDeclared reports whether an identifier names anything here.
func (c *Checker) IsDeclared(sym token.Sym) bool { return c.lookup(sym) != nil }

// TypeName returns the type that an identifier stands for, if it is a typedef.
func (c *Checker) TypeName(sym token.Sym) (types.Type, bool) {
	if o := c.lookup(sym); o != nil && o.Class == tree.Typedef {
		return o.Type, true
	}
	return types.Type{}, false
}

// namesFunction reports whether an identifier is predefined as the name of the function that it is in.
func namesFunction(name string) bool {
	return name == "__func__" || name == "__FUNCTION__" || name == "__PRETTY_FUNCTION__"
}

// Name is an identifier in an expression.
func (c *Checker) Name(sym token.Sym, pos source.Pos) *tree.Expr {
	o, name := c.lookup(sym), c.Table.Name(sym)
	switch {
	case o == nil && c.fn.object != nil && namesFunction(name):
		return c.String(c.fn.object.Name, pos)
	case o == nil && !c.family(sym).exists():
		return c.Errorf(pos, "use of undeclared identifier '%s'", name)
	case o == nil || o.Class == tree.Function:
		e := c.node(tree.Callee, voidType, pos)
		e.Bits = uint64(sym)
		return e
	case o.Class == tree.Typedef:
		return c.Errorf(pos, "unexpected type name '%s': expected expression", name)
	case o.Class == tree.Enumerator:
		return c.again(o.Value, pos)
	case o.Type.Kind == types.Invalid:
		return c.bad(pos)
	}
	return c.variable(o, pos)
}

func (c *Checker) variable(o *tree.Object, pos source.Pos) *tree.Expr {
	e := c.node(tree.Var, o.Type, pos)
	e.Object = o
	if o.Class == tree.Static {
		c.use(o, pos)
	}
	return e
}

// use notes that the current function needs o, for the linker.
func (c *Checker) use(o *tree.Object, pos source.Pos) {
	if body := c.fn.body; c.reach != Unevaluated && c.unit != nil && c.lastUser[o] != body {
		c.lastUser[o] = body
		body.Uses = append(body.Uses, tree.Use{Object: o, Pos: pos})
	}
}

// State is what the parser returns to after a syntax error.
type State struct {
	depth int32
	reach Reach
	block *Block
}

// Save returns the current state.
func (c *Checker) Save() State { return State{c.depth, c.reach, c.fn.block} }

// Restore abandons whatever was begun since a Save.
func (c *Checker) Restore(s State) {
	c.CloseScope(Scope(s.depth + 1))
	c.reach, c.fn.block = s.reach, s.block
	if s.depth == 0 && c.InFunction() {
		c.fn = function{body: c.fn.outside}
	}
}

// predeclare returns the type or the constant that the language calls name, or nil. Each is made
// when a program first mentions it, so that there is no header to read.
func (c *Checker) predeclare(name string) *tree.Object {
	if t, ok := c.predeclaredType(name); ok {
		return &tree.Object{Name: name, Class: tree.Typedef, Type: t}
	}
	if n, ok := predeclaredConstant(name); ok {
		value := c.constant(intType, n, source.NoPos)
		if !strings.HasPrefix(name, "memory_") {
			value.Type = boolType
		}
		return &tree.Object{Name: name, Class: tree.Enumerator, Type: value.Type, Value: value}
	}
	return nil
}

func (c *Checker) predeclaredType(name string) (types.Type, bool) {
	if t, ok := numericType(name); ok {
		return t, true
	}
	if rest, ok := strings.CutPrefix(name, "atomic_"); ok {
		t, ok := numericType(rest)
		if rest == "flag" {
			t, ok = intType, true
		}
		t = types.Vector(t.Kind, t.Count())
		t.Atomic = true
		return t, ok && t.IsNumber() && (t.Size() >= 4 || t.Kind == types.Half)
	}
	switch name {
	case "bool":
		return boolType, true
	case "__int128_t":
		return types.Scalar(types.LongLong), true
	case "__uint128_t":
		return types.Scalar(types.ULongLong), true
	case "cl_mem_fence_flags":
		return named(types.UInt, name), true
	case "memory_order", "memory_scope":
		return named(types.Int, name), true
	}
	for k := types.Sampler; k <= types.Image3D; k++ {
		if k.String() == name {
			return types.Scalar(k), true
		}
	}
	return types.Type{}, false
}

func named(k types.Kind, name string) types.Type { return types.Scalar(k).Named(&name) }

// numericType reads a name such as uint, float4 or size_t.
func numericType(name string) (types.Type, bool) {
	switch name {
	case "size_t", "uintptr_t":
		return named(types.ULong, name), true
	case "ptrdiff_t", "intptr_t":
		return named(types.Long, name), true
	}
	for k := types.Char; k <= types.Double; k++ {
		if suffix, ok := strings.CutPrefix(name, k.String()); ok {
			for lanes, digits := range [...]string{1: "", 2: "2", 3: "3", 4: "4", 8: "8", 16: "16"} {
				if digits == suffix {
					return types.Vector(k, lanes), true
				}
			}
		}
	}
	return types.Type{}, false
}

var predeclaredConstants = [...]struct {
	name  string
	value uint64
}{
	{"false", 0}, {"true", 1},
	{"memory_order_relaxed", 0}, {"memory_order_acquire", 2}, {"memory_order_release", 3},
	{"memory_order_acq_rel", 4}, {"memory_order_seq_cst", 5},
	{"memory_scope_work_item", 0}, {"memory_scope_work_group", 1}, {"memory_scope_device", 2},
	{"memory_scope_all_svm_devices", 3}, {"memory_scope_all_devices", 3}, {"memory_scope_sub_group", 4},
}

func predeclaredConstant(name string) (uint64, bool) {
	for i := range predeclaredConstants {
		if p := &predeclaredConstants[i]; p.name == name {
			return p.value, true
		}
	}
	return 0, false
}
