package bench

import (
	"math"
	"math/cmplx"

	"github.com/clove-cl/clove/cl"
)

func fir(j *job) {
	const group = 256
	n, taps := j.size(1<<21, 2*group), j.floats(127, -0.1, 0.1)
	signal := j.floats(n+len(taps)-1, -1, 1)
	want := each(n, func(i int) (sum float32) {
		for t, tap := range taps {
			sum += signal[i+t] * tap
		}
		return sum
	})
	j.launch("fir", cl.Range(n).Group(group), input(j, signal), input(j, taps), output(j, want, 1e-4), len(taps), cl.Local[float32](group+len(taps)-1))
}

// transform returns the discrete Fourier transform of every stride-th element of x, given the
// roots of unity for all of x.
func transform(x, roots []complex128, stride int) []complex128 {
	if stride == len(roots) {
		return []complex128{x[0]}
	}
	out := append(transform(x, roots, 2*stride), transform(x[stride:], roots, 2*stride)...)
	for k, half := 0, len(out)/2; k < half; k++ {
		turned := roots[k*stride] * out[half+k]
		out[k], out[half+k] = out[k]+turned, out[k]-turned
	}
	return out
}

func fft(j *job) {
	n, batch := j.size(1024, 64), j.size(512, 3)
	signal := j.floats(2*n*batch, -1, 1)
	roots := generate(n, func(k int) complex128 { return cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n)) })
	want := reference(batch, 2*n, func(b int, out []float32) {
		x := generate(n, func(i int) complex128 { return complex128(complex(signal[2*(b*n+i)], signal[2*(b*n+i)+1])) })
		for i, c := range transform(x, roots, 1) {
			out[2*i], out[2*i+1] = float32(real(c)), float32(imag(c))
		}
	})
	// There is an even number of passes, so the last one writes the output.
	src, dst, spare := input(j, signal), input(j, signal), output(j, want, 1e-3)
	for span := 1; span < n; span *= 2 {
		j.launch("fft", cl.Range(n/2, batch), src, dst, span)
		src, dst, spare = dst, spare, dst
	}
}

func biquad(j *job) {
	type section struct{ B0, B1, B2, A1, A2 float32 }
	channels, frames := j.size(1000, 19), j.size(8000, 40)
	sections := []section{{0.2, 0.4, 0.2, -0.4, 0.2}, {0.9, -1.6, 0.8, -1.6, 0.7}, {1.1, -0.5, 0.3, -0.5, 0.4}, {0.5, 0, -0.5, -0.9, 0.3}}
	in := integers[int16](j, channels*frames, 1<<16)
	byChannel := reference(channels, frames, func(channel int, out []float32) {
		var z1, z2 [4]float32
		for t := range out {
			x := float32(in[t*channels+channel]) / 32768
			for s, c := range sections {
				y := c.B0*x + z1[s]
				z1[s], z2[s], x = c.B1*x-c.A1*y+z2[s], c.B2*x-c.A2*y, y
			}
			out[t] = x
		}
	})
	want := eachPixel(channels, frames, func(channel, t int) float32 { return byChannel[channel*frames+t] })
	j.launch("biquad", cl.Range(channels), input(j, in), output(j, want, 1e-4), input(j, sections), frames)
}

func dct(j *job) {
	w, h := j.size(2048, 24), j.size(2048, 16)
	pixels := integers[uint8](j, w*h, 256)
	basis := eachPixel(8, 8, func(k, u int) float32 {
		return float32(math.Sqrt(float64(min(u+1, 2))/8) * math.Cos(float64((2*k+1)*u)*math.Pi/16))
	})
	want := eachPixel(w, h, func(x, y int) (sum float32) {
		for i := range 64 {
			sum += basis[x%8*8+i%8] * basis[y%8*8+i/8] * (float32(pixels[(y&^7+i/8)*w+x&^7+i%8]) - 128)
		}
		return sum
	})
	j.launch("dct", cl.Range(w, h).Group(8, 8), input(j, pixels), input(j, basis), output(j, want, 1e-2), w)
}
