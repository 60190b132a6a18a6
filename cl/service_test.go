package cl_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
)

func TestMemoryLimit(t *testing.T) {
	const size = 8 << 20
	q := openBuiltin(t)
	cl.FreeDropped()
	before := cl.ReadStats().BytesInUse
	defer cl.SetMemoryLimit(cl.SetMemoryLimit(before + size + size/2))
	kept := must(cl.NewBuffer[byte](q, size))
	fails(t, errorOf(cl.NewBuffer[byte](q, size)), cl.ErrAllocationFailure, "limit")
	if s := cl.ReadStats(); s.BytesInUse < size || s.BytesInUse > s.MemoryLimit {
		t.Errorf("got %+v", s)
	}
	check(t, kept.Close())
	for range 3 { // what is dropped makes room
		check(t, errorOf(cl.NewBuffer[byte](q, size)))
	}
}

func TestKernelsLeaveTheLimitToBuffers(t *testing.T) {
	const size, items = 8 << 20, 1024
	q := openBuiltin(t)
	cl.FreeDropped()
	defer cl.SetMemoryLimit(cl.SetMemoryLimit(cl.ReadStats().BytesInUse + size + size/2))
	k := must(q.Build(`kernel void k(global int *x) {
		int i = get_global_id(0), own[4096];
		for (int k = 0; k < 4096; k++) own[k] = k + x[i];
		barrier(CLK_GLOBAL_MEM_FENCE);
		if ((x[i] = own[x[i] & 4095]) < 0) printf("%d", i);
	}`)).Kernel("k")
	check(t, k.Launch(cl.Range(2*items).Group(items), must(cl.NewBuffer[int32](q, 2*items))).Wait(ctx))
	check(t, errorOf(cl.NewBuffer[byte](q, size)))
}

func TestStatsCountLaunches(t *testing.T) {
	q := openBuiltin(t)
	p, b, stay := must(q.Build(kernelSource)), must(cl.NewBuffer[int32](q, 4)), must(cl.BufferOf(q, []int32{1}))
	before := cl.ReadStats()
	check(t, p.Kernel("iota").Launch(cl.Range(4), b, 0).Wait(ctx))
	fails(t, p.Kernel("iota").Launch(cl.Range(5), b, 0).Wait(ctx), cl.ErrFault)
	endless := p.Kernel("linger").Launch(cl.Range(1), stay, must(cl.NewBuffer[int32](q, 1)))
	eventually(func() bool { return cl.ReadStats().Running == 1 })
	gone, cancel := context.WithCancel(ctx)
	cancel()
	fails(t, endless.Wait(gone), context.Canceled)
	s := cl.ReadStats()
	equal(t, []int64{s.Launches - before.Launches, s.Failures - before.Failures, s.Canceled - before.Canceled}, []int64{3, 1, 1})
	if interprets := strings.Contains(q.Device().String(), "interpreter"); !interprets && (s.Compiles == before.Compiles || s.CompileTime == before.CompileTime) {
		t.Errorf("got %+v after %+v", s, before)
	}
}

func TestCloseStopsAKernelThatNobodySees(t *testing.T) {
	defer cl.SetCloseTime(10 * time.Millisecond)()
	q := openBuiltin(t)
	e := must(q.Build(kernelSource)).Kernel("linger").Launch(cl.Range(1), must(cl.BufferOf(q, []int32{1})), must(cl.NewBuffer[int32](q, 1)))
	fails(t, q.Close(), cl.ErrClosed, "kernel linger", "still running")
	fails(t, e.Wait(ctx), cl.ErrClosed)
}

func TestCloseWaitsForAKernelThatIsRead(t *testing.T) {
	defer cl.SetCloseTime(time.Millisecond)()
	q := openBuiltin(t)
	stay, out, got := []int32{1}, must(cl.NewBuffer[int32](q, 1)), []int32{0}
	must(q.Build(kernelSource)).Kernel("linger").Launch(cl.Range(1), must(cl.BufferOver(q, stay)), out)
	out.Read(got)
	time.AfterFunc(100*time.Millisecond, func() { release(stay) })
	check(t, q.Close())
	equal(t, got, []int32{1})
}

// release is a race with the kernel, by design.
//
//go:norace
func release(stay []int32) { stay[0] = 0 }

func TestShutdownEndsWithItsContext(t *testing.T) {
	q := openBuiltin(t)
	out := must(cl.NewBuffer[int32](q, 1))
	e := must(q.Build(kernelSource)).Kernel("linger").Launch(cl.Range(1), must(cl.BufferOf(q, []int32{1})), out)
	out.Read([]int32{0})
	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	fails(t, q.Shutdown(brief), context.DeadlineExceeded)
	fails(t, e.Wait(ctx), context.DeadlineExceeded)
	eventually(func() bool { return errorOf(q.Info()) != nil })
	check(t, openBuiltin(t).Shutdown(ctx))
}

// A launch that is held for its kernel's analysis has the same effects as any other.
func TestFirstLaunchNeedNotWait(t *testing.T) {
	defer cl.SetAnalysisWait(0)()
	q := openBuiltin(t)
	source := "kernel void long_(global int *in, global int *out) { int x = in[0];\n"
	for i := range 300 {
		source += fmt.Sprintf("x = x * 3 + (x >> %d);\n", i%7)
	}
	k := must(q.Build(source + "out[get_global_id(0)] = x + 1; }")).Kernel("long_")
	in, out := must(cl.NewBuffer[int32](q, 1)), must(cl.NewBuffer[int32](q, 1))
	stray := k.Launch(cl.Range(2), in, out)
	holds(t, in, 0) // which it only reads
	fails(t, stray.Wait(ctx), cl.ErrFault)
	check(t, k.Launch(cl.Range(1), in, out).Wait(ctx))
	holds(t, out, 1)
}

func TestOddSlicesAndConstants(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		b, x := must(cl.BufferOf(q, sequence[int32](8))), must(cl.BufferOf(q, sequence[float32](4)))
		kernel(q, "add").Launch(cl.Range(2), b.Slice(1, 3), b.Slice(5, 8), 10)
		holds(t, b, 0, 1, 2, 3, 4, 11, 12, 7)
		kernel(q, "scale").Launch(cl.Range(2), x.Slice(1, 4), 2)
		holds(t, x, 0, 2, 4, 3)
		fails(t, kernel(q, "ids").Launch(cl.Range(1), b.Slice(1, 5)).Wait(ctx), cl.ErrMisalignedSubBuffer, "byte 4", "16")

		kernel(q, "add").Launch(cl.Range(1), b.Slice(1, 2), b.Slice(1, 2), 20)
		kernel(q, "add").Launch(cl.Range(1), b.Slice(0, 1), b.Slice(0, 1), 30)
		holds(t, b, 30, 21, 2, 3, 4, 11, 12, 7)
		inPart := kernel(q, "add").Launch(cl.Range(1), b.Slice(1, 3), b.Slice(2, 3), 1).Wait(ctx)
		if isBuiltin(q) {
			check(t, inPart)
			fails(t, kernel(q, "iota").Launch(cl.Range(3), b.Slice(1, 3), 0).Wait(ctx), cl.ErrFault)
		} else {
			fails(t, inPart, cl.ErrInvalidArgValue, "overlaps")
		}

		out := must(cl.NewBuffer[int32](q, 1))
		k := must(q.Build("kernel void k(global int *out, local int *tile, int n) { *out = n ? tile[0] : 7; }")).Kernel("k")
		k.Launch(cl.Range(1), out, cl.Local[int32](0), 0)
		holds(t, out, 7)
	})
}
