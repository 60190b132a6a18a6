package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// start serves on the loopback interface.
func start(t testing.TB) *httptest.Server {
	q := must(must(cl.FindDevice("builtin")).Open())
	server := httptest.NewServer(must(newService(q)))
	t.Cleanup(func() {
		server.Close()
		if err := q.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

// request is a JPEG, with the pixels that Go makes of it.
type request struct {
	body   []byte
	radius int
	want   []byte
}

func newRequest(r *rand.Rand, width, height, radius int) request {
	noise := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range noise.Pix {
		noise.Pix[i] = uint8(i/4%width + r.IntN(32))
	}
	var body bytes.Buffer
	if err := jpeg.Encode(&body, noise, nil); err != nil {
		panic(err)
	}
	src := must(decode(bytes.NewReader(body.Bytes())))
	want := bytes.Clone(src.Pix)
	for i, level := range src.Pix {
		x, y, channel, sum := i/4%width, i/4/width, i%4, 0
		if channel == 3 {
			continue
		}
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				sum += int(src.Pix[src.PixOffset(min(max(x+dx, 0), width-1), min(max(y+dy, 0), height-1))+channel])
			}
		}
		want[i] = uint8(min(max(2*int(level)-sum/((2*radius+1)*(2*radius+1)), 0), 255))
	}
	return request{body.Bytes(), radius, want}
}

// send returns an error unless the answer is right.
func (r request) send(ctx context.Context, server *httptest.Server) error {
	url := fmt.Sprintf("%s/sharpen?radius=%d", server.URL, r.radius)
	response, err := server.Client().Do(must(http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(r.body))))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	} else if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, answer)
	}
	got, err := decode(bytes.NewReader(answer))
	if err == nil && !bytes.Equal(got.Pix, r.want) {
		return fmt.Errorf("a picture of %v is wrong, with radius %d", got.Rect.Max, r.radius)
	}
	return err
}

func TestService(t *testing.T) {
	server, good := start(t), newRequest(rand.New(rand.NewPCG(1, 2)), 67, 41, 3)
	refuses := func(r request, why string) {
		t.Helper()
		if err := r.send(t.Context(), server); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %s", err, why)
		}
	}
	refuses(request{body: []byte("no picture")}, "400")
	refuses(request{body: good.body, radius: -1}, "radius")
	cl.SetMemoryLimit(0)
	refuses(good, "503")
	cl.SetMemoryLimit(math.MaxInt64)
	if err := good.send(t.Context(), server); err != nil {
		t.Error(err)
	}
}
