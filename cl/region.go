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
	return r.transfer(CommandReadBufferRect, dst, after, driver.Queue.ReadRect, driver.Queue.ReadBuffer)
}

// Write copies src, which has the region's size, into it. It takes src's data before it returns.
func (r Region[T]) Write(src View[T], after ...*Event) *Event {
	return r.transfer(CommandWriteBufferRect, src, after, driver.Queue.WriteRect, driver.Queue.WriteBuffer)
}

func (r Region[T]) transfer(kind CommandType, view View[T], after []*Event,
	rect func(driver.Queue, driver.Sync, driver.Mem, driver.Layout, driver.Layout, [3]uint64, []byte) (driver.Event, error),
	row func(driver.Queue, driver.Sync, driver.Mem, uint64, []byte) (driver.Event, error),
) *Event {
	host, err := view.host()
	c, q := r.command(kind, view.grid, err, after), r.buffer.queue
	if kind == CommandWriteBufferRect {
		c.uses[0] = r.use(overwrites)
		if c.err == nil && !c.empty {
			c.hostBytes, c.detach = host.size(), func() { view = ViewOf(elementsOf[T](host.packed().data), r.grid.size[:]...) }
		}
	}
	return q.submit(c, func(s driver.Sync) (driver.Event, error) {
		return inPieces(s, r.grid, view.grid, func(s driver.Sync, ours, theirs grid) (driver.Event, error) {
			piece := Region[T]{r.buffer, ours}
			host, _ := view.with(theirs).host()
			if ours.isRow() {
				return row(q.drv, s, r.buffer.mem.drv, uint64(piece.rowStart(0)), host.data)
			}
			return rect(q.drv, s, r.buffer.mem.drv, piece.layout(), host.layout, host.region, host.data)
		})
	})
}

// inPieces has enqueue make one command for two valid grids of one size or, if the driver refuses
// that, one for each half, and so on down to rows. Drivers refuse some boxes at the end of a buffer,
// and copies within one whose pitches differ or whose rows interleave.
func inPieces(s driver.Sync, a, b grid, enqueue func(s driver.Sync, a, b grid) (driver.Event, error)) (driver.Event, error) {
	e, err := enqueue(s, a, b)
	if code := driver.CodeOf(err); code != driver.InvalidValue && code != driver.MemCopyOverlap || a.isRow() {
		return e, err
	}
	dimension := 1
	if a.size[2] > 1 {
		dimension = 2
	}
	half, whole := a.size[dimension]/2, a.size[dimension]
	part := func(lo, hi int) enqueuer {
		return func(s driver.Sync) (driver.Event, error) {
			return inPieces(s, a.cut(dimension, lo, hi), b.cut(dimension, lo, hi), enqueue)
		}
	}
	return chain(s, part(0, half), part(half, whole))
}

// CopyTo copies the region into dst, which has its size. Regions of one buffer may interleave, but
// must share no element.
func (r Region[T]) CopyTo(dst Region[T], after ...*Event) *Event {
	c := r.command(CommandCopyBufferRect, dst.grid, dst.check(), after)
	c.uses[1] = dst.use(overwrites)
	if c.err == nil && !c.empty && r.buffer.mem == dst.buffer.mem && r.overlaps(dst) {
		c.err = driver.Errorf(driver.MemCopyOverlap, "dst overlaps the source")
	}
	q := r.buffer.queue
	return q.submit(c, func(s driver.Sync) (driver.Event, error) {
		return inPieces(s, r.grid, dst.grid, func(s driver.Sync, ours, theirs grid) (driver.Event, error) {
			from, to, region := Region[T]{r.buffer, ours}, Region[T]{dst.buffer, theirs}, ours.region(sizeOf[T]())
			if ours.isRow() {
				return q.drv.CopyBuffer(s, r.buffer.mem.drv, dst.buffer.mem.drv, uint64(from.rowStart(0)), uint64(to.rowStart(0)), region[0])
			}
			return q.drv.CopyRect(s, r.buffer.mem.drv, dst.buffer.mem.drv, from.layout(), to.layout(), region)
		})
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

func (r Region[T]) check() error {
	if r.buffer.mem == nil {
		return nilMemory()
	}
	return firstError(r.buffer.err, r.grid.check("buffer", r.buffer.size/max(1, sizeOf[T]())))
}

func (r Region[T]) use(access access) use {
	if r.check() != nil {
		return r.buffer.use(access)
	}
	return r.buffer.mem.useGrid(access, r.buffer.offset, r.grid, sizeOf[T]())
}

// command is a transfer from r to another side, which was checked with the result otherErr.
func (r Region[T]) command(kind CommandType, other grid, otherErr error, after []*Event) command {
	c := command{kind: kind, after: after, uses: [2]use{r.use(reads)}, empty: r.grid.empty(), err: firstError(r.check(), otherErr)}
	if a, b := r.grid.size, other.size; c.err == nil && a != b {
		c.err = invalid("the region is %d×%d×%d, but the other side is %d×%d×%d", a[0], a[1], a[2], b[0], b[1], b[2])
	}
	return c
}

// layout places the region in its allocation.
func (r Region[T]) layout() driver.Layout {
	row, plane := r.grid.pitches(sizeOf[T]())
	offset := uint64(r.rowStart(0))
	if r.grid.size[2] == 1 {
		return driver.Layout{Origin: [3]uint64{offset % row, offset / row, 0}, RowPitch: row, SlicePitch: plane}
	}
	return driver.Layout{Origin: [3]uint64{offset % row, offset % plane / row, offset / plane}, RowPitch: row, SlicePitch: plane}
}
