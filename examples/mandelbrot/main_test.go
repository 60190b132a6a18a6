package main

import (
	"bytes"
	"image"
	"runtime"
	"testing"
)

func TestKernelDrawsWhatTheLoopDoes(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("Go fuses multiplications and additions here, and kernels do not")
	}
	const width, height = 200, 150
	got, want := image.NewGray(image.Rect(0, 0, width, height)), image.NewGray(image.Rect(0, 0, width, height))
	for i := range width * height {
		shade(i%width, i/width, want)
	}
	if err := runShade(t.Context(), width, height, got); err != nil || !bytes.Equal(got.Pix, want.Pix) {
		t.Errorf("the pictures differ, with the error %v", err)
	}
}
