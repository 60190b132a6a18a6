package simplify

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Tidying the graph after the walk. None of it copies code, and no edge is led past a loop's
// header, so reducible flow stays reducible and convergent operations keep their company.

// tidy removes dead code and needless phis and blocks, and reports whether another walk may find more.
func (s *simplifier) tidy() bool {
	f, again := s.f, s.cut
	if s.cut {
		f.Reorder()
	}
	again = removeTrivialPhis(f) || again
	f.Sweep()
	if len(f.Blocks) == 1 {
		return again
	}
	for _, b := range f.Blocks {
		again = foldTrap(b) || again
	}
	// Join straight runs of blocks, and thread the jumps whose outcome a phi already knows.
	moved, counted := false, false
	for _, b := range f.Blocks {
		for b.Exit == ir.Jump && len(b.Succs[0].Preds) == 1 && b.Succs[0] != b {
			b.AbsorbSuccessor()
			moved = true
		}
		if decidingPhi(b) != nil {
			if !counted {
				s.uses, counted = f.CountUses(ir.ClearedTable(s.uses, f.NumValues())), true
			}
			again = thread(b, s.uses) || again
		}
	}
	// Backwards, so that an edge passes a chain of empty blocks in one step.
	for _, b := range slices.Backward(f.Blocks) {
		bypassed, lostBranch := bypass(b)
		moved, again = moved || bypassed, again || lostBranch
	}
	if moved || again {
		f.Reorder()
	}
	if again {
		f.Sweep()
	}
	return again
}

// soleOperand gives the one value that a phi can be, or nil. With a dominator tree it passes over Undef.
func soleOperand(phi *ir.Value, dom *ir.DomTree) *ir.Value {
	var sole, undef *ir.Value
	several := false
	for i, a := range phi.Args {
		a = a.Resolve()
		switch phi.Args[i] = a; {
		case a == phi || a == sole:
		case a.Op == ir.Undef:
			undef = a
		default:
			sole, several = a, several || sole != nil
		}
	}
	switch {
	case several:
		return nil
	case sole == nil:
		return undef
	case undef == nil, sole.Block == nil, dom != nil && sole.Block != phi.Block && dom.Dominates(sole.Block, phi.Block):
		return sole
	}
	return nil
}

func removeTrivialPhis(f *ir.Func) (changed bool) {
	for again := true; again; changed = changed || again {
		again = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				if phi.Op != ir.Phi {
					continue
				}
				if w := soleOperand(phi, nil); w != nil {
					phi.ReplaceWith(w)
					again = true
				}
			}
		}
	}
	return changed
}

// skipOver leads the edge from predecessor i of b straight to b's successor to, which it must not reach yet.
func skipOver(b *ir.Block, i int, to *ir.Block) {
	from, through := b.Preds[i], to.PredIndex(b)
	for _, phi := range to.Phis() {
		if phi.Op != ir.Phi {
			continue
		}
		a := phi.Args[through]
		if a.Op == ir.Phi && a.Block == b {
			a = a.Args[i]
		}
		phi.Args = append(phi.Args, a)
	}
	from.Succs[slices.Index(from.Succs, b)] = to
	to.Preds = append(to.Preds, from)
	b.RemovePred(i)
}

// bypass leads the edges into an empty block around it.
func bypass(b *ir.Block) (moved, lostBranch bool) {
	if len(b.Values) > 0 || b.Exit != ir.Jump || len(b.Preds) == 0 || b.IsHeader() {
		return false, false
	}
	to := b.Succs[0]
	if len(b.Preds) > 1 && to.IsHeader() {
		return false, false
	}
	for i, from := range slices.Backward(b.Preds) {
		switch {
		case !slices.Contains(from.Succs, to):
			skipOver(b, i, to)
			moved = true
		case to.CountDifferences(from, b) == 0:
			from.KeepEdge(slices.Index(from.Succs, to))
			moved, lostBranch = true, true
		}
	}
	if len(b.Preds) == 0 {
		b.Reopen()
	}
	return moved, lostBranch
}

// decidingPhi matches a block that only branches on one of its phis, or on that compared with a constant.
func decidingPhi(b *ir.Block) *ir.Value {
	if b.Exit != ir.Branch || len(b.Values) == 0 || b.Values[0].Op != ir.Phi {
		return nil
	}
	phi, rest := b.Args[0], b.Values[len(b.Phis()):]
	if len(rest) == 1 && rest[0] == phi && phi.Op.IsCompare() && phi.Args[1].Op == ir.Const {
		phi, rest = phi.Args[0], nil
	}
	if len(rest) > 0 || phi.Op != ir.Phi || phi.Block != b || b.IsHeader() {
		return nil
	}
	return phi
}

// thread sends each predecessor that fixes b's branch straight to the outcome. That takes b's values
// off the path, so nothing may use them but the branch and the successors' phis.
func thread(b *ir.Block, uses []int32) (changed bool) {
	phi, cond := decidingPhi(b), b.Args[0]
	outside := -1 - int32(truth(phi != cond))
	for _, v := range b.Values {
		outside += uses[v.ID]
	}
	for _, s := range b.Succs {
		i := s.PredIndex(b)
		for _, user := range s.Phis() {
			if user.Op == ir.Phi && user.Args[i].Op == ir.Phi && user.Args[i].Block == b {
				outside--
			}
		}
	}
	for i := len(b.Preds) - 1; i >= 0 && outside == 0 && len(b.Preds) > 1; i-- {
		known := phi.Args[i]
		if known.Op != ir.Const {
			continue
		}
		outcome := known.Imm
		if phi != cond {
			outcome = ir.EvalLane(cond.Op, ir.I1, phi.Type, known.Imm, cond.Args[1].Imm, 0)
		}
		from, to := b.Preds[i], b.Succs[1-outcome]
		if slices.Contains(from.Succs, to) || to.ID <= b.ID {
			continue
		}
		skipOver(b, i, to)
		changed = true
	}
	return changed
}
