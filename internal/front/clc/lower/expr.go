package lower

import (
	"fmt"

	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
)

// effect evaluates an expression of any type, and drops its value.
func (f *function) effect(e *tree.Expr) {
	if e.Type.IsAggregate() {
		f.aggregate(e)
	} else {
		f.value(e)
	}
}

// value evaluates anything but an aggregate. It returns nil for void.
func (f *function) value(e *tree.Expr) *ir.Value {
	switch e.Op {
	case tree.Const:
		return f.constant(e)
	case tree.Load:
		p := f.place(e.Args[0])
		f.at(e.Pos)
		return f.load(p)
	case tree.Address:
		return f.place(e.Args[0]).addr
	case tree.Compute:
		return f.compute(e)
	case tree.Vector:
		return f.vector(e)
	case tree.Swizzle:
		return f.swizzle(f.value(e.Args[0]), e)
	case tree.Assign, tree.Postfix:
		return f.assign(e)
	case tree.Old:
		return f.old()
	case tree.And, tree.Or, tree.Choice:
		return f.choose(e)
	case tree.Expect:
		return f.value(e.Args[0])
	case tree.Comma, tree.Block:
		return f.value(f.lastPart(e))
	case tree.Call:
		return f.call(e, nil)
	case tree.Discard:
		f.effect(e.Args[0])
		return nil
	case tree.Trap:
		f.at(e.Pos)
		f.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapExplicit), f.Const(ir.I1, 1))
		return nil
	}
	panic(fmt.Sprintf("lower: expression %d has no value", e.Op))
}

// aggregate evaluates a struct, a union or an array, and returns where it is for now.
func (f *function) aggregate(e *tree.Expr) (p place) {
	switch e.Op {
	case tree.Load:
		p = f.place(e.Args[0])
		p.t = e.Type.Inside(p.t) // the start of a string may be all that is wanted
	case tree.Assign:
		from := f.aggregate(e.Args[1])
		p = f.place(e.Args[0])
		f.at(e.Pos)
		f.copy(p, from)
	case tree.Comma, tree.Block:
		p = f.aggregate(f.lastPart(e))
	case tree.Call:
		p = f.alloca(e.Type, 0)
		f.call(e, p.addr)
	default:
		p = f.alloca(e.Type, 0)
		f.either(e.Args[0], func(arm int) { f.copy(p, f.aggregate(e.Args[1+arm])) })
	}
	return p
}

// lastPart runs all of a Comma or a Block but the expression that gives its value.
func (f *function) lastPart(e *tree.Expr) *tree.Expr {
	if e.Op == tree.Block {
		f.statements(e.Object.Stmts)
		return e.Args[0]
	}
	f.effect(e.Args[0])
	return e.Args[1]
}

func (f *function) constant(e *tree.Expr) *ir.Value {
	if len(e.Args) == 0 {
		return f.Const(e.Type.IR(), e.Bits)
	}
	lanes := make([]uint64, len(e.Args))
	for i := range lanes {
		lanes[i] = e.Lane(i)
	}
	return f.ConstVec(e.Type.IR(), lanes)
}

func (f *function) compute(e *tree.Expr) *ir.Value {
	var args [3]*ir.Value
	last := len(e.Args) - 1
	if e.Flags&tree.LastFirst != 0 {
		args[last] = f.value(e.Args[last])
	}
	for i, a := range e.Args {
		if args[i] == nil {
			args[i] = f.value(a)
		}
	}
	f.at(e.Pos)
	if isWide(e) {
		return f.computeWide(e, args[0], args[1])
	}
	v := f.Emit(e.IR, e.Type.IR(), args[:last+1]...)
	if e.Flags&tree.NoSignedWrap != 0 {
		v.Flags = ir.NoSignedWrap
	}
	if e.IR == ir.ToGeneric || e.IR == ir.InSpace {
		v.Space = types.Space(e.Bits).IR()
	}
	return v
}

func (f *function) vector(e *tree.Expr) *ir.Value {
	lanes := make([]*ir.Value, 0, 16)
	for _, part := range e.Args {
		v := f.value(part)
		for i := range v.Type.Lanes() {
			lanes = append(lanes, f.extract(v, i))
		}
	}
	f.at(e.Pos)
	return f.Emit(ir.Build, e.Type.IR(), lanes...)
}

// target is the left side of the assignment being lowered. Its place is found when it is first needed.
type target struct {
	expr  *tree.Expr
	place place
	old   *ir.Value
}

func (f *function) old() *ir.Value {
	p := f.place(f.target.expr)
	f.at(f.target.expr.Pos)
	f.target.place, f.target.old = p, f.load(p)
	return f.target.old
}

func (f *function) assign(e *tree.Expr) *ir.Value {
	outer := f.target
	f.target = target{expr: e.Args[0]}
	v := f.value(e.Args[1])
	t := f.target
	if f.target = outer; t.old == nil {
		t.place = f.place(t.expr)
	}
	f.at(t.expr.Pos)
	if f.store(t.place, v); e.Op == tree.Postfix {
		return t.old
	}
	return v
}

// either runs arm 0 if the test is true, and arm 1 if not.
func (f *function) either(test *tree.Expr, arm func(int)) {
	arms, join := [2]*ir.Block{f.NewBlock(), f.NewBlock()}, f.NewBlock()
	f.branch(test, arms[0], arms[1])
	for i, b := range arms {
		f.Block = b
		arm(i)
		f.goOn(join, join)
	}
}

func (f *function) choose(e *tree.Expr) *ir.Value {
	if e.Type.Kind == types.Void {
		f.either(e.Args[0], func(arm int) { f.value(e.Args[1+arm]) })
		return nil
	}
	result := f.NewVar(e.Type.IR())
	f.either(e.Args[0], func(arm int) {
		switch {
		case e.Op == tree.Choice:
			f.Set(result, f.value(e.Args[1+arm]))
		case (arm == 0) == (e.Op == tree.And):
			f.Set(result, f.value(e.Args[1]))
		default:
			f.Set(result, f.Const(ir.I1, uint64(1-arm)))
		}
	})
	return f.Get(result)
}

// call calls a function. Result is where it returns an aggregate, or nil.
func (f *function) call(e *tree.Expr, result *ir.Value) *ir.Value {
	args := make([]*ir.Value, 0, len(e.Args)+1)
	if result != nil {
		args = append(args, result)
	}
	for _, a := range e.Args {
		if !a.Type.IsAggregate() {
			args = append(args, f.value(a))
			continue
		}
		own := f.alloca(a.Type, 0)
		f.copy(own, f.aggregate(a))
		args = append(args, own.addr)
	}
	f.at(e.Pos)
	o := f.m.Definition(e.Object)
	if o.IsMissing() {
		f.missing(o)
		if t := e.Type.IR(); t != ir.Void {
			return f.Const(t, 0)
		}
		return nil
	}
	if !o.Defined && o.Builtin.IsIntrinsic() {
		return o.Builtin.Emit(&f.Builder, args)
	}
	callee := f.m.callee(o)
	call := f.Emit(ir.Call, ir.Void, args...)
	if call.Aux = callee; len(callee.Results) == 0 {
		return nil
	}
	return f.Emit(ir.Result, callee.Results[0], call)
}

// missing marks a use of what nothing defines. The linker refuses a kernel that could come to it.
func (f *function) missing(o *tree.Object) {
	f.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapMissing), f.Const(ir.I1, 1)).Aux = o.Name
}
