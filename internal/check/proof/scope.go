package proof

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// scope is what is known somewhere: one thing more than its parent knows. Nil knows nothing.
type scope struct {
	parent   *scope
	fact     linear    // is at least 0
	phi      *ir.Value // if it is not nil, it lies in values
	values   bound
	mentions sketch
}

// sketch is a set of values that may also hold others: a bit for each id, modulo 64.
type sketch uint64

func sketchOf(v *ir.Value) sketch { return 1 << (v.ID % 64) }

// place is a value, as seen from a scope.
type place struct {
	value *ir.Value
	scope *scope
}

func (s *scope) with(fact linear) *scope {
	inner := &scope{parent: s, fact: fact}
	for _, t := range fact.terms {
		inner.mentions |= sketchOf(t.atom)
	}
	return inner
}

func (s *scope) within(phi *ir.Value, values bound) *scope {
	return &scope{parent: s, phi: phi, values: values, mentions: sketchOf(phi)}
}

// relevant drops the innermost facts that have no bearing on v, so that scopes share their answers.
func (p *Function) relevant(s *scope, v *ir.Value) *scope {
	sources := p.sources[v.ID] | sketchOf(v)
	for s != nil && s.mentions&sources == 0 && p.spend() {
		s = s.parent
	}
	return s
}

// assumption is a condition that has been added to a scope.
type assumption struct {
	place
	holds bool
}

// assume adds to s that cond has that value.
func (p *Function) assume(s *scope, cond *ir.Value, holds bool) *scope {
	key := assumption{place{cond, s}, holds}
	if inner, ok := p.scopes[key]; ok {
		return inner
	}
	const maxDepth = 8 // of "and", "or" and "not": the edges of a box in three dimensions are six
	tests := p.tests(nil, cond, holds, maxDepth)
	// An inequality only shortens an interval that the others have made.
	slices.SortStableFunc(tests, func(a, b test) int { return a.rank() - b.rank() })
	for _, t := range tests {
		s = p.learn(s, t)
	}
	p.scopes[key] = s
	return s
}

// test is a comparison of integers that is true.
type test struct {
	op   ir.Op
	x, y *ir.Value
}

func (t test) rank() int {
	if t.op == ir.Ne {
		return 1
	}
	return 0
}

// tests appends those that follow from cond's having that value.
func (p *Function) tests(all []test, cond *ir.Value, holds bool, depth int) []test {
	switch op := cond.Op; {
	case depth == 0 || !p.spend():
	case op == ir.And && holds, op == ir.Or && !holds:
		return p.tests(p.tests(all, cond.Args[0], holds, depth-1), cond.Args[1], holds, depth-1)
	case op == ir.Xor && cond.Args[1].IsInt(1):
		return p.tests(all, cond.Args[0], !holds, depth-1)
	case op.IsCompare() && isNumber(cond.Args[0]):
		t := test{op, cond.Args[0], cond.Args[1]}
		if !holds {
			t.op, t.x, t.y = ir.Negate(t.op, t.x, t.y)
		}
		if ordered, ok := p.ordered[t]; ok {
			t = ordered
		}
		return append(all, t)
	}
	return all
}

func isNumber(v *ir.Value) bool { return v.Type.IsInt() && v.Type != ir.I1 && !v.Type.IsVector() }

// learnMultiple adds to s what follows from rest's being zero, if that is the low bits of an atom.
func (p *Function) learnMultiple(s *scope, rest *ir.Value) *scope {
	v, mask, ok := rest.WithConst(ir.And)
	if !ok {
		return s
	}
	x := p.form(v, s)
	if len(x.terms) != 1 || x.terms[0].factor != 1 || x.constant != 0 {
		return s
	}
	return s.within(x.terms[0].atom, p.fixed(between(-unbounded, unbounded, bits.TrailingZeros64(^mask))))
}

func (p *Function) learn(s *scope, t test) *scope {
	x, y := p.form(t.x, s), p.form(t.y, s)
	ahead, ok := y.plus(x, -1)
	if !ok {
		return s
	}
	behind, _ := linear{}.plus(ahead, -1)
	switch t.op {
	case ir.Eq:
		if t.y.IsInt(0) {
			s = p.learnMultiple(s, t.x)
		}
		return s.with(ahead).with(behind)
	case ir.Ne:
		for _, gap := range [...]linear{ahead, behind} {
			if p.isNatural(gap, s) {
				return s.with(gap.shifted(-1))
			}
		}
		return s
	case ir.LtU, ir.LeU:
		if !p.isNatural(y, s) {
			return s
		}
		if values := p.bounds(x, s); !p.isFixed(values) || p.values[values].lo < 0 {
			s = s.with(x)
		}
	}
	if t.op == ir.LtS || t.op == ir.LtU {
		return s.with(ahead.shifted(-1))
	}
	return s.with(ahead)
}

func (p *Function) isNatural(l linear, s *scope) bool {
	return p.require(p.bounds(l, s), p.fixed(natural))
}

// crossing adds what an edge's branch tells.
func (p *Function) crossing(s *scope, from, to *ir.Block) *scope {
	if from.Exit != ir.Branch {
		return s
	}
	return p.assume(s, from.Args[0], from.Succs[0] == to)
}

// descending adds the branches that lead from top down to b, which it dominates.
func (p *Function) descending(s *scope, top, b *ir.Block) *scope {
	if b == top || !p.spend() {
		return s
	}
	if s = p.descending(s, top, p.dom.Parent(b)); len(b.Preds) == 1 {
		s = p.crossing(s, b.Preds[0], b)
	}
	return s
}

// arriving gives the scope of an edge. While a loop's counters are being tried, its blocks have none yet,
// and the one that asks stands in.
func (p *Function) arriving(from, to *ir.Block, asking *scope) *scope {
	if int(from.ID) < len(p.blocks) {
		return p.crossing(p.blocks[from.ID], from, to)
	}
	return p.crossing(p.descending(asking, p.dom.Parent(to), from), from, to)
}
