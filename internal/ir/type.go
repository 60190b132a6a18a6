package ir

import "fmt"

// Type is a scalar, or a vector of 2 to 16 scalars. Integers have no sign: operations do.
type Type uint16

// The scalar types.
const (
	Void Type = iota
	I1        // a truth value; never in memory
	I8
	I16
	I32
	I64
	F16 // storage only: it is moved, selected, bitcast and converted, but has no arithmetic
	F32
	F64
	Ptr // a 64-bit address; the access says which space it is in
)

var scalars = [...]struct {
	name string
	bits int
}{
	Void: {"void", 0}, I1: {"i1", 1}, I8: {"i8", 8}, I16: {"i16", 16}, I32: {"i32", 32}, I64: {"i64", 64},
	F16: {"f16", 16}, F32: {"f32", 32}, F64: {"f64", 64}, Ptr: {"ptr", 64},
}

// Int returns the integer type of that many bits.
func Int(bits int) Type {
	for t := I1; t <= I64; t++ {
		if t.Bits() == bits {
			return t
		}
	}
	panic(fmt.Sprintf("ir: no integer has %d bits", bits))
}

// Elem is the type of one lane.
func (t Type) Elem() Type { return t & 0xff }

// Lanes is 1 for a scalar.
func (t Type) Lanes() int { return int(t>>8) + 1 }

// Vec is the type with t's element and that many lanes.
func (t Type) Vec(lanes int) Type { return t.Elem() | Type(lanes-1)<<8 }

// Of is the type with t's lanes and that element.
func (t Type) Of(elem Type) Type { return t&^0xff | elem.Elem() }

// IsVector reports whether t has several lanes.
func (t Type) IsVector() bool { return t > 0xff }

// IsInt reports whether t's element is an integer, I1 included.
func (t Type) IsInt() bool { return I1 <= t.Elem() && t.Elem() <= I64 }

// IsFloat reports whether t's element is a floating-point type.
func (t Type) IsFloat() bool { return F16 <= t.Elem() && t.Elem() <= F64 }

// Bits is the width of one lane.
func (t Type) Bits() int { return scalars[t.Elem()].bits }

// Size is the number of bytes that a load or store touches: 12 for three floats.
func (t Type) Size() int { return t.Bits() / 8 * t.Lanes() }

// Wrap clears the bits above one lane's width, giving the form in which constants are held.
func (t Type) Wrap(bits uint64) uint64 { return bits & (^uint64(0) >> (64 - t.Bits())) }

// Signed reads one lane's bits as a signed number.
func (t Type) Signed(bits uint64) int64 { return int64(bits<<(64-t.Bits())) >> (64 - t.Bits()) }

func (t Type) String() string {
	if t.IsVector() {
		return fmt.Sprintf("%sx%d", t.Elem(), t.Lanes())
	}
	return scalars[t].name
}

// Space is an address space. Accesses in different spaces never overlap, Generic aside.
type Space uint8

// The address spaces.
const (
	Private Space = iota
	Global
	Constant // nothing writes it during a launch
	Local
	Generic
)

func (s Space) String() string {
	return [...]string{"private", "global", "constant", "local", "generic"}[s]
}

// AllOnes is a lane with every bit set.
func (t Type) AllOnes() uint64 { return t.Wrap(^uint64(0)) }

// SignBit is a lane with only its highest bit set.
func (t Type) SignBit() uint64 { return 1 << (t.Bits() - 1) }
