package proof

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// linear is a sum of multiples of atoms, plus a constant, in whole numbers. An atom is any value that
// is not taken apart, read as signed.
type linear struct {
	terms    []term // in the order of their atoms' ids; never changed
	constant int64
}

type term struct {
	atom   *ir.Value
	factor int64
}

const (
	maxTerms  = 12      // of a sum that is taken apart: three dimensions, tiled, have nine
	maxFactor = 1 << 48 // or constant; past any memory, and far from overflow
)

func atomOf(v *ir.Value) linear { return linear{terms: []term{{v, 1}}} }

func (l linear) isAtom(v *ir.Value) bool { return len(l.terms) == 1 && l.terms[0].atom == v }

func (l linear) factorOf(atom *ir.Value) int64 {
	for _, t := range l.terms {
		if t.atom == atom {
			return t.factor
		}
	}
	return 0
}

func (l linear) without(atom *ir.Value) linear {
	l.terms = slices.DeleteFunc(slices.Clone(l.terms), func(t term) bool { return t.atom == atom })
	return l
}

func (l linear) shifted(n int64) linear { return linear{l.terms, l.constant + n} }

// plus gives l + m×factor, unless that is too large.
func (l linear) plus(m linear, factor int64) (_ linear, ok bool) {
	ok = true
	add := func(a, b int64) int64 {
		n := a + product(b, factor)
		ok = ok && max(n, -n) < maxFactor
		return n
	}
	out := linear{l.terms, add(l.constant, m.constant)}
	if len(m.terms) > 0 {
		out.terms = append(make([]term, 0, len(l.terms)+len(m.terms)), l.terms...)
	}
	for _, t := range m.terms {
		i, found := slices.BinarySearchFunc(out.terms, t.atom.ID, func(t term, id int32) int { return cmp.Compare(t.atom.ID, id) })
		if !found {
			out.terms = slices.Insert(out.terms, i, term{atom: t.atom})
		}
		if out.terms[i].factor = add(out.terms[i].factor, t.factor); out.terms[i].factor == 0 {
			out.terms = slices.Delete(out.terms, i, i+1)
		}
	}
	return out, ok && len(out.terms) <= maxTerms
}

// form gives what the integer v is equal to wherever s holds. Arithmetic that may wrap there is an atom.
func (p *Function) form(v *ir.Value, s *scope) linear {
	switch {
	case v.Op == ir.Const && -maxFactor < v.Int() && v.Int() < maxFactor:
		return linear{constant: v.Int()}
	case p.exact[v.ID] != nil:
		return *p.exact[v.ID]
	case !isLinear(v):
		return atomOf(v)
	}
	at := place{v, p.relevant(s, v)}
	l, ok := p.forms[at]
	if !ok {
		if l = atomOf(v); p.descend() {
			if whole, ok := p.takeApart(v, at.scope); ok {
				l = whole
			}
			p.depth--
		}
		p.forms[at] = l
	}
	return l
}

func isLinear(v *ir.Value) bool {
	switch v.Op {
	case ir.Add, ir.Sub, ir.Trunc:
		return true
	case ir.SExt, ir.ZExt:
		return v.Args[0].Type != ir.I1
	case ir.Mul, ir.Shl, ir.Or, ir.Xor:
		return v.Args[1].Op == ir.Const
	}
	return false
}

