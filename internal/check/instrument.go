package check

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/check/proof"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
	"github.com/clove-cl/clove/internal/source"
)

type instrumenter struct {
	*Layout
	Target
	module    *ir.Module
	kernel    *ir.Func
	params    int           // that the kernel had
	prover    *proof.Prover // or nil
	functions map[*ir.Func]*function
	known     map[any]int // the objects of variables and allocas
	framed    []*ir.Value // see findFramed
	locate    *ir.Func
	pointees  *pointees // or nil

	touch      *ir.Func // if it finds races
	anyWritten bool     // through a pointer whose object is known only at run time
	anyGranule int
}

// function is one function being instrumented.
type function struct {
	*instrumenter
	*ir.Builder
	checks    bool      // it or a callee has a test, or returns a pointer
	searches  bool      // it or a callee looks a pointer up
	results   []ir.Type // that it had
	groups    map[*ir.Value][]*group
	traced    map[*ir.Value]bool // the pointers whose origins it needs
	constants []*ir.Value        // those of them that are constant, and not null
	ranges    *analysis.Ranges
	depths    []int  // by value: the loops around it
	varying   []bool // by value: it may well differ between work-items

	// What it knows of the work-item that runs it.

	table, watched *ir.Value
	item           *ir.Value // its number in the range
	caller         *ir.Value // the position in the source that led into the built-in library
	stamp          ir.Var
	syncsSubGroups bool
	frames         []extent  // of each of framed
	frameTable     *ir.Value // the same in private memory, if they are many

	entry   *ir.Builder // of a block that leads all the others
	origins map[*ir.Value]origin
	phis    map[*ir.Value][3]ir.Var
	loaded  map[*ir.Value]*ir.Value // what a group's test has read in place of a load
}

// survey finds what each function needs. The module has callers before their callees.
func (in *instrumenter) survey() {
	for _, f := range in.module.Funcs {
		fn := &function{instrumenter: in, Builder: ir.NewBuilder(f.Entry()), groups: map[*ir.Value][]*group{}, traced: map[*ir.Value]bool{}}
		if in.functions[f] = fn; in.prover == nil && in.mode&Lenient != 0 {
			opt.ExpandMemory(f) // only a load can give zeros
		}
		fn.findGroups()
	}
	for _, f := range slices.Backward(in.module.Funcs) {
		fn := in.functions[f]
		fn.results, fn.checks = f.Results, len(fn.groups) > 0 || slices.Contains(f.Results, ir.Ptr)
		fn.traceResults()
		for v := range f.Values {
			if v.Op == ir.Barrier && in.mode&Races != 0 {
				v.Imm = ir.WholeGroup
			}
			if v.Op != ir.Call {
				continue
			}
			callee := in.functions[v.Aux.(*ir.Func)]
			fn.checks, fn.searches = fn.checks || callee.checks, fn.searches || callee.searches
			for i, a := range v.Args {
				if callee.isToldOf(i) {
					fn.trace(a)
				}
			}
		}
	}
}

// isToldOf reports whether a callee takes the origin of its parameter i.
func (fn *function) isToldOf(i int) bool { return fn.carriesOrigin(fn.Params[i].Value) }

func (in *instrumenter) add(f *ir.Func) *ir.Func {
	in.module.Funcs = append(in.module.Funcs, f)
	return f
}

func (in *instrumenter) rewrite() {
	k, funcs := in.kernel, in.module.Funcs
	if in.Searches = in.functions[k].searches; in.Searches {
		in.findPointees()
	}
	objects := Parameters(k, in.mode)
	in.params = len(k.Params)
	k.AddParam("table", ir.Ptr)
	k.Params[in.params].Space = ir.Global
	k.AddParam("watched", ir.I64)
	for range objects {
		k.AddParam("before", ir.I64)
		k.AddParam("size", ir.I64)
	}
	if in.Searches {
		in.prepareSearches()
	}
	if in.mode&Races != 0 {
		in.touch, in.module.Serial = in.add(newTouch(in.add(newRecord()))), true
	}
	for _, f := range funcs {
		if fn := in.functions[f]; fn.checks {
			fn.rewrite()
		}
	}
	for i := range in.Objects {
		o := &in.Objects[i]
		o.Written, o.Granule = o.Written || in.anyWritten, min(o.Granule, in.anyGranule)
	}
}

