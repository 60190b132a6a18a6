package cl_test

import (
	"errors"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/clove-cl/clove/cl"
	"pgregory.net/rapid"
)

// side is one side of a rectangular transfer: a box in an array that starts skip elements in.
type side struct {
	skip           int
	origin, extent [3]int
}

func drawSide(t *rapid.T, size [3]int) (s side) {
	for i := range size {
		s.origin[i] = rapid.IntRange(0, 3).Draw(t, "origin")
		s.extent[i] = s.origin[i] + size[i] + rapid.IntRange(0, 3).Draw(t, "margin")
	}
	s.skip = rapid.IntRange(0, 5).Draw(t, "skip")
	return s
}

// indices is the model: where each element of the box is, in order.
func (s side) indices(size [3]int) (all []int) {
	for z := range size[2] {
		for y := range size[1] {
			for x := range size[0] {
				all = append(all, s.skip+((s.origin[2]+z)*s.extent[1]+s.origin[1]+y)*s.extent[0]+s.origin[0]+x)
			}
		}
	}
	return all
}

type narrowable[V any] interface {
	Cols(lo, hi int) V
	Rows(lo, hi int) V
	Planes(lo, hi int) V
}

func narrow[V narrowable[V]](v V, s side, size [3]int) V {
	o := s.origin
	return v.Cols(o[0], o[0]+size[0]).Rows(o[1], o[1]+size[1]).Planes(o[2], o[2]+size[2])
}

func regionOf[T any](b *cl.Buffer[T], s side, size [3]int) cl.Region[T] {
	return narrow(b.Slice(s.skip, b.Len()).Region(s.extent[:]...), s, size)
}

func viewOf[T any](data []T, s side, size [3]int) cl.View[T] {
	return narrow(cl.ViewOf(data[s.skip:], s.extent[:]...), s, size)
}

func TestRectangularTransfersMatchModel(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		rapid.Check(t, func(t *rapid.T) { checkTransfer(t, q, func(i int) uint8 { return uint8(i*7 + i>>8) }) })
		rapid.Check(t, func(t *rapid.T) {
			checkTransfer(t, q, func(i int) [3]uint8 { return [3]uint8{uint8(i), uint8(i >> 8), uint8(i >> 16)} })
		})
	})
}

func TestRectangularTransfersOnAStrictDriver(t *testing.T) {
	q := openBuiltin(t)
	cl.RefuseTallRegions(q)
	rapid.Check(t, func(t *rapid.T) { checkTransfer(t, q, func(i int) int32 { return int32(i) }) })
}

func checkTransfer[T comparable](t *rapid.T, q *cl.Queue, element func(int) T) {
	size := [3]int{rapid.IntRange(1, 40).Draw(t, "width"), rapid.IntRange(1, 5).Draw(t, "height"), rapid.IntRange(1, 3).Draw(t, "depth")}
	kind := rapid.SampledFrom([]string{"read", "write", "copy", "within"}).Draw(t, "kind")
	from, to := drawSide(t, size), drawSide(t, size)
	if kind == "within" && rapid.Bool().Draw(t, "same pitches") {
		for i := range size {
			from.extent[i] = max(from.extent[i], to.extent[i])
		}
		to.extent, to.skip = from.extent, from.skip
	}
	sources, targets := from.indices(size), to.indices(size)
	// Each array ends at the box's last element, or one short of it.
	short := rapid.IntRange(0, 9).Draw(t, "short") == 9
	src, dst := make([]T, slices.Max(sources)+1), make([]T, slices.Max(targets)+1)
	if kind == "within" {
		dst = make([]T, max(len(src), len(dst)))
		src = dst
	}
	for i := range dst {
		dst[i] = element(100_000 + i)
	}
	for i := range src {
		src[i] = element(i)
	}
	want, wantErr := slices.Clone(dst), error(nil)
	for i, target := range targets {
		want[target] = src[sources[i]]
		if kind == "within" && slices.Contains(sources, target) {
			wantErr = cl.ErrCopyOverlap
		}
	}
	if short {
		dst, wantErr = dst[:len(dst)-1], cl.ErrInvalidValue
	}

	a, b := must(cl.BufferOf(q, src)), must(cl.BufferOf(q, dst))
	var e *cl.Event
	switch kind {
	case "read":
		e = regionOf(a, from, size).Read(viewOf(dst, to, size))
	case "write":
		e = regionOf(b, to, size).Write(viewOf(src, from, size))
	case "copy":
		e = regionOf(a, from, size).CopyTo(regionOf(b, to, size))
	case "within":
		e = regionOf(b, from, size).CopyTo(regionOf(b, to, size))
	}
	if err := e.Wait(ctx); !errors.Is(err, wantErr) {
		t.Fatalf("got error %v, want %v", err, wantErr)
	}
	if kind != "read" {
		dst = must(b.Get(ctx))
	}
	if err := errors.Join(a.Close(), b.Close()); err != nil || wantErr == nil && !slices.Equal(dst, want) {
		t.Fatalf("got %v and error %v, want %v", dst, err, want)
	}
}

