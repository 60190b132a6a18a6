package regalloc

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

// The order of a block is left alone, since it interleaves independent work, except for two reasons.
// A value that takes a phi's place in a loop's next round should come after the phi's last use, so
// that they can share a register. And where registers run short, an instruction that frees one should
// come before one that needs another. The block is rebuilt from the bottom up, each time taking the
// last instruction left unless one of the few before it is better, which is well within what the
// processor reorders anyway.

const window = 24 // instructions

// scheduler borrows each value's next to mark it live, and its weight to count its uses that are left.
type scheduler struct {
	*allocator
	room [mach.NumClasses]int32 // registers not in use at this point
	left []mach.Inst
}

// schedule reorders b, and records the pressure that results.
func (a *allocator) schedule(b *mach.Block) {
	s := scheduler{allocator: a, left: b.Insts}
	var idle [mach.NumClasses]int32 // taken by values that can wait in memory
	for c, set := range a.machine.Regs {
		s.room[c] = int32(bits.OnesCount32(set))
	}
	least := s.room
	for _, u := range a.liveOut(b) {
		if s.revive(u.value) && u.distance >= far {
			idle[a.values[u.value].class]++
		}
	}
	for i := range b.Insts {
		s.count(&b.Insts[i], 1)
	}
	for n := len(s.left); n > 0; n-- {
		if i := s.pick(idle); i < n-1 {
			in := s.left[i]
			copy(s.left[i:], s.left[i+1:])
			s.left[n-1] = in
		}
		before := s.room
		in := &s.left[n-1]
		s.left = s.left[:n-1]
		for c, extra := range s.place(in) {
			least[c] = min(least[c], before[c], s.room[c]-extra)
		}
	}
	for c := range least {
		a.blocks[b.ID].room[c] = min(least[c], s.room[c])
	}
	for _, u := range a.blocks[b.ID].liveIn {
		a.values[u.value].next = never
	}
	for _, phi := range b.Phis {
		a.values[phi.Dst].next = never
	}
}

func (s *scheduler) revive(v mach.Reg) bool {
	info := &s.values[v]
	if v == 0 || info.isLoose || info.next != never {
		return false
	}
	info.next = 0
	s.room[info.class]--
	return true
}

// count adds in's uses to the counts, and notes whether it defines what replaces a phi.
func (s *scheduler) count(in *mach.Inst, n int32) {
	for _, v := range in.R[mach.Tied:] {
		s.values[v].weight += n
	}
	if dst := &s.values[in.R[mach.Dst]]; dst.feedsPhi {
		s.values[dst.hint].awaits = n > 0
	}
}

// place steps up over in, and returns the registers that it needs besides its operands.
func (s *scheduler) place(in *mach.Inst) (extra [mach.NumClasses]int32) {
	s.count(in, -1)
	dst := &s.values[in.R[mach.Dst]]
	if dst.next != never {
		dst.next = never
		s.room[dst.class]++
	}
	for _, v := range in.R[mach.Tied:] {
		s.revive(v)
	}
	if temp := in.R[mach.Temp]; temp != 0 {
		extra[s.values[temp].class]++
	}
	if in.Flags&mach.EarlyDst != 0 {
		extra[dst.class]++
	}
	for c, set := range s.clobbers(in) {
		extra[c] += int32(bits.OnesCount32(set))
	}
	return extra
}

// pick returns the instruction to go last of those left.
func (s *scheduler) pick(idle [mach.NumClasses]int32) int {
	last := len(s.left) - 1
	if s.left[last].SetsFlags() {
		return last
	}
	var short [mach.NumClasses]bool
	floor := 0
	for c := range short {
		if short[c] = s.room[c]+idle[c] < 2 && s.machine.Regs[c] != 0; short[c] {
			floor = -1
		}
	}
	best, lowest := last, s.cost(&s.left[last], short)
	ordered := s.left[last].Flags&mach.Ordered != 0
	for i := last - 1; i >= max(0, last-window) && lowest > floor; i-- {
		in := &s.left[i]
		ordered = ordered || in.Flags&mach.Ordered != 0
		dst := in.R[mach.Dst]
		switch {
		case dst == 0, s.values[dst].weight > 0: // an instruction that is left needs it first
			continue
		case in.Flags&mach.Ordered != 0, ordered && in.Mem != mach.NoMemory:
			continue
		case i > 0 && s.left[i-1].SetsFlags(): // it reads those flags
			continue
		}
		if cost := s.cost(in, short); cost < lowest {
			best, lowest = i, cost
		}
	}
	return best
}

// phiCopyCost outweighs the registers that any one instruction frees: the copy would run on every trip.
const phiCopyCost = 4

// cost is how many more registers of the classes that are short are live above in than below it,
// and more if in reads a phi whose replacement would then come first.
func (s *scheduler) cost(in *mach.Inst, short [mach.NumClasses]bool) (cost int) {
	dst := &s.values[in.R[mach.Dst]]
	if short[dst.class] && dst.next != never {
		cost--
	}
	for _, v := range in.R[mach.Tied:] {
		switch info := &s.values[v]; {
		case v == 0 || info.isLoose || info.next != never:
		case info.awaits && (!dst.feedsPhi || dst.hint != v):
			cost += phiCopyCost
		case short[info.class]:
			cost++
		}
	}
	return cost
}
