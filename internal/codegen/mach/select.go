package mach

import (
	"slices"

	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Backend is all that one target brings to a compilation.
type Backend struct {
	Legal    legal.Target
	Rules    Rules
	Selector Selector // which the rules work through
	Machine  Machine
	Encoder  func(*Assembler) Encoder
}

// Rules is a target's half of instruction selection.
type Rules interface {
	// Value emits the instructions for v.
	Value(v *ir.Value)
	// Test emits instructions that set the flags, and returns the condition under which v is true.
	Test(v *ir.Value) uint8
}

// Selector is the shared half. It goes through the function backwards, and asks for a value's
// instructions only if later ones have asked for its register. So a rule folds an operand into an
// instruction just by looking through it, and what no rule asks for is dead.
type Selector struct {
	IR   *ir.Func
	Func *Func

	rules       Rules
	vectorBytes int
	loops       *ir.LoopNest
	callees     map[*ir.Func]*Func
	values      []valueInfo
	insts       []Inst // in reverse
	block       *ir.Block
	effects     int32 // before the value being selected
	pos         source.Pos
}

type valueInfo struct {
	uses     int32
	effects  int32 // how many come before it
	reg      Reg
	extracts int32
}

// Select translates the legal function f. callees has the translations of those that it calls.
func (target *Backend) Select(f *ir.Func, loops *ir.LoopNest, isEntry bool, callees map[*ir.Func]*Func) *Func {
	s := &target.Selector
	*s = Selector{IR: f, rules: target.Rules, vectorBytes: target.Legal.VectorBytes, loops: loops, callees: callees, values: make([]valueInfo, f.NumValues()+16)}
	live := s.countUses()
	s.Func = &Func{Name: f.Name, IsEntry: isEntry, Values: make([]Value, 1, live+live/4+16)}
	s.insts = make([]Inst, 0, live+live/16+8)
	s.copyGraph()
	ends := make([]int, len(f.Blocks)+1)
	for i, b := range slices.Backward(f.Blocks) {
		s.selectBlock(b, s.Func.Blocks[i])
		if i == 0 {
			s.reversed(s.parameters)
		}
		ends[i] = len(s.insts)
	}
	slices.Reverse(s.insts)
	for i, b := range s.Func.Blocks {
		b.Insts = s.insts[len(s.insts)-ends[i] : len(s.insts)-ends[i+1]]
	}
	return s.Func
}

// countUses counts the uses by live values, and returns about how many instructions those need.
func (s *Selector) countUses() (live int) {
	work := make([]*ir.Value, 0, 64)
	use := func(args []*ir.Value) {
		for _, a := range args {
			if s.values[a.ID].uses++; s.values[a.ID].uses == 1 && !legal.HasEffect(a) {
				work = append(work, a)
			}
		}
	}
	effects := int32(0)
	for _, b := range s.IR.Blocks {
		use(b.Args)
		for _, v := range b.Values {
			s.values[v.ID].effects = effects
			if legal.HasEffect(v) {
				effects++
				use(v.Args)
			}
		}
		for len(work) > 0 {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			use(v.Args)
			if v.Op == ir.Extract {
				s.values[v.Args[0].ID].extracts++
			}
			if v.Op > ir.Phi && (v.Op != ir.PtrAdd || v.Args[1].Op != ir.Const) {
				live++
			}
		}
	}
	s.effects = effects
	return live + int(effects)
}

// copyGraph makes the blocks, with their edges and phis.
func (s *Selector) copyGraph() {
	blocks := make([]Block, len(s.IR.Blocks))
	of := make([]*Block, s.IR.NumBlocks())
	s.Func.Blocks = make([]*Block, len(blocks))
	for i, b := range s.IR.Blocks {
		blocks[i] = Block{ID: i, Pos: b.Pos, Cold: b.Cold}
		of[b.ID], s.Func.Blocks[i] = &blocks[i], &blocks[i]
	}
	edges := make([]*Block, 0, 4*len(blocks))
	translate := func(list []*ir.Block) []*Block {
		for _, b := range list {
			edges = append(edges, of[b.ID])
		}
		return edges[len(edges)-len(list):]
	}
	for _, b := range s.IR.Blocks {
		m := of[b.ID]
		m.Preds, m.Succs = translate(b.Preds), translate(b.Succs)
		if l := s.loops.Of(b); l != nil {
			m.Depth, m.Loop = l.Depth, of[l.Header.ID]
			m.Loop.LoopEnd = m.Loop.ID + len(l.Blocks)
		}
		for _, v := range b.Phis() {
			if s.Uses(v) > 0 {
				phi := Phi{s.Reg(v), make([]Reg, len(v.Args))}
				for i, a := range v.Args {
					phi.Args[i] = s.Reg(a)
				}
				m.Phis = append(m.Phis, phi)
			}
		}
	}
}

func (s *Selector) reversed(emit func()) {
	first := len(s.insts)
	emit()
	slices.Reverse(s.insts[first:])
}

func (s *Selector) selectBlock(b *ir.Block, m *Block) {
	s.block, s.pos = b, b.Pos
	s.reversed(func() {
		switch b.Exit {
		case ir.Branch:
			m.Cond = s.rules.Test(b.Args[0])
		case ir.Return:
			s.putAll(Incoming, s.areaBytes(paramTypes(s.IR)), b.Args)
		}
	})
	for _, v := range slices.Backward(b.Values) {
		s.effects, s.pos = s.values[v.ID].effects, v.Pos
		if v.Op != ir.Phi && (s.values[v.ID].reg != 0 || legal.HasEffect(v)) {
			s.reversed(func() { s.selectValue(v) })
		}
	}
}

func (s *Selector) selectValue(v *ir.Value) {
	switch v.Op {
	case ir.Call:
		s.call(v)
	case ir.Result:
		s.result(v)
	case ir.Trap:
		s.Emit(Inst{Kind: Trap, Imm: int32(v.Imm)})
	default:
		s.rules.Value(v)
	}
	if legal.HasEffect(v) {
		s.insts[len(s.insts)-1].Flags |= Ordered
	}
}

// Emit appends in, and returns its Dst.
func (s *Selector) Emit(in Inst) Reg {
	if in.Pos == source.NoPos {
		in.Pos = s.pos
	}
	s.insts = append(s.insts, in)
	return in.R[Dst]
}

// Reg is the register that holds v. Asking for it is what gets v computed.
func (s *Selector) Reg(v *ir.Value) Reg {
	if int(v.ID) >= len(s.values) { // a constant that a rule made
		s.values = append(s.values, make([]valueInfo, int(v.ID)+1-len(s.values))...)
	}
	if r := s.values[v.ID].reg; r != 0 {
		return r
	}
	if w := alias(v); w != nil {
		return s.Reg(w)
	}
	r := s.Temp(v.Type)
	if v.Op.IsLeaf() && v.Op != ir.Param {
		s.Func.Values[r].Leaf = v
	}
	s.values[v.ID].reg = r
	return r
}

// Temp returns a new register for a t.
func (s *Selector) Temp(t ir.Type) Reg { return s.Func.NewValue(s.shape(t)) }

// Set emits in as the last instruction for v.
func (s *Selector) Set(v *ir.Value, in Inst) {
	in.R[Dst] = s.Reg(v)
	s.Emit(in)
}

// Make emits in with a new register for its result, a t.
func (s *Selector) Make(t ir.Type, in Inst) Reg {
	in.R[Dst] = s.Temp(t)
	return s.Emit(in)
}

// Const is the register for a t with those bits in every lane.
func (s *Selector) Const(t ir.Type, bits uint64) Reg { return s.Reg(s.IR.Const(t, bits)) }

// BytePattern is the register for a constant the size of t, whose byte i is f(i).
func (s *Selector) BytePattern(t ir.Type, f func(i int) int) Reg {
	words := make([]uint64, max(4, t.Size()/4))
	for i := range 4 * len(words) {
		words[i/4] |= uint64(uint8(f(i))) << (i % 4 * 8)
	}
	return s.Reg(s.IR.ConstVec(ir.I32.Vec(len(words)), words))
}
