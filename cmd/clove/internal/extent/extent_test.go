package extent

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/front/clc"
)

const ids = "int i = get_global_id(0), x = i;"

func ints(values ...uint32) (a Arg) {
	for _, n := range values {
		a.Value = binary.LittleEndian.AppendUint32(a.Value, n)
	}
	return a
}

func find(t *testing.T, params, body string, l Launch) string {
	t.Helper()
	if strings.Contains(body, "y") {
		body = "int y = get_global_id(1);" + body
	}
	m, err := clc.LowerSource(`typedef struct { int h, w; } sizes;
		__attribute__((noinline)) void set(global int *p, int at) { p[at] = at; }
		kernel void k(`+params+") {"+ids+body+"}", "k")
	if err != nil {
		t.Fatal(err)
	}
	size, err := Find(m, l)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(size)
}

// says compares a range exactly, and an error by a phrase.
func says(got, want string) bool { return got == want || want[0] != '[' && strings.Contains(got, want) }

func TestBuffers(t *testing.T) {
	type shape = []int
	const disagree, none = "no one range", "no array has"
	for _, c := range []struct {
		body     string
		a, b     shape
		n        uint32
		borrowed bool // b's shape
		l        Launch
		want     string
	}{
		{body: "atomic_add(b, a[i]);", a: shape{4}, b: shape{1}, want: "[4]"},
		{body: "atomic_inc(&b[a[i]]);", a: shape{10, 100}, b: shape{256}, want: "[1000]"},
		{body: "b[i] = a[b[i]];", a: shape{256}, b: shape{9}, want: "[9]"},
		{body: "b[i] = a[i % n];", a: shape{3}, b: shape{9}, n: 3, want: "[9]"},
		{body: "b[i] = a[i / 2];", a: shape{4}, b: shape{8}, want: "[8]"},
		{body: "b[i] = get_local_id(0) + get_local_id(2);", a: shape{4}, b: shape{8}, want: "[8]"},
		{body: "b[0] = a[0];", a: shape{4}, b: shape{8}, want: "[1]"},
		{body: "if (i < n) b[i] += a[i];", a: shape{1}, b: shape{1}, want: "[1]"},
		{body: "b[i] += a[i];", a: shape{0, 3}, b: shape{0, 3}, want: "[0]"},
		{body: "b[i] += a[i];", a: shape{}, b: shape{}, want: "[1]"},
		{body: "set(b, i);", a: shape{4}, b: shape{5}, want: "[5]"},
		{body: "b[i] = a[i];", a: shape{4}, b: shape{5}, want: disagree},
		{body: "atomic_add(b, i);", a: shape{4}, b: shape{1}, want: none},
		{body: "b[i * i] = 1;", a: shape{4}, b: shape{16}, want: none},

		// Margins, runs and loops.
		{body: "b[i] = a[i + 1] - a[i];", a: shape{6}, b: shape{5}, want: "[5]"},
		{body: "b[i] = a[i + n] - a[i];", a: shape{4, 5}, b: shape{3, 5}, n: 5, want: "[15]"},
		{body: "b[i] = a[max(i - 1, 0)];", a: shape{6}, b: shape{6}, borrowed: true, want: "[6]"},
		{body: "b[i] = a[2 * i] + a[2 * i + 1];", a: shape{8}, b: shape{4}, want: "[4]"},
		{body: "b[i] = a[2 * i] + a[2 * i + 1];", a: shape{8}, b: shape{8}, borrowed: true, want: "b=zeros:SHAPE"},
		{body: "b[2 * i] = b[2 * i + 1] = a[i];", a: shape{4}, b: shape{8}, want: "[4]"},
		{body: "b[2 * i] = b[2 * i + 1] = a[i];", a: shape{4}, b: shape{4}, borrowed: true, want: "b=zeros:SHAPE"},
		{body: "vstore4(vload4(i, a), i, b);", a: shape{3, 8}, b: shape{3, 8}, borrowed: true, want: "[6]"},
		{body: "for (int c = 0; c < 3; c++) a[3 * i + c]++;", a: shape{4, 5, 3}, want: "[20]"},
		{body: "for (int k = 0; k < n; k++) b[i] += a[i + k];", a: shape{9}, b: shape{7}, n: 3, want: "[7]"},
		{body: "for (int k = 0; k < n; k++) b[i] += a[i * n + k];", a: shape{4, 3}, b: shape{4}, n: 3, want: "[4]"},
		{body: "for (int k = 0; k < n; k++) b[i] += a[i * n + k];", a: shape{4, 3}, b: shape{4, 3}, n: 3, borrowed: true, want: disagree},
		{body: "for (int k = 1; k < 4; k++) a[k * n + i]++;", a: shape{4, 3}, n: 3, want: "[3]"},
		{body: "for (; i < n; i += get_global_size(0)) atomic_add(b, a[i]);", a: shape{4, 3}, b: shape{1}, n: 12, want: "[12]"},
		{body: "for (int k = 0; k < n; k++) atomic_add(b, a[i] * a[k]);", a: shape{5}, b: shape{1}, n: 5, want: "[5]"},
		{body: "b[n - 1 - i] = i;", b: shape{5}, n: 5, want: "[5]"},
		{body: "int r = i / n, c = i % n; b[r * n + c] = r;", b: shape{4, 5}, n: 5, want: "[20]"},

		// Branches.
		{body: "if (i < n) b[i] = a[i + 1] - a[i];", a: shape{6}, b: shape{5}, n: 5, want: "[5]"},
		{body: "if (i < 2) b[i] = 0; atomic_inc(&b[a[i]]);", a: shape{9}, b: shape{2}, want: "[9]"},
		{body: "if (i < 2) b[i] = 0; atomic_inc(&b[a[i] > a[i + 1]]);", a: shape{9}, b: shape{2}, want: disagree},
		{body: "b[i] = i < n ? a[i] : 0;", a: shape{3}, b: shape{8}, n: 3, want: "[8]"},
		{body: "if (i < n) b[i] = a[i];", a: shape{3}, b: shape{8}, n: 3, want: disagree},
		{body: "global int *p = b; if (n) { p = a; b[0]++; } p[i]++;", a: shape{3}, b: shape{8}, n: 1, want: "[3]"},

		// Dimensions.
		{body: "b[y * n + x] = a[x * 4 + y];", a: shape{3, 4}, b: shape{4, 3}, n: 3, want: "[3 4]"},
		{body: "b[x * n + y] = 1;", b: shape{4, 3}, n: 3, want: "[4 3]"},
		{body: "b[mad24(y, n, x)] = 1;", b: shape{4, 1}, n: 1, want: "[1 4]"},
		{body: "b[y * get_global_size(0) + x] = 1;", b: shape{4, 3}, want: "[3 4]"},
		{body: "b[y * s.w + x] = 1;", b: shape{4, 3}, n: 3, want: "[3 4]"},
		{body: "b[(3 - y) * n + x] = 1;", b: shape{4, 3}, n: 3, want: "[3 4]"},
		{body: "atomic_inc(&b[a[3 * (y * n + x) + 1]]);", a: shape{4, 5, 3}, b: shape{16, 16}, n: 5, want: "[5 4]"},
		{body: "b[y * n + x] = a[2 * y * 2 * n + 2 * x];", a: shape{4, 6}, b: shape{2, 3}, n: 3, want: "[3 2]"},
		{body: "for (int k = 0; k < 5; k++) b[y * n + x] += a[y * 5 + k] * a[k * n + x];", a: shape{5, 5}, b: shape{2, 3}, n: 3, want: "[3 2]"},
		{body: "atomic_add(b, a[x] * b[y]);", a: shape{3}, b: shape{7}, want: "[3 7]"},
		{body: "b[(get_global_id(2) * 3 + y) * 4 + x] = 1;", b: shape{2, 3, 4}, want: "[4 3 2]"},
		{body: "b[y * n + x] = 1;", b: shape{4, 3}, n: 4, want: none},

		// Groups and offsets.
		{body: "b[get_group_id(0)] = a[get_group_id(0) * get_local_size(0) + get_local_id(0)];", a: shape{64}, b: shape{4}, want: "[64]"},
		{body: "b[get_group_id(0) * 16 + get_local_id(0)] = 1;", b: shape{64}, want: none},
		{body: "b[get_group_id(0) * 16 + get_local_id(0)] = 1;", b: shape{64}, l: Launch{Group: shape{16}}, want: "[64]"},
		{body: "b[get_local_id(0)] = a[i];", a: shape{64}, b: shape{4}, l: Launch{Group: shape{4}}, want: "[64]"},
		{body: "b[get_local_id(0)] = 1;", b: shape{4}, want: none},
		{body: "b[get_local_id(0)] = 1;", b: shape{4}, l: Launch{Group: shape{4}}, want: "[4]"},
		{body: "b[i - get_global_offset(0)] = i;", b: shape{4}, l: Launch{Offset: shape{2}}, want: "[4]"},
		{body: "b[i] = i;", b: shape{4}, l: Launch{Offset: shape{2}}, want: none},
	} {
		c.l.Args = []Arg{{Name: "a", Shape: c.a, Element: 4}, {Name: "b", Shape: c.b, Element: 4, Borrowed: c.borrowed}, ints(c.n), ints(0, c.n)}
		if got := find(t, "global int *a, global int *b, int n, sizes s", c.body, c.l); !says(got, c.want) {
			t.Errorf("%s with %v and %v gives %s, want %s", c.body, c.a, c.b, got, c.want)
		}
	}
}

