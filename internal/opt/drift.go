package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

func isBarrier(v *ir.Value) bool { return v.Op == ir.Barrier }

// mayDrift reports whether some work-items may skip a barrier of the loop, and so meet the others at it on
// a later trip. Unrolled, those would be different barriers.
func (c *cycle) mayDrift(joins func() []*ir.Block) bool {
	if !holds(c.Blocks, isBarrier) {
		return false
	}
	return slices.ContainsFunc(c.Blocks, func(branch *ir.Block) bool {
		if branch.Exit != ir.Branch || c.ExitEdge(branch) >= 0 || !mayDiffer(branch.Args[0]) {
			return false
		}
		seen := map[*ir.Block]bool{joins()[branch.ID]: true, c.Header: true}
		for work := slices.Clone(branch.Succs); len(work) > 0; work = work[1:] {
			if b := work[0]; !seen[b] && c.Contains(b) {
				if slices.ContainsFunc(b.Values, isBarrier) {
					return true
				}
				seen[b], work = true, append(work, b.Succs...)
			}
		}
		return false
	})
}

// mayDiffer is false if v is a short formula in counters and in what a whole group shares.
func mayDiffer(v *ir.Value) bool {
	var seen []*ir.Value
	var differs func(*ir.Value) bool
	differs = func(x *ir.Value) bool {
		if x.Op.IsLeaf() || slices.Contains(seen, x) {
			return false
		}
		seen = append(seen, x)
		readsShared := x.Op == ir.Load && x.Space != ir.Private && x.IsPlainAccess()
		follows := x.Op.Pure() || x.Op == ir.Phi && x.Block.IsHeader() || readsShared
		isOwn := x.Op == ir.LocalID || x.Op == ir.GlobalID
		return !follows || isOwn || len(seen) > maxIndexSize || slices.ContainsFunc(x.Args, differs)
	}
	return differs(v)
}
