package cl_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/clove-cl/clove/cl"
)

func TestRanges(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		b := must(cl.NewBuffer[int32](q, 4))
		kernel(q, "iota").Launch(cl.Range(4).Offset(10), b, 100)
		holds(t, b, 110, 111, 112, 113)
		kernel(q, "iota").Launch(cl.Range(3).Tile(2), b, 0)
		holds(t, b, 0, 1, 2, 3)
		ids := must(cl.NewBuffer[cl.Int4](q, 4*3*2))
		kernel(q, "ids").Launch(cl.Range(4, 3, 2).Group(2, 1, 1), ids)
		holds(t, ids.Slice(19, 21), cl.Int4{3, 1, 1, 2}, cl.Int4{0, 2, 1, 2})

		launch := func(r cl.NDRange) error { return kernel(q, "iota").Launch(r, b, 0).Wait(ctx) }
		fails(t, launch(cl.Range()), cl.ErrInvalidWorkDimension)
		fails(t, launch(cl.NDRange{}), cl.ErrInvalidWorkDimension)
		fails(t, launch(cl.Range(1, 1, 1, 1).Tile(1)), cl.ErrInvalidWorkDimension)
		fails(t, launch(cl.Range(-1)), cl.ErrInvalidGlobalWorkSize, "[-1]")
		fails(t, launch(cl.Range(4).Group(2, 2)), cl.ErrInvalidWorkGroupSize, "[2 2]")
		fails(t, launch(cl.Range(4).Tile(0)), cl.ErrInvalidWorkGroupSize)
		fails(t, launch(cl.Range(4).Group(3)), cl.ErrInvalidWorkGroupSize, "kernel iota", "must divide")
		fails(t, kernel(q, "fours").Launch(cl.Range(4).Group(2), b).Wait(ctx), cl.ErrInvalidWorkGroupSize, "requires groups of [4 1 1]")
	})
}

func TestArguments(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		out := must(cl.NewBuffer[int64](q, 10))
		k := kernel(q, "scalars")
		k.Launch(cl.Range(1), out, -128, 255, -300, 65535, -5, 7, -6, 8, 9.0, cl.Float3{1, 2, 3})
		holds(t, out, -128, 255, -300, 65535, -5, 7, -6, 8, 9, 6)
		k.Launch(cl.Range(1), out, int8(-1), uint8(2), int16(-3), uint16(4), int32(-5), uint32(math.MaxUint32), time.Duration(7), uint64(1<<40), float32(9), [4]float32{1, 1, 1})
		holds(t, out, -1, 2, -3, 4, -5, math.MaxUint32, 7, 1<<40, 9, 3)

		in, sums := must(cl.BufferOf(q, sequence[int32](8))), must(cl.NewBuffer[int32](q, 2))
		kernel(q, "sums").Launch(cl.Range(8).Group(4), in, sums, cl.Local[int32](4))
		holds(t, sums, 6, 22)
		kernel(q, "optional").Launch(cl.Range(1), sums, nil)
		holds(t, sums, -1, 22)
		// Scalars serve for their vectors, and the reverse.
		kernel(q, "ids").Launch(cl.Range(2).Group(1), in)
		holds(t, in, 0, 0, 0, 1, 1, 0, 0, 1)
		pairs := must(cl.BufferOf(q, []complex64{1 + 2i}))
		kernel(q, "scale").Launch(cl.Range(2), pairs, 2.0)
		holds(t, pairs, 2+4i)
	})
}

