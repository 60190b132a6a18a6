// Package bench holds kernels as a Go programmer would write them. Its benchmarks time each beside its
// plain loop, that loop split over goroutines, and the same kernel in OpenCL C.
package bench

import (
	"hash/crc32"
	"image"
	"math"
	"math/bits"
	"sync/atomic"
)

//go:generate go run github.com/clove-cl/clove/cmd/clove gen

//clove:kernel
func saxpy(i int, a float32, x, y []float32) { y[i] += a * x[i] }

//clove:kernel
func polynomial(i int, x, y []float32) {
	v := x[i]
	y[i] = ((0.25*v-1.5)*v+2)*v + 0.5
}

//clove:kernel sum
func dot(i int, x, y []float32) float32 { return x[i] * y[i] }

//clove:kernel
func filter(i int, signal, taps, out []float32) {
	var sum float32
	for k, v := range signal[i : i+len(taps)] {
		sum += v * taps[k]
	}
	out[i] = sum
}

type vec struct{ x, y, z float32 }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec       { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) scale(s float32) vec { return vec{a.x * s, a.y * s, a.z * s} }
func (a vec) dot(b vec) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

type body struct {
	at   vec
	mass float32
}

//clove:kernel
func gravity(i int, bodies []body, pull []vec) {
	var sum vec
	at := bodies[i].at
	for _, other := range bodies {
		d := other.at.sub(at)
		r2 := d.dot(d) + 0.01
		sum = sum.add(d.scale(other.mass / (r2 * sqrt(r2))))
	}
	pull[i] = sum
}

//clove:kernel
func murmur(i int, seed uint32, keys, hashes []uint32) {
	h := seed ^ bits.RotateLeft32(keys[i]*0xcc9e2d51, 15)*0x1b873593
	h = (bits.RotateLeft32(h, 13)*5 + 0xe6546b64) ^ 4
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	hashes[i] = h ^ h>>16
}

const recordBytes = 64

var crcTable = *crc32.MakeTable(crc32.IEEE)

//clove:kernel
func checksum(i int, records []byte, sums []uint32) {
	crc := ^uint32(0)
	for _, b := range records[i*recordBytes : (i+1)*recordBytes] {
		crc = crcTable[byte(crc)^b] ^ crc>>8
	}
	sums[i] = ^crc
}

//clove:kernel 2d
func grey(x, y int, src *image.RGBA, dst *image.Gray) {
	p := src.Pix[y*src.Stride+4*x:]
	dst.Pix[y*dst.Stride+x] = uint8((77*uint32(p[0]) + 150*uint32(p[1]) + 29*uint32(p[2])) >> 8)
}

//clove:kernel 2d
func blur(x, y, width, height int, src, dst []uint8) {
	sum := 0
	for dy := -1; dy <= 1; dy++ {
		for dx := -1; dx <= 1; dx++ {
			sum += int(src[min(max(y+dy, 0), height-1)*width+min(max(x+dx, 0), width-1)])
		}
	}
	dst[y*width+x] = uint8(sum / 9)
}

//clove:kernel 2d
func heat(x, y, width, height int, old, next []float32) {
	if x == 0 || x == width-1 {
		return
	}
	if y == 0 || y == height-1 {
		return
	}
	at := y*width + x
	next[at] = old[at] + 0.2*(old[at-1]+old[at+1]+old[at-width]+old[at+width]-4*old[at])
}

//clove:kernel 2d
func mandelbrot(x, y, width int, step float32, counts []int32) {
	cr, ci := float32(x)*step-2, float32(y)*step-1.25
	var zr, zi float32
	var n int32
	for ; n < 100 && zr*zr+zi*zi < 4; n++ {
		zr, zi = zr*zr-zi*zi+cr, 2*zr*zi+ci
	}
	counts[y*width+x] = n
}

type option struct{ spot, strike, years float64 }

func normal(x float64) float64 { return 0.5 * math.Erfc(-x/math.Sqrt2) }

//clove:kernel
func blackScholes(i int, rate, volatility float64, options []option, prices []float64) {
	o := options[i]
	spread := volatility * math.Sqrt(o.years)
	d := (math.Log(o.spot/o.strike) + (rate+volatility*volatility/2)*o.years) / spread
	prices[i] = o.spot*normal(d) - o.strike*math.Exp(-rate*o.years)*normal(d-spread)
}

type point struct{ x, y float32 }

//clove:kernel
func inPolygon(i int, points, corners []point, inside []bool) {
	p, a, odd := points[i], corners[len(corners)-1], false
	for _, b := range corners {
		if (a.y > p.y) != (b.y > p.y) && p.x < (b.x-a.x)*(p.y-a.y)/(b.y-a.y)+a.x {
			odd = !odd
		}
		a = b
	}
	inside[i] = odd
}

//clove:kernel 2d
func matmul(x, y, n int, a, b, c []float32) {
	var sum float32
	for k := range n {
		sum += a[y*n+k] * b[k*n+x]
	}
	c[y*n+x] = sum
}

//clove:kernel
func histogram(i int, buckets, counts []int32) { atomic.AddInt32(&counts[buckets[i]], 1) }

//clove:kernel
func interpolate(i int, curve, x, y []float32) {
	k := int32(x[i])
	y[i] = curve[k] + (x[i]-float32(k))*(curve[k+1]-curve[k])
}
