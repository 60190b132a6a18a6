package cl

import (
	"strconv"

	"github.com/clove-cl/clove/internal/ir"
)

// Half is a 16-bit floating-point number, OpenCL's half.
type Half struct{ bits uint16 }

// HalfOf returns the Half nearest to f.
func HalfOf(f float32) Half { return Half{uint16(ir.FloatBits(ir.F16, float64(f)))} }

// Float32 returns h's exact value.
func (h Half) Float32() float32 { return float32(ir.FloatOf(ir.F16, uint64(h.bits))) }

func (h Half) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', 5, 32) }

// OpenCL's vector types. Those of three elements take the room of four, as they do in a kernel.
// The scalars are Go's own: char is int8, uint is uint32, long is int64, float is float32.
type (
	Char2  [2]int8
	Char3  [4]int8
	Char4  [4]int8
	Char8  [8]int8
	Char16 [16]int8

	Uchar2  [2]uint8
	Uchar3  [4]uint8
	Uchar4  [4]uint8
	Uchar8  [8]uint8
	Uchar16 [16]uint8

	Short2  [2]int16
	Short3  [4]int16
	Short4  [4]int16
	Short8  [8]int16
	Short16 [16]int16

	Ushort2  [2]uint16
	Ushort3  [4]uint16
	Ushort4  [4]uint16
	Ushort8  [8]uint16
	Ushort16 [16]uint16

	Int2  [2]int32
	Int3  [4]int32
	Int4  [4]int32
	Int8  [8]int32
	Int16 [16]int32

	Uint2  [2]uint32
	Uint3  [4]uint32
	Uint4  [4]uint32
	Uint8  [8]uint32
	Uint16 [16]uint32

	Long2  [2]int64
	Long3  [4]int64
	Long4  [4]int64
	Long8  [8]int64
	Long16 [16]int64

	Ulong2  [2]uint64
	Ulong3  [4]uint64
	Ulong4  [4]uint64
	Ulong8  [8]uint64
	Ulong16 [16]uint64

	Half2  [2]Half
	Half3  [4]Half
	Half4  [4]Half
	Half8  [8]Half
	Half16 [16]Half

	Float2  [2]float32
	Float3  [4]float32
	Float4  [4]float32
	Float8  [8]float32
	Float16 [16]float32

	Double2  [2]float64
	Double3  [4]float64
	Double4  [4]float64
	Double8  [8]float64
	Double16 [16]float64
)
