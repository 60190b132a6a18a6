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
	f.Reorder()
	uses := f.CountUses(make([]int32, f.NumValues()))
	for _, b := range f.Blocks {
		r := matchTry(b)
		if r == nil || !r.isLoop() {
			continue
		}
		for _, guess := range r.guess.Args {
			firstGuesses = append(firstGuesses, bitsOf(guess))
		}
		for _, u := range r.unrolledTries(uses) {
			firstGuesses = append(firstGuesses, u.guess)
			u.block.KeepEdge(1 - u.exit)
			u.swap.ReplaceWith(f.Undef(u.swap.Type))
		}
		r.replace()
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

// try is a block that tries to add to a float, and branches on whether it has.
type try struct {
	block     *ir.Block
	exit      int // its edge for a success
	swap      *ir.Value
	guess     *ir.Value          // the expected value, less its casts
	sum       *ir.Value          // the guess, plus or less an operand
	dependent map[*ir.Value]bool // on the guess
}

func bitsOf(v *ir.Value) *ir.Value {
	for v = v.Resolve(); v.Op == ir.Bitcast; {
		v = v.Args[0].Resolve()
	}
	return v
}

func matchTry(b *ir.Block) *try {
	if b.Exit != ir.Branch || b.Args[0].Op != ir.Eq && b.Args[0].Op != ir.Ne {
		return nil
	}
	test := b.Args[0]
	t := &try{block: b, exit: int(truth(test.Op == ir.Ne)), swap: test.Args[0]}
	if t.swap.Op != ir.CmpXchg || t.swap.Block != b {
		t.swap = test.Args[1]
	}
	isWord := t.swap.Type == ir.I32 || t.swap.Type == ir.I64
	if t.swap.Op != ir.CmpXchg || t.swap.Block != b || !isWord {
		return nil
	}
	t.guess, t.sum = bitsOf(t.swap.Args[1]), bitsOf(t.swap.Args[2])
	if t.sum.Op == ir.FAdd && bitsOf(t.sum.Args[1]) == t.guess {
		slices.Reverse(t.sum.Args)
	}
	adds := (t.sum.Op == ir.FAdd || t.sum.Op == ir.FSub) && bitsOf(t.sum.Args[0]) == t.guess
	if !adds || bitsOf(test.Other(t.swap)) != t.guess || t.sum.Type != ir.AtomicFAdd.On(t.swap.Type) {
		return nil
	}
	return t
}

// isLoop reports whether a failure leads to the same try, with nothing but a new guess.
func (t *try) isLoop() bool {
	b, next, address := t.block, t.block.Succs[1-t.exit], t.swap.Args[0]
	rereads := t.guess.Op == ir.Load && ir.Alike(t.guess.Args[0], address, addressDepth)
	leadsBack := next == b || next.Exit == ir.Jump && next.Succs[0] == b && onlyComputes(next)
	if !leadsBack || t.guess.Block != b || t.guess.Op != ir.Phi && !rereads {
		return false
	}
	t.dependent = map[*ir.Value]bool{}
	for _, v := range b.Values {
		readsOther := v.Op == ir.Load && v.IsPlainAccess() && !ir.Alike(v.Args[0], address, addressDepth)
		if isKnown := v == t.guess || v == t.swap; !isKnown && !readsOther && !v.Op.Pure() {
			return false
		}
		t.dependent[v] = v == t.guess || slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return t.dependent[x] })
	}
	return !t.dependent[address] && !t.dependent[t.sum.Args[1]]
}

func onlyComputes(b *ir.Block) bool {
	return !slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return !v.Op.Pure() })
}

// unrolledTries finds the same try, written out before its loop. Those may as well fail, if a success ends
// where the loop's does, and what they find goes only into the next guess.
func (t *try) unrolledTries(uses []int32) (tries []*try) {
	end := t.block.Succs[t.exit]
	for later := t; ; {
		b := wayInto(later.block)
		if b == nil || later != t && !later.onlyTries() {
			return tries
		}
		u := matchTry(b)
		if u == nil || b.Succs[u.exit] != end || end.CountDifferences(b, t.block) > 0 {
			return tries
		}
		isSame := u.swap.Args[0] == t.swap.Args[0] && u.sum.Op == t.sum.Op && u.sum.Args[1] == t.sum.Args[1]
		if !isSame || !u.feedsOnly(later, uses) {
			return tries
		}
		tries, later = append(tries, u), u
	}
}

// wayInto gives the one block, other than its own latch, that leads to b; or nil.
func wayInto(b *ir.Block) *ir.Block {
	before := slices.DeleteFunc(slices.Clone(b.Preds), func(p *ir.Block) bool { return p.ID >= b.ID })
	if len(before) != 1 {
		return nil
	}
	if p := before[0]; p.Exit == ir.Jump && len(p.Preds) == 1 && len(p.Values) == 0 {
		return p.Preds[0]
	}
	return before[0]
}

// onlyTries reports whether the block does nothing else that shows.
func (t *try) onlyTries() bool {
	return !slices.ContainsFunc(t.block.Values, func(v *ir.Value) bool { return v != t.swap && !v.Op.Pure() })
}

// feedsOnly reports whether the result of t's swap, cast or not, is only tested there and guessed by next.
func (t *try) feedsOnly(next *try, uses []int32) bool {
	var others int32
	for _, v := range slices.Concat(t.block.Values, next.block.Values) {
		if bitsOf(v) == t.swap {
			others += uses[v.ID]
		}
		isTest := (v == t.block.Args[0] || v == next.block.Args[0]) && uses[v.ID] == 1
		isGuess := v == next.guess && v.Op == ir.Phi || v == next.swap || v == next.sum && uses[v.ID] == 1
		for _, x := range v.Args {
			others -= int32(truth(bitsOf(x) == t.swap && (isTest || isGuess || v.Op == ir.Bitcast)))
		}
	}
	return others == 0
}

// replace runs the block once. What depends on the guess follows the atomic operation, whose result that is.
func (t *try) replace() {
	t.block.KeepEdge(t.exit)
	all, b := t.block.Values, ir.NewBuilder(t.block)
	t.block.Values, b.At = slices.DeleteFunc(slices.Clone(all), func(v *ir.Value) bool { return t.dependent[v] }), t.swap.Pos
	operand := t.sum.Args[1]
	if t.sum.Op == ir.FSub {
		operand = b.Emit(ir.FNeg, operand.Type, operand)
	}
	old := b.EmitLike(t.swap, t.swap.Type, t.swap.Args[0], b.As(t.swap.Type, operand))
	old.Op, old.Imm = ir.Atomic, uint64(ir.AtomicFAdd)
	t.guess.ReplaceWith(b.As(t.guess.Type, old))
	t.swap.ReplaceWith(old)
	for _, v := range all {
		if t.dependent[v] {
			t.block.Append(v)
		}
	}
}
