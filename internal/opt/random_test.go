package opt

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
)

var (
	functions = flag.Int("functions", 500, "how many random functions to optimise")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

// TestRandomFunctions runs random passes over random IR, which reaches operations and graphs that
// no source program gives, and checks after each that the results are the same.
func TestRandomFunctions(t *testing.T) {
	var failures []string
	for seed := *firstSeed; seed < *firstSeed+uint64(*functions) && len(failures) < 100; seed++ {
		if err := tryPasses(rand.New(rand.NewPCG(seed, 1))); err != nil {
			failures = append(failures, fmt.Sprintf("seed %d: %v", seed, err))
		}
	}
	if failures != nil {
		t.Errorf("the shortest of %d failures: %s", len(failures), slices.MinFunc(failures, func(a, b string) int { return len(a) - len(b) }))
	}
}

// TestStateMachines also checks what keeps their build time linear: few ways out of loops.
func TestStateMachines(t *testing.T) {
	const states = 120
	for seed := range uint64(15) {
		rng := rand.New(rand.NewPCG(seed, 2))
		target := [...]func(int) int{
			func(int) int { return rng.IntN(states) },
			func(from int) int { return min(max(from+rng.IntN(12)-8, 0), states-1) },
			func(from int) int { return choose(from%2 == 0, max(from-4, 1), states-1) }, // reducible, and deep
		}[seed%3]
		body := func(g *maker) { g.tangle(states, target) }
		if seed%5 == 0 {
			body = func(g *maker) { g.deepNest(states / 4) }
		}
		m := randomModule(rng, body)
		want, err := observe(m)
		if err != nil {
			t.Fatal(err)
		}
		f := m.Funcs[0]
		MakeReducible(f)
		if err := expect(m, want); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		r := reducer{f: f, dom: f.Dominators()}
		if slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return r.sideEdge(b) != nil }) {
			t.Errorf("seed %d: a cycle still has two entries", seed)
		}
		exits := 0
		for _, loop := range f.Loops(r.dom).Loops {
			exits += len(loop.Exiting)
		}
		if exits > 2*maxLevelsLeft*len(f.Blocks) {
			t.Errorf("seed %d: the loops of %d blocks have %d ways out", seed, len(f.Blocks), exits)
		}
	}
}

func tryPasses(rng *rand.Rand) error {
	m := randomModule(rng, func(g *maker) {
		if g.IntN(3) == 0 {
			n := 3 + g.IntN(5)
			g.tangle(n, func(int) int { return g.IntN(n) })
		} else {
			g.statements(3)
		}
	})
	want, err := observe(m)
	for i := 0; i < 8 && err == nil; i++ {
		pass, before := passes[rng.IntN(len(passes))], m.Clone()
		if rng.IntN(3) == 0 {
			pass = passes[0]
		}
		pass.run(m)
		if err = expect(m, want); err != nil {
			err = fmt.Errorf("%s: %w\n%v\nbecame\n%v", pass.name, err, before, m)
		}
	}
	return err
}

func expect(m *ir.Module, want []byte) error {
	got, err := observe(m)
	for i := range got {
		if got[i] != want[i] {
			return fmt.Errorf("byte %d of the results is %d, not %d", i, got[i], want[i])
		}
	}
	return err
}

const bufferBytes = 256

type maker struct {
	*ir.Builder
	*rand.Rand
	lanes   int
	vars    map[ir.Type][]ir.Var
	recent  []*ir.Value // in this block
	buffers []*ir.Value
	spaces  []ir.Space
}

var (
	integers = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I32, ir.I32, ir.I64, ir.I64}
	numbers  = append([]ir.Type{ir.F32, ir.F64}, integers...)
)

func oneOf[T any](g *maker, items ...T) T { return items[g.IntN(len(items))] }

func (g *maker) op(first, last ir.Op) ir.Op { return first + ir.Op(g.IntN(int(last-first)+1)) }

