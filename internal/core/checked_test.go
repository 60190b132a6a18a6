package core

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/launch"
)

func openWith(t *testing.T, options ContextOptions) (*Context, *Queue) {
	c := must(NewContext(must(Platform(spirv.Compiler{}).Devices()), options)).(*Context)
	q := must(c.CreateQueue(c.devices[0], 0)).(*Queue)
	t.Cleanup(func() { ok(t, errors.Join(q.Release(), c.Release())) })
	return c, q
}

// wantFinding takes "" for none.
func wantFinding(t *testing.T, what string, err error, pattern string) {
	t.Helper()
	finding, _ := errors.AsType[Finding](err)
	if pattern == "" && err != nil || !regexp.MustCompile(pattern).MatchString(string(finding)) {
		t.Errorf("%s: got %v, want %q", what, err, pattern)
	}
}

func svmArg(memory []byte, at int) driver.Arg {
	return driver.Arg{Kind: driver.ArgSVM, Pointer: launch.Pointer(launch.Address(memory) + uint64(at))}
}

func TestWhoAsksForChecks(t *testing.T) {
	for _, c := range []struct {
		variable, options string
		forC              bool
		want              check.Mode
	}{
		{"", "", false, check.Bounds},
		{"", "", true, check.Bounds | check.Lenient},
		{"bounds", "", true, check.Bounds},
		{"", "-DX -clove-check=bounds -w", true, check.Bounds},
		{"off", "", false, 0},
		{"", "-clove-check=off", true, 0},
		{"off", "-clove-check=bounds", false, check.Bounds},
		{"races", "-clove-check=off", true, check.Bounds | check.Races},
	} {
		t.Setenv("CLOVE_CHECK", c.variable)
		context, q := openWith(t, ContextOptions{ForC: c.forC})
		k := kernel(context, addSource, c.options)
		if got := context.checksOf(k.(*Kernel).program.product.checks); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
		// Without checks the last byte falls in the buffer's padding.
		_, err := q.Launch(blocking, k, items(4), []driver.Arg{memArg(buffer(context, make([]byte, 3))), intArg(1)})
		wantFinding(t, fmt.Sprint(c), err, map[bool]string{true: `^test.cl:1:\d+: work-item \(3,0,0\)`}[c.want != 0])
	}

	c, _ := open(t, 0)
	p := compiled(c, addSource, "-clove-check=races")
	if bytes.Contains(must(p.Binaries())[0], []byte(check.Option)) {
		t.Error("the binary keeps the option")
	}
	wantCode(t, p.Build("-clove-check=what", nil), driver.InvalidBuildOptions)
	t.Setenv("CLOVE_CHECK", "what")
	wantCode(t, errOf(NewContext(must(Platform(spirv.Compiler{}).Devices()), ContextOptions{})), driver.InvalidValue)
}

// Each way of supplying the zeros must give the same: a cushion, cold code, and cold code that tells.
func TestReadsJustOutsideGiveZerosInC(t *testing.T) {
	const source = `kernel void k(global const uchar *in, global uint *out, int at) {
		out[get_global_id(0)] = as_uint(vload4(0, in + at + (int)get_global_id(0)));
	}`
	var notices []string
	for _, notice := range []func(string){nil, func(text string) { notices = append(notices, text) }} {
		c, q := openWith(t, ContextOptions{ForC: true, Notice: notice})
		k, host := kernel(c, source, ""), bytes.Repeat([]byte{0xa5}, 400)
		copy(host[200:], counting(40))
		padded := append(append(make([]byte, 40), host[200:240]...), make([]byte, 40)...)
		for _, in := range []driver.Mem{buffer(c, host[200:240]), must(c.CreateBuffer(driver.MemUseHostPtr, 40, host[200:240]))} {
			out := buffer(c, make([]byte, 4*117))
			run := func(at int) error {
				return errOf(q.Launch(blocking, k, items(117), []driver.Arg{memArg(in), memArg(out), intArg(at)}))
			}
			ok(t, run(-40))
			for i, got := 0, contents(q, out); i < 117; i++ {
				if !bytes.Equal(got[4*i:][:4], padded[i:][:4]) {
					t.Fatalf("at offset %d: got %v", i-40, got[4*i:][:4])
				}
			}
			wantFinding(t, "before", run(-41), `\(0,0,0\) reads \d bytes? at offset -41 of "in" \(40 bytes\)`)
			wantFinding(t, "after", run(-39), `\(116,0,0\) reads \d bytes? at offset (77|80) of "in"`)
		}
	}
	if len(notices) == 0 || !strings.HasPrefix(notices[0], "test.cl:2:") {
		t.Errorf("the notices are %q", notices)
	}
}

