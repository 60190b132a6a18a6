// Package sample holds the kernels by which package kernel is tested.
package sample

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/gokernel/sample/shapes"
	"github.com/clove-cl/clove/kernel"
)

//go:generate go run github.com/clove-cl/clove/cmd/clove gen

//clove:kernel
func add(i int, x, y, sum []int32) { sum[i] = x[i] + y[i] }

//clove:kernel
func gather(i int, from []int, x, y []int32) { y[i] += x[from[i]] }

//clove:kernel
func chase(i int, next []int) { next[i] = 100 / (next[i] - 1) }

//clove:kernel
func windows(i int, x, y []int32) { y[i] = x[i : i+2][1] }

//clove:kernel
func wanders(i int, next, ends []int) {
	at := i
	for at >= 0 {
		at = next[at]
	}
	ends[i] = at
}

type scaled struct {
	values []int
	factor int
}

//clove:kernel
func rescale(i int, factor *int, s *scaled) {
	if i == 0 {
		(set(factor, 9))
		s.values[0] *= s.factor
	}
}

func set(p *int, to int) { *p = to }

//clove:kernel 3d
func number(x, y, z int, size [3]int, out []int) { out[(z*size[1]+y)*size[0]+x] += x + 100*y + 10000*z }

//clove:kernel sum
func total(i int, x []float32) float32 { return x[i] }

//clove:kernel 2d min
func least(x, y, width int, v []int8) int8 { return v[y*width+x] }

//clove:kernel max
func loudest(i int, x []int16) int16 { return x[i] }

//clove:kernel min
func darkest(i int, x []uint16) uint16 { return x[i] }

//clove:kernel max
func greatest(i int, x []float64) float64 { return x[i] }

//clove:kernel
func masses(i int, boxes []shapes.Box, out []float32) { out[i] = boxes[i].Mass() }

//clove:kernel 2d
func invert(x, y int, src, dst *image.Gray) {
	dst.SetGray(x, y, color.Gray{Y: 255 - src.GrayAt(x, y).Y})
}

type tally struct {
	odd atomic.Int64
	top uint32
}

//clove:kernel
func count(i int, x []uint32, t *tally) {
	if x[i]%2 == 1 {
		t.odd.Add(1)
	}
	for old := atomic.LoadUint32(&t.top); x[i] > old && !atomic.CompareAndSwapUint32(&t.top, old, x[i]); {
		old = atomic.LoadUint32(&t.top)
	}
}

//clove:kernel
func spin(i int, trips int, x []uint64) {
	for range trips {
		x[i] = x[i]*x[i] + 1
	}
}

const block = 512

//clove:kernel
func blockSums(g int, x, sums []int32, grand *int32) {
	var part [block]int32
	for l := range kernel.Items(block) {
		part[l] = x[g*block+l]
	}
	for step := block / 2; step > 0; step /= 2 {
		for l := range kernel.Items(step) {
			part[l] += part[l+step]
		}
	}
	sums[g] = part[0]
	atomic.AddInt32(grand, part[0])
}

// scan has loops over items, though it is a helper.
func scan(p []int32) {
	var next [64]int32
	for d := 1; d < len(p); d *= 2 {
		for l := range kernel.Items(len(p)) {
			if next[l] = p[l]; l >= d {
				next[l] += p[l-d]
			}
		}
		copy(p, next[:])
	}
}

//clove:kernel
func groupLevel(g int, x, out []int32) {
	if g == 3 {
		return
	}
	var part [50]int32
	copy(part[:], x[g:])
	scan(part[:])
	var odd, second int32
	for l := range kernel.Items(g + 2) {
		if l == 1 {
			second = part[l]
		}
		if part[l]%2 == 0 {
			continue
		}
		atomic.AddInt32(&odd, 1)
	}
	odd += 5
	out[g] = part[49] + second + atomic.AddInt32(&odd, 1)
}

const side = 8

//clove:kernel 2d
func transpose(gx, gy, n int, src, dst []int32) {
	var tile [side][side]int32
	for x, y := range kernel.Items2(side, side) {
		tile[y][x] = src[(gy*side+y)*n+gx*side+x]
	}
	for x, y := range kernel.Items2(side, side) {
		dst[(gx*side+y)*n+gy*side+x] = tile[x][y]
	}
}

//clove:kernel
func either(i int, x []int32) {
	spare := int32(5)
	p := &spare
	if i%2 == 0 {
		p = &x[i]
	}
	*p += 10
	x[i] += spare
}

const functions = 26

//clove:kernel
func approximate(i int, x []float64, out [][functions]float64) {
	v := x[i]
	sin, cos := math.Sincos(v)
	out[i] = [...]float64{
		math.Acos(v), math.Acosh(v + 2), math.Asin(v), math.Asinh(v), math.Atan(v), math.Atan2(v, -2), math.Atanh(v), math.Cbrt(v),
		math.Cosh(v), math.Erf(v), math.Erfc(v), math.Exp(v), math.Exp2(v), math.Expm1(v), math.Hypot(v, 3), math.Log(v), math.Log10(v),
		math.Log1p(v), math.Log2(v), math.Pow(v, 2.5), math.Sinh(v), math.Tan(v), math.Tanh(v), sin + 2*cos + 3, math.Gamma(v), math.Erfinv(v),
	}
}

var units = [...]string{"m", "km", "mile"}

//clove:kernel
func spell(i int, unit, letters []int) {
	if unit[i] < 0 {
		panic(fmt.Sprint("no unit ", unit[i]))
	}
	for _, name := range units {
		letters[i] += len(name) * int(units[unit[i]][0])
	}
}
