package spirv_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/front/spirv/spirvtest"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func open(t *testing.T) *cl.Queue {
	d := must(cl.FindDevice("builtin"))
	q := must(must(cl.NewContext(d)).NewQueue(d))
	t.Cleanup(func() { must(0, q.Close()) })
	return q
}

func bufferOf[T any](t *testing.T, q *cl.Queue, data []T) *cl.Buffer[T] {
	b := must(cl.NewBuffer[T](q, len(data)))
	must(0, b.Write(data).Wait(t.Context()))
	return b
}

func random[T uint32 | uint64](n int) []T {
	r, words := rand.New(rand.NewPCG(1, 2)), make([]T, n)
	for i := range words {
		words[i] = T(r.Uint64())
	}
	return words
}

// asSource checks that each kernel of source gives the same through clang at each level.
func asSource(t *testing.T, q *cl.Queue, source string, run func(*cl.Kernel) []uint32) {
	tools := spirvtest.Find(t)
	direct := must(q.Build(source, cl.Flags("-cl-std=CL2.0 -ffp-contract=off")))
	for _, level := range []string{"-O0", "-O2"} {
		p := must(q.BuildIL(must(tools.Compile(source, level, "-ffp-contract=off"))))
		for _, name := range must(direct.Info()).Kernels {
			got, want := run(p.Kernel(name)), run(direct.Kernel(name))
			for i := range want {
				if got[i] != want[i] {
					t.Errorf("%s at %s: word %d is %#x, not %#x", name, level, i, got[i], want[i])
					break
				}
			}
			if slices.Max(want) == 0 {
				t.Errorf("%s writes nothing", name)
			}
		}
	}
}

func TestLanguageAgreesWithSource(t *testing.T) {
	q := open(t)
	in := bufferOf(t, q, random[uint32](128))
	asSource(t, q, string(must(os.ReadFile("testdata/language.cl"))), func(k *cl.Kernel) []uint32 {
		out := bufferOf(t, q, make([]uint32, 64*16))
		must(0, k.Launch(cl.Range(64).Group(32), in, out).Wait(t.Context()))
		return must(out.Get(t.Context()))
	})
}

func TestImagesAgreeWithSource(t *testing.T) {
	const source = `
		constant sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
		kernel void k(read_only image2d_t colors, read_only image2d_array_t signs, read_write image3d_t own, sampler_t s, global uint4 *out) {
			int i = get_global_id(0);
			out += 5 * i;
			out[0] = as_uint4(read_imagef(colors, s, (float2)(i * 0.3f, i * 0.17f)));
			out[1] = as_uint4(read_imagef(colors, nearest, (int2)(i - 2, 1)));
			out[2] = as_uint4(read_imagei(signs, (int4)(i % 4, i / 4 % 2, i / 8, 0)));
			write_imageui(own, (int4)(i % 4, i / 4 % 2, i / 8, 0), (uint4)(i, 200, 255, 128));
			out[3] = read_imageui(own, (int4)(i % 4, i / 4 % 2, i / 8, 0));
			out[4] = (uint4)(get_image_dim(colors).y + 10 * get_image_array_size(signs), get_image_depth(own),
				get_image_channel_order(own), get_image_channel_data_type(signs));
		}`
	q := open(t)
	picture := func(spec cl.ImageSpec, channel cl.ChannelType) *cl.Image {
		spec.Format = cl.Format{Order: cl.OrderRGBA, Type: channel}
		m := must(cl.NewImage(q, spec))
		must(0, m.CopyFrom(bufferOf(t, q, random[uint32](16))).Wait(t.Context()))
		return m
	}
	asSource(t, q, source, func(k *cl.Kernel) []uint32 {
		out := must(cl.NewBuffer[cl.Uint4](q, 5*16))
		must(0, k.Launch(cl.Range(16), picture(cl.ImageSpec{Width: 4, Height: 4}, cl.UnormInt8),
			picture(cl.ImageSpec{Type: cl.Image2DArray, Width: 4, Height: 2, Depth: 2}, cl.SignedInt8),
			picture(cl.ImageSpec{Width: 4, Height: 2, Depth: 2}, cl.UnsignedInt8),
			cl.Sampler{Normalized: true, Addressing: cl.AddressRepeat, Filter: cl.FilterLinear}, out).Wait(t.Context()))
		var words []uint32
		for _, v := range must(out.Get(t.Context())) {
			words = append(words, v[:]...)
		}
		return words
	})
}

func TestArgumentsByValue(t *testing.T) {
	const source = `
		typedef struct { uchar tag; ulong value; } pair;
		kernel void k(pair p, uint4 v, ushort s, uint big, global uint *out) { p.value += v.w; *out = p.tag + p.value + s + big; }`
	type pair struct {
		Tag   uint8
		Value uint64
	}
	q := open(t)
	asSource(t, q, source, func(k *cl.Kernel) []uint32 {
		out := bufferOf(t, q, []uint32{0})
		must(0, k.Launch(cl.Range(1), pair{200, 1000}, cl.Uint4{1, 2, 3, 4}, uint16(60000), 3<<30, out).Wait(t.Context()))
		return must(out.Get(t.Context()))
	})
}

func TestFaultsHaveTheirLines(t *testing.T) {
	const source = "kernel void k(global int *p)\n{\n\tp[get_global_id(0) + 1] = 1;\n}"
	q, tools := open(t), spirvtest.Find(t)
	for options, place := range map[string]string{"-O2 -g": "<stdin>:3:", "-O0 -g": "<stdin>:3:", "-O2": "k.spv:"} {
		p := must(q.BuildIL(must(tools.Compile(source, options)), cl.FileName("k.spv")))
		err := p.Kernel("k").Launch(cl.Range(8), bufferOf(t, q, make([]int32, 8))).Wait(t.Context())
		if err == nil || !strings.Contains(err.Error(), place) {
			t.Errorf("with %s: %v", options, err)
		}
		_ = q.Finish(t.Context()) // the same failure
	}
}
