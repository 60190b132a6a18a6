package core

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

const addSource = "kernel void k(global uchar *p, int n) { p[get_global_id(0)] += n; }"

func TestArgumentsBelongToTheLaunch(t *testing.T) {
	c, q := open(t, 0)
	k, m, gate := kernel(c, addSource, "").(*Kernel), buffer(c, make([]byte, 3)), must(c.CreateUserEvent())
	must(q.Marker(after(gate)))
	ok(t, k.SetArg(0, memArg(m)))
	for n := range 3 {
		ok(t, k.SetArg(1, intArg(10<<n)))
		must(q.LaunchStored(after(), driver.CommandNDRangeKernel, must(k.Clone()).(*Kernel), items(uint64(n+1))))
	}
	arg := intArg(1)
	must(q.Launch(after(), k, driver.Range{Dims: 1, Offset: [3]uint64{2}, Global: [3]uint64{1}}, []driver.Arg{memArg(m), arg}))
	clear(arg.Value)
	ok(t, k.Release())
	ok(t, gate.SetStatus(driver.Complete))
	if got := contents(q, m); !bytes.Equal(got, []byte{70, 60, 41}) {
		t.Errorf("got %v", got)
	}
}

func TestLaunchErrors(t *testing.T) {
	c, q := open(t, 0)
	m := memArg(buffer(c, make([]byte, 64)))
	add, modern := kernel(c, addSource, ""), kernel(c, addSource, "-cl-std=CL3.0")
	fixed := kernel(c, "__attribute__((reqd_work_group_size(4, 1, 1))) "+addSource, "")
	scratch := kernel(c, "kernel void k(local int *p) {}", "")
	reader := kernel(c, "kernel void k(read_only image2d_t p) {}", "")
	image := func(flags uint64, kind uint32) driver.Arg {
		return memArg(must(c.CreateImage(flags, rgba8, driver.ImageDesc{Type: kind, Width: 1, Height: 1}, nil)))
	}
	groups := func(global, local uint64) driver.Range {
		return driver.Range{Dims: 1, Global: [3]uint64{global}, Local: [3]uint64{local}}
	}
	good := []driver.Arg{m, intArg(1)}
	for _, test := range []struct {
		k    driver.Kernel
		r    driver.Range
		args []driver.Arg
		want driver.Code
		says string
	}{
		{add, items(1), good[:1], driver.InvalidKernelArgs, "takes 2 arguments"},
		{add, items(1), []driver.Arg{m, {}}, driver.InvalidKernelArgs, "argument 1 of kernel k (int n)"},
		{add, items(1), []driver.Arg{m, m}, driver.InvalidArgValue, "must be a value"},
		{add, items(1), []driver.Arg{m, {Kind: driver.ArgValue, Value: []byte{1}}}, driver.InvalidArgSize, "4 bytes, not 1"},
		{add, driver.Range{Dims: 4}, good, driver.InvalidWorkDimension, ""},
		{add, driver.Range{Dims: 1, Offset: [3]uint64{math.MaxUint64}, Global: [3]uint64{1}}, good, driver.InvalidGlobalOffset, ""},
		{add, driver.Range{Dims: 2, Global: [3]uint64{1 << 32, 1 << 32}}, good, driver.InvalidGlobalWorkSize, ""},
		{add, items(0), good, driver.Success, ""},
		{add, groups(10, 4), good, driver.InvalidWorkGroupSize, "does not divide"},
		{modern, groups(10, 4), good, driver.Success, ""},
		{modern, groups(10, cpu.MaxGroupSize+1), good, driver.InvalidWorkGroupSize, ""},
		{fixed, groups(8, 2), good, driver.InvalidWorkGroupSize, "requires"},
		{fixed, items(8), good, driver.Success, ""},
		{scratch, items(1), []driver.Arg{{Kind: driver.ArgLocal, Size: math.MaxUint64}}, driver.OutOfResources, "local memory"},
		{reader, items(1), []driver.Arg{m}, driver.InvalidMemObject, "is a buffer"},
		{reader, items(1), []driver.Arg{image(0, driver.MemObjectImage1D)}, driver.InvalidMemObject, "another type"},
		{reader, items(1), []driver.Arg{image(driver.MemWriteOnly, driver.MemObjectImage2D)}, driver.InvalidArgValue, "forbid"},
	} {
		_, err := q.Launch(blocking, test.k, test.r, test.args)
		if wantCode(t, err, test.want); err != nil && !strings.Contains(err.Error(), test.says) {
			t.Errorf("%q does not say %q", err, test.says)
		}
	}
}

func TestKernelFollowsSharedPointers(t *testing.T) {
	c, q := open(t, 0)
	k := kernel(c, "kernel void k(global ulong *p, global uchar *b) { *b = 1; *(global uchar *)*p = 2; b[1] = *b; }", "")
	pointer, data := must(c.AllocSVM(0, 8, 0)), must(c.AllocSVM(0, 2, 0))
	*(*uint64)(unsafe.Pointer(&pointer[0])) = launch.Address(data)
	must(q.Launch(blocking, k, items(1), []driver.Arg{
		{Kind: driver.ArgSVM, Pointer: unsafe.Pointer(&pointer[0])}, {Kind: driver.ArgSVM, Pointer: unsafe.Pointer(&data[0])},
	}))
	if !bytes.Equal(data, []byte{2, 2}) {
		t.Errorf("got %v", data)
	}
}

func TestQueueOutlivesBadKernels(t *testing.T) {
	c, q := open(t, 0)
	m := buffer(c, make([]byte, 1))
	stray := kernel(c, "kernel void k(global int *p)\n{\n\t*p = 1;\n}", "")
	_, err := q.Launch(blocking, stray, items(1), []driver.Arg{{Kind: driver.ArgMem}})
	if wantCode(t, err, driver.OutOfResources); err == nil || !strings.Contains(err.Error(), "test.cl:3:") {
		t.Errorf("%v does not name the line", err)
	}

	endless := kernel(c, "kernel void k(volatile global uchar *p) { while (!*p); }", "")
	must(q.Launch(after(), endless, items(1), []driver.Arg{memArg(m)}))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := must(q.Marker(after())).Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}

	must(q.Launch(blocking, kernel(c, addSource, ""), items(1), []driver.Arg{memArg(m), intArg(7)}))
	if got := contents(q, m); got[0] != 7 {
		t.Errorf("got %v", got)
	}
}

func BenchmarkLaunchAndWait(b *testing.B) {
	c, q := open(b, 0)
	k, args := kernel(c, addSource, ""), []driver.Arg{memArg(buffer(c, make([]byte, 64))), intArg(1)}
	b.ReportAllocs()
	for b.Loop() {
		must(q.Launch(driver.Sync{NoEvent: true}, k, items(64), args))
		must(0, q.Finish(context.Background()))
	}
}
