package core

// New memory reads as zeros, though it may be that of a released object. Clearing waits for the
// first use, since that is often a write which makes it needless. So whatever touches an object's
// memory, or gives out its address, calls clean or overwrite first.

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

// storage is the memory of an object and of all those made from it. Nil stands for the host's.
type storage struct {
	memory *cpu.Memory
	device *cpu.Device
	stale  atomic.Bool // it may still hold another object's bytes
	first  sync.Mutex  // held by the use that ends that, while commands of other queues wait
}

func (c *Context) allocate(size uint64) (*storage, error) {
	memory, err := cpu.Alloc(size)
	if err != nil {
		return nil, &driver.Error{Code: driver.MemObjectAllocationFailure, Reason: err}
	}
	s := &storage{memory: memory, device: c.devices[0].cpu}
	s.stale.Store(len(memory.Stale()) > 0)
	return s, nil
}

func (s *storage) isStale() bool { return s != nil && s.stale.Load() }

// clean makes the memory fit to be seen.
func (s *storage) clean() {
	if s.isStale() {
		_ = s.overwrite(nil, func() error { return nil })
	}
}

// overwrite is clean followed by write, which sets every byte of dst and reads nothing of s. If a
// first write fails, the next use finds zeros.
func (s *storage) overwrite(dst []byte, write func() error) error {
	if !s.isStale() {
		return write()
	}
	s.first.Lock()
	defer s.first.Unlock()
	if !s.stale.Load() {
		return write()
	}
	stale := s.memory.Stale()
	start, end := launch.Address(stale), launch.Address(stale)+uint64(len(stale))
	offset := func(address uint64) uint64 { return min(max(address, start), end) - start }
	s.zero(stale[:offset(launch.Address(dst))])
	s.zero(stale[offset(launch.Address(dst)+uint64(len(dst))):])
	if err := write(); err != nil {
		return err
	}
	s.stale.Store(false)
	return nil
}

// parallelZeroBytes is about where one core's cache ends, and more cores begin to pay.
const parallelZeroBytes = 1 << 20

func (s *storage) zero(memory []byte) {
	if len(memory) < parallelZeroBytes {
		clear(memory)
		return
	}
	_ = s.device.Fill(memory, zeros[:]) // only the host's memory can fault
}

var zeros [maxPatternBytes]byte

// enqueueTransfer is enqueueTask for a command that sets every byte of dst, reads only within src,
// and may set other bytes too. Either may be nil.
func (q *Queue) enqueueTransfer(s driver.Sync, kind uint32, dst, src []byte, do func() error, mems ...*Mem) (driver.Event, error) {
	if !slices.ContainsFunc(mems, func(m *Mem) bool { return m.storage.isStale() }) {
		return q.enqueueTask(s, kind, do, mems...)
	}
	return q.enqueueTask(s, kind, func() error {
		var target *storage
		for _, m := range mems {
			if m.storage.isStale() && m.storage.meets(dst) && !m.storage.meets(src) {
				target = m.storage
			} else {
				m.storage.clean()
			}
		}
		return target.overwrite(dst, do)
	}, mems...)
}

func (s *storage) meets(memory []byte) bool { return overlap(s.memory.Bytes(), memory) }