func (fn *function) rewrite() {
	fn.origins, fn.phis, fn.loaded = map[*ir.Value]origin{}, map[*ir.Value][3]ir.Var{}, map[*ir.Value]*ir.Value{}
	if fn.Spec != nil {
		hints := func(v *ir.Value) (lo, hi int64, ok bool) { return fn.Spec.Bounds(v.Op, v.Imm) }
		dom := fn.Dominators()
		nest := fn.Loops(dom)
		fn.ranges = analysis.FindRanges(fn.Func, dom, hints)
		fn.hoistGroups(dom, nest)
		fn.findVarying(nest)
	}
	fn.syncsSubGroups = fn.touch != nil && fn.Has(func(v *ir.Value) bool { return v.Op == ir.SubGroupSync })
	for _, b := range fn.Blocks {
		// Tests add blocks, so the exit moves to one of its own.
		kept := b.Phis()
		values := b.Values[len(kept):]
		if b == fn.Entry() {
			isAlloca := func(v *ir.Value) bool { return v.Op == ir.Alloca }
			kept = slices.DeleteFunc(slices.Clone(values), func(v *ir.Value) bool { return !isAlloca(v) })
			values = slices.DeleteFunc(values, isAlloca)
		}
		b.Values = slices.Clip(kept)
		end := b.SplitAt(len(kept))
		if fn.Block = b; b == fn.Entry() {
			fn.start()
			fn.entry, fn.Block = ir.NewBuilder(b), fn.NewBlock()
			b.JumpTo(fn.Block)
			for _, p := range fn.constants {
				fn.origins[p] = fn.search(p)
			}
		}
		fn.receive(kept)
		fn.values(values)
		fn.Block.JumpTo(end)
		fn.Block = end
		fn.send()
		fn.returnOrigins()
	}
	for load, read := range fn.loaded {
		load.ReplaceWith(read)
	}
	fn.BuildSSA()
}

// start finds out about the work-item. A callee is told by more parameters, in the order that call passes them.
func (fn *function) start() {
	fn.stamp = fn.NewVar(ir.I64)
	if fn.Func == fn.kernel {
		fn.table, fn.watched = fn.Params[fn.params+TableParam].Value, fn.Params[fn.params+WatchedParam].Value
		fn.item = fn.Int(ir.I64, 0)
		for d := uint64(3); d > 0; d-- {
			id := fn.Binary(ir.Sub, fn.query(ir.GlobalID, d-1), fn.query(ir.GlobalOffset, d-1))
			fn.item = fn.Binary(ir.Add, fn.Binary(ir.Mul, fn.item, fn.query(ir.GlobalSize, d-1)), id)
		}
		fn.caller = fn.Int(ir.I64, int64(source.NoPos))
		fn.Set(fn.stamp, fn.firstStamp())
		fn.findFrames()
		return
	}
	word := func(name string) *ir.Value { return fn.AddParam(name, ir.I64) }
	own := fn.Params
	fn.table, fn.item, fn.caller = fn.AddParam("table", ir.Ptr), word("item"), word("caller")
	for i, p := range own {
		if fn.isToldOf(i) {
			fn.origins[p.Value] = origin{word("offset"), word("size"), word("object")}
		}
	}
	fn.Results = slices.Concat(fn.results, slices.Repeat([]ir.Type{ir.I64}, originWords(fn.results)))
	if fn.touch != nil {
		fn.watched = word("watched")
		fn.Set(fn.stamp, word("stamp"))
	}
	fn.findFrames()
}

func (fn *function) query(op ir.Op, d uint64) *ir.Value {
	if fn.Spec != nil {
		if lo, hi, ok := fn.Spec.Bounds(op, d); ok && lo == hi {
			return fn.Int(ir.I64, lo)
		}
	}
	return fn.EmitImm(op, ir.I64, d)
}

func (fn *function) call(v *ir.Value, callee *function) {
	own := v.Args
	v.Args = append(v.Args, fn.table, fn.item, fn.position(v.Pos))
	for i, a := range own {
		if callee.isToldOf(i) {
			o := fn.originOf(a)
			v.Args = append(v.Args, o.offset, o.size, o.object)
		}
	}
	if fn.touch != nil {
		v.Args = append(v.Args, fn.watched, fn.Get(fn.stamp))
	}
	if callee.searches {
		for _, frame := range fn.frames {
			v.Args = append(v.Args, frame.start, frame.size)
		}
	}
}

// values puts a block's values back, each after its tests.
func (fn *function) values(values []*ir.Value) {
	var pointers []*ir.Value // whose origins are yet to be found
	for i, v := range values {
		fn.At = v.Pos
		for _, g := range fn.groups[v] {
			fn.guard(g)
		}
		switch {
		case isIndexTest(v):
			continue
		case v.Op == ir.Barrier && fn.touch != nil:
			fn.Set(fn.stamp, nextPhase(fn.Builder, fn.Get(fn.stamp)))
		case v.Op == ir.Call && fn.functions[v.Aux.(*ir.Func)].checks:
			fn.call(v, fn.functions[v.Aux.(*ir.Func)])
		}
		if fn.Block.Append(v); fn.carriesOrigin(v) {
			pointers = append(pointers, v)
		}
		if i+1 == len(values) || values[i+1].Op != ir.Result { // results directly follow their call
			for _, p := range pointers {
				fn.origins[p] = fn.derive(p)
			}
			pointers = pointers[:0]
		}
	}
}
