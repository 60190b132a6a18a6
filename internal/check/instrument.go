package check

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// maxGranule is the most bytes that share one record of accesses in the search for races.
const maxGranule = 16

type instrumenter struct {
	*Layout
	module        *ir.Module
	kernel        *ir.Func
	params        int // that the kernel had
	races         bool
	known         map[any]int // the objects of variables and allocas
	verify, touch *ir.Func
	anyWritten    bool // through a pointer whose object is known only at run time
	anyGranule    int
}

func (in *instrumenter) add(f *ir.Func) *ir.Func {
	in.module.Funcs = append(in.module.Funcs, f)
	return f
}

func (in *instrumenter) addObject(o Object) int {
	o.Granule = maxGranule
	in.Objects = append(in.Objects, o)
	return len(in.Objects) - 1
}

func (in *instrumenter) addParameters() {
	k := in.kernel
	in.params, in.anyGranule = len(k.Params), maxGranule
	for i, p := range k.Params {
		if p.Value.Type != ir.Ptr {
			continue
		}
		in.addObject(Object{Name: p.Name, Space: p.Space, Param: i})
		if p.Space == ir.Constant {
			in.addObject(Object{Name: p.Name, Space: ir.Global, Param: i, Texels: true})
		}
	}
	k.AddParam("table", ir.Ptr)
	k.Params[in.params].Space = ir.Global
	k.AddParam("watched", ir.I64)
	for range in.Objects {
		k.AddParam("size", ir.I64)
	}
}

// context is what every checked function knows of the work-item that runs it.
type context struct {
	table, watched *ir.Value
	id             [3]*ir.Value
	stamp          ir.Var
}

// function is one function being instrumented.
type function struct {
	*instrumenter
	*ir.Builder
	context
	origins        map[*ir.Value]origin
	phis           map[*ir.Value][3]ir.Var
	syncsSubGroups bool
	escaped        []*ir.Value // allocas whose address may come back from memory
}

func (in *instrumenter) function(f *ir.Func) {
	f.Reorder()
	fn := &function{instrumenter: in, Builder: ir.NewBuilder(f.Entry()), origins: map[*ir.Value]origin{}, phis: map[*ir.Value][3]ir.Var{}}
	fn.syncsSubGroups = slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.SubGroupSync })
	})
	fn.findEscapes()
	for _, b := range f.Blocks {
		values := b.Values
		fn.Block, b.Values = b, slices.Clone(b.Phis())
		if b == f.Entry() {
			fn.start()
		}
		for _, v := range values {
			fn.At = v.Pos
			fn.value(v)
		}
		for _, s := range b.Succs {
			for _, phi := range s.Phis() {
				if phi.Type == ir.Ptr {
					fn.passTo(phi, phi.Args[s.PredIndex(b)])
				}
			}
		}
	}
	f.BuildSSA()
}

func (fn *function) start() {
	fn.stamp = fn.NewVar(ir.I64)
	if fn.Func == fn.kernel {
		fn.table, fn.watched = fn.Params[fn.params].Value, fn.Params[fn.params+1].Value
		for d := range fn.id {
			fn.id[d] = fn.EmitImm(ir.GlobalID, ir.I64, uint64(d))
		}
		fn.Set(fn.stamp, fn.firstStamp())
		return
	}
	for _, p := range fn.Params {
		if p.Value.Type == ir.Ptr {
			fn.origins[p.Value] = origin{fn.AddParam("offset", ir.I64), fn.AddParam("size", ir.I64), fn.AddParam("object", ir.I64)}
		}
	}
	fn.table, fn.watched = fn.AddParam("table", ir.Ptr), fn.AddParam("watched", ir.I64)
	for d := range fn.id {
		fn.id[d] = fn.AddParam("id", ir.I64)
	}
	fn.Set(fn.stamp, fn.AddParam("stamp", ir.I64))
}

