package proof

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// loop is one that is being entered.
type loop struct {
	*Function
	header, latch *ir.Block
	entry, back   int    // indices among the header's predecessors
	known         *scope // at the start of every trip, so far
	trips         bound  // how often it has gone round
}

// enterLoop adds to s what holds of a header's phis on every trip.
func (p *Function) enterLoop(header *ir.Block, s *scope) *scope {
	back := slices.IndexFunc(header.Preds, func(b *ir.Block) bool { return p.dom.Dominates(header, b) })
	if len(header.Preds) != 2 || back < 0 {
		return s
	}
	l := &loop{Function: p, header: header, latch: header.Preds[back], entry: 1 - back, back: back, trips: p.fixed(natural)}
	l.known = p.arriving(header.Preds[l.entry], header, s)
	phis := slices.DeleteFunc(slices.Clone(header.Phis()), func(v *ir.Value) bool { return !p.matters[v.ID] || !isNumber(v) })
	var others []*ir.Value
	for _, phi := range phis {
		if l.orderExit(phi); !l.boundCounter(phi) {
			others = append(others, phi)
		}
	}
	for _, phi := range phis {
		if by, ok := l.advance(phi.Args[back], phi, maxChoices); ok {
			// The steps are empty if none can be taken, and the first trip runs all the same.
			gone := l.join(l.number(0), l.times(by, l.trips))
			l.known = l.known.within(phi, l.wrap(phi.Type, l.plus(l.start(phi), gone)))
		}
	}
	for _, phi := range others {
		l.known = l.known.within(phi, l.join(l.start(phi), l.choices(phi.Args[back], phi, l.goingRound(l.known), maxChoices)))
	}
	return l.known
}

// maxChoices is the levels of selects, phis and sums between a phi and its next value.
const maxChoices = 4

func (l *loop) start(phi *ir.Value) bound { return l.valuesOf(phi.Args[l.entry], l.known) }

func (l *loop) goingRound(s *scope) *scope {
	return l.crossing(l.descending(s, l.header, l.latch), l.latch, l.header)
}

func (l *loop) isInvariant(v *ir.Value) bool {
	return v.Block == nil || !l.dom.Dominates(l.header, v.Block)
}

// boundCounter guesses that phi only rises, only falls to zero, or only falls. A guess that one trip
// keeps is true of all, and then the loop's tests tell how far it gets.
func (l *loop) boundCounter(phi *ir.Value) bool {
	start, next, room := l.start(phi), phi.Args[l.back], roomIn(phi.Type)
	// The guess leaves room for a step, or else for a small factor.
	inner := l.fixed(between(room.lo/8, room.hi/8, 0))
	by, steps := l.advance(next, phi, maxChoices)
	if steps {
		inner = l.add(step{kind: headroom, to: phi.Type, x: by, y: by})
	}
	rising, falling := l.atLeast(start), l.atMost(start)
	for _, guess := range [...]bound{rising, l.meet(falling, l.fixed(natural)), falling} {
		if guess = l.meet(guess, inner); !l.isIn(start, guess) {
			continue
		}
		values := l.join(start, l.valuesOf(next, l.goingRound(l.known.within(phi, guess))))
		if l.require(values, guess) {
			outside := l.known
			if l.known = l.known.within(phi, values); steps {
				l.relate(phi, by, values, outside)
			}
			return true
		}
	}
	return false
}

// relate ties a counter that steps one way to its start and to what the loop's tests compare it with,
// and counts the trips.
func (l *loop) relate(phi *ir.Value, by, values bound, outside *scope) {
	direction := int64(1)
	if l.values[by].hi <= 0 {
		direction = -1
	}
	forward := l.times(by, l.number(direction))
	if !l.require(forward, l.fixed(natural)) || !l.require(l.plus(values, by), l.fixed(roomIn(phi.Type))) {
		return
	}
	start, top := l.form(phi.Args[l.entry], outside), l.known
	round := l.goingRound(top)
	next := l.form(phi.Args[l.back], round)
	if gone, ok := difference(atomOf(phi), start, direction); ok && len(start.terms) > 0 {
		l.known = l.known.with(gone)
	}
	distance := l.times(l.minus(values, l.start(phi)), l.number(direction))
	for f := round; f != top; f = f.parent {
		// The fact is end - next >= 0. If the start is no farther, then phi never is.
		end, ok := next.plus(f.fact, direction)
		if !ok || slices.ContainsFunc(end.terms, func(t term) bool { return !l.isInvariant(t.atom) }) {
			continue
		}
		whole, ok := difference(end, start, direction)
		if !ok {
			continue
		}
		distance = l.meet(distance, l.atMost(l.join(l.bounds(whole, outside), l.number(0))))
		if left, ok := difference(end, atomOf(phi), direction); ok && len(end.terms) > 0 && l.isNatural(whole, outside) {
			l.known = l.known.with(left)
		}
	}
	if l.require(forward, l.fixed(interval{lo: 1, hi: unbounded})) {
		l.trips = l.meet(l.trips, l.atMost(l.add(step{kind: operation, op: ir.DivS, to: ir.I64, from: ir.I64, x: distance, y: forward})))
	}
}

