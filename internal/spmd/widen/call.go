package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// A function that was not inlined runs one vector at a time. After its own parameters it takes the
// thread's scratch memory, and perhaps a mask.

func (w *widener) call(v *ir.Value) {
	s, version := w.plan.Of(v), w.plan.Calls[v]
	args := make([]wide, len(v.Args))
	for i, a := range v.Args {
		args[i] = w.of(a)
	}
	if version.ForTrips {
		w.trips(version, args)
		return
	}
	target := w.module.function(version)
	results := make([]variable, len(target.Results))
	for i := range results {
		results[i] = w.newVariable(s, version.Results[i])
		w.forget(results[i])
	}
	w.eachPart(s, func(row, col int) {
		var on *ir.Value
		if !s.IsUniform() {
			on = w.partIsOn(row, col)
		}
		w.When(on, func() {
			call := w.Emit(ir.Call, ir.Void, w.arguments(version, args, row, col)...)
			call.Aux = target
			got := make([]*ir.Value, len(results))
			for i, t := range target.Results { // results directly follow their call
				got[i] = w.EmitImm(ir.Result, t, uint64(i), call)
			}
			for i, x := range results {
				w.Set(x.parts[row*w.colsOf(s)+col], got[i])
			}
		})
	})
	w.results = results
}

// trips runs a vector of one work-item's trips.
func (w *widener) trips(version *plan.Version, args []wide) {
	gang := w.module.newWidener(w.Builder.Builder, version.Copy, w.scratch)
	for i, p := range version.Params {
		gang.values[p.Value.ID] = gang.single(version.Arguments[i], w.vector(args[i], 0, 0))
	}
	gang.run(nil)
}

func (w *widener) arguments(version *plan.Version, args []wide, row, col int) []*ir.Value {
	passed := make([]*ir.Value, 0, len(args)+2)
	for i, x := range args {
		if x.IsAffine() && version.Arguments[i].IsAffine() {
			passed = append(passed, w.start(x, row, col))
		} else {
			passed = append(passed, w.vector(x, row, col))
		}
	}
	if passed = append(passed, w.scratch); version.Masked() {
		passed = append(passed, w.vector(w.spelled(w.mask), row, col))
	}
	return passed
}

// function writes a version, unless that is done.
func (m *module) function(version *plan.Version) *ir.Func {
	if f := m.versions[version]; f != nil {
		return f
	}
	f := ir.NewFunc(version.Name)
	f.Pos, f.Inlining = version.Pos, ir.InlineNever
	m.versions[version], m.funcs = f, append(m.funcs, f)

	w := m.newWidener(ir.NewBuilder(f.Entry()), version.Copy, nil)
	for i, p := range version.Params {
		s, t := version.Arguments[i], p.Value.Type
		if !s.IsAffine() {
			t = w.Vec(t)
		}
		w.values[p.Value.ID] = w.single(s, f.AddParam(p.Name, t))
	}
	if w.scratch = f.AddParam("scratch", ir.Ptr); version.Masked() {
		w.mask = w.single(shape.Vectors(false), f.AddParam("mask", w.Vec(ir.I1)))
	}
	results := make([]variable, len(version.Results))
	for i, t := range version.Results {
		results[i] = w.newVariable(shape.Vectors(false), t)
		f.Results = append(f.Results, w.Vec(t))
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
	f.BuildSSA()
	return f
}
