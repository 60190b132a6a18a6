package spmd

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// shape is how a value differs over a gang. An affine value is held as one scalar, its base, which
// is its value in the first lane; a varying one is held in vectors. What a shape says is true of the
// lanes that need the value: the first lane need not be one of them.
type shape struct {
	kind  kind
	rows  bool  // it differs from row to row, and dy does not say how; then each row has its own base
	zeros uint8 // low bits that are zero at the start of each row
	dx    int64 // the step from one lane to the next
	dy    int64 // the step from one row to the next
	packing
}

type kind uint8

const (
	unknown kind = iota // not reached yet, or undefined
	affine
	likely // varying, but a vector's lanes often step by dx
	varying
)

var uniform = shape{kind: affine}

func (s shape) isAffine() bool { return s.kind <= affine }
func (s shape) byRow() bool    { return s.rows || s.dy != 0 }

// isFlat reports whether all the lanes of a row hold one value.
func (s shape) isFlat() bool    { return s.isAffine() && s.dx == 0 }
func (s shape) isUniform() bool { return s.isFlat() && !s.byRow() }

// perRow gives each row its own base, if they differ.
func (s shape) perRow() shape {
	s.rows, s.dy = s.byRow(), 0
	return s
}

// vary keeps the step as no more than a hint.
func (s shape) vary() shape { return shape{kind: max(s.kind, likely), rows: s.byRow(), dx: s.dx} }

// join is a shape that either of two can be held in.
func join(a, b shape) shape {
	switch {
	case a.kind == unknown:
		return b
	case b.kind == unknown:
		return a
	case a.kind == affine && b.kind == affine && a.dx == b.dx:
		if a.dy != b.dy || b.rows {
			a.rows, a.dy = true, 0
		}
		a.zeros = min(a.zeros, b.zeros)
		return a
	}
	s := shape{kind: varying, rows: a.byRow() || b.byRow()}
	if a.kind <= likely && b.kind <= likely && (a.dx == b.dx || a.dx == 0 || b.dx == 0) {
		s.kind, s.dx = likely, a.dx|b.dx
	}
	return s
}

// plus is the shape of a + b.
func plus(t ir.Type, a, b shape) shape {
	return shape{
		kind: max(a.kind, b.kind, affine), rows: a.rows || b.rows, zeros: min(a.zeros, b.zeros),
		dx: a.dx + b.dx, dy: a.dy + b.dy,
	}.in(t)
}

// times is the shape of s * n.
func times(t ir.Type, s shape, n int64) shape {
	s.dx, s.dy, s.zeros = s.dx*n, s.dy*n, s.zeros+uint8(bits.TrailingZeros64(uint64(n)))
	return s.in(t)
}

// in wraps s to a type, and drops what does not go with its kind.
func (s shape) in(t ir.Type) shape {
	s.dx, s.dy, s.zeros = t.Signed(uint64(s.dx)), t.Signed(uint64(s.dy)), min(s.zeros, uint8(t.Bits()))
	switch {
	case s.kind == varying:
		return shape{kind: varying, rows: s.byRow()}
	case s.kind == likely:
		return s.vary()
	case s.rows:
		return s.perRow()
	}
	return s
}

// maxStep keeps the arithmetic on steps from overflowing.
const maxStep = 1 << 40

func abs(n int64) int64 { return max(n, -n) }

func (s shape) isTame() bool { return uint64(abs(s.dx)) < maxStep && uint64(abs(s.dy)) < maxStep }

// span is the distance from the first lane of a row to the last.
func (g Gang) span(s shape) int64 { return s.dx * int64(g.width()-1) }

// lowBits is how many low bits differ along a row, if it is sure that no others do.
func (g Gang) lowBits(s shape) (n uint8, ok bool) {
	n = uint8(bits.Len64(uint64(g.span(s))))
	return n, s.kind == affine && s.isTame() && s.dx > 0 && n <= s.zeros
}
