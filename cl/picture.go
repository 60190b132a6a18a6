package cl

import (
	"context"
	"image"
	"image/color"
	"reflect"
	"slices"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/gotype"
)

// ImageOf returns an [Image2D] that holds a copy of img, with its corner at (0, 0). Kernels read its
// colours with alpha not premultiplied, and a grey as (g, g, g, 1).
//
// A grey image becomes [OrderLuminance] where the device has that, and any other [OrderRGBA]. The
// channels are [UnormInt16] for an image of 16 bits, and otherwise [UnormInt8].
func ImageOf(q *Queue, img image.Image, flags ...MemoryFlags) (*Image, error) {
	if err := checkPicture(img); err != nil {
		return nil, err
	}
	size, ask := img.Bounds().Size(), q.device.ask()
	if !ask.bool(driver.DeviceImageSupport) {
		return nil, unsupported("images on %s", q.device)
	}
	limit := image.Pt(ask.int(driver.DeviceImage2DMaxWidth), ask.int(driver.DeviceImage2DMaxHeight))
	if min(size.X, size.Y) < 1 || size.X > limit.X || size.Y > limit.Y {
		return nil, driver.Errorf(driver.InvalidImageSize, "the picture has %d×%d pixels, and an image on %s has from 1×1 to %d×%d", size.X, size.Y, q.device, limit.X, limit.Y)
	}
	format, grey := Format{OrderRGBA, UnormInt8}, isGrey(img.ColorModel())
	if isWide(img.ColorModel()) {
		format.Type = UnormInt16
	}
	if grey {
		formats, err := q.context.ImageFormats(Image2D, flags...)
		if err != nil {
			return nil, err
		}
		if slices.Contains(formats, Format{OrderLuminance, format.Type}) {
			format.Order = OrderLuminance
		}
	}
	layout, _ := texelOf(format, grey)
	texels, err := layout.encode(img, img.Bounds())
	if err != nil {
		return nil, err
	}
	m, err := newImage(q, ImageSpec{Format: format, Width: size.X, Height: size.Y}, union(flags)|CopyHostPtr, texels)
	if err == nil {
		m.grey = grey
	}
	return m, err
}

// Pixels views the pixels of a picture, or of its SubImage.
//
// [Image.Read] and [Image.Write] convert between the colours of any picture and the image's format, or say that
// they cannot, as for signed, packed and two-channel formats.
// A [Region] moves the bytes as they are, so it takes only pictures with 8-bit channels in a Pix. For
// those T has a pixel's size: [Uchar4] for an [*image.RGBA], [*image.NRGBA] or [*image.CMYK], and
// uint8 for an [*image.Gray], [*image.Alpha] or [*image.Paletted].
func Pixels[T any](img image.Image) View[T] {
	if err := checkPicture(img); err != nil {
		return View[T]{grid: grid{err: err}}
	}
	width, height := img.Bounds().Dx(), img.Bounds().Dy()
	pix, stride, size := rawPixels(img)
	if size == 0 || isWide(img.ColorModel()) {
		return View[T]{grid: newGrid(0, []int{width, height}), of: &picture{Image: img}}
	}
	if t := reflect.TypeFor[T](); gotype.CheckPlain(t) != nil || sizeOf[T]() != size {
		return View[T]{grid: grid{err: invalid("a %T has pixels of %d bytes, which are not %v", img, size, t)}}
	}
	if stride%size != 0 {
		return View[T]{grid: newGrid(0, []int{width, height}), of: &picture{Image: img}}
	}
	view := ViewOf(elementsOf[T](pix), stride/size, height).Cols(0, width)
	view.of = &picture{Image: img, viewed: true}
	return view
}

// picture is what a View came from.
type picture struct {
	image.Image
	viewed bool // the View has its memory too
}

// check returns an error if the View has no bytes to move.
func (p *picture) check() error {
	if p == nil || p.viewed {
		return nil
	}
	return invalid("Pixels cannot view a %T as plain elements; draw it into an *image.NRGBA", p.Image)
}

func (v View[T]) picture() (*picture, grid) { return v.of, v.grid }

// checkPicture refuses a picture whose pixels cannot all be visited.
func checkPicture(img image.Image) error {
	if value := reflect.ValueOf(img); img == nil || value.Kind() == reflect.Pointer && value.IsNil() {
		return invalid("the picture is nil")
	}
	if _, unbounded := img.(*image.Uniform); unbounded {
		return driver.Errorf(driver.InvalidImageSize, "an *image.Uniform has no bounds; draw it into a picture that has")
	}
	pix, stride, size := rawPixels(img)
	if size == 0 || img.Bounds().Empty() {
		return nil
	}
	width, height := img.Bounds().Dx(), img.Bounds().Dy()
	rowsFit := width > 0 && width <= min(stride, len(pix))/size
	if !rowsFit || height < 1 || height-1 > (len(pix)-width*size)/stride {
		return invalid("a %T of %d×%d pixels cannot have %d bytes with a stride of %d", img, width, height, len(pix), stride)
	}
	return nil
}

