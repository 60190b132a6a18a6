// Package simplify folds constants, applies rewrite rules, numbers values, forwards loads and tidies
// the graph, all in one walk.
//
// The walk follows the dominator tree, so a value's operands are final when it is reached. Each value
// is folded if it can be, then offered to the rules for its operation, then looked up among the
// values that dominate it. A rule builds its answer with emit, which treats the new values in the
// same way, so one walk reaches a fixed point. A branch that becomes constant is cut at once, and
// the phis beyond it fold in the same walk. Only a change to the graph calls for another.
//
// # Rules
//
// A rule is a case in the rules_ file for its operation, and rewrite leads to each. It returns a better
// value or nil, and its formula stands above it:
//
//	// (x + y) - y => x
//	case x.Op == ir.Add && x.Other(y) != nil:
//		return x.Other(y)
//
// In formulas, c, d, m and n are constants, p and q are truth values, and >>> shifts in zeros. A rule may
// rely on a constant being on the right of an operation that commutes. Its result must be simpler or more
// canonical, or two rules undo each other. It keeps a no-wrap flag only if the old flags imply it: see
// package opt, whose testdata/simplify.txt has the examples.
package simplify

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

const (
	maxRounds = 5  // walks; few graphs change after the second, and what is left is still right
	maxDepth  = 32 // of rules that call on rules
)

// Func folds constants, applies identities, shares equal values and loads, and tidies the graph.
// Constants end up on the right of an operation, and constant offsets outermost in an address.
// It gives values new ids.
//
// Assumes: what analysis.Ranges, forward.go and the rules_ files say. Where they say nothing, a rule holds
// for all operands.
func Func(f *ir.Func, hints analysis.Hints) {
	s := simplifiers.Get().(*simplifier)
	s.f, s.hints = f, hints
	for round := 1; ; round++ {
		s.walk()
		again := s.tidy()
		if f.Renumber(); !again || round == maxRounds {
			break
		}
	}
	simplifiers.Put(s)
}

// Fresh tables would cost more than the walk over a small function.
var simplifiers = sync.Pool{New: func() any { return new(simplifier) }}

type simplifier struct {
	analysis.Ranges
	memory
	f     *ir.Func
	dom   *ir.DomTree
	hints analysis.Hints
	uses  []int32    // as of the start of the walk; 0 for a value made since
	table []numbered // open addressing
	taken int
	out   []*ir.Value // the current block's new contents
	spare []*ir.Value // made by emit in this walk, and not needed
	block *ir.Block
	pos   source.Pos
	depth int
	cut   bool // the walk removed an edge
}

// numbered is a value that later ones may share. A load also has the version of memory that it reads.
type numbered struct {
	value   *ir.Value
	version int32
	hash    uint32 // spares a look at the value, which in a large function is a cache miss
}

func (s *simplifier) walk() {
	f := s.f
	s.dom = f.Dominators()
	s.Reset(f, s.dom, s.hints)
	s.uses = f.CountUses(ir.ClearedTable(s.uses, f.NumValues()))
	s.table, s.taken = ir.ClearedTable(s.table, 2<<bits.Len(uint(f.Size()+8))), 0
	s.spare, s.cut = s.spare[:0], false
	for _, p := range f.Params {
		if p.Value.Type.IsInt() {
			s.Define(p.Value)
		}
	}
	s.startMemory(f)
	s.visitTree(f.Entry())
}

func (s *simplifier) visitTree(b *ir.Block) {
	if b.ID != 0 && !slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return !s.dom.Dominates(b, p) }) {
		s.dom.Walk(b, (*ir.Block).Reopen, func(*ir.Block) {})
		return
	}
	mark := s.Enter(b)
	s.enterMemory(b, s.dom.Parent(b))
	s.block, s.out = b, s.out[:0]
	for _, v := range b.Values {
		s.pos = v.Pos
		if w := s.visit(v); w != v {
			uses := s.uses[v.ID]
			*ir.TableEntry(&s.uses, w.ID) += uses - 1
			v.ReplaceWith(w)
		}
	}
	s.exit(b)
	b.Values = append(b.Values[:0], s.out...)
	s.leaveMemory(b)
	for _, child := range s.dom.Children(b) {
		s.visitTree(child)
	}
	s.Forget(mark)
}

