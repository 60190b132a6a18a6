package proof

// trace writes down steps, and takes each at once for the launch at hand. So the prover learns whether
// a premise is true now, and relies only on those that are.
type trace struct {
	launch *Launch
	steps  []step
	values []interval // of each step, for this launch
	known  map[step]bound
	needs  []need
	needed map[[2]bound]int // the index of the need with that x and limit
}

// add shares equal steps, and folds those that do not depend on the launch.
func (t *trace) add(s step) bound {
	if s.kind >= sum && t.isFixed(s.x) && t.isFixed(s.y) {
		s = step{fixed: s.eval(nil, t.values)}
	}
	b, ok := t.known[s]
	if !ok {
		b = bound(len(t.steps))
		t.known[s], t.steps, t.values = b, append(t.steps, s), append(t.values, s.eval(t.launch, t.values))
	}
	return b
}

func (t *trace) isFixed(x bound) bool { return t.steps[x].kind == constant }

func (t *trace) is(x bound, value interval) bool { return t.isFixed(x) && t.values[x] == value }

func (t *trace) fixed(value interval) bound { return t.add(step{fixed: value}) }

func (t *trace) number(n int64) bound { return t.fixed(point(n)) }

// combine takes a step that commutes, and which neutral leaves as it is. A constant goes on the right.
func (t *trace) combine(k kind, neutral interval, x, y bound) bound {
	if t.isFixed(x) {
		x, y = y, x
	}
	if t.is(y, neutral) || x == y && k >= union {
		return x
	}
	return t.add(step{kind: k, x: x, y: y})
}

func (t *trace) plus(x, y bound) bound  { return t.combine(sum, point(0), x, y) }
func (t *trace) times(x, y bound) bound { return t.combine(times, point(1), x, y) }
func (t *trace) join(x, y bound) bound  { return t.combine(union, empty, x, y) }
func (t *trace) meet(x, y bound) bound  { return t.combine(common, everything, x, y) }

func (t *trace) minus(x, y bound) bound { return t.plus(x, t.times(y, t.number(-1))) }

// atLeast is all from the least of x upward, and atMost all from its greatest downward.
func (t *trace) atLeast(x bound) bound { return t.plus(x, t.fixed(natural)) }
func (t *trace) atMost(x bound) bound  { return t.plus(x, t.fixed(interval{lo: -unbounded})) }

// solve bounds the n for which c*n + x >= 0.
func (t *trace) solve(c int64, x bound) bound { return t.add(step{kind: solution, x: x, y: x, n: c}) }

// isIn reports whether x lies in limit for this launch, and promises nothing of others.
func (t *trace) isIn(x, limit bound) bool { return t.values[x].isIn(t.values[limit]) }

// require reports whether x lies in limit, and if so makes that a premise.
func (t *trace) require(x, limit bound) bool {
	if !t.isIn(x, limit) {
		return false
	} else if t.isFixed(x) && t.isFixed(limit) {
		return true
	}
	// Neighbouring accesses differ by constants, and share one need.
	n := need{x, limit, point(0)}
	if t.isFixed(x) {
		n.x, n.shift = t.number(0), t.values[x]
	}
	for s := t.steps[n.x]; s.kind == sum && t.isFixed(s.y) && t.values[limit].zeros == 0; s = t.steps[n.x] {
		n.x, n.shift = s.x, n.shift.plus(t.values[s.y])
	}
	if i, ok := t.needed[[2]bound{n.x, limit}]; ok {
		t.needs[i].shift = t.needs[i].shift.join(n.shift)
	} else {
		t.needed[[2]bound{n.x, limit}], t.needs = len(t.needs), append(t.needs, n)
	}
	return true
}

// Premises returns those of the answers so far, with only the steps that they depend on.
func (t *trace) Premises() (p Premises) {
	moved := make([]bound, len(t.steps)) // one more than each step's new index
	var keep func(bound) bound
	keep = func(x bound) bound {
		if moved[x] == 0 {
			s := t.steps[x]
			if s.kind >= sum {
				s.x, s.y = keep(s.x), keep(s.y)
			}
			p.steps = append(p.steps, s)
			moved[x] = bound(len(p.steps))
		}
		return moved[x] - 1
	}
	for _, n := range t.needs {
		p.needs = append(p.needs, need{keep(n.x), keep(n.limit), n.shift})
	}
	return p
}
