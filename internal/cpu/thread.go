package cpu

import (
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// thread is what a goroutine needs to run kernels. Its parts are made when first needed, and grow.
type thread struct {
	stack      *native.Thread
	stackBytes int
	scratch    *native.Buffer
	slice      launch.Slice // here, as machine code must not be given an address on a Go stack
}

const (
	minStackBytes   = 256 << 10
	minScratchBytes = 64 << 10
)

func (t *thread) stackOf(size int) (*native.Thread, error) {
	if t.stack == nil || size > t.stackBytes {
		size = max(size, minStackBytes)
		stack, err := native.NewThread(size)
		if err != nil {
			return nil, err
		}
		if t.stack != nil {
			t.stack.Free()
		}
		t.stack, t.stackBytes = stack, size
	}
	return t.stack, nil
}

// scratchOf returns the bytes just before the guard, for a size that is a multiple of launch.ScratchAlign.
func (t *thread) scratchOf(size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if t.scratch == nil || size > len(t.scratch.Bytes()) {
		scratch, err := native.Alloc(max(size, minScratchBytes))
		if err != nil {
			return nil, err
		}
		if t.scratch != nil {
			t.scratch.Free()
		}
		t.scratch = scratch
	}
	all := t.scratch.Bytes()
	return all[len(all)-size:], nil
}

func (t *thread) free() {
	if t.stack != nil {
		t.stack.Free()
	}
	if t.scratch != nil {
		t.scratch.Free()
	}
}