func TestWrongArguments(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		ints, floats := must(cl.NewBuffer[int32](q, 12)), must(cl.NewBuffer[float32](q, 12))
		for _, c := range []struct {
			kernel string
			args   []any
			index  int
			target error
			want   string
		}{
			{"iota", []any{ints, 1.5}, 1, cl.ErrInvalidArgValue, "kernel iota: argument 2 (base): int takes int32, not float64"},
			{"iota", []any{ints, uint32(1)}, 1, cl.ErrInvalidArgValue, "uint32 does not match int: use int32"},
			{"iota", []any{ints, int64(1)}, 1, cl.ErrInvalidArgValue, "use int32"},
			{"iota", []any{ints, "1"}, 1, cl.ErrInvalidValue, "string"},
			{"iota", []any{ints, ints}, 1, cl.ErrInvalidArgValue, "not *cl.Buffer[int32]"},
			{"iota", []any{ints, nil}, 1, cl.ErrInvalidArgValue, "not nil"},
			{"iota", []any{ints, cl.Sampler{}}, 1, cl.ErrInvalidArgValue, "not cl.Sampler"},
			{"iota", []any{floats, 1}, 0, cl.ErrInvalidArgValue, "float32 does not match global int*: use int32"},
			{"iota", []any{[]int32{1}, 1}, 0, cl.ErrInvalidArgValue, "global int* takes *cl.Buffer[int32], not []int32"},
			{"iota", []any{cl.Local[int32](1), 1}, 0, cl.ErrInvalidArgValue, "not cl.Local[int32]"},
			{"iota", []any{(*cl.Buffer[int32])(nil), 1}, 0, cl.ErrInvalidMemory, "nil"},
			{"scale", []any{floats, int32(2)}, 1, cl.ErrInvalidArgValue, "use float32"},
			{"scale", []any{floats, 1e39}, 1, cl.ErrInvalidArgValue, "1e+39 does not fit in float"},
			{"scalars", []any{cl.Cast[int64](ints), 128, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 1, cl.ErrInvalidArgValue, "128 does not fit in char"},
			{"scalars", []any{cl.Cast[int64](ints), 0, 0, 0, 0, 0, 0, 0, -1, 0, 0}, 8, cl.ErrInvalidArgValue, "-1 does not fit in ulong"},
			{"sums", []any{ints, ints, ints}, 2, cl.ErrInvalidArgValue, "local int* takes cl.Local[int32]"},
			{"sums", []any{ints, ints, cl.Local[int32](1 << 28)}, 2, cl.ErrInvalidArgSize, "local memory holds"},
			{"lengths", []any{floats, floats}, 0, cl.ErrInvalidArgValue, "use cl.Float3"},
			{"lengths", []any{cl.Cast[[3]float32](floats), floats}, 0, cl.ErrInvalidArgValue, "has 12 bytes and float3 has 16"},
		} {
			err := kernel(q, c.kernel).Launch(cl.Range(1), c.args...).Wait(ctx)
			fails(t, err, c.target, c.want)
			if arg, ok := errors.AsType[*cl.ArgError](err); !ok || arg.Index != c.index || arg.Kernel != c.kernel {
				t.Errorf("%v is not an ArgError for argument %d", err, c.index)
			}
		}
		fails(t, kernel(q, "iota").Launch(cl.Range(1), ints).Wait(ctx), cl.ErrInvalidKernelArgs, "got 1", "(global int* out, int base)")
		fails(t, kernel(q, "missing").Err(), cl.ErrInvalidKernelName, `"missing"`, "iota")
		fails(t, kernel(q, "missing").Launch(cl.Range(1)).Wait(ctx), cl.ErrInvalidKernelName)
	})
}

func TestStructsAndTypedefs(t *testing.T) {
	type body struct {
		Mass  float32
		_     [12]byte
		Place cl.Float3
		Tag   int8
		_     [15]byte
	}
	type naive struct {
		Mass  float32
		Place [3]float32
		Tag   int8
	}
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		k := must(q.Build(`
			typedef REAL real;
			typedef struct { real mass; float3 place; char tag; } body;
			kernel void add(global body *all, body one, real by) {
				global body *b = all + get_global_id(0);
				b->mass += one.mass * by, b->place += one.place, b->tag += one.tag;
			}`, cl.Define("REAL", "float"))).Kernel("add")
		all := must(cl.BufferOf(q, []body{{}, {Mass: 1, Tag: 1}}))
		k.Launch(cl.Range(2), all, body{Mass: 2, Place: cl.Float3{3, 4, 5}, Tag: 6}, 10.0)
		got := must(all.Get(ctx))[1]
		equal(t, fmt.Sprint(got.Mass, got.Place[:3], got.Tag), "21 [3 4 5] 7")

		fails(t, k.Launch(cl.Range(1), all, naive{}, 1.0).Wait(ctx), cl.ErrInvalidArgValue, "argument 2 (one)", "field Place is at offset 4 and place at 16")
		fails(t, k.Launch(cl.Range(1), cl.Cast[float32](all), body{}, 1.0).Wait(ctx), cl.ErrInvalidArgValue, "use a struct")
		fails(t, k.Launch(cl.Range(1), all, body{}, nil).Wait(ctx), cl.ErrInvalidArgValue, "real takes float32")
	})
}

func TestKernelInfo(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		info := must(kernel(q, "sums").Info())
		equal(t, info.Params, []cl.ParamInfo{
			{Name: "in", Type: "int*", Space: cl.SpaceGlobal, Access: cl.AccessNone, Qualifiers: cl.Const},
			{Name: "out", Type: "int*", Space: cl.SpaceGlobal, Access: cl.AccessNone},
			{Name: "scratch", Type: "int*", Space: cl.SpaceLocal, Access: cl.AccessNone},
		})
		equal(t, info.MaxGroupSize >= 64, true)
		equal(t, must(kernel(q, "fours").Info()).RequiredGroupSize, [3]int{4, 1, 1})
	})
}

