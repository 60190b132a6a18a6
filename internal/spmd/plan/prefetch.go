package plan

import (
	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
)

// A processor foresees only a few streams of memory. A gang that goes down a column, or a group that
// reads a tile, has one for each row, so it asks for the lines that later gangs will want. Whether they
// are in the caches anyway depends on the data, so only a candidate does.

// fewStreams is how many every processor follows by itself.
const fewStreams = 8

// line is a cache line's worth of the offsets from an address.
type line struct {
	root   *ir.Value
	number int64
}

// runsAlong reports whether v goes through global memory as the lanes do, leaving no line out.
func (c *Copy) runsAlong(v *ir.Value) bool {
	if !v.IsPlainAccess() || v.Block.Cold || v.Space != ir.Global && v.Space != ir.Constant {
		return false
	}
	p := c.Of(v.Args[0])
	return p.IsAffine() && 0 < p.DX && p.DX <= region.CacheLine && !c.Accesses[v].Streams
}

// streamsOf gives the accesses of b that run along, but one of any that are near each other.
func (c *Copy) streamsOf(b *ir.Block) (first []*ir.Value) {
	seen := map[line]bool{}
	for _, v := range b.Values {
		if !c.runsAlong(v) {
			continue
		}
		root, offset := analysis.SplitOffset(v.Args[0])
		if at := (line{root, offset / region.CacheLine}); !seen[at] {
			seen[at], first = true, append(first, v)
		}
	}
	return first
}

// planPrefetches looks far enough ahead for a line to come from memory meanwhile.
func (c *Copy) planPrefetches() {
	const gangs, leastLines = 2, 4
	for _, b := range c.Blocks {
		for _, v := range c.streamsOf(b) {
			c.Accesses[v].Ahead = max(gangs*int64(c.Gang.Width())*c.Of(v.Args[0]).DX, leastLines*region.CacheLine)
		}
	}
}

// NamePrefetching adds the candidate, if some region has many streams.
func (k *Kernel) NamePrefetching() {
	for r := range k.undecided {
		trial, streams := k.tried(r), 0.0
		for _, b := range trial.Blocks {
			streams += trial.Frequency(b) * float64(len(trial.streamsOf(b)))
		}
		if k.Traits.NeedsGroups {
			streams *= float64(k.Walk.Room(1) * k.Walk.Room(2))
		}
		if streams > fewStreams {
			k.name(Choice{Prefetch: true})
		}
	}
}
