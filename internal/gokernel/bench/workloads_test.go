package bench

import (
	"context"
	"image"
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/clove-cl/clove/cl"
)

// workload is one kernel with its data.
type workload struct {
	name   string
	rows   int              // of the outermost loop
	loop   func(lo, hi int) // over some of them
	shared func(lo, hi int) // in place of loop, where goroutines need another
	run    func() error
	over   cl.NDRange
	args   []any // of the kernel in C; a slice stands for a buffer over it
	finish func()
	output any // a slice
}

var ctx = context.Background()

func filled[T any](n int, f func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = f()
	}
	return s
}

// elements is the length of the simple loops, whose two slices then fit a core's second cache.
const elements = 1 << 16

func workloads() []workload {
	r := rand.New(rand.NewPCG(1, 2))
	return append(append(numbers(r), pictures(r)...), records(r)...)
}

func numbers(r *rand.Rand) []workload {
	const n, taps, order, bins, dotTrips = elements, 32, 256, 1000, 64
	x, y, weights := filled(n+taps, r.Float32), filled(n, r.Float32), filled(taps, r.Float32)
	out, product, total, sums := make([]float32, n), make([]float32, order*order), make([]float32, 1), make([]float32, n/dotTrips)
	keys, hashes := filled(n, r.Uint32), make([]uint32, n)
	buckets, counts := filled(4*n, func() int32 { return r.Int32N(bins) }), make([]int32, bins)
	places := filled(n, func() float32 { return r.Float32() * (bins - 2) })
	return []workload{
		{name: "saxpy", rows: n, over: cl.Range(n), args: []any{float32(0.5), x, out}, output: out,
			run: func() error { return runSaxpy(ctx, n, 0.5, x, out) },
			loop: func(lo, hi int) {
				for i := lo; i < hi; i++ {
					saxpy(i, 0.5, x, out)
				}
			}},
		{name: "polynomial", rows: n, over: cl.Range(n), args: []any{x, out}, output: out,
			run: func() error { return runPolynomial(ctx, n, x, out) },
			loop: func(lo, hi int) {
				for i := lo; i < hi; i++ {
					polynomial(i, x, out)
				}
			}},
		{name: "dotProduct", rows: n, over: cl.Range(32, n/32/dotTrips), args: []any{dotTrips, x, y, sums}, output: total,
			run: func() (err error) {
				total[0], err = runDot(ctx, n, x, y)
				return err
			},
			finish: func() { total[0] = sumOf(sums) },
			loop: func(lo, hi int) {
				var sum float32
				for i := lo; i < hi; i++ {
					sum += dot(i, x, y)
				}
				if lo == 0 {
					total[0] = sum
				} else {
					sums[0] = sum
				}
			}},
		{name: "filter", rows: n, over: cl.Range(n), args: []any{x, weights, taps, out}, output: out,
			run: func() error { return runFilter(ctx, n, x, weights, out) },
			loop: func(lo, hi int) {
				for i := lo; i < hi; i++ {
					filter(i, x, weights, out)
				}
			}},
		{name: "murmur", rows: n, over: cl.Range(n), args: []any{7, keys, hashes}, output: hashes,
			run: func() error { return runMurmur(ctx, n, 7, keys, hashes) },
			loop: func(lo, hi int) {
				for i := lo; i < hi; i++ {
					murmur(i, 7, keys, hashes)
				}
			}},
		{name: "matmul", rows: order, over: cl.Range(order, order), args: []any{order, x, y, product}, output: product,
			run: func() error { return runMatmul(ctx, order, order, order, x, y, product) },
			loop: func(lo, hi int) {
				for row := lo; row < hi; row++ {
					for col := range order {
						matmul(col, row, order, x, y, product)
					}
				}
			}},
		{name: "histogram", rows: len(buckets), over: cl.Range(len(buckets)), args: []any{buckets, counts}, output: counts,
			run: func() error { return runHistogram(ctx, len(buckets), buckets, counts) },
			loop: func(lo, hi int) { // a plain loop has no need of atomics
				for _, b := range buckets[lo:hi] {
					counts[b]++
				}
			},
			shared: func(lo, hi int) {
				var own [bins]int32
				for _, b := range buckets[lo:hi] {
					own[b]++
				}
				for b, count := range own {
					atomic.AddInt32(&counts[b], count)
				}
			}},
		{name: "interpolate", rows: n, over: cl.Range(n), args: []any{y[:bins], places, out}, output: out,
			run: func() error { return runInterpolate(ctx, n, y[:bins], places, out) },
			loop: func(lo, hi int) {
				for i := lo; i < hi; i++ {
					interpolate(i, y[:bins], places, out)
				}
			}},
	}
}

