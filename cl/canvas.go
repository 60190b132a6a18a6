package cl

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"reflect"
)

// canvas is a picture with plain channels, not premultiplied, and no gaps. Its corner is at (0, 0).
type canvas struct {
	draw.Image
	pix      []byte
	channels int
	wide     bool
}

// withDepth returns the kin of a canvas's model that has channels of 16 bits if wide, and else of 8.
func withDepth(m color.Model, wide bool) color.Model {
	kin := [2]color.Model{color.NRGBAModel, color.NRGBA64Model}
	if isGrey(m) {
		kin = [2]color.Model{color.GrayModel, color.Gray16Model}
	} else if isAlpha(m) {
		kin = [2]color.Model{color.AlphaModel, color.Alpha16Model}
	}
	if wide {
		return kin[1]
	}
	return kin[0]
}

func newCanvas(size image.Point, model color.Model) canvas {
	c, bounds := canvas{channels: 1, wide: isWide(model)}, image.Rectangle{Max: size}
	switch model {
	case color.GrayModel:
		c.Image = image.NewGray(bounds)
	case color.Gray16Model:
		c.Image = image.NewGray16(bounds)
	case color.AlphaModel:
		c.Image = image.NewAlpha(bounds)
	case color.Alpha16Model:
		c.Image = image.NewAlpha16(bounds)
	case color.NRGBAModel:
		c.Image, c.channels = image.NewNRGBA(bounds), 4
	default:
		c.Image, c.channels = image.NewNRGBA64(bounds), 4
	}
	c.pix, _, _ = rawPixels(c.Image)
	return c
}

// level returns the i-th of all the channels, in 16 bits.
func (c canvas) level(i int) uint16 {
	if c.wide {
		return binary.BigEndian.Uint16(c.pix[2*i:])
	}
	return uint16(c.pix[i]) * 0x101
}

func (c canvas) setLevel(i int, level uint16) {
	if c.wide {
		binary.BigEndian.PutUint16(c.pix[2*i:], level)
	} else {
		c.pix[i] = byte(level >> 8)
	}
}

// copyFrom fills the canvas with src's pixels from corner on. It refuses colours that it cannot hold.
func (c canvas) copyFrom(src image.Image, corner image.Point) error {
	if model := src.ColorModel(); c.channels == 1 && !isGrey(model) && !isAlpha(model) {
		return c.copyLevels(src, corner)
	}
	if c.sharesBytesWith(src) {
		c.copyRows(src, corner)
		return nil
	}
	dst := c.Image
	switch src := src.(type) {
	case *image.Paletted:
		return c.copyPaletted(src, corner)
	case *image.YCbCr, *image.CMYK, *image.Gray: // opaque, so package draw's fast ways to an RGBA serve
		if m, ok := dst.(*image.NRGBA); ok {
			dst = (*image.RGBA)(m)
		}
	}
	drawExactly(dst, dst.Bounds(), src, corner)
	return nil
}

// sharesBytesWith reports whether src's pixels are the canvas's as they are. Package draw copies those
// of only some types, and converts the others one by one.
func (c canvas) sharesBytesWith(src image.Image) bool {
	switch src := src.(type) {
	case *image.RGBA:
		return c.ColorModel() == color.NRGBAModel && src.Opaque()
	case *image.RGBA64:
		return c.ColorModel() == color.NRGBA64Model && src.Opaque()
	}
	return reflect.TypeOf(src) == reflect.TypeOf(c.Image)
}

func (c canvas) copyRows(src image.Image, corner image.Point) {
	pix, stride, size := rawPixels(src)
	from, width := corner.Sub(src.Bounds().Min), c.Bounds().Dx()*size
	for y := range c.Bounds().Dy() {
		copy(c.pix[y*width:][:width], pix[(from.Y+y)*stride+from.X*size:])
	}
}

