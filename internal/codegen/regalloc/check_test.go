package regalloc

import (
	"slices"
	"testing"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

// crowdedLoop rotates five values round a loop, on a machine with three registers.
func crowdedLoop() *allocator {
	f := &mach.Func{Values: make([]mach.Value, 1)}
	entry, loop, latch, exit := &mach.Block{}, &mach.Block{ID: 1, LoopEnd: 3}, &mach.Block{ID: 2}, &mach.Block{ID: 3}
	f.Blocks = []*mach.Block{entry, loop, latch, exit}
	entry.Succs, loop.Succs, latch.Succs = []*mach.Block{loop}, []*mach.Block{latch, exit}, []*mach.Block{loop}
	loop.Preds, latch.Preds, exit.Preds = []*mach.Block{entry, latch}, []*mach.Block{loop}, []*mach.Block{loop}
	loop.Loop, loop.Depth, latch.Loop, latch.Depth = loop, 1, loop, 1
	emit := func(b *mach.Block, x, y mach.Reg) mach.Reg {
		dst := f.NewValue(mach.General, 8)
		b.Insts = append(b.Insts, mach.Inst{R: [mach.NumSlots]mach.Reg{mach.Dst: dst, mach.Tied: x, mach.B: y}})
		return dst
	}
	for range 5 {
		loop.Phis = append(loop.Phis, mach.Phi{Dst: f.NewValue(mach.General, 8), Args: []mach.Reg{emit(entry, 0, 0), 0}})
	}
	for i, phi := range loop.Phis {
		loop.Phis[(i+1)%5].Args[1] = emit(loop, phi.Dst, loop.Phis[(i+2)%5].Dst)
	}
	emit(exit, loop.Phis[0].Args[1], loop.Phis[3].Args[1])
	return allocate(f, &mach.Machine{Regs: mach.RegSet{7}, Sizes: [...]int{8, 16, 2}, Swap: func(*mach.Inst, int, int) bool { return false }})
}

// TestCheckerFindsFaults spoils a right allocation in every small way.
func TestCheckerFindsFaults(t *testing.T) {
	a := crowdedLoop()
	if err := a.check(); err != nil {
		t.Fatal(err)
	}
	moves := 0
	for _, b := range a.f.Blocks {
		right := b.Moves
		for i, m := range right {
			if b.Moves = slices.Delete(slices.Clone(right), i, i+1); a.check() == nil {
				t.Errorf("block %d passes without the move %v", b.ID, m)
			}
			moves++
		}
		b.Moves = right
		for i := range b.Insts {
			for slot, v := range b.Insts[i].R {
				r := &b.Insts[i].P[slot]
				if *r = (*r + 1) % 3; v != 0 && a.check() == nil {
					t.Errorf("block %d passes with v%d in the wrong register", b.ID, v)
				}
				*r = (*r + 2) % 3
			}
		}
	}
	if moves < 5 {
		t.Errorf("only %d moves", moves)
	}
}