func sumOf(s []float32) float32 {
	var a, b, c, d float32
	for ; len(s) >= 4; s = s[4:] {
		a, b, c, d = a+s[0], b+s[1], c+s[2], d+s[3]
	}
	return a + b + c + d
}

func pictures(r *rand.Rand) []workload {
	const w, h, step = 640, 480, 2.5 / 480
	random := func() uint8 { return uint8(r.Uint32()) }
	colour := &image.RGBA{Pix: filled(4*w*h, random), Stride: 4 * w, Rect: image.Rect(0, 0, w, h)}
	shades, result := filled(w*h, random), image.NewGray(colour.Rect)
	old, next, counts := filled(w*h, r.Float32), make([]float32, w*h), make([]int32, w*h)
	over := cl.Range(w, h)
	return []workload{
		{name: "grey", rows: h, over: over, args: []any{w, colour.Pix, result.Pix}, output: result.Pix,
			run: func() error { return runGrey(ctx, w, h, colour, result) },
			loop: func(lo, hi int) {
				for y := lo; y < hi; y++ {
					for x := range w {
						grey(x, y, colour, result)
					}
				}
			}},
		{name: "blur", rows: h, over: over, args: []any{w, h, shades, result.Pix}, output: result.Pix,
			run: func() error { return runBlur(ctx, w, h, w, h, shades, result.Pix) },
			loop: func(lo, hi int) {
				for y := lo; y < hi; y++ {
					for x := range w {
						blur(x, y, w, h, shades, result.Pix)
					}
				}
			}},
		{name: "heat", rows: h, over: over, args: []any{w, h, old, next}, output: next,
			run: func() error { return runHeat(ctx, w, h, w, h, old, next) },
			loop: func(lo, hi int) {
				for y := lo; y < hi; y++ {
					for x := range w {
						heat(x, y, w, h, old, next)
					}
				}
			}},
		{name: "mandelbrot", rows: h, over: over, args: []any{w, float32(step), counts}, output: counts,
			run: func() error { return runMandelbrot(ctx, w, h, w, step, counts) },
			loop: func(lo, hi int) {
				for y := lo; y < hi; y++ {
					for x := range w {
						mandelbrot(x, y, w, step, counts)
					}
				}
			}},
	}
}

func records(r *rand.Rand) []workload {
	const n, stars, sides = 1 << 14, 1024, 24
	bodies, pull := filled(stars, func() body { return body{vec{r.Float32(), r.Float32(), r.Float32()}, r.Float32()} }), make([]vec, stars)
	text, sums := filled(n*recordBytes, func() byte { return byte(r.Uint32()) }), make([]uint32, n)
	options := filled(n, func() option { return option{50 + 50*r.Float64(), 50 + 50*r.Float64(), 0.5 + r.Float64()} })
	points, prices, inside := filled(n, func() point { return point{r.Float32(), r.Float32()} }), make([]float64, n), make([]bool, n)
	angle := 0.0
	corners := filled(sides, func() point {
		angle += 2 * math.Pi / sides
		radius := 0.2 + 0.3*r.Float64()
		return point{float32(0.5 + radius*math.Cos(angle)), float32(0.5 + radius*math.Sin(angle))}
	})
	return []workload{
		{name: "gravity", rows: stars, over: cl.Range(stars), args: []any{bodies, stars, pull}, output: pull,
			run: func() error { return runGravity(ctx, stars, bodies, pull) },
			loop: func(lo, hi int) {
				for i := lo; i < hi; i++ {
					gravity(i, bodies, pull)
				}
			}},
		{name: "checksum", rows: n, over: cl.Range(n), args: []any{text, crcTable[:], sums}, output: sums,
			run: func() error { return runChecksum(ctx, n, text, sums) },
			loop: func(lo, hi int) {
				for i := lo; i < hi; i++ {
					checksum(i, text, sums)
				}
			}},
		{name: "blackScholes", rows: n, over: cl.Range(n), args: []any{0.02, 0.3, options, prices}, output: prices,
			run: func() error { return runBlackScholes(ctx, n, 0.02, 0.3, options, prices) },
			loop: func(lo, hi int) {
				for i := lo; i < hi; i++ {
					blackScholes(i, 0.02, 0.3, options, prices)
				}
			}},
		{name: "inPolygon", rows: n, over: cl.Range(n), args: []any{points, corners, sides, inside}, output: inside,
			run: func() error { return runInPolygon(ctx, n, points, corners, inside) },
			loop: func(lo, hi int) {
				for i := lo; i < hi; i++ {
					inPolygon(i, points, corners, inside)
				}
			}},
	}
}