func TestSubBuffersReachTheirParentsOnlyInC(t *testing.T) {
	for _, forC := range []bool{false, true} {
		c, q := openWith(t, ContextOptions{ForC: forC})
		k, whole := kernel(c, "kernel void k(global uchar *p, int at) { p[at] = 1; }", ""), buffer(c, make([]byte, 512))
		part := must(whole.(*Mem).SubBuffer(0, 128, 128))
		for at, fails := range map[int]bool{0: false, 127: false, -128: !forC, 383: !forC, -129: true, 384: true} {
			_, err := q.Launch(blocking, k, items(1), []driver.Arg{memArg(part), intArg(at)})
			wantFinding(t, fmt.Sprint(forC, at), err, map[bool]string{true: "writes 1 byte"}[fails])
		}
	}
}

func TestPointersAreCheckedAgainstTheirAllocations(t *testing.T) {
	for _, forC := range []bool{false, true} {
		c, q := openWith(t, ContextOptions{ForC: forC})
		shared, links, host := must(c.AllocSVM(0, 100, 0)), must(c.AllocSVM(0, 8, 0)), launch.AlignedBytes(100, 8)
		direct := kernel(c, "kernel void k(global uchar *p, int at) { p[at] = 1; }", "")
		stored := kernel(c, "kernel void k(global ulong *link, int at) { ((global uchar *)*link)[at] = 1; }", "")
		for _, from := range []int{0, 40, 100} {
			binary.NativeEndian.PutUint64(links, launch.Address(shared)+uint64(from))
			for at, want := range map[int]string{0: "", 99: "", -1: `offset -1 of .* \(100 bytes\)`, 100: "offset 100 of", 1 << 20: "offset 1048576 of"} {
				wantFinding(t, "argument", errOf(q.Launch(blocking, direct, items(1), []driver.Arg{svmArg(shared, from), intArg(at - from)})), want)
				wantFinding(t, "stored", errOf(q.Launch(blocking, stored, items(1), []driver.Arg{svmArg(links, 0), intArg(at - from)})), want)
			}
		}
		follow := func(address uint64) error {
			binary.NativeEndian.PutUint64(links, address)
			return errOf(q.Launch(blocking, stored, items(1), []driver.Arg{svmArg(links, 0), intArg(0)}))
		}
		wantFinding(t, "in the padding", follow(launch.Address(shared)+104), "offset 104 of an allocation")
		wantFinding(t, "null", follow(8), "offset 8 of a null pointer")
		wantFinding(t, "a buffer", follow(launch.Address(buffer(c, []byte{0}).(*Mem).data)), "")
		wantFinding(t, "the host's", follow(launch.Address(host)), map[bool]string{false: "leads to no object"}[forC])
		if got := host[0] == 1; got != forC {
			t.Errorf("the host's memory holds %d", host[0])
		}
		ok(t, c.FreeSVM(unsafe.Pointer(&shared[0])))
		if !forC {
			wantFinding(t, "freed", follow(launch.Address(shared)), "leads to no object")
		}
	}
}

func TestPointersToVariablesOutliveTheirKernel(t *testing.T) {
	c, q := open(t, 0)
	k := kernel(c, `global uchar bytes[2] = {1, 2}, *global kept;
		kernel void keep() { kept = bytes; }
		kernel void k(global uchar *out, int at) { *out = kept[at]; }`, "-cl-std=CL3.0")
	must(q.Launch(blocking, must(k.(*Kernel).program.CreateKernel("keep")), items(1), nil))
	out := buffer(c, []byte{0})
	wantFinding(t, "outside", errOf(q.Launch(blocking, k, items(1), []driver.Arg{memArg(out), intArg(2)})), `offset 2 of .* \(2 bytes\)`)
	if must(q.Launch(blocking, k, items(1), []driver.Arg{memArg(out), intArg(1)})); contents(q, out)[0] != 2 {
		t.Errorf("got %v", contents(q, out))
	}
}

func TestSmallTablesGiveZerosToo(t *testing.T) {
	c, q := openWith(t, ContextOptions{ForC: true})
	k := kernel(c, "kernel void k(global const uint *table, global uchar *x) { size_t i = get_global_id(0); x[i] = table[(char)x[i]]; }", "")
	x := buffer(c, bytes.Repeat([]byte{0xff, 16, 31, 2}, 1<<14))
	must(q.Launch(blocking, k, items(1<<16), []driver.Arg{memArg(buffer(c, bytes.Repeat([]byte{7}, 64))), memArg(x)}))
	if got := contents(q, x); !bytes.Equal(got, bytes.Repeat([]byte{0, 0, 0, 7}, 1<<14)) {
		t.Errorf("got %v", got[:4])
	}
}
