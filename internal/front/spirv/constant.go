package spirv

import (
	"encoding/binary"
	"slices"

	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// constant is a value that is known once specialisation constants are. With no lanes or parts it is all zeros.
type constant struct {
	t         *typ
	lanes     []uint64
	base      *ir.Variable // whose address is added to the one lane
	parts     []*constant  // of an aggregate
	undefined bool
	stored    *ir.Variable // an aggregate's bytes, once a function uses it
}

// bits is the first lane.
func (c *constant) bits() uint64 {
	if c.lanes == nil {
		return 0
	}
	return c.lanes[0]
}

// number is the value of a constant scalar integer.
func (u *unit) number(id uint32) uint64 {
	c := u.constant(id)
	require(c.t.kind == integer && !c.t.ir.IsVector() && c.base == nil, "an operand must be a constant integer")
	return c.bits()
}

func (u *unit) constant(id uint32) *constant {
	if c := u.known[id]; c != nil {
		return c
	}
	defer u.nested()()
	in := u.definition(id)
	if in.Type == 0 {
		panic(malformed("%%%d is not a value", id))
	}
	c := u.readConstant(in, u.storable(in.Type))
	u.known[id] = c
	return c
}

func (u *unit) readConstant(in *spv.Instruction, t *typ) *constant {
	one := func(bits uint64) *constant { return &constant{t: t, lanes: []uint64{bits}} }
	switch in.Op {
	case spv.OpUndef, spv.OpConstantNull:
		return &constant{t: t, undefined: in.Op == spv.OpUndef}
	case spv.OpConstantTrue, spv.OpSpecConstantTrue:
		require(t.ir == ir.I1, "its type is not bool")
		return one(min(1, u.specialised(in, 1)))
	case spv.OpConstantFalse, spv.OpSpecConstantFalse:
		require(t.ir == ir.I1, "its type is not bool")
		return one(min(1, u.specialised(in, 0)))
	case spv.OpConstant, spv.OpSpecConstant:
		require((t.kind == integer || t.kind == float) && !t.ir.IsVector(), "its type is not a number")
		return one(u.specialised(in, literal(t, in.Args)) & ones(t.bits))
	case spv.OpConstantComposite, spv.OpSpecConstantComposite:
		return u.composite(t, in.Args)
	case spv.OpConstantSampler:
		const addressNone, filterNearest = 0x1130, 0x1140 // the API counts from these, in the same order
		require(t.kind == sampler && in.Args[0] <= 4 && in.Args[2] <= 1, "it is not a sampler that OpenCL has")
		return one(uint64(launch.NewSampler(in.Args[1] != 0, addressNone+in.Args[0], filterNearest+in.Args[2])))
	case spv.OpSpecConstantOp:
		return u.operation(t, &spv.Instruction{Op: spv.Op(in.Args[0]), Type: in.Type, Result: in.Result, Args: in.Args[1:]})
	case spv.OpVariable:
		require(t.kind == pointer, "its type is not a pointer")
		return &constant{t: t, base: u.variable(in.Result)}
	}
	panic(malformed("%%%d is neither a constant nor a value of this function", in.Result))
}

func ones(bits int) uint64 { return ^uint64(0) >> (64 - bits) }

// literal reads a number of type t, which takes two words if it has over 32 bits.
func literal(t *typ, words []uint32) uint64 {
	if t.bits > 32 {
		return uint64(word(words, 0)) | uint64(word(words, 1))<<32
	}
	return uint64(word(words, 0))
}

func (u *unit) specialised(in *spv.Instruction, byDefault uint64) uint64 {
	args, ok := u.decoration(in.Result, spv.DecorationSpecId)
	if !ok {
		return byDefault
	}
	if given, ok := u.constants[args[0]]; ok {
		return given
	}
	return byDefault
}

func (u *unit) composite(t *typ, ids []uint32) *constant {
	if len(ids) != t.count() { // which a specialised length may be to blame for
		panic(&fault{malformed("it has %d parts, and its type %d", len(ids), t.count()).error, t.kind != array})
	}
	c := &constant{t: t}
	for i, id := range ids {
		want, _ := t.part(uint64(i))
		part := u.constant(id)
		require(part.t.matches(want), "a part has the wrong type")
		if t.isAggregate() {
			c.parts = append(c.parts, part)
		} else if c.lanes = append(c.lanes, part.bits()); part.base != nil {
			panic(lacking("an address in a constant vector"))
		}
	}
	return c
}

// operation folds an OpSpecConstantOp, by lowering it as if it were in a function.
func (u *unit) operation(t *typ, in *spv.Instruction) *constant {
	if in.Op == spv.OpCompositeExtract {
		c := u.constant(word(in.Args, 0))
		for _, i := range in.Args[1:] {
			c = c.part(i)
		}
		require(c.t.matches(t), "its result has the wrong type")
		return c
	}
	f := u.newFunction(ir.NewFunc(""))
	f.in, f.t = in, t
	if t.isAggregate() || !f.compute() {
		panic(lacking("as a constant, %v", in.Op))
	}
	result := f.result.Value
	f.Block.ReturnWith()
	f.verify()
	folded := map[*ir.Value]*constant{}
	for v := range f.Values {
		folded[v] = fold(v, folded)
	}
	c := *fold(result, folded)
	c.t = t
	return &c
}

func (c *constant) part(i uint32) *constant {
	t, _ := c.t.part(uint64(i))
	switch {
	case c.parts != nil:
		return c.parts[i]
	case c.lanes != nil:
		return &constant{t: t, lanes: c.lanes[i : i+1]}
	}
	return &constant{t: t}
}

func fold(v *ir.Value, folded map[*ir.Value]*constant) *constant {
	c := &constant{lanes: make([]uint64, v.Type.Lanes())}
	switch {
	case folded[v] != nil:
		return folded[v]
	case v.Op == ir.ToGeneric:
		return fold(v.Args[0], folded)
	case v.Op == ir.Addr || v.Op == ir.Undef:
		c.base, _ = v.Aux.(*ir.Variable)
		return c
	}
	var args [][]uint64
	keepsBase := v.Op == ir.PtrAdd || v.Op == ir.Add || v.Op == ir.Sub || v.Op == ir.Bitcast && !v.Type.IsVector()
	for i, a := range v.Args {
		operand := fold(a, folded)
		if args = append(args, operand.lanes); operand.base != nil {
			if c.base = operand.base; i > 0 || !keepsBase {
				panic(lacking("that constant function of an address"))
			}
		}
	}
	if !ir.Eval(v, c.lanes, args) {
		panic(lacking("as a constant, that operation"))
	}
	return c
}

// variable gives the variable outside functions that id stands for. Its bytes come later, since they
// may hold the address of any other.
func (u *unit) variable(id uint32) *ir.Variable {
	if v := u.addresses[id]; v != nil {
		return v
	}
	p := u.typ(u.definition(id).Type)
	require(p.kind == pointer, "a variable's type is not a pointer")
	if p.space == ir.Private || p.space == ir.Generic || u.decorated(id, spv.DecorationBuiltIn) {
		panic(lacking("as a constant, the address of %%%d", id))
	}
	s, missing := u.resolve(id)
	if s != (symbol{u, id}) {
		v := s.variable(s.id)
		if v.Space != p.space {
			panic(refused("%q is imported in another storage class than it is defined in", v.Name))
		}
		return v
	}
	t := u.storable(p.pointee)
	v := &ir.Variable{Name: u.nameOf(id), Space: p.space, Size: max(1, t.size), Align: u.alignment(id, t)}
	if v.Space == ir.Local && v.Size > clc.MaxLocalBytes {
		panic(refused("%q needs more local memory than the limit of %d MiB", v.Name, clc.MaxLocalBytes>>20))
	}
	if u.addresses[id] = v; missing != "" {
		u.missing[v] = missing
	}
	return v
}

// alignment is that of a variable, whose type is t.
func (u *unit) alignment(id uint32, t *typ) int {
	const most = 4096 // bytes: a page, which is all that the device's memory promises
	args, ok := u.decoration(id, spv.DecorationAlignment)
	if !ok {
		return t.align
	}
	if require(args[0]&(args[0]-1) == 0, "an alignment is not a power of two"); args[0] > most {
		panic(lacking("an alignment over %d", most))
	}
	return max(t.align, int(args[0]))
}

func (u *unit) initialize(in *spv.Instruction) {
	v := u.variable(in.Result)
	if v.Space == ir.Global {
		u.variables = append(u.variables, v)
	}
	if len(in.Args) < 2 {
		return
	}
	c := u.constant(in.Args[1])
	require(c.t.matches(u.typ(u.typ(in.Type).pointee)), "its initialiser has the wrong type")
	if v.Space != ir.Local {
		u.write(v, 0, c)
	} else if !c.undefined {
		panic(lacking("an initialiser for local memory"))
	}
}

// write puts c among v's first bytes.
func (u *unit) write(v *ir.Variable, offset int, c *constant) {
	for i, part := range c.parts {
		if _, within := c.t.part(uint64(i)); part.t.size > 0 {
			u.write(v, offset+within, part)
		}
	}
	u.spend(len(c.parts))
	switch {
	case c.base != nil && c.base.Space == ir.Local:
		panic(lacking("the address of local memory in an initialiser"))
	case c.base != nil:
		v.Relocs = append(v.Relocs, ir.Reloc{Offset: offset, Target: c.base, Addend: int64(c.bits())})
	case slices.ContainsFunc(c.lanes, func(bits uint64) bool { return bits != 0 }):
		if v.Data == nil {
			if u.dataBytes += v.Size; u.dataBytes > MaxDataBytes {
				panic(refused("initialisers take more than the limit of %d MiB", MaxDataBytes>>20))
			}
			v.Data = make([]byte, v.Size)
		}
		size := c.t.lane().size
		for i, bits := range c.lanes {
			copy(v.Data[offset+i*size:][:size], binary.LittleEndian.AppendUint64(nil, bits))
		}
	}
}

// materialise gives c as a value of the function.
func (f *function) materialise(c *constant) value {
	v := value{t: c.t, space: c.t.space}
	switch t := c.t.ir; {
	case c.t.isAggregate() && c.undefined:
		return f.temporary(c.t)
	case c.t.isAggregate():
		if c.stored == nil {
			c.stored = &ir.Variable{Name: "constant", Space: ir.Constant, Size: max(1, c.t.size), Align: c.t.align}
			f.write(c.stored, 0, c)
		}
		v.Value, v.space = f.Addr(c.stored), ir.Constant
	case c.base != nil:
		if v.Value = f.As(t, f.Offset(f.Addr(c.base), int64(c.bits()))); v.space == ir.Generic {
			v.Value = f.toGeneric(v.Value, c.base.Space)
		}
	case len(c.lanes) > 1:
		v.Value = f.ConstVec(t, slices.Clone(c.lanes))
	default: // An undefined value is zero: LLVM counts on "undef & 0", and on the other lanes of a vector.
		v.Value = f.Const(t, c.bits())
	}
	return v
}
