package legal

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// rewriter rebuilds a function's blocks in place, one value at a time.
type rewriter struct {
	ir.Builder
	target    *Target
	expanding bool // new values are expanded in their turn
}

// A rule appends whatever v needs before it. It returns what replaces v, nil to keep v, or v to drop it.
type rule func(v *ir.Value) *ir.Value

func (r *rewriter) each(apply rule) {
	for _, b := range r.Blocks {
		values := b.Values
		b.Values, r.Block = make([]*ir.Value, 0, len(values)+len(values)/4), b
		for _, v := range values {
			if v.Op == ir.Copy {
				continue
			}
			r.At = v.Pos
			if w := apply(v); w == nil {
				r.Block.Append(v)
			} else if w != v {
				v.ReplaceWith(w)
			}
		}
	}
	for _, b := range r.Blocks {
		resolve(b.Args)
		for _, phi := range leadingPhis(b) {
			resolve(phi.Args)
		}
	}
}

func leadingPhis(b *ir.Block) []*ir.Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == ir.Phi {
		n++
	}
	return b.Values[:n]
}

func resolve(args []*ir.Value) {
	for i, a := range args {
		if a.Op == ir.Copy {
			args[i] = a.Resolve()
		}
	}
}

// mentions reports whether the function has a type that matches.
func (r *rewriter) mentions(match func(ir.Type) bool) bool {
	has := func(v *ir.Value) bool { return match(v.Type) }
	for _, b := range r.Blocks {
		for _, v := range b.Values {
			if has(v) || slices.ContainsFunc(v.Args, has) {
				return true
			}
		}
	}
	return slices.ContainsFunc(r.Results, match) || slices.ContainsFunc(r.Params, func(p ir.Parameter) bool { return has(p.Value) })
}

// retype makes the lanes of every type that matches I32, with constants multiplied by scale, and
// lets fix repair each value, knowing the former types of the value and of its main operand.
func (r *rewriter) retype(match func(ir.Type) bool, scale uint64, fix func(v *ir.Value, t, from ir.Type) *ir.Value) {
	was := make([]ir.Type, r.NumValues())
	change := func(t *ir.Type) {
		if match(*t) {
			*t = t.Of(ir.I32)
		}
	}
	operands := func(args []*ir.Value) {
		resolve(args)
		for i, a := range args {
			if a.Op.IsLeaf() && match(a.Type) {
				args[i] = r.mapLeaf(a, a.Type.Of(ir.I32), 0, func(x uint64) uint64 { return x * scale })
			}
		}
	}
	for _, p := range r.Params {
		was[p.Value.ID] = p.Value.Type
		change(&p.Value.Type)
	}
	for i := range r.Results {
		change(&r.Results[i])
	}
	r.each(func(v *ir.Value) *ir.Value {
		t, from := v.Type, ir.Void
		was[v.ID] = t
		change(&v.Type)
		if len(v.Args) > 0 {
			a := v.Args[0]
			if v.Op == ir.Store || v.Op == ir.Scatter {
				a = Data(v)
			}
			if from = was[a.ID]; from == ir.Void {
				from = a.Type
			}
		}
		operands(v.Args)
		return fix(v, t, from)
	})
	for _, b := range r.Blocks {
		operands(b.Args)
	}
}

// mapLeaf returns the constant of type t made of f of leaf's lanes, from lane first on.
func (r *rewriter) mapLeaf(leaf *ir.Value, t ir.Type, first int, f func(uint64) uint64) *ir.Value {
	switch leaf.Op {
	case ir.Undef:
		return r.Undef(t)
	case ir.Const:
		return r.Const(t, f(leaf.Imm))
	}
	lanes := make([]uint64, t.Lanes())
	for i := range lanes {
		lanes[i] = f(leaf.Aux.([]uint64)[first+i])
	}
	return r.ConstVec(t, lanes)
}

func isConstant(v *ir.Value) bool { return v.Op.IsLeaf() && v.Op != ir.Param }

