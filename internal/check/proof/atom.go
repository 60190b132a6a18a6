package proof

import (
	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// valuesOfAtom gives what v's operation can give wherever s holds, less what s rules out.
func (p *Function) valuesOfAtom(v *ir.Value, s *scope) bound {
	at := place{v, p.relevant(s, v)}
	values, ok := p.atoms[at]
	if ok {
		return values
	}
	if !p.descend() {
		return p.fixed(valuesOf(v.Type))
	}
	values = p.results(v, at.scope)
	for f := at.scope; f != nil && p.spend(); f = f.parent {
		if f.phi == v {
			values = p.meet(values, f.values)
		} else if factor := f.fact.factorOf(v); factor != 0 {
			values = p.meet(values, p.solve(factor, p.bounds(f.fact.without(v), f.parent)))
		}
	}
	p.depth--
	p.atoms[at] = values
	return values
}

func (p *Function) results(v *ir.Value, s *scope) bound {
	if values, ok := p.passed[v]; ok {
		return values
	}
	switch op := v.Op; {
	case op == ir.Const:
		return p.number(v.Int())
	case op.IsQuery():
		return p.answer(v)
	case op == ir.Param && p.isKernel && p.launch != nil && !p.launch.AnyValues:
		return p.add(step{kind: argument, to: v.Type, n: int64(v.Imm)})
	case op == ir.Load:
		return p.loaded(v)
	case op == ir.Select:
		return p.join(p.valuesOf(v.Args[1], p.assume(s, v.Args[0], true)), p.valuesOf(v.Args[2], p.assume(s, v.Args[0], false)))
	case op == ir.Phi && !v.Block.IsHeader():
		values := p.fixed(empty)
		for i, from := range v.Block.Preds {
			values = p.join(values, p.valuesOf(v.Args[i], p.arriving(from, v.Block, s)))
		}
		return values
	case op == ir.Mul:
		return p.wrap(v.Type, p.unwrapped(v, s))
	case ir.Add <= op && op <= ir.Popcount, ir.SExt <= op && op <= ir.Trunc:
		x, y := v.Args[0], v.Args[len(v.Args)-1]
		values := p.add(step{kind: operation, op: op, to: v.Type, from: x.Type, x: p.operand(x, s), y: p.operand(y, s)})
		return p.meet(values, p.reflected(v, s))
	}
	return p.fixed(valuesOf(v.Type))
}

// reflected bounds max(x, c - x) and min(x, c - x), with which a kernel mirrors an index at an edge.
func (p *Function) reflected(v *ir.Value, s *scope) bound {
	if v.Op == ir.MinS || v.Op == ir.MaxS {
		x, y := p.form(v.Args[0], s), p.form(v.Args[1], s)
		switch both, ok := x.plus(y, 1); {
		case !ok || len(both.terms) >= len(x.terms)+len(y.terms):
		case v.Op == ir.MinS: // both - 2v >= 0
			return p.solve(-2, p.bounds(both, s))
		default:
			return p.solve(2, p.minus(p.number(0), p.bounds(both, s)))
		}
	}
	return p.fixed(everything)
}

// definition gives the facts, each at least 0, that tie an atom to its operands.
func (p *Function) definition(v *ir.Value, s *scope) []linear {
	switch v.Op {
	case ir.MinS, ir.MaxS, ir.MinU, ir.MaxU, ir.DivS, ir.DivU, ir.ShrS, ir.ShrU, ir.And, ir.Mul:
	default:
		return nil
	}
	at := place{v, p.relevant(s, v)}
	facts, ok := p.definitions[at]
	if !ok && p.descend() {
		facts = p.relations(v, at.scope)
		p.definitions[at] = facts
		p.depth--
	}
	return facts
}

func (p *Function) relations(v *ir.Value, s *scope) (facts []linear) {
	atMost := func(x, y linear) {
		if gap, ok := y.plus(x, -1); ok {
			facts = append(facts, gap)
		}
	}
	// down is x rounded down to a multiple of unit.
	roundsDown := func(x *ir.Value, down, unit linear) {
		whole := p.form(x, s)
		if next, ok := down.plus(unit, 1); ok && p.isNatural(whole, s) && p.isNatural(unit.shifted(-1), s) {
			atMost(down, whole)
			atMost(whole, next.shifted(-1))
		}
	}
	self, x, y := atomOf(v), v.Args[0], v.Args[1]
	scaled := func(n int64) { roundsDown(x, linear{terms: []term{{v, n}}}, linear{constant: n}) }
	switch op, c := v.Op, y.Int(); {
	case op.IsMinMax():
		a, b := p.form(x, s), p.form(y, s)
		if signed := op == ir.MinS || op == ir.MaxS; !signed && (!p.isNatural(a, s) || !p.isNatural(b, s)) {
			break
		}
		for _, operand := range [...]linear{a, b} {
			if op == ir.MinS || op == ir.MinU {
				atMost(self, operand)
			} else {
				atMost(operand, self)
			}
		}
	case op == ir.Mul: // (x / y) * y
		for i, q := range v.Args {
			if (q.Op == ir.DivS || q.Op == ir.DivU) && q.Args[1] == v.Args[1-i] {
				roundsDown(q.Args[0], self, p.form(q.Args[1], s))
			}
		}
	case y.Op != ir.Const || c <= -maxFactor || c >= maxFactor:
	case op.IsDivision() && c > 0:
		scaled(c)
	case (op == ir.ShrS || op == ir.ShrU) && uint64(c) < uint64(min(v.Type.Bits(), maxZeros)):
		scaled(1 << c)
	case op == ir.And && c < 0 && -c&(-c-1) == 0:
		roundsDown(x, self, linear{constant: -c})
	}
	return facts
}

func (p *Function) operand(v *ir.Value, s *scope) bound {
	if v.Type == ir.I1 {
		return p.fixed(valuesOf(ir.I1))
	}
	return p.valuesOf(v, s)
}

func (p *Function) wrap(t ir.Type, x bound) bound {
	return p.add(step{kind: wrapping, to: t, x: x, y: x})
}

// unwrapped gives the results of a Mul or a Shl, as if its type had no end.
func (p *Function) unwrapped(v *ir.Value, s *scope) bound {
	factor := p.valuesOf(v.Args[1], s)
	if v.Op == ir.Shl {
		if !p.require(factor, p.fixed(between(0, int64(v.Type.Bits())-2, 0))) {
			return p.fixed(everything)
		}
		factor = p.add(step{kind: operation, op: ir.Shl, to: ir.I64, from: ir.I64, x: p.number(1), y: factor})
	}
	return p.times(p.valuesOf(v.Args[0], s), factor)
}

// roundedDown gives x - rest, where rest is x%y or x&y.
func (p *Function) roundedDown(rest *ir.Value, s *scope) bound {
	x := rest.Args[0]
	whole, unit := p.valuesOf(x, s), p.valuesOf(rest.Args[1], s)
	apply := func(op ir.Op, a, b bound) bound {
		return p.add(step{kind: operation, op: op, to: x.Type, from: x.Type, x: a, y: b})
	}
	switch {
	case !p.require(whole, p.fixed(natural)):
	case rest.Op == ir.And:
		return apply(ir.And, whole, p.minus(p.number(-1), unit))
	case p.require(unit, p.fixed(interval{lo: 1, hi: unbounded})):
		return p.meet(p.times(apply(ir.DivS, whole, unit), unit), p.atMost(whole))
	}
	return p.fixed(everything)
}

// answer prefers what the Spec tells, if that is as good: no launch need be tested for it.
func (p *Function) answer(v *ir.Value) bound {
	promised := valuesOf(v.Type)
	if lo, hi, ok := p.spec.Bounds(v.Op, v.Imm); ok {
		promised = between(lo, hi, 0)
	}
	if p.launch == nil || p.launch.answer(v.Op, int64(v.Imm)) == promised {
		return p.fixed(promised)
	}
	return p.add(step{kind: query, op: v.Op, n: int64(v.Imm)})
}

// loaded knows the arguments that are passed by address, of which the launch has a copy of its own.
func (p *Function) loaded(v *ir.Value) bound {
	base, offset := analysis.SplitOffset(v.Args[0])
	isArgument := base.Op == ir.Param && p.isKernel && p.launch != nil
	if !isArgument || p.launch.Args[base.Imm].Data == nil {
		return p.fixed(valuesOf(v.Type))
	}
	return p.add(step{kind: field, to: v.Type, n: int64(base.Imm), fixed: point(offset)})
}
