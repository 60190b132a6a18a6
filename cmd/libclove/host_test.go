//go:build linux && cgo

package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// TestHosts builds the two libraries, and loads them into a C program and a Go program.
func TestHosts(t *testing.T) {
	if _, err := exec.LookPath("make"); err != nil || testing.Short() {
		t.Skip("it needs make, and builds the driver")
	}
	dir := t.TempDir()
	run := func(t *testing.T, name string, args ...string) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		if output, err := exec.CommandContext(ctx, name, args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, output)
		}
	}
	library, host := filepath.Join(dir, "libclove.so"), filepath.Join(dir, "host")
	run(t, "make", "-C", "../..", "driver", "BUILD="+dir)
	t.Run("C", func(t *testing.T) {
		run(t, "cc", "-o", host, "testdata/host.c", "-ldl", "-lm")
		run(t, host, library)
	})
	t.Run("Go", func(t *testing.T) {
		run(t, "go", "build", "-o", host, "./testdata/gohost")
		run(t, host, library)
	})
}
