package spirv

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
)

// A kind is a type's class, or that of a vector's lanes.
type kind uint8

const (
	void kind = iota
	boolean
	integer
	float
	pointer
	array
	structure
	opaque
	signature
	image
	sampler
	sampledImage
	event
)

func (k kind) String() string {
	return [...]string{
		"void", "a bool", "an integer", "a float", "a pointer", "an array", "a struct", "opaque", "a function",
		"an image", "a sampler", "a sampled image", "an event",
	}[k]
}

// typ is a type, laid out as in OpenCL C.
type typ struct {
	kind        kind
	id          uint32
	ir          ir.Type // Void for an aggregate
	bits        int     // of one lane
	size, align int
	depth       int

	elem    *typ   // of a vector or an array; a function's result; a sampled image's image
	length  int    // of an array
	members []*typ // of a struct; a function's parameters
	offsets []int

	space   ir.Space // that a pointer points into
	pointee uint32   // an id, since it may be declared later
	image   builtin.Type

	language types.Type // see languageType
}

func (t *typ) isAggregate() bool { return t.kind == array || t.kind == structure }

// isOdd reports whether t is an integer that does not fill its IR type.
func (t *typ) isOdd() bool { return t.kind == integer && t.bits != t.ir.Bits() }

// isStorable reports whether t's values can be in memory, and so be chosen among and passed around.
func (t *typ) isStorable() bool { return t.isAggregate() || t.ir != ir.Void && t.kind != sampledImage }

// lane is the type of a vector's lanes, or t itself.
func (t *typ) lane() *typ {
	if t.ir.IsVector() {
		return t.elem
	}
	return t
}

// matches reports whether the values of two types are held alike.
func (t *typ) matches(other *typ) bool {
	return t.kind == other.kind && t.ir == other.ir && t.bits == other.bits && t.size == other.size &&
		t.space == other.space && t.image == other.image
}

// count is the number of a composite's parts, or 0.
func (t *typ) count() int {
	if t.ir.IsVector() {
		return t.ir.Lanes()
	}
	return t.length + len(t.members)
}

// part gives the type and the offset of part i of a composite.
func (t *typ) part(i uint64) (*typ, int) {
	require(t.kind != signature && i < uint64(t.count()), "an index is outside its composite")
	if t.kind == structure {
		return t.members[i], t.offsets[i]
	}
	return t.elem, int(i) * t.elem.size
}

func scalar(k kind, t ir.Type) *typ {
	size := max(1, t.Size())
	return &typ{kind: k, ir: t, bits: t.Bits(), size: size, align: size}
}

func powerOfTwoAbove(n int) int { return 1 << bits.Len(uint(n-1)) }

func (u *unit) typ(id uint32) *typ {
	if t := u.types[id]; t != nil {
		return t
	}
	defer u.nested()()
	t := u.readType(u.definition(id))
	if t.depth > MaxNesting {
		panic(malformed("types are nested deeper than the limit of %d", MaxNesting))
	} else if t.size > MaxTypeBytes {
		panic(refused("a type is larger than the limit of %d GiB", MaxTypeBytes>>30))
	}
	t.id, u.types[id] = id, t
	return t
}

func (u *unit) readType(in *spv.Instruction) *typ {
	switch in.Op {
	case spv.OpTypeVoid:
		return &typ{kind: void, align: 1}
	case spv.OpTypeOpaque:
		return &typ{kind: opaque, align: 1}
	case spv.OpTypeBool:
		return scalar(boolean, ir.I1)
	case spv.OpTypeInt:
		return integerType(in.Args[0])
	case spv.OpTypeFloat:
		t := floatOf(in.Args[0])
		require(t != ir.Void && len(in.Args) == 1, "a float has 16, 32 or 64 bits, in IEEE's encoding")
		return scalar(float, t)
	case spv.OpTypeVector:
		return vectorOf(u.typ(in.Args[0]), in.Args[1])
	case spv.OpTypeArray:
		return u.arrayOf(u.storable(in.Args[0]), in.Args[1])
	case spv.OpTypeStruct:
		return u.structOf(in.Args, u.decorated(in.Result, spv.DecorationCPacked))
	case spv.OpTypePointer:
		t := scalar(pointer, ir.Ptr)
		t.space, t.pointee = spaceOf(in.Args[0]), in.Args[1]
		return t
	case spv.OpTypeFunction:
		t := &typ{kind: signature, elem: u.typ(in.Args[0]), align: 1}
		require(t.elem.kind == void || t.elem.isStorable(), "a function cannot return that type")
		for _, id := range in.Args[1:] {
			t.members = append(t.members, u.storable(id))
		}
		return t
	case spv.OpTypeImage:
		return imageType(in.Args)
	case spv.OpTypeSampler:
		return scalar(sampler, ir.I32)
	case spv.OpTypeSampledImage:
		t := scalar(sampledImage, ir.Ptr)
		t.elem = u.typ(in.Args[0])
		require(t.elem.kind == image, "its operand is not an image type")
		return t
	case spv.OpTypeEvent:
		return scalar(event, ir.I64)
	}
	panic(malformed("%%%d is not a type that a kernel can have", in.Result))
}

