//go:build linux && (amd64 || arm64)

package system

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/faulty"
)

var (
	background = context.Background()
	blocking   = driver.Sync{Block: true, NoEvent: true}
)

func after(events ...driver.Event) driver.Sync { return driver.Sync{After: events} }

func forgotten(events ...driver.Event) driver.Sync { return driver.Sync{After: events, NoEvent: true} }

func errOf[T any](_ T, err error) error { return err }

func want(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

// rig is the objects that most tests need, on the faulty driver.
type rig struct {
	*faulty.Driver
	context driver.Context
	device  driver.Device
	queue   driver.Queue
	buffer  driver.Mem // holds 1, 2, 3, 4 at first
	fill    driver.Kernel
}

func newRig(d *faulty.Driver) *rig {
	platform := must(discover())[0]
	r := &rig{Driver: d, device: must(platform.Devices())[0]}
	r.context = must(platform.CreateContext([]driver.Device{r.device}, driver.ContextOptions{}))
	r.queue = must(r.context.CreateQueue(r.device, 0))
	r.buffer = must(r.context.CreateBuffer(driver.MemCopyHostPtr, 4, []byte{1, 2, 3, 4}))
	program := must(r.context.CreateProgram("fill.cl", source))
	must(0, program.Build("", nil))
	r.fill = must(program.CreateKernel("fill"))
	return r
}

func withRig(t *testing.T, test func(*testing.T, *rig)) {
	faulty.Run(t, func(t *testing.T, d *faulty.Driver) { test(t, newRig(d)) })
}

// launch fills four bytes of the buffer, or of the given shared memory.
func (r *rig) launch(s driver.Sync, value byte, shared []byte) (driver.Event, error) {
	out := driver.Arg{Kind: driver.ArgMem, Object: r.buffer}
	if shared != nil {
		out = driver.Arg{Kind: driver.ArgSVM, Pointer: unsafe.Pointer(&shared[0])}
	}
	number := driver.Arg{Kind: driver.ArgValue, Value: binary.NativeEndian.AppendUint32(nil, uint32(value))}
	return r.queue.Launch(s, r.fill, driver.Range{Dims: 1, Global: [3]uint64{4}}, []driver.Arg{out, number})
}

// eachContext gives one that can be cancelled too, for which waits take another path.
func eachContext(t *testing.T) []context.Context { return []context.Context{background, t.Context()} }

func TestFaultsReachPackageCL(t *testing.T) {
	faulty.Run(t, func(t *testing.T, d *faulty.Driver) {
		q := must(must(cl.FindDevice("faulty")).Open())
		b := must(cl.NewBuffer[int32](q, 2))
		want(t, b.Write([]int32{1, 2}).Wait(background), nil)
		if got := must(b.Get(background)); !slices.Equal(got, []int32{1, 2}) {
			t.Errorf("got %v", got)
		}
		for inside, code := range map[bool]error{false: driver.OutOfHostMemory, true: driver.OutOfResources} {
			d.Inject(faulty.Fault{Call: "clEnqueueReadBuffer", Inside: inside})
			want(t, errOf(b.Get(background)), code)
			if struck := d.Clear(); !slices.Equal(struck, []string{"clEnqueueReadBuffer"}) {
				t.Errorf("the fault struck %v", struck)
			}
		}
	})
}

func TestDriverOfICD2(t *testing.T) {
	faulty.RunICD2(t, func(t *testing.T, d *faulty.Driver) {
		r, got := newRig(d), make([]byte, 4)
		must(r.launch(forgotten(), 7, nil))
		if must(r.queue.ReadBuffer(blocking, r.buffer, 0, got)); !bytes.Equal(got, []byte{7, 7, 7, 7}) {
			t.Errorf("got %v", got)
		}
	})
}

// countedLoan notes when it is given back.
type countedLoan struct {
	loan
	returns atomic.Int32
}

func (c *countedLoan) giveBack() { c.returns.Add(1); c.loan.giveBack() }

func TestFailedQueryEndsNothing(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gate, got := must(r.context.CreateUserEvent()), make([]byte, 4)
		read := must(r.queue.ReadBuffer(after(gate), r.buffer, 0, got))
		pinned := &countedLoan{loan: read.(*event).memory}
		read.(*event).memory = pinned

		r.Inject(faulty.Fault{Call: "clGetEventInfo", Times: faulty.Always})
		want(t, errOf(read.Info(driver.EventCommandExecutionStatus)), driver.OutOfHostMemory)
		must(r.queue.WriteBuffer(forgotten(), r.buffer, 0, []byte{5}))
		called := make(chan error, 1)
		want(t, read.OnStatus(driver.Complete, func(err error) { called <- err }), nil)
		r.Inject(faulty.Fault{Call: "clWaitForEvents", Times: faulty.Always})
		r.Inject(faulty.Fault{Call: "clFinish"})
		want(t, read.Wait(background), driver.OutOfHostMemory)
		want(t, r.queue.Finish(background), driver.OutOfHostMemory)
		want(t, r.queue.Release(), driver.OutOfHostMemory)
		r.Clear()
		if pinned.returns.Load() != 0 || len(called) != 0 {
			t.Fatal("a command that had not begun was taken to have ended")
		}

		want(t, gate.SetStatus(driver.Complete), nil)
		want(t, <-called, nil)
		if pinned.returns.Load() != 1 || !bytes.Equal(got, []byte{1, 2, 3, 4}) {
			t.Errorf("got %v, unpinned %d times", got, pinned.returns.Load())
		}
	})
}

