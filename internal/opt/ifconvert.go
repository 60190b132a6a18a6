package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// IfConvert replaces branches around a little pure code with selects, and a pair of branches that
// share a target, as "a && b" gives, with one. It works from the last block to the first, so a
// nest collapses from the inside out.
//
// Assumes: pure code may run where the source does not (the IR: it never traps).
func IfConvert(f *ir.Func) bool {
	f.Reorder()
	changed := false
	for _, b := range slices.Backward(f.Blocks) {
		for b.Exit == ir.Branch && (joinStores(b) || flatten(b) || joinBranches(b)) {
			changed = true
		}
	}
	if changed {
		f.Reorder()
		f.Sweep()
	}
	return changed
}

// Costs, in simple operations.
const (
	maxSpeculation  = 12                 // may run needlessly to save one branch, which takes as long when it is mispredicted
	reciprocalCost  = 4                  // a division by a constant, once ExpandDivisions has made it a multiplication
	floatDivideCost = maxSpeculation - 2 // one is worth it, with little else
)

// addressDepth is how many levels of arithmetic two addresses may have, to be found alike.
const addressDepth = 6

// speculationCost is the cost of running side whichever way its only predecessor, b, branches.
func speculationCost(b, side *ir.Block) int {
	if len(side.Preds) != 1 || side.Cold && !b.Cold && len(side.Values) > 0 {
		return maxSpeculation + 1
	}
	total := 0
	for _, v := range side.Values {
		switch op := v.Op; {
		case op == ir.Copy, op == ir.Bitcast, op == ir.Trunc:
		case !op.Pure():
			total += maxSpeculation + 1
		case ir.DivS <= op && op <= ir.RemU:
			total += choose(v.Args[1].Op == ir.Const, reciprocalCost, maxSpeculation+1)
		case op == ir.FDiv, op == ir.Sqrt:
			total += floatDivideCost
		default:
			total++
		}
		if total > maxSpeculation {
			break
		}
	}
	return total
}

func speculate(b, side *ir.Block) {
	for _, v := range side.Values {
		b.Append(v)
	}
	side.Values = nil
}

// selectAt gives the phis of join, on the edge from keep, a choice between two of their operands.
func selectAt(b *ir.Block, cond *ir.Value, join, then, otherwise, keep *ir.Block) {
	build := ir.Builder{Func: b.Func, Block: b, At: b.Pos}
	i, j, k := join.PredIndex(then), join.PredIndex(otherwise), join.PredIndex(keep)
	for _, phi := range join.Phis() {
		if phi.Op == ir.Phi && phi.Args[i] != phi.Args[j] {
			phi.Args[k] = build.Select(cond, phi.Args[i], phi.Args[j])
		}
	}
}

// flatten converts a diamond or triangle that starts at b.
func flatten(b *ir.Block) bool {
	var ends, joins [2]*ir.Block // the block that enters the join on each side
	cost := 0
	for i, s := range b.Succs {
		ends[i], joins[i] = b, s
		if len(s.Preds) == 1 && s.Exit == ir.Jump {
			ends[i], joins[i] = s, s.Succs[0]
			cost += speculationCost(b, s)
		}
	}
	join := joins[0]
	if join != joins[1] || cost > maxSpeculation || join.CountDifferences(ends[0], ends[1]) > maxSpeculation {
		return false
	}
	for _, end := range ends {
		if end != b {
			speculate(b, end)
		}
	}
	keep := int(truth(ends[0] == b)) // a side that has a block
	selectAt(b, b.Args[0], join, ends[0], ends[1], ends[keep])
	b.KeepEdge(keep)
	if lost := ends[1-keep]; lost != b {
		lost.Reopen()
	}
	b.AbsorbSuccessor()
	if len(join.Preds) == 1 && len(join.Values) <= 4*maxSpeculation { // a long one would be moved again and again
		b.AbsorbSuccessor()
	}
	return true
}

// joinStores moves a store that ends both sides of a diamond, but for pure code, to where they meet.
func joinStores(b *ir.Block) bool {
	var stores [2]*ir.Value
	for i, side := range b.Succs {
		isArm := len(side.Preds) == 1 && side.Exit == ir.Jump
		last := len(side.Values) - 1
		for last > 0 && len(side.Values)-last <= maxSpeculation && side.Values[last].Op.Pure() {
			last--
		}
		if !isArm || last < 0 || side.Cold && !b.Cold {
			return false
		}
		if stores[i] = side.Values[last]; stores[i].Op != ir.Store || stores[i].Flags != 0 || stores[i].Mask() != nil {
			return false
		}
	}
	x, y, join := stores[0], stores[1], b.Succs[0].Succs[0]
	if join != b.Succs[1].Succs[0] || x.Space != y.Space || x.AccessType() != y.AccessType() || !ir.Alike(x.Args[0], y.Args[0], addressDepth) {
		return false
	}
	gather(join, slices.Clone(b.Succs))
	mid := x.Block.Succs[0]
	mid.Cold = b.Cold
	build := ir.Builder{Func: b.Func, Block: mid, At: x.Pos}
	stored := build.Emit(ir.Phi, x.AccessType(), x.Args[1], y.Args[1])
	build.EmitLike(x, ir.Void, recompute(&build, x.Args[0], y.Args[0]), stored).Align = min(x.Align, y.Align)
	for i, side := range b.Succs {
		side.Values = slices.DeleteFunc(side.Values, func(v *ir.Value) bool { return v == stores[i] })
	}
	return true
}

// recompute makes a third of two values that are alike.
func recompute(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if x, y = x.Resolve(), y.Resolve(); x == y {
		return x
	}
	v := b.CopyValue(x)
	for i := range v.Args {
		v.Args[i] = recompute(b, x.Args[i], y.Args[i])
	}
	return b.Block.Append(v)
}

// joinBranches merges b's branch with that of a successor, if both can go to the same block.
func joinBranches(b *ir.Block) bool {
	for i, second := range b.Succs {
		common := b.Succs[1-i]
		j := slices.Index(second.Succs, common)
		if second.Exit != ir.Branch || j < 0 || speculationCost(b, second) > maxSpeculation ||
			common.CountDifferences(b, second) > maxSpeculation/2 {
			continue
		}
		speculate(b, second)
		first, build := b.Args[0], ir.Builder{Func: b.Func, Block: b, At: second.Pos}
		selectAt(b, first, common, choose(i == 0, second, b), choose(i == 0, b, second), second)
		if (i == 0) != (j == 1) {
			first = build.Not(first)
		}
		second.Args[0] = build.Binary(choose(j == 1, ir.And, ir.Or), first, second.Args[0])
		b.KeepEdge(i)
		b.AbsorbSuccessor()
		return true
	}
	return false
}
