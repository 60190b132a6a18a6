package builtin_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/launch"
)

// newPicture makes an image of random bytes, with padded rows and slices.
func newPicture(f launch.Format, size [3]uint64) *picture {
	row := (size[0] + 1) * uint64(f.Bytes)
	slice := (size[1] + 1) * row
	p := &picture{texels: launch.AlignedBytes(int(slice*size[2]), 16)}
	rng := rand.New(rand.NewPCG(uint64(f.Order), uint64(f.Type)))
	for i := range p.texels {
		p.texels[i] = byte(rng.Uint32())
	}
	p.Image = launch.NewImage(f, size, row, slice, uint64(uintptr(unsafe.Pointer(&p.texels[0]))))
	return p
}

func (p *picture) texel(at [3]int) []byte {
	return p.texels[at[0]*int(p.Format.Bytes)+at[1]*int(p.RowPitch)+at[2]*int(p.SlicePitch):][:p.Format.Bytes]
}

func formatOf(t *testing.T, order, channelType uint32) launch.Format {
	f, ok := launch.FormatOf(order, channelType)
	if !ok {
		t.Fatalf("no format %#x, %#x", order, channelType)
	}
	return f
}

func colorAt(k builtin.Kind, words []uint32) (color [4]float64) {
	for c := range color {
		n := number{k, uint64(words[c])}
		if color[c], _ = n.int().Float64(); isFloat(k) {
			color[c] = n.float()
		}
	}
	return color
}

func TestReadingEveryFormat(t *testing.T) {
	const n = 64
	for f := range launch.Formats {
		l, p, out := layoutOf(f), newPicture(f, [3]uint64{n, 1, 1}), make([]uint32, 4*n)
		copy(p.texel([3]int{0}), bytes.Repeat([]byte{0xff}, 16))
		copy(p.texel([3]int{1}), bytes.Repeat([]byte{0x80}, 16))
		clear(p.texel([3]int{2}))
		kind, suffix := l.color()
		run(t, fmt.Sprintf("kernel void k(read_only image1d_t m, global %s *out) { int i = get_global_id(0); vstore4(read_image%s(m, i), i, out); }",
			kind, suffix), items(n), p, out)
		for i := range n {
			for c, want := range l.read(p.texel([3]int{i})) {
				got, slack := colorAt(kind, out[4*i:])[c], choose(l.srgb, 32, 1.5)
				if l.meaning != "unorm" && l.meaning != "snorm" || want == math.Trunc(want) {
					slack = 0
				}
				if got != want && !(isFloat(kind) && ulpsOff(rounded(kind, got), want, want) <= slack) {
					t.Fatalf("%v: component %d of %x is %v, want %v", l, c, p.texel([3]int{i}), got, want)
				}
			}
		}
	}
}

func TestWritingEveryFormat(t *testing.T) {
	const n = 64
	rng := rand.New(rand.NewPCG(5, 6))
	for f := range launch.Formats {
		l, p, in := layoutOf(f), newPicture(f, [3]uint64{n, 1, 1}), make([]uint32, 4*(n+1))
		kind, suffix := l.color()
		for i := range in {
			if in[i] = uint32(awkward(rng, kind)); isFloat(kind) && i%3 > 0 {
				in[i] = uint32(moderate(rng, kind))
			}
		}
		beyond := slices.Clone(p.texel([3]int{n}))
		run(t, fmt.Sprintf("kernel void k(write_only image1d_t m, global %s *in) { int i = get_global_id(0); write_image%s(m, i, vload4(i, in)); }",
			kind, suffix), items(n+1), p, in)
		for i := range n {
			color, written, packed := colorAt(kind, in[4*i:]), p.texel([3]int{i}), f.Pack([4]uint32(in[4*i:]))
			if !l.holds(written, color) || !l.holds(packed, color) {
				t.Fatalf("%v: %v was written as %x and packed as %x", l, color, written, packed)
			}
		}
		if !bytes.Equal(p.texel([3]int{n}), beyond) {
			t.Errorf("%v: a write went past the image", l)
		}
	}
}

func TestSRGBSurvivesARoundTrip(t *testing.T) {
	p := newPicture(formatOf(t, driver.OrderSRGBA, driver.ChannelUnormInt8), [3]uint64{256, 1, 1})
	copy(p.texels, counting(1024))
	want := slices.Clone(p.texels)
	run(t, "kernel void k(read_write image1d_t m) { int i = get_global_id(0); write_imagef(m, i, read_imagef(m, i)); }", items(256), p)
	if !bytes.Equal(p.texels, want) {
		t.Errorf("got %x, want %x", p.texels, want)
	}
}

