package launch

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/ir"
)

// Image describes an image to a kernel, whose argument is a pointer to this in Constant space.
type Image struct {
	Format Format
	Ones   [4]uint32  // a mask of each component's width
	Unit   [4]float32 // the level that stands for 1 in each component
	Large  uint32     // 1 if an offset into the texels may not fit an int32
	// Size is the width, the height and the depth. The layers of an array, even of 1D images, count
	// as its depth; what an image lacks is 1.
	Size                 [3]int32
	RowPitch, SlicePitch uint64
	Address              uint64
}

// ImageFixedBytes is how much of an Image is worth specialising a kernel on.
const ImageFixedBytes = int(unsafe.Offsetof(Image{}.Size))

// NewImage describes texels that lie at an address, with pitches in bytes.
func NewImage(f Format, size [3]uint64, rowPitch, slicePitch, address uint64) Image {
	m := Image{Format: f, RowPitch: rowPitch, SlicePitch: slicePitch, Address: address}
	for c, bits := range f.Bits {
		m.Ones[c], m.Unit[c] = 1<<bits-1, 1
		switch f.Encoding {
		case Unorm, SRGB:
			m.Unit[c] = float32(m.Ones[c])
		case Snorm:
			m.Unit[c] = float32(m.Ones[c] / 2)
		}
	}
	for i, n := range size {
		m.Size[i] = int32(max(n, 1))
	}
	if uint64(m.Size[2]-1)*slicePitch+uint64(m.Size[1]-1)*rowPitch+size[0]*uint64(f.Bytes) > MaxSmall {
		m.Large = 1
	}
	return m
}

// Bytes is m's own memory.
func (m *Image) Bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(m)), unsafe.Sizeof(*m)) }

// Format says where a texel keeps its red, green, blue and alpha, so that one piece of code reads
// and writes every format, and folds to almost nothing once the format is known.
type Format struct {
	Order, Type uint32 // a cl_channel_order and a cl_channel_type
	Bytes       uint16 // of a texel: 1, 2, 4, 8 or 16
	Encoding    Encoding
	Stored      uint8    // a bit for each component that a write keeps
	At          [4]uint8 // each component's lowest bit in the texel
	Bits        [4]uint8 // each component's width, or 0 where there is none
}

// Encoding is what the bits of a channel mean.
type Encoding uint8

// The encodings.
const (
	Unorm Encoding = iota
	Snorm
	Unsigned
	Signed
	Half
	Float
	SRGB // as Unorm, with a curve on all but alpha
)

const (
	orderRGB, orderRGBA = 0x10B4, 0x10B5
	typeUnorm8          = 0x10D2
)

type channelKinds uint8

const (
	normalized channelKinds = 1 << iota
	floating
	integer
	oneByte
	anyKind = normalized | floating | integer
)

// Each order lists its channels from the lowest address. I is all four components, and L the colours.
var orders = [...]struct {
	code     uint32
	channels string
	allows   channelKinds // none for sRGB
}{
	{0x10B0, "R", anyKind},
	{0x10B1, "A", anyKind},
	{0x10B2, "RG", anyKind},
	{0x10B3, "RA", anyKind},
	{orderRGBA, "RGBA", anyKind},
	{0x10B6, "BGRA", oneByte},
	{0x10B7, "ARGB", oneByte},
	{0x10C3, "ABGR", oneByte},
	{0x10B8, "I", normalized | floating},
	{0x10B9, "L", normalized | floating},
	{0x10C1, "RGBA", 0},
	{0x10C2, "BGRA", 0},
}

var channelTypes = [...]struct {
	code     uint32
	bits     uint8
	encoding Encoding
	kinds    channelKinds
}{
	{0x10D0, 8, Snorm, normalized | oneByte},
	{0x10D1, 16, Snorm, normalized},
	{typeUnorm8, 8, Unorm, normalized | oneByte},
	{0x10D3, 16, Unorm, normalized},
	{0x10D7, 8, Signed, integer | oneByte},
	{0x10D8, 16, Signed, integer},
	{0x10D9, 32, Signed, integer},
	{0x10DA, 8, Unsigned, integer | oneByte},
	{0x10DB, 16, Unsigned, integer},
	{0x10DC, 32, Unsigned, integer},
	{0x10DD, 16, Half, floating},
	{0x10DE, 32, Float, floating},
}

// OrderDepth is the channel order of depth images, which are 2D images or arrays of them.
const OrderDepth = 0x10BD

