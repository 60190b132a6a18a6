package core

import (
	"bytes"
	"math"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

var rgba8 = driver.Format{Order: driver.OrderRGBA, Type: driver.ChannelUnormInt8}

func counting(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(i)
	}
	return b
}

func TestMemoryErrors(t *testing.T) {
	c, q := open(t, 0)
	host := make([]byte, 256)
	plain, foreign := buffer(c, host), buffer(newContext(), host)
	limited := must(c.CreateBuffer(driver.MemReadOnly|driver.MemHostWriteOnly, 256, nil))
	released := buffer(c, host)
	ok(t, released.Release())
	flat := driver.ImageDesc{Type: driver.MemObjectImage2D, Width: 4, Height: 4}
	with := func(change func(*driver.ImageDesc)) driver.ImageDesc { d := flat; change(&d); return d }
	image := must(c.CreateImage(0, rgba8, flat, nil))
	grey := must(c.CreateImage(0, driver.Format{Order: driver.OrderR, Type: driver.ChannelFloat}, flat, nil))
	corner := driver.Box{Size: [3]uint64{2, 2, 1}}
	_, _, mapErr := q.MapBuffer(blocking, limited, driver.MapRead, 0, 1)

	for name, test := range map[string]struct {
		err  error
		want driver.Code
	}{
		"empty":              {errOf(c.CreateBuffer(0, 0, nil)), driver.InvalidBufferSize},
		"huge":               {errOf(c.CreateBuffer(0, math.MaxUint64, nil)), driver.InvalidBufferSize},
		"two accesses":       {errOf(c.CreateBuffer(driver.MemReadOnly|driver.MemWriteOnly, 1, nil)), driver.InvalidValue},
		"use and copy":       {errOf(c.CreateBuffer(fromHost, 1, host)), driver.InvalidValue},
		"host without flag":  {errOf(c.CreateBuffer(0, 1, host)), driver.InvalidHostPtr},
		"short host":         {errOf(c.CreateBuffer(driver.MemCopyHostPtr, 257, host)), driver.InvalidHostPtr},
		"misaligned part":    {errOf(plain.SubBuffer(0, 4, 4)), driver.MisalignedSubBufferOffset},
		"wrapping part":      {errOf(plain.SubBuffer(0, 128, math.MaxUint64-100)), driver.InvalidValue},
		"wider part":         {errOf(limited.SubBuffer(driver.MemReadWrite, 0, 4)), driver.InvalidValue},
		"narrower part":      {errOf(limited.SubBuffer(driver.MemHostNoAccess, 0, 4)), driver.Success},
		"forbidden read":     {errOf(q.ReadBuffer(blocking, limited, 0, host)), driver.InvalidOperation},
		"forbidden map":      {mapErr, driver.InvalidOperation},
		"read past the end":  {errOf(q.ReadBuffer(blocking, plain, 1, host)), driver.InvalidValue},
		"read an image":      {errOf(q.ReadBuffer(blocking, image, 0, host)), driver.InvalidMemObject},
		"read released":      {errOf(q.ReadBuffer(blocking, released, 0, host)), driver.InvalidMemObject},
		"read foreign":       {errOf(q.ReadBuffer(blocking, foreign, 0, host)), driver.InvalidContext},
		"overlap":            {errOf(q.CopyBuffer(blocking, plain, plain, 0, 7, 8)), driver.MemCopyOverlap},
		"adjacent":           {errOf(q.CopyBuffer(blocking, plain, plain, 0, 8, 8)), driver.Success},
		"pattern of 3":       {errOf(q.FillBuffer(blocking, plain, host[:3], 0, 6)), driver.InvalidValue},
		"half a pattern":     {errOf(q.FillBuffer(blocking, plain, host[:4], 2, 4)), driver.InvalidValue},
		"unmap the unmapped": {errOf(q.Unmap(blocking, plain, unsafe.Pointer(&host[0]))), driver.InvalidValue},
		"no format":          {errOf(c.CreateImage(0, driver.Format{}, flat, nil)), driver.InvalidImageFormatDescriptor},
		"padded format":      {errOf(c.CreateImage(0, driver.Format{Order: driver.OrderRx, Type: driver.ChannelFloat}, flat, nil)), driver.ImageFormatNotSupported},
		"wide image":         {errOf(c.CreateImage(0, rgba8, with(func(d *driver.ImageDesc) { d.Width = maxImage2D + 1 }), nil)), driver.InvalidImageSize},
		"needless pitch":     {errOf(c.CreateImage(0, rgba8, with(func(d *driver.ImageDesc) { d.RowPitch = 16 }), nil)), driver.InvalidImageDescriptor},
		"small parent":       {errOf(c.CreateImage(0, rgba8, with(func(d *driver.ImageDesc) { d.Height, d.Buffer = 17, plain }), nil)), driver.InvalidImageSize},
		"box too far":        {errOf(q.CopyImage(blocking, image, image, corner, [3]uint64{3})), driver.InvalidValue},
		"boxes overlap":      {errOf(q.CopyImage(blocking, image, image, corner, [3]uint64{1, 1})), driver.MemCopyOverlap},
		"boxes side by side": {errOf(q.CopyImage(blocking, image, image, corner, [3]uint64{2})), driver.Success},
		"formats differ":     {errOf(q.CopyImage(blocking, image, grey, corner, [3]uint64{})), driver.ImageFormatMismatch},
	} {
		t.Run(name, func(t *testing.T) { wantCode(t, test.err, test.want) })
	}
}

