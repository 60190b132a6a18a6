package cl

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/gotype"
)

// Buffer is an array in a device's memory, or a slice of one. T is a number, a vector type such as
// [Float4], or an array or struct of those.
type Buffer[T any] struct {
	span
}

// span is a Buffer without its type.
type span struct {
	mem          *memory
	queue        *Queue
	offset, size int // in bytes
	err          error
}

// anyBuffer is a *Buffer of any type.
type anyBuffer interface {
	untyped() (*span, reflect.Type)
}

func (b *Buffer[T]) untyped() (*span, reflect.Type) {
	if b == nil || b.mem == nil {
		return &span{err: nilMemory()}, reflect.TypeFor[T]()
	}
	return &b.span, reflect.TypeFor[T]()
}

func (*Buffer[T]) isMemory() {}

func sizeOf[T any]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]())
}

func elementsOf[T any](b []byte) []T {
	if len(b) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), len(b)/sizeOf[T]())
}

// NewBuffer returns a buffer of n elements, all zero.
func NewBuffer[T any](q *Queue, n int, flags ...MemoryFlags) (*Buffer[T], error) {
	return newBuffer[T](q, n, union(flags), nil)
}

// BufferOf returns a buffer that holds a copy of data.
func BufferOf[T any](q *Queue, data []T, flags ...MemoryFlags) (*Buffer[T], error) {
	return newBuffer[T](q, len(data), union(flags)|CopyHostPtr, bytesOf(data))
}

// BufferOver returns a buffer that lives in data, with no copy where the device shares the host's
// memory. Other devices work on a copy of their own. So before looking at data call Read(data), and
// after changing it call Write(data), or do both inside [Buffer.Map]; with shared memory these move
// nothing. Unlike other buffers, this one has no guard against a kernel that runs off its end.
// Data is the caller's again when Close returns.
func BufferOver[T any](q *Queue, data []T, flags ...MemoryFlags) (*Buffer[T], error) {
	// Compilers take a vector's alignment for granted, and Go promises only that of its elements.
	if t := reflect.TypeFor[T](); t.Kind() == reflect.Array && t.PkgPath() == reflect.TypeFor[Float4]().PkgPath() && len(data) > 0 {
		if address := uintptr(unsafe.Pointer(&data[0])); address%t.Size() != 0 {
			return nil, driver.Errorf(driver.InvalidHostPtr, "a slice of %v at %#x is not aligned to %d bytes, as one from make would be", t, address, t.Size())
		}
	}
	return newBuffer[T](q, len(data), union(flags)|UseHostPtr, bytesOf(data))
}

func newBuffer[T any](q *Queue, n int, flags MemoryFlags, host []byte) (*Buffer[T], error) {
	size, err := bufferSize[T](q, n)
	if err != nil {
		return nil, err
	}
	if size == 0 { // which OpenCL forbids
		flags, host = flags&^(CopyHostPtr|UseHostPtr), nil
	}
	mem, err := q.newMemory("buffer", flags, nil, func(c driver.Context) (driver.Mem, int, error) {
		drv, err := c.CreateBuffer(uint64(flags), uint64(max(size, 1)), host)
		return drv, size, err
	})
	if err != nil {
		return nil, fmt.Errorf("a buffer of %d bytes with flags %v: %w", size, flags, err)
	}
	if flags&UseHostPtr != 0 {
		mem.host = host
		mem.res.lent.Store(mem.allocation)
	}
	return &Buffer[T]{span{mem: mem, queue: q, size: size}}, nil
}

// bufferSize returns the size in bytes of n elements, if q's device can hold them.
func bufferSize[T any](q *Queue, n int) (int, error) {
	if err := gotype.CheckPlain(reflect.TypeFor[T]()); err != nil {
		return 0, err
	}
	limit := min(q.limits.bufferSize, math.MaxInt) / uint64(sizeOf[T]())
	if n < 0 || uint64(n) > limit {
		return 0, driver.Errorf(driver.InvalidBufferSize, "a buffer of %d elements: %s holds from 0 to %d of %v in one", n, q.device, limit, reflect.TypeFor[T]())
	}
	return n * sizeOf[T](), nil
}