// A shape is a type of image. Its coordinates select x, y, z and the layer from a vector c.
type shape struct {
	name, coordinates string
	size              [3]uint64
	axes              int // that are sampled; any other is the layer
}

var shapes = []shape{
	{"image1d_t", "c.x", [3]uint64{7, 1, 1}, 1},
	{"image1d_array_t", "c.xz", [3]uint64{7, 1, 3}, 1},
	{"image2d_t", "c.xy", [3]uint64{7, 4, 1}, 2},
	{"image2d_depth_t", "c.xy", [3]uint64{7, 4, 1}, 2},
	{"image2d_array_t", "c", [3]uint64{7, 4, 3}, 2},
	{"image2d_array_depth_t", "c", [3]uint64{7, 4, 3}, 2},
	{"image3d_t", "c", [3]uint64{7, 4, 3}, 3},
}

func (s shape) isDepth() bool { return s.name[len(s.name)-len("depth_t"):] == "depth_t" }

func (s shape) picture(t *testing.T, order uint32) *picture {
	if s.isDepth() {
		order = driver.OrderDepth
	}
	return newPicture(formatOf(t, order, driver.ChannelUnormInt16), s.size)
}

type sampling struct {
	normalized         bool
	addressing, filter uint32
}

type tap struct {
	index  int
	weight float64
}

// taps follows the specification's "Image Addressing and Filtering" for one axis.
func (s sampling) taps(coordinate float32, size int) []tap {
	u := float64(coordinate)
	switch s.addressing {
	case driver.AddressRepeat:
		u -= math.Floor(u)
	case driver.AddressMirroredRepeat:
		u = math.Abs(u - 2*math.RoundToEven(u/2))
	}
	if s.normalized {
		u = float64(float32(u) * float32(size))
	}
	taps := []tap{{int(math.Floor(u)), 1}}
	if s.filter == driver.FilterLinear {
		i := math.Floor(u - 0.5)
		taps = []tap{{int(i), 1 - (u - 0.5 - i)}, {int(i) + 1, u - 0.5 - i}}
	}
	for i := range taps {
		if index := &taps[i].index; s.addressing == driver.AddressRepeat {
			*index = (*index + size) % size
		} else if s.addressing != driver.AddressClamp {
			*index = min(max(*index, 0), size-1)
		}
	}
	return taps
}

func (s sampling) sample(p *picture, axes int, c []float32) (color [4]float64) {
	taps := [3][]tap{1: {{0, 1}}, 2: {{min(max(int(math.RoundToEven(float64(c[2]))), 0), int(p.Size[2])-1), 1}}}
	for axis := range axes {
		taps[axis] = s.taps(c[axis], int(p.Size[axis]))
	}
	l := layoutOf(p.Format)
	for _, x := range taps[0] {
		for _, y := range taps[1] {
			for _, z := range taps[2] {
				texel := [4]float64{3: choose(l.channels == "rgba", 0, 1)}
				if uint(x.index) < uint(p.Size[0]) && uint(y.index) < uint(p.Size[1]) && uint(z.index) < uint(p.Size[2]) {
					texel = l.read(p.texel([3]int{x.index, y.index, z.index}))
				}
				for i := range color {
					color[i] += texel[i] * x.weight * y.weight * z.weight
				}
			}
		}
	}
	return color
}

func samplings() (all []sampling) {
	for addressing := uint32(driver.AddressNone); addressing <= driver.AddressMirroredRepeat; addressing++ {
		for _, filter := range []uint32{driver.FilterNearest, driver.FilterLinear} {
			if all = append(all, sampling{true, addressing, filter}); addressing < driver.AddressRepeat {
				all = append(all, sampling{false, addressing, filter})
			}
		}
	}
	return all
}

func TestSampling(t *testing.T) {
	const n = 150
	rng := rand.New(rand.NewPCG(7, 8))
	for _, shape := range shapes {
		for _, convert := range []string{"", "convert_int4"} {
			start := runner(t, fmt.Sprintf(`kernel void k(read_only %s m, sampler_t s, global float *in, global float *out) {
				%s4 c = %s(vload4(get_global_id(0), in));
				vstore4((float4)read_imagef(m, s, %s), get_global_id(0), out);
			}`, shape.name, map[string]string{"": "float", "convert_int4": "int"}[convert], convert, shape.coordinates))
			for i, s := range samplings() {
				if convert != "" && (s.normalized || s.filter == driver.FilterLinear) {
					continue
				}
				p, in, out := shape.picture(t, [...]uint32{driver.OrderRGBA, driver.OrderRG}[i%2]), make([]float32, 4*n), make([]float32, 4*n)
				for j := range in {
					if in[j] = float32(rng.IntN(48)-12) / 4; convert != "" {
						in[j] = float32(int(in[j]))
					} else if s.normalized && j%4 < shape.axes {
						in[j] = [...]float32{in[j] / 4, 4*rng.Float32() - 2, -1e-9}[j/4%3]
					}
				}
				start(items(n), p, uint32(launch.NewSampler(s.normalized, s.addressing, s.filter)), in, out)
				for j := 0; j < len(out); j += 4 {
					for c, want := range s.sample(p, shape.axes, in[j:]) {
						if got := float64(out[j+c]); !(math.Abs(got-want) < 2e-6) && (c == 0 || !shape.isDepth()) {
							t.Fatalf("%s, %+v, %s at %v: component %d is %v, want %v", shape.name, s, convert, in[j:][:3], c, got, want)
						}
					}
				}
			}
		}
	}
}

