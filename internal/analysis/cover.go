package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Launch is what decides where a kernel writes. Dimensions that it lacks have size 1.
type Launch struct {
	Offset, Global [3]uint64
	Local          [3]uint64 // all zero where the driver chooses
	Args           []uint64  // the bits of each integer argument
}

// Equal reports whether two launches are the same.
func (l *Launch) Equal(other *Launch) bool {
	return l.Offset == other.Offset && l.Global == other.Global && l.Local == other.Local && slices.Equal(l.Args, other.Args)
}

// Limits that keep a proof to some milliseconds.
const (
	maxSteps = 20_000
	maxRuns  = 1 << 16
)

// effort limits a proof. What lies beyond it goes unproved.
type effort struct {
	steps int // blocks and values of one walk
	runs  int // separate runs of bytes
}

// Overwrites reports whether Covered is all, as far as a proof shows that costs less than clearing the bytes.
func (e *Effects) Overwrites(param, size int, l Launch) bool {
	const leastSteps, bytesPerStep, bytesPerRun = 100, 16 << 10, 4 << 10
	return slices.Equal(e.covered(param, size, l, effort{leastSteps + size/bytesPerStep, 1 + size/bytesPerRun}), Extents{{0, size}})
}

// Covered returns those of the first size bytes at a parameter that a launch has surely written if it
// ran to its end. It follows boxes of work-items through the kernel, and so finds the stores whose
// addresses and conditions are affine in the ids.
func (e *Effects) Covered(param, size int, l Launch) Extents {
	return e.covered(param, size, l, effort{maxSteps, maxRuns})
}

func (e *Effects) covered(param, size int, l Launch, most effort) (covered Extents) {
	whole, joins := Union(Extent{0, size}), PostDominators(e.kernel)
	// A test of the global id is a box only without groups, and a closer look may spend all its steps
	// before the stores that matter. So no one walk finds everything.
	for depth := range intoLoops + 1 {
		for _, group := range l.groupings() {
			w := walker{Launch: l, target: e.kernel.Params[param].Value, group: group, joins: joins, depth: depth, budget: most.steps}
			w.walk(e.kernel.Entry(), path{w.everyone(), map[*ir.Value]affine{}})
			if covered = covered.Plus(bytesOf(w.stores, most.runs)).Within(whole); slices.Equal(covered, whole) {
				return covered
			}
		}
	}
	return covered
}

// groupings returns no size of group, and also the launch's if all its groups have that.
func (l *Launch) groupings() [][3]int64 {
	var group [3]int64
	for d, n := range l.Local {
		if l.Global[d] == 0 || l.Global[d] >= huge {
			return nil
		} else if n != 0 && l.Global[d]%n == 0 {
			group[d] = int64(n)
		}
	}
	return slices.Compact([][3]int64{{}, group})
}

// depth is how closely a walk looks.
type depth int

const (
	pastArms  depth = iota // it skips a branch that it cannot decide
	intoArms               // it finds the stores that both arms of one make
	intoLoops              // it also follows phis, and so the trips of loops
)

type walker struct {
	Launch
	target *ir.Value
	group  [3]int64 // 0 where it is not known
	joins  []*ir.Block
	depth  depth
	budget int
	stores []store
	forks  []*ir.Block // the branches whose arms are being walked, the innermost last
}

// everyone is the whole range.
func (w *walker) everyone() (all box) {
	for d, n := range w.Global {
		size := max(w.group[d], 1)
		all[d].hi, all[3+d].hi = int64(n)/size-1, size-1
	}
	return all
}

// store is what each work-item of a box writes.
type store struct {
	box     box
	address affine
	width   int64
}

// path is work-items that have all come one way, and the phis that are known there.
type path struct {
	box  box
	phis map[*ir.Value]affine
}

// walk notes the stores that all of p's work-items make from b on, or up to the end of an arm.
func (w *walker) walk(b *ir.Block, p path) {
	var end *ir.Block
	if n := len(w.forks); n > 0 {
		end = w.joins[w.forks[n-1].ID]
	}
	for ; b != nil && b != end && w.budget > 0; w.budget-- {
		for _, v := range b.Values {
			w.note(v, &p)
		}
		switch b.Exit {
		case ir.Jump:
			b = w.enter(b, b.Succs[0], &p)
		case ir.Branch:
			b = w.branch(b, &p)
		default:
			return
		}
	}
}

func (w *walker) note(v *ir.Value, p *path) {
	width := int64(v.Imm)
	if v.Op == ir.Store {
		width = int64(v.Args[1].Type.Size())
	} else if v.Op != ir.MemCopy && v.Op != ir.MemZero {
		return
	}
	if address, ok := w.eval(v.Args[0], p); ok && address.param == w.target {
		w.stores = append(w.stores, store{p.box, address, width})
	}
}

// enter moves p along an edge, and returns its end.
func (w *walker) enter(from, to *ir.Block, p *path) *ir.Block {
	if w.depth < intoLoops || len(to.Phis()) == 0 {
		return to
	}
	before := path{p.box, maps.Clone(p.phis)}
	for _, phi := range to.Phis() {
		if phi.Op != ir.Phi {
			continue
		}
		delete(p.phis, phi)
		if a, ok := w.eval(phi.Args[to.PredIndex(from)], &before); ok {
			p.phis[phi] = a
		}
	}
	return to
}