// value puts v back in its block, after its checks.
func (fn *function) value(v *ir.Value) {
	// An index that overflows must be the same number in the check and in the access.
	v.Flags &^= ir.NoSignedWrap
	switch size := v.AccessType().Size(); v.Op {
	case ir.Phi:
		if v.Type == ir.Ptr {
			fn.origins[v] = fn.receive(v)
		}
		return
	case ir.Load:
		fn.access(v, v.Args[0], v.Space, site{size: size})
	case ir.Store:
		fn.access(v, v.Args[0], v.Space, site{size: size, writes: true})
	case ir.Atomic, ir.CmpXchg:
		reads := v.Op == ir.Atomic && v.Args[1].IsInt(0) && (ir.AtomicOp(v.Imm) == ir.AtomicAdd || ir.AtomicOp(v.Imm) == ir.AtomicOr)
		fn.access(v, v.Args[0], v.Space, site{size: size, writes: !reads, atomic: true})
	case ir.MemCopy:
		fn.access(v, v.Args[1], v.Aux.(ir.Space), site{size: int(v.Imm)})
		fallthrough
	case ir.MemZero:
		fn.access(v, v.Args[0], v.Space, site{size: int(v.Imm), writes: true})
	case ir.Barrier:
		if fn.races {
			v.Imm = ir.WholeGroup
		}
		fn.Set(fn.stamp, nextPhase(fn.Builder, fn.Get(fn.stamp)))
	case ir.Call:
		for _, a := range v.Args {
			if a.Type == ir.Ptr {
				o := fn.originOf(a)
				v.Args = append(v.Args, o.offset, o.size, o.object)
			}
		}
		v.Args = append(v.Args, fn.table, fn.watched, fn.id[0], fn.id[1], fn.id[2], fn.Get(fn.stamp))
	}
	fn.Block.Append(v)
}

func (fn *function) call(f *ir.Func, args ...*ir.Value) { fn.Emit(ir.Call, ir.Void, args...).Aux = f }

func (fn *function) access(v, p *ir.Value, space ir.Space, s site) {
	if s.size == 0 {
		return
	}
	s.pos = v.Pos
	fn.sites = append(fn.sites, s)
	o, number := fn.originOf(p), fn.Int(ir.I64, int64(len(fn.sites)-1))
	room := fn.BinaryInt(ir.MaxS, fn.BinaryInt(ir.Add, o.size, int64(1-s.size)), 0)
	args := []*ir.Value{fn.Binary(ir.LeU, room, o.offset), fn.table, fn.Int(ir.I64, outOfBounds), number, o.object, o.offset, fn.id[0], fn.id[1], fn.id[2]}
	if fn.verify != nil {
		fn.call(fn.verify, args...)
	} else {
		fn.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapCheck), args...)
	}
	if fn.races && space != ir.Private && space != ir.Constant {
		if s.writes {
			fn.noteWrite(p, o, min(s.size&-s.size, int(max(v.Align, 1))))
		}
		fn.call(fn.touch, fn.table, fn.watched, o.object, o.offset, fn.Int(ir.I64, int64(s.size)), number,
			fn.manner(v, s), fn.Get(fn.stamp), fn.id[0], fn.id[1], fn.id[2])
	}
}

// noteWrite records how an object is written. Reads may be finer: one that touches a granule
// overlaps any write to it.
func (fn *function) noteWrite(p *ir.Value, o origin, granule int) {
	if p = analysis.Root(p); p.Op == ir.Param && fn.Func == fn.kernel {
		o.object = fn.Int(ir.I64, int64(fn.objectOf(p)))
	}
	switch {
	case o.object.Op != ir.Const:
		fn.anyWritten, fn.anyGranule = true, min(fn.anyGranule, granule)
	case o.object.Int() >= 0:
		object := &fn.Objects[o.object.Imm]
		object.Written, object.Granule = true, min(object.Granule, granule)
	}
}

// newVerify makes what stands for a Trap that logs, where there is no vectoriser to expand it.
func newVerify() *ir.Func {
	f := ir.NewFunc("verify")
	f.Inlining = ir.InlineAlways
	bad, table := f.AddParam("bad", ir.I1), f.AddParam("table", ir.Ptr)
	var words []*ir.Value
	for range boundsWords {
		words = append(words, f.AddParam("word", ir.I64))
	}
	b := ir.NewBuilder(f.Entry())
	b.When(bad, func() { Fail(b, table, words) })
	b.Block.ReturnWith()
	return f
}
