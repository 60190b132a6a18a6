package bench

import (
	"math"

	"github.com/clove-cl/clove/cl"
)

func convolution(j *job) {
	channels, filters, side := j.size(64, 3), j.size(64, 2), j.size(56, 19)
	in, weights, bias := j.floats(channels*side*side, -1, 1), j.floats(filters*channels*9, -0.2, 0.2), j.floats(filters, -1, 1)
	want := each(filters*side*side, func(i int) float32 {
		x, y, filter := i%side, i/side%side, i/side/side
		sum := bias[filter]
		for k := range channels * 9 {
			if u, v := x+k%3-1, y+k/3%3-1; min(u, v) >= 0 && max(u, v) < side {
				sum += in[(k/9*side+v)*side+u] * weights[filter*channels*9+k]
			}
		}
		return max(sum, 0)
	})
	j.launch("convolution", cl.Range(side, side, filters), input(j, in), input(j, weights), input(j, bias), output(j, want, 1e-3), channels, side, side)
}

func softmax(j *job) {
	const group = 128
	rows, columns := j.size(4096, 3), j.size(1000, 200)
	logits := j.floats(rows*columns, -2, 2)
	want := reference(rows, columns, func(row int, out []float32) {
		sum := 0.0
		for i := range out {
			out[i] = float32(math.Exp(float64(logits[row*columns+i])))
			sum += float64(out[i])
		}
		for i := range out {
			out[i] /= float32(sum)
		}
	})
	j.launch("softmax", cl.Range(rows*group).Group(group), input(j, logits), output(j, want, 1e-6), columns)
}

func gelu(j *job) {
	features := j.size(3072, 50)
	n := features * j.size(2048, 13)
	in, bias := j.floats(n, -4, 4), j.floats(features, -1, 1)
	want := each(n, func(i int) float32 {
		x := float64(in[i] + bias[i%features])
		return float32(0.5 * x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))))
	})
	j.launch("gelu", cl.Range(j.size(1<<18, 256)).Group(256), input(j, in), input(j, bias), output(j, want, 1e-4), features, n)
}

func quantised(j *job) {
	rows, columns, batch := j.size(4096, 21), j.size(2048, 36), j.size(8, 2)
	weights, in, scale := integers[int8](j, rows*columns, 256), integers[int8](j, batch*columns, 256), j.floats(rows, 1e-5, 2e-5)
	want := eachPixel(rows, batch, func(row, sample int) float32 {
		sum := 0
		for k, weight := range weights[row*columns:][:columns] {
			sum += int(weight) * int(in[sample*columns+k])
		}
		return float32(sum) * scale[row]
	})
	j.launch("quantised", cl.Range(rows, batch), input(j, weights), input(j, in), input(j, scale), output(j, want, 1e-5), columns/4)
}

func forest(j *job) {
	type node struct {
		Feature     int32
		Value       float32
		Left, Right int32
	}
	const features = 24
	n := j.size(1<<15, 37)
	var nodes []node
	var grow func(depth int) int32
	grow = func(depth int) int32 {
		grown := node{Feature: -1, Value: j.Float32()}
		if depth < 4 || depth < 10 && j.IntN(5) > 0 {
			grown.Feature, grown.Left, grown.Right = j.Int32N(features), grow(depth+1), grow(depth+1)
		}
		nodes = append(nodes, grown)
		return int32(len(nodes) - 1)
	}
	roots, samples := generate(j.size(40, 3), func(int) int32 { return grow(0) }), j.floats(n*features, 0, 1)
	want := each(n, func(id int) (score float32) {
		for _, at := range roots {
			for nodes[at].Feature >= 0 {
				if here := nodes[at]; samples[id*features+int(here.Feature)] < here.Value {
					at = here.Left
				} else {
					at = here.Right
				}
			}
			score += nodes[at].Value
		}
		return score
	})
	j.launch("forest", cl.Range(n), input(j, nodes), input(j, roots), len(roots), input(j, samples), features, output(j, want, 1e-4))
}
