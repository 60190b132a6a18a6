package interp

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// maxWidth is the most work-items in a sub-group.
const maxWidth = 16

// party is the work-items of a warp that are at one segment.
type party struct {
	segment int
	mask    uint32
}

// parties are sorted with the lowest segment last.
type parties []party

func (ps parties) join(segment int, mask uint32) parties {
	if mask == 0 {
		return ps
	}
	i := len(ps)
	for i > 0 && ps[i-1].segment < segment {
		i--
	}
	if i > 0 && ps[i-1].segment == segment {
		ps[i-1].mask |= mask
		return ps
	}
	return slices.Insert(ps, i, party{segment, mask})
}

// warp is a sub-group of work-items.
type warp struct {
	*machine
	words    []uint64 // width of them for each register
	private  []byte
	items    [maxWidth][3]uint64 // global ids, less the offset
	all      uint32
	runnable parties
	waiting  parties // at barriers
}

// warp returns the machine's warp i, with these words in the entry point's parameters.
func (m *machine) warp(i int, words []uint64) *warp {
	if i == len(m.warps) {
		m.warps = append(m.warps, &warp{
			machine: m,
			words:   make([]uint64, m.registers*m.width),
			private: launch.AlignedBytes(m.privateBytes*m.width, m.privateAlign),
		})
	}
	if i == m.ready {
		m.ready++
		m.warps[i].preset(words)
	}
	return m.warps[i]
}

func (w *warp) preset(words []uint64) {
	for _, p := range w.presets {
		switch p.space {
		case ir.Private:
			w.spread(p.register, launch.Address(w.private)+p.bits, uint64(w.privateBytes))
		case ir.Local:
			w.spread(p.register, launch.Address(w.scratch)+p.bits, 0)
		default:
			w.spread(p.register, p.bits, 0)
		}
	}
	for _, p := range w.entry.Params {
		t := p.Value.Type
		for lane, word := range words[:t.Lanes()] {
			w.spread(w.entry.values[p.Value.ID]+register(lane), t.Wrap(word), 0)
		}
		words = words[t.Lanes():]
	}
}

func (w *warp) spread(r register, first, step uint64) {
	for i := range w.width {
		w.row(r)[i] = first + uint64(i)*step
	}
}

func (w *warp) row(r register) []uint64 { return w.words[int(r)*w.width:][:w.width] }

// fill starts w on the work-items of box from next on, and reports whether any are left.
func (w *warp) fill(next *[3]uint64, box *launch.Slice) bool {
	count, more := 0, true
	for ; more && count < w.width; count++ {
		w.items[count] = *next
		more = advance(next, box, [3]uint64{1, 1, 1})
	}
	w.start(count)
	return more
}

func (w *warp) start(count int) {
	w.all = 1<<count - 1
	w.runnable, w.waiting = w.runnable[:0].join(w.entry.start, w.all), w.waiting[:0]
}

// yieldSteps is about a millisecond's worth. In WebAssembly and in the ICD nothing preempts a loop.
const yieldSteps = 1 << 14

// run goes on until each work-item has finished or waits at a barrier.
func (w *warp) run() *launch.Fault {
	var list [maxWidth]uint8
	var active []uint8
	var listed uint32
	for steps := 1; len(w.runnable) > 0; steps++ {
		p := w.pick(steps)
		s := &w.segments[p.segment]
		if w.stop != nil && w.stop.Load() {
			return &launch.Fault{Kind: launch.Canceled, Pos: s.pos}
		}
		if steps%yieldSteps == 0 {
			runtime.Gosched()
		}
		if p.mask != listed {
			active, listed = list[:0], p.mask
			for rest := p.mask; rest != 0; rest &= rest - 1 {
				active = append(active, uint8(bits.TrailingZeros32(rest)))
			}
		}
		for i := range s.code {
			if fault := w.execute(&s.code[i], active); fault != nil {
				return fault
			}
		}
		w.leave(s, p, active)
	}
	return nil
}

// pick takes the party to run next. Now and then that is one out of turn, which may hold a lock
// that the lowest is spinning on; only sub-group operations could tell.
func (w *warp) pick(steps int) party {
	const turn = 61
	i := len(w.runnable) - 1
	if w.hasAtomics && !w.hasSubGroups && steps%turn == 0 {
		i = steps / turn % len(w.runnable)
	}
	p := w.runnable[i]
	w.runnable = slices.Delete(w.runnable, i, i+1)
	return p
}

func (w *warp) leave(s *segment, p party, active []uint8) {
	switch s.exit {
	case jump:
		w.runnable = w.runnable.join(s.next[0], p.mask)
	case call:
		w.call = cmp.Or(s.pos, w.call)
		w.runnable = w.runnable.join(s.next[0], p.mask)
	case branch:
		taken := w.ballot(s.operand, active)
		w.runnable = w.runnable.join(s.next[0], taken).join(s.next[1], p.mask&^taken)
	case resume:
		for _, i := range active {
			w.runnable = w.runnable.join(int(w.row(s.operand)[i]), 1<<i)
		}
	case barrier:
		w.waiting = w.waiting.join(p.segment, p.mask)
	}
}

func (w *warp) ballot(condition register, active []uint8) (mask uint32) {
	row := w.row(condition)
	for _, i := range active {
		mask |= uint32(row[i]) << i
	}
	return mask
}
