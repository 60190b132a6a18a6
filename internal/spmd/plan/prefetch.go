package plan

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// A processor foresees only a few streams of memory, in short steps. A gang that goes down a column, or
// a group that reads a tile, asks for the lines that later trips or later gangs will want. Whether they
// are in the caches anyway depends on the data, so only a candidate does.

// stream is an access, and how many bytes ahead a line must be asked for to come from memory meanwhile.
type stream struct {
	access *ir.Value
	ahead  int64
}

// streamsOf gives those of a block, but one of any that share a line.
func streamsOf(a *shape.Analysis, b *ir.Block) (streams []stream) {
	type line struct {
		root   *ir.Value
		number int64
	}
	var seen []line
	for _, v := range b.Values {
		if ahead := distanceAhead(a, v); ahead != 0 {
			root, offset := analysis.SplitOffset(v.Args[0])
			if at := (line{root, offset / region.CacheLine}); !slices.Contains(seen, at) && len(seen) < maxStreams {
				seen, streams = append(seen, at), append(streams, stream{v, ahead})
			}
		}
	}
	return streams
}

// Numbers of streams.
const (
	fewStreams = 8  // that every processor follows by itself
	maxStreams = 64 // in a block; more would push each other out of the first cache
)

// distanceAhead is 0 unless v is in global memory, and its lanes leave no line out.
func distanceAhead(a *shape.Analysis, v *ir.Value) int64 {
	const (
		trips, gangs = 8, 2
		far          = 4 * region.CacheLine
	)
	if !v.IsPlainAccess() || v.Block.Cold || v.Space != ir.Global && v.Space != ir.Constant {
		return 0
	}
	p := a.Of(v.Args[0])
	if !p.IsAffine() || p.DX < 0 || p.DX > region.CacheLine {
		return 0
	}
	if loop := a.Nest.Of(v.Block); loop != nil {
		if step, ok := analysis.ConstantStride(loop, v.Args[0]); ok && step >= far {
			return trips * step
		}
	}
	if p.DX == 0 {
		return 0
	}
	return max(gangs*int64(a.Gang.Width())*p.DX, far)
}

func (c *Copy) planPrefetches() {
	for _, b := range c.Blocks {
		for _, s := range streamsOf(c.Analysis, b) {
			if a := c.Accesses[s.access]; !a.Streams {
				a.Ahead = s.ahead
			}
		}
	}
}

// NamePrefetching adds the candidate, if some region has many streams.
func (k *Kernel) NamePrefetching() {
	for _, r := range k.Regions {
		a, streams := r.chosen, 0.0
		if a == nil {
			a = k.tried(r).Analysis
		}
		for _, b := range a.Blocks {
			streams += a.Frequency(b) * float64(len(streamsOf(a, b)))
		}
		if k.Traits.NeedsGroups {
			streams *= float64(k.Walk.Room(1) * k.Walk.Room(2))
		}
		if streams > fewStreams {
			k.name(Choice{Prefetch: true})
		}
	}
}
