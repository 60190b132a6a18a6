package cl_test

import (
	"fmt"
	"image"
	"image/color/palette"
	"image/draw"
	"testing"

	"github.com/clove-cl/clove/cl"
)

// decodedPictures has one of each type that the standard decoders return, opaque as a rule.
func decodedPictures(r image.Rectangle) map[string]image.Image {
	all := map[string]image.Image{}
	for _, img := range []image.Image{
		image.NewGray(r), image.NewGray16(r), image.NewRGBA(r), image.NewNRGBA(r), image.NewRGBA64(r), image.NewNRGBA64(r),
		image.NewCMYK(r), image.NewPaletted(r, palette.Plan9), image.NewNYCbCrA(r, image.YCbCrSubsampleRatio420),
	} {
		if canvas, ok := img.(draw.Image); ok {
			draw.Draw(canvas, r, image.White, image.Point{}, draw.Src)
		}
		all[fmt.Sprintf("%T", img)[len("*image."):]] = img
	}
	for ratio := image.YCbCrSubsampleRatio444; ratio <= image.YCbCrSubsampleRatio410; ratio++ {
		all[ratio.String()] = image.NewYCbCr(r, ratio)
	}
	return all
}

func TestImageOfAllocatesNothingPerPixel(t *testing.T) {
	q := must(must(cl.FindDevice("builtin")).Open())
	defer q.Close()
	for name, img := range decodedPictures(image.Rect(0, 0, 64, 64)) {
		if n := testing.AllocsPerRun(2, func() { check(t, must(cl.ImageOf(q, img)).Close()) }); n > 512 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkImageOf(b *testing.B) {
	q := must(must(cl.FindDevice("builtin")).Open())
	defer q.Close()
	for name, img := range decodedPictures(image.Rect(0, 0, 1024, 768)) {
		b.Run(name+"/ImageOf", func(b *testing.B) {
			for b.Loop() {
				check(b, must(cl.ImageOf(q, img)).Close())
			}
		})
		b.Run(name+"/draw", func(b *testing.B) {
			for b.Loop() {
				draw.Draw(image.NewRGBA(img.Bounds()), img.Bounds(), img, image.Point{}, draw.Src)
			}
		})
	}
}
