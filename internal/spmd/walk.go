package spmd

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// walk is how a thread goes through its work-items. It has three axes: lanes lie along the first,
// a gang's rows along the second. For a kernel that needs its groups they span one group; for
// any other they span the slice, whatever the size of a group.
type walk struct {
	lanes  int
	dims   [3]int // the dimension of each axis
	extent [3]int // of each axis, or 0 if it is unknown
	linear bool   // the first axis is the linear local id
}

const minLanes = 4

func (u *unit) chooseWalk() walk {
	kernel := u.source.Funcs[0]
	sizes := u.Spec.Global
	if u.Traits.NeedsGroups {
		sizes = u.Spec.Group
	}
	w := walk{lanes: u.Lanes, dims: [3]int{0, 1, 2}}
	for d, size := range sizes {
		if size <= math.MaxInt32 {
			w.extent[d] = int(size)
		}
	}
	narrow := func(axis int) bool { return 0 < w.extent[axis] && w.extent[axis] < minLanes }
	subGroups := hasSubGroups(kernel)
	switch {
	case u.Traits.NeedsGroups && (narrow(0) || subGroups && w.extent[0]%w.lanes != 0):
		w.linear, w.extent = true, [3]int{w.extent[0] * w.extent[1] * w.extent[2], 1, 1}
	case narrow(0):
		if axis := slices.IndexFunc(w.dims[:], func(d int) bool { return !narrow(d) }); axis > 0 {
			w.dims[0], w.dims[axis], w.extent[0], w.extent[axis] = axis, 0, w.extent[axis], w.extent[0]
		}
	}
	switch {
	case subGroups:
		u.onePart, u.needsLanes = true, true
	case u.KeptLanes > 0 || w.extent[0] == 1 || slices.ContainsFunc(u.source.Funcs, waitsForOthers):
		w.lanes = 1
	default:
		w.lanes = u.fitLanes(w)
	}
	return w
}

// fitLanes halves the lanes while half of them would be idle, or would be in another group whose
// ids then differ from lane to lane.
func (u *unit) fitLanes(w walk) int {
	row := w.extent[0]
	if local := int(u.Spec.Local[w.dims[0]]); !u.Traits.NeedsGroups && u.Traits.SeesGroups && local%(u.Lanes/2) == 0 && local > 0 {
		row = local & -local
	}
	lanes := u.Lanes
	for lanes > minLanes && row > 0 && row <= lanes/2 {
		lanes /= 2
	}
	return lanes
}

func hasSubGroups(f *ir.Func) bool {
	return anyValue(f, func(v *ir.Value) bool { return v.Op.Convergent() && v.Op != ir.Barrier })
}

// waitsForOthers reports whether f has a loop that looks like a spin lock. The lane that took the
// lock would wait for the others to leave the loop, so such a kernel runs one work-item at a time.
// A loop that retries with what it last read always gets on.
func waitsForOthers(f *ir.Func) bool {
	takes := func(v *ir.Value) bool {
		switch {
		case v.Op == ir.CmpXchg:
			return !isFresh(v.Args[1])
		case v.Op == ir.Atomic:
			op := ir.AtomicOp(v.Imm)
			return op == ir.AtomicXchg || op == ir.AtomicOr && !v.Args[1].IsInt(0)
		}
		return false
	}
	if !anyValue(f, takes) {
		return false
	}
	nest, used := f.Loops(f.Dominators()), usedValues(f)
	return anyValue(f, func(v *ir.Value) bool { return takes(v) && used[v.ID] && nest.Of(v.Block) != nil })
}

// isFresh reports whether the expected value of a compare-and-swap came from memory.
func isFresh(v *ir.Value) bool {
	for v.Op.IsConversion() {
		v = v.Args[0]
	}
	if v.Op == ir.Phi {
		return slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Op != ir.Const })
	}
	return v.Op.Reads()
}

func usedValues(f *ir.Func) []bool {
	used := make([]bool, f.NumValues())
	for _, b := range f.Blocks {
		for _, a := range b.Args {
			used[a.ID] = true
		}
		for _, v := range b.Values {
			for _, a := range v.Args {
				used[a.ID] = true
			}
		}
	}
	return used
}

// KeptLanes decides whether a kernel is written in vectors so wide that they should fill the
// registers themselves, in place of work-items. If so it gives their lanes, and otherwise 0.
func KeptLanes(m *ir.Module, c *Config) int {
	const loopWeight = 8
	if hasSubGroups(m.Funcs[0]) {
		return 0
	}
	sizes := c.Spec.Global
	if c.Traits.NeedsGroups {
		sizes = c.Spec.Group
	}
	alone := sizes == [3]uint64{1, 1, 1}
	isWide := func(t ir.Type) bool {
		return t.Lanes() >= c.Lanes/2 && t.Lanes() > minLanes || alone && t.Lanes() >= minLanes
	}
	var work [17]int // by lanes
	for _, f := range m.Funcs {
		if !anyValue(f, func(v *ir.Value) bool { return isWide(v.Type) }) {
			work[1] += f.Size()
			continue
		}
		nest := f.Loops(f.Dominators())
		eachValue(f, func(v *ir.Value) {
			weight, t := 1, v.AccessType()
			for l := nest.Of(v.Block); l != nil && weight < 1<<12; l = l.Parent {
				weight *= loopWeight
			}
			switch {
			case isWide(t) && (v.Op.Lanewise() || v.Op.IsAccess()):
				work[min(t.Lanes(), c.Lanes)] += weight * t.Lanes()
			case t.IsFloat() || v.Op == ir.Extract || t.IsVector():
				work[1] += weight * t.Lanes()
			default:
				work[0] += weight // addresses and counters, which stay scalar either way
			}
		})
	}
	if lanes := slices.Index(work[minLanes:], slices.Max(work[minLanes:])) + minLanes; work[lanes] > 2*work[1]+work[0]/2 {
		return lanes
	}
	return 0
}
