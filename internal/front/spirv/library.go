package spirv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/ir"
)

// argument is a value with the type that it has in OpenCL C.
type argument struct {
	builtin.Type
	v *ir.Value
}

func numberType(t ir.Type, signed bool) builtin.Type {
	return builtin.Type{Kind: kindOf(t, signed), Lanes: uint8(t.Lanes())}
}

func number(v *ir.Value, signed bool) argument { return argument{numberType(v.Type, signed), v} }

func pointerTo(t builtin.Type, p value) argument {
	t.Space, t.Flags = p.space, builtin.Pointer
	return argument{t, p.Value}
}

// argument gives v to a function that takes integers, or pointers to them, as signed or not.
func (f *function) argument(v value, signed bool) argument {
	switch v.t.kind {
	case integer, float, boolean:
		if signed {
			return number(f.signed(v), true)
		}
		return number(v.Value, false)
	case pointer:
		if t := f.typ(v.t.pointee); t.kind == integer || t.kind == float {
			return pointerTo(numberType(t.ir, signed), v)
		}
		return pointerTo(builtin.Type{Lanes: 1}, v)
	case image:
		return argument{v.t.image, v.Value}
	case event:
		return argument{builtin.Type{Kind: builtin.Event, Lanes: 1}, v.Value}
	}
	panic(malformed("an operand is %v", v.t.kind))
}

// find gives the built-in that takes those arguments, whatever its pointers' qualifiers, or nil.
func (l *linker) find(name string, args []argument) *builtin.Overload {
	all, ok := l.overloads[name]
	if !ok {
		all = builtin.Overloads(name)
		l.overloads[name] = all
	}
	takes := func(p builtin.Type, a argument) bool {
		if p.Flags &^= builtin.Const | builtin.Volatile | builtin.Atomic; p.Kind >= builtin.Event {
			p.Lanes = a.Lanes
		}
		return p == a.Type
	}
	for i := range all {
		if slices.EqualFunc(all[i].Params, args, takes) {
			return &all[i]
		}
	}
	return nil
}

// call calls a built-in function of OpenCL C. It gives nil for one without a result.
func (f *function) call(name string, args ...argument) *ir.Value {
	o := f.find(name, args)
	if o == nil {
		names := make([]string, len(args))
		for i, a := range args {
			names[i] = a.String()
		}
		panic(lacking("the function %s(%s)", name, strings.Join(names, ", ")))
	}
	return f.invoke(o, args)
}

func (f *function) invoke(o *builtin.Overload, args []argument) *ir.Value {
	values := make([]*ir.Value, len(args))
	for i, a := range args {
		values[i] = a.v
	}
	if o.IsIntrinsic() {
		return o.Emit(&f.Builder, values)
	}
	if f.builtins[o] == nil {
		m := f.library.Lower(o)
		for _, fn := range m.Funcs {
			f.record(fn)
			f.spend(fn.NumValues())
		}
		f.builtins[o] = m.Funcs[0]
	}
	return f.emitCall(f.builtins[o], values)
}

// extended lowers an instruction of OpenCL.std, whose operands start at the third.
func (f *function) extended(name string) {
	require(name != "", "OpenCL.std has no such instruction")
	operands := f.in.Args[2:]
	switch name {
	case "prefetch":
		return
	case "printf":
		f.printf(operands)
		return
	case "fclamp":
		name = "clamp"
	case "fmax_common", "fmin_common":
		name = name[1:4]
	}
	if strings.HasPrefix(name, "vload") || strings.HasPrefix(name, "vstore") {
		f.vectorAccess(name, operands)
		return
	}
	name, unsigned := strings.CutPrefix(strings.TrimPrefix(name, "s_"), "u_")
	var args []argument
	for i, id := range operands {
		v := f.value(id)
		switch name {
		case "abs", "min", "max", "clamp": // which are the same in a wider type
		case "popcount":
			unsigned = true
		default:
			whole(v)
		}
		isBits := name == "nan" || name == "upsample" && i == 1 || strings.HasPrefix(name, "shuffle") && i == len(operands)-1
		args = append(args, f.argument(v, !unsigned && !isBits))
	}
	f.give(f.call(name, args...))
}

// vectorAccess lowers the vload and vstore families, which spell their lanes and their rounding in their names.
func (f *function) vectorAccess(name string, operands []uint32) {
	name, rounds := strings.CutSuffix(name, "_r")
	name, _ = strings.CutSuffix(name, "n")
	var args []argument
	data, loads := f.t, strings.HasPrefix(name, "vload")
	if !loads {
		v := f.value(word(operands, 0))
		data, args = v.t, append(args, f.argument(v, true))
	}
	require(data.kind == integer || data.kind == float, "it moves what is not a number")
	stored := numberType(data.ir.Elem(), true)
	if strings.Contains(name, "half") {
		stored.Kind = builtin.Half
	}
	at := 2 + len(args)
	args = append(args, number(f.scalarArg(at, ir.I64), false), pointerTo(stored, f.arg(at+1, pointer)))
	if data.ir.IsVector() {
		name += strconv.Itoa(data.ir.Lanes())
	}
	if rounds {
		name += roundingSuffix(word(operands, 3))
	}
	if v := f.call(name, args...); loads {
		f.give(v)
	}
}

func (f *function) printf(operands []uint32) {
	args, types := make([]argument, len(operands)), make([]builtin.Type, len(operands))
	format := constantText(f.arg(2, pointer).Value)
	for i, id := range operands {
		v := f.value(id)
		require(boolean <= v.t.kind && v.t.kind <= pointer, "it prints what is neither a number nor a pointer")
		if v.t.kind == boolean {
			v = value{Value: f.zeroExtend(v.Type.Of(ir.I32), v.Value), t: scalar(integer, ir.I32)}
		}
		args[i] = f.argument(v, true)
		types[i] = args[i].Type
	}
	o, _ := builtin.Printf(format, types)
	f.giveInteger(f.invoke(&o, args), f.Resize)
}

// constantText is the string that p points at, if that is known, or else empty.
func constantText(p *ir.Value) string {
	for p.Op == ir.ToGeneric {
		p = p.Args[0]
	}
	base, offset := analysis.SplitOffset(p)
	g, ok := base.Aux.(*ir.Variable)
	if !ok || offset < 0 || int(offset) >= len(g.Data) {
		return ""
	}
	text, _, _ := bytes.Cut(g.Data[offset:], []byte{0})
	return string(text)
}
