package analysis

import (
	"cmp"
	"slices"
)

// Extent is the bytes from Lo up to Hi.
type Extent struct{ Lo, Hi int }

// Overlaps reports whether a and b share a byte.
func (a Extent) Overlaps(b Extent) bool { return max(a.Lo, b.Lo) < min(a.Hi, b.Hi) }

// Contains reports whether all of b is in a.
func (a Extent) Contains(b Extent) bool { return a.Lo <= b.Lo && b.Hi <= a.Hi }

// Extents is a set of bytes, as ascending extents that are not empty and do not touch. It never changes.
type Extents []Extent

// Union returns the bytes of any extents, whose slice it takes over.
func Union(extents ...Extent) Extents {
	slices.SortFunc(extents, func(a, b Extent) int { return cmp.Compare(a.Lo, b.Lo) })
	set := extents[:0]
	for _, e := range extents {
		if last := len(set) - 1; last >= 0 && e.Lo <= set[last].Hi {
			set[last].Hi = max(set[last].Hi, e.Hi)
		} else if e.Lo < e.Hi {
			set = append(set, e)
		}
	}
	return set
}

// Plus returns the bytes that are in s or in t.
func (s Extents) Plus(t Extents) Extents { return Union(slices.Concat(s, t)...) }

// Minus returns the bytes that are in s and not in t.
func (s Extents) Minus(t Extents) (rest Extents) {
	for _, e := range s {
		for len(t) > 0 && t[0].Hi <= e.Lo {
			t = t[1:]
		}
		for _, cut := range t {
			if cut.Lo >= e.Hi {
				break
			}
			if cut.Lo > e.Lo {
				rest = append(rest, Extent{e.Lo, cut.Lo})
			}
			e.Lo = cut.Hi
		}
		if e.Lo < e.Hi {
			rest = append(rest, e)
		}
	}
	return rest
}

// Within returns the bytes that are in both s and t.
func (s Extents) Within(t Extents) Extents { return s.Minus(s.Minus(t)) }
