package cpu

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/launch"
)

// knownFootprints is those of a kernel's last launch, which the next most often shares.
type knownFootprints struct {
	launch     analysis.Launch
	footprints []analysis.Footprint
	ok         bool
}

func (k *link) findFootprints() bool {
	b := &k.task.block
	l := analysis.Launch{Offset: b.Offset, Global: b.Global, Args: make([]uint64, len(k.launch.Args))}
	if k.kernel.info.SeesGroups {
		l.Local = b.Local
	}
	for i, a := range k.launch.Args {
		if a.Kind == Scalar && k.kernel.params[i].Value.Type.IsInt() {
			l.Args[i] = a.Bits
		}
	}
	known := k.kernel.footprints.Load()
	if known == nil || !known.launch.Equal(&l) {
		known = &knownFootprints{launch: l}
		known.footprints, known.ok = k.kernel.straight.Footprints(l)
		k.kernel.footprints.Store(known)
	}
	k.footprints = known.footprints
	return known.ok && len(k.footprints) <= maxFootprints
}

// access is a footprint at its address, and all the memory that its argument may reach.
type access struct {
	analysis.Footprint
	start, end uint64
}

func (k *link) access(f analysis.Footprint) access {
	a := &k.launch.Args[f.Param]
	if a.Kind != Buffer { // a value, of which the launch has a copy
		return access{}
	}
	address := launch.Address(a.Memory)
	before, size := a.reach(false)
	f.Param, f.Base = 0, f.Base+int64(address)
	return access{f, address - before, address - before + size}
}

func (a *access) meets(b *access) bool { return max(a.start, b.start) < min(a.end, b.end) }

// admit adds k's accesses, unless different work-items could then touch a byte that is written.
func (c *Chain) admit(k *link) bool {
	known := len(c.accesses)
	for _, f := range k.footprints {
		a := k.access(f)
		if slices.Contains(c.accesses, a) {
			continue
		}
		c.accesses = append(c.accesses, a)
		for i := range c.accesses {
			if b := &c.accesses[i]; (a.Writes || b.Writes) && a.meets(b) && !a.SameItems(&b.Footprint) {
				c.accesses = c.accesses[:known]
				return false
			}
		}
	}
	return true
}

// feeds reports whether k writes memory that another launch uses.
func (k *link) feeds(other *link) bool {
	for _, f := range k.footprints {
		for _, g := range other.footprints {
			if a, b := k.access(f), other.access(g); a.Writes && a.meets(&b) {
				return true
			}
		}
	}
	return false
}
