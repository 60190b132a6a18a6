package mach

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// A Pattern says where each 32-bit word of a shuffle comes from: one of the first source's words,
// then one of the second's, or anywhere if it is negative.
type Pattern []int

// Each reports whether every word that matters is the one that f gives for its place.
func (p Pattern) Each(f func(i int) int) bool {
	for i, from := range p {
		if from >= 0 && from != f(i) {
			return false
		}
	}
	return true
}

// Mapped replaces the source of every word that matters by f of its place and its source.
func (p Pattern) Mapped(f func(i, from int) int) Pattern {
	q := slices.Clone(p)
	for i, from := range p {
		if from >= 0 {
			q[i] = f(i, from)
		}
	}
	return q
}

// WordPattern is the pattern of a shuffle of two t.
func WordPattern(t ir.Type, pick []int) Pattern {
	if t.Bits() == 32 {
		return pick
	}
	p := make(Pattern, 2*len(pick))
	for i := range p {
		p[i] = max(2*pick[i/2]+i%2, -1)
	}
	return p
}
