package ir

import "github.com/clove-cl/clove/internal/source"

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

// Int is a constant's value, read as signed.
func (v *Value) Int() int64 { return v.Type.Signed(v.Imm) }

// IsInt reports whether v is the constant n in every lane.
func (v *Value) IsInt(n int64) bool { return v.Op == Const && v.Imm == v.Type.Wrap(uint64(n)) }
