package core

import (
	"bytes"
	"context"
	"encoding/binary"
	"testing"
	"time"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

func deviceUSM(c *Context, size uint64) []byte {
	return must(c.AllocUSM(driver.MemTypeDeviceINTEL, c.devices[0], nil, size, 0))
}

func start(memory []byte) unsafe.Pointer { return unsafe.Pointer(&memory[0]) }

func TestUSMAllocations(t *testing.T) {
	c, q := open(t, 0)
	ask := func(p unsafe.Pointer, name driver.Param) uint64 {
		return binary.LittleEndian.Uint64(append(must(c.USMInfo(p, name)), 0, 0, 0, 0))
	}
	combined := []uint64{uint64(driver.MemAllocFlagsINTEL), driver.MemAllocWriteCombinedINTEL, 0}
	for _, kind := range []uint32{driver.MemTypeHostINTEL, driver.MemTypeDeviceINTEL, driver.MemTypeSharedINTEL} {
		m := must(c.AllocUSM(kind, c.devices[0], combined, 100, 4096))
		inside := unsafe.Pointer(&m[99])
		got := [...]uint64{ask(inside, driver.MemAllocTypeINTEL), ask(inside, driver.MemAllocBasePtrINTEL), ask(inside, driver.MemAllocSizeINTEL), ask(inside, driver.MemAllocFlagsINTEL)}
		if want := [...]uint64{uint64(kind), launch.Address(m) &^ 4095, 100, 1}; got != want {
			t.Errorf("got %#x, want %#x", got, want)
		}
		if kind := ask(unsafe.Add(inside, 1), driver.MemAllocTypeINTEL); kind != driver.MemTypeUnknownINTEL {
			t.Errorf("the end has the type %#x", kind)
		}
		must(q.FillUSM(driver.Sync{}, m[2:6], []byte{1, 2}))
		read := make([]byte, 7)
		if must(q.CopyUSM(blocking, read, m[:7])); !bytes.Equal(read, []byte{0, 0, 1, 2, 1, 2, 0}) {
			t.Errorf("got %v", read)
		}
		wantCode(t, errOf(q.FillUSM(blocking, unsafe.Slice(&m[0], 101), []byte{1})), driver.InvalidValue)
		wantCode(t, c.FreeUSM(inside, true), driver.InvalidValue)
		wantCode(t, c.FreeSVM(start(m)), driver.InvalidValue)
		ok(t, c.FreeUSM(start(m), false))
		wantCode(t, c.FreeUSM(start(m), true), driver.InvalidValue)
	}
	svm := start(must(c.AllocSVM(0, 8, 0)))
	if ask(svm, driver.MemAllocTypeINTEL) != driver.MemTypeUnknownINTEL || c.FreeUSM(svm, true) == nil {
		t.Error("shared virtual memory passes for unified")
	}
	placed := []uint64{uint64(driver.MemAllocFlagsINTEL), driver.MemAllocInitialPlacementHostINTEL, 0}
	wantCode(t, errOf(c.AllocUSM(driver.MemTypeSharedINTEL, nil, placed, 8, 0)), driver.Success)
	wantCode(t, errOf(c.AllocUSM(driver.MemTypeHostINTEL, nil, placed, 8, 0)), driver.InvalidProperty)
	wantCode(t, errOf(c.AllocUSM(driver.MemTypeDeviceINTEL, nil, nil, 8, 0)), driver.InvalidDevice)
	wantCode(t, errOf(c.AllocUSM(driver.MemTypeHostINTEL, nil, nil, 0, 0)), driver.InvalidBufferSize)
	wantCode(t, errOf(c.AllocUSM(driver.MemTypeHostINTEL, nil, nil, 8, 3)), driver.InvalidValue)
}

func TestBlockingFreeWaitsForUsersOnly(t *testing.T) {
	c, q := open(t, driver.QueueOutOfOrderExecModeEnable)
	direct := kernel(c, "kernel void k(global char *out, global char *in) { *out = *in; }", "")
	indirect := kernel(c, "kernel void k(global char *out, global ulong *in) { *out = *(global char *)*in; }", "")
	never, idle := must(c.CreateUserEvent()), deviceUSM(c, 8)
	must(q.FillUSM(after(never), idle, []byte{1}))
	must(q.Launch(after(never), direct, items(1), []driver.Arg{svmArg(idle, 0), svmArg(idle, 1)}))
	for name, use := range map[string]func(s driver.Sync, out, in []byte){
		"copy": func(s driver.Sync, out, in []byte) { must(q.CopyUSM(s, out, in)) },
		"direct": func(s driver.Sync, out, in []byte) {
			must(q.Launch(s, direct, items(1), []driver.Arg{svmArg(out, 0), svmArg(in, 0)}))
		},
		"indirect": func(s driver.Sync, out, in []byte) {
			link := deviceUSM(c, 8)
			binary.LittleEndian.PutUint64(link, launch.Address(in))
			must(q.Launch(s, indirect, items(1), []driver.Arg{svmArg(out, 0), svmArg(link, 0)}))
		},
	} {
		gate, out, in := must(c.CreateUserEvent()), deviceUSM(c, 1), deviceUSM(c, 1)
		in[0] = 7
		use(after(gate), out, in)
		time.AfterFunc(2*time.Millisecond, func() { must(0, gate.SetStatus(driver.Complete)) })
		if ok(t, c.FreeUSM(start(in), true)); out[0] != 7 {
			t.Errorf("%s: it was freed before its use", name)
		}
	}
	ok(t, never.SetStatus(driver.Complete))
	ok(t, q.Finish(context.Background()))
}

// Device allocations are treated as buffers. That must hide no alias, and lose no check.
func TestDeviceUSMInKernels(t *testing.T) {
	c, q := open(t, 0)
	m, link := deviceUSM(c, 8), deviceUSM(c, 8)
	binary.LittleEndian.PutUint64(link, launch.Address(m))

	for access, b := range map[string]driver.Arg{"b[0]": svmArg(m, 0), "b[-8]": {Kind: driver.ArgSVM, Pointer: unsafe.Add(start(m), 8)}, "(*(global char *global *)b)[0]": svmArg(link, 0)} {
		k := kernel(c, "kernel void k(global char *a, global char *b) { a[0] = 1; "+access+" = 2; a[1] = a[0]; }", "-cl-std=CL3.0")
		clear(m)
		if must(q.Launch(blocking, k, items(1), []driver.Arg{svmArg(m, 0), b})); m[1] != 2 {
			t.Errorf("the store to %s was not seen", access)
		}
	}
	k := kernel(c, "kernel void k(global char *a) { a[get_global_id(0)] = 1; }", "")
	if err := errOf(q.Launch(blocking, k, items(9), []driver.Arg{svmArg(m, 0)})); !isFault(err) {
		t.Errorf("a write past the end gave %v", err)
	}
}
