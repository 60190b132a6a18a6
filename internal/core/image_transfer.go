package core

import (
	"cmp"

	"github.com/clove-cl/clove/internal/driver"
)

// box checks a box of an image, as span does a range of a buffer.
func (q *Queue) box(image driver.Mem, role string, access uint64, box driver.Box) (*Mem, rect, error) {
	m, err := q.context.image(image, role)
	if err != nil {
		return nil, rect{}, err
	}
	im, origin, size := m.image, box.Origin, box.Size
	if im.kind == driver.MemObjectImage1DArray {
		origin[1], origin[2], size[1], size[2] = origin[2], origin[1], size[2], size[1]
	}
	for i, extent := range im.extent {
		if size[i] == 0 || origin[i] > extent || size[i] > extent-origin[i] {
			return nil, rect{}, invalidValue("the box of %v pixels at %v is empty or does not fit %s", box.Size, box.Origin, role)
		}
	}
	origin[0], size[0] = origin[0]*im.texel(), size[0]*im.texel()
	r, err := place(m.data, role, driver.Layout{Origin: origin, RowPitch: im.rowPitch, SlicePitch: im.slicePitch}, size)
	return m, r, cmp.Or(err, m.allows(access))
}

// hostBox checks a box of an image, and the host memory that it is copied to or from.
func (q *Queue) hostBox(image driver.Mem, access uint64, box driver.Box, l driver.Layout, memory []byte) (m *Mem, texels, host rect, err error) {
	if m, texels, err = q.box(image, "the image", access, box); err != nil {
		return
	}
	if l.SlicePitch != 0 && m.image.reportedSlicePitch() == 0 {
		return m, texels, host, invalidValue("a 1D or 2D image takes no slice pitch")
	}
	host, err = place(memory, hostRole, l, texels.region)
	return
}

// ReadImage copies a box of an image to the host.
func (q *Queue) ReadImage(s driver.Sync, image driver.Mem, box driver.Box, rowPitch, slicePitch uint64, dst []byte) (driver.Event, error) {
	m, texels, host, err := q.hostBox(image, driver.MapRead, box, driver.Layout{RowPitch: rowPitch, SlicePitch: slicePitch}, dst)
	return q.copyRect(s, driver.CommandReadImage, err, host, texels, m)
}

// WriteImage copies from the host to a box of an image.
func (q *Queue) WriteImage(s driver.Sync, image driver.Mem, box driver.Box, rowPitch, slicePitch uint64, src []byte) (driver.Event, error) {
	m, texels, host, err := q.hostBox(image, driver.MapWrite, box, driver.Layout{RowPitch: rowPitch, SlicePitch: slicePitch}, src)
	return q.copyRect(s, driver.CommandWriteImage, err, texels, host, m)
}

// CopyImage copies a box between images of one format, or within one image.
func (q *Queue) CopyImage(s driver.Sync, src, dst driver.Mem, box driver.Box, origin [3]uint64) (driver.Event, error) {
	source, from, srcErr := q.box(src, "the source", 0, box)
	target, to, dstErr := q.box(dst, "the destination", 0, driver.Box{Origin: origin, Size: box.Size})
	if err := cmp.Or(srcErr, dstErr); err != nil {
		return nil, err
	}
	if source.image.format != target.image.format {
		return nil, driver.Errorf(driver.ImageFormatMismatch, "the source and the destination have different formats")
	}
	if from.region != to.region { // the layers of a 1D array meet the rows of another kind
		from, to = from.asRows(), to.asRows()
	}
	if from.overlaps(to) {
		return nil, errOverlap()
	}
	return q.copyRect(s, driver.CommandCopyImage, nil, to, from, source, target)
}

// asRows turns slices of one row each into the rows of one slice.
func (r rect) asRows() rect {
	if r.region[1] == 1 {
		r.RowPitch, r.SlicePitch = r.SlicePitch, r.SlicePitch*r.region[2]
		r.region[1], r.region[2] = r.region[2], 1
	}
	return r
}

// FillImage sets a box of an image to one colour.
func (q *Queue) FillImage(s driver.Sync, image driver.Mem, color [4]uint32, box driver.Box) (driver.Event, error) {
	m, dst, err := q.box(image, "the image", 0, box)
	if err != nil {
		return nil, err
	}
	texel := m.image.format.Pack(color)
	return q.enqueueTransfer(s, driver.CommandFillImage, dst.solid(), nil, func() error { return q.device.cpu.FillRect(dst.Rect, texel, dst.region) }, m)
}

// CopyImageToBuffer packs a box of an image into a buffer.
func (q *Queue) CopyImageToBuffer(s driver.Sync, image, buffer driver.Mem, box driver.Box, offset uint64) (driver.Event, error) {
	return q.copyPacked(s, driver.CommandCopyImageToBuffer, image, buffer, box, offset)
}

// CopyBufferToImage unpacks a buffer into a box of an image.
func (q *Queue) CopyBufferToImage(s driver.Sync, buffer, image driver.Mem, offset uint64, box driver.Box) (driver.Event, error) {
	return q.copyPacked(s, driver.CommandCopyBufferToImage, image, buffer, box, offset)
}

func (q *Queue) copyPacked(s driver.Sync, kind uint32, image, buffer driver.Mem, box driver.Box, offset uint64) (driver.Event, error) {
	im, from, err := q.box(image, "the image", 0, box)
	if err != nil {
		return nil, err
	}
	b, to, err := q.rect(buffer, "the buffer", 0, driver.Layout{Origin: [3]uint64{offset}}, from.region)
	if err == nil && im.parent == b && im.image.kind == driver.MemObjectImage1DBuffer {
		err = driver.Errorf(driver.InvalidMemObject, "the image is made from the buffer")
	}
	if kind == driver.CommandCopyBufferToImage {
		from, to = to, from
	}
	return q.copyRect(s, kind, err, to, from, im, b)
}
