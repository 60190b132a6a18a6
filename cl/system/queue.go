package system

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

type queue struct {
	object
	context *clContext

	mu       sync.Mutex
	commands []*event   // those not known to have ended, oldest first, each with a hold
	newest   *event     // whether or not it has ended
	sweepAt  int        // the length at which all the commands are looked at
	failures []*outcome // of the commands that have left the list, unless they have been heard
}

// openQueues keeps queues, and so their pinned memory, alive when a program drops them unreleased.
var openQueues sync.Map

func (c *clContext) CreateQueue(device driver.Device, properties uint64) (driver.Queue, error) {
	defer keepSignals()()
	handle, err := c.lib.create(clCreateCommandQueue, c.handle, handleOf(device), properties)
	if err != nil {
		return nil, err
	}
	q := &queue{object: object{c.lib, handle}, context: c}
	openQueues.Store(q, nil)
	return q, nil
}

func (q *queue) Info(name driver.Param) ([]byte, error) {
	return q.lib.query(clGetCommandQueueInfo, q.handle, name)
}

func (q *queue) Flush() error { return q.lib.call(clFlush, q.handle) }

// enqueue calls f with the queue, args, the wait list and the place for the event.
func (q *queue) enqueue(s driver.Sync, f function, args ...any) (driver.Event, error) {
	return q.submit(s, func(e *event) error { return q.lib.call(f, e.surround(s, args)...) })
}

func (e *event) surround(s driver.Sync, args []any) []any {
	return slices.Concat([]any{e.queue.handle}, args, []any{len(s.After), handlesOf(s.After), &e.handle})
}

// transfer is what a command that uses host memory needs until it has ended.
type transfer struct {
	pinner runtime.Pinner
	after  []uintptr
	script [12]uintptr
}

var transfers = sync.Pool{New: func() any { return new(transfer) }}

func pin(host [2][]byte) *transfer {
	t := transfers.Get().(*transfer)
	for _, memory := range host {
		if memory != nil {
			t.pinner.Pin(unsafe.SliceData(memory))
		}
	}
	return t
}

func (t *transfer) giveBack() {
	t.pinner.Unpin()
	transfers.Put(t)
}

// transfer is enqueue for a command that uses host memory.
func (q *queue) transfer(s driver.Sync, host [2][]byte, f function, args ...any) (driver.Event, error) {
	return q.submit(s, func(e *event) error {
		e.memory = pin(host)
		return q.lib.call(f, e.surround(s, args)...)
	})
}

// transferBuffer is transfer for the commonest two.
func (q *queue) transferBuffer(s driver.Sync, f function, address uintptr, buffer driver.Mem, offset uint64, host []byte) (driver.Event, error) {
	return q.submit(s, func(e *event) error {
		t := pin([2][]byte{host})
		e.memory, t.after = t, handlesOf(s.After)
		t.script = [...]uintptr{
			address, 9, q.handle, handleOf(buffer), 0, uintptr(offset), uintptr(len(host)), first(host),
			uintptr(len(t.after)), first(t.after), addressOf(&e.handle), 0,
		}
		return check(f, script(t.script[:]).run())
	})
}

func (q *queue) Marker(s driver.Sync) (driver.Event, error) {
	return q.enqueue(s, clEnqueueMarkerWithWaitList)
}

func (q *queue) Barrier(s driver.Sync) (driver.Event, error) {
	return q.enqueue(s, clEnqueueBarrierWithWaitList)
}

func (q *queue) ReadBuffer(s driver.Sync, buffer driver.Mem, offset uint64, dst []byte) (driver.Event, error) {
	return q.transferBuffer(s, clEnqueueReadBuffer, q.lib.read, buffer, offset, dst)
}

func (q *queue) WriteBuffer(s driver.Sync, buffer driver.Mem, offset uint64, src []byte) (driver.Event, error) {
	return q.transferBuffer(s, clEnqueueWriteBuffer, q.lib.write, buffer, offset, src)
}

func (q *queue) CopyBuffer(s driver.Sync, src, dst driver.Mem, srcOffset, dstOffset, size uint64) (driver.Event, error) {
	return q.enqueue(s, clEnqueueCopyBuffer, handleOf(src), handleOf(dst), srcOffset, dstOffset, size)
}

func (q *queue) FillBuffer(s driver.Sync, buffer driver.Mem, pattern []byte, offset, size uint64) (driver.Event, error) {
	return q.enqueue(s, clEnqueueFillBuffer, handleOf(buffer), pattern, len(pattern), offset, size)
}

func (q *queue) ReadRect(s driver.Sync, buffer driver.Mem, at, host driver.Layout, region [3]uint64, dst []byte) (driver.Event, error) {
	return q.transferRect(s, clEnqueueReadBufferRect, buffer, at, host, region, dst)
}

func (q *queue) WriteRect(s driver.Sync, buffer driver.Mem, at, host driver.Layout, region [3]uint64, src []byte) (driver.Event, error) {
	return q.transferRect(s, clEnqueueWriteBufferRect, buffer, at, host, region, src)
}

func (q *queue) transferRect(s driver.Sync, f function, buffer driver.Mem, at, host driver.Layout, region [3]uint64, data []byte) (driver.Event, error) {
	return q.transfer(s, [2][]byte{data}, f, handleOf(buffer), false, &at.Origin, &host.Origin, &region,
		at.RowPitch, at.SlicePitch, host.RowPitch, host.SlicePitch, data)
}

