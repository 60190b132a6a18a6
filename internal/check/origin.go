package check

import (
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
	noObject   = -1 - iota // the pointer is in none that the launch knows of
	nullObject             // it is null, or nearly
	allocation             // it is in one of the context's that is no argument
)

func (o origin) parts() [3]*ir.Value { return [3]*ir.Value{o.offset, o.size, o.object} }

func (fn *function) startOf(object int, size *ir.Value) origin {
	return origin{fn.Int(ir.I64, 0), size, fn.Int(ir.I64, int64(object))}
}

func choose(b *ir.Builder, cond *ir.Value, x, y origin) origin {
	return origin{b.Select(cond, x.offset, y.offset), b.Select(cond, x.size, y.size), b.Select(cond, x.object, y.object)}
}

// isTrusted reports whether only the built-in library has a pointer, and keeps inside its memory by itself.
// Texels are looked up all the same where they may race.
func (in *instrumenter) isTrusted(p *ir.Value) bool {
	return p.Op == ir.PrintBuffer || p.Op == ir.Load && p.Flags&ir.Texels != 0 && in.mode&Races == 0
}

// parent gives the pointer that p is some way from, in the same object, or nil.
func parent(p *ir.Value) *ir.Value {
	switch {
	case p.Op == ir.PtrAdd && p.Args[0].IsInt(0): // the offset is an address
		return nil
	case analysis.IsDerived(p):
		return p.Args[0]
	case p.Op == ir.Bitcast:
		const maxDepth = 6 // operations between the two casts
		return castFrom(p.Args[0], maxDepth)
	}
	return nil
}

// castFrom gives the pointer whose address the integer x is, moved by what cannot be another address.
func castFrom(x *ir.Value, depth int) *ir.Value {
	switch {
	case x.Op == ir.Bitcast && x.Args[0].Type == ir.Ptr && !x.Args[0].IsInt(0):
		return x.Args[0]
	case depth == 0:
	case x.Op == ir.Add && isIndex(x.Args[0], depth):
		return castFrom(x.Args[1], depth-1)
	case x.Op == ir.Add, x.Op == ir.Sub, x.Op == ir.And, x.Op == ir.Or:
		if isIndex(x.Args[1], depth) {
			return castFrom(x.Args[0], depth-1)
		}
	}
	return nil
}

func isIndex(x *ir.Value, depth int) bool {
	switch x.Op {
	case ir.Const:
		return -maxDistance < x.Int() && x.Int() < maxDistance
	case ir.Add, ir.Sub, ir.Mul, ir.Shl:
		joinsHalves := x.Op == ir.Shl && x.Args[1].IsInt(32)
		return depth > 0 && !joinsHalves && isIndex(x.Args[0], depth-1) && isIndex(x.Args[1], depth-1)
	}
	return x.IsExt() || x.Op.IsQuery()
}

// trace notes that the origin of p is needed, if p is a pointer, and so those of the pointers behind it.
func (fn *function) trace(p *ir.Value) {
	for work := []*ir.Value{p}; len(work) > 0; {
		p, work = work[len(work)-1], work[:len(work)-1]
		if p.Type != ir.Ptr || fn.traced[p] {
			continue
		}
		fn.traced[p] = true
		switch from := parent(p); {
		case from != nil:
			work = append(work, from)
		case fn.knowsObject(p), p.Op == ir.Result:
		case p.Op == ir.Phi || p.Op == ir.Select:
			work = append(work, p.Args...)
		case p.Op == ir.Const && p.Imm != 0:
			fn.searches, fn.constants = true, append(fn.constants, p)
		case !p.Op.IsLeaf() && p.Op != ir.Alloca && !fn.isTrusted(p):
			fn.searches = true
		}
	}
}

// knowsObject reports whether p, which may have come from anywhere, is in one object that the function can find.
func (fn *function) knowsObject(p *ir.Value) bool {
	isPassed := p.Op == ir.Param && fn.Func != fn.kernel
	if isJoin := p.Op == ir.Phi || p.Op == ir.Select; !isPassed && !isJoin && p.Op != ir.Load {
		return false
	}
	i, ok := fn.pointeeOf(fn.Func, p).only()
	return ok && (fn.Objects[i].Space == ir.Global || fn.Objects[i].Space == ir.Constant)
}

// carriesOrigin reports whether the origin of p is needed, and must be computed beside p.
func (fn *function) carriesOrigin(p *ir.Value) bool { return fn.traced[p] && !fn.knowsObject(p) }

