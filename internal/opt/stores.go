package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// RemoveDeadStores drops each store that a later one in its block overwrites before anything reads it.
//
// Assumes: what analysis.Location does.
func RemoveDeadStores(f *ir.Func) bool {
	const maxPending = 32 // later stores that are remembered, since each access is compared with all
	changed := false
	var overwritten []analysis.Location
	for _, b := range f.Blocks {
		overwritten = overwritten[:0]
		for _, v := range slices.Backward(b.Values) {
			switch {
			case v.Op == ir.Store && v.Flags&ir.Volatile == 0:
				l := analysis.Locate(v)
				if slices.ContainsFunc(overwritten, func(m analysis.Location) bool { return l.SameAs(&m) }) {
					v.Reset(ir.Invalid)
					changed = true
				} else if v.Mask() == nil {
					overwritten = append(overwritten[max(0, len(overwritten)-maxPending):], l)
				}
			case len(overwritten) == 0:
			case v.HasEffect():
				overwritten = overwritten[:0]
			case v.Op.Reads():
				l := analysis.Locate(v)
				overwritten = slices.DeleteFunc(overwritten, func(m analysis.Location) bool { return l.Overlaps(&m, f.Params) })
			}
		}
	}
	if changed {
		f.Sweep()
	}
	return changed
}
