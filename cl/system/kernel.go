package system

import (
	"bytes"
	"fmt"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

// kernel gives each launch its own arguments: it sets them and enqueues under one lock.
type kernel struct {
	object
	context *clContext

	mu   sync.Mutex
	args []driver.Arg // what the driver has, so that a launch sets only what differs
	// The operands of calls live here, where they need no allocation.
	words      [9]uintptr
	mem, event uintptr
	after      []uintptr
	extent     driver.Range
}

func (p *program) CreateKernel(name string) (driver.Kernel, error) {
	defer keepSignals()()
	handle, err := p.lib.create(clCreateKernel, p.handle, cString(name))
	if err != nil {
		return nil, err
	}
	return &kernel{object: object{p.lib, handle}, context: p.context}, nil
}

func (k *kernel) Info(name driver.Param) ([]byte, error) {
	return k.lib.query(clGetKernelInfo, k.handle, name)
}

func (k *kernel) Release() error { return k.lib.call(clReleaseKernel, k.handle) }

func (k *kernel) ArgInfo(index uint32, name driver.Param) ([]byte, error) {
	return k.lib.query(clGetKernelArgInfo, k.handle, index, name)
}

func (k *kernel) WorkGroupInfo(device driver.Device, name driver.Param) ([]byte, error) {
	return k.lib.query(clGetKernelWorkGroupInfo, k.handle, handleOf(device), name)
}

func (k *kernel) SubGroupInfo(device driver.Device, name driver.Param, input []uint64) ([]byte, error) {
	answer := make([]byte, 8, 24)
	if name == driver.KernelLocalSizeForSubGroupCount {
		answer = answer[:24]
	}
	return answer, k.lib.call(clGetKernelSubGroupInfo, k.handle, handleOf(device), name, 8*len(input), input, len(answer), answer, nil)
}

func (q *queue) Launch(s driver.Sync, dk driver.Kernel, r driver.Range, args []driver.Arg) (driver.Event, error) {
	handle, err := dk.(*kernel).enqueue(q, s, r, args)
	if err != nil || handle == 0 {
		return nil, err
	}
	// Allocating only now overlaps that with the launch.
	e := q.newEvent(driver.Sync{})
	e.handle = handle
	return e.submitted(s, nil)
}

// enqueue returns the launch's event, or 0 if s needs none.
func (k *kernel) enqueue(q *queue, s driver.Sync, r driver.Range, args []driver.Arg) (uintptr, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := k.setArgs(args); err != nil {
		return 0, err
	}
	k.extent, k.event, k.after = r, 0, nil
	if len(s.After) > 0 {
		k.after = handlesOf(s.After)
	}
	k.words = [...]uintptr{
		q.handle, k.handle, uintptr(r.Dims), sizes(&k.extent.Offset), sizes(&k.extent.Global), sizes(&k.extent.Local),
		uintptr(len(k.after)), uintptr(unsafe.Pointer(unsafe.SliceData(k.after))), uintptr(unsafe.Pointer(&k.event)),
	}
	if s.NoEvent && !s.Block {
		k.words[8] = 0
	}
	err := k.lib.callWords(clEnqueueNDRangeKernel, k.words[:])
	return k.event, err
}

// sizes returns the address of an array on the heap, or null for all zeros.
func sizes(s *[3]uint64) uintptr {
	if *s == [3]uint64{} {
		return 0
	}
	return uintptr(unsafe.Pointer(s))
}

func (k *kernel) setArgs(args []driver.Arg) error {
	if len(k.args) != len(args) {
		k.args = make([]driver.Arg, len(args))
	}
	shared := false
	for i := range args {
		arg, old := &args[i], &k.args[i]
		shared = shared || arg.Kind == driver.ArgSVM
		// A shared pointer may have been freed and allocated anew, so it is always set.
		if arg.Kind == old.Kind && arg.Kind != driver.ArgSVM && arg.Object == old.Object && arg.Size == old.Size && bytes.Equal(arg.Value, old.Value) {
			continue
		}
		value := append(old.Value[:0], arg.Value...)
		*old = *arg
		old.Value = value
		if err := k.setArg(uintptr(i), old); err != nil {
			old.Kind = driver.ArgUnset
			return fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	if shared {
		return k.reachSVM()
	}
	return nil
}

func (k *kernel) setArg(index uintptr, arg *driver.Arg) error {
	var size uintptr
	var value unsafe.Pointer
	switch arg.Kind {
	case driver.ArgSVM:
		return k.lib.call(clSetKernelArgSVMPointer, k.handle, index, arg.Pointer)
	case driver.ArgLocal:
		size = uintptr(arg.Size)
	case driver.ArgValue:
		size, value = uintptr(len(arg.Value)), unsafe.Pointer(unsafe.SliceData(arg.Value))
	default:
		k.mem = handleOf(arg.Object)
		size, value = unsafe.Sizeof(k.mem), unsafe.Pointer(&k.mem)
	}
	return k.lib.callWords(clSetKernelArg, append(k.words[:0], k.handle, index, size, uintptr(value)))
}

// reachSVM lets the kernel follow pointers into any shared allocation of its context.
func (k *kernel) reachSVM() error {
	k.context.mu.Lock()
	defer k.context.mu.Unlock()
	return k.lib.call(clSetKernelExecInfo, k.handle, driver.KernelExecInfoSVMPtrs, 8*len(k.context.svm), k.context.svm)
}
