//go:build linux && (amd64 || arm64)

package system

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/driver"
)

// The API's suite, in package cl, tests everything else on each installed driver.

func TestCallThatTheDriverLacks(t *testing.T) {
	old := &library{version: 12, resolve: func(f function) uintptr {
		if f.since > 12 {
			t.Errorf("read the slot of %s, past the end of the table", f.name)
		}
		return 0
	}}
	for _, f := range []function{clSVMAlloc, clLinkProgram} {
		if err := old.call(f); !errors.Is(err, errors.ErrUnsupported) || !errors.Is(err, driver.InvalidOperation) || !strings.Contains(err.Error(), f.name) {
			t.Errorf("%s gave %v", f.name, err)
		}
	}
}

func TestScriptStopsAtTheFirstFailure(t *testing.T) {
	var calls [][9]uintptr
	record := newCallback(func(a, b, c, d, e, f, g, h, i uintptr) uintptr {
		calls = append(calls, [9]uintptr{a, b, c, d, e, f, g, h, i})
		return a
	})
	s := append(script{}.add(record, 0, 1, 2, 3, 4, 5, 6, 7, 8).add(record, 0, 9, 10, 11).add(record, 12, 13).add(record, 0, 0), 0)
	for _, run := range []func(script) int32{script.run, script.runEach} {
		calls = nil
		if code := run(s); code != 12 || len(calls) != 3 || fmt.Sprint(calls[0], calls[1][:4], calls[2][:2]) != "[0 1 2 3 4 5 6 7 8] [0 9 10 11] [12 13]" {
			t.Errorf("got code %d after the calls %v", code, calls)
		}
	}
}

// fakeDriver is an ICD with a name and a version, and no devices.
const fakeDriver = `
#include <string.h>
static int info(void *p, unsigned name, size_t size, char *out, size_t *needed) {
	const char *answer = name == 0x902 ? NAME : VERSION;
	if (needed) *needed = strlen(answer) + 1;
	if (out) strcpy(out, answer);
	return 0;
}
static int devices(void) { return -1; }
static void *table[149] = {0, info, [2 ... 148] = devices}, *platform = table;
int clIcdGetPlatformIDsKHR(unsigned n, void **out, unsigned *count) {
	if (count) *count = 1;
	if (out) *out = &platform;
	return 0;
}`

func TestDiscovery(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip(err)
	}
	vendors := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(vendors, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for name, version := range map[string]string{"Good": "1.2", "Old": "1.1", "Clove": "3.0"} {
		library := filepath.Join(vendors, name+".so")
		cc := exec.Command("cc", "-shared", "-fPIC", "-xc", "-", "-o", library, `-DNAME="`+name+`"`, `-DVERSION="OpenCL `+version+` fake"`)
		cc.Stdin = strings.NewReader(fakeDriver)
		if output, err := cc.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		write(name+".icd", library+"\r\n")
		write(name+"-again.icd", library)
	}
	write("missing.icd", "libnowhere.so")
	write("empty.icd", "\n")
	write("other.icd", "libc.so.6")
	t.Setenv("OCL_ICD_VENDORS", vendors)
	t.Setenv("OCL_ICD_FILENAMES", "")

	platforms, err := discover()
	if err != nil && strings.Contains(err.Error(), "Good.so") {
		t.Skip("cc builds for another machine:", err)
	}
	if len(platforms) != 1 || goString(must(platforms[0].Info(driver.PlatformName))) != "Good" || len(must(platforms[0].Devices())) != 0 {
		t.Errorf("got the platforms %v", platforms)
	}
	for _, want := range []string{"missing.icd: libnowhere.so", "empty.icd: the file names no library", "libc.so.6 is not an OpenCL driver", `Old has version "OpenCL 1.1 fake"`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v does not say %q", err, want)
		}
	}
}
