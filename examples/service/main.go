// Service sharpens pictures over HTTP.
//
//	go run ./examples/service [address]
//	curl --data-binary @in.jpg -o out.png 'localhost:8080/sharpen?radius=4'
//
// The device's statistics are at /debug/vars, and profiles at /debug/pprof.
package main

import (
	"bytes"
	"context"
	"errors"
	"expvar"
	"image"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"io"
	"log"
	"net/http"
	_ "net/http/pprof"
	"os"
	"strconv"
	"time"

	"github.com/clove-cl/clove/cl"
)

const source = `
kernel void blur(global const uchar4 *src, global uchar4 *dst, int width, int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    uint4 sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum += convert_uint4(src[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)]);
    dst[y * width + x] = convert_uchar4(sum / ((2 * radius + 1) * (2 * radius + 1)));
}

// The colours are premultiplied, so none may pass alpha.
kernel void unsharp(global uchar4 *pixels, global const uchar4 *blurred)
{
    size_t i = get_global_id(0);
    int4 p = convert_int4(pixels[i]);
    pixels[i].xyz = convert_uchar3(clamp(2 * p.xyz - convert_int3(blurred[i].xyz), 0, p.w));
}`

const (
	maxBytes  = 32 << 20
	maxPixels = 1 << 24
	maxRadius = 32
)

func main() {
	address := "localhost:8080"
	if len(os.Args) > 1 {
		address = os.Args[1]
	}
	q, err := cl.Open()
	if err != nil {
		log.Fatal(err)
	}
	s, err := newService(q)
	if err != nil {
		log.Fatal(err)
	}
	expvar.Publish("clove", expvar.Func(func() any { return cl.ReadStats() }))
	http.Handle("POST /sharpen", http.TimeoutHandler(s, 10*time.Second, "that took too long"))
	log.Printf("listening on %s, with %v", address, q.Device())
	log.Fatal(http.ListenAndServe(address, nil))
}

// service has the program, which is built once. Each request has a queue of its own.
type service struct {
	home          *cl.Queue
	blur, unsharp *cl.Kernel
}

func newService(q *cl.Queue) (*service, error) {
	program, err := q.Build(source, cl.FileName("sharpen.cl"))
	if err != nil {
		return nil, err
	}
	return &service{q, program.Kernel("blur"), program.Kernel("unsharp")}, nil
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	radius, err := strconv.Atoi(r.URL.Query().Get("radius"))
	if err != nil || radius < 0 || radius > maxRadius {
		http.Error(w, "the radius must be from 0 to "+strconv.Itoa(maxRadius), http.StatusBadRequest)
		return
	}
	picture, err := decode(http.MaxBytesReader(w, r.Body, maxBytes))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	switch err := s.sharpen(r.Context(), picture, radius); {
	case errors.Is(err, cl.ErrAllocationFailure):
		http.Error(w, "too busy", http.StatusServiceUnavailable)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "image/png")
		_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture) // it fails only if the client has gone
	}
}

// sharpen works in place. If ctx ends, its kernels stop.
func (s *service) sharpen(ctx context.Context, picture *image.RGBA, radius int) (err error) {
	q, err := s.home.Context().NewQueue(s.home.Device())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Shutdown(ctx)) }() // which frees the buffers
	pixels, err := cl.BufferOf(q, picture.Pix)
	if err != nil {
		return err
	}
	blurred, err := cl.NewBuffer[uint8](q, len(picture.Pix))
	if err != nil {
		return err
	}
	w, h := picture.Rect.Dx(), picture.Rect.Dy()
	s.blur.On(q).Enqueue(cl.Range(w, h), pixels, blurred, w, h, radius)
	s.unsharp.On(q).Enqueue(cl.Range(w*h), pixels, blurred)
	return pixels.Read(picture.Pix).Wait(ctx)
}

func decode(body io.Reader) (*image.RGBA, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	if config, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && int64(config.Width)*int64(config.Height) > maxPixels {
		return nil, errors.New("the picture is too large")
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, picture.Rect.Min, draw.Src)
	return picture, nil
}
