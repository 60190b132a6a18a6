package kernelgen

import (
	"fmt"
	"sync"
)

// An edge is a number at which some integer type wraps. An access near one starts from a large
// index, and comes back into its array by a base that went through the same arithmetic.

func (g *generator) anyEdge() uint64 {
	narrow := oneOf[uint64](g, 1<<7, 1<<8, 1<<15, 1<<16)
	other := oneOf[uint64](g, 1<<29, 1<<30, 1<<31-1<<16, 3_000_000_000, 3<<31, 1<<33, 1<<40, 1<<63, 0, 1<<64-1<<31)
	return oneOf(g, 1<<31, 1<<31, 1<<31, 1<<32, 1<<32, narrow, other)
}

func (g *generator) wideType() ctype {
	return oneOf(g, intType, uintType, uintType, longType, sizeType)
}

// access is a way to come to an element of an array.
type access struct {
	index, bias term              // the element is (array - bias)[index]
	neighbour   func(by int) term // the index, had so much been added before the base was taken away
	guard       term
	axis        int    // along which the index changes, or -1 for all
	loop        string // the head of one, or nothing
	trips       int
	counter     term // what the loop computes in every trip, whatever the guard says
}

var input = sync.OnceValue(Input)

// drawAccess makes one that may or may not be defined. Unless it is based, its index stays large.
func (g *generator) drawAccess(based bool) access {
	dims := len(g.Launches[0].Global)
	a := access{bias: small(0), axis: oneOf(g, g.axis, g.axis, g.axis, g.IntN(dims), -1), trips: 1, counter: small(0)}
	var x, pivot term // pivot is what x is for some work-item
	few := small(1)   // the guard that a long stride needs
	if a.axis >= 0 && g.chance(65) {
		x, pivot = globalID(a.axis), oneOf(g, baseTerm, baseTerm, mTerm, globalOffset(a.axis))
	} else {
		count := itemTerm(g.wideType())
		if a.axis >= 0 {
			count = position(a.axis).to(count.ctype)
		}
		if g.chance(choose(based, 10, 40)) {
			few = count.op("<", small(oneOf(g, 2, 4, 8, 16, 1000)))
			count = count.op("*", number(g.wideType(), oneOf[int64](g, 0, 64, 1<<28, 1<<29, 1<<30, 1<<31, 1<<32, 1<<32+1)))
		}
		start := oneOf(g, baseTerm, mTerm, number(g.wideType(), int64(g.anyEdge())-g.Int64N(20)))
		x, pivot = start.op("+", count), start.op("+", small(g.IntN(24)))
	}
	narrow := choose(g.chance(25), oneOf(g, integerTypes...), oneOf(g, intType, uintType, uintType, g.wideType()))
	x, pivot = x.to(narrow), pivot.to(narrow)
	first, firstPivot := x, pivot
	for range oneOf(g, 0, 0, 1, 1, 2, 3) {
		x, pivot = g.bend(x, pivot)
	}
	if g.chance(25) {
		x = g.loopOver(&a, x)
	}
	base := small(0)
	if based && g.chance(35) {
		a.bias = pivot
	} else if based {
		base = pivot.to(oneOf(g, pivot.ctype, pivot.ctype, longType, sizeType, g.wideType()))
	}
	a.neighbour = func(by int) term { return x.plus("+", small(by)).plus("-", base) }
	a.index = a.neighbour(0)
	a.guard = oneOf(g, small(1), small(1), g.guard(x, pivot), g.guard(x, pivot), g.guard(first, firstPivot))
	if g.chance(15) {
		a.guard = a.guard.pick(g.guard(x, pivot), small(0))
	}
	if few.text != "1" {
		a.guard = few.pick(a.guard, small(0))
	}
	return a
}

// bend takes an index and its pivot through one more operation.
func (g *generator) bend(x, pivot term) (term, term) {
	both := func(operator string, y term) (term, term) { return x.op(operator, y), pivot.op(operator, y) }
	edge := number(g.wideType(), int64(g.anyEdge())-oneOf(g, 0, 0, g.Int64N(20)))
	switch g.IntN(12) {
	case 0, 1:
		t := oneOf(g, integerTypes...)
		return x.to(t), pivot.to(t)
	case 2, 3:
		return both(oneOf(g, "+", "-"), oneOf(g, edge, edge, mTerm, nTerm, number(g.wideType(), g.Int64N(20))))
	case 4:
		return both("*", number(g.wideType(), oneOf[int64](g, 2, 2, 3, 4, -1, -2)))
	case 5:
		return edge.op("-", x), edge.op("-", pivot)
	case 6:
		return both(oneOf(g, ">>", "/"), small(oneOf(g, 1, 2, 2, 4)))
	case 7:
		return both(oneOf(g, "^", "|", "&"), number(x.ctype, oneOf(g, 1, -2, -1, int64(g.anyEdge()), int64(g.anyEdge())-1)))
	case 8:
		return both("%", number(oneOf(g, longType, sizeType, uintType), oneOf[int64](g, 1<<31, 1<<31-1, 1<<32-1, 1<<16, 1<<8, 100)))
	case 9:
		limit := pivot.op("+", small(g.IntN(30))).to(x.ctype)
		return x.op(oneOf(g, "<", ">"), limit).pick(x, limit), pivot
	case 10:
		row := position(g.IntN(len(g.Launches[0].Global))).to(x.ctype)
		return x.op("+", row.op("*", small(oneOf(g, 1, 4, 16)))), pivot
	}
	return x.op("+", g.datum()), pivot
}

