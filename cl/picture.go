package cl

import (
	"context"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
)

// ImageOf returns an [Image2D] that holds a copy of img, with its corner at (0, 0). A grey image
// becomes [OrderR] and any other [OrderRGBA], with alpha not premultiplied. The channels are
// [UnormInt16] for an image of 16 bits, and otherwise [UnormInt8].
func ImageOf(q *Queue, img image.Image, flags ...MemoryFlags) (*Image, error) {
	spec := ImageSpec{Format: Format{OrderRGBA, UnormInt8}, Width: img.Bounds().Dx(), Height: img.Bounds().Dy()}
	switch img.ColorModel() {
	case color.GrayModel:
		spec.Format = Format{OrderR, UnormInt8}
	case color.Gray16Model:
		spec.Format = Format{OrderR, UnormInt16}
	case color.RGBA64Model, color.NRGBA64Model:
		spec.Format.Type = UnormInt16
	}
	wide := spec.Format.Type == UnormInt16
	copied, pix := newPicture(image.Rect(0, 0, spec.Width, spec.Height), spec.Format.Order == OrderR, wide)
	copyPicture(copied, img)
	if wide {
		for i := 0; i < len(pix); i += 2 {
			binary.NativeEndian.PutUint16(pix[i:], binary.BigEndian.Uint16(pix[i:]))
		}
	}
	return newImage(q, spec, union(flags)|CopyHostPtr, pix)
}

func newPicture(bounds image.Rectangle, grey, wide bool) (draw.Image, []byte) {
	switch {
	case grey && wide:
		m := image.NewGray16(bounds)
		return m, m.Pix
	case grey:
		m := image.NewGray(bounds)
		return m, m.Pix
	case wide:
		m := image.NewNRGBA64(bounds)
		return m, m.Pix
	}
	m := image.NewNRGBA(bounds)
	return m, m.Pix
}

// copyPicture is draw.Draw without the detour through premultiplied colours, which would round
// those of translucent pixels.
func copyPicture(dst draw.Image, src image.Image) {
	bounds := src.Bounds()
	if from, ok := src.(*image.NRGBA); ok {
		to := dst.(*image.NRGBA)
		for y := range bounds.Dy() {
			copy(to.Pix[y*to.Stride:][:to.Stride], from.Pix[y*from.Stride:])
		}
		return
	}
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			dst.Set(x, y, src.At(bounds.Min.X+x, bounds.Min.Y+y))
		}
	}
}

// Get reads one plane of pixels into a new picture, and waits for that as [Event.Wait] does. An
// image of one channel becomes an [*image.Gray] and one of four an [*image.NRGBA], or their 16-bit
// kin where the channels are wider. Floats are clamped to between 0 and 1. Other formats need
// [Image.Read].
func (m *Image) Get(ctx context.Context, after ...*Event) (image.Image, error) {
	channels := map[ChannelOrder]string{
		OrderR: "R", OrderIntensity: "R", OrderLuminance: "R", OrderDepth: "R",
		OrderRGBA: "RGBA", OrderSRGBA: "RGBA", OrderBGRA: "BGRA", OrderSBGRA: "BGRA", OrderARGB: "ARGB", OrderABGR: "ABGR",
	}[m.format.Order]
	convert := channelConverter(m.format.Type)
	width, height, depth := m.Size()
	if channels == "" || convert == nil {
		return nil, driver.Errorf(driver.ImageFormatNotSupported, "package image has no type for %v; use Read", m.format)
	} else if depth != 1 {
		return nil, invalid("Get reads one plane, and the image has %d; Planes selects one", depth)
	}
	raw := make([]byte, width*height*m.pixel)
	if err := m.Read(ViewOf(raw, width*m.pixel, height), after...).Wait(ctx); err != nil {
		return nil, err
	}
	n, from := len(channels), m.pixel/len(channels)
	to := min(from, 2)
	picture, pix := newPicture(image.Rect(0, 0, width, height), n == 1, to == 2)
	for c := range n {
		place := strings.IndexByte("RGBA", channels[c])
		for i := range width * height {
			convert(pix[(i*n+place)*to:], raw[(i*n+c)*from:])
		}
	}
	return picture, nil
}

// channelConverter returns the way to store a channel as package image does, or nil.
func channelConverter(t ChannelType) func(dst, src []byte) {
	native := binary.NativeEndian
	putFloat := func(dst []byte, f float32) {
		if !(f > 0) {
			f = 0
		}
		binary.BigEndian.PutUint16(dst, uint16(min(f, 1)*math.MaxUint16+0.5))
	}
	switch t {
	case UnormInt8, UnsignedInt8:
		return func(dst, src []byte) { dst[0] = src[0] }
	case UnormInt16, UnsignedInt16:
		return func(dst, src []byte) { binary.BigEndian.PutUint16(dst, native.Uint16(src)) }
	case HalfFloat:
		return func(dst, src []byte) { putFloat(dst, Half{native.Uint16(src)}.Float32()) }
	case SingleFloat:
		return func(dst, src []byte) { putFloat(dst, math.Float32frombits(native.Uint32(src))) }
	}
	return nil
}
