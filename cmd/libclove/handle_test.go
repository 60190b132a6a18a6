//go:build linux && cgo

package main

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clove-cl/clove/internal/driver"
)

func TestMain(m *testing.M) {
	cloveStart(1, 2, 3, 0)
	os.Exit(m.Run())
}

func TestBadHandlesAndPointers(t *testing.T) {
	context := cloveCreateContext(nil, 1, &table.device, 0, 0, nil)
	queue := cloveCreateCommandQueue(context, table.device, 0, nil)
	buffer, released := cloveCreateBuffer(context, 0, 64, nil, nil), cloveCreateBuffer(context, 0, 64, nil, nil)
	first := cloveReleaseMemObject(released)
	for range 1000 { // none of which may take the released handle's place
		cloveReleaseMemObject(cloveCreateBuffer(context, 0, 64, nil, nil))
	}
	nowhere := unsafe.Pointer(&must(unix.Mmap(-1, 0, 4096, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON))[0])
	var word uint64
	place := unsafe.Pointer(&word)

	for name, test := range map[string]struct {
		got  int32
		want driver.Code
	}{
		"release":            {first, driver.Success},
		"release again":      {cloveReleaseMemObject(released), driver.InvalidMemObject},
		"retain released":    {cloveRetainMemObject(released), driver.InvalidMemObject},
		"null":               {cloveFinish(0), driver.InvalidCommandQueue},
		"wrong kind":         {cloveFinish(context), driver.InvalidCommandQueue},
		"misaligned":         {cloveFinish(queue + 1), driver.InvalidCommandQueue},
		"never made":         {cloveFinish(queue + 1<<20), driver.InvalidCommandQueue},
		"not ours":           {cloveRetainKernel(handle(uintptr(nowhere))), driver.InvalidKernel},
		"bad wait list":      {cloveEnqueueMarkerWithWaitList(queue, 1, &buffer, nil), driver.InvalidEventWaitList},
		"missing wait list":  {cloveEnqueueMarkerWithWaitList(queue, 1, nil, nil), driver.InvalidEventWaitList},
		"unmapped wait list": {cloveEnqueueMarkerWithWaitList(queue, 1, (*handle)(nowhere), nil), driver.InvalidValue},
		"huge size":          {cloveEnqueueReadBuffer(queue, buffer, 1, 0, 1<<64-1, place, 0, nil, nil), driver.InvalidValue},
		"unmapped target":    {cloveEnqueueReadBuffer(queue, buffer, 1, 0, 64, nowhere, 0, nil, nil), driver.OutOfResources},
		"short answer":       {cloveGetMemObjectInfo(buffer, uint32(driver.MemSize), 7, place, nil), driver.InvalidValue},
		"not an image":       {cloveGetImageInfo(buffer, uint32(driver.ImageWidth), 8, place, nil), driver.InvalidMemObject},
		"still works":        {cloveEnqueueReadBuffer(queue, buffer, 1, 0, 8, place, 0, nil, nil), driver.Success},
	} {
		if driver.Code(test.got) != test.want {
			t.Errorf("%s: got %v, want %v", name, driver.Code(test.got), test.want)
		}
	}
}

func TestReleasedObjectIsStillAnotherOnesAnswer(t *testing.T) {
	context := cloveCreateContext(nil, 1, &table.device, 0, 0, nil)
	queue := cloveCreateCommandQueue(context, table.device, 0, nil)
	cloveReleaseContext(context)
	var answer handle
	cloveGetCommandQueueInfo(queue, uint32(driver.QueueContext), 8, unsafe.Pointer(&answer), nil)
	if answer != context || cloveRetainContext(answer) != 0 || cloveReleaseContext(answer) != 0 || cloveReleaseContext(answer) == 0 {
		t.Error("the queue's context cannot be retained, and released once")
	}
	if cloveReleaseCommandQueue(queue); context.object() != nil {
		t.Error("the context outlived its queue")
	}
}

func TestHandlesAreUsedAgain(t *testing.T) {
	context := cloveCreateContext(nil, 1, &table.device, 0, 0, nil)
	for range 3 * quarantine {
		cloveReleaseEvent(cloveCreateUserEvent(context, nil))
	}
	if table.used > 2*quarantine {
		t.Errorf("%d handles are in use", table.used)
	}
}
