package spirv

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

// kernel is an entry point.
type kernel struct {
	program.Kernel
	object int      // its index
	entry  *ir.Func // takes the arguments as the runtime passes them, and calls the entry point's function
}

func (k *kernel) signature(o *object) *program.Kernel {
	signature := k.Kernel
	signature.Options = &o.options
	return &signature
}

func (u *unit) entryPoint(in *spv.Instruction) {
	if in.Args[0] != spv.ExecutionModelKernel {
		panic(lacking("an execution model other than Kernel"))
	}
	id := in.Args[1]
	name, _ := text(in.Args[2:])
	t := u.signatureOf(id)
	require(t.elem.kind == void, "a kernel must return void")
	k := &kernel{Kernel: program.Kernel{Name: name, Pos: u.pos()}, object: u.index, entry: ir.NewFunc(name)}
	k.entry.Pos = k.Pos
	f := u.newFunction(k.entry)
	typeNames := strings.Split(u.argTypes[name], ",")
	var args []*ir.Value
	for i, param := range u.parameters(id) {
		p := u.describe(param, t.members[i])
		p.Name = cmp.Or(u.names[param], "arg"+strconv.Itoa(i))
		if len(typeNames) == len(t.members)+1 {
			rename(&p, typeNames[i])
		}
		k.Params, args = append(k.Params, p), append(args, f.receive(p, t.members[i], u.isByValue(param, t.members[i])))
	}
	f.emitCall(u.callee(id), args)
	f.Block.ReturnWith()
	u.spend(f.NumValues() + len(u.modes[id]) + len(u.argTypes[name]))
	f.finish()
	for _, u.at = range u.modes[id] {
		u.executionMode(&k.Kernel, &u.Instructions[u.at])
	}
	u.kernels = append(u.kernels, k)
}

// receive adds a parameter to a kernel's entry, and gives it as its function takes it.
func (f *function) receive(p program.Param, t *typ, byValue bool) *ir.Value {
	passed, space := t.ir, t.space
	if p.ByReference() {
		passed, space = ir.Ptr, ir.Constant
	} else if byValue {
		passed, space = p.Type.IR(), ir.Private
	}
	v := f.AddParam(p.Name, passed)
	f.Params[v.Imm].Space = space
	switch {
	case byValue:
		own := f.temporary(f.typ(t.pointee))
		if p.ByReference() {
			f.copy(own.place(), place{addr: v, space: space, align: own.t.align}, own.t.size)
		} else {
			f.put(own, value{Value: v, t: own.t})
		}
		if t.space == ir.Generic {
			return f.toGeneric(own.Value, ir.Private)
		}
		return own.Value
	case t.isAggregate():
		return f.own(value{Value: v, t: t, space: space}).Value
	case t.ir.IsVector():
		return f.load(place{addr: v, space: space, align: t.align}, t).Value
	}
	return v
}

func (u *unit) describe(id uint32, t *typ) program.Param {
	has := func(attribute uint32) bool { return u.decorated(id, spv.DecorationFuncParamAttr, attribute) }
	p := program.Param{Space: types.Private}
	if u.isByValue(id, t) {
		require(t.space == ir.Private || t.space == ir.Generic, "an argument that is passed by value is not private")
		t = u.storable(t.pointee)
		require(t.kind != pointer && t.kind != image, "a pointer is passed by value")
	}
	switch p.Type = u.languageType(t); {
	case t.kind == boolean || t.kind == event || t.isOdd():
		panic(lacking("as a kernel's parameter, %v of %d bits", t.kind, t.bits))
	case t.kind == pointer:
		require(t.space != ir.Private && t.space != ir.Generic, "a kernel's pointer must be to global, constant or local memory")
		p.Space = types.SpaceOf(t.space)
		if has(spv.FunctionParameterAttributeNoWrite) || t.space == ir.Constant {
			p.Quals |= types.Const
		}
		if u.decorated(id, spv.DecorationVolatile) {
			p.Quals |= types.Volatile
		}
		elem := u.languageType(u.typ(t.pointee)).In(p.Space)
		elem.Quals = p.Quals
		if p.Type = types.PointerTo(elem); has(spv.FunctionParameterAttributeNoAlias) || u.decorated(id, spv.DecorationRestrict) {
			p.Quals |= types.Restrict
		}
	case t.kind == image:
		p.Space, p.Access = types.Global, p.Type.Access
	case t.kind == array: // which C can pass only in a struct
		p.Type = record("", []types.Field{{Name: "elements", Type: p.Type}}, false)
	case t.kind == integer && has(spv.FunctionParameterAttributeZext):
		p.Type.Kind = p.Type.Kind.Unsigned()
	}
	p.TypeName = p.Type.Name()
	return p
}

