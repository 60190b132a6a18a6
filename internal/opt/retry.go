package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// FindAtomicSums turns each loop that tries a compare-and-swap until it has added to a float into one
// atomic operation. Lanes then need not retry, and a buffer of such sums is a reduction.
//
// Assumes: the first try may succeed (the specification: no other work-item need come between). The loop
// leaves only after a success, and keeps nothing from a failure but the next guess (both proved here).
// Nobody is changing the rest of what it reads (the specification: that would be a data race).
func FindAtomicSums(f *ir.Func) {
	if !f.Has(func(v *ir.Value) bool { return v.Op == ir.CmpXchg }) {
		return
	}
	var firstGuesses []*ir.Value
	for _, b := range f.Blocks {
		if r := matchRetry(b); r != nil {
			for _, guess := range r.guess.Args {
				firstGuesses = append(firstGuesses, bitsOf(guess))
			}
			r.replace()
		}
	}
	if firstGuesses == nil {
		return
	}
	f.Reorder()
	f.Sweep()
	simplifyAndSplit(f, nil)

	// A volatile read that was only the first guess has no purpose left.
	used := f.Used()
	for v := range f.Values {
		if v.Op == ir.Load && !used[v.ID] && slices.Contains(firstGuesses, v) {
			v.Flags &^= ir.Volatile
		}
	}
	simplifyAndSplit(f, nil)
}

// retry is a loop that adds a float.
type retry struct {
	block     *ir.Block
	exit      int // its edge
	swap      *ir.Value
	guess     *ir.Value // the phi or the load that gives the expected value
	sum       *ir.Value // an FAdd or an FSub
	dependent map[*ir.Value]bool
}

func bitsOf(v *ir.Value) *ir.Value {
	for v = v.Resolve(); v.Op == ir.Bitcast; {
		v = v.Args[0].Resolve()
	}
	return v
}

func matchRetry(b *ir.Block) *retry {
	if b.Exit != ir.Branch || b.Args[0].Op != ir.Eq && b.Args[0].Op != ir.Ne {
		return nil
	}
	test := b.Args[0]
	r := &retry{block: b, exit: int(truth(test.Op == ir.Ne)), swap: test.Args[0], dependent: map[*ir.Value]bool{}}
	if r.swap.Op != ir.CmpXchg {
		r.swap = test.Args[1]
	}
	if r.swap.Op != ir.CmpXchg || r.swap.Block != b || !leadsBack(b, b.Succs[1-r.exit]) {
		return nil
	}
	r.guess, r.sum = bitsOf(r.swap.Args[1]), bitsOf(r.swap.Args[2])
	isGuess := r.guess.Block == b && (r.guess.Op == ir.Phi || r.guess.Op == ir.Load)
	if !isGuess || bitsOf(test.Other(r.swap)) != r.guess || r.sum.Type != ir.AtomicFAdd.On(r.swap.Type) {
		return nil
	}
	for _, v := range b.Values {
		readsOther := v.Op == ir.Load && v.IsPlainAccess() && !ir.Alike(v.Args[0], r.swap.Args[0], addressDepth)
		if isKnown := v == r.guess || v == r.swap; !isKnown && !readsOther && !v.Op.Pure() {
			return nil
		}
		r.dependent[v] = v == r.guess || slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return r.dependent[x] })
	}
	if !r.isAddition() || r.dependent[r.swap.Args[0]] {
		return nil
	}
	return r
}

// leadsBack reports whether next is b, or only computes the next guess on the way there.
func leadsBack(b, next *ir.Block) bool {
	onlyComputes := !slices.ContainsFunc(next.Values, func(v *ir.Value) bool { return !v.Op.Pure() })
	return next == b || next.Exit == ir.Jump && next.Succs[0] == b && onlyComputes
}

// isAddition reports whether the new value is the guess, of the same word, plus or less something else.
func (r *retry) isAddition() bool {
	isWord := r.swap.Type == ir.I32 || r.swap.Type == ir.I64
	if !isWord || r.guess.Op == ir.Load && !ir.Alike(r.guess.Args[0], r.swap.Args[0], addressDepth) {
		return false
	}
	if r.sum.Op == ir.FAdd && bitsOf(r.sum.Args[1]) == r.guess {
		slices.Reverse(r.sum.Args)
	}
	return (r.sum.Op == ir.FAdd || r.sum.Op == ir.FSub) && bitsOf(r.sum.Args[0]) == r.guess && !r.dependent[r.sum.Args[1]]
}

// replace runs the block once. What depends on the guess follows the atomic operation, whose result that is.
func (r *retry) replace() {
	r.block.KeepEdge(r.exit)
	all, b := r.block.Values, ir.NewBuilder(r.block)
	r.block.Values, b.At = slices.DeleteFunc(slices.Clone(all), func(v *ir.Value) bool { return r.dependent[v] }), r.swap.Pos
	operand := r.sum.Args[1]
	if r.sum.Op == ir.FSub {
		operand = b.Emit(ir.FNeg, operand.Type, operand)
	}
	old := b.EmitLike(r.swap, r.swap.Type, r.swap.Args[0], b.As(r.swap.Type, operand))
	old.Op, old.Imm = ir.Atomic, uint64(ir.AtomicFAdd)
	r.guess.ReplaceWith(b.As(r.guess.Type, old))
	r.swap.ReplaceWith(old)
	for _, v := range all {
		if r.dependent[v] {
			r.block.Append(v)
		}
	}
}
