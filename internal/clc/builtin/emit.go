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
// An intrinsic names an operation of the IR, or one of the few sequences below. Of "mins|minu|fmin",
// the first is for a signed type T, the second for an unsigned one and the third for floats.
func (o *Overload) Emit(b *ir.Builder, args []*ir.Value) *ir.Value {
	name, t := o.operation(), o.Result.IR()
	switch name {
	case "nothing":
		return nil
	case "first":
		return args[0]
	case "convert":
		return convert(b, args[0], o.Params[0].Kind, o.Result.Kind)
	case "vload":
		return b.Load(t, o.Params[1].Space, element(b, args[1], args[0], t))
	case "vstore":
		b.Store(o.Params[2].Space, element(b, args[2], args[1], args[0].Type), args[0])
		return nil
	case "ballot":
		return b.Emit(ir.Ballot, t, b.BinaryInt(ir.Ne, args[0], 0))
	case "inspace":
		return inSpace(b, args[0], o.a)
	case "trap":
		b.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapExplicit), b.Const(ir.I1, 1))
		return nil
	}
	if update, ok := strings.CutPrefix(name, "atomic "); ok {
		return atomic(b, update, o.Params[0].Space, args)
	}
	return emitOp(b, opNamed(name), t, args)
}

func (o *Overload) operation() string {
	name, rest, several := strings.Cut(o.def.intrinsic, "|")
	if !several || o.t.isSigned() {
		return name
	}
	unsigned, float, _ := strings.Cut(rest, "|")
	if o.t.isFloat() {
		return float
	}
	return unsigned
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
	case op.IsCompare():
		return truth(b, b.Binary(op, args[0], args[1]), t)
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

// truth widens a condition as OpenCL C does: to 1 in a scalar, and to all ones in a vector.
func truth(b *ir.Builder, cond *ir.Value, t ir.Type) *ir.Value {
	if t.IsVector() {
		return b.Emit(ir.SExt, t, cond)
	}
	return b.Emit(ir.ZExt, t, cond)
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
	return truth(b, cond, ir.I32)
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