func TestCallbackComesOnceAndAtTheEnd(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for _, call := range []string{"clFlush", "clSetEventCallback", "clGetEventInfo", "clWaitForEvents", "clSetUserEventStatus"} {
			gate, got := must(r.context.CreateUserEvent()), make([]byte, 4)
			read := must(r.queue.ReadBuffer(after(gate), r.buffer, 0, got))
			r.Inject(faulty.Fault{Call: call})
			done := make(chan struct{})
			want(t, read.OnStatus(driver.Complete, func(err error) {
				if err != nil || !bytes.Equal(got, []byte{1, 2, 3, 4}) {
					t.Errorf("with a fault in %s, got %v and %v", call, got, err)
				}
				close(done) // a second call panics
			}), nil)
			want(t, gate.SetStatus(driver.Complete), nil)
			if <-done; len(r.Clear()) != 1 {
				t.Errorf("%s was not called", call)
			}
		}
	})
}

func TestFinishReportsWhatNoWaitHas(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for _, ctx := range eachContext(t) {
			for _, later := range []int{0, 3 * sweepInterval} {
				r.Inject(faulty.Fault{Inside: true})
				for range 1 + later {
					must(r.launch(forgotten(), 1, nil))
				}
				want(t, r.queue.Finish(ctx), driver.OutOfResources)
				want(t, r.queue.Finish(ctx), nil)
			}
			gate := must(r.context.CreateUserEvent())
			r.Inject(faulty.Fault{Inside: true})
			second := must(r.launch(after(must(r.launch(after(gate), 1, nil))), 1, nil))
			want(t, gate.SetStatus(driver.Complete), nil)
			err := second.Wait(ctx)
			want(t, err, driver.ExecStatusErrorForEventsInWaitList)
			want(t, err, driver.OutOfResources)
			want(t, r.queue.Finish(ctx), nil)
			r.Clear()
		}
	})
}

func TestFailedUserEventReachesFinish(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for _, ctx := range eachContext(t) {
			gate := must(r.context.CreateUserEvent())
			first := must(r.launch(after(gate), 1, nil))
			must(r.launch(forgotten(), 2, nil))
			want(t, gate.SetStatus(int32(driver.InvalidValue)), nil)
			want(t, r.queue.Finish(ctx), driver.InvalidValue)
			for _, failed := range []driver.Event{gate, first} {
				want(t, errOf(r.launch(forgotten(failed), 3, nil)), driver.InvalidValue)
			}
			must(r.launch(forgotten(), 4, nil))
			want(t, r.queue.Finish(ctx), nil)
		}
	})
}

func TestUserEventFailsDuringEnqueues(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for range 300 {
			gate := must(r.context.CreateUserEvent())
			failed := make(chan error)
			go func() { failed <- gate.SetStatus(int32(driver.InvalidValue)) }()
			var refusal error
			for i := 0; i < 3 && refusal == nil; i++ {
				refusal = errOf(r.launch(forgotten(gate), 1, nil))
			}
			want(t, errors.Join(refusal, r.queue.Finish(background)), driver.InvalidValue)
			want(t, errors.Join(<-failed, gate.Release()), nil)
		}
	})
}

