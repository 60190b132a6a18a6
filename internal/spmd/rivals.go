package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// The tuner cannot know how the data falls, or how fast this processor gathers. So it also names
// gangs near its choice, for the device to time against it. A kernel that needs its groups gets none:
// one that lacks a barrier would otherwise begin to go wrong in the middle of a run.

func (u *unit) noteRivals(a *analysis, chosen Gang) {
	const plausible = 4 // times the vectors' estimate, that scalars may yet beat them
	if u.Traits.NeedsGroups || u.walk.lanes == 1 {
		return
	}
	lanes, parts := u.walk.lanes, chosen.parts()
	rivals := []Gang{{lanes, 1, 1}, {lanes, 2, 1}}
	if chosen.Lanes > 1 {
		rivals = []Gang{{lanes, chosen.Cols / 2, chosen.Rows}, {lanes, chosen.Cols, chosen.Rows / 2}, {lanes, 2 * chosen.Cols, chosen.Rows}, {lanes, 1, 1}, {lanes, parts, 1}, {lanes, 1, parts}}
	}
	for _, g := range rivals {
		if g.parts() > 0 && g.parts() <= 8 && g != chosen && u.fits(g) && (g.parts() == 1 || a.Size()*g.parts() <= maxCode) && !slices.Contains(u.rivals, g) {
			u.rivals = append(u.rivals, g)
		}
	}
	wanders := func(v *ir.Value) bool { return a.isApart(v) || v.Op == ir.Atomic || v.Op == ir.CmpXchg }
	if scalar, vector := a.cycles(); chosen.Lanes > 1 && scalar < plausible*vector && anyValue(a.Func, wanders) {
		u.rivals = slices.Insert(u.rivals, 0, Gang{1, 1, 1})
	}
}
