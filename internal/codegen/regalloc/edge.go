package regalloc

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

// connect appends to p the moves that leave things as s, of which it is predecessor i, expects them.
func (a *allocator) connect(p, s *mach.Block, i int) {
	a.b, a.at = p, int32(len(p.Insts))
	have, want := a.blocks[p.ID].end, a.blocks[s.ID].start
	for r := range have.used.All {
		a.values[have.holds[r]].reg = r
	}
	for r := range want.used.All {
		a.seen[want.holds[r]] = int32(r)
	}
	var moves []mach.Move
	carry := func(to, from mach.Reg, isPhi bool) {
		r := a.values[from].reg
		m := mach.Move{At: a.at, Value: from, From: mach.Loc(r), Size: a.f.Values[to].Size}
		if r == mach.NoPReg {
			m.From = a.slot(from)
		}
		wantsSlot := isPhi || !a.values[to].isLoose
		if w := a.seen[to]; int(w) < mach.NumPRegs && want.holds[w] == to {
			wantsSlot = wantsSlot && want.clean.Has(mach.PReg(w))
			if m.To = mach.Loc(w); m.To != m.From {
				moves = append(moves, m)
			}
		}
		if !wantsSlot {
			return
		}
		if a.values[to].home == a.values[from].home && (r == mach.NoPReg || have.clean.Has(r) || a.values[from].storeDef) {
			return
		}
		if isPhi || a.needsStore(from, p) {
			m.To = a.slot(to)
			moves = append(moves, m)
		}
	}
	for _, u := range a.blocks[s.ID].liveIn {
		if !a.values[u.value].isLoose {
			carry(u.value, u.value, false)
		}
	}
	for r := range want.used.All {
		if v := want.holds[r]; a.values[v].isLoose && a.values[v].block != int32(s.ID) {
			carry(v, v, false)
		}
	}
	for _, phi := range s.Phis {
		carry(phi.Dst, phi.Args[i], true)
	}
	for r := range have.used.All {
		a.values[have.holds[r]].reg = mach.NoPReg
	}
	if len(moves) > 0 {
		a.sequence(moves, want.used)
	}
}

// sequence orders moves that are meant to happen all at once. A move can go when no other still
// reads its target; if none can, they form cycles, and one value steps aside.
func (a *allocator) sequence(moves []mach.Move, kept mach.RegSet) {
	if a.readers == nil {
		a.readers = make([]int32, int(mach.Stack)+len(a.values))
	}
	for _, m := range moves {
		a.readers[m.From]++
	}
	for len(moves) > 0 {
		waiting := len(moves)
		moves = slices.DeleteFunc(moves, func(m mach.Move) bool {
			if a.readers[m.To] > 0 {
				return false
			}
			a.transfer(m, kept)
			a.readers[m.From]--
			return true
		})
		if len(moves) == waiting {
			m := &moves[0]
			c := a.values[m.Value].class
			aside := *m
			if aside.To = a.idle(c, kept); aside.To == mach.Constant {
				aside.To = a.slot(a.spare[c][0])
			}
			a.transfer(aside, kept)
			a.readers[m.From]--
			m.From = aside.To
			a.readers[m.From]++
		}
	}
}

// idle returns a register that holds nothing of use, or Constant.
func (a *allocator) idle(c mach.Class, kept mach.RegSet) mach.Loc {
	for set := a.machine.Regs[c] &^ kept[c]; set != 0; set &= set - 1 {
		if r := c.Reg(bits.TrailingZeros32(set)); a.readers[r] == 0 {
			a.f.Clobbers.Add(r)
			return mach.Loc(r)
		}
	}
	return mach.Constant
}

// transfer appends m, by way of a register if it has none.
func (a *allocator) transfer(m mach.Move, kept mach.RegSet) {
	if m.To.IsReg() || m.From.IsReg() {
		a.b.Moves = append(a.b.Moves, m)
		return
	}
	c := a.values[m.Value].class
	via, spare := a.idle(c, kept), a.spare[c][1]
	borrowed := via == mach.Constant
	if borrowed {
		via = mach.Loc(c.Reg(bits.TrailingZeros32(a.machine.Regs[c])))
		a.move(spare, a.slot(spare), via)
	}
	load, store := m, m
	load.To, store.From = via, via
	a.b.Moves = append(a.b.Moves, load, store)
	if borrowed {
		a.move(spare, via, a.slot(spare))
	}
}
