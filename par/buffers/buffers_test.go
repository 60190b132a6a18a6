package buffers_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
	_ "github.com/clove-cl/clove/cl/system"
	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/buffers"
	"github.com/clove-cl/clove/par/internal/partest"
)

var (
	seed     = flag.Uint64("seed", 0, "of the random inputs")
	thorough = flag.Bool("thorough", false, "try more types and lengths, and every pattern")
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onEachDevice(t *testing.T, test func(t *testing.T, q *cl.Queue)) {
	platforms, _ := cl.Platforms() // the list is good even with an error
	for _, p := range platforms {
		for _, device := range p.Devices() {
			t.Run(device.String(), func(t *testing.T) {
				q, err := device.Open()
				must(t, err)
				defer q.Close()
				test(t, q)
			})
		}
	}
}

// The lengths lie around a tile, and the longest gives a group several.
func check[T par.Number](t *testing.T, q *cl.Queue, salt uint64) {
	lengths := []int{0, 1, 2, 257, 3840, 3841, 40_001}
	if *thorough {
		lengths = append(lengths, 4_000_003)
	}
	partest.Check(t, funcs[T](&call{t: t, q: q}), *seed+salt, lengths, func(n int) int {
		if n == 257 || *thorough && n < 1e6 {
			return partest.Patterns
		}
		return 1
	})
}

// Other drivers take seconds to build for each type, so they get the rest only when asked.
func TestProperties(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		check[float32](t, q, 0)
		partest.CheckProducts(t, matMul[float32](&call{t: t, q: q}), *seed)
		if builtIn, _ := cl.FindDevice("builtin"); q.Device() == builtIn || *thorough {
			check[int8](t, q, 1)
			check[uint64](t, q, 2)
		}
		if *thorough {
			check[int32](t, q, 3)
			check[uint16](t, q, 4)
			check[float64](t, q, 5)
			partest.CheckProducts(t, matMul[float64](&call{t: t, q: q}), *seed)
		}
	})
}

func TestFuncs(t *testing.T) {
	type points = []partest.Point
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		ctx, c := t.Context(), &call{t: t, q: q}
		partest.CheckFuncs(t,
			func(dst, src points) (points, error) {
				defer c.down()
				kept, err := buffers.FilterFunc(ctx, q, up(c, dst), up(c, src), partest.EnqueueIsAbove)
				if err != nil {
					return nil, err
				}
				return kept.Get(ctx)
			},
			func(dst, src points) (int, error) {
				defer c.down()
				return buffers.PartitionFunc(ctx, q, up(c, dst), up(c, src), partest.EnqueueIsAbove)
			},
			func(dst []float32, src points) error {
				defer c.down()
				return buffers.Map(ctx, q, up(c, dst), up(c, src), func(q *cl.Queue, n int, dst buf[float32], src buf[partest.Point]) *cl.Event {
					return partest.EnqueueScaled(q, n, dst, src, 3)
				})
			})
	})
}

// The sort waits for a command that the test holds back, so the context ends first.
func TestCancelledSortKeepsItsElements(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		input := partest.Random[float32](rand.New(rand.NewPCG(0, 0)), 10_000)
		b, err := cl.NewBuffer[float32](q, len(input))
		must(t, err)
		gate := q.NewUserEvent()
		b.Write(input, gate.Event)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if err := buffers.Sort(ctx, q, b); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the sort gave %v", err)
		}
		gate.Complete()
		if got, err := b.Get(t.Context()); err != nil || partest.Fingerprint(got) != partest.Fingerprint(input) {
			t.Errorf("the buffer has other elements, or %v", err)
		}
	})
}

func TestClosedBuffers(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		b, err := cl.NewBuffer[float32](q, 10)
		must(t, errors.Join(err, b.Close()))
		_, err = buffers.Max(t.Context(), q, b)
		for _, err := range []error{err, buffers.Sort(t.Context(), q, b), buffers.PrefixSum(t.Context(), q, b, b)} {
			if !errors.Is(err, cl.ErrClosed) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestBuffersThatTheHostMayNotTouch(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		b, err := cl.BufferOf(q, []int32{3, 1, 2}, cl.HostNoAccess)
		must(t, errors.Join(err, buffers.Sort(t.Context(), q, b), buffers.PrefixSum(t.Context(), q, b, b)))
		sum, errSum := buffers.Sum(t.Context(), q, b)
		most, errMax := buffers.Max(t.Context(), q, b)
		if must(t, errors.Join(errSum, errMax)); sum != 1+3+6 || most != 6 {
			t.Errorf("the sum is %d, and the greatest %d", sum, most)
		}
	})
}