// rawPixels returns the memory of a picture that has a Pix, and the size of a pixel or else 0.
func rawPixels(img image.Image) (pix []byte, stride, size int) {
	switch m := img.(type) {
	case *image.Gray:
		return m.Pix, m.Stride, 1
	case *image.Alpha:
		return m.Pix, m.Stride, 1
	case *image.Paletted:
		return m.Pix, m.Stride, 1
	case *image.Gray16:
		return m.Pix, m.Stride, 2
	case *image.Alpha16:
		return m.Pix, m.Stride, 2
	case *image.RGBA:
		return m.Pix, m.Stride, 4
	case *image.NRGBA:
		return m.Pix, m.Stride, 4
	case *image.CMYK:
		return m.Pix, m.Stride, 4
	case *image.RGBA64:
		return m.Pix, m.Stride, 8
	case *image.NRGBA64:
		return m.Pix, m.Stride, 8
	}
	return nil, 0, 0
}

func isGrey(m color.Model) bool { return m == color.GrayModel || m == color.Gray16Model }

func isAlpha(m color.Model) bool { return m == color.AlphaModel || m == color.Alpha16Model }

// isWide reports whether the model's channels have 16 bits.
func isWide(m color.Model) bool {
	return m == color.Gray16Model || m == color.Alpha16Model || m == color.RGBA64Model || m == color.NRGBA64Model
}

// conversion is a transfer between part of a picture and an image that stores colours in another way.
type conversion struct {
	texel
	img  image.Image
	area image.Rectangle
}

// conversionFor returns nil if the view's bytes go as they are, or if the transfer will refuse them anyway.
func (m *Image) conversionFor(view AnyView) (*conversion, error) {
	p, g := view.picture()
	if p == nil || g.err != nil || m.grid.err != nil {
		return nil, nil
	}
	layout, ok := texelOf(m.format, m.grey)
	holdsIntegers := m.format.Type >= SignedInt8 && m.format.Type <= UnsignedInt32
	switch {
	case !ok && holdsIntegers: // which are no colours, but may be the picture's bytes
		return nil, nil
	case !ok:
		return nil, driver.Errorf(driver.ImageFormatNotSupported, "package image has no type for %v; use ViewOf", m.format)
	case g.size != m.grid.size:
		return nil, invalid("the image has %v columns, rows and planes, but the picture has %v", m.grid.size, g.size)
	case g.empty():
		return nil, nil
	case p.viewed && layout.stores(p.Image):
		return nil, nil
	}
	corner := p.Bounds().Min.Add(image.Pt(g.origin[0], g.origin[1]))
	return &conversion{layout, p.Image, image.Rectangle{corner, corner.Add(image.Pt(g.size[0], g.size[1]))}}, nil
}

// texelView views the texels of one plane of m.
func (m *Image) texelView(texels []byte) View[byte] {
	return ViewOf(texels, m.grid.size[0]*m.pixel, m.grid.size[1])
}

// encoded returns src in the image's format.
func (m *Image) encoded(src AnyView) AnyView {
	c, err := m.conversionFor(src)
	if c == nil && err == nil {
		return src
	}
	var texels []byte
	if err == nil {
		texels, err = c.encode(c.img, c.area)
	}
	if err != nil {
		return View[byte]{grid: grid{err: err}}
	}
	return m.texelView(texels)
}

// decoding fills dst through read, which gives the image's own format.
func (m *Image) decoding(dst AnyView, read func(texels AnyView, then func()) *Event) *Event {
	c, err := m.conversionFor(dst)
	if c == nil && err == nil {
		return read(dst, nil)
	}
	var paint func(canvas)
	if err == nil {
		paint, err = painter(c.img, c.area)
	}
	if err != nil {
		return read(View[byte]{grid: grid{err: err}}, nil)
	}
	texels := make([]byte, c.area.Dx()*c.area.Dy()*m.pixel)
	return read(m.texelView(texels), func() { paint(c.decode(texels, c.area.Size(), c.canvasModel(c.img))) })
}

// Get reads one plane of pixels into a new picture, and waits for that as [Event.Wait] does. An
// image of one channel or of a grey picture becomes an [*image.Gray], one of [OrderA] an
// [*image.Alpha], and one of four channels an [*image.NRGBA], or their 16-bit kin where the channels
// are wider. Floats are clamped to between 0 and 1. Other formats need [Image.Read].
func (m *Image) Get(ctx context.Context, after ...*Event) (image.Image, error) {
	layout, ok := texelOf(m.format, m.grey)
	width, height, depth := m.Size()
	if !ok {
		return nil, driver.Errorf(driver.ImageFormatNotSupported, "package image has no type for %v; use Read", m.format)
	} else if depth != 1 {
		return nil, invalid("Get reads one plane, and the image has %d; Planes selects one", depth)
	}
	texels := make([]byte, width*height*m.pixel)
	if err := m.Read(m.texelView(texels), after...).Wait(ctx); err != nil {
		return nil, err
	}
	return layout.decode(texels, image.Pt(width, height), layout.model).Image, nil
}
