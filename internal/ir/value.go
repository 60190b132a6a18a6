package ir

import (
	"slices"

	"github.com/clove-cl/clove/internal/source"
)

// Flags refine an operation.
type Flags uint8

// The flags. An operation that breaks a no-wrap promise still gives the wrapped result; the promise
// only lets passes reason about the executions in which it was reached.
const (
	NoSignedWrap   Flags = 1 << iota // on Add, Sub, Mul and Shl
	NoUnsignedWrap                   // as NoSignedWrap
	Volatile                         // an access that is never dropped, merged or moved
	Streaming                        // a Store of a vector, aligned to its size, that may bypass the caches until a Fence
	Texels                           // a Load of the address of an image argument's texels
	Indivisible                      // a Volatile access that stands for an atomic function's, and so races with no other
)

// Value is an operation and its result.
type Value struct {
	ID    int32
	Pos   source.Pos
	Op    Op
	Flags Flags
	Type  Type
	Space Space
	Align uint16 // in bytes, of an access or an Alloca
	Block *Block // nil for a leaf
	Args  []*Value
	Imm   uint64
	Aux   any

	argStore [3]*Value
}

// ReplaceWith makes every use of v mean w.
func (v *Value) ReplaceWith(w *Value) {
	v.Reset(Copy, w)
}

// Reset turns v into another operation with the same type and position.
func (v *Value) Reset(op Op, args ...*Value) {
	v.Op, v.Flags, v.Imm, v.Aux = op, 0, 0, nil
	v.Args = append(v.argStore[:0], args...)
}

// Resolve returns the value that v stands for.
func (v *Value) Resolve() *Value {
	end := v
	for end.Op == Copy {
		end = end.Args[0]
	}
	for v != end {
		next := v.Args[0]
		v.Args[0] = end
		v = next
	}
	return end
}

// HasEffect reports whether v must run even if its result is unused.
func (v *Value) HasEffect() bool {
	if v.Op == Call {
		return !v.Aux.(*Func).Pure
	}
	return v.Op.Writes() || v.Flags&Volatile != 0
}

// IsPlainAccess reports whether v is a load or a store that may be moved or merged.
func (v *Value) IsPlainAccess() bool { return (v.Op == Load || v.Op == Store) && v.Flags&Volatile == 0 }

// Int is a constant's value, read as signed.
func (v *Value) Int() int64 { return v.Type.Signed(v.Imm) }

// IsInt reports whether v is the constant n in every lane.
func (v *Value) IsInt(n int64) bool { return v.Op == Const && v.Imm == v.Type.Wrap(uint64(n)) }

// IsConstant reports whether every lane of v is a constant.
func (v *Value) IsConstant() bool { return v.Op == Const || v.Op == ConstVec }

// IsExt reports whether v extends an integer, with its sign or with zeros.
func (v *Value) IsExt() bool { return v.Op == SExt || v.Op == ZExt }

// WithConst matches op with a constant on the right.
func (v *Value) WithConst(op Op) (x *Value, c uint64, ok bool) {
	if v.Op != op || v.Args[1].Op != Const {
		return nil, 0, false
	}
	return v.Args[0], v.Args[1].Imm, true
}

// Other gives the operand of a binary operation that is not x, if one of them is x.
func (v *Value) Other(x *Value) *Value {
	switch x {
	case v.Args[0]:
		return v.Args[1]
	case v.Args[1]:
		return v.Args[0]
	}
	return nil
}

// Mask is the mask of an access, or nil.
func (v *Value) Mask() *Value {
	if last := v.Args[len(v.Args)-1]; last.Type.Elem() == I1 {
		return last
	}
	return nil
}

// Negate gives the integer comparison that is true when this one is false.
func Negate(op Op, x, y *Value) (Op, *Value, *Value) {
	switch op {
	case Eq, Ne:
		return Eq + Ne - op, x, y
	case LtS, LeS:
		return LtS + LeS - op, y, x
	}
	return LtU + LeU - op, y, x
}

// Alike reports whether two values come from the same operands by at most depth of the same pure operations.
func Alike(x, y *Value, depth int) bool {
	switch x, y = x.Resolve(), y.Resolve(); {
	case x == y:
		return true
	case depth == 0, !x.Op.Lanewise() && !x.Op.IsQuery():
		return false
	case x.Op != y.Op, x.Type != y.Type, x.Flags != y.Flags, x.Imm != y.Imm:
		return false
	}
	return slices.EqualFunc(x.Args, y.Args, func(a, b *Value) bool { return Alike(a, b, depth-1) })
}