func (s *simplifier) exit(b *ir.Block) {
	s.settle(b.Args)
	if b.Exit != ir.Branch {
		return
	}
	if x, ok := complemented(b.Args[0]); ok {
		b.Args[0], b.Succs[0], b.Succs[1] = x, b.Succs[1], b.Succs[0]
	}
	if cond := b.Args[0]; cond.Op == ir.Const || cond.Op == ir.Undef {
		b.KeepEdge(int(1 - cond.Imm))
		s.cut = true
	}
}

// settle points operands past copies, and at constants where the branches so far have fixed them.
func (s *simplifier) settle(args []*ir.Value) (constant bool) {
	constant = true
	for i, a := range args {
		a = a.Resolve()
		if n, ok := s.Fixed(a); ok {
			a = s.f.Const(a.Type, n)
		}
		args[i], constant = a, constant && a.IsConstant()
	}
	return constant
}

// visit returns what v comes to. If that is v itself, it has been added to the block or is not needed.
func (s *simplifier) visit(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Phi:
		return s.visitPhi(v)
	case ir.Copy:
		return v.Args[0].Resolve()
	}
	constant := s.settle(v.Args)
	if !v.Op.Pure() {
		return s.visitEffect(v)
	}
	if constant && len(v.Args) > 0 {
		if c := s.fold(v); c != nil {
			return c
		}
	}
	if v.Op.Commutes() && rank(v.Args[0]) > rank(v.Args[1]) {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	if v.Type.IsInt() {
		if n, ok := s.Define(v); ok {
			return s.f.Const(v.Type, n)
		}
	}
	if s.depth < maxDepth {
		s.depth++
		w := s.rewrite(v)
		if s.depth--; w != nil {
			return w
		}
	}
	return s.share(v, 0)
}

// rank orders the operands of an operation that commutes.
func rank(v *ir.Value) uint64 { return truth(v.IsConstant()) }

func (s *simplifier) visitPhi(v *ir.Value) *ir.Value {
	if w := soleOperand(v, s.dom); w != nil {
		return w
	}
	if v.Type.IsInt() {
		if n, ok := s.Define(v); ok {
			return s.f.Const(v.Type, n)
		}
	}
	return s.share(v, v.Block.ID)
}

func (s *simplifier) fold(v *ir.Value) *ir.Value {
	if v.Op.Lanewise() && v.Type.Lanes() == v.Args[0].Type.Lanes() && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Op == ir.ConstVec }) {
		var in [3]uint64
		for i, a := range v.Args {
			in[i] = a.Imm
		}
		if !ir.Foldable(v.Op, v.Type, v.Args[0].Type, in[0]) {
			return nil
		}
		return s.f.Const(v.Type, ir.EvalLane(v.Op, v.Type, v.Args[0].Type, in[0], in[1], in[2]))
	}
	args := make([][]uint64, len(v.Args))
	for i, a := range v.Args {
		args[i] = make([]uint64, a.Type.Lanes())
		ir.Eval(a, args[i], nil)
	}
	out := make([]uint64, v.Type.Lanes())
	if slices.ContainsFunc(args[0], func(lane uint64) bool { return !ir.Foldable(v.Op, v.Type, v.Args[0].Type, lane) }) || !ir.Eval(v, out, args) {
		return nil
	}
	return s.f.ConstVec(v.Type, out)
}

// share returns an equal value that dominates v, or else adds v to the block.
func (s *simplifier) share(v *ir.Value, version int32) *ir.Value {
	key := numberOf(v, version)
	slot := s.slot(key)
	if s.available(slot) {
		return slot.value
	}
	if slot.value == nil {
		s.taken++
	}
	// An equal value that does not dominate this block dominates none of those still to come.
	*slot = key
	s.out = append(s.out, v)
	if s.taken*4 > len(s.table)*3 {
		old := s.table
		s.table = make([]numbered, 2*len(old))
		for _, e := range old {
			if e.value != nil {
				*s.slot(e) = e
			}
		}
	}
	return v
}

func (s *simplifier) available(slot *numbered) bool {
	return slot.value != nil && s.dom.Dominates(slot.value.Block, s.block)
}

// find returns the slot that holds a value equal to v, or the empty one where v belongs.
func (s *simplifier) find(v *ir.Value, version int32) *numbered { return s.slot(numberOf(v, version)) }