func randomModule(rng *rand.Rand, body func(*maker)) *ir.Module {
	f := ir.NewFunc("random")
	g := &maker{Builder: ir.NewBuilder(f.Entry()), Rand: rng, vars: map[ir.Type][]ir.Var{}, spaces: []ir.Space{ir.Global, ir.Global, ir.Private}}
	g.lanes = oneOf(g, 1, 1, 1, 1, 2, 4)
	g.buffers = []*ir.Value{f.AddParam("in", ir.Ptr), f.AddParam("out", ir.Ptr), g.EmitImm(ir.Alloca, ir.Ptr, bufferBytes)}
	f.Params[0].Space, f.Params[1].NoAlias, g.buffers[2].Align = ir.Global, true, 16
	g.bulk(g.buffers[2], 2, g.buffers[0], 0, bufferBytes)
	var all []ir.Var
	for i, t := range numbers {
		x := f.NewVar(t.Vec(g.lanes))
		g.vars[x.Type], all = append(g.vars[x.Type], x), append(all, x)
		g.Set(x, g.Load(x.Type, ir.Global, g.Offset(g.buffers[0], int64(8*i))))
	}
	body(g)
	for i, x := range all {
		g.Store(ir.Global, g.Offset(g.buffers[1], int64(bufferBytes+32*i)), g.definite(g.Get(x)))
	}
	g.Block.ReturnWith()
	f.BuildSSA()
	return &ir.Module{Funcs: []*ir.Func{f}}
}

func (g *maker) enter(b *ir.Block) { g.Block, g.recent = b, nil }

// tangle makes n blocks, each of which goes on to the next or jumps to its target. A count ends every cycle.
func (g *maker) tangle(n int, target func(from int) int) {
	blocks, fuel := make([]*ir.Block, n), g.NewVar(ir.I32)
	for i := range blocks {
		blocks[i] = g.NewBlock()
	}
	g.Set(fuel, g.Func.Int(ir.I32, int64(n)))
	g.Block.BranchTo(g.value(ir.I1, 2), blocks[0], blocks[1])
	for i, b := range blocks[:len(blocks)-1] {
		g.enter(b)
		g.statements(1)
		cond, j := g.value(ir.I1, 2), target(i)
		if j <= i {
			g.Set(fuel, g.BinaryInt(ir.Sub, g.Get(fuel), 1))
			cond = g.Binary(ir.And, cond, g.Binary(ir.LtS, g.Func.Int(ir.I32, 0), g.Get(fuel)))
		}
		if j == i+1 {
			g.Block.JumpTo(blocks[j])
		} else {
			g.Block.BranchTo(cond, blocks[j], blocks[i+1])
		}
	}
	g.enter(blocks[len(blocks)-1])
}

// deepNest makes loops within loops, each with a counter that the inner ones leave alone, and a way out
// of them all that is not taken.
func (g *maker) deepNest(levels int) {
	end := g.NewBlock()
	var nest func(level int)
	nest = func(level int) {
		counter, header, body, after := g.NewVar(ir.I32), g.NewBlock(), g.NewBlock(), g.NewBlock()
		first := int64(10 * level)
		g.Set(counter, g.Func.Int(ir.I32, first))
		g.Block.JumpTo(header)
		g.enter(header)
		g.Block.BranchTo(g.BinaryInt(ir.LtS, g.Get(counter), 0), end, body)
		if g.enter(body); level < levels {
			nest(level + 1)
		}
		g.Store(ir.Global, g.Offset(g.buffers[1], int64(4*level)), g.Get(counter))
		g.Set(counter, g.BinaryInt(ir.Add, g.Get(counter), 1))
		g.Block.BranchTo(g.BinaryInt(ir.Eq, g.Get(counter), first+int64(truth(level%8 == 0))), header, after)
		g.enter(after)
	}
	nest(0)
	g.Block.JumpTo(end)
	g.enter(end)
}

