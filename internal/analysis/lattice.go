package analysis

import (
	"cmp"
	"slices"
)

// lattice is the bytes that a store writes: a run of width bytes at first, repeated along each axis.
type lattice struct {
	first, width int64
	repeats      [axes]repeat
}

type repeat struct{ stride, count int64 }

func (s store) lattice() lattice {
	l := lattice{width: s.width}
	l.first, _, _ = s.address.bounds(&s.box)
	for i, step := range s.address.step {
		l.repeats[i] = repeat{max(step, -step), s.box[i].hi - s.box[i].lo + 1}
	}
	return l
}

// fold makes one run of the repeats that leave no gap, and puts the rest last, by stride.
func (s *lattice) fold() {
	byStride := func(a, b repeat) int { return cmp.Compare(a.stride, b.stride) }
	slices.SortFunc(s.repeats[:], byStride)
	for i, r := range s.repeats {
		if r.stride <= s.width || r.count == 1 {
			s.width, s.repeats[i] = s.width+r.stride*(r.count-1), repeat{0, 1}
		}
	}
	slices.SortFunc(s.repeats[:], byStride)
}

// bytesOf returns the bytes of some stores. Those that lie side by side, such as the fields of a
// struct, are joined first, since each alone has a run for every work-item.
func bytesOf(made []store, most int) Extents {
	var stores []lattice
	for _, s := range made {
		stores = append(stores, s.lattice())
	}
	slices.SortFunc(stores, func(a, b lattice) int { return cmp.Compare(a.first, b.first) })
	var joined []*lattice
	latest := map[[axes]repeat]*lattice{}
	for i := range stores {
		s := &stores[i]
		if before := latest[s.repeats]; before != nil && s.first <= before.first+before.width {
			before.width = max(before.width, s.first+s.width-before.first)
		} else {
			joined, latest[s.repeats] = append(joined, s), s
		}
	}
	var runs []Extent
	for _, s := range joined {
		s.fold()
		runs = append(runs, s.runs(most-len(runs))...)
	}
	return Union(runs...)
}

// runs lists the runs, or none if they are more than limit.
func (s *lattice) runs(limit int) []Extent {
	runs := []Extent{{int(s.first), int(s.first + s.width)}}
	for _, r := range s.repeats {
		if r.count > int64(limit/len(runs)) {
			return nil
		}
		for _, run := range runs {
			for i := int64(1); i < r.count; i++ {
				runs = append(runs, Extent{run.Lo + int(i*r.stride), run.Hi + int(i*r.stride)})
			}
		}
	}
	return runs
}
