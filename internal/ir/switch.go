package ir

import "math"

// Case sends the values from Low to High, read as signed, to a block.
type Case struct {
	Low, High int64
	To        *Block
}

// Branch ends the block with a choice, or with a jump if there is nothing to choose.
func (b *Builder) Branch(test *Value, then, otherwise *Block) {
	switch b.Block.Pos = b.At; {
	case then == otherwise || test.IsInt(1):
		b.Block.JumpTo(then)
	case test.IsInt(0):
		b.Block.JumpTo(otherwise)
	default:
		b.Block.BranchTo(test, then, otherwise)
	}
}

// Switch ends the block with a balanced tree of comparisons. The cases are in order, and do not overlap.
func (b *Builder) Switch(x *Value, cases []Case, otherwise *Block) {
	var merged []Case
	for _, c := range cases {
		if n := len(merged) - 1; n >= 0 && merged[n].To == c.To && merged[n].High+1 == c.Low {
			merged[n].High = c.High
		} else {
			merged = append(merged, c)
		}
	}
	top := int64(math.MaxInt64 >> (64 - x.Type.Bits()))
	b.search(x, merged, -top-1, top, otherwise)
}

// search goes to the case that holds x, which is known to be from low to high.
func (b *Builder) search(x *Value, cases []Case, low, high int64, otherwise *Block) {
	if len(cases) > 1 {
		half, below, above := len(cases)/2, b.NewBlock(), b.NewBlock()
		pivot := cases[half].Low
		b.Branch(b.BinaryInt(LtS, x, pivot), below, above)
		b.Block = below
		b.search(x, cases[:half], low, pivot-1, otherwise)
		b.Block = above
		b.search(x, cases[half:], pivot, high, otherwise)
		return
	}
	if len(cases) == 0 {
		b.Branch(nil, otherwise, otherwise)
		return
	}
	switch c := cases[0]; {
	case c.Low == low && c.High == high:
		b.Branch(nil, c.To, c.To)
	case c.Low == c.High:
		b.Branch(b.BinaryInt(Eq, x, c.Low), c.To, otherwise)
	default:
		b.Branch(b.BinaryInt(LeU, b.BinaryInt(Sub, x, c.Low), c.High-c.Low), c.To, otherwise)
	}
}
