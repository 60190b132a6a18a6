package core

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clove-cl/clove/internal/driver"
)

func compiled(c *Context, source, options string) driver.Program {
	p := must(c.CreateProgram("", source))
	must(0, p.Compile(options, nil))
	return p
}

func load(c *Context, b []byte) (driver.Program, error) {
	return c.LoadProgram([]driver.Device{c.devices[0]}, [][]byte{b})
}

// result runs kernel k of a program on one work-item, and returns the int that it writes.
func result(q *Queue, p driver.Program) int {
	k, out := must(p.CreateKernel("k")), buffer(q.context, make([]byte, 4))
	defer func() { must(0, errors.Join(k.Release(), out.Release())) }()
	must(q.Launch(blocking, k, items(1), []driver.Arg{memArg(out)}))
	return int(binary.LittleEndian.Uint32(contents(q, out)))
}

func TestBuildAndRebuild(t *testing.T) {
	c, q := open(t, 0)
	p := must(c.CreateProgram("answer.cl", "#include \"base.h\"\nkernel void k(global int *p) { *p = BASE + N; }"))
	headers := fstest.MapFS{"base.h": {Data: []byte("#define BASE 40")}}
	wantCode(t, errOf(p.CreateKernel("k")), driver.InvalidProgramExecutable)
	wantCode(t, p.Build("-what", headers), driver.InvalidBuildOptions)
	wantCode(t, p.Build("", headers), driver.BuildProgramFailure)
	if log := string(must(p.BuildInfo(c.devices[0], driver.ProgramBuildLog))); !strings.Contains(log, "answer.cl:2:44: error") {
		t.Errorf("the log is %q", log)
	}
	for options, want := range map[string]int{"-DN=1": 41, "-DN=2": 42} {
		ok(t, p.Build(options, headers))
		if got := result(q, p); got != want {
			t.Errorf("with %s, got %d", options, got)
		}
	}
	wantCode(t, errOf(p.CreateKernel("other")), driver.InvalidKernelName)
	must(p.CreateKernel("k"))
	wantCode(t, p.Build("-DN=3", headers), driver.InvalidOperation)
}

func TestLinkThroughStoredLibrary(t *testing.T) {
	c, q := open(t, 0)
	main := compiled(c, "int twice(int); kernel void k(global int *p) { *p = twice(21); }", "")
	failed, err := c.LinkProgram("", []driver.Program{main})
	wantCode(t, err, driver.LinkProgramFailure)
	if log := must(failed.BuildInfo(c.devices[0], driver.ProgramBuildLog)); !bytes.Contains(log, []byte("twice")) {
		t.Errorf("the log is %q", log)
	}

	library := must(c.LinkProgram("-create-library", []driver.Program{compiled(c, "int twice(int x) { return F * x; }", "-DF=2")}))
	stored := must(library.Binaries())[0]
	loaded := must(load(c, stored))
	if !bytes.Equal(must(loaded.Binaries())[0], stored) {
		t.Error("loading a binary changed it")
	}
	linked := must(c.LinkProgram("", []driver.Program{main, loaded}))
	if got := result(q, linked); got != 42 {
		t.Errorf("got %d", got)
	}
	wantCode(t, errOf(c.LinkProgram("", []driver.Program{linked})), driver.InvalidOperation)
}

// Each sample is an executable of two units, whose kernel writes 42. Never change or remove one.
func TestStoredBinariesStillOpen(t *testing.T) {
	c, q := open(t, 0)
	samples := must(filepath.Glob("testdata/format*.bin"))
	if len(samples) != binaryVersion {
		t.Fatalf("there are %d samples for %d formats", len(samples), binaryVersion)
	}
	for _, name := range samples {
		p := must(load(c, must(os.ReadFile(name))))
		ok(t, p.Build("", nil))
		if got := result(q, p); got != 42 {
			t.Errorf("%s gives %d", name, got)
		}
	}
}

// The sample was built from narrow.cl when long long had 64 bits, and these are the results it gave.
func TestFormat1KeepsItsLongLong(t *testing.T) {
	c, q := open(t, 0)
	want := []int64{80808, 16, 32, 15, 3, 2, 0, 10, 36463, 8131, 16, 4}
	stored := must(os.ReadFile("testdata/narrow.bin"))
	for _, format := range []string{"as stored", "as saved again"} {
		p := must(load(c, stored))
		ok(t, p.Build("", nil))
		out, got := buffer(c, make([]byte, 8*len(want))), make([]int64, len(want))
		must(q.Launch(blocking, must(p.CreateKernel("k")), items(1), []driver.Arg{memArg(out)}))
		if must(binary.Decode(contents(q, out), binary.LittleEndian, got)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", format, got, want)
		}
		stored = must(p.Binaries())[0]
	}
}

func TestDamagedBinariesAreRefused(t *testing.T) {
	c, _ := open(t, 0)
	good := must(os.ReadFile("testdata/format1.bin"))
	for i := range good {
		flipped := bytes.Clone(good)
		flipped[i] ^= 1 << (i % 8)
		wantCode(t, errOf(load(c, flipped)), driver.InvalidBinary)
		if i > 0 {
			wantCode(t, errOf(load(c, good[:i])), driver.InvalidBinary)
		}
	}
	wantCode(t, errOf(load(c, append(good, 0))), driver.InvalidBinary)
}

// The checksum is put right, or the fuzzer would never get past it.
func FuzzBinary(f *testing.F) {
	for _, name := range must(filepath.Glob("testdata/*.bin")) {
		good := must(os.ReadFile(name))
		f.Add(good[:len(good)-4])
	}
	c, _ := open(f, 0)
	f.Fuzz(func(t *testing.T, body []byte) {
		b := binary.LittleEndian.AppendUint32(slices.Clip(body), crc32.ChecksumIEEE(body))
		p, err := load(c, b)
		if err != nil {
			wantCode(t, err, driver.InvalidBinary)
			return
		}
		// An older format comes back as the newest, which must then stay as it is.
		again := must(p.Binaries())[0]
		if version, _, _, _ := splitBinary(b); version < binaryVersion {
			migrated := must(load(c, again))
			b = must(migrated.Binaries())[0]
			ok(t, migrated.Release())
		}
		if !bytes.Equal(again, b) {
			t.Error("the binary changed")
		}
		// Building turns an object or a library into an executable, which must load too.
		if err := p.Build("", nil); err == nil {
			ok(t, must(load(c, must(p.Binaries())[0])).Release())
		} else if strings.Contains(err.Error(), "internal compiler error") {
			t.Error(err)
		}
		ok(t, p.Release())
	})
}
