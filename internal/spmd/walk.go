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
	sizes  [3]int // what the axes span in each dimension, or 0 if that is unknown
	most   [3]int // a bound on that, which a kernel that needs its groups always has
	linear bool   // dimension 0 stands for the linear local id
}

const minLanes = 4

func (w *walk) extent(axis int) int { return w.sizes[w.dims[axis]] }

func (w *walk) room(axis int) int { return w.most[w.dims[axis]] }

func (w *walk) isNarrow(d int) bool { return 0 < w.most[d] && w.most[d] < minLanes }

func (c *Config) walkedSizes() [3]uint64 {
	if c.Traits.NeedsGroups {
		return c.Spec.Group
	}
	return c.Spec.Global
}

// startWalk decides what can be decided before the kernel is analysed.
func (u *unit) startWalk(kernel *ir.Func) {
	w := &u.walk
	w.lanes, w.dims = u.Lanes, [3]int{0, 1, 2}
	for d, size := range u.walkedSizes() {
		if size <= math.MaxInt32 {
			w.most[d] = int(size)
		}
		if !u.Spec.GroupVaries[d] || size == 1 {
			w.sizes[d] = w.most[d]
		}
	}
	u.subGroups = hasSubGroups(kernel)
	spansRows := u.subGroups && (w.sizes[0] == 0 || w.sizes[0]%w.lanes != 0) // a sub-group may
	if u.Traits.NeedsGroups && (w.isNarrow(0) && w.isNarrow(1) || spansRows) {
		inLine := func(s [3]int) [3]int { return [3]int{s[0] * s[1] * s[2], 1, 1} }
		w.linear, w.sizes, w.most = true, inLine(w.sizes), inLine(w.most)
	}
	u.mayWait = u.waits.In(kernel)
	askedFor := u.Gang.Lanes == 1 || u.KeptLanes > 0 || u.source.Serial
	pointless := w.sizes == [3]int{1, 1, 1} || u.mayWait && !hasBarriers(kernel)
	if !u.subGroups && (askedFor || pointless) {
		w.lanes = 1
	}
}

// chooseAxes lays the lanes along the dimension in which the kernel is fastest. That is the one in
// which neighbours touch neighbouring memory, and many kernels take dimension 0 for the row.
func (u *unit) chooseAxes(kernel *body) {
	const margin = 1.2                                 // in favour of the lower dimension, which the launch may have meant
	if u.subGroups || u.mayWait || u.walk.lanes == 1 { // the first two need the order of the ids
		return
	}
	var walks []walk
	for d, dims := range [...][3]int{{0, 1, 2}, {1, 0, 2}, {2, 1, 0}} {
		asked := slices.ContainsFunc(kernel.inputs, func(in input) bool { return in.dim == d+1 })
		if w := u.walk; asked || d == 0 && !w.isNarrow(0) {
			w.dims = dims
			w.lanes = u.fitLanes(&w)
			walks = append(walks, w)
		}
	}
	if len(walks) == 0 {
		return
	}
	best, least := walks[0], math.Inf(1)
	for _, w := range walks[:len(walks)*min(len(walks)-1, 1)] {
		u.walk = w
		g := Gang{w.lanes, 1, 1}
		a := u.analyze(kernel.flow(), g, u.inputShapes(kernel, g), options{assume: true})
		_, cycles := a.cycles()
		if row := w.extent(0); row > 0 {
			cycles *= float64(alignUp(row, w.lanes)) / float64(row)
		}
		if cycles*margin < least {
			best, least = w, cycles
		}
		if !anyValue(kernel.Func, a.isApart) && w.lanes == u.Lanes {
			break
		}
	}
	u.walk = best
}

// fitLanes halves the lanes while half of them would be idle, or would be in another group whose
// ids then differ from lane to lane.
func (u *unit) fitLanes(w *walk) int {
	row := w.extent(0)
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
