package cl_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove-cl/clove/cl"
)

// foreign hides a picture's type.
type foreign struct{ draw.Image }

var pictureArea = image.Rect(2, 4, 8, 8)

// pictures returns one of each type with random pixels, each a part of a larger one.
func pictures(seed uint64) (all []image.Image) {
	random, whole := rand.New(rand.NewPCG(seed, 1)), image.Rect(-2, 2, 11, 9)
	colour := func() color.NRGBA64 {
		bits := random.Uint64()
		return color.NRGBA64{uint16(bits), uint16(bits >> 16), uint16(bits >> 32), uint16(bits >> 48)}
	}
	palette := color.Palette{color.Black, color.NRGBA{200, 10, 30, 7}, color.RGBA{1, 90, 40, 128}, color.White, color.NRGBA{9, 99, 250, 255}}
	for _, m := range []draw.Image{
		image.NewGray(whole), image.NewGray16(whole), image.NewAlpha(whole), image.NewAlpha16(whole), image.NewRGBA(whole), image.NewRGBA64(whole),
		image.NewNRGBA(whole), image.NewNRGBA64(whole), image.NewCMYK(whole), image.NewPaletted(whole, palette), foreign{image.NewNRGBA(pictureArea)},
	} {
		for i := range whole.Dx() * whole.Dy() {
			m.Set(whole.Min.X+i%whole.Dx(), whole.Min.Y+i/whole.Dx(), colour())
		}
		all = append(all, m)
	}
	for _, ratio := range []image.YCbCrSubsampleRatio{image.YCbCrSubsampleRatio444, image.YCbCrSubsampleRatio420} {
		m := image.NewNYCbCrA(whole, ratio)
		for _, plane := range [][]byte{m.Y, m.Cb, m.Cr, m.A} {
			for i := range plane {
				plane[i] = byte(100 + random.IntN(56)) // within RGB's gamut
			}
		}
		all = append(all, m, &image.YCbCr{Y: slices.Clone(m.Y), Cb: slices.Clone(m.Cb), Cr: slices.Clone(m.Cr), YStride: m.YStride, CStride: m.CStride, SubsampleRatio: ratio, Rect: whole})
	}
	for i, m := range all {
		if m, ok := m.(interface {
			SubImage(image.Rectangle) image.Image
		}); ok {
			all[i] = m.SubImage(pictureArea)
		}
	}
	return append(all, pictureArea)
}

func pixelsOf(m image.Image) cl.AnyView {
	switch m.(type) {
	case *image.Gray, *image.Alpha, *image.Paletted:
		return cl.Pixels[uint8](m)
	}
	return cl.Pixels[cl.Uchar4](m)
}

// sameColours compares got with want as a model converts it, to within some levels of 8 bits.
func sameColours(t *testing.T, what string, got, want image.Image, model color.Model, levels int) {
	t.Helper()
	equal(t, got.Bounds().Size(), want.Bounds().Size())
	for i := range want.Bounds().Dx() * want.Bounds().Dy() {
		at := image.Pt(i%want.Bounds().Dx(), i/want.Bounds().Dx())
		p, q := at.Add(got.Bounds().Min), at.Add(want.Bounds().Min)
		ours, theirs := got.At(p.X, p.Y), model.Convert(want.At(q.X, q.Y))
		r, g, b, a := ours.RGBA()
		r2, g2, b2, a2 := theirs.RGBA()
		for c, level := range [...]uint32{r, g, b, a} {
			if off := int(level) - int([...]uint32{r2, g2, b2, a2}[c]); max(off, -off) > levels*0x101 || levels == 0 && ours != theirs {
				t.Errorf("%s of a %T: pixel %v is %v, want %v", what, want, at, ours, theirs)
				return
			}
		}
	}
}

func TestKernelsSeeThePicturesColours(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		k := must(q.Build(`kernel void look(read_only image2d_t src, global float4 *seen) {
			int x = get_global_id(0), y = get_global_id(1);
			seen[y * get_global_size(0) + x] = read_imagef(src, (int2)(x, y));
		}`)).Kernel("look")
		size := pictureArea.Size()
		for _, picture := range pictures(1) {
			m, err := cl.ImageOf(q, picture)
			supported(t, err)
			got := must(m.Get(ctx))
			sameColours(t, "Get", got, picture, got.ColorModel(), 0)
			if model := picture.ColorModel(); model == color.GrayModel || model == color.Gray16Model {
				equal(t, fmt.Sprintf("%T", got), fmt.Sprintf("%T", picture))
			}

			out, seen := must(cl.NewBuffer[cl.Float4](q, size.X*size.Y)), image.NewNRGBA64(image.Rectangle{Max: size})
			k.Launch(cl.Range(size.X, size.Y), m, out)
			for i, c := range must(out.Get(ctx)) {
				level := func(channel int) uint16 { return uint16(math.Round(float64(c[channel]) * math.MaxUint16)) }
				seen.SetNRGBA64(i%size.X, i/size.X, color.NRGBA64{level(0), level(1), level(2), level(3)})
			}
			sameColours(t, "a kernel's view", seen, picture, color.NRGBA64Model, 2)
		}
	})
}

