package core

import (
	"cmp"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/program/types"
)

// image is the shape of an image. Every kind is a block of rows in slices; the layers of an array
// are its slices, even where each is one row.
type image struct {
	*imageKind
	format               launch.Format
	extent               [3]uint64
	rowPitch, slicePitch uint64
	descriptor           launch.Image
}

// imageKind is what sets one type of image apart.
type imageKind struct {
	kind              uint32
	limit             [3]uint64 // 1 where the type lacks the dimension
	layered           bool
	param, depthParam types.Kind // of the parameters that take it; Invalid where it cannot hold depths
}

var imageKinds = [...]imageKind{
	{driver.MemObjectImage1D, [3]uint64{maxImage2D, 1, 1}, false, types.Image1D, types.Invalid},
	{driver.MemObjectImage1DBuffer, [3]uint64{maxImageBuffer, 1, 1}, false, types.Image1DBuffer, types.Invalid},
	{driver.MemObjectImage1DArray, [3]uint64{maxImage2D, 1, maxImageArray}, true, types.Image1DArray, types.Invalid},
	{driver.MemObjectImage2D, [3]uint64{maxImage2D, maxImage2D, 1}, false, types.Image2D, types.Image2DDepth},
	{driver.MemObjectImage2DArray, [3]uint64{maxImage2D, maxImage2D, maxImageArray}, true, types.Image2DArray, types.Image2DArrayDepth},
	{driver.MemObjectImage3D, [3]uint64{maxImage3D, maxImage3D, maxImage3D}, false, types.Image3D, types.Invalid},
}

func findImageKind(kind uint32) *imageKind {
	for i := range imageKinds {
		if imageKinds[i].kind == kind {
			return &imageKinds[i]
		}
	}
	return nil
}

func (im *image) texel() uint64 { return uint64(im.format.Bytes) }
func (im *image) bytes() uint64 { return im.slicePitch * im.extent[2] }

// region is the extent with its width in bytes.
func (im *image) region() [3]uint64 {
	return [3]uint64{im.extent[0] * im.texel(), im.extent[1], im.extent[2]}
}

func (im *image) reportedSlicePitch() uint64 {
	if im.limit[2] == 1 {
		return 0
	}
	return im.slicePitch
}

func (k *imageKind) supports(f launch.Format) bool {
	return f.Order != driver.OrderDepth || k.depthParam != types.Invalid
}

// ImageFormats lists the formats for a type of image.
func (c *Context) ImageFormats(flags uint64, kind uint32) ([]driver.Format, error) {
	k := findImageKind(kind)
	if k == nil {
		return nil, invalidValue("%#x is not a type of image", kind)
	}
	if err := checkMemFlags(flags &^ driver.MemKernelReadAndWrite); err != nil {
		return nil, err
	}
	var formats []driver.Format
	for f := range launch.Formats {
		if k.supports(f) {
			formats = append(formats, driver.Format{Order: f.Order, Type: f.Type})
		}
	}
	return formats, nil
}

func (k *imageKind) findFormat(format driver.Format) (launch.Format, error) {
	f, ok := launch.FormatOf(format.Order, format.Type)
	if ok && k.supports(f) {
		return f, nil
	}
	code := driver.InvalidImageFormatDescriptor
	if isLegalFormat(format) {
		code = driver.ImageFormatNotSupported
	}
	return f, driver.Errorf(code, "no such image has the channel order %#x and type %#x", format.Order, format.Type)
}

// isLegalFormat reports whether the specification allows a format that kernels here cannot use.
func isLegalFormat(f driver.Format) bool {
	packed := driver.ChannelUnormShort565 <= f.Type && f.Type <= driver.ChannelUnormInt101010
	switch f.Order {
	case driver.OrderRx, driver.OrderRGx:
		return !packed && driver.ChannelSnormInt8 <= f.Type && f.Type <= driver.ChannelFloat
	case driver.OrderRGBx:
		return packed
	case driver.OrderSRGB, driver.OrderSRGBx:
		return f.Type == driver.ChannelUnormInt8
	case driver.OrderDepth, driver.OrderDepthStencil:
		return f.Type == driver.ChannelUnormInt16 || f.Type == driver.ChannelUnormInt24 || f.Type == driver.ChannelFloat
	}
	return false
}

func badDescriptor(format string, args ...any) error {
	return driver.Errorf(driver.InvalidImageDescriptor, format, args...)
}

// newImage checks a description. The pitches are those of the memory that the image is made from.
func newImage(format driver.Format, d driver.ImageDesc, hasMemory bool) (*image, error) {
	k := findImageKind(d.Type)
	if k == nil {
		return nil, badDescriptor("%#x is not a type of image", d.Type)
	}
	f, err := k.findFormat(format)
	if err != nil {
		return nil, err
	}
	im := &image{imageKind: k, format: f, extent: [3]uint64{d.Width, d.Height, d.Depth}}
	if k.layered {
		im.extent[2] = d.ArraySize
	}
	for i, limit := range k.limit {
		if limit == 1 {
			im.extent[i] = 1
		} else if im.extent[i] == 0 || im.extent[i] > limit {
			return nil, driver.Errorf(driver.InvalidImageSize, "this type of image has 1 to %d pixels in dimension %d, not %d", limit, i, im.extent[i])
		}
	}
	if k.limit[2] == 1 {
		d.SlicePitch = 0
	}
	if !hasMemory && d.RowPitch|d.SlicePitch != 0 {
		return nil, badDescriptor("an image has pitches only with host memory or a buffer")
	}
	return im, im.setPitches(d.RowPitch, d.SlicePitch)
}