func TestWildCoordinatesStayInside(t *testing.T) {
	p := newPicture(formatOf(t, driver.OrderR, driver.ChannelUnsignedInt8), [3]uint64{3, 3, 3})
	for i := range p.texels {
		p.texels[i] = 0xee
	}
	for i := range 27 {
		p.texel([3]int{i % 3, i / 3 % 3, i / 9})[0] = 1
	}
	start := runner(t, `kernel void k(read_only image3d_t m, sampler_t s, global float *in, global uint *out) {
		float c = in[get_global_id(0)];
		out[get_global_id(0)] = read_imageui(m, s, (float4)c).x | read_imageui(m, s, as_int4((float4)c)).x | read_imageui(m, as_int4((float4)c)).x;
	}`)
	in := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 3e9, -3e9, math.Float32frombits(1 << 31), math.Float32frombits(1<<31 - 1)}
	for _, s := range samplings() {
		out := make([]uint32, len(in))
		if start(items(len(in)), p, uint32(launch.NewSampler(s.normalized, s.addressing, s.filter)), in, out); slices.Max(out) != 1 {
			t.Errorf("%+v: got %v", s, out)
		}
	}
}

// Each work-item turns one texel upside down, which it finds with the queries.
func TestUpdatingEveryShape(t *testing.T) {
	for i, s := range append(shapes, shape{"image1d_buffer_t", "c.x", [3]uint64{7, 1, 1}, 1}) {
		p, height, depth := s.picture(t, driver.OrderRG), "1", "1"
		if s.axes > 1 {
			height = "get_image_height(m) * (get_image_dim(m).x == w) * (get_image_dim(m).y == get_image_height(m))"
		}
		if s.size[2] > 1 {
			depth = [...]string{"get_image_array_size(m)", "get_image_depth(m)"}[s.axes/3]
		}
		p.Large = uint32(i % 2)
		want, answers := slices.Clone(p.texels), make([]uint32, 3)
		run(t, fmt.Sprintf(`kernel void k(read_write %s m, global int *answers) {
			int i = get_global_id(0), w = get_image_width(m), h = %s;
			int4 c = (int4)(i %% w, i / w %% h, i / w / h, 0);
			write_imagef(m, %[3]s, 1.0f - read_imagef(m, %[3]s));
			vstore3((int3)(get_image_channel_order(m), get_image_channel_data_type(m) == CLK_UNORM_INT16, (int)%[4]s), 0, answers);
		}`, s.name, height, s.coordinates, depth), items(int(s.size[0]*s.size[1]*s.size[2])), p, answers)
		for at := range want {
			if uint64(at)%p.RowPitch < s.size[0]*uint64(p.Format.Bytes) && uint64(at)%p.SlicePitch < s.size[1]*p.RowPitch {
				want[at] ^= 0xff
			}
		}
		if !bytes.Equal(p.texels, want) || !slices.Equal(answers, []uint32{p.Format.Order, 1, uint32(s.size[2])}) {
			t.Errorf("%s: the queries gave %#x, and the texels are\n%x, want\n%x", s.name, answers, p.texels, want)
		}
	}
}

func TestHalfColorsAndConstantSamplers(t *testing.T) {
	f := formatOf(t, driver.OrderR, driver.ChannelHalfFloat)
	from, to := newPicture(f, [3]uint64{2, 1, 1}), newPicture(f, [3]uint64{1, 1, 1})
	copy(from.texels, bytesOf([]uint16{0x3c00, 0x4200}))
	run(t, `constant sampler_t s = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
	kernel void k(read_only image2d_t from, write_only image2d_t to) {
		write_imageh(to, (int2)0, read_imageh(from, s, (float2)(0, 0.5f)) + read_imageh(from, (int2)0));
	}`, items(1), from, to)
	if got := layoutOf(f).read(to.texel([3]int{}))[0]; got != 3 {
		t.Errorf("got %v, want the mean of 1 and 3, and 1", got)
	}
}
