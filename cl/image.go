package cl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

// Format is the layout of a pixel.
type Format struct {
	Order ChannelOrder
	Type  ChannelType
}

func (f Format) String() string { return f.Order.String() + " " + f.Type.String() }

// ImageSpec says what image to make.
type ImageSpec struct {
	Type          MemoryType // 0 means Image2D, or Image3D with a Depth
	Format        Format     // 0 means OrderRGBA and UnormInt8
	Width, Height int
	Depth         int    // or the number of layers in an array
	Buffer        Memory // whose memory an Image1DBuffer shares
}

// Image is pixels that kernels read through samplers, or a box within them. The layers of an
// [Image1DArray] count as its rows, and those of an [Image2DArray] as its planes.
type Image struct {
	mem    *memory
	queue  *Queue
	kind   MemoryType
	format Format
	pixel  int    // in bytes
	whole  [3]int // the size of the image that grid is part of
	grid   grid
	grey   bool // it was made of a grey picture, whatever its format
}

func (*Image) isMemory() {}

// NewImage returns an image of zeros, or of what is in spec.Buffer.
func NewImage(q *Queue, spec ImageSpec, flags ...MemoryFlags) (*Image, error) {
	return newImage(q, spec, union(flags), nil)
}

func newImage(q *Queue, spec ImageSpec, flags MemoryFlags, host []byte) (*Image, error) {
	if answer, err := q.device.ask()(driver.DeviceImageSupport); err != nil {
		return nil, err
	} else if number(answer) == 0 {
		return nil, unsupported("images on %s", q.device)
	}
	spec.Format = cmp.Or(spec.Format, Format{OrderRGBA, UnormInt8})
	desc, size, err := spec.describe()
	if err != nil {
		return nil, err
	}
	var base *memory
	if spec.Buffer != nil {
		s, err := wholeBuffer(spec.Buffer, q)
		if err != nil {
			return nil, err
		}
		defer s.mem.res.release()
		base, desc.Buffer = s.mem, s.mem.drv
	}
	pixel := 0
	mem, err := q.newMemory("image", flags, base, func(c driver.Context) (driver.Mem, int, error) {
		if base != nil {
			base.zero(q)
		}
		drv, err := c.CreateImage(uint64(flags), driver.Format{Order: uint32(spec.Format.Order), Type: uint32(spec.Format.Type)}, desc, host)
		if err != nil {
			return nil, 0, err
		}
		answer, err := drv.Info(driver.ImageElementSize)
		if err != nil {
			return nil, 0, errors.Join(err, drv.Release())
		}
		pixel = int(number(answer))
		return drv, pixel * size[0] * size[1] * size[2], nil
	})
	if err != nil {
		return nil, fmt.Errorf("an %v of %d×%d×%d in %v: %w", MemoryType(desc.Type), size[0], size[1], size[2], spec.Format, err)
	}
	mem.pixels = [3]uint64{uint64(size[0]), uint64(size[1]), uint64(size[2])}
	return &Image{mem: mem, queue: q, kind: MemoryType(desc.Type), format: spec.Format, pixel: pixel, whole: size, grid: newGrid(0, size[:])}, nil
}

// wholeBuffer holds the memory of m, if it is a buffer that starts where its allocation does.
func wholeBuffer(m Memory, q *Queue) (*span, error) {
	b, ok := m.(anyBuffer)
	if !ok {
		return nil, invalid("ImageSpec.Buffer is a %T, not a buffer", m)
	}
	s, _ := b.untyped()
	if s.err != nil || s.offset != 0 {
		return nil, firstError(s.err, invalid("ImageSpec.Buffer is a slice that does not start at 0"))
	}
	return s, s.mem.holdFor(q)
}