func TestRegionErrors(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		b, data := must(cl.NewBuffer[int32](q, 12)), make([]int32, 12)
		for want, e := range map[string]func() *cl.Event{
			"4×3×1, but the other side is 3×4×1":   func() *cl.Event { return b.Region(4, 3).Read(cl.ViewOf(data, 3, 4)) },
			"columns 2 to 5 are outside the 4":     func() *cl.Event { return b.Region(4, 3).Cols(2, 5).Read(cl.ViewOf(data)) },
			"rows -1 to 1 are outside":             func() *cl.Event { return b.Region(4, 2).Write(cl.ViewOf(data, 4, 3).Rows(-1, 1)) },
			"need 16 elements, but the buffer has": func() *cl.Event { return b.Region(4, 4).Read(cl.ViewOf(data, 4, 4)) },
			"need 12 elements, but the slice has":  func() *cl.Event { return b.Region(4, 3).Read(cl.ViewOf(data[1:], 4, 3)) },
			"that memory can have":                 func() *cl.Event { return b.Region(math.MaxInt/4, 8).Cols(0, 1).Read(cl.ViewOf(data)) },
			"cannot view a *image.YCbCr":           func() *cl.Event { return b.Region().Write(cl.Pixels[int32](&image.YCbCr{})) },
			"pixels of 1 bytes":                    func() *cl.Event { return b.Region().Write(cl.Pixels[int32](&image.Gray{})) },
		} {
			fails(t, e().Wait(ctx), cl.ErrInvalidValue, want)
		}
		// A pitch that is never stepped may be as large as it likes.
		check(t, b.Region(math.MaxInt/8, 2).Crop(image.Rect(1, 0, 3, 1)).Write(cl.ViewOf([]int32{5, 6})).Wait(ctx))
		holds(t, b.Slice(1, 3), 5, 6)
	})
}

func TestPixelsOfSubImage(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		img := image.NewRGBA(image.Rect(-2, -2, 3, 3))
		img.SetRGBA(2, 2, color.RGBA{1, 2, 3, 4})
		corner := cl.Pixels[cl.Uchar4](img.SubImage(image.Rect(1, 1, 3, 3)))
		b := must(cl.NewBuffer[cl.Uchar4](q, 4))
		b.Region(2, 2).Write(corner)
		holds(t, b, cl.Uchar4{}, cl.Uchar4{}, cl.Uchar4{}, cl.Uchar4{1, 2, 3, 4})
		check(t, b.Region(2, 2).Read(cl.Pixels[cl.Uchar4](img).Crop(image.Rect(0, 1, 2, 3))).Wait(ctx))
		equal(t, img.RGBAAt(-1, 0), color.RGBA{1, 2, 3, 4})
	})
}
