package spirv

import (
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// addressOp lowers the instructions that make and compare pointers.
func (f *function) addressOp() bool {
	switch f.in.Op {
	case spv.OpAccessChain, spv.OpInBoundsAccessChain:
		f.chain(false)
	case spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain:
		f.chain(true)
	case spv.OpPtrCastToGeneric:
		p := f.arg(0, pointer)
		require(f.t.space == ir.Generic, "its result is not a generic pointer")
		f.give(f.toGeneric(p.Value, p.space))
	case spv.OpGenericCastToPtr, spv.OpPtrCastToCrossWorkgroupINTEL, spv.OpCrossWorkgroupCastToPtrINTEL:
		f.give(f.arg(0, pointer).Value)
	case spv.OpGenericCastToPtrExplicit:
		p := f.arg(0, pointer).Value
		f.give(f.Select(f.inSpace(p, f.t.space), p, f.Const(ir.Ptr, 0)))
	case spv.OpGenericPtrMemSemantics:
		local, global := f.Const(ir.I32, spv.MemorySemanticsWorkgroupMemory), f.Const(ir.I32, spv.MemorySemanticsCrossWorkgroupMemory)
		f.give(f.Select(f.inSpace(f.arg(0, pointer).Value, ir.Local), local, global))
	case spv.OpConvertPtrToU:
		f.giveInteger(f.As(ir.I64, f.arg(0, pointer).Value), f.zeroExtend)
	case spv.OpConvertUToPtr:
		f.give(f.As(ir.Ptr, f.scalarArg(0, ir.I64)))
	case spv.OpPtrEqual:
		f.give(f.Binary(ir.Eq, f.arg(0, pointer).Value, f.arg(1, pointer).Value))
	case spv.OpPtrNotEqual:
		f.give(f.Binary(ir.Ne, f.arg(0, pointer).Value, f.arg(1, pointer).Value))
	case spv.OpPtrDiff:
		p, q := f.arg(0, pointer), f.arg(1, pointer)
		bytes := f.Binary(ir.Sub, f.As(ir.I64, p.Value), f.As(ir.I64, q.Value))
		f.giveInteger(f.BinaryInt(ir.DivS, bytes, int64(f.typ(p.t.pointee).size)), f.Resize)
	case spv.OpSizeOf:
		f.giveInteger(f.Int(ir.I64, int64(f.pointedAt(f.arg(0, pointer)).t.size)), f.zeroExtend)
	default:
		return false
	}
	return true
}

func (f *function) toGeneric(p *ir.Value, from ir.Space) *ir.Value {
	if from == ir.Generic {
		return p
	}
	v := f.Emit(ir.ToGeneric, ir.Ptr, p)
	v.Space = from
	return v
}

func (f *function) inSpace(p *ir.Value, space ir.Space) *ir.Value {
	require(space != ir.Generic && space != ir.Constant, "no generic pointer is in that storage class")
	v := f.Emit(ir.InSpace, ir.I1, p)
	v.Space = space
	return v
}

// chain lowers an access chain. If it steps, its first index counts whole objects.
func (f *function) chain(steps bool) {
	base := f.arg(0, pointer)
	p, t := base.Value, f.typ(base.t.pointee)
	for i := 1; i < len(f.in.Args); i++ {
		index := f.arg(i, integer)
		require(!index.Type.IsVector(), "an index is a vector")
		switch {
		case steps && i == 1:
		case t.kind == structure:
			require(index.Op == ir.Const, "the index of a member is not a constant")
			member, offset := t.part(index.Imm)
			p, t = f.Offset(p, int64(offset)), member
			continue
		default:
			require(t.kind == array || t.ir.IsVector(), "it has too many indices")
			t = t.elem
		}
		p = f.element(p, f.signed(index), t.size)
	}
	require(f.t.kind == pointer && f.t.space == base.t.space, "its result has the wrong type")
	f.result = value{Value: p, t: f.t, space: base.space}
}

// element is the address of p[index], for a signed index.
func (f *function) element(p, index *ir.Value, size int) *ir.Value {
	if index.Op == ir.Const {
		return f.Offset(p, index.Int()*int64(size))
	}
	offset := f.BinaryInt(ir.Mul, f.Resize(ir.I64, index), int64(size))
	offset.Flags = ir.NoSignedWrap
	return f.Binary(ir.PtrAdd, p, offset)
}

// input gives the value of a built-in variable, whose type is t.
func (f *function) input(which uint32, t *typ) *ir.Value {
	require(t.kind == integer, "a built-in variable must hold integers")
	op, name := builtInVariable(which)
	if op == ir.Invalid {
		v := f.call(name)
		require(v.Type.Lanes() == t.ir.Lanes(), "a built-in variable has the wrong type")
		return f.zeroExtend(t.ir, v)
	}
	require(t.ir.Lanes() == 3, "a built-in variable has the wrong type")
	return f.build(t.ir, func(dim int) *ir.Value { return f.zeroExtend(t.ir.Elem(), f.EmitImm(op, ir.I64, uint64(dim))) })
}

// inputAddress gives a pointer to a private copy of a built-in variable.
func (f *function) inputAddress(id uint32) value {
	t := f.typ(f.definition(id).Type)
	require(t.kind == pointer, "a built-in variable is not a variable")
	if f.inputs[id] == nil {
		which, _ := f.decoration(id, spv.DecorationBuiltIn)
		own, resume := f.temporary(f.storable(t.pointee)), f.Block
		f.Block = f.Entry()
		f.put(own, value{Value: f.input(which[0], own.t), t: own.t})
		if f.Block = resume; f.inputs == nil {
			f.inputs = map[uint32]*ir.Value{}
		}
		f.inputs[id] = own.Value
	}
	return value{Value: f.inputs[id], t: t, space: ir.Private}
}

// builtInVariable gives the query for each dimension of a variable, or else the function that gives all of it.
func builtInVariable(which uint32) (ir.Op, string) {
	switch which {
	case spv.BuiltInGlobalInvocationId:
		return ir.GlobalID, ""
	case spv.BuiltInLocalInvocationId:
		return ir.LocalID, ""
	case spv.BuiltInWorkgroupId:
		return ir.GroupID, ""
	case spv.BuiltInGlobalSize:
		return ir.GlobalSize, ""
	case spv.BuiltInWorkgroupSize:
		return ir.LocalSize, ""
	case spv.BuiltInEnqueuedWorkgroupSize:
		return ir.EnqueuedLocalSize, ""
	case spv.BuiltInNumWorkgroups:
		return ir.NumGroups, ""
	case spv.BuiltInGlobalOffset:
		return ir.GlobalOffset, ""
	}
	name, ok := map[uint32]string{
		spv.BuiltInWorkDim: "get_work_dim", spv.BuiltInGlobalLinearId: "get_global_linear_id", spv.BuiltInLocalInvocationIndex: "get_local_linear_id",
		spv.BuiltInSubgroupSize: "get_sub_group_size", spv.BuiltInSubgroupMaxSize: "get_max_sub_group_size",
		spv.BuiltInNumSubgroups: "get_num_sub_groups", spv.BuiltInNumEnqueuedSubgroups: "get_enqueued_num_sub_groups",
		spv.BuiltInSubgroupId: "get_sub_group_id", spv.BuiltInSubgroupLocalInvocationId: "get_sub_group_local_id",
		spv.BuiltInSubgroupEqMask: "get_sub_group_eq_mask", spv.BuiltInSubgroupGeMask: "get_sub_group_ge_mask",
		spv.BuiltInSubgroupGtMask: "get_sub_group_gt_mask", spv.BuiltInSubgroupLeMask: "get_sub_group_le_mask",
		spv.BuiltInSubgroupLtMask: "get_sub_group_lt_mask",
	}[which]
	if !ok {
		panic(lacking("built-in variable %d", which))
	}
	return ir.Invalid, name
}
