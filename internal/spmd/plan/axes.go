package plan

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// ChooseAxes lays the lanes along the dimension in which the kernel is fastest. That is the one in
// which neighbours touch neighbouring memory, and many kernels take dimension 0 for the row.
func (k *Kernel) ChooseAxes() {
	const margin = 1.2 // in favour of the lower dimension, which the launch may have meant
	if needsOrder := k.SubGroups || k.MayWait; needsOrder || k.Walk.Lanes == 1 {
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
