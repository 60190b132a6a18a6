package spirv

import (
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// synchronise lowers barriers and atomic operations.
func (f *function) synchronise() bool {
	update := func(name string, signed bool) {
		f.give(f.call(name, f.atomic(f.t, signed), f.argument(f.like(3, f.t), signed)))
	}
	step := func(name string) { f.give(f.call(name, f.atomic(f.t, false))) }
	flag := scalar(integer, ir.I32)
	switch f.in.Op {
	case spv.OpControlBarrier:
		f.barrier()
	case spv.OpMemoryBarrier:
		f.Emit(ir.Fence, ir.Void)
	case spv.OpAtomicLoad:
		f.give(f.call("atomic_load_explicit", f.atomic(f.t, false), f.order(2)))
	case spv.OpAtomicStore:
		v := f.operand(3)
		f.call("atomic_store_explicit", f.atomic(v.t, false), f.argument(v, false), f.order(2))
	case spv.OpAtomicExchange:
		update("atomic_exchange", false)
	case spv.OpAtomicCompareExchange, spv.OpAtomicCompareExchangeWeak:
		f.give(f.call("atom_cmpxchg", f.atomic(f.t, false), f.argument(f.like(5, f.t), false), f.argument(f.like(4, f.t), false)))
	case spv.OpAtomicIIncrement:
		step("atom_inc")
	case spv.OpAtomicIDecrement:
		step("atom_dec")
	case spv.OpAtomicIAdd, spv.OpAtomicFAddEXT:
		update("atomic_fetch_add", false)
	case spv.OpAtomicISub:
		update("atomic_fetch_sub", false)
	case spv.OpAtomicSMin, spv.OpAtomicUMin, spv.OpAtomicFMinEXT:
		update("atomic_fetch_min", f.in.Op == spv.OpAtomicSMin)
	case spv.OpAtomicSMax, spv.OpAtomicUMax, spv.OpAtomicFMaxEXT:
		update("atomic_fetch_max", f.in.Op == spv.OpAtomicSMax)
	case spv.OpAtomicAnd:
		update("atomic_fetch_and", false)
	case spv.OpAtomicOr:
		update("atomic_fetch_or", false)
	case spv.OpAtomicXor:
		update("atomic_fetch_xor", false)
	case spv.OpAtomicFlagTestAndSet:
		f.give(f.call("atomic_flag_test_and_set", f.atomic(flag, true)))
	case spv.OpAtomicFlagClear:
		f.call("atomic_flag_clear_explicit", f.atomic(flag, true), f.order(2))
	default:
		return false
	}
	return true
}

// atomic gives the first operand, which points at a t.
func (f *function) atomic(t *typ, signed bool) argument {
	p := f.arg(0, pointer)
	require(t.kind == integer || t.kind == float, "it works on what is not a number")
	if whole(value{t: t}); p.space == ir.Private {
		p.Value, p.space = f.toGeneric(p.Value, p.space), ir.Generic
	}
	return pointerTo(numberType(t.ir, signed), p)
}

// order gives the memory_order for the semantics in operand i. The library tells only relaxed from the rest.
func (f *function) order(i int) argument {
	const relaxed, sequential = 0, 5
	const orders = spv.MemorySemanticsAcquire | spv.MemorySemanticsRelease | spv.MemorySemanticsAcquireRelease |
		spv.MemorySemanticsSequentiallyConsistent
	orderly := f.BinaryInt(ir.Ne, f.BinaryInt(ir.And, f.scalarArg(i, ir.I32), orders), 0)
	return number(f.Select(orderly, f.Int(ir.I32, sequential), f.Int(ir.I32, relaxed)), true)
}

// barrier needs the CPU's fences only for a scope wider than the work-group, which one thread runs.
func (f *function) barrier() {
	op := ir.Barrier
	if f.scope() == subGroup {
		op = ir.SubGroupSync
	}
	fence := func() {
		f.When(f.BinaryInt(ir.LeU, f.scalarArg(1, ir.I32), spv.ScopeDevice), func() { f.Emit(ir.Fence, ir.Void) })
	}
	if scope := f.scalarArg(1, ir.I32); scope.Op == ir.Const && scope.Imm > spv.ScopeDevice {
		fence = func() {}
	}
	fence()
	f.Emit(op, ir.Void)
	fence()
}
