package bench

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/cl"
)

func sobel(j *job) {
	w, h := j.size(5000, 45), j.size(3000, 19)
	in := integers[uint8](j, w*h, 100)
	want := eachPixel(w, h, func(x, y int) uint8 {
		if min(x, y, w-1-x, h-1-y) == 0 {
			return 0
		}
		p := func(dx, dy int) float64 { return float64(in[(y+dy)*w+x+dx]) }
		gx := p(1, -1) + 2*p(1, 0) + p(1, 1) - p(-1, -1) - 2*p(-1, 0) - p(-1, 1)
		gy := p(-1, 1) + 2*p(0, 1) + p(1, 1) - p(-1, -1) - 2*p(0, -1) - p(1, -1)
		return uint8(min(math.Sqrt(gx*gx+gy*gy), 255))
	})
	j.launch("sobel", cl.Range(w, h).Tile(16, 16), input(j, in), output(j, want, 1), w, h) // sqrt may be inexact
}

func median(j *job) {
	w, h := j.size(1024, 35), j.size(768, 9)
	in := integers[uint16](j, w*h, 4096)
	want := eachPixel(w, h, func(x, y int) uint16 {
		var window [9]uint16
		for i := range window {
			window[i] = in[min(max(y+i/3-1, 0), h-1)*w+min(max(x+i%3-1, 0), w-1)]
		}
		slices.Sort(window[:])
		return window[4]
	})
	j.launch("median", cl.Range(w, h), input(j, in), output(j, want, 0))
}

func bilateral(j *job) {
	const radius, space, likeness = 3, 2.0, 0.25
	w, h := j.size(800, 21), j.size(600, 8)
	in := j.floats(w*h, 0, 1)
	want := eachPixel(w, h, func(x, y int) float32 {
		var sum, total float64
		for v := max(y-radius, 0); v <= min(y+radius, h-1); v++ {
			for u := max(x-radius, 0); u <= min(x+radius, w-1); u++ {
				difference := float64(in[v*w+u] - in[y*w+x])
				weight := math.Exp(-float64((u-x)*(u-x)+(v-y)*(v-y))/(2*space*space) - difference*difference/(2*likeness*likeness))
				sum, total = sum+weight*float64(in[v*w+u]), total+weight
			}
		}
		return float32(sum / total)
	})
	j.launch("bilateral", cl.Range(w, h), input(j, in), output(j, want, 1e-4), w, h, radius, space, likeness)
}

func nv12(j *job) {
	w, h := j.size(3840, 38), j.size(2160, 6)
	frame := integers[uint8](j, w*h*3/2, 256)
	want := reference(w*h, 4, func(i int, pixel []uint8) {
		chroma := frame[w*h+i/w/2*w+i%w&^1:]
		c, d, e := int(frame[i])-16, int(chroma[0])-128, int(chroma[1])-128
		for k, level := range [4]int{298*c + 409*e, 298*c - 100*d - 208*e, 298*c + 516*d, 255 << 8} {
			pixel[k] = uint8(min(max((level+128)>>8, 0), 255))
		}
	})
	j.launch("nv12", cl.Range(w, h), input(j, frame), output(j, want, 0), w, h)
}

func stereo(j *job) {
	const window, shifts = 5, 32
	w, h := j.size(640, 32), j.size(360, 8)
	pitch := w + window + shifts
	left, right := integers[uint8](j, pitch*(h+window), 256), integers[uint8](j, pitch*(h+window), 256)
	want := eachPixel(w, h, func(x, y int) uint8 {
		var costs [shifts]int
		for i := range window * window {
			at := (y+i/window)*pitch + x + i%window
			for shift, other := range right[at:][:shifts] {
				costs[shift] += int(max(left[at], other) - min(left[at], other))
			}
		}
		return uint8(slices.Index(costs[:], slices.Min(costs[:])))
	})
	j.launch("stereo", cl.Range(w, h).Group(32, 8), input(j, left), input(j, right), output(j, want, 0), pitch, shifts)
}
