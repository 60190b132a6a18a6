package spirv

import (
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// How the names of OpenCL C's functions start, for each execution scope.
const (
	workGroup = "work_group_"
	subGroup  = "sub_group_"
)

// scope reads the execution scope in the first operand.
func (f *function) scope() string {
	scope := f.scalarArg(0, ir.I32)
	if !scope.IsInt(spv.ScopeWorkgroup) && !scope.IsInt(spv.ScopeSubgroup) {
		panic(lacking("an execution scope other than a constant Workgroup or Subgroup"))
	}
	if scope.IsInt(spv.ScopeWorkgroup) {
		return workGroup
	}
	return subGroup
}

// group lowers the instructions that the work-items of a group do together.
func (f *function) group() bool {
	vote := func(name string) { f.giveTruth(f.call(f.scope()+name, f.predicate(1))) }
	move := func(name string) { f.give(f.exchange(f.scope()+name, f.like(1, f.t), f.laneNumber(2))) }
	mask := func(name string, i int) *ir.Value {
		return f.call(f.scope()+name, f.argument(f.arg(i, integer), false))
	}
	switch f.in.Op {
	case spv.OpGroupAll, spv.OpGroupNonUniformAll:
		vote("all")
	case spv.OpGroupAny, spv.OpGroupNonUniformAny:
		vote("any")
	case spv.OpGroupBroadcast, spv.OpGroupNonUniformBroadcast:
		f.broadcast()
	case spv.OpGroupNonUniformShuffle:
		move("shuffle")
	case spv.OpGroupNonUniformShuffleXor:
		move("shuffle_xor")
	case spv.OpGroupNonUniformShuffleUp:
		move("shuffle_up")
	case spv.OpGroupNonUniformShuffleDown:
		move("shuffle_down")
	case spv.OpGroupNonUniformBroadcastFirst:
		f.give(f.exchange(f.scope()+"broadcast_first", f.like(1, f.t)))
	case spv.OpGroupNonUniformRotateKHR:
		if by := number(f.scalarArg(2, ir.I32), true); len(f.in.Args) > 3 {
			f.give(f.exchange(f.scope()+"clustered_rotate", f.like(1, f.t), by, f.laneNumber(3)))
		} else {
			f.give(f.exchange(f.scope()+"rotate", f.like(1, f.t), by))
		}
	case spv.OpGroupNonUniformElect:
		f.giveTruth(f.call(f.scope() + "elect"))
	case spv.OpGroupNonUniformAllEqual:
		x, all := f.numbers(f.operand(1)), f.Int(ir.I32, 1)
		for i := range x.Type.Lanes() {
			all = f.Binary(ir.And, all, f.call(f.scope()+"non_uniform_all_equal", number(f.extract(x, i), true)))
		}
		f.giveTruth(all)
	case spv.OpGroupNonUniformBallot:
		f.give(f.call(f.scope()+"ballot", f.predicate(1)))
	case spv.OpGroupNonUniformInverseBallot:
		f.giveTruth(mask("inverse_ballot", 1))
	case spv.OpGroupNonUniformBallotBitExtract:
		f.giveTruth(f.call(f.scope()+"ballot_bit_extract", f.argument(f.arg(1, integer), false), f.laneNumber(2)))
	case spv.OpGroupNonUniformBallotBitCount:
		f.giveInteger(mask("ballot_"+f.operationName("bit_count", "inclusive_scan", "exclusive_scan"), 2), f.zeroExtend)
	case spv.OpGroupNonUniformBallotFindLSB:
		f.giveInteger(mask("ballot_find_lsb", 1), f.zeroExtend)
	case spv.OpGroupNonUniformBallotFindMSB:
		f.giveInteger(mask("ballot_find_msb", 1), f.zeroExtend)
	case spv.OpGroupAsyncCopy:
		pointers := [...]argument{f.argument(f.arg(1, pointer), true), f.argument(f.arg(2, pointer), true)}
		count, stride := number(f.scalarArg(3, ir.I64), false), number(f.scalarArg(4, ir.I64), false)
		f.give(f.call("async_"+f.scope()+"strided_copy", pointers[0], pointers[1], count, stride, f.argument(f.arg(5, event), false)))
	case spv.OpGroupWaitEvents:
		f.EmitImm(ir.Barrier, ir.Void, ir.WholeGroup)
	default:
		return f.collective() || f.intelSubGroup()
	}
	return true
}

func (f *function) laneNumber(i int) argument { return number(f.scalarArg(i, ir.I32), false) }

// predicate gives a bool as OpenCL C's functions take it.
func (f *function) predicate(i int) argument { return number(f.numbers(f.arg(i, boolean)), true) }

func (f *function) giveTruth(v *ir.Value) { f.give(f.Resize(ir.I1, v)) }

// numbers gives a scalar or a vector with ints for bools.
func (f *function) numbers(v value) *ir.Value {
	if v.t.kind == boolean {
		return f.zeroExtend(v.Type.Of(ir.I32), v.Value)
	}
	require(v.t.kind == integer || v.t.kind == float, "an operand must be a number or a bool")
	return v.Value
}

// exchange calls a function that gives another work-item's x, for each lane of x.
func (f *function) exchange(name string, x value, more ...argument) *ir.Value {
	all := f.numbers(x)
	return f.build(x.Type, func(i int) *ir.Value {
		lane := f.extract(all, i)
		if name == workGroup+"broadcast" && lane.Type.IsInt() && lane.Type.Bits() < 32 {
			lane = f.zeroExtend(ir.I32, lane)
		}
		return f.Resize(x.Type.Elem(), f.call(name, append([]argument{number(lane, false)}, more...)...))
	})
}

func (f *function) broadcast() {
	if f.scope() == subGroup {
		f.give(f.exchange(subGroup+"broadcast", f.like(1, f.t), f.laneNumber(2)))
		return
	}
	var place []argument
	id := f.arg(2, integer)
	for i := range id.Type.Lanes() {
		place = append(place, number(f.zeroExtend(ir.I64, f.extract(id.Value, i)), false))
	}
	f.give(f.exchange(workGroup+"broadcast", f.like(1, f.t), place...))
}

// intelSubGroup lowers SPV_INTEL_subgroups, which SYCL compilers use for shuffles, and for loads and stores by a sub-group.
func (f *function) intelSubGroup() bool {
	shuffled := func(i int, lane *ir.Value) *ir.Value {
		return f.exchange(subGroup+"shuffle", f.like(i, f.t), number(lane, false))
	}
	own := func() *ir.Value { return f.call("get_sub_group_local_id") }
	width := func() *ir.Value { return f.Emit(ir.SubGroupWidth, ir.I32) }
	// Lane i of a block's vector lies i sub-groups past the work-item's own element.
	element := func(t *typ, i int) place {
		p := f.arg(0, pointer)
		index := f.Binary(ir.Add, own(), f.BinaryInt(ir.Mul, width(), int64(i)))
		index.Flags = ir.NoSignedWrap
		return place{addr: f.element(p.Value, index, t.size), space: p.space, align: t.align}
	}
	switch f.in.Op {
	case spv.OpSubgroupShuffleINTEL:
		f.give(shuffled(0, f.scalarArg(1, ir.I32)))
	case spv.OpSubgroupShuffleXorINTEL:
		f.give(shuffled(0, f.Binary(ir.Xor, own(), f.scalarArg(1, ir.I32))))
	case spv.OpSubgroupShuffleDownINTEL: // past the end of the first operand comes the second
		lane := f.Binary(ir.Add, own(), f.scalarArg(2, ir.I32))
		f.give(f.Select(f.Binary(ir.LtU, lane, width()), shuffled(0, lane), shuffled(1, lane)))
	case spv.OpSubgroupShuffleUpINTEL: // and before the second comes the first
		lane := f.Binary(ir.Sub, own(), f.scalarArg(2, ir.I32))
		f.give(f.Select(f.BinaryInt(ir.LtS, lane, 0), shuffled(0, lane), shuffled(1, lane)))
	case spv.OpSubgroupBlockReadINTEL:
		require(f.t.kind == integer || f.t.kind == float, "its result is not a number")
		f.give(f.build(f.t.ir, func(i int) *ir.Value { return f.load(element(f.t.lane(), i), f.t.lane()).Value }))
	case spv.OpSubgroupBlockWriteINTEL:
		v := f.operand(1)
		for i := range f.numbers(v).Type.Lanes() {
			f.store(element(v.t.lane(), i), value{Value: f.extract(v.Value, i), t: v.t.lane()})
		}
	default:
		return false
	}
	return true
}
