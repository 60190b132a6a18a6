package codegen_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/ir"
)

var (
	programs   = flag.Int("programs", 32, "how many random programs to run for each target and width")
	statements = flag.Int("statements", 16, "the most statements in a row in a random program")
	firstSeed  = flag.Int("seed", 0, "of the first random program")
)

// generator writes programs that keep many variables alive across branches, loops and calls.
type generator struct {
	*program
	r      *rand.Rand
	lanes  int
	vars   map[ir.Type][]ir.Var
	all    []ir.Var
	making map[ir.Type][]signature
	types  []ir.Type
	calls  int // that may still nest
}

func newGenerator(seed, lanes int) *generator {
	g := &generator{program: newProgram(), r: rand.New(rand.NewPCG(uint64(seed), 5)), lanes: lanes, calls: 2}
	g.making = map[ir.Type][]signature{}
	for _, s := range signatures() {
		g.making[s.to] = append(g.making[s.to], s)
	}
	for range 1 + g.r.IntN(6) {
		g.types = append(g.types, pickOne(g.r, elements).Vec(pickOne(g.r, []int{1, lanes, lanes})))
	}
	return g
}

func pickOne[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (g *generator) declare(x *ir.Value) {
	v := g.NewVar(x.Type)
	g.Set(v, x)
	g.vars[x.Type], g.all = append(g.vars[x.Type], v), append(g.all, v)
}

func (g *generator) body(statements int) {
	for range 1 + g.r.IntN(statements*statements/3+1)%100 {
		g.declare(g.expr(pickOne(g.r, g.types), 0))
	}
	g.statements(statements, 3)
}

// pointer is at most 128 bytes past base.
func (g *generator) pointer(base *ir.Value) *ir.Value {
	if g.r.IntN(3) == 0 {
		index := g.BinaryInt(ir.Add, g.BinaryInt(ir.And, g.expr(ir.I64, 0), 3), int64(g.r.IntN(4)))
		base = g.Emit(ir.PtrAdd, ir.Ptr, base, g.BinaryInt(ir.Shl, index, int64(g.r.IntN(4))))
	}
	return g.Offset(base, int64(g.r.IntN(9)*8))
}

func (g *generator) mask() *ir.Value {
	if g.r.IntN(4) == 0 {
		return g.Int(ir.I1.Vec(g.lanes), 1)
	}
	return g.expr(ir.I1.Vec(g.lanes), 1)
}

// indices reach at most 256 bytes.
func (g *generator) indices() (index *ir.Value, scale int) {
	t, steps := pickOne(g.r, integers[2:]).Vec(g.lanes), make([]uint64, g.lanes)
	for i := range steps {
		steps[i] = g.r.Uint64N(32)
	}
	return pickOne(g.r, []*ir.Value{g.ConstVec(t, steps), g.BinaryInt(ir.And, g.expr(t, 0), 31)}), 1 << g.r.IntN(4)
}

func (g *generator) leaf(t ir.Type) *ir.Value {
	switch choice := g.r.IntN(10); {
	case choice < 7 && len(g.vars[t]) > 0:
		return g.Get(pickOne(g.r, g.vars[t]))
	case choice == 9 && t.IsInt() && g.r.IntN(2) == 0:
		return g.read(t, g.pointer(g.out))
	case choice == 7:
		return randomConst(g.r, g.Func, t)
	case choice == 8 && t.IsVector():
		return g.Emit(ir.Splat, t, g.leaf(t.Elem()))
	}
	return g.read(t, g.pointer(g.in))
}

func (g *generator) expr(t ir.Type, depth int) *ir.Value {
	if depth == 0 {
		return g.leaf(t)
	}
	sub := func(t ir.Type) *ir.Value { return g.expr(t, g.r.IntN(depth)) }
	vec, isMask := t.Vec(g.lanes), t.Elem() == ir.I1
	switch choice := g.r.IntN(24); {
	case choice < 4:
		return g.Select(sub(pickOne(g.r, []ir.Type{ir.I1, t.Of(ir.I1), t.Of(ir.I1)})), sub(t), sub(t))
	case choice < 7 && t.IsInt():
		return g.Binary(ir.And+ir.Op(g.r.IntN(3)), g.expr(t, depth-1), sub(t))
	case choice == 7 && t.IsInt() && !isMask:
		sum := sub(t)
		for range 1 + g.r.IntN(4) {
			sum = g.Binary(ir.Add, sum, sub(t))
		}
		return sum
	case choice < 9 && t.IsInt():
		return g.Not(sub(t))
	case choice < 9 && t.Elem() != ir.F16:
		return g.Emit(ir.Fma, t, sub(t), g.Emit(ir.FNeg, t, sub(t)), sub(t))
	case g.lanes == 1:
	case choice < 13 && t == ir.I1:
		return g.Emit(ir.Any+ir.Op(g.r.IntN(2)), t, sub(vec))
	case choice == 9 && t == ir.I32:
		return g.Emit(ir.MaskBits, t, g.mask())
	case choice == 10 && t != vec:
		return g.EmitImm(ir.Extract, t, g.r.Uint64N(uint64(g.lanes)), sub(vec))
	case t != vec || isMask:
	case choice == 14:
		return g.Emit(ir.Splat, t, g.EmitImm(ir.Extract, t.Elem(), g.r.Uint64N(2), sub(t)))
	case choice == 10:
		return g.shuffle(sub(t), sub(t), g.r.Perm(2 * g.lanes)[:g.lanes])
	case choice == 11:
		mask := g.mask()
		index, scale := g.indices()
		return g.Select(mask, g.access(ir.Gather, t, scale, g.pointer(g.in), index, mask), sub(t))
	case choice == 12:
		mask := g.mask()
		return g.Select(mask, g.access(ir.Load, t, 0, g.pointer(g.in), mask), pickOne(g.r, []*ir.Value{sub(t), g.Int(t, 0)}))
	case choice == 13 && t.IsInt():
		counts, kinds := make([]uint64, g.lanes), 1+g.r.IntN(2)*g.lanes
		for i := range counts {
			if counts[i] = 8 * g.r.Uint64N(8); i >= kinds {
				counts[i] = counts[0]
			}
		}
		return g.BinaryInt(ir.And, g.Binary(ir.ShrU, sub(t), g.ConstVec(t, counts)), 1<<(8<<g.r.IntN(2))-1)
	case choice == 15 && t.IsInt() && t.Bits() > 16:
		mask := g.mask()
		narrow := g.access(ir.Load, t.Of(pickOne(g.r, integers[:2])), 0, g.pointer(g.in), mask)
		return g.Select(mask, g.Emit(ir.SExt+ir.Op(g.r.IntN(2)), t, narrow), sub(t))
	}
	s := pickOne(g.r, g.making[t.Elem()])
	args := make([]*ir.Value, s.args)
	for i := range args {
		args[i] = sub(t.Of(s.from))
	}
	return g.apply(s, args...)
}

func (g *generator) statements(count, depth int) {
	for range 1 + g.r.IntN(count) {
		x, y := pickOne(g.r, g.all), pickOne(g.r, g.all)
		switch choice := g.r.IntN(24); {
		case choice < 2 && depth > 0:
			g.branch(count/2+1, depth-1)
		case choice < 4 && depth > 0:
			g.loop(count/2+1, depth-1)
		case choice == 4 && g.calls > 0:
			g.call()
		case choice < 7 && x.Type.Elem() != ir.I1:
			g.store(g.definite(g.expr(x.Type, 1)))
		case choice < 10 && x.Type == y.Type:
			old := g.Get(x)
			g.Set(x, g.Get(y))
			g.Set(y, old)
		case choice < 14:
			s, old := pickOne(g.r, g.making[x.Type.Elem()]), g.Get(x)
			if s.from == s.to {
				args := []*ir.Value{g.leaf(x.Type), g.leaf(x.Type), g.leaf(x.Type)}[:s.args]
				args[g.r.IntN(s.args)] = old
				g.Set(x, g.Select(g.expr(x.Type.Of(ir.I1), 1), g.apply(s, args...), old))
			}
		default:
			g.Set(x, g.expr(x.Type, g.r.IntN(4)))
		}
	}
}

// scratchBytes of the output are for stores to anywhere.
const scratchBytes = 512

func (g *generator) store(x *ir.Value) {
	switch to := g.pointer(g.out); {
	case !x.Type.IsVector():
		if x.Type.IsInt() && g.r.IntN(2) == 0 {
			x = g.Binary(pickOne(g.r, []ir.Op{ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor}), g.Load(x.Type, ir.Global, to), x)
		}
		g.Store(ir.Global, to, x)
	case g.r.IntN(2) == 0:
		g.access(ir.Store, ir.Void, 0, to, x, g.mask())
	default:
		index, scale := g.indices()
		g.access(ir.Scatter, ir.Void, scale, to, index, x, g.mask())
	}
}

func (g *generator) branch(count, depth int) {
	arms, join := []*ir.Block{g.NewBlock(), g.NewBlock()}, g.NewBlock()
	arms[0].Cold = g.r.IntN(3) == 0
	if g.r.IntN(2) == 0 {
		arms[1] = join
	}
	cond := g.expr(ir.I1, 2)
	g.Block.BranchTo(cond, arms[0], arms[1])
	for _, arm := range arms {
		if g.Block = arm; arm != join {
			g.statements(count, depth)
			g.Block.JumpTo(join)
		}
	}
	g.Block = join
}

// loop has its test at the top, and may have a second way out and a second way back.
func (g *generator) loop(count, depth int) {
	counter, header, exit := g.NewVar(ir.I32), g.NewBlock(), g.NewBlock()
	g.Set(counter, g.Int(ir.I32, 0))
	g.Block.JumpTo(header)
	g.Block = header
	g.Set(counter, g.BinaryInt(ir.Add, g.Get(counter), 1))
	unless := func(cond *ir.Value, to *ir.Block) {
		next := g.NewBlock()
		g.Block.BranchTo(cond, next, to)
		g.Block = next
		g.statements(count, depth)
	}
	unless(g.BinaryInt(ir.LeS, g.Get(counter), 3), exit)
	if g.r.IntN(2) == 0 {
		unless(g.expr(ir.I1, 1), pickOne(g.r, []*ir.Block{header, exit}))
	}
	g.Block.JumpTo(header)
	g.Block = exit
}

func (g *generator) call() {
	f := ir.NewFunc(fmt.Sprint("f", len(g.module.Funcs)))
	g.module.Funcs = append(g.module.Funcs, f)
	callee := &generator{r: g.r, lanes: g.lanes, making: g.making, types: g.types, calls: g.calls - 1, vars: map[ir.Type][]ir.Var{}}
	callee.program = &program{Builder: ir.NewBuilder(f.Entry()), module: g.module, in: f.AddParam("in", ir.Ptr), out: f.AddParam("out", ir.Ptr)}
	args := []*ir.Value{g.in, g.out}
	for i := range g.r.IntN(5) {
		args = append(args, g.leaf(pickOne(g.r, g.types)))
		callee.declare(f.AddParam(fmt.Sprint("p", i), args[len(args)-1].Type))
	}
	callee.body(1 + g.r.IntN(20))
	var results []*ir.Value
	var into []ir.Var
	for range g.r.IntN(4) {
		x := pickOne(g.r, g.all)
		into, results, f.Results = append(into, x), append(results, callee.expr(x.Type, 1)), append(f.Results, x.Type)
	}
	callee.Block.ReturnWith(results...)
	f.BuildSSA()
	call := g.Emit(ir.Call, ir.Void, args...)
	call.Aux = f
	values := make([]*ir.Value, len(into))
	for i, x := range into {
		values[i] = g.EmitImm(ir.Result, x.Type, uint64(i), call)
	}
	for i, x := range into {
		g.Set(x, values[i])
	}
}

func randomProgram(seed, lanes, statements int) *generator {
	g := newGenerator(seed, lanes)
	g.vars, g.written = map[ir.Type][]ir.Var{}, scratchBytes
	g.body(statements)
	for _, x := range g.all {
		g.write(g.Get(x))
	}
	return g
}

func TestRandomPrograms(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
			g := randomProgram(seed, lanes, 1+seed%*statements)
			g.compare(t, target, fmt.Sprint("seed ", seed), fill(g.r, pickOne(g.r, g.types), inputBytes), fill(g.r, ir.I8, inputBytes))
		}
	})
}

// TestInstructionSets decodes what each target writes, whether or not it runs here. A CPU with
// AVX-512 would not notice one of its instructions in code for AVX2.
func TestInstructionSets(t *testing.T) {
	for _, target := range codegen.Targets() {
		for seed := range *programs {
			g := randomProgram(seed, max(4, target.Lanes>>(seed%2)), 12)
			g.Block.ReturnWith()
			g.BuildSSA()
			object, err := codegen.Compile(target, g.module, codegen.Options{Check: true})
			if err != nil {
				t.Fatal(err)
			}
			checkInstructions(t, object)
		}
	}
}
