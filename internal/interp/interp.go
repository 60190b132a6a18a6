// Package interp runs IR directly, on the host's memory. It is the oracle that the compiler is
// tested against, and the device on platforms that have no back end.
//
// Load flattens a module into segments of scalar instructions. No function is recursive, so every
// value has a fixed register, and a call is a jump that leaves its way back in another. A warp is
// one sub-group: it has a column of registers for each work-item, and runs each instruction for all
// the work-items that are at that segment. Where they have parted, the lowest segment goes first.
// Segments are numbered so that this brings them together again where SIMD code would: callees
// before callers, a loop's body before its next iteration, and that before its exits. Work-items
// that reach a barrier wait there while the others, and the group's other warps, go on.
package interp

import (
	"cmp"
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/source"
)

// Program is a module ready to run. It is safe for concurrent use.
type Program struct {
	segments  []segment
	entry     *function
	registers int
	presets   []preset
	width     int // of a warp
	subGroup  int

	needsGroups  bool
	hasSubGroups bool
	hasAtomics   bool
	scratchBytes int
	privateBytes int // for each work-item
	privateAlign int

	machines sync.Pool
}

// Load prepares m, which it does not change, to run in sub-groups of that many work-items. address
// gives the place of each Constant and Global variable.
func Load(m *ir.Module, subGroup int, address func(*ir.Variable) uint64) *Program {
	p := &Program{width: subGroup, subGroup: subGroup, privateAlign: 1}
	p.entry = newLoader(p, address).load(m.Funcs[0])
	if m.Serial && !p.hasSubGroups {
		p.width = 1
	}
	p.privateBytes = alignUp(p.privateBytes, p.privateAlign)
	return p
}

// ScratchBytes is the room that the module's local variables take. Local arguments go after it.
func (p *Program) ScratchBytes() int { return alignUp(p.scratchBytes, launch.ScratchAlign) }

// RunSlice runs the kernel for each work-item of s, until it is done or stop, which may be nil,
// is set. The error is a *launch.Fault.
func (p *Program) RunSlice(b *launch.Block, s *launch.Slice, scratch []byte, stop *atomic.Bool) error {
	m, ok := p.machines.Get().(*machine)
	if !ok {
		m = &machine{Program: p}
	}
	defer p.machines.Put(m)
	m.block, m.scratch, m.stop = *b, scratch, stop
	return m.protect(func() *launch.Fault { return m.runSlice(s) })
}

// Call runs the entry point once, as a plain function. It takes each lane of each parameter and
// gives each lane of each result.
func (p *Program) Call(stop *atomic.Bool, words ...uint64) ([]uint64, error) {
	m := &machine{Program: p, stop: stop, scratch: launch.AlignedBytes(p.scratchBytes, launch.ScratchAlign)}
	var results []uint64
	err := m.protect(func() *launch.Fault {
		w := m.warp(0, words)
		w.start(1)
		if fault := m.runGroup(m.warps); fault != nil {
			return fault
		}
		for _, r := range lanesOf(p.entry.results) {
			results = append(results, w.row(r)[0])
		}
		return nil
	})
	return results, err
}

// machine is the state of one thread.
type machine struct {
	*Program
	block   launch.Block
	scratch []byte
	stop    *atomic.Bool
	warps   []*warp
	ready   int        // how many of warps have this run's arguments
	access  source.Pos // of the latest one
	call    source.Pos // of the latest one that has any: it stands for those in the library
}

// badAddress is the panic of an access that cannot be left to the hardware: Go's runtime does not
// tolerate a pointer near null, and a narrower pointer would wrap.
type badAddress uint64

func (p badAddress) Addr() uintptr { return uintptr(p) }

// protect turns a bad access in run into an error.
func (m *machine) protect(run func() *launch.Fault) (err error) {
	defer floatmode.Reset().Restore()
	m.ready, m.access, m.call = 0, source.NoPos, source.NoPos
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault, ok := errors.AsType[*launch.Fault](err); ok && fault.Kind == launch.BadAddress {
			fault.Pos = cmp.Or(m.access, m.call)
		}
	}()
	defer launch.CatchFault(&err)
	if fault := run(); fault != nil {
		return fault
	}
	return nil
}

func (m *machine) runSlice(s *launch.Slice) *launch.Fault {
	words := make([]uint64, len(m.entry.Params))
	for i, p := range m.entry.Params {
		words[i] = p.Value.Type.Wrap(load(m.block.Args+8*uint64(i), 8))
		if p.Space == ir.Local {
			words[i] += launch.Address(m.scratch)
		}
	}
	if !m.needsGroups {
		return m.runItems(s, words)
	}
	var group launch.Slice
	for at, more := s.Begin, true; more; more = advance(&at, s, m.block.Local) {
		for d := range at {
			group.Begin[d], group.End[d] = at[d], min(at[d]+m.block.Local[d], s.End[d])
		}
		warps := 0
		for item, left := at, true; left; warps++ {
			left = m.warp(warps, words).fill(&item, &group)
		}
		if fault := m.runGroup(m.warps[:warps]); fault != nil {
			return fault
		}
	}
	return nil
}

// runItems runs work-items that have nothing to do with each other, a warp at a time.
func (m *machine) runItems(s *launch.Slice, words []uint64) *launch.Fault {
	w := m.warp(0, words)
	for item, left := s.Begin, true; left; {
		left = w.fill(&item, s)
		if fault := w.run(); fault != nil {
			return fault
		}
	}
	return nil
}

// runGroup runs the warps of one work-group from barrier to barrier.
func (m *machine) runGroup(warps []*warp) *launch.Fault {
	for {
		barrier := noSegment
		for _, w := range warps {
			if fault := w.run(); fault != nil {
				return fault
			}
			if len(w.waiting) > 0 && barrier == noSegment {
				barrier = w.waiting[0].segment
			}
		}
		if barrier == noSegment {
			return nil
		}
		for _, w := range warps {
			here := party{segment: barrier}
			if len(w.waiting) > 0 {
				here = w.waiting[0]
			}
			elsewhere := len(w.waiting) > 1 || here.segment != barrier
			if s := &m.segments[barrier]; elsewhere || s.wholeGroup && here.mask != w.all {
				return &launch.Fault{Kind: launch.PartialBarrier, Pos: s.pos}
			}
			w.runnable, w.waiting = w.runnable.join(barrier+1, here.mask), w.waiting[:0]
		}
	}
}

// advance steps at through box, dimension 0 fastest, and reports whether it is still inside.
func advance(at *[3]uint64, box *launch.Slice, step [3]uint64) bool {
	for d := range at {
		if at[d] += step[d]; at[d] < box.End[d] {
			return true
		}
		at[d] = box.Begin[d]
	}
	return false
}

func alignUp(n, align int) int { return (n + align - 1) / align * align }
