package buffers

import (
	"cmp"
	"context"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/internal/refuse"
)

// Matrix is [par.Matrix] in a buffer. That of a result does not overlap another, even between its rows.
type Matrix[T par.Number] struct {
	Rows, Cols int
	Data       *cl.Buffer[T]
	Stride     int
}

func (m *Matrix[T]) shape() refuse.Shape {
	m.Stride = cmp.Or(m.Stride, m.Cols)
	return refuse.Shape{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Len: length(m.Data)}
}

func (m Matrix[T]) squares() int { return ceilDiv(m.Rows, side) * ceilDiv(m.Cols, side) }

func (m Matrix[T]) view(j *job, mode cl.MapMode) par.Matrix[T] {
	return par.Matrix[T]{Rows: m.Rows, Cols: m.Cols, Data: view(j, m.Data, mode), Stride: m.Stride}
}

// MatMul is [par.MatMul].
func MatMul[T par.Float](ctx context.Context, q *cl.Queue, c, a, b Matrix[T]) error {
	const fn = "buffers.MatMul"
	if err := refuse.Product(fn, c.shape(), a.shape(), b.shape()); err != nil {
		return err
	}
	j := start(ctx, q, refuse.Overlap(fn, "c", "a factor", overlaps(c.Data, a.Data) || overlaps(c.Data, b.Data)))
	if j.isOnHost(raw(c.Data), raw(a.Data), raw(b.Data)) {
		c, a, b := c.view(j, cl.MapRead|cl.MapWrite), a.view(j, cl.MapRead), b.view(j, cl.MapRead)
		return j.onHost(func() error { return par.MatMul(ctx, c, a, b) })
	}
	j.launch(sourceFor[T]("matrix.cl"), "multiply", c.squares(),
		raw(c.Data), c.Stride, raw(a.Data), a.Stride, raw(b.Data), b.Stride, c.Rows, a.Cols, c.Cols)
	return j.end()
}

// Transpose is [par.Transpose].
func Transpose[T par.Number](ctx context.Context, q *cl.Queue, dst, src Matrix[T]) error {
	const fn = "buffers.Transpose"
	if err := refuse.Transposition(fn, dst.shape(), src.shape()); err != nil {
		return err
	}
	j := start(ctx, q, refuse.Overlap(fn, "dst", "src", overlaps(dst.Data, src.Data)))
	j.launch(sourceFor[T]("matrix.cl"), "transpose", src.squares(), raw(dst.Data), dst.Stride, raw(src.Data), src.Stride, src.Rows, src.Cols)
	return j.end()
}
