package partest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove-cl/clove/par"
)

// matrix has whole numbers, gaps between its rows or none, and no gap after the last.
func matrix[T par.Number](r *rand.Rand, rows, cols int) par.Matrix[T] {
	stride := cols + r.IntN(2)*r.IntN(20)
	return par.Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: small[T](r, max(rows*stride-stride+cols, 0), 10)}
}

func (c trial[T]) transposes() {
	rows := c.r.IntN(2*int(math.Sqrt(float64(len(c.s)))) + 2)
	cols := len(c.s) / max(rows, 1)
	src, dst := matrix[T](c.r, rows, cols), matrix[T](c.r, cols, rows)
	want := slices.Clone(dst.Data)
	for row := range rows {
		for col := range cols {
			want[col*dst.Stride+row] = src.Data[row*src.Stride+col]
		}
	}
	must(c, c.Transpose(c.ctx, dst, src))
	agree(c, "Transpose", dst.Data, want, identical)
}

// CheckProducts tries matMul on shapes around every size of tile.
func CheckProducts[T par.Float](t *testing.T, matMul func(ctx context.Context, c, a, b par.Matrix[T]) error, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 1))
	shapes := [][3]int{{0, 3, 2}, {2, 0, 3}, {3, 2, 0}, {1, 1, 1}, {6, 4, 64}, {1, 2000, 1}, {7, 1030, 300}, {530, 9, 70}, {130, 130, 260}}
	for range 12 {
		shapes = append(shapes, [3]int{1 + r.IntN(70), 1 + r.IntN(70), 1 + r.IntN(140)})
	}
	for _, shape := range shapes {
		rows, depth, cols := shape[0], shape[1], shape[2]
		a, b, c := matrix[T](r, rows, depth), matrix[T](r, depth, cols), matrix[T](r, rows, cols)
		want := slices.Clone(c.Data)
		for i := range rows * cols {
			row, col, sum := i/cols, i%cols, T(0)
			for k := range depth {
				sum += a.Data[row*a.Stride+k] * b.Data[k*b.Stride+col]
			}
			want[row*c.Stride+col], c.Data[row*c.Stride+col] = sum, T(math.NaN())
		}
		must(t, matMul(t.Context(), c, a, b))
		agree(t, fmt.Sprint("the product of ", shape), c.Data, want, identical)
	}
	square, short := matrix[T](r, 3, 3), par.Matrix[T]{Rows: 3, Cols: 3, Data: make([]T, 8)}
	for i, test := range []struct{ err, want error }{
		{matMul(t.Context(), matrix[T](r, 3, 3), square, matrix[T](r, 2, 3)), par.ErrLength},
		{matMul(t.Context(), short, square, square), par.ErrLength},
		{matMul(t.Context(), par.Matrix[T]{Rows: -1}, square, square), par.ErrRange},
		{matMul(t.Context(), square, square, matrix[T](r, 3, 3)), par.ErrOverlap},
	} {
		if !errors.Is(test.err, test.want) {
			t.Errorf("wrong call %d gave %v, want %v", i, test.err, test.want)
		}
	}
}
