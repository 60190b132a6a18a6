package simplify

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Identities of the operations that move lanes, and those that hold for any lanewise operation.

func (s *simplifier) anyLanewise(v *ir.Value) *ir.Value {
	t := v.Type
	// bitcast(undef), trunc(undef) => undef, and x op undef => x op 0
	if i := slices.IndexFunc(v.Args, func(a *ir.Value) bool { return a.Op == ir.Undef }); i >= 0 && v.Op != ir.Select {
		if v.Op == ir.Bitcast || v.Op == ir.Trunc {
			return s.f.Undef(t)
		}
		w := s.draft(v.Op, t, v.Args...)
		w.Args[i] = s.f.Const(v.Args[i].Type, 0)
		return s.finish(w)
	}
	if t == ir.I1 && len(v.Args) == 2 {
		return s.testAllLanes(v)
	}
	if !t.IsVector() || t.Elem() == ir.I1 || v.Args[0].Type.Lanes() != t.Lanes() {
		return nil
	}
	// splat(a) op splat(b) => splat(a op b)
	for _, a := range v.Args {
		if a.Op != ir.Splat && a.Op != ir.Const {
			return nil
		}
	}
	if v.Op == ir.Rsqrt || v.Op == ir.FToS || v.Op == ir.FToU {
		return nil // the scalar instruction may answer differently
	}
	return s.emit(ir.Splat, t, s.oneLane(v, 0))
}

// minTestedLanes is the narrowest vector that is tested whole. Fewer lanes are as cheap in scalars.
const minTestedLanes = 8

// testAllLanes does once, for a whole wide vector, a test that the source spells out lane by lane.
func (s *simplifier) testAllLanes(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[1]
	if x.Op != ir.Extract || x.Args[0].Type.Lanes() < minTestedLanes {
		return nil
	}
	whole := x.Args[0]
	popular := func(a *ir.Value) bool { return int(a.ID) < len(s.uses) && int(s.uses[a.ID]) >= whole.Type.Lanes() }
	sameLane := y.Op == ir.Extract && y.Imm == x.Imm && y.Args[0].Type == whole.Type
	switch {
	// a[n] op b[n] => (a op b)[n]
	case sameLane && (x.Type == ir.I1 || popular(whole)):
		y = y.Args[0]
		// a[n] < y => (a < splat(y))[n]
	case v.Op.IsCompare() && popular(whole) && popular(y):
		y = s.emit(ir.Splat, whole.Type, y)
	default:
		return nil
	}
	return s.extract(s.binary(v.Op, whole, y), x.Imm)
}

// oneLane computes a lane of a lanewise operation from that lane of its operands.
func (s *simplifier) oneLane(v *ir.Value, lane uint64) *ir.Value {
	var args [3]*ir.Value
	for i, a := range v.Args {
		args[i] = s.extract(a, lane)
	}
	w := s.draft(v.Op, v.Type.Elem(), args[:len(v.Args)]...)
	w.Flags = v.Flags
	return s.finish(w)
}

func (s *simplifier) extract(x *ir.Value, lane uint64) *ir.Value {
	if !x.Type.IsVector() {
		return x
	}
	v := s.draft(ir.Extract, x.Type.Elem(), x)
	v.Imm = lane
	return s.finish(v)
}

func (s *simplifier) lanes(v *ir.Value) *ir.Value {
	if len(v.Args) == 0 {
		return nil
	}
	switch x := v.Args[0]; v.Op {
	// splat(undef) => undef
	case ir.Splat:
		if x.Op == ir.Undef {
			return s.f.Undef(v.Type)
		}
	case ir.Build:
		return s.build(v)
	case ir.Extract:
		return s.extraction(x, v.Imm)
	case ir.Shuffle:
		return s.shuffle(v, x, v.Args[1])
		// permute(splat(z), index) => splat(z)
	case ir.Permute:
		if x.Op == ir.Splat {
			return s.emit(ir.Splat, v.Type, x.Args[0])
		}
		// any(~z) => ~all(z), all(~z) => ~any(z), and any(splat(p)), all(splat(p)) => p
	case ir.Any, ir.All:
		if z, ok := complemented(x); ok {
			return s.not(s.emit(ir.Any+ir.All-v.Op, v.Type, z))
		} else if x.Op == ir.Splat {
			return x.Args[0]
		}
	}
	return nil
}

func (s *simplifier) build(v *ir.Value) *ir.Value {
	first, same, whole := v.Args[0], true, true
	for i, a := range v.Args {
		same = same && a == first
		whole = whole && a.Op == ir.Extract && a.Imm == uint64(i) && a.Args[0] == first.Args[0]
	}
	switch {
	// build(z, z, ...) => splat(z)
	case same:
		return s.emit(ir.Splat, v.Type, first)
		// build(z[0], z[1], ...) => z
	case whole && first.Args[0].Type == v.Type:
		return first.Args[0]
	}
	return nil
}

func (s *simplifier) extraction(x *ir.Value, lane uint64) *ir.Value {
	plain := func(a *ir.Value) bool { return a.Op == ir.Splat || a.IsConstant() }
	switch x.Op {
	// undef[n] => undef
	case ir.Undef:
		return s.f.Undef(x.Type.Elem())
		// splat(z)[n] => z
	case ir.Splat:
		return x.Args[0]
		// build(..., z, ...)[n] => z
	case ir.Build:
		return x.Args[lane]
		// shuffle(a, b)[n] => a[m] or b[m], whichever it picks
	case ir.Shuffle:
		from, width := max(x.Aux.([]int)[lane], 0), x.Args[0].Type.Lanes()
		return s.extract(x.Args[from/width], uint64(from%width))
		// (a op b)[n] => a[n] op b[n], if both are splats or constants
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.PtrAdd:
		if plain(x.Args[0]) && plain(x.Args[1]) {
			return s.oneLane(x, lane)
		}
	}
	return nil
}

func (s *simplifier) shuffle(v, x, y *ir.Value) *ir.Value {
	width := x.Type.Lanes()
	for k, source := range [...]*ir.Value{x, y} {
		only, inPlace := true, v.Type == source.Type
		for i, from := range v.Aux.([]int) {
			only = only && (from < 0 || from/width == k)
			inPlace = inPlace && (from < 0 || from == k*width+i)
		}
		switch {
		// shuffle(x, y) => x, if it leaves x's lanes where they are; likewise y
		case inPlace:
			return source
			// shuffle(splat(z), y) => splat(z), if it takes nothing of y; likewise x
		case only && source.Op == ir.Splat && v.Type.IsVector():
			return s.emit(ir.Splat, v.Type, source.Args[0])
		}
	}
	return nil
}
