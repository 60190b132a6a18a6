//go:build linux

// Package hosts tests that kernels' faults are survived in processes that handle the same signals
// themselves, and that those processes' own handling goes on working.
package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/clove-cl/clove/internal/core" // so that a change to the driver voids a cached result
)

func TestHosts(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the driver")
	}
	dir := t.TempDir()
	guest := filepath.Join(dir, "libguest.so")
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-o", guest, "testdata/guest.c", "-lOpenCL").CombinedOutput(); err != nil {
		t.Skipf("needs OpenCL's headers and loader: %v\n%s", err, out)
	}
	if out, err := exec.Command("make", "-C", "../../..", "driver", "BUILD="+dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Setenv("OCL_ICD_VENDORS", filepath.Join(dir, "libclove.so"))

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