// rename gives a parameter the name that its type had in the source, and so its integers their sign.
func rename(p *program.Param, name string) {
	p.TypeName = name
	unsigned := func(t types.Type) types.Type {
		if t.Kind.IsSigned() && t.Of(t.Kind.Unsigned()).Name() == strings.TrimSuffix(name, "*") {
			t.Kind = t.Kind.Unsigned()
		}
		return t
	}
	if p.Type.Kind == types.Pointer {
		p.Type = types.PointerTo(unsigned(p.Type.Elem()))
	} else {
		p.Type = unsigned(p.Type)
	}
}

// languageType is the nearest type of OpenCL C. Its integers are signed, and its pointers point at void.
func (u *unit) languageType(t *typ) types.Type {
	if t.language.Kind != types.Invalid {
		return t.language
	}
	switch t.kind {
	case boolean, integer, float:
		t.language = types.Vector(types.Void+types.Kind(kindOf(t.ir, true)), t.ir.Lanes())
	case pointer:
		t.language = types.PointerTo(types.Scalar(types.Void).In(types.SpaceOf(t.space)))
	case array:
		t.language = types.ArrayOf(u.languageType(t.elem), t.length)
	case structure:
		fields := make([]types.Field, len(t.members))
		for i, m := range t.members {
			fields[i] = types.Field{Name: "f" + strconv.Itoa(i), Type: u.languageType(m)}
		}
		t.language = record(strings.TrimPrefix(u.names[t.id], "struct."), fields, u.decorated(t.id, spv.DecorationCPacked))
	case image:
		t.language = types.Scalar(types.Image1D + types.Kind(t.image.Kind-builtin.Image1D))
		t.language.Access = types.Access(t.image.Flags / builtin.Readable)
	case sampler:
		t.language = types.Scalar(types.Sampler)
	case event:
		t.language = types.Scalar(types.Event)
	default:
		t.language = types.Scalar(types.Void)
	}
	return t.language
}

func record(name string, fields []types.Field, packed bool) types.Type {
	t := types.Tagged(types.Struct, &types.Tag{Name: name})
	t.Define(fields, packed, 0)
	return t
}

func (u *unit) executionMode(k *program.Kernel, in *spv.Instruction) {
	operand := func(i int) int {
		if in.Op == spv.OpExecutionModeId {
			return int(uint32(u.number(word(in.Args, 2+i))))
		}
		return int(word(in.Args, 2+i))
	}
	switch in.Args[1] {
	case spv.ExecutionModeLocalSize, spv.ExecutionModeLocalSizeId:
		if k.RequiredSize = [3]int{operand(0), operand(1), operand(2)}; slices.Contains(k.RequiredSize[:], 0) {
			panic(refused("a side of the work-group is 0"))
		}
	case spv.ExecutionModeLocalSizeHint, spv.ExecutionModeLocalSizeHintId:
		k.SizeHint = [3]int{operand(0), operand(1), operand(2)}
	case spv.ExecutionModeVecTypeHint:
		kinds := [...]types.Kind{types.Char, types.Short, types.Int, types.Long, types.Half, types.Float, types.Double}
		if hint := operand(0); hint&0xffff < len(kinds) {
			k.TypeHint = types.Vector(kinds[hint&0xffff], hint>>16).Name()
		}
	case spv.ExecutionModeSubgroupSize:
		k.SubGroupSize = operand(0)
	case spv.ExecutionModeInitializer, spv.ExecutionModeFinalizer:
		panic(lacking("an initialiser or a finaliser of the program"))
	}
}
