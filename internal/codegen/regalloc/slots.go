package regalloc

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

// placeStores adds the stores at definitions, and drops those that they make needless.
func (a *allocator) placeStores() {
	if !slices.ContainsFunc(a.values, func(v value) bool { return v.storeDef }) {
		return
	}
	var moves []mach.Move
	for _, b := range a.f.Blocks {
		moves = moves[:0]
		store := func(at int, v mach.Reg, r mach.PReg) {
			if a.values[v].storeDef {
				moves = append(moves, mach.Move{At: int32(at), Value: v, To: a.slot(v), From: mach.Loc(r), Size: a.f.Values[v].Size})
			}
		}
		old := b.Moves
		keepUpTo := func(at int) {
			for ; len(old) > 0 && int(old[0].At) <= at; old = old[1:] {
				if v := &a.values[old[0].Value]; !v.storeDef || old[0].To != mach.Stack+mach.Loc(v.home) {
					moves = append(moves, old[0])
				}
			}
		}
		start := a.blocks[b.ID].start
		for r := range start.used.All {
			if v := start.holds[r]; b.ID == 0 || len(b.Preds) > 1 && a.values[v].block == int32(b.ID) {
				store(0, v, r)
			}
		}
		for i := range b.Insts {
			keepUpTo(i)
			store(i+1, b.Insts[i].R[mach.Dst], b.Insts[i].P[mach.Dst])
		}
		keepUpTo(len(b.Insts))
		b.Moves = append(b.Moves[:0], moves...)
	}
}

// span covers all the places, in block order, at which a slot is in use.
type span struct {
	owner       mach.Reg
	first, last int32
}

func (a *allocator) spans() []span {
	var spans []span
	for v := range a.values {
		if a.values[v].hasSlot {
			a.seen[v] = int32(len(spans))
			spans = append(spans, span{mach.Reg(v), never, 0})
			if a.values[v].isResident() {
				spans[len(spans)-1] = span{mach.Reg(v), 0, never}
			}
		}
	}
	if spans == nil {
		return nil
	}
	touch := func(v mach.Reg, at int32) {
		if home := a.values[v].home; a.values[home].hasSlot {
			s := &spans[a.seen[home]]
			s.first, s.last = min(s.first, at), max(s.last, at)
		}
	}
	ends := make([]int32, len(a.blocks))
	at := int32(0)
	for _, b := range a.f.Blocks {
		at += int32(len(b.Insts)) + 2
		ends[b.ID] = at - 1
	}
	for _, b := range a.f.Blocks {
		start := ends[b.ID] - int32(len(b.Insts)) - 1
		for _, u := range a.blocks[b.ID].liveIn {
			touch(u.value, start)
			for _, p := range b.Preds {
				touch(u.value, ends[p.ID])
			}
		}
		for _, phi := range b.Phis {
			touch(phi.Dst, start)
			for i, p := range b.Preds {
				touch(phi.Dst, ends[p.ID])
				touch(phi.Args[i], ends[p.ID])
			}
		}
		for i := range b.Insts {
			for _, v := range b.Insts[i].R {
				touch(v, start+1+int32(i))
			}
		}
	}
	for _, pair := range a.spare {
		for _, v := range pair {
			touch(v, 0)
			touch(v, at)
		}
	}
	return spans
}

// assignSlots lays out the frame. Slots of one size lie together, the small ones first, where short
// offsets reach them; a slot is used again once its span is over.
func (a *allocator) assignSlots() {
	f, spans := a.f, a.spans()
	ending := slices.Clone(spans)
	slices.SortFunc(spans, func(s, t span) int { return cmp.Compare(s.first, t.first) })
	slices.SortFunc(ending, func(s, t span) int { return cmp.Compare(s.last, t.last) })
	const sizes = 7 // the powers of two from 1 to 64 bytes
	var count, base [sizes]int32
	var free [sizes][]int32
	for _, s := range spans {
		for ; ending[0].last < s.first && ending[0].first != never; ending = ending[1:] {
			v := &f.Values[ending[0].owner]
			size := bits.TrailingZeros8(v.Size)
			free[size] = append(free[size], v.Slot)
		}
		v := &f.Values[s.owner]
		size := bits.TrailingZeros8(v.Size)
		if n := len(free[size]); n > 0 {
			v.Slot, free[size] = free[size][n-1], free[size][:n-1]
		} else {
			v.Slot = count[size]
			count[size]++
		}
	}
	end := f.CallArea + mach.JunkBytes
	for size, n := range count {
		if n > 0 {
			base[size] = int32(mach.Align(end, 1<<size))
			end = int(base[size] + n<<size)
		}
	}
	f.Frame = mach.Align(end, mach.FrameAlign)
	if spans == nil {
		return
	}
	for _, s := range spans {
		v := &f.Values[s.owner]
		v.Slot = base[bits.TrailingZeros8(v.Size)] + v.Slot*int32(v.Size)
	}
	for v := range a.values {
		f.Values[v].Slot = f.Values[a.values[v].home].Slot
	}
	for _, b := range f.Blocks {
		for i := range b.Moves {
			for _, loc := range [...]*mach.Loc{&b.Moves[i].To, &b.Moves[i].From} {
				if *loc >= mach.Stack {
					*loc = mach.Stack + mach.Loc(f.Values[*loc-mach.Stack].Slot)
				}
			}
		}
	}
}
