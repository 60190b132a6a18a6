package spirv

import (
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// value is what an id stands for in a function. For an aggregate, the IR value is its address.
type value struct {
	*ir.Value
	t       *typ
	space   ir.Space  // that a pointer points into, or that an aggregate is in
	sampler *ir.Value // of a sampled image
}

// body is what linking needs to know of a function.
type body struct {
	callees      []*ir.Func
	variables    []*ir.Variable
	privateBytes int
}

// function is the state of one function's lowering. A function takes an aggregate as a pointer to
// private memory, and returns one through a pointer that is its first parameter.
type function struct {
	ir.Builder
	*unit
	first    int     // the index of its OpFunction
	values   []value // by instruction, from that
	blocks   map[uint32]*block
	block    *block   // at hand
	work     []*block // reached, and not yet lowered
	inputs   map[uint32]*ir.Value
	returns  *typ
	returned value // where an aggregate goes

	in     *spv.Instruction // at hand
	t      *typ             // of its result, or nil
	result value
}

func (u *unit) newFunction(fn *ir.Func) *function {
	return &function{Builder: ir.Builder{Func: fn, Block: fn.Entry(), At: u.pos()}, unit: u}
}

func (u *unit) pos() source.Pos { return u.base + source.Pos(u.at) + 1 }

func (u *unit) signatureOf(id uint32) *typ {
	in := u.definition(id)
	require(in.Op == spv.OpFunction, "an operand must be a function")
	t := u.typ(in.Args[1])
	require(t.kind == signature && t.elem.matches(u.typ(in.Type)), "a function has the wrong type")
	return t
}

// passed is the IR type of a parameter.
func (t *typ) passed() ir.Type {
	if t.isAggregate() {
		return ir.Ptr
	}
	return t.ir
}

// callee gives the function that id stands for, whose body may come later.
func (u *unit) callee(id uint32) *ir.Func {
	if fn := u.funcs[id]; fn != nil {
		return fn
	}
	t := u.signatureOf(id)
	s, missing := u.resolve(id)
	if s != (symbol{u, id}) {
		other := s.signatureOf(s.id)
		same := t.elem.matches(other.elem) && len(t.members) == len(other.members)
		for i := 0; same && i < len(t.members); i++ {
			same = t.members[i].matches(other.members[i])
		}
		if !same {
			panic(refused("%q is imported with another type than it is defined with", u.nameOf(id)))
		}
		u.funcs[id] = s.callee(s.id)
		return u.funcs[id]
	}
	fn := ir.NewFunc(u.nameOf(id))
	if t.elem.isAggregate() {
		fn.AddParam("result", ir.Ptr)
	} else if t.elem.kind != void {
		fn.Results = []ir.Type{t.elem.ir}
	}
	u.spend(len(t.members))
	for _, p := range t.members {
		fn.AddParam("", p.passed())
	}
	if u.funcs[id] = fn; missing != "" {
		u.missing[fn] = missing
	}
	return fn
}

// parameters lists the ids of a function's parameters.
func (u *unit) parameters(id uint32) (ids []uint32) {
	t := u.signatureOf(id)
	for _, in := range u.Instructions[u.Definition(id)+1:] {
		if in.Op == spv.OpLabel || in.Op == spv.OpFunctionEnd {
			break
		}
		if u.spend(1); in.Op == spv.OpFunctionParameter {
			require(len(ids) < len(t.members) && t.members[len(ids)].matches(u.typ(in.Type)), "a function's parameters do not fit its type")
			ids = append(ids, in.Result)
		}
	}
	require(len(ids) == len(t.members), "a function has too few parameters")
	return ids
}

func (u *unit) isByValue(parameter uint32, t *typ) bool {
	return t.kind == pointer && u.decorated(parameter, spv.DecorationFuncParamAttr, spv.FunctionParameterAttributeByVal)
}

// lowerFunction lowers the function that starts at the instruction at hand.
func (u *unit) lowerFunction(head *spv.Instruction) {
	t := u.signatureOf(head.Result)
	f := u.newFunction(u.callee(head.Result))
	f.first, f.returns, f.Pos = u.at, t.elem, f.At
	// DontInline is not heeded: without optimisation, clang puts it on every function.
	if head.Args[0]&spv.FunctionControlInline != 0 {
		f.Inlining = ir.InlineAlways
	}
	start := f.findBlocks()
	params := f.Params
	if t.elem.isAggregate() {
		f.returned, params = value{Value: params[0].Value, t: t.elem}, params[1:]
	}
	for i, id := range u.parameters(head.Result) {
		v := value{Value: params[i].Value, t: t.members[i], space: t.members[i].space}
		if params[i].Name = u.names[id]; u.isByValue(id, v.t) && v.space == ir.Private {
			v.Value = f.own(f.pointedAt(v)).Value
		}
		f.values[u.Definition(id)-f.first] = v
	}
	f.reach(start)
	for i := 0; i < len(f.work); i++ {
		f.lowerBlock(f.work[i])
	}
	f.Entry().JumpTo(start.Block) // only now, since variables join the entry as they are met
	u.at = f.first
	f.finish()
}

func (f *function) verify() {
	if err := f.Verify(); err != nil {
		panic(malformed("its operands do not fit their definitions: %s", source.Printable(err.Error())))
	}
}

func (f *function) finish() {
	f.verify()
	f.BuildSSA()
	f.record(f.Func)
}

// record notes what a finished function refers to.
func (l *linker) record(fn *ir.Func) {
	b := &body{}
	note := func(args []*ir.Value) {
		for _, a := range args {
			if a.Op == ir.Addr {
				b.variables = append(b.variables, a.Aux.(*ir.Variable))
			}
		}
	}
	for _, block := range fn.Blocks {
		note(block.Args)
	}
	for v := range fn.Values {
		switch note(v.Args); v.Op {
		case ir.Call:
			b.callees = append(b.callees, v.Aux.(*ir.Func))
		case ir.Alloca:
			b.privateBytes += int(v.Imm)
		}
	}
	l.bodies[fn] = b
}

// instruction lowers one that is in a block, and reports whether it ends that.
func (f *function) instruction() (ends bool) {
	f.in, f.t, f.result, f.At = &f.Instructions[f.at], nil, value{}, f.pos()
	if f.in.Type != 0 {
		f.t = f.typ(f.in.Type)
	}
	before := f.NumValues()
	switch ends = f.exit(); {
	case ends, f.compute(), f.access(), f.control(), f.synchronise(), f.group(), f.imaging():
	default:
		panic(lacking("it"))
	}
	f.spend(f.NumValues() - before)
	f.values[f.at-f.first] = f.result
	return ends
}

// compute lowers the instructions that depend on their operands alone.
func (f *function) compute() bool {
	return f.t != nil && (f.integerOp() || f.floatOp() || f.conversion() || f.compositeOp() || f.addressOp())
}

// value gives what an id stands for.
func (f *function) value(id uint32) value {
	if i := f.Definition(id) - f.first; 0 <= i && i < len(f.values) {
		if f.values[i].Value == nil {
			panic(malformed("%%%d has no value here", id))
		}
		return f.values[i]
	}
	if f.blocks != nil && f.decorated(id, spv.DecorationBuiltIn) {
		return f.inputAddress(id)
	}
	return f.materialise(f.constant(id))
}

func (f *function) word(i int) uint32 { return word(f.in.Args, i) }

func (f *function) wordsFrom(i int) []uint32 { return f.in.Args[min(i, len(f.in.Args)):] }

// operand is operand i of the instruction at hand.
func (f *function) operand(i int) value { return f.value(f.word(i)) }

// arg is an operand that must be of a kind.
func (f *function) arg(i int, k kind) value {
	v := f.operand(i)
	if v.t.kind != k {
		panic(malformed("%%%d is %v, not %v", f.word(i), v.t.kind, k))
	}
	return v
}

// like is an operand that must have type t.
func (f *function) like(i int, t *typ) value { return f.typed(f.word(i), t) }

func (f *function) typed(id uint32, t *typ) value {
	v := f.value(id)
	if !v.t.matches(t) {
		panic(malformed("%%%d has the wrong type", id))
	}
	return v
}

// scalarArg is an operand that must be one integer. It is cut or extended, with zeros, to type t.
func (f *function) scalarArg(i int, t ir.Type) *ir.Value {
	v := f.arg(i, integer)
	require(!v.Type.IsVector(), "an operand must be a scalar")
	return f.zeroExtend(t, v.Value)
}

// give makes v the result of the instruction at hand.
func (f *function) give(v *ir.Value) {
	require(v != nil && v.Type == f.t.ir, "its result has the wrong type")
	if f.t.isOdd() {
		v = f.Binary(ir.And, v, f.Const(v.Type, ones(f.t.bits)))
	}
	f.result = value{Value: v, t: f.t, space: f.t.space}
}

// giveValue is give for a value of any type.
func (f *function) giveValue(v value) {
	require(v.t.matches(f.t), "its result has the wrong type")
	f.result, f.result.t = v, f.t
}

// control lowers calls, and the instructions that do nothing.
func (f *function) control() bool {
	switch f.in.Op {
	case spv.OpFunctionCall:
		f.functionCall()
	case spv.OpExtInst:
		isStd, imported := f.sets[f.word(0)]
		if require(imported, "its set of instructions is not imported"); isStd {
			f.extended(spv.StdName(f.word(1)))
		}
	case spv.OpPhi:
		f.result = f.readPhi()
	case spv.OpUndef:
		f.result = f.materialise(&constant{t: f.storable(f.in.Type), undefined: true})
	case spv.OpLoopMerge:
		if f.word(2)&spv.LoopControlUnroll != 0 {
			f.block.Unroll = ir.UnrollFully
		}
	case spv.OpNop, spv.OpLine, spv.OpNoLine, spv.OpSelectionMerge, spv.OpLoopControlINTEL, spv.OpLifetimeStart, spv.OpLifetimeStop,
		spv.OpAssumeTrueKHR:
	default:
		return false
	}
	return true
}

func (f *function) functionCall() {
	t := f.signatureOf(f.word(0))
	require(len(f.in.Args)-1 == len(t.members) && t.elem.matches(f.t), "it does not fit the function's type")
	var args []*ir.Value
	if f.t.isAggregate() {
		f.result = f.temporary(f.t)
		args = append(args, f.result.Value)
	}
	for i, want := range t.members {
		v := f.like(1+i, want)
		if want.isAggregate() && v.space != ir.Private {
			v = f.own(v)
		}
		args = append(args, v.Value)
	}
	if v := f.emitCall(f.callee(f.word(0)), args); v != nil {
		f.give(v)
	}
}

// emitCall gives the result, or nil if there is none.
func (f *function) emitCall(callee *ir.Func, args []*ir.Value) *ir.Value {
	call := f.Emit(ir.Call, ir.Void, args...)
	if call.Aux = callee; len(callee.Results) == 0 {
		return nil
	}
	return f.Emit(ir.Result, callee.Results[0], call)
}