func (g *maker) statements(depth int) {
	for range g.IntN(4) + int(truth(depth == 3)) {
		t := oneOf(g, numbers...).Vec(g.lanes)
		switch k := g.IntN(11); {
		case k < 2 && depth > 0:
			g.branch(depth)
		case k == 2 && depth > 0:
			g.loop(depth)
		case k == 3 || k == 4:
			p, space := g.address(t)
			x, mask := g.definite(g.value(t, 2)), g.value(t.Of(ir.I1), 1)
			if v := g.Store(space, p, x); t.IsVector() && g.IntN(4) == 0 {
				v.Args = append(v.Args, mask)
			}
		case k == 6 && g.IntN(2) == 0:
			g.bytes()
		case k == 5 && g.IntN(2) == 0:
			to, from := g.IntN(3), g.IntN(3)
			g.bulk(g.Offset(g.buffers[to], int64(g.IntN(24))), to, g.Offset(g.buffers[from], int64(128+g.IntN(8))), from, 1+g.IntN(60))
		default:
			g.Set(oneOf(g, g.vars[t]...), g.value(t, 1+g.IntN(4)))
		}
	}
}

// bytes makes narrow accesses close to each other.
func (g *maker) bytes() {
	x := g.value(ir.I8, 0)
	for range 8 {
		t, p := oneOf(g, ir.I8, ir.I8, ir.I16), g.Offset(g.buffers[g.IntN(2)], int64(g.IntN(5)))
		if x = resize(g.Builder, ir.SExt, t, x); g.IntN(2) == 0 {
			g.Store(ir.Global, p, x)
		} else {
			x = g.Binary(ir.Add, x, g.Load(t, ir.Global, p))
		}
	}
}

func (g *maker) bulk(p *ir.Value, to int, q *ir.Value, from, size int) {
	v := g.EmitImm(ir.MemCopy, ir.Void, uint64(size), p, q)
	v.Space, v.Align, v.Aux = g.spaces[to], oneOf[uint16](g, 1, 4), g.spaces[from]
	if g.IntN(4) == 0 {
		v.Op, v.Args, v.Aux = ir.MemZero, v.Args[:1], nil
	}
}

func (g *maker) branch(depth int) {
	arms, join, flag := []*ir.Block{g.NewBlock(), g.NewBlock()}, g.NewBlock(), g.NewVar(ir.I1)
	cond, known := g.value(ir.I1, 3), g.recent
	g.Block.BranchTo(cond, arms[0], arms[1])
	for _, arm := range arms {
		g.Block, g.recent = arm, slices.Clone(known)
		g.statements(depth - 1)
		g.Set(flag, g.value(ir.I1, g.IntN(2)))
		g.Block.JumpTo(join)
	}
	g.enter(join)
	g.recent = append(known, g.Get(flag))
}

func (g *maker) loop(depth int) {
	t := oneOf(g, integers...)
	i, header, body, exit := g.NewVar(t), g.NewBlock(), g.NewBlock(), g.NewBlock()
	small := func() *ir.Value { return g.BinaryInt(ir.And, g.value(t, g.IntN(2)), 7) }
	g.Set(i, small())
	limit, known := small(), g.recent
	g.Block.JumpTo(header)
	g.enter(header)
	counter := g.Get(i)
	op, step, test := ir.Add, int64(1+g.IntN(2)), g.Binary(g.op(ir.LtS, ir.LeU), counter, limit)
	if g.IntN(3) == 0 {
		op, step, test = oneOf(g, ir.Sub, ir.ShrU), 1, g.Binary(oneOf(g, ir.LtS, ir.LtU), limit, counter)
	}
	g.Block.BranchTo(test, body, exit)
	g.Block, g.recent = body, append(slices.Clone(known), counter, counter, counter)
	g.statements(depth - 1)
	if g.IntN(3) == 0 {
		rest := g.NewBlock()
		g.Block.BranchTo(g.value(ir.I1, 2), exit, rest)
		g.Block = rest
		g.statements(depth - 1)
	}
	g.Set(i, g.BinaryInt(op, counter, step))
	g.Block.JumpTo(header)
	g.Block, g.recent = exit, append(known, counter)
}

