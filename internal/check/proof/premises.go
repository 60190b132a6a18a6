package proof

import (
	"encoding/binary"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// Launch is what a proof may rest on.
type Launch struct {
	Block *launch.Block
	Box   launch.Slice // the work-items that the variant runs
	Args  []Arg
	// AnyValues keeps proofs from resting on the integer arguments, where a second compilation would cost too much.
	AnyValues bool

	values []interval // kept from one test to the next, so that none allocates
}

// Arg is an argument.
type Arg struct {
	Bits         uint64
	Data         []byte // of a struct, a vector or an image's descriptor
	Before, Size int64  // of a pointer: the bytes of its object that lie before it, and in all
}

// Premises is what a proof needs of a launch: that some intervals, which its steps work out from the
// launch, lie in others. The zero value needs nothing.
type Premises struct {
	steps []step
	needs []need
}

// bound is an interval that may depend on the launch: the index of the step that gives it.
type bound int32

// need is that x, moved by any of shift, lies in limit.
type need struct {
	x, limit bound
	shift    interval
}

// step gives an interval from the launch, or from those of the steps x and y.
type step struct {
	kind     kind
	op       ir.Op
	to, from ir.Type
	x, y     bound
	n        int64
	fixed    interval
}

type kind uint8

const (
	constant kind = iota // fixed
	query                // op, of dimension n
	argument             // the bits of argument n
	field                // what lies at offset fixed.lo of its data
	extent               // the offsets from it that lie in its object

	// The rest have operands.

	sum
	times
	union
	common
	solution  // see interval.solve, with n
	wrapping  // see interval.wrapped
	remaining // see interval.remaining
	headroom  // see interval.headroom
	operation // op
)

// Hold reports whether the proof is good for l.
func (p *Premises) Hold(l *Launch) bool {
	l.values = slices.Grow(l.values[:0], len(p.steps))[:len(p.steps)]
	for i := range p.steps {
		l.values[i] = p.steps[i].eval(l, l.values)
	}
	for _, n := range p.needs {
		if !l.values[n.x].plus(n.shift).isIn(l.values[n.limit]) {
			return false
		}
	}
	return true
}

func (s *step) eval(l *Launch, values []interval) interval {
	switch s.kind {
	case constant:
		return s.fixed
	case query:
		return l.answer(s.op, s.n)
	case argument:
		return point(s.to.Signed(l.Args[s.n].Bits))
	case field:
		return read(s.to, l.Args[s.n].Data, s.fixed.lo)
	case extent:
		a := &l.Args[s.n]
		return between(-a.Before, a.Size-a.Before-1, 0)
	}
	switch x, y := values[s.x], values[s.y]; s.kind {
	case sum:
		return x.plus(y)
	case times:
		return x.times(y)
	case union:
		return x.join(y)
	case common:
		return x.meet(y)
	case solution:
		return x.solve(s.n)
	case wrapping:
		return x.wrapped(s.to)
	case remaining:
		return x.remaining(y)
	case headroom:
		return x.headroom(s.to)
	default:
		return apply(s.op, s.to, s.from, x, y)
	}
}

func read(t ir.Type, data []byte, offset int64) interval {
	if offset < 0 || offset > int64(len(data)-t.Size()) {
		return valuesOf(t)
	}
	var word [8]byte
	copy(word[:], data[offset:])
	return point(t.Signed(binary.LittleEndian.Uint64(word[:])))
}

// answer gives what a query about dimension d tells the work-items of the box.
func (l *Launch) answer(query ir.Op, d int64) interval {
	b := l.Block
	if max(b.Global[d], b.Offset[d]) >= unbounded/4 {
		return everything
	}
	first, last := int64(l.Box.Begin[d]), int64(l.Box.End[d])-1
	offset, size, local := int64(b.Offset[d]), int64(b.Global[d]), int64(b.Local[d])
	switch query {
	case ir.GlobalID:
		return between(offset+first, offset+last, 0)
	case ir.LocalID:
		return between(0, min(local-1, last-first), 0)
	case ir.GroupID:
		return between(first/local, last/local, 0)
	case ir.GlobalSize:
		return point(size)
	case ir.LocalSize:
		return between(min(local, size-last/local*local), min(local, size-first), 0)
	case ir.EnqueuedLocalSize:
		return point(local)
	case ir.NumGroups:
		return point(int64(b.Groups[d]))
	case ir.GlobalOffset:
		return point(offset)
	}
	return point(int64(b.Dims))
}
