package builtin

import (
	"strconv"

	"github.com/clove-cl/clove/internal/ir"
)

// Kind is a type without its lanes, qualifiers and indirection. The kind of size_t is ULong, that of
// cl_mem_fence_flags is UInt, and that of memory_order, memory_scope and atomic_flag is Int.
type Kind uint8

// The kinds.
const (
	Void Kind = iota
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Int128 // no intrinsic takes these two
	UInt128
	Half
	Float
	Double
	Event   // any scalar in the IR
	Sampler // I32 in the IR: see launch.Sampler
	Image1D // every image is a Ptr in the IR: see launch.Image
	Image1DArray
	Image1DBuffer
	Image2D
	Image2DArray
	Image2DDepth
	Image2DArrayDepth
	Image3D
	numKinds
)

var kinds = [numKinds]struct {
	name            string
	ir              ir.Type
	lowest, highest string
}{
	Void:              {name: "void"},
	Bool:              {name: "bool", ir: ir.I1},
	Char:              {"char", ir.I8, "(char)-128", "(char)127"},
	UChar:             {"uchar", ir.I8, "(uchar)0", "(uchar)255"},
	Short:             {"short", ir.I16, "(short)-32768", "(short)32767"},
	UShort:            {"ushort", ir.I16, "(ushort)0", "(ushort)65535"},
	Int:               {"int", ir.I32, "(int)0x80000000u", "0x7fffffff"},
	UInt:              {"uint", ir.I32, "0u", "0xffffffffu"},
	Long:              {"long", ir.I64, "(long)0x8000000000000000ul", "0x7fffffffffffffffl"},
	ULong:             {"ulong", ir.I64, "0ul", "0xfffffffffffffffful"},
	Int128:            {name: "__int128_t"},
	UInt128:           {name: "__uint128_t"},
	Half:              {"half", ir.F16, "as_half((ushort)0xfc00)", "as_half((ushort)0x7c00)"},
	Float:             {"float", ir.F32, "as_float(0xff800000u)", "as_float(0x7f800000u)"},
	Double:            {"double", ir.F64, "as_double(0xfff0ul << 48)", "as_double(0x7ff0ul << 48)"},
	Event:             {name: "event_t"},
	Sampler:           {name: "sampler_t", ir: ir.I32},
	Image1D:           {name: "image1d_t", ir: ir.Ptr},
	Image1DArray:      {name: "image1d_array_t", ir: ir.Ptr},
	Image1DBuffer:     {name: "image1d_buffer_t", ir: ir.Ptr},
	Image2D:           {name: "image2d_t", ir: ir.Ptr},
	Image2DArray:      {name: "image2d_array_t", ir: ir.Ptr},
	Image2DDepth:      {name: "image2d_depth_t", ir: ir.Ptr},
	Image2DArrayDepth: {name: "image2d_array_depth_t", ir: ir.Ptr},
	Image3D:           {name: "image3d_t", ir: ir.Ptr},
}

var coordinates = [numKinds]uint8{
	Image1D: 1, Image1DBuffer: 1, Image1DArray: 2, Image2D: 2, Image2DDepth: 2,
	Image2DArray: 4, Image2DArrayDepth: 4, Image3D: 4,
}

func (k Kind) String() string { return kinds[k].name }

func kindNamed(name string) (Kind, bool) {
	for k := range kinds {
		if kinds[k].name == name {
			return Kind(k), true
		}
	}
	return Void, false
}

func (k Kind) bits() int      { return kinds[k].ir.Bits() }
func (k Kind) isFloat() bool  { return Half <= k && k <= Double }
func (k Kind) isSigned() bool { return Char <= k && k <= Long && (k-Char)%2 == 0 }

// signed is the signed integer of k's size.
func (k Kind) signed() Kind { return Char + 2*Kind(ir.Int(k.bits())-ir.I8) }

// wider is the kind of twice k's size.
func (k Kind) wider() Kind {
	if k.isFloat() {
		return k + 1
	}
	return k + 2
}

// Flags qualify a Type.
type Flags uint8

// The flags. Const, Volatile and Atomic describe what a pointer points at.
const (
	Pointer Flags = 1 << iota
	Const
	Volatile
	Atomic
	Readable // an image that is read_only or read_write
	Writable // an image that is write_only or read_write
)

// Type is the type of a parameter or a result.
type Type struct {
	Kind  Kind
	Lanes uint8    // 1 for anything but a vector
	Space ir.Space // of what a pointer points at
	Flags Flags
}

// IR is the type of t's values.
func (t Type) IR() ir.Type {
	if t.Flags&Pointer != 0 {
		return ir.Ptr
	}
	if t.Kind == Int128 || t.Kind == UInt128 {
		return ir.I64.Vec(2)
	}
	return kinds[t.Kind].ir.Vec(int(t.Lanes))
}

// String spells t in OpenCL C.
func (t Type) String() string {
	text := t.Kind.String() + lanesSuffix(t.Lanes)
	if t.Kind >= Image1D {
		return accessName(t.Flags) + " " + text
	}
	if t.Flags&Pointer == 0 {
		return text
	}
	if t.Flags&Atomic != 0 {
		text = "atomic_" + text
	}
	text = t.Space.String() + " " + text + " *"
	if t.Flags&Volatile != 0 {
		text = "volatile " + text
	}
	if t.Flags&Const != 0 {
		text = "const " + text
	}
	return text
}

func lanesSuffix(lanes uint8) string {
	if lanes == 1 {
		return ""
	}
	return strconv.Itoa(int(lanes))
}

func accessName(f Flags) string {
	return [...]string{"", "read_only", "write_only", "read_write"}[f/Readable]
}