func (g *maker) address(t ir.Type) (*ir.Value, ir.Space) {
	k := g.IntN(3)
	p, space := g.buffers[k], g.spaces[k]
	if g.IntN(8) == 0 {
		p = g.Emit(ir.ToGeneric, ir.Ptr, p)
		p.Space, space = space, ir.Generic
	}
	if g.IntN(choose(k == 2, 10, 2)) == 0 {
		word := oneOf(g, ir.I32, ir.I64)
		index := g.BinaryInt(ir.And, g.value(word, 1), 7)
		for range g.IntN(3) {
			index = g.BinaryInt(oneOf(g, ir.Add, ir.Mul, ir.Or, ir.Shl), index, int64(g.IntN(2)+1))
		}
		p = g.Binary(ir.PtrAdd, p, resize(g.Builder, oneOf(g, ir.SExt, ir.ZExt), ir.I64, index))
	}
	return g.Offset(p, int64(g.IntN(4)*oneOf(g, 1, 4, t.Size()))), space
}

// definite replaces a NaN, whose bits a pass may change.
func (g *maker) definite(x *ir.Value) *ir.Value {
	if !x.Type.IsFloat() {
		return x
	}
	return g.Select(g.Binary(ir.FEq, x, x), x, g.Const(x.Type, 1))
}

func (g *maker) constant(t ir.Type) *ir.Value {
	bits := func() uint64 {
		if t.IsFloat() {
			return ir.FloatBits(t, oneOf(g, 0, 1, 2, 0.5, 3, 0.1)) | t.SignBit()*g.Uint64N(2)
		}
		power := uint64(1) << g.IntN(t.Bits())
		return oneOf(g, 0, 1, t.AllOnes(), g.Uint64N(9), -g.Uint64N(9), g.Uint64N(uint64(t.Bits())+1), power, power-1, t.SignBit(), t.SignBit()-1, 255, g.Uint64())
	}
	lanes := slices.Repeat([]uint64{bits()}, t.Lanes())
	if g.IntN(6) == 0 {
		lanes[0] = bits()
	}
	return g.ConstVec(t, lanes)
}

// value favours the values made lately, since most identities need an operand twice.
func (g *maker) value(t ir.Type, depth int) *ir.Value {
	for range 2 {
		if n := len(g.recent); n > 0 && g.IntN(depth+1) == 0 {
			if v := g.recent[n-1-g.IntN(min(n, 6))]; v.Type == t {
				return v
			}
		}
	}
	var v *ir.Value
	switch vars := g.vars[t]; {
	case depth > 0:
		v = g.operation(t, depth-1)
	case vars != nil && g.IntN(3) > 0:
		v = g.Get(oneOf(g, vars...))
	case t.Elem() != ir.I1 && g.vars[t.Vec(g.lanes)] != nil && !t.IsVector() && g.IntN(2) == 0:
		v = lane(g.Builder, g.value(t.Vec(g.lanes), 0), g.IntN(g.lanes))
	default:
		v = g.constant(t)
	}
	g.recent = append(g.recent, v)
	return v
}

