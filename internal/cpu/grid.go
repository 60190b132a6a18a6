package cpu

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/launch"
)

// grid cuts a box into cells, the last of each dimension perhaps smaller, and numbers them.
type grid struct {
	box    launch.Slice
	cell   [3]uint64
	dims   [3]int    // from the one that runs fastest
	stride [4]uint64 // the cells in one step along each of dims, and then all of them
}

// newGrid has dimension along run fastest. It doubles the cells until they are few enough for a job.
func newGrid(box launch.Slice, cell [3]uint64, along int) grid {
	g := grid{box: box, cell: cell, dims: [3]int{0, 1, 2}, stride: [4]uint64{1}}
	g.dims[0], g.dims[along] = along, 0
	for i, d := range g.dims {
		for size := box.End[d] - box.Begin[d]; ; g.cell[d] += min(g.cell[d], size-g.cell[d]) {
			high, cells := bits.Mul64(g.stride[i], ceilDiv(size, g.cell[d]))
			if g.stride[i+1] = cells; high == 0 && cells <= maxUnits {
				break
			}
		}
	}
	return g
}

func (g *grid) cells() uint64 { return g.stride[3] }

// next sets s to the largest box that starts at cell first and holds only cells before end, and
// returns the cell after it.
func (g *grid) next(s *launch.Slice, first, end uint64) uint64 {
	if *s = g.box; end-first == g.cells() {
		return end
	}
	for i := 2; ; i-- {
		d, stride := g.dims[i], g.stride[i]
		at, steps := first%g.stride[i+1]/stride, (end-first)/stride
		s.Begin[d] += at * g.cell[d]
		if first%stride != 0 || steps == 0 {
			s.End[d] = s.Begin[d] + min(g.cell[d], s.End[d]-s.Begin[d])
			continue
		}
		if left := g.stride[i+1]/stride - at; steps < left {
			s.End[d] = s.Begin[d] + steps*g.cell[d]
		} else {
			steps = left
		}
		return first + steps*stride
	}
}

// commonGrain is the least that is a multiple of both, in each dimension. A grain of 0 asks for nothing.
func commonGrain(a, b [3]uint64) [3]uint64 {
	for d, grain := range b {
		a[d] = max(a[d], 1)
		for step := a[d]; a[d]%max(grain, 1) != 0; {
			a[d] += step
		}
	}
	return a
}

// volume is the number of work-items in a box.
func volume(box launch.Slice) float64 {
	items := 1.0
	for i := range box.End {
		items *= float64(box.End[i] - box.Begin[i])
	}
	return items
}

// ceilDiv is for a positive n.
func ceilDiv(n, by uint64) uint64 { return (n-1)/by + 1 }

const (
	goodGroupSize = 256
	goodGroupStep = 16 // a multiple of every vector's lanes
)

// LocalSize is the work-group size that Run picks for k if it is given none. It divides global, in
// which unused dimensions are 1.
func (d *Device) LocalSize(k *Kernel, global [3]uint64) [3]uint64 {
	room := uint64(goodGroupSize)
	if k.prepare() == nil && k.info.NeedsGroups {
		// A group stays on one thread, so there should be enough of them to go round.
		items := min(global[0], maxUnits) * min(global[1], 1<<15) * min(global[2], 1<<15)
		room = min(room, max(items/uint64(len(d.workers)), goodGroupStep))
	}
	var local [3]uint64
	for i, size := range global {
		local[i] = divisorUpTo(size, room)
		room /= local[i]
	}
	return local
}

// divisorUpTo returns the largest divisor of n that is at most limit and fills whole vectors or, if
// there is none such, the largest.
func divisorUpTo(n, limit uint64) uint64 {
	if n <= limit {
		return max(n, 1)
	}
	step := uint64(1)
	if n%goodGroupStep == 0 && limit >= goodGroupStep {
		step = goodGroupStep
	}
	divisor := limit / step * step
	for n%divisor != 0 {
		divisor -= step
	}
	return divisor
}
