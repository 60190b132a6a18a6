package check

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// origin is where a pointer points.
type origin struct {
	offset, size, object *ir.Value
}

// These stand in for an object.
const (
	noObject   = -1 // the pointer's is unknown, and it is not checked
	nullObject = -2
)

func (o origin) parts() [3]*ir.Value { return [3]*ir.Value{o.offset, o.size, o.object} }

func (fn *function) startOf(object int, size *ir.Value) origin {
	return origin{fn.Int(ir.I64, 0), size, fn.Int(ir.I64, int64(object))}
}

func (fn *function) unknown() origin {
	return origin{fn.Int(ir.I64, math.MaxInt64/2), fn.Int(ir.I64, math.MaxInt64), fn.Int(ir.I64, noObject)}
}

// originOf computes p's origin where it is needed. The optimiser merges and hoists the copies.
func (fn *function) originOf(p *ir.Value) origin {
	if o, ok := fn.origins[p]; ok {
		return o
	}
	switch p.Op {
	case ir.PtrAdd:
		o := fn.originOf(p.Args[0])
		o.offset = fn.Binary(ir.Add, o.offset, p.Args[1])
		return o
	case ir.ToGeneric:
		return fn.originOf(p.Args[0])
	case ir.Param:
		i := fn.objectOf(p)
		size := fn.Params[fn.params+2+i].Value
		return fn.choose(fn.BinaryInt(ir.LtS, size, 0), fn.unknown(), fn.startOf(i, size))
	case ir.Addr:
		g := p.Aux.(*ir.Variable)
		return fn.fixed(g, Object{Name: g.Name, Space: g.Space, Size: g.Size})
	case ir.Alloca:
		name, _ := p.Aux.(string)
		return fn.fixed(p, Object{Name: name, Space: ir.Private, Size: int(p.Imm)})
	case ir.Const:
		return origin{fn.Const(ir.I64, p.Imm), fn.Int(ir.I64, 0), fn.Int(ir.I64, nullObject)}
	case ir.PrintBuffer, ir.Undef:
		return fn.unknown()
	}
	if fn.origins[p] = fn.derive(p); p.Block != fn.Block {
		defer delete(fn.origins, p)
	}
	return fn.origins[p]
}

func (fn *function) objectOf(param *ir.Value) int {
	return slices.IndexFunc(fn.Objects, func(o Object) bool { return o.Param == int(param.Imm) })
}

// derive covers the pointers whose origin is worth keeping.
func (fn *function) derive(p *ir.Value) origin {
	if p.Op == ir.Select {
		return fn.choose(p.Args[0], fn.originOf(p.Args[1]), fn.originOf(p.Args[2]))
	}
	return fn.search(p)
}

func (fn *function) fixed(key any, o Object) origin {
	if _, ok := fn.known[key]; !ok {
		o.Param = -1
		fn.known[key] = fn.addObject(o)
	}
	return fn.startOf(fn.known[key], fn.Int(ir.I64, int64(o.Size)))
}

func (fn *function) choose(cond *ir.Value, a, b origin) origin {
	return origin{fn.Select(cond, a.offset, b.offset), fn.Select(cond, a.size, b.size), fn.Select(cond, a.object, b.object)}
}

// search finds the object that holds a pointer that came from memory or from an integer. One that
// is just past an object's end belongs to it, unless another starts there.
func (fn *function) search(p *ir.Value) origin {
	address := fn.Emit(ir.Bitcast, ir.I64, p)
	found := fn.choose(fn.BinaryInt(ir.Eq, address, 0), fn.startOf(nullObject, fn.Int(ir.I64, 0)), fn.unknown())
	var candidates []origin
	consider := func(start *ir.Value, o origin) {
		o.offset = fn.Binary(ir.Sub, address, start)
		candidates = append(candidates, o)
	}
	for i, o := range fn.Objects {
		if o.Param >= 0 && o.Space != ir.Local {
			consider(fn.entryWord(i, entryStart), fn.startOf(i, fn.entryWord(i, entrySize)))
		}
	}
	for _, start := range fn.nameable() {
		consider(fn.Emit(ir.Bitcast, ir.I64, start), fn.originOf(start))
	}
	for _, within := range [...]ir.Op{ir.Eq, ir.LtU} {
		for _, o := range candidates {
			found = fn.choose(fn.Binary(ir.And, fn.Binary(within, o.offset, o.size), fn.BinaryInt(ir.Ne, o.size, 0)), o, found)
		}
	}
	return found
}

// nameable gives the objects whose addresses this function can compute.
func (fn *function) nameable() []*ir.Value {
	starts := slices.Clone(fn.escaped)
	for _, g := range fn.module.Variables {
		if g.Space != ir.Local || fn.Func == fn.kernel {
			starts = append(starts, fn.Addr(g))
		}
	}
	for _, p := range fn.Params {
		if p.Space == ir.Local {
			starts = append(starts, p.Value)
		}
	}
	return starts
}

func (fn *function) entryWord(object, field int) *ir.Value {
	return fn.Load(ir.I64, ir.Constant, fn.Offset(fn.table, int64(entryAt(object, field))*wordBytes))
}

// findEscapes lists the allocas whose address is stored, or made an integer, and moves all allocas
// to the front, where any value can name them.
func (fn *function) findEscapes() {
	entry := fn.Entry()
	rest := slices.DeleteFunc(slices.Clone(entry.Values), func(v *ir.Value) bool { return v.Op == ir.Alloca })
	entry.Values = append(slices.DeleteFunc(entry.Values, func(v *ir.Value) bool { return v.Op != ir.Alloca }), rest...)
	for _, b := range fn.Blocks {
		for _, v := range b.Values {
			if v.Op != ir.Store && v.Op != ir.Bitcast {
				continue
			}
			if p := analysis.Root(v.Args[len(v.Args)-1]); p.Op == ir.Alloca && !slices.Contains(fn.escaped, p) {
				fn.escaped = append(fn.escaped, p)
			}
		}
	}
}

func (fn *function) varsOf(phi *ir.Value) [3]ir.Var {
	if _, ok := fn.phis[phi]; !ok {
		fn.phis[phi] = [3]ir.Var{fn.NewVar(ir.I64), fn.NewVar(ir.I64), fn.NewVar(ir.I64)}
	}
	return fn.phis[phi]
}

func (fn *function) passTo(phi, p *ir.Value) {
	for i, v := range fn.originOf(p).parts() {
		fn.Set(fn.varsOf(phi)[i], v)
	}
}

func (fn *function) receive(phi *ir.Value) origin {
	vars := fn.varsOf(phi)
	return origin{fn.Get(vars[0]), fn.Get(vars[1]), fn.Get(vars[2])}
}