func (g *maker) operation(t ir.Type, depth int) *ir.Value {
	operand := func(t ir.Type) *ir.Value { return g.value(t, g.IntN(depth+1)) }
	switch k := g.IntN(16); {
	case k < 2:
		return g.Select(operand(oneOf(g, t.Of(ir.I1), t.Of(ir.I1), ir.I1)), operand(t), operand(t))
	case k == 2 && t.IsVector():
		return g.moveLanes(t, depth)
	case t.Elem() == ir.I1:
		return g.condition(t, depth)
	case k == 3:
		p, space := g.address(t)
		return g.Load(t, space, p)
	case k == 4:
		if from := oneOf(g, numbers...); t.Size()%from.Size() == 0 && t.Size()/from.Size() <= 16 {
			return g.Emit(ir.Bitcast, t, g.definite(operand(from.Vec(t.Size()/from.Size()))))
		}
	}
	switch k := g.IntN(12); {
	case t.IsFloat() && k < 2:
		return g.Emit(ir.FConv, t, g.value(t.Of(ir.F32+ir.F64-t.Elem()), depth))
	case t.IsFloat() && k < 4:
		return g.Emit(g.op(ir.SToF, ir.UToF), t, g.value(t.Of(oneOf(g, ir.I32, ir.I64)), depth))
	case t.IsFloat() && k < 6:
		return g.Emit(oneOf(g, ir.FNeg, ir.FNeg, ir.FAbs, ir.Sqrt, ir.Floor, ir.RoundEven), t, operand(t))
	case t.IsFloat() && k == 7:
		x, y := operand(t), operand(t)
		return g.Select(g.Binary(ir.FNe, y, y), x, g.Binary(g.op(ir.FMin, ir.FMax), x, y))
	case t.IsFloat() && k == 6:
		return g.Emit(ir.Fma, t, operand(t), operand(t), operand(t))
	case t.IsFloat():
		return g.Binary(oneOf(g, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FMin, ir.FMax), operand(t), operand(t))
	case k < 3:
		return resize(g.Builder, g.op(ir.SExt, ir.ZExt), t, g.value(t.Of(oneOf(g, ir.I1, ir.I8, ir.I16, ir.I32, ir.I32, ir.I64)), depth))
	case k == 3:
		return g.Emit(g.op(ir.Abs, ir.Popcount), t, operand(t))
	}
	op := oneOf(g, g.op(ir.Add, ir.MaxU), g.op(ir.Add, ir.Mul), g.op(ir.And, ir.ShrU))
	if g.IntN(2) == 0 {
		return g.Binary(op, g.value(t, depth), g.constant(t))
	}
	return g.Binary(op, operand(t), operand(t))
}

func (g *maker) condition(t ir.Type, depth int) *ir.Value {
	from := t.Of(oneOf(g, numbers...))
	switch k := g.IntN(8); {
	case k == 0:
		return g.Not(g.value(t, depth))
	case k == 1:
		return g.Binary(oneOf(g, ir.And, ir.Or, ir.Xor, ir.Eq, ir.Ne), g.value(t, depth), g.value(t, depth))
	case k < 5 && !t.IsVector() && g.lanes > 1:
		return g.Emit(g.op(ir.Any, ir.All), t, g.value(t.Vec(g.lanes), depth+1))
	case from.IsFloat():
		return g.Binary(g.op(ir.FEq, ir.FLe), g.value(from, depth), g.value(from, 0))
	}
	x, y := g.value(from, depth), g.value(from, 0)
	return g.Binary(g.op(ir.Eq, ir.LeU), choose(depth%2 == 0, x, y), choose(depth%2 == 0, y, x))
}

func (g *maker) moveLanes(t ir.Type, depth int) *ir.Value {
	switch k := g.IntN(3); {
	case k == 0:
		return assemble(g.Builder, t, func(int) *ir.Value { return g.value(t.Elem(), depth/2) })
	case k == 1 && t.Elem() != ir.I1:
		v := g.Emit(ir.Shuffle, t, g.value(t, depth), g.value(t, 0))
		v.Aux = g.Perm(oneOf(g, 1, 2) * t.Lanes())[:t.Lanes()]
		return v
	}
	return g.Emit(ir.Splat, t, g.value(t.Elem(), depth))
}

// observe runs a function of two buffers on several inputs, and returns all that it leaves in them.
func observe(m *ir.Module) (seen []byte, err error) {
	if err := m.Verify(); err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 4 {
		in, out := make([]byte, bufferBytes), make([]byte, 4*bufferBytes)
		for i := range in {
			small := byte(rng.IntN(9)) * byte(truth(i%8 == 0))
			in[i] = [...]byte{small, ^small, byte(rng.Uint32()), "\x00\x7f\x80\xff"[rng.IntN(4)]}[round]
		}
		if err := interp.Run(m, interp.Range{Global: []int{1}}, in, out); err != nil {
			return nil, err
		}
		seen = slices.Concat(seen, in, out)
	}
	return seen, nil
}
