package regalloc

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

// enter decides what the registers hold at the start of b.
func (a *allocator) enter(b *mach.Block) {
	if b.ID == 0 {
		for i, v := range a.f.Args {
			if v != 0 && a.values[v].next != never {
				a.define(v, a.machine.Args[i])
			}
		}
		return
	}
	primary := primaryPred(b)
	from := a.blocks[b.Preds[primary].ID].end
	for r := range from.used.All {
		if v := from.holds[r]; a.values[v].next != never {
			a.assign(v, r)
			if from.clean.Has(r) {
				a.clean.Add(r)
			}
		}
	}
	if len(b.Preds) == 1 {
		return
	}
	a.reconcile(b)
	phis := slices.Clone(b.Phis)
	slices.SortStableFunc(phis, func(p, q mach.Phi) int { return cmp.Compare(a.values[p.Dst].next, a.values[q.Dst].next) })
	var wanted []mach.Reg
	if b.LoopEnd > 0 && !b.Cold {
		phis, wanted = a.planLoop(b, phis)
	}
	a.placePhis(phis, from, primary)
	for _, v := range wanted {
		if set := a.free(a.values[v].class); set != 0 && !a.inReg(v) {
			r := a.choose(v, set)
			a.assign(v, r)
			a.clean.Add(r)
		}
	}
	for _, phi := range b.Phis {
		if v := &a.values[phi.Dst]; v.reg == mach.NoPReg {
			a.shareHome(phi.Dst)
			a.slot(phi.Dst)
		} else if a.blocks[b.ID].phiRegs.Add(v.reg); v.next == never {
			a.release(v.reg)
		}
	}
	if b.LoopEnd > 0 {
		for _, phi := range b.Phis {
			a.values[phi.Dst].homeFree = !a.inReg(phi.Dst)
		}
		for r := range a.used.All {
			a.values[a.holds[r]].preferred = r
		}
	}
}

// primaryPred picks the predecessor whose registers b takes over: a hot one that did some work.
func primaryPred(b *mach.Block) int {
	best, most := 0, -1
	for i, p := range b.Preds {
		const longest = 1 << 16 // instructions that count, so that being hot counts for more
		merit := min(len(p.Insts), longest)
		if !p.Cold {
			merit += 2 * longest
		}
		if p.ID < b.ID && merit >= most {
			best, most = i, merit
		}
	}
	return best
}

// reconcile gives up what the other predecessors would have to load or store for no good reason.
func (a *allocator) reconcile(b *mach.Block) {
	for _, p := range b.Preds {
		if p.ID >= b.ID || p.Cold && !b.Cold {
			continue
		}
		end := a.blocks[p.ID].end
		for r := range a.used.All {
			v := a.holds[r]
			there := int(r)
			if end.holds[r] != v {
				there = slices.Index(end.holds[:], v)
			}
			info := &a.values[v]
			canWait := info.isLoose || info.next >= far || a.clean.Has(r) && int(info.next) >= len(b.Insts)
			if there < 0 && canWait {
				a.release(r)
			} else if there >= 0 && !end.clean.Has(mach.PReg(there)) {
				a.clean.Remove(r)
			}
		}
	}
}

// placePhis gives registers to the phis, which are in order of next use, as far as they deserve them.
func (a *allocator) placePhis(phis []mach.Phi, from *state, primary int) {
	for _, phi := range phis {
		if i := slices.Index(from.holds[:], phi.Args[primary]); i >= 0 && !a.used.Has(mach.PReg(i)) {
			a.define(phi.Dst, mach.PReg(i))
		}
	}
	for _, phi := range phis {
		v := &a.values[phi.Dst]
		if v.reg != mach.NoPReg {
			continue
		}
		if a.free(v.class) == 0 {
			r := a.victim(v.class)
			if old := &a.values[a.holds[r]]; old.next <= v.next || old.block == v.block {
				continue
			}
			a.release(r)
		}
		a.define(phi.Dst, a.choose(phi.Dst, a.free(v.class)))
	}
}

// planLoop shares out the registers that the loop's own values leave, among the values that are
// live all through it, by how much it uses them. It releases the losers, and returns the phis that
// should have registers and the winners.
func (a *allocator) planLoop(header *mach.Block, phis []mach.Phi) ([]mach.Phi, []mach.Reg) {
	through := a.blocks[header.ID].liveIn
	for _, u := range through {
		a.values[u.value].weight = 0
	}
	room := a.weigh(header)
	candidates := make([]mach.Reg, 0, len(through))
	for _, u := range through {
		v := &a.values[u.value]
		if !v.isLoose {
			room[v.class]++
		}
		if v.weight > 0 || v.reg != mach.NoPReg {
			candidates = append(candidates, u.value)
		}
	}
	slices.SortStableFunc(candidates, func(v, w mach.Reg) int { return cmp.Compare(a.values[w].weight, a.values[v].weight) })
	winners := candidates[:0]
	for _, v := range candidates {
		if info := &a.values[v]; room[info.class] > 0 {
			room[info.class]--
			winners = append(winners, v)
		} else if info.reg != mach.NoPReg {
			a.release(info.reg)
		}
	}
	slices.Reverse(phis)
	phis = slices.DeleteFunc(phis, func(phi mach.Phi) bool {
		c := a.values[phi.Dst].class
		room[c]++
		return room[c] <= 0
	})
	slices.Reverse(phis)
	return phis, winners
}

// weigh adds up the uses in the hot blocks of a loop, and returns the room there.
func (a *allocator) weigh(header *mach.Block) [mach.NumClasses]int32 {
	room := a.blocks[header.ID].room
	for _, b := range a.f.Blocks[header.ID:header.LoopEnd] {
		if b.Cold {
			continue
		}
		for c, n := range a.blocks[b.ID].room {
			room[c] = min(room[c], n)
		}
		// A loop is taken to make 8 trips. Three levels count, so that the sums do not overflow.
		weight := int32(1) << min(3*(b.Depth-header.Depth), 9)
		for i := range b.Insts {
			in := &b.Insts[i]
			for slot := mach.Tied; slot < mach.NumSlots; slot++ {
				switch v := &a.values[in.R[slot]]; {
				case slot == mach.B && in.Flags&mach.FromSlot != 0:
				case slot <= mach.B && in.Flags&mach.Foldable != 0:
					v.weight += weight
				default:
					v.weight += 2 * weight
				}
			}
		}
	}
	return room
}