// datum is a small number that the compiler cannot know.
func (g *generator) datum() term {
	start := g.Int64N(1000)
	loaded := term{ctype{'u', 1, 1}, fmt.Sprintf("in[item + %d]", start), func(p *point) int64 { return int64(input()[p.item+start]) }}
	return loaded.op("&", small(oneOf(g, 1, 7, 255)))
}

// loopOver moves an index in each trip of a loop, as a sum or as a variable of its own.
func (g *generator) loopOver(a *access, x term) term {
	a.trips = oneOf(g, 2, 3, 5, 20, choose(g.has(Run), 2, 70))
	t, name := g.wideType(), g.fresh("j")
	trip := term{t, name, func(p *point) int64 { return p.trip }}
	end := oneOf(g, fmt.Sprint(a.trips), fmt.Sprintf("%d + (n > 40)", a.trips), fmt.Sprintf("%d + (table[0] != table[0 * n])", a.trips))
	step := oneOf(g, small(1), small(1), small(-1), small(16), globalSize(max(a.axis, 0)), number(uintType, 1<<31)).to(x.ctype)
	if g.chance(50) {
		a.loop = fmt.Sprintf("for (%[1]v %[2]s = 0; %[2]s < %[3]s; %[2]s++) ", t, name, end)
		return x.op("+", trip.op("*", step))
	}
	a.loop = fmt.Sprintf("for (%[1]v %[2]s = 0, %[2]s_x = %[4]v; %[2]s < %[3]s; %[2]s++, %[2]s_x += %[5]v) ", x.ctype, name, end, x, step)
	moved := term{x.ctype, name + "_x", func(p *point) int64 { return x.wrap(x.value(p) + p.trip*step.value(p)) }}
	a.counter = moved.op("+", step)
	return moved
}

// guard switches some work-items off: most often those on one side of the pivot.
func (g *generator) guard(x, pivot term) term {
	switch g.IntN(8) {
	case 0:
		t := oneOf(g, uintType, sizeType)
		return x.to(t).op("-", pivot.to(t)).op("<", oneOf(g, nTerm, small(5), small(100)))
	case 1:
		return itemTerm(intType).op(">=", oneOf(g, nTerm, small(1+g.IntN(12))))
	case 2:
		return g.datum().op("!=", small(0))
	case 3:
		return x.op(oneOf(g, ">=", "<"), number(x.ctype, int64(oneOf(g, 0, g.edge))+g.Int64N(4)))
	}
	return x.op(oneOf(g, ">=", ">=", ">=", ">", "<", "<=", "!="), pivot)
}

// footprint is the elements that an access comes to.
type footprint struct {
	lo, hi int64
	owned  bool // no two work-items of a launch come to the same
}

// measure reports whether an access is defined and not idle, given which elements exist. Work-items
// in different rows, if there are rows, have different arrays.
func (g *generator) measure(a access, row term, exists func(element int64) bool) (f footprint, ok bool) {
	const maxBias = 1 << 44 // elements; a biased pointer must not wrap around memory
	type cell struct {
		*Launch
		row, element int64
	}
	owners := map[cell]int64{}
	f.owned = true
	for p := range g.points(a.trips) {
		if a.counter.value(p); a.guard.value(p) != 0 {
			bias := a.bias.value(p)
			element := a.index.value(p) - bias
			if bias < -maxBias || bias > maxBias || !exists(element) {
				return f, false
			}
			f.lo, f.hi, ok = min(f.lo, element), max(f.hi, element), true
			if at := (cell{p.Launch, row.value(p), element}); f.owned {
				owner, taken := owners[at]
				owners[at], f.owned = p.item, !taken || owner == p.item
			}
		}
		if p.overflowed {
			return f, false
		}
	}
	return f, ok
}