func TestEachCallFailsInTurn(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for _, fault := range []faulty.Fault{{}, {Times: attempts + 1}, {Inside: true}} {
			for struck := true; struck; fault.Skip++ {
				value, got := byte(fault.Skip+10), make([]byte, 4)
				r.Inject(fault)
				write, err := r.queue.WriteBuffer(after(), r.buffer, 0, make([]byte, 4))
				if err == nil {
					err = errors.Join(errOf(r.launch(forgotten(write), value, nil)), write.Release())
				}
				if err == nil {
					err = errOf(r.queue.ReadBuffer(forgotten(), r.buffer, 0, got))
				}
				err = errors.Join(err, r.queue.Finish(t.Context()))
				calls := r.Clear()
				if err == nil && !bytes.Equal(got, []byte{value, value, value, value}) {
					t.Errorf("after faults in %v, got %v and no error", calls, got)
				}
				struck = len(calls) > 0
				if !struck {
					want(t, err, nil)
				}
				want(t, r.queue.Finish(background), nil)
			}
		}
	})
}

func TestEventsDoNotPileUp(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		const launches = 10 * sweepInterval
		r.queue = must(r.context.CreateQueue(r.device, driver.QueueOutOfOrderExecModeEnable))
		gate := must(r.context.CreateUserEvent())
		must(r.queue.Marker(forgotten(gate)))
		for range launches {
			must(r.launch(blocking, 1, nil))
		}
		if released := r.Calls("clReleaseEvent"); released < launches-sweepInterval {
			t.Errorf("%d of %d events were released", released, launches)
		}
		want(t, gate.SetStatus(driver.Complete), nil)
		want(t, r.queue.Release(), nil)
		if released := r.Calls("clReleaseEvent"); released != launches+1 {
			t.Errorf("%d of %d events were released in the end", released, launches+1)
		}
	})
}

func TestAllocationOutlivesTheLaunchesThatListIt(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		used, other := must(r.context.AllocSVM(0, 4, 0)), must(r.context.AllocSVM(0, 4, 0))
		gate := must(r.context.CreateUserEvent())
		must(r.launch(forgotten(gate), 1, used))
		want(t, r.context.FreeSVM(unsafe.Pointer(&other[0])), nil)
		want(t, r.context.FreeSVM(unsafe.Pointer(&other[0])), driver.InvalidValue)
		if r.Calls("clSVMFree") != 0 {
			t.Error("the allocation was freed under a launch")
		}
		want(t, gate.SetStatus(driver.Complete), nil)
		want(t, r.queue.Finish(background), nil)
		if r.Calls("clSVMFree") != 1 {
			t.Error("the allocation outlived the launch")
		}
		made := r.Calls("clCreateKernel")
		must(r.launch(blocking, 1, nil))
		must(r.launch(blocking, 1, nil))
		if lists, renewed := r.Calls("clSetKernelExecInfo"), r.Calls("clCreateKernel")-made; lists != 1 || renewed != 1 {
			t.Errorf("the kernel was given %d lists and renewed %d times, not once each", lists, renewed)
		}
	})
}

func TestClosingSVMBetweenLaunches(t *testing.T) {
	faulty.Run(t, func(t *testing.T, _ *faulty.Driver) {
		q := must(must(cl.FindDevice("faulty")).Open())
		fill, out := must(q.Build(source)).Kernel("fill"), must(cl.NewSVM[byte](q, 64))
		for i := range 2000 {
			want(t, must(cl.NewSVM[byte](q, 4096)).Close(), nil)
			fill.Enqueue(cl.Range(64), out, i%100)
		}
		if got := must(out.Get(background)); !bytes.Equal(got, bytes.Repeat([]byte{99}, 64)) {
			t.Errorf("got %v", got)
		}
		want(t, q.Close(), nil)
	})
}

func TestMappedLayersAreASlicePitchApart(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		host := make([]byte, 3*64)
		for i := range host {
			host[i] = byte(i)
		}
		image := must(r.context.CreateImage(driver.MemUseHostPtr, driver.Format{Order: driver.OrderRGBA, Type: driver.ChannelUnsignedInt8},
			driver.ImageDesc{Type: driver.MemObjectImage1DArray, Width: 4, ArraySize: 3, RowPitch: 16, SlicePitch: 64}, host))
		m, _, err := r.queue.MapImage(blocking, image, driver.MapRead, driver.Box{Size: [3]uint64{4, 3, 1}})
		want(t, err, nil)
		if !bytes.Equal(m.Data, host[:2*64+16]) || m.SlicePitch != 64 {
			t.Errorf("got %d bytes, with the pitches %d and %d", len(m.Data), m.RowPitch, m.SlicePitch)
		}
	})
}