// branch returns where p goes on from b. It may split off some work-items, and walk them to the end.
func (w *walker) branch(b *ir.Block, p *path) *ir.Block {
	parts, ok := w.decide(b.Args[0], p)
	if !ok {
		w.bothArms(b, p)
		return w.skip(b, p)
	}
	way := func(part verdict) *ir.Block {
		if part.holds {
			return b.Succs[0]
		}
		return b.Succs[1]
	}
	for _, part := range parts[1:] {
		other := path{part.box, maps.Clone(p.phis)}
		w.walk(w.enter(b, way(part), &other), other)
	}
	p.box = parts[0].box
	return w.enter(b, way(parts[0]), p)
}

// bothArms notes the stores that p's work-items make whichever way they go from b.
func (w *walker) bothArms(b *ir.Block, p *path) {
	if w.depth < intoArms || slices.Contains(w.forks, b) {
		return
	}
	before := w.stores
	var arms [2][]store
	w.forks = append(w.forks, b)
	for i, next := range b.Succs {
		arm := path{p.box, maps.Clone(p.phis)}
		w.stores = nil
		w.walk(w.enter(b, next, &arm), arm)
		arms[i] = w.stores
	}
	w.forks = w.forks[:len(w.forks)-1]
	w.stores = append(before, slices.DeleteFunc(arms[0], func(s store) bool { return !slices.Contains(arms[1], s) })...)
}

// skip returns the block that all ways from b lead to, and forgets the phis on those ways.
func (w *walker) skip(b *ir.Block, p *path) *ir.Block {
	join, seen := w.joins[b.ID], map[*ir.Block]bool{}
	for work := slices.Clone(b.Succs); len(work) > 0 && len(p.phis) > 0; work = work[1:] {
		next := work[0]
		for _, phi := range next.Phis() {
			delete(p.phis, phi)
		}
		if next != join && !seen[next] {
			seen[next], work = true, append(work, next.Succs...)
		}
		w.budget--
	}
	return join
}

// verdict is a box throughout which a condition holds, or does not.
type verdict struct {
	box   box
	holds bool
}

// decide splits p's box by a condition.
func (w *walker) decide(cond *ir.Value, p *path) (parts []verdict, ok bool) {
	if w.budget--; w.budget < 0 {
		return nil, false
	}
	switch cond.Op {
	case ir.Const:
		return []verdict{{p.box, cond.Imm != 0}}, true
	case ir.Eq, ir.Ne, ir.LtS, ir.LeS, ir.LtU, ir.LeU:
		return w.compare(cond, p)
	case ir.And, ir.Or, ir.Xor:
	default:
		return nil, false
	}
	lefts, ok := w.decide(cond.Args[0], p)
	for _, left := range lefts {
		rights, known := w.decide(cond.Args[1], &path{left.box, p.phis})
		for _, right := range rights {
			holds := ir.EvalLane(cond.Op, ir.I1, ir.I1, truth(left.holds), truth(right.holds), 0) != 0
			parts = append(parts, verdict{right.box, holds})
		}
		ok = ok && known
	}
	return parts, ok
}

func (w *walker) compare(cond *ir.Value, p *path) ([]verdict, bool) {
	operand := w.eval
	if cond.Op == ir.LtU || cond.Op == ir.LeU {
		operand = w.natural
	}
	a, first := operand(cond.Args[0], p)
	b, second := operand(cond.Args[1], p)
	difference, ok := a.plus(b, -1)
	if !first || !second || !ok || a.param != b.param {
		return nil, false
	}
	holdsAt := func(sign int) bool {
		switch cond.Op {
		case ir.Eq:
			return sign == 0
		case ir.Ne:
			return sign != 0
		case ir.LtS, ir.LtU:
			return sign < 0
		}
		return sign <= 0
	}
	return bisect(difference, p.box, holdsAt)
}

// bisect splits a box by a test of a's sign, if that is the same throughout or depends on one axis.
func bisect(a affine, in box, test func(sign int) bool) ([]verdict, bool) {
	least, most, ok := a.bounds(&in)
	low, high := cmp.Compare(least, 0), cmp.Compare(most, 0)
	if !ok || test(low) == test(high) && test(low) == test((low+high)/2) {
		return []verdict{{in, test(low)}}, ok
	}
	axis := -1
	for i, step := range a.step {
		if step != 0 && in[i].lo < in[i].hi {
			if axis >= 0 {
				return nil, false
			}
			axis = i
		}
	}
	left, right := in, in
	left[axis].hi = (in[axis].lo + in[axis].hi) / 2
	right[axis].lo = left[axis].hi + 1
	parts, _ := bisect(a, left, test)
	rest, _ := bisect(a, right, test)
	if last := &parts[len(parts)-1]; last.holds == rest[0].holds {
		last.box[axis].hi, rest = rest[0].box[axis].hi, rest[1:]
	}
	return append(parts, rest...), true
}
