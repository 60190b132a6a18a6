package ir

import (
	"slices"

	"github.com/clove-cl/clove/internal/source"
)

// Exit is how a block ends.
type Exit uint8

// The exits.
const (
	Open   Exit = iota // still being built
	Jump               // to Succs[0]
	Branch             // to Succs[0] if Args[0], a scalar I1, else to Succs[1], which is another block
	Return             // Args are the results
)

// UnrollFully is the Unroll of a loop whose source asks for unrolling and gives no count.
const UnrollFully = -1

// Block is a run of values with one way in and one exit.
type Block struct {
	ID           int32
	Pos          source.Pos // of the exit
	Exit         Exit
	Cold         bool // rarely runs
	Unroll       int  // on a loop's header: the count that the source asks for, or 0
	Func         *Func
	Values       []*Value
	Args         []*Value
	Preds, Succs []*Block

	// Where it last was among the predecessors of each successor. It is only a hint, so passes may edit
	// the lists, but it saves a search of the thousands that a switch gives its end.
	places [2]int32
}

// Append puts v at the end of b.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	b.Values = append(b.Values, v)
	return v
}

// Phis returns the phis that lead b. Until a Sweep, some of them may have become copies.
func (b *Block) Phis() []*Value {
	n := 0
	for i, v := range b.Values {
		if v.Op == Phi {
			n = i + 1
		} else if v.Op != Copy {
			break
		}
	}
	return b.Values[:n]
}

// AddPhi puts a new phi at the head of b.
func (b *Block) AddPhi(t Type, args ...*Value) *Value {
	v := b.Func.NewValue(Phi, t, args...)
	v.Block = b
	b.Values = slices.Insert(b.Values, 0, v)
	return v
}

// PredIndex is the place of p among b's predecessors, and so among its phis' operands.
func (b *Block) PredIndex(p *Block) int {
	for _, i := range p.places {
		if int(i) < len(b.Preds) && b.Preds[i] == p {
			return int(i)
		}
	}
	return slices.Index(b.Preds, p)
}

// notePlace records the hint for predecessor i.
func (b *Block) notePlace(i int) {
	if p := b.Preds[i]; len(p.Succs) > 1 && p.Succs[1] == b {
		p.places[1] = int32(i)
	} else {
		p.places[0] = int32(i)
	}
}

// ReplacePred puts p in the place of predecessor old, leaving the Succs of both to the caller.
func (b *Block) ReplacePred(old, p *Block) {
	i := b.PredIndex(old)
	b.Preds[i] = p
	b.notePlace(i)
}

// JumpTo ends b. As with every new edge, the caller gives the target's phis their operands.
func (b *Block) JumpTo(to *Block) {
	b.Exit, b.Args = Jump, nil
	b.link(to)
}

// BranchTo ends b with a choice between two different blocks.
func (b *Block) BranchTo(cond *Value, then, otherwise *Block) {
	b.Exit, b.Args = Branch, []*Value{cond}
	b.link(then)
	b.link(otherwise)
}

// ReturnWith ends b and the function.
func (b *Block) ReturnWith(results ...*Value) { b.Exit, b.Args = Return, results }

func (b *Block) link(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
	to.notePlace(len(to.Preds) - 1)
}

// RemovePred drops predecessor i and its phi operands, leaving that block's Succs to the caller.
func (b *Block) RemovePred(i int) {
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, v := range b.Phis() {
		if v.Op == Phi {
			v.Args = slices.Delete(v.Args, i, i+1)
		}
	}
}

// Reopen removes b's exit and its edges.
func (b *Block) Reopen() {
	for _, s := range b.Succs {
		s.RemovePred(s.PredIndex(b))
	}
	b.Exit, b.Args, b.Succs = Open, nil, nil
}

// SplitEdge puts a new block on the edge to successor i.
func (b *Block) SplitEdge(i int) *Block {
	to, mid := b.Succs[i], b.Func.NewBlock()
	mid.Exit, mid.Pos, mid.Cold = Jump, b.Pos, b.Cold || to.Cold
	mid.Preds, mid.Succs = []*Block{b}, []*Block{to}
	to.ReplacePred(b, mid)
	b.Succs[i] = mid
	return mid
}

// SplitAt moves b's values from index i on, and its exit, to a new block, and leaves b open.
func (b *Block) SplitAt(i int) *Block {
	tail := b.Func.NewBlock()
	tail.Exit, tail.Pos, tail.Cold, tail.Args, tail.Succs = b.Exit, b.Pos, b.Cold, b.Args, b.Succs
	tail.Values, b.Values = b.Values[i:], b.Values[:i:i]
	for _, v := range tail.Values {
		v.Block = tail
	}
	for _, s := range tail.Succs {
		s.ReplacePred(b, tail)
	}
	b.Exit, b.Args, b.Succs = Open, nil, nil
	return tail
}

// KeepEdge turns b's branch into a jump to successor i.
func (b *Block) KeepEdge(i int) {
	lost := b.Succs[1-i]
	lost.RemovePred(lost.PredIndex(b))
	b.Exit, b.Args, b.Succs = Jump, nil, b.Succs[i:i+1:i+1]
}

// AbsorbSuccessor merges b with the block that only it jumps to. That block's phis become copies.
func (b *Block) AbsorbSuccessor() {
	next := b.Succs[0]
	b.Cold = b.Cold || next.Cold && len(b.Values) == 0 && len(b.Preds) > 0
	for _, v := range next.Values {
		if v.Op == Phi {
			v.ReplaceWith(v.Args[0])
		}
		b.Append(v)
	}
	b.Exit, b.Pos, b.Args, b.Succs = next.Exit, next.Pos, next.Args, next.Succs
	for _, s := range b.Succs {
		s.ReplacePred(next, b)
	}
	next.Exit, next.Values, next.Args, next.Preds, next.Succs = Open, nil, nil, nil, nil
}

// IsHeader reports whether an edge comes back to b, in blocks that are numbered in order.
func (b *Block) IsHeader() bool {
	return slices.ContainsFunc(b.Preds, func(p *Block) bool { return p.ID >= b.ID })
}

// CountDifferences is how many phis of b tell the edges from p and from q apart.
func (b *Block) CountDifferences(p, q *Block) (n int) {
	i, j := b.PredIndex(p), b.PredIndex(q)
	for _, phi := range b.Phis() {
		if phi.Op == Phi && phi.Args[i].Resolve() != phi.Args[j].Resolve() {
			n++
		}
	}
	return n
}
