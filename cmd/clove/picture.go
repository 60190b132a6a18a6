package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"
	"slices"

	"github.com/clove-cl/clove/cmd/clove/internal/npy"
)

// maxPixels keeps a few bytes of header from asking for all memory.
const maxPixels = 1 << 28

// white returns the number that stands for a full channel, beside a PNG of 16 bits if deep and else of 8.
func white(n npy.Number, deep bool) float64 {
	switch {
	case n.Kind == 'f' || n.Kind == 'b':
		return 1
	case isUshort(n), deep && n.Size > 1:
		return math.MaxUint16
	}
	return math.MaxUint8
}

func isUshort(n npy.Number) bool { return n.Kind == 'u' && n.Size == 2 }

// top returns the highest sample of a PNG.
func top(deep bool) float64 {
	if deep {
		return math.MaxUint16
	}
	return math.MaxUint8
}

// straight returns a colour that is not premultiplied, without rounding one that never was.
func straight(c color.Color) [4]uint16 {
	if c, ok := c.(color.NRGBA); ok {
		return [4]uint16{uint16(c.R) * 0x101, uint16(c.G) * 0x101, uint16(c.B) * 0x101, uint16(c.A) * 0x101}
	}
	wide := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return [4]uint16{wide.R, wide.G, wide.B, wide.A}
}

// decodeImage reads a PNG or a JPEG, whose colours it gives in the 8 bits that other programs would.
func decodeImage(data []byte) (image.Image, error) {
	if config, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && int64(config.Width)*int64(config.Height) > maxPixels {
		return nil, fmt.Errorf("%d×%d pixels are over the limit of %d", config.Width, config.Height, maxPixels)
	}
	picture, format, err := image.Decode(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, errors.New("it is not a PNG or a JPEG")
	} else if err != nil || format != "jpeg" {
		return picture, err
	}
	colours := image.NewRGBA(picture.Bounds())
	draw.Draw(colours, colours.Rect, picture, colours.Rect.Min, draw.Src)
	return colours, nil
}

// decodePicture reads a picture. The choice of channels is empty or what follows the file's name.
func (p *parameter) decodePicture(data []byte, choice string) error {
	each := p.element.Numbers()
	channels, ok := map[string]int{"": each, "gray": 1, "grey": 1, "rgb": 3, "rgba": 4}[choice]
	if !ok {
		return fmt.Errorf("choose the channels with :gray, :rgb or :rgba, not %q", ":"+choice)
	} else if channels == 2 || channels > 4 || each != 1 && each != channels {
		return fmt.Errorf("an element is %d numbers, and a pixel is 1, 3 or 4 as chosen", each)
	}
	picture, err := decodeImage(data)
	if err != nil {
		return err
	}
	width, height := picture.Bounds().Dx(), picture.Bounds().Dy()
	p.array = &npy.Array{Type: p.element, Shape: []int{height, width}, Data: make([]byte, width*height*channels/each*p.element.Size)}
	if p.hasChannelAxis = channels > each; p.hasChannelAxis {
		p.array.Shape = append(p.array.Shape, channels)
	}
	model := picture.ColorModel()
	p.deep = model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
	cursor := p.array.Cursor()
	for i := range width * height {
		c := straight(picture.At(i%width, i/width))
		coloured := channels == 1 && (c[0] != c[1] || c[1] != c[2])
		switch {
		case choice == "" && coloured:
			return errors.New("the picture has colours, but an element is one number; add :gray, :rgb or :rgba to its name")
		case choice == "" && channels < 4 && c[3] != math.MaxUint16:
			return errors.New("the picture has transparency, which an element has no room for; to drop it, add :gray or :rgb to its name")
		case coloured:
			c[0] = color.Gray16Model.Convert(color.RGBA64{c[0], c[1], c[2], math.MaxUint16}).(color.Gray16).Y
		}
		for _, sample := range c[:channels] {
			if err := p.storeSample(cursor, sample, coloured); err != nil {
				return fmt.Errorf("at pixel (%d, %d), %w", i%width, i/width, err)
			}
		}
	}
	return nil
}

// storeSample stores a level of 16 bits. Unless it was mixed from several, it must come back as it was.
func (p *parameter) storeSample(cursor *npy.Cursor, sample uint16, mixed bool) error {
	number, place := cursor.Next()
	fraction, full := float64(sample)/math.MaxUint16, white(number, p.deep)
	level := fraction * full
	if number.Kind != 'f' {
		level = math.Round(level)
	}
	if err := number.Store(place, npy.Float(level)); err != nil {
		return err
	}
	was := math.Round(fraction * top(p.deep))
	if back := math.Round(number.Load(place).Float() / full * top(p.deep)); back != was && !mixed {
		return fmt.Errorf("the sample %v of %v needs a wider type, such as ushort or float", was, top(p.deep))
	}
	return nil
}

func pictureShape(a *npy.Array) (width, height, channels int, err error) {
	shape, channels := a.Shape, a.Type.Numbers()
	if len(shape) == 3 && channels == 1 {
		shape, channels = shape[:2], shape[2]
	}
	isPixel := channels == 1 || channels == 3 || channels == 4
	if len(shape) != 2 || shape[0] == 0 || shape[1] == 0 || !isPixel {
		return 0, 0, 0, fmt.Errorf("a picture is rows of pixels of 1, 3 or 4 numbers, not the shape %v of %d", a.Shape, a.Type.Numbers())
	}
	return shape[1], shape[0], channels, nil
}

// jpegQuality keeps the loss below what the eye sees.
const jpegQuality = 95

// encodePicture returns a JPEG or a PNG. The latter has 16 bits for an array of ushort and, after a deep input, for any
// type that is wider than a byte.
func encodePicture(a *npy.Array, deep, asJPEG bool) ([]byte, error) {
	width, height, channels, err := pictureShape(a)
	if err != nil {
		return nil, err
	}
	deep = slices.ContainsFunc(a.Type.Fields, func(f npy.Field) bool { return isUshort(f.Number) || deep && f.Size > 1 })
	depth := 1
	if deep {
		depth = 2
	}
	stored := channels + channels/3*(4-channels) // RGB is stored with alpha
	pix := bytes.Repeat([]byte{math.MaxUint8}, width*height*stored*depth)
	cursor := a.Cursor()
	for i := range width * height * channels {
		number, place := cursor.Next()
		value, full := number.Load(place), white(number, deep)
		sample := math.Round(value.Float() / full * top(deep))
		if !(sample >= 0 && sample <= top(deep)) {
			return nil, fmt.Errorf("pixel (%d, %d) has the value %s, but black is 0 and white is %v; scale or clamp it in the kernel, or write an .npy file",
				i/channels%width, i/channels/width, number.Format(value), full)
		}
		bits, at := uint16(sample), (i/channels*stored+i%channels)*depth
		pix[at] = byte(bits >> 8)
		pix[at+depth-1] = byte(bits)
	}
	stride, bounds := width*stored*depth, image.Rect(0, 0, width, height)
	picture := map[int]image.Image{
		1: &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, 2: &image.Gray16{Pix: pix, Stride: stride, Rect: bounds},
		4: &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}, 8: &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds},
	}[stored*depth]
	var file bytes.Buffer
	switch {
	case !asJPEG:
		err = png.Encode(&file, picture)
	case !picture.(interface{ Opaque() bool }).Opaque():
		err = errors.New("the result has transparency, which a JPEG has no room for; write a PNG")
	default:
		err = jpeg.Encode(&file, picture, &jpeg.Options{Quality: jpegQuality})
	}
	return file.Bytes(), err
}