func (r *rewriter) put(v *ir.Value) *ir.Value {
	v.Pos = r.At
	if r.expanding {
		if w := r.expansion(v); w != nil {
			return w
		}
	}
	return r.Block.Append(v)
}

func (r *rewriter) op(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	return r.put(r.NewValue(op, t, args...))
}

func (r *rewriter) opImm(op ir.Op, t ir.Type, imm int, args ...*ir.Value) *ir.Value {
	v := r.NewValue(op, t, args...)
	v.Imm = uint64(imm)
	return r.put(v)
}

// like appends model's operation on other operands.
func (r *rewriter) like(model *ir.Value, t ir.Type, args ...*ir.Value) *ir.Value {
	return r.put(r.variant(model, model.Op, t, args...))
}

// variant makes an operation with model's attributes, in no block yet.
func (r *rewriter) variant(model *ir.Value, op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	v := r.NewValue(op, t, args...)
	v.Imm, v.Aux, v.Flags, v.Space, v.Align = model.Imm, model.Aux, model.Flags, model.Space, model.Align
	return v
}

func (r *rewriter) bin(op ir.Op, x, y *ir.Value) *ir.Value {
	if op.IsCompare() {
		return r.op(op, x.Type.Of(ir.I1), x, y)
	}
	return r.op(op, x.Type, x, y)
}

func (r *rewriter) binInt(op ir.Op, x *ir.Value, n int64) *ir.Value {
	return r.bin(op, x, r.Int(x.Type, n))
}

func (r *rewriter) not(x *ir.Value) *ir.Value {
	if y := Negated(x); y != nil {
		return y
	}
	return r.binInt(ir.Xor, x, -1)
}

func (r *rewriter) neg(x *ir.Value) *ir.Value { return r.bin(ir.Sub, r.Int(x.Type, 0), x) }

func (r *rewriter) sel(cond, then, otherwise *ir.Value) *ir.Value {
	return r.op(ir.Select, then.Type, cond, then, otherwise)
}

// to appends a conversion to lanes of elem.
func (r *rewriter) to(op ir.Op, elem ir.Type, x *ir.Value) *ir.Value {
	return r.op(op, x.Type.Of(elem), x)
}

func (r *rewriter) splat(x *ir.Value, lanes int) *ir.Value {
	if x.Op == ir.Const {
		return r.Const(x.Type.Vec(lanes), x.Imm)
	}
	return r.op(ir.Splat, x.Type.Vec(lanes), x)
}

func (r *rewriter) float(t ir.Type, x float64) *ir.Value {
	if t.Elem() == ir.F32 {
		return r.Const(t, uint64(math.Float32bits(float32(x))))
	}
	return r.Const(t, math.Float64bits(x))
}

// signBit is the least number of the integer type t.
func (r *rewriter) signBit(t ir.Type) *ir.Value { return r.Const(t, 1<<(t.Bits()-1)) }

// lowBits clears all but the lowest n bits of x.
func (r *rewriter) lowBits(x *ir.Value, n int) *ir.Value {
	switch {
	case Width(x) <= n:
		return x
	case isConstant(x):
		return r.mapLeaf(x, x.Type, 0, func(c uint64) uint64 { return c & (1<<n - 1) })
	}
	return r.binInt(ir.And, x, 1<<n-1)
}

// either appends a branch between two ways to get a value, the second of them cold. Both may give nil.
func (r *rewriter) either(cond *ir.Value, usual, rare func() *ir.Value) *ir.Value {
	head := r.Block
	tail := head.SplitAt(len(head.Values))
	arms := [2]*ir.Block{r.NewBlock(), r.NewBlock()}
	arms[0].Cold, arms[1].Cold = head.Cold, true
	head.Pos = r.At
	head.BranchTo(cond, arms[0], arms[1])
	var results [2]*ir.Value
	for i, build := range [2]func() *ir.Value{usual, rare} {
		r.Block = arms[i]
		results[i] = build()
		r.Block.JumpTo(tail)
	}
	r.Block = tail
	if results[0] == nil || results[0].Type == ir.Void {
		return r.Undef(ir.I32)
	}
	return tail.AddPhi(results[0].Type, results[:]...)
}