func TestImages(t *testing.T) {
	args := []Arg{{Shape: []int{4, 6}, Element: 16, Image: true}, {Shape: []int{2, 3}, Element: 16, Image: true}, ints(0), {Shape: []int{256}, Element: 4}}
	for body, want := range map[string]string{
		"atomic_inc(&bins[read_imageui(src, (int2)(x, y)).x]);":                                                               "[6 4]",
		"atomic_inc(&bins[read_imageui(src, s, (float2)(x, y) + 0.5f).x]);":                                                   "[6 4]",
		"write_imagef(dst, (int2)(x, y), read_imagef(src, s, 2 * (int2)(x, y)));":                                             "[3 2]",
		"write_imagef(dst, (int2)(x, y), read_imagef(src, s, ((float2)(x, y) + 0.5f) / convert_float2(get_image_dim(dst))));": "[3 2]",
		"write_imagef(dst, (int2)(get_image_width(dst) - 1 - x, y), read_imagef(src, s, (int2)(x + 1, y)));":                  "[3 2]",
		"write_imagef(dst, (int2)(x, y), read_imagef(src, s, (int2)(x, y)));":                                                 "no one range",
	} {
		if got := find(t, "read_only image2d_t src, write_only image2d_t dst, sampler_t s, global int *bins", body, Launch{Args: args}); !says(got, want) {
			t.Errorf("%s gives %s, want %s", body, got, want)
		}
	}
}
