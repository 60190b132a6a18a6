package main

import (
	"runtime"
	"strings"
	"testing"
)

func TestRandomKernelsAgreeWithGo(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	var log strings.Builder
	err := plan{seed: 1, count: 60, batch: 60, on: "native,interp,device=builtin", arch: runtime.GOARCH, log: &log}.run()
	if err != nil || strings.Count(log.String(), "60 of 60 kernels agree") != 3 {
		t.Errorf("%v\n%s", err, &log)
	}
}
