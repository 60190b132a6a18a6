// Matmul multiplies two matrices in tiles, on the best device of the machine.
//
//	go run ./examples/matmul [-n 1000]
//
// It shows local memory, work-groups, macros set from Go and profiling.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/clove-cl/clove/cl"
	_ "github.com/clove-cl/clove/cl/system"
)

//go:embed matmul.cl
var source string

const tile = 16

type matrix struct {
	rows, cols int
	data       []float32
}

// random returns a matrix of small integers, whose products are exact.
func random(rows, cols int) matrix {
	m := matrix{rows, cols, make([]float32, rows*cols)}
	for i := range m.data {
		m.data[i] = float32(rand.IntN(9) - 4)
	}
	return m
}

// multiply returns a × b, and the kernel's time.
func multiply(ctx context.Context, q *cl.Queue, a, b matrix) (matrix, time.Duration, error) {
	prog, errProg := q.Build(source, cl.FileName("matmul.cl"), cl.Define("TILE", tile))
	left, errLeft := cl.BufferOf(q, a.data, cl.ReadOnly)
	right, errRight := cl.BufferOf(q, b.data, cl.ReadOnly)
	product, errProduct := cl.NewBuffer[float32](q, a.rows*b.cols, cl.WriteOnly)
	if err := errors.Join(errProg, errLeft, errRight, errProduct); err != nil {
		return matrix{}, 0, err
	}
	run := prog.Kernel("multiply").Launch(cl.Range(b.cols, a.rows).Tile(tile, tile), left, right, product, a.rows, b.cols, a.cols)
	data, err := product.Get(ctx)
	return matrix{a.rows, b.cols, data}, run.Duration(), err
}

// verify computes one element of c = a × b in Go.
func verify(a, b, c matrix, row, col int) error {
	var want float32
	for i := range a.cols {
		want += a.data[row*a.cols+i] * b.data[i*b.cols+col]
	}
	if got := c.data[row*c.cols+col]; got != want {
		return fmt.Errorf("element (%d, %d) is %v, not %v", row, col, got, want)
	}
	return nil
}

func run(n int) (err error) {
	q, err := cl.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	a, b := random(n, n), random(n, n)
	c, took, err := multiply(context.Background(), q, a, b)
	if err != nil {
		return err
	}
	for row := range n {
		if err := verify(a, b, c, row, rand.IntN(n)); err != nil {
			return err
		}
	}
	fmt.Printf("%d×%d on %v: %v, %.1f GFLOP/s\n", n, n, q.Device(), took, 2*float64(n*n*n)/float64(took.Nanoseconds()))
	return nil
}

func main() {
	n := flag.Uint("n", 1000, "rows and columns")
	flag.Parse()
	if err := run(int(*n)); err != nil {
		log.Fatal(err)
	}
}
