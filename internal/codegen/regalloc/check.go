package regalloc

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

// The checker is a proof by induction over the edges. It takes what the allocator says of the start
// of each block as a claim, follows values through the block's moves and instructions by name, and
// sees that each operand finds its value and that the successors' claims hold at the end. A
// resident's slot is taken to hold it everywhere, and no block may leave anything else there.

type claim struct {
	loc   mach.Loc
	value mach.Reg
}

type contents map[mach.Loc]mach.Reg

type checker struct {
	*allocator
	in, residents contents
}

func (a *checker) holder(loc mach.Loc) mach.Reg {
	if v, ok := a.in[loc]; ok {
		return v
	}
	return a.residents[loc]
}

func (a *allocator) check() error {
	proof := &checker{allocator: a, residents: contents{}}
	for i := range a.values {
		if v := mach.Reg(i); a.values[v].isResident() {
			proof.residents[a.frameLoc(v)] = v
		}
	}
	for _, b := range a.f.Blocks {
		if err := proof.checkBlock(b); err != nil {
			return fmt.Errorf("wrong allocation in block %d of %s: %w", b.ID, a.f.Name, err)
		}
	}
	return nil
}

func (a *allocator) frameLoc(v mach.Reg) mach.Loc { return mach.Stack + mach.Loc(a.f.Values[v].Slot) }

func (a *allocator) claims(b *mach.Block) []claim {
	var claims []claim
	if b.ID == 0 {
		for i, v := range a.f.Args {
			claims = append(claims, claim{mach.Loc(a.machine.Args[i]), v})
		}
		return claims
	}
	start := a.blocks[b.ID].start
	for r := range start.used.All {
		claims = append(claims, claim{mach.Loc(r), start.holds[r]})
	}
	inSlot := func(v mach.Reg, stored bool) {
		r := slices.Index(start.holds[:], v)
		if !a.values[v].isConst && (stored || r < 0 || start.clean.Has(mach.PReg(r))) {
			claims = append(claims, claim{a.frameLoc(v), v})
		}
	}
	for _, u := range a.blocks[b.ID].liveIn {
		inSlot(u.value, a.values[u.value].storeDef)
	}
	for _, phi := range b.Phis {
		inSlot(phi.Dst, false)
	}
	return claims
}

func (a *checker) checkBlock(b *mach.Block) error {
	in := contents{}
	a.in = in
	for _, phi := range b.Phis {
		a.forget(phi.Dst)
	}
	for _, c := range a.claims(b) {
		in[c.loc] = c.value
	}
	moves := b.Moves
	for i := 0; i <= len(b.Insts); i++ {
		for ; len(moves) > 0 && int(moves[0].At) == i; moves = moves[1:] {
			m := moves[0]
			if m.To.IsReg() && !a.f.Clobbers.Has(mach.PReg(m.To)) || !m.To.IsReg() && !m.From.IsReg() {
				return fmt.Errorf("move %v is not allowed", m)
			}
			if in[m.To] = a.holder(m.From); m.From == mach.Constant {
				in[m.To] = m.Value
			}
		}
		if i < len(b.Insts) {
			if err := a.checkInst(&b.Insts[i]); err != nil {
				return fmt.Errorf("instruction %d: %w", i, err)
			}
		}
	}
	return a.checkExit(b)
}

// forget notes that v's slot is out of date, if it is a resident.
func (a *checker) forget(v mach.Reg) {
	if a.values[v].isResident() {
		a.in[a.frameLoc(v)] = 0
	}
}

func (a *checker) checkExit(b *mach.Block) error {
	for loc, v := range a.in {
		owner := a.residents[loc]
		if owner != 0 && owner != v && (len(b.Succs) != 1 || !slices.ContainsFunc(b.Succs[0].Phis, func(p mach.Phi) bool { return p.Dst == owner })) {
			return fmt.Errorf("v%d's own slot holds v%d", owner, v)
		}
	}
	for _, s := range b.Succs {
		operands := map[mach.Reg]mach.Reg{}
		for _, phi := range s.Phis {
			operands[phi.Dst] = phi.Args[slices.Index(s.Preds, b)]
		}
		for _, c := range a.claims(s) {
			if arg, ok := operands[c.value]; ok {
				c.value = arg
			}
			if a.holder(c.loc) != c.value {
				return fmt.Errorf("block %d expects v%d in place %d, which holds v%d", s.ID, c.value, c.loc, a.holder(c.loc))
			}
		}
	}
	return nil
}

func (a *checker) checkInst(inst *mach.Inst) error {
	in := a.in
	written := a.clobbers(inst)
	if inst.R[mach.Temp] != 0 {
		written.Add(inst.P[mach.Temp])
	}
	if inst.Flags&mach.EarlyDst != 0 {
		if written.Has(inst.P[mach.Dst]) {
			return fmt.Errorf("the result shares register %d", inst.P[mach.Dst])
		}
		written.Add(inst.P[mach.Dst])
	}
	for r := range written.All {
		delete(in, mach.Loc(r))
	}
	for slot, v := range inst.R {
		r := inst.P[slot]
		loc := mach.Loc(r)
		switch {
		case v == 0:
			continue
		case slot == mach.B && inst.Folded() && inst.Flags&(mach.Foldable|mach.FromSlot) != 0:
			if loc = a.frameLoc(v); a.values[v].isConst {
				continue
			}
		case r.Class() != a.values[v].class || !a.machine.Regs.Has(r) || !a.f.Clobbers.Has(r):
			return fmt.Errorf("v%d cannot be in register %d", v, r)
		case slot == mach.Tied && r != inst.P[mach.Dst]:
			return fmt.Errorf("v%d is not in the result's register", v)
		}
		if slot >= mach.Tied && a.holder(loc) != v {
			return fmt.Errorf("it reads v%d from place %d, which holds v%d", v, loc, a.holder(loc))
		}
	}
	if dst := inst.R[mach.Dst]; dst != 0 {
		in[mach.Loc(inst.P[mach.Dst])] = dst
		a.forget(dst)
	}
	return nil
}
