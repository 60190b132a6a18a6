package cl

import (
	"image"
	"math"
	"reflect"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/gotype"
)

// grid is a box of elements within a linear array: columns, then rows, then planes.
type grid struct {
	origin [3]int
	size   [3]int
	row    int // the pitches, in elements
	plane  int
	err    error
}

// newGrid returns the whole of an array with up to three extents, or of a row of n elements.
func newGrid(n int, extents []int) grid {
	g := grid{size: [3]int{n, 1, 1}}
	copy(g.size[:], extents)
	total := 1
	for _, extent := range g.size {
		if extent < 0 || len(extents) > 3 || extent > math.MaxInt/2/total {
			return grid{err: invalid("%v is not a width, a height and a depth that memory can have", append([]int{}, extents...))}
		}
		total *= max(extent, 1)
	}
	g.row, g.plane = g.size[0], g.size[0]*g.size[1]
	return g
}

// cut narrows one dimension.
func (g grid) cut(dimension, lo, hi int) grid {
	if lo < 0 || lo > hi || hi > g.size[dimension] {
		g.err = firstError(g.err, invalid("%s %d to %d are outside the %d that there are",
			[...]string{"columns", "rows", "planes"}[dimension], lo, hi, g.size[dimension]))
		return g
	}
	g.origin[dimension] += lo
	g.size[dimension] = hi - lo
	return g
}

func (g grid) crop(r image.Rectangle) grid {
	return g.cut(0, r.Min.X, r.Max.X).cut(1, r.Min.Y, r.Max.Y)
}

func (g grid) empty() bool { return g.size[0] == 0 || g.size[1] == 0 || g.size[2] == 0 }

func (g grid) isRow() bool { return g.size[1] == 1 && g.size[2] == 1 }

// bounds returns the index of the first element and the one after the last.
func (g grid) bounds() (first, end int) {
	first = g.origin[0] + g.origin[1]*g.row + g.origin[2]*g.plane
	return first, first + g.size[0] + (g.size[1]-1)*g.row + (g.size[2]-1)*g.plane
}

// check returns g's error, or one for reaching past the n elements of what.
func (g grid) check(what string, n int) error {
	if _, end := g.bounds(); g.err == nil && !g.empty() && end > n {
		return invalid("%d×%d×%d elements at %v, with rows %d and planes %d apart, need %d elements, but the %s has %d",
			g.size[0], g.size[1], g.size[2], g.origin, g.row, g.plane, end, what, n)
	}
	return g.err
}

// pitches returns those of a grid that passed check, in bytes. One that is never stepped may be too
// large for that, and becomes the least that is allowed.
func (g grid) pitches(element int) (row, plane uint64) {
	if g.isRow() {
		return uint64(g.size[0] * element), uint64(g.size[0] * element)
	}
	if g.size[2] == 1 {
		return uint64(g.row * element), uint64(g.row * g.size[1] * element)
	}
	return uint64(g.row * element), uint64(g.plane * element)
}

// region returns the size with its width in bytes.
func (g grid) region(element int) [3]uint64 {
	return [3]uint64{uint64(g.size[0] * element), uint64(g.size[1]), uint64(g.size[2])}
}

// View is a box of elements in Go memory, with any row and plane pitch: the host's side of a
// rectangular transfer. Narrowing it counts from its own corner, as slicing a slice does.
type View[T any] struct {
	data []T
	grid grid
	of   *picture // or nil
}

// ViewOf views data as an array of the given width, height and depth, or as one row if there are
// none. For padded rows give the pitch as the width, and then select with [View.Cols]. Only the
// elements that are selected in the end need be in data.
func ViewOf[T any](data []T, extents ...int) View[T] {
	return View[T]{data: data, grid: newGrid(len(data), extents)}
}

func (v View[T]) with(g grid) View[T] { return View[T]{v.data, g, v.of} }

// Cols narrows the view to its columns from lo up to hi.
func (v View[T]) Cols(lo, hi int) View[T] { return v.with(v.grid.cut(0, lo, hi)) }

// Rows narrows the view to its rows from lo up to hi.
func (v View[T]) Rows(lo, hi int) View[T] { return v.with(v.grid.cut(1, lo, hi)) }

// Planes narrows the view to its planes from lo up to hi.
func (v View[T]) Planes(lo, hi int) View[T] { return v.with(v.grid.cut(2, lo, hi)) }

// Crop narrows the view to the columns and rows of r.
func (v View[T]) Crop(r image.Rectangle) View[T] { return v.with(v.grid.crop(r)) }

// Size returns the view's width, height and depth.
func (v View[T]) Size() (width, height, depth int) {
	return v.grid.size[0], v.grid.size[1], v.grid.size[2]
}

// AnyView is a [View] of any type.
type AnyView interface {
	host() (hostBox, error)
	picture() (*picture, grid)
}

// hostBox is a checked View in bytes.
type hostBox struct {
	data   []byte // from its first byte to its last
	layout driver.Layout
	region [3]uint64
}

func (v View[T]) host() (hostBox, error) {
	if err := firstError(v.of.check(), v.grid.check("slice", len(v.data)), gotype.CheckPlain(reflect.TypeFor[T]())); err != nil {
		return hostBox{}, err
	}
	box := hostBox{region: v.grid.region(sizeOf[T]())}
	if first, end := v.grid.bounds(); !v.grid.empty() {
		box.data = bytesOf(v.data[first:end])
		box.layout.RowPitch, box.layout.SlicePitch = v.grid.pitches(sizeOf[T]())
	}
	return box, nil
}

// packed returns a copy of the box with no gaps.
func (h hostBox) packed() hostBox {
	width, data := h.region[0], make([]byte, 0, h.size())
	for z := range h.region[2] {
		for y := range h.region[1] {
			data = append(data, h.data[z*h.layout.SlicePitch+y*h.layout.RowPitch:][:width]...)
		}
	}
	return hostBox{data, driver.Layout{RowPitch: width, SlicePitch: width * h.region[1]}, h.region}
}

func (h hostBox) size() int { return int(h.region[0] * h.region[1] * h.region[2]) }
