package opt

import (
	"github.com/clove-cl/clove/internal/ir"
)

type pass struct {
	name string
	run  func(*ir.Module)
}

func each(name string, run func(*ir.Func) bool) pass {
	return pass{name, func(m *ir.Module) {
		for _, f := range m.Funcs {
			run(f)
		}
	}}
}

func hinted(name string, run func(*ir.Func, Hints) bool) pass {
	return each(name, func(f *ir.Func) bool { return run(f, smallIDs) })
}

func smallIDs(v *ir.Value) (lo, hi int64, ok bool) { return 0, 1023, v.Op == ir.GlobalID }

// vectorised reports whether m has operations that Scalarize never meets.
func vectorised(m *ir.Module) bool {
	return holds(m.Funcs[0].Blocks, func(v *ir.Value) bool { return v.Op >= ir.Permute || v.Op.IsAccess() && maskOf(v) != nil })
}

func scalarize(name string, keep int) pass {
	return pass{name, func(m *ir.Module) {
		if !vectorised(m) {
			Scalarize(m, keep)
		}
	}}
}

var passes = []pass{
	hinted("simplify", func(f *ir.Func, hints Hints) bool { Simplify(f, hints); return true }),
	hinted("unroll", Unroll),
	hinted("narrow", NarrowLoops),
	hinted("divisions", ExpandDivisions),
	each("split", SplitAllocas),
	each("spaces", InferSpaces),
	each("memory", ExpandMemory),
	each("stores", RemoveDeadStores),
	each("ifconvert", IfConvert),
	each("reducible", MakeReducible),
	each("rotate", RotateLoops),
	each("hoist", Hoist),
	each("strength", ReduceStrength),
	each("sink", Sink),
	each("close", func(f *ir.Func) bool {
		dom, nest := CanonicalizeLoops(f)
		CloseLoops(f, dom, nest)
		return true
	}),
	scalarize("scalarize", 0),
	scalarize("scalarize2", 2),
	{"inline", func(m *ir.Module) {
		if err := Inline(m); err != nil {
			panic(err)
		}
	}},
}
