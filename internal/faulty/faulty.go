// Package faulty is a driver for tests: PoCL behind a layer that makes chosen calls fail.
//
// Drivers load once, and faults strike whoever calls next, so [Run] gives a test a process of its
// own, in which this is the only installed driver. A test that imports cl/system finds it by name:
//
//	func TestSomething(t *testing.T) {
//		faulty.Run(t, func(t *testing.T, d *faulty.Driver) {
//			device, err := cl.FindDevice("faulty")
//			...
//			for n := 0; ; n++ {
//				d.Inject(faulty.Fault{Skip: n})
//				work(device)
//				if len(d.Clear()) == 0 {
//					break // each call has had its turn
//				}
//			}
//		})
//	}
//
// Tests inside cl/system may call discover instead. The test is skipped where PoCL, a C compiler or
// the OpenCL headers are missing.
package faulty

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/driver"
)

// Fault says which calls fail. The zero value is the next call, whatever it is.
type Fault struct {
	Call  string // only calls of this entry point count, such as "clFlush"
	Skip  int    // how many succeed first
	Times int    // how many fail then: 0 means one, and Always all

	// With Inside only commands count. The driver accepts one, but when its turn comes does nothing
	// and ends it with Code. Commands that have its event in their wait list fail likewise. Others
	// run, even in the same queue, and clFinish succeeds. Without Inside the call has no effect,
	// even if it is a release, a flush or a wait.
	Inside bool

	// The default is OutOfResources for Inside, and otherwise OutOfHostMemory, which the
	// specification lists for every call.
	Code driver.Code
}

// Always is for Fault.Times.
const Always = -1

// Driver controls the driver. It is safe for concurrent use.
type Driver struct {
	inject func(call string, skip, times int, inside bool, code int32) bool
	clear  func(names []byte, size int) int
	calls  func(call string) int
}

// Inject adds a fault, counting calls from now. There is room for 16 between calls of Clear.
func (d *Driver) Inject(f Fault) {
	code := driver.OutOfHostMemory
	if f.Inside {
		code = driver.OutOfResources
	}
	if !d.inject(f.Call, f.Skip, cmp.Or(f.Times, 1), f.Inside, int32(cmp.Or(f.Code, code))) {
		panic(fmt.Sprintf("faulty: %+v names an unknown call, or is one fault too many", f))
	}
}

// Clear removes all faults, and returns the entry points that they struck, in order: the first
// hundred at least.
func (d *Driver) Clear() []string {
	names := make([]byte, 4096) // the size of the driver's record
	return strings.Fields(string(names[:d.clear(names, len(names))]))
}

// Calls returns how many calls of an entry point the driver has let through.
func (d *Driver) Calls(call string) int {
	n := d.calls(call)
	if n < 0 {
		panic("faulty: unknown call " + call)
	}
	return n
}

// Run runs test in a new process, with the same flags. There the calling test runs again from its
// start, so it should do little else.
func Run(t *testing.T, test func(*testing.T, *Driver)) {
	t.Helper()
	run(t, test)
}

// RunICD2 is Run with a driver of cl_khr_icd 2.0, whose dispatch table holds no functions.
func RunICD2(t *testing.T, test func(*testing.T, *Driver)) {
	t.Helper()
	run(t, test, "-DICD2")
}

// libraryVariable tells the new process what it is, and where the driver is.
const libraryVariable = "CLOVE_FAULTY_LIBRARY"

func run(t *testing.T, test func(*testing.T, *Driver), options ...string) {
	t.Helper()
	if library := os.Getenv(libraryVariable); library != "" {
		test(t, open(t, library))
		return
	}
	library := build(t, options)
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	// These name files that only one process may write.
	flags := slices.DeleteFunc(slices.Clone(os.Args[1:]), regexp.MustCompile(`^-test\.(testlogfile|\w+profile)=`).MatchString)
	child := exec.Command(os.Args[0], append(flags, "-test.run="+pattern, "-test.count=1", "-test.bench=", "-test.v=true")...)
	child.Env = append(os.Environ(), libraryVariable+"="+library, "OCL_ICD_VENDORS="+library, "OCL_ICD_FILENAMES=", "CLOVE_DEVICE=")
	if deadline, ok := t.Deadline(); ok { // a child that hangs must time out first, to say where
		child.Args = append(child.Args, fmt.Sprint("-test.timeout=", time.Until(deadline)*9/10))
	}
	output, err := child.CombinedOutput()
	switch text := string(output); {
	case err == nil && strings.Contains(text, "--- PASS: "+t.Name()+" "):
		t.Log(text)
	case err == nil && strings.Contains(text, "--- SKIP: "+t.Name()+" "):
		t.Skip(text)
	default:
		t.Fatalf("the test's process did not pass (%v):\n%s", err, text)
	}
}

//go:embed icd
var sources embed.FS

// build compiles the driver, and returns its path.
func build(t *testing.T, options []string) string {
	t.Helper()
	pocl, err := os.ReadFile("/etc/OpenCL/vendors/pocl.icd")
	if err != nil || !canLoad {
		t.Skip("the faulty driver needs PoCL on Linux")
	}
	if output, err := exec.Command("gcc", "-fsyntax-only", "-include", "CL/cl_icd.h", "-xc", os.DevNull).CombinedOutput(); err != nil {
		t.Skipf("the faulty driver needs gcc and the OpenCL headers: %v\n%s", err, output)
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, sources); err != nil {
		t.Fatal(err)
	}
	library := filepath.Join(folder, "faulty.so")
	options = append(options, "-shared", "-fPIC", "-pthread", fmt.Sprintf("-DREAL=%q", strings.TrimSpace(string(pocl))),
		"-o", library, filepath.Join(folder, "icd", "faulty.c"), "-ldl")
	if output, err := exec.Command("gcc", options...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return library
}