func (q *queue) CopyRect(s driver.Sync, src, dst driver.Mem, from, to driver.Layout, region [3]uint64) (driver.Event, error) {
	return q.enqueue(s, clEnqueueCopyBufferRect, handleOf(src), handleOf(dst), &from.Origin, &to.Origin, &region,
		from.RowPitch, from.SlicePitch, to.RowPitch, to.SlicePitch)
}

func (q *queue) ReadImage(s driver.Sync, image driver.Mem, box driver.Box, rowPitch, slicePitch uint64, dst []byte) (driver.Event, error) {
	return q.transfer(s, [2][]byte{dst}, clEnqueueReadImage, handleOf(image), false, &box.Origin, &box.Size, rowPitch, slicePitch, dst)
}

func (q *queue) WriteImage(s driver.Sync, image driver.Mem, box driver.Box, rowPitch, slicePitch uint64, src []byte) (driver.Event, error) {
	return q.transfer(s, [2][]byte{src}, clEnqueueWriteImage, handleOf(image), false, &box.Origin, &box.Size, rowPitch, slicePitch, src)
}

func (q *queue) CopyImage(s driver.Sync, src, dst driver.Mem, from driver.Box, to [3]uint64) (driver.Event, error) {
	return q.enqueue(s, clEnqueueCopyImage, handleOf(src), handleOf(dst), &from.Origin, &to, &from.Size)
}

func (q *queue) FillImage(s driver.Sync, image driver.Mem, color [4]uint32, box driver.Box) (driver.Event, error) {
	return q.enqueue(s, clEnqueueFillImage, handleOf(image), &color, &box.Origin, &box.Size)
}

func (q *queue) CopyImageToBuffer(s driver.Sync, image, buffer driver.Mem, box driver.Box, offset uint64) (driver.Event, error) {
	return q.enqueue(s, clEnqueueCopyImageToBuffer, handleOf(image), handleOf(buffer), &box.Origin, &box.Size, offset)
}

func (q *queue) CopyBufferToImage(s driver.Sync, buffer, image driver.Mem, offset uint64, box driver.Box) (driver.Event, error) {
	return q.enqueue(s, clEnqueueCopyBufferToImage, handleOf(buffer), handleOf(image), offset, &box.Origin, &box.Size)
}

// enqueueMap is enqueue for the two calls that return an address.
func (q *queue) enqueueMap(s driver.Sync, f function, args ...any) (uintptr, driver.Event, error) {
	var address uintptr
	event, err := q.submit(s, func(e *event) (err error) {
		address, err = q.lib.create(f, e.surround(s, args)...)
		return err
	})
	return address, event, err
}

func (q *queue) MapBuffer(s driver.Sync, buffer driver.Mem, flags, offset, size uint64) (driver.Mapping, driver.Event, error) {
	address, event, err := q.enqueueMap(s, clEnqueueMapBuffer, handleOf(buffer), false, flags, offset, size)
	if err != nil {
		return driver.Mapping{}, nil, err
	}
	return driver.Mapping{Data: cMemory(address, size)}, event, nil
}

func (q *queue) MapImage(s driver.Sync, image driver.Mem, flags uint64, box driver.Box) (driver.Mapping, driver.Event, error) {
	var pixel uint64
	var kind uint32
	if err := cmp.Or(
		q.lib.call(clGetImageInfo, handleOf(image), driver.ImageElementSize, 8, &pixel, nil),
		q.lib.call(clGetMemObjectInfo, handleOf(image), driver.MemType, 4, &kind, nil),
	); err != nil {
		return driver.Mapping{}, nil, err
	}
	var m driver.Mapping
	address, event, err := q.enqueueMap(s, clEnqueueMapImage, handleOf(image), false, flags, &box.Origin, &box.Size, &m.RowPitch, &m.SlicePitch)
	if err != nil {
		return driver.Mapping{}, nil, err
	}
	rows, layers := box.Size[1], box.Size[2]
	if kind == driver.MemObjectImage1DArray {
		rows, layers = 1, rows
	}
	m.Data = cMemory(address, (layers-1)*m.SlicePitch+(rows-1)*m.RowPitch+box.Size[0]*pixel)
	return m, event, nil
}

func (q *queue) Unmap(s driver.Sync, m driver.Mem, address unsafe.Pointer) (driver.Event, error) {
	return q.enqueue(s, clEnqueueUnmapMemObject, handleOf(m), address)
}

func (q *queue) Migrate(s driver.Sync, mems []driver.Mem, flags uint64) (driver.Event, error) {
	return q.enqueue(s, clEnqueueMigrateMemObjects, len(mems), handlesOf(mems), flags)
}

func (q *queue) CopySVM(s driver.Sync, dst, src []byte) (driver.Event, error) {
	return q.transfer(s, [2][]byte{dst, src}, clEnqueueSVMMemcpy, false, dst, src, len(src))
}

func (q *queue) FillSVM(s driver.Sync, dst, pattern []byte) (driver.Event, error) {
	return q.transfer(s, [2][]byte{dst}, clEnqueueSVMMemFill, dst, pattern, len(pattern), len(dst))
}

func (q *queue) MapSVM(s driver.Sync, flags uint64, memory []byte) (driver.Event, error) {
	return q.enqueue(s, clEnqueueSVMMap, false, flags, memory, len(memory))
}

func (q *queue) UnmapSVM(s driver.Sync, address unsafe.Pointer) (driver.Event, error) {
	return q.enqueue(s, clEnqueueSVMUnmap, address)
}