// difference is (x - y) × direction.
func difference(x, y linear, direction int64) (linear, bool) {
	if direction < 0 {
		x, y = y, x
	}
	return x.plus(y, -1)
}

// advance gives what v adds to phi, modulo its type, if it is phi plus something on every path.
func (l *loop) advance(v, phi *ir.Value, depth int) (by bound, ok bool) {
	switch {
	case v == phi:
		return l.number(0), true
	case depth == 0 || l.isInvariant(v) || !l.spend():
	case v.Op == ir.Add:
		for i, x := range v.Args {
			if by, ok := l.advance(x, phi, depth-1); ok {
				return l.plus(by, l.valuesOf(v.Args[1-i], l.known)), true
			}
		}
	case v.Op == ir.Sub:
		if by, ok := l.advance(v.Args[0], phi, depth-1); ok {
			return l.minus(by, l.valuesOf(v.Args[1], l.known)), true
		}
	case isChoice(v):
		by = l.fixed(empty)
		for _, x := range alternatives(v) {
			other, ok := l.advance(x, phi, depth-1)
			if !ok {
				return by, false
			}
			by = l.join(by, other)
		}
		return by, true
	}
	return by, false
}

// choices gives what v may be, other than phi as it was.
func (l *loop) choices(v, phi *ir.Value, s *scope, depth int) bound {
	keepsPhi := l.sources[v.ID]&sketchOf(phi) != 0 || v.Op == ir.Phi
	switch {
	case v == phi:
		return l.fixed(empty)
	case depth == 0, !isChoice(v), !keepsPhi, l.isInvariant(v), !l.spend():
		return l.valuesOf(v, s)
	}
	values := l.fixed(empty)
	for i, x := range alternatives(v) {
		if v.Op == ir.Select {
			values = l.join(values, l.choices(x, phi, l.assume(s, v.Args[0], i == 0), depth-1))
		} else {
			values = l.join(values, l.choices(x, phi, l.arriving(v.Block.Preds[i], v.Block, s), depth-1))
		}
	}
	return values
}

func isChoice(v *ir.Value) bool { return v.Op == ir.Select || v.Op == ir.Phi && !v.Block.IsHeader() }

func alternatives(v *ir.Value) []*ir.Value {
	if v.Op == ir.Select {
		return v.Args[1:]
	}
	return v.Args
}

// orderExit finds a loop that goes on while its counter differs from an end that it is sure to hit.
// There "differs" means "has not reached".
func (l *loop) orderExit(phi *ir.Value) {
	next := phi.Args[l.back]
	from, c, ok := next.WithConst(ir.Add)
	by := phi.Type.Signed(c)
	size := uint64(max(by, -by))
	steps := ok && from == phi && bits.OnesCount64(size) == 1
	if !steps || size > 1<<maxZeros || l.latch.Exit != ir.Branch {
		return
	}
	for _, t := range l.tests(nil, l.latch.Args[0], l.latch.Succs[0] == l.header, maxChoices) {
		counter, end := t.x, t.y
		if l.isInvariant(counter) {
			counter, end = end, counter
		}
		if t.op != ir.Ne || counter != phi && counter != next || !l.isInvariant(end) {
			continue
		}
		first := l.form(phi.Args[l.entry], l.known)
		if counter == next {
			first = first.shifted(by)
		}
		gap, ok := difference(l.form(end, l.known), first, by)
		if !ok || !l.require(l.bounds(gap, l.known), l.fixed(between(0, unbounded, bits.TrailingZeros64(size)))) {
			continue
		}
		if l.ordered[t] = (test{ir.LtS, counter, end}); by < 0 {
			l.ordered[t] = test{ir.LtS, end, counter}
		}
	}
}