func TestSubGroups(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		_, _, err := kernel(q, "iota").SubGroups(64)
		supported(t, err)
		k := must(q.Build(`kernel void shape(global uint *out) { out[0] = get_num_sub_groups(), out[1] = get_max_sub_group_size(); }`, language(q))).Kernel("shape")
		count, size, err := k.SubGroups(64)
		check(t, err)
		out := must(cl.NewBuffer[uint32](q, 2))
		k.Launch(cl.Range(64).Group(64), out)
		holds(t, out, uint32(count), uint32(size))
	})
}

func TestBuildErrors(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		_, err := q.Build("kernel void k(global int *p)\n{\n    *p = nowhere;\n}", cl.FileName("blur.cl"))
		fails(t, err, cl.ErrBuildFailure, "blur.cl:3:10:", "nowhere")
		if _, ok := errors.AsType[*cl.BuildError](err); !ok {
			t.Errorf("%T is not a BuildError", err)
		}
		if isBuiltin(q) {
			fails(t, err, cl.ErrBuildFailure, "    *p = nowhere;\n", "^")
			fails(t, errorOf(q.Build("", cl.Flags("-no-such-flag"))), cl.ErrInvalidBuildOptions, "-no-such-flag")
		}
		fails(t, errorOf(q.Build("", cl.Define("X", []int{}))), cl.ErrInvalidBuildOptions, `"X"`)
		fails(t, errorOf(q.Load(nil)), cl.ErrInvalidBinary)
	})
}

func TestIncludesAndMacros(t *testing.T) {
	files := fstest.MapFS{
		"kernels/main.cl":   {Data: []byte("\uFEFF#include \"near.h\"\r\n#include <lib/a.h>\r\nkernel void k(global value *out) { *out = NEAR + A + B + N * F + (T)ON; }")},
		"kernels/near.h":    {Data: []byte("#define NEAR 1\ntypedef float value;")},
		"lib/a.h":           {Data: []byte("#pragma once\n#include \"b.h\"\n#define A 20")},
		"lib/b.h":           {Data: []byte("#define B 300")},
		"kernels/broken.cl": {Data: []byte("#include \"../lib/bad.h\"")},
		"lib/bad.h":         {Data: []byte("\n#error planted")},
	}
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		prog, err := q.BuildFile(files, "kernels/main.cl", cl.Define("N", -2), cl.Define("F", float32(0.25)), cl.Define("T", "int"), cl.Define("ON", true))
		check(t, err)
		out := must(cl.NewBuffer[float32](q, 1))
		prog.Kernel("k").Launch(cl.Range(1), out)
		holds(t, out, 321.5)
		fails(t, prog.Kernel("k").Launch(cl.Range(1), cl.Cast[int32](out)).Wait(ctx), cl.ErrInvalidArgValue, "use float32")
		fails(t, errorOf(q.BuildFile(files, "kernels/broken.cl")), cl.ErrBuildFailure, "lib/bad.h:2:", "planted")
	})
}

func TestLinkAndBinaries(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		const main = "int twice(int); kernel void k(global int *out, int x) { *out = twice(x); }"
		object := must(q.Compile(main))
		library, err := q.Link([]*cl.Program{must(q.Compile("int twice(int x) { return 2 * x; }"))}, cl.Flags("-create-library"))
		check(t, err)
		prog, err := q.Link([]*cl.Program{object, library})
		check(t, err)
		equal(t, []cl.BinaryType{must(object.Info()).Type, must(library.Info()).Type, must(prog.Info()).Type}, []cl.BinaryType{cl.CompiledObject, cl.Library, cl.Executable})
		equal(t, must(object.Info()).Source, main)
		equal(t, must(prog.Info()).Kernels, []string{"k"})
		out := must(cl.NewBuffer[int32](q, 1))
		prog.Kernel("k").Launch(cl.Range(1), out, 21)
		holds(t, out, 42)
		fails(t, prog.Kernel("k").Launch(cl.Range(1), out, 2.5).Wait(ctx), cl.ErrInvalidArgValue, "argument 2 (x)")

		loaded, err := q.Load(must(prog.Binary()))
		check(t, err)
		loaded.Kernel("k").Launch(cl.Range(1), out, int32(4))
		holds(t, out, 8)
		if isBuiltin(q) {
			fails(t, errorOf(q.Link([]*cl.Program{object})), cl.ErrLinkFailure, "twice")
			fails(t, errorOf(q.Load([]byte("junk"))), cl.ErrInvalidBinary)
			check(t, errorOf(q.Link([]*cl.Program{must(q.Load(must(object.Binary()))), library})))
		}
	})
}

