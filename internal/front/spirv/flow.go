package spirv

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// Blocks are lowered as branches reach them, which puts each after its dominators whatever the module's
// order. A phi is a variable that each predecessor sets as it ends, so edges can be split freely.

type block struct {
	*ir.Block // nil until it is reached
	label     uint32
	start     int               // the index of the instruction after the label
	phis      map[uint32]*phi   // by id
	moves     map[uint32][]move // by the label of the predecessor
	lastFrom  *block            // the last predecessor whose moves were made
}

type phi struct {
	t        *typ
	variable ir.Var
	place    value // instead, for an aggregate
}

type move struct {
	to   *phi
	from uint32
}

// findBlocks lists the function's blocks with their phis, and returns the first.
func (f *function) findBlocks() (start *block) {
	f.blocks = map[uint32]*block{}
	var b *block
	for ; f.Instructions[f.at].Op != spv.OpFunctionEnd; f.at++ {
		switch in := &f.Instructions[f.at]; in.Op {
		case spv.OpLabel:
			b = &block{label: in.Result, start: f.at + 1}
			f.blocks[in.Result], start = b, cmp.Or(start, b)
			if len(f.blocks) > MaxBlocks {
				panic(refused("a function has more than the limit of %d blocks", MaxBlocks))
			}
		case spv.OpPhi:
			require(b != start && len(in.Args)%2 == 0, "it must have pairs of operands, and a block with predecessors")
			f.addPhi(b, in)
		}
	}
	f.values = make([]value, f.at-f.first)
	f.at = f.first
	require(start != nil, "it has no body, and is not imported")
	return start
}

func (f *function) addPhi(b *block, in *spv.Instruction) {
	p := &phi{t: f.storable(in.Type)}
	if p.t.isAggregate() {
		p.place = f.temporary(p.t)
	} else {
		p.variable = f.NewVar(p.t.ir)
	}
	if b.phis == nil {
		b.phis, b.moves = map[uint32]*phi{}, map[uint32][]move{}
	}
	b.phis[in.Result] = p
	f.spend(len(in.Args) / 2)
	for pair := range slices.Chunk(in.Args, 2) {
		// LLVM names a predecessor once for each case of a switch.
		if moves := b.moves[pair[1]]; len(moves) == 0 || moves[len(moves)-1].to != p {
			b.moves[pair[1]] = append(moves, move{p, pair[0]})
		}
	}
}

func (f *function) readPhi() value {
	p := f.block.phis[f.in.Result]
	if p.t.isAggregate() {
		return f.own(p.place)
	}
	return value{Value: f.Get(p.variable), t: p.t, space: p.t.space}
}

func (f *function) reach(b *block) {
	if b.Block == nil {
		b.Block, f.work = f.NewBlock(), append(f.work, b)
	}
}

func (f *function) lowerBlock(b *block) {
	f.block, f.Block = b, b.Block
	for f.at = b.start; ; f.at++ {
		op := f.Instructions[f.at].Op
		require(op != spv.OpLabel && op != spv.OpFunctionEnd, "the block before it has no end")
		if f.instruction() {
			return
		}
	}
}

func (f *function) labelled(label uint32) *block {
	b := f.blocks[label]
	if b == nil {
		panic(malformed("%%%d is not a block of this function", label))
	}
	return b
}

// successor prepares for a branch from the block at hand.
func (f *function) successor(label uint32) *ir.Block {
	b := f.labelled(label)
	if f.reach(b); b.lastFrom == f.block {
		return b.Block
	}
	b.lastFrom = f.block
	moves := b.moves[f.block.label]
	require(len(moves) == len(b.phis), "a phi of its target has no value for this block")
	for _, m := range moves {
		if v := f.typed(m.from, m.to.t); v.t.isAggregate() {
			f.put(m.to.place, v)
		} else {
			f.Set(m.to.variable, v.Value)
		}
	}
	return b.Block
}

// exit lowers the instructions that end a block.
func (f *function) exit() bool {
	f.Block.Pos = f.At
	switch f.in.Op {
	case spv.OpBranch:
		to := f.successor(f.word(0))
		f.Block.JumpTo(to)
	case spv.OpBranchConditional:
		test := f.arg(0, boolean)
		f.Branch(test.Value, f.successor(f.word(1)), f.successor(f.word(2)))
	case spv.OpSwitch:
		f.dispatch()
	case spv.OpReturn:
		require(f.returns.kind == void, "the function must return a value")
		f.Block.ReturnWith()
	case spv.OpReturnValue:
		if v := f.like(0, f.returns); v.t.isAggregate() {
			f.put(f.returned, v)
			f.Block.ReturnWith()
		} else {
			f.Block.ReturnWith(v.Value)
		}
	case spv.OpUnreachable:
		f.Block.Cold = true
		f.Block.ReturnWith()
		for _, t := range f.Results {
			f.Block.ReturnWith(f.Const(t, 0))
		}
	default:
		return false
	}
	return true
}

func (f *function) dispatch() {
	x := f.arg(0, integer)
	width := 2 + (x.t.bits-1)/32 // words of a case
	require(!x.Type.IsVector() && (len(f.in.Args)-2)%width == 0, "its cases do not fit its selector")
	var cases []ir.Case
	for c := range slices.Chunk(f.in.Args[2:], width) {
		n := x.Type.Signed(literal(x.t, c) & ones(x.t.bits))
		cases = append(cases, ir.Case{Low: n, High: n, To: f.successor(c[width-1])})
	}
	slices.SortFunc(cases, func(a, b ir.Case) int { return cmp.Compare(a.Low, b.Low) })
	for i := 1; i < len(cases); i++ {
		require(cases[i-1].Low != cases[i].Low, "it has a case twice")
	}
	// LLVM gives a switch that has every case a default which cannot be reached.
	if unreachable := f.Instructions[f.labelled(f.word(1)).start].Op == spv.OpUnreachable; unreachable && len(cases) > 0 {
		f.Switch(x.Value, cases[1:], cases[0].To)
		return
	}
	f.Switch(x.Value, cases, f.successor(f.word(1)))
}
