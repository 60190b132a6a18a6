package launch

import (
	"cmp"
	"math"

	"github.com/clove-cl/clove/internal/ir"
)

// MaxGroupSize is the most work-items that a group holds.
const MaxGroupSize = 4096

// Bounds gives the least and the greatest answer to a query about dimension d.
func (s *Spec) Bounds(query ir.Op, d uint64) (lo, hi int64, ok bool) {
	if !query.IsQuery() {
		return 0, 0, false
	}
	most := uint64(math.MaxInt64)
	if s.SmallIDs {
		most = MaxSmall
	}
	fewItems, items := span(s.Global[d], most)
	narrow, wide := span(s.Local[d], MaxGroupSize)
	groups := (items-1)/narrow + 1
	switch query {
	case ir.GlobalSize:
		return fewItems, items, s.SmallIDs
	case ir.GlobalID:
		if s.ZeroOffset {
			return 0, items - 1, s.SmallIDs
		}
		return 0, MaxSmall - 1, s.SmallIDs
	case ir.GlobalOffset:
		if s.ZeroOffset {
			return 0, 0, true
		}
		return 0, MaxSmall - 1, s.SmallIDs
	case ir.EnqueuedLocalSize:
		return narrow, wide, true
	case ir.LocalSize:
		if s.GroupVaries[d] {
			return 1, int64(s.Group[d]), true
		}
		if s.Group[d] != 0 {
			return int64(s.Group[d]), int64(s.Group[d]), true
		}
		if s.Global[d] != 0 && s.Local[d] != 0 && s.Global[d]%s.Local[d] == 0 {
			return wide, wide, true
		}
		return 1, min(wide, items), true
	case ir.LocalID:
		return 0, min(cmp.Or(int64(s.Group[d]), wide), items) - 1, true
	case ir.NumGroups:
		return (fewItems-1)/wide + 1, groups, s.SmallIDs
	case ir.GroupID:
		return 0, groups - 1, s.SmallIDs
	case ir.WorkDim:
		return 1, 3, true
	}
	return 0, 0, false
}

// span is the bounds of a size that is zero if it is unknown.
func span(size, most uint64) (lo, hi int64) {
	if size == 0 || size > most {
		return 1, int64(most)
	}
	return int64(size), int64(size)
}
