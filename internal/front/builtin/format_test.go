package builtin_test

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/launch"
)

// A layout is a model of an image format, made from the specification's tables alone.
type layout struct {
	channels string // from the lowest bits
	bits     []int
	meaning  string
	srgb     bool
}

func layoutOf(f launch.Format) layout {
	if packed, ok := map[uint32]layout{
		driver.ChannelUnormShort565:   {channels: "bgr", bits: []int{5, 6, 5}},
		driver.ChannelUnormShort555:   {channels: "bgr", bits: []int{5, 5, 5}},
		driver.ChannelUnormInt101010:  {channels: "bgr", bits: []int{10, 10, 10}},
		driver.ChannelUnormInt1010102: {channels: "abgr", bits: []int{2, 10, 10, 10}},
	}[f.Type]; ok {
		packed.meaning = "unorm"
		return packed
	}
	channel := map[uint32]struct {
		meaning string
		bits    int
	}{
		driver.ChannelSnormInt8: {"snorm", 8}, driver.ChannelSnormInt16: {"snorm", 16},
		driver.ChannelUnormInt8: {"unorm", 8}, driver.ChannelUnormInt16: {"unorm", 16},
		driver.ChannelSignedInt8: {"i", 8}, driver.ChannelSignedInt16: {"i", 16}, driver.ChannelSignedInt32: {"i", 32},
		driver.ChannelUnsignedInt8: {"ui", 8}, driver.ChannelUnsignedInt16: {"ui", 16}, driver.ChannelUnsignedInt32: {"ui", 32},
		driver.ChannelHalfFloat: {"half", 16}, driver.ChannelFloat: {"float", 32},
	}[f.Type]
	l := layout{meaning: channel.meaning, srgb: f.Order == driver.OrderSRGBA || f.Order == driver.OrderSBGRA}
	l.channels = map[uint32]string{
		driver.OrderR: "r", driver.OrderA: "a", driver.OrderRG: "rg", driver.OrderRA: "ra", driver.OrderRGBA: "rgba",
		driver.OrderBGRA: "bgra", driver.OrderARGB: "argb", driver.OrderABGR: "abgr", driver.OrderIntensity: "I",
		driver.OrderLuminance: "L", driver.OrderDepth: "r", driver.OrderSRGBA: "rgba", driver.OrderSBGRA: "bgra",
	}[f.Order]
	for range l.channels {
		l.bits = append(l.bits, channel.bits)
	}
	return l
}

// color is the kind of the colours that kernels see, and the suffix of their functions.
func (l layout) color() (kind builtin.Kind, suffix string) {
	switch l.meaning {
	case "i":
		return builtin.Int, "i"
	case "ui":
		return builtin.UInt, "ui"
	}
	return builtin.Float, "f"
}

// span is the range of a channel's integers.
func (l layout) span(channel int) (lowest, highest float64) {
	if l.meaning == "snorm" || l.meaning == "i" {
		return -math.Ldexp(1, l.bits[channel]-1), math.Ldexp(1, l.bits[channel]-1) - 1
	}
	return 0, math.Ldexp(1, l.bits[channel]) - 1
}

// levels gives the number that each channel of a texel holds.
func (l layout) levels(texel []byte) (levels []float64) {
	padded, at := append(append([]byte(nil), texel...), make([]byte, 8)...), 0
	for i, size := range l.bits {
		bits := binary.LittleEndian.Uint64(padded[at/8:]) >> (at % 8) & (1<<size - 1)
		level := float64(bits)
		switch lowest, highest := l.span(i); {
		case l.meaning == "half":
			level = number{builtin.Half, bits}.float()
		case l.meaning == "float":
			level = number{builtin.Float, bits}.float()
		case level > highest:
			level += 2 * lowest
		}
		levels, at = append(levels, level), at+size
	}
	return levels
}

var spread = strings.NewReplacer("I", "rgba", "L", "rgb")

func (l layout) read(texel []byte) [4]float64 {
	color := [4]float64{3: 1}
	for i, x := range l.levels(texel) {
		if _, highest := l.span(i); strings.HasSuffix(l.meaning, "norm") {
			x = max(x/highest, -1)
		}
		if l.srgb && l.channels[i] != 'a' {
			x = choose(x <= 0.04045, x/12.92, math.Pow((x+0.055)/1.055, 2.4))
		}
		for _, c := range spread.Replace(l.channels[i : i+1]) {
			color[strings.IndexRune("rgba", c)] = x
		}
	}
	return color
}

// holds reports whether a texel is right for a colour: within 0.6 of a level if it is normalised.
func (l layout) holds(texel []byte, color [4]float64) bool {
	for i, got := range l.levels(texel) {
		x, slack := color[max(strings.IndexByte("rgba", l.channels[i]), 0)], 0.0
		lowest, highest := l.span(i)
		if l.srgb && l.channels[i] != 'a' {
			x = choose(x < 0.0031308, 12.92*x, 1.055*math.Pow(min(x, 1), 1/2.4)-0.055)
		}
		switch l.meaning {
		case "half":
			x = toFloat(rounded(builtin.Float, x), builtin.Half, "").float()
		case "unorm", "snorm":
			x, slack = min(max(choose(math.IsNaN(x), 0, x)*highest, lowest), highest), 0.6
		case "i", "ui":
			x = min(max(x, lowest), highest)
		}
		if got != x && !(math.Abs(got-x) <= slack) && (!math.IsNaN(got) || !math.IsNaN(x)) {
			return false
		}
	}
	return true
}