func TestTransfersKeepColours(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		have := must(q.Context().ImageFormats(cl.Image2D))
		for _, format := range []cl.Format{
			{cl.OrderRGBA, cl.UnormInt8}, {cl.OrderBGRA, cl.UnormInt8}, {cl.OrderARGB, cl.UnormInt8}, {cl.OrderRGBA, cl.UnsignedInt8},
			{cl.OrderRGBA, cl.UnormInt16}, {cl.OrderRGBA, cl.HalfFloat}, {cl.OrderRGBA, cl.SingleFloat},
		} {
			if !slices.Contains(have, format) {
				continue
			}
			m := must(cl.NewImage(q, cl.ImageSpec{Format: format, Width: pictureArea.Dx(), Height: pictureArea.Dy()}))
			for i, picture := range pictures(2) {
				m.Write(pixelsOf(picture))
				got := must(m.Get(ctx))
				sameColours(t, fmt.Sprint("Write to ", format), got, picture, got.ColorModel(), 2)

				back := pictures(3)[i]
				read := m.Read(pixelsOf(back))
				if _, fixed := back.(image.Rectangle); fixed {
					fails(t, read.Wait(ctx), cl.ErrInvalidValue, "cannot be set")
					continue
				}
				check(t, q.Finish(ctx)) // covers the conversion too
				levels := 3
				switch back.(type) {
				case *image.NRGBA, *image.Gray, *image.Alpha, *image.Paletted, foreign:
					levels = 0
				}
				sameColours(t, fmt.Sprint("Read from ", format), back, picture, color.ModelFunc(func(c color.Color) color.Color { return c }), levels)
			}
		}
	})
}

func TestTransfersOfPartsOfPictures(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		src, dst := image.NewCMYK(pictureArea), image.NewRGBA64(pictureArea)
		src.SetCMYK(4, 5, color.CMYK{C: 255})
		m, err := cl.ImageOf(q, image.NewNRGBA(image.Rect(0, 0, 3, 3)))
		supported(t, err)
		m.Crop(image.Rect(1, 1, 3, 3)).Write(cl.Pixels[cl.Uchar4](src).Crop(image.Rect(1, 0, 3, 2)))
		check(t, m.Read(cl.Pixels[cl.Ushort4](dst).Crop(image.Rect(3, 1, 6, 4))).Wait(ctx))
		equal(t, []color.RGBA64{dst.RGBA64At(7, 7), dst.RGBA64At(6, 6), dst.RGBA64At(5, 5)},
			[]color.RGBA64{{0, 0xffff, 0xffff, 0xffff}, {0xffff, 0xffff, 0xffff, 0xffff}, {}})
	})
}

func TestPicturesOfOneChannel(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		bounds := image.Rect(0, 0, 2, 1)
		grey, err := cl.ImageOf(q, image.NewGray(bounds))
		supported(t, err)
		for _, m := range []*cl.Image{grey, must(cl.NewImage(q, cl.ImageSpec{Format: cl.Format{cl.OrderR, cl.SingleFloat}, Width: 2, Height: 1}))} {
			mask, colours := image.NewAlpha(bounds), image.NewRGBA(bounds)
			m.Write(cl.Pixels[uint8](&image.Paletted{Pix: []byte{1, 0}, Stride: 2, Rect: bounds, Palette: color.Palette{color.White, color.Gray{9}}}))
			m.Read(cl.Pixels[uint8](mask))
			check(t, m.Read(cl.Pixels[cl.Uchar4](colours)).Wait(ctx))
			check(t, q.Finish(ctx))
			equal(t, mask.Pix, []byte{9, 255})
			equal(t, colours.Pix, []byte{9, 9, 9, 255, 255, 255, 255, 255})
			colours.Pix[5] = 0
			fails(t, m.Write(cl.Pixels[cl.Uchar4](colours)).Wait(ctx), cl.ErrInvalidValue, "cannot hold the colour at (1,0)")
		}
	})
}

func TestBadPictures(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		one := image.Rect(0, 0, 1, 1)
		m, err := cl.ImageOf(q, one)
		supported(t, err)
		for _, c := range []struct {
			picture image.Image
			target  error
			phrase  string
		}{
			{image.White, cl.ErrInvalidImageSize, "no bounds"},
			{image.Rect(0, 0, 1<<30, 1<<30), cl.ErrInvalidImageSize, "1073741824×"},
			{image.Rect(math.MinInt, 0, math.MaxInt, 1), cl.ErrInvalidImageSize, "from 1×1"},
			{&image.RGBA{}, cl.ErrInvalidImageSize, "0×0"},
			{image.Rectangle{Min: image.Pt(2, 2)}, cl.ErrInvalidImageSize, "from 1×1"},
			{nil, cl.ErrInvalidValue, "nil"},
			{(*image.Gray)(nil), cl.ErrInvalidValue, "nil"},
			{&image.Gray16{Pix: []byte{1}, Stride: 2, Rect: one}, cl.ErrInvalidValue, "cannot have 1 bytes"},
			{image.NewPaletted(one, nil), cl.ErrInvalidValue, "a palette of 0"},
		} {
			fails(t, errorOf(cl.ImageOf(q, c.picture)), c.target, c.phrase)
			if m.Write(pixelsOf(c.picture)).Wait(ctx) == nil || m.Read(pixelsOf(c.picture)).Wait(ctx) == nil {
				t.Errorf("a transfer took %#v", c.picture)
			}
		}
	})
}