// describe returns the spec as the driver takes it, and its columns, rows and planes.
func (s ImageSpec) describe() (driver.ImageDesc, [3]int, error) {
	if s.Type == 0 {
		if s.Type = Image2D; s.Depth != 0 {
			s.Type = Image3D
		}
	}
	desc := driver.ImageDesc{Type: uint32(s.Type), Width: uint64(s.Width), Height: uint64(s.Height)}
	size, unused := [3]int{s.Width, s.Height, s.Depth}, 0
	switch s.Type {
	case Image1D, Image1DBuffer:
		size, unused = [3]int{s.Width, 1, 1}, max(s.Height, s.Depth)
	case Image1DArray:
		size, unused, desc.ArraySize = [3]int{s.Width, s.Depth, 1}, s.Height, uint64(s.Depth)
	case Image2D:
		size[2], unused = 1, s.Depth
	case Image2DArray:
		desc.ArraySize = uint64(s.Depth)
	case Image3D:
		desc.Depth = uint64(s.Depth)
	default:
		return desc, size, invalid("ImageSpec.Type %v is not a kind of image", s.Type)
	}
	if min(size[0], size[1], size[2]) < 1 || unused > 1 {
		return desc, size, driver.Errorf(driver.InvalidImageSize, "an %v cannot have width %d, height %d and depth %d", s.Type, s.Width, s.Height, s.Depth)
	}
	return desc, size, nil
}

// ImageFormats returns the formats that the context's devices have for a kind of image.
func (c *Context) ImageFormats(kind MemoryType, flags ...MemoryFlags) ([]Format, error) {
	return holding(c.res, func() ([]Format, error) {
		found, err := c.drv.ImageFormats(uint64(cmp.Or(union(flags), ReadWrite)), uint32(kind))
		formats := make([]Format, len(found))
		for i, f := range found {
			formats[i] = Format{ChannelOrder(f.Order), ChannelType(f.Type)}
		}
		return formats, err
	})
}

func (m *Image) with(g grid) *Image {
	part := *m
	part.grid = g
	return &part
}

// Crop narrows the image, for transfers, to the columns and rows of r.
func (m *Image) Crop(r image.Rectangle) *Image { return m.with(m.grid.crop(r)) }

// Planes narrows the image, for transfers, to its planes from lo up to hi.
func (m *Image) Planes(lo, hi int) *Image { return m.with(m.grid.cut(2, lo, hi)) }

// Size returns the image's columns, rows and planes.
func (m *Image) Size() (width, height, depth int) {
	return m.grid.size[0], m.grid.size[1], m.grid.size[2]
}

// On returns the same image with its commands going to q, a queue of the same context.
func (m *Image) On(q *Queue) *Image {
	moved := *m
	moved.queue = q
	return &moved
}

// Close frees the whole image once the commands that use it have ended.
func (m *Image) Close() error {
	if m == nil {
		return nil
	}
	return m.mem.res.close()
}

// ImageInfo describes a whole image.
type ImageInfo struct {
	MemoryInfo
	Format                          Format
	Width, Height, Depth            int // as in ImageSpec
	PixelSize, RowPitch, PlanePitch int // in bytes
}

// Info describes the whole image.
func (m *Image) Info() (ImageInfo, error) {
	return holding(m.mem.res, func() (ImageInfo, error) {
		ask, failure := query(m.mem.drv.Info).strict()
		info := ImageInfo{
			MemoryInfo: m.mem.info(ask), Format: m.format,
			Width: ask.int(driver.ImageWidth), Height: ask.int(driver.ImageHeight),
			Depth:     max(ask.int(driver.ImageDepth), ask.int(driver.ImageArraySize)),
			PixelSize: m.pixel, RowPitch: ask.int(driver.ImageRowPitch), PlanePitch: ask.int(driver.ImageSlicePitch),
		}
		return info, *failure
	})
}

func (m *Image) box() (box driver.Box) {
	for i := range 3 {
		box.Origin[i], box.Size[i] = uint64(m.grid.origin[i]), uint64(m.grid.size[i])
	}
	return box
}

func (m *Image) use(access access) use {
	if m == nil || m.mem == nil {
		return use{}
	}
	return m.mem.useGrid(access, 0, m.grid, m.pixel)
}

func (m *Image) command(kind CommandType, access access, after []*Event) command {
	return command{kind: kind, after: after, uses: [2]use{m.use(access)}, err: m.grid.err, empty: m.grid.empty()}
}

