package spirv

import (
	"math"

	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// extract gives lane i of a vector, or a scalar itself.
func (f *function) extract(v *ir.Value, i int) *ir.Value {
	switch t := v.Type.Elem(); {
	case !v.Type.IsVector():
		return v
	case v.Op == ir.Build:
		return v.Args[i]
	case v.Op == ir.Const:
		return f.Const(t, v.Imm)
	case t == ir.I1: // a machine's mask has no lanes to take
		return f.Resize(t, f.extract(f.Resize(v.Type.Of(ir.I32), v), i))
	default:
		return f.EmitImm(ir.Extract, t, uint64(i), v)
	}
}

// build makes a vector, or a scalar, from its lanes.
func (f *function) build(t ir.Type, lane func(int) *ir.Value) *ir.Value {
	if !t.IsVector() {
		return lane(0)
	}
	if t.Elem() == ir.I1 {
		return f.Resize(t, f.build(t.Of(ir.I32), func(i int) *ir.Value { return f.Resize(ir.I32, lane(i)) }))
	}
	lanes := make([]*ir.Value, t.Lanes())
	for i := range lanes {
		lanes[i] = lane(i)
	}
	return f.Emit(ir.Build, t, lanes...)
}

func (f *function) vector(i int) value {
	v := f.operand(i)
	require(v.t.ir.IsVector(), "an operand must be a vector")
	return v
}

// compositeOp lowers the instructions that move values, and put them together and take them apart.
func (f *function) compositeOp() bool {
	switch f.in.Op {
	case spv.OpCopyObject, spv.OpExpectKHR:
		f.giveValue(f.operand(0))
	case spv.OpCopyLogical:
		f.result = f.temporary(f.storable(f.in.Type))
		f.copyLogical(f.result.place(), f.t, f.operand(0))
	case spv.OpSelect:
		f.choose(f.arg(0, boolean).Value, f.like(1, f.t), f.like(2, f.t))
	case spv.OpCompositeConstruct:
		parts := make([]value, len(f.in.Args))
		for i := range parts {
			parts[i] = f.operand(i)
		}
		f.construct(parts)
	case spv.OpCompositeExtract:
		v := f.operand(0)
		for _, i := range f.in.Args[1:] {
			v = f.part(v, int(i))
		}
		f.giveValue(v)
	case spv.OpCompositeInsert:
		f.insert(f.operand(0), f.like(1, f.t), f.wordsFrom(2))
	case spv.OpVectorExtractDynamic:
		x, index := f.vector(0).Value, f.scalarArg(1, ir.I32)
		v := f.extract(x, 0)
		for i := 1; i < x.Type.Lanes(); i++ {
			v = f.Select(f.BinaryInt(ir.Eq, index, int64(i)), f.extract(x, i), v)
		}
		f.give(v)
	case spv.OpVectorInsertDynamic:
		x := f.vector(0)
		lane, index := f.like(1, x.t.elem).Value, f.scalarArg(2, ir.I32)
		f.give(f.build(x.Type, func(i int) *ir.Value {
			return f.Select(f.BinaryInt(ir.Eq, index, int64(i)), lane, f.extract(x.Value, i))
		}))
	case spv.OpVectorShuffle:
		f.shuffle(f.vector(0), f.vector(1), f.wordsFrom(2))
	default:
		return false
	}
	return true
}

func (f *function) choose(test *ir.Value, then, otherwise value) {
	if require(f.t.isStorable(), "it cannot choose among such values"); !f.t.isAggregate() {
		f.give(f.Select(test, then.Value, otherwise.Value))
		return
	}
	f.result = f.temporary(f.t)
	f.If(test, func() { f.put(f.result, then) }, func() { f.put(f.result, otherwise) })
}

// part gives one of a composite's. An aggregate stays where it is: its owner's definition cannot run
// again before a use without its own running too.
func (f *function) part(v value, i int) value {
	t, offset := v.t.part(uint64(i))
	switch {
	case !v.t.isAggregate():
		return value{Value: f.extract(v.Value, i), t: t}
	case t.isAggregate():
		return value{Value: f.Offset(v.Value, int64(offset)), t: t, space: v.space}
	}
	return f.load(f.within(v.place(), offset), t)
}

func (f *function) construct(parts []value) {
	if f.t.isAggregate() {
		require(len(parts) == f.t.count(), "it has the wrong number of parts")
		f.result = f.temporary(f.t)
		for i, v := range parts {
			t, offset := f.t.part(uint64(i))
			require(v.t.matches(t), "a part has the wrong type")
			f.store(f.within(f.result.place(), offset), v)
		}
		return
	}
	var lanes []*ir.Value
	for _, v := range parts {
		require(v.t.lane().matches(f.t.lane()), "a part has the wrong type")
		for i := range v.Type.Lanes() {
			lanes = append(lanes, f.extract(v.Value, i))
		}
	}
	require(f.t.ir.IsVector() && len(lanes) == f.t.count(), "it has the wrong number of lanes")
	f.give(f.build(f.t.ir, func(i int) *ir.Value { return lanes[i] }))
}

func (f *function) insert(part, into value, path []uint32) {
	t, offset := into.t, 0
	for _, i := range path {
		inner, within := t.part(uint64(i))
		t, offset = inner, offset+within
	}
	require(len(path) > 0 && part.t.matches(t), "the part has the wrong type")
	if into.t.isAggregate() {
		f.result = f.own(into)
		f.store(f.within(f.result.place(), offset), part)
		return
	}
	f.give(f.build(into.Type, func(i int) *ir.Value {
		if i == int(path[0]) {
			return part.Value
		}
		return f.extract(into.Value, i)
	}))
}

func (f *function) shuffle(x, y value, picks []uint32) {
	require(len(picks) == f.t.ir.Lanes() && x.t.elem.matches(f.t.lane()) && y.t.elem.matches(x.t.elem), "its operands do not fit its result")
	f.give(f.build(f.t.ir, func(i int) *ir.Value {
		switch pick, n := picks[i], uint32(x.t.count()); {
		case pick == math.MaxUint32: // any
			return f.Const(x.Type.Elem(), 0)
		case pick < n:
			return f.extract(x.Value, int(pick))
		default:
			return f.part(y, int(pick-n)).Value
		}
	}))
}

// copyLogical copies to a type that has the same parts, but may lay them out otherwise.
func (f *function) copyLogical(to place, t *typ, from value) {
	if !t.isAggregate() || t == from.t {
		require(t.matches(from.t), "the types do not have the same parts")
		f.store(to, from)
		return
	}
	require(t.kind == from.t.kind && t.count() == from.t.count(), "the types do not have the same parts")
	for i := range t.count() {
		f.spend(4) // two addresses, a load and a store
		part, offset := t.part(uint64(i))
		f.copyLogical(f.within(to, offset), part, f.part(from, i))
	}
}
