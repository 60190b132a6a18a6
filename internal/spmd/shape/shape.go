// Package shape is the vectoriser's divergence analysis. For a gang of work-items it finds how each
// value differs among them, and where they part and meet again.
//
// flow.go orders the blocks of a body. analysis.go goes through them with the rules of transfer.go;
// assume.go adds what is true of nearly every gang, and pack.go finds the bytes and shorts. address.go
// takes addresses apart, and small.go bounds their parts.
package shape

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// Gang is the work-items that run together: Rows rows, each of Cols vectors of Lanes lanes. With
// one lane, a vector is a work-item's own value.
type Gang struct {
	Lanes, Cols, Rows int
}

// Scalar is the gang of one work-item.
var Scalar = Vector(1)

// Vector is the gang of one vector.
func Vector(lanes int) Gang { return Gang{lanes, 1, 1} }

// Width is the work-items in a row.
func (g Gang) Width() int { return g.Lanes * g.Cols }

// Parts is the number of vectors.
func (g Gang) Parts() int { return g.Cols * g.Rows }

// Size is the number of work-items.
func (g Gang) Size() int { return g.Width() * g.Rows }

// Span is the distance from the first lane of a row to the last.
func (g Gang) Span(s Shape) int64 { return s.DX * int64(g.Width()-1) }

// Margin bounds the distance between any two lanes.
func (g Gang) Margin(s Shape) int64 { return s.Stride()*int64(g.Width()) + abs(s.DY)*int64(g.Rows) }

// LowBits is how many low bits differ along a row, if it is sure that no others do.
func (g Gang) LowBits(s Shape) (n uint8, ok bool) {
	n = uint8(bits.Len64(uint64(g.Span(s))))
	rises := s.Kind == Affine && s.IsTame() && s.DX > 0
	return n, rises && n <= s.Zeros
}

// Shape is how a value differs over a gang. An affine value is held as one scalar, its base, which
// is its value in the first lane; a varying one is held in vectors. What a shape says is true of the
// lanes that need the value: the first lane need not be one of them.
type Shape struct {
	Kind  Kind
	Rows  bool  // it differs from row to row, and DY does not say how; then each row has its own base
	Zeros uint8 // low bits that are zero at the start of each row
	DX    int64 // the step from one lane to the next
	DY    int64 // the step from one row to the next
	Packing
}

// Kind says how little is known of the lanes. A greater kind can hold a lesser.
type Kind uint8

// The kinds.
const (
	unreached Kind = iota // or undefined
	Affine
	Likely // varying, but a vector's lanes often step by DX
	Varying
)

// Uniform is the shape of what the whole gang shares.
var Uniform = Shape{Kind: Affine}

// Vectors is the shape of what differs in every lane, and perhaps in every row.
func Vectors(rows bool) Shape { return Shape{Kind: Varying, Rows: rows} }

// IsAffine reports whether a base and the steps give every lane.
func (s Shape) IsAffine() bool { return s.Kind <= Affine }

// ByRow reports whether the rows differ.
func (s Shape) ByRow() bool { return s.Rows || s.DY != 0 }

// IsFlat reports whether all the lanes of a row hold one value.
func (s Shape) IsFlat() bool { return s.IsAffine() && s.DX == 0 }

// IsUniform reports whether all the lanes of the gang do.
func (s Shape) IsUniform() bool { return s.IsFlat() && !s.ByRow() }

// Stride is the distance between neighbouring lanes.
func (s Shape) Stride() int64 { return abs(s.DX) }

// IsTame reports whether the steps are small enough to compute with, without overflow.
func (s Shape) IsTame() bool {
	const maxStep = 1 << 40
	return uint64(abs(s.DX)) < maxStep && uint64(abs(s.DY)) < maxStep
}

// perRow gives each row its own base, if they differ.
func (s Shape) perRow() Shape {
	s.Rows, s.DY = s.ByRow(), 0
	return s
}

// vary keeps the step as no more than a hint.
func (s Shape) vary() Shape { return Shape{Kind: max(s.Kind, Likely), Rows: s.ByRow(), DX: s.DX} }

// join is a shape that either of two can be held in.
func join(a, b Shape) Shape {
	switch {
	case a.Kind == unreached:
		return b
	case b.Kind == unreached:
		return a
	case a.Kind == Affine && b.Kind == Affine && a.DX == b.DX:
		if a.DY != b.DY || b.Rows {
			a.Rows, a.DY = true, 0
		}
		a.Zeros = min(a.Zeros, b.Zeros)
		return a
	}
	s := Vectors(a.ByRow() || b.ByRow())
	// A choice between a run and a constant, as at an edge, is mostly the run.
	if oneStep := a.DX == b.DX || a.DX == 0 || b.DX == 0; oneStep && max(a.Kind, b.Kind) <= Likely {
		s.Kind, s.DX = Likely, a.DX|b.DX
	}
	return s
}

// plus is the shape of a + b.
func plus(t ir.Type, a, b Shape) Shape {
	return Shape{
		Kind: max(a.Kind, b.Kind, Affine), Rows: a.Rows || b.Rows, Zeros: min(a.Zeros, b.Zeros),
		DX: a.DX + b.DX, DY: a.DY + b.DY,
	}.in(t)
}

// times is the shape of s * n.
func times(t ir.Type, s Shape, n int64) Shape {
	s.DX, s.DY, s.Zeros = s.DX*n, s.DY*n, s.Zeros+trailingZeros(uint64(n))
	return s.in(t)
}

// in wraps s to a type, and drops what does not go with its kind.
func (s Shape) in(t ir.Type) Shape {
	s.DX, s.DY, s.Zeros = t.Signed(uint64(s.DX)), t.Signed(uint64(s.DY)), min(s.Zeros, uint8(t.Bits()))
	switch {
	case s.Kind == Varying:
		return Vectors(s.ByRow())
	case s.Kind == Likely:
		return s.vary()
	case s.Rows:
		return s.perRow()
	}
	return s
}

func abs(n int64) int64 { return max(n, -n) }

func trailingZeros(n uint64) uint8 { return uint8(bits.TrailingZeros64(n)) }

// Log2 is the exponent of a power of two.
func Log2(n int) uint8 { return trailingZeros(uint64(n)) }
