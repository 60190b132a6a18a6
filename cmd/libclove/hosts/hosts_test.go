//go:build linux

// Package hosts tests that the driver leaves other people's processes as they were, and that kernels'
// faults are survived in those that handle the same signals themselves.
package hosts

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	_ "github.com/clove-cl/clove/internal/core" // so that a change to the driver voids a cached result
)

// driver builds the driver once, in a folder that the loader will look in.
var driver = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("make", "-C", "../../..", "driver", "BUILD="+os.Getenv("OCL_ICD_VENDORS")).CombinedOutput()
})

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "clove-")
	if err == nil {
		err = errors.Join(os.Setenv("OCL_ICD_VENDORS", folder+"/"), os.Unsetenv("OCL_ICD_FILENAMES"))
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	m.Run()
}

// compile makes something of C that uses the driver through the loader, and returns its path.
func compile(t *testing.T, args ...string) string {
	if _, err := os.Stat("/usr/include/CL/cl.h"); err != nil || testing.Short() {
		t.Skip("needs OpenCL's headers and loader, and builds the driver")
	}
	if out, err := driver(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	made := filepath.Join(t.TempDir(), "made")
	if out, err := exec.Command("cc", append(args, "-o", made, "-lOpenCL")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return made
}

func TestHosts(t *testing.T) {
	guest := compile(t, "-shared", "-fPIC", "testdata/guest.c")
	const pythonReport = "survived\nFatal Python error: Segmentation fault"
	for name, c := range map[string]struct {
		needs   string
		command []string
		want    string
	}{
		"faulthandler first": {"python3", []string{"python3", "testdata/host.py", guest, "first"}, pythonReport},
		"faulthandler later": {"python3", []string{"python3", "testdata/host.py", guest, "later"}, pythonReport},
		"JVM":                {"javac", []string{"java", "testdata/Host.java", guest}, "survived\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(c.needs); err != nil {
				t.Skip(err)
			}
			host := exec.CommandContext(t.Context(), c.command[0], c.command[1:]...)
			host.Env = append(os.Environ(), "CLOVE_THREADS=3")
			out, err := host.CombinedOutput()
			if !strings.Contains(string(out), c.want) || strings.Count(string(out), "Fatal") > 1 {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
