package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// The functions of the standard library that a device has instructions or built-ins for. Any other is
// translated from its source, like the user's own.

// exactMath gives the same bits as Go. Of float32s, all but sqrt give a float32 too.
var exactMath = map[string]string{
	"Abs": "fabs", "Ceil": "ceil", "Copysign": "copysign", "Floor": "floor", "Round": "round", "RoundToEven": "rint",
	"Trunc": "trunc", "Sqrt": "sqrt", "Mod": "fmod",
}

// approximateMath is within the error that OpenCL allows.
var approximateMath = strings.Fields("Acos Acosh Asin Asinh Atan Atan2 Atanh Cbrt Cos Cosh Erf Erfc Exp Exp2 Expm1 Hypot Log Log10 Log1p Log2 Pow Sin Sinh Tan Tanh")

var otherMath = map[string]string{
	"FMA": "fma(%s, %s, %s)", "Min": "go_Min(%s, %s)", "Max": "go_Max(%s, %s)", "IsNaN": "isnan(%s)",
	"Float32bits": "as_uint(%s)", "Float32frombits": "as_float(%s)", "Float64bits": "as_ulong(%s)", "Float64frombits": "as_double(%s)",
}

func (t *translator) intrinsic(f *types.Func, args []value) ([]value, bool) {
	if f.Signature().Recv() != nil {
		return nil, false
	}
	switch f.Pkg().Path() {
	case "math":
		return t.math(f, args)
	case "math/bits":
		return t.bitCount(f.Name(), args)
	case "sync/atomic":
		return t.atomic(f.Name(), args)
	case kernelPackage:
		t.refuse("%s.%s can only be ranged over", f.Pkg().Name(), f.Name())
	}
	return nil, false
}

func (t *translator) math(f *types.Func, args []value) ([]value, bool) {
	name := f.Name()
	if format, ok := otherMath[name]; ok {
		var operands []any
		for _, arg := range args {
			operands = append(operands, arg.c)
		}
		return []value{t.compute(t.shapeOf(f.Signature().Results().At(0).Type()), format, operands...)}, true
	}
	if builtin, ok := exactMath[name]; ok {
		v := t.mathCall(builtin, args)
		v.exactly = v.single != "" && name != "Sqrt"
		return []value{v}, true
	}
	if name == "Sincos" {
		return []value{t.approximate("sin", args), t.approximate("cos", args)}, true
	}
	if slices.Contains(approximateMath, name) {
		return []value{t.approximate(strings.ToLower(name), args)}, true
	}
	return nil, false
}

func (t *translator) approximate(builtin string, args []value) value {
	const guessedTrips = 32
	if t.MathCalls++; t.loop != nil {
		t.MathCalls += guessedTrips
	}
	return t.mathCall(builtin, args)
}

// mathCall also offers the call in float, for float32(math.F(float64(x))).
func (t *translator) mathCall(builtin string, args []value) value {
	var wide, narrow []string
	for _, arg := range args {
		if wide = append(wide, arg.c); arg.exactly {
			narrow = append(narrow, arg.single)
		}
	}
	v := t.compute(float64Shape, "%s(%s)", builtin, strings.Join(wide, ", "))
	if len(narrow) == len(args) {
		v.single = t.compute(float32Shape, "%s(%s)", builtin, strings.Join(narrow, ", ")).c
	}
	return v
}

func (t *translator) bitCount(name string, args []value) ([]value, bool) {
	x := args[0]
	s := x.shape
	count := func(format string) ([]value, bool) {
		v := t.compute(intShape, format, x.c, s.bits(), s.scalarName())
		return []value{v.as(t.fresh(atom{hi: s.bits(), varies: x.form.varies()}))}, true
	}
	switch strings.TrimRight(name, "0123456789") {
	case "OnesCount":
		return count("popcount((%[3]s)%[1]s)")
	case "LeadingZeros":
		return count("clz((%[3]s)%[1]s)")
	case "Len":
		return count("%[2]d - clz((%[3]s)%[1]s)")
	case "TrailingZeros": // OpenCL C 1.2 has no ctz
		return count("%[2]d - clz((%[3]s)(~%[1]s & (%[1]s - 1)))")
	case "RotateLeft":
		return []value{t.compute(s, "rotate((%s)%s, (%[1]s)%[3]s)", s.scalarName(), x.c, args[1].c)}, true
	case "Mul":
		return []value{t.compute(s, "mul_hi(%s, %s)", x.c, args[1].c), t.compute(s, "%s * %s", x.c, args[1].c)}, true
	}
	return nil, false
}

