package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// The tuner cannot know how the data falls, or how fast this processor gathers. So it also names
// choices near its own, for the device to time against it. A kernel that needs its groups gets none:
// one that lacks a barrier would otherwise begin to go wrong in the middle of a run.
//
// Assumes nothing, and nor do tune.go, cost.go, demand.go and kept.go: every choice gives the same
// bits.

// noteRivals takes ratio columns for one, as they are packed.
func (u *unit) noteRivals(a *analysis, chosen Gang, ratio int) {
	const plausible = 4 // times the vectors' estimate, that scalars may yet beat them
	if u.Traits.NeedsGroups || u.walk.lanes == 1 {
		return
	}
	cols, rows := chosen.Cols/ratio, chosen.Rows
	shapes := [][2]int{{cols / 2, rows}, {cols, rows / 2}, {2 * cols, rows}, {1, 1}, {cols * rows, 1}, {1, cols * rows}}
	for _, shape := range shapes {
		g, parts := Gang{u.walk.lanes, shape[0] * ratio, shape[1]}, shape[0]*shape[1]
		isSound := parts > 0 && parts <= 8 && g.Cols&(g.Cols-1) == 0 && u.fits(g) && (parts == 1 || a.Size()*parts <= maxCode)
		if isSound && g != chosen && !slices.Contains(u.rivals, Choice{Gang: g}) {
			u.rivals = append(u.rivals, Choice{Gang: g})
		}
	}
	if ratio > 1 {
		u.rivals = append(u.rivals, Choice{Gang: Gang{u.walk.lanes, 1, rows}})
	}
	takesTurns := anyValue(a.Func, func(v *ir.Value) bool {
		return (v.Op == ir.Atomic || v.Op == ir.CmpXchg) && !a.of(v.Args[0]).isUniform()
	})
	if scalar, vector := a.cycles(); chosen.Lanes > 1 && (takesTurns || scalar < plausible*vector && anyValue(a.Func, a.isApart)) {
		u.rivals = slices.Insert(u.rivals, 0, Choice{Gang: Gang{1, 1, 1}})
	}
	if anyValue(a.Func, func(v *ir.Value) bool { step, ok := a.windowStep(v); return ok && a.mayFitWindow(v.Args[0], step) }) {
		u.rivals = slices.Insert(u.rivals, 0, Choice{Hopeful: true})
	}
}
