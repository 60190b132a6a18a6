package regalloc

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

func (a *allocator) instruction(in *mach.Inst, after *[mach.NumSlots]int32) {
	clobbers := a.clobbers(in)
	a.locked = clobbers
	if clobbers != (mach.RegSet{}) {
		a.vacate(clobbers)
	}
	for slot := mach.Tied; slot < mach.NumSlots; slot++ {
		if v := in.R[slot]; v != 0 {
			a.values[v].next = after[slot]
		}
	}
	a.arrange(in)
	a.loadOperands(in)
	if temp := in.R[mach.Temp]; temp != 0 {
		in.P[mach.Temp] = a.take(temp)
		a.locked.Add(in.P[mach.Temp])
		a.f.Clobbers.Add(in.P[mach.Temp])
		clobbers.Add(in.P[mach.Temp])
	}
	dst, r := in.R[mach.Dst], mach.NoPReg
	switch {
	case in.R[mach.Tied] != 0:
		r = a.tie(in)
	case dst != 0 && in.Flags&mach.EarlyDst != 0:
		r = a.take(dst)
	}
	for _, v := range in.R[mach.Tied:] {
		if info := &a.values[v]; info.next == never && info.reg != mach.NoPReg {
			a.release(info.reg)
		}
	}
	if a.locked = clobbers; dst != 0 {
		if r == mach.NoPReg {
			r = a.take(dst)
		}
		in.P[mach.Dst] = r
		a.define(dst, r)
		if a.values[dst].next = after[mach.Dst]; after[mach.Dst] == never {
			a.release(r)
		}
	}
	a.locked = mach.RegSet{}
}

func (a *allocator) clobbers(in *mach.Inst) mach.RegSet {
	switch {
	case in.Kind == mach.Call:
		return a.f.Callees[in.Imm].Clobbers
	case in.Flags&mach.Clobbers != 0:
		return a.machine.Scratch
	}
	return mach.RegSet{}
}

// vacate empties those registers, into others if any are free.
func (a *allocator) vacate(regs mach.RegSet) {
	a.f.Clobbers.Merge(regs)
	for r := range regs.All {
		v := a.holds[r]
		if v == 0 {
			continue
		}
		if set := a.free(r.Class()); set != 0 && !a.values[v].isConst {
			a.relocate(r, a.choose(v, set))
		} else {
			a.evict(r)
		}
	}
}

func (a *allocator) relocate(from, to mach.PReg) {
	v := a.holds[from]
	a.move(v, mach.Loc(to), mach.Loc(from))
	if a.clean.Has(from) {
		a.clean.Add(to)
	}
	a.release(from)
	a.assign(v, to)
}

func (a *allocator) swap(in *mach.Inst, i, j int) {
	if a.machine.Swap(in, i, j) {
		in.R[i], in.R[j] = in.R[j], in.R[i]
	}
}

// arrange exchanges operands, where the instruction lets it, so that the one that is overwritten is
// not needed again and the one that can be read from memory is in no register.
func (a *allocator) arrange(in *mach.Inst) {
	if in.R[mach.Tied] != 0 {
		want := a.preference(in.R[mach.Dst])
		merit := func(slot int) int {
			switch v := &a.values[in.R[slot]]; {
			case in.R[slot] == 0:
				return -1
			case v.reg == mach.NoPReg:
				return 1
			case v.next != never:
				return 0
			case v.reg != want:
				return 2
			}
			return 3
		}
		for _, slot := range [...]int{mach.A, mach.B} {
			if merit(slot) > merit(mach.Tied) {
				a.swap(in, mach.Tied, slot)
			}
		}
	}
	if in.Flags&mach.Foldable != 0 && a.inReg(in.R[mach.B]) {
		if v := in.R[mach.A]; v != 0 && !a.inReg(v) {
			a.swap(in, mach.A, mach.B)
		}
	}
}

func (a *allocator) inReg(v mach.Reg) bool { return a.values[v].reg != mach.NoPReg }

// readsOnce reports whether the operand in slot is in no other.
func readsOnce(in *mach.Inst, slot int) bool {
	v := in.R[slot]
	return !slices.Contains(in.R[mach.Tied:slot], v) && !slices.Contains(in.R[slot+1:], v)
}

// staysInMemory decides whether in reads B from memory.
func (a *allocator) staysInMemory(in *mach.Inst) bool {
	v := &a.values[in.R[mach.B]]
	if in.Flags&mach.FromSlot != 0 {
		if v.reg != mach.NoPReg {
			a.save(v.reg)
		}
		return true
	}
	if in.Flags&mach.Foldable == 0 || v.reg != mach.NoPReg || !readsOnce(in, mach.B) {
		return false
	}
	// A load pays if the value is used again soon, and is likely to keep its register until then.
	const (
		soon   = 48 // instructions
		plenty = 4  // free registers
	)
	return v.next-a.at > soon || bits.OnesCount32(a.free(v.class)&^a.avoid[v.class]) < plenty
}

func (a *allocator) loadOperands(in *mach.Inst) {
	for _, v := range in.R[mach.Tied:] {
		if r := a.values[v].reg; r != mach.NoPReg {
			a.locked.Add(r)
		}
	}
	for slot := mach.Tied; slot < mach.NumSlots; slot++ {
		v := in.R[slot]
		switch {
		case v == 0:
			continue
		case slot == mach.B && a.staysInMemory(in):
			in.P[slot] = mach.NoPReg
			a.slot(v)
			continue
		case !a.inReg(v) && (slot != mach.Tied || !readsOnce(in, slot)):
			r := a.take(v)
			a.move(v, mach.Loc(r), a.slot(v))
			a.assign(v, r)
			a.clean.Add(r)
			a.locked.Add(r)
		}
		in.P[slot] = a.values[v].reg
	}
}

// tie returns the register for in's result, having put the tied operand in it.
func (a *allocator) tie(in *mach.Inst) mach.PReg {
	v, dst := in.R[mach.Tied], in.R[mach.Dst]
	info := &a.values[v]
	r := info.reg
	switch set := a.free(info.class); {
	case r == mach.NoPReg:
		r = a.take(dst)
		a.move(v, mach.Loc(r), a.slot(v))
	case info.next == never:
	case set == 0 && a.remoteness(r) >= a.remoteness(a.victim(info.class)):
		a.evict(r)
	case set != 0 && a.preference(dst) == r:
		a.relocate(r, a.choose(v, set))
	default:
		from := r
		r = a.take(dst)
		a.move(v, mach.Loc(r), mach.Loc(from))
	}
	in.P[mach.Tied] = r
	return r
}
