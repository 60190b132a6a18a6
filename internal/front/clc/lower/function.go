package lower

import (
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// function is the state of one function's lowering. The builder's block is always open: after a jump
// it is one that nothing reaches.
type function struct {
	ir.Builder
	m       *module
	located bool // it is the user's, and has positions
	base    source.Pos
	autos   []place // by Object.Index
	labels  []*ir.Block
	dead    *ir.Block // the empty block after the last jump
	result  place     // where an aggregate is returned
	target  target
	anyCold bool
}

func (m *module) define(fn *ir.Func, o *tree.Object, entry bool) {
	f := &function{
		Builder: ir.Builder{Func: fn, Block: fn.Entry()}, m: m, located: o.Unit != nil, base: m.Bases[o.Unit],
		autos: make([]place, o.NumAutos), labels: make([]*ir.Block, o.NumLabels+1),
	}
	f.at(o.Pos)
	fn.Pos, fn.Inlining = f.At, o.Inlining
	if t := o.Type.Elem(); t.IsAggregate() {
		f.result = place{t: t, addr: f.AddParam("result", ir.Ptr)}
	}
	for _, p := range o.Params {
		f.at(p.Pos)
		f.parameter(p, entry)
	}
	f.statements(o.Stmts)
	fn.BuildSSA()
	if f.anyCold {
		spreadCold(fn)
	}
}

func (f *function) at(pos source.Pos) {
	if f.located && pos != source.NoPos {
		f.At = f.base + pos
	}
}

func (f *function) parameter(o *tree.Object, entry bool) {
	t := o.Type
	if !t.IsAggregate() && (!entry || !t.Form().IsVector()) {
		v := f.AddParam(o.Name, t.IR())
		if param := &f.Params[v.Imm]; entry && t.Kind == types.Pointer {
			param.Space = t.Elem().Space.IR()
		} else if entry && t.Kind.IsImage() {
			param.Space = ir.Constant
		}
		f.store(f.auto(o), v)
		return
	}
	given := place{t: t, addr: f.AddParam(o.Name, ir.Ptr)}
	if entry {
		given.space, f.Params[given.addr.Imm].Space = ir.Constant, ir.Constant
	}
	switch {
	case !t.IsAggregate():
		f.store(f.auto(o), f.load(given.unqualified()))
	case entry && !onlyRead(o):
		f.copy(f.auto(o), given)
	default:
		f.autos[o.Index] = given
	}
}

func (f *function) label(l tree.Label) *ir.Block {
	if f.labels[l] == nil {
		f.labels[l] = f.NewBlock()
	}
	return f.labels[l]
}

// goOn ends the current block with a jump, and continues in next.
func (f *function) goOn(to, next *ir.Block) {
	if f.Block != f.dead || len(f.Block.Values) > 0 {
		f.Block.Pos = f.At
		f.Block.JumpTo(to)
	}
	f.Block = next
}

func (f *function) nowhere() *ir.Block {
	if f.dead == nil || len(f.dead.Values) > 0 || f.dead.Exit != ir.Open {
		return f.NewBlock()
	}
	return f.dead
}

// leave follows an exit.
func (f *function) leave() {
	f.dead = f.nowhere()
	f.Block = f.dead
}

func (f *function) statements(stmts []tree.Stmt) {
	for i := range stmts {
		s := &stmts[i]
		f.at(s.Pos)
		switch s.Action {
		case tree.Eval:
			f.effect(s.X)
		case tree.Declare:
			f.initialize(s.X.Object)
		case tree.Mark:
			b := f.label(s.To)
			b.Unroll = int(s.Unroll)
			f.goOn(b, b)
		case tree.Join:
			if b := f.labels[s.To]; b != nil {
				f.goOn(b, b)
			}
		case tree.Jump:
			f.goOn(f.label(s.To), nil)
			f.leave()
		case tree.Branch:
			f.branch(s.X, f.label(s.To), f.label(s.Else))
			f.leave()
		case tree.Switch:
			f.dispatch(s)
			f.leave()
		case tree.Return:
			f.returnWith(s)
			f.leave()
		}
	}
}

func (f *function) returnWith(s *tree.Stmt) {
	var results []*ir.Value
	switch {
	case s.X != nil && s.X.Type.IsAggregate():
		from := f.aggregate(s.X)
		f.copy(f.result, from)
	case s.X != nil:
		results = append(results, f.value(s.X))
	case len(f.Results) > 0:
		results = append(results, f.Const(f.Results[0], 0))
	}
	f.at(s.Pos)
	f.Block.Pos = f.At
	f.Block.ReturnWith(results...)
}

// branch ends the current block with a choice by a bool, and leaves it to the caller to go on.
func (f *function) branch(e *tree.Expr, then, otherwise *ir.Block) {
	switch {
	case e.Op == tree.And:
		second := f.NewBlock()
		f.branch(e.Args[0], second, otherwise)
		f.Block = second
		f.branch(e.Args[1], then, otherwise)
	case e.Op == tree.Or:
		second := f.NewBlock()
		f.branch(e.Args[0], then, second)
		f.Block = second
		f.branch(e.Args[1], then, otherwise)
	case e.Is(ir.Xor) && e.Args[1].Op == tree.Const && e.Args[1].Bits == 1:
		f.branch(e.Args[0], otherwise, then)
	case e.Op == tree.Expect && e.Bits == 0:
		f.branch(e.Args[0], f.coldPath(then), otherwise)
	case e.Op == tree.Expect:
		f.branch(e.Args[0], then, f.coldPath(otherwise))
	default:
		f.Branch(f.value(e), then, otherwise)
	}
}

func (f *function) coldPath(to *ir.Block) *ir.Block {
	b := f.NewBlock()
	b.Cold, b.Pos, f.anyCold = true, f.At, true
	b.JumpTo(to)
	return b
}

// spreadCold marks the blocks that only cold ones lead to. They are in reverse postorder.
func spreadCold(fn *ir.Func) {
	for _, b := range fn.Blocks[1:] {
		warm := false
		for _, p := range b.Preds {
			warm = warm || p.ID < b.ID && !p.Cold
		}
		b.Cold = b.Cold || !warm
	}
}

func (f *function) dispatch(s *tree.Stmt) {
	cases := make([]ir.Case, len(s.Cases.Ranges))
	for i, r := range s.Cases.Ranges {
		cases[i] = ir.Case{Low: r.Low, High: r.High, To: f.label(r.To)}
	}
	x := f.value(s.X)
	if s.X.Type.Kind.IsWide() {
		x = f.narrowOr(x, s.X.Type.Kind.IsSigned(), f.label(s.Else))
	}
	f.Switch(x, cases, f.label(s.Else))
}