// Cast returns b's memory as a buffer of another type.
func Cast[To, From any](b *Buffer[From]) *Buffer[To] {
	from, _ := b.untyped()
	s, t := *from, reflect.TypeFor[To]()
	if s.err = firstError(s.err, gotype.CheckPlain(t)); s.err == nil && (s.size%sizeOf[To]() != 0 || s.offset%t.Align() != 0) {
		s.err = invalid("Cast: %d bytes at offset %d are not a whole number of aligned %v", s.size, s.offset, t)
	}
	return &Buffer[To]{s}
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.size / max(1, sizeOf[T]()) }

// Slice returns the elements from lo up to hi, which share b's memory. As a kernel's argument on an
// installed driver it is copied there and back, unless it starts at a multiple of [DeviceInfo].BufferAlignment bytes.
func (b *Buffer[T]) Slice(lo, hi int) *Buffer[T] {
	s := b.span
	if lo < 0 || lo > hi || hi > b.Len() {
		s.err = firstError(s.err, invalid("Slice(%d, %d) is outside a buffer of %d elements", lo, hi, b.Len()))
	} else {
		s.offset, s.size = s.offset+lo*sizeOf[T](), (hi-lo)*sizeOf[T]()
	}
	return &Buffer[T]{s}
}

// On returns the same buffer with its commands going to q, a queue of the same context.
func (b *Buffer[T]) On(q *Queue) *Buffer[T] {
	s := b.span
	s.queue = q
	return &Buffer[T]{s}
}

// Close frees the memory, for every slice of it, once the commands that use it have ended. For a
// [BufferOver] it waits for that, and so for any user events that they wait for.
func (b *Buffer[T]) Close() error {
	if b == nil || b.mem == nil {
		return nil
	}
	err := b.mem.res.close()
	if b.mem.res.lent.Load() != nil {
		b.mem.drain()
	}
	return err
}

// Info describes the buffer.
func (b *Buffer[T]) Info() (MemoryInfo, error) {
	return holding(b.mem.res, func() (MemoryInfo, error) {
		ask, failure := query(b.mem.drv.Info).strict()
		info := b.mem.info(ask)
		info.Offset, info.Size = b.offset, b.size
		return info, firstError(b.err, *failure)
	})
}

func (s *span) use(access access) use { return s.mem.use(access, s.offset, s.size) }

func (s *span) command(kind CommandType, access access, after []*Event) command {
	return command{kind: kind, after: after, uses: [2]use{s.use(access)}, err: s.err, empty: s.size == 0}
}

// transfer is a command between b and something else of n elements.
func (b *Buffer[T]) transfer(kind CommandType, access access, other string, n int, after []*Event) command {
	c := b.command(kind, access, after)
	if c.err == nil && n != b.Len() {
		c.err = invalid("%s has %d elements, but the buffer has %d; Slice selects a part", other, n, b.Len())
	}
	return c
}

// Write copies src, which is as long as the buffer, into it. It takes src's data before it returns.
func (b *Buffer[T]) Write(src []T, after ...*Event) *Event {
	c, data := b.transfer(CommandWriteBuffer, overwrites, "src", len(src), after), bytesOf(src)
	if c.err == nil && !c.empty && (b.mem.host == nil || &data[0] != &b.mem.host[b.offset]) { // not the buffer's own
		c.hostBytes, c.detach = len(data), func() { data = bytes.Clone(data) }
	}
	return b.queue.submit(c, func(s driver.Sync) (driver.Event, error) {
		return b.queue.drv.WriteBuffer(s, b.mem.drv, uint64(b.offset), data)
	})
}

