package core

// New memory reads as zeros, though it may be that of a released object. Clearing waits for the
// first use, since that is often a write which makes it needless. So whatever touches an object's
// memory, or gives out its address, calls clean or overwrite first.

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/check"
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
	alloc := cpu.Alloc
	if c.checksOf(0)&check.Lenient != 0 {
		alloc = cpu.AllocCushioned
	}
	memory, err := alloc(size)
	if err != nil {
		return nil, &driver.Error{Code: driver.MemObjectAllocationFailure, Reason: err}
	}
	s := &storage{memory: memory, device: c.devices[0].cpu}
	s.stale.Store(len(memory.Stale()) > 0)
	return s, nil
}

func (s *storage) isCushioned() bool { return s != nil && s.memory.IsCushioned() }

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
		return q.submit(s, kind, &task{do, mems, dst, src})
	}
	first := func() error {
		var target *storage
		for _, m := range mems {
			if m.storage.isStale() && m.storage.meets(dst) && !m.storage.meets(src) {
				target = m.storage
			} else {
				m.storage.clean()
			}
		}
		return target.overwrite(dst, do)
	}
	return q.submit(s, kind, &task{first, mems, dst, src})
}

// minProvedBytes is about where clearing takes longer than proving that a kernel makes it needless.
const minProvedBytes = 256 << 10

// overwriting is overwrite for a kernel, whose largest new output it may spare the clearing. One is
// enough for most, and two launches could wait for each other's second.
func (run *kernelRun) overwriting(launch func() error) error {
	var output *Mem
	for i := range run.args {
		m := run.args[i].mem
		worthProving := m != nil && m.storage.isStale() && len(m.data) >= minProvedBytes
		if worthProving && (output == nil || len(m.data) > len(output.data)) && run.replaces(i) {
			output = m
		}
	}
	for _, m := range run.held {
		if m != output {
			m.storage.clean()
		}
	}
	if output == nil {
		return launch()
	}
	return output.storage.overwrite(output.data, launch)
}

// overwritingAll is overwrite for a chain of launches. Its outputs are locked in the order of their
// addresses, so that two chains cannot wait for each other.
func overwritingAll(runs []*kernelRun, launchAll func() error) error {
	var outputs []*Mem
	for _, run := range runs {
		for i, a := range run.args {
			m := a.mem
			switch {
			case m == nil || !m.storage.isStale():
			case slices.ContainsFunc(outputs, func(o *Mem) bool { return o.storage == m.storage }):
			case len(m.data) >= minProvedBytes && run.replaces(i):
				outputs = append(outputs, m)
			default:
				m.storage.clean()
			}
		}
	}
	slices.SortFunc(outputs, func(a, b *Mem) int { return cmp.Compare(launch.Address(a.data), launch.Address(b.data)) })
	for _, m := range outputs {
		inner := launchAll
		launchAll = func() error { return m.storage.overwrite(m.data, inner) }
	}
	return launchAll()
}

// replaces reports whether the launch surely writes every byte of argument i, and reads none.
func (run *kernelRun) replaces(i int) bool {
	m := run.args[i].mem
	effects, err := run.kernel.Effects()
	if err != nil || run.Args[i].Kind != cpu.Buffer || m.parent != nil {
		return false
	}
	if effects.Params[i] != analysis.Write || effects.Indirect != 0 {
		return false
	}
	l := analysis.Launch{Offset: run.Offset, Global: run.Global, Local: run.Local}
	for j, a := range run.args {
		if j != i && a.mem != nil && a.mem.storage == m.storage {
			return false
		}
		l.Args = append(l.Args, a.Bits)
	}
	return effects.Overwrites(i, len(m.data), l)
}

func (s *storage) meets(memory []byte) bool { return overlap(s.memory.Bytes(), memory) }