// Read copies the pixels as they are stored into dst, which has as many rows and planes, and as many
// bytes in a row. If dst is the [Pixels] of a picture, that gets their colours instead.
func (m *Image) Read(dst AnyView, after ...*Event) *Event {
	return m.decoding(dst, func(texels AnyView, then func()) *Event {
		c := m.command(CommandReadImage, reads, after)
		c.then = then
		return m.transfer(c, texels, driver.Queue.ReadImage)
	})
}

// Write is the reverse of [Image.Read]. It takes src's data before it returns.
func (m *Image) Write(src AnyView, after ...*Event) *Event {
	return m.transfer(m.command(CommandWriteImage, overwrites, after), m.encoded(src), driver.Queue.WriteImage)
}

func (m *Image) transfer(c command, view AnyView,
	enqueue func(driver.Queue, driver.Sync, driver.Mem, driver.Box, uint64, uint64, []byte) (driver.Event, error),
) *Event {
	host, err := view.host()
	if c.err = firstError(c.err, err); c.err == nil && host.region != m.grid.region(m.pixel) {
		c.err = invalid("the image has %v bytes a row, rows and planes, but the view has %v", m.grid.region(m.pixel), host.region)
	}
	if c.kind == CommandWriteImage && c.err == nil && !c.empty {
		c.hostBytes, c.detach = host.size(), func() { host = host.packed() }
	}
	return m.queue.submit(c, func(s driver.Sync) (driver.Event, error) {
		row, plane := host.layout.RowPitch, host.layout.SlicePitch
		if m.kind == Image1DArray {
			plane = row
		} else if m.grid.size[2] == 1 {
			plane = 0
		}
		return enqueue(m.queue.drv, s, m.mem.drv, m.box(), row, plane, host.data)
	})
}

// Fill sets every pixel to a colour: an [Int4] for the SignedInt channel types, a [Uint4] for the
// UnsignedInt ones, and a [Float4] for the rest.
func (m *Image) Fill(color any, after ...*Event) *Event {
	c := m.command(CommandFillImage, overwrites, after)
	var bits Uint4
	var ok bool
	want := "Float4"
	switch t := m.format.Type; {
	case t >= SignedInt8 && t <= SignedInt32:
		bits, ok = colorBits[Int4](color)
		want = "Int4"
	case t >= UnsignedInt8 && t <= UnsignedInt32:
		bits, ok = colorBits[Uint4](color)
		want = "Uint4"
	default:
		bits, ok = colorBits[Float4](color)
	}
	if !ok {
		c.err = firstError(c.err, invalid("an image of %v is filled with a cl.%s, not %T", m.format.Type, want, color))
	}
	return m.queue.submit(c, func(s driver.Sync) (driver.Event, error) {
		return m.queue.drv.FillImage(s, m.mem.drv, bits, m.box())
	})
}

func colorBits[T Int4 | Uint4 | Float4](color any) (Uint4, bool) {
	value, ok := color.(T)
	return *(*Uint4)(unsafe.Pointer(&value)), ok
}

// CopyTo copies the pixels into an image of the same format and size, or into a buffer of as many bytes.
func (m *Image) CopyTo(dst Memory, after ...*Event) *Event {
	to, ok := dst.(*Image)
	if !ok {
		return m.bufferCopy(CommandCopyImageToBuffer, dst, after)
	}
	c := m.command(CommandCopyImage, reads, after)
	c.uses[1] = to.use(overwrites)
	switch {
	case to == nil:
		c.err = nilMemory()
	case c.err != nil || to.grid.err != nil:
		c.err = firstError(c.err, to.grid.err)
	case to.format != m.format:
		c.err = driver.Errorf(driver.ImageFormatMismatch, "the source is %v, but dst is %v", m.format, to.format)
	case to.grid.size != m.grid.size:
		c.err = invalid("the source has size %v, but dst has %v", m.grid.size, to.grid.size)
	}
	return m.queue.submit(c, func(s driver.Sync) (driver.Event, error) {
		return m.queue.drv.CopyImage(s, m.mem.drv, to.mem.drv, m.box(), to.box().Origin)
	})
}

