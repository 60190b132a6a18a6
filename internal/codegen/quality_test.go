package codegen_test

import (
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/codegen/disasm"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/ir/irtext"
)

// accumulate is a loop with that many sums, a rare call, and more values than registers alive across it.
func accumulate(target *codegen.Target, sums int) *ir.Module {
	p, t := newProgram(), ir.F32.Vec(target.Lanes)
	callee := ir.NewFunc("rare")
	from := callee.AddParam("p", ir.Ptr)
	b := ir.NewBuilder(callee.Entry())
	b.Store(ir.Global, from, b.Emit(ir.Sqrt, t, b.Load(t, ir.Global, from)))
	b.Block.ReturnWith()
	p.module.Funcs = append(p.module.Funcs, callee)
	vars, count := make([]ir.Var, 2*target.VectorRegs), p.NewVar(ir.I64)
	for i := range vars {
		vars[i] = p.NewVar(t)
		p.Set(vars[i], p.read(t, p.Offset(p.in, int64(4*i))))
	}
	p.Set(count, p.n)
	loop, rare, latch, exit := p.NewBlock(), p.NewBlock(), p.NewBlock(), p.NewBlock()
	p.Block.JumpTo(loop)
	p.Block = loop
	x := p.read(t, p.Emit(ir.PtrAdd, ir.Ptr, p.in, p.Get(count)))
	for _, sum := range vars[:sums] {
		p.Set(sum, p.Emit(ir.Fma, t, x, x, p.Get(sum)))
	}
	loop.BranchTo(p.BinaryInt(ir.Eq, p.Get(count), 7), rare, latch)
	p.Block, rare.Cold = rare, true
	p.Emit(ir.Call, ir.Void, p.out).Aux = callee
	rare.JumpTo(latch)
	p.Block = latch
	p.Set(count, p.BinaryInt(ir.Add, p.Get(count), -1))
	latch.BranchTo(p.BinaryInt(ir.Ne, p.Get(count), 0), loop, exit)
	p.Block = exit
	for _, x := range vars {
		p.write(p.Get(x))
	}
	exit.ReturnWith()
	p.BuildSSA()
	return p.module
}

func TestLoopThatFitsHasNoSpills(t *testing.T) {
	for _, target := range codegen.Targets() {
		for extra, want := range []int{0, 2, 4} {
			object, err := codegen.Compile(target, accumulate(target, target.VectorRegs-1+extra), codegen.Options{Check: true})
			if err != nil {
				t.Fatal(err)
			}
			traffic := 0
			for _, s := range object.Spills {
				traffic += s.Depth * (s.Loads + s.Stores)
			}
			// A sum in memory costs a load and a store, and may take one register to pass through.
			if traffic < want || traffic > want+2*min(extra, 1) {
				t.Errorf("%s: %d sums too many cost %d accesses\n%s", target.Name, extra, traffic, disasm.Text(object, nil))
			}
		}
	}
}

// TestPatterns checks that each idiom is one instruction between its loads and its store.
func TestPatterns(t *testing.T) {
	for want, body := range map[string]string{
		"vpternlogd":              "%1 = and i32x16 %a, %b\n %2 = or i32x16 %a, %b\n %3 = and i32x16 %c, %2\n %r = or i32x16 %1, %3",
		"vpermt2d":                "%1 = and i32x16 %c, 16\n %2 = ne i1x16 %1, 0:i32x16\n %3 = permute i32x16 %a, %c\n %4 = permute i32x16 %b, %c\n %r = select i32x16 %2, %4, %3",
		"vpsrld vpmaddwd":         "%1 = shru i32x16 %a, 24\n %r = mul i32x16 %1, 77",
		"vprold":                  "%r = rotl i32x16 %a, 7",
		"vpshufb":                 "%1 = shru i32x16 %a, 8\n %r = and i32x16 %1, 255",
		"vpaddd":                  "%1 = load global i32 %p\n %2 = splat i32x16 %1\n %r = add i32x16 %2, %a",
		"vpcmpd vpsubd":           "%1 = lts i1x16 %a, %b\n %2 = sub i32x16 %a, %c\n %r = select i32x16 %1, %2, %a",
		"vfnmsub231ps":            "%1 = bitcast f32x16 %a\n %2 = fneg f32x16 %1\n %3 = fma f32x16 %2, %1, %2\n %r = bitcast i32x16 %3",
		"vcvtps2dq":               "%1 = bitcast f32x16 %a\n %2 = roundeven f32x16 %1\n %r = ftos i32x16 %2",
		"vpcmpd vpcmpud vpmovm2d": "%1 = lts i1x16 %a, %b\n %2 = ltu i1x16 %a, %c\n %3 = and i1x16 %1, %2\n %r = sext i32x16 %3",
	} {
		loads := "%a = load volatile global i32x16 %p\n %b = load volatile global i32x16 %p\n %c = load volatile global i32x16 %p\n"
		m := irtext.MustParse("func @f(%p ptr) {\nb0:\n" + loads + body + "\n store global %p, %r\n return\n}")
		object, err := codegen.Compile(codegen.AVX512, m, codegen.Options{Check: true})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for line := range strings.Lines(disasm.Text(object, nil)) {
			if words := strings.Fields(line); len(words) > 2 && words[1][0] == 'v' && words[1] != "vmovups" {
				got = append(got, words[1])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s, for\n%s", got, want, body)
		}
	}
}
