package spmd

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// callee is a function that was not inlined. It is widened for one vector, once for each way in
// which it is called, and takes the thread's scratch memory and perhaps a mask after its parameters.
type callee struct {
	flow     *flow
	personal bool // each work-item must run it, even if all have the same arguments
	versions []*version
}

type version struct {
	*ir.Func
	lanes  int
	params []shape
	masked bool
}

// maxVersions is how many a callee gets before its integer arguments all count as varying.
const maxVersions = 2

func (u *unit) callee(call *ir.Value) *callee {
	f := call.Aux.(*ir.Func)
	c := u.callees[f]
	if c != nil {
		return c
	}
	mergeReturns(f)
	c = &callee{flow: (&body{Func: f}).flow()}
	c.personal = anyValue(f, func(v *ir.Value) bool {
		return v.Op == ir.Atomic || v.Op == ir.CmpXchg || v.Flags&ir.Volatile != 0 || v.Op == ir.Call && u.callee(v).personal
	})
	u.callees[f] = c
	return c
}

// mergeReturns leaves one return, so that results are blended as any phi is.
func mergeReturns(f *ir.Func) {
	returns := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return b.Exit != ir.Return })
	if len(returns) < 2 || len(f.Results) == 0 {
		return
	}
	last, results := f.NewBlock(), make([]*ir.Value, len(f.Results))
	for i, t := range f.Results {
		results[i] = last.AddPhi(t)
	}
	for _, b := range returns {
		for i, phi := range results {
			phi.Args = append(phi.Args, b.Args[i])
		}
		b.JumpTo(last)
	}
	last.ReturnWith(results...)
}

func (w *widener) call(v *ir.Value) {
	s, c := w.shapes.of(v), w.unit.callee(v)
	want := &version{lanes: w.gang.Lanes, masked: !w.isFull() || len(c.versions) > 0 && w.gang.Lanes > 1}
	if s.isUniform() {
		want.lanes, want.masked = 1, false
	}
	args := make([]wide, len(v.Args))
	for i, a := range v.Args {
		args[i] = w.of(a)
		switch x := args[i]; {
		case want.lanes == 1:
			want.params = append(want.params, uniform)
		case x.isAffine() && (a.Type == ir.Ptr || x.dx == 0 && a.Type.IsInt() && len(c.versions) < maxVersions):
			want.params = append(want.params, shape{kind: affine, dx: x.dx})
		default:
			want.params = append(want.params, vectors(false))
		}
	}
	target := w.unit.version(c, want)
	results := make([]variable, len(target.Results))
	for i := range results {
		results[i] = w.newVariable(s, c.flow.Results[i])
		w.forget(results[i])
	}
	w.build(s, func(row, col int) *ir.Value {
		var on *ir.Value
		if !s.isUniform() {
			on = w.partIsOn(row, col)
		}
		w.when(on, func() {
			call := w.callPart(target, args, row, col)
			got := make([]*ir.Value, len(results))
			for i, t := range target.Results {
				got[i] = w.EmitImm(ir.Result, t, uint64(i), call)
			}
			for i, x := range results {
				w.Set(x.parts[row*w.colsOf(s)+col], got[i])
			}
		})
		return nil
	})
	w.results = results
}

func (w *widener) callPart(target *version, args []wide, row, col int) *ir.Value {
	passed := make([]*ir.Value, 0, len(target.Params))
	for i, x := range args {
		if x.isAffine() && target.params[i].isAffine() {
			passed = append(passed, w.start(x, row, col))
		} else {
			passed = append(passed, w.vector(x, row, col))
		}
	}
	if passed = append(passed, w.scratch); target.masked {
		passed = append(passed, w.vector(w.spelled(w.mask), row, col))
	}
	call := w.Emit(ir.Call, ir.Void, passed...)
	call.Aux = target.Func
	return call
}

// version finds or writes the version of c that want describes.
func (u *unit) version(c *callee, want *version) *version {
	for _, v := range c.versions {
		if v.lanes == want.lanes && slices.Equal(v.params, want.params) && (v.masked || !want.masked) {
			return v
		}
	}
	want.Func = ir.NewFunc(fmt.Sprintf("%s.%d", c.flow.Name, len(c.versions)))
	want.Pos, want.Inlining = c.flow.Pos, ir.InlineNever
	c.versions = append(c.versions, want)
	u.module.Funcs = append(u.module.Funcs, want.Func)

	w := u.newWidener(ir.NewBuilder(want.Entry()), u.analyze(c.flow, Gang{want.lanes, 1, 1}, want.params, options{}), nil)
	w.explains = u.Explain != nil
	for i, p := range c.flow.Params {
		t := p.Value.Type
		if !want.params[i].isAffine() {
			t = w.vec(t)
		}
		w.values[p.Value.ID] = w.single(want.params[i], want.AddParam(p.Name, t))
	}
	if w.scratch = want.AddParam("scratch", ir.Ptr); want.masked {
		w.mask = w.single(vectors(false), want.AddParam("mask", w.vec(ir.I1)))
	}
	results := make([]variable, len(c.flow.Results))
	for i, t := range c.flow.Results {
		results[i] = w.newVariable(vectors(false), t)
		want.Results = append(want.Results, w.vec(t))
	}
	w.run(func(b *ir.Block) {
		for i, x := range results {
			w.set(x, w.of(b.Args[i]))
		}
	})
	returned := make([]*ir.Value, len(results))
	for i, x := range results {
		returned[i] = w.Get(x.parts[0])
	}
	w.Block.ReturnWith(returned...)
	want.BuildSSA()
	return want
}
