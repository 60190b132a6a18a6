package par

import (
	"cmp"
	"context"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/routine"
	"github.com/clove-cl/clove/par/internal/refuse"
)

var (
	packKernel      = &kernel{file: "matrix.cl", name: "pack"}
	multiplyKernel  = &kernel{file: "matrix.cl", name: "multiply"}
	transposeKernel = &kernel{file: "matrix.cl", name: "transpose"}
)

// Matrix has the element of row r and column c at Data[r*Stride+c]. A Stride of 0 stands for Cols.
// Its fields are those of gonum's blas64.General, which converts to it:
//
//	par.Matrix[float64](dense.RawMatrix())
type Matrix[T Number] struct {
	Rows, Cols int
	Data       []T
	Stride     int
}

func (m *Matrix[T]) shape() refuse.Shape {
	m.Stride = cmp.Or(m.Stride, m.Cols)
	return refuse.Shape{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Len: len(m.Data)}
}

func (m Matrix[T]) meets(other Matrix[T]) bool {
	return m.shape().Meets(other.shape(), distance(m.Data, other.Data)/sizeOf[T]())
}

func (m Matrix[T]) row(r int) []T { return m.Data[r*m.Stride:][:m.Cols] }

// cut returns at most so many rows and columns, from that element on.
func (m Matrix[T]) cut(row, col, rows, cols int) Matrix[T] {
	return Matrix[T]{min(rows, m.Rows-row), min(cols, m.Cols-col), m.Data[row*m.Stride+col:], m.Stride}
}

// A tile of the product is tileRows by tileVectors registers. A few rows of a stay in the first cache while
// a slab of b, of slabDepth rows and slabBytes across, passes by from the second.
const (
	tileRows  = 6
	slabDepth = 512
	slabBytes = 1024
	bandRows  = 85 * tileRows // between two looks at the context
	// minProducts is the multiplications that are worth a routine, and threadProducts another thread.
	minProducts, threadProducts = 1 << 10, 1 << 21
)

func tileVectors(t *codegen.Target, isLong bool) int {
	if isLong && t.Lanes/2 < minLanes { // a vector takes two registers
		return t.VectorRegs / 16
	}
	return t.VectorRegs / 8
}

// MatMul sets c to the product of a and b, with which it shares no element. The result is the same on any number
// of threads. Each needs at most 512 KiB.
func MatMul[T Float](ctx context.Context, c, a, b Matrix[T]) error {
	const fn = "par.MatMul"
	if err := refuse.Product(fn, c.shape(), a.shape(), b.shape()); err != nil {
		return err
	}
	if err := cmp.Or(refuse.Overlap(fn, "c", "a factor", c.meets(a) || c.meets(b)), ctx.Err()); err != nil || c.Rows == 0 || c.Cols == 0 {
		return err
	}
	if products := float64(c.Rows) * float64(c.Cols) * float64(a.Cols); products < minProducts {
		multiplyLoop(c, a, b, false)
		return nil
	}
	j := start(ctx)
	multiply(&j, c, a, b)
	return cmp.Or(j.err, ctx.Err())
}

// multiply gives each task a stretch of c's columns, in some or all rows.
func multiply[T Float](j *job, c, a, b Matrix[T]) {
	pack, kernel := load[T](j, packKernel), load[T](j, multiplyKernel)
	threads := int(min(float64(j.threads), 1+float64(c.Rows)*float64(c.Cols)*float64(a.Cols)/threadProducts))
	width := slabBytes / sizeOf[T]()
	across, down := ceilDiv(c.Cols, width), 1
	if threads > 1 {
		const tasksPerThread = 4 // so that they end at about the same time
		down = ceilDiv(tasksPerThread*threads, across)
	}
	height := ceilDiv(ceilDiv(c.Rows, down), tileRows) * tileRows
	ctx, slabs := j.ctx, make([][]T, threads)
	j.each(across*ceilDiv(c.Rows, height), threads, func(w worker, i int) {
		top, col := i/across*height, i%across*width
		if slabs[w.index] == nil && pack.Routine != nil {
			const widestTile = 4 * maxLanes
			slabs[w.index] = make([]T, min(slabDepth, b.Rows)*min(width, ceilDiv(b.Cols, widestTile)*widestTile))
		}
		for k := 0; k < b.Rows && ctx.Err() == nil; k += slabDepth {
			b, slab := b.cut(k, col, slabDepth, width), routine.Slice(slabs[w.index])
			if pack.Routine != nil {
				w.Call(pack.Routine, slab, routine.Slice(b.Data), routine.Int(b.Stride), routine.Int(b.Rows), routine.Int(b.Cols))
			}
			for row := top; row < min(top+height, c.Rows) && ctx.Err() == nil; row += bandRows {
				c := c.cut(row, col, min(bandRows, top+height-row), width)
				if a := a.cut(row, k, c.Rows, slabDepth); kernel.Routine == nil {
					multiplyLoop(c, a, b, k > 0)
				} else {
					w.Call(kernel.Routine, routine.Slice(c.Data), routine.Int(c.Stride), routine.Slice(a.Data), routine.Int(a.Stride),
						slab, routine.Int(c.Rows), routine.Int(b.Rows), routine.Int(c.Cols), routine.Int(bit(k > 0)))
				}
			}
		}
	})
}

func multiplyLoop[T Float](c, a, b Matrix[T], adds bool) {
	for r := range c.Rows {
		sums := c.row(r)
		if !adds {
			clear(sums)
		}
		for k := range a.Cols {
			x := a.Data[r*a.Stride+k]
			for i, y := range b.row(k)[:len(sums)] {
				sums[i] += x * y
			}
		}
	}
}

// Transpose sets dst to the transpose of src, with which it shares no element.
func Transpose[T Number](ctx context.Context, dst, src Matrix[T]) error {
	const fn = "par.Transpose"
	if err := refuse.Transposition(fn, dst.shape(), src.shape()); err != nil {
		return err
	}
	if err := cmp.Or(refuse.Overlap(fn, "dst", "src", dst.meets(src)), ctx.Err()); err != nil || src.Rows == 0 || src.Cols == 0 {
		return err
	}
	if src.Rows*src.Cols < short {
		transposeLoop(dst, src, 0, 0)
		return nil
	}
	j := start(ctx)
	transpose(&j, dst, src)
	return j.err
}

func transpose[T Number](j *job, dst, src Matrix[T]) {
	const side = 128 // of a square that stays in the cache
	c, across := load[T](j, transposeKernel), ceilDiv(src.Cols, side)
	j.each(across*ceilDiv(src.Rows, side), j.threadsFor(src.Rows*src.Cols), func(w worker, i int) {
		row, col := i/across*side, i%across*side
		dst, src := dst.cut(col, row, side, side), src.cut(row, col, side, side)
		rows, cols := 0, 0
		if c.Routine != nil {
			rows, cols = src.Rows-src.Rows%c.lanes, src.Cols-src.Cols%c.lanes
			w.Call(c.Routine, routine.Slice(dst.Data), routine.Int(dst.Stride), routine.Slice(src.Data), routine.Int(src.Stride),
				routine.Int(rows), routine.Int(cols))
		}
		transposeLoop(dst, src, rows, cols)
	})
}

// transposeLoop leaves out the corner of src with so many rows and columns.
func transposeLoop[T Number](dst, src Matrix[T], rows, cols int) {
	for r := range src.Rows {
		for c := cols * bit(r < rows); c < src.Cols; c++ {
			dst.Data[c*dst.Stride+r] = src.Data[r*src.Stride+c]
		}
	}
}