// copyLevels copies a picture of four channels into a canvas of one, if that says it all.
func (c canvas) copyLevels(src image.Image, corner image.Point) error {
	size := c.Bounds().Size()
	colours := newCanvas(size, withDepth(color.NRGBAModel, c.wide))
	if err := colours.copyFrom(src, corner); err != nil {
		return err
	}
	mask := isAlpha(c.ColorModel())
	for i := range size.X * size.Y {
		r, g, b, a := colours.level(4*i), colours.level(4*i+1), colours.level(4*i+2), colours.level(4*i+3)
		switch neutral := r == g && g == b; {
		case mask && (a == 0 || neutral && r == 0xffff):
			c.setLevel(i, a)
		case !mask && neutral && a == 0xffff:
			c.setLevel(i, r)
		default:
			return invalid("the image has one channel, which cannot hold the colour at %v of the %T", corner.Add(image.Pt(i%size.X, i/size.X)), src)
		}
	}
	return nil
}

// copyPaletted converts each colour once, and keeps a translucent one exact.
func (c canvas) copyPaletted(src *image.Paletted, corner image.Point) error {
	palette := newCanvas(image.Pt(len(src.Palette), 1), c.ColorModel())
	for i, colour := range src.Palette {
		palette.Set(i, 0, colour)
	}
	_, _, size := rawPixels(c.Image)
	pix := c.pix
	for y := range c.Bounds().Dy() {
		for _, index := range src.Pix[src.PixOffset(corner.X, corner.Y+y):][:c.Bounds().Dx()] {
			if int(index) >= len(src.Palette) {
				return invalid("the picture uses colour %d of a palette of %d", index, len(src.Palette))
			}
			pix = pix[copy(pix, palette.pix[int(index)*size:][:size]):]
		}
	}
	return nil
}

// drawExactly is draw.Draw, but for straight colours in types that it does not know: it would
// premultiply those on the way, which rounds the translucent ones.
func drawExactly(dst draw.Image, area image.Rectangle, src image.Image, corner image.Point) {
	_, _, srcSize := rawPixels(src)
	_, _, dstSize := rawPixels(dst)
	model := src.ColorModel()
	if straight := model == color.NRGBAModel || model == color.NRGBA64Model; !straight || srcSize != 0 && dstSize != 0 {
		draw.Draw(dst, area, src, corner, draw.Src)
		return
	}
	for y := range area.Dy() {
		for x := range area.Dx() {
			dst.Set(area.Min.X+x, area.Min.Y+y, src.At(corner.X+x, corner.Y+y))
		}
	}
}

// painter returns the way to copy a canvas into an area of dst.
func painter(dst image.Image, area image.Rectangle) (func(canvas), error) {
	switch m := dst.(type) {
	case *image.YCbCr:
		return func(c canvas) { paintYCbCr(&image.NYCbCrA{YCbCr: *m}, area, c) }, nil
	case *image.NYCbCrA:
		return func(c canvas) { paintYCbCr(m, area, c) }, nil
	case draw.Image:
		if palette, ok := m.ColorModel().(color.Palette); ok && len(palette) == 0 {
			return nil, invalid("the picture's palette is empty")
		}
		return func(c canvas) { drawExactly(m, area, c.Image, image.Point{}) }, nil
	}
	return nil, invalid("the pixels of a %T cannot be set", dst)
}

// paintYCbCr does what package draw does not. Pixels that share their chroma get its mean. Dst may lack alpha.
func paintYCbCr(dst *image.NYCbCrA, area image.Rectangle, src canvas) {
	sums := make([]struct{ cb, cr, n uint16 }, len(dst.Cb))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			colour := src.At(x-area.Min.X, y-area.Min.Y)
			if dst.A != nil {
				straight := color.NRGBAModel.Convert(colour).(color.NRGBA)
				dst.A[dst.AOffset(x, y)], straight.A = straight.A, 0xff
				colour = straight
			}
			c, at := color.YCbCrModel.Convert(colour).(color.YCbCr), dst.COffset(x, y)
			sum := &sums[at]
			sum.cb, sum.cr, sum.n = sum.cb+uint16(c.Cb), sum.cr+uint16(c.Cr), sum.n+1
			dst.Y[dst.YOffset(x, y)], dst.Cb[at], dst.Cr[at] = c.Y, uint8((sum.cb+sum.n/2)/sum.n), uint8((sum.cr+sum.n/2)/sum.n)
		}
	}
}
