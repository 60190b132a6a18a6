package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/gokernel/interval"
)

// form is an integer as a constant and a sum of multiples of atoms. It has the integer's bits, and is the
// integer itself wherever its interval shows that nothing wraps.
type form struct {
	terms []term // by atom id
	k     int64
}

type term struct {
	atom *atom
	by   int64
}

// atom is an integer that is not linear in others: op of its operands, or else within lo and hi.
type atom struct {
	id       int
	op       interval.Op
	operands []form
	lo, hi   int64 // for a leaf, the operands of its node
	natural  bool  // op holds only if its operands are not negative
	varies   variance
	depth    int
}

// variance is what an integer changes with, during one launch.
type variance uint8

const (
	byIndex variance = 1 << iota
	byItem
	byTrip // of a loop
	byData
)

const (
	maxFactor = 1 << 30 // keeps the arithmetic on forms themselves exact
	maxDepth  = 10      // of atoms within atoms; a longer chain is a hash rather than an index
	maxTerms  = 12
)

func (f form) isConst() bool { return len(f.terms) == 0 }

func (f form) plus(g form, times int64) form {
	sum := form{slices.Clone(f.terms), f.k + times*g.k}
	for _, x := range g.terms {
		i, found := slices.BinarySearchFunc(sum.terms, x.atom.id, func(y term, id int) int { return y.atom.id - id })
		if !found {
			sum.terms = slices.Insert(sum.terms, i, term{atom: x.atom})
		}
		sum.terms[i].by += times * x.by
	}
	sum.terms = slices.DeleteFunc(sum.terms, func(x term) bool { return x.by == 0 })
	return sum
}

func (f form) offset(k int64) form { return form{f.terms, f.k + k} }

func (f form) equal(g form) bool { return f.k == g.k && slices.Equal(f.terms, g.terms) }

func (f form) isTame() bool {
	large := func(n int64) bool { return n > maxFactor || n < -maxFactor }
	return !large(f.k) && len(f.terms) <= maxTerms && !slices.ContainsFunc(f.terms, func(x term) bool { return large(x.by) })
}

func (f form) varies() (v variance) {
	for _, x := range f.terms {
		v |= x.atom.varies
	}
	return v
}

// varying returns f without what is the same throughout a launch.
func (f form) varying() form {
	return form{terms: slices.DeleteFunc(slices.Clone(f.terms), func(x term) bool { return x.atom.varies == 0 })}
}

func (f form) key() string {
	var key strings.Builder
	for _, x := range f.terms {
		fmt.Fprintf(&key, "%d*%d+", x.by, x.atom.id)
	}
	return fmt.Sprint(key.String(), f.k)
}

// atoms makes atoms, and the same one for the same operation.
type atoms struct {
	count int
	known map[string]form
}

func (s *atoms) fresh(a atom) form {
	s.count++
	a.id = s.count
	return form{terms: []term{{&a, 1}}}
}

// anyOf is a new integer of which only the type is known.
func (s *atoms) anyOf(of *shape, varies variance) form {
	lo, hi := of.limits()
	return s.fresh(atom{op: interval.Const, lo: lo, hi: hi, varies: varies})
}

func (s *atoms) constant(n int64) form {
	if f := (form{k: n}); f.isTame() {
		return f
	}
	return s.shared(fmt.Sprint(n), atom{op: interval.Const, lo: n, hi: n})
}

func (s *atoms) shared(key string, a atom) form {
	if s.known == nil {
		s.known = map[string]form{}
	}
	if _, ok := s.known[key]; !ok {
		s.known[key] = s.fresh(a)
	}
	return s.known[key]
}

// apply gives op of one or two integers, as a value of the shape of.
func (s *atoms) apply(op interval.Op, of *shape, natural bool, operands ...form) form {
	a := atom{op: op, operands: operands, natural: natural}
	a.lo, a.hi = of.limits()
	key := fmt.Sprint(op, a.lo, a.hi, natural, of.signed)
	for _, f := range operands {
		key, a.varies = key+" "+f.key(), a.varies|f.varies()
		for _, x := range f.terms {
			a.depth = max(a.depth, x.atom.depth+1)
		}
	}
	if a.depth > maxDepth {
		return s.anyOf(of, a.varies)
	}
	return s.shared(key, a)
}

// wrap gives f as a value of the shape of.
func (s *atoms) wrap(f form, of *shape) form {
	lo, hi := of.limits()
	switch fits := f.isConst() && lo <= f.k && f.k <= hi; {
	case !f.isTame():
		return s.anyOf(of, f.varies())
	case fits || of.size == 8:
		return f
	}
	return s.apply(interval.Fit, of, false, f)
}

func (s *atoms) product(f, g form, of *shape) form {
	switch {
	case f.isConst():
		return s.wrap(form{}.plus(g, f.k), of)
	case g.isConst():
		return s.wrap(form{}.plus(f, g.k), of)
	}
	return s.apply(interval.Mul, of, false, f, g)
}