func TestGoroutinesShareAKernel(t *testing.T) {
	const goroutines, n = 8, 64
	launches := 10_000
	if testing.Short() {
		launches = 800
	}
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		k := kernel(q, "iota")
		var workers sync.WaitGroup
		for g := range goroutines {
			workers.Go(func() {
				for i := range launches / goroutines {
					base := g<<20 + i
					out := must(cl.NewBuffer[int32](q, 2*n))
					out.Slice(n, 2*n).Write([]int32{n - 1: int32(base)})
					k.Launch(cl.Range(n), out, base)
					if i%50 == g {
						runtime.GC()
					}
					if got, err := out.Get(ctx); err != nil || int(got[0]) != base || int(got[n-1]) != base+n-1 || int(got[2*n-1]) != base {
						t.Errorf("launch with base %d gave %v and error %v", base, got, err)
						return
					}
				}
			})
		}
		workers.Wait()
	})
}

func TestNilDereferenceIsStillAPanic(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		check(t, kernel(q, "iota").Launch(cl.Range(1), must(cl.NewBuffer[int32](q, 1)), 0).Wait(ctx))
		defer func() {
			if _, ok := recover().(runtime.Error); !ok {
				t.Error("no runtime error")
			}
		}()
		var nothing *testing.T
		_ = nothing.Name()
	})
}

func openBuiltin(t *testing.T) *cl.Queue {
	q := must(must(cl.FindDevice("builtin")).Open())
	t.Cleanup(func() { check(t, q.Close()) })
	return q
}

func TestCancelStopsAnEndlessKernel(t *testing.T) {
	q := openBuiltin(t)
	prog := must(q.Build("kernel void spin(volatile global int *p) { while (!*p); }\nkernel void set(global int *p) { *p = 7; }"))
	flag := must(cl.BufferOf(q, []int32{0}))
	for _, wait := range []func(context.Context, *cl.Event) error{
		func(ctx context.Context, e *cl.Event) error { return e.Wait(ctx) },
		func(ctx context.Context, _ *cl.Event) error { return errorOf(flag.Get(ctx)) },
		func(ctx context.Context, _ *cl.Event) error { return q.Finish(ctx) },
		func(ctx context.Context, _ *cl.Event) error { return flag.Map(ctx, cl.MapRead, func([]int32) {}) },
	} {
		brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
		spin := prog.Kernel("spin").Launch(cl.Range(1000), flag)
		fails(t, wait(brief, spin), context.DeadlineExceeded)
		cancel()
		<-spin.Done()
	}
	prog.Kernel("set").Launch(cl.Range(1), flag)
	holds(t, flag, 7)
}

func TestFaultFailsWhatFollows(t *testing.T) {
	q := openBuiltin(t)
	k := must(q.Build("kernel void poke(global int *p, global int *q)\n{\n    *p = *q = 1;\n}", cl.FileName("poke.cl"))).Kernel("poke")
	b := must(cl.BufferOf(q, []int32{0}))
	<-k.Launch(cl.Range(1), b, nil).Done()
	fails(t, errorOf(b.Get(ctx)), cl.ErrDependencyFailure, "poke.cl:3")
	k.Launch(cl.Range(1), b, b)
	holds(t, b, 1)
}

func TestCheckedMode(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		prog, err := q.Build("kernel void k(global int *p)\n{\n    p[get_global_id(0)] = 1;\n}", cl.FileName("k.cl"), cl.Check(cl.Bounds|cl.Races))
		if !isBuiltin(q) {
			fails(t, err, errors.ErrUnsupported, "built-in")
			return
		}
		check(t, err)
		b := must(cl.NewBuffer[int32](q, 3))
		fails(t, prog.Kernel("k").Launch(cl.Range(4), b).Wait(ctx), cl.ErrFault, "k.cl:3:", "offset 12")
		prog.Kernel("k").Launch(cl.Range(3), b)
		holds(t, b, 1, 1, 1)
	})
}

// The built-in device compiles for the size of a small buffer.
func TestTablesOfChangingSizes(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		const items = 1 << 13
		lookUp := must(q.Build(`kernel void k(constant int *table, global int *x) { x[get_global_id(0)] = table[x[get_global_id(0)]]; }`)).Kernel("k")
		for _, size := range []int32{20, 200, 7, 1000, 20} {
			table, indices, want := make([]int32, size), make([]int32, items), make([]int32, items)
			for i := range size {
				table[i] = i*i + size
			}
			for i := range int32(items) {
				indices[i] = i * 31 % size
				want[i] = table[indices[i]]
			}
			x := must(cl.BufferOf(q, indices))
			lookUp.Launch(cl.Range(items), must(cl.BufferOf(q, table)), x)
			holds(t, x, want...)
		}
	})
}

func TestIntFillsALongLong(t *testing.T) {
	q := must(cl.Open())
	defer q.Close()
	out := must(cl.NewBuffer[[2]uint64](q, 1))
	k := must(q.Build("kernel void k(global long long *out, long long n) { *out = n * 2; }")).Kernel("k")
	k.Launch(cl.Range(1), out, -3)
	holds(t, out, [2]uint64{1<<64 - 6, 1<<64 - 1})
}
