package cl

import (
	"encoding/binary"
	"image"
	"image/color"
	"math"
)

// texel is how an image's format stores a colour. Colours reach it by way of a canvas.
type texel struct {
	kind   ChannelType
	size   int         // of a channel, in bytes
	places []int       // for each channel, that of the canvas or opaque
	model  color.Model // of the canvas that is most like it
}

// opaque is the place of an alpha that the canvas lacks.
const opaque = -1

// texelOf returns the layout of a format, if that holds colours. Grey says that it holds a grey picture.
func texelOf(f Format, grey bool) (t texel, ok bool) {
	t.kind = f.Type
	switch f.Type {
	case UnormInt8, UnsignedInt8:
		t.size = 1
	case UnormInt16, UnsignedInt16, HalfFloat:
		t.size = 2
	case SingleFloat:
		t.size = 4
	}
	t.model = color.NRGBAModel
	switch f.Order {
	case OrderR, OrderIntensity, OrderLuminance, OrderDepth:
		t.places, t.model = []int{0}, color.GrayModel
	case OrderA:
		t.places, t.model = []int{0}, color.AlphaModel
	case OrderRGBA, OrderSRGBA:
		if t.places = []int{0, 1, 2, 3}; grey {
			t.places, t.model = []int{0, 0, 0, opaque}, color.GrayModel
		}
	case OrderBGRA, OrderSBGRA:
		t.places = []int{2, 1, 0, 3}
	case OrderARGB:
		t.places = []int{3, 0, 1, 2}
	case OrderABGR:
		t.places = []int{3, 2, 1, 0}
	}
	t.model = withDepth(t.model, t.size > 1)
	return t, t.size > 0 && t.places != nil
}

// canvasModel returns the model through which img's colours lose the least.
func (t texel) canvasModel(img image.Image) color.Model {
	own, model := img.ColorModel(), t.model
	if oneChannel := isGrey(model) || isAlpha(model); oneChannel && (isGrey(own) || isAlpha(own)) {
		model = own // one level, whatever each calls it
	}
	// Package image changes the depth of a straight colour by way of a premultiplied one, which rounds it.
	_, paletted := own.(color.Palette)
	straight8 := own == color.NRGBAModel || paletted
	return withDepth(model, isWide(own) || t.size > 1 && !straight8)
}

// stores reports whether img's pixels are texels already.
func (t texel) stores(img image.Image) bool {
	model := t.canvasModel(img)
	return img.ColorModel() == model && t.isLike(model)
}

// isLike reports whether texels are the very bytes of a canvas of that model.
func (t texel) isLike(model color.Model) bool { return t.isInOrder() && t.size == 1 && !isWide(model) }

// isInOrder reports whether texels have the channels of a canvas, in its order.
func (t texel) isInOrder() bool {
	for i, place := range t.places {
		if place != i {
			return false
		}
	}
	return true
}

// encode returns the texels of an area of img.
func (t texel) encode(img image.Image, area image.Rectangle) ([]byte, error) {
	c := newCanvas(area.Size(), t.canvasModel(img))
	if err := c.copyFrom(img, area.Min); err != nil {
		return nil, err
	}
	if t.isLike(c.ColorModel()) {
		return c.pix, nil
	}
	if t.isInOrder() && c.wide && t.kind == UnormInt16 {
		for i := range len(c.pix) / 2 {
			binary.NativeEndian.PutUint16(c.pix[2*i:], c.level(i))
		}
		return c.pix, nil
	}
	pixels, n := area.Dx()*area.Dy(), len(t.places)
	texels := make([]byte, pixels*n*t.size)
	for i := range pixels {
		for channel, place := range t.places {
			level := uint16(math.MaxUint16)
			if place != opaque {
				level = c.level(i*c.channels + place)
			}
			t.store(texels[(i*n+channel)*t.size:], level)
		}
	}
	return texels, nil
}

// decode returns a canvas with the colours of texels.
func (t texel) decode(texels []byte, size image.Point, model color.Model) canvas {
	c := newCanvas(size, model)
	if t.isLike(model) {
		copy(c.pix, texels)
		return c
	}
	for i := range size.X * size.Y {
		for channel, place := range t.places[:c.channels] {
			c.setLevel(i*c.channels+place, t.load(texels[(i*len(t.places)+channel)*t.size:], c.wide))
		}
	}
	return c
}

// store writes a channel, given its level in 16 bits.
func (t texel) store(dst []byte, level uint16) {
	switch native := binary.NativeEndian; {
	case t.kind == SingleFloat:
		native.PutUint32(dst, math.Float32bits(float32(level)/math.MaxUint16))
	case t.kind == HalfFloat:
		native.PutUint16(dst, HalfOf(float32(level)/math.MaxUint16).bits)
	case t.size == 2:
		native.PutUint16(dst, level)
	default:
		dst[0] = byte(level >> 8)
	}
}

// load is the reverse of store. A float goes to the nearest level of 16 bits if wide, and else of 8.
func (t texel) load(src []byte, wide bool) uint16 {
	var f float32
	switch native := binary.NativeEndian; {
	case t.kind == SingleFloat:
		f = math.Float32frombits(native.Uint32(src))
	case t.kind == HalfFloat:
		f = Half{native.Uint16(src)}.Float32()
	case t.size == 2:
		return native.Uint16(src)
	default:
		return uint16(src[0]) * 0x101
	}
	switch {
	case !(f > 0):
		return 0
	case wide:
		return uint16(float64(min(f, 1))*math.MaxUint16 + 0.5)
	}
	return uint16(min(f, 1)*math.MaxUint8+0.5) * 0x101
}
