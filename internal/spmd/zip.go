package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// unzip turns n vectors that hold records of n fields into one vector for each field.
func (w *widener) unzip(pieces []*ir.Value) []*ir.Value {
	n := len(pieces)
	fields := make([]*ir.Value, n)
	if n%2 == 1 {
		for f := range fields {
			fields[f] = w.pick(pieces, func(lane int) int { return lane*n + f })
		}
		return fields
	}
	for odd := range 2 {
		half := make([]*ir.Value, n/2)
		for i := range half {
			half[i] = w.pick(pieces[2*i:], func(lane int) int { return 2*lane + odd })
		}
		for f, field := range w.unzip(half) {
			fields[2*f+odd] = field
		}
	}
	return fields
}

// zip undoes unzip. Fields that do not matter are nil.
func (w *widener) zip(fields []*ir.Value) []*ir.Value {
	n, lanes := len(fields), w.gang.Lanes
	pieces := make([]*ir.Value, n)
	if n%2 == 1 {
		for i := range pieces {
			pieces[i] = w.pick(fields, func(lane int) int { return (i*lanes+lane)%n*lanes + (i*lanes+lane)/n })
		}
		return pieces
	}
	var halves [2][]*ir.Value
	for f, field := range fields {
		halves[f%2] = append(halves[f%2], field)
	}
	even, odd := w.zip(halves[0]), w.zip(halves[1])
	for i := range pieces {
		pieces[i] = w.pick([]*ir.Value{even[i/2], odd[i/2]}, func(lane int) int { return lane%2*lanes + i%2*lanes/2 + lane/2 })
	}
	return pieces
}

// pick makes a vector of lanes from several, which are numbered through. It is nil if all that it
// takes from are.
func (w *widener) pick(sources []*ir.Value, from func(lane int) int) (got *ir.Value) {
	lanes := w.gang.Lanes
	if len(sources) == 1 {
		return sources[0]
	}
	where := slices.Repeat([]int{-1}, lanes) // each lane's place in got
	shuffled := false
	for i, source := range sources {
		next, takes := slices.Clone(where), false
		for lane := range lanes {
			if at := from(lane); at/lanes == i && source != nil {
				next[lane], takes = lanes+at%lanes, true
			}
		}
		if !takes {
			continue
		}
		if shuffled = got != nil; shuffled {
			source = w.shuffle(got, source, func(lane int) int { return next[lane] })
		}
		for lane, at := range next {
			if where[lane] = at % lanes; shuffled && at >= 0 {
				where[lane] = lane
			}
		}
		got = source
	}
	if got == nil || shuffled {
		return got
	}
	return w.rearrange(got, func(lane int) int { return where[lane] })
}