// CopyFrom is the reverse of [Image.CopyTo].
func (m *Image) CopyFrom(src Memory, after ...*Event) *Event {
	if from, ok := src.(*Image); ok && from != nil {
		return from.On(m.queue).CopyTo(m, after...)
	}
	return m.bufferCopy(CommandCopyBufferToImage, src, after)
}

func (m *Image) bufferCopy(kind CommandType, other Memory, after []*Event) *Event {
	ours, theirs := reads, overwrites
	if kind == CommandCopyBufferToImage {
		ours, theirs = theirs, ours
	}
	c, buffer := m.command(kind, ours, after), &span{err: nilMemory()}
	if b, ok := other.(anyBuffer); ok {
		buffer, _ = b.untyped()
	}
	c.uses[1], c.err = buffer.use(theirs), firstError(c.err, buffer.err)
	if size := m.pixel * m.grid.size[0] * m.grid.size[1] * m.grid.size[2]; c.err == nil && size != buffer.size {
		c.err = invalid("the image has %d bytes, but the buffer has %d", size, buffer.size)
	}
	return m.queue.submit(c, func(s driver.Sync) (e driver.Event, err error) {
		if kind == CommandCopyImageToBuffer {
			e, err = m.queue.drv.CopyImageToBuffer(s, m.mem.drv, buffer.mem.drv, m.box(), uint64(buffer.offset))
		} else {
			e, err = m.queue.drv.CopyBufferToImage(s, buffer.mem.drv, m.mem.drv, uint64(buffer.offset), m.box())
		}
		if m.kind == Image1DArray && driver.CodeOf(err) == driver.InvalidValue { // NVIDIA's answer to a valid copy
			err = unsupported("copies between an Image1DArray and a buffer on %s", m.queue.device)
		}
		return e, err
	})
}

// Map is [Buffer.Map] for an image. F gets the bytes from the first pixel to the last, and the
// distances in bytes between rows and between planes.
func (m *Image) Map(ctx context.Context, mode MapMode, f func(pix []byte, rowPitch, planePitch int), after ...*Event) error {
	return m.mem.mapped(ctx, m.queue, m.command(CommandMapImage, mode.access(), after), func(s driver.Sync) (driver.Mapping, driver.Event, error) {
		return m.queue.drv.MapImage(s, m.mem.drv, uint64(mode), m.box())
	}, func(mapping driver.Mapping) {
		if m.kind == Image1DArray {
			mapping.RowPitch = mapping.SlicePitch
		}
		f(mapping.Data, int(mapping.RowPitch), int(mapping.SlicePitch))
	})
}

// Migrate moves the whole image to the queue's device ahead of its use there.
func (m *Image) Migrate(after ...*Event) *Event {
	return m.mem.migrate(m.queue, command{after: after, err: m.grid.err})
}

// Sampler is the argument for a sampler_t. It is a plain value, with nothing to close.
type Sampler struct {
	Normalized bool       // coordinates run from 0 to 1
	Addressing Addressing // 0 means AddressClampToEdge
	Filter     Filter     // 0 means FilterNearest
}

// sampler returns the driver's object for s, which lasts as long as the context, which the caller holds.
func (c *Context) sampler(s Sampler) (driver.Sampler, error) {
	s.Addressing, s.Filter = cmp.Or(s.Addressing, AddressClampToEdge), cmp.Or(s.Filter, FilterNearest)
	if !s.Normalized && (s.Addressing == AddressRepeat || s.Addressing == AddressMirroredRepeat) {
		return nil, badArg("%v needs Normalized coordinates", s.Addressing)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if drv, ok := c.samplers[s]; ok {
		return drv, nil
	}
	drv, err := c.drv.CreateSampler(s.Normalized, uint32(s.Addressing), uint32(s.Filter))
	if err == nil {
		c.samplers[s] = drv
	}
	return drv, err
}