func (p *Function) takeApart(v *ir.Value, s *scope) (l linear, ok bool) {
	x, limit := p.form(v.Args[0], s), roomIn(v.Type)
	switch c := v.Args[len(v.Args)-1]; v.Op {
	case ir.SExt:
		return x, true
	case ir.ZExt:
		l, ok, limit = x, true, natural
	case ir.Trunc:
		l, ok = x, true
	case ir.Add:
		l, ok = x.plus(p.form(c, s), 1)
	case ir.Sub:
		l, ok = x.plus(p.form(c, s), -1)
	case ir.Mul:
		l, ok = linear{}.plus(x, c.Int())
	case ir.Shl:
		l, ok = linear{}.plus(x, 1<<min(c.Imm%uint64(v.Type.Bits()), 62))
	case ir.Xor: // ~x = -x - 1
		l, ok = linear{constant: -1}.plus(x, -1)
		return l, ok && c.IsInt(-1)
	case ir.Or: // x | c = x + c, if c has only bits that x lacks
		spare := everything
		for spare.zeros < maxZeros && c.Imm>>spare.zeros != 0 {
			spare.zeros++
		}
		return x.shifted(c.Int()), c.Imm>>spare.zeros == 0 && p.require(p.bounds(x, s), p.fixed(spare))
	}
	return l, ok && p.require(p.bounds(l, s), p.fixed(limit))
}

// bounds gives the values of l wherever s holds.
func (p *Function) bounds(l linear, s *scope) bound {
	const maxEliminations = 2 // one guard for each dimension of a tile
	return p.plus(p.eliminate(linear{terms: l.terms}, s, s, maxEliminations), p.number(l.constant))
}

// eliminate adds up the terms' bounds. That forgets how atoms are related, so it also subtracts each
// fact from facts on that cancels two of them, as Fourier and Motzkin do.
func (p *Function) eliminate(l linear, s, facts *scope, depth int) bound {
	total := p.number(0)
	for _, t := range l.terms {
		total = p.plus(total, p.times(p.valuesOfAtom(t.atom, s), p.number(t.factor)))
	}
	total = p.plus(total, p.number(l.constant))
	if depth == 0 || len(l.terms) < 2 {
		return total
	}
	subtract := func(fact linear, others *scope) {
		if rest, factor := cancel(l, fact); factor > 0 {
			total = p.meet(total, p.atLeast(p.eliminate(rest, s, others, depth-1)))
		} else if factor < 0 {
			total = p.meet(total, p.atMost(p.eliminate(rest, s, others, depth-1)))
		}
	}
	for f := facts; f != nil && p.spend(); f = f.parent {
		subtract(f.fact, f.parent)
	}
	for _, t := range l.terms {
		for _, fact := range p.definition(t.atom, s) {
			subtract(fact, facts)
		}
		if rest, factor := p.withoutRemainder(l, t.atom, s); factor != 0 {
			total = p.meet(total, p.plus(p.times(p.roundedDown(t.atom, s), p.number(factor)), p.eliminate(rest, s, facts, depth-1)))
		}
	}
	return total
}

// withoutRemainder writes l as rest + factor×(x - r), if r is x%y or x&y and l holds x, or else
// gives the factor 0.
func (p *Function) withoutRemainder(l linear, r *ir.Value, s *scope) (rest linear, factor int64) {
	if r.Op != ir.And && r.Op != ir.RemS && r.Op != ir.RemU {
		return rest, 0
	}
	x := p.form(r.Args[0], s)
	down, ok := x.plus(atomOf(r), -1)
	if !ok || len(x.terms) == 0 {
		return rest, 0
	}
	factor = l.factorOf(x.terms[0].atom) / x.terms[0].factor
	if rest, ok = l.plus(down, -factor); !ok {
		return rest, 0
	}
	return rest, factor
}

// cancel writes l as rest + factor×fact so that two atoms drop out, or else gives the factor 0.
func cancel(l, fact linear) (rest linear, factor int64) {
	for i, t := range fact.terms {
		factor = l.factorOf(t.atom) / t.factor
		cancels := func(u term) bool { return l.factorOf(u.atom) == product(factor, u.factor) }
		if factor == 0 || !cancels(t) || !slices.ContainsFunc(fact.terms[i+1:], cancels) {
			continue
		}
		if rest, ok := l.plus(fact, -factor); ok {
			return rest, factor
		}
	}
	return rest, 0
}

// valuesOf gives those of an integer wherever s holds.
func (p *Function) valuesOf(v *ir.Value, s *scope) bound { return p.bounds(p.form(v, s), s) }