func (im *image) setPitches(row, slice uint64) error {
	width := im.region()[0]
	im.rowPitch = cmp.Or(row, width)
	if im.rowPitch < width || im.rowPitch%im.texel() != 0 {
		return badDescriptor("the row pitch %d is not whole pixels of %d bytes, and at least %d", row, im.texel(), width)
	}
	packed := mulAdd(im.rowPitch, im.extent[1], 0)
	im.slicePitch = cmp.Or(slice, packed)
	if im.slicePitch < packed || im.slicePitch%im.rowPitch != 0 {
		return badDescriptor("the slice pitch %d is not whole rows of %d bytes, and at least %d", slice, im.rowPitch, packed)
	}
	return nil
}

// in finds the whole image in some memory.
func (im *image) in(memory []byte, role string) (rect, error) {
	return place(memory, role, driver.Layout{RowPitch: im.rowPitch, SlicePitch: im.slicePitch}, im.region())
}

// CreateImage makes an image.
func (c *Context) CreateImage(flags uint64, format driver.Format, desc driver.ImageDesc, host []byte) (driver.Mem, error) {
	flags &^= driver.MemKernelReadAndWrite
	if err := checkMemFlags(flags); err != nil {
		return nil, err
	}
	im, err := newImage(format, desc, host != nil || desc.Buffer != nil || flags&fromHost != 0)
	if err != nil {
		return nil, err
	}
	m := &Mem{context: c, flags: flags, image: im}
	if desc.Buffer != nil || im.kind == driver.MemObjectImage1DBuffer {
		err = cmp.Or(m.shareParent(desc), checkHost(0, host))
	} else if err = checkHost(flags, host); err == nil {
		err = m.takeTexels(host)
	}
	im.descriptor = launch.NewImage(im.format, im.extent, im.rowPitch, im.slicePitch, launch.Address(m.data))
	return m.adopt(err)
}

// takeTexels gives an image the host's memory, a packed copy of it, or memory of its own.
func (m *Mem) takeTexels(host []byte) error {
	im, device := m.image, m.context.devices[0]
	src, err := im.in(host, hostRole)
	if host != nil && err != nil {
		return &driver.Error{Code: driver.InvalidHostPtr, Reason: err}
	}
	if m.flags&driver.MemUseHostPtr != 0 {
		m.data = src.Data
		return nil
	}
	im.rowPitch = im.region()[0]
	im.slicePitch = im.rowPitch * im.extent[1]
	if im.bytes() > device.maxAlloc() {
		return driver.Errorf(driver.MemObjectAllocationFailure, "an image has at most %d bytes, not %d", device.maxAlloc(), im.bytes())
	}
	if err := m.allocate(im.bytes()); err != nil || host == nil {
		return err
	}
	dst, _ := im.in(m.data, "")
	return hostError(m.storage.overwrite(m.data, func() error { return device.cpu.CopyRect(dst.Rect, src.Rect, src.region) }))
}

// shareParent gives an image the memory of a buffer, or of a 2D image with other channels.
func (m *Mem) shareParent(desc driver.ImageDesc) error {
	im := m.image
	parent, err := m.context.mem(desc.Buffer, "the object to make the image from")
	switch {
	case err != nil:
		return &driver.Error{Code: driver.InvalidImageDescriptor, Reason: err}
	case im.kind != driver.MemObjectImage2D && (im.kind != driver.MemObjectImage1DBuffer || parent.image != nil):
		return badDescriptor("this type of image cannot be made from that object")
	case parent.image != nil:
		other := parent.image
		if other.kind != im.kind || other.extent != im.extent || desc.RowPitch != 0 && desc.RowPitch != other.rowPitch {
			return badDescriptor("an image made from another must have its shape")
		}
		if other.format.Type != im.format.Type || other.format.Bits != im.format.Bits {
			return driver.Errorf(driver.InvalidImageFormatDescriptor, "an image made from another must have its type and number of channels")
		}
		im.rowPitch, im.slicePitch = other.rowPitch, other.slicePitch
	}
	if m.flags, err = parent.inheritFlags(m.flags); err != nil {
		return err
	}
	texels, err := im.in(parent.data, "the buffer")
	if err != nil {
		return &driver.Error{Code: driver.InvalidImageSize, Reason: err}
	}
	m.parent, m.storage, m.data = parent, parent.storage, texels.Data
	return nil
}

func (m *Mem) imageInfo(name driver.Param) any {
	im := m.image
	if im == nil {
		return nil
	}
	sizeIf := func(has bool, n uint64) size {
		if has {
			return size(n)
		}
		return 0
	}
	switch name {
	case driver.ImageFormat:
		return []uint32{im.format.Order, im.format.Type}
	case driver.ImageElementSize:
		return size(im.texel())
	case driver.ImageRowPitch:
		return size(im.rowPitch)
	case driver.ImageSlicePitch:
		return size(im.reportedSlicePitch())
	case driver.ImageWidth:
		return size(im.extent[0])
	case driver.ImageHeight:
		return sizeIf(im.limit[1] > 1, im.extent[1])
	case driver.ImageDepth:
		return sizeIf(im.kind == driver.MemObjectImage3D, im.extent[2])
	case driver.ImageArraySize:
		return sizeIf(im.layered, im.extent[2])
	case driver.ImageBuffer:
		return orNull(m.parent)
	case driver.ImageNumMipLevels, driver.ImageNumSamples:
		return 0
	}
	return nil
}

// IsImage reports whether m is an image.
func (m *Mem) IsImage() bool { return m.image != nil }

// IsDepthImage reports whether m is an image of depths.
func (m *Mem) IsDepthImage() bool { return m.image != nil && m.image.format.Order == driver.OrderDepth }

// HasSlices reports whether m is a 3D image or an array of images.
func (m *Mem) HasSlices() bool { return m.image != nil && m.image.limit[2] > 1 }