var specialFormats = [...]Format{
	{orderRGB, 0x10D4, 2, Unorm, 0b0111, [4]uint8{11, 5, 0}, [4]uint8{5, 6, 5}},
	{orderRGB, 0x10D5, 2, Unorm, 0b0111, [4]uint8{10, 5, 0}, [4]uint8{5, 5, 5}},
	{orderRGB, 0x10D6, 4, Unorm, 0b0111, [4]uint8{20, 10, 0}, [4]uint8{10, 10, 10}},
	{orderRGBA, 0x10E0, 4, Unorm, 0b1111, [4]uint8{22, 12, 2, 0}, [4]uint8{10, 10, 10, 2}},
	{OrderDepth, 0x10D3, 2, Unorm, 0b0001, [4]uint8{}, [4]uint8{16}},
	{OrderDepth, 0x10DE, 4, Float, 0b0001, [4]uint8{}, [4]uint8{32}},
}

// Formats yields every format that kernels can read and write.
func Formats(yield func(Format) bool) {
	for _, o := range orders {
		for _, t := range channelTypes {
			f := Format{Order: o.code, Type: t.code, Encoding: t.encoding}
			if o.allows == 0 && t.code == typeUnorm8 {
				f.Encoding = SRGB
			} else if o.allows&t.kinds == 0 {
				continue
			}
			f.layOut(o.channels, t.bits)
			if !yield(f) {
				return
			}
		}
	}
	for _, f := range specialFormats {
		if !yield(f) {
			return
		}
	}
}

// FormatOf finds a format among Formats.
func FormatOf(order, channelType uint32) (Format, bool) {
	for f := range Formats {
		if f.Order == order && f.Type == channelType {
			return f, true
		}
	}
	return Format{}, false
}

func (f *Format) layOut(channels string, bits uint8) {
	f.Bytes = uint16(len(channels)) * uint16(bits) / 8
	for i, name := range []byte(channels) {
		components := [...]uint8{'R': 1, 'G': 2, 'B': 4, 'A': 8, 'L': 7, 'I': 15}[name]
		f.Stored |= components & -components
		for c := range 4 {
			if components>>c&1 != 0 {
				f.At[c], f.Bits[c] = uint8(i)*bits, bits
			}
		}
	}
}

// Sampler is the value of a sampler_t: the CLK_ constants of OpenCL C, or-ed together.
type Sampler uint32

// NewSampler takes a cl_addressing_mode and a cl_filter_mode.
func NewSampler(normalizedCoords bool, addressing, filter uint32) Sampler {
	const addressNone, filterNearest = 0x1130, 0x1140
	s := Sampler((addressing-addressNone)<<1 | 0x10<<(filter-filterNearest))
	if normalizedCoords {
		s |= 1
	}
	return s
}

// Pack returns the texel that a kernel would write for a colour: four floats, or four 32-bit integers
// for the integer encodings.
func (f Format) Pack(color [4]uint32) []byte {
	defer floatmode.Reset().Restore()
	var words [2]uint64
	for c, value := range color {
		if f.Stored>>c&1 != 0 {
			words[f.At[c]/64] |= f.encode(c, value) & (1<<f.Bits[c] - 1) << (f.At[c] % 64)
		}
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, words[0]), words[1])[:f.Bytes]
}

func (f Format) encode(component int, value uint32) uint64 {
	highest, x := int64(1)<<f.Bits[component]-1, math.Float32frombits(value)
	switch f.Encoding {
	case Float:
		return uint64(value)
	case Half:
		return ir.FloatBits(ir.F16, float64(x))
	case Unsigned:
		return uint64(min(int64(value), highest))
	case Signed:
		return uint64(min(max(int64(int32(value)), -highest/2-1), highest/2))
	case Snorm:
		return quantize(x, highest/2, -highest/2-1)
	case SRGB:
		if component < 3 {
			x = toSRGB(x)
		}
	}
	return quantize(x, highest, 0)
}

// quantize maps 1 to highest, rounding to nearest even and saturating.
func quantize(x float32, highest, lowest int64) uint64 {
	scaled := float64(x * float32(highest))
	if math.IsNaN(scaled) {
		return 0
	}
	return uint64(int64(min(max(math.RoundToEven(scaled), float64(lowest)), float64(highest))))
}

func toSRGB(x float32) float32 {
	if x < 0.0031308 {
		return 12.92 * x
	}
	return float32(1.055*math.Pow(float64(x), 1/2.4) - 0.055)
}
