package translate

import (
	"cmp"
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/gokernel/interval"
)

// fact is something that holds at a point of the kernel, because of the conditions that lead there.
type fact struct {
	kind     factKind
	a, b     form
	unsigned bool // a and b are uint64s, so it says nothing unless both are below 2⁶³
}

type factKind int

const (
	below factKind = iota
	atMost
	differs
	selective // some other condition, which may hold for few calls
	pinned    // one that depends on nothing but the indices
)

// slack is not negative where f holds, or not zero for one that differs.
func (f fact) slack() form {
	if f.kind == below {
		return f.b.plus(f.a, -1).offset(-1)
	}
	return f.b.plus(f.a, -1)
}

// prover writes the nodes by which the host bounds integers.
type prover struct {
	atoms
	facts  []fact
	nodes  []interval.Node
	places map[interval.Node]int64
	proofs []int64
}

// node adds a node, unless it is there already or can be computed now.
func (p *prover) node(op interval.Op, a, b int64) int64 {
	n := interval.Node{int64(op), a, b}
	if !n.IsLeaf() {
		x, isConst := p.known(a)
		if y, both := p.known(b); isConst && both {
			if z := op.Apply(x, y); !z.Unknown {
				return p.node(interval.Const, z.Lo, z.Hi)
			}
		} else if both && op == interval.Provided {
			return a
		}
	}
	if _, ok := p.places[n]; !ok {
		if p.places == nil {
			p.places = map[interval.Node]int64{}
		}
		p.places[n], p.nodes = int64(len(p.nodes)), append(p.nodes, n)
	}
	return p.places[n]
}

func (p *prover) known(place int64) (interval.Interval, bool) {
	n := p.nodes[place]
	return interval.Interval{Lo: n[1], Hi: n[2]}, interval.Op(n[0]) == interval.Const
}

// bounder bounds forms, given some facts.
type bounder struct {
	*prover
	given []fact
	memo  map[*atom]int64
	bare  *bounder // with no facts, which bounds the facts' own operands
}

func (p *prover) bounder() *bounder {
	usable := slices.DeleteFunc(slices.Clone(p.facts), func(f fact) bool { return f.kind > differs })
	return &bounder{p, usable, map[*atom]int64{}, &bounder{prover: p, memo: map[*atom]int64{}}}
}

func (b *bounder) sum(f form) int64 {
	total := b.node(interval.Const, f.k, f.k)
	for i, x := range f.terms {
		n := b.atom(x.atom)
		if x.by != 1 {
			n = b.node(interval.Mul, n, b.node(interval.Const, x.by, x.by))
		}
		if i > 0 || f.k != 0 {
			n = b.node(interval.Add, n, total)
		}
		total = n
	}
	return total
}

func (b *bounder) natural(n int64) int64 {
	return b.node(interval.Within, n, b.node(interval.Const, 0, math.MaxInt64))
}

func (b *bounder) atom(a *atom) int64 {
	if n, ok := b.memo[a]; ok {
		return n
	}
	var n int64
	if a.operands == nil {
		n = b.node(a.op, a.lo, a.hi)
	} else {
		n = b.node(interval.Fit, b.operation(a), b.node(interval.Const, a.lo, a.hi))
	}
	if a.varies != 0 {
		n = b.narrow(n, form{terms: []term{{a, 1}}})
	}
	b.memo[a] = n
	return n
}

func (b *bounder) operation(a *atom) int64 {
	operand := func(i int) int64 {
		if a.natural {
			return b.natural(b.form(a.operands[i]))
		}
		return b.form(a.operands[i])
	}
	if len(a.operands) == 1 {
		return operand(0)
	}
	n := b.node(a.op, operand(0), operand(1))
	if len(a.operands) == 2 {
		return n
	}
	// The third is a counter after its last step. That must not have wrapped on any trip, whatever holds on this one.
	next := cmp.Or(b.bare, b).sum(a.operands[2])
	return b.node(interval.Provided, n, b.node(interval.Within, next, b.node(interval.Const, a.lo, a.hi)))
}

func (b *bounder) form(f form) int64 {
	if len(f.varying().terms) < 2 {
		return b.sum(f)
	}
	return b.narrow(b.sum(f), f)
}

// narrow applies to n, which bounds f, each fact that differs from f only by what is fixed for a launch.
func (b *bounder) narrow(n int64, f form) int64 {
	for _, given := range b.given {
		for i, op := range []interval.Op{interval.AtLeast, interval.AtMost} {
			// f = rest + slack, or f = rest - slack
			rest := f.plus(given.slack(), int64(2*i-1))
			if rest.varies() != 0 {
				continue
			}
			if given.kind == differs {
				op = interval.Except
			}
			n = b.node(op, n, b.bare.provided(b.bare.sum(rest), given))
		}
	}
	return n
}

// provided makes n unknown unless the operands of f are what their forms say.
func (b *bounder) provided(n int64, f fact) int64 {
	for _, operand := range []form{f.a, f.b} {
		isWord := len(operand.terms) == 1 && operand.k == 0 && operand.terms[0].by == 1
		switch {
		case f.unsigned:
			n = b.node(interval.Provided, n, b.natural(b.sum(operand)))
		case !isWord:
			n = b.node(interval.Provided, n, b.sum(operand))
		}
	}
	return n
}

// What prove returns in place of a proof.
const (
	never  = -1
	always = -2
)

// prove returns the number of a proof that all the goals hold here.
func (p *prover) prove(goals ...fact) int {
	if len(goals) == 0 {
		return never
	}
	b, all := p.bounder(), int64(-1)
	for _, goal := range goals {
		isGiven := slices.ContainsFunc(b.given, func(f fact) bool {
			return f.kind <= goal.kind && !f.unsigned && f.a.equal(goal.a) && f.b.equal(goal.b)
		})
		if isGiven {
			continue
		}
		n := b.provided(b.form(goal.slack()), goal)
		if x, ok := p.known(n); ok && !x.NotNegative() {
			return never
		} else if ok {
			continue
		}
		if all >= 0 {
			n = p.node(interval.Min, all, n)
		}
		all = n
	}
	if all < 0 {
		return always
	}
	if !slices.Contains(p.proofs, all) {
		p.proofs = append(p.proofs, all)
	}
	return slices.Index(p.proofs, all)
}

// finish returns the nodes that the proofs need, and the proofs' places among them.
func (p *prover) finish() (nodes []interval.Node, proofs []int) {
	moved := map[int64]int64{}
	var keep func(place int64) int64
	keep = func(place int64) int64 {
		if _, ok := moved[place]; !ok {
			n := p.nodes[place]
			if !n.IsLeaf() {
				n[1], n[2] = keep(n[1]), keep(n[2])
			}
			moved[place], nodes = int64(len(nodes)), append(nodes, n)
		}
		return moved[place]
	}
	for _, place := range p.proofs {
		proofs = append(proofs, int(keep(place)))
	}
	return nodes, proofs
}
