// Package tree is the checked form of an OpenCL C unit.
//
// It is halfway to the IR. Every conversion is explicit, arithmetic names the IR's own operations,
// constants are folded, and statements are a flat list of labels and jumps. What remains of C is
// the difference between places and values, aggregates, and the operators that branch.
package tree

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Op is a kind of expression. Operands are in brackets.
type Op uint8

// The expressions.
const (
	Bad    Op = iota // already reported
	Callee           // the name of a function, whose token.Sym is Bits; only while checking

	// Places.

	Var   // Object
	Temp  // Object, which is initialised each time that this is reached
	Deref // (pointer)
	Part  // (place, offset) the member or element that many bytes into a place in memory
	Lanes // (place) some lanes of a vector: see Expr.Pick

	// Values.

	Const   // Bits, in every lane unless there is one operand for each lane
	Load    // (place)
	Address // (Var or Temp)
	Compute // (operands) the operation IR; ToGeneric has its types.Space in Bits
	Vector  // (scalars and vectors) all their lanes in a row
	Swizzle // (vector) as Lanes
	Assign  // (place, value) gives the new value
	Postfix // as Assign, but gives the old value
	Old     // what the place of the nearest Assign or Postfix held
	And     // (bool, bool)
	Or      // (bool, bool)
	Choice  // (bool, then, else)
	Expect  // (value) which is likely to be true if Bits is not 0, and else false
	Comma   // (effect, value)
	Discard // (effect) as void
	Call    // (arguments) of Object
	Block   // (value) after the statements of Object.Body
	Trap    // stops the launch
)

// Flags refine an expression.
type Flags uint8

// The flags.
const (
	NoSignedWrap  Flags = 1 << iota // as in the IR
	LastFirst                       // the last operand is evaluated before the others
	FromOld                         // it is Old, or a conversion of it
	Parenthesised                   // in the source
)

// Expr is an expression.
type Expr struct {
	Op     Op
	IR     ir.Op
	Flags  Flags
	Pos    source.Pos
	Depth  int32 // of the tree below it
	Type   types.Type
	Bits   uint64
	Args   []*Expr
	Object *Object
}

// IsPlace reports whether e names an object, or part of one.
func (e *Expr) IsPlace() bool { return Var <= e.Op && e.Op <= Lanes }

// Is reports whether e computes op.
func (e *Expr) Is(op ir.Op) bool { return e.Op == Compute && e.IR == op }

// Lane is one lane of a Const.
func (e *Expr) Lane(i int) uint64 {
	if len(e.Args) == 0 {
		return e.Bits
	}
	return e.Args[i].Bits
}

// IsZero reports whether e is a constant with no bit set.
func (e *Expr) IsZero() bool { return e.Op == Const && e.Bits == 0 && len(e.Args) == 0 }

// Int is the value of an integer Const. An unsigned long may wrap, and a wide one gives its low half.
func (e *Expr) Int() int64 {
	if e.Type.Kind.IsSigned() {
		return e.Type.IR().Signed(e.Lane(0))
	}
	return int64(e.Lane(0))
}

// Pick is the operand's lane that is lane i of a Lanes or a Swizzle. Bits has four bits for each.
// The missing fourth lane of three may be picked: it holds anything, and storing it does nothing.
func (e *Expr) Pick(i int) int { return int(e.Bits >> (4 * i) & 15) }
