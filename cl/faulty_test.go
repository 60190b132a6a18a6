//go:build linux && (amd64 || (arm64 && cgo))

package cl_test

import (
	"errors"
	"testing"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/faulty"
)

func openFaulty(t *testing.T) *cl.Queue {
	d := must(cl.FindDevice("faulty"))
	q := must(shared(d).NewQueue(d))
	check(t, kernel(q, "add").Err())
	return q
}

// Each call of the driver fails in turn, and then each command fails inside it.
func TestAgainstModelAsCallsFail(t *testing.T) {
	faulty.Run(t, func(t *testing.T, driver *faulty.Driver) {
		d := openFaulty(t).Device()
		block := d.Info().BufferAlignment / 4
		for seed := range uint64(max(*modelRuns/20, 1)) {
			for _, inside := range []bool{false, true} {
				for n := 0; ; n++ {
					driver.Inject(faulty.Fault{Skip: n, Inside: inside})
					wronged, err := play(t, d, block, seed, 2, 2, 20)
					struck := driver.Clear()
					if len(wronged) > len(struck) {
						t.Fatalf("seed %d: a failure of %v reached a stranger\n%v", seed, struck, wronged)
					}
					if len(struck) == 0 {
						check(t, err)
						t.Logf("seed %d, inside %v: %d faults", seed, inside, n)
						break
					}
				}
			}
		}
	})
}

func TestDriversFailuresAreReported(t *testing.T) {
	faulty.Run(t, func(t *testing.T, driver *faulty.Driver) {
		q := openFaulty(t)
		b, other := must(cl.BufferOf(q, []int32{1})), must(cl.BufferOf(q, []int32{2}))
		for _, end := range []func() error{func() error { return q.Finish(ctx) }, func() error { return q.Finish(forever) }} {
			driver.Inject(faulty.Fault{Inside: true})
			kernel(q, "iota").Enqueue(cl.Range(1), b, 5)
			holds(t, other, 2)
			fails(t, end(), cl.ErrOutOfResources, "kernel iota")
			fails(t, errorOf(b.Get(ctx)), cl.ErrDependencyFailure, "half-written")
		}

		driver.Inject(faulty.Fault{Call: "clGetEventInfo", Times: faulty.Always})
		e := b.Fill(3)
		fails(t, errorOf(e.Info()), cl.ErrOutOfHostMemory)
		driver.Clear()
		check(t, e.Wait(ctx))

		for call, try := range map[string]func() error{
			"clGetMemObjectInfo":    func() error { return errorOf(b.Info()) },
			"clGetCommandQueueInfo": func() error { return errorOf(q.Info()) },
			"clGetKernelInfo":       func() error { return errorOf(kernel(q, "iota").Info()) },
			"clGetImageInfo":        func() error { return errorOf(cl.NewImage(q, cl.ImageSpec{Width: 1, Height: 1})) },
			"clGetDeviceInfo":       func() error { return errorOf(q.Context().NewQueue(q.Device())) },
		} {
			driver.Inject(faulty.Fault{Call: call, Times: faulty.Always})
			if err := try(); !errors.Is(err, cl.ErrOutOfHostMemory) {
				t.Errorf("when %s fails, the error is %v", call, err)
			}
			driver.Clear()
		}

		driver.Inject(faulty.Fault{Inside: true})
		kernel(q, "iota").Enqueue(cl.Range(1), b, 5)
		fails(t, q.Close(), cl.ErrOutOfResources, "kernel iota")
	})
}

func TestZerosAreSkippedWhereNothingCouldTell(t *testing.T) {
	faulty.Run(t, func(t *testing.T, driver *faulty.Driver) {
		q := openFaulty(t)
		in := must(cl.BufferOf(q, sequence[int32](64)))
		for name, c := range map[string]struct {
			first func(*cl.Buffer[int32]) *cl.Event
			fills int
		}{
			"write":        {func(b *cl.Buffer[int32]) *cl.Event { return b.Write(sequence[int32](64)) }, 0},
			"copy":         {func(b *cl.Buffer[int32]) *cl.Event { return in.CopyTo(b) }, 0},
			"kernel":       {func(b *cl.Buffer[int32]) *cl.Event { return kernel(q, "add").Launch(cl.Range(64), in, b, 1) }, 0},
			"short kernel": {func(b *cl.Buffer[int32]) *cl.Event { return kernel(q, "add").Launch(cl.Range(63), in, b, 1) }, 1},
			"in place":     {func(b *cl.Buffer[int32]) *cl.Event { return kernel(q, "add").Launch(cl.Range(64), b, b, 1) }, 1},
			"short write":  {func(b *cl.Buffer[int32]) *cl.Event { return b.Slice(1, 64).Write(sequence[int32](63)) }, 1},
		} {
			b, before := must(cl.NewBuffer[int32](q, 64)), driver.Calls("clEnqueueFillBuffer")
			check(t, errorOf(b.Get(ctx, c.first(b))))
			if fills := driver.Calls("clEnqueueFillBuffer") - before; fills != c.fills {
				t.Errorf("%s: %d fills, want %d", name, fills, c.fills)
			}
		}
	})
}
