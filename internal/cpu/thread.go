package cpu

import (
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// thread is what a goroutine needs to run kernels. Its parts are made when first needed, and grow.
type thread struct {
	permit     permit
	origin     Origin // of the job that it works on
	labels     labelCache
	stack      *native.Thread
	stackBytes int
	scratch    *native.Buffer
	slice      launch.Slice // here, as machine code must not be given an address on a Go stack

	owner                  any // of the last launch
	stackUsed, scratchUsed int // the most bytes that its launches have had
}

const (
	minStackBytes   = 256 << 10
	minScratchBytes = 64 << 10
)

// serve clears what another owner's kernels left, which local and private variables would start with.
func (t *thread) serve(owner any) {
	if t.owner == owner {
		return
	}
	if t.stack != nil {
		t.stack.Clear(t.stackUsed)
	}
	if t.scratch != nil {
		all := t.scratch.Bytes()
		clear(all[len(all)-t.scratchUsed:])
	}
	t.owner, t.stackUsed, t.scratchUsed = owner, 0, 0
}

func (t *thread) stackOf(size int) (*native.Thread, error) {
	if t.stack == nil || size > t.stackBytes {
		size := max(size, minStackBytes)
		stack, err := native.NewThread(size)
		if err != nil {
			return nil, err
		}
		if t.stack != nil {
			t.stack.Free()
		}
		t.stack, t.stackBytes = stack, size
		t.permit.stack.Store(stack)
	}
	t.stackUsed = max(t.stackUsed, size)
	return t.stack, nil
}

// scratchOf returns the bytes just before the guard, for a size that is a multiple of launch.ScratchAlign.
func (t *thread) scratchOf(size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if t.scratch == nil || size > len(t.scratch.Bytes()) {
		scratch, err := native.AllocZeroed(max(size, minScratchBytes))
		if err != nil {
			return nil, err
		}
		if t.scratch != nil {
			t.scratch.Free()
		}
		t.scratch = scratch
	}
	t.scratchUsed = max(t.scratchUsed, size)
	all := t.scratch.Bytes()
	return all[len(all)-size:], nil
}

// trim gives up scratch that is large beside the limit on memory, where buffers would lack it.
func (t *thread) trim() {
	const share = 256 // of the limit, that one thread may keep between jobs
	if t.scratch != nil && int64(len(t.scratch.Bytes())) > max(minScratchBytes, SetBudget(-1)/share) {
		t.scratch.Free()
		t.scratch, t.scratchUsed = nil, 0
	}
}

func (t *thread) free() {
	if t.stack != nil {
		t.stack.Free()
	}
	if t.scratch != nil {
		t.scratch.Free()
	}
}