func TestMappingIsTheBuffer(t *testing.T) {
	c, q := open(t, 0)
	m := buffer(c, counting(8))
	mapping, _, err := q.MapBuffer(blocking, m, driver.MapWrite, 2, 3)
	ok(t, err)
	clear(mapping.Data)
	mapped := number(m, driver.MemMapCount)
	must(q.Unmap(blocking, m, unsafe.Pointer(&mapping.Data[0])))
	if got := contents(q, m); !bytes.Equal(got, []byte{0, 1, 0, 0, 0, 5, 6, 7}) || mapped != 1 || number(m, driver.MemMapCount) != 0 {
		t.Errorf("got %v, mapped %d times", got, mapped)
	}
}

func TestLayersOfA1DArrayAreRows(t *testing.T) {
	c, q := open(t, 0)
	layers := must(c.CreateImage(driver.MemUseHostPtr, r8, driver.ImageDesc{Type: driver.MemObjectImage1DArray, Width: 3, ArraySize: 3, RowPitch: 4, SlicePitch: 8}, counting(24)))
	backing := buffer(c, make([]byte, 12))
	flat := must(c.CreateImage(0, r8, driver.ImageDesc{Type: driver.MemObjectImage2D, Width: 3, Height: 3, RowPitch: 4, Buffer: backing}, nil))
	must(q.CopyImage(blocking, layers, flat, driver.Box{Origin: [3]uint64{1, 1}, Size: [3]uint64{2, 2, 1}}, [3]uint64{0, 1}))
	must(q.FillImage(blocking, flat, [4]uint32{300}, driver.Box{Origin: [3]uint64{2}, Size: [3]uint64{1, 2, 1}}))
	if got := contents(q, backing); !bytes.Equal(got, []byte{0, 0, 255, 0, 9, 10, 255, 0, 17, 18, 0, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestSharedMemory(t *testing.T) {
	c, q := open(t, 0)
	a, b := must(c.AllocSVM(0, 100, 4096)), must(c.AllocSVM(driver.MemSVMFineGrainBuffer, 100, 0))
	must(q.FillSVM(blocking, a, []byte{1, 2}))
	must(q.CopySVM(blocking, b[1:], a[:99]))
	if launch.Address(a)%4096 != 0 || b[98] != 2 || b[99] != 1 {
		t.Errorf("got %v at %p", b, a)
	}
	wantCode(t, errOf(q.CopySVM(blocking, a[1:], a[:99])), driver.MemCopyOverlap)
	view := must(c.CreateBuffer(driver.MemUseHostPtr, 10, b[90:]))
	if number(view, driver.MemUsesSVMPointer) != 1 {
		t.Error("a buffer over shared memory does not know it")
	}
	wantCode(t, c.FreeSVM(unsafe.Pointer(&a[1])), driver.InvalidValue)
	ok(t, c.FreeSVM(unsafe.Pointer(&a[0])))
	if c.svm.find(launch.Address(a)) != nil || len(c.svm.find(launch.Address(b))) != 100 {
		t.Error("the wrong allocation was freed")
	}
}
