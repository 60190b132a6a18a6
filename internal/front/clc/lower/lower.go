// Package lower turns the checked tree of one kernel, and all that it reaches, into IR.
//
// A scalar or a vector whose address is never taken is an ir.Var. Everything else is in memory, and
// the value of a struct is the place that holds it. A function takes a struct as a pointer to a copy
// that is its own, and returns one through a pointer that is its first parameter. An aggregate that
// is only read, be it a table of constants or a kernel's argument, stays in constant memory.
package lower

import (
	"strconv"
	"sync"

	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Program is what the kernels of a linked program share. Its methods may run concurrently.
type Program struct {
	// Definitions gives the object that a declaration stands for, where that is in another unit.
	Definitions map[*tree.Object]*tree.Object
	// Bases has what is added to each unit's positions, to keep them apart.
	Bases map[*tree.Unit]source.Pos
	// Library returns the definition of a built-in that is not an intrinsic.
	Library func(*builtin.Overload) *tree.Object

	mu        sync.Mutex
	variables map[*tree.Object]*ir.Variable
	names     names
}

// Definition returns the object that o declares.
func (p *Program) Definition(o *tree.Object) *tree.Object {
	if o.Defined || p.Definitions[o] == nil {
		return o
	}
	return p.Definitions[o]
}

// names makes names unique, for the text form of the IR.
type names map[string]int

func (n names) unique(name string) string {
	if n[name]++; n[name] > 1 {
		return name + "." + strconv.Itoa(n[name])
	}
	return name
}

// Variable returns the one ir.Variable of a Static, or of an Auto's constant Data.
func (p *Program) Variable(o *tree.Object) *ir.Variable {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.variables == nil {
		p.variables, p.names = map[*tree.Object]*ir.Variable{}, names{}
	}
	var fresh []*tree.Object
	find := func(o *tree.Object) *ir.Variable {
		if o = p.Definition(o); p.variables[o] == nil {
			v := &ir.Variable{Name: p.names.unique(o.Name), Space: ir.Constant, Size: max(1, o.Type.Size()), Align: o.Align, Data: o.Data}
			if o.Class == tree.Static {
				v.Space = o.Type.Space.IR()
			}
			p.variables[o], fresh = v, append(fresh, o)
		}
		return p.variables[o]
	}
	v := find(o)
	for i := 0; i < len(fresh); i++ {
		holder := p.variables[fresh[i]]
		for _, r := range fresh[i].Relocs {
			holder.Relocs = append(holder.Relocs, ir.Reloc{Offset: r.Offset, Target: find(r.Target), Addend: r.Addend})
		}
	}
	return v
}

// module is the state of one lowering.
type module struct {
	*Program
	*ir.Module
	funcs     map[*tree.Object]*ir.Func
	builtins  map[*tree.Object]*tree.Object
	unreached map[*ir.Func]*tree.Object // called, but not yet from code that can run
	listed    map[*ir.Variable]bool
	funcNames names
}

// Kernel returns a new module for a kernel.
func (p *Program) Kernel(kernel *tree.Object) *ir.Module { return p.module(kernel, true) }

// Builtin returns a new module whose first function is a built-in.
func (p *Program) Builtin(o *tree.Object) *ir.Module {
	if !o.Builtin.IsIntrinsic() {
		return p.module(p.Library(o.Builtin), false)
	}
	f := newFunc(o.Name, o)
	args := make([]*ir.Value, len(o.Builtin.Params))
	for i, param := range o.Builtin.Params {
		args[i] = f.AddParam("", param.IR())
	}
	b := ir.NewBuilder(f.Entry())
	results := []*ir.Value{o.Builtin.Emit(b, args)}
	b.Block.ReturnWith(results[:len(f.Results)]...)
	return &ir.Module{Funcs: []*ir.Func{f}}
}

func newFunc(name string, o *tree.Object) *ir.Func {
	if t := o.Type.Elem().IR(); t != ir.Void {
		return ir.NewFunc(name, t)
	}
	return ir.NewFunc(name)
}

// module lowers a function and all that it reaches.
func (p *Program) module(first *tree.Object, isKernel bool) *ir.Module {
	m := &module{
		Program: p, Module: &ir.Module{}, funcNames: names{}, listed: map[*ir.Variable]bool{},
		funcs: map[*tree.Object]*ir.Func{}, builtins: map[*tree.Object]*tree.Object{}, unreached: map[*ir.Func]*tree.Object{},
	}
	m.Funcs = append(m.Funcs, newFunc(m.funcNames.unique(first.Name), first))
	for objects, i := []*tree.Object{first}, 0; i < len(objects); i++ {
		m.define(m.Funcs[i], objects[i], isKernel && i == 0)
		objects = m.collect(m.Funcs[i], objects)
	}
	for i := 0; i < len(m.Variables); i++ {
		for _, r := range m.Variables[i].Relocs {
			m.list(r.Target)
		}
	}
	return m.Module
}

// collect adds what f refers to. It appends the definitions of new functions to objects.
func (m *module) collect(f *ir.Func, objects []*tree.Object) []*tree.Object {
	listAll := func(args []*ir.Value) {
		for _, a := range args {
			if a.Op == ir.Addr {
				m.list(a.Aux.(*ir.Variable))
			}
		}
	}
	for _, b := range f.Blocks {
		listAll(b.Args)
		for _, v := range b.Values {
			if listAll(v.Args); v.Op != ir.Call {
				continue
			}
			if callee := v.Aux.(*ir.Func); m.unreached[callee] != nil {
				m.Funcs, objects = append(m.Funcs, callee), append(objects, m.unreached[callee])
				delete(m.unreached, callee)
			}
		}
	}
	return objects
}

func (m *module) list(v *ir.Variable) {
	if !m.listed[v] {
		m.listed[v], m.Variables = true, append(m.Variables, v)
	}
}

// callee returns the function for o, whose body is lowered later if it is needed.
func (m *module) callee(o *tree.Object) *ir.Func {
	if !o.Defined {
		if m.builtins[o] == nil {
			m.builtins[o] = m.Library(o.Builtin)
		}
		o = m.builtins[o]
	}
	if m.funcs[o] == nil {
		f := newFunc(m.funcNames.unique(o.Name), o)
		m.funcs[o], m.unreached[f] = f, o
	}
	return m.funcs[o]
}