func numberOf(v *ir.Value, version int32) numbered {
	const scramble = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
	hash := uint64(v.Op) | uint64(v.Type)<<8 | uint64(version)<<24 ^ v.Imm<<40
	for _, a := range v.Args {
		id := uint64(a.ID+1) * scramble
		hash = choose(v.Op.Commutes(), hash, hash*31) + (id ^ id>>29)
	}
	return numbered{v, version, uint32(hash * scramble >> 32)}
}

func (s *simplifier) slot(key numbered) *numbered {
	for i := key.hash; ; i++ {
		slot := &s.table[i&uint32(len(s.table)-1)]
		if slot.value == nil || slot.hash == key.hash && slot.version == key.version && standsFor(slot.value, key.value) {
			return slot
		}
	}
}

// standsFor reports whether old computes what v does, promising no more.
func standsFor(old, v *ir.Value) bool {
	switch {
	case old.Op != v.Op || old.Type != v.Type || old.Imm != v.Imm || old.Space != v.Space:
		return false
	case old.Flags != v.Flags && old.Flags|ir.NoUnsignedWrap != v.Flags:
		return false
	case v.Op == ir.Shuffle && !slices.Equal(old.Aux.([]int), v.Aux.([]int)):
		return false
	}
	return slices.Equal(old.Args, v.Args) || v.Op.Commutes() && old.Args[0] == v.Args[1] && old.Args[1] == v.Args[0]
}

// draft makes a value to be passed to finish.
func (s *simplifier) draft(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	var v *ir.Value
	if n := len(s.spare); n > 0 {
		v, s.spare = s.spare[n-1], s.spare[:n-1]
		v.Reset(op, args...)
		v.Type = t
		s.Undefine(v)
	} else {
		v = s.f.NewValue(op, t, args...)
	}
	v.Block, v.Pos = s.block, s.pos
	return v
}

func (s *simplifier) finish(v *ir.Value) *ir.Value {
	w := s.visit(v)
	if w != v {
		s.spare = append(s.spare, v)
	}
	return w
}

// emit returns the simplest value that computes a pure operation here.
func (s *simplifier) emit(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	return s.finish(s.draft(op, t, args...))
}

func (s *simplifier) flagged(op ir.Op, flags ir.Flags, x, y *ir.Value) *ir.Value {
	v := s.draft(op, choose(op.IsCompare(), x.Type.Of(ir.I1), x.Type), x, y)
	v.Flags = flags
	return s.finish(v)
}

func (s *simplifier) binary(op ir.Op, x, y *ir.Value) *ir.Value { return s.flagged(op, 0, x, y) }

func (s *simplifier) binaryConst(op ir.Op, x *ir.Value, c uint64) *ir.Value {
	return s.binary(op, x, s.f.Const(choose(op == ir.PtrAdd, x.Type.Of(ir.I64), x.Type), c))
}

func (s *simplifier) not(x *ir.Value) *ir.Value { return s.binaryConst(ir.Xor, x, x.Type.AllOnes()) }

func (s *simplifier) negative(x *ir.Value) *ir.Value {
	return s.binary(ir.Sub, s.f.Const(x.Type, 0), x)
}

func (s *simplifier) resize(ext ir.Op, t ir.Type, x *ir.Value) *ir.Value {
	if x.Type == t {
		return x
	}
	return s.emit(choose(x.Type.Bits() < t.Bits(), ext, ir.Trunc), t, x)
}

// usedOnce reports whether v dies if its user is rewritten without it. It guides, and may be wrong.
func (s *simplifier) usedOnce(v *ir.Value) bool { return int(v.ID) >= len(s.uses) || s.uses[v.ID] <= 1 }

// rewrite returns a better way to compute v, or nil.
func (s *simplifier) rewrite(v *ir.Value) *ir.Value {
	op := v.Op
	if op.Lanewise() {
		if w := s.anyLanewise(v); w != nil {
			return w
		}
	}
	switch {
	case op <= ir.Popcount:
		return s.integer(v)
	case op <= ir.RoundEven:
		return s.float(v)
	case op <= ir.LeU:
		return s.compare(v)
	case op <= ir.FLe:
		return s.compareFloats(v)
	case op == ir.Select:
		return s.selection(v)
	case op.IsConversion():
		return s.conversion(v)
	case op == ir.PtrAdd:
		return s.address(v)
	case op == ir.InSpace:
		return s.inSpace(v)
	}
	return s.lanes(v)
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func choose[T any](cond bool, then, otherwise T) T {
	if cond {
		return then
	}
	return otherwise
}
