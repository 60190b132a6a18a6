package builtin

import (
	"strings"

	"github.com/clove-cl/clove/internal/ir"
)

// IsIntrinsic reports whether o is made by Emit and has no Source.
func (o *Overload) IsIntrinsic() bool { return o.def.intrinsic != "" }

// Emit appends an intrinsic to the builder's block and returns its value, or nil if it has none.
// The arguments have been converted to the parameters' types.
//
// An intrinsic names an operation of the IR, or one of the few sequences below. Of "mins|minu", the
// first is for a signed type T and the second for an unsigned one.
func (o *Overload) Emit(b *ir.Builder, args []*ir.Value) *ir.Value {
	name, t := o.operation(), o.Result.IR()
	switch name {
	case "nothing":
		return nil
	case "first":
		return args[0]
	case "convert":
		return conversionNamed(b, o.Name).convert(args[0], o.Params[0].Kind, o.Result.Kind)
	case "select":
		return b.Select(isTrue(b, args[2]), args[1], args[0])
	case "shuffle":
		return shuffle(b, t, args[:len(args)-1], args[len(args)-1])
	case "swapped fmin", "swapped fmax":
		return emitOp(b, opNamed(name[len("swapped "):]), t, []*ir.Value{args[1], args[0]})
	case "vload":
		return b.Load(t, o.Params[1].Space, element(b, args[1], args[0], t))
	case "vstore":
		b.Store(o.Params[2].Space, element(b, args[2], args[1], args[0].Type), args[0])
		return nil
	case "whole barrier":
		b.EmitImm(ir.Barrier, ir.Void, ir.WholeGroup)
		return nil
	case "ballot":
		return b.Emit(ir.Ballot, t, isTrue(b, args[0]))
	case "inspace":
		return inSpace(b, args[0], o.a)
	}
	if update, ok := strings.CutPrefix(name, "atomic "); ok {
		return atomic(b, update, o.Params[0].Space, args)
	}
	if field, ok := strings.CutPrefix(name, "image "); ok {
		return imageField(b, field, t, args[0])
	}
	return emitOp(b, opNamed(name), t, args)
}

func (o *Overload) operation() string {
	signed, unsigned, both := strings.Cut(o.def.intrinsic, "|")
	if both && !o.t.isSigned() {
		return unsigned
	}
	return signed
}

func opNamed(name string) ir.Op {
	for op := range ir.NumOps {
		if op.String() == name {
			return op
		}
	}
	panic("builtin: unknown intrinsic " + name)
}

func emitOp(b *ir.Builder, op ir.Op, t ir.Type, args []*ir.Value) *ir.Value {
	switch {
	case t == ir.Void: // a barrier or a fence, which orders everything whatever its flags
		b.Emit(op, t)
		return nil
	case op.IsQuery() && len(args) == 1:
		return query(b, op, args[0])
	}
	operands := make([]*ir.Value, 0, 3)
	for _, a := range args {
		if t.IsVector() && !a.Type.IsVector() {
			a = b.Emit(ir.Splat, t, a)
		}
		operands = append(operands, a)
	}
	return b.Emit(op, t, operands...)
}

// isTrue tests a scalar for zero, and the lanes of a vector for their highest bit.
func isTrue(b *ir.Builder, x *ir.Value) *ir.Value {
	if x.Type.IsVector() {
		return b.BinaryInt(ir.LtS, x, 0)
	}
	return b.BinaryInt(ir.Ne, x, 0)
}

// shuffle picks among the lanes of the sources by a tree of selects, one level for each bit of the mask.
func shuffle(b *ir.Builder, t ir.Type, sources []*ir.Value, mask *ir.Value) *ir.Value {
	var choices []*ir.Value
	for _, s := range sources {
		for lane := range uint64(s.Type.Lanes()) {
			choices = append(choices, b.Emit(ir.Splat, t, b.EmitImm(ir.Extract, t.Elem(), lane, s)))
		}
	}
	for bit := int64(1); len(choices) > 1; bit *= 2 {
		odd := b.BinaryInt(ir.Ne, b.BinaryInt(ir.And, mask, bit), 0)
		for i := range len(choices) / 2 {
			choices[i] = b.Select(odd, choices[2*i+1], choices[2*i])
		}
		choices = choices[:len(choices)/2]
	}
	return choices[0]
}

// query asks about a dimension. Past the third, ids and offsets are 0 and sizes are 1.
func query(b *ir.Builder, op ir.Op, dim *ir.Value) *ir.Value {
	if dim.Op == ir.Const && dim.Imm < 3 {
		return b.EmitImm(op, ir.I64, dim.Imm)
	}
	v := b.Int(ir.I64, 1)
	if op <= ir.GroupID || op == ir.GlobalOffset {
		v = b.Int(ir.I64, 0)
	}
	for d := range int64(3) {
		v = b.Select(b.BinaryInt(ir.Eq, dim, d), b.EmitImm(op, ir.I64, uint64(d)), v)
	}
	return v
}

// element is the address of p[i], for elements of type t with no padding.
func element(b *ir.Builder, p, i *ir.Value, t ir.Type) *ir.Value {
	offset := b.BinaryInt(ir.Mul, i, int64(t.Size()))
	offset.Flags = ir.NoSignedWrap
	return b.Emit(ir.PtrAdd, ir.Ptr, p, offset)
}

func inSpace(b *ir.Builder, p *ir.Value, space ir.Space) *ir.Value {
	cond := b.Emit(ir.InSpace, ir.I1, p)
	cond.Space = space
	return b.Emit(ir.ZExt, ir.I32, cond)
}

var atomicNames = [...]string{
	ir.AtomicAdd: "add", ir.AtomicAnd: "and", ir.AtomicOr: "or", ir.AtomicXor: "xor", ir.AtomicXchg: "xchg",
	ir.AtomicMinS: "mins", ir.AtomicMinU: "minu", ir.AtomicMaxS: "maxs", ir.AtomicMaxU: "maxu",
}

// atomic updates an integer. Every order and scope is served by the strongest, so those go unread.
func atomic(b *ir.Builder, update string, space ir.Space, args []*ir.Value) *ir.Value {
	var v *ir.Value
	if update == "cmpxchg" {
		v = b.Emit(ir.CmpXchg, args[1].Type, args[:3]...)
	}
	for op, name := range atomicNames {
		if name == update {
			v = b.EmitImm(ir.Atomic, args[1].Type, uint64(op), args[:2]...)
		}
	}
	v.Space, v.Align = space, uint16(v.Type.Size())
	return v
}
