package spirv

import (
	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// The API's numbers for the first channel order and the first channel type, from which SPIR-V counts,
// and for the first of the three types that are signed integers.
const (
	firstOrder     = 0x10b0
	firstType      = 0x10d0
	firstSignedInt = 0x10d7
)

// imaging lowers the instructions on images.
func (f *function) imaging() bool {
	picture := func() argument { return f.argument(f.arg(0, image), false) }
	switch f.in.Op {
	case spv.OpSampledImage:
		require(f.t.kind == sampledImage, "its result is not a sampled image")
		f.result = value{Value: f.like(0, f.t.elem).Value, t: f.t, sampler: f.arg(1, sampler).Value}
	case spv.OpImage:
		v := f.arg(0, sampledImage)
		f.giveValue(value{Value: v.Value, t: v.t.elem})
	case spv.OpImageSampleExplicitLod:
		v := f.arg(0, sampledImage)
		require(v.sampler != nil, "its operand does not come from OpSampledImage")
		f.readImage(argument{v.t.elem.image, v.Value}, argument{builtin.Type{Kind: builtin.Sampler, Lanes: 1}, v.sampler})
	case spv.OpImageRead:
		f.readImage(picture())
	case spv.OpImageWrite:
		f.writeImage(picture())
	case spv.OpImageQueryFormat:
		f.giveInteger(f.BinaryInt(ir.Sub, f.call("get_image_channel_data_type", picture()), firstType), f.zeroExtend)
	case spv.OpImageQueryOrder:
		f.giveInteger(f.BinaryInt(ir.Sub, f.call("get_image_channel_order", picture()), firstOrder), f.zeroExtend)
	case spv.OpImageQuerySize, spv.OpImageQuerySizeLod:
		m := picture()
		_, sides := geometry(m.Kind)
		require(f.t.kind == integer && f.t.ir.Lanes() == len(sides), "its result does not fit the image")
		f.give(f.build(f.t.ir, func(i int) *ir.Value { return f.zeroExtend(f.t.ir.Elem(), f.call("get_image_"+sides[i], m)) }))
	default:
		return false
	}
	return true
}

// geometry gives the lanes of an image's coordinates in OpenCL C, and the names of its sides.
func geometry(k builtin.Kind) (lanes int, sides []string) {
	switch k {
	case builtin.Image1D, builtin.Image1DBuffer:
		return 1, []string{"width"}
	case builtin.Image1DArray:
		return 2, []string{"width", "array_size"}
	case builtin.Image2D, builtin.Image2DDepth:
		return 2, []string{"width", "height"}
	case builtin.Image3D:
		return 4, []string{"width", "height", "depth"}
	}
	return 4, []string{"width", "height", "array_size"}
}

// withLanes drops the last lanes of v, or repeats the last.
func (f *function) withLanes(v *ir.Value, lanes int) *ir.Value {
	if v.Type.Lanes() == lanes {
		return v
	}
	return f.build(v.Type.Vec(lanes), func(i int) *ir.Value { return f.extract(v, min(i, v.Type.Lanes()-1)) })
}

func (f *function) coordinates(m argument) argument {
	lanes, _ := geometry(m.Kind)
	return number(f.withLanes(f.numbers(f.operand(1)), lanes), true)
}

// isSigned tells whether an image's integers have signs: by the image operands at word i or, since those
// before SPIR-V 1.4 cannot say, by its format. A launch knows that.
func (f *function) isSigned(m argument, i int) *ir.Value {
	switch {
	case i >= len(f.in.Args):
	case f.word(i)&spv.ImageOperandsSignExtend != 0:
		return f.Const(ir.I1, 1)
	case f.word(i)&spv.ImageOperandsZeroExtend != 0:
		return f.Const(ir.I1, 0)
	}
	return f.BinaryInt(ir.LtU, f.BinaryInt(ir.Sub, f.call("get_image_channel_data_type", m), firstSignedInt), 3)
}

func floatSuffix(t *typ) string {
	if t.ir.Elem() == ir.F16 {
		return "h"
	}
	return "f"
}

func (f *function) readImage(args ...argument) {
	args = append(args, f.coordinates(args[0]))
	if f.t.kind == float {
		f.give(f.withLanes(f.call("read_image"+floatSuffix(f.t), args...), f.t.ir.Lanes()))
		return
	}
	texel := f.NewVar(ir.I32.Vec(4))
	f.If(f.isSigned(args[0], 2),
		func() { f.Set(texel, f.call("read_imagei", args...)) },
		func() { f.Set(texel, f.call("read_imageui", args...)) })
	f.give(f.withLanes(f.Get(texel), f.t.ir.Lanes()))
}

func (f *function) writeImage(m argument) {
	at, texel := f.coordinates(m), f.operand(2)
	lanes := 4
	if m.Kind == builtin.Image2DDepth || m.Kind == builtin.Image2DArrayDepth {
		lanes = 1
	}
	color := f.withLanes(f.numbers(texel), lanes)
	if texel.t.kind == float {
		f.call("write_image"+floatSuffix(texel.t), m, at, number(color, true))
		return
	}
	f.If(f.isSigned(m, 3),
		func() { f.call("write_imagei", m, at, number(color, true)) },
		func() { f.call("write_imageui", m, at, number(color, false)) })
}
