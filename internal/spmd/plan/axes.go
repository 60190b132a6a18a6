package plan

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// ChooseAxes lays the lanes along the dimension in which the kernel is fastest. That is the one in
// which neighbours touch neighbouring memory, and many kernels take dimension 0 for the row.
func (k *Kernel) ChooseAxes() {
	const margin = 1.2 // in favour of the lower dimension, which the launch may have meant
	if needsOrder := k.SubGroups || k.MayWait; needsOrder {
		return
	} else if k.Walk.Lanes == 1 {
		k.chooseOrder()
		return
	}
	var walks []region.Walk
	for d, dims := range [...][3]int{{0, 1, 2}, {1, 0, 2}, {2, 1, 0}} {
		w := k.Walk
		w.Dims = dims
		// The reports of checks use every id, which is no reason to.
		asked := k.Traits.Asks[d] && slices.ContainsFunc(k.Body.Inputs, func(in shape.Input) bool { return w.IsOn(0, in) })
		if asked || d == 0 && !w.IsNarrow(0) {
			w.Lanes = k.fitLanes(&w)
			walks = append(walks, w)
		}
	}
	if len(walks) < 2 {
		k.Walk = append(walks, k.Walk)[0]
		return
	}
	best, least := walks[0], math.Inf(1)
	for _, w := range walks {
		k.Walk = w
		trial := k.newCopy(k.Analyze(k.Body, shape.Vector(w.Lanes), shape.Options{Assume: true}), false)
		_, cycles := trial.cycles()
		if row := w.Extent(0); row > 0 { // the lanes past its end are idle
			cycles *= float64(region.AlignUp(row, w.Lanes)) / float64(row)
		}
		if cycles*margin < least {
			best, least = w, cycles
		}
		if trial.dearAccesses() == 0 && w.Lanes == k.machine.Lanes {
			break // no other can do better
		}
	}
	k.Walk = best
}

// chooseOrder serves a kernel in its own vectors. Its work-items follow each other along the dimension in
// which their loops load the least that the last did not, so that the rest stays in the cache.
func (k *Kernel) chooseOrder() {
	const margin = 2 // in favour of dimension 0, along which the results lie
	if k.sourceLanes == 0 || k.Traits.NeedsGroups || !k.Traits.Asks[1] {
		return
	}
	a := k.Analyze(k.Body, shape.Gang{Lanes: 1, Cols: 2, Rows: 2}, shape.Options{})
	var along, down int64 // bytes on each trip
	for v := range a.Values {
		if loop := a.Nest.Of(v.Block); v.Op == ir.Load && loop != nil && len(loop.Inner) == 0 {
			if !a.Of(v.Args[0]).IsFlat() {
				along += sizeOf(v)
			}
			if a.Of(v.Args[0]).ByRow() {
				down += sizeOf(v)
			}
		}
	}
	if down*margin < along {
		k.Walk.Dims = [3]int{1, 0, 2}
	}
}

// fitLanes halves the lanes while half of them would be idle, or would be in another group whose
// ids then differ from lane to lane.
func (k *Kernel) fitLanes(w *region.Walk) int {
	lanes, row, local := k.machine.Lanes, w.Extent(0), int(k.Spec.Local[w.Dims[0]])
	if onlySees := k.Traits.SeesGroups && !k.Traits.NeedsGroups; onlySees && local > 0 && local%(lanes/2) == 0 {
		row = local & -local
	}
	for lanes > region.MinLanes && row > 0 && row <= lanes/2 {
		lanes /= 2
	}
	return lanes
}
