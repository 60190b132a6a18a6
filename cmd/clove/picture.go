package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/clove-cl/clove/cmd/clove/internal/npy"
)

// maxPixels keeps a few bytes of header from asking for all memory.
const maxPixels = 1 << 28

// white returns the number that stands for a full channel.
func white(n npy.Number) float64 {
	switch {
	case n.Kind == 'f' || n.Kind == 'b':
		return 1
	case n.Kind == 'u' && n.Size == 2:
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

// decodePicture reads a PNG. The choice of channels is empty or what follows the file's name.
func (p *parameter) decodePicture(data []byte, choice string) error {
	each := p.element.Numbers()
	channels, ok := map[string]int{"": each, "gray": 1, "grey": 1, "rgb": 3, "rgba": 4}[choice]
	if !ok {
		return fmt.Errorf("choose the channels with :gray, :rgb or :rgba, not %q", ":"+choice)
	} else if channels == 2 || channels > 4 || each != 1 && each != channels {
		return fmt.Errorf("an element is %d numbers, and a pixel is 1, 3 or 4 as chosen", each)
	}
	if config, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && int64(config.Width)*int64(config.Height) > maxPixels {
		return fmt.Errorf("%d×%d pixels are over the limit of %d", config.Width, config.Height, maxPixels)
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return err
	}
	width, height := picture.Bounds().Dx(), picture.Bounds().Dy()
	p.array = &npy.Array{Type: p.element, Shape: []int{height, width}, Data: make([]byte, width*height*channels/each*p.element.Size)}
	if p.hasChannelAxis = channels > each; p.hasChannelAxis {
		p.array.Shape = append(p.array.Shape, channels)
	}
	cursor := p.array.Cursor()
	for i := range width * height {
		c := straight(picture.At(i%width, i/width))
		if channels == 1 && (c[0] != c[1] || c[1] != c[2]) {
			if choice == "" {
				return errors.New("the picture has colours, but an element is one number; add :gray, :rgb or :rgba to its name")
			}
			c[0] = color.Gray16Model.Convert(color.RGBA64{c[0], c[1], c[2], math.MaxUint16}).(color.Gray16).Y
		}
		for _, channel := range c[:channels] {
			number, place := cursor.Next()
			level := float64(channel) / math.MaxUint16 * white(number)
			if number.Kind != 'f' {
				level = math.Round(level)
			}
			if err := number.Store(place, npy.Float(level)); err != nil {
				return fmt.Errorf("at pixel (%d, %d), %w", i%width, i/width, err)
			}
		}
	}
	return nil
}

func pictureShape(a *npy.Array) (width, height, channels int, err error) {
	shape, channels := a.Shape, a.Type.Numbers()
	if len(shape) == 3 && channels == 1 {
		shape, channels = shape[:2], shape[2]
	}
	if len(shape) != 2 || shape[0] == 0 || shape[1] == 0 || channels != 1 && channels != 3 && channels != 4 {
		return 0, 0, 0, fmt.Errorf("a picture is rows of pixels of 1, 3 or 4 numbers, not the shape %v of %d", a.Shape, a.Type.Numbers())
	}
	return shape[1], shape[0], channels, nil
}

// encodePicture returns a PNG, of 16 bits for an array of ushort. What is beyond black or white is clamped.
func encodePicture(a *npy.Array) ([]byte, error) {
	width, height, channels, err := pictureShape(a)
	if err != nil {
		return nil, err
	}
	depth := 1
	if white(a.Type.Fields[0].Number) == math.MaxUint16 {
		depth = 2
	}
	stored := channels + channels/3*(4-channels) // RGB is stored with alpha
	pix := bytes.Repeat([]byte{math.MaxUint8}, width*height*stored*depth)
	cursor := a.Cursor()
	for i := range width * height * channels {
		number, place := cursor.Next()
		level := number.Load(place).Float() / white(number)
		if !(level > 0) {
			level = 0
		}
		bits, at := uint16(math.Round(min(level, 1)*float64(int(1)<<(8*depth)-1))), (i/channels*stored+i%channels)*depth
		pix[at] = byte(bits >> 8)
		pix[at+depth-1] = byte(bits)
	}
	stride, bounds := width*stored*depth, image.Rect(0, 0, width, height)
	picture := map[int]image.Image{
		1: &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, 2: &image.Gray16{Pix: pix, Stride: stride, Rect: bounds},
		4: &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}, 8: &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds},
	}[stored*depth]
	var file bytes.Buffer
	err = png.Encode(&file, picture)
	return file.Bytes(), err
}
