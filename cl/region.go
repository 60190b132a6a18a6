package cl

import (
	"image"

	"github.com/clove-cl/clove/internal/driver"
)

// Region is a box of elements in a buffer: the device's side of a rectangular transfer, which C
// knows as clEnqueueReadBufferRect and its kin. It is shaped and narrowed as a [View] is.
type Region[T any] struct {
	buffer span
	grid   grid
}

// Region views the buffer as an array of the given width, height and depth, as [ViewOf] does a slice.
func (b *Buffer[T]) Region(extents ...int) Region[T] {
	return Region[T]{b.span, newGrid(b.Len(), extents)}
}

// Cols narrows the region to its columns from lo up to hi.
func (r Region[T]) Cols(lo, hi int) Region[T] { return Region[T]{r.buffer, r.grid.cut(0, lo, hi)} }

// Rows narrows the region to its rows from lo up to hi.
func (r Region[T]) Rows(lo, hi int) Region[T] { return Region[T]{r.buffer, r.grid.cut(1, lo, hi)} }

// Planes narrows the region to its planes from lo up to hi.
func (r Region[T]) Planes(lo, hi int) Region[T] { return Region[T]{r.buffer, r.grid.cut(2, lo, hi)} }

// Crop narrows the region to the columns and rows of rect.
func (r Region[T]) Crop(rect image.Rectangle) Region[T] {
	return Region[T]{r.buffer, r.grid.crop(rect)}
}

// Size returns the region's width, height and depth.
func (r Region[T]) Size() (width, height, depth int) {
	return r.grid.size[0], r.grid.size[1], r.grid.size[2]
}

// Read copies the region into dst, which has its size.
func (r Region[T]) Read(dst View[T], after ...*Event) *Event {
	return r.transfer(CommandReadBufferRect, dst, after, driver.Queue.ReadRect)
}

// Write copies src, which has the region's size, into it.
func (r Region[T]) Write(src View[T], after ...*Event) *Event {
	return r.transfer(CommandWriteBufferRect, src, after, driver.Queue.WriteRect)
}

func (r Region[T]) transfer(kind CommandType, view View[T], after []*Event,
	enqueue func(driver.Queue, driver.Sync, driver.Mem, driver.Layout, driver.Layout, [3]uint64, []byte) (driver.Event, error),
) *Event {
	host, err := view.host()
	q := r.buffer.queue
	return q.submit(r.command(kind, view.grid, err, after), func(s driver.Sync) (driver.Event, error) {
		row, plane := r.grid.pitches(sizeOf[T]())
		return enqueue(q.drv, s, r.buffer.mem.drv, r.layout(row, plane), host.layout, host.region, host.data)
	})
}

// CopyTo copies the region into dst, which has its size. Regions of one buffer may interleave, but
// must share no element.
func (r Region[T]) CopyTo(dst Region[T], after ...*Event) *Event {
	c := r.command(CommandCopyBufferRect, dst.grid, dst.check(), after)
	c.memory[1] = dst.buffer.mem
	within := r.buffer.mem == dst.buffer.mem
	if c.err == nil && !c.empty && within && r.overlaps(dst) {
		c.err = driver.Errorf(driver.MemCopyOverlap, "dst overlaps the source")
	}
	q := r.buffer.queue
	return q.submit(c, func(s driver.Sync) (driver.Event, error) {
		from, to := r.layout(r.grid.pitches(sizeOf[T]())), dst.layout(dst.grid.pitches(sizeOf[T]()))
		region := r.grid.region(sizeOf[T]())
		e, err := q.drv.CopyRect(s, r.buffer.mem.drv, dst.buffer.mem.drv, from, to, region)
		if code := driver.CodeOf(err); within && (code == driver.MemCopyOverlap || code == driver.InvalidValue) {
			return q.copyRectStaged(s, r.buffer.mem.drv, from, to, region)
		}
		return e, err
	})
}

// overlaps walks the rows of two regions of one size and one buffer, in the order of their addresses.
func (r Region[T]) overlaps(other Region[T]) bool {
	width, rows := r.grid.size[0]*sizeOf[T](), r.grid.size[1]*r.grid.size[2]
	for i, j := 0, 0; i < rows && j < rows; {
		switch a, b := r.rowStart(i), other.rowStart(j); {
		case a+width <= b:
			i++
		case b+width <= a:
			j++
		default:
			return true
		}
	}
	return false
}

// rowStart returns where a row is in the allocation, in bytes. Rows are counted through all planes.
func (r Region[T]) rowStart(i int) int {
	g := r.grid
	first, _ := g.bounds()
	return r.buffer.offset + (first+i%g.size[1]*g.row+i/g.size[1]*g.plane)*sizeOf[T]()
}

// copyRectStaged copies within a buffer by way of another. It is for what drivers refuse: two sides
// with different pitches, or with rows that interleave in ways that their test takes for overlap.
func (q *Queue) copyRectStaged(s driver.Sync, buffer driver.Mem, from, to driver.Layout, region [3]uint64) (driver.Event, error) {
	stage, err := q.context.drv.CreateBuffer(0, region[0]*region[1]*region[2], nil)
	if err != nil {
		return nil, err
	}
	defer stage.Release() //nolint:errcheck // cannot fail for an object just made
	staged, err := q.drv.CopyRect(s, buffer, stage, from, driver.Layout{}, region)
	if err != nil {
		return nil, err
	}
	defer staged.Release() //nolint:errcheck // likewise
	return q.drv.CopyRect(driver.Sync{After: []driver.Event{staged}}, stage, buffer, driver.Layout{}, to, region)
}

func (r Region[T]) check() error {
	if r.buffer.mem == nil {
		return nilMemory()
	}
	return firstError(r.buffer.err, r.grid.check("buffer", r.buffer.size/max(1, sizeOf[T]())))
}

// command is a transfer between r and another side, which was checked with the result otherErr.
func (r Region[T]) command(kind CommandType, other grid, otherErr error, after []*Event) command {
	c := r.buffer.command(kind, after)
	c.empty, c.err = r.grid.empty(), firstError(r.check(), otherErr)
	if a, b := r.grid.size, other.size; c.err == nil && a != b {
		c.err = invalid("the region is %d×%d×%d, but the other side is %d×%d×%d", a[0], a[1], a[2], b[0], b[1], b[2])
	}
	return c
}

// layout places the region in its allocation, for the given pitches.
func (r Region[T]) layout(row, plane uint64) driver.Layout {
	offset := uint64(r.rowStart(0))
	if r.grid.size[2] == 1 {
		return driver.Layout{Origin: [3]uint64{offset % row, offset / row, 0}, RowPitch: row, SlicePitch: plane}
	}
	return driver.Layout{Origin: [3]uint64{offset % row, offset % plane / row, offset / plane}, RowPitch: row, SlicePitch: plane}
}
