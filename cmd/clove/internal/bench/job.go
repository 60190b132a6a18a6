package bench

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/cl"
)

// job is a workload's data and launches, for any device. Running it again gives the same result.
type job struct {
	*rand.Rand
	small    bool
	arrays   []anyArray
	launches []launch
}

type launch struct {
	kernel string
	extent cl.NDRange
	args   []any // with an anyArray for each buffer
}

// size picks the size for measuring, or the one for a quick check.
func (j *job) size(full, small int) int {
	if j.small {
		return small
	}
	return full
}

func (j *job) launch(kernel string, extent cl.NDRange, args ...any) {
	j.launches = append(j.launches, launch{kernel, extent, args})
}

type anyArray interface {
	// upload returns a buffer, and the way to check its contents.
	upload(q *cl.Queue) (cl.Memory, func(context.Context) error, error)
	bytes() int
}

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | uint64 | float32 | float64
}

type array[T any] struct {
	data  []T
	check func(got []T) error // nil but for an output
}

func (a *array[T]) bytes() int { return len(a.data) * int(unsafe.Sizeof(a.data[0])) }

func (a *array[T]) upload(q *cl.Queue) (cl.Memory, func(context.Context) error, error) {
	buffer, err := cl.BufferOf(q, a.data)
	return buffer, func(ctx context.Context) (wrong error) {
		if a.check == nil {
			return nil
		}
		if err := buffer.Map(ctx, cl.MapRead, func(got []T) { wrong = a.check(got) }); err != nil {
			return err
		}
		return wrong
	}, err
}

// input returns the argument for a buffer that starts as data.
func input[T any](j *job, data []T) anyArray {
	a := &array[T]{data: data}
	j.arrays = append(j.arrays, a)
	return a
}

// output returns the argument for a buffer that must end up within tolerance of want.
func output[T number](j *job, want []T, tolerance float64) anyArray {
	a := &array[T]{data: generate(len(want), func(int) T { return 99 })}
	a.check = func(got []T) error {
		for i := range want {
			if !(math.Abs(float64(got[i])-float64(want[i])) <= tolerance) {
				return fmt.Errorf("wrong result: element %d is %v, not %v", i, got[i], want[i])
			}
		}
		return nil
	}
	j.arrays = append(j.arrays, a)
	return a
}

// generate returns f(0) to f(n-1), computed in order.
func generate[T any](n int, f func(i int) T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = f(i)
	}
	return s
}

// reference has f fill in each of n runs of width results, on all cores.
func reference[T any](n, width int, f func(i int, out []T)) []T {
	s, workers := make([]T, n*width), runtime.GOMAXPROCS(0)
	var all sync.WaitGroup
	for w := range workers {
		all.Go(func() {
			for i := n * w / workers; i < n*(w+1)/workers; i++ {
				f(i, s[i*width:][:width])
			}
		})
	}
	all.Wait()
	return s
}

// each is reference for one result at a time.
func each[T any](n int, f func(i int) T) []T {
	return reference(n, 1, func(i int, out []T) { out[0] = f(i) })
}

// eachPixel is each for a grid.
func eachPixel[T any](width, height int, f func(x, y int) T) []T {
	return reference(height, width, func(y int, row []T) {
		for x := range row {
			row[x] = f(x, y)
		}
	})
}

// floats returns n random numbers between lo and hi.
func (j *job) floats(n int, lo, hi float32) []float32 {
	return generate(n, func(int) float32 { return lo + (hi-lo)*j.Float32() })
}

// integers returns n random numbers from 0 up to limit, wrapped into T.
func integers[T number](j *job, n int, limit uint64) []T {
	return generate(n, func(int) T { return T(j.Uint64N(limit)) })
}
