package vector

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Unzip turns n vectors that hold records of n fields into one vector for each field.
func (b Builder) Unzip(records []*ir.Value) []*ir.Value {
	n := len(records)
	fields := make([]*ir.Value, n)
	if n%2 == 1 {
		for f := range fields {
			fields[f] = b.Pick(records, func(lane int) int { return lane*n + f })
		}
		return fields
	}
	// The even fields are records of half the length, and so are the odd ones.
	for odd := range 2 {
		half := make([]*ir.Value, n/2)
		for i := range half {
			half[i] = b.Pick(records[2*i:], func(lane int) int { return 2*lane + odd })
		}
		for f, field := range b.Unzip(half) {
			fields[2*f+odd] = field
		}
	}
	return fields
}

// Zip undoes Unzip. Fields that do not matter are nil.
func (b Builder) Zip(fields []*ir.Value) []*ir.Value {
	n, lanes := len(fields), b.Lanes
	records := make([]*ir.Value, n)
	if n%2 == 1 {
		for i := range records {
			records[i] = b.Pick(fields, func(lane int) int {
				element := i*lanes + lane
				return element%n*lanes + element/n
			})
		}
		return records
	}
	var halves [2][]*ir.Value
	for f, field := range fields {
		halves[f%2] = append(halves[f%2], field)
	}
	even, odd := b.Zip(halves[0]), b.Zip(halves[1])
	for i := range records {
		records[i] = b.Pick([]*ir.Value{even[i/2], odd[i/2]}, func(lane int) int { return lane%2*lanes + i%2*lanes/2 + lane/2 })
	}
	return records
}

// Pick makes a vector of lanes from several, which are numbered through. It is nil if all that it
// takes from are.
func (b Builder) Pick(sources []*ir.Value, from func(lane int) int) (got *ir.Value) {
	lanes := b.Lanes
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
		// The first source needs no shuffle of its own: the next one's puts its lanes in place.
		if shuffled = got != nil; shuffled {
			source = b.Shuffle(got, source, func(lane int) int { return next[lane] })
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
	return b.Rearrange(got, func(lane int) int { return where[lane] })
}

// Transpose treats n vectors as a row of n by n squares, and transposes each. n is a power of two.
func (b Builder) Transpose(rows []*ir.Value) []*ir.Value {
	n := len(rows)
	for done := 1; done < n; done *= 2 {
		next := make([]*ir.Value, n)
		for i := range next {
			pair, odd := rows[2*i%n:], 2*i/n
			next[i] = b.Shuffle(pair[0], pair[1], func(lane int) int {
				from := 2*(lane%n) + odd
				return from/n*b.Lanes + lane - lane%n + from%n
			})
		}
		rows = next
	}
	return rows
}