func (fn *function) extentOf(object int) extent {
	fn.reads = true
	switch o := fn.Objects[object]; {
	case o.Variable != nil:
		return extent{fn.Emit(ir.Bitcast, ir.I64, fn.Addr(o.Variable)), fn.Int(ir.I64, int64(o.Size))}
	case fn.Func == fn.kernel:
		p := fn.Params[o.Param].Value
		at := fn.originOf(p)
		return extent{fn.Binary(ir.Sub, fn.Emit(ir.Bitcast, ir.I64, p), at.offset), at.size}
	}
	// Once, at the start, where every test can share it.
	b := fn.entry
	return extent{wordOf(b, ir.I64, fn.table, entryAt(object, entryStart)), wordOf(b, ir.I64, fn.table, entryAt(object, entrySize))}
}

// originOf gives that of a pointer that has been traced.
func (fn *function) originOf(p *ir.Value) origin {
	if o, ok := fn.origins[p]; ok {
		return o
	}
	switch {
	case fn.knowsObject(p):
		i, _ := fn.pointeeOf(fn.Func, p).only()
		e := fn.extentOf(i)
		return origin{fn.Binary(ir.Sub, fn.Emit(ir.Bitcast, ir.I64, p), e.start), e.size, fn.Int(ir.I64, int64(i))}
	case p.Op == ir.Param:
		i := fn.objectOf(p)
		extent := fn.Params[fn.params+ExtentParams+2*i:]
		o := fn.startOf(i, extent[1].Value)
		if atStart := fn.Spec != nil && fn.Spec.Args != nil && fn.Spec.Args[p.Imm].AtStart; !atStart {
			o.offset = extent[0].Value
		}
		return o
	case p.Op == ir.Addr, p.Op == ir.Alloca:
		i := fn.objectOf(p)
		return fn.startOf(i, fn.Int(ir.I64, int64(fn.Objects[i].Size)))
	}
	return fn.startOf(nullObject, fn.Int(ir.I64, 0))
}

// derive works out the origin of a pointer that has just been computed.
func (fn *function) derive(p *ir.Value) origin {
	switch from := parent(p); {
	case from != nil:
		o := fn.originOf(from)
		switch p.Op {
		case ir.PtrAdd:
			o.offset = fn.Binary(ir.Add, o.offset, p.Args[1])
		case ir.Bitcast:
			o.offset = fn.Binary(ir.Add, o.offset, fn.Binary(ir.Sub, p.Args[0], fn.Emit(ir.Bitcast, ir.I64, from)))
		}
		return o
	case p.Op == ir.Select:
		return choose(fn.Builder, p.Args[0], fn.originOf(p.Args[1]), fn.originOf(p.Args[2]))
	case p.Op == ir.Result:
		return fn.originOfResult(p)
	case fn.isTrusted(p):
		return origin{fn.Int(ir.I64, HostBytes/2), fn.Int(ir.I64, HostBytes), fn.Int(ir.I64, noObject)}
	}
	return fn.search(p)
}

// objectOf numbers the object of a kernel's parameter, a variable or an alloca.
func (in *instrumenter) objectOf(p *ir.Value) int {
	switch p.Op {
	case ir.Param:
		return slices.IndexFunc(in.Objects, func(o Object) bool { return o.Param == int(p.Imm) })
	case ir.Addr:
		return in.objectOfVariable(p.Aux.(*ir.Variable))
	}
	return in.number(p, objectOfAlloca(p))
}

func (in *instrumenter) objectOfVariable(g *ir.Variable) int {
	return in.number(g, Object{Name: g.Name, Space: g.Space, Variable: g, Size: g.Size})
}

func objectOfAlloca(p *ir.Value) Object {
	name, _ := p.Aux.(string)
	return Object{Name: name, Space: ir.Private, Size: int(p.Imm)}
}

func (in *instrumenter) number(key any, o Object) int {
	if _, ok := in.known[key]; !ok {
		o.Param, o.Granule = -1, maxGranule
		in.known[key], in.Objects = len(in.Objects), append(in.Objects, o)
	}
	return in.known[key]
}

func (fn *function) varsOf(phi *ir.Value) [3]ir.Var {
	if _, ok := fn.phis[phi]; !ok {
		fn.phis[phi] = [3]ir.Var{fn.NewVar(ir.I64), fn.NewVar(ir.I64), fn.NewVar(ir.I64)}
	}
	return fn.phis[phi]
}

// send passes origins to the phis of the block's successors, which receive them.
func (fn *function) send() {
	for _, s := range fn.Block.Succs {
		for _, phi := range s.Phis() {
			if !fn.carriesOrigin(phi) {
				continue
			}
			for i, v := range fn.originOf(phi.Args[s.PredIndex(fn.Block)]).parts() {
				fn.Set(fn.varsOf(phi)[i], v)
			}
		}
	}
}

func (fn *function) receive(values []*ir.Value) {
	for _, phi := range values {
		if phi.Op == ir.Phi && fn.carriesOrigin(phi) {
			vars := fn.varsOf(phi)
			fn.origins[phi] = origin{fn.Get(vars[0]), fn.Get(vars[1]), fn.Get(vars[2])}
		}
	}
}
