package main

import (
	"image"
	"image/color"
	"os"
	"testing"
)

// reference is the kernel in Go, for one pixel of a rectangle.
func reference(src *image.RGBA, r image.Rectangle, x, y int) color.RGBA {
	var sum [4]int
	total := 0
	for dy := -radius; dy <= radius; dy++ {
		for dx := -radius; dx <= radius; dx++ {
			weight := (radius + 1 - max(dx, -dx)) * (radius + 1 - max(dy, -dy))
			at := src.PixOffset(min(max(x+dx, r.Min.X), r.Max.X-1), min(max(y+dy, r.Min.Y), r.Max.Y-1))
			for c := range sum {
				sum[c] += weight * int(src.Pix[at+c])
			}
			total += weight
		}
	}
	channel := func(c int) uint8 { return uint8((sum[c] + total/2) / total) }
	return color.RGBA{channel(0), channel(1), channel(2), channel(3)}
}

func TestBlursOnlyTheRectangle(t *testing.T) {
	before, after := chessboard(61, 47), chessboard(61, 47)
	r := image.Rect(9, 12, 50, 33)
	if err := blur(after.SubImage(r)); err != nil {
		t.Fatal(err)
	}
	for y := range 47 {
		for x := range 61 {
			want := before.RGBAAt(x, y)
			if image.Pt(x, y).In(r) {
				want = reference(before, r, x, y)
			}
			if got := after.RGBAAt(x, y); got != want {
				t.Fatalf("pixel (%d, %d) is %v, want %v", x, y, got, want)
			}
		}
	}
}

func TestFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("slow on the interpreter")
	}
	t.Chdir(t.TempDir())
	if err := run(nil); err != nil {
		t.Fatal(err)
	}
	picture, err := load("blur.png")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := picture.At(320, 240), reference(chessboard(640, 480), image.Rect(120, 120, 520, 360), 320, 240); got != want {
		t.Errorf("the middle pixel is %v, want %v", got, want)
	}
	if run([]string{"missing.png", "blur.png"}) == nil || run([]string{os.Args[0], "blur.png"}) == nil {
		t.Error("no error for a bad input")
	}
	if _, err := load("blur.png"); err != nil {
		t.Errorf("a failed run damaged the output: %v", err)
	}
}
