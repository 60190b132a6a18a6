package sema

import (
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Storage is a storage class.
type Storage uint8

// The storage classes.
const (
	NoStorage Storage = iota
	Typedef
	Extern
	Static
)

// Attributes are what attributes and function specifiers say.
type Attributes struct {
	tree.Attributes
	Align              int
	Packed             bool
	Pack               int // the limit on members' alignment from #pragma pack, or 0
	Unroll             int
	Lanes, VectorBytes int // that make a vector of the base type
}

// Decl is one declarator with its specifiers.
type Decl struct {
	Name    token.Sym // 0 if it has none
	Pos     source.Pos
	Type    types.Type
	Storage Storage
	Params  []Decl // of a function
	Attributes
}

// Parameter adjusts the type of a parameter, and declares it in the prototype's scope.
func (c *Checker) Parameter(d *Decl) {
	switch t := d.Type; {
	case d.Storage != NoStorage:
		c.Errorf(d.Pos, "invalid storage class specifier in function declarator")
	case t.Kind == types.Array:
		d.Type = c.PointerTo(t.Elem(), d.Pos)
	case t.Kind == types.Function:
		d.Type = c.PointerTo(t, d.Pos)
	case t.Kind == types.Void:
		d.Type = c.noType(d.Pos, "argument may not have 'void' type")
	case t.Space > types.Private && !t.Kind.IsImage():
		c.Errorf(d.Pos, "parameter may not be qualified with an address space")
	}
	d.Type.Space = types.Private
	if d.Name != 0 {
		c.bindNew(d.Name, &tree.Object{Name: c.Table.Name(d.Name), Pos: d.Pos, Type: d.Type})
	}
}

// Declare declares a typedef, a function or a variable. For a variable it returns the object, which
// must then go to Initialize.
func (c *Checker) Declare(d *Decl, initialized bool) *tree.Object {
	if d.Type.Kind != types.Function && (d.Kernel || d.Inline) && d.Type.Kind != types.Invalid {
		c.Errorf(d.Pos, "'kernel' and 'inline' can only appear on functions")
	}
	switch {
	case d.Storage == Typedef:
		c.declareTypedef(d)
	case d.Type.Kind == types.Function:
		c.declareFunction(d)
	default:
		return c.declareVariable(d, initialized)
	}
	if initialized {
		c.Errorf(d.Pos, "illegal initializer (only variables can be initialized)")
	}
	return nil
}

func (c *Checker) declareTypedef(d *Decl) {
	o := &tree.Object{Name: c.Table.Name(d.Name), Pos: d.Pos, Class: tree.Typedef}
	o.Type = d.Type.Named(&o.Name)
	if d.Align != 0 {
		o.Type = o.Type.Aligned(d.Align)
	}
	if tag := d.Type.Tag(); tag != nil && tag.Typedef == "" {
		tag.Typedef = o.Name
	}
	switch old := c.inThisScope(d.Name, ordinary); {
	case old == nil || old.Class != tree.Typedef:
		c.bindNew(d.Name, o)
	case !types.Same(old.Type, o.Type):
		c.conflict(d.Pos, old, "typedef redefinition of '%s' with a different type")
	}
}

func (c *Checker) declareVariable(d *Decl, initialized bool) *tree.Object {
	o := &tree.Object{Name: c.Table.Name(d.Name), Pos: d.Pos, Class: tree.Static, Unit: c.unit, Align: d.Align}
	o.Type = d.Type.In(c.spaceOf(d))
	o.Defined = d.Storage != Extern || initialized
	if o.Type.Space == types.Private {
		o.Class = tree.Auto
	}
	switch {
	case d.Type.Kind == types.Invalid:
	case o.Type.Space == types.Local && initialized:
		o.Type = c.noType(d.Pos, "'__local' variable cannot have an initializer")
	case o.Type.Space == types.Constant && o.Defined && !initialized:
		c.Errorf(d.Pos, "variable in constant address space must be initialized")
	case d.Type.Kind.IsImage():
		o.Type = c.noType(d.Pos, "type %s can only be used as a function parameter in OpenCL", d.Type)
	case o.Defined && !d.Type.IsComplete() && (d.Type.Kind != types.Array || !initialized):
		o.Type = c.noType(d.Pos, "variable has incomplete type %s", d.Type)
	}
	if c.depth > 0 && d.Storage != Extern || o.Type.Kind == types.Invalid {
		c.bindNew(d.Name, o)
		return o
	}
	return c.linkVariable(d, o, initialized)
}

// spaceOf returns the address space of a variable, and reports one that it may not have.
func (c *Checker) spaceOf(d *Decl) types.Space {
	space := d.Type.Space
	lasting := c.depth == 0 || d.Storage != NoStorage
	switch {
	case d.Type.Kind == types.Invalid:
	case space == types.Constant, lasting && d.Type.Kind == types.Sampler:
		return types.Constant
	case lasting && c.GlobalVariables && (space == types.NoSpace || space == types.Global):
		return types.Global
	case lasting && c.GlobalVariables:
		c.Errorf(d.Pos, "program scope variable must reside in global or constant address space")
	case lasting && c.depth > 0 && d.Storage == Static:
		c.Errorf(d.Pos, "variables in function scope cannot be declared static")
	case lasting:
		c.Errorf(d.Pos, "program scope variable must reside in constant address space")
	case space == types.Global || space == types.Generic:
		c.Errorf(d.Pos, "function scope variable cannot be declared in %s address space", space.IR())
	case space == types.Local && !c.fn.body.Kernel && !c.Library:
		c.Errorf(d.Pos, "non-kernel function variable cannot be declared in local address space")
	case space == types.Local:
		return space
	}
	if lasting {
		return types.Global
	}
	return types.Private
}

// linkVariable merges a variable with its earlier declarations in the unit.
func (c *Checker) linkVariable(d *Decl, o *tree.Object, initialized bool) *tree.Object {
	s := c.symbol(d.Name)
	if len(s.linked) == 0 {
		o.External = d.Storage != Static
		s.linked = append(s.linked, o)
		c.unit.Objects = append(c.unit.Objects, o)
		c.bindNew(d.Name, o)
		return o
	}
	switch old := s.linked[0]; {
	case old.Class == tree.Function:
		c.conflict(d.Pos, old, "redefinition of '%s' as different kind of symbol")
	case !types.Same(old.Type, o.Type) || old.Type.Space != o.Type.Space:
		c.conflict(d.Pos, old, "redefinition of '%s' with a different type")
	case initialized && old.Init != nil:
		c.conflict(d.Pos, old, "redefinition of '%s'")
	default:
		if !old.Type.IsComplete() {
			old.Type = o.Type
		}
		old.Defined, old.Align = old.Defined || o.Defined, max(old.Align, o.Align)
		o = old
	}
	c.bind(d.Name, ordinary, o)
	return o
}

// Initialize ends the declaration of a variable. Its initialiser may be nil.
func (c *Checker) Initialize(o *tree.Object, init *Initializer) {
	if o.Type.Kind == types.Invalid {
		return
	}
	if init != nil {
		c.initialize(o, init)
	}
	if o.Class == tree.Auto {
		c.allocate(o)
		c.emit(tree.Stmt{Action: tree.Declare, Pos: o.Pos, X: c.temp(o, o.Pos)})
		return
	}
	o.Align = max(o.Align, o.Type.Align())
	if init != nil {
		c.layOut(o)
		o.Init = []tree.Item{}
	}
	if o.Defined && o.Type.Space != types.Local {
		c.reserveStatic(o.Type.Size()-len(o.Data), o.Pos)
	}
}

// allocate makes room for an Auto in the current function.
func (c *Checker) allocate(o *tree.Object) {
	o.Index, o.Align = c.fn.body.NumAutos, max(o.Align, o.Type.Align())
	c.fn.body.NumAutos++
	if o.Type.IsAggregate() {
		c.reserve(o.Type.Size(), o.Pos)
	}
}

func (c *Checker) reserve(bytes int, pos source.Pos) {
	if c.reach == Unevaluated {
		return
	}
	if c.fn.body.AutoBytes += bytes; c.fn.body.AutoBytes > MaxPrivateBytes {
		c.Log.Fatalf(pos, "function needs more private memory than the limit of %d MiB", MaxPrivateBytes>>20)
	}
}

func (c *Checker) reserveStatic(bytes int, pos source.Pos) bool {
	if c.staticBytes += bytes; c.staticBytes > MaxStaticBytes && !c.Library {
		c.Log.Fatalf(pos, "program's variables are larger than the limit of %d MiB", MaxStaticBytes>>20)
		return false
	}
	return true
}