var atomicName = regexp.MustCompile(`^(Add|And|Or|Swap|CompareAndSwap|Load|Store)(Int32|Int64|Uint32|Uint64|Uintptr)$`)

// atomic does an operation of sync/atomic. OpenCL C 1.2 has no atomic load or store, so they update too.
func (t *translator) atomic(name string, args []value) ([]value, bool) {
	match := atomicName.FindStringSubmatch(name)
	if match == nil {
		return nil, false
	}
	op, p := match[1], t.deref(args[0])
	s, operand := p.shape, args[len(args)-1].c
	if op == "Load" {
		operand = t.zero(s).c
	}
	builtin, update, operands := "xchg", operand, operand
	switch op {
	case "Add":
		builtin, update = "add", fmt.Sprintf("(%s)%s + %s", s.unsignedName(), p.c, operand)
	case "And":
		builtin, update = "and", p.c+" & "+operand
	case "Or", "Load":
		builtin, update = "or", p.c+" | "+operand
	case "CompareAndSwap":
		builtin, update, operands = "cmpxchg", fmt.Sprintf("%s == %s ? %s : %[1]s", p.c, args[1].c, operand), args[1].c+", "+operand
	}
	prefix := map[int64]string{4: "atomic_", 8: "atom_"}[s.size]
	shared := fmt.Sprintf("%s%s(%s, %s)", prefix, builtin, args[0].c, operands)
	t.note(access{at: p.at, writes: op != "Load", atomic: true, discarded: op == "Store" || t.discards})
	old := t.update(p, shared, update)
	switch op {
	case "Store":
		return nil, true
	case "Add":
		return []value{t.compute(s, "(%s)%s + %s", s.unsignedName(), old.c, operand)}, true
	case "CompareAndSwap":
		return []value{t.compute(boolShape, "%s == %s", old.c, args[1].c)}, true
	}
	return []value{old}, true
}

// discardsAtomic reports whether a call that stands as a statement is an atomic update and no more.
func (t *translator) discardsAtomic(e ast.Expr) bool {
	calls, atomics := 0, 0
	ast.Inspect(e, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && !t.info().Types[call.Fun].IsType() {
			if f := t.callee(call); f != nil && f.Pkg().Path() == "sync/atomic" && call == e {
				atomics++
			}
			calls++
		}
		return true
	})
	return calls == 1 && atomics == 1
}

// callee returns the function or method that a call names, or nil.
func (t *translator) callee(call *ast.CallExpr) *types.Func {
	fun := ast.Unparen(call.Fun)
	if selector, ok := fun.(*ast.SelectorExpr); ok {
		fun = selector.Sel
	}
	id, _ := fun.(*ast.Ident)
	if f, ok := t.info().Uses[id].(*types.Func); ok && f.Pkg() != nil {
		return f
	}
	return nil
}

// panicWith panics. Only a constant or an integer can be passed on; of anything else the message is its source.
func (t *translator) panicWith(arg ast.Expr) {
	tv, text := t.info().Types[arg], types.ExprString(arg)
	basic, _ := types.Default(tv.Type).(*types.Basic)
	inBits := t.frame.pkg.PkgPath == "math/bits"
	switch pos := t.pos; {
	case tv.Value != nil && tv.Value.Kind() == constant.String:
		t.check(never, "1", "panic: "+constant.StringVal(tv.Value))
	case basic != nil && basic.Info()&types.IsInteger != 0:
		v := t.eval(arg)
		t.pos = pos
		t.check(never, "1", "panic: $1", v)
	case inBits && text == "divideError":
		t.check(never, "1", "integer divide by zero")
	case inBits && text == "overflowError":
		t.check(never, "1", "integer overflow")
	default:
		t.check(never, "1", "panic: "+text)
	}
}