func (u *unit) storable(id uint32) *typ {
	t := u.typ(id)
	if !t.isStorable() {
		panic(malformed("%%%d is %v, which has no values", id, t.kind))
	}
	return t
}

// floatOf is the float of that many bits, or Void.
func floatOf(width uint32) ir.Type {
	return map[uint32]ir.Type{16: ir.F16, 32: ir.F32, 64: ir.F64}[width]
}

// container is the type that holds an integer of that many bits.
func container(width uint32) ir.Type { return ir.Int(powerOfTwoAbove(int(min(max(width, 8), 64)))) }

func integerType(width uint32) *typ {
	require(width > 0, "an integer has no bits")
	if width > 64 {
		panic(lacking("an integer of %d bits", width))
	}
	t := scalar(integer, container(width))
	t.bits = int(width)
	return t
}

func vectorOf(lane *typ, lanes uint32) *typ {
	require(boolean <= lane.kind && lane.kind <= pointer && !lane.ir.IsVector(), "a vector's lanes must be scalars")
	if !slices.Contains([]uint32{2, 3, 4, 8, 16}, lanes) || lane.kind == pointer {
		panic(lacking("a vector with %d lanes, each %v,", lanes, lane.kind))
	}
	size := lane.size * powerOfTwoAbove(int(lanes))
	return &typ{kind: lane.kind, ir: lane.ir.Vec(int(lanes)), bits: lane.bits, size: size, align: size, elem: lane}
}

func (u *unit) arrayOf(elem *typ, lengthID uint32) *typ {
	length := u.number(lengthID)
	if length > MaxTypeBytes/uint64(max(1, elem.size)) {
		panic(refused("an array is larger than the limit of %d GiB", MaxTypeBytes>>30))
	}
	return &typ{kind: array, elem: elem, length: int(length), size: int(length) * elem.size, align: elem.align, depth: elem.depth + 1}
}

func (u *unit) structOf(members []uint32, packed bool) *typ {
	t := &typ{kind: structure, align: 1}
	roundUp := func(align int) { t.size = (t.size + align - 1) &^ (align - 1) }
	u.spend(len(members))
	for _, id := range members {
		m := u.storable(id)
		if !packed {
			roundUp(m.align)
			t.align = max(t.align, m.align)
		}
		t.members, t.offsets = append(t.members, m), append(t.offsets, t.size)
		t.size, t.depth = t.size+m.size, max(t.depth, m.depth+1)
	}
	roundUp(t.align)
	return t
}

func spaceOf(class uint32) ir.Space {
	switch class {
	case spv.StorageClassFunction, spv.StorageClassInput:
		return ir.Private
	case spv.StorageClassCrossWorkgroup, spv.StorageClassDeviceOnlyINTEL, spv.StorageClassHostOnlyINTEL:
		return ir.Global
	case spv.StorageClassUniformConstant:
		return ir.Constant
	case spv.StorageClassWorkgroup:
		return ir.Local
	case spv.StorageClassGeneric:
		return ir.Generic
	}
	panic(lacking("storage class %d", class))
}

func imageType(args []uint32) *typ {
	type shape struct {
		dim            uint32
		depth, arrayed bool
	}
	k, ok := map[shape]builtin.Kind{
		{spv.Dim1D, false, false}: builtin.Image1D, {spv.Dim1D, false, true}: builtin.Image1DArray,
		{spv.Dim2D, false, false}: builtin.Image2D, {spv.Dim2D, false, true}: builtin.Image2DArray,
		{spv.Dim2D, true, false}: builtin.Image2DDepth, {spv.Dim2D, true, true}: builtin.Image2DArrayDepth,
		{spv.Dim3D, false, false}: builtin.Image3D, {spv.DimBuffer, false, false}: builtin.Image1DBuffer,
	}[shape{args[1], args[2] == 1, args[3] == 1}]
	if multisampled := args[4] != 0; !ok || multisampled {
		panic(lacking("that kind of image"))
	}
	access := word(args, 7)
	require(access <= spv.AccessQualifierReadWrite, "its access qualifier is unknown")
	t := scalar(image, ir.Ptr)
	t.image = builtin.Type{Kind: k, Lanes: 1, Flags: builtin.Readable * builtin.Flags(access+1)}
	return t
}
