package spirv

import (
	"strings"

	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// operationName picks by the GroupOperation in the second operand.
func (f *function) operationName(names ...string) string {
	if f.word(1) >= uint32(len(names)) {
		panic(lacking("group operation %d", f.word(1)))
	}
	return names[f.word(1)]
}

// combination gives the name of the operation that an instruction reduces or scans by, or none.
func combination(op spv.Op) (name string, signed bool) {
	switch op {
	case spv.OpGroupIAdd, spv.OpGroupFAdd, spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformFAdd:
		return "add", false
	case spv.OpGroupIMulKHR, spv.OpGroupFMulKHR, spv.OpGroupNonUniformIMul, spv.OpGroupNonUniformFMul:
		return "mul", false
	case spv.OpGroupSMin, spv.OpGroupNonUniformSMin:
		return "min", true
	case spv.OpGroupUMin, spv.OpGroupFMin, spv.OpGroupNonUniformUMin, spv.OpGroupNonUniformFMin:
		return "min", false
	case spv.OpGroupSMax, spv.OpGroupNonUniformSMax:
		return "max", true
	case spv.OpGroupUMax, spv.OpGroupFMax, spv.OpGroupNonUniformUMax, spv.OpGroupNonUniformFMax:
		return "max", false
	case spv.OpGroupBitwiseAndKHR, spv.OpGroupNonUniformBitwiseAnd:
		return "and", false
	case spv.OpGroupBitwiseOrKHR, spv.OpGroupNonUniformBitwiseOr:
		return "or", false
	case spv.OpGroupBitwiseXorKHR, spv.OpGroupNonUniformBitwiseXor:
		return "xor", false
	case spv.OpGroupLogicalAndKHR, spv.OpGroupNonUniformLogicalAnd:
		return "logical_and", true
	case spv.OpGroupLogicalOrKHR, spv.OpGroupNonUniformLogicalOr:
		return "logical_or", true
	case spv.OpGroupLogicalXorKHR, spv.OpGroupNonUniformLogicalXor:
		return "logical_xor", true
	}
	return "", false
}

// collective lowers reductions and scans.
func (f *function) collective() bool {
	combine, signed := combination(f.in.Op)
	if combine == "" {
		return false
	}
	name, more := f.operationName("reduce_", "scan_inclusive_", "scan_exclusive_", "clustered_reduce_")+combine, []argument(nil)
	switch {
	case f.word(1) == spv.GroupOperationClusteredReduce:
		name, more = f.scope()+name, append(more, f.laneNumber(3))
	case f.scope() == subGroup && f.in.Op >= spv.OpGroupNonUniformIAdd: // that family also serves the uniform ones of the KHR
		name = subGroup + "non_uniform_" + name
	default:
		name = f.scope() + name
	}
	x := f.numbers(whole(f.like(2, f.t)))
	f.give(f.build(f.t.ir, func(i int) *ir.Value {
		args := append([]argument{number(f.extract(x, i), signed)}, more...)
		if f.scope() == workGroup && more == nil && f.find(name, args) == nil {
			return f.Resize(f.t.ir.Elem(), f.acrossSubGroups(strings.TrimPrefix(combine, "logical_"), args[0]))
		}
		return f.Resize(f.t.ir.Elem(), f.call(name, args...))
	}))
	return true
}

// acrossSubGroups reduces or scans a work-group by an operation, or of a type, for which OpenCL C has
// no function. Each sub-group leaves its total in its slot of the library's, and reads those that it needs.
func (f *function) acrossSubGroups(op string, x argument) *ir.Value {
	like := func(v *ir.Value) argument { return argument{x.Type, v} }
	slot := func(group *ir.Value) *ir.Value { return f.call("__slot", number(f.BinaryInt(ir.Add, group, 1), false)) }
	own, last := f.call("get_sub_group_id"), f.BinaryInt(ir.Sub, f.call("get_sub_group_size"), 1)
	scanned, end := f.call(subGroup+"non_uniform_scan_inclusive_"+op, x), own
	f.When(f.Binary(ir.Eq, f.call("get_sub_group_local_id"), last), func() { f.Store(ir.Local, slot(own), scanned) })
	switch f.word(1) {
	case spv.GroupOperationReduce:
		scanned, end = f.call("__identity_"+op, x), f.call("get_num_sub_groups")
	case spv.GroupOperationExclusiveScan:
		scanned = f.call(subGroup+"non_uniform_scan_exclusive_"+op, x)
	}
	group, total := f.NewVar(ir.I32), f.NewVar(x.v.Type)
	f.Set(group, f.Int(ir.I32, 0))
	f.Set(total, f.call("__identity_"+op, x))
	more := func() *ir.Value { return f.Binary(ir.LtS, f.Get(group), end) }
	f.call("__meet")
	f.When(more(), func() {
		f.Repeat(func() *ir.Value {
			f.Set(total, f.call("__combine_"+op, like(f.Get(total)), like(f.Load(x.v.Type, ir.Local, slot(f.Get(group))))))
			f.Set(group, f.BinaryInt(ir.Add, f.Get(group), 1))
			return more()
		})
	})
	f.call("__meet")
	return f.call("__combine_"+op, like(f.Get(total)), like(scanned))
}
