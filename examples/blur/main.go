// Blur blurs the middle of a picture with an OpenCL kernel.
//
//	go run ./examples/blur [in.png out.png]
//
// With no arguments it draws its own picture and writes blur.png. To let it use a GPU, add
//
//	import _ "github.com/clove-cl/clove/cl/system"
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"

	"github.com/clove-cl/clove/cl"
)

// The arithmetic is in integers, so every device gives the same picture.
const source = `
kernel void blur(global const uchar4 *src, global uchar4 *dst, int width, int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    uint4 sum = 0;
    uint total = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            uint weight = (radius + 1 - abs(dx)) * (radius + 1 - abs(dy));
            int at = clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1);
            sum += convert_uint4(src[at]) * weight;
            total += weight;
        }
    dst[y * width + x] = convert_uchar4((sum + total / 2) / total);
}`

const radius = 6

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "blur:", err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	picture, out := image.Image(chessboard(640, 480)), "blur.png"
	switch len(args) {
	case 0:
	case 2:
		if picture, err = load(args[0]); err != nil {
			return err
		}
		out = args[1]
	default:
		return errors.New("usage: blur [in.png out.png]")
	}
	// Colours mix rightly when premultiplied by alpha, as those of an RGBA are.
	bounds := picture.Bounds()
	rgba := image.NewRGBA(bounds)
	draw.Draw(rgba, bounds, picture, bounds.Min, draw.Src)
	middle := bounds.Inset(min(bounds.Dx(), bounds.Dy()) / 4)
	if err := blur(rgba.SubImage(middle)); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, rgba); err != nil {
		return err
	}
	if err := os.WriteFile(out, encoded.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Println("wrote", out)
	return nil
}

// blur blurs a picture, or a rectangle of one, in place.
func blur(picture image.Image) (err error) {
	q, err := cl.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	prog, err := q.Build(source, cl.FileName("blur.cl"))
	if err != nil {
		return err
	}
	pixels := cl.Pixels[cl.Uchar4](picture)
	w, h, _ := pixels.Size()
	src, err := cl.NewBuffer[cl.Uchar4](q, w*h)
	if err != nil {
		return err
	}
	dst, err := cl.NewBuffer[cl.Uchar4](q, w*h)
	if err != nil {
		return err
	}

	src.Region(w, h).Write(pixels)
	run := prog.Kernel("blur").Launch(cl.Range(w, h), src, dst, w, h, radius)
	if err := dst.Region(w, h).Read(pixels).Wait(context.Background()); err != nil {
		return err // the first failure of the three commands
	}
	fmt.Printf("blurred %d×%d pixels on %v in %v\n", w, h, q.Device(), run.Duration())
	return nil
}

func load(path string) (image.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return picture, nil
}

func chessboard(width, height int) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			c := color.RGBA{250, 245, 235, 255}
			if (x/20+y/20)%2 == 0 {
				c = color.RGBA{uint8(255 * x / width), 60, uint8(255 * y / height), 255}
			}
			picture.SetRGBA(x, y, c)
		}
	}
	return picture
}
