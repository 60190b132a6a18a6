package cl_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func TestPicturesRoundTrip(t *testing.T) {
	bounds := image.Rect(2, 3, 7, 6)
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		for _, picture := range []draw.Image{
			image.NewNRGBA(bounds), image.NewRGBA(bounds), image.NewNRGBA64(bounds), image.NewGray(bounds), image.NewGray16(bounds),
			image.NewPaletted(bounds, color.Palette{color.Black, color.White, color.NRGBA{200, 10, 30, 7}}),
		} {
			for i := range 15 {
				picture.Set(2+i%5, 3+i/5, color.NRGBA64{uint16(4001 * i), 0x1234, uint16(65535 - 999*i), uint16(65535 - 4500*i)})
			}
			m, err := cl.ImageOf(q, picture)
			supported(t, err)
			got, err := m.Crop(image.Rect(1, 1, 5, 3)).Get(ctx)
			check(t, err)
			equal(t, got.Bounds(), image.Rect(0, 0, 4, 2))
			for i := range 8 {
				equal(t, got.At(i%4, i/4), got.ColorModel().Convert(picture.At(3+i%4, 4+i/4)))
			}
		}
	})
}

func TestSamplers(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		src, err := cl.ImageOf(q, &image.Gray{Pix: []byte{0, 200}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}, cl.ReadOnly)
		supported(t, err)
		dst := must(cl.NewImage(q, cl.ImageSpec{Width: 1, Height: 1, Format: cl.Format{Order: cl.OrderRGBA, Type: cl.SingleFloat}}))
		k := must(q.Build(`kernel void sample(read_only image2d_t src, sampler_t s, float2 at, write_only image2d_t dst) {
			write_imagef(dst, (int2)(0, 0), read_imagef(src, s, at));
		}`)).Kernel("sample")
		for _, c := range []struct {
			sampler cl.Sampler
			x       float32
			want    uint8
		}{
			{cl.Sampler{}, 9, 200},
			{cl.Sampler{Addressing: cl.AddressClamp}, 9, 0},
			{cl.Sampler{Filter: cl.FilterLinear}, 1, 100},
			{cl.Sampler{Normalized: true, Addressing: cl.AddressRepeat}, 1.25, 0},
		} {
			k.Launch(cl.Range(1), src, c.sampler, cl.Float2{c.x, 0.5}, dst)
			got, err := dst.Get(ctx)
			check(t, err)
			equal(t, uint8((int(got.(*image.NRGBA64).NRGBA64At(0, 0).R)+128)/257), c.want)
		}

		launch := func(args ...any) error { return k.Launch(cl.Range(1), args...).Wait(ctx) }
		volume := must(cl.NewImage(q, cl.ImageSpec{Width: 2, Height: 2, Depth: 2}))
		fails(t, launch(volume, cl.Sampler{}, cl.Float2{}, dst), cl.ErrInvalidArgValue, "image2d_t takes an Image2D, not an Image3D")
		fails(t, launch(src, 0, cl.Float2{}, dst), cl.ErrInvalidArgValue, "sampler_t takes cl.Sampler")
		fails(t, launch(src, cl.Sampler{Addressing: cl.AddressRepeat}, cl.Float2{}, dst), cl.ErrInvalidArgValue, "Normalized")
		fails(t, launch(src, cl.Sampler{}, cl.Float2{}, src), cl.ErrInvalidArgValue, "ReadOnly")
		fails(t, launch(src.Crop(image.Rect(0, 0, 1, 1)), cl.Sampler{}, cl.Float2{}, dst), cl.ErrInvalidArgValue, "whole image")
		fails(t, launch(must(cl.NewBuffer[int32](q, 1)), cl.Sampler{}, cl.Float2{}, dst), cl.ErrInvalidArgValue, "takes *cl.Image")
	})
}

func TestImageTransfers(t *testing.T) {
	format := cl.Format{Order: cl.OrderRGBA, Type: cl.UnsignedInt8}
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		for _, spec := range []cl.ImageSpec{
			{Type: cl.Image1D, Width: 4}, {Type: cl.Image1DArray, Width: 4, Depth: 3}, {Width: 4, Height: 3},
			{Type: cl.Image2DArray, Width: 4, Height: 3, Depth: 2}, {Width: 4, Height: 3, Depth: 2},
		} {
			spec.Format = format
			t.Run(fmt.Sprint(spec.Type, spec.Depth), func(t *testing.T) { checkImageTransfers(t, q, spec) })
		}

		buffer := must(cl.BufferOf(q, sequence[int32](4)))
		m := must(cl.NewImage(q, cl.ImageSpec{Type: cl.Image1DBuffer, Width: 4, Format: format, Buffer: buffer}))
		got := make([]int32, 4)
		check(t, m.Read(cl.ViewOf(got)).Wait(ctx))
		equal(t, got, sequence[int32](4))
		fails(t, m.Fill(cl.Float4{}).Wait(ctx), cl.ErrInvalidValue, "cl.Uint4")
		fails(t, m.Read(cl.ViewOf(got[1:])).Wait(ctx), cl.ErrInvalidValue, "[16 1 1]")
		fails(t, m.CopyTo(buffer.Slice(0, 1)).Wait(ctx), cl.ErrInvalidValue, "16 bytes")
		fails(t, errorOf(cl.NewImage(q, cl.ImageSpec{Width: 4})), cl.ErrInvalidImageSize, "height 0")
	})
}

func checkImageTransfers(t *testing.T, q *cl.Queue, spec cl.ImageSpec) {
	a, err := cl.NewImage(q, spec)
	supported(t, err)
	b := must(cl.NewImage(q, spec))
	w, h, d := a.Size()
	info := must(a.Info())
	equal(t, []int{info.Width, info.Depth, info.PixelSize}, []int{4, spec.Depth, 4})
	equal(t, slices.Contains(must(q.Context().ImageFormats(info.Type)), spec.Format), true)

	data := sequence[int32](w * h * d)
	a.Write(cl.ViewOf(data, w, h, d))
	b.Fill(cl.Uint4{1, 1, 0, 0})
	a.Crop(image.Rect(2, 0, 4, h)).CopyTo(b.Crop(image.Rect(0, 0, 2, h)))
	want := make([]int32, len(data))
	for i := range want {
		if want[i] = 0x101; i%4 < 2 {
			want[i] = int32(i + 2)
		}
	}
	buffer := must(cl.NewBuffer[int32](q, len(data)))
	supported(t, b.CopyTo(buffer).Wait(ctx))
	holds(t, buffer, want...)
	a.CopyFrom(buffer)
	check(t, a.Map(ctx, cl.MapRead, func(pix []byte, row, plane int) {
		equal(t, int32(pix[(d-1)*plane+(h-1)*row+4]), want[len(want)-3])
	}))
	last := make([]int32, w*h)
	check(t, a.Planes(d-1, d).Read(cl.ViewOf(last, w, h)).Wait(ctx))
	equal(t, last, want[len(want)-w*h:])
}
