package opt

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/ir/irtext"
	"github.com/clove-cl/clove/internal/opt/simplify"
)

var update = flag.Bool("update", false, "rewrite what the files in testdata expect")

// TestGolden reads cases from each file: "-- passes --", a module, "-- want --", and what those
// passes make of it. The two must also compute the same.
func TestGolden(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no files", err)
	}
	for _, name := range files {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sections := strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n-- ")
		for pair := range slices.Chunk(sections[1:], 2) {
			names, source, _ := strings.Cut(pair[0], " --\n")
			m := irtext.MustParse(source)
			t.Run(m.Funcs[0].Name, func(t *testing.T) {
				got := "want --\n" + transform(t, m, strings.Fields(names))
				if diff := cmp.Diff(pair[1], got); diff != "" && !*update {
					t.Errorf("-want +got:\n%s", diff)
				}
				pair[1] = got
			})
		}
		if *update {
			if err := os.WriteFile(name, []byte(strings.Join(sections, "\n-- ")), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func transform(t *testing.T, m *ir.Module, names []string) string {
	want := sample(t, m)
	for _, name := range names {
		passes[slices.IndexFunc(passes, func(p pass) bool { return p.name == name })].run(m)
		if err := m.Verify(); err != nil {
			t.Fatal(name, err)
		}
		if !slices.Equal(sample(t, m), want) {
			t.Fatalf("%s changed the results:\n%v", name, m)
		}
	}
	return m.Clone().String()
}

// sample runs m on small numbers, which break no promise, and gives its results and buffers.
func sample(t *testing.T, m *ir.Module) (seen []uint64) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		var args []any
		var buffers [][]uint64
		for _, p := range m.Funcs[0].Params {
			switch n, typ := rng.IntN(13)-4, p.Value.Type; {
			case typ == ir.Ptr:
				buffer := make([]uint64, 512)
				for i := range buffer {
					buffer[i] = rng.Uint64()
				}
				for i, b := range p.Data {
					buffer[256+i/8] = buffer[256+i/8]&^(0xff<<(i%8*8)) | uint64(b)<<(i%8*8)
				}
				args, buffers = append(args, buffer[256:]), append(buffers, buffer)
			case typ.IsFloat():
				args = append(args, ir.FloatBits(typ, float64(n)/3))
			default:
				args = append(args, typ.Wrap(uint64(n)))
			}
		}
		results, err := interp.Call(m, args...)
		if err != nil {
			t.Fatal(err)
		}
		seen = append(append(seen, results...), slices.Concat(buffers...)...)
	}
	return seen
}

// TestDivisionByConstants tries each divisor on the dividends at which a quotient changes.
func TestDivisionByConstants(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		typ, op := integers[rng.IntN(len(integers))], ir.DivS+ir.Op(rng.IntN(4))
		d, mask := typ.Wrap(uint64(int64(rng.Uint64())>>rng.IntN(64))), typ.AllOnes()>>(rng.IntN(2)*rng.IntN(typ.Bits()))
		f := ir.NewFunc("divide", typ)
		b := ir.NewBuilder(f.Entry())
		b.Block.ReturnWith(b.Binary(op, b.BinaryInt(ir.And, f.AddParam("x", typ), int64(mask)), f.Const(typ, d)))
		ExpandDivisions(f, nil)
		simplify.Func(f, nil)
		if f.Has(func(v *ir.Value) bool { return ir.DivS <= v.Op && v.Op <= ir.RemU }) {
			t.Fatalf("it still divides:\n%v", f)
		}
		program, size := interp.Load(&ir.Module{Funcs: []*ir.Func{f}}, 1, nil), max(1, min(d, typ.Wrap(-d)))
		for _, near := range []uint64{0, d, mask, typ.SignBit(), mask / max(d, 1) * d, typ.SignBit() / size * size, -(typ.SignBit() / size * size), rng.Uint64()} {
			for _, x := range []uint64{(near - 1) & mask, near & mask, (near + 1) & mask} {
				if got, err := program.Call(nil, x); err != nil || got[0] != ir.EvalLane(op, typ, typ, x, d, 0) {
					t.Fatalf("%v %#x, %#x gives %#x, %v:\n%v", op, x, d, got, err, f)
				}
			}
		}
	}
}

type pass struct {
	name string
	run  func(*ir.Module)
}

func each(name string, run func(*ir.Func) bool) pass {
	return pass{name, func(m *ir.Module) {
		for _, f := range m.Funcs {
			run(f)
		}
	}}
}

func hinted(name string, run func(*ir.Func, analysis.Hints) bool) pass {
	return each(name, func(f *ir.Func) bool { return run(f, smallIDs) })
}

func smallIDs(v *ir.Value) (lo, hi int64, ok bool) { return 0, 1023, v.Op == ir.GlobalID }

// vectorised reports whether m has operations that Scalarize never meets.
func vectorised(m *ir.Module) bool {
	return holds(m.Funcs[0].Blocks, func(v *ir.Value) bool { return v.Op >= ir.Permute || v.Op.IsAccess() && v.Mask() != nil })
}

func scalarize(name string, keep int) pass {
	return pass{name, func(m *ir.Module) {
		if !vectorised(m) {
			Scalarize(m, keep)
		}
	}}
}

var passes = []pass{
	hinted("simplify", func(f *ir.Func, hints analysis.Hints) bool { simplify.Func(f, hints); return true }),
	hinted("unroll", Unroll),
	hinted("narrow", NarrowLoops),
	hinted("divisions", ExpandDivisions),
	each("split", SplitAllocas),
	hinted("arrays", func(f *ir.Func, hints analysis.Hints) bool { return SplitSmallArrays(f, hints, nil) }),
	each("spaces", func(f *ir.Func) bool { return InferSpaces(f, Spaces{}) }),
	each("memory", ExpandMemory),
	each("stores", RemoveDeadStores),
	each("ifconvert", IfConvert),
	each("reducible", MakeReducible),
	each("rotate", RotateLoops),
	each("hoist", Hoist),
	each("strength", ReduceStrength),
	each("counters", WidenCounters),
	each("sink", Sink),
	each("index", IndexPointers),
	each("merge", func(f *ir.Func) bool { return MergeNarrowAccesses(f, func(*ir.Value) bool { return true }) }),
	each("close", func(f *ir.Func) bool {
		dom, nest := CanonicalizeLoops(f)
		CloseLoops(f, dom, nest)
		return true
	}),
	scalarize("scalarize", 0),
	scalarize("scalarize2", 2),
	{"inline", func(m *ir.Module) {
		if err := Inline(m); err != nil {
			panic(err)
		}
	}},
}
