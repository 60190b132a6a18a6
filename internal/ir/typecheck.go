package ir

import "slices"

// wellTyped checks the types and attributes of a value that has the right number of operands.
func wellTyped(v *Value) bool {
	t, op := v.Type, v.Op
	switch {
	case op == Phi || op == Copy:
		return allOfType(v.Args, t)
	case op == GetVar:
		return t != Void
	case op == SetVar:
		return t == Void && v.Args[0].Type != Void
	case op == And || op == Or || op == Xor:
		return t.IsInt() && allOfType(v.Args, t)
	case op <= Popcount:
		return isNumber(t) && allOfType(v.Args, t)
	case op <= RoundEven:
		return isReal(t) && allOfType(v.Args, t)
	case op.IsCompare():
		return t == v.Args[0].Type.Of(I1) && v.Args[0].Type == v.Args[1].Type && compares(op, v.Args[0].Type)
	case op == Select:
		return t != Void && (hasTypes(v.Args, I1, t, t) || hasTypes(v.Args, t.Of(I1), t, t))
	case op.IsConversion():
		return converts(op, v.Args[0].Type, t)
	case op.IsDot():
		return t.Elem() == I32 && allOfType(v.Args, t)
	case op.IsAccess():
		return v.Space <= Generic && len(v.Args) > 0 && v.Args[0].Type == Ptr && wellTypedAccess(v)
	case op.IsQuery():
		return v.Imm < 3 && t == pick(op == WorkDim, I32, pick(op == PrintBuffer, Ptr, I64))
	case op == Trap:
		head := min(len(v.Args), 2)
		isOdd := func(word *Value) bool { return word.Type != I32 && word.Type != I64 }
		return t == Void && (hasTypes(v.Args, I1) || hasTypes(v.Args[:head], I1, Ptr)) && !slices.ContainsFunc(v.Args[head:], isOdd)
	case op == Call || op == Result:
		return wellTypedCall(v)
	}
	if types := signatures[op]; types != nil {
		return t == types[0] && hasTypes(v.Args, types[1:]...)
	}
	return wellTypedLanes(v)
}

// signatures has the result and then the operands of the operations whose types are fixed.
var signatures = [NumOps][]Type{
	Alloca: {Ptr}, Fence: {Void}, Barrier: {Void}, SubGroupWidth: {I32}, SubGroupSync: {Void}, Ballot: {I32, I1},
	Some: {I1, I1}, Sparse: {I1}, Prefetch: {Void, Ptr},
}

func pick(cond bool, then, otherwise Type) Type {
	if cond {
		return then
	}
	return otherwise
}

func hasTypes(args []*Value, types ...Type) bool {
	return slices.EqualFunc(args, types, func(a *Value, t Type) bool { return a.Type == t })
}

func allOfType(args []*Value, t Type) bool {
	return !slices.ContainsFunc(args, func(a *Value) bool { return a.Type != t })
}

func isNumber(t Type) bool { return t.IsInt() && t.Elem() != I1 }
func isReal(t Type) bool   { return t.Elem() == F32 || t.Elem() == F64 }
func isWide(t Type) bool   { return t.Elem() == I32 || t.Elem() == I64 }

func compares(op Op, t Type) bool {
	if op >= FEq {
		return isReal(t)
	}
	return isNumber(t) || t.Elem() == Ptr || t.Elem() == I1 && op <= Ne
}

func converts(op Op, from, to Type) bool {
	if op == Bitcast {
		return from.Size() == to.Size() && to.Size() > 0
	}
	if from.Lanes() != to.Lanes() {
		return false
	}
	switch op {
	case SExt, ZExt:
		return from.IsInt() && to.IsInt() && from.Bits() < to.Bits()
	case Trunc:
		return from.IsInt() && isNumber(to) && from.Bits() > to.Bits()
	case FConv:
		return from.IsFloat() && to.IsFloat() && from != to
	case SToF, UToF:
		return isWide(from) && isReal(to)
	}
	return isReal(from) && isWide(to)
}

func wellTypedAccess(v *Value) bool {
	t, rest := v.AccessType(), v.Args[1:]
	switch v.Op {
	case MemCopy:
		_, ok := v.Aux.(Space)
		return ok && t == Void && hasTypes(rest, Ptr)
	case MemZero:
		return t == Void
	case Atomic, CmpXchg:
		isAtomic := t == I32 || t == I64 || t == I16 && v.Op == CmpXchg
		return isAtomic && allOfType(rest, t) && v.Imm <= uint64(AtomicXchg)
	case LoadPieces, StorePieces:
		n := len(v.Pieces())
		splitsEvenly := n >= 2 && n&(n-1) == 0 && t.Lanes()%n == 0
		return splitsEvenly && t.Bits() >= 32 && allOfType(v.Pieces(), Ptr) && v.Op.Writes() == (v.Type == Void)
	case Gather, Scatter:
		if !isWide(rest[0].Type) || rest[0].Type.Lanes() != t.Lanes() || !slices.Contains([]uint64{1, 2, 4, 8}, v.Imm) {
			return false
		}
		rest = rest[1:]
	}
	if v.Op.Writes() {
		if v.Type != Void || len(rest) == 0 {
			return false
		}
		rest = rest[1:]
	}
	return t.Size() > 0 && (len(rest) == 0 || hasTypes(rest, t.Of(I1)))
}

func wellTypedCall(v *Value) bool {
	if v.Op == Result {
		callee, ok := v.Args[0].Aux.(*Func)
		return ok && v.Imm < uint64(len(callee.Results)) && callee.Results[v.Imm] == v.Type
	}
	callee, ok := v.Aux.(*Func)
	return ok && callee != nil && v.Type == Void &&
		slices.EqualFunc(v.Args, callee.Params, func(a *Value, p Parameter) bool { return a.Type == p.Value.Type })
}

func wellTypedLanes(v *Value) bool {
	if len(v.Args) == 0 {
		return false
	}
	t, x := v.Type, v.Args[0].Type
	switch v.Op {
	case PtrAdd:
		return t.Elem() == Ptr && hasTypes(v.Args, t, t.Of(I64))
	case ToGeneric:
		return t.Elem() == Ptr && x == t
	case InSpace:
		return x.Elem() == Ptr && t == x.Of(I1)
	case ReadLane:
		return t != Void && !t.IsVector() && hasTypes(v.Args, t, I32)
	case Splat:
		return t.IsVector() && x == t.Elem()
	case Build:
		return t.IsVector() && len(v.Args) == t.Lanes() && allOfType(v.Args, t.Elem())
	case Extract:
		return x.IsVector() && t == x.Elem() && v.Imm < uint64(x.Lanes())
	case Shuffle:
		lanes, _ := v.Aux.([]int)
		typesAgree := t.Elem() == x.Elem() && t.Elem() != I1 && x == v.Args[1].Type
		return typesAgree && len(lanes) == t.Lanes() && slices.Min(lanes) >= -1 && slices.Max(lanes) < 2*x.Lanes()
	case Packed, Unpack, Pack:
		elem := v.PackedOp().Elem
		narrow := elem == I8 || elem == I16
		return t.IsVector() && t.Elem() == I32 && allOfType(v.Args, t) && narrow
	case Permute:
		return t.Elem() == x.Elem() && t.Elem() != I1 && v.Args[1].Type == t.Of(I32)
	}
	return x.Elem() == I1 && t == pick(v.Op == MaskBits, I32, I1)
}
