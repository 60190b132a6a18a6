package cpu

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// watchAll gives shadows to the objects that may race, and returns a bit for each.
func (c *checks) watchAll(layout *check.Layout) (watched uint64, err error) {
	for _, set := range sharing(layout, c.extents) {
		shadow, err := watch(layout, &c.table, set, &watched)
		if err != nil {
			return 0, err
		}
		c.shadows = append(c.shadows, shadow)
	}
	return watched, nil
}

// sharing sorts the objects that may race into sets that share memory, or meet: a pointer that is looked
// up there may reach both.
func sharing(layout *check.Layout, extents []extent) (sets [][]extent) {
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	var end uint64
	for _, e := range extents {
		switch space := layout.Objects[e.object].Space; {
		case e.size == 0, e.size == check.HostBytes, space != ir.Global && space != ir.Local:
		case e.start <= end && e.start != 0:
			sets[len(sets)-1], end = append(sets[len(sets)-1], e), max(end, e.start+e.size)
		default:
			if sets = append(sets, []extent{e}); e.start != 0 {
				end = e.start + e.size
			}
		}
	}
	return slices.DeleteFunc(sets, func(set []extent) bool {
		return !slices.ContainsFunc(set, func(e extent) bool {
			o := layout.Objects[e.object]
			return o.Written || o.Space == ir.Local
		})
	})
}

// watch gives a set of objects one shadow.
func watch(layout *check.Layout, table *check.Table, set []extent, watched *uint64) (*Memory, error) {
	var size, steps uint64
	for _, e := range set {
		size = max(size, e.start-set[0].start+e.size)
		steps |= uint64(layout.Objects[e.object].Granule) | (e.start - set[0].start)
	}
	granule := steps & -steps
	shadow, err := native.AllocZeroed(int(ceilDiv(size, granule) * check.ShadowBytes))
	if err != nil {
		return nil, err
	}
	for _, e := range set {
		table.Watch(e.object, launch.Address(shadow.Bytes())+(e.start-set[0].start)/granule*check.ShadowBytes, int(granule))
		*watched |= 1 << e.object
	}
	return shadow, nil
}