// Read copies the buffer into dst, which is as long. The data is there when the event has ended.
func (b *Buffer[T]) Read(dst []T, after ...*Event) *Event {
	return b.queue.submit(b.transfer(CommandReadBuffer, reads, "dst", len(dst), after), func(s driver.Sync) (driver.Event, error) {
		return b.queue.drv.ReadBuffer(s, b.mem.drv, uint64(b.offset), bytesOf(dst))
	})
}

// Get reads the buffer into a new slice, and waits for that as [Event.Wait] does.
func (b *Buffer[T]) Get(ctx context.Context, after ...*Event) ([]T, error) {
	data := make([]T, b.Len())
	if err := b.Read(data, after...).Wait(ctx); err != nil {
		return nil, err
	}
	return data, nil
}

// CopyTo copies the buffer into dst, which is as long and does not overlap it.
func (b *Buffer[T]) CopyTo(dst *Buffer[T], after ...*Event) *Event {
	return b.queue.submitSteps(b.copying(dst, after))
}

func (b *Buffer[T]) copying(dst *Buffer[T], after []*Event) (command, []step) {
	to, _ := dst.untyped()
	c := b.transfer(CommandCopyBuffer, reads, "dst", to.size/max(1, sizeOf[T]()), after)
	c.uses[1], c.err = to.use(overwrites), firstError(to.err, c.err)
	if c.err == nil && to.mem == b.mem && c.uses[0].bounds.Overlaps(c.uses[1].bounds) {
		c.err = driver.Errorf(driver.MemCopyOverlap, "dst overlaps the source")
	}
	return c, []step{copyStep(&b.span, to, 0, b.size)}
}

// copyStep copies the first bytes of one span to a place in another.
func copyStep(from, to *span, at, size int) step {
	return func(q driver.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyBuffer(s, from.mem.drv, to.mem.drv, uint64(from.offset), uint64(to.offset+at), uint64(size))
	}
}

// Fill sets every element to value.
func (b *Buffer[T]) Fill(value T, after ...*Event) *Event {
	return b.queue.submitSteps(b.filling(bytesOf([]T{value}), after))
}

func (s *span) filling(element []byte, after []*Event) (command, []step) {
	const maxPattern = 128
	c, pattern := s.command(CommandFillBuffer, overwrites, after), element
	if len(pattern) > 0 && bytes.Count(pattern, pattern[:1]) == len(pattern) {
		pattern = pattern[:1]
	}
	if n := len(pattern); bits.OnesCount(uint(n)) == 1 && n <= maxPattern && s.offset%n == 0 {
		return c, []step{func(q driver.Queue, sync driver.Sync) (driver.Event, error) {
			return q.FillBuffer(sync, s.mem.drv, pattern, uint64(s.offset), uint64(s.size))
		}}
	}
	// Drivers take no such pattern, so one element is doubled until the buffer is full.
	steps := []step{func(q driver.Queue, sync driver.Sync) (driver.Event, error) {
		return q.WriteBuffer(sync, s.mem.drv, uint64(s.offset), element)
	}}
	for filled := len(element); filled < s.size; filled *= 2 {
		steps = append(steps, copyStep(s, s, filled, min(filled, s.size-filled)))
	}
	return c, steps
}

// Map waits as [Event.Wait] does until the buffer is in the host's reach, calls f with it, and then
// gives it back to the device. F must not keep the slice, and until Map returns no other command may
// use what it writes, or write what it reads.
func (b *Buffer[T]) Map(ctx context.Context, mode MapMode, f func([]T), after ...*Event) error {
	return b.mem.mapped(ctx, b.queue, b.command(CommandMapBuffer, mode.access(), after), func(s driver.Sync) (driver.Mapping, driver.Event, error) {
		return b.queue.drv.MapBuffer(s, b.mem.drv, uint64(mode), uint64(b.offset), uint64(b.size))
	}, func(m driver.Mapping) { f(elementsOf[T](m.Data)) })
}

// Migrate moves the whole allocation to the queue's device ahead of its use there.
func (b *Buffer[T]) Migrate(after ...*Event) *Event {
	return b.mem.migrate(b.queue, command{after: after, err: b.err})
}
